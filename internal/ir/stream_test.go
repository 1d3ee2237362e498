package ir

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// countUp gives f a body that adds 0, 1, 2 and so on to its parameter.
func countUp(f *Function, additions int) {
	b := NewBuilder(f)
	b.Start(f.AddBlock())
	sum := f.Params[0]
	for i := range additions {
		sum = b.Append(f.NewValue(OpAdd, sum.Type, sum, Int(sum.Type, int64(i))))
	}
	b.Append(f.NewValue(OpRet, b.Types.Void, sum))
}

func addUnary(m *Module, name string) *Function {
	return m.AddFunction(name, m.Types.Func(m.Types.I32, []*Type{m.Types.I32}, false))
}

// outline spells a body of one block, with operands by their places in it.
func outline(f *Function) string {
	var text strings.Builder
	for v := range f.Instructions() {
		fmt.Fprint(&text, "\n", v.Op)
		for _, arg := range v.Args {
			fmt.Fprintf(&text, " %d/%d", slices.Index(f.Blocks[0].Instrs, arg), arg.Imm)
		}
	}
	return text.String()
}

func TestRewriteOnlyEqualsRewrite(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		growth := make([]int, 1+random.IntN(40)) // by addition: how many instructions take its place, or negative to stay
		for i := range growth {
			growth[i] = random.IntN(12) - 6
		}
		stays := func(v *Value) bool { return v.Op != OpAdd || growth[v.Args[1].Imm] < 0 }
		visit := func(b *Builder, v *Value) *Value {
			if stays(v) {
				return v
			}
			result := v.Args[0]
			for range growth[v.Args[1].Imm] {
				result = b.Append(b.Func.NewValue(OpMul, v.Type, result, v.Args[1]))
			}
			return result
		}
		m := NewModule()
		whole, part := addUnary(m, "whole"), addUnary(m, "part")
		countUp(whole, len(growth))
		countUp(part, len(growth))
		whole.Rewrite(visit)
		part.RewriteOnly(slices.DeleteFunc(slices.Collect(part.Instructions()), stays), visit)
		if outline(part) != outline(whole) {
			t.Fatalf("for %v got %s\nwant %s", growth, outline(part), outline(whole))
		}
	}
}

// postponed returns a module in which the body of the function with ID n will have n%7 additions.
func postponed(functions int) *Stream {
	m := NewModule()
	for i := range functions {
		addUnary(m, fmt.Sprint("f", i))
	}
	return m.Postpone(m.Functions, 4*functions, func() Step { return func(f *Function) { countUp(f, int(f.ID)%7) } })
}

func TestConsumedBodiesEqualKeptOnes(t *testing.T) {
	kept, consumed := postponed(2000), postponed(2000)
	if _, err := kept.Read(t.Context()); err != nil {
		t.Fatal(err)
	}
	seen := make([]string, len(consumed.Tables().Functions))
	if err := consumed.Consume(t.Context(), func(_ int, f *Function) { seen[f.ID] = outline(f) }); err != nil {
		t.Fatal(err)
	}
	for i, f := range kept.Tables().Functions {
		if seen[i] != outline(f) || consumed.Tables().Functions[i].IsDeclaration() {
			t.Fatalf("%s was %s\nwant %s", f.Name, seen[i], outline(f))
		}
	}
}

func TestAPassCannotMeetAPostponedBody(t *testing.T) {
	tables := postponed(3).Tables()
	visits := map[string]error{
		"ForEachBody":  tables.ForEachBody(t.Context(), func(int, *Function) {}),
		"Instructions": fault.Catch(func() { _ = slices.Collect(tables.Functions[0].Instructions()) }),
	}
	for name, err := range visits {
		if err == nil || !strings.Contains(err.Error(), "postponed") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestTheFirstFunctionToFailIsReportedWhateverItsStep(t *testing.T) {
	rejecting := func(name string) Step {
		return func(f *Function) {
			if f.Name == name {
				fault.Reject("no %s", name)
			}
		}
	}
	m := postponed(2000)
	for _, name := range []string{"f1500", "f5", "f3", "f4"} {
		m.ThenEachBody(func() Step { return rejecting(name) })
	}
	m.Then(func() { t.Error("the work went on after a failure") })
	if _, err := m.Read(t.Context()); err == nil || !strings.Contains(err.Error(), "no f3") {
		t.Errorf("got %v", err)
	}
}
