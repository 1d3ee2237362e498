package link

import (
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
	*copier
	prefix  string
	module  *ir.Module
	symbols map[*ir.Value]*ir.Value
	pending []*ir.Value // symbols of the library
}

// Import defines each function that m declares under the prefix, and all that those need, by copying from a target's own
// library, which it does not change. The copies are internal, their pointers are opaque, and they have no metadata. It
// returns the functions that it defined.
func Import(m, library *ir.Module, options Options) (defined []*ir.Function, err error) {
	defer fault.Recover(&err)
	in := &importer{prefix: options.Prefix, module: m, symbols: map[*ir.Value]*ir.Value{}}
	in.copier = newCopier(newTypeCopier(m.Types, always), in.declare)
	in.types.spaces = options.Spaces
	for _, f := range m.Functions {
		name, wanted := strings.CutPrefix(f.Name, options.Prefix)
		if !wanted || !f.IsDeclaration() {
			continue
		}
		found := library.Lookup(name)
		if found == nil || found.Op != ir.OpFunction || found.Function().IsDeclaration() || in.types.of(found.Elem) != f.Signature() {
			fault.Refuse("the library does not define %q as %s", name, f.Signature())
		}
		in.symbols[found], in.pending = &f.Value, append(in.pending, found)
	}
	for i := 0; i < len(in.pending); i++ {
		source, image := symbolAt(in.pending[i]), symbolAt(in.symbols[in.pending[i]])
		if !isDefined(source) {
			continue
		}
		image.Linkage = ir.Internal
		if g := source.Global(); g != nil {
			image.Global().Init = in.constant(g.Init)
			continue
		}
		image.SetAttributes(in.attributes(source.Attributes()))
		in.body(image.Function(), source.Function())
		defined = append(defined, image.Function())
	}
	return defined, nil
}

// declare returns the module's symbol for one of the library's, which is defined later.
func (in *importer) declare(source *ir.Value) *ir.Value {
	if known := in.symbols[source]; known != nil {
		return known
	}
	var image *ir.Value
	switch m, t := in.module, in.types.of(source.Elem); {
	case source.Op == ir.OpGlobal:
		g := m.AddGlobal(m.UnusedName(in.prefix+source.Global().Name), t, in.types.of(source.Type).Space)
		g.Constant, image = source.Global().Constant, g.SetAlign(source.Align())
	case source.Function().Intrinsic != "":
		image = &m.Declare(source.Function().Name, t, nil).Value
	default:
		image = &m.AddFunction(m.UnusedName(in.prefix+source.Function().Name), t).Value
	}
	in.symbols[source], in.pending = image, append(in.pending, source)
	return image
}
