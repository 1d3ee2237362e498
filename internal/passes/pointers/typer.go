package pointers

import "github.com/spirvbridge/spirvbridge/internal/ir"

// typer is one worker, with caches that spare it the locks of the shared type tables.
type typer struct {
	*inference
	cache     []cached // by type ID
	constants map[*ir.Value]*ir.Value
	telling   []*ir.Value // see gather
	unsettled []*ir.Value // see typeBody
	slabs     [][]class
	spare     []class
	indices   [128]*ir.Value // small i32 constants
	path      [1 + maxPath]*ir.Value
}

type cached struct {
	concrete      *ir.Type
	certain       *class
	judged, plain bool // see isPlain
	pointers      [ir.SpaceGeneric + 1]*ir.Type
}

func (t *typer) entry(of *ir.Type) *cached {
	if int(of.ID) >= len(t.cache) {
		t.cache = append(t.cache, make([]cached, int(of.ID)+1-len(t.cache))...)
	}
	return &t.cache[of.ID]
}

// concrete returns a type with each opaque pointer in it pointing to i8.
func (t *typer) concrete(of *ir.Type) *ir.Type {
	if of == nil || of.Kind <= ir.KindFloat {
		return of
	}
	e := t.entry(of)
	if e.concrete == nil {
		e.concrete = t.nested.Of(of)
	}
	return e.concrete
}

// pointing returns the pointer, or vector of pointers, that is like another but for its pointee.
func (t *typer) pointing(like, pointee *ir.Type) *ir.Type {
	types := t.module.Types
	if like.IsVector() || like.Space > ir.SpaceGeneric {
		return types.Like(like, types.PointerTo(pointee, like.Scalar().Space))
	}
	known := &t.entry(pointee).pointers[like.Space]
	if *known == nil {
		*known = types.PointerTo(pointee, like.Space)
	}
	return *known
}

// typeIn returns the final type of a value that has this type now, and is in this class if it is an opaque pointer.
func (t *typer) typeIn(c *class, now *ir.Type) *ir.Type {
	if c == nil || c.pointee == nil || c.pointee.IsVoid() {
		return t.concrete(now)
	}
	return t.pointing(now, t.concrete(c.pointee))
}

func (t *typer) newClass() *class {
	if len(t.spare) == 0 {
		t.spare = make([]class, 64)
		t.slabs = append(t.slabs, t.spare)
	}
	c := &t.spare[0]
	t.spare = t.spare[1:]
	return c
}

// certainly returns the class of the pointers that point to this type by definition.
func (t *typer) certainly(pointee *ir.Type) *class {
	e := t.entry(pointee)
	if e.certain == nil {
		e.certain = t.newClass()
		e.certain.pointee, e.certain.strength = pointee, certain
	}
	return e.certain
}
