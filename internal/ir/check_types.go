package ir

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// checkTypes verifies an instruction's operand and result types. For a constant expression, f and block are nil.
func (c *checker) checkTypes(f *Function, block *Block, v *Value) {
	sound := c.isValue(v.Type) || v.Type.IsVoid() && !v.Op.IsPure()
	switch op := v.Op; {
	case !sound:
	case op.IsBinary():
		sound = binaryFits(v)
	case op.IsCast():
		sound = len(v.Args) == 1 && c.castFits(op, v.Args[0].Type, v.Type)
	case op.IsPure():
		sound = c.isSized(v.Type) && c.computationFits(v)
	case op.IsTerminator():
		sound = op == OpRet && c.anyResult || terminatorFits(f, block, v)
	default:
		sound = c.effectFits(v)
	}
	if !sound {
		fault.Reject("an invalid %s: %s", v.Op, describeTypes(v.Type, v.Args))
	}
}

func binaryFits(v *Value) bool {
	return len(v.Args) == 2 && v.Args[0].Type == v.Type && v.Args[1].Type == v.Type &&
		BitsOrFloats.Holds(v.Type) && Floats.Holds(v.Type) == v.Op.IsOnFloats()
}

func describeTypes(result *Type, args []*Value) string {
	var operands []string
	for _, arg := range args[:min(len(args), 8)] {
		operands = append(operands, arg.Type.String())
	}
	return "it takes (" + strings.Join(operands, ", ") + ") and gives " + result.String()
}

func hasOperands(v *Value, types ...*Type) bool {
	return slices.EqualFunc(v.Args, types, func(arg *Value, t *Type) bool { return arg.Type == t })
}

func sameLanes(a, b *Type) bool { return a.IsVector() == b.IsVector() && a.Lanes() == b.Lanes() }

func (c *checker) castFits(op Op, whole, result *Type) bool {
	from, to := whole.Scalar(), result.Scalar()
	if op == OpBitcast && (whole.Kind == KindTarget || result.Kind == KindTarget) {
		// LLVM's rules forbid this, and comparing handles, but clang writes both for CLK_NULL_EVENT and the like.
		isWord := func(t *Type) bool { return t.Kind == KindTarget || t.IsPointer() || t.IsInt() }
		return isWord(whole) && isWord(result)
	} else if op == OpBitcast && !from.IsPointer() && !to.IsPointer() {
		number := func(t *Type) bool { return t.IsInt() || t.IsFloat() }
		return whole == result || number(from) && number(to) && c.module.Layout.Bits(whole) == c.module.Layout.Bits(result)
	}
	fits := false
	switch op {
	case OpTrunc:
		fits = from.IsInt() && to.IsInt() && to.Bits < from.Bits
	case OpZExt, OpSExt:
		fits = from.IsInt() && to.IsInt() && to.Bits > from.Bits
	case OpFPToUI, OpFPToSI:
		fits = from.IsFloat() && to.IsInt()
	case OpUIToFP, OpSIToFP:
		fits = from.IsInt() && to.IsFloat()
	case OpFPTrunc:
		fits = from.IsFloat() && to.IsFloat() && to.Bits < from.Bits
	case OpFPExt:
		fits = from.IsFloat() && to.IsFloat() && to.Bits > from.Bits
	case OpPtrToInt:
		fits = from.IsPointer() && to.IsInt()
	case OpIntToPtr:
		fits = from.IsInt() && to.IsPointer()
	default:
		fits = from.IsPointer() && to.IsPointer() && (from.Space == to.Space) == (op == OpBitcast)
	}
	return fits && sameLanes(whole, result)
}

func (c *checker) computationFits(v *Value) bool {
	t, args := v.Type, v.Args
	switch v.Op {
	case OpFNeg:
		return hasOperands(v, t) && t.Scalar().IsFloat()
	case OpFreeze:
		return hasOperands(v, t)
	case OpICmp, OpFCmp:
		return len(args) == 2 && args[0].Type == args[1].Type && t.Scalar().IsBool() && sameLanes(t, args[0].Type) && comparisonFits(v)
	case OpSelect:
		return len(args) == 3 && hasOperands(v, args[0].Type, t, t) &&
			(args[0].Type.IsBool() || args[0].Type.Scalar().IsBool() && sameLanes(args[0].Type, t))
	case OpPhi:
		return !slices.ContainsFunc(args, func(arg *Value) bool { return arg.Type != t })
	case OpExtractElement:
		return len(args) == 2 && args[0].Type.IsVector() && args[0].Type.Elem == t && args[1].Type.IsInt()
	case OpInsertElement:
		return len(args) == 3 && t.IsVector() && hasOperands(v, t, t.Elem, args[2].Type) && args[2].Type.IsInt()
	case OpShuffle:
		return len(args) == 3 && shuffleFits(v)
	case OpExtractValue:
		return len(args) > 1 && memberAt(args[0].Type, args[1:]) == t
	case OpInsertValue:
		return len(args) > 2 && args[0].Type == t && memberAt(t, args[2:]) == args[1].Type
	}
	return len(args) > 0 && c.gepFits(v)
}

func comparisonFits(v *Value) bool {
	operand := v.Args[0].Type.Scalar()
	if v.Op == OpFCmp {
		return operand.IsFloat() && v.Imm <= uint64(FloatTrue)
	}
	return (operand.IsInt() || operand.IsPointer() || operand.Kind == KindTarget) && uint64(IntEQ) <= v.Imm && v.Imm <= uint64(IntSLE)
}

