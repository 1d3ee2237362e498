package clang

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestNamesAndFlagsStayText(t *testing.T) {
	program := testtool.Program(t, "clang-22")
	t.Chdir(t.TempDir())
	for _, name := range []string{"-x.cl", "@list.cl", "a b;$(c).cl"} {
		if err := os.WriteFile(name, []byte("#warning careful\nconstant char text[] = TEXT;"), 0o600); err != nil {
			t.Fatal(err)
		}
		var warnings bytes.Buffer
		bitcode, err := Compile(t.Context(), name, Options{program, []string{`-DTEXT="$HOME 'x'"`}, &warnings})
		if err != nil {
			t.Fatal(err)
		}
		if ir := testtool.Run(t, bitcode, "llvm-dis-22"); !bytes.Contains(ir, []byte(`c"$HOME 'x'\00"`)) {
			t.Errorf("%s: the macro was changed:\n%s", name, ir)
		}
		if !strings.Contains(warnings.String(), "careful") {
			t.Errorf("%s: warnings = %q", name, &warnings)
		}
	}
	if _, err := Compile(t.Context(), "-x.cl", Options{Program: program}); err == nil || !strings.Contains(err.Error(), "undeclared identifier 'TEXT'") {
		t.Errorf("error = %v, want clang's message", err)
	}
}

func TestFind(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	t.Setenv("SPIRVBRIDGE_CLANG", "")
	if _, err := Find(""); err == nil || !strings.Contains(err.Error(), "install the clang package") {
		t.Errorf("with no clang, error = %v", err)
	}
	for _, name := range []string{"clang-15", "clang-19", "clang"} { // each is preferred to those before it
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
		if path, err := Find(""); filepath.Base(path) != name {
			t.Errorf("Find = %q, %v; want %s", path, err, name)
		}
	}
	t.Setenv("SPIRVBRIDGE_CLANG", "clang-15")
	if path, err := Find(""); filepath.Base(path) != "clang-15" {
		t.Errorf("Find = %q, %v; want the variable's", path, err)
	}
}
