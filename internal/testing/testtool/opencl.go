package testtool

import (
	"os"
	"path/filepath"
	"testing"
)

// The platform names of the two OpenCL runtimes.
const (
	PoCLPlatform  = "Portable Computing Language"
	IntelPlatform = "Intel(R) OpenCL"
)

// UseOpenCL makes the OpenCL loader of this process offer PoCL and Intel's CPU runtime, and no other, in no set order.
func UseOpenCL(t testing.TB) {
	t.Helper()
	vendors := t.TempDir()
	for runtime, icd := range map[Prefix]string{Khronos: "pocl.icd", Intel: "intel-ocl-cpu.icd"} {
		if err := os.Symlink(runtime.Path(t, "etc/OpenCL/vendors", icd), filepath.Join(vendors, icd)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("OCL_ICD_VENDORS", vendors)
}

// A Driver is one of Debian's OpenCL drivers that take no SPIR-V, by the pattern of its library's path.
type Driver string

// The drivers.
const (
	PoCL3    Driver = "/usr/lib/*/libpocl.so.2"
	Oclgrind Driver = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
)

// Path returns the library, which as OCL_ICD_VENDORS makes the OpenCL loader offer this driver alone.
func (d Driver) Path(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob(string(d)) // the patterns are valid
	if len(found) == 0 {
		Missing(t, string(d))
	}
	return found[0]
}
