package openclc_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

type words = []uint32

// A computation is the body of a kernel. It has the buffer as %p and again as %q, its first two words as %a and %b, and
// the address of the second as %p1. What it leaves in %r is stored in the first.
type computation struct {
	name, before, body string
	in, want           words
}

var computations = []computation{
	{"a signed sum wraps", "", `%s = add i32 %a, 1
		%c = icmp sgt i32 %s, %a
		%r = zext i1 %c to i32`, words{math.MaxInt32, 0}, words{0, 0}},
	{"a product of shorts is not an int's", "", `%x = trunc i32 %a to i16
		%m = mul i16 %x, %x
		%h = lshr i16 %m, 1
		%s = shl i16 %x, 15
		%t = ashr i16 %s, 14
		%u = add i16 %h, %t
		%r = sext i16 %u to i32`, words{0xffff, 0}, words{0xfffffffe, 0}},
	{"the least numbers are constants", "", `%x = sdiv i32 -2147483648, %a
		%w = sext i32 %b to i64
		%y = sdiv i64 -9223372036854775808, %w
		%h = lshr i64 %y, 60
		%z = trunc i64 %h to i32
		%r = or i32 %x, %z`, words{2, 4}, words{0xc000000e, 4}},
	{"an index steps backwards", "", `%i = zext i32 %a to i64
		%n = sub i64 0, %i
		%e = getelementptr inbounds i32, G %p1, i64 %n
		%r = load i32, G %e`, words{1, 9}, words{1, 9}},
	{"one buffer has two types", "", `store i32 1, G %p1
		%q1 = getelementptr float, G %q, i64 1
		store float 2.0, G %q1
		%r = load i32, G %p1`, words{0, 0}, words{0x40000000, 0x40000000}},
	{"a variable has two types", "", `%v = alloca [4 x i32]
		store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %v
		%e = getelementptr i16, ptr %v, i32 %a
		store i16 7, ptr %e
		%f = getelementptr i32, ptr %v, i32 %b
		%r = load i32, ptr %f`, words{3, 1}, words{0x70002, 1}},
	{"accesses are misaligned", "", `%e = getelementptr i8, G %p, i32 %a
		%v = load <4 x i32>, G %e, align 1
		%r = extractelement <4 x i32> %v, i32 %b`, words{1, 3, 0, 0x11223344, 0x55}, words{0x55112233, 3, 0, 0x11223344, 0x55}},
	{"a vector of three leaves the fourth", "", `%v = insertelement <3 x i32> <i32 5, i32 6, i32 7>, i32 %a, i32 %b
		%e = getelementptr i32, G %p, i32 4
		store <3 x i32> %v, G %e, align 16
		%r = add i32 0, 0`, words{9, 1, 0, 0, 1, 1, 1, 1}, words{0, 1, 0, 0, 5, 9, 7, 1}},
	{"structs keep their layout", "%packed = type <{ i8, i32, {}, [2 x i16] }>", `%e = getelementptr %packed, G %p, i32 1, i32 3, i32 %a
		%s = load i16, G %e, align 1
		%r = zext i16 %s to i32`, words{1, 0, 0, 0, 0xabcd}, words{0xabcd, 0, 0, 0, 0xabcd}},
	{"an address leaves its variable and returns", "", `%v = alloca [2 x i32]
		store [2 x i32] [i32 5, i32 6], ptr %v
		%far = getelementptr i32, ptr %v, i32 %a
		%near = getelementptr i32, ptr %far, i32 %b
		%r = load i32, ptr %near`, words{1000, 0xfffffc19}, words{6, 0xfffffc19}},
	{"nothing is fused", "", `%x = bitcast i32 %a to float
		%y = bitcast i32 %b to float
		%m = fmul float %x, %x
		%s = fsub float %m, %y
		%r = bitcast float %s to i32`, words{0x3f800001, 0x3f800002}, words{0, 0x3f800002}},
	{"float constants keep their bits", `@f = internal addrspace(2) constant [3 x float] [float 0x7FF8000020000000, float -0.0, float 0x36A0000000000000]`,
		`%e = getelementptr float, C @f, i32 %a
		%x = load float, C %e
		%c = icmp eq i32 %b, 0
		%y = select i1 %c, float 0x3FB99999A0000000, float 0xFFF0000000000000
		store float %y, G %p1
		%r = bitcast float %x to i32`, words{0, 0}, words{0x7fc00001, 0x3dcccccd}},
	{"unordered comparisons", "", `%x = bitcast i32 %a to float
		%y = bitcast i32 %b to float
		%ult = fcmp ult float %x, %y
		%one = fcmp one float %x, %y
		%ueq = fcmp ueq float %x, %y
		%both = and i1 %ult, %ueq
		%n = sext i1 %both to i32
		%r = select i1 %one, i32 5, i32 %n`, words{0x7fc00000, 0}, words{0xffffffff, 0}},
	{"vectors of booleans change width", "", `%x = bitcast i32 %a to <4 x i8>
		%c = icmp sgt <4 x i8> %x, zeroinitializer
		%w = zext <4 x i8> %x to <4 x i64>
		%d = icmp ne <4 x i64> %w, <i64 2, i64 2, i64 2, i64 2>
		%e = and <4 x i1> %c, %d
		%f = shufflevector <4 x i1> %e, <4 x i1> <i1 true, i1 false, i1 false, i1 false>, <4 x i32> <i32 4, i32 2, i32 1, i32 0>
		%s = select <4 x i1> %f, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> zeroinitializer
		%r = bitcast <4 x i8> %s to i32`, words{0x00ff0201, 0}, words{0x04000001, 0}},
	{"halves round after each step", "declare half @llvm.sqrt.f16(half)", `%v = bitcast i32 %a to <2 x half>
		%x = extractelement <2 x half> %v, i32 0
		%s = fadd half %x, 1.0
		%t = fadd half %s, 1.0
		%n = fneg half %t
		%h = extractelement <2 x half> %v, i32 1
		%root = call half @llvm.sqrt.f16(half %h)
		%w = insertelement <2 x half> undef, half %n, i32 0
		%z = insertelement <2 x half> %w, half %root, i32 1
		%r = bitcast <2 x half> %z to i32`, words{0x44006800, 0}, words{0x4000e800, 0}},
	{"aggregates are values", `define internal spir_func {[2 x <2 x i32>], i1} @pair(i32 %x) noinline {
		%v = insertelement <2 x i32> <i32 3, i32 4>, i32 %x, i32 1
		%inner = insertvalue [2 x <2 x i32>] zeroinitializer, <2 x i32> %v, 1
		%whole = insertvalue {[2 x <2 x i32>], i1} {[2 x <2 x i32>] undef, i1 true}, [2 x <2 x i32>] %inner, 0
		ret {[2 x <2 x i32>], i1} %whole }`, `%s = call spir_func {[2 x <2 x i32>], i1} @pair(i32 %a)
		%array = extractvalue {[2 x <2 x i32>], i1} %s, 0
		%v = extractvalue [2 x <2 x i32>] %array, 1
		%c = extractvalue {[2 x <2 x i32>], i1} %s, 1
		%x = extractelement <2 x i32> %v, i32 1
		%r = select i1 %c, i32 %x, i32 0`, words{8, 0}, words{8, 0}},
	{"a load is not moved past a store", "", `%old = load i32, G %p1
		store i32 5, G %p1
		%r = add i32 %old, 1`, words{0, 2}, words{3, 5}},
	{"a trap leaves the kernel", `declare void @llvm.trap()
		define internal spir_func void @check(i32 %x) noinline {
		%bad = icmp eq i32 %x, 0
		br i1 %bad, label %stop, label %go
		stop: call void @llvm.trap()
		unreachable
		go: ret void }`, `call spir_func void @check(i32 %b)
		%r = add i32 0, 9`, words{1, 0}, words{1, 0}},
	{"bits are reversed and counted", "declare i32 @llvm.bitreverse.i32(i32)\ndeclare i32 @llvm.cttz.i32(i32, i1)", `%x = call i32 @llvm.bitreverse.i32(i32 %a)
		%n = call i32 @llvm.cttz.i32(i32 %b, i1 false)
		%r = or i32 %x, %n`, words{0x00000301, 0}, words{0x80c00020, 0}},

	{"a function serves two spaces", `@shared = internal addrspace(3) global i32 undef
		define internal spir_func void @bump(ANY %x) noinline {
		%old = load i32, ANY %x
		%new = add i32 %old, 1
		store i32 %new, ANY %x
		ret void }`, `store i32 %a, L @shared
		call spir_func void @bump(ANY addrspacecast (L @shared to ANY))
		%g = addrspacecast G %p1 to ANY
		call spir_func void @bump(ANY %g)
		%r = load i32, L @shared`, words{4, 7}, words{5, 8}},
	{"pointers pass through private memory", "@tile = internal addrspace(3) global [2 x i32] undef", `%globals = alloca [2 x ANY]
		%locals = alloca [2 x ANY]
		%copy = alloca [2 x i64]
		%g = addrspacecast G %p1 to ANY
		%ga = getelementptr ANY, ptr %globals, i32 %a
		store ANY %g, ptr %ga
		store [2 x ANY] [ANY null, ANY addrspacecast (L @tile to ANY)], ptr %locals
		%la = getelementptr i64, ptr %locals, i32 %a
		%bits = load i64, ptr %la
		%cb = getelementptr i64, ptr %copy, i32 %a
		store i64 %bits, ptr %cb
		%cc = getelementptr ANY, ptr %copy, i32 %b
		%l = load ANY, ptr %cc
		store i32 6, ANY %l
		%gb = getelementptr ANY, ptr %globals, i32 %b
		%back = load ANY, ptr %gb
		store i32 3, ANY %back
		%lb = getelementptr ANY, ptr %locals, i32 0
		%none = load ANY, ptr %lb
		%isNull = icmp eq ANY %none, null
		%six = load i32, L @tile
		%r = select i1 %isNull, i32 %six, i32 0`, words{1, 1}, words{6, 3}},
	{"constant data moves, with its pointers", `@one = internal addrspace(1) constant i32 11
		@two = internal addrspace(1) global [2 x i32] [i32 0, i32 22]
		@table = internal addrspace(1) constant [2 x ANY] [ANY addrspacecast (G @one to ANY), ANY getelementptr (i32, ANY addrspacecast (G @two to ANY), i32 1)]`,
		`%e = getelementptr ANY, G @table, i32 %a
		%t = load ANY, G %e
		%r = load i32, ANY %t`, words{1, 0}, words{22, 0}},
	{"a generic pointer tells its space", "declare spir_func ptr addrspace(3) @__to_local(ANY)\ndeclare spir_func ptr addrspace(1) @__to_global(ANY)",
		`%g = addrspacecast G %p1 to ANY
		%l = call spir_func ptr addrspace(3) @__to_local(ANY %g)
		%same = call spir_func ptr addrspace(1) @__to_global(ANY %g)
		store i32 2, G %same
		%c = icmp eq L %l, null
		%r = zext i1 %c to i32`, words{0, 0}, words{1, 2}},
	{"an event waits in a struct", `%waiter = type { i32, target("spirv.Event") }
		@copy = internal addrspace(3) global i32 undef
		declare spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(L , G , i64, target("spirv.Event"))
		declare spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32, ANY)`, `%w = alloca %waiter
		%e = call spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(L @copy, G %p1, i64 1, target("spirv.Event") zeroinitializer)
		%at = getelementptr inbounds %waiter, ptr %w, i32 0, i32 1
		store target("spirv.Event") %e, ptr %at
		%list = addrspacecast ptr %at to ANY
		call spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32 1, ANY %list)
		%r = load i32, L @copy`, words{0, 12}, words{12, 12}},
	{"atomics take the forms of 1.2", "", `%g = addrspacecast G %p1 to ANY
		%f = atomicrmw fadd ANY %g, float 1.0 seq_cst
		%third = getelementptr i8, ANY %g, i32 5
		%n = atomicrmw add ANY %third, i8 1 acquire
		%r = load atomic i32, ANY %g acquire, align 4
		store atomic float 4.0, ANY %g release, align 4`, words{0, 0x3f800000, 0x0000ffff}, words{0x40000000, 0x40800000, 0x000000ff}},
}

