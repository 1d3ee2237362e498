package tests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Each target takes an input and a byte whose bits choose options. To run one: go test ./tests -run '^$' -fuzz FuzzBitcode

func FuzzLLVMText(f *testing.F) {
	addSeeds(f, func(source []byte) []byte { return source })
	f.Fuzz(forward)
}

func FuzzBitcode(f *testing.F) {
	addSeeds(f, func(source []byte) []byte {
		m, err := text.Parse(f.Context(), source)
		if err == nil {
			source, err = bitcode.Write(f.Context(), m, bitcode.Options{})
		}
		if err != nil {
			f.Fatal(err)
		}
		return source
	})
	f.Fuzz(forward)
}

func FuzzSPIRV(f *testing.F) {
	addSeeds(f, func(source []byte) []byte { return toSPIRV(f, source, spirvOptions(1)) })
	f.Fuzz(reverse)
}

func FuzzSPT(f *testing.F) {
	addSeeds(f, func(source []byte) []byte { return toSPT(f, toSPIRV(f, source, spirvOptions(1))) })
	f.Fuzz(reverse)
}

func FuzzAssembly(f *testing.F) {
	addSeeds(f, func(source []byte) []byte { return []byte(disassemble(f, toSPIRV(f, source, spirvOptions(1)))) })
	f.Fuzz(reverse)
}

func FuzzMangledName(f *testing.F) {
	const void, int32s, float4 = 0, 4, 9 // places in callResults
	f.Add("_Z5fractDv4_fPU3AS1S_", uint8(float4), uint8(0))
	f.Add("_Z10atomic_addPU3AS3Vii", uint8(int32s), uint8(1))
	f.Add("_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i", uint8(float4), uint8(2))
	f.Add("_Z21atomic_store_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope", uint8(void), uint8(3))
	f.Add("_Z16vstore_half4_rtzDv4_fmPU3AS1Dh", uint8(void), uint8(4))
	f.Add("_Z19convert_int_sat_rted", uint8(int32s), uint8(5))
	f.Add("_Z17__spirv_ocl_s_maxii", uint8(int32s), uint8(6))
	f.Add("_Z17__spirv_GroupIAddiii", uint8(int32s), uint8(7))
	f.Add("_Z18__spirv_AtomicIAddPU3AS1iiii", uint8(int32s), uint8(8))
	f.Add("_Z33__spirv_BuiltInGlobalInvocationIdi", uint8(int32s+1), uint8(9))
	f.Add("_Z25__spirv_ImageRead_Rfloat414ocl_image2d_roDv2_i", uint8(float4), uint8(10))
	f.Fuzz(func(t *testing.T, name string, result, choices uint8) {
		forward(t, callOf(name, result, choices), choices)
	})
}

func addSeeds(f *testing.F, encode func(source []byte) []byte) {
	paths, _ := filepath.Glob("testdata/*.ll")
	for i, path := range append(paths, "../examples/saxpy.ll") {
		source, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(encode(source), uint8(37*i+1))
	}
}

func toSPT(t testing.TB, spirv []byte) []byte {
	t.Helper()
	module, err := spirvmodule.Decode(spirv)
	if err == nil {
		spirv, err = module.EncodeText()
	}
	if err != nil {
		t.Fatal(err)
	}
	return spirv
}

func spirvOptions(choices uint8) translator.SPIRVOptions {
	extensions := [][]string{nil, {"+all"}, nil, {"+all", "+SPV_KHR_untyped_pointers"}}[choices&3]
	options := translator.SPIRVOptions{Extensions: extensions, KernelArgTypes: choices&4 != 0, PreserveAuxData: choices&9 == 9}
	if choices&3 == 2 {
		options.MaxVersion = spirvmodule.Version10
	}
	return options
}

func llvmOptions(choices uint8) translator.LLVMOptions {
	return translator.LLVMOptions{LLVMVersion: []int{0, 14, 15, 22}[choices>>4&3], TargetEnv: translator.TargetEnv(choices >> 6 % 3),
		Text: choices&4 != 0, PreserveAuxData: choices&8 != 0}
}

// forward translates LLVM IR, and the result back.
func forward(t *testing.T, input []byte, choices uint8) {
	spirv, err := translator.ToSPIRV(irtest.Verifying(t), input, spirvOptions(choices))
	if succeeded(t, input, err) {
		readBack(t, input, spirv, choices)
	}
}

