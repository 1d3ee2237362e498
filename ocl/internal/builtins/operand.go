package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// operands is the regular bridge: one instruction, with these operands. If nil, they are the arguments in order.
type operands []operand

// An operand says where one operand of the instruction comes from: a source, and in the low bits a number.
type operand uint32

// The sources.
const (
	argument    operand = iota << 16 // the argument at this position
	literal                          // this number
	named                            // the value of this variable, which the name says
	rounding                         // the name's rounding mode
	unitStride                       // a size_t of 1
	blockBytes                       // the size of n elements
	localID                          // the arguments from this position on, in a vector if there are several
	memoryScope                      // the scope argument, or else this scope
	legacyScope                      // all that can see the memory
	// semantics is the order argument, or else this order, on the memory that the flags or the pointer say.
	semantics
	failureSemantics // the same, with the second order argument
	barrierSemantics // the same, where OpenCL C has no choice of order

	sourceMask operand = 0xff << 16
)

const (
	arg0 = argument + iota
	arg1
	arg2
	arg3
	arg4
)

// What rows often have.
const (
	workgroup  = literal | operand(spv.ScopeWorkgroup)
	subgroup   = literal | operand(spv.ScopeSubgroup)
	namedScope = named | operand(varScope)
	namedScan  = named | operand(varScan)
	namedLanes = named | operand(varN)
)

func (o operand) source() operand { return o & sourceMask }
func (o operand) number() int     { return int(o &^ sourceMask) }

// at returns the description of an operand, and count how many there are.
func (o operands) at(i int) operand {
	if o == nil {
		return operand(i)
	}
	return o[i]
}

func (o operands) count(c *call) int {
	if o == nil {
		return len(c.sig.params())
	}
	return len(o)
}

func (operands) admits(*call) bool { return true }

func (o operands) raise(c *call) *ir.Value {
	result := c.sig.result()
	v := c.emit(c.does.pick(c.elemKind()), c.canonicalType(result, uint8(result.resultSpace())), o.encode(c)...)
	return c.fromSPIRV(result, v, c.source.Type)
}

func (o operands) fit(c *call, v *ir.Value) bool {
	return o.fitOperands(c, v, v.Type)
}

func (o operands) lower(c *call, v *ir.Value) *ir.Value {
	o.decode(c, v)
	return c.toSPIRV(c.sig.result(), c.invoke(), v.Type)
}

// encode turns c.args into operands.
func (o operands) encode(c *call) []*ir.Value {
	for i, p := range c.params() {
		if p.base() != fenceFlags {
			c.args[i] = c.toSPIRV(p, c.args[i], c.canonicalType(p, c.spaces[i]))
		}
	}
	values := make([]*ir.Value, o.count(c))
	for i := range values {
		values[i] = o.at(i).encode(c)
	}
	return values
}

// fitOperands binds c from the operands of v, and from the type of the result unless that is nil.
func (o operands) fitOperands(c *call, v *ir.Value, result *ir.Type) bool {
	if len(v.Args) != o.count(c) {
		return false
	}
	builtin := v.Builtin()
	signed := c.prefersSigned(builtin)
	var params [maxParams]actual
	for i, arg := range v.Args {
		if each := o.at(i); each.source() == argument {
			params[each.number()] = actual{arg.Type, v.Elem, signed}
		}
	}
	if !c.bind(params[:len(c.sig.params())], actual{Type: result, signed: signed}) || c.does.pick(c.elemKind()) != builtin {
		return false
	}
	for i, arg := range v.Args {
		if !o.at(i).fits(c, arg) {
			return false
		}
	}
	return true
}

// decode turns the operands of v into c.args.
func (o operands) decode(c *call, v *ir.Value) {
	for i, arg := range v.Args {
		o.at(i).decode(c, arg)
	}
	if i := c.find(roleMask, alwaysOne, 0); i >= 0 {
		c.args[i] = ir.Int(c.valueType(c.params()[i]), 1)
	}
}

func (o operand) encode(c *call) *ir.Value {
	switch o.source() {
	case argument:
		return c.args[o.number()]
	case literal:
		return c.I32(int64(o.number()))
	case named:
		return c.I32(int64(c.values[o.number()]))
	case rounding:
		return c.I32(int64(ir.Rounding(c.values[varRounding]).Mode()))
	case unitStride:
		return ir.Int(c.module.SizeType(), 1)
	case blockBytes:
		return c.I32(int64(c.elemKind().Bits()/8) * int64(max(c.values[varN], 1)))
	case localID:
		ids := c.args[o.number():c.paramCount]
		if len(ids) == 1 {
			return ids[0]
		}
		return c.Compose(c.Types.Vector(ids[0].Type, len(ids)), ids...)
	case memoryScope, legacyScope:
		return o.encodeScope(c)
	}
	return o.encodeSemantics(c)
}

