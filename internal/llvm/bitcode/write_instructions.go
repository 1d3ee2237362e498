package bitcode

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// distance is how a record refers to a value: back from the next number.
func (w *bodyWriter) distance(to reference) uint64 {
	if to.isLocal() {
		return uint64(w.next - to)
	}
	return w.laterDistance(to, false)
}

func (w *bodyWriter) signedDistance(to reference) uint64 {
	if to.isLocal() {
		return encodeDistance(uint64(w.next), uint64(to), true)
	}
	return w.laterDistance(to, true)
}

func (w *bodyWriter) laterDistance(to reference, signed bool) uint64 {
	w.distances = append(w.distances, distance{w.next, to, signed})
	return toDistance.plus(len(w.distances) - 1).gap()
}

// value adds an operand whose type the reader knows.
func (w *bodyWriter) value(index int) { w.ops = append(w.ops, w.distance(w.args[index])) }

// typedValue adds an operand, and its type if it is yet to be defined.
func (w *bodyWriter) typedValue(v *ir.Value, index int) {
	if w.value(index); w.args[index] >= w.next && w.args[index].isLocal() {
		w.ops = append(w.ops, w.typeOf(v.Args[index].Type))
	}
}

// optional adds a last operand that is left out when zero.
func (w *bodyWriter) optional(flags uint64) {
	if flags != 0 {
		w.ops = append(w.ops, flags)
	}
}

func (w *bodyWriter) record(code uint64) { w.out.Record(code, w.ops...) }
func (w *bodyWriter) abbreviated(abbrev int) {
	w.out.Abbreviated(bitstream.NthAbbrev(abbrev), w.ops...)
}

func (w *bodyWriter) instruction(block *ir.Block, v *ir.Value) {
	w.ops = w.ops[:0]
	switch op := v.Op; {
	case op.IsBinary():
		w.typedValue(v, 0)
		w.value(1)
		w.push(binaryCode(op))
		flags := encodeBinaryFlags(v)
		w.optional(flags)
		w.abbreviated(abbrevBinary + int(bit(flags != 0)))
	case op.IsCast():
		w.typedValue(v, 0)
		if w.push(w.typeOf(v.Type), uint64(op-ir.OpTrunc)); w.tables.version >= 20 && (op == ir.OpFPTrunc || op == ir.OpFPExt) {
			w.optional(encodeFastMath(v.Flags))
		}
		w.abbreviated(abbrevCast)
	case op == ir.OpLoad || op == ir.OpStore:
		w.access(v)
	case op == ir.OpGEP:
		w.push(bit(v.Has(ir.FlagInBounds)), w.typeOf(v.Elem))
		for i := range v.Args {
			w.typedValue(v, i)
		}
		w.abbreviated(abbrevGEP)
	case op == ir.OpCall:
		w.call(v)
	case op == ir.OpAlloca:
		w.alloca(v)
	case op == ir.OpPhi:
		w.phi(block, v)
	case op.IsPure():
		w.typedValue(v, int(bit(op == ir.OpSelect)))
		w.record(w.computation(v))
	case op.IsDebug():
		w.debugCall(v)
	case op.IsTerminator():
		w.terminator(v, block.Succs)
	case op == ir.OpBuiltin:
		panic(fault.New(fault.Internal, "internal error: a builtin was not turned into a call; please report it"))
	default:
		w.atomic(v)
	}
}

// computation adds what follows the first operand, and returns the record's code.
func (w *bodyWriter) computation(v *ir.Value) uint64 {
	switch v.Op {
	case ir.OpFNeg:
		w.push(0)
		w.optional(fastMathOf(v, v.Type))
		return funcUnary
	case ir.OpFreeze:
		return funcFreeze
	case ir.OpICmp, ir.OpFCmp:
		w.value(1)
		w.push(v.Imm)
		w.optional(fastMathOf(v, v.Args[0].Type))
		return funcCompare
	case ir.OpSelect:
		w.value(2)
		w.typedValue(v, 0)
		w.optional(fastMathOf(v, v.Type))
		return funcSelect
	case ir.OpExtractElement:
		w.typedValue(v, 1)
		return funcExtractElement
	case ir.OpInsertElement, ir.OpShuffle:
		w.value(1)
		if w.typedValue(v, 2); v.Op == ir.OpShuffle {
			return funcShuffle
		}
		return funcInsertElement
	}
	code := uint64(funcExtractValue)
	if v.Op == ir.OpInsertValue {
		code = funcInsertValue
		w.typedValue(v, 1)
	}
	for _, index := range v.Args[len(w.args):] {
		w.push(index.Imm)
	}
	return code
}

