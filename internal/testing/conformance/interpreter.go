package conformance

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/ptxsim"
	"github.com/spirvbridge/spirvbridge/lower/ptx"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Interpreters returns devices that lower programs to PTX and interpret it: a recent GPU under each of NVIDIA's drivers,
// and the oldest that we write for. Those fail any access past the end of a buffer. The last device is the first with
// its buffers rounded up to 256 bytes, as NVIDIA's allocations are, for the programs of piglit that overrun theirs.
func Interpreters() ([]Device, error) {
	openCL := translator.PTXOptions{Target: "sm_90", ABI: translator.OpenCLABI}
	return []Device{
		interpreter{openCL, 1}, interpreter{translator.PTXOptions{Target: "sm_90"}, 1}, interpreter{translator.PTXOptions{Target: "sm_50"}, 1},
		interpreter{openCL, 256},
	}, nil
}

type interpreter struct {
	translator.PTXOptions
	granule int // of allocations, in bytes
}

func (d interpreter) Describe() (*host.Device, []Route) {
	description := &host.Device{
		Name: "PTX interpreter, " + d.Target + " under CUDA", Platform: "interpreter", Target: d.Target,
		AddressBits: 64, MaxWorkGroupSize: 1024, Extensions: ptx.Extensions(),
	}
	if d.ABI == translator.OpenCLABI {
		description.Name = "PTX interpreter, " + d.Target + " under OpenCL"
		description.Extensions = append(description.Extensions, "__opencl_c_images", "cl_khr_3d_image_writes")
		slices.Sort(description.Extensions)
	}
	if d.granule > 1 {
		description.Name += ", padded buffers"
	}
	return description, []Route{Forward}
}

func (d interpreter) Build(ctx context.Context, _ Route, code []byte, _ string) (Launcher, error) {
	text, err := translator.ToPTX(ctx, code, d.PTXOptions)
	if err != nil {
		return nil, err
	}
	return (&simulation{openCL: d.ABI == translator.OpenCLABI, granule: d.granule}).load(ctx, text, os.Stdout)
}

// Interpret loads PTX into the interpreter, and launches its kernels as the driver of that calling convention would.
func Interpret(ctx context.Context, text []byte, abi translator.PTXABI, printed io.Writer) (Launcher, error) {
	return (&simulation{openCL: abi == translator.OpenCLABI, granule: 1}).load(ctx, text, printed)
}

func (s *simulation) load(ctx context.Context, text []byte, printed io.Writer) (Launcher, error) {
	var err error
	if s.module, err = s.device.Load(text); err != nil {
		return nil, err
	}
	return func(kernel string, work host.Range, args []Arg) error {
		err := s.launch(ctx, ptx.ExportName(kernel), work, args)
		_, printErr := io.WriteString(printed, s.device.TakeOutput())
		return errors.Join(err, printErr)
	}, nil
}

type simulation struct {
	device  ptxsim.Device
	module  *ptxsim.Module
	openCL  bool
	granule int
}

func (s *simulation) launch(ctx context.Context, name string, work host.Range, args []Arg) error {
	kernel, err := s.module.Kernel(name)
	if err != nil {
		return err
	}
	launch, addresses := ptxsim.Launch{Args: make([]ptxsim.Arg, len(args))}, make([]uint64, len(args))
	for i, arg := range args {
		if arg.Data != nil && (arg.Kind == BufferArg || arg.Kind == ImageArg) {
			if addresses[i], err = s.device.Alloc(ir.AlignUp(len(arg.Data), s.granule)); err == nil {
				err = s.device.Write(addresses[i], arg.Data)
			}
		}
		if err == nil {
			launch.Args[i], err = s.argument(arg, addresses[i], &launch)
		}
		if err != nil {
			return err
		}
	}
	err = s.run(ctx, kernel, work, launch) // what was written before a trap is still read
	for i, address := range addresses {
		if address != 0 {
			err = errors.Join(err, s.device.Read(address, args[i].Data), s.device.Free(address))
		}
	}
	return err
}