func shuffleFits(v *Value) bool {
	source, mask := v.Args[0].Type, v.Args[2]
	if !source.IsVector() || v.Args[1].Type != source || !v.Type.IsVector() || v.Type.Elem != source.Elem ||
		!mask.HasMembers() || !sameLanes(mask.Type, v.Type) || !mask.Type.Elem.IsInt() || mask.Type.Elem.Bits != 32 {
		return false
	}
	for i := uint64(0); mask.Op == OpConstData && i < mask.Type.Len; i++ {
		if mask.DataBits(i) >= 2*source.Len {
			return false
		}
	}
	return !slices.ContainsFunc(mask.Args, func(lane *Value) bool {
		return !lane.IsUndef() && (lane.Op != OpConstInt || lane.Imm >= 2*source.Len)
	})
}

func memberAt(t *Type, indices []*Value) *Type {
	for _, index := range indices {
		if !t.IsAggregate() || index.Op != OpConstInt || index.Imm >= t.Count() {
			return nil
		}
		t = t.Member(index.Imm)
	}
	return t
}

// Indexed returns the type to which the result of a GEP points, or nil if its indices do not fit its Elem.
func (v *Value) Indexed() *Type {
	t := v.Elem
	for i := 2; i < len(v.Args) && t != nil; i++ {
		if t.Kind != KindStruct {
			t = t.Member(0)
		} else if field := v.Args[i].Uniform(); field != nil && field.Type.Bits == 32 {
			t = t.Member(field.Imm)
		} else {
			return nil
		}
	}
	return t
}

func (c *checker) gepFits(v *Value) bool {
	base, anyVector := v.Args[0].Type.Scalar(), false
	for i, arg := range v.Args {
		anyVector = anyVector || arg.Type.IsVector()
		if i > 0 && !arg.Type.Scalar().IsInt() || arg.Type.IsVector() && !sameLanes(arg.Type, v.Type) {
			return false
		}
	}
	indexed := v.Indexed()
	return indexed != nil && c.isSized(v.Elem) && pointsTo(base, v.Elem) && pointsTo(v.Type.Scalar(), indexed) &&
		v.Type.Scalar().Space == base.Space && v.Type.IsVector() == anyVector
}

func pointsTo(pointer, t *Type) bool {
	return pointer.IsPointer() && (pointer.Elem == nil || pointer.Elem == t)
}

func (c *checker) effectFits(v *Value) bool {
	t, args := v.Type, v.Args
	switch v.Op {
	case OpAlloca:
		return c.isSized(v.Elem) && pointsTo(t, v.Elem) && (len(args) == 0 || len(args) == 1 && args[0].Type.IsInt())
	case OpLoad:
		return len(args) == 1 && c.isSized(t) && pointsTo(args[0].Type, t) && (v.Imm == 0 || atomicFits(v, t))
	case OpStore:
		return len(args) == 2 && c.isSized(args[0].Type) && pointsTo(args[1].Type, args[0].Type) && (v.Imm == 0 || atomicFits(v, args[0].Type))
	case OpAtomicRMW:
		return len(args) == 2 && args[1].Type == t && pointsTo(args[0].Type, t) && atomicFits(v, t) && rmwFits(v.Atomic().RMW, t)
	case OpCmpXchg:
		return len(args) == 3 && args[1].Type == args[2].Type && pointsTo(args[0].Type, args[1].Type) && atomicFits(v, args[1].Type) &&
			!args[1].Type.Scalar().IsFloat() && len(t.Fields) == 2 && t.Fields[0] == args[1].Type && t.Fields[1].IsBool()
	case OpFence:
		return atomicFits(v, c.module.Types.I32)
	case OpCall:
		return len(args) > 0 && c.callFits(v)
	}
	return v.Op == OpBuiltin || v.Op.IsDebug()
}

func atomicFits(v *Value, cell *Type) bool {
	a := v.Atomic()
	return a.Ordering != NotAtomic && a.Ordering <= SeqCst && a.Failure <= SeqCst && !cell.IsAggregate() && cell.Kind != KindTarget
}

func rmwFits(op RMW, t *Type) bool {
	if RMWFAdd <= op && op <= RMWFMin || op >= RMWFMaximum {
		return op < RMWCount && t.Scalar().IsFloat()
	}
	return op == RMWXchg || t.IsInt()
}

func (c *checker) callFits(v *Value) bool {
	signature, args := v.Elem, v.CallArgs()
	if signature == nil || signature.Kind != KindFunc || signature.Elem != v.Type || !pointsTo(v.Args[0].Type, signature) ||
		len(args) < len(signature.Fields) || len(args) > len(signature.Fields) && !signature.Variadic {
		return false
	}
	for i, arg := range args {
		if c.anyPointee && arg.Type.IsPointer() && v.Operation() != nil {
			continue
		}
		if i < len(signature.Fields) && arg.Type != signature.Fields[i] || i >= len(signature.Fields) && !c.isSized(arg.Type) {
			return false
		}
	}
	return true
}

func terminatorFits(f *Function, block *Block, v *Value) bool {
	args, succs := v.Args, len(block.Succs)
	switch v.Op {
	case OpRet:
		return succs == 0 && (hasOperands(v, f.Result()) || len(args) == 0 && f.Result().IsVoid())
	case OpBr:
		return len(args) == 0 && succs == 1 || len(args) == 1 && succs == 2 && args[0].Type.IsBool()
	case OpSwitch:
		return len(args) > 0 && succs == len(args) && args[0].Type.IsInt() && casesFit(args[0].Type, args[1:])
	}
	return succs == 0
}

func casesFit(selector *Type, cases []*Value) bool {
	type number struct {
		low  uint64
		wide string
	}
	seen := make(map[number]bool, len(cases))
	for _, each := range cases {
		key := number{each.Imm, string(each.Data())}
		if each.Op != OpConstInt || each.Type != selector || seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}
