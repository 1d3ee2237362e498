package operations

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/ptxsim"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// An input is an example as one front end gets it.
type input struct {
	data    []byte
	isSPIRV bool
}

// A backEnd translates an input, and checks its own output.
type backEnd struct {
	name      string
	translate func(ctx context.Context, in input, options translator.SPIRVOptions) error
}

func backEnds() []backEnd {
	return []backEnd{
		{"SPIR-V", func(ctx context.Context, in input, options translator.SPIRVOptions) error {
			_, err := toSPIRV(ctx, in, options)
			return err
		}},
		{"SPIR-V with no extension", func(ctx context.Context, in input, _ translator.SPIRVOptions) error {
			_, err := toSPIRV(ctx, in, translator.SPIRVOptions{})
			return err
		}},
		{"LLVM IR for OpenCL C 1.2", toLLVM(translator.CL12)},
		{"LLVM IR for OpenCL C 2.0", toLLVM(translator.CL20)},
		{"SPIR-V friendly IR", toLLVM(translator.SPVIR)},
		{"PTX", func(ctx context.Context, in input, _ translator.SPIRVOptions) error {
			output, err := translator.ToPTX(ctx, in.data, translator.PTXOptions{Target: "sm_90", ABI: translator.OpenCLABI, Libdevice: testtool.CUDA.Guess("nvvm/libdevice/libdevice.10.bc")})
			if err != nil {
				return err
			}
			_, err = new(ptxsim.Device).Load(output)
			return broken(err)
		}},
		{"OpenCL C", func(ctx context.Context, in input, _ translator.SPIRVOptions) error {
			_, err := translator.ToOpenCLC(ctx, in.data, translator.OpenCLCOptions{Target: "cl3.0"})
			return err
		}},
		{"AMDGPU", func(ctx context.Context, in input, _ translator.SPIRVOptions) error {
			output, err := translator.ToAMDGPU(ctx, in.data, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUBitcode})
			if err != nil {
				return err
			}
			return broken(checkBitcode(ctx, output))
		}},
	}
}

// broken marks an error as a fault in the output, whatever its kind.
func broken(err error) error {
	if err != nil {
		return fmt.Errorf("the output is broken: %s", err.Error())
	}
	return nil
}

func toSPIRV(ctx context.Context, in input, options translator.SPIRVOptions) ([]byte, error) {
	translate := translator.ToSPIRV
	if in.isSPIRV {
		translate = translator.Rewrite
	}
	output, err := translate(ctx, in.data, options)
	if err != nil {
		return nil, err
	}
	_, err = canonical(ctx, input{output, true})
	return output, broken(err)
}

// toLLVM also demands that its output translates forward again.
func toLLVM(env translator.TargetEnv) func(context.Context, input, translator.SPIRVOptions) error {
	return func(ctx context.Context, in input, options translator.SPIRVOptions) error {
		module, err := toSPIRV(ctx, in, options)
		if err != nil {
			return err
		}
		output, err := translator.ToLLVM(ctx, module, translator.LLVMOptions{TargetEnv: env})
		if err != nil {
			return err
		}
		_, err = translator.ToSPIRV(ctx, output, options)
		return broken(err)
	}
}

func checkBitcode(ctx context.Context, output []byte) error {
	m, err := bitcode.Read(ctx, output)
	if err != nil {
		return err
	}
	for _, f := range m.Functions {
		if f.IsDeclaration() && (strings.Contains(f.Name, "__spirv_") || strings.HasPrefix(f.Name, "_Z") && !strings.Contains(f.Name, "get_image_channel")) {
			return fmt.Errorf("nothing defines %s", f.Name)
		}
	}
	return m.Check(ctx)
}

