package legalize_test

import (
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// breaches lists where a module breaks the package's contract for the zero Options. It shares no code with the passes.
func breaches(m *ir.Module) (found []string) {
	expect := func(holds bool, format string, args ...any) {
		if !holds {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	for _, g := range m.Globals {
		expect(!g.Alias && g.Type.Space != ir.SpacePrivate && g.Type.Space != ir.SpaceGeneric && isLegal(g.Elem, true), "variable %s", g.Name)
	}
	for _, f := range m.Functions {
		expect(isLegal(f.Signature(), false), "signature of %s", f.Name)
		expect(slices.Contains([]string{"", "llvm.memcpy", "llvm.lifetime.start", "llvm.lifetime.end"}, f.Intrinsic), "intrinsic %s", f.Name)
		for i := range f.Params {
			expect(isLegal(f.Attributes().OfParam(i).Pointee(), true), "attributes of %s", f.Name)
		}
		preds, previous := f.Predecessors(), ir.OpAlloca
		for _, block := range f.Blocks {
			for _, v := range block.Instrs {
				expect(isLegal(v.Type, false) && (v.Op == ir.OpCall || isLegal(v.Elem, true)), "types of %s", v.Op)
				expect(!slices.ContainsFunc(v.Args, isIllegalOperand), "operands of %s", v.Op)
				expect(hasLegalForm(v), "form of %s", v.Op)
				expect(v.Op != ir.OpAlloca || previous == ir.OpAlloca, "late alloca")
				expect(v.Op != ir.OpPhi || len(v.Args) == len(preds[block.ID]), "entries of a phi")
				expect(v.Op != ir.OpBr || len(v.Args) == 0 || block.Succs[0] != block.Succs[1], "targets of a branch")
				previous = v.Op
			}
		}
	}
	return found
}

func isLegal(t *ir.Type, inMemory bool) bool {
	switch {
	case t == nil:
		return true
	case t.IsInt():
		return slices.Contains([]uint32{8, 16, 32, 64}, t.Bits) || t.Bits == 1 && !inMemory
	case t.IsVector() && (!slices.Contains([]uint64{2, 3, 4, 8, 16}, t.Len) || t.Elem.IsPointer()), t.Kind == ir.KindArray && t.Len == 0:
		return false
	}
	return isLegal(t.Elem, inMemory) && !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !isLegal(field, inMemory) })
}

func isIllegalOperand(v *ir.Value) bool {
	symbolic := false
	if v.Op == ir.OpConstAggregate {
		v.References(map[*ir.Value]bool{}, func(*ir.Value) { symbolic = true })
	}
	return symbolic || v.Has(ir.FlagConstant) || !isLegal(v.Type, false)
}

func hasLegalForm(v *ir.Value) bool {
	isBool := func(v *ir.Value) bool { return v.Type.Scalar().IsBool() }
	switch v.Op {
	case ir.OpFreeze, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpFence:
		return false
	case ir.OpLoad:
		return v.Imm == 0 && isLegal(v.Type, true)
	case ir.OpStore:
		return v.Imm == 0 && isLegal(v.Args[0].Type, true)
	case ir.OpCall:
		return v.Callee().Kernel == nil
	case ir.OpAlloca:
		return len(v.Args) == 0
	case ir.OpICmp:
		return !v.Args[0].Type.IsPointer() && (!isBool(v.Args[0]) || v.Predicate() <= ir.IntNE)
	case ir.OpFCmp:
		return v.Predicate() != ir.FloatFalse && v.Predicate() != ir.FloatTrue
	case ir.OpSelect:
		return !v.Type.IsAggregate() && v.Type.Lanes() == v.Args[0].Type.Lanes()
	case ir.OpExtractElement, ir.OpInsertElement:
		index := v.Args[len(v.Args)-1]
		return !isBool(index) && (!index.IsConstant() || index.Imm < v.Args[0].Type.Len)
	case ir.OpAddrSpaceCast:
		spaces := []ir.Space{v.Type.Space, v.Args[0].Type.Space}
		return slices.Contains(spaces, ir.SpaceGeneric) && !slices.Contains(spaces, ir.SpaceConstant)
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpPhi, ir.OpBr, ir.OpZExt, ir.OpSExt, ir.OpShuffle, ir.OpExtractValue, ir.OpInsertValue,
		ir.OpRet, ir.OpDebugValue:
		return true
	}
	return !isBool(v) && !slices.ContainsFunc(v.Args, isBool)
}
