package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Dimension reads one component of a built-in variable that has three, as a size_t.
func (e *Expander) Dimension(variable spv.BuiltIn, dimension int) *ir.Value {
	return e.Builtin(ir.Variable(variable), e.Func.Module.SizeType(), e.I32(int64(dimension)))
}

// Variable reads a scalar built-in variable as an i32.
func (e *Expander) Variable(variable spv.BuiltIn) *ir.Value {
	return e.Builtin(ir.Variable(variable), e.Types.I32)
}

func (e *Expander) variable(v *ir.Value) *ir.Value {
	if v.Builtin().Op != spv.OpLoad {
		return nil
	}
	var value *ir.Value
	switch variable := v.Builtin().Variable; {
	case ir.IsSubgroupMask(variable):
		return e.toBallot(v.Type, e.laneMask(variable))
	case !ir.HasDimensions(variable):
		value = e.scalarVariable(variable)
	case v.Args[0].Op == ir.OpConstInt && v.Args[0].Imm <= 2:
		value = e.derivedDimension(variable, int(v.Args[0].Imm))
	default:
		value = e.Dimension(variable, 2)
		for dimension := range 2 {
			value = e.Select(e.CompareInt(ir.IntEQ, v.Args[0], int64(dimension)), e.Dimension(variable, dimension), value)
		}
	}
	if value == nil {
		return nil
	}
	return e.Resize(value, v.Type, false)
}

// derivedDimension takes work-groups to be uniform. A target that has others lowers the two sizes itself.
func (e *Expander) derivedDimension(variable spv.BuiltIn, dimension int) *ir.Value {
	read := func(variable spv.BuiltIn) *ir.Value { return e.Dimension(variable, dimension) }
	switch variable {
	case spv.BuiltInEnqueuedWorkgroupSize:
		return read(spv.BuiltInWorkgroupSize)
	case spv.BuiltInGlobalSize:
		return e.Mul(read(spv.BuiltInNumWorkgroups), read(spv.BuiltInWorkgroupSize))
	case spv.BuiltInGlobalInvocationId:
		first := e.Mul(read(spv.BuiltInWorkgroupId), read(spv.BuiltInEnqueuedWorkgroupSize))
		return e.Add(e.Add(first, read(spv.BuiltInLocalInvocationId)), read(spv.BuiltInGlobalOffset))
	}
	return nil
}

func (e *Expander) scalarVariable(variable spv.BuiltIn) *ir.Value {
	width := e.I32(int64(e.target.SubgroupSize))
	switch variable {
	case spv.BuiltInLocalInvocationIndex:
		return e.localIndex(func(d int) *ir.Value { return e.Dimension(spv.BuiltInLocalInvocationId, d) })
	case spv.BuiltInGlobalLinearId:
		return e.linear(e.Func.Module.SizeType(), spv.BuiltInGlobalSize, func(d int) *ir.Value {
			return e.Sub(e.Dimension(spv.BuiltInGlobalInvocationId, d), e.Dimension(spv.BuiltInGlobalOffset, d))
		})
	case spv.BuiltInSubgroupMaxSize:
		return width
	case spv.BuiltInSubgroupId:
		return e.Div(e.Variable(spv.BuiltInLocalInvocationIndex), width)
	case spv.BuiltInSubgroupLocalInvocationId:
		return e.Binary(ir.OpURem, e.Variable(spv.BuiltInLocalInvocationIndex), width)
	case spv.BuiltInSubgroupSize:
		return e.Std(spv.OpenCLStdUMin, width, e.Sub(e.volume(spv.BuiltInWorkgroupSize), e.Mul(e.Variable(spv.BuiltInSubgroupId), width)))
	case spv.BuiltInNumSubgroups, spv.BuiltInNumEnqueuedSubgroups:
		items := e.volume(pick(variable == spv.BuiltInNumSubgroups, spv.BuiltInWorkgroupSize, spv.BuiltInEnqueuedWorkgroupSize))
		return e.Div(e.BinaryInt(ir.OpAdd, items, int64(width.Imm)-1), width)
	}
	return nil
}

func (e *Expander) localIndex(id func(dimension int) *ir.Value) *ir.Value {
	return e.linear(e.Types.I32, spv.BuiltInWorkgroupSize, id)
}

// linear numbers the points of a box, with the first dimension innermost.
func (e *Expander) linear(t *ir.Type, size spv.BuiltIn, id func(dimension int) *ir.Value) *ir.Value {
	index := e.Resize(id(2), t, false)
	for d := 1; d >= 0; d-- {
		index = e.Add(e.Mul(index, e.Resize(e.Dimension(size, d), t, false)), e.Resize(id(d), t, false))
	}
	return index
}

// volume counts the work-items of a group, as an i32.
func (e *Expander) volume(size spv.BuiltIn) *ir.Value {
	side := func(d int) *ir.Value { return e.Resize(e.Dimension(size, d), e.Types.I32, false) }
	return e.Mul(e.Mul(side(0), side(1)), side(2))
}

// laneMask is an i64 with a bit for each lane of the sub-group that compares with this one as the variable's name says.
func (e *Expander) laneMask(variable spv.BuiltIn) *ir.Value {
	own := e.Binary(ir.OpShl, ir.Int(e.Types.I64, 1), e.Resize(e.Variable(spv.BuiltInSubgroupLocalInvocationId), e.Types.I64, false))
	below := e.BinaryInt(ir.OpSub, own, 1)
	switch variable {
	case spv.BuiltInSubgroupEqMask:
		return own
	case spv.BuiltInSubgroupLtMask:
		return below
	case spv.BuiltInSubgroupLeMask:
		return e.Or(below, own)
	case spv.BuiltInSubgroupGtMask:
		below = e.Or(below, own)
	}
	return e.And(e.allLanes(), e.Not(below))
}

// allLanes is an i64 with a bit for each lane that the sub-group has.
func (e *Expander) allLanes() *ir.Value {
	missing := e.Sub(e.I32(64), e.Variable(spv.BuiltInSubgroupSize))
	return e.Binary(ir.OpLShr, ir.Int(e.Types.I64, -1), e.Resize(missing, e.Types.I64, false))
}
