package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/version"
)

// newestLLVM is the latest LLVM that we are tested with.
const newestLLVM = 23

// versionInName returns the N of a program named llvm-spirv-N, or 0.
func versionInName(program string) int {
	suffix, _ := strings.CutPrefix(filepath.Base(program), "llvm-spirv-")
	major, _, _ := strings.Cut(suffix, ".")
	number, _ := strconv.Atoi(major) // any other name asks for no version
	return number
}

// versionText has the line by which PoCL's build knows a translator for its own LLVM.
func versionText(llvm int) string {
	return fmt.Sprintf("llvm-spirv (spirvbridge) %s\n  LLVM version %d\n", version.String(), cmp.Or(llvm, newestLLVM))
}
