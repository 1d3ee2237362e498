package cmdline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlagsFirst(t *testing.T) {
	takesValue := func(name string) bool { return name == "o" }
	for given, want := range map[string]string{
		"in -o out":     "-o out -- in",
		"in --o=out -r": "--o=out -r -- in",
		"-r - -o -":     "-r -o - -- -",
		"-o -r in":      "-o -r -- in",
		"-r -- -o":      "-r -- -o",
		"in -o":         "-o",
	} {
		if got := strings.Join(FlagsFirst(strings.Fields(given), takesValue), " "); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestReadInputKeepsToItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{path, Standard} {
		told := 0
		expect := func(size int) { told += size }
		if data, err := ReadInput(name, strings.NewReader("12345"), 5, expect); string(data) != "12345" || told != 5 || err != nil {
			t.Errorf("%s at the limit: %q, of size %d, %v", name, data, told, err)
		}
		if _, err := ReadInput(name, strings.NewReader("12345"), 4, expect); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s past the limit: %v", name, err)
		}
	}
}

func TestWriteOutputFollowsLinksAndLeavesNothingElse(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	if err := os.Symlink(file, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	for _, path := range []string{file, file, link} {
		if err := WriteOutput(path, nil, []byte(path)); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(file); string(data) != path {
			t.Errorf("after writing to %s the file holds %q", path, data)
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
	missing := filepath.Join(folder, "no", "file")
	if err := WriteOutput(missing, nil, nil); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+missing+": ") {
		t.Errorf("got %v", err)
	}
}
