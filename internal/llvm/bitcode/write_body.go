package bitcode

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
)

// bodyWriter writes one body after another, and keeps its buffers between them.
type bodyWriter struct {
	tables *moduleWriter
	constantWriter
	f     *ir.Function
	needs *bodyNeeds

	firstConstant uint64
	next          uint64   // the number that the next result gets
	numbers       []uint32 // by value ID
	places        []uint32 // by block ID
	uses          []constantRef
	args          []uint64 // the numbers of the operands of the instruction being written
	described     []uint64 // for each debug instruction with a variable, the node that holds its operands
	lastLocation  *ir.Metadata

	edgesFrom [][]*ir.Block // by block ID, where each of its edges comes from
	edgesLeft []uint32      // by block ID, for the phi being written
}

func (w *bodyWriter) write(tables *moduleWriter, f *ir.Function, needs *bodyNeeds) bitstream.Piece {
	if w.tables == nil {
		w.tables, w.out, w.types = tables, tables.out.Fork(), &tables.types
	}
	w.f, w.needs, w.lastLocation = f, needs, nil
	return w.out.Apart(blockFunction, functionWidth, func() {
		firstResult := w.number()
		w.out.Record(funcBlockCount, uint64(len(f.Blocks)))
		w.constantWriter.write(needs.constants, w.firstConstant)
		if slices.Contains(needs.debugOps[:], true) {
			w.writeDescribedValues()
		}
		if needs.hasPhis {
			w.findEdges()
		}
		w.next, w.uses = firstResult, needs.uses
		for _, block := range f.Blocks {
			for _, v := range block.Instrs {
				w.resolveArgs(v)
				w.instruction(block, v)
				if w.next += bit(!v.Type.IsVoid()); v.Loc != nil {
					w.location(v.Loc)
				}
			}
		}
		if needs.hasNames {
			w.writeNames()
		}
		if len(needs.attached) > 0 || len(f.Attachments()) > 0 {
			w.writeAttachments()
		}
	})
}

func resized[T any](list []T, length int) []T { return slices.Grow(list[:0], length)[:length] }

// number numbers the parameters, the constants, the results and the blocks. It returns the first result's number.
func (w *bodyWriter) number() (firstResult uint64) {
	w.numbers, w.places = resized(w.numbers, w.f.ValueCount()), resized(w.places, w.f.BlockCount())
	next := uint32(w.tables.symbolCount()) + uint32(len(w.tables.constants.list))
	for _, param := range w.f.Params {
		w.numbers[param.ID], next = next, next+1
	}
	w.firstConstant = uint64(next)
	next += uint32(len(w.needs.constants))
	firstResult = uint64(next)
	for i, block := range w.f.Blocks {
		w.places[block.ID] = uint32(i)
		for _, v := range block.Instrs {
			if !v.Type.IsVoid() {
				w.numbers[v.ID], next = next, next+1
			}
		}
	}
	return firstResult
}

// resolveArgs sets args. It has to see each instruction in turn, as [bodyScanner.instruction] did.
func (w *bodyWriter) resolveArgs(v *ir.Value) {
	args := w.args[:0]
	for _, arg := range valueOperands(v) {
		switch {
		case !arg.IsConstant():
			args = append(args, uint64(w.numbers[arg.ID]))
		case arg.Op == ir.OpMetadata:
			args = append(args, w.tables.metadata.id(arg.Metadata()))
		default:
			args = append(args, w.nextUse())
		}
	}
	if v.Op == ir.OpAlloca && len(args) == 0 {
		args = append(args, w.nextUse())
	}
	w.args = args
}

func (w *bodyWriter) nextUse() uint64 {
	ref := w.uses[0]
	w.uses = w.uses[1:]
	return ref.number(w.firstConstant)
}

// writeDescribedValues wraps the operands of debug instructions as the function's own metadata.
func (w *bodyWriter) writeDescribedValues() {
	w.out.Enter(blockMetadata, plainWidth)
	w.uses, w.described = w.needs.uses, nil
	next := w.tables.metadata.count()
	for v := range w.f.Instructions() {
		if w.resolveArgs(v); v.Op != ir.OpDebugDeclare && v.Op != ir.OpDebugValue {
			continue
		}
		w.ops = w.ops[:0]
		for i, arg := range v.Args {
			w.out.Record(mdValue, w.types.id(arg.Type), w.args[i])
			w.ops, next = append(w.ops, next), next+1
		}
		switch {
		case len(v.Args) == 0 && !v.DebugRecord().List:
			w.described = append(w.described, w.tables.metadata.id(w.tables.lost))
		case v.DebugRecord().List || len(v.Args) > 1:
			w.out.Record(mdArgList, w.ops...)
			w.described, next = append(w.described, next), next+1
		default:
			w.described = append(w.described, w.ops[0])
		}
	}
	w.out.Leave()
}

func (w *bodyWriter) findEdges() {
	w.edgesFrom, w.edgesLeft = resized(w.edgesFrom, w.f.BlockCount()), resized(w.edgesLeft, w.f.BlockCount())
	clear(w.edgesLeft)
	for i := range w.edgesFrom {
		w.edgesFrom[i] = w.edgesFrom[i][:0]
	}
	for _, block := range w.f.Blocks {
		for _, succ := range block.Succs {
			if succ.Instrs[0].Op == ir.OpPhi {
				w.edgesFrom[succ.ID] = append(w.edgesFrom[succ.ID], block)
			}
		}
	}
}

func (w *bodyWriter) location(n *ir.Metadata) {
	if n == w.lastLocation {
		w.out.Abbreviated(bitstream.NthAbbrev(abbrevLocationAgain))
		return
	}
	w.lastLocation = n
	nodes := &w.tables.metadata
	w.out.Abbreviated(bitstream.NthAbbrev(abbrevLocation), n.Int("line"), n.Int("column"), nodes.optionalID(n.Node("scope")),
		nodes.optionalID(n.Node("inlinedAt")), n.Int("isImplicitCode"))
}

func (w *bodyWriter) writeNames() {
	w.out.Enter(blockNames, plainWidth)
	var names ir.UniqueNames
	name := func(abbrev int, number uint32, wanted string) {
		if unique := names.Claim(wanted); unique != "" {
			w.ops = appendText(append(w.ops[:0], uint64(number)), unique)
			w.out.Abbreviated(bitstream.NthAbbrev(abbrev), w.ops...)
		}
	}
	for _, param := range w.f.Params {
		name(abbrevValueName, w.numbers[param.ID], param.LocalName())
	}
	for i, block := range w.f.Blocks {
		name(abbrevBlockName, uint32(i), block.Name)
		for _, v := range block.Instrs {
			if v.LocalName() != "" && !v.Type.IsVoid() {
				name(abbrevValueName, w.numbers[v.ID], v.LocalName())
			}
		}
	}
	w.out.Leave()
}

func (w *bodyWriter) writeAttachments() {
	w.out.Enter(blockAttachments, plainWidth)
	if w.ops = w.tables.appendAttachments(w.ops[:0], w.f.Attachments()); len(w.ops) > 0 {
		w.out.Record(mdAttachment, w.ops...)
	}
	place := uint64(0)
	for v := range w.f.Instructions() {
		if attached := v.Attachments(); len(attached) > 0 && !v.Op.IsDebug() {
			if w.ops = w.tables.appendAttachments(append(w.ops[:0], place), attached); len(w.ops) > 1 {
				w.out.Record(mdAttachment, w.ops...)
			}
		}
		place++
	}
	w.out.Leave()
}
