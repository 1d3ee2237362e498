package ptx_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

type integerType struct {
	name   string
	bits   uint32
	signed bool
}

var integerTypes = []integerType{
	{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
	{"int", 32, true}, {"uint", 32, false}, {"long", 64, true}, {"ulong", 64, false},
}

func (t integerType) read(word uint64) *big.Int {
	bits := eval.Wrap(new(big.Int).SetUint64(word), t.bits)
	if t.signed {
		return eval.Signed(bits, t.bits)
	}
	return bits
}

func (t integerType) clamp(x *big.Int) *big.Int { return eval.Clamp(x, t.bits, t.signed) }

func (t integerType) samples() []uint64 {
	top := uint64(1) << (t.bits - 1)
	return []uint64{0, 1, 3, top - 1, top, top + 1, math.MaxUint64, 0x9e3779b97f4a7c15, 0x3c6ef372fe94f82a}
}

func TestIntegerFunctions(t *testing.T) {
	n := func() *big.Int { return new(big.Int) }
	one := big.NewInt(1)
	functions := []struct {
		call string
		want func(t integerType, x, y, z *big.Int) *big.Int
	}{
		{"abs(x)", func(_ integerType, x, _, _ *big.Int) *big.Int { return n().Abs(x) }},
		{"abs_diff(x, y)", func(_ integerType, x, y, _ *big.Int) *big.Int { return n().Abs(n().Sub(x, y)) }},
		{"add_sat(x, y)", func(t integerType, x, y, _ *big.Int) *big.Int { return t.clamp(n().Add(x, y)) }},
		{"sub_sat(x, y)", func(t integerType, x, y, _ *big.Int) *big.Int { return t.clamp(n().Sub(x, y)) }},
		{"hadd(x, y)", func(_ integerType, x, y, _ *big.Int) *big.Int { return n().Rsh(n().Add(x, y), 1) }},
		{"rhadd(x, y)", func(_ integerType, x, y, _ *big.Int) *big.Int { return n().Rsh(n().Add(n().Add(x, y), one), 1) }},
		{"mad_hi(x, y, z)", func(t integerType, x, y, z *big.Int) *big.Int {
			return n().Add(n().Rsh(n().Mul(x, y), uint(t.bits)), z)
		}},
		{"mad_sat(x, y, z)", func(t integerType, x, y, z *big.Int) *big.Int { return t.clamp(n().Add(n().Mul(x, y), z)) }},
		{"max(x, y) - min(x, y)", func(_ integerType, x, y, _ *big.Int) *big.Int { return n().Abs(n().Sub(x, y)) }},
		{"clz(x)", func(t integerType, x, _, _ *big.Int) *big.Int {
			return big.NewInt(int64(int(t.bits) - eval.Wrap(x, t.bits).BitLen()))
		}},
		{"ctz(x)", func(t integerType, x, _, _ *big.Int) *big.Int {
			return big.NewInt(int64(n().SetBit(eval.Wrap(x, t.bits), int(t.bits), 1).TrailingZeroBits()))
		}},
		{"rotate(x, y)", func(t integerType, x, y, _ *big.Int) *big.Int {
			moved := n().Lsh(eval.Wrap(x, t.bits), uint(eval.Wrap(y, t.bits).Uint64()%uint64(t.bits)))
			return n().Or(moved, n().Rsh(moved, uint(t.bits)))
		}},
	}
	var source strings.Builder
	for _, typ := range integerTypes {
		fmt.Fprintf(&source, "kernel void of_%s(global ulong *in, global ulong *out) { int i = get_global_id(0);\n", typ.name)
		fmt.Fprintf(&source, "%s x = in[i %% 9], y = in[i / 9 %% 9], z = in[i / 81]; out += i * %d;\n", typ.name, len(functions))
		for _, f := range functions {
			fmt.Fprintf(&source, "*out++ = %s;\n", f.call)
		}
		source.WriteString("}\n")
	}
	input := compile(t, source.String(), "-O0")
	for route, text := range map[string][]byte{"native": lower(t, input, cuda), "expanded": lowerExpanded(t, input)} {
		p := load(t, text)
		for _, typ := range integerTypes {
			in, out := typ.samples(), make([]uint64, 729*len(functions))
			p.run("of_"+typ.name, []int{729}, buffer(in), buffer(out))
			for at, got := range out {
				i, f := at/len(functions), functions[at%len(functions)]
				x, y, z := typ.read(in[i%9]), typ.read(in[i/9%9]), typ.read(in[i/81])
				if want := typ.read(eval.Wrap(f.want(typ, x, y, z), 64).Uint64()); typ.read(got).Cmp(want) != 0 {
					t.Fatalf("%s %s of %s %v, %v, %v: got %v, want %v", route, f.call, typ.name, x, y, z, typ.read(got), want)
				}
			}
		}
	}
}

var roundings = []struct {
	suffix  string
	mode    big.RoundingMode
	integer func(float64) float64
}{{"rte", big.ToNearestEven, math.RoundToEven}, {"rtz", big.ToZero, math.Trunc}, {"rtp", big.ToPositiveInf, math.Ceil}, {"rtn", big.ToNegativeInf, math.Floor}}

func TestConversions(t *testing.T) {
	var source strings.Builder
	for _, typ := range integerTypes {
		fmt.Fprintf(&source, "kernel void of_%s(global ulong *in, global ulong *saturated, global double *rounded) {\n", typ.name)
		fmt.Fprintf(&source, "int i = get_global_id(0); %s x = in[i]; saturated += i * 8; rounded += i * 8;\n", typ.name)
		for _, to := range integerTypes {
			fmt.Fprintf(&source, "*saturated++ = convert_%s_sat(x);\n", to.name)
		}
		for _, r := range roundings {
			fmt.Fprintf(&source, "*rounded++ = convert_float_%s(x); *rounded++ = convert_double_%[1]s(x);\n", r.suffix)
		}
		fmt.Fprintf(&source, "}\nkernel void to_%s(global double *in, global ulong *out) { int i = get_global_id(0); out += i * 8;\n", typ.name)
		for _, r := range roundings {
			fmt.Fprintf(&source, "*out++ = convert_%s_sat_%s((float)in[i]); *out++ = convert_%[1]s_sat_%[2]s(in[i]);\n", typ.name, r.suffix)
		}
		source.WriteString("}\n")
	}
	source.WriteString(`kernel void to_half(global float *in, global half *out) { int i = get_global_id(0);
		vstore_half_rte(in[i], 4 * i, out); vstore_half_rtz(in[i], 4 * i + 1, out);
		vstore_half_rtp(in[i], 4 * i + 2, out); vstore_half_rtn(in[i], 4 * i + 3, out); }`)
	input := compile(t, source.String(), "-O1")
	for route, text := range map[string][]byte{"native": lower(t, input, cuda), "expanded": lowerExpanded(t, input)} {
		t.Run(route, func(t *testing.T) {
			p := load(t, text)
			for _, typ := range integerTypes {
				checkFromInteger(t, p, typ)
				checkToInteger(t, p, typ)
			}
			halves := make([]uint16, 16)
			p.run("to_half", []int{4}, buffer([]float32{1.0007, -1.0007, 1e6, -1e-10}), buffer(halves))
			expect(t, "halves", halves, 0x3c01, 0x3c00, 0x3c01, 0x3c00, 0xbc01, 0xbc00, 0xbc00, 0xbc01,
				0x7c00, 0x7bff, 0x7c00, 0x7bff, 0x8000, 0x8000, 0x8000, 0x8001)
		})
	}
}

func checkFromInteger(t *testing.T, p *program, typ integerType) {
	in := typ.samples()
	saturated, rounded := make([]uint64, 8*len(in)), make([]float64, 8*len(in))
	p.run("of_"+typ.name, []int{len(in)}, buffer(in), buffer(saturated), buffer(rounded))
	for at := range saturated {
		x, to, r := typ.read(in[at/8]), integerTypes[at%8], roundings[at%8/2]
		if got := to.read(saturated[at]); got.Cmp(to.clamp(x)) != 0 {
			t.Errorf("%s %v saturates to %s %v", typ.name, x, to.name, got)
		}
		precision := [...]uint{24, 53}[at%2]
		if want, _ := new(big.Float).SetPrec(precision).SetMode(r.mode).SetInt(x).Float64(); rounded[at] != want {
			t.Errorf("%s %v to %d bits, %s: got %v, want %v", typ.name, x, precision, r.suffix, rounded[at], want)
		}
	}
}

func checkToInteger(t *testing.T, p *program, typ integerType) {
	in := []float64{0, 0.5, -0.5, 1.5, -2.5, 127.5, -128.5, 255.5, 65535.5, 0x1p31, -0x1p31 - 1, 0x1p32 - 0.5, 0x1p63, -0x1p63, 0x1p64, 1e30, -1e30, math.NaN()}
	out := make([]uint64, 8*len(in))
	p.run("to_"+typ.name, []int{len(in)}, buffer(in), buffer(out))
	for at, got := range out {
		x, r, want := in[at/8], roundings[at%8/2], new(big.Int)
		if at%2 == 0 {
			x = float64(float32(x))
		}
		if !math.IsNaN(x) {
			want = typ.clamp(eval.Truncate(r.integer(x)))
		}
		if typ.read(got).Cmp(want) != 0 {
			t.Errorf("%v to %s, %s: got %v, want %v", x, typ.name, r.suffix, typ.read(got), want)
		}
	}
}
