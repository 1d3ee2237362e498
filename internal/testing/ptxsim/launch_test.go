package ptxsim

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

// These run in a block of 40 threads: a full warp and a part of one.
var collectiveCases = []struct {
	body string
	want func(tid uint64) uint64
}{
	{`.shared .align 4 .b8 s[160]; mov.u32 %r0, s; mad.lo.u32 %r1, tid, 4, %r0; st.shared.u32 [%r1], tid;
	  bar.sync 0; mad.lo.s32 %r1, tid, -4, %r0; ld.shared.u32 r, [%r1+156];`, func(i uint64) uint64 { return 39 - i }},
	{"setp.lt.u32 p, tid, 5; bar.red.popc.u32 r, 1, !p;", func(uint64) uint64 { return 35 }},
	{"shfl.sync.bfly.b32 r, tid, 1, 31, -1;", func(i uint64) uint64 { return i ^ 1 }},
	{"shfl.sync.up.b32 r|p, tid, 2, 0, -1; @!p mov.b32 r, 99;", func(i uint64) uint64 { return pick(i%32 < 2, 99, i-2) }},
	{"shfl.sync.idx.b32 r, tid, 1, 0x181f, -1;", func(i uint64) uint64 { return i&^7 + 1 }},
	{"setp.gt.u32 p, tid, 29; vote.sync.ballot.b32 r, p, -1;", func(i uint64) uint64 { return pick(i < 32, 3<<30, 0xff) }},
	{"setp.gt.u32 p, tid, 29; vote.sync.all.pred p, p, -1;" + truth, func(i uint64) uint64 { return i / 32 }},
	{"shr.u32 r, tid, 2; match.any.sync.b32 r, r, -1;", func(i uint64) uint64 { return 15 << (i & 28) }},
	{"redux.sync.add.u32 r, tid, -1; bar.warp.sync -1;", func(i uint64) uint64 { return pick(i < 32, 496, 284) }},
	{"setp.lt.u32 p, tid, 2; @p activemask.b32 r; activemask.b32 %r0; sub.u32 r, %r0, r;",
		func(i uint64) uint64 { return pick(i < 32, 0xffffffff, 0xff) - pick(i < 2, 3, 0) }},
	{"mov.u32 r, %lanemask_ge;", func(i uint64) uint64 { return uint64(^uint32(0) << (i % 32)) }},
	{`.shared .u32 flag; st.shared.u32 [flag], 0; barrier.sync 0; setp.eq.u32 p, tid, 20; @p st.volatile.shared.u32 [flag], 7;
	  L: ld.volatile.shared.u32 r, [flag]; setp.eq.u32 p, r, 0; @p bra L;`, func(uint64) uint64 { return 7 }},
}

