package legalize_test

import (
	"context"
	"flag"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

// TestMain seeds the property tests. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "100", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// parse reads canonical IR in which "gptr" is short for a global pointer.
func parse(t tester, source string) *ir.Module {
	t.Helper()
	m, err := text.ParseCanonical(context.Background(), []byte(strings.ReplaceAll(source, "gptr", "ptr addrspace(1)")))
	if err == nil {
		err = m.Check(context.Background())
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	for _, f := range m.Functions {
		if f.CallConv == ir.CallSPIRKernel {
			f.Kernel = &ir.Kernel{}
		}
	}
	return m
}

func printed(t tester, m *ir.Module) string {
	t.Helper()
	listing, err := text.Print(context.Background(), m, text.Options{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(listing)
}

func legalizedWith(t tester, source string, options legalize.Options) *ir.Module {
	t.Helper()
	m := parse(t, source)
	if err := legalize.Run(ir.WithScrutiny(context.Background(), ir.Scrutiny{Verify: true}), m, options); err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return m
}

func legalized(t tester, source string) *ir.Module {
	t.Helper()
	return legalizedWith(t, source, legalize.Options{})
}

// run calls @f on a buffer that starts as a copy of data, and returns the buffer with -1 for each byte that is poison.
func run(m *ir.Module, data []byte) ([]int, error) {
	machine, memory := eval.New(m), slices.Clone(data)
	buffer := machine.Buffer(memory)
	_, err := machine.Call("f", buffer)
	result := make([]int, len(memory))
	for i, poisoned := range machine.Poisoned(buffer) {
		if result[i] = int(memory[i]); poisoned {
			result[i] = -1
		}
	}
	return result, err
}

// expectMemory runs the legalized @f, which must leave every byte that is not -1 in want.
func expectMemory(t tester, source string, data []byte, want []int) {
	t.Helper()
	m := legalized(t, source)
	got, err := run(m, data)
	if err != nil {
		t.Fatalf("%v in\n%s\nfrom\n%s", err, printed(t, m), source)
	}
	for i := range want {
		if want[i] >= 0 && got[i] != want[i] {
			t.Fatalf("byte %d is %#x, not %#x, in\n%s", i, got[i], want[i], source)
		}
	}
}

// expectSame holds the legalized @f to what the original does.
func expectSame(t tester, source string, data []byte) {
	t.Helper()
	want, err := run(parse(t, source), data)
	if err != nil {
		t.Fatalf("before: %v in\n%s", err, source)
	}
	expectMemory(t, source, data, want)
}

// shape is a scalar or vector type.
type shape struct {
	width uint32
	lanes int // 0 for a scalar
	float bool
}

func (s shape) count() int { return max(s.lanes, 1) }

func (s shape) scalar() shape { return shape{s.width, 0, s.float} }

func (s shape) integers(width uint32) shape { return shape{width, s.lanes, false} }

func (s shape) String() string {
	switch {
	case s.lanes > 0:
		return fmt.Sprintf("<%d x %s>", s.lanes, s.scalar())
	case s.float:
		return map[uint32]string{16: "half", 32: "float", 64: "double"}[s.width]
	}
	return fmt.Sprintf("i%d", s.width)
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawWidth(t *rapid.T) uint32 {
	return oneOf[uint32](t, 24, 128, 1, 33, 8, 64, 4, 32, 2, 16, 65, 7, 48, 63, 96, 127, 192, 256, 200, 17, 320)
}

func drawLanes(t *rapid.T) int { return oneOf(t, 0, 4, 0, 6, 0, 1, 3, 0, 2, 5, 16, 19) }

func drawIntegers(t *rapid.T) shape { return shape{drawWidth(t), drawLanes(t), false} }

func drawFloats(t *rapid.T) shape { return shape{oneOf[uint32](t, 32, 64, 16), drawLanes(t), true} }

// drawNumber favours the numbers at which carries, signs and roundings change.
func drawNumber(t *rapid.T, s shape) *big.Int {
	bit := func() *big.Int {
		return new(big.Int).Lsh(big.NewInt(1), rapid.UintRange(0, uint(s.width)).Draw(t, "bit"))
	}
	number := big.NewInt(oneOf[int64](t, 0, -1, 1))
	switch oneOf(t, "noise", "bits", "sign", "small", "special") {
	case "noise":
		noise := new(big.Int).SetUint64(rapid.Uint64().Draw(t, "seed")*0x9e3779b97f4a7c15 | 3)
		number.Exp(noise, big.NewInt(9), nil).Rsh(number, rapid.UintRange(0, 64).Draw(t, "shift"))
	case "bits":
		number.Add(number, bit()).Add(number, new(big.Int).Mul(bit(), big.NewInt(oneOf[int64](t, 0, -1, 1))))
	case "sign":
		number.Add(number, new(big.Int).Lsh(big.NewInt(1), uint(s.width-1)))
	case "special":
		if s.float {
			value := oneOf(t, 0.5, -2.5, 3.5, 127, -128, 128, 255.5, 1<<23, -(1 << 31), 1<<63, 1<<64, -(1 << 127), 1<<95, 1e300, -1e300, 1e-40, 6e-8)
			number.SetUint64(ir.Float(ir.NewTypes().FloatOf(s.width), value).Imm)
		}
	}
	return eval.Wrap(number, s.width)
}

// program builds an @f whose operands and results lie in its buffer, with gaps that nothing may write.
type program struct {
	body, top strings.Builder
	data      []byte
	names     int
}

func (p *program) emit(format string, args ...any) string {
	p.names++
	fmt.Fprintf(&p.body, "%%v%d = %s\n", p.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", p.names)
}

func packed(s shape, lanes []*big.Int) []byte {
	bits := new(big.Int)
	for _, lane := range slices.Backward(lanes) {
		bits.Lsh(bits, uint(s.width)).Or(bits, eval.Wrap(lane, s.width))
	}
	data := bits.FillBytes(make([]byte, (int(s.width)*s.count()+7)/8))
	slices.Reverse(data)
	return data
}

// place adds bytes to the buffer at a multiple of align, and returns their address and offset.
func (p *program) place(data []byte, align int) (string, int) {
	for p.data = append(p.data, 0xa5); len(p.data)%align != 0; {
		p.data = append(p.data, 0xa5)
	}
	offset := len(p.data)
	p.data = append(append(p.data, data...), 0xa5, 0xa5, 0xa5)
	return p.emit("getelementptr i8, gptr %%p, i64 %d", offset), offset
}

// operand returns a value with these lanes: loaded, or for integers sometimes constant.
func (p *program) operand(t *rapid.T, s shape, lanes []*big.Int) string {
	if !s.float && oneOf(t, false, false, true) {
		texts := make([]string, len(lanes))
		for i, lane := range lanes {
			texts[i] = fmt.Sprint(s.scalar(), " ", eval.Signed(lane, s.width))
		}
		if s.lanes == 0 {
			return eval.Signed(lanes[0], s.width).String()
		}
		return "<" + strings.Join(texts, ", ") + ">"
	}
	align := oneOf(t, 1, 2, 8)
	address, _ := p.place(packed(s, lanes), align)
	return p.emit("load %s, gptr %s, align %d", s, address, align)
}

func drawLanesOf(s shape, lane func() *big.Int) []*big.Int {
	lanes := make([]*big.Int, s.count())
	for i := range lanes {
		lanes[i] = lane()
	}
	return lanes
}

func (p *program) draw(t *rapid.T, s shape) string {
	return p.operand(t, s, drawLanesOf(s, func() *big.Int { return drawNumber(t, s) }))
}

func (p *program) below(t *rapid.T, s shape, bound int) string {
	return p.operand(t, s, drawLanesOf(s, func() *big.Int {
		return eval.Wrap(big.NewInt(int64(rapid.IntRange(0, bound-1).Draw(t, "small"))), s.width)
	}))
}

// output stores a value, and returns the offset at which it lies.
func (p *program) output(s shape, value string) int {
	address, offset := p.place(slices.Repeat([]byte{0x5a}, (int(s.width)*s.count()+7)/8), 2)
	fmt.Fprintf(&p.body, "store %s %s, gptr %s, align 2\n", s, value, address)
	return offset
}

func (p *program) source() string {
	return fmt.Sprintf("%sdefine void @f(gptr %%p) {\nentry:\n%sret void\n}\n", &p.top, &p.body)
}

// unchanged is the buffer as it starts, for a test to write its expectations into.
func (p *program) unchanged() []int {
	want := make([]int, len(p.data))
	for i, b := range p.data {
		want[i] = int(b)
	}
	return want
}

func expectAt(want []int, offset int, s shape, lanes ...*big.Int) {
	for i, b := range packed(s, lanes) {
		want[offset+i] = int(b)
	}
}
