package ir

import "unsafe"

// A Slab hands out zeroed pieces of arrays that start small and grow, so that neither a small module nor a large one
// wastes much. The zero value is ready to use.
type Slab[T any] struct {
	array       []T
	used, taken int
}

// Take returns a piece with no spare capacity.
func (s *Slab[T]) Take(count int) []T {
	if s.used+count > len(s.array) {
		s.renew(count)
	}
	s.used += count
	return s.array[s.used-count : s.used : s.used]
}

func (s *Slab[T]) renew(count int) {
	const leastBytes, mostBytes = 512, 32<<10 - 8 // the allocator's largest class, less its header
	size := int(unsafe.Sizeof(s.array[0]))
	s.taken += s.used
	length := max(count, min(leastBytes+size*s.taken/2, mostBytes)/size)
	s.array, s.used = append([]T(nil), make([]T, length)...), 0
	s.array = s.array[:cap(s.array)]
}
