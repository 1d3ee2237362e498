package translator

import (
	"context"

	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/ptx"
)

// PTXOptions say what PTX to write. Only Target must be set.
type PTXOptions struct {
	// Target is the GPU architecture, from "sm_50" on. Later GPUs run the result too.
	Target string
	// ABI is the driver that will load the result.
	ABI PTXABI
	// CorrectlyRounded makes every division and square root exact, whatever the instruction or the Tuning allows.
	CorrectlyRounded bool
	Tuning
	// Libdevice is the path of NVIDIA's libdevice.10.bc, which most math functions need. If it is empty, the file is
	// looked for under $CUDA_HOME, $CUDA_PATH and $CONDA_PREFIX, and where the CUDA toolkit is usually installed.
	Libdevice string
}

// PTXABI is a calling convention for kernels.
type PTXABI uint8

// The calling conventions.
const (
	// CUDAABI is for cuModuleLoadData. It has no images.
	CUDAABI PTXABI = iota
	// OpenCLABI is for clCreateProgramWithBinary on NVIDIA's OpenCL.
	OpenCLABI
)

// ToPTX lowers LLVM IR or SPIR-V, in any of their forms, to PTX for NVIDIA's GPUs.
func ToPTX(ctx context.Context, input []byte, options PTXOptions) ([]byte, error) {
	return unread(input).ToPTX(ctx, options)
}

// ToPTX is [ToPTX] for a module.
func (m *Module) ToPTX(ctx context.Context, options PTXOptions) ([]byte, error) {
	return attempt(func() []byte {
		target, known := ptx.FindTarget(options.Target)
		if !known {
			badOption("unknown target %q: those for PTX are %s", options.Target, ptx.TargetNames())
		} else if options.ABI > OpenCLABI {
			badOption("unknown calling convention %d", options.ABI)
		}
		return must(ptx.Lower(ctx, m.forDevice(ctx), ptx.Options{
			Target: target, OpenCL: options.ABI == OpenCLABI, Libdevice: options.Libdevice,
			Options: options.options(lower.Options{CorrectlyRounded: options.CorrectlyRounded}),
		}))
	})
}
