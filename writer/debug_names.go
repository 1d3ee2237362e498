package writer

import (
	"cmp"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file writes the second names of things: typedefs, namespace aliases, and using declarations and directives.

func isTypedef(n *ir.Metadata) bool {
	return n.Is(ir.DIDerivedType) && n.Int(ir.FieldTag) == debuginfo.TagTypedef
}

// typedef returns the type that stands for a typedef. spirv-val takes a DebugTypedef only of a basic type. Any other
// stands for its base, which is imported under the typedef's name, and takes that name if it has none.
func (d *debugWriter) typedef(n *ir.Metadata) uint32 {
	d.later(func() { d.retain(n.Node(ir.FieldBaseType)) })
	base := behindTypedefs(n)
	if isBasic(base) {
		name, t, at := d.textOf(n, ir.FieldName), d.debugType(base), d.position(n)
		return d.share(spv.ShaderDebugTypedef, name, t, at.source, at.line, at.column, d.parent(n))
	}
	if base.Str(ir.FieldName) == "" && d.typedefs[base] == "" {
		d.typedefs[base] = n.Str(ir.FieldName)
	}
	d.later(func() { d.importAs(n.Str(ir.FieldName), debuginfo.TagImportedDecl, d.debugType(base), n) })
	return d.debugType(base)
}

// retain writes an entity that no variable may lead to. If it is a typedef, an import keeps readers from dropping it.
func (d *debugWriter) retain(n *ir.Metadata) {
	if !d.firstRetained(n) {
		return
	}
	id := d.entity(n)
	if isTypedef(n) && isBasic(behindTypedefs(n)) {
		d.importAs("", debuginfo.TagImportedDecl, id, n)
	}
}

// firstRetained reports whether n is a node that has not been retained before, and notes that it now is.
func (d *debugWriter) firstRetained(n *ir.Metadata) bool {
	if n == nil {
		return false
	}
	retained := &d.nodes.At(n).retained[d.side()]
	first := !*retained
	*retained = true
	return first
}

// isBasic reports whether t is written as a DebugTypeBasic, as void is.
func isBasic(t *ir.Metadata) bool { return t == nil || t.Is(ir.DIBasicType) }

func behindTypedefs(t *ir.Metadata) *ir.Metadata {
	for i := 0; i < debuginfo.MaxDepth && isTypedef(t); i++ {
		t = t.Node(ir.FieldBaseType)
	}
	return t
}

// imported writes a namespace alias, or a using declaration or directive.
func (d *debugWriter) imported(n *ir.Metadata) {
	name, tag, target := n.Str(ir.FieldName), n.Int(ir.FieldTag), n.Node(ir.FieldEntity)
	for i := 0; i < debuginfo.MaxDepth && target.Is(ir.DIImportedEntity); i++ { // an alias stands for its namespace
		target = target.Node(ir.FieldEntity)
	}
	isModule := target.Is(ir.DINamespace) || target.Is(ir.DIModule)
	if !d.set.IsNonSemantic() || target.Is(ir.DIImportedEntity) || tag != debuginfo.TagImportedDecl && !isModule {
		return
	}
	if isTypedef(target) && !isBasic(behindTypedefs(target)) {
		name = cmp.Or(name, target.Str(ir.FieldName))
	}
	d.importAs(name, tag, d.entity(target), n)
}

// importAs brings an entity into the scope of a node. In OpenCL.DebugInfo.100 it cannot: there the Khronos translator
// expects one more operand than spirv-val takes.
func (d *debugWriter) importAs(name string, dwarfTag uint64, entity uint32, at *ir.Metadata) {
	tag, known := debuginfo.Imports.ToSPIRV(dwarfTag)
	if known && entity != 0 && d.set.IsNonSemantic() {
		d.share(spv.ShaderDebugImportedEntity, d.text(name), d.literal(uint64(tag)), d.source(at.Node(ir.FieldFile)), entity,
			d.literal(at.Int(ir.FieldLine)), d.literal(0), d.parent(at))
	}
}
