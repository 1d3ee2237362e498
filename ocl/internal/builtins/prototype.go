package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A sig is a prototype: the result, then the parameters.
type sig []param

const maxParams = 10

func (s sig) result() param   { return s[0] }
func (s sig) params() []param { return s[1:] }

// A param describes a parameter or a result: a base type, a length, a role and flags, joined with |.
type param uint64

// The base types. The first ones are mangling's kinds.
const (
	void    = param(mangling.Void)
	boolean = param(mangling.Bool)
	s8      = param(mangling.Char)
	u8      = param(mangling.UChar)
	s16     = param(mangling.Short)
	u16     = param(mangling.UShort)
	s32     = param(mangling.Int)
	u32     = param(mangling.UInt)
	u64     = param(mangling.ULong)
	half    = param(mangling.Half)
	float   = param(mangling.Float)
)

const (
	elem         param = iota + param(mangling.Other) + 1 // the element type, which the row's class limits
	signedElem                                            // the signed integer that is as wide as elem
	unsignedElem                                          //
	wideElem                                              // twice as wide as elem
	relation                                              // int for a scalar, else signedElem
	target                                                // the type in a conversion's name
	sizeT
	fenceFlags
	order
	scope
	image
	texel    // four of elem, or one for a depth image
	intCoord // as long as the image needs
	floatCoord
	gradient
	ndrange
	sampler // this and the next four are in the order of [handles.Plain]
	event
	clkEvent
	queue
	reserveID
	readPipe
	writePipe

	baseMask param = 0xff
)

// The lengths. With none, a param is a scalar.
const (
	x2 param = 2 << lanesShift
	x3 param = 3 << lanesShift
	x4 param = 4 << lanesShift
	xN param = 0xfe << lanesShift // the row's length, which may be that of a scalar
	xM param = 0xff << lanesShift // a second length

	lanesShift       = 8
	lanesMask  param = 0xff << lanesShift
)

// The roles, which say how a value differs in SPIR-V. See [call.toSPIRV] and [call.fromSPIRV].
const (
	widened      param = (iota + 1) << 16 // a scalar stands for a vector that has it in every lane
	truth                                 // a bool; true is 1 in a scalar and -1 in a vector
	signBit                               // a bool, which is the highest bit
	negated                               //
	anyWidth                              // an unsigned number that may have another width
	constantOnly                          //
	alwaysOne                             // has no operand
	channelOrder                          // counted from 0, not from CLK_R
	channelType                           // counted from 0, not from CLK_SNORM_INT8
	level                                 // an image's level of detail
	sample                                // the sample of a multisampled image

	roleMask param = 0xff << 16
)

// The flags.
const (
	optional  param = 1 << (iota + 24) // may be left out, with all that follow; never is on the way back
	anySign                            // an elem whose sign need not be the others'
	exactSign                          // its sign tells overloads apart; that of other fixed types is not checked
	pointer                            // points to what the rest describes, in any address space unless one is named
	isConst
	isVolatile
	isAtomic
	genericIn20 // OpenCL C 2.0 declares it for the generic address space only
	inPrivate
	inGlobal
	inConstant
	inLocal
	inGeneric

	spacesMask = inPrivate | inGlobal | inConstant | inLocal | inGeneric
)

// What prototypes often have.
const (
	gen   = elem | xN
	sgen  = signedElem | xN
	ugen  = unsignedElem | xN
	intN  = s32 | xN
	size  = sizeT | anyWidth
	index = u32 | anyWidth
	test  = s32 | truth
	raw   = void | pointer | inGeneric
)

func (p param) base() param         { return p & baseMask }
func (p param) role() param         { return p & roleMask }
func (p param) is(flags param) bool { return p&flags != 0 }

func (p param) isPlainHandle() bool { return sampler <= p.base() && p.base() <= reserveID }

// A variable is something in which the overloads of a row differ.
type variable uint8

const (
	varElem   variable = iota // a mangling.Kind
	varTarget                 // a mangling.Kind
	varN                      // lanes, or 0 for a scalar
	varM
	varRounding
	varSaturated
	varScope
	varScan
	varSpelling // which of two names that mean the same
	variableCount
)

// A binding picks one overload of a row.
type binding struct {
	values     [variableCount]uint8
	known      uint16
	paramCount uint8
	spaces     [maxParams]uint8 // of the pointer parameters
	image      *ir.Type
}

