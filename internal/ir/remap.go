package ir

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// TypeMap replaces types inside other types. It is safe for concurrent use.
type TypeMap struct {
	types   *Types
	replace func(t *Type, inner func(*Type) *Type) *Type
	mutex   sync.RWMutex
	known   map[*Type]*Type
	recent  []atomic.Pointer[Type] // by ID, for the types that were there at the start: read with no lock
}

// NewTypeMap returns a map that asks replace about each type, outermost first and once. Replace returns the type's
// image, for which it may map other types with inner; or nil, to have the type rebuilt from the images of its parts. An
// identified struct whose fields change becomes a new one of the same name. Replace must answer for typed pointers if a
// struct can reach itself through them.
func NewTypeMap(types *Types, replace func(t *Type, inner func(*Type) *Type) *Type) *TypeMap {
	return &TypeMap{types: types, replace: replace, known: map[*Type]*Type{}, recent: make([]atomic.Pointer[Type], types.Count())}
}

// Of returns the image of t, and nil for nil.
func (tm *TypeMap) Of(t *Type) *Type {
	if t == nil {
		return nil
	} else if int(t.ID) >= len(tm.recent) {
		return tm.locked(t)
	}
	image := tm.recent[t.ID].Load()
	if image == nil {
		image = tm.locked(t)
		tm.recent[t.ID].Store(image)
	}
	return image
}

// keeps reports whether t is known to be its own image.
func (tm *TypeMap) keeps(t *Type) bool {
	return t == nil || uint(t.ID) < uint(len(tm.recent)) && tm.recent[t.ID].Load() == t
}

func (tm *TypeMap) locked(t *Type) *Type {
	tm.mutex.Lock()
	defer tm.mutex.Unlock()
	return tm.inner(t)
}

func (tm *TypeMap) inner(t *Type) *Type {
	image := tm.known[t]
	if image == nil && t != nil {
		if image = tm.replace(t, tm.inner); image == nil {
			image = tm.rebuild(t)
		}
		tm.known[t] = image
	}
	return image
}

func (tm *TypeMap) rebuild(t *Type) *Type {
	elem, fields := tm.inner(t.Elem), make([]*Type, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = tm.inner(field)
	}
	switch {
	case elem == t.Elem && slices.Equal(fields, t.Fields):
		return t
	case t.Kind == KindPointer:
		return tm.types.PointerTo(elem, t.Space)
	case t.Kind == KindVector:
		return tm.types.Vector(elem, t.Lanes())
	case t.Kind == KindArray:
		return tm.types.ArrayLike(t, elem)
	case t.Kind == KindFunc:
		return tm.types.Func(elem, fields, t.Variadic)
	case t.Kind == KindTarget:
		return tm.types.Target(t.Name, fields, t.Ints)
	case t.Identified:
		return tm.types.NewStruct(t.Name).SetBody(t.Packed, fields...)
	}
	return tm.types.Struct(t.Packed, fields...)
}

// Attributes returns a with its types mapped: a itself if none changes.
func (tm *TypeMap) Attributes(a *Attributes) *Attributes {
	if a == nil {
		return nil
	}
	mapped := a
	for i, set := range a.Params {
		for _, attribute := range set {
			if image := tm.Of(attribute.Type); image != attribute.Type {
				if mapped == a {
					mapped = a.Clone(len(a.Params))
				}
				attribute.Type = image
				mapped.Params[i] = mapped.Params[i].With(attribute)
			}
		}
	}
	return mapped
}

// ConstantMap rebuilds constants, innermost first, in time that is linear in their size. It is for one goroutine.
type ConstantMap struct {
	// Replace gets each constant, symbols too, with its operands already mapped. It returns the constant itself or
	// another: it must not change it. [Value.Retyped] makes a copy.
	Replace func(*Value) *Value
	known   map[*Value]*Value
}

// Of returns the image of a constant.
func (cm *ConstantMap) Of(c *Value) *Value {
	if len(c.Args) == 0 {
		return cm.Replace(c)
	} else if image := cm.known[c]; image != nil {
		return image
	}
	rebuilt := c
	for i, arg := range c.Args {
		if image := cm.Of(arg); image != arg {
			if rebuilt == c {
				rebuilt = new(*c)
				rebuilt.Args = slices.Clone(c.Args)
			}
			rebuilt.Args[i] = image
		}
	}
	if len(c.Args) <= 16 && !slices.ContainsFunc(c.Args, func(arg *Value) bool { return len(arg.Args) > 0 }) {
		return cm.Replace(rebuilt) // cheaper to do again than to remember
	} else if cm.known == nil {
		cm.known = map[*Value]*Value{}
	}
	cm.known[c] = cm.Replace(rebuilt)
	return cm.known[c]
}

