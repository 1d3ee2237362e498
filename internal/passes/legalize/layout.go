package legalize

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Every target lays memory out as OpenCL does. Where the input's data layout puts the fields of a struct elsewhere, that
// struct changes in memory like one that holds an illegal type: its padding is spelled out, and its GEPs count bytes.

// adoptDataLayout makes the module's layout the one that it states, until [legalizer.restoreLayout].
func (l *legalizer) adoptDataLayout(ctx context.Context, m *ir.Module) {
	stated := m.StatedLayout()
	switch {
	case stated == m.Layout:
		return
	case stated.Stated.BigEndian:
		fault.Refuse("the data layout is big-endian, and every target is little-endian: compile with SPIR's data layout")
	}
	l.targetLayout, m.Layout = m.Layout, stated
	sizes := ir.NewTypeMap(m.Types, l.checkSize)
	for _, g := range m.Globals {
		if !g.Alias && g.Linkage != ir.Appending {
			g.SetAlign(alignOf(m.Layout, &g.Value, sizes.Of(g.Elem)))
		}
	}
	for _, f := range m.Functions {
		for i := range f.Params {
			sizes.Of(f.Attributes().OfParam(i).Pointee())
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		for v := range f.Instructions() {
			l.stateAlignment(v, sizes)
		}
	}))
}

// stateAlignment writes down an alignment that only the data layout implied, and checks the sizes that v depends on.
func (l *legalizer) stateAlignment(v *ir.Value, sizes *ir.TypeMap) {
	var accessed *ir.Type
	switch v.Op {
	case ir.OpGEP:
		sizes.Of(v.Elem)
	case ir.OpPtrToInt:
		sizes.Of(v.Args[0].Type.Scalar())
	case ir.OpAlloca:
		v.SetAlign(alignOf(l.m.Layout, v, v.Elem))
	case ir.OpLoad:
		accessed = v.Type
	case ir.OpStore:
		accessed = v.Args[0].Type
	}
	if accessed == nil {
		return
	}
	v.SetAlign(alignOf(l.m.Layout, v, accessed))
	if variable := v.Args[len(v.Args)-1]; variable.Op != ir.OpAlloca || variable.Elem != accessed || accessed.IsAggregate() {
		sizes.Of(accessed)
	}
}

// checkSize refuses a scalar or a vector that takes other room than on the target, which no padding around it mends.
func (l *legalizer) checkSize(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
	layout := l.m.Layout
	switch scalar := t.Scalar(); {
	case t.IsAggregate():
		return nil
	case scalar.IsPointer() && !layout.Stated.PointersHave(layout.PointerBits, scalar.Space):
		fault.Refuse("the data layout gives pointers into address space %d another width than the %d bits of the target %q: make the two agree",
			scalar.Space, layout.PointerBits, l.m.Triple)
	case layout.Size(t) != l.targetLayout.Size(t) && (!l.isBitString(t) || layout.Size(t)%8 != 0):
		fault.Refuse("the data layout gives %s %d bytes, and the target %d: compile with SPIR's data layout", t, layout.Size(t), l.targetLayout.Size(t))
	}
	return t
}

// isDisplaced reports whether t is a struct that the data layout and the target lay out differently.
func (l *legalizer) isDisplaced(t *ir.Type) bool {
	return l.targetLayout != nil && t.Kind == ir.KindStruct && !l.m.Layout.Agrees(l.targetLayout, t)
}

// restoreLayout ends what [legalizer.adoptDataLayout] began. By now both layouts agree on every type in memory.
func (l *legalizer) restoreLayout(m *ir.Module) {
	if l.targetLayout != nil {
		triple := m.Triple
		m.TargetSPIR(l.targetLayout.PointerBits)
		m.Triple = triple
	}
}
