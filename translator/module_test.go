package translator

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func got[T any](result T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, kind ErrorKind, parts ...string) {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != kind || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("error = %#v, want one of kind %d with %q", err, kind, parts)
	}
}

// assemble builds a file of testdata, after replacing old and new strings in pairs.
func assemble(t testing.TB, name string, edits ...string) []byte {
	t.Helper()
	source := strings.NewReplacer(edits...).Replace(string(got(os.ReadFile("testdata/" + name))(t)))
	return irtest.Assemble(t, spv.Version12, source)
}

func loaded[Input string | []byte](t testing.TB, name string, input Input) *Module {
	t.Helper()
	return got(Load(irtest.Verifying(t), []byte(input), LoadOptions{Name: name}))(t)
}

const twoKernels = `
@table = addrspace(1) global i32 7
declare spir_func i32 @_Z5scalei(i32)
define spir_func i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
define spir_kernel void @first(ptr addrspace(1) %out, i32 %n) !work_group_size_hint !0 !intel_reqd_sub_group_size !1 !vec_type_hint !2 {
  %y = call spir_func i32 @twice(i32 %n)
  store i32 %y, ptr addrspace(1) %out
  ret void
}
define spir_kernel void @second(ptr addrspace(1) %out) {
  %y = call spir_func i32 @_Z5scalei(i32 1)
  store i32 %y, ptr addrspace(1) %out
  ret void
}
!0 = !{i32 8, i32 1, i32 1}
!1 = !{i32 16}
!2 = !{<4 x float> undef, i32 0}
`

func TestKernels(t *testing.T) {
	m := loaded(t, "", assemble(t, "kinds.spvasm"))
	for name, want := range map[string]string{
		"scale": "kernel void scale(global float *data, int)",
		"kinds": "kernel void kinds(struct record, global const uint *, local char *, uchar, write_only image2d_array_t, sampler_t)",
	} {
		if k := got(m.Kernel(name))(t); k.String() != want {
			t.Errorf("got %v\nwant %s", k, want)
		}
	}
	kinds := m.Kernels()[1]
	if record := kinds.Params[0]; record.Kind != ParamValue || record.Type.Size != 32 || record.Type.Fields[1].Offset != 16 {
		t.Errorf("the struct is %+v", record.Type)
	}
	if buffer := kinds.Params[1]; buffer.TypeName != "uint*" || !slices.Equal(buffer.Qualifiers, []string{"const"}) || buffer.Access != "" {
		t.Errorf("the buffer is %#v", buffer)
	}
	if !slices.Equal(kinds.LocalSize, []int{4, 2, 1}) {
		t.Errorf("LocalSize = %v", kinds.LocalSize)
	}
	for _, name := range []string{"", "other"} {
		wantError(t, errorOf(m.Kernel(name)), BadOption, "scale, kinds")
	}
}

func TestPointeesThatTheModuleLost(t *testing.T) {
	for source, size := range map[string]int{"record*": 32, "struct record*": 32, "struct other*": 0, "other*": 0, "void*": 0} {
		if got := loaded(t, "", assemble(t, "kinds.spvasm", "uint*", source)).Kernels()[1].Params[1].Type; got.Size != size {
			t.Errorf("%s points to %s of %d bytes, want %d", source, got.Name, got.Size, size)
		}
	}
}

func TestRequirements(t *testing.T) {
	r := got(loaded(t, "", assemble(t, "kinds.spvasm")).Requirements(t.Context(), SPIRVOptions{}))(t)
	if r.Version != spv.Version12 || !slices.Contains(r.Capabilities, spv.CapabilityFloat64) || !slices.Equal(r.Extensions, []string{"SPV_KHR_expect_assume"}) {
		t.Errorf("it declares %v, %v and %v", r.Version, r.Capabilities, r.Extensions)
	}
	for _, c := range []struct {
		got  []string
		want string
	}{
		{r.CapabilityUsers(spv.CapabilityFloat64), "widen"},
		{r.CapabilityUsers(spv.CapabilityImageBasic), "kinds"},
		{r.CapabilityUsers(spv.CapabilityInt64), "scale"}, // through a constant
		{r.CapabilityUsers(spv.CapabilityPipes), ""},
		{r.ExtensionUsers("SPV_KHR_expect_assume"), "scale"},
	} {
		if got := strings.Join(c.got, " "); got != c.want {
			t.Errorf("users = %q, want %q", got, c.want)
		}
	}
}

func TestSymbols(t *testing.T) {
	m := loaded(t, "two.ll", twoKernels)
	if imports := m.Imports(); len(imports) != 1 || imports[0].String() != "scale(int)" || imports[0].UsedBy != "second" {
		t.Errorf("imports = %#v", imports)
	}
	if want := []Symbol{{Name: "table", Variable: true}, {Name: "twice"}, {Name: "first"}, {Name: "second"}}; !slices.Equal(m.Exports(), want) {
		t.Errorf("exports = %v", m.Exports())
	}
	if k := m.Kernels()[0]; !slices.Equal(k.LocalSizeHint, []int{8, 1, 1}) || k.SubgroupSize != 16 || k.VectorHint != "float4" {
		t.Errorf("the kernel is %#v", k)
	}
	kept := got(m.Keep(t.Context(), "first"))(t)
	if want := []Symbol{{Name: "twice"}, {Name: "first"}}; !slices.Equal(kept.Exports(), want) || len(kept.Imports()) > 0 || len(m.Kernels()) != 2 {
		t.Errorf("one kernel leaves %v and %v", kept.Exports(), kept.Imports())
	}
	wantError(t, errorOf(m.Keep(t.Context(), "third")), BadOption, `"third"`, "first, second")
}

func TestAModuleIsWrittenAlikeEachTime(t *testing.T) {
	input := []byte(twoKernels)
	want := got(ToSPIRV(t.Context(), input, SPIRVOptions{}))(t)
	m := loaded(t, "", input)
	clear(input)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if written, err := m.ToSPIRV(t.Context(), SPIRVOptions{}); err != nil || !bytes.Equal(written, want) {
				t.Errorf("it differs from the short way: %v", err)
			}
			if _, err := m.ToLLVM(t.Context(), LLVMOptions{LLVMVersion: 14}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestLoadChecksEveryWord(t *testing.T) {
	intact := got(ToSPIRV(t.Context(), []byte(twoKernels), SPIRVOptions{KernelArgTypes: true}))(t)
	wantError(t, errorOf(Load(t.Context(), intact[:len(intact)-4], LoadOptions{})), Invalid)
	wantError(t, errorOf(Load(t.Context(), nil, LoadOptions{})), Invalid, "empty")
	for offset := 4 * spv.HeaderWords; offset < len(intact); offset += 4 {
		for _, flip := range []byte{1, 2, 8, 32} {
			damaged := slices.Clone(intact)
			damaged[offset] ^= flip
			_, err := Load(t.Context(), damaged, LoadOptions{})
			if failure, _ := errors.AsType[*Error](err); failure != nil && failure.Kind == Internal {
				t.Errorf("byte %d ^ %d: %v", offset, flip, err)
			}
			if r, err := DeclaredRequirements(damaged); err == nil {
				r.CapabilityUsers(spv.CapabilityInt64Atomics)
			}
		}
	}
}
