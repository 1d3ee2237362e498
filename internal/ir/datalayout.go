package ir

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// DataLayout is what one of LLVM's data layout strings says of sizes and alignments, in bytes.
type DataLayout struct {
	BigEndian bool
	// Aggregates is the least alignment of a struct that is not packed.
	Aggregates uint64
	rules      []layoutRule // the last one for a key holds
}

type layoutRule struct {
	letter byte   // i, f, v or p
	key    uint64 // a width in bits, or an address space
	align  uint64
	// A pointer has these bits, of which address arithmetic uses indexBits.
	bits, indexBits uint64
}

// StatedLayout returns the layout that the module's data layout describes: its Layout, if that is the same or none is stated.
func (m *Module) StatedLayout() *Layout {
	if m.DataLayout == "" {
		return m.Layout
	}
	stated := parseDataLayout(m.DataLayout, m.Layout.PointerBits)
	if stated.isOpenCLs(m.Layout.PointerBits) {
		return m.Layout
	}
	return &Layout{PointerBits: m.Layout.PointerBits, Stated: stated}
}

// Displaced returns a type of the module, if there is one, whose size or members' offsets another layout changes.
func (m *Module) Displaced(other *Layout) *Type {
	own := m.StatedLayout()
	if own.Stated == nil && other.Stated == nil {
		return nil
	}
	for _, t := range m.Types.all {
		if (t.IsAggregate() && !t.Opaque || t.IsVector() || t.IsInt() || t.IsFloat()) && !own.Agrees(other, t) {
			return t
		}
	}
	return nil
}

// Agrees reports whether two layouts give t one size, and the fields of a struct the same offsets.
func (l *Layout) Agrees(other *Layout, t *Type) bool {
	return l.Size(t) == other.Size(t) && (t.Kind != KindStruct || slices.Equal(l.of(t).offsets, other.of(t).offsets))
}

// parseDataLayout reads a data layout. Pointers have the target's width unless it gives another, since inputs that leave
// that out mean it so.
func parseDataLayout(text string, pointerBits uint32) *DataLayout {
	width := uint64(pointerBits)
	d := &DataLayout{Aggregates: 1, rules: []layoutRule{{letter: 'p', align: width / 8, bits: width, indexBits: width}}}
	for part := range strings.SplitSeq("i8:8-i16:16-i32:32-i64:32-"+text, "-") {
		switch {
		case part == "E" || part == "e":
			d.BigEndian = part == "E"
		case part != "" && strings.Contains("ifvpa", part[:1]):
			d.add(part)
		}
	}
	return d
}

func (d *DataLayout) add(part string) {
	var numbers []uint64
	for field := range strings.SplitSeq(strings.TrimLeft(part[1:], "ue"), ":") { // those letters flag kinds of pointers
		field, _, _ = strings.Cut(field, "(") // an address space may have a name
		number, err := strconv.ParseUint("0"+field, 10, 32)
		if err != nil {
			fault.Reject("the data layout holds %q, which is not a list of numbers", part)
		}
		numbers = append(numbers, number)
	}
	rule, alignAt := layoutRule{letter: part[0], key: numbers[0]}, 1
	if rule.letter == 'p' {
		alignAt = 2
	}
	if len(numbers) <= alignAt || numbers[alignAt]%8 != 0 || bits.OnesCount64(numbers[alignAt]) > 1 {
		fault.Reject("the data layout holds %q, which gives no alignment that is a power of two bytes", part)
	}
	rule.align = max(numbers[alignAt]/8, 1)
	switch rule.letter {
	case 'a':
		d.Aggregates = rule.align
		return
	case 'p':
		rule.bits, rule.indexBits = numbers[1], numbers[1]
		if len(numbers) > 4 {
			rule.indexBits = numbers[4]
		}
	}
	d.rules = append(d.rules, rule)
}

func (d *DataLayout) rule(letter byte, key uint64) *layoutRule {
	for i := len(d.rules) - 1; i >= 0; i-- {
		if d.rules[i].letter == letter && d.rules[i].key == key {
			return &d.rules[i]
		}
	}
	return nil
}

func (d *DataLayout) pointerRule(space Space) *layoutRule {
	if own := d.rule('p', uint64(space)); own != nil {
		return own
	}
	return d.rule('p', 0)
}

// PointersHave reports whether the pointers into a space, and offsets from them, have this many bits.
func (d *DataLayout) PointersHave(width uint32, space Space) bool {
	rule := d.pointerRule(space)
	return rule.bits == uint64(width) && rule.indexBits == rule.bits
}

// align returns the alignment of a scalar or a vector that has this many bits, or 0 if it is its size, rounded up.
func (d *DataLayout) align(t *Type, width uint64) uint64 {
	var rule *layoutRule
	switch t.Kind {
	case KindInt:
		rule = d.rule('i', d.nearestInteger(width))
	case KindFloat:
		rule = d.rule('f', width)
	case KindVector:
		rule = d.rule('v', width)
	case KindPointer, KindTarget:
		rule = d.pointerRule(t.Space)
	}
	if rule == nil {
		return 0
	}
	return rule.align
}

// nearestInteger returns the narrowest listed width that holds an integer, or else the widest.
func (d *DataLayout) nearestInteger(width uint64) (nearest uint64) {
	for _, rule := range d.rules {
		isBetter := nearest < width && rule.key > nearest || rule.key >= width && rule.key < nearest
		if rule.letter == 'i' && isBetter {
			nearest = rule.key
		}
	}
	return nearest
}

// isOpenCLs reports whether d says only what a [Layout] with pointers of this width does by itself.
func (d *DataLayout) isOpenCLs(pointerBits uint32) bool {
	for _, rule := range d.rules {
		rule = *d.rule(rule.letter, rule.key)
		align := alignOfSize((rule.key + 7) / 8)
		switch rule.letter {
		case 'i':
			align = min(align, widestIntegerAlign)
		case 'p':
			align = uint64(pointerBits / 8)
		}
		if rule.align != align || rule.letter == 'p' && !d.PointersHave(pointerBits, Space(rule.key)) {
			return false
		}
	}
	return !d.BigEndian && d.Aggregates == 1
}
