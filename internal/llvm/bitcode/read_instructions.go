package bitcode

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// relative takes the distance back to a value, which wraps at 32 bits, and returns the value's number.
func (r *bodyReader) relative() uint64 { return uint64(uint32(r.valueCount() - r.ops.next())) }

// operand takes a value, and then its type if it is yet to be defined.
func (r *bodyReader) operand() *ir.Value {
	if len(r.ops) > 0 {
		if index := uint64(len(r.values)) - r.ops[0]; index < uint64(len(r.values)) {
			r.ops = r.ops[1:]
			return r.values[index]
		}
	}
	return r.distantOperand(r.ops.next())
}

func (r *bodyReader) distantOperand(distance uint64) *ir.Value {
	id := uint64(uint32(r.valueCount() - distance))
	if id < r.valueCount() {
		return r.value(id)
	}
	return r.valueOfType(id, r.valueType())
}

// operandOfType takes a value whose type is known.
func (r *bodyReader) operandOfType(t *ir.Type) *ir.Value { return r.valueOfType(r.relative(), t) }

// valueType takes the type of a result.
func (r *bodyReader) valueType() *ir.Type { return expectKind(r.typeAt(r.ops.next()), isValue) }

// plainAccess takes, at less cost than record, a load or a store that is like most: of values that the function has
// defined already, and not volatile.
func (r *bodyReader) plainAccess(code uint64, ops []uint64) bool {
	count := uint64(len(r.values))
	if len(ops) != 4 || count-ops[0] >= count || ops[2] > maxAlignLog+1 || ops[3] != 0 {
		return false
	}
	switch address, align := r.values[count-ops[0]], uint64(1)<<ops[2]>>1; {
	case code == funcLoad && ops[1] < uint64(len(r.types)) && isData(r.types[ops[1]]):
		r.add(ir.OpLoad, r.types[ops[1]], address).SetAlign(align)
	case code == funcStore && count-ops[1] < count:
		r.add(ir.OpStore, r.module.Types.Void, r.values[count-ops[1]], address).SetAlign(align)
	default:
		return false
	}
	return true
}

func (r *bodyReader) record(code uint64) {
	switch code {
	case funcLoad, funcLoadAtomic:
		address := r.operand()
		r.access(r.add(ir.OpLoad, r.dataType(r.ops.next()), address), code == funcLoadAtomic)
	case funcStore, funcStoreAtomic:
		address := r.operand()
		r.access(r.add(ir.OpStore, r.module.Types.Void, r.operand(), address), code == funcStoreAtomic)
	case funcBinary:
		x := r.operand()
		y := r.operandOfType(x.Type)
		v := r.add(binaryOp(r.ops.next(), x.Type), x.Type, x, y)
		v.Flags = decodeBinaryFlags(v.Op, r.ops.optional())
	case funcGEP:
		r.gep()
	case funcCall:
		r.call()
	case funcCast:
		x, t := r.operand(), r.valueType()
		v := r.add(castOp(r.ops.next()), t, x)
		v.Flags = decodeCastFlags(v.Op, r.ops.optional())
	case funcVAArg:
		r.nextArgument()
	case funcAlloca:
		r.alloca()
	case funcPhi:
		r.phi()
	case funcRet, funcBr, funcSwitch, funcUnreachable, funcResume: // nothing can have unwound, so the last is never reached
		r.terminator(code)
	case funcUnary, funcFreeze, funcCompare, funcSelect:
		r.scalarOperation(code)
	case funcExtractElement, funcInsertElement, funcShuffle:
		r.vectorOperation(code)
	case funcExtractValue, funcInsertValue:
		r.aggregateOperation(code)
	case funcAtomicRMW, funcAtomicRMWOld, funcCmpXchg, funcFence:
		r.atomicOperation(code)
	case funcBlockCount:
		r.declareBlocks()
	case funcLocation:
		r.location()
	case funcLocationAgain:
		r.lastInstruction().Loc = r.lastLocation
	case funcDebugValue, funcDebugDeclare, funcDebugAssign, funcDebugValueSimple, funcDebugLabel, funcDebugDeclareValue:
		r.debugRecord(code)
	case funcOperandBundle:
		r.hasBundle = true
	default:
		refuseInstruction(code)
	}
}

