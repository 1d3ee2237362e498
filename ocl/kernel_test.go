package ocl

import (
	"reflect"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const describedKernel = `
%struct.pair = type { i32, float }
define spir_kernel void @k(ptr addrspace(1) noalias %0, ptr addrspace(1) %1, i8 zeroext %2) !kernel_arg_type !0 !kernel_arg_base_type !1
    !kernel_arg_type_qual !2 !kernel_arg_name !3 !reqd_work_group_size !4 !vec_type_hint !5 !intel_reqd_sub_group_size !6 {
  ret void
}
@elsewhere = addrspace(1) global [2 x %struct.pair] zeroinitializer
!opencl.ocl.version = !{!7}
!opencl.used.extensions = !{!8, !8}
!spirv.ExecutionMode = !{!9, !10, !11}
!0 = !{!"uint4*", !"pair_t*", !"uchar"}
!1 = !{!"uint __attribute__((ext_vector_type(4)))*", !"struct pair*", !"uchar"}
!2 = !{!"restrict", !"const", !""}
!3 = !{!"out", !"in", !"n"}
!4 = !{i32 8, i32 4}
!5 = !{<4 x float> undef, i32 0}
!6 = !{i32 16}
!7 = !{i32 3, i32 0}
!8 = !{!"cl_khr_fp16"}
!9 = !{ptr @k, i32 4459, i32 32}
!10 = !{ptr @k, i32 4459, i32 64}
!11 = !{ptr @k, i32 17, i32 8, i32 4, i32 1}
`

func TestKernelMetadataBecomesFields(t *testing.T) {
	m := canonicalModule(t, describedKernel)
	k := m.Functions[0]
	want := &ir.Kernel{
		Modes: []ir.Mode{
			{Mode: spv.ExecutionModeLocalSize, Operands: []uint32{8, 4, 1}},
			{Mode: spv.ExecutionModeSubgroupSize, Operands: []uint32{16}},
			{Mode: spv.ExecutionModeVecTypeHint, Operands: []uint32{4<<16 | 5}},
			{Mode: spv.ExecutionModeDenormPreserve, Operands: []uint32{32}},
			{Mode: spv.ExecutionModeDenormPreserve, Operands: []uint32{64}},
		},
		Args: []ir.KernelArg{
			{TypeName: "uint4*", BaseType: "uint __attribute__((ext_vector_type(4)))*", Qualifiers: "restrict"},
			{TypeName: "pair_t*", BaseType: "struct pair*", Qualifiers: "const"},
			{TypeName: "uchar", BaseType: "uchar"},
		},
	}
	source := ir.Source{Language: spv.SourceLanguageOpenCLC, Version: 300000, Extensions: []string{"cl_khr_fp16"}}
	for _, stage := range []string{"at first", "after a round trip"} {
		if !reflect.DeepEqual(k.Kernel, want) || !reflect.DeepEqual(m.Source, source) {
			t.Errorf("%s: got %+v in %+v", stage, k.Kernel, m.Source)
		}
		if got := k.Params[0].Elem.String() + " " + k.Params[1].Elem.String() + " " + k.Params[2].LocalName(); got != "<4 x i32> %struct.pair n" {
			t.Errorf("%s: the hints and the name are %s", stage, got)
		}
		if len(k.Attachments())+len(m.Named) > 0 {
			t.Errorf("%s: %v and %v are left", stage, k.Attachments(), m.Named)
		}
		mustPass(t, m, Expand(t.Context(), m, ExpandOptions{}))
		mustPass(t, m, Canonicalize(irtest.Verifying(t), m))
	}
}

func TestOldKernelList(t *testing.T) {
	k := canonicalModule(t, `
define void @k(i32 %sampler) { ret void }
!opencl.kernels = !{!0}
!0 = !{ptr @k, !1, !2}
!1 = !{!"kernel_arg_type", !"sampler_t"}
!2 = !{!"work_group_size_hint", i32 2, i32 3, i32 4}`).Functions[0]
	if hint, _ := k.Kernel.Mode(spv.ExecutionModeLocalSizeHint); !reflect.DeepEqual(hint, []uint32{2, 3, 4}) || !k.Params[0].Type.Is(ir.SamplerType) {
		t.Errorf("got the hint %v and a parameter of type %s", hint, k.Params[0].Type)
	}
}

func TestKernelArgumentsAreDerived(t *testing.T) {
	m := checkedModule(t, `
%struct.s = type { i32 }
define void @k(ptr addrspace(2) %0, ptr addrspace(3) noalias %1, i16 zeroext %2, ptr byval(%struct.s) %3, `+writeImage2D+` %4, target("spirv.Pipe", 0) %5) {
  ret void
}`)
	k := m.Functions[0]
	k.Kernel, k.Params[0].Elem = &ir.Kernel{MayContract: true}, m.Types.Vector(m.Types.Float, 4)
	mustPass(t, m, Expand(t.Context(), m, ExpandOptions{}))
	wantText(t, m, "spir_kernel", "!{i32 2, i32 3, i32 0, i32 0, i32 1, i32 1}", `!"none", !"write_only", !"read_only"}`,
		`!{!"float4*", !"void*", !"ushort", !"struct s", !"image2d_t", !"pipe"}`, `!{!"const", !"restrict", !"", !"", !"", !"pipe"}`,
		"!opencl.enable.FP_CONTRACT", "!{i32 1, i32 2}", "NOT kernel_arg_name")
	mustPass(t, m, Canonicalize(irtest.Verifying(t), m))
	if !k.Kernel.MayContract || !k.Params[5].Type.Is(ir.PipeType) {
		t.Errorf("the round trip gives %+v and %s", k.Kernel, k.Signature())
	}
}

func TestCompilersContractMetadataAllowsNothing(t *testing.T) {
	if canonicalModule(t, "define spir_kernel void @k() { ret void }\n!opencl.enable.FP_CONTRACT = !{}").Functions[0].Kernel.MayContract {
		t.Error("the kernel may contract")
	}
}

func TestBadKernelMetadata(t *testing.T) {
	const modes = "define spir_kernel void @k() { ret void }\n!spirv.ExecutionMode = !{!0}\n!0 = "
	wantCanonicalError(t, modes+"!{ptr @k, i32 999}", "unknown execution mode 999")
	wantCanonicalError(t, modes+"!{ptr @k, i32 17, i32 1}", "has 1 operands, not 3")
	wantCanonicalError(t, "define spir_kernel void @k() !reqd_work_group_size !0 { ret void }\n!0 = !{!\"x\"}", "no 32-bit integer")
}

func TestBlockLiteralsLoseTheirFunction(t *testing.T) {
	const literal = `
@literal = addrspace(1) constant { i32, ptr addrspace(4) } { i32 16, ptr addrspace(4) addrspacecast (ptr @__k_block_invoke to ptr addrspace(4)) }
define void @__k_block_invoke() { ret void }
`
	wantText(t, canonicalModule(t, literal), "ptr addrspace(4) null")
	wantText(t, canonicalModule(t, literal+"define void @f(ptr %block) {\ncall void %block()\nret void\n}"), "addrspacecast (ptr @__k_block_invoke")
}
