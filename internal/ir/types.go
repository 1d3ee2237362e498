package ir

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// Types makes and interns the types of one module. It is safe for concurrent use.
type Types struct {
	Void, Label, Metadata, Token *Type
	I1, I8, I16, I32, I64        *Type
	Half, Float, Double          *Type

	pointers  [SpaceCode + 1]*Type
	vectors   [basicTypes][17]atomic.Pointer[Type] // by ID and lanes, which spares the usual ones the lock
	mutex     sync.RWMutex
	interned  map[typeKey]*Type
	all       []*Type // by ID
	anyTarget atomic.Bool
	bfloat    *Type
	anyBFloat atomic.Bool
}

// basicTypes counts those that a table starts with, but for pointers.
const basicTypes = 13

type typeKey struct {
	kind   Kind
	marked bool
	size   uint64
	elem   *Type
	rest   string
}

// NewTypes returns a table that holds only the basic types.
func NewTypes() *Types {
	ts := &Types{interned: map[typeKey]*Type{}, all: make([]*Type, 0, 64)}
	slab := make([]Type, 0, basicTypes+len(ts.pointers))
	basic := func(t Type) *Type {
		slab = append(slab, t)
		return ts.list(&slab[len(slab)-1])
	}
	integer := func(bits uint32) *Type { return basic(Type{Kind: KindInt, Bits: bits}) }
	float := func(bits uint32, brain bool) *Type { return basic(Type{Kind: KindFloat, Bits: bits, Brain: brain}) }
	ts.Void, ts.Label = basic(Type{Kind: KindVoid}), basic(Type{Kind: KindLabel})
	ts.Metadata, ts.Token = basic(Type{Kind: KindMetadata}), basic(Type{Kind: KindToken})
	ts.I1, ts.I8, ts.I16, ts.I32, ts.I64 = integer(1), integer(8), integer(16), integer(32), integer(64)
	ts.Half, ts.bfloat, ts.Float, ts.Double = float(16, false), float(16, true), float(32, false), float(64, false)
	for space := range ts.pointers {
		ts.pointers[space] = basic(Type{Kind: KindPointer, Space: Space(space)})
	}
	return ts
}

// BFloat returns the type bfloat.
func (ts *Types) BFloat() *Type {
	ts.anyBFloat.Store(true)
	return ts.bfloat
}

// HasBFloat reports whether anything has asked for [Types.BFloat].
func (ts *Types) HasBFloat() bool { return ts.anyBFloat.Load() }

// Count returns a bound on the IDs of the types made so far.
func (ts *Types) Count() int {
	ts.mutex.RLock()
	defer ts.mutex.RUnlock()
	return len(ts.all)
}

func (ts *Types) list(t *Type) *Type {
	t.ID, ts.all = int32(len(ts.all)), append(ts.all, t)
	return t
}

func (ts *Types) intern(key typeKey, model Type) *Type {
	ts.mutex.RLock()
	t := ts.interned[key]
	ts.mutex.RUnlock()
	if t != nil {
		return t
	}
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	if t = ts.interned[key]; t == nil {
		t = ts.list(new(model))
		t.Fields, t.Ints = slices.Clone(model.Fields), slices.Clone(model.Ints)
		ts.interned[key] = t
	}
	return t
}

func appendIDs(key []byte, types []*Type) []byte {
	for _, t := range types {
		key = binary.LittleEndian.AppendUint32(key, uint32(t.ID))
	}
	return key
}

// Int returns the integer type of a width.
func (ts *Types) Int(bits uint32) *Type {
	switch bits {
	case 1:
		return ts.I1
	case 8:
		return ts.I8
	case 16:
		return ts.I16
	case 32:
		return ts.I32
	case 64:
		return ts.I64
	}
	return ts.intern(typeKey{kind: KindInt, size: uint64(bits)}, Type{Kind: KindInt, Bits: bits})
}

// FloatOf returns half, float or double by width, and nil for any other width.
func (ts *Types) FloatOf(bits uint32) *Type {
	switch bits {
	case 16:
		return ts.Half
	case 32:
		return ts.Float
	case 64:
		return ts.Double
	}
	return nil
}