// set binds a variable, and reports whether it had no other value.
func (b *binding) set(v variable, value uint8) bool {
	if b.known&(1<<v) == 0 {
		b.values[v], b.known = value, b.known|1<<v
	}
	return b.values[v] == value
}

func (b *binding) elemKind() mangling.Kind { return mangling.Kind(b.values[varElem]) }

func (c *call) params() []param { return c.sig.params()[:c.paramCount] }

// find returns the position of the first parameter, from start on, that has these bits under mask, or -1.
func (c *call) find(mask, bits param, start int) int {
	for i := start; i < len(c.params()); i++ {
		if c.params()[i]&mask == bits {
			return i
		}
	}
	return -1
}

// An actual is what a declaration or an instruction has in the place of a param.
type actual struct {
	*ir.Type          // nil if nothing is there to check
	pointee  *ir.Type // nil if unknown
	signed   bool
}

// bind learns the variables from the parameters and the result, and reports whether these then are one of the row's
// overloads.
func (c *call) bind(params []actual, result actual) bool {
	c.paramCount = uint8(len(params))
	for i, each := range params {
		c.learn(c.params()[i], each)
	}
	c.learn(c.sig.result(), result)
	if !c.types.hasKind(c.elemKind()) || !c.types.hasLanes(c.values[varN]) ||
		c.known&(1<<varM) != 0 && !c.types.hasLanes(c.values[varM]) {
		return false
	}
	for i, each := range params {
		if !c.agrees(c.params()[i], each) {
			return false
		} else if each.Type != nil && each.IsPointer() {
			space, _ := c.place(c.params()[i], each.Space)
			c.spaces[i] = uint8(space)
		}
	}
	return c.agrees(c.sig.result(), result) && c.bridge().admits(c)
}

func (c *call) learn(p param, a actual) {
	t := a.Type
	if t != nil && p.is(pointer) {
		t = a.pointee
	}
	if t == nil {
		return
	}
	switch kind := kindOf(t.Scalar(), a.signed); {
	case p.base() == elem && p.role() == signBit && c.lowerer != nil:
		c.set(varElem, uint8(mangling.Char))
	case p.base() == elem:
		c.set(varElem, uint8(kind))
	case p.base() == target:
		c.set(varTarget, uint8(kind))
	case p.base() == image && isOpenCLImage(t):
		c.image = t
	}
	var lanes uint8
	if t.IsVector() {
		lanes = uint8(min(t.Len, 255))
	}
	if p&lanesMask == xM {
		c.set(varM, lanes)
	} else if p&lanesMask == xN && (lanes > 0 || p.role() != widened) {
		c.set(varN, lanes)
	}
}

func (c *call) agrees(p param, a actual) bool {
	switch {
	case a.Type == nil:
		return true
	case p.is(pointer):
		_, ok := c.place(p, a.Space)
		return a.IsPointer() && ok && (a.pointee == nil || !p.isData() || a.pointee == c.valueType(p))
	case p.role() == anyWidth:
		return a.IsInt() && a.Bits >= 8 && a.Bits <= 64
	}
	want := c.valueType(p)
	if c.lowerer != nil {
		want = c.canonicalType(p, 0)
	} else if p.role() == truth && a.IsBool() { // as C++ declares it
		return want != nil && !want.IsVector()
	}
	return want != nil && (a.Type == want || p.role() == widened && a.Type == want.Scalar())
}

// isData reports whether p points to what the instruction's Elem is.
func (p param) isData() bool { return p.is(pointer) && p.base() != void && p.base() < image }

// place returns the address space in which a pointer is passed, and whether it can be.
func (c *call) place(p param, space ir.Space) (ir.Space, bool) {
	if space == ir.SpaceDevice || space == ir.SpaceHost {
		space = ir.SpaceGlobal
	}
	if space > ir.SpaceGeneric || space == ir.SpaceConstant && !p.is(isConst) {
		return 0, false
	}
	back := c.lowerer != nil
	if back && p.is(genericIn20) && (c.lowerer.since20 || space == ir.SpacePrivate && p.is(isAtomic)) {
		return ir.SpaceGeneric, true
	} else if !p.is(spacesMask) || p.is(inPrivate<<space) {
		return space, true
	}
	return ir.SpaceGeneric, p.is(inGeneric) && space != ir.SpaceConstant
}

