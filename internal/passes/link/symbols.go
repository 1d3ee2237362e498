package link

import (
	"iter"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// symbols yields a module's variables, and then its functions.
func symbols(m *ir.Module) iter.Seq[*ir.Symbol] {
	return func(yield func(*ir.Symbol) bool) {
		for _, g := range m.Globals {
			if !yield(&g.Symbol) {
				return
			}
		}
		for _, f := range m.Functions {
			if !yield(&f.Symbol) {
				return
			}
		}
	}
}

// symbolAt returns the symbol whose address a value is.
func symbolAt(address *ir.Value) *ir.Symbol {
	if g := address.Global(); g != nil {
		return &g.Symbol
	}
	return &address.Function().Symbol
}

func isDefined(s *ir.Symbol) bool {
	if g := s.Global(); g != nil {
		return g.Init != nil
	}
	return !s.Function().IsDeclaration()
}

// isVisible reports whether other modules can use a definition.
func isVisible(s *ir.Symbol) bool {
	return isDefined(s) && !s.Linkage.IsLocal() && s.Linkage != ir.AvailableExternally && s.Linkage != ir.Appending
}

// Visible returns what a module defines for others.
func Visible(m *ir.Module) []*ir.Symbol {
	return slices.DeleteFunc(slices.Collect(symbols(m)), func(s *ir.Symbol) bool { return !isVisible(s) })
}

// mentions calls visit for each symbol in a definition, but for its debug instructions. Searched is as for
// [ir.Value.References].
func mentions(s *ir.Symbol, searched map[*ir.Value]bool, visit func(address *ir.Value)) {
	if g := s.Global(); g != nil {
		if g.Init != nil {
			g.Init.References(searched, visit)
		}
		return
	}
	for v := range s.Function().Instructions() {
		for _, arg := range v.Args {
			if arg.IsConstant() && !v.Op.IsDebug() {
				arg.References(searched, visit)
			}
		}
	}
}

// Use is a symbol, and a definition that mentions it.
type Use struct{ Symbol, User *ir.Symbol }

// isImport reports whether another module must define s.
func isImport(s *ir.Symbol) bool {
	return !isDefined(s) && (s.Op == ir.OpGlobal || s.Function().Intrinsic == "")
}

// Undefined returns the first use of each symbol that a module uses and another must define.
func Undefined(m *ir.Module) (uses []Use) {
	wanted, searched := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for s := range symbols(m) {
		if isImport(s) {
			wanted[&s.Value] = true
		}
	}
	for user := range symbols(m) {
		if len(wanted) == 0 {
			break
		}
		mentions(user, searched, func(address *ir.Value) {
			if wanted[address] {
				uses = append(uses, Use{symbolAt(address), user})
				delete(wanted, address)
			}
		})
	}
	return uses
}
