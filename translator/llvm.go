package translator

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// oldestLLVM is the first that we write for, and the only one that needs typed pointers.
const oldestLLVM = 14

// LLVMOptions say what LLVM IR to write. The zero value gives bitcode for LLVM 16 and later, with OpenCL C 1.2's builtins.
type LLVMOptions struct {
	// LLVMVersion is the major version of the LLVM that will read the output, from 14 on. Zero is any from 16 on.
	LLVMVersion int
	// Text asks for LLVM's text in place of bitcode.
	Text bool
	// TargetEnv chooses the names of builtins.
	TargetEnv TargetEnv
	// BuiltinGlobals makes built-in variables under [SPVIR] global variables, not calls.
	BuiltinGlobals bool
	// KernelArgNames gives every kernel its kernel_arg_name metadata, even one whose parameters have no names.
	KernelArgNames bool
	// PreserveAuxData restores the attributes and metadata that [SPIRVOptions.PreserveAuxData] kept.
	PreserveAuxData bool
	// SpecConstants override the defaults of specialization constants. Of two with one ID, the later wins.
	SpecConstants []SpecConstant
	// Extensions is as in [SPIRVOptions], but starts with all allowed. A module that declares any other is refused.
	Extensions []string
}

// TargetEnv is the set of names by which LLVM IR calls builtins.
type TargetEnv uint8

// The environments.
const (
	// CL12 is OpenCL C 1.2's names, and later ones for what it lacks.
	CL12 = TargetEnv(ocl.CL12)
	// CL20 is OpenCL C 2.0's names.
	CL20 = TargetEnv(ocl.CL20)
	// SPVIR is the __spirv_* names of SPIR-V friendly IR.
	SPVIR = TargetEnv(ocl.SPVIR)
)

// SpecConstant is a scalar specialization constant and a value for it.
type SpecConstant struct {
	ID   uint32 // its SpecId
	Size int    // in bytes; a boolean has 1
	Bits uint64 // the value
	// Type is i1, i8, i16, i32, i64, f16, f32 or f64. [SpecConstants] tells it, and [ToLLVM] does not look at it.
	Type string
}

// ToLLVM translates a SPIR-V module, binary or in the .spt form, into LLVM IR.
func ToLLVM(ctx context.Context, spirv []byte, options LLVMOptions) ([]byte, error) {
	return attempt(func() []byte {
		if options.LLVMVersion != 0 && options.LLVMVersion < oldestLLVM {
			badOption("LLVM %d is too old: the oldest that can be written for is %d", options.LLVMVersion, oldestLLVM)
		} else if options.TargetEnv > SPVIR {
			badOption("unknown target environment %d", options.TargetEnv)
		}
		module := decode(spirv)
		reading := reader.Options{SpecConstants: specialize(module, options.SpecConstants), AuxData: options.PreserveAuxData}
		if len(options.Extensions) > 0 {
			allowed := allowedExtensions(options.Extensions, true)
			reading.AllowedExtension = func(name string) bool { return allowed[name] }
		}
		return options.write(ctx, openSPIRV(ctx, module, reading))
	})
}

// SpecConstants lists a module's scalar specialization constants, with their defaults.
func SpecConstants(spirv []byte) ([]SpecConstant, error) {
	return attempt(func() (list []SpecConstant) {
		for _, each := range must(reader.SpecConstants(decode(spirv))) {
			list = append(list, SpecConstant{ID: each.ID, Size: each.Size, Bits: each.Default, Type: each.Type})
		}
		return list
	})
}

// specialize checks values against the module's constants, and returns their bits by ID.
func specialize(module *spirvmodule.Module, values []SpecConstant) map[uint32]uint64 {
	if len(values) == 0 {
		return nil
	}
	declared, bits := must(reader.SpecConstants(module)), map[uint32]uint64{}
	for _, value := range values {
		at := slices.IndexFunc(declared, func(c reader.SpecConstant) bool { return c.ID == value.ID })
		if at < 0 {
			fault.NeedSetting(fault.Option, fault.SpecConstantID, "the module has no specialization constant %d", value.ID)
		}
		if declared[at].Size != value.Size {
			badOption("specialization constant %d is an %s of %d bytes, but its value has %d", value.ID, declared[at].Type, declared[at].Size, value.Size)
		}
		bits[value.ID] = value.Bits
	}
	return bits
}

// write is the pipeline from canonical IR to LLVM's.
func (o *LLVMOptions) write(ctx context.Context, stream *ir.Stream) []byte {
	expansion := ocl.ExpandOptions{Env: ocl.Env(o.TargetEnv), LLVMVersion: o.LLVMVersion, BuiltinGlobals: o.BuiltinGlobals, KernelArgNames: o.KernelArgNames}
	if !o.Text && o.LLVMVersion != oldestLLVM && !ir.ScrutinyOf(ctx).Verify { // plain bitcode alone can be written a body at a time
		fault.Check(ocl.ExpandStream(stream, expansion))
		return must(bitcode.WriteStream(ctx, stream, bitcode.Options{LLVMVersion: o.LLVMVersion}))
	}
	m, pipeline := must(stream.Read(ctx)), passes.Pipeline{{Name: "expand builtins", Run: passes.With(ocl.Expand, expansion)}}
	if o.LLVMVersion == oldestLLVM {
		pipeline = append(pipeline, passes.Pass{Name: "type pointers", Run: passes.With(pointers.Infer, pointers.ForLLVM)})
	}
	fault.Check(pipeline.Run(ctx, m, ir.SourceForm()))
	if o.Text {
		return must(text.Print(ctx, m, text.Options{LLVMVersion: o.LLVMVersion}))
	}
	return must(bitcode.Write(ctx, m, bitcode.Options{LLVMVersion: o.LLVMVersion}))
}