// OpenCL's channel orders and types, from the first on.
const (
	channelOrders = "R A RG RA RGB RGBA BGRA ARGB"
	channelTypes  = "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 - - - SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 " +
		"UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT"
)

func (s *simulation) argument(arg Arg, address uint64, launch *ptxsim.Launch) (ptxsim.Arg, error) {
	switch arg.Kind {
	case ValueArg:
		return ptxsim.Arg{Bytes: arg.Data}, nil
	case BufferArg:
		return ptxsim.Uint64(address), nil
	case LocalArg:
		if s.openCL {
			return ptxsim.Arg{Shared: arg.Size}, nil
		}
		offset := ir.AlignUp(launch.SharedBytes, 128)
		launch.SharedBytes = offset + arg.Size
		return ptxsim.Uint32(uint32(offset)), nil
	case ImageArg:
		image := arg.Image
		handle, err := s.device.NewImage(ptxsim.Image{
			Address: address, Width: image.Width, Height: image.Height, Depth: image.Depth, Layers: image.Layers,
			Order: ptxsim.OrderR + ptxsim.ChannelOrder(slices.Index(strings.Fields(channelOrders), image.Order)),
			Type:  ptxsim.TypeSnorm8 + ptxsim.ChannelType(slices.Index(strings.Fields(channelTypes), image.Type)),
		})
		return ptxsim.Uint64(handle), err
	case SamplerArg:
		mode, known := map[string]ptxsim.Addressing{"CLAMP": ptxsim.ClampToBorder, "REPEAT": ptxsim.Wrap, "MIRRORED_REPEAT": ptxsim.Mirror}[arg.Sampler.Addressing]
		if !known {
			mode = ptxsim.ClampToEdge
		}
		return ptxsim.Uint64(s.device.NewSampler(ptxsim.Sampler{
			Addressing: [3]ptxsim.Addressing{mode, mode, mode}, Normalized: arg.Sampler.Normalized, Linear: arg.Sampler.Linear,
		})), nil
	}
	return ptxsim.Arg{}, fmt.Errorf("pipes and queues: %w", errors.ErrUnsupported)
}

func (s *simulation) run(ctx context.Context, kernel ptxsim.Kernel, work host.Range, launch ptxsim.Launch) error {
	var offset [3]int
	copy(offset[:], work.Offset)
	launch.Grid, launch.Block = [3]int{1, 1, 1}, [3]int{1, 1, 1}
	for d, global := range work.Global {
		if launch.Block[d] = max(1, kernel.RequiredThreads[d]); len(work.Local) > 0 {
			launch.Block[d] = work.Local[d]
		}
		if launch.Grid[d] = global / launch.Block[d]; global%launch.Block[d] != 0 {
			return fmt.Errorf("work-groups that are not uniform: %w", errors.ErrUnsupported)
		}
	}
	if !s.openCL {
		if address, _, absent := s.module.Variable(ptx.LaunchSymbol); absent == nil {
			var words []byte
			for _, word := range append(offset[:], len(work.Global)) {
				words = binary.LittleEndian.AppendUint64(words, uint64(word))
			}
			if err := s.device.Write(address, words); err != nil {
				return err
			}
		}
		return s.module.Run(ctx, kernel.Name, launch)
	}
	launch.Env[9] = uint32(len(work.Global))
	for d := range 3 {
		launch.Env[3+d], launch.Env[6+d] = uint32(offset[d]), uint32(launch.Grid[d])
	}
	// The driver may split a launch, so this one always does.
	rest, first := launch, launch.Grid[0]/2
	rest.Grid[0], rest.Env[0], rest.Env[3] = launch.Grid[0]-first, uint32(first), uint32(offset[0]+first*launch.Block[0])
	if launch.Grid[0] = first; first > 0 {
		if err := s.module.Run(ctx, kernel.Name, launch); err != nil {
			return err
		}
	}
	return s.module.Run(ctx, kernel.Name, rest)
}
