package openclc_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A maze is a random graph of blocks, with any loops, reducible or not. Three values go through it, which each edge
// permutes, so that phis read one another. A block that runs out of fuel leads to the end.
type maze struct {
	// targets has, for each block, those that x modulo their count picks from.
	targets [][]int
	// orders has, for each block, the order in which it hands x, y and z to the next.
	orders [][]int
}

const mazeFuel = 200

func newMaze(random *rand.Rand) (m maze) {
	count := 2 + random.IntN(14)
	for block := range count {
		targets := []int{min(block+1, count-1)}
		for range []int{0, 1, 1, 1, 4}[random.IntN(5)] {
			targets = append(targets, random.IntN(count))
		}
		m.targets, m.orders = append(m.targets, targets), append(m.orders, random.Perm(3))
	}
	return m
}

// checksFuel reports whether a block may leave. Every loop has one that goes backwards.
func (m maze) checksFuel(block int) bool { return slices.Min(m.targets[block]) <= block }

func (m maze) walk(state [3]uint32) uint32 {
	for block, fuel := 0, mazeFuel; ; {
		mixed := [3]uint32{state[0]*31 + state[1]>>3 + uint32(block), state[1], state[2]}
		fuel--
		if m.checksFuel(block) && fuel <= 0 {
			return mixed[0] ^ state[2]
		}
		order := m.orders[block]
		state, block = [3]uint32{mixed[order[0]], mixed[order[1]], mixed[order[2]]}, m.targets[block][mixed[0]%uint32(len(m.targets[block]))]
	}
}

func (m maze) kernel(name string) string {
	incoming, results := make([][4]string, len(m.targets)), ""
	incoming[0] = [4]string{", [%a, %entry]", ", [1, %entry]", ", [2, %entry]", fmt.Sprintf(", [%d, %%entry]", mazeFuel)}
	for block, targets := range m.targets {
		for _, target := range targets {
			for i, picked := range m.orders[block] {
				incoming[target][i] += fmt.Sprintf(", [%%%c%d, %%go%[2]d]", "myz"[picked], block)
			}
			incoming[target][3] += fmt.Sprintf(", [%%left%d, %%go%[1]d]", block)
		}
	}
	text := fmt.Sprintf("define spir_kernel void @%s(G %%p) {\nentry:\n%%a = load i32, G %%p\nbr label %%b0\n", name)
	for block, targets := range m.targets {
		code := "b#:\n"
		for i, value := range [...]string{"x", "y", "z", "fuel"} {
			code += "%" + value + "# = phi i32 " + incoming[block][i][2:] + "\n"
		}
		code += "%t# = mul i32 %x#, 31\n%u# = lshr i32 %y#, 3\n%v# = add i32 %t#, %u#\n%m# = add i32 %v#, #\n%left# = sub i32 %fuel#, 1\n"
		if m.checksFuel(block) {
			code += "%r# = xor i32 %m#, %z#\n%empty# = icmp sle i32 %left#, 0\nbr i1 %empty#, label %end, label %go#\n"
			results += fmt.Sprintf(", [%%r%d, %%b%[1]d]", block)
		} else {
			code += "br label %go#\n"
		}
		code += fmt.Sprintf("go#:\n%%way# = urem i32 %%m#, %d\n", len(targets)) + branchTo(targets)
		text += strings.ReplaceAll(code, "#", fmt.Sprint(block))
	}
	return text + "end:\n%r = phi i32 " + results[2:] + "\nstore i32 %r, G %p\nret void }\n"
}

func branchTo(targets []int) string {
	switch len(targets) {
	case 1:
		return fmt.Sprintf("br label %%b%d\n", targets[0])
	case 2:
		return fmt.Sprintf("%%first# = icmp eq i32 %%way#, 0\nbr i1 %%first#, label %%b%d, label %%b%d\n", targets[0], targets[1])
	}
	code := fmt.Sprintf("switch i32 %%way#, label %%b%d [", targets[0])
	for i, target := range targets[1:] {
		code += fmt.Sprintf(" i32 %d, label %%b%d", i+1, target)
	}
	return code + " ]\n"
}

func TestAnyControlFlowKeepsItsMeaning(t *testing.T) {
	const count = 60
	random, mazes := rand.New(rand.NewPCG(1, 2)), make([]maze, count)
	// One kernel calls them all, since a driver takes long over each kernel.
	module, calls := "", ""
	for i := range mazes {
		mazes[i] = newMaze(random)
		module += strings.Replace(mazes[i].kernel(fmt.Sprint("maze", i)), "spir_kernel", "internal spir_func", 1)
		calls += fmt.Sprintf("%%p%d = getelementptr i32, G %%p, i32 %[1]d\ncall spir_func void @maze%[1]d(G %%p%[1]d)\n", i)
	}
	d := build(t, llvm(module+"define spir_kernel void @k(G %p) {\n"+calls+"ret void }"))
	for range 10 {
		in, want := make(words, count), make(words, count)
		for i, m := range mazes {
			in[i] = random.Uint32()
			want[i] = m.walk([3]uint32{in[i], 1, 2})
		}
		if got := d.run("k", 1, 1, in...); !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	}
}

func TestDeepNestingIsLaidFlat(t *testing.T) {
	const depth = 300
	text := "define spir_kernel void @k(G %p) {\n%a = load i32, G %p\nbr label %in0\n"
	for i := range depth {
		text += strings.NewReplacer("#", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1)).Replace(`in#: %c# = icmp ugt i32 %a, #
			br i1 %c#, label %inNEXT, label %out#
			outNEXT: %n# = load volatile i32, G %p
			%m# = add i32 %n#, 1
			store volatile i32 %m#, G %p
			%again# = icmp eq i32 %m#, 0
			br i1 %again#, label %in#, label %out#
			`)
	}
	text += fmt.Sprintf("in%d: br label %%out%[1]d\nout0: ret void }", depth)
	written(t, llvm(text), "1.2")
	// A driver takes minutes over so many loops, so it gets only the branches.
	d := build(t, llvm(regexp.MustCompile(`br i1 %again\d+, label %in\d+,`).ReplaceAllString(text, "br")))
	if got := d.run("k", 1, 1, 200); got[0] != 400 {
		t.Errorf("got %d, want 400", got[0])
	}
}
