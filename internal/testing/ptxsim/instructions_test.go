package ptxsim

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

const header = ".version 8.0\n.target sm_90, texmode_independent\n.address_size 64\n"

// kernel wraps a body that leaves its result in h, r or d (16, 32 or 64 bits). Each thread stores their sum at out[tid].
func kernel(name, params, body string) string {
	return fmt.Sprintf(`.visible .entry %s(.param .u64 .ptr .global .align 8 out%s) {
	.reg .pred p, q; .reg .b16 h, g; .reg .b32 r, tid, %%r<8>; .reg .b64 d, o, %%d<4>;
	mov.b16 h, 0; mov.b32 r, 0; mov.b64 d, 0; mov.u32 tid, %%tid.x; ld.param.u64 o, [out];
	%s
	cvt.u64.u16 %%d0, h; add.u64 d, d, %%d0; mad.wide.u32 d, r, 1, d; mad.wide.u32 o, tid, 8, o; st.global.u64 [o], d;
}
`, name, params, body)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// execute runs kernel k, with an output buffer before the launch's arguments.
func execute(ctx context.Context, d *Device, source string, launch Launch) ([]uint64, error) {
	module, err := d.Load([]byte(source))
	if err != nil {
		return nil, err
	}
	data := make([]byte, 8*max(launch.Block[0], 1))
	out := must(d.Alloc(len(data)))
	launch.Args = append([]Arg{Uint64(out)}, launch.Args...)
	if err := module.Run(ctx, "k", launch); err != nil {
		return nil, err
	}
	err = d.Read(out, data)
	var results []uint64
	for ; len(data) > 0; data = data[8:] {
		results = append(results, load(data[:8]))
	}
	return results, err
}

const truth = " selp.u32 r, 1, 0, p;"

var instructionCases = []struct {
	body string
	want uint64
}{
	{"add.u16 h, 0xffff, 2;", 1},
	{"add.s32 r, 010, 0b11U; add.s32 r, r, WARP_SZ;", 43},
	{"sub.sat.s32 r, -2147483647, 5;", 0x80000000},
	{"mul.hi.s32 r, -2, 0x40000001;", 0xffffffff},
	{"mul.hi.s64 d, -2, -3;", 0},
	{"mul.hi.u64 d, -1, -1;", 1<<64 - 2},
	{"mul.wide.s16 r, -2, 3;", 0xfffffffa},
	{"mul24.hi.s32 r, 0x800000, 0x10000;", 0xff800000},
	{"mad24.lo.u32 r, 0x1000002, 3, 1;", 7},
	{"add.cc.u32 r, -1, 1; addc.u32 r, 5, 0;", 6},
	{"sub.cc.u64 d, 0, 1; subc.u64 d, 5, 0;", 4},
	{"mad.lo.cc.u32 r, -1, -1, -1; madc.hi.u32 r, -1, -1, 0;", 0xffffffff},
	{"div.s32 r, -7, 2;", 0xfffffffd},
	{"rem.s16 h, -7, 2;", 0xffff},
	{"min.s32 r, -1, 1; abs.s32 r, r;", 1},
	{"sad.s32 r, -3, 4, 10;", 17},
	{"dp4a.s32.u32 r, 0xff010203, 0xff010101, 1000;", 751},
	{"dp2a.hi.u32.u32 r, 0x00020003, 0x04050000, 1;", 24},
	{"shl.b32 r, 1, 32;", 0},
	{"shr.s16 h, 0x8000, 99;", 0xffff},
	{"shf.l.wrap.b32 r, 0x80000000, 1, 33;", 3},
	{"bfe.s32 r, 0xf0, 4, 4;", 0xffffffff},
	{"bfi.b32 r, 0xab, 0xffffffff, 8, 4;", 0xfffffbff},
	{"bfind.s32 r, -5;", 2},
	{"bfind.shiftamt.u64 r, 1;", 63},
	{"brev.b32 r, 6; clz.b32 r, r;", 1},
	{"prmt.b32 r, 0x33228100, 0x77665544, 0x7492;", 0x7744ff22},
	{"prmt.b32.b4e r, 0x33221100, 0x77665544, 1;", 0x66770011},
	{"lop3.b32 r, 0xf0, 0xcc, 0xaa, 0x1e;", 0x1e},
	{"mov.b32 {h, g}, 0x12345678; mov.b32 r, {g, h}; mov.b16 h, 0;", 0x56781234},
	{"{ .reg .v2 .b32 v; mov.v2.b32 v, {1, 2}; mov.b32 r, v.y; }", 2},
	{"add.rp.f32 r, 1.0, 1e-30;", 0x3f800001},
	{"sub.rm.f32 r, 1.0, 1.0;", 0x80000000},
	{"mul.rz.f64 d, 1e300, -1e300;", 0xffefffffffffffff},
	{"mul.ftz.f32 r, 0f00800000, 0.5;", 0},
	{"add.sat.f32 r, 0f7fc00000, 1.0;", 0},
	{"fma.rn.f32 r, 0f3f800800, 0f3f800800, 1e-30;", 0x3f801001},
	{"div.rz.f32 r, 1.0, 3.0;", 0x3eaaaaaa},
	{"div.approx.f32 r, 1e38, 1e38;", 0},
	{"sqrt.rm.f64 d, 2.0;", 0x3ff6a09e667f3bcc},
	{"rcp.approx.ftz.f64 d, 3.0;", 0x3fd5555500000000},
	{"lg2.approx.f32 r, 8.0; ex2.approx.f32 r, r;", 0x41000000},
	{"min.f32 r, 0f7fc00000, 2.0;", 0x40000000},
	{"copysign.f32 r, -1.0, 2.0;", 0xc0000000},
	{"mov.b32 r, 0x40003c00; fma.rn.f16x2 r, r, r, r;", 0x46004000},
	{"cvt.rn.f16.f32 h, 65520.0;", 0x7c00},
	{"cvt.rz.f16.f64 h, 1e10;", 0x7bff},
	{"cvt.rm.f16.f32 h, -1e-20;", 0x8001},
	{"mov.b16 g, 0x8001; cvt.f32.f16 r, g;", 0xb3800000},
	{"cvt.rn.f16x2.f32 r, 2.0, 1.0;", 0x40003c00},
	{"cvt.rz.f32.u64 r, -1;", 0x5f7fffff},
	{"cvt.rn.f32.s64 r, 0x4000004000000001;", 0x5e800001},
	{"cvt.rni.s32.f32 r, 2.5;", 2},
	{"cvt.rzi.s8.f32 r, -1e9;", 0xffffff80},
	{"cvt.rzi.s32.f64 r, 0d7ff8000000000000;", 0x80000000},
	{"cvt.rmi.f32.f32 r, -0.5;", 0xbf800000},
	{"cvt.sat.u8.s32 h, -4;", 0},
	{"mov.b32 %r0, 0x180; cvt.s32.s8 r, %r0;", 0xffffff80},
	{"setp.ne.f32 p, 0f7fc00000, 1.0;" + truth, 0},
	{"setp.ltu.f32 p, 0f7fc00000, 1.0;" + truth, 1},
	{"setp.eq.u32 q, 1, 2; setp.lt.and.s32 q|p, 1, -1, !q;" + truth, 1},
	{"testp.subnormal.f64 p, 0d0000000000000001;" + truth, 1},
	{"set.lo.f32.u32 r, 1, -1;", 0x3f800000},
	{"slct.u32.f32 r, 1, 2, 0f80000000;", 1},
	{"st.global.v2.u32 [o], {1, 0x8002}; ld.volatile.global.s8 r, [o+5];", 0xffffff80},
	{"st.u32 [o], 3; atom.inc.u32 r, [o], 3; red.global.add.u32 [o], 9; ld.acquire.gpu.u32 r, [o];", 9},
	{"st.u16 [o], 3; atom.acq_rel.sys.cas.b16 g, [o], 3, 7; atom.cas.b16 h, [o], 3, 8; fence.sc.cta;", 7},
	{"{ .local .b32 x; cvta.local.u64 %d1, x; st.u32 [%d1], 4; isspacep.local p, %d1; @p ld.local.u32 r, [x]; }", 4},
	{"{ L: add.u32 r, r, 2; setp.lt.u32 p, r, 5; @p bra L; } { bra.uni L; trap; L: }", 6},
	{"T: .branchtargets A, B; mov.b32 %r0, 1; brx.idx %r0, T; A: trap; B: mov.b32 r, 5;", 5},
	{"mov.b32 r, %r3;", garbage & 0xffffffff},
	{"ld.global.u64 d, [o];", garbage},
}

func TestInstructions(t *testing.T) {
	for _, c := range instructionCases {
		got, err := execute(t.Context(), &Device{}, header+kernel("k", "", c.body), Launch{})
		if err != nil || got[0] != c.want {
			t.Errorf("%s\ngot %#x, %v; want %#x", c.body, got, err, c.want)
		}
	}
}

// The cases are worth something only if they are real PTX.
func TestCasesAssemble(t *testing.T) {
	var source strings.Builder
	source.WriteString(header)
	for i, c := range instructionCases {
		source.WriteString(kernel(fmt.Sprint("k", i), "", c.body))
	}
	for i, c := range collectiveCases {
		source.WriteString(kernel(fmt.Sprint("c", i), "", c.body))
	}
	testtool.Run(t, []byte(source.String()), "ptxas", "-arch=sm_90", "-O0", "-o", t.TempDir()+"/k.cubin", "-")
}

func TestRoundingAgreesWithBigFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	modes := [...]big.RoundingMode{nearestEven: big.ToNearestEven, towardZero: big.ToZero, downward: big.ToNegativeInf, upward: big.ToPositiveInf}
	for i := range 4000 {
		f := format{scalar: []scalar{f32, f64}[i%2], mode: rounding(i / 2 % 4)}
		draw := func() float64 { return f.decode(f.encode(math.Ldexp(random.NormFloat64(), random.IntN(60)-30))) }
		x, y, z := draw(), draw(), draw()
		check := func(name string, got uint64, operation func(r, a, b *big.Float) *big.Float, a *big.Float, b float64) {
			want, _ := operation(new(big.Float).SetPrec(uint(f.fractionBits())+1).SetMode(modes[f.mode]), a, big.NewFloat(b)).Float64()
			if f.decode(got) != want {
				t.Fatalf("%s %+v of %x, %x, %x = %x, want %x", name, f, x, y, z, f.decode(got), want)
			}
		}
		check("add", f.add(x, y), (*big.Float).Add, big.NewFloat(x), y)
		check("mul", f.multiply(x, y), (*big.Float).Mul, big.NewFloat(x), y)
		check("div", f.divide(x, y), (*big.Float).Quo, big.NewFloat(x), y)
		check("fma", f.fma(x, y, z), (*big.Float).Add, new(big.Float).SetPrec(106).Mul(big.NewFloat(x), big.NewFloat(y)), z)
	}
}

func BenchmarkLoop(b *testing.B) {
	source := header + kernel("k", "", "L: add.u32 r, r, 1; fma.rn.f32 %r0, %r0, 0.5, 1.0; st.global.u32 [o], r; setp.lt.u32 p, r, 200000; @p bra L;")
	for b.Loop() {
		must(execute(b.Context(), &Device{}, source, Launch{}))
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range instructionCases {
		f.Add(header + kernel("k", "", c.body))
	}
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := execute(t.Context(), &Device{StepLimit: 10000}, source, Launch{}); err != nil && strings.HasSuffix(err.Error(), ": ") {
			t.Errorf("the error gives no reason: %v", err)
		}
	})
}
