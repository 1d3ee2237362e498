package conformance

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
)

// HostDevices returns the machine's OpenCL and CUDA devices.
func HostDevices() ([]Device, error) {
	found, err := host.Devices()
	var devices []Device
	for _, d := range found {
		devices = append(devices, hostDevice{d})
	}
	return devices, err
}

type hostDevice struct{ *host.Device }

func (d hostDevice) Describe() (*host.Device, []Route) {
	var routes []Route
	if len(d.OpenCLC) > 0 {
		routes = append(routes, Source)
	}
	if d.binaryRoute() != "" {
		routes = append(routes, Forward, RoundTrip)
	}
	if slices.Contains(d.Routes, host.RouteSource) {
		routes = append(routes, OpenCLC)
	}
	if slices.Contains(d.Routes, host.RouteSPIR) && d.binaryRoute() != host.RouteSPIR {
		routes = append(routes, SPIR)
	}
	return d.Device, routes
}

// binaryRoute is what Forward takes: the first that is not by source, or "". It is named, so that no other hides its failure.
func (d hostDevice) binaryRoute() host.Route {
	for _, route := range d.Routes {
		if route != host.RouteSource {
			return route
		}
	}
	return ""
}

// Build leaves the context open: the process ends with the program.
func (d hostDevice) Build(ctx context.Context, route Route, code []byte, options string) (Launcher, error) {
	opened, err := d.Open()
	if err != nil {
		return nil, err
	}
	s := &session{context: opened, pipes: map[string]*host.Memory{}}
	switch route {
	case Source:
		if strings.Contains(options, "-cl-std=") && slices.Contains(d.Extensions, "__opencl_c_device_enqueue") {
			if _, err := opened.DefaultQueue(); err != nil {
				return nil, err
			}
		}
		s.program, err = opened.Compile(string(code), options)
	case SPIR:
		s.program, err = opened.Load(ctx, code, host.LoadOptions{Route: host.RouteSPIR})
	case OpenCLC:
		s.program, err = opened.Load(ctx, code, host.LoadOptions{Route: host.RouteSource})
	default:
		s.program, err = opened.Load(ctx, code, host.LoadOptions{Route: d.binaryRoute()})
	}
	return s.launch, err
}

type session struct {
	context *host.Context
	program *host.Program
	pipes   map[string]*host.Memory
}

func (s *session) launch(kernel string, work host.Range, args []Arg) error {
	passed := make([]host.Arg, len(args))
	for i, arg := range args {
		var err error
		if passed[i], err = s.argument(arg); err != nil {
			return err
		}
	}
	if _, err := s.program.Launch(kernel, work, passed...); err != nil {
		return err
	}
	for i, arg := range args {
		if memory, ok := passed[i].(*host.Memory); ok && arg.Kind != PipeArg {
			if err := memory.Read(arg.Data); err != nil {
				return err
			}
			if err := memory.Close(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) argument(arg Arg) (passed host.Arg, err error) {
	switch arg.Kind {
	case BufferArg:
		return s.context.NewBuffer(arg.Data)
	case LocalArg:
		return host.Local(arg.Size), nil
	case ImageArg:
		return s.context.NewImage(arg.Image, arg.Data)
	case SamplerArg:
		return arg.Sampler, nil
	case QueueArg:
		return s.context.DefaultQueue()
	case PipeArg:
		if s.pipes[arg.Pipe] == nil {
			s.pipes[arg.Pipe], err = s.context.NewPipe(arg.Size, arg.Packets)
		}
		return s.pipes[arg.Pipe], err
	}
	return host.Value(arg.Data), nil
}
