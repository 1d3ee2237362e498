package legalize

import "github.com/spirvbridge/spirvbridge/internal/ir"

const (
	maxListed = 65532 // the members that one SPIR-V instruction can list
	rowLength = 1 << 15
)

// shortenInitializers reshapes each initialized array that is too long to list into rows and a remainder. Size and
// alignment stay, and the GEPs that reach into it have their own types.
func (l *legalizer) shortenInitializers(m *ir.Module) {
	types := l.m.Types
	short := ir.NewTypeMap(types, func(t *ir.Type, inner func(*ir.Type) *ir.Type) *ir.Type {
		if t.Kind != ir.KindArray || t.Len <= maxListed {
			return pick(t.IsAggregate(), nil, t)
		}
		elem, rows := inner(t.Elem), (t.Len-1)/rowLength
		return types.Struct(false, types.Array(types.Array(elem, rowLength), rows), types.Array(elem, t.Len-rows*rowLength))
	})
	reshaped := ir.ConstantMap{Replace: func(c *ir.Value) *ir.Value {
		if t := short.Of(c.Type); c.Type.Len > maxListed && (c.Op == ir.OpConstData || c.Op == ir.OpConstAggregate) {
			return inRows(c, t)
		} else if t != c.Type {
			return c.Retyped(t, c.Elem)
		}
		return c
	}}
	for _, g := range l.m.Globals {
		if l.LongComposites || g.Init == nil || g.Init.Op != ir.OpConstData && g.Init.Op != ir.OpConstAggregate {
			continue
		}
		if l.m.Layout.Size(g.Elem) > maxListed && short.Of(g.Elem) != g.Elem {
			g.Elem, g.Init = short.Of(g.Elem), reshaped.Of(g.Init)
		}
	}
}

// inRows cuts a constant array into the two fields of t.
func inRows(c *ir.Value, t *ir.Type) *ir.Value {
	rows, rest := t.Fields[0], t.Fields[1]
	cut := func(row *ir.Type, start uint64) *ir.Value {
		if size := uint64(row.Elem.Bits / 8); c.Op == ir.OpConstData {
			return ir.Data(row, c.Data()[start*size:][:row.Len*size])
		}
		return ir.Aggregate(row, c.Args[start:][:row.Len]...)
	}
	full := collect(int(rows.Len), func(i int) *ir.Value { return cut(rows.Elem, uint64(i)*rowLength) })
	return ir.Aggregate(t, ir.Aggregate(rows, full...), cut(rest, rows.Len*rowLength))
}
