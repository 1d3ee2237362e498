package openclc

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A unit is the file being written. Types, variables and helpers are added to it when they are first needed.
type unit struct {
	*lowering
	layout     *ir.Layout
	exports    []*ir.Value
	isExported map[*ir.Value]bool
	facts      []functionFacts // by function ID

	names     *scope
	symbols   map[*ir.Value]string
	typeNames map[typeUse]string
	helpers   map[string]string // by the name that a helper asks for
	aliases   map[string]string // the types for which the names in kernels' parameters stand
	// pending has the variables whose initializers are being written, and whether each has been declared ahead.
	pending   map[*ir.Global]bool
	postponed []*ir.Global // declared ahead, since a long chain of initializers led to them
	undefined []string
	// convertsPointers says that the source would lose bits of an address on a device with wider ones.
	convertsPointers bool

	types, variables bytes.Buffer
}

func (l *lowering) write(ctx context.Context, renameKernels bool) *Source {
	m := l.module
	m.Renumber()
	order := calleesFirst(m)
	u := &unit{lowering: l, layout: m.Layout, exports: exports(m), facts: gatherFacts(m, order), names: newScope(nil),
		symbols: map[*ir.Value]string{}, typeNames: map[typeUse]string{}, helpers: map[string]string{}, aliases: map[string]string{},
		pending: map[*ir.Global]bool{}}
	u.isExported = make(map[*ir.Value]bool, len(u.exports))
	for _, symbol := range u.exports {
		u.isExported[symbol] = true
	}
	source := &Source{Renamed: u.nameFunctions(order, renameKernels)}
	var functions page
	for _, f := range order {
		fault.Check(ctx.Err())
		inFunction(f, func() { u.function(f, &functions) })
	}
	text := []byte(u.preamble())
	for _, section := range [...]*bytes.Buffer{&u.types, &u.variables} {
		if section.Len() > 0 {
			text = append(append(text, '\n'), section.Bytes()...)
		}
	}
	source.Text = append(text, functions.Bytes()...)
	return source
}

// nameFunctions lets the builtins that are called have their names first, and then the kernels.
func (u *unit) nameFunctions(functions []*ir.Function, renameKernels bool) (renamed map[string]string) {
	for _, prototype := range u.prototypes {
		u.names.taken[prototype.Name] = true
	}
	for _, f := range functions {
		for v := range f.Instructions() {
			if name := functionFor(v); name != "" {
				u.names.taken[name] = true
			}
		}
	}
	for _, symbol := range u.exports {
		f := symbol.Function()
		isDoubtful := u.names.isTaken(f.Name) || !isIdentifier(f.Name) // some compilers take it, and some may not
		if (!isDoubtful || f.Kernel != nil && !renameKernels) && u.names.keep(f.Name) {
			u.symbols[symbol] = f.Name
			u.undefine(f.Name)
		}
	}
	for _, symbol := range u.exports {
		for _, param := range symbol.Function().Params {
			u.names.avoided[param.LocalName()] = true
		}
	}
	renamed = map[string]string{}
	for _, f := range functions {
		if u.symbols[&f.Value] != "" {
			continue
		}
		u.symbols[&f.Value] = u.names.claim(plainName(f.Name), "function")
		if f.Kernel == nil {
			continue
		}
		if !renameKernels {
			inFunction(f, func() { fault.Refuse("OpenCL C does not allow a kernel this name: rename it") })
		}
		renamed[f.Name] = u.symbols[&f.Value]
	}
	return renamed
}

// undefine keeps a compiler's own macro from changing a name that must stay.
func (u *unit) undefine(name string) {
	if mayBeTaken(name) && !strings.HasPrefix(name, "_Z") {
		u.undefined = append(u.undefined, name)
	}
}