func (o operand) fits(c *call, v *ir.Value) bool {
	small := v.Op == ir.OpConstInt && v.Type.Bits <= 64 && v.Imm < 255
	switch o.source() {
	case argument:
		return true
	case literal:
		return v.IsInt(uint64(o.number()))
	case named:
		return small && c.set(variable(o.number()), uint8(v.Imm))
	case rounding:
		return small && c.set(varRounding, uint8(ir.RoundingOf(spv.FPRoundingMode(v.Imm))))
	case unitStride:
		return v.IsInt(1)
	case blockBytes:
		unit := uint64(c.elemKind().Bits() / 8)
		return small && v.Imm > 0 && v.Imm%unit == 0 && (v.Imm == unit || c.set(varN, uint8(v.Imm/unit)))
	case localID:
		return v.Type.Scalar().IsInt() && v.Type.Lanes() == len(c.params())-o.number()
	case memoryScope, legacyScope:
		return o.fitsScope(c, v)
	}
	return o.fitsSemantics(c, v)
}

func (o operand) decode(c *call, v *ir.Value) {
	switch o.source() {
	case argument:
		c.pass(o.number(), v)
	case localID:
		if !v.Type.IsVector() {
			c.pass(o.number(), v)
			return
		}
		for lane := range v.Type.Lanes() {
			c.pass(o.number()+lane, c.Extract(v, lane))
		}
	case memoryScope:
		o.decodeScope(c, v)
	case semantics, failureSemantics, barrierSemantics:
		o.decodeSemantics(c, v)
	}
}

// pass makes an operand the argument at a position.
func (c *call) pass(position int, v *ir.Value) {
	p := c.params()[position]
	c.args[position] = c.fromSPIRV(p, v, c.declaredType(p, c.spaces[position]))
}

// The first of OpenCL's channel orders and of its channel types, each of which SPIR-V numbers 0.
const (
	clkR         = 0x10B0
	clkSnormInt8 = 0x10D0
)

// toSPIRV turns an argument into an operand, or a call's result into an instruction's.
func (c *call) toSPIRV(p param, x *ir.Value, want *ir.Type) *ir.Value {
	switch p.role() {
	case truth:
		return c.CompareInt(ir.IntNE, x, 0)
	case signBit:
		return c.CompareInt(ir.IntSLT, x, 0)
	case channelOrder:
		return c.BinaryInt(ir.OpSub, x, clkR)
	case channelType:
		return c.BinaryInt(ir.OpSub, x, clkSnormInt8)
	case constantOnly:
		if x.Op != ir.OpConstInt {
			fault.Reject("the last argument of %s must be a constant", c.describe())
		}
	}
	if p.base() == fenceFlags {
		return c.storageOfFlags(x)
	}
	return c.adapt(p, x, want)
}

// fromSPIRV is the inverse of [call.toSPIRV].
func (c *call) fromSPIRV(p param, x *ir.Value, want *ir.Type) *ir.Value {
	switch p.role() {
	case truth:
		return c.Resize(x, want, want.IsVector())
	case signBit:
		return c.Resize(x, want, true)
	case channelOrder:
		return c.BinaryInt(ir.OpAdd, x, clkR)
	case channelType:
		return c.BinaryInt(ir.OpAdd, x, clkSnormInt8)
	}
	if p.base() == fenceFlags {
		return c.flagsOfStorage(x)
	}
	return c.adapt(p, x, want)
}

// adapt does what is the same in both directions.
func (c *call) adapt(p param, x *ir.Value, want *ir.Type) *ir.Value {
	switch {
	case p.is(pointer):
		return c.Cast(ir.OpAddrSpaceCast, x, want)
	case p.role() == widened:
		return c.Widen(x, want)
	case p.role() == anyWidth:
		return c.Resize(x, want, false)
	case p.role() == negated:
		return c.Emit(ir.OpFNeg, want, x)
	}
	return x
}

// oneWay is embedded by the bridge of a row that has no operation, which the way back never meets.
type oneWay struct{ operands }

// comparison is a builtin that is an fcmp.
type comparison struct {
	oneWay
	predicate ir.Predicate
}

func (b comparison) raise(c *call) *ir.Value {
	return c.fromSPIRV(c.sig.result(), c.Compare(b.predicate, c.args[0], c.args[1]), c.source.Type)
}

// product is the dot product of scalars.
type product struct{ oneWay }

func (product) raise(c *call) *ir.Value { return c.inherit(c.Binary(ir.OpFMul, c.args[0], c.args[1])) }

// identity is a builtin whose whole meaning is in the roles of its parameter and its result.
type identity struct{ oneWay }

func (b identity) raise(c *call) *ir.Value {
	return c.fromSPIRV(c.sig.result(), b.encode(c)[0], c.source.Type)
}
