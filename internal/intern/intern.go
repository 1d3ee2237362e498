// Package intern finds what a list holds already. Unlike a map it keeps no keys of its own, hashes nothing twice, and
// gives the collector no pointers to follow.
package intern

import (
	"hash/maphash"
	"math/bits"
	"unsafe"
)

// seed is random, so that no input can make hashes collide.
var seed = maphash.MakeSeed()

// Hash returns the hash of a string.
func Hash(text string) uint64 { return maphash.String(seed, text) }

// HashOf returns the hash of a list of numbers.
func HashOf[T ~uint8 | ~uint32 | ~uint64](list []T) uint64 {
	return maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*int(unsafe.Sizeof(T(0)))))
}

var mixSeeds = [2]uint64{Hash("0"), Hash("1")}

// Mix returns the hash of two numbers, either of which may be a hash.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^mixSeeds[0], b^mixSeeds[1])
	return high ^ low
}

// An Index finds places in a list by the hashes of what is there. The zero value is empty.
type Index struct {
	slots []slot
	count int
}

type slot struct {
	hash  uint32
	place uint32 // plus one
}

const leastSlots = 64

// Place returns the place, among those noted with this hash, for which equal holds. If there is none, it notes next;
// otherwise it only reads x.
func (x *Index) Place(wideHash uint64, next int, equal func(place int) bool) (place int, isNew bool) {
	if x.slots == nil {
		x.slots = make([]slot, leastSlots)
	}
	hash, mask := uint32(wideHash^wideHash>>32), uint32(len(x.slots)-1)
	at := hash & mask
	for ; x.slots[at].place != 0; at = (at + 1) & mask {
		if known := x.slots[at]; known.hash == hash && equal(int(known.place-1)) {
			return int(known.place - 1), false
		}
	}
	x.slots[at] = slot{hash, uint32(next) + 1}
	x.count++
	if 2*x.count > len(x.slots) {
		x.grow()
	}
	return next, true
}

func (x *Index) grow() {
	old := x.slots
	x.slots = make([]slot, 2*len(old))
	mask := uint32(len(x.slots) - 1)
	for _, each := range old {
		if each.place != 0 {
			at := each.hash & mask
			for x.slots[at].place != 0 {
				at = (at + 1) & mask
			}
			x.slots[at] = each
		}
	}
}

// Clear empties x. It keeps the room, unless clearing that would cost far more than filling it did.
func (x *Index) Clear() {
	if len(x.slots) > 4*leastSlots+16*x.count {
		x.slots = x.slots[:leastSlots]
	}
	clear(x.slots)
	x.count = 0
}

// Strings lists distinct strings in the order of their first use. The zero value is empty.
type Strings struct {
	List  []string
	index Index
}

// Add returns the place of a string in the list.
func (s *Strings) Add(text string) (place int, isNew bool) {
	place, isNew = s.index.Place(Hash(text), len(s.List), func(place int) bool { return s.List[place] == text })
	if isNew {
		s.List = Append(s.List, text)
	}
	return place, isNew
}

// Append is append for a list that may get long. It doubles a full one, where append would grow it by quarters, and
// leave five times its size in garbage.
func Append[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(make([]T, 0, 2*len(list)+8), list...)
	}
	return append(list, item)
}
