package optimize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

// agree compares f before and after on each list of arguments, and returns the optimized module.
func agree(t *testing.T, source string, inputs [][]uint64) *ir.Module {
	t.Helper()
	after := optimized(t, source, optimize.Full)
	machines := [2]*eval.Machine{eval.New(legalized(t, source)), eval.New(after)}
	for _, input := range inputs {
		var (
			args    []eval.Value
			results [2]string
		)
		for _, arg := range input {
			args = append(args, eval.Uint(arg))
		}
		for i, machine := range machines {
			result, err := machine.Call("f", args...)
			if err != nil {
				t.Fatalf("f%v: %v\n%s", input, err, source)
			}
			results[i] = fmt.Sprint(result)
		}
		if results[0] != results[1] {
			t.Fatalf("f%v gives %s, not %s\n%s\n%s", input, results[1], results[0], source, show(t, after))
		}
	}
	return after
}

func TestDivisionsByConstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	check := func(width uint32, divisor uint64) {
		var inputs [][]uint64
		top := uint64(1) << (width - 1)
		magnitude := min(divisor, 2*top-divisor)
		// A multiplier's error shows first beside the largest multiples.
		for _, x := range []uint64{0, top, (2*top - 1) / divisor * divisor, (top - 1) / divisor * divisor * 2, top / magnitude * magnitude, random.Uint64()} {
			for _, near := range []uint64{x, x - 1, x + 1, -x, 1 - x} {
				inputs = append(inputs, []uint64{near & ir.LowBits(width)})
			}
		}
		// Half of x is known to be small, which allows other multipliers.
		source := fmt.Sprintf("define [5 x i%d] @f(i%[1]d %%x) {\n%%half = lshr i%[1]d %%x, 1\n", width)
		whole := "undef"
		for i, operation := range []string{"udiv T %x", "urem T %x", "sdiv T %x", "srem T %x", "udiv T %half"} {
			source += fmt.Sprintf("%%q%d = %s, %d\n%%r%[1]d = insertvalue [5 x T] %[4]s, T %%q%[1]d, %[1]d\n", i, operation, divisor, whole)
			whole = fmt.Sprint("%r", i)
		}
		m := agree(t, strings.ReplaceAll(source+"ret [5 x T] %r4 }", "T", fmt.Sprint("i", width)), inputs)
		if left := count(m, ir.OpUDiv) + count(m, ir.OpURem) + count(m, ir.OpSDiv) + count(m, ir.OpSRem); left > 0 {
			t.Errorf("%d divisions of i%d by %d are left", left, width, divisor)
		}
	}
	for divisor := range uint64(255) {
		check(8, 1+divisor)
	}
	for _, width := range []uint32{16, 32, 64} {
		top := uint64(1) << (width - 1)
		divisors := []uint64{3, 7, 14, 641, 1000, top - 1, top, top + 1, 2*top - 7, 2*top - 8, 2*top - 1}
		for range 40 {
			divisors = append(divisors, max(1, random.Uint64()&ir.LowBits(width)>>random.Uint32N(width)))
		}
		for _, divisor := range divisors {
			check(width, divisor)
		}
	}
}

func TestLongDivisionsGoBothWays(t *testing.T) {
	numbers := []uint64{1, 7, 1<<31 + 5, 1<<32 - 1, 1 << 32, 1<<63 + 9, 1<<64 - 3}
	var inputs [][]uint64
	for _, x := range numbers {
		for _, y := range numbers {
			inputs = append(inputs, []uint64{x, y})
		}
	}
	for _, sign := range []string{"u", "s"} {
		m := agree(t, fmt.Sprintf(`define i64 @f(i64 %%x, i64 %%y) { %%r = %srem i64 %%x, %%y  %%q = %[1]sdiv i64 %%x, %%y
			%%m = mul i64 %%q, 1000003  %%s = xor i64 %%m, %%r  ret i64 %%s }`, sign), inputs)
		if divisions := count(m, ir.OpUDiv) + count(m, ir.OpSDiv); divisions != 2 || count(m, ir.OpURem)+count(m, ir.OpSRem) > 0 {
			t.Errorf("want one division of each width, and no remainder:\n%s", show(t, m))
		}
	}
}

