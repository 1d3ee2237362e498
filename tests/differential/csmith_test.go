package differential

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// csmithProgram compiles one of csmith's C programs into a module whose kernel is like those of [randomir.Module].
func csmithProgram(t *testing.T, seed uint64) []byte {
	// It takes the addresses of packed members, through which an access is misaligned and so undefined.
	generate := exec.CommandContext(t.Context(), testtool.Program(t, "csmith"), "--seed", fmt.Sprint(seed), "--no-packed-struct",
		"--no-argc", "--max-funcs", "5", "--max-block-depth", "4")
	generate.Dir = t.TempDir() // it leaves a file
	source, err := generate.Output()
	if err != nil {
		t.Fatal(err)
	}
	headers := filepath.Join(filepath.Dir(generate.Path), "../include/csmith")
	kernel, level := randomir.Kernel(seed), []string{"-O0", "-O1", "-O2", "-Os"}[seed%4]
	text := testtool.Run(t, source, "clang-22", "-target", "spir64", "-w", level, "-S", "-emit-llvm", "-ffreestanding", "-DKERNEL="+kernel,
		"-fno-finite-loops", // or a program that never ends would be undefined, and seem to
		"-Itestdata", "-I"+headers, "-x", "c", "-", "-o", "-")
	return bytes.Replace(text, []byte("spir_func void @"+kernel+"("), []byte("spir_kernel void @"+kernel+"("), 1) // which C cannot say
}

func TestCsmith(t *testing.T) {
	all := batches(5, 1, 2, 3, 4)
	for _, b := range all {
		files := map[uint64]string{}
		folder := t.TempDir()
		b.source = func(t *testing.T, seeds []uint64) []byte {
			args := []string{"-S"}
			for _, seed := range seeds {
				if files[seed] == "" {
					files[seed] = filepath.Join(folder, fmt.Sprint(seed, ".ll"))
					if err := os.WriteFile(files[seed], csmithProgram(t, seed), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				args = append(args, files[seed])
			}
			return testtool.Run(t, nil, "llvm-link-22", args...)
		}
	}
	testBatches(t, all)
}
