package ptx

import (
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// OpenCL's first channel order and channel type, which queries answer in and SPIR-V counts from.
const (
	firstChannelOrder = 0x10b0
	firstChannelType  = 0x10d0
)

func (s *selector) image(v *ir.Value) *ir.Value {
	if !s.OpenCL {
		fault.NeedSetting(fault.Unsupported, fault.OpenCLABI, "images and samplers need OpenCL's calling convention")
	}
	switch op, a := v.Builtin().Op, v.Args; op {
	case spv.OpConstantSampler:
		return s.sampler(a[0].Imm, a[1].Imm, a[2].Imm)
	case spv.OpSampledImage:
		return s.Compose(s.Types.Struct(false, a[0].Type, a[1].Type), a...)
	case spv.OpImage:
		image, _ := partsOf(a[0])
		return image
	case spv.OpImageSampleExplicitLod:
		image, sampler := partsOf(a[0])
		return s.readImage(v, image, sampler)
	case spv.OpImageRead:
		return s.readImage(v, a[0], s.sampler(uint64(spv.SamplerAddressingModeNone), 0, uint64(spv.SamplerFilterModeNearest)))
	case spv.OpImageWrite:
		return s.writeImage(v)
	case spv.OpImageQueryOrder:
		return s.BinaryInt(ir.OpSub, s.query(a[0], "channel_order", v.Type), firstChannelOrder)
	case spv.OpImageQueryFormat:
		return s.BinaryInt(ir.OpSub, s.query(a[0], "channel_data_type", v.Type), firstChannelType)
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		if len(a) > 1 && !a[1].IsZero() {
			fault.Refuse("mipmaps are not supported for PTX")
		}
		image, axes := describe(a[0])
		var sizes []*ir.Value
		for _, name := range append([]string{"width", "height", "depth"}[:axes], pick(image.Arrayed, "array_size", "depth"))[:v.Type.Lanes()] {
			sizes = append(sizes, s.query(a[0], name, v.Type.Scalar()))
		}
		if !v.Type.IsVector() {
			return sizes[0]
		}
		return s.Compose(v.Type, sizes...)
	}
	return nil
}

// partsOf takes apart what OpSampledImage has become.
func partsOf(sampled *ir.Value) (image, sampler *ir.Value) {
	if sampled.Op != ir.OpInsertValue {
		refuseReference()
	}
	return sampled.Args[0].Args[1], sampled.Args[1]
}

func refuseReference() {
	fault.Refuse("PTX knows images and samplers only by name: one cannot be chosen at run time, kept in memory or passed to a recursive function")
}

// sampler returns the variable that stands for a constant sampler.
func (s *selector) sampler(addressing, normalized, filter uint64) *ir.Value {
	if addressing >= uint64(len(addressingModes)) || normalized > 1 || filter > 1 {
		fault.Reject("no sampler has addressing mode %d, normalization %d and filter %d", addressing, normalized, filter)
	}
	t := s.Types.Array(s.Types.I32, 3)
	return &s.module.DeclareGlobal(fmt.Sprintf("spirvbridge.sampler.%d.%d.%d", addressing, normalized, filter), t, spaceSampler, func(g *ir.Global) {
		g.Linkage, g.Init = ir.Internal, ir.Aggregate(t, s.I32(int64(addressing)), s.I32(int64(normalized)), s.I32(int64(filter)))
	}).Value
}

var addressingModes = [...]string{
	spv.SamplerAddressingModeNone: "clamp_to_edge", spv.SamplerAddressingModeClampToEdge: "clamp_to_edge",
	spv.SamplerAddressingModeClamp: "clamp_to_border", spv.SamplerAddressingModeRepeat: "wrap", spv.SamplerAddressingModeRepeatMirrored: "mirror",
}

// samplerInitializer spells what [selector.sampler] has made.
func samplerInitializer(g *ir.Global) string {
	fields := g.Init.Args
	return fmt.Sprintf("{ addr_mode_0 = %[1]s, addr_mode_1 = %[1]s, addr_mode_2 = %[1]s, filter_mode = %s, force_unnormalized_coords = %d }",
		addressingModes[fields[0].Imm], pick(fields[2].IsZero(), "nearest", "linear"), 1-fields[1].Imm)
}

// describe returns what an image is, and how many axes it has besides that of its layers.
func describe(v *ir.Value) (image ir.Image, axes int) {
	image, _ = v.Type.Image()
	switch {
	case image.Multisampled:
	case image.Dim == spv.Dim1D || image.Dim == spv.DimBuffer:
		return image, 1
	case image.Dim == spv.Dim2D:
		return image, 2
	case image.Dim == spv.Dim3D && !image.Arrayed:
		return image, 3
	}
	fault.Refuse("images of type %s are not supported for PTX", v.Type)
	return image, 0
}

func isSurface(t *ir.Type) bool {
	image, _ := t.Image()
	return image.Access != spv.AccessQualifierReadOnly
}

func (s *selector) query(image *ir.Value, what string, t *ir.Type) *ir.Value {
	return s.Resize(assembly(s.Builder, pick(isSurface(image.Type), "suq.", "txq.")+what+".b32 $0, [$1];", s.Types.I32, image), t, false)
}

// position returns the geometry of an image, and coordinates in PTX's order: the layer first, and never three.
func (s *selector) position(v, coordinate *ir.Value) (geometry string, coordinates []*ir.Value) {
	image, axes := describe(v)
	lane := func(i int) *ir.Value {
		if i >= coordinate.Type.Lanes() || coordinate.Type.Scalar().Bits != 32 {
			fault.Refuse("a coordinate of type %s does not suit the image", coordinate.Type)
		} else if !coordinate.Type.IsVector() {
			return coordinate
		}
		return s.Extract(coordinate, i)
	}
	if image.Arrayed {
		layer := lane(axes)
		if layer.Type.IsFloat() {
			layer = instruction(s.Builder, "cvt.rni.s32.f32", s.Types.I32, layer)
		}
		if !isSurface(v.Type) {
			layer = s.Std(spv.OpenCLStdSClamp, layer, s.I32(0), s.BinaryInt(ir.OpSub, s.query(v, "array_size", layer.Type), 1))
		}
		coordinates = append(coordinates, layer)
	}
	for i := range axes {
		coordinates = append(coordinates, lane(i))
	}
	if len(coordinates) == 3 {
		coordinates = append(coordinates, coordinates[2])
	}
	return fmt.Sprintf(".%s%dd", pick(image.Arrayed, "a", ""), axes), coordinates
}

// texelClass checks the image operands of a read or write, and returns the class of its 32-bit channels.
func texelClass(texel *ir.Type, operands []*ir.Value) byte {
	var mask spv.ImageOperands
	if len(operands) > 0 {
		mask = spv.ImageOperands(operands[0].Imm)
	}
	if mask&spv.ImageOperandsLod != 0 && operands[1].IsZero() {
		mask &^= spv.ImageOperandsLod
	}
	if rest := mask &^ (spv.ImageOperandsSignExtend | spv.ImageOperandsZeroExtend | spv.ImageOperandsNontemporal); rest != 0 {
		fault.Refuse("the image operand %s is not supported for PTX", rest)
	}
	return pick(texel.Scalar().IsFloat(), 'f', signClass(mask&spv.ImageOperandsZeroExtend == 0))
}

func (s *selector) readImage(v, image, sampler *ir.Value) *ir.Value {
	if isSurface(image.Type) {
		fault.Refuse("PTX has no formatted read of an image that can be written: make it read_only")
	}
	class := texelClass(v.Type, v.Args[2:])
	geometry, coordinates := s.position(image, v.Args[1])
	text := fmt.Sprintf("tex%s.v4.%c32.%c32 {%s}, [$4, $5, {%s}];", geometry, class, pick(v.Args[1].Type.Scalar().IsFloat(), 'f', 's'),
		placeholders(0, 4), placeholders(6, len(coordinates)))
	texel := assembly(s.Builder, text, s.Types.Vector(pick(class == 'f', s.Types.Float, s.Types.I32), 4), append([]*ir.Value{image, sampler}, coordinates...)...)
	if !v.Type.IsVector() { // a depth
		texel = s.Extract(texel, 0)
	} else if v.Type.Len != 4 {
		fault.Refuse("a texel cannot have type %s", v.Type)
	}
	if class == 'f' {
		return s.Cast(ir.OpFPTrunc, texel, v.Type)
	}
	return s.Resize(texel, v.Type, class == 's')
}

func (s *selector) writeImage(v *ir.Value) *ir.Value {
	image, texel := v.Args[0], v.Args[2]
	if class := texelClass(texel.Type, v.Args[3:]); texel.Type.Lanes() != 1 && texel.Type.Lanes() != 4 || texel.Type.Scalar().Bits > 32 || !isSurface(image.Type) {
		fault.Refuse("a texel of type %s cannot be written to %s", texel.Type, image.Type)
	} else if class == 'f' {
		texel = s.Cast(ir.OpFPExt, texel, s.Types.Like(texel.Type, s.Types.Float))
	} else {
		texel = s.Resize(texel, s.Types.Like(texel.Type, s.Types.I32), class == 's')
	}
	geometry, coordinates := s.position(image, v.Args[1])
	text := fmt.Sprintf("sust.p%s%s.b32.trap [$0, {%s}], {%s};", geometry, pick(texel.Type.IsVector(), ".v4", ""),
		placeholders(1, len(coordinates)), placeholders(1+len(coordinates), texel.Type.Lanes()))
	return effect(s.Builder, text, v.Type, append(append([]*ir.Value{image}, coordinates...), texel)...)
}
