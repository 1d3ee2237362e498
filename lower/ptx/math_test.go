package ptx_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
)

var (
	inf     = math.Inf(1)
	nan     = math.NaN()
	negZero = math.Copysign(0, -1)
)

// A mathCase is an expression of x, y and the integer n, in float and in double.
type mathCase struct {
	call       string
	x, y, want float64
	ulps       float64
}

// mathCases cover what we compute ourselves, with the special values of the OpenCL C specification.
var mathCases = []mathCase{
	{"acospi(x)", -1, 0, 1, 0}, {"acospi(x)", 0.25, 0, math.Acos(0.25) / math.Pi, 5}, {"asinpi(x)", negZero, 0, negZero, 0},
	{"atanpi(x)", -inf, 0, -0.5, 0}, {"atan2pi(x, y)", inf, -inf, 0.75, 0},
	{"tanpi(x)", 0.5, 0, inf, 0}, {"tanpi(x)", 1.5, 0, -inf, 0}, {"tanpi(x)", -0.5, 0, -inf, 0}, {"tanpi(x)", 3, 0, negZero, 0},
	{"tanpi(x)", 0.125, 0, math.Sqrt2 - 1, 6},
	{"pown(x, n)", -2, 5, -32, 16}, {"pown(x, n)", nan, 0, 1, 0}, {"pown(x, n)", negZero, -3, -inf, 0},
	{"pown(x, n + 1)", -1, 1 << 30, -1, 0},
	{"rootn(x, n)", -0x1p120, 3, -0x1p40, 2}, {"rootn(x, n)", -4, 2, nan, 0}, {"rootn(x, n)", 4, 0, nan, 0},
	{"rootn(x, n)", negZero, -3, -inf, 0}, {"rootn(x, n)", negZero, 2, 0, 0}, {"rootn(x, n)", inf, 2, inf, 0},
	{"powr(x, y)", 2, 0.5, math.Sqrt2, 16}, {"powr(x, y)", -1, 2, nan, 0}, {"powr(x, y)", 0, 0, nan, 0}, {"powr(x, y)", 1, inf, nan, 0},
	{"powr(x, y)", negZero, -1, inf, 0}, {"powr(x, y)", 1, nan, nan, 0},
	{"fract(x, &other)", -0.25, 0, 0.75, 0}, {"fract(x, &other)", -inf, 0, negZero, 0}, {"fract(x, &other) < 1", -0x1p-100, 0, 1, 0},
	{"(fract(x, &other), other)", -0.25, 0, -1, 0}, {"modf(x, &other)", -3, 0, negZero, 0}, {"modf(x, &other)", inf, 0, 0, 0},
	{"frexp(x, &n)", -0x3p-140, 0, -0.75, 0}, {"(frexp(x, &n), n)", 0x3p-140, 0, -138, 0}, {"(frexp(x, &n), n)", inf, 7, 0, 0},
	{"ilogb(x)", 0x1p-149, 0, -149, 0}, {"ilogb(x) == FP_ILOGB0", 0, 0, 1, 0}, {"ilogb(x) == FP_ILOGBNAN", nan, 0, 1, 0},
	{"logb(x)", 10, 0, 3, 0}, {"logb(x)", 0, 0, -inf, 0}, {"logb(x)", -inf, 0, inf, 0},
	{"remquo(x, y, &n)", 1001, -3, -1, 0}, {"(remquo(x, y, &n), n)", 1001, -3, -(334 % 128), 0}, {"(remquo(x, y, &n), n)", 5, 0, 0, 0},
	{"(lgamma_r(x, &n), n)", -0.5, 0, -1, 0}, {"(lgamma_r(x, &n), n)", -1.5, 0, 1, 0},
	{"nextafter(x, y) > 0", negZero, 1, 1, 0}, {"nextafter(x, y) < x", -1, -2, 1, 0}, {"nextafter(x, y)", 0, negZero, negZero, 0},
	{"round(x)", -2.5, 0, -3, 0}, {"round(x)", 0.5 - 0x1p-25, 0, 0, 0}, {"round(x)", -0.25, 0, negZero, 0},
	{"maxmag(x, y)", -3, 2, -3, 0}, {"minmag(x, y)", 2, -2, -2, 0}, {"fdim(x, y)", 1, nan, nan, 0}, {"sign(x)", nan, 0, 0, 0},
	{"smoothstep((T)0, y, x)", 1, 4, 0.15625, 0}, {"ldexp(x, n)", 3, -140, 0x3p-140, 0},
	{"length((T2)(x, y))", 0x3p120, 0x4p120, 0x5p120, 3}, {"length((T2)(x, y))", 0x3p-140, 0x4p-140, 0x5p-140, 3},
	{"normalize((T2)(x, y)).y", 0x3p120, 0x4p120, 0.8, 4}, {"normalize((T2)(x, y)).x", -inf, 5, -1, 2}, {"normalize((T2)(x, y)).x", 0, 0, 0, 0},
	{"sin(x)", 0x1p100, 0, -0.8721836054182673, 4}, {"sincos(x, &other) + other", 1, 0, math.Sin(1) + math.Cos(1), 4},
	{"exp10(x)", 3, 0, 1000, 3}, {"tgamma(x)", 5, 0, 24, 16}, {"fmod(x, y)", -7.5, 2, -1.5, 0}, {"rsqrt(x)", 2, 0, 1 / math.Sqrt2, 2},
}