// Pointer returns the opaque pointer into a space.
func (ts *Types) Pointer(space Space) *Type { return ts.PointerTo(nil, space) }

// PointerTo returns a typed pointer, or the opaque one if pointee is nil.
func (ts *Types) PointerTo(pointee *Type, space Space) *Type {
	if pointee == nil && space < Space(len(ts.pointers)) {
		return ts.pointers[space]
	}
	return ts.intern(typeKey{kind: KindPointer, size: uint64(space), elem: pointee},
		Type{Kind: KindPointer, Space: space, Elem: pointee})
}

// Vector returns a vector type.
func (ts *Types) Vector(elem *Type, lanes int) *Type {
	if elem.ID >= basicTypes || uint(lanes) >= uint(len(ts.vectors[0])) {
		return ts.vector(elem, lanes)
	}
	known := &ts.vectors[elem.ID][lanes]
	if known.Load() == nil {
		known.Store(ts.vector(elem, lanes))
	}
	return known.Load()
}

func (ts *Types) vector(elem *Type, lanes int) *Type {
	return ts.intern(typeKey{kind: KindVector, size: uint64(lanes), elem: elem},
		Type{Kind: KindVector, Elem: elem, Len: uint64(lanes)})
}

// Like returns scalar, or a vector of it as long as shape if shape is a vector.
func (ts *Types) Like(shape, scalar *Type) *Type {
	if shape.IsVector() {
		return ts.Vector(scalar, shape.Lanes())
	}
	return scalar
}

// Array returns an array type.
func (ts *Types) Array(elem *Type, length uint64) *Type {
	return ts.intern(typeKey{kind: KindArray, size: length, elem: elem}, Type{Kind: KindArray, Elem: elem, Len: length})
}

// Struct returns a literal struct type.
func (ts *Types) Struct(packed bool, fields ...*Type) *Type {
	return ts.intern(typeKey{kind: KindStruct, marked: packed, rest: string(appendIDs(make([]byte, 0, 64), fields))},
		Type{Kind: KindStruct, Packed: packed, Fields: fields})
}

// Func returns a function type.
func (ts *Types) Func(result *Type, params []*Type, variadic bool) *Type {
	key := typeKey{kind: KindFunc, marked: variadic, elem: result, rest: string(appendIDs(make([]byte, 0, 64), params))}
	return ts.intern(key, Type{Kind: KindFunc, Elem: result, Fields: params, Variadic: variadic})
}

// Target returns a target extension type.
func (ts *Types) Target(name string, params []*Type, ints []uint32) *Type {
	ts.anyTarget.Store(true)
	rest := appendIDs(make([]byte, 0, 64), params)
	for _, value := range ints {
		rest = binary.LittleEndian.AppendUint32(rest, value)
	}
	key := typeKey{kind: KindTarget, size: uint64(len(params))<<32 | uint64(len(ints)), rest: string(append(rest, name...))}
	return ts.intern(key, Type{Kind: KindTarget, Name: name, Fields: params, Ints: ints})
}

// HasTargets reports whether any target type has been made.
func (ts *Types) HasTargets() bool { return ts.anyTarget.Load() }

// NewStruct returns a new identified struct, opaque until [Type.SetBody].
func (ts *Types) NewStruct(name string) *Type {
	ts.mutex.Lock()
	defer ts.mutex.Unlock()
	return ts.list(&Type{Kind: KindStruct, Identified: true, Opaque: true, Name: name})
}

// NamedOpaque returns the one bodiless struct of this name that passes share, such as "opencl.event_t".
func (ts *Types) NamedOpaque(name string) *Type {
	return ts.intern(typeKey{kind: KindStruct, size: 1, rest: name}, Type{Kind: KindStruct, Identified: true, Opaque: true, Name: name})
}

// SetBody completes an identified struct, before other goroutines can see it, and returns it.
func (t *Type) SetBody(packed bool, fields ...*Type) *Type {
	t.Opaque, t.Packed, t.Fields = false, packed, fields
	return t
}
