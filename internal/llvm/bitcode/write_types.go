package bitcode

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// typeTable numbers types after their parts, but for named structs that reach themselves.
type typeTable struct {
	version int
	list    []*ir.Type
	places  []int32 // by type ID: the place in list plus one; 0 if unseen, -1 for a named struct being visited
}

func (tt *typeTable) id(t *ir.Type) uint64  { return tt.byID(uint32(t.ID)) }
func (tt *typeTable) byID(id uint32) uint64 { return uint64(tt.places[id] - 1) }

func (tt *typeTable) find(t *ir.Type) (id uint64, known bool) {
	if uint(t.ID) >= uint(len(tt.places)) {
		return 0, false
	}
	return tt.id(t), tt.places[t.ID] > 0
}

// addCommon numbers the numbers, vectors and pointers that functions take, so that drafts need few gaps for types.
func (tt *typeTable) addCommon(m *ir.Module) {
	tt.add(m.Types.I32)
	for _, f := range m.Functions {
		for _, t := range f.Signature().Fields {
			if scalar := t.Scalar(); scalar.Bits > 0 || scalar.IsPointer() {
				tt.add(t)
			}
		}
	}
}

func (tt *typeTable) add(t *ir.Type) {
	if missing := int(t.ID) + 1 - len(tt.places); missing > 0 {
		tt.places = append(tt.places, make([]int32, missing)...)
	}
	switch {
	case tt.places[t.ID] != 0:
		return
	case t.Identified:
		tt.places[t.ID] = -1
	case t.IsPointer() && t.Elem == nil && tt.version < 15:
		fault.Refuse("LLVM %d has no opaque pointers: write for LLVM 15 or later", tt.version)
	case t.Kind == ir.KindTarget && tt.version < 16:
		fault.Refuse("LLVM %d cannot hold the type %s: write for LLVM 16 or later", tt.version, t)
	}
	if t.Elem != nil {
		tt.add(t.Elem)
	}
	for _, field := range t.Fields {
		tt.add(field)
	}
	if tt.places[t.ID] <= 0 { // else a struct inside it led back to it
		tt.list = append(tt.list, t)
		tt.places[t.ID] = int32(len(tt.list))
	}
}

func (tt *typeTable) write(out *bitstream.Writer) {
	out.Enter(blockTypes, plainWidth)
	out.Record(typeCount, uint64(len(tt.list)))
	var ops []uint64
	var structNames ir.UniqueNames
	for _, t := range tt.list {
		name := t.Name
		if t.Identified {
			name = structNames.Claim(name)
		}
		if name != "" {
			ops = appendText(ops[:0], name)
			out.Record(typeName, ops...)
		}
		var code uint64
		code, ops = tt.encode(t, ops[:0])
		out.Record(code, ops...)
	}
	out.Leave()
}

func (tt *typeTable) appendIDs(ops []uint64, types []*ir.Type) []uint64 {
	for _, t := range types {
		ops = append(ops, tt.id(t))
	}
	return ops
}

func (tt *typeTable) encode(t *ir.Type, ops []uint64) (uint64, []uint64) {
	switch t.Kind {
	case ir.KindInt:
		return typeInteger, append(ops, uint64(t.Bits))
	case ir.KindPointer:
		if t.Elem == nil {
			return typeOpaquePointer, append(ops, uint64(t.Space))
		}
		return typePointer, append(ops, tt.id(t.Elem), uint64(t.Space))
	case ir.KindVector:
		return typeVector, append(ops, t.Len, tt.id(t.Elem))
	case ir.KindArray:
		return typeArray, append(ops, t.Len, tt.id(t.Elem))
	case ir.KindStruct:
		code := uint64(typeStruct)
		if t.Opaque {
			code = typeOpaque
		} else if t.Identified {
			code = typeNamedStruct
		}
		return code, tt.appendIDs(append(ops, bit(t.Packed)), t.Fields)
	case ir.KindFunc:
		return typeFunction, tt.appendIDs(append(ops, bit(t.Variadic), tt.id(t.Elem)), t.Fields)
	case ir.KindTarget:
		ops = tt.appendIDs(append(ops, uint64(len(t.Fields))), t.Fields)
		for _, value := range t.Ints {
			ops = append(ops, uint64(value))
		}
		return typeTarget, ops
	}
	return basicTypeCode(t), ops
}

func basicTypeCode(t *ir.Type) uint64 {
	switch {
	case t.Kind == ir.KindVoid:
		return typeVoid
	case t.Kind == ir.KindLabel:
		return typeLabel
	case t.Kind == ir.KindMetadata:
		return typeMetadata
	case t.Kind == ir.KindToken:
		return typeToken
	case t.Brain:
		return typeBFloat
	case t.Bits == 16:
		return typeHalf
	case t.Bits == 32:
		return typeFloat
	}
	return typeDouble
}
