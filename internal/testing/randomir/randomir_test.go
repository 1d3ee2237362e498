package randomir

import (
	"bytes"
	"testing"
)

const everything = Portable | GrowingStack | OddLayout

func seedsUpTo(count uint64) (seeds []uint64) {
	for seed := range count {
		seeds = append(seeds, seed)
	}
	return seeds
}

// LLVM exploits what is undefined, so a program that is not would mostly compute something else once optimized.
func TestProgramsMeanTheSameOptimized(t *testing.T) {
	host, seeds := NewHost(t), seedsUpTo(20)
	module := Module(everything, seeds...)
	plain, err := host.Run(t, module, seeds...)
	if err != nil {
		t.Fatal(err)
	}
	module, err = host.Optimize(t, module)
	if err != nil {
		t.Fatal(err)
	}
	optimized, err := host.Run(t, module, seeds...)
	if err != nil {
		t.Fatal(err)
	}
	distinct := map[string]bool{}
	for i, seed := range seeds {
		if plain[i].Failure+optimized[i].Failure != "" || !bytes.Equal(plain[i].Output, optimized[i].Output) {
			t.Errorf("seed %d differs: %q, %q", seed, plain[i].Failure, optimized[i].Failure)
		}
		distinct[string(plain[i].Output)] = true
	}
	if len(distinct) < len(seeds) {
		t.Errorf("%d programs wrote only %d different outputs", len(seeds), len(distinct))
	}
}

func TestAProgramDependsOnItsSeedAlone(t *testing.T) {
	const features = everything &^ AliasScopes // whose metadata is numbered by the module
	together := Module(features, 7, 8)
	for line := range bytes.Lines(Module(features, 8)) {
		if !bytes.Contains(together, line) {
			t.Fatalf("after program 7, program 8 lacks %s", line)
		}
	}
}
