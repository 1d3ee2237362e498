package cltype

import (
	"math"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func TestParseAndFormat(t *testing.T) {
	for _, c := range []struct {
		scalar Scalar
		text   string
		bits   uint64
		shown  string
	}{
		{Char, "-128", 0x80, "-128"},
		{Char, "255", 0xff, "-1"},
		{UShort, "0xBEEF", 0xbeef, "48879"},
		{Long, "-9223372036854775808", 1 << 63, "-9223372036854775808"},
		{ULong, "+18446744073709551615", math.MaxUint64, "18446744073709551615"},
		{Float, "0.1", 0x3dcccccd, "0.1"},
		{Float, "16777217.0000000001", 0x4b800001, "16777218"}, // by way of a double, it would tie and round down
		{Float, "-inf", 0xff800000, "-inf"},
		{Int, "010", 10, "10"},
		{Char, "-008", 0xf8, "-8"},
		{Float, "0x10", 0x41800000, "16"},
		{Double, "1e100", 0x54b249ad2594c37d, "1e+100"},
		{Half, "0.1", 0x2e66, "0.1"},
		{Half, "2049", 0x6800, "2048"},
		{Half, "2051", 0x6802, "2052"},
		{Half, "2047.9", 0x6800, "2048"},
		{Half, "0x1p-25", 0, "0"},
		{Half, "0x1.1p-25", 1, "6e-08"},
		{Half, "-nan", 0xfe00, "nan"},
	} {
		bits, err := c.scalar.Parse(c.text)
		if shown := c.scalar.Format(bits); err != nil || bits != c.bits || shown != c.shown {
			t.Errorf("%s %s = %#x (%s), %v; want %#x (%s)", c.scalar, c.text, bits, shown, err, c.bits, c.shown)
		}
	}
	for text, scalar := range map[string]Scalar{"256": UChar, "-129": Char, "1.5": Int, "": Int, "1e39": Float, "65520": Half, "one": Double} {
		if bits, err := scalar.Parse(text); err == nil {
			t.Errorf("%s %q = %#x, want an error", scalar, text, bits)
		}
	}
}

func TestEveryHalfSurvivesText(t *testing.T) {
	for bits := range uint64(1 << 16) {
		if back, err := Half.Parse(Half.Format(bits)); (err != nil || back != bits) && !math.IsNaN(Half.ToFloat(bits)) {
			t.Fatalf("%#x is written %s, which reads as %#x, %v", bits, Half.Format(bits), back, err)
		}
	}
}

func TestLayout(t *testing.T) {
	types, layouts := ir.NewTypes(), NewLayouts(&ir.Layout{PointerBits: 64})
	for packed, want := range map[bool][]int{false: {0, 16, 20, 24, 32, 34, 48}, true: {0, 1, 5, 9, 17, 19, 21}} {
		s := layouts.Of(types.Struct(packed, types.I8, types.Vector(types.Float, 3), types.Array(types.I16, 2)))
		var offsets []int
		for offset := range s.Scalars(1) {
			offsets = append(offsets, offset)
		}
		if offsets = append(offsets, s.Size); !slices.Equal(offsets, want) {
			t.Errorf("packed=%v: offsets and size are %v, want %v", packed, offsets, want)
		}
	}
	pair := layouts.Of(types.Struct(false, types.I8, types.Vector(types.I8, 3)))
	if got := pair.Format([]byte{0xff, 9, 9, 9, 1, 2, 0xff, 9}); got != "[-1, [1, 2, -1]]" {
		t.Errorf("Format = %s", got)
	}
	if Named("float5") != nil || Named("void") != nil {
		t.Error("Named accepts a type that OpenCL C lacks")
	}
}