func TestCollectives(t *testing.T) {
	for _, c := range collectiveCases {
		want := make([]uint64, 40)
		for i := range want {
			want[i] = c.want(uint64(i))
		}
		got, err := execute(t.Context(), &Device{}, header+kernel("k", "", c.body), Launch{Block: [3]int{40}})
		if !slices.Equal(got, want) {
			t.Errorf("%s\ngot %v, %v\nwant %v", c.body, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	const globals = ".shared .align 4 .b8 s[8]; .const .u32 c = 1; .func f() { call f; ret; }\n"
	for _, c := range [][2]string{
		{"ld.global.u32 r, [o+16];", "line 8 (ld.global.u32 in k), block [0 0 0], thread [0 0 0]: global read of 4 bytes at 0x400000000010 is out of bounds"},
		{"ld.shared.u8 r, [s+8];", "out of bounds"},
		{"ld.global.v2.u32 {r, %r0}, [o+4];", "misaligned"},
		{"ld.shared.u64 d, [s];", "misaligned"},
		{"mov.u64 d, s; ld.u32 r, [d];", "that is a shared address"},
		{"cvta.shared.u64 d, s; ld.global.u32 r, [d];", "generic address of shared"},
		{"ld.global.u32 r, [c];", "wrong space"},
		{"cvta.const.u64 d, c; st.u32 [d], 1;", "read-only"},
		{".local .u32 x; cvta.local.u64 d, x; red.add.u32 [d], 1;", "this address is local"},
		{"mov.b32 r, %r8;", "%r8 is not declared"},
		{"{ .reg .b32 x; } add.u32 r, x, 1;", "x is not declared"},
		{"add.u32 r, d, 1;", "d is a .b64 register"},
		{"add.u32 r, r, 1, 2;", "too many operands"},
		{"add.rn.u32 r, r, 1;", "unsupported modifier .rn"},
		{"cvt.f32.s32 r, r;", "needs one of .rn"},
		{"vadd.u32.u32.u32 r, r, r;", "vadd.u32.u32.u32: unsupported instruction"},
		{"bra X;", "label X is not defined"},
		{"barrier.sync tid;", "deadlock"},
		{"setp.eq.u32 p, tid, 0; @p bar.sync 0; @!p bar.sync 0;", "diverges"},
		{"bar.warp.sync 1;", "lane 1 is not in the member mask"},
		{"L: bra L;", "step limit"},
		{"call f;", "stack overflow"},
		{"trap;", "trapped"},
	} {
		_, err := execute(t.Context(), &Device{StepLimit: 1e5}, header+globals+kernel("k", "", c[0]), Launch{Block: [3]int{2}})
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\ngot %v, want %q", c[0], err, c[1])
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := execute(ctx, &Device{}, header+kernel("k", "", "L: bra L;"), Launch{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func expectResult(t *testing.T, d *Device, source string, launch Launch, want uint64) {
	t.Helper()
	if got, err := execute(t.Context(), d, header+source, launch); err != nil || got[0] != want {
		t.Errorf("got %#x, %v; want %#x", got, err, want)
	}
}

func TestCallsAndInitializers(t *testing.T) {
	const globals = `
.func (.param .b32 result) factorial(.param .b32 n);
.const .u16 table[2][3] = {{1}, {4, 5}};
.global .u64 pointers[] = {generic(table)+8, factorial};
.global .align 2 .u8 bytes[2] = {0xff(table), 0xff00(table)};
.func (.param .b32 result) factorial(.param .b32 n) {
	.reg .b32 a, b; .reg .pred p;
	ld.param.b32 a, [n]; mov.b32 b, 1; setp.eq.u32 p, a, 1; @p bra done;
	{ .param .b32 x; .param .b32 y; sub.u32 b, a, 1; st.param.b32 [x], b; call.uni (y), factorial, (x); ld.param.b32 b, [y]; }
done: mul.lo.u32 a, a, b; st.param.b32 [result+0], a; ret;
}`
	expectResult(t, &Device{}, globals+kernel("k", "", `
	ld.global.u64 %d1, [pointers]; ld.u16 r, [%d1]; ld.global.u64 %d1, [pointers+8];
	P: .callprototype (.param .b32 _) _ (.param .b32 _); call (r), %d1, (r), P;
	ld.global.u16 h, [bytes]; mov.u64 %d1, table; cvt.u16.u64 g, %d1; sub.u16 h, h, g;`), Launch{}, 120)
}

func TestPointerParameters(t *testing.T) {
	d := &Device{}
	table := must(d.Alloc(8))
	if err := d.Write(table, []byte{1, 0, 0, 0, 2, 0, 0, 0}); err != nil {
		t.Fatal(err)
	}
	source := ".extern .shared .align 16 .b8 block[];" + kernel("k",
		", .param .u64 .ptr .const .align 4 c, .param .u64 .ptr .shared .align 4 s, .param .u32 offset, .param .align 4 .b8 pair[8]", `
	ld.param.u64 %d1, [c]; ld.const.u32 r, [%d1+4]; ld.param.u64 %d1, [s]; st.shared.u32 [%d1], r;
	mov.u32 %r0, block; ld.param.u32 %r1, [offset]; add.u32 %r0, %r0, %r1; ld.param.u32 r, [pair+4]; st.shared.u32 [%r0], r;
	ld.shared.u16 h, [%d1]; ld.shared.u32 r, [block+4]; mov.b32 %r0, %envreg9; mov.u32 %r1, %ctaid.y; mul.wide.u32 d, %r0, %r1;`)
	expectResult(t, d, source, Launch{Grid: [3]int{1, 4}, SharedBytes: 8, Env: [32]uint32{9: 100},
		Args: []Arg{Uint64(table), {Shared: 4}, Uint32(4), Uint64(10 << 32)}}, 312)
	got := must(must(d.Load([]byte(header + source))).Kernel("k")).Params[2]
	if want := (Param{"s", "u64", 8, 8, "shared", 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPrintf(t *testing.T) {
	format := "%+04hhd|%-#6x|%.3g|%lu|%.2s%%|%a\n"
	var bytes []string
	for _, c := range []byte(format + "\x00") {
		bytes = append(bytes, "0x"+string("0123456789abcdef"[c>>4])+string("0123456789abcdef"[c&15]))
	}
	d := &Device{}
	expectResult(t, d, ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); .global .b8 text[] = {"+strings.Join(bytes, ",")+"};"+
		kernel("k", "", `.local .align 8 .b8 a[40]; cvta.global.u64 %d1, text; cvta.local.u64 %d2, a;
	st.v2.u32 [%d2], {255, 255}; st.f64 [%d2+8], 12345.0; st.u64 [%d2+16], -1; st.u64 [%d2+24], %d1; st.f64 [%d2+32], 3.0;
	call (r), vprintf, (%d1, %d2);`), Launch{}, 6)
	if got, want := d.TakeOutput(), "-001|0xff  |1.23e+04|18446744073709551615|%+%|0x1.8p+1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImages(t *testing.T) {
	const smooth = ".global .samplerref smooth = { addr_mode_0 = wrap, addr_mode_1 = wrap, filter_mode = linear };"
	for body, want := range map[string]uint64{
		"tex.2d.v4.f32.s32 {%r0, r, %r1, %r2}, [in, s, {1, 1}];":                                                             0x3f800000,
		"tex.2d.v4.f32.f32 {%r0, r, %r1, %r2}, [in, s, {2.0, 1.0}];":                                                         0,
		"tex.2d.v4.f32.f32 {%r0, r, %r1, %r2}, [in, smooth, {0.0, 0.5}];":                                                    0x3e800000,
		"mov.u64 %d1, in; txq.channel_order.b32 r, [%d1];":                                                                   uint64(OrderRGBA),
		"sust.p.2d.v4.b32.trap [to, {1, 0}], {0f3f000000, 0f40000000, 0fbf800000, 0}; suld.b.2d.b32.trap {r}, [to, {4, 0}];": 0xff80,
	} {
		d := &Device{}
		memory := must(d.Alloc(16))
		if err := d.Write(memory, []byte{13: 255, 15: 0}); err != nil {
			t.Fatal(err)
		}
		image := Uint64(must(d.NewImage(Image{Address: memory, Width: 2, Height: 2, Order: OrderRGBA, Type: TypeUnorm8})))
		sampler := Uint64(d.NewSampler(Sampler{Addressing: [3]Addressing{ClampToBorder, ClampToBorder}}))
		expectResult(t, d, smooth+kernel("k", ", .param .texref in, .param .surfref to, .param .samplerref s", body),
			Launch{Args: []Arg{image, image, sampler}}, want)
	}
}
