package spvinfo

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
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
	return testtool.Run(t, []byte(edited), "spirv-as", "--target-env", "spv1.0", "-o", "-", "-")
}

func sample(t *testing.T, edits ...string) *Module {
	t.Helper()
	m, err := Read(assemble(t, edits...))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKernels(t *testing.T) {
	m := sample(t)
	for name, want := range map[string]string{
		"scale": "kernel void scale(global float *data, int)",
		"kinds": "kernel void kinds(struct record, global const uint *, local char *, uchar, write_only image2d_array_t, sampler_t)",
	} {
		if k, err := m.Kernel(name); err != nil || k.String() != want {
			t.Errorf("got %v, %v\nwant %s", k, err, want)
		}
	}
	kinds := m.Kernels[1]
	if record := kinds.Params[0]; record.Kind != Value || record.Type.Size != 32 || record.Type.Fields[1].Offset != 16 {
		t.Errorf("the struct is %+v", record.Type)
	}
	if !slices.Equal(kinds.LocalSize, []int{4, 2, 1}) {
		t.Errorf("LocalSize = %v", kinds.LocalSize)
	}
	for _, name := range []string{"", "other"} {
		if _, err := m.Kernel(name); err == nil || !strings.Contains(err.Error(), "scale, kinds") {
			t.Errorf("Kernel(%q): error = %v, want the list of kernels", name, err)
		}
	}
}

func TestPointeesThatTheModuleLost(t *testing.T) {
	for source, size := range map[string]int{"record*": 32, "struct record*": 32, "struct other*": 0, "other*": 0, "void*": 0} {
		if got := sample(t, "uint*", source).Kernels[1].Params[1].Type; got.Size != size {
			t.Errorf("%s points to %s of %d bytes, want %d", source, got.Name, got.Size, size)
		}
	}
}

func TestDiffSeesThroughWidenedConditions(t *testing.T) {
	choose := func(condition string) *Module {
		return sample(t, "%three =", "%bool = OpTypeBool\n%zero = OpConstantNull %long\n%three =", "OpStore %data %result",
			"%c = OpIsNan %bool %x\n%wide_c = OpSelect %long %c %three %zero\n%again = "+condition+
				"\n%chosen = OpSelect %float %again %x %two\nOpStore %data %chosen")
	}
	plain := choose("OpCopyObject %bool %c")
	for condition, same := range map[string]bool{
		"OpINotEqual %bool %wide_c %zero": true, "OpINotEqual %bool %wide_c %three": false, "OpSLessThan %bool %wide_c %zero": false,
	} {
		if diff := Diff(plain, choose(condition)); (diff == "") != same {
			t.Errorf("%s: diff = %q", condition, diff)
		}
	}
}

func TestUsers(t *testing.T) {
	m := sample(t)
	for _, c := range []struct {
		got  []string
		want string
	}{
		{m.CapabilityUsers(spv.CapabilityFloat64), "widen"},
		{m.CapabilityUsers(spv.CapabilityImageBasic), "kinds"},
		{m.CapabilityUsers(spv.CapabilityInt64), "scale"}, // through a constant
		{m.CapabilityUsers(spv.CapabilityPipes), ""},
		{m.ExtensionUsers("SPV_KHR_expect_assume"), "scale"},
	} {
		if got := strings.Join(c.got, " "); got != c.want {
			t.Errorf("users = %q, want %q", got, c.want)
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
		if diff := Diff(before, sample(t, edits...)); diff != "" {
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
		if diff := Diff(before, sample(t, c.old, c.new)); !strings.Contains(diff, c.want) {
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
	m, err := Read(data)
	if err != nil {
		return false
	}
	m.CapabilityUsers(spv.CapabilityInt64Atomics)
	if diff := Diff(m, m); diff != "" {
		t.Errorf("a module differs from itself:\n%s", diff)
	}
	return true
}
