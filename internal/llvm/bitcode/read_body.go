package bitcode

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/slab"
)

// bodyReader reads one function's body after another, and keeps its buffers between them.
type bodyReader struct {
	scope
	body bitstream.Reader
	ops  operands // what is left of the instruction being read
	f    *ir.Function

	instrs    []*ir.Value // in the order of the records
	records   []debugRecord
	blockEnds []int // for each finished block, where in instrs the next starts
	args      []*ir.Value
	hasBundle bool
	attached  []ir.Attachment // the function's own

	lastLocation *ir.Metadata
	// carriers each hold one attachment, by kind and node, for loads and stores to share.
	carriers    map[attachmentKey]*ir.Value
	lastKey     attachmentKey
	lastCarrier *ir.Value
	sized       map[*ir.Attributes]*ir.Value // carriers for calls of lifetime markers
	indices     [16]*ir.Value
	valueSlab   slab.Slab[ir.Value]
	operandSlab slab.Slab[*ir.Value]
	blockSlab   slab.Slab[*ir.Block]
}

type attachmentKey struct {
	kind uint64
	node *ir.Metadata
}

func newBodyReader(r *moduleReader) *bodyReader {
	return &bodyReader{
		scope:    scope{moduleReader: r, outerValues: r.root.values, outerNodes: r.root.nodes, hasLocalNodes: true, inFunction: true},
		carriers: map[attachmentKey]*ir.Value{}, sized: map[*ir.Attributes]*ir.Value{},
	}
}

func (r *bodyReader) start(f *ir.Function, block bitstream.Block) {
	r.f, r.budget = f, budgetFor(block.Size())
	r.values, r.nodes, r.early = append(r.values[:0], f.Params...), r.nodes[:0], r.early[:0]
	r.records, r.blockEnds, r.saved = r.records[:0], r.blockEnds[:0], savedRecords{flat: r.saved.flat[:0]}
	r.lastLocation, r.hasBundle, r.attached = nil, false, slices.Clip(f.Attachments())
	r.locations.clear()
	r.body.Open(block, r.info)
}

// read returns the function's attachments. To set them would race with the bodies that call it.
func (r *bodyReader) read(f *ir.Function, block bitstream.Block) []ir.Attachment {
	r.start(f, block)
	var names []bitstream.Block
	for found := r.body.Next(); found != bitstream.End; found = r.body.Next() {
		if found == bitstream.Record {
			if !r.shortPaths || !r.plainAccess(r.body.Code, r.body.Ops) {
				r.ops = r.body.Ops
				r.record(r.body.Code)
			}
			continue
		}
		switch sub := r.body.Sub; sub.ID {
		case blockConstants:
			if len(r.instrs) > 0 || len(r.early) > 0 {
				damaged("constants come after their uses")
			}
			r.readConstants(sub)
		case blockMetadata:
			r.readLocalMetadata(sub)
		case blockAttachments:
			r.readAttachments(sub)
		case blockNames:
			names = append(names, sub) // after the attachments, which only nameless values can share
		}
	}
	for _, block := range names {
		r.readNames(block)
	}
	r.resolveEarlyUses(r.fillBlocks())
	return r.attached
}

func (r *bodyReader) declareBlocks() {
	count := r.ops.next()
	if len(r.f.Blocks) > 0 || count == 0 || count > 4*uint64(r.body.Left()+1) {
		damaged("the count of blocks is wrong")
	}
	r.f.Blocks = make([]*ir.Block, count)
	for i := range r.f.Blocks {
		r.f.Blocks[i] = r.f.NewBlock()
	}
}

// newValue returns an instruction that is in no list yet.
func (r *bodyReader) newValue(op ir.Op, t *ir.Type, args []*ir.Value) *ir.Value {
	v := r.blank(op, t, len(args))
	copy(v.Args, args)
	return v
}

// blank is newValue with the operands still to be set.
func (r *bodyReader) blank(op ir.Op, t *ir.Type, operands int) *ir.Value {
	v := r.f.Adopt(&r.valueSlab.Take(1)[0])
	v.Op, v.Type = op, t
	if operands > 0 {
		v.Args = r.operandSlab.Take(operands)
	}
	return v
}

