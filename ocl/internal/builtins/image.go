package builtins

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func isOpenCLImage(t *ir.Type) bool {
	shape, ok := t.Image()
	if !ok || !t.Is(ir.ImageType) || shape.Access > spv.AccessQualifierReadWrite {
		return false
	}
	plain := !shape.Depth && !shape.Multisampled
	return shape.Dim == spv.Dim2D || shape.Dim == spv.Dim1D && plain ||
		(shape.Dim == spv.Dim3D || shape.Dim == spv.DimBuffer) && plain && !shape.Arrayed
}

func mangledImage(t *ir.Type) string {
	shape, _ := t.Image()
	return "ocl_" + handles.Shape(t) + handles.Access[shape.Access].Suffix
}

// shape describes the bound image, and returns how many dimensions it has without and with that of an array.
func (c *call) shape() (shape ir.Image, plane, whole int) {
	if c.image != nil {
		shape, _ = c.image.Image()
	}
	if plane = int(shape.Dim) + 1; shape.Dim == spv.DimBuffer {
		plane = 1
	}
	if shape.Arrayed {
		return shape, plane, plane + 1
	}
	return shape, plane, plane
}

// paddedLanes is the length of the vector in which OpenCL C holds 1, 2 or 3 coordinates.
var paddedLanes = [...]int{1: 0, 2: 2, 3: 4}

func (c *call) imageNumber(base param) (mangling.Kind, int) {
	switch shape, plane, whole := c.shape(); {
	case base == intCoord:
		return mangling.Int, paddedLanes[whole]
	case base == floatCoord:
		return mangling.Float, paddedLanes[whole]
	case base == gradient:
		return mangling.Float, paddedLanes[plane]
	case shape.Depth:
		return c.elemKind(), 0
	}
	return c.elemKind(), 4
}

// vectorOf returns a vector type, or the scalar if there is one lane.
func (c *call) vectorOf(scalar *ir.Type, lanes int) *ir.Type {
	if lanes == 1 {
		return scalar
	}
	return c.Types.Vector(scalar, lanes)
}

// relane returns the first lanes of x, and zeros if it has too few.
func (c *call) relane(x *ir.Value, lanes int) *ir.Value {
	switch {
	case x.Type.Lanes() == lanes:
		return x
	case lanes == 1:
		return c.Extract(x, 0)
	case !x.Type.IsVector():
		return c.Insert(ir.Null(c.Types.Vector(x.Type, lanes)), x, 0)
	}
	mask := make([]int, lanes)
	for i := range mask {
		mask[i] = min(i, x.Type.Lanes())
	}
	return c.Shuffle(x, ir.Null(x.Type), mask)
}

func isSampledImage(v *ir.Value) bool {
	return v.Builtin().Op == spv.OpSampledImage && len(v.Args) == 2
}

// texelAccess is a read or a write. SPIR-V joins the image and the sampler first, and puts what is optional last, after
// a mask that says what is there and whether integer texels are signed.
type texelAccess struct{}

// texelLayout has the positions of a row's parameters, with -1 for those that it lacks.
type texelLayout struct{ sampler, coordinate, texel, level, gradient, sample int }

func (c *call) texelLayout() texelLayout {
	at := texelLayout{sampler: c.find(baseMask, sampler, 0), coordinate: 1, texel: c.find(baseMask, texel, 0),
		level: c.find(roleMask, level, 0), gradient: c.find(baseMask, gradient, 0), sample: c.find(roleMask, sample, 0)}
	if at.sampler >= 0 {
		at.coordinate++
	}
	return at
}

// extras returns the mask of the parameters that follow it, and their positions in its order.
func (at texelLayout) extras() (spv.ImageOperands, []int) {
	switch {
	case at.level >= 0:
		return spv.ImageOperandsLod, []int{at.level}
	case at.gradient >= 0:
		return spv.ImageOperandsGrad, []int{at.gradient, at.gradient + 1}
	case at.sample >= 0:
		return spv.ImageOperandsSample, []int{at.sample}
	}
	return 0, nil
}

// maskOperand returns where the instruction has its mask.
func (at texelLayout) maskOperand() int {
	if at.texel >= 0 {
		return 3
	}
	return 2
}

func (texelAccess) admits(c *call) bool {
	shape, _, _ := c.shape()
	at := c.texelLayout()
	return shape.Multisampled == (at.sample >= 0) && (!shape.Depth || c.elemKind() == mangling.Float) &&
		(shape.Dim != spv.DimBuffer || at.sampler < 0 && at.level < 0)
}

