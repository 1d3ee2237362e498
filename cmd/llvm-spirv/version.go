package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
)

// newestLLVM is the latest LLVM that we are tested with.
const newestLLVM = 23

// versionInName returns the N of a program named llvm-spirv-N, or 0.
func versionInName(program string) int {
	suffix, _ := strings.CutPrefix(filepath.Base(program), "llvm-spirv-")
	major, _, _ := strings.Cut(suffix, ".")
	version, _ := strconv.Atoi(major) // any other name asks for no version
	return version
}

// versionText has the line by which PoCL's build knows a translator for its own LLVM.
func versionText(llvm int) string {
	ours := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		ours = cmp.Or(build.Main.Version, ours)
	}
	return fmt.Sprintf("llvm-spirv (spirvbridge) %s\n  LLVM version %d\n", ours, cmp.Or(llvm, newestLLVM))
}
