package tests

import (
	"errors"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A library cannot know its caller's flags. It says what is missing as data, and cmd/internal/advice words it.
func TestOnlyCommandsNameFlags(t *testing.T) {
	flag := regexp.MustCompile(`\w+ (--[a-z]|-r\b)`)
	othersFlags := regexp.MustCompile(`(spirv-opt|clang) -`)
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if name := filepath.Base(path); err == nil && entry.IsDir() && (name == "cmd" || name == "tests" || name == "testing" || name == "examples") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING && flag.MatchString(text) && !othersFlags.MatchString(text) {
				t.Errorf("%s names a flag in %s", path, text)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestErrorsSayWhatIsMissing(t *testing.T) {
	kernel := func(body string) []byte {
		return []byte(triple + `declare spir_func float @_Z3sinf(float)
			declare spir_func i32 @__spirv_SDotKHR(<4 x i8>, <4 x i8>)
			declare void @llvm.mystery()
			define spir_kernel void @k(ptr addrspace(1) %p, <4 x i8> %v, float %x) {` + body + "\nret void }")
	}
	ctx, nowhere := irtest.Verifying(t), t.TempDir()
	check := func(kind translator.ErrorKind, want translator.Missing) func([]byte, error) {
		return func(_ []byte, err error) {
			t.Helper()
			if failure, ok := errors.AsType[*translator.Error](err); !ok || failure.Kind != kind || failure.Missing != want {
				t.Errorf("got %#v, want %+v", err, want)
			}
		}
	}
	check(translator.Unsupported, translator.Missing{Extension: "SPV_KHR_integer_dot_product", Version: spv.Version16})(translator.ToSPIRV(ctx,
		kernel("%d = call spir_func i32 @__spirv_SDotKHR(<4 x i8> %v, <4 x i8> %v)"), translator.SPIRVOptions{MaxVersion: spv.Version15}))
	check(translator.Unsupported, translator.Missing{Setting: translator.SettingUnknownIntrinsics})(translator.ToSPIRV(ctx,
		kernel("call void @llvm.mystery()"), translator.SPIRVOptions{}))
	sine := kernel("%y = call spir_func float @_Z3sinf(float %x)\nstore float %y, ptr addrspace(1) %p")
	check(translator.Invalid, translator.Missing{Setting: translator.SettingFromLLVM})(translator.ToLLVM(ctx, sine, translator.LLVMOptions{}))
	check(translator.MissingTool, translator.Missing{Tool: translator.ToolLibdevice})(translator.ToPTX(ctx,
		sine, translator.PTXOptions{Target: "sm_80", Libdevice: filepath.Join(nowhere, "libdevice.bc")}))
	check(translator.MissingTool, translator.Missing{Tool: translator.ToolClang})(translator.ToAMDGPU(ctx,
		sine, translator.AMDGPUOptions{Target: "gfx90a", Clang: filepath.Join(nowhere, "clang")}))
	clang := filepath.Join(nowhere, "clang-21") // its name tells its version, so it is not run before the libraries are found
	if err := os.WriteFile(clang, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	check(translator.MissingTool, translator.Missing{Tool: translator.ToolROCm})(translator.ToAMDGPU(ctx,
		sine, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUAssembly, Clang: clang, ROCmPath: nowhere}))
}