func (texelAccess) raise(c *call) *ir.Value {
	at, result := c.texelLayout(), c.source.Type
	args := []*ir.Value{c.args[0], c.args[at.coordinate]}
	if at.texel >= 0 {
		args = append(args, c.args[at.texel])
	}
	mask, positions := at.extras()
	var extras []*ir.Value
	for _, i := range positions {
		if _, plane, _ := c.shape(); mask == spv.ImageOperandsGrad {
			c.args[i] = c.relane(c.args[i], plane)
		}
		extras = append(extras, c.args[i])
	}
	if at.sampler >= 0 {
		args[0] = c.Builtin(ir.Core(spv.OpSampledImage), c.Types.SampledImage(c.image), c.args[0], c.args[at.sampler])
		if result = c.Types.Vector(result.Scalar(), 4); mask == 0 {
			mask, extras = spv.ImageOperandsLod, []*ir.Value{ir.Null(c.Types.Float)}
		}
	}
	mask |= byKind([]spv.ImageOperands{spv.ImageOperandsSignExtend, spv.ImageOperandsZeroExtend, 0}, c.elemKind())
	if mask != 0 {
		args = append(append(args, c.I32(int64(mask))), extras...)
	}
	return c.relane(c.emit(c.does.pick(c.elemKind()), result, args...), c.source.Type.Lanes())
}

// texelOperands returns the operands of v by the position of their parameters, and its mask. It fails if v has others.
func (c *call) texelOperands(v *ir.Value) (args [maxParams]*ir.Value, mask spv.ImageOperands, ok bool) {
	at := c.texelLayout()
	if len(v.Args) < at.maskOperand() || at.sampler >= 0 && !isSampledImage(v.Args[0]) {
		return args, 0, false
	}
	args[0], args[at.coordinate] = v.Args[0], v.Args[1]
	if at.sampler >= 0 {
		copy(args[:], v.Args[0].Args)
	} else if at.texel >= 0 {
		args[at.texel] = v.Args[2]
	}
	extras := v.Args[at.maskOperand():]
	if len(extras) > 0 {
		mask, extras = spv.ImageOperands(extras[0].Imm), extras[1:]
	}
	have := mask &^ (spv.ImageOperandsSignExtend | spv.ImageOperandsZeroExtend | spv.ImageOperandsNontemporal)
	want, positions := at.extras()
	if want == 0 && have == spv.ImageOperandsLod && len(extras) == 1 && extras[0].IsZero() {
		return args, mask, true
	} else if have != want || len(extras) != len(positions) {
		return args, 0, false
	}
	for i, position := range positions {
		args[position] = extras[i]
	}
	return args, mask, true
}

func (texelAccess) fit(c *call, v *ir.Value) bool {
	c.paramCount = uint8(len(c.sig.params()))
	args, mask, ok := c.texelOperands(v)
	if !ok {
		return false
	}
	data := v.Type
	if at := c.texelLayout(); at.texel >= 0 {
		data = args[at.texel].Type
	}
	c.set(varElem, uint8(kindOf(data.Scalar(), mask&spv.ImageOperandsZeroExtend == 0)))
	params := [maxParams]actual{{Type: args[0].Type}}
	if !c.bind(params[:c.paramCount], actual{}) {
		return false
	}
	for i, p := range c.params() {
		if args[i].Type.Scalar() != c.valueType(p).Scalar() { // lengths may differ
			return false
		}
	}
	return true
}

func (texelAccess) lower(c *call, v *ir.Value) *ir.Value {
	c.args, _, _ = c.texelOperands(v)
	for i, p := range c.params() {
		c.args[i] = c.relane(c.args[i], c.valueType(p).Lanes())
	}
	return c.relane(c.invoke(), v.Type.Lanes())
}

// imageSize is a query for a part of what SPIR-V gives at once: each dimension, and then the number of layers.
type imageSize struct {
	part sizePart
}

type sizePart int

const (
	width sizePart = iota
	height
	depth
	layers
	extent // every dimension, but not the layers
)

func (s imageSize) admits(c *call) bool {
	switch shape, plane, _ := c.shape(); s.part {
	case layers:
		return shape.Arrayed
	case extent:
		return plane > 1 && int(c.values[varN]) == paddedLanes[plane]
	default:
		return int(s.part) < plane
	}
}

