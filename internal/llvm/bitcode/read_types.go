package bitcode

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// LLVM's own limits, but for the lanes.
const (
	maxIntegerBits = 1 << 23
	maxSpace       = 1<<24 - 1
	maxLanes       = 1 << 16
)

// typeReader reads the type table. Only a named struct can be used before it is defined.
type typeReader struct {
	*moduleReader
	name    string // of the next struct or target type
	early   map[uint64]*ir.Type
	depths  []int
	deepest int // among the parts of the type being read
	opaque  bool
}

func (r *moduleReader) readTypes() {
	tr := typeReader{moduleReader: r}
	r.eachRecordOf(blockTypes, func(code uint64, ops operands) {
		switch code {
		case typeCount:
		case typeName:
			tr.name = ops.text()
		default:
			tr.add(code, ops)
		}
	})
	if tr.opaque && r.module.TypedPointers {
		damaged("there are both typed and opaque pointers")
	} else if len(tr.early) > 0 {
		damaged("a type is used but never defined as a named struct")
	}
	if tr.early != nil {
		depths := make([]int, r.module.Types.Count())
		for _, t := range r.types {
			depthByValue(t, depths, 0)
		}
	}
}

func (r *typeReader) add(code uint64, ops operands) {
	r.deepest = 0
	t := r.decode(code, ops)
	checkNesting(r.deepest, "a type")
	r.types, r.depths = append(r.types, t), append(r.depths, r.deepest+1)
}

func checkNesting(depth int, what string) {
	if depth >= fault.MaxNesting {
		fault.Exceed("%s nests more than %d deep", what, fault.MaxNesting)
	}
}

// depthByValue checks the nesting that forward references hid. Depths has -1 for a type that is being visited.
func depthByValue(t *ir.Type, depths []int, level int) int {
	if t == nil || t.IsPointer() {
		return 0
	} else if depths[t.ID] < 0 {
		damaged("the type %s contains itself", t)
	} else if depths[t.ID] == 0 {
		checkNesting(level, "a type")
		depths[t.ID] = -1
		deepest := depthByValue(t.Elem, depths, level+1)
		for _, field := range t.Fields {
			deepest = max(deepest, depthByValue(field, depths, level+1))
		}
		checkNesting(deepest, "a type")
		depths[t.ID] = deepest + 1
	}
	return depths[t.ID]
}

func (r *typeReader) part(id uint64, allowed func(*ir.Type) bool) *ir.Type {
	var t *ir.Type
	if id < uint64(len(r.types)) {
		t, r.deepest = r.types[id], max(r.deepest, r.depths[id])
	} else if t = r.early[id]; t == nil {
		if r.early == nil {
			r.early = map[uint64]*ir.Type{}
		}
		t = r.module.Types.NewStruct("")
		r.early[id] = t
	}
	if !allowed(t) {
		damaged("%s cannot be that part of another type", t)
	}
	return t
}

func (r *typeReader) parts(ids operands, allowed func(*ir.Type) bool) []*ir.Type {
	types := make([]*ir.Type, len(ids))
	for i, id := range ids {
		types[i] = r.part(id, allowed)
	}
	return types
}

// isData reports whether memory can hold a t.
func isData(t *ir.Type) bool {
	return ir.KindInt <= t.Kind && t.Kind <= ir.KindStruct || t.Kind == ir.KindTarget
}

func isValue(t *ir.Type) bool   { return isData(t) || t.Kind == ir.KindToken }
func isParam(t *ir.Type) bool   { return isValue(t) || t.Kind == ir.KindMetadata }
func isResult(t *ir.Type) bool  { return isValue(t) || t.IsVoid() }
func isPointee(t *ir.Type) bool { return isData(t) || t.Kind == ir.KindFunc }
func isLane(t *ir.Type) bool    { return t.IsInt() || t.IsFloat() || t.IsPointer() }

func decodeSpace(space uint64) ir.Space {
	if space > maxSpace {
		damaged("there is no address space %d", space)
	}
	return ir.Space(space)
}

