package translator

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/extension"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/internal/target"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/writer"
)

// SPIRVOptions say what SPIR-V to write. The zero value gives the lowest version that holds the module, with no extension.
type SPIRVOptions struct {
	// MaxVersion is the highest version to use. Zero is 1.6.
	MaxVersion spirvmodule.Version
	// Extensions says which extensions the module may use. The entries apply in order: a name, with or without a "+",
	// allows it; "-" and a name forbids it; "+all" and "-all" stand for every name. "+all" leaves out
	// the few that docs/extensions.md marks, such as SPV_KHR_untyped_pointers.
	Extensions []string
	// Contraction says which kernels may fuse a multiplication with an addition.
	Contraction Contraction
	// UnknownIntrinsics are the prefixes of LLVM intrinsics to import as functions, should SPIR-V have nothing for
	// them. "llvm." is all of them.
	UnknownIntrinsics []string
	// KernelArgTypes keeps the source's type names of kernel arguments, for clGetKernelArgInfo.
	KernelArgTypes bool
	// PreserveAuxData keeps the attributes and metadata of functions and variables, as non-semantic instructions.
	PreserveAuxData bool
	// FunctionPointerAddressSpace puts pointers to functions in the CodeSectionINTEL storage class.
	FunctionPointerAddressSpace bool
	// DebugInfo is the instruction set in which to write the input's debug information.
	DebugInfo DebugInfo
	// ExtraDebugExpressions lets [DebugShader100] describe variables with all the operations of [DebugShader200].
	ExtraDebugExpressions bool
	// Warn, if set, gets one line for each thing that the output leaves out, and that does not change what it computes.
	Warn func(message string)
}

// Contraction says which kernels may fuse a multiplication with an addition.
type Contraction uint8

// The choices of contraction.
const (
	// ContractAsInput allows it in a kernel only if the input allows it for every operation there.
	ContractAsInput = Contraction(target.ContractAsInput)
	// ContractNever allows it in none.
	ContractNever = Contraction(target.ContractNever)
	// ContractAlways allows it in all.
	ContractAlways = Contraction(target.ContractAlways)
)

// DebugInfo is an extended instruction set for debug information. Asking for a non-semantic one allows
// SPV_KHR_non_semantic_info.
type DebugInfo uint8

// The sets.
const (
	// DebugOpenCL100 is OpenCL.DebugInfo.100.
	DebugOpenCL100 = DebugInfo(debuginfo.OpenCL100)
	// DebugShader100 is NonSemantic.Shader.DebugInfo.100.
	DebugShader100 = DebugInfo(debuginfo.Shader100)
	// DebugShader200 is NonSemantic.Shader.DebugInfo.200.
	DebugShader200 = DebugInfo(debuginfo.Shader200)
)

// ToSPIRV translates LLVM bitcode or text into a binary SPIR-V module.
func ToSPIRV(ctx context.Context, input []byte, options SPIRVOptions) ([]byte, error) {
	pieces, err := ToSPIRVPieces(ctx, input, options)
	if err != nil {
		return nil, err
	}
	return bytes.Join(pieces, nil), nil
}

// ToSPIRVPieces is [ToSPIRV] for a caller that writes the module out, one piece after another. That spares a copy, which
// is a tenth of a translation's memory.
func ToSPIRVPieces(ctx context.Context, input []byte, options SPIRVOptions) ([][]byte, error) {
	return attempt(func() [][]byte {
		to := options.target()
		return options.writePieces(ctx, fromLLVM(ctx, input, reading{}), to)
	})
}

// Rewrite translates a SPIR-V module into one that keeps to other options, such as a lower version or fewer extensions.
// Specialization constants stay open.
func Rewrite(ctx context.Context, spirv []byte, options SPIRVOptions) ([]byte, error) {
	return attempt(func() []byte {
		to := options.target()
		return options.write(ctx, placed(spirv, func() *ir.Module { return must(openSPIRV(ctx, decode(spirv), reading{}).Read(ctx)) }), to)
	})
}

// ToSPIRV writes the module as binary SPIR-V, in which open specialization constants stay open.
func (m *Module) ToSPIRV(ctx context.Context, options SPIRVOptions) ([]byte, error) {
	return attempt(func() []byte {
		to := options.target()
		return options.write(ctx, m.take(ctx, reading{Options: reader.Options{AuxData: options.PreserveAuxData}}), to)
	})
}

// Regularize returns the bitcode of what [ToSPIRV] would write: legalized, and with builtins under their SPIR-V names.
func Regularize(ctx context.Context, input []byte, options SPIRVOptions) ([]byte, error) {
	return attempt(func() []byte {
		to := options.target()
		m := fromLLVM(ctx, input, reading{})
		fault.Check(legalize.ForSPIRV(options.legalization(to), to).Run(ctx, m, ir.Canonical()))
		return (&LLVMOptions{TargetEnv: SPVIR}).write(ctx, m.Stream())
	})
}

