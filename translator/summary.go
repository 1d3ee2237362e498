package translator

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// summary is what can be asked of a module.
type summary struct {
	addressBits      int
	enqueues         bool
	hasDynamicLocals bool
	hasStructors     bool
	kernels          []Kernel
	specConstants    []SpecConstant
	imports, exports []Symbol
	open             map[uint32]bool // for each open constant, whether the module must be read again to give it a value
	builtins         []string        // the names of the declarations that are gone
}

// Symbol is a function or a variable that a module shares with others.
type Symbol struct {
	Name     string // as it is linked
	Variable bool
	// UsedBy, for an import, is the name of a function that uses it, or of a variable that starts with its address.
	UsedBy string
}

// String returns the name as the source had it.
func (s Symbol) String() string { return mangling.Readable(s.Name) }

// summarize completes a module with its IR, before anyone else can see it.
func (m *Module) summarize(ctx context.Context, built *ir.Module) {
	m.built, m.addressBits, m.kernels = built, int(built.Layout.PointerBits), describeKernels(ctx, built)
	m.enqueues = built.Types.HasTargets() && slices.ContainsFunc(built.Functions, enqueues)
	m.hasStructors = hasStructors(built)
	m.hasDynamicLocals = slices.ContainsFunc(built.Globals, locals.IsDynamic)
	m.specConstants = describeConstants(built.SpecConstants)
	m.open = map[uint32]bool{}
	for _, each := range built.SpecConstants {
		id, _ := each.Value.AsSpecConstant()
		m.open[id] = m.open[id] || each.Shapes != ""
	}
	m.builtins = slices.DeleteFunc(slices.Clone(m.declared), func(name string) bool { return built.Lookup(name) != nil })
	for _, each := range link.Undefined(built) {
		m.imports = append(m.imports, importOf(each))
	}
	for _, each := range link.Visible(built) {
		m.exports = append(m.exports, Symbol{Name: each.Name, Variable: each.Op == ir.OpGlobal})
	}
}

func importOf(use link.Use) Symbol {
	return Symbol{use.Symbol.Name, use.Symbol.Op == ir.OpGlobal, use.User.Name}
}

func enqueues(f *ir.Function) bool {
	for v := range f.Instructions() {
		if v.Op == ir.OpBuiltin && v.Builtin().Op.Info().Class == spirvmodule.ClassDeviceSideEnqueue {
			return true
		}
	}
	return false
}

// Enqueues reports whether the module's kernels use queues on the device, and so need a default one.
func (m *Module) Enqueues() bool { return m.enqueues }

// AddressBits returns the width of the module's pointers: 32 or 64.
func (m *Module) AddressBits() int { return m.addressBits }

// Imports lists what the module uses and does not define. Builtins are not among them.
func (m *Module) Imports() []Symbol { return slices.Clone(m.imports) }

// Exports lists what the module defines for others, its kernels included.
func (m *Module) Exports() []Symbol { return slices.Clone(m.exports) }
