package ir

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// Layout gives sizes and offsets in memory by OpenCL's rules, which SPIR, PTX and AMDGPU share: a scalar or vector is
// aligned to its size rounded up to a power of two, and an integer to at most 8 bytes. It is safe for concurrent use.
type Layout struct {
	// PointerBits is the width of size_t, of handles, and of pointers outside NarrowSpaces.
	PointerBits uint32
	// NarrowSpaces have 32-bit pointers.
	NarrowSpaces []Space
	// Stated, if set, gives other alignments than OpenCL's.
	Stated *DataLayout

	known sync.Map // *Type to *aggregateLayout
}

type aggregateLayout struct {
	size, align uint64
	offsets     []uint64
}

// Bits returns the width of a scalar, vector, pointer or handle, with no padding.
func (l *Layout) Bits(t *Type) uint64 {
	switch {
	case t.Kind == KindVector:
		return t.Len * l.Bits(t.Elem)
	case t.Kind == KindPointer && slices.Contains(l.NarrowSpaces, t.Space):
		return 32
	case t.Kind == KindPointer || t.Kind == KindTarget:
		return uint64(l.PointerBits)
	}
	return uint64(t.Bits)
}

// StoreSize returns how many bytes a store of t may overwrite.
func (l *Layout) StoreSize(t *Type) uint64 {
	if t.IsAggregate() {
		return l.Size(t)
	}
	return (l.Bits(t) + 7) / 8
}

// Size returns the distance between the elements of an array of t.
func (l *Layout) Size(t *Type) uint64 {
	if isRemembered(t) {
		return l.of(t).size
	} else if t.Kind == KindArray {
		return t.Len * l.Size(t.Elem)
	}
	return AlignUp(l.StoreSize(t), l.Align(t))
}

// Align returns the natural alignment of t.
func (l *Layout) Align(t *Type) uint64 {
	if isRemembered(t) {
		return l.of(t).align
	} else if t.Kind == KindArray {
		return l.Align(t.Elem)
	}
	if l.Stated != nil {
		return cmp.Or(l.Stated.align(t, l.Bits(t)), alignOfSize(l.StoreSize(t)))
	}
	if t.Kind == KindInt {
		return min(alignOfSize(l.StoreSize(t)), widestIntegerAlign)
	}
	return alignOfSize(l.StoreSize(t))
}

const widestIntegerAlign = 8

func alignOfSize(size uint64) uint64 { return 1 << bits.Len64(max(size, 1)-1) }

// Offset returns where a member of a struct, an array or a vector starts.
func (l *Layout) Offset(t *Type, index uint64) uint64 {
	if t.Kind == KindStruct {
		return l.of(t).offsets[index]
	}
	return index * l.Size(t.Elem)
}

// FieldAt returns the last field of a struct that starts at or before offset, or -1 if it has none.
func (l *Layout) FieldAt(t *Type, offset uint64) int {
	after, _ := slices.BinarySearch(l.of(t).offsets, offset+1)
	return after - 1
}

// isRemembered reports whether t can nest so deep that its layout is worth keeping.
func isRemembered(t *Type) bool {
	return t.Kind == KindStruct || t.Kind == KindArray && t.Elem.Kind == KindArray
}

func (l *Layout) of(t *Type) *aggregateLayout {
	if known, ok := l.known.Load(t); ok {
		return known.(*aggregateLayout)
	}
	s := &aggregateLayout{align: 1, offsets: make([]uint64, len(t.Fields))}
	if t.Kind == KindArray {
		s.size, s.align = t.Len*l.Size(t.Elem), l.Align(t.Elem)
	}
	if t.Kind == KindStruct && !t.Packed && l.Stated != nil {
		s.align = l.Stated.Aggregates
	}
	for i, field := range t.Fields {
		if !t.Packed {
			align := l.Align(field)
			s.size, s.align = AlignUp(s.size, align), max(s.align, align)
		}
		s.offsets[i] = s.size
		s.size += l.Size(field)
	}
	s.size = AlignUp(s.size, s.align)
	l.known.Store(t, s)
	return s
}

// AlignUp rounds size up to a multiple of align, a power of two.
func AlignUp[N int | uint64](size, align N) N { return (size + align - 1) &^ (align - 1) }

// AlignAt returns the alignment of an address that lies offset bytes after one aligned to align.
func AlignAt(align, offset uint64) uint64 {
	either := align | offset
	return either & -either
}
