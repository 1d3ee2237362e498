package ir

import "github.com/spirvbridge/spirvbridge/internal/slab"

// A NodeArena makes nodes for one goroutine, in few allocations. The zero value is ready to use.
type NodeArena struct {
	nodes      slab.Slab[Metadata]
	references slab.Slab[*Metadata]
	numbers    slab.Slab[uint64]
}

func (a *NodeArena) add(model Metadata) *Metadata {
	n := &a.nodes.Take(1)[0]
	*n = model
	return n
}

// Hollow returns a node to which others can refer before [NodeArena.Make] or [NodeArena.MakeTuple] gives it content.
func (a *NodeArena) Hollow(kind MetadataKind) *Metadata {
	n := &a.nodes.Take(1)[0]
	n.Kind = kind
	return n
}

// Node returns a specialized node with no field yet.
func (a *NodeArena) Node(kind MetadataKind) *Metadata { return a.Make(a.Hollow(kind)) }

// Make gives a hollow specialized node the room for its usual fields, and returns it.
func (a *NodeArena) Make(n *Metadata) *Metadata {
	n.setNodeList(a.references.Take(len(shapes[n.Kind].nodes)))
	n.setNumberList(a.numbers.Take(len(shapes[n.Kind].numbers)))
	return n
}

// Tuple returns a tuple whose elements are still nil.
func (a *NodeArena) Tuple(length int) *Metadata { return a.MakeTuple(a.Hollow(MDTuple), length) }

// MakeTuple gives a hollow tuple or DIArgList elements that are still nil, and returns it.
func (a *NodeArena) MakeTuple(n *Metadata, length int) *Metadata {
	n.setNodeList(a.references.Take(length))
	n.dataSize = uint32(length)
	return n
}

// String is [NewString].
func (a *NodeArena) String(text string) *Metadata { return a.add(stringNode(text)) }

// A NodeTable holds a T for each node that it is asked about. It notes a node's place in the node, which is far faster
// than a map. So it is only for the owner of a module, and forgets a node that another table has been asked about since.
type NodeTable[T any] struct {
	pages []*nodePage[T]
	count uint32
}

const nodesInPage = 128

type nodePage[T any] struct {
	nodes  [nodesInPage]*Metadata
	values [nodesInPage]T
}

// Find returns the T of a node that the table has, and otherwise nil.
func (t *NodeTable[T]) Find(n *Metadata) *T {
	if n != nil && n.place-1 < t.count {
		if page, at := t.pages[(n.place-1)/nodesInPage], (n.place-1)%nodesInPage; page.nodes[at] == n {
			return &page.values[at]
		}
	}
	return nil
}

// Of is a quicker [NodeTable.Find] for a node that the table is known to have.
func (t *NodeTable[T]) Of(n *Metadata) *T {
	return &t.pages[(n.place-1)/nodesInPage].values[(n.place-1)%nodesInPage]
}

// At returns the T of a node, which is zero at first and never moves.
func (t *NodeTable[T]) At(n *Metadata) *T {
	if found := t.Find(n); found != nil {
		return found
	}
	return t.Add(n)
}

// Add is a quicker [NodeTable.At] for a node that the table is known to lack.
func (t *NodeTable[T]) Add(n *Metadata) *T {
	if t.count%nodesInPage == 0 {
		t.pages = append(t.pages, new(nodePage[T]))
	}
	page, at := t.pages[t.count/nodesInPage], t.count%nodesInPage
	t.count++
	page.nodes[at], n.place = n, t.count
	return &page.values[at]
}
