// Package link brings into a module what it needs of a library, and takes out what nothing needs.
package link

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Options direct [Import].
type Options struct {
	// Prefix comes before the library's names in the module, so that they cannot meet the module's own.
	Prefix string
	// Spaces gives the module's address space for each of the library's that differs.
	Spaces map[ir.Space]ir.Space
}

type importer struct {
	Options
	module    *ir.Module
	types     map[*ir.Type]*ir.Type
	symbols   map[*ir.Value]*ir.Value
	constants ir.ConstantMap
	pending   []*ir.Value // symbols of the library
}

// Import defines each function that m declares under the prefix, and all that those need, by copying from library,
// which it does not change. The copies are internal, their pointers are opaque, and they have no metadata. It returns
// the functions that it defined.
func Import(m, library *ir.Module, options Options) (defined []*ir.Function, err error) {
	defer fault.Recover(&err)
	in := &importer{Options: options, module: m, types: map[*ir.Type]*ir.Type{}, symbols: map[*ir.Value]*ir.Value{}}
	in.constants.Replace = in.constant
	for _, f := range m.Functions {
		name, wanted := strings.CutPrefix(f.Name, options.Prefix)
		if !wanted || !f.IsDeclaration() {
			continue
		}
		found := library.Lookup(name)
		if found == nil || found.Op != ir.OpFunction || found.Function().IsDeclaration() || in.typeOf(found.Elem) != f.Signature() {
			fault.Refuse("the library does not define %q as %s", name, f.Signature())
		}
		in.symbols[found], in.pending = &f.Value, append(in.pending, found)
	}
	for i := 0; i < len(in.pending); i++ {
		source, image := in.pending[i], in.symbols[in.pending[i]]
		if g := source.Global(); g != nil && g.Init != nil {
			image.Global().Init, image.Global().Linkage = in.constants.Of(g.Init), ir.Internal
		} else if f := source.Function(); f != nil && !f.IsDeclaration() {
			in.copyFunction(image.Function(), f)
			defined = append(defined, image.Function())
		}
	}
	return defined, nil
}

func (in *importer) copyFunction(f, from *ir.Function) {
	f.Linkage, f.Blocks = ir.Internal, f.CopyBody(from, f.Params, in.constants.Of)
	f.SetAttributes(in.attributes(from.Attributes()))
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v.Op.IsDebug() })
		for _, v := range block.Instrs {
			v.Type, v.Elem, v.Loc = in.typeOf(v.Type), in.typeOf(v.Elem), nil
			v.SetAttributes(in.attributes(v.Attributes()))
			v.SetAttachments(nil)
		}
	}
}

func (in *importer) attributes(a *ir.Attributes) *ir.Attributes {
	if a == nil {
		return nil
	}
	image := a.Clone(len(a.Params))
	for i, set := range a.Params {
		for _, attribute := range set {
			if attribute.Type = in.typeOf(attribute.Type); attribute.Type != nil {
				image.Params[i] = image.Params[i].With(attribute)
			}
		}
	}
	return image
}

func (in *importer) constant(c *ir.Value) *ir.Value {
	if c.Op != ir.OpGlobal && c.Op != ir.OpFunction {
		return c.Retyped(in.typeOf(c.Type), in.typeOf(c.Elem))
	} else if known := in.symbols[c]; known != nil {
		return known
	}
	var image *ir.Value
	switch m, t := in.module, in.typeOf(c.Elem); {
	case c.Op == ir.OpGlobal:
		g := m.AddGlobal(m.UnusedName(in.Prefix+c.Global().Name), t, in.typeOf(c.Type).Space)
		g.Constant, image = c.Global().Constant, g.SetAlign(c.Align())
	case c.Function().Intrinsic != "":
		image = &m.Declare(c.Function().Name, t, nil).Value
	default:
		image = &m.AddFunction(m.UnusedName(in.Prefix+c.Function().Name), t).Value
	}
	in.symbols[c], in.pending = image, append(in.pending, c)
	return image
}

func (in *importer) typeOf(t *ir.Type) *ir.Type {
	if t != nil && in.types[t] == nil {
		in.types[t] = in.rebuild(t)
	}
	return in.types[t]
}

func (in *importer) rebuild(t *ir.Type) *ir.Type {
	types, fields := in.module.Types, make([]*ir.Type, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = in.typeOf(field)
	}
	switch {
	case t.IsVoid():
		return types.Void
	case t.IsInt():
		return types.Int(t.Bits)
	case t.IsFloat() && !t.Brain:
		return types.FloatOf(t.Bits)
	case t.IsPointer():
		if space, differs := in.Spaces[t.Space]; differs {
			return types.Pointer(space)
		}
		return types.Pointer(t.Space)
	case t.IsVector():
		return types.Vector(in.typeOf(t.Elem), t.Lanes())
	case t.Kind == ir.KindArray:
		return types.Array(in.typeOf(t.Elem), t.Len)
	case t.Kind == ir.KindStruct:
		return types.Struct(t.Packed, fields...)
	case t.Kind == ir.KindFunc:
		return types.Func(in.typeOf(t.Elem), fields, t.Variadic)
	}
	fault.Refuse("the library uses the type %s, which cannot be linked", t)
	return nil
}