// align returns the coded alignment of an access of type t. LLVM needs that of an atomic one stated.
func (w *bodyWriter) align(v *ir.Value, t *ir.Type) uint64 {
	if v.Align() == 0 && v.Imm != 0 {
		return encodeAlign(w.tables.module.Layout.Align(t))
	}
	return encodeAlign(v.Align())
}

func (w *bodyWriter) orderingAndScope(v *ir.Value) {
	atomic := v.Atomic()
	w.push(uint64(atomic.Ordering), refer(toSyncScope, &w.draft.syncScopes, atomic.Scope).gap())
}

func (w *bodyWriter) access(v *ir.Value) {
	abbrev, atomicCode, t := abbrevLoad, uint64(funcLoadAtomic), v.Type
	if v.Op == ir.OpLoad {
		w.typedValue(v, 0)
		w.push(w.typeOf(t))
	} else {
		abbrev, atomicCode, t = abbrevStore, funcStoreAtomic, v.Args[0].Type
		w.typedValue(v, 1)
		w.typedValue(v, 0)
	}
	if w.push(w.align(v, t), bit(v.Has(ir.FlagVolatile))); v.Imm == 0 {
		w.abbreviated(abbrev)
		return
	}
	w.orderingAndScope(v)
	w.record(atomicCode)
}

func (w *bodyWriter) atomic(v *ir.Value) {
	if v.Op == ir.OpFence {
		w.orderingAndScope(v)
		w.record(funcFence)
		return
	}
	w.typedValue(v, 0)
	w.typedValue(v, 1)
	code := uint64(funcAtomicRMW)
	if v.Op == ir.OpCmpXchg {
		code = funcCmpXchg
		w.value(2)
	} else {
		w.push(uint64(v.Atomic().RMW))
	}
	w.push(bit(v.Has(ir.FlagVolatile)))
	if w.orderingAndScope(v); v.Op == ir.OpCmpXchg {
		w.push(uint64(v.Atomic().Failure), bit(v.Has(ir.FlagWeak)))
	}
	w.push(w.align(v, v.Args[1].Type))
	w.record(code)
}

func (w *bodyWriter) alloca(v *ir.Value) {
	countType, align := w.tables.module.Types.I32, encodeAlign(v.Align())
	if len(v.Args) > 0 {
		countType = v.Args[0].Type
	}
	w.push(w.typeOf(v.Elem), w.typeOf(countType), w.args[0].gap(), align&31|allocaExplicitType|align>>5<<8)
	if v.Type.Space != w.tables.allocaSpace {
		w.push(uint64(v.Type.Space))
	}
	w.record(funcAlloca)
}

// phi writes one entry for each edge, as LLVM requires, where the IR may have one for each predecessor.
func (w *bodyWriter) phi(block *ir.Block, v *ir.Value) {
	w.push(w.typeOf(v.Type))
	incoming := v.Incoming()
	for _, i := range w.edges.Entries(block, v) {
		w.push(w.signedDistance(w.args[i]), uint64(w.places[incoming[i].ID]))
	}
	w.optional(fastMathOf(v, v.Type))
	w.record(funcPhi)
}

func (w *bodyWriter) terminator(v *ir.Value, succs []*ir.Block) {
	place := func(i int) uint64 { return uint64(w.places[succs[i].ID]) }
	switch {
	case v.Op == ir.OpRet:
		if len(v.Args) > 0 {
			w.typedValue(v, 0)
		}
		w.record(funcRet)
	case v.Op == ir.OpBr && len(v.Args) == 0:
		w.push(place(0))
		w.abbreviated(abbrevJump)
	case v.Op == ir.OpBr:
		w.push(place(0), place(1), w.distance(w.args[0]))
		w.record(funcBr)
	case v.Op == ir.OpSwitch:
		w.push(w.typeOf(v.Args[0].Type), w.distance(w.args[0]), place(0))
		for i := 1; i < len(succs); i++ {
			w.push(w.args[i].gap(), place(i))
		}
		w.record(funcSwitch)
	default:
		w.record(funcUnreachable)
	}
}

func (w *bodyWriter) call(v *ir.Value) {
	fastMath, attributes := fastMathOf(v, v.Type), uint64(0)
	if v.Attributes() != nil {
		attributes = refer(toAttributes, &w.draft.attributes, v.Attributes()).gap()
	}
	w.push(attributes, v.Imm<<1|callExplicitType|bit(fastMath != 0)*callHasFlags)
	w.optional(fastMath)
	w.push(w.typeOf(v.Elem))
	for i := range v.Args {
		if i == 0 || i > len(v.Elem.Fields) {
			w.typedValue(v, i)
		} else {
			w.value(i)
		}
	}
	w.abbreviated(abbrevCall)
}