func (o *SPIRVOptions) target() *target.SPIRV {
	debugSet := debuginfo.Set(o.DebugInfo)
	if debugSet >= debuginfo.SetCount {
		badOption("unknown set of debug instructions %d", o.DebugInfo)
	}
	to := &target.SPIRV{
		MaxVersion: cmp.Or(o.MaxVersion, spirvmodule.Version16), Extensions: allowedExtensions(o.Extensions, false),
		Contraction: target.Contraction(o.Contraction), KernelArgTypes: o.KernelArgTypes, AuxData: o.PreserveAuxData,
		CodeSection: o.FunctionPointerAddressSpace,
		DebugSet:    debugSet.String(), ExtraExpressions: o.ExtraDebugExpressions, Warn: o.Warn,
	}
	if known, _ := spirvmodule.ParseVersion(to.MaxVersion.String()); known != to.MaxVersion {
		badOption("%#x is not a version of SPIR-V from 1.0 to 1.6", uint32(o.MaxVersion))
	}
	maps.DeleteFunc(to.Extensions, func(name string, _ bool) bool { return !extension.IsWritten(name) })
	if to.AuxData || debugSet.IsNonSemantic() { // asking for the data allows what carries it
		to.Extensions["SPV_KHR_non_semantic_info"] = true
	}
	return to
}

func (o *SPIRVOptions) legalization(to *target.SPIRV) legalize.Options {
	add, minMax := to.Allows("SPV_EXT_shader_atomic_float_add"), to.Allows("SPV_EXT_shader_atomic_float_min_max")
	bfloat := legalize.NoBFloat
	switch {
	case to.Allows("SPV_INTEL_bfloat16_arithmetic"):
		bfloat = legalize.BFloatArithmetic
	case to.Allows("SPV_KHR_bfloat16"):
		bfloat = legalize.BFloatType
	}
	atomics16 := to.Allows("SPV_INTEL_16bit_atomics")
	atomicBFloat := atomics16 && bfloat != legalize.NoBFloat
	return legalize.Options{
		BFloat:               bfloat,
		Atomics16:            atomics16,
		Int4:                 to.Allows("SPV_INTEL_int4"),
		VectorCompute:        to.Allows("SPV_INTEL_vector_compute"),
		ArbitraryIntegers:    to.Allows("SPV_INTEL_arbitrary_precision_integers"),
		LongVectors:          to.Allows("SPV_EXT_long_vector"),
		LongComposites:       to.Allows("SPV_INTEL_long_composites"),
		SpecSizedAllocas:     true,
		PointerVectors:       to.Allows("SPV_INTEL_masked_gather_scatter"),
		VariableLengthArrays: to.Allows("SPV_INTEL_variable_length_array"),
		Abort:                to.Allows("SPV_KHR_abort"),
		ExpectAssume:         to.Allows("SPV_KHR_expect_assume"),
		BitInstructions:      to.Allows("SPV_KHR_bit_instructions"),
		ArithmeticFence:      to.Allows("SPV_EXT_arithmetic_fence"),
		FunctionPointers:     to.Allows("SPV_INTEL_function_pointers"),
		FloatAtomicAdd:       legalize.FloatWidths{Half: to.Allows("SPV_EXT_shader_atomic_float16_add"), BFloat: add && atomicBFloat, Float: add, Double: add},
		FloatAtomicMinMax:    legalize.FloatWidths{Half: minMax, BFloat: minMax && atomicBFloat, Float: minMax, Double: minMax},
		KeepIntrinsic: func(name string) bool {
			return to.Allows("SPV_KHR_abort") && ir.IsTrapName(name) ||
				slices.ContainsFunc(o.UnknownIntrinsics, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		},
	}
}

func (o *SPIRVOptions) write(ctx context.Context, m *ir.Module, to *target.SPIRV) []byte {
	return bytes.Join(o.writePieces(ctx, m, to), nil)
}

// writePieces is the pipeline from canonical IR to SPIR-V.
func (o *SPIRVOptions) writePieces(ctx context.Context, m *ir.Module, to *target.SPIRV) [][]byte {
	pipeline := legalize.ForSPIRV(o.legalization(to), to)
	if !to.Allows(untypedPointers) {
		pipeline = append(pipeline, passes.Pass{Name: "type pointers", Run: passes.With(pointers.Infer, pointers.ForSPIRV), Leaves: ir.TypedForSPIRV()})
	}
	return must(writer.Write(ctx, m, to, func() error { return pipeline.Run(ctx, m, ir.Canonical()) }))
}
