package tests

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/translator"
)

// friendly calls a __spirv_ function. An operand that is only a type becomes a parameter.
func friendly(result, name string, operands ...string) string {
	var types, params, args []string
	for i, operand := range operands {
		t, _, constant := strings.Cut(operand, "=")
		types, params = append(types, t), append(params, fmt.Sprintf("%s %%a%d", t, i))
		if args = append(args, params[i]); constant {
			args[i] = strings.Replace(operand, "=", " ", 1)
		}
	}
	return fmt.Sprintf("declare spir_func %s @__spirv_%s(%s)\ndefine spir_func void @f(%s) {\ncall spir_func %[1]s @__spirv_%[2]s(%[5]s)\nret void }\n",
		result, name, strings.Join(types, ", "), strings.Join(params, ", "), strings.Join(args, ", "))
}

const (
	globalPointer = "ptr addrspace(1)"
	image2D       = `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`
)

// Each of these parses, and spirv-val would not take its translation.
func TestWhatWouldBeInvalidIsAnError(t *testing.T) {
	for _, each := range []struct{ source, want string }{
		{friendly("float", "ocl_sin", "i32"), "an invalid OpenCL.std sin: it takes (i32) and gives float"},
		{friendly("<4 x float>", "ocl_vloadn", "i64", globalPointer, "i32=2"), "an invalid OpenCL.std vloadn"},
		{friendly("float", "ocl_fract", "float", "ptr addrspace(2)"), "an invalid OpenCL.std fract"},
		{friendly("float", "AtomicIAdd", globalPointer, "i32=2", "i32=0", "float"), "an invalid OpAtomicIAdd"},
		{friendly("i32", "AtomicLoad", "ptr addrspace(2)", "i32=2", "i32=0"), "not to constant memory"},
		{friendly("void", "MemoryBarrier", "i32=2", "i32=64"), "are for shaders"},
		{friendly("void", "MemoryBarrier", "i32=5", "i32=0"), "5 is not a scope"},
		{friendly("float", "DPdx", "float"), "OpDPdx is for shaders"},
		{friendly("i1", "GroupNonUniformElect", "i32=1"), "the scope of a sub-group"},
		{friendly("i32", "GroupNonUniformIAdd", "i32=3", "i32=3", "i32", "i32"), "a constant power of two"},
		{friendly("i32", "ImageQuerySamples", image2D), "a multisampled 2D image"},
		{friendly("<4 x float>", "ImageRead", image2D, "i32"), "an invalid OpImageRead"},
		{friendly("<4 x float>", "ImageRead", image2D, "<2 x i32>", "i32=64", "i32"), "image operands"},
		{friendly("i32", "ReadPipe", `target("spirv.Pipe", 1)`, "ptr addrspace(4)", "i32=4", "i32=4"), "another access qualifier"},
		{`declare void @f(target("spirv.Image", void, 1, 0, 0, 1, 2, 0, 0))`, "OpenCL has no image"},
		{"define void @f(ptr addrspace(2) %p) {\nstore i8 0, ptr addrspace(2) %p\nret void }", "writes to constant memory"},
		{"define spir_kernel void @0() { ret void }", "a kernel has no name"},
		{"define spir_kernel void @k() !reqd_work_group_size !{i32 0, i32 1, i32 1} { ret void }", "holds no work-item"},
		{"@g = addrspace(7) global i32 1", "has an initializer"},
		{`@g = addrspace(1) global {i32, [2 x target("spirv.Sampler")]} zeroinitializer`, "cannot zero"},
		{kernel("%q = getelementptr "+nested(256, "[1 x ", "i8", "]")+", ptr null"+strings.Repeat(", i32 %x0", 257), "%x0"), "256 indices"},
		{repeat(65536, "@gTHIS = addrspace(1) global i8 0\n"), "65536 global variables"},
		{"declare i64 @llvm.bswap.i64(i64)\n" + kernel("%y = load i32, ptr @llvm.bswap.i64", "%y"), "can only be called"},
		{"declare !spirv.Decorations !{!{i32 11, i32 24}} void @f()", "BuiltIn cannot be on"},
	} {
		_, err := translator.ToSPIRV(irtest.Verifying(t), []byte(triple+each.source), translator.SPIRVOptions{})
		if err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("got %v, want %q, for:\n%.500s", err, each.want, each.source)
		}
	}
}

func matrixOf(parameters string) string {
	return `target("spirv.CooperativeMatrixKHR", ` + parameters + ")"
}