// resultSpace returns the address space of a result that is a pointer.
func (p param) resultSpace() ir.Space {
	space := ir.SpacePrivate
	for space < ir.SpaceGeneric && !p.is(inPrivate<<space) {
		space++
	}
	return space
}

func kindOf(t *ir.Type, signed bool) mangling.Kind {
	switch {
	case t.IsInt():
		return mangling.Integer(t.Bits, signed)
	case t.IsFloat() && !t.Brain && t.Bits == 16:
		return mangling.Half
	case t.IsFloat() && t.Bits == 32:
		return mangling.Float
	case t.IsFloat() && t.Bits == 64:
		return mangling.Double
	}
	return mangling.Other
}

// number returns the kind and the lanes of p, or of what it points to. The kind is Named for what is no number.
func (c *call) number(p param) (mangling.Kind, int) {
	lanes := int(p & lanesMask >> lanesShift)
	switch p & lanesMask {
	case xN:
		lanes = int(c.values[varN])
	case xM:
		lanes = int(c.values[varM])
	}
	switch kind := c.elemKind(); p.base() {
	case elem:
		return kind, lanes
	case signedElem, unsignedElem:
		return mangling.Integer(kind.Bits(), p.base() == signedElem), lanes
	case wideElem:
		return mangling.Integer(2*kind.Bits(), kind.IsSigned()), lanes
	case relation:
		if lanes == 0 {
			return mangling.Int, 0
		}
		return mangling.Integer(kind.Bits(), true), lanes
	case target:
		return mangling.Kind(c.values[varTarget]), lanes
	case sizeT:
		return mangling.Integer(c.module.Layout.PointerBits, false), lanes
	case fenceFlags, order, scope:
		return mangling.UInt, 0
	case texel, intCoord, floatCoord, gradient:
		return c.imageNumber(p.base())
	}
	return mangling.Kind(min(p.base(), param(mangling.Named))), lanes
}

// numberType returns the IR for a scalar or a vector, and nil if kind is neither a number nor void.
func numberType(types *ir.Types, kind mangling.Kind, lanes int) *ir.Type {
	var t *ir.Type
	switch {
	case kind == mangling.Void:
		return types.Void
	case kind.Bits() == 0 || kind == mangling.BFloat:
		return nil
	case kind.IsFloat():
		t = types.FloatOf(kind.Bits())
	default:
		t = types.Int(kind.Bits())
	}
	if lanes > 0 {
		return types.Vector(t, lanes)
	}
	return t
}

// valueType returns the IR for p, or for what it points to; nil if the binding gives it none.
func (c *call) valueType(p param) *ir.Type {
	types := c.module.Types
	switch p.base() {
	case image:
		return c.image
	case readPipe:
		return types.Pipe(spv.AccessQualifierReadOnly)
	case writePipe:
		return types.Pipe(spv.AccessQualifierWriteOnly)
	case ndrange:
		sizes := types.Array(c.module.SizeType(), 3)
		return types.Struct(false, types.I32, sizes, sizes, sizes)
	}
	if p.isPlainHandle() {
		return types.Handle(handles.Plain[p.base()-sampler].Target)
	}
	kind, lanes := c.number(p)
	return numberType(types, kind, lanes)
}

// declaredType returns the type that p has in a declaration.
func (c *call) declaredType(p param, space uint8) *ir.Type {
	if p.is(pointer) {
		return c.module.Types.Pointer(ir.Space(space))
	}
	return c.valueType(p)
}

// canonicalType returns the type that p has in an instruction.
func (c *call) canonicalType(p param, space uint8) *ir.Type {
	t := c.declaredType(p, space)
	if t != nil && (p.role() == truth || p.role() == signBit) {
		return c.module.Types.Like(t, c.module.Types.I1)
	}
	return t
}

// mangledType returns the type that p has in a name.
func (c *call) mangledType(p param, space uint8) mangling.Type {
	t := mangling.Type{Kind: mangling.Named}
	if p.isPlainHandle() {
		t.Name = handles.Plain[p.base()-sampler].Mangled
	} else if p.base() == order {
		t.Name = "memory_order"
	} else if p.base() == scope {
		t.Name = "memory_scope"
	} else if p.base() == image {
		t.Name = mangledImage(c.image)
	} else {
		t.Kind, t.Lanes = c.number(p)
	}
	t.Pointer, t.Space = p.is(pointer), uint32(space)
	t.Atomic, t.Const, t.Volatile = p.is(isAtomic), p.is(isConst), p.is(isVolatile)
	return t
}