// Retyped returns a constant other than a symbol with this Type and Elem: v itself, or a copy.
func (v *Value) Retyped(t, elem *Type) *Value {
	if v.Type == t && v.Elem == elem {
		return v
	}
	copied := new(*v)
	copied.Type, copied.Elem = t, elem
	return copied
}

// MapConstants applies a [ConstantMap] to every initializer and operand. Replace is called in parallel.
func (m *Module) MapConstants(ctx context.Context, replace func(*Value) *Value) (err error) {
	defer fault.Recover(&err)
	m.mapInitializers(replace)
	return m.StepEachBody(ctx, func() Step {
		constants := ConstantMap{Replace: replace}
		return func(f *Function) {
			for v := range f.Instructions() {
				for i, arg := range v.Args {
					if arg.IsConstant() {
						v.Args[i] = constants.Of(arg)
					}
				}
			}
		}
	})
}

func (m *Module) mapInitializers(replace func(*Value) *Value) {
	constants := ConstantMap{Replace: replace}
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init = constants.Of(g.Init)
		}
	}
}

// RemapTypes changes the types of all symbols, values, constants and attributes. It changes nothing else: a cast may be
// left between equal types, and intrinsics keep their names.
func (m *Module) RemapTypes(ctx context.Context, tm *TypeMap) (err error) {
	defer fault.Recover(&err)
	fault.Check(m.StepEachBody(ctx, tm.BodyStep))
	m.RemapSymbols(tm)
	return nil
}

// BodyStep returns the part of [Module.RemapTypes] for a body and its parameters.
func (tm *TypeMap) BodyStep() Step {
	constants := ConstantMap{Replace: tm.constant}
	return func(f *Function) { tm.remapBody(f, &constants) }
}

func (tm *TypeMap) remapBody(f *Function, constants *ConstantMap) {
	for _, param := range f.Params {
		tm.retype(param)
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			if !tm.keeps(v.Type) || !tm.keeps(v.Elem) || v.Attributes() != nil {
				tm.retype(v)
			}
			for i, arg := range v.Args {
				if arg.IsConstant() && (!tm.keeps(arg.Type) || len(arg.Args) > 0 && !isFlat(arg)) {
					v.Args[i] = constants.Of(arg)
				}
			}
		}
	}
}

// isFlat reports whether a constant is an aggregate whose members have no operands, such as a shuffle's mask.
func isFlat(c *Value) bool {
	return c.Op == OpConstAggregate && !slices.ContainsFunc(c.Args, func(member *Value) bool { return len(member.Args) > 0 })
}

// RemapSymbols is the rest of [Module.RemapTypes].
func (m *Module) RemapSymbols(tm *TypeMap) {
	for _, g := range m.Globals {
		tm.retype(&g.Value)
	}
	for _, f := range m.Functions {
		tm.retype(&f.Value)
		if f.ResultPointee = tm.Of(f.ResultPointee); f.IsDeclaration() {
			for _, param := range f.Params {
				tm.retype(param)
			}
		}
	}
	m.mapInitializers(tm.constant)
}

func (tm *TypeMap) retype(v *Value) {
	if t, elem := tm.Of(v.Type), tm.Of(v.Elem); t != v.Type || elem != v.Elem {
		v.Type, v.Elem = t, elem
	}
	if attributes := v.Attributes(); attributes != nil {
		v.SetAttributes(tm.Attributes(attributes))
	}
}

func (tm *TypeMap) constant(c *Value) *Value {
	if c.Op == OpGlobal || c.Op == OpFunction || c.Elem == nil && tm.keeps(c.Type) {
		return c
	}
	return c.Retyped(tm.Of(c.Type), tm.Of(c.Elem))
}

// References calls visit for each symbol that a constant mentions. Seen, which may be shared between calls, holds the
// compound constants that were already searched.
func (v *Value) References(seen map[*Value]bool, visit func(symbol *Value)) {
	if v.Op == OpGlobal || v.Op == OpFunction {
		visit(v)
	} else if len(v.Args) > 0 && !seen[v] {
		seen[v] = true
		for _, arg := range v.Args {
			arg.References(seen, visit)
		}
	}
}
