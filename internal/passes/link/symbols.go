package link

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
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

// mentions calls visit for each symbol in a definition, but for its debug instructions, and says whether it is only called
// there. Searched is as for [ir.Value.References].
func mentions(s *ir.Symbol, searched map[*ir.Value]bool, visit func(address *ir.Value, called bool)) {
	addressed := func(address *ir.Value) { visit(address, false) }
	if g := s.Global(); g != nil {
		if g.Init != nil {
			g.Init.References(searched, addressed)
		}
		return
	}
	for v := range s.Function().Instructions() {
		for i, arg := range v.Args {
			switch {
			case !arg.IsConstant() || v.Op.IsDebug():
			case i == 0 && v.Callee() != nil:
				visit(arg, true)
			default:
				arg.References(searched, addressed)
			}
		}
	}
}

// Use is a symbol, and a definition that mentions it.
type Use struct{ Symbol, User *ir.Symbol }

// isImport reports whether another module must define s. A variable in local memory may instead be sized at the launch.
func isImport(s *ir.Symbol) bool {
	if isDefined(s) || s.Linkage == ir.ExternWeak {
		return false
	}
	return s.Op == ir.OpGlobal && s.Type.Space != ir.SpaceLocal || s.Op == ir.OpFunction && s.Function().Intrinsic == ""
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
		mentions(user, searched, func(address *ir.Value, _ bool) {
			if wanted[address] {
				uses = append(uses, Use{symbolAt(address), user})
				delete(wanted, address)
			}
		})
	}
	return uses
}

// RefuseUndefined raises a fault that lists these uses, if there are any. FileOf may be nil.
func RefuseUndefined(uses []Use, fileOf func(symbol string) string) {
	const mostListed = 50
	var list []string
	for _, use := range uses[:min(len(uses), mostListed)] {
		kind, user := "function", strconv.Quote(mangling.Readable(use.User.Name))
		if use.Symbol.Op == ir.OpGlobal {
			kind = "variable"
		}
		if fileOf != nil && fileOf(use.User.Name) != "" {
			user += " in " + fileOf(use.User.Name)
		}
		list = append(list, fmt.Sprintf("the %s %q is not defined (used by %s)", kind, mangling.Readable(use.Symbol.Name), user))
	}
	if len(uses) > mostListed {
		list = append(list, fmt.Sprintf("and %d more", len(uses)-mostListed))
	}
	if list != nil {
		fault.Refuse("%s: link in what is missing", strings.Join(list, "; "))
	}
}
