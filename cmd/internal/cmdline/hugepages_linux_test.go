package cmdline

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"unsafe"
)

// isAdvised reports whether the kernel has been asked for huge pages at an address.
func isAdvised(t *testing.T, address uintptr) bool {
	mappings, err := os.Open("/proc/self/smaps")
	check(t, err)
	defer func() { check(t, mappings.Close()) }()
	inside := false
	for lines := bufio.NewScanner(mappings); lines.Scan(); {
		var from, to uintptr
		if _, err := fmt.Sscanf(lines.Text(), "%x-%x", &from, &to); err == nil {
			inside = from <= address && address < to
		} else if inside && strings.HasPrefix(lines.Text(), "VmFlags:") {
			return strings.Contains(lines.Text(), " hg")
		}
	}
	return false
}

// The advice rests on how the runtime sizes and frees stacks, which a release of Go may change.
func TestTheHeapGrowsIntoHugePages(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("the kernel has no huge pages")
	}
	runtime.GC() // during a collection, no stack is freed
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the goroutine has ended when this one goes on
	useHugePages(0)
	block := make([]byte, advised/2)
	for _, at := range []int{len(block) / 2, len(block) - 1} {
		if !isAdvised(t, uintptr(unsafe.Pointer(&block[at]))) {
			t.Errorf("byte %d of a new block has no huge page", at)
		}
	}
}
