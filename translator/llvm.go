package translator

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/internal/passes/specialize"
	"github.com/spirvbridge/spirvbridge/lower/amdgpu"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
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
	// BuiltinGlobals makes built-in variables under [SPVIR] global variables, not calls. That is the form that DPC++ translates
	// again, so specialization constants without a value stay open in it, as calls of __spirv_SpecConstant.
	BuiltinGlobals bool
	// KernelArgNames gives every kernel its kernel_arg_name metadata, even one whose parameters have no names.
	KernelArgNames bool
	// PreserveAuxData restores the attributes and metadata that [SPIRVOptions.PreserveAuxData] kept.
	PreserveAuxData bool
	// SpecConstants override the defaults of specialization constants. Of two with one ID, the later wins.
	SpecConstants []SpecConstant
	// Extensions is as in [SPIRVOptions], but starts with all allowed. A module that declares any other is refused.
	Extensions []string
	// AddressSpaces give the output's number for any of SPIR's address spaces, 0 to 9. It needs LLVM 15 or later.
	AddressSpaces map[uint32]uint32
	// FunctionAddressSpace, unless nil, is the number for functions. They otherwise get that of the private space.
	FunctionAddressSpace *uint32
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

// ToLLVM translates a SPIR-V module, binary or in the .spt form, into LLVM IR.
func ToLLVM(ctx context.Context, spirv []byte, options LLVMOptions) ([]byte, error) {
	return attempt(func() []byte {
		how, module := options.reading(), decode(spirv)
		if len(options.SpecConstants) > 0 {
			how.SpecConstants = checkValues(declaredConstants(module), options.SpecConstants)
		}
		return placed(spirv, func() []byte {
			return options.write(ctx, options.withValues(ctx, openSPIRV(ctx, module, how), how.SpecConstants))
		})
	})
}

// ToLLVM writes the module as LLVM IR, in which open constants take their values or their defaults.
func (m *Module) ToLLVM(ctx context.Context, options LLVMOptions) ([]byte, error) {
	return attempt(func() []byte {
		how := options.reading()
		how.SpecConstants = checkValues(m.specConstants, options.SpecConstants)
		return options.write(ctx, options.withValues(ctx, m.take(ctx, how).Stream(), how.SpecConstants))
	})
}

// staysOpen reports whether the output is for a translator rather than a driver, so that constants can stay open.
func (o *LLVMOptions) staysOpen() bool { return o.TargetEnv == SPVIR && o.BuiltinGlobals }

// withValues fixes all constants that cannot stay open. It folds no code, which the reader of LLVM IR will do.
func (o *LLVMOptions) withValues(ctx context.Context, stream *ir.Stream, bits map[uint32]uint64) *ir.Stream {
	if o.staysOpen() && len(stream.Tables().SpecConstants) > 0 {
		m := must(stream.Read(ctx))
		fault.Check(specialize.AsInstructions(ctx, m, bits))
		return m.Stream()
	}
	specialize.Substitute(stream, specialize.Values{Bits: bits, Defaults: true})
	return stream
}

// reading checks the options, and returns those that are for the reader.
func (o *LLVMOptions) reading() reading {
	if o.LLVMVersion != 0 && o.LLVMVersion < oldestLLVM {
		badOption("LLVM %d is too old: the oldest that can be written for is %d", o.LLVMVersion, oldestLLVM)
	}
	if o.TargetEnv > SPVIR {
		badOption("unknown target environment %d", o.TargetEnv)
	}
	o.checkSpaces()
	how := reading{Options: reader.Options{AuxData: o.PreserveAuxData}}
	if len(o.Extensions) > 0 {
		allowed := allowedExtensions(o.Extensions, true)
		how.AllowedExtension = func(name string) bool { return allowed[name] }
	}
	return how
}

// write is the pipeline from canonical IR to LLVM's.
func (o *LLVMOptions) write(ctx context.Context, stream *ir.Stream) []byte {
	expansion := ocl.ExpandOptions{
		Env: ocl.Env(o.TargetEnv), LLVMVersion: o.LLVMVersion, BuiltinGlobals: o.BuiltinGlobals, KernelArgNames: o.KernelArgNames, ListStructors: true,
	}
	pipeline := passes.Pipeline{{Name: "expand builtins", Run: passes.With(ocl.Expand, expansion)}}
	switch {
	case o.mapsSpaces():
		pipeline[0].Run = func(ctx context.Context, m *ir.Module) {
			fault.Check(ocl.ExpandInSpaces(ctx, m, expansion, o.spaceMap()))
		}
	case stream.Tables().IsForAMD() && o.LLVMVersion == oldestLLVM:
		fault.Refuse("a module for amdgcnspirv cannot be written for LLVM %d, which had no such target", oldestLLVM)
	case stream.Tables().IsForAMD():
		pipeline[0].Run = func(ctx context.Context, m *ir.Module) { fault.Check(amdgpu.Restore(ctx, m)) }
	case o.LLVMVersion == oldestLLVM:
		pipeline = append(pipeline, passes.Pass{Name: "type pointers", Run: passes.With(pointers.Infer, pointers.ForLLVM)})
	case !o.Text && !ir.ScrutinyOf(ctx).Verify: // plain bitcode alone can be written a body at a time
		fault.Check(ocl.ExpandStream(stream, expansion))
		return must(bitcode.WriteStream(ctx, stream, bitcode.Options{LLVMVersion: o.LLVMVersion}))
	}
	m := must(stream.Read(ctx))
	fault.Check(pipeline.Run(ctx, m, ir.SourceForm()))
	if o.Text {
		return must(text.Print(ctx, m, text.Options{LLVMVersion: o.LLVMVersion}))
	}
	return must(bitcode.Write(ctx, m, bitcode.Options{LLVMVersion: o.LLVMVersion}))
}