func (r *typeReader) decode(code uint64, ops operands) *ir.Type {
	types := r.module.Types
	switch code {
	case typeInteger:
		bits := ops.next()
		if bits == 0 || bits > maxIntegerBits {
			damaged("an integer has %d bits", bits)
		}
		return types.Int(uint32(bits))
	case typePointer:
		r.module.TypedPointers = true
		return types.PointerTo(r.part(ops.next(), isPointee), decodeSpace(ops.optional()))
	case typeOpaquePointer:
		r.opaque = true
		return types.Pointer(decodeSpace(ops.next()))
	case typeArray:
		length := ops.next()
		return types.Array(r.part(ops.next(), isData), length)
	case typeVector:
		lanes, elem := ops.next(), r.part(ops.next(), isLane)
		if ops.optional() != 0 {
			unsupported("a scalable vector")
		} else if lanes == 0 {
			damaged("a vector has no lanes")
		} else if lanes > maxLanes {
			fault.Exceed("a vector has more than %d lanes", maxLanes)
		}
		return types.Vector(elem, int(lanes))
	case typeStruct:
		packed := ops.next() != 0
		return types.Struct(packed, r.parts(ops, isData)...)
	case typeNamedStruct:
		packed := ops.next() != 0
		fields := r.parts(ops, isData)
		return r.namedStruct().SetBody(packed, fields...)
	case typeOpaque:
		return r.namedStruct()
	case typeFunction:
		variadic, result := ops.next() != 0, r.part(ops.next(), isResult)
		return types.Func(result, r.parts(ops, isParam), variadic)
	case typeTarget:
		return r.target(ops)
	}
	return basicType(types, code)
}

func (r *typeReader) namedStruct() *ir.Type {
	id := uint64(len(r.types))
	t := r.early[id]
	if delete(r.early, id); t == nil {
		t = r.module.Types.NewStruct("")
	}
	t.Name, r.name = r.name, ""
	return t
}

func (r *typeReader) target(ops operands) *ir.Type {
	params := r.parts(ops.take(ops.next()), isResult)
	ints := make([]uint32, len(ops))
	for i, value := range ops {
		if ints[i] = uint32(value); value > math.MaxUint32 {
			damaged("a target type's parameter is too large")
		}
	}
	name := r.name
	r.name = ""
	return r.module.Types.Target(name, params, ints)
}

func basicType(types *ir.Types, code uint64) *ir.Type {
	switch code {
	case typeVoid:
		return types.Void
	case typeHalf:
		return types.Half
	case typeBFloat:
		return types.BFloat()
	case typeFloat:
		return types.Float
	case typeDouble:
		return types.Double
	case typeLabel:
		return types.Label
	case typeMetadata:
		return types.Metadata
	case typeToken:
		return types.Token
	case typeX86FP80:
		unsupported("the type x86_fp80")
	case typeFP128:
		unsupported("the type fp128")
	case typePPCFP128:
		unsupported("the type ppc_fp128")
	case typeX86MMX:
		unsupported("the type x86_mmx")
	case typeX86AMX:
		unsupported("the type x86_amx")
	case typeByte:
		unsupported("a byte type (b8, b32 and so on)")
	}
	unknown("type record", code)
	return nil
}

func (r *moduleReader) typeAt(id uint64) *ir.Type { return entry(r.types, id, "type") }

// dataType returns a type that memory can hold.
func (r *moduleReader) dataType(id uint64) *ir.Type {
	if id < uint64(len(r.types)) && isData(r.types[id]) {
		return r.types[id]
	}
	return expectKind(r.typeAt(id), isData)
}

func expectKind(t *ir.Type, allowed func(*ir.Type) bool) *ir.Type {
	if t == nil || !allowed(t) {
		damaged("%s is the wrong kind of type for its place", t)
	}
	return t
}

func isFunc(t *ir.Type) bool { return t.Kind == ir.KindFunc }

// pointerTo returns the type of an address in this module.
func (r *moduleReader) pointerTo(t *ir.Type, space ir.Space) *ir.Type {
	if !r.module.TypedPointers {
		t = nil
	}
	return r.module.Types.PointerTo(t, space)
}

// gepType returns the type of a getelementptr, and checks its indices on the way.
func (r *moduleReader) gepType(elem *ir.Type, args []*ir.Value) *ir.Type {
	shape := args[0].Type
	base := shape.Scalar()
	if !base.IsPointer() {
		damaged("a getelementptr starts from a %s", shape)
	}
	for i, index := range args[1:] {
		if index.Type.IsVector() {
			shape = index.Type
		}
		if i == 0 {
			continue
		}
		field := uint64(0)
		if elem.Kind == ir.KindStruct {
			known := index.Uniform()
			if known == nil {
				damaged("a getelementptr picks a struct's field by something other than a number")
			}
			field = known.Imm
		}
		if elem = elem.Member(field); elem == nil {
			damaged("a getelementptr picks a member that does not exist")
		}
	}
	if base.Elem != nil {
		base = r.module.Types.PointerTo(elem, base.Space)
	}
	return r.module.Types.Like(shape, base)
}
