package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func isDefinition(n *ir.Metadata) bool {
	return n.Is(ir.DISubprogram) && n.Int("spFlags")&debuginfo.SubprogramDefinition != 0
}

// entity writes anything that a list may hold or an import may name, and returns its id or 0.
func (d *debugWriter) entity(n *ir.Metadata) uint32 {
	switch {
	case isDebugType(n):
		return d.debugType(n)
	case n.Is(ir.DIGlobalVariableExpression):
		return d.global(n)
	case n.Is(ir.DIGlobalVariable): // only an import names one so, and it may be a mere declaration
		return d.global(&ir.Metadata{Kind: ir.DIGlobalVariableExpression, Fields: []ir.Field{{Name: "var", Node: n}}})
	case n.Is(ir.DILocalVariable):
		return d.local(n)
	case n.Is(ir.DIImportedEntity):
		d.later(func() { d.imported(n) })
	case n.Is(ir.DISubprogram) && !isDefinition(n):
		return d.declaration(n)
	case n.Is(ir.DISubprogram), n.Is(ir.DINamespace):
		return d.scope(n)
	case n.Is(ir.DIModule) && d.set == debuginfo.Shader200:
		return d.share(debuginfo.OpModule, d.text(n.Str("name")), d.source(n.Node("file")), d.literal(n.Int("line")), d.parent(n)[0],
			d.text(n.Str("configMacros")), d.text(n.Str("includePath")), d.text(n.Str("apinotes")), d.literal(n.Int("isDecl")))
	}
	return 0
}

// parent returns the Parent operand for a node: its scope, or failing that a compile unit.
func (d *debugWriter) parent(n *ir.Metadata) []uint32 {
	id := d.scope(n.Node("scope"))
	if unit := n.Node("unit"); id == 0 && unit.Is(ir.DICompileUnit) {
		id = d.written[unit]
	}
	if id == 0 {
		id = d.written[d.unit]
	}
	return []uint32{id}
}

// scope returns the nearest scope that SPIR-V has, or 0 if there is none or it is still being written.
func (d *debugWriter) scope(n *ir.Metadata) uint32 {
	if isRecord(n) {
		return d.debugType(n)
	} else if _, open := d.open[n]; open || n == nil || d.depth >= debuginfo.MaxDepth {
		return 0
	} else if id := d.written[n]; id != 0 && (isDefinition(n) || n.Kind == ir.DILexicalBlock || n.Kind == ir.DINamespace || n.Kind == ir.DICompileUnit) {
		return id
	}
	d.spend(1)
	d.depth++
	d.open[n] = 0
	defer func() {
		d.depth--
		delete(d.open, n)
	}()
	switch {
	case isDefinition(n) && d.typesOnly:
		return 0
	case isDefinition(n):
		d.written[n] = d.subprogram(n)
	case n.Is(ir.DINamespace):
		d.written[n] = d.namespace(n)
	case n.Is(ir.DILexicalBlock):
		if parent := d.scope(n.Node("scope")); parent != 0 {
			d.written[n] = d.add(spv.ShaderDebugLexicalBlock, append(d.position(n), parent)...)
		}
	default: // spirv-val takes no discriminator and no module as a scope
		return d.scope(n.Node("scope"))
	}
	return d.written[n]
}

func (d *debugWriter) namespace(n *ir.Metadata) uint32 {
	operands := slices.Concat(d.position(n), d.parent(n), []uint32{d.text(n.Str("name"))})
	if d.set == debuginfo.Shader200 {
		operands = append(operands, uint32(d.number(d.module.Types.I1, min(n.Int("exportSymbols"), 1))))
	}
	return d.add(spv.ShaderDebugLexicalBlock, operands...)
}

// functionHead returns the operands that a function and its declaration share.
func (d *debugWriter) functionHead(n *ir.Metadata) []uint32 {
	var t uint32
	if signature := n.Node("type"); signature.Is(ir.DISubroutineType) && d.depth < debuginfo.MaxDepth {
		t = d.debugType(signature)
	} else {
		t = d.functionType(nil)
	}
	return slices.Concat([]uint32{d.text(n.Str("name")), t}, d.position(n), d.parent(n), []uint32{d.text(n.Str("linkageName")), d.flags(n, 0)})
}

