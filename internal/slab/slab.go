// Package slab makes many small slices in few allocations.
package slab

import (
	"slices"
	"unsafe"
)

// A Slab hands out zeroed pieces of arrays that start small and grow, so that neither a small module nor a large one
// wastes much. The zero value is ready to use.
type Slab[T any] struct {
	array       []T
	used, taken int
}

const (
	leastBytes = 256
	mostBytes  = 32<<10 - 8 // the allocator's largest class, less its header
)

// Take returns a piece with no spare capacity.
func (s *Slab[T]) Take(count int) []T {
	if s.used+count > len(s.array) {
		return s.takeAnew(count)
	}
	s.used += count
	return s.array[s.used-count : s.used : s.used]
}

func (s *Slab[T]) takeAnew(count int) []T {
	size := int(unsafe.Sizeof(s.array[0]))
	if count*size > mostBytes/4 { // it would waste the rest of the array
		return make([]T, count)
	}
	s.taken += s.used
	s.array = slices.Grow([]T(nil), max(count, min(leastBytes+size*s.taken/2, mostBytes)/size))
	s.array, s.used = s.array[:cap(s.array)], count
	return s.array[:count:count]
}

// Clone returns a piece that holds a copy of a list, and nil for an empty one.
func (s *Slab[T]) Clone(list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return append(s.Take(len(list))[:0], list...)
}
