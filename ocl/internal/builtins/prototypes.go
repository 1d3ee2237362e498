package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// FenceFlags is the name that a [Prototype] gives to the type of a barrier's flags, which a mangled name calls uint.
const FenceFlags = "cl_mem_fence_flags"

// A Prototype is an overload as OpenCL C declares it.
type Prototype struct {
	mangling.Signature
	Result mangling.Type
	// Pure says that the result depends on the arguments alone, and that there is no other effect.
	Pure bool
}

// Prototypes describes the functions that l has declared.
func (l *Lowerer) Prototypes() map[*ir.Function]Prototype {
	prototypes := map[*ir.Function]Prototype{}
	for key, f := range l.declared {
		if f == nil {
			continue
		}
		c := &call{entry: entry{row: key.row}, binding: key.binding, module: l.module}
		result := c.sig.result()
		prototype := Prototype{Result: c.mangledType(result, uint8(result.resultSpace())), Pure: f.Attributes().OfFunc().Has("readnone")}
		prototype.Name, _ = c.spellName(c.name)
		for i, p := range c.params() {
			t := c.mangledType(p, c.spaces[i])
			if p.base() == fenceFlags {
				t = mangling.Type{Kind: mangling.Named, Name: FenceFlags}
			}
			prototype.Params = append(prototype.Params, t)
		}
		prototypes[f] = prototype
	}
	return prototypes
}

// IsName reports whether some builtin has this name.
func IsName(name string) bool {
	for each := range entries() {
		if mayMatch(each.name, name) && new(binding).matchName(each.name, name) {
			return true
		}
	}
	return false
}