func (d *debugWriter) declaration(n *ir.Metadata) uint32 {
	if d.written[n] == 0 {
		id := d.share(spv.ShaderDebugFunctionDeclaration, d.functionHead(n)...)
		d.written[n] = id
	}
	return d.written[n]
}

func (d *debugWriter) subprogram(n *ir.Metadata) uint32 {
	operands := append(d.functionHead(n), d.literal(n.Int("scopeLine")))
	switch f := d.bodies[n]; {
	case d.set.IsNonSemantic(): // the body says whose it is
	case f != nil:
		operands = append(operands, uint32(d.symbol(&f.Value)))
	default:
		operands = append(operands, d.none())
	}
	if declared := n.Node("declaration"); declared.Is(ir.DISubprogram) && !isDefinition(declared) {
		operands = append(operands, d.declaration(declared))
	}
	id := d.add(spv.ShaderDebugFunction, operands...)
	d.template(id, n)
	d.later(func() {
		for _, retained := range d.list(n, "retainedNodes") {
			if !retained.Is(ir.DIGlobalVariableExpression) {
				d.entity(retained)
			}
		}
	})
	return id
}

// local returns the id of a local variable, or 0 if it lies in no function.
func (d *debugWriter) local(n *ir.Metadata) uint32 {
	if !n.Is(ir.DILocalVariable) {
		return 0
	} else if id := d.written[n]; id != 0 || !isDefinition(debuginfo.Subprogram(n.Node("scope"))) {
		return id
	}
	parent := d.scope(n.Node("scope"))
	if parent == 0 {
		return 0
	}
	operands := slices.Concat([]uint32{d.text(n.Str("name")), d.debugType(n.Node("type"))}, d.position(n), []uint32{parent, d.flags(n, 0)})
	if number := n.Int("arg"); number != 0 {
		operands = append(operands, d.literal(number))
	}
	d.written[n] = d.add(spv.ShaderDebugLocalVariable, operands...)
	return d.written[n]
}

// global writes the variable of a DIGlobalVariableExpression.
func (d *debugWriter) global(located *ir.Metadata) uint32 {
	n := located.Node("var")
	if !n.Is(ir.DIGlobalVariable) {
		return 0
	} else if d.written[n] != 0 {
		return d.written[n]
	}
	var flags spv.DebugInfoFlags
	if n.Int("isLocal") != 0 {
		flags |= spv.DebugInfoFlagsFlagIsLocal
	}
	if n.Int("isDefinition") != 0 {
		flags |= spv.DebugInfoFlagsFlagIsDefinition
	}
	operands := slices.Concat([]uint32{d.text(n.Str("name")), d.debugType(n.Node("type"))}, d.position(n), d.parent(n),
		[]uint32{d.text(n.Str("linkageName")), d.whereabouts(located), d.literal(uint64(flags))})
	if member := n.Node("declaration"); isMember(member) && isRecord(member.Node("scope")) {
		d.debugType(member.Node("scope"))
		if d.drain(); d.written[member] != 0 {
			operands = append(operands, d.written[member])
		}
	}
	d.written[n] = d.add(spv.ShaderDebugGlobalVariable, operands...)
	return d.written[n]
}

// whereabouts returns the OpVariable that holds a global variable, its constant value, or DebugInfoNone.
func (d *debugWriter) whereabouts(located *ir.Metadata) uint32 {
	const xderef = 0x18
	var steps []uint64
	if expression := located.Node("expr"); expression != nil {
		steps = expression.Ints
	}
	if len(steps) >= 4 && steps[0] == debuginfo.Constu && steps[2] == debuginfo.Swap && steps[3] == xderef {
		steps = steps[4:] // this states the address space, as the OpVariable does
	}
	switch g := d.storage[located]; {
	case located.Node("var").Int("isDefinition") == 0, g == nil && len(steps) == 0:
	case g != nil && len(steps) == 0 && g.Type.Elem != nil:
		return uint32(d.symbol(&g.Value))
	case len(steps) == 3 && steps[0] == debuginfo.Constu && steps[2] == debuginfo.StackValue:
		return d.integer(steps[1])
	}
	return d.none()
}
