package reader

import (
	"cmp"
	"math"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (in debugInstruction) toNode() *ir.Metadata {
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
			return in.newNode(ir.DILexicalBlockFile, nodeField(ir.FieldScope, scope), nodeField(ir.FieldFile, in.file(in.operand(0))),
				intField(ir.FieldDiscriminator, in.literal(1)))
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
		in.facts.At(n).unit = scope
		return n
	}
	for depth, outer := 0, scope; outer != nil; depth, outer = depth+1, outer.Node(ir.FieldScope) {
		if outer == n || depth == debuginfo.MaxDepth {
			return n
		}
	}
	setField(n, nodeField(ir.FieldScope, scope))
	return n
}

// enclosing returns the compile unit that n lies in, and whether a function lies between the two.
func (g *debugInfo) enclosing(n *ir.Metadata) (unit *ir.Metadata, local bool) {
	for depth := 0; n != nil && depth < debuginfo.MaxDepth && g.factsOf(n).unit == nil; depth++ {
		n = n.Node(ir.FieldScope)
		local = local || n.Is(ir.DISubprogram)
	}
	return cmp.Or(g.factsOf(n).unit, g.units[0]), local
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
		return in.placed(3, in.newNode(ir.DINamespace, in.textField(ir.FieldName, 4), boolField(ir.FieldExportSymbols, in.integer(5) != 0)))
	} else if scope == nil {
		return nil
	}
	n := in.located(0, in.newNode(ir.DILexicalBlock, nodeField(ir.FieldScope, scope)).AsDistinct())
	if n.Int(ir.FieldLine) != 0 {
		setField(n, intField(ir.FieldColumn, column(in.literal(2))))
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
	return in.placed(3, in.located(1, in.newNode(ir.DIModule, in.textField(ir.FieldName, 0), in.textField(ir.FieldConfigMacros, 4),
		in.textField(ir.FieldIncludePath, 5), in.textField(ir.FieldAPINotes, 6), boolField(ir.FieldIsDecl, in.literal(7) != 0))))
}

func (in debugInstruction) subprogram() *ir.Metadata {
	signature := in.node(1, ir.DISubroutineType)
	if signature == nil {
		signature = in.newNode(ir.DISubroutineType, nodeField(ir.FieldTypes, ir.NewTuple()))
	}
	kind := debuginfo.SubprogramFlags.MaskToLLVM(spv.DebugInfoFlags(in.literal(7))) &^ debuginfo.SubprogramDefinition
	n := in.placed(5, in.located(2, in.newNode(ir.DISubprogram, in.textField(ir.FieldName, 0), in.textField(ir.FieldLinkageName, 6),
		nodeField(ir.FieldType, signature), intField(ir.FieldFlags, in.flags(7)), intField(ir.FieldSPFlags, kind))))
	if in.op == spv.ShaderDebugFunctionDeclaration {
		return n
	}
	at := 10
	if in.set.IsNonSemantic() { // it has no Function
		at--
	}
	if declared := in.node(at, ir.DISubprogram); declared != nil && !declared.Distinct {
		n.Set(nodeField(ir.FieldDeclaration, declared))
	} else if n.Node(ir.FieldScope).Is(ir.DICompositeType) { // LLVM wants one for a method
		n.Set(nodeField(ir.FieldDeclaration, n.Clone()))
	}
	setField(n, intField(ir.FieldScopeLine, in.literal(8)))
	in.subprograms = append(in.subprograms, n)
	return n.Set(intField(ir.FieldSPFlags, kind|debuginfo.SubprogramDefinition)).AsDistinct()
}

func (g *debugInfo) completeSubprogram(n *ir.Metadata) {
	unit, _ := g.enclosing(n)
	n.Set(nodeField(ir.FieldUnit, unit))
	if n.Node(ir.FieldScope) == nil {
		setField(n, nodeField(ir.FieldScope, n.Node(ir.FieldFile)))
	}
	if debuginfo.SubprogramFlags.MaskToSPIRV(n.Int(ir.FieldSPFlags))&spv.DebugInfoFlagsFlagIsOptimized != 0 {
		unit.Set(boolField(ir.FieldIsOptimized, true))
	}
}

// findDefinition looks for the DebugFunctionDefinition in a function.
func (g *debugInfo) findDefinition(f *function) {
	if !f.hasBody() || f.wraps != nil {
		return
	}
	for offset := f.start; offset < f.end; offset += uint32(len(g.instruction(offset))) {
		in := g.decode(offset)
		if in.id != 0 && !in.set.IsNonSemantic() {
			return
		}
		if in.op == spv.ShaderDebugFunctionDefinition {
			g.describe(f.id, in.built(in.operand(0)))
			return
		}
	}
}

// describe attaches a subprogram to a function, if neither is taken.
func (g *debugInfo) describe(id uint32, n *ir.Metadata) {
	if g.global(id).Op() != spv.OpFunction || !n.Is(ir.DISubprogram) || !n.Distinct || g.factsOf(n).taken {
		return
	}
	if f := &g.functions[g.ids[id].index]; f.hasBody() && f.wraps == nil && f.ir.Attached(ir.AttachDebug) == nil {
		f.ir.Attach(ir.AttachDebug, n)
		g.facts.At(n).taken = true
	}
}

