// Package handles has OpenCL C's names for images, samplers, events and the other opaque types.
package handles

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Plain lists the handles with no parameters, by their names in OpenCL C and in its mangled names.
var Plain = [...]struct{ Target, Source, Mangled string }{
	{ir.SamplerType, "sampler_t", "ocl_sampler"},
	{ir.EventType, "event_t", "ocl_event"},
	{ir.DeviceEventType, "clk_event_t", "ocl_clkevent"},
	{ir.QueueType, "queue_t", "ocl_queue"},
	{ir.ReserveIDType, "reserve_id_t", "ocl_reserveid"},
}

// Access has the names of each access qualifier.
var Access = [...]struct{ Keyword, Suffix string }{{"read_only", "_ro"}, {"write_only", "_wo"}, {"read_write", "_rw"}}

// Shape returns what comes before "_t" in OpenCL C's name for a handle, or "" if it has none.
func Shape(t *ir.Type) string {
	for _, each := range Plain {
		if t.Is(each.Target) {
			return strings.TrimSuffix(each.Source, "_t")
		}
	}
	image, ok := t.Image()
	if t.Is(ir.PipeType) {
		return "pipe"
	} else if !ok || !t.Is(ir.ImageType) {
		return ""
	}
	var shape string
	switch image.Dim {
	case spv.Dim1D, spv.Dim2D, spv.Dim3D:
		shape = "image" + strings.ToLower(image.Dim.String())
	case spv.DimBuffer:
		shape = "image1d_buffer"
	default:
		return ""
	}
	if image.Arrayed {
		shape += "_array"
	}
	if image.Multisampled {
		shape += "_msaa"
	}
	if image.Depth {
		shape += "_depth"
	}
	return shape
}
