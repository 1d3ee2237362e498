package irtest

import "github.com/spirvbridge/spirvbridge/internal/ir"

// debugInfo describes the parts of a module as they are made.
type debugInfo struct {
	*generator
	file, unit, globals *ir.Metadata
	sourceTypes         []*ir.Metadata
}

// DWARF's numbers.
const (
	tagArray       = 0x01
	tagEnumeration = 0x04
	tagMember      = 0x0d
	tagPointer     = 0x0f
	tagStruct      = 0x13
	tagBasic       = 0x24
	encodingSigned = 0x05
	languageOpenCL = 0x15
	opPlus         = 0x22
	opStackValue   = 0x9f
	opArg          = 0x1005
)

func number(name ir.FieldKey, value int) ir.Field   { return ir.Field{Name: name, Int: uint64(value)} }
func ref(name ir.FieldKey, n *ir.Metadata) ir.Field { return ir.Field{Name: name, Node: n} }

func (d *debugInfo) named() ir.Field { return ref(ir.FieldName, ir.NewString(d.name())) }
func (d *debugInfo) line() ir.Field  { return number(ir.FieldLine, 1+d.upTo(70000)) }
func (d *debugInfo) typed() ir.Field { return ref(ir.FieldType, pick(d.generator, d.sourceTypes...)) }

func newDebugInfo(g *generator) *debugInfo {
	d := &debugInfo{generator: g, globals: ir.NewTuple()}
	d.file = ir.NewNode(ir.DIFile, ref(ir.FieldFilename, ir.NewString(g.text())), ref(ir.FieldDirectory, ir.NewString(g.text())))
	d.unit = distinct(ir.NewNode(ir.DICompileUnit, number(ir.FieldLanguage, languageOpenCL), ref(ir.FieldFile, d.file), number(ir.FieldEmissionKind, 1),
		number(ir.FieldIsOptimized, g.upTo(1)), number(ir.FieldSplitDebugInlining, g.upTo(1)), ref(ir.FieldGlobals, d.globals)))

	basic := ir.NewNode(ir.DIBasicType, number(ir.FieldTag, tagBasic), d.named(), number(ir.FieldSize, 32), number(ir.FieldEncoding, encodingSigned))
	record := distinct(ir.NewNode(ir.DICompositeType, number(ir.FieldTag, tagStruct), d.named(), number(ir.FieldSize, 128)))
	pointer := ir.NewNode(ir.DIDerivedType, number(ir.FieldTag, tagPointer), ref(ir.FieldBaseType, record), number(ir.FieldDWARFAddressSpace, g.upTo(1)))
	record.Set(ref(ir.FieldElements, ir.NewTuple(ir.NewNode(ir.DIDerivedType, number(ir.FieldTag, tagMember), d.named(), ref(ir.FieldScope, record),
		ref(ir.FieldBaseType, pointer), number(ir.FieldSize, 64), number(ir.FieldOffset, 64)))))
	array := ir.NewNode(ir.DICompositeType, number(ir.FieldTag, tagArray), ref(ir.FieldBaseType, basic),
		ref(ir.FieldElements, ir.NewTuple(ir.NewNode(ir.DISubrange, number(ir.FieldCount, g.upTo(3)-1), number(ir.FieldLowerBound, -g.upTo(1))))))
	enumeration := ir.NewNode(ir.DICompositeType, number(ir.FieldTag, tagEnumeration), ref(ir.FieldBaseType, basic),
		ref(ir.FieldElements, ir.NewTuple(ir.NewNode(ir.DIEnumerator, d.named(), number(ir.FieldValue, int(g.bits())),
			number(ir.FieldIsUnsigned, g.upTo(1))))))
	d.sourceTypes = []*ir.Metadata{basic, record, pointer, array, enumeration}

	i32 := func(value int64) *ir.Metadata { return ir.NewConstant(ir.Int(g.types.I32, value)) }
	g.module.SetNamed("llvm.dbg.cu", d.unit)
	g.module.SetNamed("llvm.module.flags", ir.NewTuple(i32(2), ir.NewString("Debug Info Version"), i32(3)))
	return d
}

func (d *debugInfo) describeGlobal(g *ir.Global) {
	variable := distinct(ir.NewNode(ir.DIGlobalVariable, d.named(), ref(ir.FieldScope, d.unit), ref(ir.FieldFile, d.file), d.line(), d.typed(),
		number(ir.FieldIsLocal, d.upTo(1)), number(ir.FieldIsDefinition, 1)))
	both := ir.NewNode(ir.DIGlobalVariableExpression, ref(ir.FieldVar, variable), ref(ir.FieldExpr, ir.NewExpression()))
	g.SetAttachments(append([]ir.Attachment{{Kind: ir.AttachDebug, Node: both}}, g.Attachments()...))
	d.globals.Append(both)
}

// describeFunction returns the scope of f's instructions.
func (d *debugInfo) describeFunction(f *ir.Function) *ir.Metadata {
	const isDefinition = 8
	signature := ir.NewNode(ir.DISubroutineType, ref(ir.FieldTypes, ir.NewTuple(nil, d.sourceTypes[0])))
	subprogram := distinct(ir.NewNode(ir.DISubprogram, d.named(), ref(ir.FieldScope, d.file), ref(ir.FieldFile, d.file), d.line(),
		ref(ir.FieldType, signature),
		number(ir.FieldSPFlags, isDefinition), ref(ir.FieldUnit, d.unit)))
	f.SetAttachments(append([]ir.Attachment{{Kind: ir.AttachDebug, Node: subprogram}}, f.Attachments()...))
	if d.oneIn(2) {
		return subprogram
	}
	return distinct(ir.NewNode(ir.DILexicalBlock, ref(ir.FieldScope, subprogram), ref(ir.FieldFile, d.file), d.line(), number(ir.FieldColumn, d.upTo(99))))
}

func (d *debugInfo) location(scope *ir.Metadata) *ir.Metadata {
	d.names++ // as the column, it keeps locations apart
	location := ir.NewNode(ir.DILocation, d.line(), number(ir.FieldColumn, d.names%60000), ref(ir.FieldScope, scope))
	if d.oneIn(5) {
		location.Set(ref(ir.FieldInlinedAt, distinct(d.location(scope))))
	}
	return location
}

func (d *debugInfo) describeValue(b *ir.Builder, v *ir.Value) {
	scope := ref(ir.FieldScope, b.Loc.Node(ir.FieldScope))
	record := ir.DebugRecord{Variable: ir.NewNode(ir.DILocalVariable, d.named(), scope, d.line(), d.typed()), Expression: ir.NewExpression()}
	op, args := ir.OpDebugValue, []*ir.Value{v}
	switch choice := d.upTo(5); {
	case v.Op == ir.OpAlloca:
		op = ir.OpDebugDeclare
	case choice == 0:
		op, args, record = ir.OpDebugLabel, nil, ir.DebugRecord{Variable: ir.NewNode(ir.DILabel, scope, d.named(), ref(ir.FieldFile, d.file), d.line())}
	case choice == 1:
		args = nil
	case choice == 2:
		args, record.List = append(args, d.number(d.types.I32)), true
		record.Expression = ir.NewExpression(opArg, 0, opArg, 1, opPlus, opStackValue)
	}
	b.Emit(op, d.types.Void, args...).SetDebugRecord(record)
}

var distinct = (*ir.Metadata).AsDistinct