func (u *unit) preamble() string {
	text := fmt.Sprintf("// OpenCL C %s, written by spirvbridge.\n", u.version)
	if u.version != CL12 {
		text += fmt.Sprintf("// Build it with -cl-std=CL%s.\n", u.version)
	}
	slices.Sort(u.used)
	for _, f := range u.used {
		switch {
		case f.synonym() != f && u.version == CL30 && !slices.Contains(u.listed, string(f)):
			text += fmt.Sprintf("#ifdef %s\n#pragma OPENCL EXTENSION %[1]s : enable\n#endif\n", f)
		case f.isExtension():
			text += fmt.Sprintf("#pragma OPENCL EXTENSION %s : enable\n", f)
		case u.version == CL30:
			text += fmt.Sprintf("#ifndef %s\n#error \"this program needs %[1]s\"\n#endif\n", f)
		}
	}
	text += "#pragma OPENCL FP_CONTRACT OFF\n"
	slices.Sort(u.undefined)
	for _, name := range slices.Compact(u.undefined) {
		text += "#undef " + name + "\n"
	}
	if bits := u.layout.PointerBits; bits == 64 || u.convertsPointers {
		text += fmt.Sprintf("typedef char m_needs_%d_bit_addresses[sizeof(size_t) == %d ? 1 : -1];\n", bits, bits/8)
	}
	return text
}

// A helper is a definition of our own, with %s for its name.
type helper struct{ name, definition string }

// helper returns the name of a helper, and defines it the first time.
func (u *unit) helper(h helper) string {
	if u.helpers[h.name] == "" {
		u.helpers[h.name] = u.names.claim(h.name, "")
		fmt.Fprintf(&u.variables, h.definition, u.helpers[h.name])
	}
	return u.helpers[h.name]
}

// variableName drops the function's name that clang puts before that of a variable in it.
func variableName(g *ir.Global) string {
	name := plainName(g.Name)
	if _, own, found := strings.Cut(name, "."); found && isIdentifier(own) {
		return own
	}
	return name
}

// variableAddress returns the address of a variable of the module, and defines the variable the first time.
func (p *printer) variableAddress(g *ir.Global) expr {
	if g.Type.Space == ir.SpaceLocal {
		return p.sharedAddress(g)
	}
	declared, isPending := p.pending[g]
	switch {
	case isPending && !declared: // its own initializer leads back to it
		p.pending[g] = true
		p.declareAhead(g)
	case p.symbols[&g.Value] == "":
		const longestChain = 8
		p.symbols[&g.Value] = p.names.claim(variableName(g), "data")
		if len(p.pending) < longestChain {
			p.defineVariable(g)
		} else {
			p.declareAhead(g)
			p.postponed = append(p.postponed, g)
		}
		for len(p.pending) == 0 && len(p.postponed) > 0 {
			next := p.postponed[0]
			p.postponed = p.postponed[1:]
			p.defineVariable(next)
		}
	}
	return expr{text: p.symbols[&g.Value], addressOf: true, rooted: true}
}

func (p *printer) sharedAddress(g *ir.Global) expr {
	switch {
	case g.Init == nil:
		fault.Refuse("OpenCL C cannot size the local variable %q at the launch: pass local memory as an argument", g.Name)
	case !g.Init.IsUndef() && !g.Init.IsZero():
		fault.Refuse("the local variable %q has an initializer, which OpenCL C does not allow", g.Name)
	case p.f == nil:
		fault.Refuse("an initializer has the address of the local variable %q, which OpenCL C does not allow", g.Name)
	}
	return p.shared[g]
}

func (u *unit) declareAhead(g *ir.Global) {
	u.variables.WriteString("extern " + u.variableDeclaration(&g.Value, u.symbols[&g.Value]) + ";\n")
}

func (u *unit) defineVariable(g *ir.Global) {
	if g.Type.Space != ir.SpaceConstant {
		u.need(globalVariables, "the program-scope variable "+quote(g.Name)+" in global memory")
	}
	u.pending[g] = false
	initializer := (&printer{unit: u}).initializer(g.Init, "\t")
	delete(u.pending, g)
	u.variables.WriteString(u.variableDeclaration(&g.Value, u.symbols[&g.Value]) + " = " + initializer + ";\n")
}
