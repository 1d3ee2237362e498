package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// needs is a set of passes.
type needs uint32

const (
	needVectors needs = 1 << iota
	needIntegers
	needMemory
	needEdges
	needSwitches
	needCalls
	needAllocas
	needIntrinsics
	needAtomics
	needConstants
	needFreezes
	needCasts
	needWideMath
	needBools
	needForms
	needBFloat
)

func (n needs) when(condition bool) needs {
	if condition {
		return n
	}
	return 0
}

// traits says what a type holds at any depth. The first three are the needs that they cause.
type traits uint8

const (
	holdsOddVector  = traits(needVectors) // or an array of length zero
	holdsOddInteger = traits(needIntegers)
	changesInMemory = traits(needMemory) // either of those, an i1, or a struct that the data layout displaces
	traitsKnown     = 1 << 7
)

func isNative(t *ir.Type) bool {
	bits := t.Scalar().Bits
	return bits == 8 || bits == 16 || bits == 32 || bits == 64
}

func (l *legalizer) isOddInteger(t *ir.Type) bool {
	return t.IsInt() && t.Bits != 1 && !isNative(t) && !l.ArbitraryIntegers && (t.Bits != 4 || !l.Int4)
}

func (l *legalizer) isOddVector(t *ir.Type) bool {
	if !t.IsVector() {
		return false
	}
	usual := t.Len >= 2 && t.Len <= 4 || t.Len == 8 || t.Len == 16 || t.Len > 1 && l.LongVectors || l.VectorCompute
	return !usual || l.isOddInteger(t.Elem) || t.Elem.IsPointer() && !l.PointerVectors
}

func (w *worker) traitsOf(t *ir.Type) traits {
	if int(t.ID) < len(w.knownTraits) && w.knownTraits[t.ID] != 0 {
		return w.knownTraits[t.ID]
	}
	return w.learnTraits(t)
}

func (w *worker) learnTraits(t *ir.Type) traits {
	found := traits(traitsKnown)
	switch {
	case t.IsInt() && t.Bits > maxIntegerBits:
		fault.Exceed("%s is wider than the limit of %d bits", t, maxIntegerBits)
	case t.IsVector() && t.Len > maxLanes:
		fault.Exceed("%s is longer than the limit of %d lanes", t, maxLanes)
	case t.IsVector() && t.Len*uint64(t.Elem.Bits) > maxVectorBits:
		fault.Exceed("%s is larger than the limit of %d bits", t, maxVectorBits)
	case t.IsBool(), w.isDisplaced(t):
		found |= changesInMemory
	case w.isOddInteger(t):
		found |= holdsOddInteger | changesInMemory
	case w.isOddVector(t) || t.Kind == ir.KindArray && t.Len == 0:
		found |= holdsOddVector | changesInMemory
	}
	w.metManyPieces = w.metManyPieces || t.Lanes()*int(t.Scalar().Bits/64+1) > fewPieces
	if !t.IsPointer() && t.Kind != ir.KindTarget {
		if t.Elem != nil {
			found |= w.traitsOf(t.Elem)
		}
		for _, field := range t.Fields {
			found |= w.traitsOf(field)
		}
	}
	if int(t.ID) >= len(w.knownTraits) {
		w.knownTraits = append(w.knownTraits, make([]traits, int(t.ID)+64-len(w.knownTraits))...)
	}
	w.knownTraits[t.ID] = found
	return found
}

func (w *worker) valueNeeds(t *ir.Type) needs {
	return needs(w.traitsOf(t) & (holdsOddVector | holdsOddInteger))
}

// isOrdinary tells, at less cost than traitsOf, that a type is known to have no trait.
func (w *worker) isOrdinary(t *ir.Type) bool {
	return uint(t.ID) < uint(len(w.knownTraits)) && w.knownTraits[t.ID] == traitsKnown
}

func (w *worker) changesInMemory(t *ir.Type) bool {
	return t != nil && w.traitsOf(t)&changesInMemory != 0
}

// scan returns the passes that f needs, and notes the intrinsics and kernels that it calls.
func (w *worker) scan(f *ir.Function) (needed needs) {
	w.called = w.called[:0]
	needed = needBFloat.when(w.m.Types.HasBFloat())
	for _, param := range f.Params {
		needed |= w.valueNeeds(param.Type)
	}
	leading := true // nothing but allocas so far
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			if v.Op != ir.OpAlloca {
				leading = false
			} else if !leading || len(v.Args) > 0 || v.Type.Space != ir.SpacePrivate {
				needed |= needAllocas
			}
			if !w.shortPaths || !w.isOrdinaryAccess(v) {
				needed |= w.needsOf(v)
			}
		}
		needed |= needEdges.when(len(block.Succs) > 2 || len(block.Succs) == 2 && block.Succs[0] == block.Succs[1])
	}
	return needed
}

// isOrdinaryAccess tells, at little cost, that v is one of the many loads, stores and addresses that need nothing.
func (w *worker) isOrdinaryAccess(v *ir.Value) bool {
	switch args := v.Args; v.Op {
	case ir.OpLoad:
		return v.Imm == 0 && w.isOrdinary(v.Type) && !args[0].IsConstant()
	case ir.OpStore:
		return v.Imm == 0 && w.isOrdinary(args[0].Type) && !args[0].IsConstant() && !args[1].IsConstant()
	case ir.OpGEP:
		for _, index := range args[1:] {
			if index.Op != ir.OpConstInt || !w.isOrdinary(index.Type) {
				return false
			}
		}
		return len(args) > 1 && v.Type.IsPointer() && w.isOrdinary(v.Elem) && !args[0].IsConstant()
	}
	return false
}

