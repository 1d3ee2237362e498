package legalize

import "github.com/spirvbridge/spirvbridge/internal/ir"

// expandBools leaves i1 only where SPIR-V has its Boolean type, which is no number and has no size.
func (w *worker) expandBools(f *ir.Function) {
	w.rewrite(f, needBools, func(b builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.OpAdd, ir.OpSub:
			return b.Binary(ir.OpXor, v.Args[0], v.Args[1])
		case ir.OpMul:
			return b.Binary(ir.OpAnd, v.Args[0], v.Args[1])
		case ir.OpUDiv, ir.OpSDiv, ir.OpShl, ir.OpLShr, ir.OpAShr: // only a division by 1 and a shift by 0 are defined
			return v.Args[0]
		case ir.OpURem, ir.OpSRem:
			return ir.Null(v.Type)
		case ir.OpICmp:
			return b.orderBools(v.Predicate(), v.Args[0], v.Args[1])
		case ir.OpTrunc:
			return b.lowestBit(v.Args[0])
		case ir.OpFPToUI, ir.OpFPToSI, ir.OpPtrToInt:
			return b.lowestBit(b.Cast(v.Op, v.Args[0], b.integers(v.Type, 32)))
		case ir.OpUIToFP, ir.OpSIToFP:
			return b.Select(v.Args[0], ir.Float(v.Type, pick(v.Op == ir.OpSIToFP, -1.0, 1.0)), ir.Null(v.Type))
		case ir.OpLoad:
			return b.lowestBit(b.loadPart(v, b.Types.I8, 0))
		case ir.OpStore:
			v.Args[0] = b.ResizeLanes(v.Args[0], 8, false)
		case ir.OpExtractElement, ir.OpInsertElement:
			v.Args[len(v.Args)-1] = b.ResizeLanes(v.Args[len(v.Args)-1], 32, false)
		default: // inttoptr, getelementptr and switch
			for i, arg := range v.Args {
				if isBools(arg.Type) {
					v.Args[i] = b.ResizeLanes(arg, 32, v.Op == ir.OpGEP)
				}
			}
		}
		return v
	})
}

func (b builder) lowestBit(x *ir.Value) *ir.Value { return b.CompareInt(ir.IntNE, b.Mask(x, 1), 0) }

// orderBools compares two i1. With a sign, true is -1 and so the lesser.
func (b builder) orderBools(p ir.Predicate, x, y *ir.Value) *ir.Value {
	if p == ir.IntULT || p == ir.IntULE || p == ir.IntSGT || p == ir.IntSGE {
		x, y = y, x
	}
	strict := p == ir.IntUGT || p == ir.IntULT || p == ir.IntSGT || p == ir.IntSLT
	return b.Binary(pick(strict, ir.OpAnd, ir.OpOr), x, b.Not(y))
}
