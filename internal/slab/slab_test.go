package slab

import (
	"slices"
	"testing"
)

func TestPiecesAreZeroAndApart(t *testing.T) {
	var (
		numbers Slab[int]
		pieces  [][]int
	)
	for i := range 300 {
		piece := numbers.Take(i * i % 1500)
		if len(piece) != i*i%1500 || cap(piece) != len(piece) || slices.ContainsFunc(piece, func(n int) bool { return n != 0 }) {
			t.Fatalf("piece %d is %v, with room for %d", i, piece, cap(piece))
		}
		copy(piece, slices.Repeat([]int{i + 1}, len(piece)))
		pieces = append(pieces, piece)
	}
	for i, piece := range pieces {
		if !slices.Equal(numbers.Clone(piece), slices.Repeat([]int{i + 1}, len(piece))) {
			t.Fatalf("piece %d has become %v", i, piece)
		}
	}
}
