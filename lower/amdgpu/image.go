package amdgpu

import (
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An image or a sampler is the address of its descriptor in constant memory, and a sampled image is a pair of those.
// The casts and member operations here are valid once the types are mapped.

func image(e *expand.Expander, v *ir.Value) *ir.Value {
	a := v.Args
	member := func(t *ir.Type, index int64) *ir.Value { return e.Emit(ir.OpExtractValue, t, a[0], e.I32(index)) }
	descriptor := e.Types.Pointer(ir.SpaceConstant)
	switch v.Builtin().Op {
	case spv.OpConstantSampler:
		const nearest = 0x10 // CLK_FILTER_NEAREST; linear is the next bit
		bits := a[0].Imm<<1 | min(a[1].Imm, 1) | nearest<<min(a[2].Imm, 1)
		if a[0].Imm > uint64(spv.SamplerAddressingModeRepeatMirrored) {
			fault.Reject("a sampler has the unknown addressing mode %d", a[0].Imm)
		}
		return e.Cast(ir.OpBitcast, call(e.Builder, samplerFunction, descriptor, e.I32(int64(bits))), v.Type)
	case spv.OpSampledImage:
		return e.Insert(e.Insert(ir.Undef(v.Type), a[0], 0), a[1], 1)
	case spv.OpImage:
		return member(v.Type, 0)
	case spv.OpImageSampleExplicitLod:
		return newImageAccess(e, a[0].Type, member(descriptor, 0)).sample(v.Type, member(descriptor, 1), a[1], a[2:])
	case spv.OpImageRead, spv.OpImageWrite, spv.OpImageQuerySize, spv.OpImageQuerySizeLod, spv.OpImageQueryOrder,
		spv.OpImageQueryFormat, spv.OpImageQueryLevels:
		return newImageAccess(e, a[0].Type, e.Cast(ir.OpBitcast, a[0], descriptor)).withoutSampler(v)
	}
	return nil
}

// An imageAccess adds calls of the libraries' functions for one image.
type imageAccess struct {
	*ir.Builder
	ir.Image
	descriptor *ir.Value
	dimensions int
	// The names of its shape in ockl and in OpenCL C.
	suffix, keyword string
}

func newImageAccess(e *expand.Expander, t *ir.Type, descriptor *ir.Value) imageAccess {
	shape, isImage := t.Image()
	i := imageAccess{Builder: e.Builder, Image: shape, descriptor: descriptor, dimensions: int(shape.Dim-spv.Dim1D) + 1}
	i.suffix, i.keyword = fmt.Sprintf("%dD", i.dimensions), fmt.Sprintf("image%dd", i.dimensions)
	switch {
	case !isImage || shape.Multisampled || shape.Dim > spv.Dim3D && shape.Dim != spv.DimBuffer ||
		shape.Arrayed && shape.Dim > spv.Dim2D || shape.Depth && shape.Dim != spv.Dim2D:
		fault.Refuse("%s has no multisampled images, nor shapes beyond OpenCL's, which %s of %s needs", targetName, e.Origin.Builtin(), t)
	case shape.Dim == spv.DimBuffer:
		i.dimensions, i.suffix, i.keyword = 1, "1Db", "image1d_buffer"
	case shape.Arrayed:
		i.suffix, i.keyword = i.suffix+"a", i.keyword+"_array"
	}
	if shape.Depth {
		i.suffix, i.keyword = i.suffix+"d", i.keyword+"_depth"
	}
	return i
}

func (i imageAccess) invoke(operation string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return call(i.Builder, kernelPrefix+"image_"+operation+"_"+i.suffix, result, append([]*ir.Value{i.descriptor}, args...)...)
}

func (i imageAccess) withoutSampler(v *ir.Value) *ir.Value {
	const firstOrder, firstType = 0x10B0, 0x10D0 // OpenCL's numbers for what SPIR-V counts from 0
	channel := func(property string, first int64) *ir.Value {
		function, shape := channelPrefix+property, "ocl_"+i.keyword+"_ro"
		number := call(i.Builder, fmt.Sprintf("_Z%d%s%d%s", len(function), function, len(shape), shape), i.Types.I32, i.descriptor)
		return i.Resize(i.BinaryInt(ir.OpSub, number, first), v.Type, false)
	}
	switch a := v.Args; v.Builtin().Op {
	case spv.OpImageRead:
		t, precision := i.texelType(v.Type)
		variant, level := i.level(a[2:], i.Types.I32)
		return i.asTexel(i.invoke("load"+precision+variant, t, append([]*ir.Value{i.position(a[1], i.Types.I32)}, level...)...), v.Type)
	case spv.OpImageWrite:
		t, precision := i.texelType(a[2].Type)
		variant, level := i.level(a[3:], i.Types.I32)
		args := append([]*ir.Value{i.position(a[1], i.Types.I32)}, level...)
		return i.invoke("store"+precision+variant, v.Type, append(args, i.asTexel(a[2], t))...)
	case spv.OpImageQueryOrder:
		return channel("order", firstOrder)
	case spv.OpImageQueryFormat:
		return channel("data_type", firstType)
	case spv.OpImageQueryLevels:
		return i.Resize(i.invoke("num_mip_levels", i.Types.I32), v.Type, false)
	default:
		return i.size(v.Type, a[1:])
	}
}

func (i imageAccess) sample(result *ir.Type, sampler, position *ir.Value, operands []*ir.Value) *ir.Value {
	t, precision := i.texelType(result)
	variant, level := i.level(operands, i.Types.Float)
	args := append([]*ir.Value{sampler, i.position(position, i.Types.Float)}, level...)
	return i.asTexel(i.invoke("sample"+precision+variant, t, args...), result)
}

// size gives the sides, then the number of layers. Level is empty, or says of which level of detail.
func (i imageAccess) size(t *ir.Type, level []*ir.Value) *ir.Value {
	var sides []*ir.Value
	for _, name := range []string{"width", "height", "depth"}[:i.dimensions] {
		side := i.invoke(name, i.Types.I32)
		if len(level) > 0 && !level[0].IsZero() {
			side = i.Binary(ir.OpLShr, side, i.Resize(level[0], side.Type, false))
			side = i.Intrinsic("llvm.umax", []*ir.Type{side.Type}, side.Type, side, i.I32(1))
		}
		sides = append(sides, side)
	}
	if i.Arrayed {
		sides = append(sides, i.invoke("array_size", i.Types.I32))
	}
	return i.Resize(i.fit(sides, t.Lanes()), t, false)
}

// level reads the image operands. It returns the variant of the library's function, and the arguments that this adds.
func (i imageAccess) level(operands []*ir.Value, number *ir.Type) (variant string, args []*ir.Value) {
	if len(operands) == 0 {
		return "", nil
	}
	const harmless = spv.ImageOperandsSignExtend | spv.ImageOperandsZeroExtend | spv.ImageOperandsNontemporal
	switch mask := spv.ImageOperands(operands[0].Imm) &^ harmless; {
	case mask == 0, mask == spv.ImageOperandsLod && operands[1].IsZero():
		return "", nil
	case mask == spv.ImageOperandsLod:
		return "_lod", []*ir.Value{i.numbers(operands[1], number, 1)}
	case mask == spv.ImageOperandsGrad && number.IsFloat():
		return "_grad", []*ir.Value{i.numbers(operands[1], number, i.dimensions), i.numbers(operands[2], number, i.dimensions)}
	default:
		fault.Refuse("%s lacks the image operands %s", targetName, mask)
		return "", nil
	}
}

func (i imageAccess) position(x *ir.Value, number *ir.Type) *ir.Value {
	if i.Arrayed {
		return i.numbers(x, number, i.dimensions+1)
	}
	return i.numbers(x, number, i.dimensions)
}

// numbers converts count lanes of x to i32 or float. The library takes four in place of three.
func (i imageAccess) numbers(x *ir.Value, number *ir.Type, count int) *ir.Value {
	switch t, isInt := i.Types.Like(x.Type, number), x.Type.Scalar().IsInt(); {
	case isInt && number.IsInt():
		x = i.Resize(x, t, true)
	case isInt:
		x = i.Cast(ir.OpSIToFP, x, t)
	case x.Type != t:
		fault.Refuse("%s cannot take %s as a coordinate or level of this image access", targetName, x.Type)
	}
	if count == 3 {
		count = 4
	}
	return i.fit(i.lanes(x), count)
}

func (i imageAccess) lanes(x *ir.Value) []*ir.Value {
	if !x.Type.IsVector() {
		return []*ir.Value{x}
	}
	lanes := make([]*ir.Value, x.Type.Len)
	for lane := range lanes {
		lanes[lane] = i.Extract(x, lane)
	}
	return lanes
}

// fit makes a scalar or a vector of count lanes: it drops the spare ones, and adds zeros for the missing.
func (i imageAccess) fit(lanes []*ir.Value, count int) *ir.Value {
	for len(lanes) < count {
		lanes = append(lanes, ir.Null(lanes[0].Type))
	}
	if count == 1 {
		return lanes[0]
	}
	return i.Compose(i.Types.Vector(lanes[0].Type, count), lanes[:count]...)
}

// texelType returns the type in which the library passes a texel, and what its functions' names have for that.
func (i imageAccess) texelType(own *ir.Type) (t *ir.Type, precision string) {
	switch scalar := own.Scalar(); {
	case scalar == i.Types.Half && !i.Depth:
		return i.Types.Vector(scalar, 4), "h"
	case scalar.Bits != 32:
		fault.Refuse("%s cannot read or write this image as %s", targetName, own)
	case i.Depth:
		return i.Types.Float, ""
	}
	return i.Types.Vector(i.Types.Float, 4), ""
}

// asTexel converts between the types of a texel. Integers travel as the bits of floats.
func (i imageAccess) asTexel(x *ir.Value, t *ir.Type) *ir.Value {
	return i.Cast(ir.OpBitcast, i.fit(i.lanes(x), t.Lanes()), t)
}
