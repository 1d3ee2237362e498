package pointers

import "github.com/spirvbridge/spirvbridge/internal/ir"

// strength ranks the evidence for a pointee type.
type strength uint8

const (
	unknown     strength = iota
	byBytes              // an i8 GEP, as optimizers make of any constant offset
	byOffsetUse          // a load or store at such an offset
	byAccess             // a load or store
	byIndexing           // any other GEP
	byFlow               // a pointer of that type flows into it
	bySignature          // a builtin takes it so
	byHint               // the input said so
	certain              // by its own definition: a variable, a GEP's result, byval. Such a class never changes.
	required             // a rule demands it of a callee's parameter
)

// class is a set of pointers that get one pointee type: a node of a union-find forest.
type class struct {
	parent   *class
	pointee  *ir.Type
	strength strength
	// cell, for a variable that holds one pointer, is the class of that pointer.
	cell *class
}

func (c *class) root() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// note records evidence. Among equals the first wins. A nil class stands for a constant, which takes any type.
func (c *class) note(pointee *ir.Type, s strength) {
	if c == nil {
		return
	}
	if c = c.root(); s > c.strength && c.strength != certain {
		c.pointee, c.strength = pointee, s
	}
}

func (c *class) join(other *class) {
	if c == nil || other == nil {
		return
	}
	a, b := c.root(), other.root()
	if a.strength < b.strength {
		a, b = b, a
	}
	switch {
	case a == b:
	case a.strength == required:
		b.note(a.pointee, certain)
	case a.strength == certain && a.pointee.Bits == 8:
		b.note(a.pointee, byBytes)
	case a.strength == certain:
		b.note(a.pointee, byFlow)
	default:
		b.parent = a
	}
}
