package writer

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// record writes a class, a struct or a union. In OpenCL.DebugInfo.100 it comes before its members, so they can refer
// to it. In the other sets it comes after them, and they refer to a declaration of it.
func (d *debugWriter) record(n *ir.Metadata) uint32 {
	parent, open := d.open[n]
	if !open && d.depth >= debuginfo.MaxDepth {
		d.later(func() { d.debugType(n) })
		parent, open = d.written[d.unit], true
	}
	if open {
		return d.share(spv.ShaderDebugTypeComposite, d.recordHead(n, parent, spv.DebugInfoFlagsFlagFwdDecl)...)
	}
	d.depth++
	d.open[n] = d.written[d.unit]
	parent = d.parent(n)[0]
	d.open[n] = parent
	operands := d.recordHead(n, parent, 0)
	for _, member := range capped(d, d.list(n, "elements")) {
		// A virtual base's offset is one into the vtable, which no set can say.
		if !isMember(member) || member.Int("flags")&debuginfo.FlagVirtual != 0 {
			continue
		}
		id := uint32(d.newID())
		if operands = append(operands, id); d.set.IsNonSemantic() {
			d.member(id, member, n)
		} else {
			d.later(func() { d.member(id, member, n) })
		}
	}
	id := d.add(spv.ShaderDebugTypeComposite, operands...)
	d.depth--
	delete(d.open, n)
	d.written[n] = id
	d.template(id, n)
	if !d.typesOnly {
		d.later(func() { d.methodTypes(n) })
	}
	return id
}

// methodTypes writes the named types that a record's member functions use. spirv-val lets the record list no
// declaration, so a function itself is written only where it is defined.
func (d *debugWriter) methodTypes(record *ir.Metadata) {
	for _, method := range d.list(record, "elements") {
		if !method.Is(ir.DISubprogram) {
			continue
		}
		for _, t := range d.list(method.Node("type"), "types") {
			for i := 0; i < debuginfo.MaxDepth && t.Is(ir.DIDerivedType) && !isTypedef(t); i++ {
				t = t.Node("baseType")
			}
			d.retain(t)
		}
	}
}

func (d *debugWriter) recordHead(n *ir.Metadata, parent uint32, flags spv.DebugInfoFlags) []uint32 {
	tag, _ := debuginfo.Composites.ToSPIRV(n.Int("tag"))
	return slices.Concat([]uint32{d.typeName(n), d.literal(uint64(tag))}, d.position(n),
		[]uint32{parent, d.text(n.Str("identifier")), d.integer(n.Int("size")), d.flags(n, flags)})
}

// member writes a field or a base class.
func (d *debugWriter) member(id uint32, n, owner *ir.Metadata) {
	t, size := n.Node("baseType"), n.Int("size")
	if n.Int("tag") == debuginfo.TagInheritance {
		t = debuginfo.Underlying(t)
		size = t.Int("size")
		if d.set != debuginfo.Shader100 && canInherit(t) && canInherit(owner) {
			d.inheritance(id, n, t, owner)
			return
		}
	}
	operands := append([]uint32{d.text(n.Str("name")), d.debugType(t)}, d.position(n)...)
	if !d.set.IsNonSemantic() {
		operands = append(operands, d.written[owner])
	}
	operands = append(operands, d.integer(n.Int("offset")), d.integer(size), d.flags(n, 0))
	if value := d.scalar(n.Node("extraData"), t); value != 0 && n.Int("flags")&debuginfo.FlagStaticMember != 0 {
		operands = append(operands, value)
	}
	d.written[n] = d.put(&d.declarations, id, spv.ShaderDebugTypeMember, operands...)
}

func canInherit(n *ir.Metadata) bool { return isRecord(n) && n.Int("tag") != debuginfo.TagUnion }

// inheritance writes a base class. spirv-val takes DebugTypeInheritance only from OpenCL.DebugInfo.100, and only
// between that set's records. So version 200, whose readers all know both sets, describes the base in that one.
func (d *debugWriter) inheritance(id uint32, n, base, owner *ir.Metadata) {
	in, child := d, d.written[owner]
	if d.set.IsNonSemantic() {
		d.later(func() { d.debugType(base) }) // for the names in it
		in = d.baseWriter()
		child = in.share(spv.ShaderDebugTypeComposite, in.recordHead(owner, in.written[in.unit], spv.DebugInfoFlagsFlagFwdDecl)...)
	}
	in.put(&d.declarations, id, spv.ShaderDebugTypeInheritance,
		child, in.debugType(base), d.integer(n.Int("offset")), d.integer(base.Int("size")), in.flags(n, 0))
}

func (d *debugWriter) baseWriter() *debugWriter {
	if d.bases == nil {
		d.bases = newDebugWriter(d.writer, debuginfo.OpenCL100, d.debugProgress)
		d.bases.unit, d.bases.void, d.bases.typesOnly = d.unit, d.void, true
		d.bases.compileUnit(d.unit, dwarfVersion(d.module))
	}
	return d.bases
}

// template gives a record or a function its template arguments. spirv-val takes no pack among them, so those in a pack
// join the others, each under the pack's name.
func (d *debugWriter) template(target uint32, n *ir.Metadata) {
	if len(n.Node("templateParams").Elements()) == 0 {
		return
	}
	d.later(func() {
		operands := []uint32{target}
		for _, each := range d.list(n, "templateParams") {
			arguments := []*ir.Metadata{each}
			if each.Node("value").Is(ir.MDTuple) {
				arguments = d.list(each, "value")
			}
			for _, argument := range arguments {
				if id := d.templateArgument(argument, cmp.Or(argument.Str("name"), each.Str("name"))); id != 0 {
					operands = append(operands, id)
				}
			}
		}
		d.add(spv.ShaderDebugTypeTemplate, capped(d, operands)...)
	})
}

// templateArgument returns 0 for an address, since a value must be an OpConstant.
func (d *debugWriter) templateArgument(n *ir.Metadata, name string) uint32 {
	var t, value uint32
	switch {
	case n.Is(ir.DITemplateTypeParameter):
		t, value = d.debugType(n.Node("type")), d.none()
	case n.Node("value").Is(ir.MDString): // the Khronos translator takes DebugTypeTemplateTemplateParameter for a pack
		t, value = d.basicType(n.Str("value"), 0, 0), d.none()
	default:
		t, value = d.debugType(n.Node("type")), d.scalar(n.Node("value"), n.Node("type"))
	}
	if value == 0 {
		return 0
	}
	return d.share(spv.ShaderDebugTypeTemplateParameter, append([]uint32{d.text(name), t, value}, d.position(n)...)...)
}
