package spirvmodule

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

func inst(op Op, operands ...uint32) Instruction { return AppendInstruction(nil, op, operands...) }

func withString(op Op, s string, before ...uint32) Instruction {
	return inst(op, AppendString(before, s)...)
}

func moduleOf(insts ...Instruction) *Module {
	return &Module{Version: Version14, Bound: 1000, Words: slices.Concat(insts...)}
}

// randomModule has the things whose spelling is hard: strings, numbers of each type, and masks.
func randomModule(t *rapid.T) *Module {
	text := rapid.SliceOf(rapid.SampledFrom([]byte("a \"\\\n;%\xff\t"))).Draw(t, "text")
	insts := []Instruction{
		inst(OpCapability, uint32(CapabilityOptNoneEXT)),
		withString(OpExtInstImport, OpenCLStdSet, 1),
		withString(OpString, string(text)+".", 2),
		inst(OpDecorate, append(AppendString([]uint32{3, uint32(DecorationLinkageAttributes)}, "f"), uint32(LinkageTypeImport))...),
		inst(OpTypeFloat, 10, 16), inst(OpTypeFloat, 11, 32), inst(OpTypeFloat, 12, 64),
		inst(OpTypeInt, 13, 8, 1), inst(OpTypeInt, 14, 64, 0), inst(OpTypeInt, 15, 128, 0),
		inst(OpTypeFloat, 16, 16, uint32(FPEncodingBFloat16KHR)),
	}
	word := rapid.OneOf(rapid.Uint32(), rapid.SampledFrom([]uint32{
		0, 1, 0x3FF, 0x7C00, 0xFE01, 0x8000, 0x80000000, 0x7F800000, 0xFFC00001, 0x7FF00000, 0xFFF80000, 0xFFFFFF80}))
	for i, words := range []int{1, 1, 2, 1, 2, 4, 1} {
		value := rapid.SliceOfN(word, words, words).Draw(t, "value")
		insts = append(insts, inst(OpConstant, append([]uint32{uint32(10 + i), uint32(20 + i)}, value...)...))
	}
	return moduleOf(append(insts,
		inst(OpSpecConstantOp, 14, 30, uint32(OpIAdd), 24, 24),
		inst(OpExtInst, 11, 31, 1, uint32(OpenCLStdVstoreHalfR), 21, 24, 3, uint32(FPRoundingModeRTZ)),
		inst(OpStore, 3, 21, uint32(MemoryAccessVolatile|MemoryAccessAligned), 4),
		inst(OpSwitch, 24, 40, word.Draw(t, "low"), word.Draw(t, "high"), 41))...)
}

func TestEncodingsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := randomModule(t)
		swapped := m.Encode()
		for word := range slices.Chunk(swapped, 4) {
			slices.Reverse(word)
		}
		for _, data := range [][]byte{m.Encode(), swapped} {
			if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, m) {
				t.Fatalf("Decode = %v, %v; want %v", got, err, m)
			}
		}
		text, err := m.EncodeText()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodeText(text); err != nil || !reflect.DeepEqual(got, m) {
			t.Fatalf("DecodeText = %v, %v of\n%s", got, err, text)
		}
	})
}

func TestSPIRVAsRestoresDisassembly(t *testing.T) {
	assembler := testtool.Program(t, "spirv-as")
	rapid.Check(t, func(rt *rapid.T) {
		m := randomModule(rt)
		text, err := m.Disassemble()
		if err != nil {
			rt.Fatal(err)
		}
		got, err := Decode(testtool.Run(t, text, assembler, "--preserve-numeric-ids", "-", "-o", "-"))
		if err != nil || !slices.Equal(got.Words, m.Words) {
			rt.Fatalf("spirv-as gives %v, %v; want %v from\n%s", got, err, m, text)
		}
	})
}

