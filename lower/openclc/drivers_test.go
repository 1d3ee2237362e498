package openclc_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// load takes a module to the one device by a route.
func load(t *testing.T, input []byte, route host.Route) device {
	t.Helper()
	ctx, c := irtest.Verifying(t), must(must(host.Devices())[0].Open())
	t.Cleanup(func() { must(0, c.Close()) })
	spirv := must(translator.ToSPIRV(ctx, input, translator.SPIRVOptions{Extensions: []string{"+all"}}))
	return device{c, must(c.Load(ctx, spirv, host.LoadOptions{Route: route}))}
}

func TestSPIRHasNoGenericPointersAndNoAssumptions(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", testtool.PoCL3.Path(t))
	d := load(t, llvm(`declare void @llvm.assume(i1)
		define internal spir_func void @count(ANY %counter) noinline {
		%old = atomicrmw add ANY %counter, i32 1 seq_cst
		%few = icmp ult i32 %old, 100
		call void @llvm.assume(i1 %few)
		ret void }
		define spir_kernel void @k(G %p) {
		%g = addrspacecast G %p to ANY
		call spir_func void @count(ANY %g)
		ret void }`), host.RouteSPIR)
	if got := d.run("k", 4, 1, 10); got[0] != 14 {
		t.Errorf("counted to %d, want 14", got[0])
	}
}

// A process has one set of drivers, so Oclgrind gets its own.
func TestOclgrindReportsTheOriginalLine(t *testing.T) {
	oclgrind := testtool.Oclgrind.Path(t)
	module := testtool.Compile(t, "clang-22", "kernel void k(global int *data) {\n\n\n#line 40 \"shift.cl\"\ndata[0] = data[1];\n}", "-cl-std=CL1.2", "-O2", "-g")
	if os.Getenv("OCL_ICD_VENDORS") == oclgrind {
		load(t, module, host.RouteSource).run("k", 1, 1, 0)
		return
	}
	child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "OCL_ICD_VENDORS="+oclgrind)
	report, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, report)
	}
	wantIn(t, string(report), "Invalid read of size 4", "At line 40 ", "shift.cl")
}
