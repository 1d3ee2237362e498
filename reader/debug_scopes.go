package reader

import (
	"cmp"
	"math"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (in debugInstruction) newNode() *ir.Metadata {
	switch in.op {
	case spv.ShaderDebugSource:
		return in.file(in.id)
	case spv.ShaderDebugTypeMember:
		return in.member()
	case spv.ShaderDebugTypeInheritance:
		return in.inheritance()
	case spv.ShaderDebugTypeTemplateTemplateParameter, spv.ShaderDebugTypeTemplateParameterPack:
		return in.packOrTemplate()
	case spv.ShaderDebugTypeTemplateParameter:
		return in.templateParameter()
	case debuginfo.OpTypeSubrange:
		return in.subrange()
	case spv.ShaderDebugFunction, spv.ShaderDebugFunctionDeclaration:
		return in.subprogram()
	case spv.ShaderDebugLexicalBlock:
		return in.lexicalBlock()
	case spv.ShaderDebugLexicalBlockDiscriminator:
		if scope := in.localScope(2); scope != nil {
			return newNode(ir.DILexicalBlockFile, nodeField("scope", scope), nodeField("file", in.file(in.operand(0))), intField("discriminator", in.literal(1)))
		}
	case debuginfo.OpModule, debuginfo.OpModuleINTEL:
		return in.sourceModule()
	case spv.ShaderDebugInlinedAt:
		return in.inlinedAt()
	case spv.ShaderDebugLocalVariable:
		return in.localVariable()
	case spv.ShaderDebugInlinedVariable:
		return in.node(0, ir.DILocalVariable)
	case spv.ShaderDebugGlobalVariable:
		return in.globalVariable()
	case spv.ShaderDebugImportedEntity:
		return in.importedEntity()
	case spv.ShaderDebugExpression:
		return in.expression()
	}
	return in.newType()
}

// placed gives n the scope that an operand names, unless n would then lie inside itself. As in clang's output, a
// compile unit is left unsaid.
func (in debugInstruction) placed(i int, n *ir.Metadata) *ir.Metadata {
	scope := in.node(i, ir.DICompileUnit, ir.DISubprogram, ir.DILexicalBlock, ir.DILexicalBlockFile, ir.DINamespace, ir.DIModule, ir.DICompositeType)
	if scope.Is(ir.DICompileUnit) {
		in.unitOf[n] = scope
		return n
	}
	for depth, outer := 0, scope; outer != nil; depth, outer = depth+1, outer.Node("scope") {
		if outer == n || depth == debuginfo.MaxDepth {
			return n
		}
	}
	setField(n, nodeField("scope", scope))
	return n
}

// enclosing returns the compile unit that n lies in, and whether a function lies between the two.
func (g *debugInfo) enclosing(n *ir.Metadata) (unit *ir.Metadata, local bool) {
	for depth := 0; n != nil && depth < debuginfo.MaxDepth && g.unitOf[n] == nil; depth++ {
		n = n.Node("scope")
		local = local || n.Is(ir.DISubprogram)
	}
	return cmp.Or(g.unitOf[n], g.units[0]), local
}

// localScope returns the scope that an operand names, if that is a function's definition or lies in one.
func (in debugInstruction) localScope(i int) *ir.Metadata {
	scope := in.build(in.operand(i))
	if subprogram := debuginfo.Subprogram(scope); subprogram == nil || !subprogram.Distinct {
		return nil
	}
	return scope
}

// column returns what LLVM's 16 bits can hold of a column.
func column(number uint32) uint32 {
	if number > math.MaxUint16 {
		return 0
	}
	return number
}

func (in debugInstruction) lexicalBlock() *ir.Metadata {
	scope := in.localScope(3)
	if in.global(in.operand(4)).Op() == spv.OpString && scope == nil {
		return in.placed(3, newNode(ir.DINamespace, textField("name", in.text(4)), boolField("exportSymbols", in.integer(5) != 0)))
	} else if scope == nil {
		return nil
	}
	n := in.located(0, distinct(newNode(ir.DILexicalBlock, nodeField("scope", scope))))
	if n.Int("line") != 0 {
		setField(n, intField("column", column(in.literal(2))))
	}
	return n
}

func (in debugInstruction) sourceModule() *ir.Metadata {
	if in.op == debuginfo.OpModuleINTEL {
		in.set = debuginfo.OpenCL100 // its numbers are literals in every set
	}
	if in.text(0) == "" {
		return nil
	}
	return in.placed(3, in.located(1, newNode(ir.DIModule, textField("name", in.text(0)), textField("configMacros", in.text(4)),
		textField("includePath", in.text(5)), textField("apinotes", in.text(6)), boolField("isDecl", in.literal(7) != 0))))
}

func (in debugInstruction) subprogram() *ir.Metadata {
	signature := in.node(1, ir.DISubroutineType)
	if signature == nil {
		signature = newNode(ir.DISubroutineType, nodeField("types", ir.NewTuple()))
	}
	kind := debuginfo.SubprogramFlags.MaskToLLVM(spv.DebugInfoFlags(in.literal(7))) &^ debuginfo.SubprogramDefinition
	n := in.placed(5, in.located(2, newNode(ir.DISubprogram, textField("name", in.text(0)), textField("linkageName", in.text(6)),
		nodeField("type", signature), intField("flags", in.flags(7)), intField("spFlags", kind))))
	if in.op == spv.ShaderDebugFunctionDeclaration {
		return n
	}
	at := 10
	if in.set.IsNonSemantic() { // it has no Function
		at--
	}
	if declared := in.node(at, ir.DISubprogram); declared != nil && !declared.Distinct {
		n.Set(nodeField("declaration", declared))
	} else if n.Node("scope").Is(ir.DICompositeType) { // LLVM wants one for a method
		n.Set(nodeField("declaration", newNode(ir.DISubprogram, append([]ir.Field(nil), n.Fields...)...)))
	}
	setField(n, intField("scopeLine", in.literal(8)))
	in.subprograms = append(in.subprograms, n)
	return distinct(n.Set(intField("spFlags", kind|debuginfo.SubprogramDefinition)))
}

func (g *debugInfo) completeSubprogram(n *ir.Metadata) {
	unit, _ := g.enclosing(n)
	n.Set(nodeField("unit", unit))
	if n.Node("scope") == nil {
		setField(n, nodeField("scope", n.Node("file")))
	}
	if debuginfo.SubprogramFlags.MaskToSPIRV(n.Int("spFlags"))&spv.DebugInfoFlagsFlagIsOptimized != 0 {
		unit.Set(boolField("isOptimized", true))
	}
}

// findDefinition looks for the DebugFunctionDefinition in a function.
func (g *debugInfo) findDefinition(f *function) {
	if !f.hasBody() || f.wraps != nil {
		return
	}
	for _, words := range spv.Instructions(g.source.Words[f.start-spv.HeaderWords:f.end-spv.HeaderWords], 0) {
		if in, ok := g.decode(words); ok && !in.set.IsNonSemantic() {
			return
		} else if ok && in.op == spv.ShaderDebugFunctionDefinition {
			g.describe(f.id, in.nodes[in.operand(0)])
			return
		}
	}
}

// describe attaches a subprogram to a function, if neither is taken.
func (g *debugInfo) describe(id uint32, n *ir.Metadata) {
	if g.global(id).Op() != spv.OpFunction || !n.Is(ir.DISubprogram) || !n.Distinct || g.described[n] {
		return
	}
	if f := &g.functions[g.ids[id].index]; f.hasBody() && f.wraps == nil && f.ir.Attached(ir.AttachDebug) == nil {
		f.ir.Attach(ir.AttachDebug, n)
		g.described[n] = true
	}
}

// enlist puts a finished node where LLVM looks for it.
func (in debugInstruction) enlist() {
	n := in.nodes[in.id]
	switch {
	case in.op == spv.ShaderDebugFunctionDefinition:
		in.describe(in.operand(1), in.nodes[in.operand(0)])
	case n == nil:
		in.describeUnit()
	case in.op == spv.ShaderDebugFunction && !in.set.IsNonSemantic():
		in.describe(in.operand(9), n)
	case in.op == spv.ShaderDebugFunctionDeclaration && n.Node("scope").Is(ir.DICompositeType) && !in.listed[n]:
		if record := n.Node("scope"); record.Distinct {
			appendTo(record, "elements", n)
		}
	case in.op == spv.ShaderDebugLocalVariable:
		appendTo(debuginfo.Subprogram(n.Node("scope")), "retainedNodes", n)
	case in.op == spv.ShaderDebugGlobalVariable:
		unit, _ := in.enclosing(n.Node("var"))
		appendTo(unit, "globals", n)
		if variable := n.Node("var"); variable.Node("scope") == nil {
			variable.Set(nodeField("scope", unit))
		}
	case in.op == spv.ShaderDebugTypeEnum:
		if unit, local := in.enclosing(n); !local {
			appendTo(unit, "enums", n)
		}
	case in.op == spv.ShaderDebugImportedEntity && n.Is(ir.DIDerivedType):
		unit, _ := in.enclosing(n)
		appendTo(unit, "retainedTypes", n)
	case in.op == spv.ShaderDebugImportedEntity:
		if unit, local := in.enclosing(n); !local { // LLVM's versions disagree on where a local one goes
			appendTo(unit, "imports", n.Set(nodeField("scope", cmp.Or(n.Node("scope"), unit))))
		}
	}
}

func (in debugInstruction) inlinedAt() *ir.Metadata {
	at, number := 1, uint32(0)
	if in.set == debuginfo.Shader200 && in.lookUp(in.operand(1)).op == spv.ShaderDebugInfoNone { // it has a Column
		at, number = 2, in.literal(1)
	}
	scope, call := in.localScope(at), in.node(at+1, ir.DILocation)
	if scope == nil || call == nil && in.lookUp(in.operand(at+1)).op != spv.ShaderDebugInfoNone {
		return nil
	}
	return distinct(newLocation(in.literal(0), number, scope, call))
}

func newLocation(line, number uint32, scope, call *ir.Metadata) *ir.Metadata {
	return newNode(ir.DILocation, intField("line", line), intField("column", column(number)), nodeField("scope", scope), nodeField("inlinedAt", call))
}

func (in debugInstruction) localVariable() *ir.Metadata {
	scope := in.localScope(5)
	if scope == nil {
		return nil
	}
	n := in.located(2, newNode(ir.DILocalVariable, textField("name", in.text(0)), nodeField("scope", scope), nodeField("type", in.someType(1)),
		intField("flags", in.flags(6))))
	if number := in.literal(7); number <= math.MaxUint16 {
		setField(n, intField("arg", number))
	}
	return n
}

func (in debugInstruction) globalVariable() *ir.Metadata {
	if in.text(0) == "" { // a string literal: no debugger can name it, and LLVM 14 rejects it
		return nil
	}
	flags := spv.DebugInfoFlags(in.literal(8))
	variable := in.placed(5, in.located(2, distinct(newNode(ir.DIGlobalVariable, textField("name", in.text(0)), textField("linkageName", in.text(6)),
		nodeField("type", in.someType(1)), boolField("isLocal", flags&spv.DebugInfoFlagsFlagIsLocal != 0),
		boolField("isDefinition", flags&spv.DebugInfoFlagsFlagIsDefinition != 0)))))
	if member := in.node(9, ir.DIDerivedType); member.Int("tag") == debuginfo.TagMember {
		variable.Set(nodeField("declaration", member))
	}
	var where debuginfo.Expression
	if value, ok := in.constant(7); ok {
		where.Steps = []uint64{debuginfo.Constu, value, debuginfo.StackValue}
	} else if given := in.node(7, ir.DIExpression); given != nil {
		if where, _ = debuginfo.ParseExpression(given.Ints); where.Size != 0 {
			where = debuginfo.Expression{}
		}
	}
	n := newNode(ir.DIGlobalVariableExpression, nodeField("var", variable), nodeField("expr", &ir.Metadata{Kind: ir.DIExpression, Ints: where.Ints()}))
	if id := in.operand(7); in.global(id).Op() != spv.OpNop && in.ids[id].value != nil {
		if g := in.ids[id].value.Global(); g != nil && g.Attached(ir.AttachDebug) == nil {
			g.Attach(ir.AttachDebug, n)
		}
	}
	return n
}

func (in debugInstruction) importedEntity() *ir.Metadata {
	at := len(in.operands) - 5 // the Khronos translator may put one more operand after the tag
	if at != 2 && at != 3 {
		return nil
	}
	entity := cmp.Or(in.variable(at+1), in.debugType(at+1), in.node(at+1, ir.DINamespace, ir.DIModule, ir.DISubprogram))
	tag := in.translate(1, debuginfo.Imports)
	if entity == nil || tag == 0 {
		return nil
	}
	n := newNode(ir.DIImportedEntity, intField("tag", tag), textField("name", in.text(0)), nodeField("entity", entity))
	if in.text(0) != "" && entity == in.debugType(at+1) { // a second name for a type
		n = derivedType(debuginfo.TagTypedef, entity, textField("name", in.text(0)))
	}
	if file := in.file(in.operand(at)); file != nil {
		n.Set(nodeField("file", file)).Set(intField("line", in.literal(at+2)))
	}
	return in.placed(at+4, n)
}

// expression returns nil for one that LLVM cannot hold.
func (in debugInstruction) expression() *ir.Metadata {
	var ints []uint64
	for _, id := range in.operands {
		step := in.lookUp(id)
		operation, known := debuginfo.OperationOfSPIRV(step.literal(0))
		if !known || step.op != spv.ShaderDebugOperation || len(step.operands) != 1+operation.Operands {
			return nil
		}
		ints = append(ints, operation.DWARF)
		for i := range operation.Operands {
			ints = append(ints, uint64(step.literal(1+i)))
		}
	}
	parsed, ok := debuginfo.ParseExpression(ints)
	if !ok {
		return nil
	}
	return &ir.Metadata{Kind: ir.DIExpression, Ints: parsed.Ints()}
}
