package testtool

import (
	"path/filepath"
	"runtime"
	"testing"
)

// Library builds libspirvbridge.so in a folder that goes away with the test, and returns its path. Each call links it
// anew, which takes seconds, so share one among subtests.
func Library(t testing.TB) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the C library is only for Linux")
	}
	path := filepath.Join(t.TempDir(), "libspirvbridge.so")
	Run(t, nil, "env", "CGO_ENABLED=1", "CC="+Program(t, "gcc"),
		"go", "build", "-buildmode=c-shared", "-o", path, "github.com/spirvbridge/spirvbridge/capi")
	return path
}
