package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func isDefinition(n *ir.Metadata) bool {
	return n.Is(ir.DISubprogram) && n.Int(ir.FieldSPFlags)&debuginfo.SubprogramDefinition != 0
}

// entity writes anything that a list may hold or an import may name, and returns its id or 0.
func (d *debugWriter) entity(n *ir.Metadata) uint32 {
	switch {
	case isDebugType(n):
		return d.debugType(n)
	case n.Is(ir.DIGlobalVariableExpression):
		return d.global(n)
	case n.Is(ir.DIGlobalVariable): // only an import names one so, and it may be a mere declaration
		return d.global(ir.NewNode(ir.DIGlobalVariableExpression, ir.Field{Name: ir.FieldVar, Node: n}))
	case n.Is(ir.DILocalVariable):
		return d.local(n)
	case n.Is(ir.DIImportedEntity):
		d.later(func() { d.imported(n) })
	case n.Is(ir.DISubprogram) && !isDefinition(n):
		return d.declaration(n)
	case n.Is(ir.DISubprogram), n.Is(ir.DINamespace):
		return d.scope(n)
	case n.Is(ir.DIModule) && d.set == debuginfo.Shader200:
		return d.share(debuginfo.OpModule, d.textOf(n, ir.FieldName), d.source(n.Node(ir.FieldFile)), d.literal(n.Int(ir.FieldLine)), d.parent(n),
			d.textOf(n, ir.FieldConfigMacros), d.textOf(n, ir.FieldIncludePath), d.textOf(n, ir.FieldAPINotes), d.literal(n.Int(ir.FieldIsDecl)))
	}
	return 0
}

// parent returns the Parent operand for a node: its scope, or failing that a compile unit.
func (d *debugWriter) parent(n *ir.Metadata) uint32 {
	id := d.scope(n.Node(ir.FieldScope))
	if unit := n.Node(ir.FieldUnit); id == 0 && unit.Is(ir.DICompileUnit) {
		id = d.written(unit)
	}
	if id == 0 {
		id = d.written(d.unit)
	}
	return id
}

// scope returns the nearest scope that SPIR-V has, or 0 if there is none or it is still being written.
func (d *debugWriter) scope(n *ir.Metadata) uint32 {
	if isRecord(n) {
		return d.debugType(n)
	}
	if n == nil || d.depth >= debuginfo.MaxDepth {
		return 0
	}
	state, side := d.nodes.At(n), d.side()
	switch id := state.ids[side]; {
	case state.open[side]:
		return 0
	case id != 0 && (isDefinition(n) || n.Kind == ir.DILexicalBlock || n.Kind == ir.DINamespace || n.Kind == ir.DICompileUnit):
		return id
	}
	d.spend(1)
	d.depth++
	state.open[side] = true
	id := d.newScope(n)
	d.depth--
	state.open[side] = false
	return id
}

func (d *debugWriter) newScope(n *ir.Metadata) uint32 {
	switch {
	case isDefinition(n) && d.typesOnly:
		return 0
	case isDefinition(n):
		return d.note(n, d.subprogram(n))
	case n.Is(ir.DINamespace):
		return d.note(n, d.namespace(n))
	}
	parent := d.scope(n.Node(ir.FieldScope))
	if parent == 0 || !n.Is(ir.DILexicalBlock) { // spirv-val takes no discriminator and no module as a scope
		return parent
	}
	at := d.position(n)
	return d.note(n, d.add(spv.ShaderDebugLexicalBlock, at.source, at.line, at.column, parent))
}

func (d *debugWriter) namespace(n *ir.Metadata) uint32 {
	at := d.position(n)
	operands := []uint32{at.source, at.line, at.column, d.parent(n), d.textOf(n, ir.FieldName)}
	if d.set == debuginfo.Shader200 {
		operands = append(operands, d.number(d.types.I1, min(n.Int(ir.FieldExportSymbols), 1)))
	}
	return d.add(spv.ShaderDebugLexicalBlock, operands...)
}

// functionHead returns the operands that a function and its declaration share.
func (d *debugWriter) functionHead(n *ir.Metadata) [8]uint32 {
	var t uint32
	if signature := n.Node(ir.FieldType); signature.Is(ir.DISubroutineType) && d.depth < debuginfo.MaxDepth {
		t = d.debugType(signature)
	} else {
		t = d.functionType(nil)
	}
	name, at := d.textOf(n, ir.FieldName), d.position(n)
	return [...]uint32{name, t, at.source, at.line, at.column, d.parent(n), d.textOf(n, ir.FieldLinkageName), d.flags(n, 0)}
}

