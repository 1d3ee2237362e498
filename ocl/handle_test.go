package ocl

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	readImage2D  = `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`
	writeImage2D = `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1)`
)

func TestTypedPointersAreErased(t *testing.T) {
	m := canonicalModule(t, `
%opencl.image2d_wo_t.3 = type opaque
%struct.node = type { %struct.node addrspace(1)*, i32 }
declare void @llvm.memcpy.p0i8.p1i8.i64(i8*, i8 addrspace(1)*, i64, i1)
define float* @f(%opencl.image2d_wo_t.3 addrspace(1)* nocapture %image, %struct.node addrspace(1)* %node, float* %to) {
  %from = bitcast %struct.node addrspace(1)* %node to i8 addrspace(1)*
  %bytes = bitcast float* %to to i8*
  call void @llvm.memcpy.p0i8.p1i8.i64(i8* %bytes, i8 addrspace(1)* %from, i64 4, i1 false)
  ret float* %to
}`)
	wantText(t, m, writeImage2D+" %image", "@llvm.memcpy.p0.p1.i64(ptr %to, ptr addrspace(1) %node", "NOT bitcast")
	f := m.Lookup("f").Function()
	if node := f.Params[1].Elem; f.Params[0].Elem != nil || node.Fields[0] != m.Types.Pointer(ir.SpaceGlobal) || f.ResultPointee != m.Types.Float {
		t.Errorf("the hints are %s, %s and %s", f.Params[0].Elem, node, f.ResultPointee)
	}
}

