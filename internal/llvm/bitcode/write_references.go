package bitcode

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/slab"
)

// A reference stands for a number that is not known until every body has been drafted. It is a kind plus an index.
type reference uint32

const indexLimit = 1 << 28

// The kinds, with what the index counts.
const (
	toLocal          reference = iota * indexLimit // the block's own values
	toGlobal                                       // the module's variables
	toFunction                                     // the module's functions
	toNewSymbol                                    // draft.newSymbols
	toDebugCallee                                  // debugIntrinsics
	toType                                         // IDs
	toNode                                         // draft.nodes
	toOptionalNode                                 // likewise, and the number is one higher
	toLocalNode                                    // the function's own metadata
	toAttributes                                   // draft.attributes
	toSyncScope                                    // draft.syncScopes
	toAttachmentKind                               // draft.kinds
	toDistance                                     // draft.distances
)

func (r reference) plus(index int) reference {
	if index >= indexLimit {
		exceedIndex()
	}
	return r + reference(index)
}

func exceedIndex() { fault.Exceed("a function or a table has more than %d entries", indexLimit) }

func (r reference) isLocal() bool { return r < indexLimit }

// gap returns the operand for r's number.
func (r reference) gap() uint64 { return bitstream.Gap(uint32(r)) }

// draft is a block, and what its references need of the module's tables, in the order of use and with few repeats.
type draft struct {
	bitstream.Draft
	types      []*ir.Type
	attributes []*ir.Attributes
	nodes      []*ir.Metadata
	kinds      []string
	syncScopes []string
	newSymbols []*ir.Value
	distances  []distance
	debugOps   [debugOpCount]bool
}

// distance is how far back from a local value another is.
type distance struct {
	from, to reference
	signed   bool
}

// refer returns a reference to an item in a list, to which it adds the item unless that is among the last few.
func refer[T comparable](kind reference, list *[]T, item T) reference {
	recent := max(len(*list)-4, 0)
	if i := slices.Index((*list)[recent:], item); i >= 0 {
		return kind.plus(recent + i)
	}
	*list = append(*list, item)
	return kind.plus(len(*list) - 1)
}

// drafter drafts one block after another.
type drafter struct {
	out      *bitstream.Writer
	ops      []uint64
	pool     constantPool
	draft    *draft
	numbered *typeTable
	// These become the draft's.
	types        []*ir.Type
	distances    []distance
	typeSlab     slab.Slab[*ir.Type]
	distanceSlab slab.Slab[distance]
	lastUser     []*draft // by type ID
}

func newDrafter(tables *moduleWriter) drafter {
	return drafter{out: bitstream.NewDrafter(tables.info), pool: constantPool{module: tables.module}, numbered: &tables.types}
}

// draftBlock drafts a block whose constants are in the pool.
func (w *drafter) draftBlock(into *draft, id uint32, width int, write func()) {
	w.draft, w.types, w.distances = into, w.types[:0], w.distances[:0]
	into.Draft = w.out.Draft(id, width, write)
	into.types, into.distances, into.newSymbols = w.typeSlab.Clone(w.types), w.distanceSlab.Clone(w.distances), w.pool.newSymbols
}

func (w *drafter) push(ops ...uint64) { w.ops = append(w.ops, ops...) }

// typeOf returns the operand for a type.
func (w *drafter) typeOf(t *ir.Type) uint64 {
	if id, known := w.numbered.find(t); known {
		return id
	}
	return w.laterType(t)
}

func (w *drafter) laterType(t *ir.Type) uint64 {
	if missing := int(t.ID) + 1 - len(w.lastUser); missing > 0 {
		w.lastUser = append(w.lastUser, make([]*draft, missing)...)
	}
	if w.lastUser[t.ID] != w.draft {
		w.lastUser[t.ID], w.types = w.draft, append(w.types, t)
	}
	return toType.plus(int(t.ID)).gap()
}

// addNeeds numbers what a draft refers to.
func (w *moduleWriter) addNeeds(d *draft) {
	for _, t := range d.types {
		w.types.add(t)
	}
	for _, attributes := range d.attributes {
		w.attributes.add(attributes)
	}
	w.metadata.addAll(d.nodes)
	for _, kind := range d.kinds {
		w.kinds.add(kind)
	}
	for _, name := range d.syncScopes {
		w.syncScopes.add(name)
	}
}

// numbering gives the numbers for the references of one block, once the tables are complete.
type numbering struct {
	tables     *moduleWriter
	draft      *draft
	firstLocal uint64
}

func (n *numbering) fill() bitstream.Piece { return n.draft.Fill(n.of) }

func (n *numbering) of(key uint32) uint64 {
	w, index := n.tables, key%indexLimit
	switch reference(key - index) {
	case toLocal:
		return n.firstLocal + uint64(index)
	case toGlobal:
		return uint64(index)
	case toFunction:
		return uint64(len(w.module.Globals)) + uint64(index)
	case toNewSymbol:
		symbol := n.draft.newSymbols[index]
		ref, listed := listedSymbol(w.module, symbol)
		if !listed {
			panic(fault.New(fault.Internal, "internal error: a %s is used but is not in the module; please report it", symbol.Op))
		}
		return n.of(uint32(ref))
	case toDebugCallee:
		return w.debugCallees[index]
	case toType:
		return w.types.byID(index)
	case toNode:
		return w.metadata.id(n.draft.nodes[index])
	case toOptionalNode:
		return w.metadata.optionalID(n.draft.nodes[index])
	case toLocalNode:
		return w.metadata.count() + uint64(index)
	case toAttributes:
		return w.attributes.id(n.draft.attributes[index])
	case toSyncScope:
		return w.syncScopes.add(n.draft.syncScopes[index])
	case toAttachmentKind:
		return w.kinds.add(n.draft.kinds[index])
	}
	d := n.draft.distances[index]
	return encodeDistance(n.firstLocal+uint64(d.from), n.of(uint32(d.to)), d.signed)
}

// encodeDistance wraps at 32 bits, but for a phi's operands, which are signed.
func encodeDistance(from, to uint64, signed bool) uint64 {
	if signed {
		return encodeSigned(from - to)
	}
	return uint64(uint32(from - to))
}

// listedSymbol fails for a symbol that was declared by the work on bodies that is still going on.
func listedSymbol(m *ir.Module, v *ir.Value) (ref reference, listed bool) {
	if v.Op == ir.OpGlobal {
		return toGlobal.plus(int(v.ID)), int(v.ID) < len(m.Globals) && &m.Globals[v.ID].Value == v
	}
	return toFunction.plus(int(v.ID)), int(v.ID) < len(m.Functions) && &m.Functions[v.ID].Value == v
}
