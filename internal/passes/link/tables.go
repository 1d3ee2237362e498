package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// mergeTables joins what the units say of themselves. A library has a say only if some of it is used.
func (l *linker) mergeTables() {
	m, first := l.out.Module, l.units[0].Module
	m.SetTriple(first.Triple)
	m.SourceName, m.DataLayout, m.Layout.PointerBits = first.SourceName, l.layoutLeader().Module.DataLayout, first.Layout.PointerBits
	used := map[*Unit]bool{}
	for _, k := range l.order {
		used[k.unit] = true
	}
	named := namedMerger{l.copier, m, map[string]int{}, map[[2]string]bool{}}
	constants := specConstants{map[uint32]declaration{}, map[specKey]int{}}
	for i := range l.units {
		u := &l.units[i]
		if u.Library && !used[u] {
			continue
		}
		l.mergeSpecConstants(u, constants)
		mergeSource(&m.Source, u.Module.Source)
		for _, list := range u.Module.Named {
			named.add(list)
		}
		if !u.Library && u.Wants == nil {
			l.mergeVariables(u.Module.Variables)
		}
	}
}

// specConstants are those of the units so far.
type specConstants struct {
	first  map[uint32]declaration
	places map[specKey]int // in the program's list
}

type declaration struct {
	unit *Unit
	t    *ir.Type
}

type specKey struct {
	id      uint32
	initial uint64
}

// mergeSpecConstants makes one constant of those with one id, so that one value sets them all. Until it does, each keeps
// its own default.
func (l *linker) mergeSpecConstants(u *Unit, known specConstants) {
	m := l.out.Module
	for _, each := range u.Module.SpecConstants {
		each.Value = l.constant(each.Value)
		id, initial := each.Value.AsSpecConstant()
		first, seen := known.first[id]
		if !seen {
			known.first[id] = declaration{u, initial.Type}
		} else if first.unit != u && first.t != initial.Type {
			fault.Reject("specialization constant %d is %s in %s, but %s in %s", id, first.t, first.unit.FileOf(""), initial.Type, u.FileOf(""))
		}
		at, listed := known.places[specKey{id, initial.Imm}]
		switch {
		case !listed || m.SpecConstants[at].Value.Type != initial.Type:
			known.places[specKey{id, initial.Imm}], m.SpecConstants = len(m.SpecConstants), append(m.SpecConstants, each)
		case each.Shapes != "" && !m.SpecConstants[at].Rigid:
			m.SpecConstants[at].Shapes, m.SpecConstants[at].Rigid = each.Shapes, each.Rigid
		}
	}
}

// mergeSource takes the latest version of the first language.
func mergeSource(all *ir.Source, one ir.Source) {
	if all.Language == spirvmodule.SourceLanguageUnknown || all.Language == one.Language {
		all.Language, all.Version = one.Language, max(all.Version, one.Version)
	}
	for _, name := range one.Extensions {
		if !slices.Contains(all.Extensions, name) {
			all.Extensions = append(all.Extensions, name)
		}
	}
}

func (l *linker) mergeVariables(variables []ir.DeclaredVariable) {
	m := l.out.Module
	for _, each := range variables {
		if !slices.ContainsFunc(m.Variables, func(known ir.DeclaredVariable) bool { return known.Variable == each.Variable }) {
			m.Variables = append(m.Variables, ir.DeclaredVariable{Variable: each.Variable, Type: l.types.of(each.Type)})
		}
	}
}

type namedMerger struct {
	*copier
	module *ir.Module
	places map[string]int     // in the module's Named
	said   map[[2]string]bool // by the name of the list, and [keyOf] a node
}

func (n namedMerger) add(list ir.NamedMetadata) {
	at, known := n.places[list.Name]
	if !known {
		at, n.places[list.Name] = len(n.module.Named), len(n.module.Named)
		n.module.Named = append(n.module.Named, ir.NamedMetadata{Name: list.Name})
	}
	for _, node := range list.Nodes {
		key := [2]string{list.Name, keyOf(list.Name, node)}
		aboutLost := slices.ContainsFunc(node.Elements(), func(op *ir.Metadata) bool { return op.Is(ir.MDValue) && n.isLost(op.AsValue()) })
		if aboutLost || key[1] != "" && n.said[key] {
			continue
		}
		n.said[key] = true
		n.module.Named[at].Nodes = append(n.module.Named[at].Nodes, n.node(node))
	}
}

// keyOf returns what makes a node of a named list a repeat of another, or "" if nothing does. LLVM allows each of a
// module's flags once, so there the first unit's value holds.
func keyOf(list string, node *ir.Metadata) string {
	if list == "llvm.module.flags" {
		return node.Op(1).AsString()
	}
	var key strings.Builder
	for _, op := range node.Elements() {
		number, isNumber := op.AsInt()
		if !isNumber && !op.Is(ir.MDString) {
			return ""
		}
		fmt.Fprintf(&key, "%d%q", number, op.AsString())
	}
	return key.String()
}