// readBack fails the test unless the reader takes what the writer made of an input. LLVM may still lack a form for it.
func readBack(t *testing.T, input, spirv []byte, choices uint8) {
	if _, err := translator.Load(irtest.Verifying(t), spirv, translator.LoadOptions{}); err != nil {
		t.Fatalf("the reader refuses the writer's output: %v\non %.2000q", err, input)
	}
	_, err := translator.ToLLVM(irtest.Verifying(t), spirv, llvmOptions(choices))
	succeeded(t, input, err)
}

// reverse translates SPIR-V to each thing that it can become.
func reverse(t *testing.T, input []byte, choices uint8) {
	_, err := translator.ToLLVM(irtest.Verifying(t), input, llvmOptions(choices))
	if succeeded(t, input, err) {
		rewritten, err := translator.Rewrite(irtest.Verifying(t), input, spirvOptions(choices))
		if succeeded(t, input, err) {
			readBack(t, input, rewritten, choices)
		}
		_, err = translator.ToAMDGPU(irtest.Verifying(t), input, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUBitcode})
		succeeded(t, input, err)
		_, err = translator.ToPTX(irtest.Verifying(t), input, translator.PTXOptions{Target: "sm_80", ABI: translator.PTXABI(choices & 1)})
		succeeded(t, input, err)
		_, err = translator.ToOpenCLC(irtest.Verifying(t), input, translator.OpenCLCOptions{Target: []string{"cl1.2", "cl2.0", "cl3.0"}[choices%3]})
		succeeded(t, input, err)
	}
}

// succeeded fails the test on an error that is not one clear line about the input.
func succeeded(t *testing.T, input []byte, err error) bool {
	t.Helper()
	failure, ok := errors.AsType[*translator.Error](err)
	if err != nil && (!ok || failure.Kind == translator.Internal || strings.ContainsAny(err.Error(), "\n\r\x00\x1b")) {
		t.Fatalf("%v\non %.2000q", err, input)
	}
	return err == nil
}

var callResults = [...]string{"void", "i1", "i8", "i16", "i32", "i64", "half", "float", "double", "<4 x float>", "<4 x i32>",
	"<2 x i64>", "<3 x i8>", "ptr addrspace(1)", "ptr addrspace(4)", `target("spirv.Event")`}

// callOf returns a module that calls name, with the parameters that the name spells. Choices says which of them are constant.
func callOf(name string, result, choices uint8) []byte {
	signature, _ := mangling.Demangle(name)
	var params, args []string
	for i, param := range signature.Params {
		t := llvmType(param)
		params, args = append(params, fmt.Sprintf("%s %%a%d", t, i)), append(args, fmt.Sprintf("%s %%a%d", t, i))
		if t == "i32" && choices>>(i%8)&1 != 0 {
			args[i] = fmt.Sprint("i32 ", choices>>6)
		}
	}
	return fmt.Appendf(nil, "%sdeclare spir_func %s @%s(%s)\ndefine spir_func void @f(%[4]s) {\n call spir_func %[2]s @%[3]s(%[5]s)\n ret void\n}\n",
		triple, callResults[int(result)%len(callResults)], quoted(name), strings.Join(params, ", "), strings.Join(args, ", "))
}

// quoted spells any bytes as a string of LLVM's text.
func quoted(name string) string {
	spelled := []byte{'"'}
	for _, c := range []byte(name) {
		spelled = fmt.Appendf(spelled, `\%02X`, c)
	}
	return string(append(spelled, '"'))
}

func llvmType(t mangling.Type) string {
	switch {
	case t.Pointer:
		return fmt.Sprintf("ptr addrspace(%d)", t.Space)
	case t.Lanes > 0:
		return fmt.Sprintf("<%d x %s>", t.Lanes, llvmType(mangling.Type{Kind: t.Kind}))
	case strings.HasPrefix(t.Name, "ocl_"): // as LLVM 15 has handles
		return "ptr addrspace(1)"
	case t.Kind == mangling.Bool:
		return "i1"
	case t.Kind.IsFloat():
		return map[uint32]string{16: "half", 32: "float", 64: "double"}[t.Kind.Bits()]
	case t.Kind.Bits() > 0:
		return fmt.Sprint("i", t.Kind.Bits())
	}
	return "i32"
}