// add appends an instruction, and numbers its result.
func (r *bodyReader) add(op ir.Op, t *ir.Type, args ...*ir.Value) *ir.Value {
	v := r.blank(op, t, len(args))
	own := v.Args[:len(args)]
	for i, arg := range args { //nolint:staticcheck // too few for a call of copy to pay
		own[i] = arg
	}
	if len(r.instrs) == cap(r.instrs) || len(r.values) == cap(r.values) {
		r.makeRoom()
	}
	if r.instrs = append(r.instrs, v); !t.IsVoid() {
		r.values = append(r.values, v)
	}
	return v
}

// makeRoom grows the lists by what the rest of the body may hold, so that a long one leaves little garbage.
func (r *bodyReader) makeRoom() {
	const leastBytesPerInstruction = 4
	room := min(r.body.Left()/leastBytesPerInstruction, 1<<16) + len(r.instrs)/2 + 16
	if len(r.instrs) == cap(r.instrs) {
		r.instrs = slices.Grow(r.instrs, room)
	}
	if len(r.values) == cap(r.values) {
		r.values = slices.Grow(r.values, room)
	}
}

// endBlock follows a terminator.
func (r *bodyReader) endBlock(succs []*ir.Block) {
	r.block(uint64(len(r.blockEnds))).Succs = succs
	r.blockEnds = append(r.blockEnds, len(r.instrs))
}

func (r *bodyReader) block(id uint64) *ir.Block { return entry(r.f.Blocks, id, "block") }

func (r *bodyReader) blockList(count int) []*ir.Block { return r.blockSlab.Take(count) }

// fillBlocks deals the instructions, and the debug records before them, to their blocks. It returns them all.
func (r *bodyReader) fillBlocks() []*ir.Value {
	if len(r.blockEnds) != len(r.f.Blocks) || len(r.blockEnds) == 0 || r.blockEnds[len(r.blockEnds)-1] != len(r.instrs) {
		damaged("a block has no terminator")
	}
	all, records, next := r.instrs[:0], r.records, 0
	if len(records) > 0 {
		all = make([]*ir.Value, 0, len(r.instrs)+len(records))
	}
	for i, end := range r.blockEnds {
		start := len(all)
		for ; len(records) > 0 && records[0].before < end; records = records[1:] {
			all = append(append(all, r.instrs[next:records[0].before]...), records[0].value)
			next = records[0].before
		}
		all, next = append(all, r.instrs[next:end]...), end
		r.f.Blocks[i].Instrs = all[start:len(all):len(all)]
	}
	if len(r.records) > 0 {
		r.instrs = r.instrs[:0]
	} else {
		r.instrs = r.instrs[len(r.instrs):] // the blocks keep their part of the list
	}
	return all
}

func (r *bodyReader) resolveEarlyUses(instrs []*ir.Value) {
	if len(r.early) == 0 {
		return
	}
	for _, v := range instrs {
		for i, arg := range v.Args {
			if arg.Op == ir.OpInvalid {
				v.Args[i] = expectType(r.value(arg.Imm), arg.Type)
			}
		}
	}
}

func (r *bodyReader) readNames(block bitstream.Block) {
	for r.in.Open(block, r.info); r.in.NextRecord(); {
		ops := operands(r.in.Ops)
		switch id := ops.next(); r.in.Code {
		case nameValue:
			v := r.value(id)
			if v.IsConstant() {
				damaged("a function names a constant")
			}
			v.SetLocalName(ops.text())
		case nameBlock:
			r.block(id).Name = ops.text()
		}
	}
}

// readAttachments reads records of [instruction, pairs of kind and node]; the function's own lacks the first.
func (r *bodyReader) readAttachments(block bitstream.Block) {
	for r.in.Open(block, r.info); r.in.NextRecord(); {
		if ops := operands(r.in.Ops); r.in.Code != mdAttachment {
			continue
		} else if len(ops)%2 == 0 {
			r.attached = r.appendAttachments(r.attached, ops)
		} else {
			r.attach(entry(r.instrs, ops[0], "instruction"), ops[1:])
		}
	}
}

func (r *bodyReader) attach(v *ir.Value, pairs operands) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Imm != 0 || len(pairs) != 2 {
		v.SetAttachments(r.appendAttachments(nil, pairs))
		return
	}
	if key := (attachmentKey{pairs[0], r.anyNode(pairs[1])}); key != r.lastKey {
		carrier := r.carriers[key]
		if carrier == nil {
			carrier = new(ir.Value)
			carrier.SetAttachments(r.appendAttachments(nil, pairs))
			r.carriers[key] = carrier
		}
		r.lastKey, r.lastCarrier = key, carrier
	}
	v.ShareRare(r.lastCarrier)
}
