package optimize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// evaluate returns the constant that v gives, or nil. An undefined result is left to the hardware, so that all the uses
// of v see the same one.
func evaluate(layout *ir.Layout, v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpLoad:
		return readTable(layout, v)
	case v.Op == ir.OpICmp && v.Args[0].Op == ir.OpPtrToInt && v.Args[1].Op == ir.OpPtrToInt:
		return compareAddresses(layout, v)
	case len(v.Args) == 0 || slices.ContainsFunc(v.Args, isNoPlainConstant):
		return nil
	case v.Op == ir.OpBuiltin:
		return evaluateBuiltin(v)
	case v.Type.IsAggregate(): // copying one for each member that is inserted would take quadratic time
		return nil
	}
	folded := ir.Fold(v)
	switch {
	case folded == v || folded.Has(ir.FlagConstant):
		return nil
	case onlyMovesBits(v.Op):
		return folded
	case !isOrdinary(folded) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isOrdinary(arg) }):
		return nil
	case (v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI) && !fitsInteger(v, folded):
		return nil
	}
	return folded
}

func isNoPlainConstant(v *ir.Value) bool {
	return !v.IsConstant() || v.Op == ir.OpGlobal || v.Op == ir.OpFunction
}

func onlyMovesBits(op ir.Op) bool {
	return slices.Contains([]ir.Op{ir.OpBitcast, ir.OpSelect, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffle, ir.OpExtractValue}, op)
}

// isOrdinary reports whether every lane of a constant is defined, and neither NaN nor subnormal: what becomes of those
// depends on the hardware and its mode.
func isOrdinary(c *ir.Value) bool {
	switch {
	case c.Type.IsVector():
		for i := range c.Type.Len {
			if !isOrdinary(c.Member(i)) {
				return false
			}
		}
		return true
	case c.Op == ir.OpConstFloat:
		magnitude := math.Abs(c.Float64())
		return magnitude == 0 || magnitude >= leastNormal(c.Type)
	}
	return c.Op == ir.OpConstInt
}

func leastNormal(t *ir.Type) float64 {
	switch {
	case t.Bits == 64:
		return 0x1p-1022
	case t.Bits == 16 && !t.Brain:
		return 0x1p-14
	}
	return 0x1p-126
}

// fitsInteger reports whether a conversion of a scalar was in range. Programs count on a GPU saturating the others.
func fitsInteger(v, folded *ir.Value) bool {
	if v.Type.IsVector() {
		return false
	}
	whole := math.Trunc(v.Args[0].Float64())
	return v.Op == ir.OpFPToSI && whole == float64(folded.Signed()) || v.Op == ir.OpFPToUI && whole == float64(folded.Imm)
}

// evaluateBuiltin knows the functions of integers that go into indices and the bounds of loops.
func evaluateBuiltin(v *ir.Value) *ir.Value {
	if v.Builtin().Op != spv.OpExtInst || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isNumber(arg) }) {
		return nil
	}
	x, y, t := v.Args[0], v.Args[len(v.Args)-1], v.Type
	switch v.Builtin().Std {
	case spv.OpenCLStdSMin:
		return ir.Int(t, min(x.Signed(), y.Signed()))
	case spv.OpenCLStdSMax:
		return ir.Int(t, max(x.Signed(), y.Signed()))
	case spv.OpenCLStdUMin:
		return ir.FromBits(t, min(x.Imm, y.Imm))
	case spv.OpenCLStdUMax:
		return ir.FromBits(t, max(x.Imm, y.Imm))
	case spv.OpenCLStdSAbs:
		return ir.Int(t, max(x.Signed(), -x.Signed()))
	case spv.OpenCLStdClz:
		return ir.Int(t, int64(t.Bits)-int64(bits.Len64(x.Imm)))
	case spv.OpenCLStdPopcount:
		return ir.Int(t, int64(bits.OnesCount64(x.Imm)))
	case spv.OpenCLStdRotate:
		amount := y.Imm % uint64(t.Bits)
		return ir.FromBits(t, x.Imm<<amount|x.Imm>>(uint64(t.Bits)-amount))
	}
	return nil
}

// compareAddresses decides a test of two addresses in one variable, such as ends a loop over an array.
func compareAddresses(layout *ir.Layout, v *ir.Value) *ir.Value {
	left, right := v.Args[0].Args[0], v.Args[1].Args[0]
	base, x := layout.Base(left)
	other, y := layout.Base(right)
	switch {
	case base != other || left.Type != right.Type || uint64(widthOf(v.Args[0])) != layout.Bits(left.Type) || v.Predicate().IsSigned():
		return nil
	case base.Op != ir.OpAlloca && base.Op != ir.OpGlobal || max(x, y) > layout.Size(base.Elem):
		return nil
	}
	test := ir.Expr(ir.OpICmp, v.Type, ir.FromBits(v.Args[0].Type, x), ir.FromBits(v.Args[0].Type, y))
	test.Imm = v.Imm
	return ir.Fold(test)
}

// isTable reports whether v is a variable that keeps its initializer. A host can write to a visible one in global memory,
// as HIP does to __constant__ data, and SPIR-V cannot say that it will.
func isTable(v *ir.Value) bool {
	g := v.Global()
	return g != nil && g.Constant && g.Init != nil && !g.ExternallyInitialized &&
		(g.Type.Space == ir.SpaceConstant || g.Type.Space.IsGlobal() && g.Linkage.IsLocal())
}

// readTable returns the numbers that a load finds at a fixed place in a constant variable, or nil.
func readTable(layout *ir.Layout, load *ir.Value) *ir.Value {
	base, offset := layout.Base(load.Args[0])
	t := load.Type
	if address, _ := access(load); address < 0 || !isTable(base) || !ir.Numbers.Holds(t) || t.Scalar().Bits > 64 {
		return nil
	}
	if size := layout.Size(base.Elem); offset > size || layout.StoreSize(t) > size-offset {
		return nil
	}
	lanes, laneSize := make([]*ir.Value, t.Lanes()), layout.Size(t.Scalar())
	for lane := range lanes {
		word := uint64(0)
		for i := range laneSize {
			part, known := byteAt(layout, base.Global().Init, offset+uint64(lane)*laneSize+i)
			if !known {
				return nil
			}
			word |= uint64(part) << (8 * i)
		}
		lanes[lane] = ir.FromBits(t.Scalar(), word)
	}
	if !t.IsVector() {
		return lanes[0]
	}
	return ir.Aggregate(t, lanes...)
}

// byteAt reads a constant as memory holds it. It does not know addresses and padding.
func byteAt(layout *ir.Layout, c *ir.Value, offset uint64) (value byte, known bool) {
	for offset < layout.StoreSize(c.Type) {
		switch {
		case c.Op == ir.OpConstData:
			return c.Data()[offset], true
		case c.IsNumber() && c.Type.Bits <= 64:
			return byte(c.Imm >> (8 * offset)), true
		case c.Op == ir.OpConstNull:
			return 0, !c.Type.IsPointer()
		case c.Op != ir.OpConstAggregate:
			return 0, false
		}
		var index uint64
		if c.Type.Kind == ir.KindStruct {
			index = uint64(layout.FieldAt(c.Type, offset))
		} else {
			index = offset / layout.Size(c.Type.Elem)
		}
		c, offset = c.Args[index], offset-layout.Offset(c.Type, index)
	}
	return 0, false
}
