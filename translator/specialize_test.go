package translator

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// openModule has the kernel k(global int *out), and three constants: n (1), on (2) and x (3).
func openModule(head, declarations, body string) string {
	return `OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpCapability Int8
OpCapability Int64
OpCapability Float64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
` + head + `
OpDecorate %n SpecId 1
OpDecorate %on SpecId 2
OpDecorate %x SpecId 3
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%float = OpTypeFloat 32
%int2 = OpTypeVector %int 2
%ints = OpTypePointer CrossWorkgroup %int
%own = OpTypePointer Function %int
%type = OpTypeFunction %void %ints
%zero = OpConstant %int 0
%one = OpConstant %int 1
%two = OpConstant %int 2
%seven = OpConstant %int 7
%n = OpSpecConstant %int 5
%on = OpSpecConstantFalse %bool
%x = OpSpecConstant %float 1.5
` + declarations + `
%k = OpFunction %void None %type
%out = OpFunctionParameter %ints
%entry = OpLabel
` + body + `
OpReturn
OpFunctionEnd
`
}

func i32Value(id, value uint32) SpecConstant {
	return SpecConstant{ID: id, Size: 4, Bits: uint64(value)}
}

var switchedOn = SpecConstant{ID: 2, Size: 1, Bits: 1}

// firstWord runs k in the evaluator.
func firstWord(t *testing.T, m *Module) int32 {
	t.Helper()
	machine, out := eval.New(m.forDevice(irtest.Verifying(t))), make([]byte, 16)
	got(machine.Call("k", machine.Buffer(out)))(t)
	return int32(binary.LittleEndian.Uint32(out))
}

// rewritten takes a module through SPIR-V, and returns it with its assembly.
func rewritten(t *testing.T, m *Module, options SPIRVOptions) (*Module, string) {
	t.Helper()
	spirv := got(m.ToSPIRV(irtest.Verifying(t), options))(t)
	testtool.Validate(t, spirv)
	return loaded(t, m.Name(), spirv), string(got(got(spv.Decode(spirv))(t).Disassemble())(t))
}

