package ptx_test

import (
	"math"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestLocalVariablesStartWithTheirInitializers(t *testing.T) {
	input := module(`@zeros = internal addrspace(3) global [70 x i32] zeroinitializer
	@bytes = internal addrspace(3) global [3 x i8] c"\01\02\03"
	declare i64 @_Z12get_local_idj(i32)
	define spir_kernel void @k(ptr addrspace(1) %out) {
	  %id = call i64 @_Z12get_local_idj(i32 0)
	  %far = mul i64 %id, 34
	  %z = getelementptr i32, ptr addrspace(3) @zeros, i64 %far  %zero = load volatile i32, ptr addrspace(3) %z
	  %b = getelementptr i8, ptr addrspace(3) @bytes, i64 %id  %byte = load volatile i8, ptr addrspace(3) %b
	  %wide = zext i8 %byte to i32  %sum = add i32 %zero, %wide
	  %o = getelementptr i32, ptr addrspace(1) %out, i64 %id  store i32 %sum, ptr addrspace(1) %o
	  ret void }`)
	text, out := lower(t, input, openCL), make([]int32, 3)
	load(t, text).run("k", []int{3}, buffer(out))
	expect(t, "out", out, 1, 2, 3)
	assemble(t, text)
}

func TestDynamicLocalMemory(t *testing.T) {
	input := module(`@a = external addrspace(3) global [0 x i32]
	@b = external addrspace(3) global [0 x i8]
	define internal i32 @second() noinline { %x = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @b, i64 4)  ret i32 %x }
	define spir_kernel void @k(ptr addrspace(1) %out) {
	  store i32 7, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i64 1)
	  %x = call i32 @second()  store i32 %x, ptr addrspace(1) %out
	  ret void }`)
	native := lower(t, input, cuda)
	mentions(t, string(native), ".extern .shared", "!k_param_1")
	asParameter := must(must(translator.Load(t.Context(), input, translator.LoadOptions{})).WithLocalParameter(t.Context()))
	for _, text := range [][]byte{lower(t, input, openCL), must(asParameter.ToPTX(t.Context(), cuda))} {
		out := make([]int32, 1)
		load(t, text).run("k", []int{1}, buffer(out), conformance.Arg{Kind: conformance.LocalArg, Size: 8})
		expect(t, "out", out, 7)
	}
	assemble(t, native)
}

func TestConstantPointers(t *testing.T) {
	input := module(`@a = addrspace(2) constant [2 x i32] [i32 1, i32 2]
	@odd = addrspace(2) constant i8 9
	@b = addrspace(2) constant [2 x i32] [i32 3, i32 4]
	@table = addrspace(2) constant [4 x ptr addrspace(2)] [ptr addrspace(2) @a, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @b, i64 1), ptr addrspace(2) null, ptr addrspace(2) @odd]
	define internal i32 @read(ptr addrspace(2) %p) noinline {
	  %none = icmp eq ptr addrspace(2) %p, null  br i1 %none, label %null, label %some
	null: ret i32 -1
	some: %x = load i32, ptr addrspace(2) %p  %isA = icmp eq ptr addrspace(2) %p, @a  %y = select i1 %isA, i32 100, i32 %x  ret i32 %y }
	define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(2) %user, i32 %n) {
	  %at = getelementptr ptr addrspace(2), ptr addrspace(2) @table, i32 %n  %p = load ptr addrspace(2), ptr addrspace(2) %at
	  %x = call i32 @read(ptr addrspace(2) %p)  %y = call i32 @read(ptr addrspace(2) %user)  %sum = add i32 %x, %y
	  store i32 %sum, ptr addrspace(1) %out
	  ret void }`)
	for target, initializer := range map[string]string{"sm_90": "= {a$", "sm_86": "!= {a$"} {
		text := lower(t, input, translator.PTXOptions{Target: target, ABI: translator.OpenCLABI})
		mentions(t, string(text), initializer, ".const .align 16 .b8 __spirvbridge_null")
		for n, want := range []int32{1100, 1004, 999} {
			out := make([]int32, 1)
			load(t, text).run("k", []int{1}, buffer(out), buffer([]int32{1000}), value(int32(n)))
			expect(t, target, out, want)
		}
		assemble(t, text)
	}
}

func TestAtomicAdditionKeepsSubnormals(t *testing.T) {
	input := module(`define spir_kernel void @k(ptr addrspace(1) %p, float %x) { %old = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic  ret void }
	define spir_kernel void @one(ptr addrspace(1) %p) { %old = atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic  ret void }`)
	text := lower(t, input, cuda)
	for _, addend := range []float32{math.SmallestNonzeroFloat32, 0, 2} {
		sum := []float32{math.SmallestNonzeroFloat32}
		load(t, text).run("k", []int{4}, buffer(sum), value(addend))
		expect(t, "the sum", sum, math.SmallestNonzeroFloat32+4*addend)
	}
	_, constant, _ := strings.Cut(string(text), ".entry one")
	mentions(t, constant, ".add.f32", "!.cas")
	assemble(t, text)
}

// The interpreter lets the lanes that leave a long loop first run ahead, as hardware may.
func TestACollectiveSeesEveryLaneThatReachesIt(t *testing.T) {
	input := compile(t, `__attribute__((noinline)) int count(void) { return sub_group_non_uniform_reduce_add(1); }
	void dawdle(volatile global int *p) { for (int i = get_local_id(0) == 5 ? 60000 : 0; i > 0; i--) *p; }
	kernel void k(global int *out) {
		int id = get_local_id(0);
		out += 4 * id;
		dawdle(out);
		out[0] = sub_group_ballot(1).x;
		dawdle(out);
		if (id < 8) {
			dawdle(out);
			out[1] = sub_group_non_uniform_reduce_add(1);
			dawdle(out);
			out[2] = count();
		}
		for (int round = 0; round <= id % 2; round++) {
			dawdle(out);
			out[3] += count();
		}
	}`)
	text, out := lower(t, input, cuda), make([]int32, 4*32)
	load(t, text).run("k", []int{32}, buffer(out))
	for id := range int32(32) {
		few := int32(0)
		if id < 8 {
			few = 8
		}
		expect(t, "a lane", out[4*id:][:4], -1, few, few, 32+16*(id%2))
	}
	assemble(t, text)
}

func TestCapitalF(t *testing.T) {
	text := lower(t, compile(t, `kernel void k(float2 x) { printf("<%.1v2hlF|%5F|%A>\n", x, x.y, 1.5); }`), cuda)
	mentions(t, string(text), "!37, 53, 70") // %5F
	for x, want := range map[[2]float32]string{{1, 2}: "<1.0,2.0|2.000000|0X1.8P+0>\n", {1, float32(math.Inf(-1))}: "<1.0,-INF| -INF|0X1.8P+0>\n"} {
		p := load(t, text)
		p.run("k", []int{1}, value(x[:]...))
		if got := p.printed.String(); got != want {
			t.Errorf("printed %q, want %q", got, want)
		}
	}
	assemble(t, text)
}

func TestNamesThatPTXReserves(t *testing.T) {
	assemble(t, lower(t, module("define spir_kernel void @A7() { ret void }\ndefine spir_kernel void @WARP_SZ() { ret void }"), cuda))
}