// needsOf returns the passes that have work to do on one instruction.
func (w *worker) needsOf(v *ir.Value) needs {
	var needed needs
	ordinary := w.isOrdinary(v.Type)
	for _, arg := range v.Args {
		ordinary = ordinary && w.isOrdinary(arg.Type)
		if arg.IsConstant() && len(arg.Args) > 0 && w.isComputed(arg) {
			needed = needConstants
		}
	}
	if !ordinary {
		needed |= w.valueNeeds(v.Type)
		for _, arg := range v.Args {
			needed |= w.valueNeeds(arg.Type)
		}
	}
	switch {
	case ordinary && v.Op.IsBinary():
		return needed
	case v.Op.IsBinary():
		return needed | needWideMath.when(v.Op.IsDivision() && w.isWide(v.Type)) | needBools.when(!v.Op.IsBitwise() && isBools(v.Type))
	case v.Op.IsCast():
		return needed | w.castNeeds(v)
	}
	return needed | w.operationNeeds(v)
}

func isBools(t *ir.Type) bool { return t.Scalar().IsBool() }

func (l *legalizer) isWide(t *ir.Type) bool { return t.Bits > 64 && l.isOddInteger(t) }

func (w *worker) castNeeds(v *ir.Value) needs {
	from, to := v.Args[0].Type, v.Type
	switch {
	case from == to:
		return needForms
	case v.Op == ir.OpZExt || v.Op == ir.OpSExt:
		return 0
	case v.Op == ir.OpAddrSpaceCast:
		return needCasts.when(!isLegalCast(v))
	case v.Op == ir.OpBitcast:
		return needVectors.when(w.changesInMemory(from) || w.changesInMemory(to))
	}
	return needBools.when(isBools(from) || isBools(to)) | needWideMath.when(v.Op.ChangesKind() && (w.isWide(from) || w.isWide(to)))
}

func (w *worker) operationNeeds(v *ir.Value) needs {
	switch v.Op {
	case ir.OpLoad:
		return w.accessNeeds(v, v.Type)
	case ir.OpStore:
		return w.accessNeeds(v, v.Args[0].Type)
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		w.noteAtomic(v.Args[1].Type)
		return needAtomics
	case ir.OpFence:
		return needAtomics
	case ir.OpAlloca, ir.OpBuiltin:
		if isAtomicBuiltin(v) {
			w.noteAtomic(v.Elem)
		}
		return needMemory.when(w.changesInMemory(v.Elem)) | needIntrinsics.when(w.isMissingBitReverse(v) || w.mustDerive(v))
	case ir.OpGEP:
		return needMemory.when(w.changesInMemory(v.Elem)) | needForms.when(len(v.Args) == 1) |
			needBools.when(slices.ContainsFunc(v.Args, func(index *ir.Value) bool { return isBools(index.Type) }))
	case ir.OpCall:
		return w.callNeeds(v)
	case ir.OpFreeze:
		return needFreezes.when(!w.Freeze || v.Type.Kind == ir.KindTarget)
	case ir.OpICmp:
		t := v.Args[0].Type.Scalar()
		return needBools.when(t.IsBool() && v.Predicate() > ir.IntNE) | needForms.when(t.IsPointer())
	case ir.OpFCmp:
		return needForms.when(v.Predicate() == ir.FloatFalse || v.Predicate() == ir.FloatTrue)
	case ir.OpSelect:
		return needForms.when(v.Type.IsAggregate() || v.Type.Kind == ir.KindTarget || v.Type.IsVector() != v.Args[0].Type.IsVector())
	case ir.OpExtractElement, ir.OpInsertElement:
		index := v.Args[len(v.Args)-1]
		return needBools.when(index.Type.IsBool()) | needForms.when(missesLanes(index, v.Args[0].Type))
	case ir.OpSwitch:
		return needBools.when(v.Args[0].Type.IsBool()) | needSwitches.when(len(v.Args)-1 > maxCases)
	}
	return 0
}

func (w *worker) accessNeeds(v *ir.Value, t *ir.Type) needs {
	needed := needAtomics.when(v.Imm != 0)
	if needed != 0 {
		w.noteAtomic(t)
	}
	switch {
	case !w.changesInMemory(t):
		return needed
	case t.IsAggregate():
		return needed | needMemory
	case t.IsVector():
		return needed | needVectors
	}
	return needed | needBools.when(t.IsBool())
}

func (w *worker) callNeeds(call *ir.Value) needs {
	callee := call.Callee()
	if callee != nil && (callee.Intrinsic != "" || callee.Kernel != nil) {
		w.called = append(w.called, callee)
	}
	needed := needMemory.when(w.attributesChange(call.Attributes()))
	if callee == nil || callee.Signature() != call.Elem {
		return needed | needCalls
	}
	return needed | needIntrinsics.when(callee.Intrinsic != "" && !isLegalIntrinsic(call))
}