func (s imageSize) raise(c *call) *ir.Value {
	shape, plane, whole := c.shape()
	op, args := spv.OpImageQuerySizeLod, []*ir.Value{c.args[0], c.I32(0)}
	if shape.Dim == spv.DimBuffer || shape.Multisampled { // these have no levels
		op, args = spv.OpImageQuerySize, args[:1]
	}
	all := c.emit(ir.Core(op), c.vectorOf(c.Types.I32, whole), args...)
	switch {
	case s.part == extent:
		return c.relane(all, paddedLanes[plane])
	case s.part == layers:
		return c.Resize(c.Extract(all, plane), c.source.Type, false)
	case whole == 1:
		return all
	}
	return c.Extract(all, int(s.part))
}

// fit holds for the row of the width alone, whose lower also calls the other rows.
func (s imageSize) fit(c *call, v *ir.Value) bool {
	if s.part != width || len(v.Args) == 0 || !c.bind([]actual{{Type: v.Args[0].Type}}, actual{}) {
		return false
	}
	_, _, whole := c.shape()
	return v.Type.Scalar().IsInt() && v.Type.Lanes() == whole && (len(v.Args) == 1 || v.Args[1].Type.IsInt())
}

func (imageSize) lower(c *call, v *ir.Value) *ir.Value {
	_, plane, whole := c.shape()
	rows, parts := c.lowerer.rowsFor(v.Builtin()), make([]*ir.Value, whole)
	c.args[0] = v.Args[0]
	for i := range parts {
		if c.entry = rows[i]; i == plane {
			c.entry = rows[layers]
		}
		if c.callee = c.declare(); c.callee == nil {
			fault.Refuse("the module has a function of its own under the name of the builtin %s: rename it", c.name)
		}
		part := c.invoke()
		if len(v.Args) > 1 && !v.Args[1].IsZero() && i < plane { // each level halves the last, down to 1
			part = c.Binary(ir.OpLShr, part, c.Resize(v.Args[1], part.Type, false))
			part = c.Select(c.CompareInt(ir.IntEQ, part, 0), c.I32(1), part)
		}
		parts[i] = c.Resize(part, v.Type.Scalar(), false)
	}
	if whole == 1 {
		return parts[0]
	}
	return c.Compose(v.Type, parts...)
}

// samplerConstant is a sampler's initializer. OpenCL C packs into one number what SPIR-V has as three.
type samplerConstant struct{ operands }

// CLK_NORMALIZED_COORDS_TRUE, the CLK_ADDRESS_ bits, CLK_FILTER_NEAREST and CLK_FILTER_LINEAR.
const (
	clkNormalized = 1
	clkAddressing = 0xe
	clkNearest    = 0x10
	clkLinear     = 0x20

	lastAddressing = uint64(spv.SamplerAddressingModeRepeatMirrored)
)

func (samplerConstant) raise(c *call) *ir.Value {
	constant := func(bits uint64) *ir.Value {
		return c.emit(ir.Core(spv.OpConstantSampler), c.source.Type,
			c.I32(int64(bits&clkAddressing>>1)), c.I32(int64(bits&clkNormalized)), c.I32(int64(bits&clkLinear/clkLinear)))
	}
	bits := c.args[0]
	if bits.Op == ir.OpConstInt {
		if bits.Imm&clkAddressing>>1 > lastAddressing {
			fault.Reject("the sampler %#x has no valid addressing mode: use one CLK_ADDRESS_ constant", bits.Imm)
		}
		return constant(bits.Imm)
	}
	// An optimizer has merged several initializers, so choose among all that there are.
	bits, result := c.BinaryInt(ir.OpAnd, bits, clkNormalized|clkAddressing|clkLinear), constant(0)
	for each := uint64(1); each < 2*clkLinear; each++ {
		if each&clkNearest == 0 && each&clkAddressing>>1 <= lastAddressing {
			result = c.Select(c.CompareInt(ir.IntEQ, bits, int64(each)), constant(each), result)
		}
	}
	return result
}

func (samplerConstant) fit(c *call, v *ir.Value) bool {
	return len(v.Args) == 3 && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op != ir.OpConstInt }) &&
		c.bind(make([]actual, 1), actual{Type: v.Type})
}

func (samplerConstant) lower(c *call, v *ir.Value) *ir.Value {
	c.args[0] = c.I32(int64(v.Args[0].Imm<<1&clkAddressing | min(v.Args[1].Imm, clkNormalized) | clkNearest<<min(v.Args[2].Imm, 1)))
	return c.invoke()
}
