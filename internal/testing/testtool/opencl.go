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