// nextArgument reads a va_arg, [type of the list, list, type], as a call of [ir.NextArgument].
func (r *bodyReader) nextArgument() {
	list := r.operandOfType(r.valueType())
	t := r.dataType(r.ops.next())
	callee := r.module.DeclareNextArgument(t, list.Type)
	r.add(ir.OpCall, t, &callee.Value, list).Elem = r.module.Types.Func(t, []*ir.Type{list.Type}, false)
}

func refuseInstruction(code uint64) {
	switch {
	case code == funcInvoke:
		unsupported("exception handling (invoke)")
	case funcLandingPad <= code && code <= funcCatchSwitch:
		unsupported("exception handling")
	case code == funcIndirectBr:
		unsupported("indirectbr")
	case code == funcCallBr:
		unsupported("callbr")
	case code == funcBlockAddressUsers:
		unsupported("blockaddress")
	}
	unknown("instruction record", code)
}

// access reads the end of a load or a store: [alignment, volatile], and if it is atomic [ordering, scope].
func (r *bodyReader) access(v *ir.Value, atomic bool) {
	v.SetAlign(decodeAlign(r.ops.next()))
	if r.ops.next() != 0 {
		v.Flags = ir.FlagVolatile
	}
	if atomic {
		v.SetAtomic(r.orderingAndScope())
	}
}

func (r *bodyReader) ordering() ir.Ordering {
	code := r.ops.next()
	if code == uint64(ir.NotAtomic) || code > uint64(ir.SeqCst) {
		panic(errNoEntry("atomic ordering", code))
	}
	return ir.Ordering(code)
}

func (r *bodyReader) orderingAndScope() ir.Atomic {
	return ir.Atomic{Ordering: r.ordering(), Scope: entry(r.syncScopes, r.ops.next(), "sync scope")}
}

func (r *bodyReader) atomicOperation(code uint64) {
	types := r.module.Types
	if code == funcFence {
		r.add(ir.OpFence, types.Void).SetAtomic(r.orderingAndScope())
		return
	}
	address := r.operand()
	var x *ir.Value
	if code == funcAtomicRMWOld {
		x = r.operandOfType(expectKind(address.Type.Elem, isData))
	} else {
		x = r.operand()
	}
	expectKind(x.Type, isData)
	var v *ir.Value
	var operation uint64
	if code == funcCmpXchg {
		v = r.add(ir.OpCmpXchg, types.Struct(false, x.Type, types.I1), address, x, r.operandOfType(x.Type))
	} else if v, operation = r.add(ir.OpAtomicRMW, x.Type, address, x), r.ops.next(); operation >= uint64(ir.RMWCount) {
		unknown("atomicrmw operation", operation)
	}
	v.Flags = ir.Flags(r.ops.next()&1) * ir.FlagVolatile
	atomic := r.orderingAndScope()
	if atomic.RMW = ir.RMW(operation); code == funcCmpXchg {
		atomic.Failure = r.ordering()
		v.Flags |= ir.Flags(r.ops.next()&1) * ir.FlagWeak
	}
	align := decodeAlign(r.ops.optional())
	if align == 0 { // before LLVM 13
		align = r.module.Layout.Align(x.Type)
	}
	v.SetAtomic(atomic).SetAlign(align)
}

// gep reads [flags, indexed type, base, indices]. The lowest flag has always been inbounds.
func (r *bodyReader) gep() {
	flags, elem := r.ops.next(), r.dataType(r.ops.next())
	r.args = append(r.args[:0], r.operand())
	for len(r.ops) > 0 {
		r.args = append(r.args, r.operand())
	}
	v := r.add(ir.OpGEP, r.gepType(elem, r.args), r.args...)
	v.Elem, v.Flags = elem, ir.Flags(flags&1)*ir.FlagInBounds
}

