package ir

import "github.com/spirvbridge/spirvbridge/spirvmodule"

// The names of the target types that stand for SPIR-V's opaque types: "spirv." and what follows OpType in the opcode.
// The type's Fields and then its Ints are the operands of that instruction.
const (
	ImageType             = "spirv.Image"
	SampledImageType      = "spirv.SampledImage" // has the parameters of its image
	SamplerType           = "spirv.Sampler"
	EventType             = "spirv.Event"
	DeviceEventType       = "spirv.DeviceEvent"
	QueueType             = "spirv.Queue"
	ReserveIDType         = "spirv.ReserveId"
	PipeType              = "spirv.Pipe" // Ints: the access qualifier
	PipeStorageType       = "spirv.PipeStorage"
	NamedBarrierType      = "spirv.NamedBarrier"
	CooperativeMatrixType = "spirv.CooperativeMatrixKHR" // Fields: the component; Ints: scope, rows, columns, use
	JointMatrixType       = "spirv.JointMatrixINTEL"     // Fields: the component; Ints: rows, columns, layout, scope, and perhaps two more
	BufferSurfaceType     = "spirv.BufferSurfaceINTEL"   // Ints: the access qualifier
)

// Image describes an image type as OpenCL has them.
type Image struct {
	Dim                          spirvmodule.Dim
	Depth, Arrayed, Multisampled bool
	Access                       spirvmodule.AccessQualifier
}

// HandleOp returns the instruction that declares the opaque type of this name, such as "Image", if SPIR-V has one.
func HandleOp(name string) (spirvmodule.Op, bool) {
	op, known := spirvmodule.OpByName("OpType" + name)
	switch op {
	case spirvmodule.OpTypeVoid, spirvmodule.OpTypeBool, spirvmodule.OpTypeInt, spirvmodule.OpTypeFloat, spirvmodule.OpTypeVector,
		spirvmodule.OpTypeMatrix, spirvmodule.OpTypeArray, spirvmodule.OpTypeRuntimeArray, spirvmodule.OpTypeStruct,
		spirvmodule.OpTypeOpaque, spirvmodule.OpTypePointer, spirvmodule.OpTypeFunction:
		return op, false
	}
	return op, known
}

// Is reports whether t is the target type of this name.
func (t *Type) Is(name string) bool { return t.Kind == KindTarget && t.Name == name }

// Handle returns a target type that has no parameters, such as [SamplerType].
func (ts *Types) Handle(name string) *Type { return ts.Target(name, nil, nil) }

// Pipe returns the type of one end of a pipe.
func (ts *Types) Pipe(access spirvmodule.AccessQualifier) *Type {
	return ts.Target(PipeType, nil, []uint32{uint32(access)})
}

// Image returns an image type.
func (ts *Types) Image(image Image) *Type {
	return ts.Target(ImageType, []*Type{ts.Void}, []uint32{uint32(image.Dim), uint32(boolBit(image.Depth)),
		uint32(boolBit(image.Arrayed)), uint32(boolBit(image.Multisampled)), 0, 0, uint32(image.Access)})
}

// SampledImage returns the type of an image joined with a sampler.
func (ts *Types) SampledImage(image *Type) *Type {
	return ts.Target(SampledImageType, image.Fields, image.Ints)
}

// Image describes t if it is an image or a sampled image.
func (t *Type) Image() (Image, bool) {
	if !t.Is(ImageType) && !t.Is(SampledImageType) || len(t.Ints) < 6 {
		return Image{}, false
	}
	image := Image{Dim: spirvmodule.Dim(t.Ints[0]), Depth: t.Ints[1] == 1, Arrayed: t.Ints[2] == 1, Multisampled: t.Ints[3] == 1}
	if len(t.Ints) > 6 {
		image.Access = spirvmodule.AccessQualifier(t.Ints[6])
	}
	return image, true
}

func boolBit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
