package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	mainUnit = `
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func i32 @_Z5scalei(i32)
define spir_kernel void @k(ptr addrspace(1) %out) {
  %n = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 3, i32 -2)
  %r = call spir_func i32 @_Z5scalei(i32 %n)
  store i32 %r, ptr addrspace(1) %out
  ret void
}`
	libraryUnit = `
define spir_func i32 @_Z5scalei(i32 %x) {
  %r = mul i32 %x, 10
  ret i32 %r
}
define spir_func i32 @spare() {
  ret i32 0
}`
)

// withoutClang runs a command that needs no outside program.
func withoutClang(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := execute(t.Context(), append([]string{"spirvbridge"}, args...), &out, &out)
	return out.String(), err
}

func TestFilesAreLinkedAndSpecialized(t *testing.T) {
	first, second := write(t, "main.ll", []byte(mainUnit)), write(t, "library.ll", []byte(libraryUnit))
	output := filepath.Join(t.TempDir(), "linked.spv")
	for _, c := range []struct {
		args       []string
		has, lacks string
	}{
		{[]string{first}, "specialization constant 3:i32:-2\nimports scale(int), used by k\n", "exports"},
		{[]string{first, second}, "specialization constant 3:i32:-2\nexports scale(int)\nexports spare\n", "imports"},
		{[]string{first, "--library", second, "--spec-const", "3:i32:4"}, "kernel void k(", "ports"},
	} {
		if _, err := withoutClang(t, append([]string{"compile", "-o", output}, c.args...)...); err != nil {
			t.Fatal(err)
		}
		report, err := withoutClang(t, "inspect", output)
		if err != nil || !strings.Contains(report, c.has) || strings.Contains(report, c.lacks) {
			t.Errorf("%v: got %s, %v", c.args, report, err)
		}
	}
	code, err := withoutClang(t, "lower", "--target=sm_80", first, second, "--spec-const", "3:i32:777", "-o", "-")
	if err != nil || !strings.Contains(code, "7770") {
		t.Errorf("got %s, %v", code, err)
	}

	for want, args := range map[string][]string{
		`"scale(int)" is defined twice`:             {"compile", "-o", output, first, second, second},
		`"scale(int)" is not defined (used by "k")`: {"lower", "--target=sm_80", "-o", "-", first},
		"the output would replace":                  {"compile", first, "--library", second, "-o", second},
		"constant 3 is an i32, and no f":            {"compile", "-o", output, first, "--spec-const", "3:f32:1"},
		"no specialization constant 9":              {"compile", "-o", output, first, "--spec-const", "9:i32:1"},
		"is not ID:TYPE:VALUE":                      {"compile", "-o", output, first, "--spec-const", "3=1"},
		"takes one file or more":                    {"compile", "--library", second},
	} {
		_, err := withoutClang(t, args...)
		wantIn(t, fmt.Sprint(err), want)
	}
	if kept, _ := os.ReadFile(second); string(kept) != libraryUnit {
		t.Error("the library was overwritten")
	}
}

func TestRunLinksAndSpecializes(t *testing.T) {
	first, second := write(t, "main.ll", []byte(mainUnit)), write(t, "library.ll", []byte(libraryUnit))
	line := "run --global 1 --arg zeros:1 " + on(t, "Portable Computing Language")
	wantIn(t, succeed(t, line, first, second), "[-20]")
	wantIn(t, succeed(t, line, first, "--library", second, "--spec-const", "3:i32:4"), "[40]")
	_, err := spirvbridge(t, line, first)
	wantIn(t, fmt.Sprint(err), `"scale(int)" is not defined (used by "k")`)
}