func (c computation) kernel(name string) string {
	return fmt.Sprintf(`%s
		define spir_kernel void @%s(G %%p, G %%q) {
		%%p1 = getelementptr inbounds i32, G %%p, i64 1
		%%a = load i32, G %%p
		%%b = load i32, G %%p1
		%s
		store i32 %%r, G %%p
		ret void }
		`, c.before, name, c.body)
}

func TestComputations(t *testing.T) {
	var module strings.Builder
	for i, c := range computations {
		module.WriteString(c.kernel(fmt.Sprint("k", i)))
	}
	input := llvm(module.String())
	written(t, input, "2.0", "cl_khr_fp16")
	written(t, input, "3.0")
	d := build(t, input)
	for i, c := range computations {
		if got := d.run(fmt.Sprint("k", i), 1, 2, c.in...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %#x, want %#x", c.name, got, c.want)
		}
	}
}

// A group of 300 takes two batches.
func TestWorkgroupFunctionsAreMadeOfBarriers(t *testing.T) {
	const items = 300
	d := build(t, llvm(`declare spir_func i64 @_Z12get_local_idj(i32)
		declare spir_func i32 @_Z29work_group_scan_exclusive_addj(i32)
		declare spir_func i32 @_Z21work_group_reduce_maxj(i32)
		declare spir_func i32 @_Z20work_group_broadcastjm(i32, i64)
		define spir_kernel void @k(G %p) {
		%id = call spir_func i64 @_Z12get_local_idj(i32 0)
		%e = getelementptr i32, G %p, i64 %id
		%x = load i32, G %e
		%before = call spir_func i32 @_Z29work_group_scan_exclusive_addj(i32 %x)
		%most = call spir_func i32 @_Z21work_group_reduce_maxj(i32 %x)
		%third = call spir_func i32 @_Z20work_group_broadcastjm(i32 %x, i64 2)
		%both = add i32 %most, %third
		%r = add i32 %before, %both
		store i32 %r, G %e
		ret void }`))
	in, want := make(words, items), make(words, items)
	for i := range uint32(items) {
		in[i], want[i] = i, i*(i-1)/2+items-1+2
	}
	if got := d.run("k", items, 1, in...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