// Every test, step and place of the test, with counters of 8 bits so that they wrap around.
func TestPartlyUnrolledLoopsRunAsOften(t *testing.T) {
	edges, unrolled := []uint64{0, 1, 6, 126, 127, 128, 131, 254, 255}, 0
	for i, test := range strings.Fields("ne ult ule ugt uge slt sle sgt sge") {
		for j, step := range []int{1, -1, 3, -5} {
			for _, tested := range []string{"%i", "%next"} {
				var inputs [][]uint64
				for _, start := range edges {
					for _, bound := range edges {
						if !strings.HasSuffix(test[1:], "e") || test == "ne" || bound%128 != 0 && bound%128 != 127 { // or it might never end
							inputs = append(inputs, []uint64{start, bound})
						}
					}
				}
				m := agree(t, fmt.Sprintf(`define i32 @f(i8 %%start, i8 %%bound) { entry: br label %%top
					top: %%i = phi i8 [%%start, %%entry], [%%next, %%top]  %%n = phi i32 [0, %%entry], [%%m, %%top]
					%%m = add i32 %%n, 1  %%next = add i8 %%i, %d  %%on = icmp %s i8 %s, %%bound  br i1 %%on, label %%top, label %%done, !llvm.loop !0
					done: ret i32 %%m }
					!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 %d}}`, step, test, tested, 3+(i+j)%2), inputs)
				if len(m.Lookup("f").Function().Blocks) > 4 {
					unrolled++
				}
			}
		}
	}
	if want := 2 * 10; unrolled != want { // those that step by one towards the bound
		t.Errorf("%d loops are unrolled, not %d", unrolled, want)
	}
}

func TestIndicesMayWrapAroundInAnUnrolledLoop(t *testing.T) {
	var inputs [][]uint64
	for _, first := range []uint64{0, 5, 1<<31 - 9, 1<<31 + 9, 1<<32 - 9} {
		for _, step := range []uint64{0, 1, 1 << 29, 1<<32 - 1} {
			inputs = append(inputs, []uint64{first, step, 4}, []uint64{first, step, 9}, []uint64{first, step, 10}, []uint64{first, step, 23})
		}
	}
	for _, extension := range []string{"sext", "zext"} {
		m := agree(t, `define i64 @f(i32 %first, i32 %step, i32 %n) { entry: br label %top
			top: %i = phi i32 [0, %entry], [%next, %top]  %sum = phi i64 [0, %entry], [%more, %top]
			%product = mul i32 %i, %step  %index = add i32 %product, %first  %wide = `+extension+` i32 %index to i64
			%address = getelementptr i32, ptr addrspace(1) null, i64 %wide  %bits = ptrtoint ptr addrspace(1) %address to i64
			%scaled = mul i64 %sum, 3  %more = add i64 %scaled, %bits
			%next = add i32 %i, 1  %on = icmp ult i32 %next, %n  br i1 %on, label %top, label %done, !llvm.loop !0
			done: ret i64 %more }
			!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}`, inputs)
		if text := show(t, m); !strings.Contains(text, "phi ptr") {
			t.Errorf("the loop carries no pointer:\n%s", text)
		}
	}
}

func TestFloatsKeepTheirValues(t *testing.T) {
	inputs := [][]uint64{{0x40490fdb}, {0x00000003}, {0x7f7fffff}, {0x80000000}}
	for expression, want := range map[string]ir.Op{
		"fdiv float %x, 256.0":                              ir.OpFMul,
		"fdiv float %x, 3.0":                                ir.OpFDiv,
		"fdiv float %x, 0x47E0000000000000":                 ir.OpFDiv, // the reciprocal is subnormal
		"fadd float %x, 0.0":                                ir.OpFAdd,
		"fmul float 3.0, 0.5":                               ir.OpRet,
		"fmul float 0x3810000000000000, 0.5":                ir.OpFMul, // a mode may flush it
		"fsub float 0x7FF0000000000000, 0x7FF0000000000000": ir.OpFSub, // the hardware has its own NaN
	} {
		m := agree(t, "define float @f(float %x) { %r = "+expression+"  ret float %r }", inputs)
		if got := m.Lookup("f").Function().Blocks[0].Instrs[0].Op; got != want {
			t.Errorf("%s starts with %s, not %s", expression, got, want)
		}
	}
}
