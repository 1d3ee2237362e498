package translator

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/amdgpu"
)

// AMDGPUOptions say what to make for one of AMD's GPUs. Only Target must be set.
type AMDGPUOptions struct {
	// Target is a processor from gfx9 to gfx12, such as "gfx90a".
	Target string
	// WavefrontSize is 32 or 64, and is the size of sub-groups too. Zero is 64 on gfx9, and 32 from gfx10 on.
	WavefrontSize int
	// Format is what to return.
	Format AMDGPUFormat
	// CorrectlyRounded makes every division and square root exact, whatever the instruction or the Tuning allows.
	CorrectlyRounded bool
	Tuning
	// FlushDenormals flushes those of float to zero, in each kernel that does not ask to keep them.
	FlushDenormals bool
	// Clang is the program to run, from version 18 on. Empty is $SPIRVBRIDGE_CLANG, or else the installed one.
	Clang string
	// ROCmPath is the prefix under which ROCm's device libraries are. Empty is $ROCM_PATH, or else the usual places.
	ROCmPath string
}

// AMDGPUFormat is a kind of output of [ToAMDGPU].
type AMDGPUFormat uint8

// The formats.
const (
	// AMDGPUCodeObject is what drivers load. It takes clang and lld to make.
	AMDGPUCodeObject AMDGPUFormat = iota
	// AMDGPUAssembly takes clang to make.
	AMDGPUAssembly
	// AMDGPUBitcode is LLVM IR for amdgcn-amd-amdhsa, not yet optimized or linked with ROCm's device libraries.
	AMDGPUBitcode
	// AMDGPUText is the same IR as text.
	AMDGPUText
)

// ToAMDGPU lowers SPIR-V or LLVM IR, with 64-bit addresses, for one of AMD's GPUs. An outside program that fails gives an
// error that is no [*Error], with that program's messages.
func ToAMDGPU(ctx context.Context, input []byte, options AMDGPUOptions) ([]byte, error) {
	return unread(input).ToAMDGPU(ctx, options)
}

// ToAMDGPU is [ToAMDGPU] for a module.
func (m *Module) ToAMDGPU(ctx context.Context, options AMDGPUOptions) ([]byte, error) {
	return attempt(func() []byte {
		target := must(amdgpu.NewTarget(options.Target, options.WavefrontSize))
		if options.Format > AMDGPUText {
			badOption("unknown AMDGPU format %d", options.Format)
		}
		lowered := must(amdgpu.Lower(ctx, m.forDevice(ctx), amdgpu.Options{
			Target: target, Options: options.options(lower.Options{CorrectlyRounded: options.CorrectlyRounded, FlushDenormals: options.FlushDenormals}),
		}))
		switch tools := (amdgpu.Tools{Clang: options.Clang, ROCmPath: options.ROCmPath}); options.Format {
		case AMDGPUCodeObject:
			return must(lowered.CodeObject(ctx, tools))
		case AMDGPUAssembly:
			return must(lowered.Assembly(ctx, tools))
		case AMDGPUBitcode:
			return must(bitcode.Write(ctx, lowered.Module, bitcode.Options{}))
		}
		return must(text.Print(ctx, lowered.Module, text.Options{}))
	})
}
