package bitcode

import (
	"bytes"
	"flag"
	"os"
	"runtime"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still choose another
		panic(err)
	}
	os.Exit(m.Run())
}

func TestWriteThenRead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		version := rapid.SampledFrom([]int{14, 15, 0}).Draw(r, "version")
		m := irtest.Module(rapid.Uint64().Draw(r, "seed"), irtest.Options{LLVMVersion: version, Debug: rapid.Bool().Draw(r, "debug")})
		back := mustRead(t, mustWrite(t, m, version))
		if difference := firstDifference(mustPrint(t, back, version), mustPrint(t, m, version)); difference != "" {
			r.Fatal(difference)
		}
	})
}

func TestBytesDoNotDependOnScheduling(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := irtest.Module(7, irtest.Options{Debug: true, Functions: 300})
	written := mustWrite(t, m, 0)
	rewritten := mustWrite(t, mustRead(t, written), 0)
	for _, cores := range []int{2, 8} {
		if runtime.GOMAXPROCS(cores); m.Workers() != cores {
			t.Fatalf("the module is too small for %d workers", cores)
		}
		if !bytes.Equal(mustWrite(t, m, 0), written) {
			t.Errorf("writing on %d cores gives other bytes", cores)
		}
		if !bytes.Equal(mustWrite(t, mustRead(t, written), 0), rewritten) {
			t.Errorf("reading on %d cores gives another module", cores)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	data := mustWrite(b, irtest.Module(1, irtest.Options{Functions: 1000}), 0)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(b.Context(), data); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	m := irtest.Module(1, irtest.Options{Functions: 1000})
	b.ReportAllocs()
	for b.Loop() {
		b.SetBytes(int64(len(mustWrite(b, m, 0))))
	}
}
