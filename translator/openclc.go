package translator

import (
	"context"
	"errors"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/openclc"
)

// OpenCLCOptions say what OpenCL C to write. Only Target must be set.
type OpenCLCOptions struct {
	// Target is the version of the language: "cl1.2", "cl2.0" or "cl3.0".
	Target string
	// Features are the extensions ("cl_khr_fp16") and the features of OpenCL C 3.0 ("__opencl_c_pipes") that the compiler
	// is known to have. One that is not listed is used only where there is no other way.
	Features []string
	// OnlyFeatures says that the compiler has no others, so that a module which needs one is refused.
	OnlyFeatures bool
	// RenameKernels gives another name to a kernel whose own C does not allow. Otherwise such a kernel is refused.
	RenameKernels bool
	// Tuning says whether products and sums may be fused. The rest of it is for the compiler's own options to say.
	Tuning
}

// OpenCLC is the source of a program.
type OpenCLC struct {
	Text []byte
	// Renamed has, by its name in the module, the name of each kernel that [OpenCLCOptions.RenameKernels] renamed.
	Renamed map[string]string
}

// ToOpenCLC lowers LLVM IR or SPIR-V, in any of their forms, to OpenCL C, which every OpenCL driver takes.
func ToOpenCLC(ctx context.Context, input []byte, options OpenCLCOptions) (*OpenCLC, error) {
	return unread(input).ToOpenCLC(ctx, options)
}

// ToOpenCLC is [ToOpenCLC] for a module.
func (m *Module) ToOpenCLC(ctx context.Context, options OpenCLCOptions) (*OpenCLC, error) {
	return attempt(func() *OpenCLC {
		version, known := openclc.FindVersion(options.Target)
		if !known {
			badOption("unknown target %q: those for OpenCL C are cl1.2, cl2.0 and cl3.0", options.Target)
		}
		return (*OpenCLC)(must(openclc.Lower(ctx, m.forDevice(ctx), openclc.Options{
			Options: options.options(lower.Options{}), Version: version,
			Features: options.Features, OnlyFeatures: options.OnlyFeatures, RenameKernels: options.RenameKernels,
		})))
	})
}

// ToSPIR writes the module as bitcode for a driver with cl_khr_spir and these extensions and features. SPIR 1.2 is OpenCL C
// 1.2 in another form, so it has no generic pointers either, and no more builtins. What that cannot say is passed on as it
// is to a driver that has generic pointers, and refused for any other.
func (m *Module) ToSPIR(ctx context.Context, features []string) ([]byte, error) {
	return attempt(func() []byte {
		own := m.forDevice(ctx)
		err := openclc.Restrict(ctx, own, features)
		refusal, _ := errors.AsType[*fault.Error](err)
		if refusal != nil && refusal.Kind == fault.Unsupported && slices.Contains(features, "__opencl_c_generic_address_space") {
			own, err = m.forDevice(ctx), nil
		}
		fault.Check(err)
		setFunctionsApart(own)
		// SPIR has typed pointers, and LLVM 14 is the last release that writes them.
		return (&LLVMOptions{LLVMVersion: oldestLLVM}).write(ctx, own.Stream())
	})
}

// setFunctionsApart gives the module's own functions names that no library has. They then need no nobuiltin, which SPIR
// lacks: Intel's CPU runtime loses what a function with that attribute does.
func setFunctionsApart(m *ir.Module) {
	for _, f := range m.Functions {
		if f.Kernel == nil && !f.IsDeclaration() {
			f.SetName(m.UnusedName(f.Name + ".own"))
		}
	}
	m.Renumber()
}