func TestConstantsStayOpenUntilTheyAreFixed(t *testing.T) {
	values := []SpecConstant{i32Value(1, 9), switchedOn, i32Value(3, math.Float32bits(-6.5))}
	for name, c := range map[string]struct {
		head, declarations, body string
		holds                    string
		byDefault, given         int32
	}{
		"a scalar":     {"", "%r = OpSpecConstantOp %int IAdd %n %zero", "", "OpSpecConstantOp", 5, 9},
		"a division":   {"", "%m = OpSpecConstantOp %int SNegate %n\n%r = OpSpecConstantOp %int SMod %m %seven", "", "SRem", 2, 5},
		"a choice":     {"", "%no = OpSpecConstantOp %bool LogicalNot %on\n%r = OpSpecConstantOp %int Select %no %n %seven", "", "Select", 5, 7},
		"a conversion": {"", "%y = OpSpecConstantOp %float FMul %x %x\n%r = OpSpecConstantOp %int ConvertFToS %y", "", "ConvertFToS", 2, 42},
		"a remainder":  {"", "%f = OpConstant %float 4\n%y = OpSpecConstantOp %float FMod %x %f\n%r = OpSpecConstantOp %int ConvertFToS %y", "", "FRem", 1, 1},
		"a vector": {"", `%v = OpSpecConstantComposite %int2 %two %n
			%w = OpSpecConstantOp %int2 VectorShuffle %v %v 1 0
			%p = OpSpecConstantOp %int2 IMul %v %w
			%q = OpSpecConstantOp %int2 CompositeInsert %one %p 0
			%r = OpSpecConstantOp %int CompositeExtract %q 1`, "", "OpSpecConstantComposite", 10, 18},
		"a struct in a function": {"", "%pair = OpTypeStruct %float %int\n%s = OpSpecConstantComposite %pair %x %n",
			"%r = OpCompositeExtract %int %s 1", "OpSpecConstantComposite", 5, 9},
		"an initializer": {"", `%table = OpTypeArray %int %two
			%sum = OpSpecConstantOp %int IAdd %n %one
			%contents = OpSpecConstantComposite %table %zero %sum
			%tables = OpTypePointer CrossWorkgroup %table
			%g = OpVariable %tables CrossWorkgroup %contents`, "%at = OpAccessChain %ints %g %one\n%r = OpLoad %int %at", "OpSpecConstantComposite", 6, 10},
		"an address in an initializer": {"", `%table = OpTypeArray %int %two
			%contents = OpConstantComposite %table %two %seven
			%tables = OpTypePointer CrossWorkgroup %table
			%g = OpVariable %tables CrossWorkgroup %contents
			%index = OpSpecConstantOp %int Select %on %one %zero
			%at = OpSpecConstantOp %ints InBoundsAccessChain %g %index
			%pointers = OpTypePointer CrossWorkgroup %ints
			%h = OpVariable %pointers CrossWorkgroup %at`, "%p = OpLoad %ints %h\n%r = OpLoad %int %p", "AccessChain", 2, 7},
		"a choice of addresses": {"", `%a = OpVariable %ints CrossWorkgroup %two
			%b = OpVariable %ints CrossWorkgroup %seven
			%at = OpSpecConstantOp %ints Select %on %a %b`, "%r = OpLoad %int %at", "Select", 7, 2},
		"a private array": {"", "%row = OpTypeArray %int %n\n%rows = OpTypePointer Function %row", `%v = OpVariable %rows Function
			%r = OpISub %int %n %one
			%at = OpAccessChain %own %v %r
			OpStore %at %r`, "OpTypeArray", 4, 8},
		"a local array, by bytes": {"", `%twice = OpSpecConstantOp %int IMul %n %two
			%row = OpTypeArray %int %twice
			%rows = OpTypePointer Workgroup %row
			%local = OpTypePointer Workgroup %int
			%bytes = OpTypePointer Workgroup %char
			%far = OpConstant %int 44
			%eleven = OpConstant %int 11
			%v = OpVariable %rows Workgroup`, `OpBranchConditional %on %long_one %join
			%long_one = OpLabel
			%start = OpBitcast %bytes %v
			%byte = OpPtrAccessChain %bytes %start %far
			%word = OpBitcast %local %byte
			OpStore %word %seven
			%same = OpAccessChain %local %v %eleven
			%read = OpLoad %int %same
			OpBranch %join
			%join = OpLabel
			%r = OpPhi %int %read %long_one %one %entry`, "OpTypeArray", 1, 7},
		"a work-group's size": {"OpExecutionModeId %k LocalSizeId %n %one %one", "", "%r = OpCopyObject %int %n", "LocalSizeId", 5, 9},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := irtest.Verifying(t)
			spirv := irtest.Assemble(t, spv.Version12, openModule(c.head, c.declarations, c.body+"\nOpStore %out %r"))
			m := loaded(t, "", spirv)
			again, text := rewritten(t, m, SPIRVOptions{})
			if !strings.Contains(text, c.holds) || !slices.Equal(again.SpecConstants(), m.SpecConstants()) || len(m.SpecConstants()) != 3 {
				t.Errorf("no %s, or other constants than %v, in\n%s", c.holds, m.SpecConstants(), text)
			}
			partly, _ := rewritten(t, got(got(Link(ctx, []*Module{again}, LinkOptions{}))(t).Specialize(ctx, values[1]))(t), SPIRVOptions{})
			for way, fixed := range map[string]*Module{
				"at once":        got(m.Specialize(ctx, values...))(t),
				"after SPIR-V":   got(again.Specialize(ctx, values...))(t),
				"in two steps":   got(partly.Specialize(ctx, values[0], values[2]))(t),
				"in a stream":    loaded(t, "", got(ToLLVM(t.Context(), spirv, LLVMOptions{SpecConstants: values}))(t)),
				"on the way out": loaded(t, "", got(again.ToLLVM(ctx, LLVMOptions{SpecConstants: values, LLVMVersion: 14}))(t)),
			} {
				_, text := rewritten(t, fixed, SPIRVOptions{})
				if result := firstWord(t, fixed); result != c.given || strings.Contains(text, "SpecId") || len(fixed.SpecConstants()) > 0 {
					t.Errorf("%s: got %d, want %d, from\n%s", way, result, c.given, text)
				}
				if size := fixed.Kernels()[0].LocalSize; c.head != "" && !slices.Equal(size, []int{9, 1, 1}) {
					t.Errorf("%s: the work-group's size is %v", way, size)
				}
			}
			if first, second := firstWord(t, m), firstWord(t, again); first != c.byDefault || second != c.byDefault {
				t.Errorf("the defaults give %d, and after SPIR-V %d; want %d", first, second, c.byDefault)
			}
		})
	}
}

func TestAConstantThatCannotStayOpenIsNamed(t *testing.T) {
	const row = "%row = OpTypeArray %int %n\n%rows = OpTypePointer Function %row\n"
	for want, c := range map[string]struct{ declarations, body string }{
		"inside another type": {row + "%pair = OpTypeStruct %row %int\n%pairs = OpTypePointer Function %pair",
			"%v = OpVariable %pairs Function\n%r = OpSizeOf %int %v"},
		"used as a whole": {row, "%v = OpVariable %rows Function\n%r = OpSizeOf %int %v"},
	} {
		m := loaded(t, "", openModule("", c.declarations, c.body+"\nOpStore %out %r"))
		err := errorOf(m.ToSPIRV(t.Context(), SPIRVOptions{}))
		wantError(t, err, Unsupported, "constant 1", want)
		fixed, _ := rewritten(t, got(m.Specialize(t.Context(), i32Value(1, 100)))(t), SPIRVOptions{})
		if grown := firstWord(t, fixed) - firstWord(t, m); grown != 4*95 {
			t.Errorf("%s: the array grew by %d bytes", want, grown)
		}
	}
}

