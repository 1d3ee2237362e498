//go:build unix

package cmdline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// wantFile fails unless a file has this text, and its folder this many entries.
func wantFile(t *testing.T, path, text string, entries int) {
	t.Helper()
	data, _ := os.ReadFile(path)
	found, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != text || len(found) != entries {
		t.Errorf("the file holds %.40q, want %q; its folder holds %v, want %d entries", data, text, found, entries)
	}
}

func TestAFailedWriteKeepsTheFileBehindLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	// The link "short" leads into "real/deep", so its ".." is "real".
	check(t, os.MkdirAll("real/deep", 0o777), os.Symlink("real/deep", "short"), os.Symlink("../file", "real/deep/link"),
		os.Symlink("short/link", "outer"), WriteOutput("outer", nil, []byte("old")))
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1, Max: usual.Max}))
	err := WriteOutput("outer", nil, []byte("new"))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if !errors.Is(err, syscall.EFBIG) {
		t.Errorf("got %v", err)
	}
	wantFile(t, "real/file", "old", 2)

	check(t, os.Symlink("ring", "ring"))
	if WriteOutput("ring", nil, nil) == nil {
		t.Error("a link to itself was written")
	}
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "out")
	for _, mode := range []fs.FileMode{0o664, 0o600, 0o755} {
		check(t, os.WriteFile(path, nil, 0o600), os.Chmod(path, mode), WriteOutput(path, nil, []byte("new")))
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode() != mode {
			t.Errorf("%v became %v", mode, info.Mode())
		}
	}
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	for _, flag := range []int{0, os.O_APPEND} {
		path := filepath.Join(t.TempDir(), "log")
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
		check(t, err)
		_, err = log.WriteString("before ")
		check(t, err, WriteOutput(fmt.Sprint("/dev/fd/", log.Fd()), nil, []byte("ours")))
		check(t, writeAndClose(log, pieces{[]byte(" af"), []byte("ter")}))
		wantFile(t, path, "before ours after", 1)
	}
}

// TestSignalsWaitForTheCleanUp runs itself as a child, which signals itself while it has a temporary file.
func TestSignalsWaitForTheCleanUp(t *testing.T) {
	const variable = "SPIRVBRIDGE_TEST_GUARD"
	guards := map[string]func(context.Context, func(context.Context) error) error{"long": Interruptibly, "brief": briefly}
	if guard := guards[os.Getenv(variable)]; guard != nil {
		check(t, guard(t.Context(), func(ctx context.Context) error {
			check(t, os.WriteFile("temporary", nil, 0o600), syscall.Kill(os.Getpid(), syscall.SIGTERM))
			select {
			case <-ctx.Done():
			case <-time.After(100 * time.Millisecond):
			}
			return os.Rename("temporary", "done")
		}))
		if os.Getenv(variable) == "brief" { // afterwards signals count again
			check(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
			time.Sleep(10 * time.Second)
		}
		return
	}
	self, err := os.Executable()
	check(t, err)
	for name := range guards {
		child := exec.Command(self, "-test.run=^"+t.Name()+"$")
		child.Dir, child.Env = t.TempDir(), append(os.Environ(), variable+"="+name)
		if err := child.Run(); fmt.Sprint(err) != "signal: terminated" {
			t.Errorf("%s: the child ended with %v", name, err)
		}
		_, err := os.Stat(filepath.Join(child.Dir, "done"))
		check(t, err)
	}
}
