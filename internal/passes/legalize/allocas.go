package legalize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const variableLengthArrays = "SPV_INTEL_variable_length_array"

// hoistAllocas moves allocas to the start of the entry block, with their counts folded into their types.
func (w *worker) hoistAllocas(f *ir.Function) {
	accumulates := w.escapes.accumulatingAllocas(f)
	var hoisted []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpAlloca {
			return v
		}
		if v.Type.Space != ir.SpacePrivate && v.Type.Space != ir.SpaceGeneric {
			fault.Refuse("an alloca is in address space %d: only private memory can be allocated", v.Type.Space)
		}
		variable, generic := v, v.Type.Space == ir.SpaceGeneric
		if generic {
			variable = f.Copy(v)
			variable.Type = b.Types.Pointer(ir.SpacePrivate)
		}
		if w.staysInPlace(variable, accumulates[v]) {
			b.Append(variable)
		} else {
			w.foldCount(variable)
			hoisted = append(hoisted, variable)
		}
		if generic {
			return b.Cast(ir.OpAddrSpaceCast, variable, v.Type)
		}
		return nil
	})
	f.Blocks[0].Instrs = slices.Insert(f.Blocks[0].Instrs, 0, hoisted...)
}

// staysInPlace reports whether an alloca must allocate when it runs. If so it has a count.
func (w *worker) staysInPlace(alloca *ir.Value, accumulates bool) bool {
	unknown := len(alloca.Args) > 0 && alloca.Args[0].Op != ir.OpConstInt
	specialized := unknown && w.SpecSizedAllocas && alloca.Args[0].Builtin().Op == spirvmodule.OpSpecConstant
	switch {
	case unknown && !specialized && !w.VariableLengthArrays:
		fault.NeedExtension(variableLengthArrays, "the size of an alloca is not constant, which needs variable-length arrays")
	case accumulates && !w.VariableLengthArrays:
		fault.NeedExtension(variableLengthArrays, "an alloca in a loop needs new memory each time round, and so variable-length arrays")
	case accumulates && len(alloca.Args) == 0:
		alloca.Args = []*ir.Value{ir.Int(w.m.Types.I32, 1)}
	}
	return unknown || accumulates
}

func (w *worker) foldCount(alloca *ir.Value) {
	if len(alloca.Args) == 0 {
		return
	}
	count := alloca.Args[0]
	if high, size := bits.Mul64(count.Imm, w.m.Layout.Size(alloca.Elem)); high != 0 || size > math.MaxInt64 || !count.IsInt(count.Imm) {
		fault.Exceed("an alloca of %s elements is larger than any memory", count.Big())
	}
	if alloca.Args = nil; count.Imm != 1 {
		alloca.Elem = w.m.Types.Array(alloca.Elem, count.Imm)
	}
}