// The string has no space in it, as the Khronos translator drops those when it reads text.
func TestKhronosTextForm(t *testing.T) {
	khronos := testtool.Khronos.Path(t, "bin/llvm-spirv-19")
	m := moduleOf(inst(OpCapability, uint32(CapabilityKernel)), inst(OpCapability, uint32(CapabilityDotProduct)),
		withString(OpExtInstImport, OpenCLStdSet, 1), inst(OpMemoryModel, 2, 2), withString(OpString, `a"b"\c`, 2),
		inst(OpTypeInt, 3, 64, 0), inst(OpConstant, 3, 4, 7, 0xFFFFFFFF))
	ours, err := m.EncodeText()
	if err != nil {
		t.Fatal(err)
	}
	convert := func(flag string, input []byte) []byte {
		path := filepath.Join(t.TempDir(), "module")
		if err := os.WriteFile(path, input, 0o600); err != nil {
			t.Fatal(err)
		}
		return testtool.Run(t, nil, khronos, flag, path, "-o", "-")
	}
	got, err := DecodeText(convert("--to-text", convert("--to-binary", ours)))
	if err != nil {
		t.Fatal(err)
	}
	for _, in := range m.Instructions() {
		if !strings.Contains(fmt.Sprint(got.Words), strings.Trim(fmt.Sprint(in), "[]")) {
			t.Errorf("%s %v is lost", in.Op(), in)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	good := moduleOf(inst(OpTypeInt, 1, 32, 0)).Encode()
	patched := func(at int, b byte) []byte {
		data := bytes.Clone(good)
		data[at] = b
		return data
	}
	for want, data := range map[string][]byte{
		"word 0: not a SPIR-V module":             []byte("BC\xC0\xDE"),
		"word 2: the file ends inside the header": good[:8],
		"word 8: the file ends inside a word":     good[:35],
		"word 5: the file ends inside OpTypeInt":  good[:32],
		"word 1: unknown SPIR-V version 1.7":      patched(5, 7),
		"word 4: unknown instruction schema":      patched(16, 1),
		"word 5: OpTypeInt has a word count of 0": patched(22, 0),
	} {
		var fault *Error
		if _, err := Decode(data); !errors.As(err, &fault) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	const header = "119734787 65536 0 9 0 ; a comment\n"
	for text, want := range map[string]string{
		"2 Nonsense 1":          `line 2: unknown instruction "Nonsense"`,
		"\n2 Capability Flying": `line 3: OpCapability: unknown operand "Flying"`,
		`3 Name 1 "open`:        "line 2: OpName: a string has no closing quote",
		`3 Name 1 "too long"`:   "line 2: OpName has 5 words, but its word count is 3",
		"4 TypeInt 1":           "line 2: OpTypeInt: the text ends too soon",
	} {
		if _, err := DecodeText([]byte(header + text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWalk(t *testing.T) {
	for _, c := range []struct {
		in   Instruction
		ctx  WalkContext
		want string
	}{
		{inst(OpLoad, 1, 2, 3, 3, 8), WalkContext{}, "IdResultType[1] IdResult[2] IdRef[3] MemoryAccess[3] LiteralInteger[8] <nil>"},
		{inst(OpSwitch, 1, 2, 3, 4, 5), WalkContext{SelectorBits: 64}, "IdRef[1] IdRef[2] LiteralContextDependentNumber[3 4] IdRef[5] <nil>"},
		{inst(OpExtInst, 1, 2, 3, uint32(OpenCLStdVloadn), 4, 5, 6), WalkContext{ExtInstSet: OpenCLStdSet}, "IdRef[5] LiteralInteger[6] <nil>"},
		{inst(OpIAdd, 1, 2, 3), WalkContext{}, "OpIAdd has too few operands"},
		{inst(OpReturn, 1), WalkContext{}, "OpReturn has too many operands"},
		{inst(OpName, 1, 0x61616161), WalkContext{}, "OpName has a string with no end"},
		{inst(OpDecorate, 1, 999), WalkContext{}, "OpDecorate has the unknown Decoration 999"},
		{inst(9), WalkContext{}, "unknown opcode 9"},
	} {
		got := ""
		err := c.in.Walk(c.ctx, func(kind OperandKind, words []uint32) { got += fmt.Sprintf("%s%v ", kind, words) })
		if got += fmt.Sprint(err); !strings.HasSuffix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	got := fmt.Sprint(OpIAdd, OpenCLStdSAbs, Dim2D, MemoryAccessVolatile|MemoryAccessAligned, Version14, ShaderDebugLine, Scope(99))
	if want := "OpIAdd s_abs 2D Volatile|Aligned 1.4 DebugLine 99"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if op, _ := OpByName("OpSDotKHR"); op != OpSDot {
		t.Errorf("OpSDotKHR is %s", op)
	}
	if name, _ := ExtensionByName("SPV_INTEL_long_constant_composite"); name != "SPV_INTEL_long_composites" {
		t.Errorf("the renamed extension is %q", name)
	}
}

func FuzzDecode(f *testing.F) {
	seed := rapid.Custom(randomModule).Example(1)
	text, _ := seed.EncodeText()
	f.Add(seed.Encode())
	f.Add(text)
	assembly, _ := seed.Disassemble()
	f.Add(assembly)
	f.Add([]byte(numberTypes + "%x = OpConstant %f16 -0x1.8p+3 OpSwitch %x %y !1 2.5"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		if again, err := Decode(m.Encode()); err != nil || !slices.Equal(again.Words, m.Words) {
			t.Fatalf("the module changes when it is encoded: %v", err)
		}
		var r Requirements
		for _, in := range m.Instructions() {
			r.Add(in)
		}
		_, _ = r.Resolve(Version16, nil)
		_, _ = m.Disassemble()
		_, _ = m.EncodeText()
	})
}
