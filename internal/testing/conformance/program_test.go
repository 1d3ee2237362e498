package conformance

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

const sampleHeader = `// first line
/*!
[config]
kernel_name: k   # the default
dimensions: 2
global_size: 4 2 0

[test]
arg_in: 0 buffer char3[2] 1 2 3 \  # continued
                          -1 0x7f 300
arg_in: 1 buffer long[4] NULL
arg_out: 2 buffer half[3] repeat 1 -2 tolerance 3 ulp

[test]
kernel_name: other
dimensions: 1
!*/`

func TestParseProgram(t *testing.T) {
	p, err := parseProgram("a.cl", sampleHeader)
	if err != nil {
		t.Fatal(err)
	}
	first, second := p.tests[0], p.tests[1]
	if first.kernel != "k" || !slices.Equal(first.global, []int{4, 2}) || second.kernel != "other" || !slices.Equal(second.global, []int{4}) {
		t.Errorf("tests = %+v and %+v", first, second)
	}
	if got := first.in[0].Data; !bytes.Equal(got, []byte{1, 2, 3, 0, 0xff, 0x7f, 44, 0}) {
		t.Errorf("char3[2] = %v", got)
	}
	if local := first.in[1]; local.Kind != LocalArg || local.Size != 32 {
		t.Errorf("NULL = %+v", local)
	}
	if out := first.out[2]; !bytes.Equal(out.Data, []byte{0, 0x3c, 0, 0xc0, 0, 0x3c}) || out.tolerance != (tolerance{3, true}) {
		t.Errorf("half[3] = %+v", out)
	}
}

func TestFaultyHeaders(t *testing.T) {
	for entry, want := range map[string]string{
		"arg_in: 0 buffer int[2] 1":                "a.cl:4: arg_in: got 1 numbers, but int[2] takes 2",
		"arg_in: 0 buffer int[99999999999] random": "needs a length",
		"arg_in: 0 quad 1":                         `unknown type "quad"`,
		"arg_in: 1 int 1":                          "argument 0 is missing",
		"arg_out: 0 int 1":                         "must be a buffer or an image",
		"arg_ouput: 0 buffer int[1] 1":             "unknown key",
		"dimensions: 2":                            "do not fill 2 dimensions",
	} {
		if _, err := parseProgram("a.cl", "/*!\n[test]\nkernel_name: k\n"+entry+"\n!*/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", entry, err, want)
		}
	}
}

func TestTolerance(t *testing.T) {
	float := cltype.Float.FromFloat
	for i, c := range []struct {
		tolerance tolerance
		scalar    cltype.Scalar
		got, want uint64
		accepted  bool
	}{
		{tolerance{2, true}, cltype.Float, float(1) + 2, float(1), true},
		{tolerance{2, true}, cltype.Float, float(1) + 3, float(1), false},
		{tolerance{1, true}, cltype.Half, 0xbc01, 0xbc00, true},
		{tolerance{4, true}, cltype.Float, float(1), float(math.MaxFloat32), false},
		{tolerance{0.5, false}, cltype.Float, float(1.5), float(1), true},
		{tolerance{0.5, false}, cltype.Float, float(1.75), float(1), false},
		{tolerance{}, cltype.Float, float(math.NaN()) + 1, float(math.NaN()), true},
		{tolerance{4, true}, cltype.Float, float(1), float(math.NaN()), false},
		{tolerance{4, true}, cltype.Float, float(math.NaN()), float(1), false},
		{tolerance{4, true}, cltype.Float, float(1), float(math.Inf(1)), false},
		{tolerance{1 << 24, true}, cltype.Float, float(1), float(math.NaN()), true},
		{tolerance{1, false}, cltype.Char, 0xff, 0, true},
		{tolerance{1, false}, cltype.UChar, 0xff, 0, false},
		{tolerance{}, cltype.ULong, math.MaxUint64 - 1, math.MaxUint64, false},
	} {
		if got := c.tolerance.accepts(c.scalar, c.got, c.want, true); got != c.accepted {
			t.Errorf("case %d: accepted = %v", i, got)
		}
	}
	if inf := float(math.Inf(1)); !(tolerance{}).accepts(cltype.Float, 0, inf, false) || (tolerance{}).accepts(cltype.Float, inf, 0, false) {
		t.Error("when not strict, any number should do for an infinity, but not the other way round")
	}
}

func FuzzParseProgram(f *testing.F) {
	f.Add(sampleHeader)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parseProgram("a.cl", text); (p == nil) == (err == nil) {
			t.Errorf("got %v and %v", p, err)
		}
	})
}