func within(got, want, ulps float64, precision int) bool {
	if ulps == 0 {
		return math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= math.Ldexp(ulps, math.Ilogb(want)+1-precision)
}

func TestMath(t *testing.T) {
	var source strings.Builder
	var in []float64
	source.WriteString("kernel void k(global double *in, global double *out) { T x, y, other; int n;\n")
	for i, c := range mathCases {
		fmt.Fprintf(&source, "x = in[%d]; n = y = in[%d]; out[%d] = %s;\n", 2*i, 2*i+1, i, c.call)
		in = append(in, c.x, c.y)
	}
	source.WriteString("}")
	options := cuda
	options.Libdevice = libdevice(t)
	for name, precision := range map[string]int{"float": 24, "double": 53} {
		text, out := lower(t, compile(t, source.String(), "-O0", "-DT="+name, "-DT2="+name+"2"), options), make([]float64, len(mathCases))
		load(t, text).run("k", []int{1}, buffer(in), buffer(out))
		for i, c := range mathCases {
			if !within(out[i], c.want, c.ulps, precision) {
				t.Errorf("%s %s of %v, %v: got %v, want %v", name, c.call, c.x, c.y, out[i], c.want)
			}
		}
		assemble(t, text)
	}
}

// The error of pow(x, 1.0/n) grows with x, to some hundred ulps.
func TestRootsOfLargeNumbers(t *testing.T) {
	options, in := cuda, []float64{1.7e308, 3e200, 5e-300}
	options.Libdevice = libdevice(t)
	out := append([]float64(nil), in...)
	load(t, lower(t, compile(t, "kernel void k(global double *x) { x[get_local_id(0)] = rootn(x[get_local_id(0)], 3); }"), options)).run("k", []int{3}, buffer(out))
	for i, root := range out {
		exact := new(big.Float).SetPrec(200).SetFloat64(root)
		if cube, _ := new(big.Float).Mul(exact, new(big.Float).Mul(exact, exact)).Float64(); !within(cube, in[i], 16, 53) {
			t.Errorf("the cube of rootn(%v, 3) is %v", in[i], cube)
		}
	}
}

func TestHalfWithAndWithoutItsInstructions(t *testing.T) {
	input := compile(t, `kernel void k(global half *v) {
		half x = v[0], y = v[1];
		v[0] = x * y + x; v[1] = x / y; v[2] = -x - y; v[3] = x < y; v[4] = nextafter(x, y); v[5] = fabs(x); v[6] = sqrt(y); v[7] = (int)x; }`)
	for _, text := range [][]byte{lower(t, input, cuda), lower(t, input, oldest)} {
		v := []uint16{0xbe00, 0x4400, 7: 0} // -1.5, 4
		load(t, text).run("k", []int{1}, buffer(v))
		expect(t, "results", v, 0xc780, 0xb600, 0xc100, 0x3c00, 0xbdff, 0x3e00, 0x4000, 0xbc00)
		assemble(t, text)
	}
}
