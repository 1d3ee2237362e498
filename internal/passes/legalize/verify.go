package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Stage returns the rules that [Run] establishes with these options. They share no code with its passes.
func (o Options) Stage() *ir.Stage {
	canonical, rules := ir.Canonical(), legality{o}
	return &ir.Stage{
		Name: "legal",
		Tables: func(m *ir.Module) {
			canonical.Tables(m)
			rules.verifyTables(m)
		},
		Body: rules.verifyBody,
		Instruction: func(f *ir.Function, v *ir.Value) {
			canonical.Instruction(f, v)
			rules.verifyInstruction(v)
		},
	}
}

type legality struct{ Options }

func expect(holds bool, breach string, subject string) {
	if !holds {
		fault.Reject(breach, subject)
	}
}

func (l legality) verifyTables(m *ir.Module) {
	for _, g := range m.Globals {
		expect(!g.Alias, "%q is an alias", g.Name)
		placed := g.Type.Space != ir.SpacePrivate && g.Type.Space != ir.SpaceGeneric
		expect(placed || g.IsPerThread() && l.VectorCompute || g.Linkage == ir.Appending && l.FunctionPointers, "the variable %q is private or generic", g.Name)
		expect(l.allowsType(g.Elem, true), "the variable %q has an illegal type", g.Name)
	}
	for _, f := range m.Functions {
		expect(l.allowsType(f.Signature(), false), "the function %q has an illegal type", f.Name)
		expect(l.allowsIntrinsic(f), "the intrinsic %q is left", f.Name)
		for i := range f.Params {
			expect(l.allowsType(f.Attributes().OfParam(i).Pointee(), true), "an attribute of %q has an illegal type", f.Name)
		}
	}
}

func (l legality) allowsIntrinsic(f *ir.Function) bool {
	switch f.Intrinsic {
	case "", "llvm.memcpy", "llvm.lifetime.start", "llvm.lifetime.end":
		return true
	case "llvm.stacksave", "llvm.stackrestore":
		return l.VariableLengthArrays
	case "llvm.masked.gather", "llvm.masked.scatter":
		return l.PointerVectors
	}
	return l.keepsIntrinsic(f.Module, f.Name)
}

func (l legality) allowsType(t *ir.Type, inMemory bool) bool {
	return l.allowsTypeOnce(t, inMemory, map[*ir.Type]bool{})
}

// allowsTypeOnce skips the aggregates in seen, since a small type may spell an exponentially large one.
func (l legality) allowsTypeOnce(t *ir.Type, inMemory bool, seen map[*ir.Type]bool) bool {
	switch {
	case t == nil, t.Kind == ir.KindTarget, seen[t]:
		return true
	case t.IsBool():
		return !inMemory
	case t.IsInt():
		return slices.Contains([]uint32{8, 16, 32, 64}, t.Bits) || l.ArbitraryIntegers || t.Bits == 4 && l.Int4
	case t.Brain:
		return l.BFloat != NoBFloat
	case t.IsVector() && !slices.Contains([]uint64{2, 3, 4, 8, 16}, t.Len) && (t.Len == 1 || !l.LongVectors) && !l.VectorCompute,
		t.IsVector() && t.Elem.IsPointer() && !l.PointerVectors, t.Kind == ir.KindArray && t.Len == 0:
		return false
	case t.IsAggregate():
		seen[t] = true
	}
	return l.allowsTypeOnce(t.Elem, inMemory, seen) &&
		!slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !l.allowsTypeOnce(field, inMemory, seen) })
}

func (l legality) verifyBody(f *ir.Function) {
	preds, leading := f.Predecessors(), true
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			leading = leading && v.Op == ir.OpAlloca
			expect(v.Op != ir.OpAlloca || leading && len(v.Args) == 0 || l.keepsInPlace(v), "an %s is late, or has a count", "alloca")
			expect(v.Op != ir.OpPhi || len(v.Args) == len(preds[block.ID]), "a %s lists a predecessor twice", "phi")
			expect(v.Op != ir.OpBr || len(v.Args) == 0 || block.Succs[0] != block.Succs[1], "a %s has one target twice", "branch")
		}
	}
}

func (l legality) keepsInPlace(alloca *ir.Value) bool {
	return len(alloca.Args) > 0 && (l.VariableLengthArrays || l.SpecSizedAllocas && alloca.Args[0].Op == ir.OpBuiltin)
}

func (l legality) verifyInstruction(v *ir.Value) {
	if v.Op.IsDebug() {
		return
	}
	expect(l.allowsType(v.Type, false) && (v.Op == ir.OpCall || l.allowsType(v.Elem, true)), "a %s has an illegal type", v.Op.String())
	for _, arg := range v.Args {
		symbolic := false
		if arg.Op == ir.OpConstAggregate {
			arg.References(map[*ir.Value]bool{}, func(*ir.Value) { symbolic = true })
		}
		isMask := v.Op == ir.OpShuffle && arg == v.Args[2]
		expect(!symbolic && !arg.Has(ir.FlagConstant) && (isMask || l.allowsType(arg.Type, false)), "a %s has an illegal operand", v.Op.String())
	}
	expect(l.BFloat == BFloatArithmetic || !v.ComputesWithBFloat(), "a %s computes with bfloat", v.Op.String())
	expect(l.allowsForm(v), "a %s has an illegal form", v.Op.String())
}

func (l legality) allowsForm(v *ir.Value) bool {
	isBool := func(v *ir.Value) bool { return ir.Booleans.Holds(v.Type) }
	switch v.Op {
	case ir.OpFreeze:
		return l.Freeze
	case ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpFence:
		return false
	case ir.OpLoad:
		return v.Imm == 0 && l.allowsType(v.Type, true)
	case ir.OpStore:
		return v.Imm == 0 && l.allowsType(v.Args[0].Type, true)
	case ir.OpCall:
		if callee := v.Callee(); callee != nil && callee.Signature() == v.Elem {
			return callee.Kernel == nil || callee.IsDeclaration()
		}
		return l.FunctionPointers || v.Args[0].Op == ir.OpInlineAsm
	case ir.OpBuiltin:
		return !l.Derive || !v.Operation().Has(ir.Derived)
	case ir.OpICmp:
		return !ir.Pointers.Holds(v.Args[0].Type) && (!isBool(v.Args[0]) || v.Predicate() == ir.IntEQ || v.Predicate() == ir.IntNE)
	case ir.OpFCmp:
		return v.Predicate() != ir.FloatFalse && v.Predicate() != ir.FloatTrue
	case ir.OpSelect:
		return !v.Type.IsAggregate() && v.Type.Kind != ir.KindTarget && v.Type.Lanes() == v.Args[0].Type.Lanes()
	case ir.OpExtractElement, ir.OpInsertElement:
		index := v.Args[len(v.Args)-1]
		return !isBool(index) && (!index.IsConstant() || index.Imm < v.Args[0].Type.Len)
	case ir.OpAddrSpaceCast:
		spaces := []ir.Space{v.Type.Scalar().Space, v.Args[0].Type.Scalar().Space}
		return v.Args[0].Op == ir.OpFunction || slices.Contains(spaces, ir.SpaceCode) || spaces[0].IsGlobal() && spaces[1].IsGlobal() ||
			slices.Contains(spaces, ir.SpaceGeneric) && !slices.Contains(spaces, ir.SpaceConstant)
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpPhi, ir.OpBr, ir.OpRet, ir.OpZExt, ir.OpSExt, ir.OpShuffle, ir.OpExtractValue, ir.OpInsertValue:
		return true
	}
	return !isBool(v) && !slices.ContainsFunc(v.Args, isBool)
}
