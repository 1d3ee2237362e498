package spvinfo

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/cltype"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A type that is nested deeper or is larger counts as opaque, so that nothing which follows layouts can overflow.
const (
	maxDepth = 64
	maxSize  = 1<<31 - 1
)

type layout struct {
	*cltype.Type
	depth int
}

func opaque(name string) *cltype.Type { return &cltype.Type{Name: name, Align: 1} }

func (m *Module) layout(typeID uint32) *cltype.Type {
	if l, ok := m.layouts[typeID]; ok {
		return l.Type
	}
	return opaque("void")
}

// addLayout records a type. Integers have no sign in a kernel's SPIR-V; they become signed here.
func (m *Module) addLayout(in spv.Instruction) {
	id := in.ResultID()
	l := layout{}
	switch in.Op() {
	case spv.OpTypeInt:
		l.Type = scalarOfWidth(in[2], cltype.Char, cltype.Short, cltype.Int, cltype.Long)
	case spv.OpTypeFloat:
		if len(in) == 3 { // with an encoding, it is none of OpenCL's types
			l.Type = scalarOfWidth(in[2], cltype.Half, cltype.Float, cltype.Double)
		}
	case spv.OpTypeBool:
		l.Type = cltype.ScalarOf(cltype.UChar)
	case spv.OpTypeForwardPointer:
		id = in[1]
		fallthrough
	case spv.OpTypePointer, spv.OpTypeUntypedPointerKHR:
		l.Type = scalarOfWidth(uint32(m.AddressBits), cltype.UInt, cltype.ULong)
	case spv.OpTypeVector:
		if lane := m.layout(in[2]); lane.Kind == cltype.KindScalar && in[3] > 0 && in[3] <= 1<<16 {
			l.Type = cltype.VectorOf(lane.Scalar, int(in[3]))
		}
	case spv.OpTypeArray:
		count, known := m.integer(in[3])
		if elem := m.layout(in[2]); known && elem.Kind != cltype.KindOpaque && count >= 0 && count <= maxSize/int64(max(elem.Size, 1)) {
			l = layout{cltype.ArrayOf(elem, int(count)), m.layouts[in[2]].depth + 1}
		}
	case spv.OpTypeStruct:
		l = m.structLayout(in)
	}
	if l.Type == nil || l.depth > maxDepth || l.Size > maxSize {
		l = layout{Type: opaque(strings.ToLower(strings.TrimPrefix(in.Op().String(), "OpType")))}
	}
	m.layouts[id] = l
	if _, tag, _ := strings.Cut(l.Name, " "); l.Kind == cltype.KindStruct {
		m.structs[tag] = l.Type
	}
}

func scalarOfWidth(bits uint32, choices ...cltype.Scalar) *cltype.Type {
	for _, s := range choices {
		if uint32(8*s.Size()) == bits {
			return cltype.ScalarOf(s)
		}
	}
	return nil
}

func (m *Module) structLayout(in spv.Instruction) layout {
	var members []*cltype.Type
	depth := 0
	for _, id := range in[2:] {
		member := m.layout(id)
		if member.Kind == cltype.KindOpaque {
			return layout{}
		}
		members, depth = append(members, member), max(depth, m.layouts[id].depth)
	}
	name := cmp.Or(m.names[in[1]], fmt.Sprintf("%%%d", in[1]))
	if keyword, tag, ok := strings.Cut(name, "."); ok {
		name = keyword + " " + tag
	} else {
		name = "struct " + name
	}
	_, packed := m.decoration(in[1], spv.DecorationCPacked)
	return layout{cltype.StructOf(name, members, packed), depth + 1}
}
