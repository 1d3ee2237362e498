package translator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/ocl"
)

// LinkOptions adjust [Link].
type LinkOptions struct {
	// Libraries give only what is used and not otherwise defined. Of two that define a symbol, the first wins.
	Libraries []*Module
}

// Link joins modules of any formats into one, which may still have imports: [Module.Executable] checks that it has none.
// A symbol that is defined twice, or is declared otherwise than it is defined, is an error of the kind [Invalid].
func Link(ctx context.Context, modules []*Module, options LinkOptions) (*Module, error) {
	return attempt(func() *Module {
		l := &linkage{parts: slices.Concat(modules, options.Libraries), libraries: len(options.Libraries), exporters: map[string]*Module{}}
		if len(modules) == 0 || slices.Contains(l.parts, nil) {
			badOption("linking takes one module or more, and none that is nil")
		}
		linked := &Module{name: joinNames(modules), format: FormatLinked}
		for _, part := range l.parts {
			linked.hasLLVM = linked.hasLLVM || part.hasLLVM
			for _, export := range part.exports {
				l.exporters[export.Name] = part
			}
		}
		for _, part := range modules {
			linked.declared = append(linked.declared, part.declared...)
		}
		slices.Sort(linked.declared)
		linked.declared = slices.Compact(linked.declared)
		linked.build = func(ctx context.Context, how reading) *ir.Module { return l.link(ctx, how).Module }
		program := l.link(ctx, reading{})
		linked.files = program.Files
		linked.summarize(ctx, program.Module)
		return linked
	})
}

func joinNames(modules []*Module) string {
	const most = 3
	var names []string
	for _, m := range modules[:min(len(modules), most)] {
		if m.name != "" {
			names = append(names, m.name)
		}
	}
	if names != nil && len(modules) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// linkage is what a linked module is made of.
type linkage struct {
	parts     []*Module
	libraries int // how many of the parts, from the end
	exporters map[string]*Module
}

func (l *linkage) link(ctx context.Context, how reading) link.Program {
	units, readings := make([]link.Unit, len(l.parts)), make([]reading, len(l.parts))
	for i, part := range l.parts {
		units[i], readings[i] = part.unit(i), how
		units[i].Library = i >= len(l.parts)-l.libraries
		if units[i].Library { // it may well make one builtin of another
			readings[i].definedElsewhere = nil
		} else {
			readings[i].definedElsewhere = func(name string) bool {
				return l.exporters[name] != nil || how.definedElsewhere != nil && how.definedElsewhere(name)
			}
		}
		units[i].Module = part.borrow(ctx, readings[i])
	}
	// A handle that one unit learns of may be passed on to the next.
	owned := make([]bool, len(units))
	for again := true; again; {
		again = false
		for i, hidden := range link.HiddenHandles(units) {
			if hidden == nil {
				continue
			}
			if !owned[i] {
				units[i].Module, owned[i] = l.parts[i].rebuild(ctx, readings[i]), true
			}
			again = must(ocl.RevealHandles(ctx, units[i].Module, hidden)) || again
		}
	}
	return linkUnits(ctx, units...)
}

// unit describes m, which has this place among those that are linked, but does not give its IR.
func (m *Module) unit(place int) link.Unit {
	name := cmp.Or(m.name, fmt.Sprint("module ", place+1))
	return link.Unit{StatesContraction: m.hasLLVM, FileOf: func(symbol string) string { return cmp.Or(m.files[symbol], name) }}
}

func linkUnits(ctx context.Context, units ...link.Unit) link.Program {
	program := must(link.Link(ctx, units))
	passes.Verify(ctx, "link", program.Module, ir.Canonical())
	return program
}

// cutDown returns a copy of a module with only the roots, and what they need.
func cutDown(ctx context.Context, m *ir.Module, isRoot func(*ir.Symbol) bool) *ir.Module {
	wants := func(s *ir.Symbol) bool { return isRoot(s) || s.IsStructor() }
	return linkUnits(ctx, link.Unit{Module: m, Wants: wants, FileOf: func(string) string { return "the module" }}).Module
}

// Keep returns the module with only these kernels, and what they need.
func (m *Module) Keep(ctx context.Context, kernels ...string) (*Module, error) {
	return attempt(func() *Module {
		kept := map[string]bool{}
		for _, k := range m.kernels {
			kept[k.Name] = false
		}
		for _, name := range kernels {
			if _, known := kept[name]; !known {
				m.lacksKernel(name)
			}
			kept[name] = true
		}
		return m.derive(ctx, func(ctx context.Context, how reading) *ir.Module {
			return cutDown(ctx, m.borrow(ctx, how), func(s *ir.Symbol) bool { return kept[s.Name] })
		})
	})
}

// ExecutableOptions adjust [Module.Executable].
type ExecutableOptions struct {
	// DriverDefines, if set, says which imports the driver will supply.
	DriverDefines func(Symbol) bool
}

// Executable returns the module as a device runs it: open constants take their defaults, and what neither a kernel nor the
// host can reach is gone. It lists the symbols that are then still undefined, in an error of the kind [Unsupported].
// A module that needs none of this keeps its [Module.Binary].
func (m *Module) Executable(ctx context.Context, options ExecutableOptions) (*Module, error) {
	isMissing := func(s Symbol) bool { return options.DriverDefines == nil || !options.DriverDefines(s) }
	return attempt(func() *Module {
		if m.binary != nil && len(m.specConstants) == 0 && !slices.ContainsFunc(m.imports, isMissing) {
			return m
		}
		executable := m.derive(ctx, func(ctx context.Context, how reading) *ir.Module {
			whole, roots := m.closed(ctx, how), map[*ir.Value]bool{}
			hideAliases(whole)
			for _, root := range link.Exports(whole) {
				roots[root] = true
			}
			return cutDown(ctx, whole, func(s *ir.Symbol) bool { return roots[&s.Value] })
		})
		missing := slices.DeleteFunc(link.Undefined(executable.built), func(use link.Use) bool { return !isMissing(importOf(use)) })
		link.RefuseUndefined(missing, func(symbol string) string { return m.files[symbol] })
		return executable
	})
}

// hideAliases makes internal the aliases of a whole program, but for those by which alone a driver can find a variable.
func hideAliases(m *ir.Module) {
	for _, g := range m.Globals {
		if !g.Alias {
			continue
		}
		if variable := g.Init.Global(); variable == nil || !variable.Linkage.IsLocal() {
			g.Linkage, g.Visibility = ir.Internal, ir.Visible
		}
	}
}

// hideBuiltinNames renames the declarations that another module defines, so that none is taken for the builtin of that
// name. It returns what gives the names back.
func hideBuiltinNames(m *ir.Module, definedElsewhere func(name string) bool) (restore func()) {
	const mark = "\x00"
	var hidden []*ir.Function
	for _, f := range m.Functions {
		if definedElsewhere != nil && f.IsDeclaration() && f.Intrinsic == "" && definedElsewhere(f.Name) {
			hidden = append(hidden, f)
			f.SetName(mark + f.Name)
		}
	}
	if hidden != nil {
		m.Renumber()
	}
	return func() {
		for _, f := range hidden {
			f.SetName(f.Name[len(mark):])
		}
		if hidden != nil {
			m.Renumber()
		}
	}
}
