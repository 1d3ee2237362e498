package spvdiff

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

func (m *index) layout(typeID uint32) *cltype.Type {
	if t := m.types[typeID]; t != nil {
		return m.layouts.Of(t)
	}
	return cltype.Opaque("void")
}

// addType records a type, if it has a layout.
func (m *index) addType(in spv.Instruction) {
	id, types := in.ResultID(), m.ir.Types
	var t *ir.Type
	switch in.Op() {
	case spv.OpTypeInt:
		t = types.Int(in[2])
	case spv.OpTypeFloat:
		if len(in) == 3 { // with an encoding, it is none of OpenCL's types
			t = types.FloatOf(in[2])
		}
	case spv.OpTypeBool:
		t = types.I1
	case spv.OpTypeForwardPointer:
		id, t = in[1], types.Pointer(0)
	case spv.OpTypePointer, spv.OpTypeUntypedPointerKHR:
		t = types.Pointer(0)
	case spv.OpTypeVector:
		if lane := m.types[in[2]]; lane != nil && in[3] > 0 && in[3] <= 1<<16 {
			t = types.Vector(lane, int(in[3]))
		}
	case spv.OpTypeArray:
		if count, known := m.integer(in[3]); known && count >= 0 && m.types[in[2]] != nil {
			t = types.Array(m.types[in[2]], uint64(count))
		}
	case spv.OpTypeStruct:
		t = m.structType(in)
	}
	if t != nil && m.layouts.Of(t).Kind != cltype.KindOpaque {
		m.types[id] = t
	}
}

func (m *index) structType(in spv.Instruction) *ir.Type {
	var fields []*ir.Type
	for _, id := range in[2:] {
		if m.types[id] == nil {
			return nil
		}
		fields = append(fields, m.types[id])
	}
	_, packed := m.decoration(in[1], spv.DecorationCPacked)
	return m.ir.Types.Struct(packed, fields...)
}
