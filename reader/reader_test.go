package reader

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

var samples = []string{"core", "kernels", "extensions"}

func assemble(t testing.TB, text string) *spv.Module {
	t.Helper()
	m, err := spv.Assemble([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sample(t testing.TB, name string) *spv.Module {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".spvasm"))
	if err != nil {
		t.Fatal(err)
	}
	return assemble(t, string(text))
}

func read(t *testing.T, source *spv.Module, options Options) *ir.Module {
	t.Helper()
	m, err := readWhole(t, source, options)
	if err == nil {
		err = m.Check(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

const prelude = `OpMemoryModel Physical64 OpenCL
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%long = OpTypeInt 64 1
%float = OpTypeFloat 32
%int2 = OpTypeVector %int 2
%type = OpTypeFunction %void
%yes = OpConstantTrue %bool
%minus7 = OpConstant %int -7
%zero = OpConstant %int 0
%three = OpConstant %int 3
%half = OpConstant %float 0.5
%pair = OpConstantComposite %int2 %minus7 %three
`

func TestSpecConstantOpsFold(t *testing.T) {
	for operation, want := range map[string]uint64{
		"%int SDiv %minus7 %three":                 0xFFFFFFFE,
		"%int SRem %minus7 %three":                 0xFFFFFFFF,
		"%int SMod %minus7 %three":                 2,
		"%int SMod %three %minus7":                 0xFFFFFFFC,
		"%int UMod %minus7 %three":                 0,
		"%int ShiftRightArithmetic %minus7 %three": 0xFFFFFFFF,
		"%int ShiftRightLogical %minus7 %three":    0x1FFFFFFF,
		"%int Not %three":                          0xFFFFFFFC,
		"%int SNegate %minus7":                     7,
		"%int Select %yes %three %zero":            3,
		"%int CompositeExtract %other 1":           9,
		"%long SConvert %minus7":                   0xFFFFFFFFFFFFFFF9,
		"%long UConvert %minus7":                   0xFFFFFFF9,
		"%long Bitcast %swapped":                   0xFFFFFFF9_00000009,
		"%bool SLessThan %minus7 %three":           1,
		"%bool ULessThan %minus7 %three":           0,
		"%float FAdd %half %half":                  0x3F800000,
		"%float FMod %negative %two":               0x3F800000,
		"%float ConvertUToF %minus7":               0x4F800000,
		"%int ConvertFToS %negative":               0xFFFFFFF9,
	} {
		resultType, _, _ := strings.Cut(operation, " ")
		m := read(t, assemble(t, prelude+`
			%other = OpSpecConstantOp %int2 IMul %pair %pair
			%swapped = OpSpecConstantOp %int2 VectorShuffle %pair %other 3 0
			%negative = OpSpecConstantOp %float ConvertSToF %minus7
			%two = OpConstant %float 2
			%result = OpSpecConstantOp `+operation+`
			%pointer = OpTypePointer CrossWorkgroup `+resultType+`
			%g = OpVariable %pointer CrossWorkgroup %result`), Options{})
		if got := m.Globals[0].Init; !got.IsNumber() || got.Imm != want {
			t.Errorf("%s gives %s %#x, want %#x", operation, got.Op, got.Imm, want)
		}
	}
}

func TestSpecialization(t *testing.T) {
	source := sample(t, "core")
	list, err := SpecConstants(source)
	if err != nil || len(list) != 2 {
		t.Fatalf("got %v, %v", list, err)
	}
	if id, initial := list[0].Value.AsSpecConstant(); id != 7 || !initial.IsInt(3) {
		t.Errorf("the first is %d, with the default %d", id, initial.Imm)
	}
	m := read(t, source, Options{SpecConstants: map[uint32]uint64{7: 21}})
	if got := m.Globals[1].Elem.String(); got != "[42 x i32]" {
		t.Errorf("the array has type %s", got)
	}
}

func TestKernels(t *testing.T) {
	m := read(t, sample(t, "kernels"), Options{})
	want := &ir.Kernel{
		Modes: []ir.Mode{{Mode: spv.ExecutionModeContractionOff, Operands: []uint32{}}, {Mode: spv.ExecutionModeLocalSize, Operands: []uint32{2, 1, 1}}},
		Args:  []ir.KernelArg{{TypeName: "real*", Qualifiers: "restrict"}, {TypeName: "pair<int,int>"}},
	}
	scale := m.Lookup("scale").Function()
	if !reflect.DeepEqual(scale.Kernel, want) || scale.Params[0].Elem != m.Types.Float {
		t.Errorf("got %+v with a pointer to %s, want %+v", scale.Kernel, scale.Params[0].Elem, want)
	}
	if k := m.Lookup("second").Function().Kernel; k == nil || !k.MayContract {
		t.Errorf("the second name of a function has the kernel %+v", k)
	}
	if m.Source.Language != spv.SourceLanguageOpenCLC || m.Source.Version != 200000 {
		t.Errorf("the source is %+v", m.Source)
	}
}

func TestFloat8Conversions(t *testing.T) {
	var formats []ir.Float8
	for v := range read(t, sample(t, "extensions"), Options{}).Lookup("f").Function().Instructions() {
		if v.Op == ir.OpBuiltin && v.Builtin().Op.Info().Class == spv.ClassConversion {
			formats = append(formats, v.Builtin().Float8)
		}
	}
	if want := []ir.Float8{ir.E4M3, ir.E4M3, ir.E5M2, ir.E5M2}; !slices.Equal(formats, want) {
		t.Errorf("got %v, want %v", formats, want)
	}
}

func TestCompositeOfUndefinedMembersIsUndefined(t *testing.T) {
	m := read(t, assemble(t, prelude+`%undefined = OpUndef %int
		%both = OpConstantComposite %int2 %undefined %undefined
		%pointer = OpTypePointer Workgroup %int2
		%g = OpVariable %pointer Workgroup %both`), Options{})
	if got := m.Globals[0].Init; !got.IsUndef() {
		t.Errorf("the initializer is %s", got.Op)
	}
}

// Two generators write Const for a function that reads memory.
func TestConstMeansNoReadsOnlyFromOtherGenerators(t *testing.T) {
	source := assemble(t, prelude+"%f = OpFunction %void Const %type\n%b = OpLabel\nOpReturn\nOpFunctionEnd")
	for tool, want := range map[uint32]string{khronosTranslator: "readonly", llvmBackEnd: "readonly", 7: "readnone"} {
		source.Generator = tool << 16
		if got := read(t, source, Options{}).Functions[0].Attributes().Func; !got.Has(want) {
			t.Errorf("generator %d: got %v, want %s", tool, got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	inFunction := func(code string) string {
		return prelude + "%f = OpFunction %void None %type\n%entry = OpLabel\n" + code + "\nOpReturn\nOpFunctionEnd\n"
	}
	const diamond = "OpBranchConditional %yes %left %join\n%left = OpLabel\n%90 = OpIAdd %int %zero %zero\nOpBranch %join\n%join = OpLabel\n"
	for _, c := range []struct{ text, want string }{
		{"OpCapability Shader\nOpMemoryModel Logical GLSL450", "word 7: this is a shader module"},
		{"OpCapability Kernel", "word 5: the module has no OpMemoryModel"},
		{`OpExtension "SPV_ACME_magic"`, `word 5: unknown extension "SPV_ACME_magic"`},
		{`OpExtension "SPV_KHR_fma"`, "word 5: the module uses the extension SPV_KHR_fma"},
		{prelude + "%90 = OpTypeStruct %90", "OpTypeStruct: %90 is defined in terms of itself"},
		{prelude + "%huge = OpConstant %long 0x7000000000000000\n%a = OpTypeArray %int %huge", "is too large"},
		{prelude + "%x = OpIAdd %int %zero %zero", "OpIAdd: it is outside any function"},
		{prelude + "%f = OpFunction %void None %type", "the module ends before this function does"},
		{inFunction("%x = OpIAdd %int %90 %zero"), "word 61: OpIAdd: %90 is not defined"},
		{inFunction("%x = OpIAdd %int %half %zero"), "an invalid OpIAdd: it takes (float, i32)"},
		{inFunction("%x = OpIAdd %zero %zero %zero"), "is not a type"},
		{inFunction("%x = OpIAdd %int %int %zero"), "is not a value"},
		{inFunction("%x = OpIAdd %int %x %zero"), "defined before this use"},
		{inFunction(diamond + "%x = OpIAdd %int %90 %zero"), "%90 is not defined on every path to this use"},
		{inFunction(diamond + "%x = OpPhi %int %90 %left"), "it has no value for the block"},
		{inFunction("OpSwitch %zero %next 1 %next 1 %next\n%next = OpLabel"), "it has two cases for 1"},
		{inFunction("OpBranch %entry\n%next = OpLabel"), "it leads to the function's first block"},
		{inFunction("%x = OpCompositeExtract %int %pair 2"), "an invalid OpCompositeExtract"},
		{inFunction("%x = OpAtomicLoad %int %zero %zero %zero"), `an invalid OpAtomicLoad: it takes (i32, i32, i32)`},
		{inFunction("%x = OpDPdx %float %half"), "OpDPdx is for shaders"},
		{inFunction("%90 = OpIAdd %int %zero %zero") + "%g = OpFunction %void None %type\n%b = OpLabel\n%x = OpNot %int %90\nOpReturn\nOpFunctionEnd",
			"%90 belongs to another function"},
	} {
		_, err := readWhole(t, assemble(t, c.text), Options{AllowedExtension: func(string) bool { return false }})
		if err == nil || !strings.HasPrefix(err.Error(), "word ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// readOrExplain fails unless a module gives either sound IR or an error with its place.
func readOrExplain(t *testing.T, source *spv.Module) error {
	m, err := readWhole(t, source, Options{AuxData: true})
	if err == nil {
		return m.Verify(t.Context(), ir.Canonical())
	}
	if found, ok := errors.AsType[*fault.Error](err); !ok || found.Kind == fault.Internal || found.Word == 0 {
		return err
	}
	return nil
}

func TestEveryDamagedWordIsSafe(t *testing.T) {
	for _, name := range samples {
		source := sample(t, name)
		for i, word := range slices.Clone(source.Words) {
			for _, damaged := range []uint32{0, 1, word + 1, word - 1, word + 5, word - 7, uint32(i) % source.Bound, word ^ 1<<16, 1<<32 - 1} {
				source.Words[i] = damaged
				if err := readOrExplain(t, source); err != nil {
					t.Errorf("%s with word %d changed from %#x to %#x: %v", name, spv.HeaderWords+i, word, damaged, err)
				}
			}
			source.Words[i] = word
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name).Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if source, err := spv.Decode(data); err == nil {
			if err := readOrExplain(t, source); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// manyFunctions is large enough to be read in parallel.
func manyFunctions(t testing.TB) *spv.Module {
	var text strings.Builder
	text.WriteString(prelude + "%private = OpTypePointer Function %int\n")
	for i := range 1000 {
		fmt.Fprintf(&text, `%%f%d = OpFunction %%void None %%type
			%%b%[1]d = OpLabel
			%%v%[1]d = OpVariable %%private Function %%three
			OpLifetimeStart %%v%[1]d 0
			%%x%[1]d = OpLoad %%int %%v%[1]d
			%%y%[1]d = OpExpectKHR %%int %%x%[1]d %%three
			%%c%[1]d = OpFunctionCall %%void %%f%[2]d
			OpReturn
			OpFunctionEnd
			`, i, (i+1)%1000)
	}
	return assemble(t, text.String())
}

func TestParallelBodies(t *testing.T) {
	m := read(t, manyFunctions(t), Options{})
	if got := fmt.Sprint(len(m.Functions), m.Functions[1000].Name, m.Functions[1001].Name); got != "1002llvm.expect.i32llvm.lifetime.start.p0" {
		t.Fatalf("the functions are %s", got)
	}
	for i, f := range m.Functions[:1000] {
		if call := f.Blocks[0].Instrs[5]; call.Callee() != m.Functions[(i+1)%1000] {
			t.Fatalf("function %d calls the wrong one", i)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	source := manyFunctions(b)
	b.SetBytes(4 * int64(len(source.Words)))
	for b.Loop() {
		if _, err := readWhole(b, source, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func readWhole(t testing.TB, source *spv.Module, options Options) (*ir.Module, error) {
	stream, err := Open(source, options)
	if err != nil {
		return nil, err
	}
	return stream.Read(t.Context())
}