// enlist puts a finished node where LLVM looks for it.
func (in debugInstruction) enlist() {
	n := in.built(in.id)
	switch {
	case in.op == spv.ShaderDebugFunctionDefinition:
		in.describe(in.operand(1), in.built(in.operand(0)))
	case n == nil:
		in.describeUnit()
	case in.op == spv.ShaderDebugFunction && !in.set.IsNonSemantic():
		in.describe(in.operand(9), n)
	case in.op == spv.ShaderDebugFunctionDeclaration && n.Node(ir.FieldScope).Is(ir.DICompositeType) && !in.factsOf(n).taken:
		if record := n.Node(ir.FieldScope); record.Distinct {
			appendTo(record, ir.FieldElements, n)
		}
	case in.op == spv.ShaderDebugLocalVariable:
		appendTo(debuginfo.Subprogram(n.Node(ir.FieldScope)), ir.FieldRetainedNodes, n)
	case in.op == spv.ShaderDebugGlobalVariable:
		unit, _ := in.enclosing(n.Node(ir.FieldVar))
		appendTo(unit, ir.FieldGlobals, n)
		if variable := n.Node(ir.FieldVar); variable.Node(ir.FieldScope) == nil {
			variable.Set(nodeField(ir.FieldScope, unit))
		}
	case in.op == spv.ShaderDebugTypeEnum:
		if unit, local := in.enclosing(n); !local {
			appendTo(unit, ir.FieldEnums, n)
		}
	case in.op == spv.ShaderDebugImportedEntity && n.Is(ir.DIDerivedType):
		unit, _ := in.enclosing(n)
		appendTo(unit, ir.FieldRetainedTypes, n)
	case in.op == spv.ShaderDebugImportedEntity:
		if unit, local := in.enclosing(n); !local { // LLVM's versions disagree on where a local one goes
			appendTo(unit, ir.FieldImports, n.Set(nodeField(ir.FieldScope, cmp.Or(n.Node(ir.FieldScope), unit))))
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
	return in.newLocation(in.literal(0), number, scope, call).AsDistinct()
}

func (in debugInstruction) localVariable() *ir.Metadata {
	scope := in.localScope(5)
	if scope == nil {
		return nil
	}
	n := in.located(2, in.newNode(ir.DILocalVariable, in.textField(ir.FieldName, 0), nodeField(ir.FieldScope, scope),
		nodeField(ir.FieldType, in.someType(1)),
		intField(ir.FieldFlags, in.flags(6))))
	if number := in.literal(7); number <= math.MaxUint16 {
		setField(n, intField(ir.FieldArg, number))
	}
	return n
}

func (in debugInstruction) globalVariable() *ir.Metadata {
	if in.text(0) == "" { // a string literal: no debugger can name it, and LLVM 14 rejects it
		return nil
	}
	flags := spv.DebugInfoFlags(in.literal(8))
	variable := in.placed(5, in.located(2, in.newNode(ir.DIGlobalVariable, in.textField(ir.FieldName, 0), in.textField(ir.FieldLinkageName, 6),
		nodeField(ir.FieldType, in.someType(1)), boolField(ir.FieldIsLocal, flags&spv.DebugInfoFlagsFlagIsLocal != 0),
		boolField(ir.FieldIsDefinition, flags&spv.DebugInfoFlagsFlagIsDefinition != 0)).AsDistinct()))
	if member := in.node(9, ir.DIDerivedType); member.Int(ir.FieldTag) == debuginfo.TagMember {
		variable.Set(nodeField(ir.FieldDeclaration, member))
	}
	var where debuginfo.Expression
	if value, ok := in.constant(7); ok {
		where.Steps = []uint64{debuginfo.Constu, value, debuginfo.StackValue}
	} else if given := in.node(7, ir.DIExpression); given != nil {
		if where, _ = debuginfo.ParseExpression(given.Steps()); where.Size != 0 {
			where = debuginfo.Expression{}
		}
	}
	n := in.newNode(ir.DIGlobalVariableExpression, nodeField(ir.FieldVar, variable), nodeField(ir.FieldExpr, ir.NewExpression(where.Ints()...)))
	if id := in.operand(7); in.global(id).Op() != spv.OpNop && in.ids[id].value != nil {
		if g := in.ids[id].value.Global(); g != nil && g.Attached(ir.AttachDebug) == nil {
			g.Attach(ir.AttachDebug, n)
		}
	}
	return n
}

func (in debugInstruction) importedEntity() *ir.Metadata {
	at := in.operandCount() - 5 // the Khronos translator may put one more operand after the tag
	if at != 2 && at != 3 {
		return nil
	}
	entity := cmp.Or(in.variable(at+1), in.debugType(at+1), in.node(at+1, ir.DINamespace, ir.DIModule, ir.DISubprogram))
	tag := in.translate(1, debuginfo.Imports)
	if entity == nil || tag == 0 {
		return nil
	}
	n := in.newNode(ir.DIImportedEntity, intField(ir.FieldTag, tag), in.textField(ir.FieldName, 0), nodeField(ir.FieldEntity, entity))
	if in.text(0) != "" && entity == in.debugType(at+1) { // a second name for a type
		n = in.derivedType(debuginfo.TagTypedef, entity, in.textField(ir.FieldName, 0))
	}
	if file := in.file(in.operand(at)); file != nil {
		n.Set(nodeField(ir.FieldFile, file)).Set(intField(ir.FieldLine, in.literal(at+2)))
	}
	return in.placed(at+4, n)
}

// expression returns nil for one that LLVM cannot hold.
func (in debugInstruction) expression() *ir.Metadata {
	var ints []uint64
	for _, id := range in.from(0) {
		step := in.lookUp(id)
		operation, known := debuginfo.OperationOfSPIRV(step.literal(0))
		if !known || step.op != spv.ShaderDebugOperation || step.operandCount() != 1+operation.Operands {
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
	return ir.NewExpression(parsed.Ints()...)
}