// alloca reads [type, type of the count, count, alignment and flags, space].
func (r *bodyReader) alloca() {
	elem, countType := r.typeAt(r.ops.next()), r.valueType()
	count, packed, space := r.valueOfType(r.ops.next(), countType), r.ops.next(), r.allocaSpace
	if packed&allocaExplicitType == 0 {
		elem = elem.Elem
	}
	if len(r.ops) > 0 {
		space = decodeSpace(r.ops.next())
	}
	if r.args = r.args[:0]; !count.IsInt(1) {
		r.args = append(r.args, count)
	}
	v := r.add(ir.OpAlloca, r.pointerTo(expectKind(elem, isData), space), r.args...)
	v.SetAlign(decodeAlign(packed&31 | packed>>8&7<<5)).Elem = elem
}

// phi reads [type, pairs of a signed distance and a block, fast-math flags].
func (r *bodyReader) phi() {
	t := r.valueType()
	incoming := r.blockList(len(r.ops) / 2)
	r.args = r.args[:0]
	for i := range incoming {
		r.args = append(r.args, r.valueOfType(uint64(uint32(r.valueCount()-decodeSigned(r.ops.next()))), t))
		incoming[i] = r.block(r.ops.next())
	}
	v := r.add(ir.OpPhi, t, r.args...)
	v.Flags = decodeFastMath(r.ops.optional())
	v.SetIncoming(incoming)
}

func (r *bodyReader) terminator(code uint64) {
	op, succs := ir.OpUnreachable, []*ir.Block(nil)
	r.args = r.args[:0]
	switch code {
	case funcRet:
		if op = ir.OpRet; len(r.ops) > 0 {
			r.args = append(r.args, r.operand())
		}
	case funcBr:
		op, succs = ir.OpBr, r.blockList(1+int(bit(len(r.ops) > 1)))
		for i := range succs {
			succs[i] = r.block(r.ops.next())
		}
		if len(succs) == 2 {
			r.args = append(r.args, r.operandOfType(r.module.Types.I1))
		}
	case funcSwitch:
		t := expectKind(r.valueType(), (*ir.Type).IsInt)
		r.args = append(r.args, r.operandOfType(t))
		op, succs = ir.OpSwitch, r.blockList(1+len(r.ops)/2)
		for i := range succs {
			if i > 0 {
				if r.args = append(r.args, r.constant(r.ops.next(), t)); r.args[i].Op != ir.OpConstInt {
					damaged("a switch has a case that is no number")
				}
			}
			succs[i] = r.block(r.ops.next())
		}
	}
	r.add(op, r.module.Types.Void, r.args...)
	r.endBlock(succs)
}

func (r *bodyReader) scalarOperation(code uint64) {
	x := r.operand()
	var v *ir.Value
	switch code {
	case funcUnary:
		v = r.add(unaryOp(r.ops.next()), x.Type, x)
	case funcFreeze:
		v = r.add(ir.OpFreeze, x.Type, x)
	case funcSelect:
		y := r.operandOfType(x.Type)
		v = r.add(ir.OpSelect, x.Type, r.operand(), x, y)
	case funcCompare:
		y, predicate := r.operandOfType(x.Type), r.ops.next()
		v = r.add(compareOp(predicate), r.module.Types.Like(x.Type, r.module.Types.I1), x, y)
		v.Imm = predicate
	}
	if v.Op != ir.OpICmp && v.Op != ir.OpFreeze {
		v.Flags = decodeFastMath(r.ops.optional())
	}
}

