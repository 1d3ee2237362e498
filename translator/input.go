package translator

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// MaxInputSize is the most bytes that any function takes.
const MaxInputSize = 1 << 30

func checkSize(input []byte) {
	if len(input) == 0 {
		fault.Reject("the input is empty")
	} else if len(input) > MaxInputSize {
		fault.Exceed("the input is larger than the limit of %d MiB", MaxInputSize>>20)
	}
}

func isSPIRV(input []byte) bool { return spirvmodule.Is(input) }

// fromLLVM reads bitcode or text into canonical IR.
func fromLLVM(ctx context.Context, input []byte, how reading) *ir.Module {
	checkSize(input)
	var m *ir.Module
	switch {
	case bitcode.Is(input):
		m = must(bitcode.Read(ctx, input))
	case isSPIRV(input):
		fault.NeedSetting(fault.Invalid, fault.FromSPIRV, "this is already SPIR-V")
	default:
		var err error
		if m, err = text.Parse(ctx, input); err != nil {
			rejectOtherLanguage(input)
			fault.Check(err)
		}
	}
	checkTriple(m)
	fault.Check(m.Check(ctx))
	restore := hideBuiltinNames(m, how.definedElsewhere)
	fault.Check(ocl.Canonicalize(ctx, m))
	restore()
	return m
}

func checkTriple(m *ir.Module) {
	arch, _, _ := strings.Cut(m.Triple, "-")
	arch, _, _ = strings.Cut(arch, "1.") // spirv64v1.4 and spirv1.4 name a version
	if arch != "spirv" {
		arch = strings.TrimSuffix(arch, "v")
	}
	switch arch {
	case "spir", "spir64", "spirv32", "spirv64":
	case "spir64_gen", "spir64_x86_64", "spir64_fpga": // DPC++ hands the module to a compiler for that device
	case "spirv":
		if isShader(m) {
			fault.Refuse("the module is a shader, for the target %q: only OpenCL kernels can be translated", m.Triple)
		}
		fallthrough
	case "": // written by hand, for no target in particular
		if len(m.Functions)+len(m.Globals)+len(m.Named) == 0 {
			fault.Reject("the input holds no LLVM IR")
		} else if layout := "-" + m.DataLayout; strings.Contains(layout, "-p:32:") || strings.Contains(layout, "-p0:32:") {
			m.SetTriple("spir")
		} else {
			m.SetTriple("spir64")
		}
	default:
		fault.Refuse("the module is for the target %q: compile with -target spir64, or -target spir for 32-bit pointers", m.Triple)
	}
}

// isShader tells what a module for the logical target is. Some compilers name that for kernels too.
func isShader(m *ir.Module) bool {
	return strings.Contains(m.Triple, "vulkan") ||
		slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Attributes().OfFunc().Has("hlsl.shader") })
}

// rejectOtherLanguage names what text that did not parse as LLVM IR seems to be, if it seems to be anything.
func rejectOtherLanguage(input []byte) {
	has := func(word string) bool { return bytes.Contains(input, []byte(word)) }
	switch {
	case has("target triple") || has("\ndefine ") || bytes.HasPrefix(input, []byte("define ")):
	case has("OpCapability") || has("OpMemoryModel"):
		fault.Reject("this looks like SPIR-V assembly, but does not start with an instruction")
	case bytes.HasPrefix(input, []byte("\x7fELF")):
		fault.Reject("this is an ELF object, not LLVM IR: compile with clang -target spir64 -c -emit-llvm")
	case has("kernel void") || has("__kernel") || has("get_global_id(") || has("#include") || has("#pragma OPENCL"):
		fault.Reject("this is OpenCL C: compile it with clang -target spir64 -c -emit-llvm, or with spirvbridge compile")
	}
}

// decode reads SPIR-V in any of its forms.
func decode(input []byte) *spirvmodule.Module {
	checkSize(input)
	switch {
	case spirvmodule.IsBinary(input):
		return view(input)
	case spirvmodule.IsAssembly(input):
		return must(spirvmodule.Assemble(input))
	case spirvmodule.IsText(input):
		module, err := spirvmodule.DecodeText(input)
		if err != nil {
			fault.Reject("%v", err)
		}
		return module
	case bitcode.Is(input) || bytes.Contains(input, []byte("target triple")):
		fault.NeedSetting(fault.Invalid, fault.FromLLVM, "this is LLVM IR, not SPIR-V")
	}
	rejectOtherLanguage(input)
	fault.Reject("this is not SPIR-V: word 0 is not its magic number")
	return nil
}

// view decodes a binary module for the reader, which checks its word counts and does not change it. Where the bytes are
// words as this machine has them, it spares the copy, which is a tenth of a translation's memory.
func view(input []byte) *spirvmodule.Module {
	const header = 4 * spirvmodule.HeaderWords
	if len(input) <= header || len(input)%4 != 0 || binary.NativeEndian.Uint32(input) != spirvmodule.Magic ||
		uintptr(unsafe.Pointer(&input[0]))%4 != 0 {
		return must(spirvmodule.Decode(input))
	}
	module := must(spirvmodule.Decode(input[:header]))
	module.Words = unsafe.Slice((*uint32)(unsafe.Pointer(&input[header])), (len(input)-header)/4)
	return module
}

// openSPIRV reads a module into canonical IR, with the bodies postponed where they can be.
func openSPIRV(ctx context.Context, module *spirvmodule.Module, how reading) *ir.Stream {
	how.NoShortPaths = !ir.TakesShortPaths(ctx)
	stream := must(reader.Open(module, how.Options))
	if ir.ScrutinyOf(ctx).Verify {
		passes.Verify(ctx, "read SPIR-V", must(stream.Read(ctx)), ir.Canonical())
	}
	restore := hideBuiltinNames(stream.Tables(), how.definedElsewhere)
	fault.Check(ocl.ResolveImports(ctx, stream))
	restore()
	return stream
}