func (d *debugWriter) declaration(n *ir.Metadata) uint32 {
	if id := d.written(n); id != 0 {
		return id
	}
	head := d.functionHead(n)
	return d.note(n, d.share(spv.ShaderDebugFunctionDeclaration, head[:]...))
}

func (d *debugWriter) subprogram(n *ir.Metadata) uint32 {
	head := d.functionHead(n)
	operands := append(append(make([]uint32, 0, 12), head[:]...), d.literal(n.Int(ir.FieldScopeLine)))
	if !d.set.IsNonSemantic() { // in those sets, the body says whose it is
		operands = append(operands, d.symbolOrNone(func() *ir.Value {
			if f := d.bodies[n]; f != nil {
				return &f.Value
			}
			return nil
		}))
	}
	if declared := n.Node(ir.FieldDeclaration); declared.Is(ir.DISubprogram) && !isDefinition(declared) {
		operands = append(operands, d.declaration(declared))
	}
	id := d.add(spv.ShaderDebugFunction, operands...)
	d.template(id, n)
	d.later(func() {
		for _, retained := range d.list(n, ir.FieldRetainedNodes) {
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
	} else if id := d.written(n); id != 0 || !isDefinition(debuginfo.Subprogram(n.Node(ir.FieldScope))) {
		return id
	}
	parent := d.scope(n.Node(ir.FieldScope))
	if parent == 0 {
		return 0
	}
	name, t, at := d.textOf(n, ir.FieldName), d.debugType(n.Node(ir.FieldType)), d.position(n)
	operands := append(make([]uint32, 0, 8), name, t, at.source, at.line, at.column, parent, d.flags(n, 0))
	if number := n.Int(ir.FieldArg); number != 0 {
		operands = append(operands, d.literal(number))
	}
	return d.note(n, d.add(spv.ShaderDebugLocalVariable, operands...))
}

// global writes the variable of a DIGlobalVariableExpression.
func (d *debugWriter) global(located *ir.Metadata) uint32 {
	n := located.Node(ir.FieldVar)
	if !n.Is(ir.DIGlobalVariable) {
		return 0
	} else if d.written(n) != 0 {
		return d.written(n)
	}
	var flags spv.DebugInfoFlags
	if n.Int(ir.FieldIsLocal) != 0 {
		flags |= spv.DebugInfoFlagsFlagIsLocal
	}
	if n.Int(ir.FieldIsDefinition) != 0 {
		flags |= spv.DebugInfoFlagsFlagIsDefinition
	}
	name, t, at := d.textOf(n, ir.FieldName), d.debugType(n.Node(ir.FieldType)), d.position(n)
	operands := []uint32{name, t, at.source, at.line, at.column, d.parent(n), d.textOf(n, ir.FieldLinkageName), d.whereabouts(located),
		d.literal(uint64(flags))}
	if member := n.Node(ir.FieldDeclaration); isMember(member) && isRecord(member.Node(ir.FieldScope)) {
		d.debugType(member.Node(ir.FieldScope))
		if d.drain(); d.written(member) != 0 {
			operands = append(operands, d.written(member))
		}
	}
	return d.note(n, d.add(spv.ShaderDebugGlobalVariable, operands...))
}

// whereabouts returns the OpVariable that holds a global variable, its constant value, or DebugInfoNone.
func (d *debugWriter) whereabouts(located *ir.Metadata) uint32 {
	const xderef = 0x18
	steps := located.Node(ir.FieldExpr).Steps()
	if len(steps) >= 4 && steps[0] == debuginfo.Constu && steps[2] == debuginfo.Swap && steps[3] == xderef {
		steps = steps[4:] // this states the address space, as the OpVariable does
	}
	switch {
	case located.Node(ir.FieldVar).Int(ir.FieldIsDefinition) == 0:
	case len(steps) == 0:
		return d.symbolOrNone(func() *ir.Value {
			if g := d.storage[located]; g != nil && g.Type.Elem != nil {
				return &g.Value
			}
			return nil
		})
	case len(steps) == 3 && steps[0] == debuginfo.Constu && steps[2] == debuginfo.StackValue:
		return d.integer(steps[1])
	}
	return d.none()
}

// symbolOrNone returns a placeholder for the symbol that find will give in the finished module, or else DebugInfoNone.
func (d *debugWriter) symbolOrNone(find func() *ir.Value) uint32 {
	none := d.none()
	return d.whenJoined(func() ref {
		if symbol := find(); symbol != nil {
			return d.joined.symbol(symbol)
		}
		return ref(d.resolve(none))
	})
}
