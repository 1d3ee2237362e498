package tests

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Each name would end a string, a line or a comment if it were written as it is. What follows would then be taken as code.
var hostileNames = []string{"a\"b\\\"INJECTED", "a\nINJECTED", "a\rINJECTED", "a*/\n.INJECTED;//", "a\xff\xfe\xc0b", "a\x1b[2J%s%n", "a\x00b", "é😀 \u2028"}

// naming uses a name wherever the output may repeat it: for people only, and with linked also where linkers look.
func naming(name string, linked bool) []byte {
	symbol, local := "plain", strings.ReplaceAll(name, "\x00", "") // LLVM allows a NUL in strings only
	if linked {
		symbol = name
	}
	return []byte(strings.NewReplacer("%NAME", "%"+quoted(local), "NAME", quoted(name), "VARIABLE", quoted(symbol+"v"), "KERNEL", quoted(symbol+"k"), "LOCAL", quoted(local+"l"), "BLOCK", quoted(local+"b")).Replace(
		"source_filename = NAME\n" + triple + `%NAME = type { i32 }
		@VARIABLE = addrspace(1) global %NAME zeroinitializer
		define internal spir_func void @LOCAL(ptr addrspace(1) %p) noinline {
		  store volatile i32 1, ptr addrspace(1) %p
		  ret void }
		define spir_kernel void @KERNEL(ptr addrspace(1) %NAME) !kernel_arg_type !{!NAME} !dbg !100 {
		BLOCK:
		  call spir_func void @LOCAL(ptr addrspace(1) %NAME), !dbg !DILocation(line: 1, scope: !100)
		  store i32 2, ptr addrspace(1) @VARIABLE
		  ret void }
		` + strings.NewReplacer(`"k.cl"`, "NAME", `"k"`, "NAME").Replace(debugUnit)))
}

func mustBeText(t *testing.T, format string, text []byte) {
	t.Helper()
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, ".\t "), []byte("INJECTED")) || bytes.ContainsAny(line, "\x00\x1b\r") {
			t.Errorf("a name has broken out in %s: %q", format, line)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for i, name := range hostileNames {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			linked := !strings.Contains(name, "\x00")
			source := naming(name, linked)
			spirv := toSPIRV(t, source, translator.SPIRVOptions{})
			testtool.Validate(t, spirv)

			text := toLLVM(t, spirv, translator.LLVMOptions{Text: true})
			mustBeText(t, "LLVM text", text)
			reread := text
			if testtool.Has(t, "opt-22") {
				reread = testtool.Run(t, text, "opt-22", "-passes=verify")
			}
			again := toSPIRV(t, reread, translator.SPIRVOptions{})
			if linked && !bytes.Contains(again, []byte(name+"k\x00")) {
				t.Error("the kernel has lost its name")
			}

			// In these two forms a string may span lines, so the proof is that they read back.
			if !bytes.Equal(toLLVM(t, toSPT(t, spirv), translator.LLVMOptions{Text: true}), text) {
				t.Error("the .spt form says something else")
			}
			assembled := irtest.Assemble(t, spirvmodule.Version16, disassemble(t, spirv))
			if !bytes.Equal(assembled[20:], spirv[20:]) { // after the header
				t.Error("the assembly says something else")
			}

			amdgpu, err := translator.ToAMDGPU(irtest.Verifying(t), source, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUText})
			if err != nil {
				amdgpu = []byte(err.Error())
			} else {
				testtool.Judge(t, amdgpu, "opt-22", "-passes=verify", "-disable-output")
			}
			mustBeText(t, "IR for AMDGPU", amdgpu)
			for _, linked := range []bool{true, false} { // PTX has no way to spell most kernels' names
				ptx, err := translator.ToPTX(irtest.Verifying(t), naming(name, linked), translator.PTXOptions{Target: "sm_80"})
				if err != nil && !linked {
					t.Error(err)
				} else if err != nil {
					ptx = []byte(err.Error())
				}
				mustBeText(t, "PTX", ptx)
			}
		})
	}
}

func TestNamesStayInsideMessages(t *testing.T) {
	for _, name := range hostileNames {
		for _, source := range []string{
			"define spir_kernel i32 @NAME() { ret i32 0 }", "define void @f() { br label %NAME }", "@NAME = global %NAME zeroinitializer",
			"declare void @f(target(NAME))", "@NAME = thread_local global i8 0", "declare void @NAME()\ndeclare void @NAME()",
		} {
			input := []byte(triple + strings.ReplaceAll(source, "NAME", quoted(name)))
			if _, err := translator.ToSPIRV(irtest.Verifying(t), input, translator.SPIRVOptions{}); succeeded(t, input, err) {
				t.Errorf("%q is accepted", input)
			}
		}
	}
	if _, err := translator.ToSPIRV(irtest.Verifying(t), naming("a\x00b", true), translator.SPIRVOptions{}); err == nil || !strings.Contains(err.Error(), "NUL") {
		t.Errorf("a NUL in a linked name gives %v", err)
	}
}