func TestADivisionByZeroStillGivesAConstant(t *testing.T) {
	m := loaded(t, "", openModule("", "%q = OpSpecConstantOp %int UDiv %seven %n\n%r = OpSpecConstantOp %int IMul %q %zero", "OpStore %out %r"))
	if text := string(got(m.ToLLVM(t.Context(), LLVMOptions{Text: true, SpecConstants: []SpecConstant{i32Value(1, 0)}}))(t)); !strings.Contains(text, "store i32 0") {
		t.Errorf("got\n%s", text)
	}
}

// switchable is as clang writes it without optimization.
const switchable = `
declare spir_func i1 @_Z20__spirv_SpecConstantib(i32, i1)
declare spir_func i32 @elsewhere()
define internal spir_func i1 @is_on() {
  %on = call spir_func i1 @_Z20__spirv_SpecConstantib(i32 2, i1 DEFAULT)
  ret i1 %on
}
define linkonce_odr spir_func i32 @precise(i32 %x) {
  %wide = sitofp i32 %x to double
  %third = fdiv double %wide, 3.0
  %y = fptosi double %third to i32
  %z = call spir_func i32 @elsewhere()
  ret i32 %y
}
define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %flag = alloca i8
  %on = call spir_func i1 @is_on()
  %byte = zext i1 %on to i8
  store i8 %byte, ptr %flag
  %again = load i8, ptr %flag
  %test = trunc i8 %again to i1
  br i1 %test, label %slow, label %join
slow:
  %y = call spir_func i32 @precise(i32 30)
  br label %join
join:
  %r = phi i32 [ %y, %slow ], [ 11, %entry ]
  store i32 %r, ptr addrspace(1) %out
  ret void
}`

func TestCodeThatIsSwitchedOffIsGone(t *testing.T) {
	ctx := irtest.Verifying(t)
	needsDoubles := func(m *Module) bool {
		return slices.Contains(got(m.Requirements(ctx, SPIRVOptions{}))(t).Capabilities, spv.CapabilityFloat64)
	}
	onByDefault := loaded(t, "on.ll", strings.Replace(switchable, "DEFAULT", "true", 1))
	if list := onByDefault.SpecConstants(); fmt.Sprint(list) != "[{2 1 1 i1}]" || !needsDoubles(onByDefault) {
		t.Errorf("it lists %v, or needs no doubles", list)
	}
	for way, off := range map[string]*Module{
		"by a value": got(onByDefault.Specialize(ctx, switchedOn, SpecConstant{ID: 2, Size: 1}))(t),
		"by default": got(loaded(t, "", strings.Replace(switchable, "DEFAULT", "false", 1)).Executable(ctx, ExecutableOptions{}))(t),
	} {
		if needsDoubles(off) || len(off.Imports()) > 0 || firstWord(t, off) != 11 {
			t.Errorf("%s: it still needs doubles, or %v", way, off.Imports())
		}
	}
	wantError(t, errorOf(onByDefault.Executable(ctx, ExecutableOptions{})), Unsupported, `"elsewhere" is not defined (used by "precise")`)
	wantError(t, errorOf(onByDefault.Specialize(ctx, i32Value(1, 0))), BadOption, "no specialization constant 1")
	wantError(t, errorOf(onByDefault.Specialize(ctx, i32Value(2, 0))), BadOption, "i1 of 1 bytes")
}

func TestDamagedConstantsGiveNoInternalError(t *testing.T) {
	intact := irtest.Assemble(t, spv.Version12, openModule("OpExecutionModeId %k LocalSizeId %n %one %one", `
		%v = OpSpecConstantComposite %int2 %two %n
		%w = OpSpecConstantOp %int2 VectorShuffle %v %v 1 0
		%e = OpSpecConstantOp %int CompositeExtract %w 0
		%s = OpSpecConstantOp %int Select %on %e %seven
		%q = OpSpecConstantOp %int SMod %s %n
		%row = OpTypeArray %int %s
		%rows = OpTypePointer Function %row
		%g = OpVariable %ints CrossWorkgroup %q`, `%a = OpVariable %rows Function
		%at = OpAccessChain %own %a %e
		OpStore %at %q
		OpBranchConditional %on %then %join
		%then = OpLabel
		OpStore %g %e
		OpBranch %join
		%join = OpLabel`))
	ctx, read := irtest.Verifying(t), 0
	for offset := 4 * spv.HeaderWords; offset < len(intact); offset += 4 {
		for _, change := range []byte{1, 2, 3, 5, 0xff, 0xfe} {
			damaged := slices.Clone(intact)
			damaged[offset] += change
			m, err := Load(ctx, damaged, LoadOptions{})
			failures := []error{err}
			if err == nil {
				read++
				failures = []error{errorOf(m.ToSPIRV(ctx, SPIRVOptions{})), errorOf(m.ToLLVM(ctx, LLVMOptions{})),
					errorOf(m.Specialize(ctx, i32Value(1, 0))), errorOf(m.Executable(ctx, ExecutableOptions{}))}
			}
			for step, err := range failures {
				if failure, _ := errors.AsType[*Error](err); failure != nil && failure.Kind == Internal {
					t.Errorf("word %d + %d, step %d: %v", offset/4, change, step, err)
				}
			}
		}
	}
	if read < 100 {
		t.Errorf("only %d damaged modules could be read", read)
	}
}