func TestOpaqueSuffixes(t *testing.T) {
	for typed, want := range map[string]string{
		"": "", ".f32": ".f32", ".p0i8.p1i8.i64": ".p0.p1.i64", ".v4f32.v4p1f32": ".v4f32.v4p1", ".p4s_struct.foos.i32": ".p4.i32",
	} {
		if got := opaqueSuffixes(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestHandleNamesRoundTrip(t *testing.T) {
	types := ir.NewTypes()
	msaa := types.Image(ir.Image{Dim: spv.Dim2D, Depth: true, Arrayed: true, Multisampled: true, Access: spv.AccessQualifierReadWrite})
	for _, c := range []struct {
		name   string
		env    Env
		handle *ir.Type
	}{
		{"opencl.image2d_array_msaa_depth_rw_t", CL12, msaa},
		{"opencl.image1d_buffer_ro_t", CL12, types.Image(ir.Image{Dim: spv.DimBuffer})},
		{"opencl.pipe_wo_t", CL20, types.Pipe(spv.AccessQualifierWriteOnly)},
		{"opencl.clk_event_t", CL20, types.Handle(ir.DeviceEventType)},
		{"spirv.Image._void_1_1_1_1_0_0_2", SPVIR, msaa},
		{"spirv.ReserveId", SPVIR, types.Handle(ir.ReserveIDType)},
		{"spirv.CooperativeMatrixKHR._half_3_8_16_2", CL12, types.Target(ir.CooperativeMatrixType, []*ir.Type{types.Half}, []uint32{3, 8, 16, 2})},
	} {
		if got := handleOfStruct(types, c.name); got != c.handle {
			t.Errorf("%s is read as %s", c.name, got)
		}
		if got := structOfHandle(c.handle, c.env); got != c.name {
			t.Errorf("%s is written as %s", c.name, got)
		}
	}
	for _, name := range []string{"opencl.image2d_t", "opencl.image4d_ro_t", "opencl.block", "spirv.Int", "struct.image2d_ro_t"} {
		if got := handleOfStruct(types, name); got != nil {
			t.Errorf("%s is read as %s", name, got)
		}
	}
}

func TestHandlesAreRecoveredThroughVariablesAndCalls(t *testing.T) {
	wantText(t, canonicalModule(t, `
define ptr addrspace(1) @same(ptr addrspace(1) nocapture %x) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %x, ptr %slot
  %y = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %y
}
define spir_kernel void @k(ptr addrspace(1) %image, ptr addrspace(1) %data) !kernel_arg_type !0 !kernel_arg_access_qual !1 {
  %again = call ptr addrspace(1) @same(ptr addrspace(1) %image)
  ret void
}
!0 = !{!"image2d_t", !"int*"}
!1 = !{!"write_only", !"none"}`),
		"define "+writeImage2D+" @same("+writeImage2D+" %x)", "alloca "+writeImage2D, "ptr addrspace(1) %data")
}

func TestEventsAreRecoveredInArraysAndPhis(t *testing.T) {
	wantText(t, canonicalModule(t, `
declare ptr @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, ptr)
define void @f(ptr addrspace(3) %to, ptr addrspace(1) %from, i1 %more) {
entry:
  %events = alloca [2 x ptr]
  store ptr null, ptr %events
  br label %loop
loop:
  %before = phi ptr [ null, %entry ], [ %event, %loop ]
  %event = call ptr @_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event(ptr addrspace(3) %to, ptr addrspace(1) %from, i64 4, ptr %before)
  %second = getelementptr [2 x ptr], ptr %events, i64 0, i64 1
  store ptr %event, ptr %second
  br i1 %more, label %loop, label %end
end:
  ret void
}`), `alloca [2 x target("spirv.Event")]`, `store target("spirv.Event") zeroinitializer`, `phi target("spirv.Event") [ zeroinitializer`,
		`getelementptr [2 x target("spirv.Event")]`)
}

func TestIntegerSamplers(t *testing.T) {
	const read = `
%opencl.image2d_t = type opaque
declare <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_f(%opencl.image2d_t addrspace(1)*, i32, <2 x float>)
@sampler = addrspace(2) constant i32 37
define <4 x float> @f(%opencl.image2d_t addrspace(1)* %image, i32 %given, i1 %which) {
`
	const call = `
  %texel = call <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_f(%opencl.image2d_t addrspace(1)* %image, i32 %s, <2 x float> zeroinitializer)
  ret <4 x float> %texel
}`
	wantText(t, canonicalModule(t, read+"%s = load i32, i32 addrspace(2)* @sampler"+call), "OpConstantSampler(i32 2, i32 1, i32 1)",
		"OpImageSampleExplicitLod", readImage2D+" %image, i32 %given")
	wantText(t, canonicalModule(t, read+"%s = select i1 %which, i32 18, i32 %given"+call), "OpConstantSampler(i32 1, i32 0, i32 0)", `target("spirv.Sampler") %given`)
	wantCanonicalError(t, read+"%s = or i32 %given, 1"+call, "not constant")
}

func TestHandlesAreComparedByTheirBits(t *testing.T) {
	wantText(t, canonicalModule(t, `
%opencl.clk_event_t = type opaque
define i1 @f(%opencl.clk_event_t* %event) {
  %none = icmp eq %opencl.clk_event_t* %event, inttoptr (i64 -1 to %opencl.clk_event_t*)
  ret i1 %none
}`), `store target("spirv.DeviceEvent") %event`, "icmp eq i64", ", -1")
}

func TestTargetTypesAreCastAsClangDoes(t *testing.T) {
	wantText(t, canonicalModule(t, `
define target("spirv.ReserveId") @f() {
  ret target("spirv.ReserveId") bitcast (i64 -1 to target("spirv.ReserveId"))
}`), "store i64 -1", `load target("spirv.ReserveId")`, "NOT bitcast")
}

func TestHandlesByProfile(t *testing.T) {
	for _, c := range []struct {
		options ExpandOptions
		want    string
	}{
		{ExpandOptions{LLVMVersion: 14}, "%opencl.image2d_ro_t addrspace(1)*"},
		{ExpandOptions{LLVMVersion: 14, Env: SPVIR}, "%spirv.Image._void_1_0_0_0_0_0_0 addrspace(1)*"},
		{ExpandOptions{LLVMVersion: 15, Env: SPVIR}, "ptr addrspace(1)"},
		{ExpandOptions{LLVMVersion: 19, Env: CL20}, "ptr addrspace(1)"},
		{ExpandOptions{Env: SPVIR}, readImage2D},
	} {
		m := checkedModule(t, "declare void @f("+readImage2D+")")
		if err := Expand(t.Context(), m, c.options); err != nil {
			t.Fatal(err)
		}
		if got := m.Functions[0].Params[0].Type.String(); got != c.want {
			t.Errorf("%+v gives %s, want %s", c.options, got, c.want)
		}
	}
}

func TestDescribedConstants(t *testing.T) {
	const storage = `
%spirv.ConstantPipeStorage = type { i32, i32, i32 }
@storage = addrspace(1) global %spirv.ConstantPipeStorage { i32 16, i32 8, i32 1 }
`
	wantText(t, canonicalModule(t, storage+callerOf("ptr addrspace(1)", "_Z39__spirv_CreatePipeFromPipeStorage_writePU3AS1K19__spirv_PipeStorage", "ptr addrspace(1) = @storage")),
		"OpConstantPipeStorage(i32 16, i32 8, i32 1)", `builtin target("spirv.Pipe", 1) OpCreatePipeFromPipeStorage`)
	wantCanonicalError(t, storage+"@holder = addrspace(1) global ptr addrspace(1) @storage", "initializes another variable")
}

func TestLookAlikesAreNoHandles(t *testing.T) {
	wantText(t, canonicalModule(t, `
declare void @__my_read_pipe(ptr)
define spir_kernel void @k(ptr byval({ i32 }) %q) !kernel_arg_base_type !0 {
  call void @__my_read_pipe(ptr %q)
  ret void
}
!0 = !{!"queue_t"}`), "NOT target(")
}
