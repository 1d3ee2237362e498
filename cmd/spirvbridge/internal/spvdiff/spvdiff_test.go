package spvdiff

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// assemble builds the sample module after replacing old and new strings in pairs.
func assemble(t testing.TB, edits ...string) []byte {
	t.Helper()
	source, err := os.ReadFile("testdata/scale.spvasm")
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.NewReplacer(edits...).Replace(string(source))
	if len(edits) > 0 && edited == string(source) {
		t.Fatalf("%q changes nothing", edits)
	}
	return irtest.Assemble(t, spv.Version10, edited)
}

func sample(t *testing.T, edits ...string) *index {
	t.Helper()
	m, err := read(assemble(t, edits...))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDiffSeesThroughWidenedConditions(t *testing.T) {
	choose := func(condition string) *index {
		return sample(t, "%three =", "%bool = OpTypeBool\n%zero = OpConstantNull %long\n%three =", "OpStore %data %result",
			"%c = OpIsNan %bool %x\n%wide_c = OpSelect %long %c %three %zero\n%again = "+condition+
				"\n%chosen = OpSelect %float %again %x %two\nOpStore %data %chosen")
	}
	plain := choose("OpCopyObject %bool %c")
	for condition, same := range map[string]bool{
		"OpINotEqual %bool %wide_c %zero": true, "OpINotEqual %bool %wide_c %three": false, "OpSLessThan %bool %wide_c %zero": false,
	} {
		if diff := differences(plain, choose(condition)); (diff == "") != same {
			t.Errorf("%s: diff = %q", condition, diff)
		}
	}
}

func TestDiffIgnoresForm(t *testing.T) {
	before := sample(t)
	for name, edits := range map[string][]string{
		"names and ids": {`OpName %data "data"`, `OpName %two "other"`},
		"alignment":     {"Aligned 4", ""},
		"a dead value":  {"OpStore", "%dead = OpFAdd %float %x %x\nOpStore"},
		"a dead block":  {"OpStore %data %result", "OpStore %data %result\nOpReturn\n%never = OpLabel\nOpStore %data %two"},
		"indexing by bytes": {"%at = OpInBoundsPtrAccessChain %floats %data %three",
			"%b = OpBitcast %bytes %data\n%c = OpPtrAccessChain %bytes %b %twelve\n%at = OpBitcast %floats %c"},
	} {
		if diff := differences(before, sample(t, edits...)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestDiffReportsChanges(t *testing.T) {
	before := sample(t)
	for _, c := range []struct{ old, new, want string }{
		{"%float 2", "%float 3", "float 3"},
		{"OpFMul", "OpFAdd", "FAdd.float"},
		{"OpFMul %float %x %two", "OpFMul %float %x %x", "FMul.float(v0, v0)"},
		{"fmax", "fmin", "fmin"},
		{"RTE", "RTZ", "FPRoundingMode RTZ"},
		{"%data %three", "%data %twelve", "+   v0 = Load.float(arg0 + 48)"},
		{"Aligned 4", "Volatile", "Volatile"},
		{"OpStore %data %result", "", "-   Store(arg0, "},
		{"OpExecutionMode %scale ContractionOff", "", "kernel scale:\n- mode ContractionOff\n"},
		{"OpTypeStruct %char %float3", "OpTypeStruct %char %float", "of 8 bytes"},
		{`%kinds "kinds"`, `%kinds "renamed"`, "kernel renamed:"},
	} {
		if diff := differences(before, sample(t, c.old, c.new)); !strings.Contains(diff, c.want) {
			t.Errorf("%q to %q: want %q in\n%s", c.old, c.new, c.want, diff)
		}
	}
}

// Damage each word in turn, in ways that keep most of the module readable.
func TestDamagedModules(t *testing.T) {
	intact := assemble(t)
	rejected := 0
	for offset := 4 * spv.HeaderWords; offset < len(intact); offset += 4 {
		for _, flip := range []byte{1, 2, 8, 32} {
			damaged := slices.Clone(intact)
			damaged[offset] ^= flip
			if !examine(t, damaged) {
				rejected++
			}
		}
	}
	if rejected == 0 {
		t.Error("no damage was noticed")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(assemble(f))
	f.Fuzz(func(t *testing.T, data []byte) { examine(t, data) })
}

func examine(t *testing.T, data []byte) (readable bool) {
	m, err := read(data)
	if err != nil {
		return false
	}
	if diff := differences(m, m); diff != "" {
		t.Errorf("a module differs from itself:\n%s", diff)
	}
	return true
}
