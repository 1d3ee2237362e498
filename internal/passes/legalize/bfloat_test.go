package legalize_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
)

// bfloatResult returns the bits of the bfloat that an expression of %a, %b and %c gives.
func bfloatResult(t tester, operand, expression string, operands ...uint64) uint16 {
	t.Helper()
	source := strings.ReplaceAll(`
		declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
		declare bfloat @llvm.fabs.bf16(bfloat)
		declare bfloat @llvm.fptrunc.round.bf16.f32(float, metadata)
		define void @f(gptr %p) {
		  %pb = getelementptr i64, gptr %p, i32 1
		  %pc = getelementptr i64, gptr %p, i32 2
		  %a = load T, gptr %p
		  %b = load T, gptr %pb
		  %c = load T, gptr %pc
		  %r = `+expression+`
		  store bfloat %r, gptr %p
		  ret void }`, "T", operand)
	data := make([]byte, 24)
	for i, bits := range operands {
		binary.LittleEndian.PutUint64(data[8*i:], bits)
	}
	memory, err := run(legalizedWith(t, source, legalize.Options{}), data)
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return uint16(memory[0] | memory[1]<<8)
}

func exact(bfloat uint64) *big.Float {
	return new(big.Float).SetPrec(600).SetFloat64(float64(math.Float32frombits(uint32(bfloat) << 16)))
}

// rounded takes a number in the normal range to eight digits.
func rounded(x *big.Float, mode big.RoundingMode) uint16 {
	float, _ := new(big.Float).SetPrec(8).SetMode(mode).Set(x).Float32()
	return uint16(math.Float32bits(float) >> 16)
}

// nearTie draws 64 bits whose highest one is at most at top, and that lie at or just beside a tie of eight digits.
func nearTie(t *rapid.T, top int) uint64 {
	tie := (rapid.Uint64Range(128, 255).Draw(t, "digits")<<1 | 1) << rapid.IntRange(0, top-8).Draw(t, "shift")
	return tie + oneOf[uint64](t, 0, 1, math.MaxUint64)
}

func TestBFloatIsRoundedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func() uint64 {
			return rapid.Uint64Range(0, 1).Draw(t, "sign")<<15 | rapid.Uint64Range(100<<7, 150<<7).Draw(t, "magnitude")
		}
		expect := func(want *big.Float, mode big.RoundingMode, operand, expression string, operands ...uint64) {
			if got := bfloatResult(t, operand, expression, operands...); got != rounded(want, mode) {
				t.Fatalf("%s of %#x is %#x, not %#x", expression, operands, got, rounded(want, mode))
			}
		}
		a, b, c := number(), number(), number()
		expect(exact(a).Add(exact(a), exact(b)), big.ToNearestEven, "bfloat", "fadd bfloat %a, %b", a, b)
		expect(exact(a).Quo(exact(a), exact(b)), big.ToNearestEven, "bfloat", "fdiv bfloat %a, %b", a, b)
		product := exact(a).Mul(exact(a), exact(b))
		expect(product.Add(product, exact(c)), big.ToNearestEven, "bfloat", "call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)", a, b, c)

		unsigned, signed := nearTie(t, 63), -int64(nearTie(t, 62))
		expect(new(big.Float).SetUint64(unsigned), big.ToNearestEven, "i64", "uitofp i64 %a to bfloat", unsigned)
		expect(new(big.Float).SetInt64(signed), big.ToNearestEven, "i64", "sitofp i64 %a to bfloat", uint64(signed))
		double := float64(nearTie(t, 52)) * oneOf(t, 1, -0x1p-60)
		expect(big.NewFloat(double), big.ToNearestEven, "double", "fptrunc double %a to bfloat", math.Float64bits(double))

		float := float32(nearTie(t, 23)) * oneOf[float32](t, 1, -1)
		for name, mode := range map[string]big.RoundingMode{"towardzero": big.ToZero, "upward": big.ToPositiveInf, "downward": big.ToNegativeInf} {
			expression := fmt.Sprintf(`call bfloat @llvm.fptrunc.round.bf16.f32(float %%a, metadata !"round.%s")`, name)
			expect(big.NewFloat(float64(float)), mode, "float", expression, uint64(math.Float32bits(float)))
		}
	})
}

func TestBFloatEdges(t *testing.T) {
	const fma = "call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)"
	for _, c := range []struct {
		name, operand, expression string
		operands                  []uint64
		want                      uint16
	}{
		{"a NaN whose payload is cut", "float", "fptrunc float %a to bfloat", []uint64{0x7f800001}, 0x7fc0},
		{"overflow", "float", "fptrunc float %a to bfloat", []uint64{0x7f7fffff}, 0x7f80},
		{"a double too large for a float", "double", "fptrunc double %a to bfloat", []uint64{math.Float64bits(-1e300)}, 0xff80},
		{"a subnormal", "bfloat", "fmul bfloat %a, %b", []uint64{0x0003, 0x3f00}, 0x0002},
		{"the sign of a signalling NaN", "bfloat", "call bfloat @llvm.fabs.bf16(bfloat %a)", []uint64{0xff81}, 0x7f81},
		{"a tie that a tiny addend breaks", "bfloat", fma, []uint64{0x3f88, 0x3f88, 0x0080}, 0x3f91},
		{"an infinite product", "bfloat", fma, []uint64{0x7f80, 0x3f80, 0x3f80}, 0x7f80},
		{"the least integer", "i32", "sitofp i32 %a to bfloat", []uint64{1 << 31}, 0xcf00},
	} {
		if got := bfloatResult(t, c.operand, c.expression, c.operands...); got != c.want {
			t.Errorf("%s gives %#x, want %#x", c.name, got, c.want)
		}
	}
}
