package amdgpu

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// The names that we call in ROCm's device libraries.
const (
	mathPrefix      = "__ocml_"
	kernelPrefix    = "__ockl_"
	controlPrefix   = "__oclc_"
	printfFunction  = "__printf_alloc"
	samplerFunction = "__translate_sampler_initializer"
	channelPrefix   = "get_image_channel_" // mangled
)

// libraryOf names the library that has a function, or returns "".
func libraryOf(function string) string {
	switch {
	case strings.HasPrefix(function, mathPrefix):
		return "ocml"
	case strings.HasPrefix(function, kernelPrefix) || function == printfFunction:
		return "ockl"
	case function == samplerFunction || strings.HasPrefix(function, "_Z") && strings.Contains(function, channelPrefix):
		return "opencl"
	}
	return ""
}

// libraryFiles returns what the module needs of ROCm's libraries, each file before those that it needs in turn.
func (l *Lowered) libraryFiles(rocmPath string) (files []string, err error) {
	var called []string
	for _, f := range l.Module.Functions {
		if library := libraryOf(f.Name); library != "" {
			called = append(called, library)
		}
	}
	if len(called) == 0 && !slices.ContainsFunc(l.Module.Globals, func(g *ir.Global) bool { return isReserved(g.Name) }) {
		return nil, nil
	}
	folder, err := findLibraries(rocmPath)
	if err != nil {
		return nil, err
	}
	names := []string{"opencl", "ocml", "ockl"}
	if !slices.Contains(called, "opencl") { // which is large, and calls the other two
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(called, name) })
	}
	control := func(name string, on bool) string {
		if on {
			return "oclc_" + name + "_on"
		}
		return "oclc_" + name + "_off"
	}
	target := l.options.Target
	names = append(names, "oclc_isa_version_"+strings.TrimPrefix(target.processor, "gfx"), fmt.Sprintf("oclc_abi_version_%d00", codeObjectVersion),
		control("wavefrontsize64", target.wavefront == 64), control("finite_only", false), control("unsafe_math", false))
	for _, name := range names {
		file := filepath.Join(folder, name+".bc")
		if !exists(file) {
			return nil, fault.NoTool(fault.ROCm, "%s needs %s, which is missing: install a newer rocm-device-libs and set ROCM_PATH to its prefix", target.processor, file)
		}
		files = append(files, file)
	}
	// Newer releases have dropped these two.
	for _, name := range []string{control("correctly_rounded_sqrt", !l.options.RelaxedDivideSqrt || l.options.CorrectlyRounded), control("daz_opt", false)} {
		if file := filepath.Join(folder, name+".bc"); exists(file) {
			files = append(files, file)
		}
	}
	return files, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// rocmRoots returns the installation that the caller or ROCM_PATH names, or else the usual places.
func rocmRoots(rocmPath string) []string {
	if rocmPath == "" {
		rocmPath = os.Getenv("ROCM_PATH")
	}
	if rocmPath != "" {
		return []string{rocmPath}
	} else if conda := os.Getenv("CONDA_PREFIX"); conda != "" {
		return []string{conda, "/opt/rocm", "/usr"}
	}
	return []string{"/opt/rocm", "/usr"}
}

// debianLibraries is where Debian has them under /usr.
const debianLibraries = "lib/x86_64-linux-gnu"

func findLibraries(rocmPath string) (string, error) {
	var tried []string
	for _, root := range rocmRoots(rocmPath) {
		for _, under := range [...]string{"", "lib", debianLibraries} {
			folder := filepath.Join(root, under, "amdgcn", "bitcode")
			if exists(filepath.Join(folder, "ocml.bc")) {
				return filepath.Abs(folder)
			}
			tried = append(tried, folder)
		}
	}
	return "", fault.NoTool(fault.ROCm, "found no ocml.bc, one of ROCm's device libraries, in %s: install rocm-device-libs (conda-forge or ROCm) and set ROCM_PATH to its prefix",
		strings.Join(tried, ", "))
}
