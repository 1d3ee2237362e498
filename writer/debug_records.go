package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// record writes a class, a struct or a union. In OpenCL.DebugInfo.100 it comes before its members, so they can refer
// to it. In the other sets it comes after them, and they refer to a declaration of it.
func (d *debugWriter) record(n *ir.Metadata) uint32 {
	state, side := d.nodes.At(n), d.side()
	parent, open := state.other[side], state.open[side]
	if !open && d.depth >= debuginfo.MaxDepth {
		d.later(func() { d.debugType(n) })
		parent, open = d.written(d.unit), true
	}
	if open {
		return d.forward(n, parent)
	}
	d.depth++
	state.open[side], state.other[side] = true, d.written(d.unit)
	state.other[side] = d.parent(n)
	head := d.recordHead(n, state.other[side], 0)
	operands := append(make([]uint32, 0, 16), head[:]...)
	for _, member := range capped(d, d.list(n, ir.FieldElements)) {
		// A virtual base's offset is one into the vtable, which no set can say.
		if !isMember(member) || member.Int(ir.FieldFlags)&debuginfo.FlagVirtual != 0 {
			continue
		}
		id := d.newID()
		if operands = append(operands, id); d.set.IsNonSemantic() {
			d.member(id, member, n)
		} else {
			d.later(func() { d.member(id, member, n) })
		}
	}
	id := d.add(spv.ShaderDebugTypeComposite, operands...)
	d.depth--
	state.open[side], state.ids[side], state.isType = false, id, true
	d.template(id, n)
	if !d.typesOnly {
		d.later(func() { d.methodTypes(n) })
	}
	return id
}

// methodTypes writes the named types that a record's member functions use. spirv-val lets the record list no
// declaration, so a function itself is written only where it is defined.
func (d *debugWriter) methodTypes(record *ir.Metadata) {
	for _, method := range d.list(record, ir.FieldElements) {
		if !method.Is(ir.DISubprogram) || !d.firstRetained(method.Node(ir.FieldType).Node(ir.FieldTypes)) {
			continue
		}
		for _, t := range d.list(method.Node(ir.FieldType), ir.FieldTypes) {
			for i := 0; i < debuginfo.MaxDepth && t.Is(ir.DIDerivedType) && !isTypedef(t); i++ {
				t = t.Node(ir.FieldBaseType)
			}
			d.retain(t)
		}
	}
}

// forward returns a declaration of a record.
func (d *debugWriter) forward(n *ir.Metadata, parent uint32) uint32 {
	head := d.recordHead(n, parent, spv.DebugInfoFlagsFlagFwdDecl)
	return d.share(spv.ShaderDebugTypeComposite, head[:]...)
}

func (d *debugWriter) recordHead(n *ir.Metadata, parent uint32, flags spv.DebugInfoFlags) [9]uint32 {
	number, _ := debuginfo.Composites.ToSPIRV(n.Int(ir.FieldTag))
	name, tag, at := d.typeName(n), d.literal(uint64(number)), d.position(n)
	return [...]uint32{name, tag, at.source, at.line, at.column, parent, d.textOf(n, ir.FieldIdentifier), d.integer(n.Int(ir.FieldSize)), d.flags(n, flags)}
}

// member writes a field or a base class.
func (d *debugWriter) member(id uint32, n, owner *ir.Metadata) {
	t, size := n.Node(ir.FieldBaseType), n.Int(ir.FieldSize)
	if n.Int(ir.FieldTag) == debuginfo.TagInheritance {
		t = debuginfo.Underlying(t)
		size = t.Int(ir.FieldSize)
		if d.set != debuginfo.Shader100 && canInherit(t) && canInherit(owner) {
			d.inheritance(id, n, t, owner)
			return
		}
	}
	name, typeID, at := d.textOf(n, ir.FieldName), d.debugType(t), d.position(n)
	operands := append(make([]uint32, 0, 10), name, typeID, at.source, at.line, at.column)
	if !d.set.IsNonSemantic() {
		operands = append(operands, d.written(owner))
	}
	operands = append(operands, d.integer(n.Int(ir.FieldOffset)), d.integer(size), d.flags(n, 0))
	if value := d.scalar(n.Node(ir.FieldExtraData), t); value != 0 && n.Int(ir.FieldFlags)&debuginfo.FlagStaticMember != 0 {
		operands = append(operands, value)
	}
	d.note(n, d.addAs(id, spv.ShaderDebugTypeMember, operands...))
}

func canInherit(n *ir.Metadata) bool { return isRecord(n) && n.Int(ir.FieldTag) != debuginfo.TagUnion }

// inheritance writes a base class. spirv-val takes DebugTypeInheritance only from OpenCL.DebugInfo.100, and only
// between that set's records. So version 200, whose readers all know both sets, describes the base in that one.
func (d *debugWriter) inheritance(id uint32, n, base, owner *ir.Metadata) {
	in, child := d, d.written(owner)
	if d.set.IsNonSemantic() {
		d.later(func() { d.debugType(base) }) // for the names in it
		in = d.baseWriter()
		child = in.forward(owner, in.written(in.unit))
	}
	in.addAs(id, spv.ShaderDebugTypeInheritance,
		child, in.debugType(base), d.integer(n.Int(ir.FieldOffset)), d.integer(base.Int(ir.FieldSize)), in.flags(n, 0))
}

func (d *debugWriter) baseWriter() *debugWriter {
	if d.bases == nil {
		d.bases = d.newWriter(debuginfo.OpenCL100, d.unit)
		d.bases.typesOnly = true
		d.bases.compileUnit(d.unit)
	}
	return d.bases
}

// template gives a record or a function its template arguments. spirv-val takes no pack among them, so those in a pack
// join the others, each under the pack's name.
func (d *debugWriter) template(target uint32, n *ir.Metadata) {
	if len(n.Node(ir.FieldTemplateParams).Elements()) == 0 {
		return
	}
	d.later(func() {
		operands := append(make([]uint32, 0, 16), target)
		for _, each := range d.list(n, ir.FieldTemplateParams) {
			arguments := []*ir.Metadata{each}
			if each.Node(ir.FieldValue).Is(ir.MDTuple) {
				arguments = d.list(each, ir.FieldValue)
			}
			for _, argument := range arguments {
				if id := d.templateArgument(argument, each); id != 0 {
					operands = append(operands, id)
				}
			}
		}
		d.add(spv.ShaderDebugTypeTemplate, capped(d, operands)...)
	})
}

// templateArgument returns 0 for an address, since a value must be an OpConstant.
func (d *debugWriter) templateArgument(n, pack *ir.Metadata) uint32 {
	var t, value uint32
	switch {
	case n.Is(ir.DITemplateTypeParameter):
		t, value = d.debugType(n.Node(ir.FieldType)), d.none()
	case n.Node(ir.FieldValue).Is(ir.MDString): // the Khronos translator takes DebugTypeTemplateTemplateParameter for a pack
		t, value = d.basicType(n.Str(ir.FieldValue), 0, 0), d.none()
	default:
		t, value = d.debugType(n.Node(ir.FieldType)), d.scalar(n.Node(ir.FieldValue), n.Node(ir.FieldType))
	}
	if value == 0 {
		return 0
	}
	named := n
	if n.Str(ir.FieldName) == "" {
		named = pack
	}
	name, at := d.textOf(named, ir.FieldName), d.position(n)
	return d.share(spv.ShaderDebugTypeTemplateParameter, name, t, value, at.source, at.line, at.column)
}
