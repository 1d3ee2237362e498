package bitcode

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// bodyWriter drafts one body after another, and keeps its buffers between them.
type bodyWriter struct {
	drafter
	tables *moduleWriter // only for what does not change
	f      *ir.Function
	one    *ir.Value

	next    reference   // what the next result gets
	numbers []reference // by value ID
	places  []uint32    // by block ID
	// constantUses has an entry for each constant operand, in the order of the instructions, and for each alloca's
	// implied count. The ones that are still to be written are usesLeft.
	constantUses, usesLeft []reference
	args                   []reference // the operands of the instruction being written
	described              []reference // for each debug instruction with a variable, the node that holds its operands
	lastLocation           *ir.Metadata
	debugTypes             [debugOpCount]*ir.Type // of the intrinsics, once they are needed

	hasNames, hasPhis, hasAttachments, hasDebug bool

	edges ir.PhiEdges
}

func newBodyWriter(tables *moduleWriter) *bodyWriter {
	return &bodyWriter{drafter: newDrafter(tables), tables: tables, one: ir.Int(tables.module.Types.I32, 1)}
}

func (w *bodyWriter) write(f *ir.Function, into *draft) {
	w.f, w.lastLocation = f, nil
	w.pool.restart(toLocal.plus(len(f.Params)))
	w.survey()
	w.draftBlock(into, blockFunction, functionWidth, func() {
		w.out.Record(funcBlockCount, uint64(len(f.Blocks)))
		if len(w.pool.list) > 0 {
			w.out.Enter(blockConstants, plainWidth)
			w.writeConstants()
			w.out.Leave()
		}
		if w.hasDebug {
			w.writeDescribedValues()
		}
		if w.hasPhis {
			w.edges.Reset(w.f)
		}
		w.writeInstructions()
		if w.hasNames {
			w.writeNames()
		}
		if w.hasAttachments {
			w.writeAttachments()
		}
	})
}

func resized[T any](list []T, length int) []T { return slices.Grow(list[:0], length)[:length] }

// survey pools the constants, numbers the values and the blocks, and finds out which parts the body needs.
func (w *bodyWriter) survey() {
	f := w.f
	w.numbers, w.places, w.constantUses = resized(w.numbers, f.ValueCount()), resized(w.places, f.BlockCount()), w.constantUses[:0]
	w.hasNames, w.hasPhis, w.hasAttachments, w.hasDebug = false, false, len(f.Attachments()) > 0, false
	results := reference(0)
	for i, block := range f.Blocks {
		w.places[block.ID], w.hasNames = uint32(i), w.hasNames || block.Name != ""
		w.hasPhis = w.hasPhis || block.Instrs[0].Op == ir.OpPhi
		for _, v := range block.Instrs {
			w.numbers[v.ID] = results
			results += reference(bit(!v.Type.IsVoid()))
			w.poolOperands(v)
			w.hasNames, w.hasAttachments = w.hasNames || v.LocalName() != "", w.hasAttachments || len(v.Attachments()) > 0
			w.hasDebug = w.hasDebug || v.Op.IsDebug()
		}
	}
	w.next = toLocal.plus(len(f.Params)+len(w.pool.list)+int(results)) - results
	for i := range w.numbers {
		w.numbers[i] += w.next
	}
	for i, param := range f.Params {
		w.numbers[param.ID], w.hasNames = reference(i), w.hasNames || param.LocalName() != ""
	}
}

func (w *bodyWriter) poolOperands(v *ir.Value) {
	for _, arg := range valueOperands(v) {
		switch {
		case !arg.IsConstant(), arg.Op == ir.OpMetadata:
		case arg.Op == ir.OpInlineAsm:
			w.constantUses = append(w.constantUses, w.pool.asm(arg, v.Elem))
		default:
			w.constantUses = append(w.constantUses, w.pool.add(arg))
		}
	}
	if v.Op == ir.OpAlloca && len(v.Args) == 0 {
		w.constantUses = append(w.constantUses, w.pool.add(w.one))
	}
}

// valueOperands returns the operands that a record refers to. It holds an aggregate's indices as plain numbers.
func valueOperands(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpExtractValue:
		return v.Args[:1]
	case ir.OpInsertValue:
		return v.Args[:2]
	}
	return v.Args
}

func (w *bodyWriter) writeInstructions() {
	w.usesLeft = w.constantUses
	for _, block := range w.f.Blocks {
		for _, v := range block.Instrs {
			w.resolveArgs(v)
			w.instruction(block, v)
			if w.next += reference(bit(!v.Type.IsVoid())); v.Loc != nil {
				w.location(v.Loc)
			}
		}
	}
}

// resolveArgs sets args. It has to see each instruction in turn, as [bodyWriter.poolOperands] did.
func (w *bodyWriter) resolveArgs(v *ir.Value) {
	args := w.args[:0]
	for _, arg := range valueOperands(v) {
		switch {
		case !arg.IsConstant():
			args = append(args, w.numbers[arg.ID])
		case arg.Op == ir.OpMetadata:
			args = append(args, w.node(arg.Metadata()))
		default:
			args = append(args, w.nextUse())
		}
	}
	if v.Op == ir.OpAlloca && len(args) == 0 {
		args = append(args, w.nextUse())
	}
	w.args = args
}