func (r *bodyReader) vectorOperation(code uint64) {
	x := r.operand()
	lane := expectKind(x.Type, (*ir.Type).IsVector).Elem
	switch code {
	case funcExtractElement:
		r.add(ir.OpExtractElement, lane, x, r.operand())
	case funcInsertElement:
		r.add(ir.OpInsertElement, x.Type, x, r.operandOfType(lane), r.operand())
	case funcShuffle:
		y, mask := r.operandOfType(x.Type), r.operand()
		if !mask.Type.IsVector() || !mask.HasMembers() {
			damaged("a shuffle's mask is no constant vector")
		}
		r.add(ir.OpShuffle, r.module.Types.Like(mask.Type, lane), x, y, mask)
	}
}

func (r *bodyReader) aggregateOperation(code uint64) {
	r.args = append(r.args[:0], r.operand())
	if code == funcInsertValue {
		r.args = append(r.args, r.operand())
	}
	member := r.args[0].Type
	for more := true; more; more = len(r.ops) > 0 {
		index := r.ops.next()
		if !member.IsAggregate() || index >= member.Count() || index > math.MaxUint32 {
			damaged("%s has no member %d", member, index)
		}
		member, r.args = member.Member(index), append(r.args, r.index(index))
	}
	if code == funcInsertValue {
		expectType(r.args[1], member)
		r.add(ir.OpInsertValue, r.args[0].Type, r.args...)
	} else {
		r.add(ir.OpExtractValue, member, r.args...)
	}
}

func (r *bodyReader) index(index uint64) *ir.Value {
	if index >= uint64(len(r.indices)) {
		return r.number(r.module.Types.I32, index)
	} else if r.indices[index] == nil {
		r.indices[index] = r.number(r.module.Types.I32, index)
	}
	return r.indices[index]
}

// call reads [attributes, convention and flags, fast-math flags, function type, callee, arguments].
func (r *bodyReader) call() {
	carrier, packed := r.attributesAt(r.ops.next()), r.ops.next()
	var flags ir.Flags
	var signature *ir.Type
	if packed&callHasFlags != 0 {
		flags = decodeFastMath(r.ops.next())
	}
	if packed&callExplicitType != 0 {
		signature = r.typeAt(r.ops.next())
	}
	callee := r.operand()
	if signature == nil {
		signature = callee.Type.Elem
	}
	params, f := expectKind(signature, isFunc).Fields, callee.Function()
	r.args = append(r.args[:0], callee)
	if r.hasBundle && (f == nil || f.Intrinsic != "llvm.assume") { // those of an assumption only promise
		unsupported("a call with an operand bundle")
	} else if r.hasBundle = false; f != nil && f.Intrinsic != "" {
		if op := debugOp(f); op != ir.OpInvalid {
			r.debugCall(op)
			return
		} else if isUnsizedLifetime(f.Name, signature) {
			signature, carrier = f.Signature(), r.sizedCarrier(carrier)
			r.args = append(r.args, r.number(r.module.Types.I64, math.MaxUint64))
		}
	}
	for _, t := range params {
		r.args = append(r.args, r.argument(t))
	}
	for len(r.ops) > 0 {
		if r.args = append(r.args, r.operand()); !signature.Variadic {
			damaged("a call has too many arguments")
		}
	}
	v := r.add(ir.OpCall, signature.Elem, r.args...)
	v.Elem, v.Imm, v.Flags = signature, packed>>1&callConventionMask, flags
	v.ShareRare(carrier)
}

func (r *bodyReader) argument(t *ir.Type) *ir.Value {
	if t.Kind != ir.KindMetadata {
		return r.operandOfType(t)
	}
	n := r.anyNode(r.relative())
	if isLocal(n) {
		unsupported("a call that passes a value as metadata")
	}
	return ir.NewMetadataValue(t, n)
}

// sizedCarrier moves the attributes of a lifetime marker's call past the size that we add.
func (r *bodyReader) sizedCarrier(carrier *ir.Value) *ir.Value {
	sized := r.sized[carrier.Attributes()]
	if sized == nil {
		sized = new(ir.Value)
		sized.SetAttributes(withSizeParam(carrier.Attributes()))
		r.sized[carrier.Attributes()] = sized
	}
	return sized
}
