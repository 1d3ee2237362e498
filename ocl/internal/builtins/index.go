package builtins

import (
	"iter"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// These hold a word for each entry, which rules out most entries without a look at their rows.
var (
	initials = sync.OnceValue(func() []byte { return eachEntry(func(e entry) byte { return e.name[0] }) })
	sieves   = sync.OnceValue(func() []uint64 {
		return eachEntry(func(e entry) uint64 {
			if e.does == nil {
				return 0
			}
			return e.does.sieve()
		})
	})
)

func eachEntry[T byte | uint64](word func(entry) T) []T {
	count := 0
	for i := range families {
		count += len(families[i].rows)
	}
	words := make([]T, 0, count)
	for each := range entries() {
		words = append(words, word(each))
	}
	return words
}

// entriesLike yields the entries whose patterns may match a name.
func entriesLike(name string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		left := initials()
		for each := range entries() {
			if name != "" && (left[0] == name[0] || left[0] == '{') && mayMatch(each.name, name) && !yield(each) {
				return
			}
			left = left[1:]
		}
	}
}

// entriesFor yields the entries that have an instruction.
func entriesFor(builtin ir.Builtin) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		left, bit := sieves(), sieveBit(builtin)
		for each := range entries() {
			if left[0]&bit != 0 && each.does.has(builtin) && !yield(each) {
				return
			}
			left = left[1:]
		}
	}
}