func (w *bodyWriter) nextUse() reference {
	ref := w.usesLeft[0]
	w.usesLeft = w.usesLeft[1:]
	return ref
}

func (w *bodyWriter) node(n *ir.Metadata) reference { return refer(toNode, &w.draft.nodes, n) }

// writeDescribedValues wraps the operands of debug instructions as the function's own metadata.
func (w *bodyWriter) writeDescribedValues() {
	w.out.Enter(blockMetadata, plainWidth)
	w.usesLeft, w.described = w.constantUses, nil
	made := 0
	newNode := func() reference { made++; return toLocalNode.plus(made - 1) }
	for v := range w.f.Instructions() {
		if w.resolveArgs(v); v.Op != ir.OpDebugDeclare && v.Op != ir.OpDebugValue {
			continue
		}
		var holder reference
		w.ops = w.ops[:0]
		for i, arg := range v.Args {
			w.out.Record(mdValue, w.typeOf(arg.Type), w.args[i].gap())
			holder = newNode()
			w.push(holder.gap())
		}
		if v.DebugRecord().List || len(v.Args) > 1 {
			w.out.Record(mdArgList, w.ops...)
			holder = newNode()
		} else if len(v.Args) == 0 {
			holder = w.node(w.tables.lost)
		}
		w.described = append(w.described, holder)
	}
	w.out.Leave()
}

func (w *bodyWriter) location(n *ir.Metadata) {
	if n == w.lastLocation {
		w.out.Abbreviated(bitstream.NthAbbrev(abbrevLocationAgain))
		return
	}
	w.lastLocation = n
	scope, inlinedAt := refer(toOptionalNode, &w.draft.nodes, scopeOf(n)).gap(), uint64(0)
	if call := n.Node(ir.FieldInlinedAt); call != nil {
		inlinedAt = refer(toOptionalNode, &w.draft.nodes, call).gap()
	}
	w.out.Abbreviated(bitstream.NthAbbrev(abbrevLocation), uint64(uint32(n.Int(ir.FieldLine))), uint64(uint32(n.Int(ir.FieldColumn))), scope, inlinedAt,
		bit(n.Int(ir.FieldIsImplicitCode) != 0))
}

func (w *bodyWriter) writeNames() {
	w.out.Enter(blockNames, plainWidth)
	var names ir.UniqueNames
	name := func(abbrev int, number uint64, wanted string) {
		if unique := names.Claim(wanted); unique != "" {
			w.ops = appendText(append(w.ops[:0], number), unique)
			w.out.Abbreviated(bitstream.NthAbbrev(abbrev), w.ops...)
		}
	}
	for _, param := range w.f.Params {
		name(abbrevValueName, w.numbers[param.ID].gap(), param.LocalName())
	}
	for i, block := range w.f.Blocks {
		name(abbrevBlockName, uint64(i), block.Name)
		for _, v := range block.Instrs {
			if v.LocalName() != "" && !v.Type.IsVoid() {
				name(abbrevValueName, w.numbers[v.ID].gap(), v.LocalName())
			}
		}
	}
	w.out.Leave()
}

func (w *bodyWriter) writeAttachments() {
	w.out.Enter(blockAttachments, plainWidth)
	attach := func(attached []ir.Attachment, place ...uint64) {
		w.ops = append(w.ops[:0], place...)
		for _, each := range attached {
			if isWritten(each) {
				w.push(refer(toAttachmentKind, &w.draft.kinds, each.Kind).gap(), w.node(each.Node).gap())
			}
		}
		if len(w.ops) > len(place) {
			w.record(mdAttachment)
		}
	}
	attach(w.f.Attachments())
	place := uint64(0)
	for v := range w.f.Instructions() {
		if attached := v.Attachments(); len(attached) > 0 && !v.Op.IsDebug() {
			attach(attached, place)
		}
		place++
	}
	w.out.Leave()
}

// debugCall writes a call of a debug intrinsic, which LLVM 19 and later turn into a record as they read.
func (w *bodyWriter) debugCall(v *ir.Value) {
	kind, record := int(v.Op-ir.OpDebugDeclare), v.DebugRecord()
	if record.Variable == nil {
		fault.Reject("a %s lacks its variable", v.Op)
	}
	w.draft.debugOps[kind] = true
	if w.debugTypes[kind] == nil {
		w.debugTypes[kind] = debugSignature(w.f.Module.Types, v.Op)
	}
	w.push(0, callExplicitType, w.typeOf(w.debugTypes[kind]), w.distance(toDebugCallee.plus(kind)))
	if v.Op == ir.OpDebugLabel {
		w.push(w.distance(w.node(record.Variable)))
	} else {
		expression := cmp.Or(record.Expression, w.tables.noExpression)
		w.push(w.distance(w.described[0]), w.distance(w.node(record.Variable)), w.distance(w.node(expression)))
		w.described = w.described[1:]
	}
	w.abbreviated(abbrevCall)
}

func debugSignature(types *ir.Types, op ir.Op) *ir.Type {
	params := []*ir.Type{types.Metadata, types.Metadata, types.Metadata}
	if op == ir.OpDebugLabel {
		params = params[:1]
	}
	return types.Func(types.Void, params, false)
}
