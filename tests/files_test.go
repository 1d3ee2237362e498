package tests

import (
	"flag"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

var files = flag.String("files", "testdata/*.ll", "the pattern of the modules that BenchmarkFiles and BenchmarkHosts translate")

// chosenFiles yields the path and the content of each file that -files names.
func chosenFiles(b *testing.B) iter.Seq2[string, []byte] {
	paths, err := filepath.Glob(*files)
	if err != nil || len(paths) == 0 {
		b.Fatalf("no file matches %q (%v)", *files, err)
	}
	return func(yield func(string, []byte) bool) {
		for _, path := range paths {
			input, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			if !yield(path, input) {
				return
			}
		}
	}
}

// BenchmarkFiles translates real modules, each to the other language. Like the command, it does not collect while it works.
func BenchmarkFiles(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	for path, input := range chosenFiles(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			runtime.GC()
			b.SetBytes(int64(len(input)))
			for b.ReportAllocs(); b.Loop(); {
				if spirvmodule.IsBinary(input) {
					toLLVM(b, input, translator.LLVMOptions{})
				} else {
					toSPIRV(b, input, translator.SPIRVOptions{Extensions: []string{"+all"}, DebugInfo: translator.DebugShader200})
				}
			}
		})
	}
}