func TestInvalidMatricesAreErrors(t *testing.T) {
	a, b, sum := matrixOf("float, 3, 8, 8, 0"), matrixOf("float, 3, 8, 8, 1"), matrixOf("float, 3, 8, 8, 2")
	declared := func(parameters string) string { return "declare void @g(" + matrixOf(parameters) + ")\n" }
	for _, each := range []struct{ source, want string }{
		{declared("float, 0, 8, 8, 2"), "has the scope CrossDevice"},
		{declared("float, 3, 0, 8, 2"), "has no components"},
		{declared("float, 3, 8, 8, 3"), "an unknown use"},
		{declared("i1, 3, 8, 8, 2"), "does not hold numbers"},
		{declared("<2 x float>, 3, 8, 8, 2"), "does not hold numbers"},
		{declared("float, 2, 8, 8, 2") + "define spir_kernel void @k() { ret void }", `the kernel "k" needs a constant reqd_work_group_size`},
		{"@g = addrspace(3) global {i32, [2 x " + sum + "]} undef", `"g" holds a cooperative matrix`},
		{friendly(sum, "CooperativeMatrixMulAddKHR", b, a, sum), "for use as A"},
		{friendly(a, "CooperativeMatrixMulAddKHR", a, b, sum), "for use as A"},
		{friendly(sum, "CooperativeMatrixMulAddKHR", matrixOf("float, 2, 8, 8, 0"), b, sum), "of one scope"},
		{friendly(sum, "FAdd", sum, a), "one scope, size and use"},
		{friendly(sum, "FConvert", matrixOf("half, 3, 8, 16, 2")), "one scope, size and use"},
		{friendly(sum, "FConvert", sum), "two widths"},
		{friendly(sum, "Bitcast", matrixOf("i16, 3, 8, 8, 2")), "one width"},
		{friendly("float", "VectorExtractDynamic", sum, "i32"), "SPV_INTEL_joint_matrix"},
		{friendly(sum, "CooperativeMatrixLoadKHR", globalPointer, "i32", "i32=8"), "a constant layout"},
		{friendly("void", "CooperativeMatrixStoreKHR", globalPointer, sum, "i32=4202", "i32=1"), "not one of Arm's"},
		{friendly(sum, "CooperativeMatrixLoadKHR", globalPointer, "i32=0", "i32=8", "i32=32"), "the memory operands NonPrivatePointer"},
	} {
		_, err := translator.ToSPIRV(irtest.Verifying(t), []byte(triple+each.source), allowing("SPV_KHR_cooperative_matrix"))
		if err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("got %v, want %q, for:\n%s", err, each.want, each.source)
		}
	}
}

func TestWhatIsNearlyValidIsMended(t *testing.T) {
	matrix, matrices := matrixOf("float, 3, 8, 8, 2"), allowing("SPV_KHR_cooperative_matrix")
	for _, each := range []feature{
		{name: "a matrix's length in 64 bits", source: friendly("i64", "CooperativeMatrixLengthKHR", matrix), options: matrices, spirv: []string{"OpUConvert"}},
		{name: "an alignment of 0", source: friendly("void", "CooperativeMatrixStoreKHR", globalPointer, matrix, "i32=0", "i32=8", "i32=2", "i32=0"),
			options: matrices, spirv: []string{"Aligned 1"}},
		{name: "a read of level 0", source: friendly("<4 x float>", "ImageRead", image2D, "<2 x i32>", "i32=2", "i32=0"), spirv: []string{"not Lod"}},
		{name: "a store that acquires", source: friendly("void", "AtomicStore", globalPointer, "i32=1", "i32=514", "i32"), spirv: []string{" 528\n", "not  514\n"}},
		{name: "a scalar among vectors", source: friendly("<2 x float>", "ocl_fmax", "<2 x float>", "float"), back: []string{"@_Z4fmaxDv2_fS_("}},
		{name: "a narrow offset", source: friendly("float", "ocl_vload_half", "i32", globalPointer), spirv: []string{"OpUConvert"}},
	} {
		t.Run(each.name, each.run)
	}
}

func TestHintsOfPointersToPointersReachLLVM14(t *testing.T) {
	spirv := toSPIRV(t, []byte(triple+kernel("%p = load ptr addrspace(1), ptr addrspace(1) %p0\n%y = load i32, ptr addrspace(1) %p", "%y")), translator.SPIRVOptions{})
	mustHold(t, string(toLLVM(t, spirv, translator.LLVMOptions{Text: true, LLVMVersion: 14})), "i8 addrspace(1)* addrspace(1)* %p0")
}

func TestDamagedSPTIsInvalid(t *testing.T) {
	_, err := translator.ToLLVM(irtest.Verifying(t), []byte("119734787"), translator.LLVMOptions{})
	if failure, ok := errors.AsType[*translator.Error](err); !ok || failure.Kind != translator.Invalid {
		t.Errorf("got %#v", err)
	}
}

func TestLineEndsDoNotMatter(t *testing.T) {
	source, err := os.ReadFile("../examples/saxpy.ll")
	if err != nil {
		t.Fatal(err)
	}
	want := string(toSPIRV(t, source, translator.SPIRVOptions{}))
	for _, end := range []string{"\r\n", "\r"} {
		if string(toSPIRV(t, []byte(strings.ReplaceAll(string(source), "\n", end)), translator.SPIRVOptions{})) != want {
			t.Errorf("%q changes the output", end)
		}
	}
}
