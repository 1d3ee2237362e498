package legalize

import "github.com/spirvbridge/spirvbridge/internal/ir"

// shape is the types of an intrinsic.
type shape struct {
	ir.Signature
	open bool // further operands may follow
}

type forms = []ir.Form

// The shapes that are common, or that several intrinsics share.
var (
	oneInteger        = shape{Signature: ir.Signature{Over: ir.Bits, Gives: ir.TheType, Takes: forms{ir.TheType}}}
	integerAndFlags   = shape{Signature: ir.Signature{Over: ir.Bits, Gives: ir.TheType, Takes: forms{ir.TheType}}, open: true}
	twoIntegers       = shape{Signature: ir.Signature{Over: ir.Bits, Gives: ir.TheType, Takes: forms{ir.TheType, ir.TheType}}}
	threeIntegers     = shape{Signature: ir.Signature{Over: ir.Bits, Gives: ir.TheType, Takes: forms{ir.TheType, ir.TheType, ir.TheType}}}
	checkedArithmetic = shape{Signature: ir.Signature{Over: ir.Bits, Gives: ir.AnyValue, Takes: forms{ir.TheType, ir.TheType}}}

	oneFloat       = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.TheType, Takes: forms{ir.TheType}}}
	twoFloats      = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.TheType, Takes: forms{ir.TheType, ir.TheType}}}
	threeFloats    = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.TheType, Takes: forms{ir.TheType, ir.TheType, ir.TheType}}}
	floatInParts   = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.AnyValue, Takes: forms{ir.TheType}}}
	floatTest      = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.BoolLanes, Takes: forms{ir.TheType, ir.TheType}}}
	floatToInteger = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.BitLanes, Takes: forms{ir.TheType}}}
	integerToFloat = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.TheType, Takes: forms{ir.BitLanes}}}
	floatToFloat   = shape{Signature: ir.Signature{Over: ir.Floats, Gives: ir.FloatLanes, Takes: forms{ir.TheType}}}

	noResult      = shape{Signature: ir.Signature{Over: ir.Anything, Gives: ir.Nothing}, open: true}
	copyShape     = shape{Signature: ir.Signature{Over: ir.Anything, Gives: ir.Nothing, Takes: forms{ir.APointer, ir.APointer, ir.AnIndex, ir.AConstant}}}
	lifetimeShape = shape{Signature: ir.Signature{Over: ir.Anything, Gives: ir.Nothing, Takes: forms{ir.AConstant, ir.APointer}}}
)

func closedShape(over ir.Class, gives ir.Form, takes ...ir.Form) shape {
	return shape{Signature: ir.Signature{Over: over, Gives: gives, Takes: takes}}
}

func openShape(over ir.Class, gives ir.Form, takes ...ir.Form) shape {
	return shape{Signature: ir.Signature{Over: over, Gives: gives, Takes: takes}, open: true}
}

func (s *shape) fits(m *ir.Module, result *ir.Type, args []*ir.Value) bool {
	return (len(args) == len(s.Takes) || len(args) > len(s.Takes) && s.open) && s.Fits(m, result, args)
}
