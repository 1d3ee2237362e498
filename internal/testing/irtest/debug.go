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

func node(kind ir.MetadataKind, fields ...ir.Field) *ir.Metadata {
	return &ir.Metadata{Kind: kind, Fields: fields}
}

func distinct(n *ir.Metadata) *ir.Metadata {
	n.Distinct = true
	return n
}

func number(name string, value int) ir.Field   { return ir.Field{Name: name, Int: uint64(value)} }
func ref(name string, n *ir.Metadata) ir.Field { return ir.Field{Name: name, Node: n} }

func (d *debugInfo) named() ir.Field { return ref("name", ir.NewString(d.name())) }
func (d *debugInfo) line() ir.Field  { return number("line", 1+d.upTo(70000)) }
func (d *debugInfo) typed() ir.Field { return ref("type", pick(d.generator, d.sourceTypes...)) }

func newDebugInfo(g *generator) *debugInfo {
	d := &debugInfo{generator: g, globals: ir.NewTuple()}
	d.file = node(ir.DIFile, ref("filename", ir.NewString(g.text())), ref("directory", ir.NewString(g.text())))
	d.unit = distinct(node(ir.DICompileUnit, number("language", languageOpenCL), ref("file", d.file), number("emissionKind", 1),
		number("isOptimized", g.upTo(1)), number("splitDebugInlining", g.upTo(1)), ref("globals", d.globals)))

	basic := node(ir.DIBasicType, number("tag", tagBasic), d.named(), number("size", 32), number("encoding", encodingSigned))
	record := distinct(node(ir.DICompositeType, number("tag", tagStruct), d.named(), number("size", 128)))
	pointer := node(ir.DIDerivedType, number("tag", tagPointer), ref("baseType", record), number("dwarfAddressSpace", g.upTo(1)))
	record.Set(ref("elements", ir.NewTuple(node(ir.DIDerivedType, number("tag", tagMember), d.named(), ref("scope", record),
		ref("baseType", pointer), number("size", 64), number("offset", 64)))))
	array := node(ir.DICompositeType, number("tag", tagArray), ref("baseType", basic),
		ref("elements", ir.NewTuple(node(ir.DISubrange, number("count", g.upTo(3)-1), number("lowerBound", -g.upTo(1))))))
	enumeration := node(ir.DICompositeType, number("tag", tagEnumeration), ref("baseType", basic),
		ref("elements", ir.NewTuple(node(ir.DIEnumerator, d.named(), number("value", int(g.bits())), number("isUnsigned", g.upTo(1))))))
	d.sourceTypes = []*ir.Metadata{basic, record, pointer, array, enumeration}

	i32 := func(value int64) *ir.Metadata { return ir.NewConstant(ir.Int(g.types.I32, value)) }
	g.module.SetNamed("llvm.dbg.cu", d.unit)
	g.module.SetNamed("llvm.module.flags", ir.NewTuple(i32(2), ir.NewString("Debug Info Version"), i32(3)))
	return d
}

func (d *debugInfo) describeGlobal(g *ir.Global) {
	variable := distinct(node(ir.DIGlobalVariable, d.named(), ref("scope", d.unit), ref("file", d.file), d.line(), d.typed(),
		number("isLocal", d.upTo(1)), number("isDefinition", 1)))
	both := node(ir.DIGlobalVariableExpression, ref("var", variable), ref("expr", node(ir.DIExpression)))
	g.SetAttachments(append([]ir.Attachment{{Kind: ir.AttachDebug, Node: both}}, g.Attachments()...))
	d.globals.Ops = append(d.globals.Ops, both)
}

// describeFunction returns the scope of f's instructions.
func (d *debugInfo) describeFunction(f *ir.Function) *ir.Metadata {
	const isDefinition = 8
	signature := node(ir.DISubroutineType, ref("types", ir.NewTuple(nil, d.sourceTypes[0])))
	subprogram := distinct(node(ir.DISubprogram, d.named(), ref("scope", d.file), ref("file", d.file), d.line(), ref("type", signature),
		number("spFlags", isDefinition), ref("unit", d.unit)))
	f.SetAttachments(append([]ir.Attachment{{Kind: ir.AttachDebug, Node: subprogram}}, f.Attachments()...))
	if d.oneIn(2) {
		return subprogram
	}
	return distinct(node(ir.DILexicalBlock, ref("scope", subprogram), ref("file", d.file), d.line(), number("column", d.upTo(99))))
}

func (d *debugInfo) location(scope *ir.Metadata) *ir.Metadata {
	d.names++ // as the column, it keeps locations apart
	location := node(ir.DILocation, d.line(), number("column", d.names%60000), ref("scope", scope))
	if d.oneIn(5) {
		location.Set(ref("inlinedAt", distinct(d.location(scope))))
	}
	return location
}

func (d *debugInfo) describeValue(b *ir.Builder, v *ir.Value) {
	scope := ref("scope", b.Loc.Node("scope"))
	record := ir.DebugRecord{Variable: node(ir.DILocalVariable, d.named(), scope, d.line(), d.typed()), Expression: node(ir.DIExpression)}
	op, args := ir.OpDebugValue, []*ir.Value{v}
	switch choice := d.upTo(5); {
	case v.Op == ir.OpAlloca:
		op = ir.OpDebugDeclare
	case choice == 0:
		op, args, record = ir.OpDebugLabel, nil, ir.DebugRecord{Variable: node(ir.DILabel, scope, d.named(), ref("file", d.file), d.line())}
	case choice == 1:
		args = nil
	case choice == 2:
		args, record.List = append(args, d.number(d.types.I32)), true
		record.Expression.Ints = []uint64{opArg, 0, opArg, 1, opPlus, opStackValue}
	}
	b.Emit(op, d.types.Void, args...).SetDebugRecord(record)
}