// canonical returns what a front end makes of the subject: a line for each instruction.
func canonical(ctx context.Context, in input) (lines []string, err error) {
	defer fault.Recover(&err)
	var m *ir.Module
	if in.isSPIRV {
		m = must(must(reader.Open(must(spv.Decode(in.data)), reader.Options{})).Read(ctx))
	} else {
		m = must(text.Parse(ctx, in.data))
		fault.Check(m.Check(ctx))
		fault.Check(ocl.Canonicalize(ctx, m))
	}
	fault.Check(m.Verify(ctx, ir.Canonical()))
	for v := range m.Lookup(subject).Function().Instructions() {
		line := fmt.Sprint(v.Op, v.Imm, describe(v))
		if v.Op == ir.OpBuiltin {
			line = fmt.Sprint(v.Builtin(), v.Elem, describe(v))
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// describe gives the types of an instruction. A struct's name does not matter.
func describe(v *ir.Value) (types []string) {
	for _, t := range append(ir.TypesOf(v.Args), v.Type) {
		if t.Kind == ir.KindStruct {
			types = append(types, fmt.Sprint(t.Fields))
		} else {
			types = append(types, t.String())
		}
	}
	return types
}

func must[T any](value T, err error) T {
	fault.Check(err)
	return value
}

func kindOf(err error) (translator.ErrorKind, bool) {
	if failure, ok := errors.AsType[*translator.Error](err); ok {
		return failure.Kind, true
	}
	return 0, false
}

// isPublished reports whether Khronos's grammar has an operation, and so spirv-val.
func isPublished(t *testing.T, builtin ir.Builtin) bool {
	own, err := os.ReadFile("../../spirvmodule/internal/grammargen/unpublished.grammar.json")
	if err != nil {
		t.Fatal(err)
	}
	return !bytes.Contains(own, []byte(strconv.Quote(builtin.Op.String())))
}

func optionsFor(e example) translator.SPIRVOptions {
	options := translator.SPIRVOptions{Extensions: []string{"+all"}}
	if e.needsUntypedPointers() {
		options.Extensions = append(options.Extensions, untypedPointers)
	}
	return options
}

func TestEveryOperationFromBothFrontEndsToEveryBackEnd(t *testing.T) {
	ctx := irtest.Verifying(t)
	// SPIR-V has rules on constants and handles that types do not tell, so an example is sound if the writer agrees.
	sound := func(e example) bool {
		call, err := e.asCall(ctx)
		if err == nil {
			_, err = translator.ToSPIRV(ctx, call, optionsFor(e))
		}
		kind, known := kindOf(err)
		return !known || kind != translator.Invalid
	}
	for _, builtin := range ir.Operations() {
		t.Run(builtin.String(), func(t *testing.T) {
			t.Parallel()
			examples := 0
			for _, withVector := range []bool{false, true} {
				if e, found := findExample(builtin, withVector, sound); found {
					examples++
					checkExample(t, e)
				}
			}
			if examples == 0 {
				t.Error("no types fit its row")
			}
		})
	}
}

func checkExample(t *testing.T, e example) {
	ctx := irtest.Verifying(t)
	call, err := e.asCall(ctx)
	if err != nil {
		t.Fatal(err)
	}
	inputs := [2]input{{call, false}, {call, false}}
	output, refusal := toSPIRV(ctx, inputs[0], optionsFor(e))
	if instruction, err := e.asInstruction(ctx); err == nil {
		inputs[1] = input{instruction, true}
	} else if refusal == nil { // otherwise SPIR-V cannot hold it at all, and the call is all that there is
		t.Fatalf("%v, for\n%s", err, call)
	}
	var forms [2][]string
	for i, in := range inputs {
		if forms[i], err = canonical(ctx, in); err != nil {
			t.Fatalf("%v, for\n%s", err, call)
		}
	}
	// SPIR-V has its constants outside functions, so one may be an operand where the call is an instruction.
	if !slices.Equal(forms[0], forms[1]) && e.builtin.Op.Info().Class != spv.ClassConstantCreation {
		t.Errorf("the call becomes %q, and the instruction %q, for\n%s", forms[0], forms[1], call)
	}
	for _, back := range backEnds() {
		var refused [2]bool
		for i, in := range inputs {
			err := back.translate(ctx, in, optionsFor(e))
			kind, known := kindOf(err)
			refused[i] = known && (kind == translator.Unsupported || kind == translator.MissingTool)
			if err != nil && !refused[i] {
				t.Errorf("%s: %v, for\n%s", back.name, err, call)
			}
		}
		if refused[0] != refused[1] {
			t.Errorf("%s refuses only one of the call and the instruction: %v, for\n%s", back.name, refused, call)
		}
	}
	if refusal == nil && isPublished(t, e.builtin) {
		testtool.Validate(t, output)
	}
}
