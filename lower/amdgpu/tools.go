package amdgpu

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/clang"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
)

// oldestClang is the first whose square roots are as accurate as OpenCL asks.
const oldestClang = 18

// Tools say where the outside programs and libraries are. What is empty is looked for.
type Tools struct {
	Clang    string // as for [clang.Find]
	ROCmPath string // the prefix of the device libraries
}

// compiler is an installed clang.
type compiler struct {
	path    string
	version int
}

// Assembly has clang compile the module to AMDGPU's assembly language.
func (l *Lowered) Assembly(ctx context.Context, tools Tools) ([]byte, error) {
	c, err := tools.findClang(ctx)
	if err != nil {
		return nil, err
	}
	return l.compile(ctx, c, tools, "-S")
}

// CodeObject has clang compile the module, and lld link it. Left to call lld itself, clang would take two processes.
func (l *Lowered) CodeObject(ctx context.Context, tools Tools) ([]byte, error) {
	c, err := tools.findClang(ctx)
	if err != nil {
		return nil, err
	}
	linker, err := c.findLinker()
	if err != nil {
		return nil, err
	}
	object, err := l.compile(ctx, c, tools, "-c")
	if err != nil {
		return nil, err
	}
	return linkObject(ctx, linker, object)
}

// linkObject gives lld the object through a pipe, which no signal can leave behind, or a file where pipes have no name.
func linkObject(ctx context.Context, linker string, object []byte) (code []byte, err error) {
	const pipe = "/dev/stdin"
	args := []string{"-shared", "--no-undefined", "--threads=1", "-o", "-"}
	if exists(pipe) {
		return clang.Run(ctx, object, nil, linker, append(args, pipe)...)
	}
	folder, err := os.MkdirTemp("", "spirvbridge-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "module.o")
	if err := os.WriteFile(path, object, 0o600); err != nil {
		return nil, err
	}
	return clang.Run(ctx, nil, nil, linker, append(args, path)...)
}

func (l *Lowered) compile(ctx context.Context, c compiler, tools Tools, stage string) ([]byte, error) {
	libraries, err := l.libraryFiles(tools.ROCmPath)
	if err != nil {
		return nil, err
	}
	input, err := bitcode.Write(ctx, l.Module, bitcode.Options{LLVMVersion: c.version})
	if err != nil {
		return nil, err
	}
	target := l.options.Target
	args := []string{"-target", triple, "-mcpu=" + target.processor, "-mcode-object-version=" + strconv.Itoa(codeObjectVersion), "-nogpulib", "-O2", "-w"}
	if target.wavefront == 64 {
		args = append(args, "-mwavefrontsize64")
	}
	if l.flushes { // the libraries' functions take their mode from the command line
		args = append(args, "-Xclang", "-fdenormal-fp-math=dynamic", "-Xclang", "-fdenormal-fp-math-f32=dynamic")
	}
	for _, library := range libraries {
		args = append(args, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)
	}
	return clang.Run(ctx, input, nil, c.path, append(args, stage, "-o", "-", "-x", "ir", "-")...)
}

// findClang turns to ROCm's own, which is on no PATH, unless another was named, or is there and is new enough.
func (t Tools) findClang(ctx context.Context) (compiler, error) {
	var c compiler
	path, err := clang.Find(t.Clang)
	if err == nil {
		c, err = newCompiler(ctx, path)
	}
	if err == nil || clang.Named(t.Clang) != "" {
		return c, err
	}
	for _, root := range rocmRoots(t.ROCmPath) {
		if own := filepath.Join(root, "llvm", "bin", "clang"); exists(own) {
			return newCompiler(ctx, own)
		}
	}
	return c, err
}

func newCompiler(ctx context.Context, path string) (c compiler, err error) {
	c.path = path
	// Where the name tells the version, that saves a process.
	version, isNamed := strings.CutPrefix(filepath.Base(c.path), "clang-")
	if c.version, err = strconv.Atoi(version); !isNamed || err != nil {
		answer, err := clang.Run(ctx, nil, nil, c.path, "-dumpversion")
		if err != nil {
			return c, err
		}
		version, _, _ = strings.Cut(strings.TrimSpace(string(answer)), ".")
		c.version, _ = strconv.Atoi(version) // what is no number is too old
	}
	if c.version < oldestClang {
		return c, fault.NoTool(fault.Clang, "%s has version %q, and %s needs clang %d or later: install one", c.path, version, targetName, oldestClang)
	}
	return c, nil
}

// findLinker prefers the lld that came with clang, though any can link a code object.
func (c compiler) findLinker() (string, error) {
	installed, err := filepath.EvalSymlinks(c.path)
	if err != nil {
		return "", err
	}
	beside := filepath.Dir(installed)
	if path, err := exec.LookPath(filepath.Join(beside, "ld.lld")); err == nil {
		return path, nil
	} else if path, found := clang.FindVersioned("ld.lld"); found {
		return path, nil
	}
	return "", fault.NoTool(fault.LLD, "found no ld.lld in %s, and neither ld.lld nor ld.lld-N on the PATH: install the package lld-%d (Debian) or lld", beside, c.version)
}
