package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// dimension is a work-item query. OpenCL C defines it for any dimension, and SPIR-V's variable has three.
type dimension struct {
	operands
	beyond int64 // the answer from the fourth dimension on
}

func (d dimension) raise(c *call) *ir.Value {
	which, beyond := c.args[0], ir.Int(c.source.Type, d.beyond)
	read := func(which *ir.Value) *ir.Value {
		c.args[0] = which
		return d.operands.raise(c)
	}
	if which.Op != ir.OpConstInt {
		exists := c.CompareInt(ir.IntULT, which, 3)
		return c.Select(exists, read(c.Select(exists, which, ir.Null(which.Type))), beyond)
	} else if which.Imm < 3 {
		return read(which)
	}
	return beyond
}

// formatted is printf, whose arguments after the first pass as they are.
type formatted struct{ operands }

func (r *row) isVariadic() bool {
	_, ok := r.via.(formatted)
	return ok
}

func (formatted) raise(c *call) *ir.Value {
	return c.emit(c.does.pick(mangling.Void), c.source.Type, c.source.CallArgs()...)
}

func (formatted) fit(c *call, v *ir.Value) bool {
	return len(v.Args) > 0 && v.Args[0].Type == c.Types.Pointer(ir.SpaceConstant) &&
		c.bind([]actual{{Type: v.Args[0].Type}}, actual{Type: v.Type})
}

func (formatted) lower(c *call, v *ir.Value) *ir.Value {
	c.args[0] = v.Args[0]
	return c.invoke(v.Args[1:]...)
}

// plainStore is atomic_init, which is not atomic.
type plainStore struct{ oneWay }

func (plainStore) raise(c *call) *ir.Value { return c.Store(c.args[1], c.args[0], 0) }

// compareExchange is C11's: it takes the expected value in memory, writes there what it found if that differs, and
// returns whether it stored. SPIR-V's takes the value, returns what it found, and knows only integers.
type compareExchange struct{ operands }

// The positions of the values in the instruction, and of the expected one in the call.
const (
	desiredOperand, expectedOperand = 4, 5
	expectedParam                   = 1
)

func (x compareExchange) raise(c *call) *ir.Value {
	bits, address := c.valueType(unsignedElem), c.args[expectedParam]
	args := x.encode(c)
	expected := c.Cast(ir.OpBitcast, c.Load(c.valueType(elem), address, 0), bits)
	args[desiredOperand], args[expectedOperand] = c.Cast(ir.OpBitcast, args[desiredOperand], bits), expected
	found := c.emit(c.does.pick(c.elemKind()), bits, args...)
	// After a success the memory may belong to another work-item, as in a lock-free list.
	c.If(c.Compare(ir.IntNE, found, expected), func() { c.Store(c.Cast(ir.OpBitcast, found, c.valueType(elem)), address, 0) })
	return c.Compare(ir.IntEQ, found, expected)
}

func (x compareExchange) fit(c *call, v *ir.Value) bool {
	if !x.fitOperands(c, v, nil) || v.Type != v.Args[desiredOperand].Type || v.Type != v.Args[expectedOperand].Type {
		return false
	}
	if ir.Space(c.spaces[0]) == ir.SpaceGeneric {
		c.spaces[expectedParam] = c.spaces[0]
	}
	return true
}

func (x compareExchange) lower(c *call, v *ir.Value) *ir.Value {
	x.decode(c, v)
	address := c.spill(v.Args[expectedOperand])
	c.pass(expectedParam, address)
	c.args[expectedParam+1] = v.Args[desiredOperand]
	c.invoke()
	return c.Load(v.Type, address, 0)
}

// conversion is convert_*, whose instruction depends on the types on both sides.
type conversion struct{ operands }

// A side is signed, unsigned or of floating point.
type side uint8

const (
	signedSide side = iota
	unsignedSide
	floatSide
)

func sideOf(kind mangling.Kind) side {
	return byKind([]side{signedSide, unsignedSide, floatSide}, kind)
}

// conversions has, by the side converted from and then to, the instruction that may round or saturate.
var conversions = [3][3]spv.Op{
	signedSide:   {spv.OpSConvert, spv.OpSatConvertSToU, spv.OpConvertSToF},
	unsignedSide: {spv.OpSatConvertUToS, spv.OpUConvert, spv.OpConvertUToF},
	floatSide:    {spv.OpConvertFToS, spv.OpConvertFToU, spv.OpFConvert},
}

func (conversion) admits(c *call) bool {
	return c.values[varSaturated] == 0 || !mangling.Kind(c.values[varTarget]).IsFloat()
}

func (conversion) raise(c *call) *ir.Value {
	x, t := c.args[0], c.source.Type
	from, to := sideOf(c.elemKind()), sideOf(mangling.Kind(c.values[varTarget]))
	builtin := ir.Builtin{Op: conversions[from][to], Rounding: ir.Rounding(c.values[varRounding]), Saturated: c.values[varSaturated] != 0}
	if from != floatSide && to != floatSide && !builtin.Saturated {
		return c.Resize(x, t, from == signedSide)
	}
	return c.emit(builtin, t, x)
}

func (conversion) fit(c *call, v *ir.Value) bool {
	builtin := v.Builtin()
	for from, row := range conversions {
		for to, op := range row {
			if op != builtin.Op || len(v.Args) != 1 {
				continue
			}
			if side(from) == floatSide || side(to) == floatSide {
				c.set(varRounding, uint8(builtin.Rounding))
			} else if from != to {
				builtin.Saturated = true
			}
			if builtin.Saturated {
				c.set(varSaturated, 1)
			}
			return c.bind([]actual{{Type: v.Args[0].Type, signed: side(from) == signedSide}}, actual{Type: v.Type, signed: side(to) == signedSide}) &&
				conversions[sideOf(c.elemKind())][sideOf(mangling.Kind(c.values[varTarget]))] == op
		}
	}
	return false
}
