package differential

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

var (
	programCount = flag.Uint64("programs", 0, "how many whole programs to run, from -seed on; the default is a few")
	onlyFeatures = flag.String("features", "", "give whole programs just these, such as none or traps,flat; the default is drawn")
	onlyWays     = flag.String("ways", "", "take whole programs only these ways, such as roundtrip,driver; the default is all")
	otherBuild   = flag.String("llvm-spirv", "", "translate whole programs to SPIR-V and back with this command")
)

// A batch is the programs that share a module, and so each process that compiles or runs them.
type batch struct {
	number    uint64 // decides the options
	seeds     []uint64
	source    func(t *testing.T, seeds []uint64) []byte
	mayRefuse bool
}

// batches gives neighbouring seeds one batch, so that each can be repeated alone with the same options.
func batches(size uint64, few ...uint64) (all []*batch) {
	seeds := few
	if *programCount > 0 {
		seeds = nil
		for i := range *programCount {
			seeds = append(seeds, *firstSeed+i)
		}
	}
	for _, seed := range seeds {
		if len(all) == 0 || all[len(all)-1].number != seed/size {
			all = append(all, &batch{number: seed / size})
		}
		all[len(all)-1].seeds = append(all[len(all)-1].seeds, seed)
	}
	return all
}

const refused = "refused"

// outcomes takes some of the programs one way. Those that do not translate are set aside, and a module that fails as a
// whole is halved, so that one program does not hide the others.
func (b *batch) outcomes(t *testing.T, w *way, seeds []uint64) map[uint64]outcome {
	bySeed := map[uint64]outcome{}
	if len(seeds) == 0 {
		return bySeed
	}
	code, err := w.translate(t, keep(t, seeds, "ll", b.source(t, seeds)))
	if err != nil {
		rest := slices.DeleteFunc(slices.Clone(seeds), func(seed uint64) bool {
			_, alone := w.translate(t, b.source(t, []uint64{seed}))
			if alone != nil {
				bySeed[seed] = b.failure(alone)
			}
			return alone != nil
		})
		if len(rest) == len(seeds) {
			t.Fatalf("%s: programs %v fail to translate only together: %v", w.name, seeds, err)
		}
		maps.Copy(bySeed, b.outcomes(t, w, rest))
		return bySeed
	}
	outcomes, err := w.run(t, keep(t, seeds, w.name, code), seeds)
	switch {
	case err == nil:
		for i, seed := range seeds {
			bySeed[seed] = outcomes[i]
		}
	case len(seeds) == 1:
		bySeed[seeds[0]] = outcome{Failure: err.Error()}
	default:
		for half := range slices.Chunk(seeds, (len(seeds)+1)/2) {
			maps.Copy(bySeed, b.outcomes(t, w, half))
		}
	}
	return bySeed
}

func (b *batch) failure(err error) outcome {
	refusal, ok := errors.AsType[*translator.Error](err)
	if ok && refusal.Kind == translator.Unsupported && b.mayRefuse {
		return outcome{Failure: refused}
	}
	return outcome{Failure: err.Error()}
}

func asItIs(_ *testing.T, module []byte) ([]byte, error) { return module, nil }

// compare returns what is our fault, and logs what is not. The input, compiled for the host, says what is right.
func (b *batch) compare(t *testing.T, host *randomir.Host, ways []*way) (faults []string) {
	want := b.outcomes(t, &way{name: "input", translate: asItIs, run: onHost(host, false)}, b.seeds)
	seeds := slices.DeleteFunc(slices.Clone(b.seeds), func(seed uint64) bool { return want[seed].Failure != "" })
	for _, seed := range b.seeds {
		if want[seed].Failure != "" {
			t.Logf("-seed %d: left out, as the input fails: %s", seed, want[seed].Failure)
		}
	}
	for _, w := range ways {
		got, refusals := b.outcomes(t, w, seeds), 0
		// The same module, as a fault may need the program's neighbours.
		second := sync.OnceValue(func() map[uint64]outcome { return b.outcomes(t, w.second, seeds) })
		for _, seed := range seeds {
			if got[seed].equals(want[seed]) {
				continue
			}
			if got[seed].Failure == refused {
				refusals++
				continue
			}
			finding := fmt.Sprintf("-seed %d -programs 1 -ways %s: %s", seed, w.name, got[seed].against(want[seed]))
			switch alone := []uint64{seed}; {
			case w.second != nil && second()[seed].equals(want[seed]):
				t.Logf("%s; %s gets it right", finding, w.second.name)
			case !b.outcomes(t, &way{name: "optimized", translate: asItIs, run: onHost(host, true)}, alone)[seed].equals(want[seed]):
				t.Logf("%s; LLVM's optimizer changes what the input computes too", finding)
			default:
				faults = append(faults, finding)
			}
		}
		t.Logf("%s: %d programs, %d refused", w.name, len(seeds), refusals)
	}
	if len(seeds) < len(b.seeds)/2 {
		faults = append(faults, "most inputs do not run on the host")
	}
	return faults
}

func testBatches(t *testing.T, all []*batch) {
	host := randomir.NewHost(t)
	for _, b := range all {
		t.Run(fmt.Sprint(b.seeds[0]), func(t *testing.T) {
			t.Parallel()
			ways := slices.DeleteFunc(choicesFor(b.number).ways(host), func(w *way) bool {
				return *onlyWays != "" && !slices.Contains(strings.Split(*onlyWays, ","), w.name)
			})
			for _, fault := range b.compare(t, host, ways) {
				t.Error(fault)
			}
		})
	}
}

// featuresFor gives most batches most features, and a few those that may be refused.
func featuresFor(t *testing.T, random *rand.Rand) (features randomir.Features) {
	if *onlyFeatures == "" {
		draws := [...]uint{random.Uint(), random.Uint(), random.Uint(), random.Uint()}
		often, seldom := randomir.Features(draws[0]|draws[1]), randomir.Features(draws[2]&draws[3])
		return randomir.Portable&often | (randomir.GrowingStack|randomir.OddLayout)&seldom
	}
	for name := range strings.SplitSeq(*onlyFeatures, ",") {
		position := slices.Index(randomir.FeatureNames[:], name)
		if position >= 0 {
			features |= 1 << position
		} else if name != "none" {
			t.Fatalf("%q is not one of %v", name, randomir.FeatureNames)
		}
	}
	return features
}

func TestWholePrograms(t *testing.T) {
	const size = 25
	var few []uint64
	for i := range uint64(32) {
		few = append(few, i/4*size+i%4)
	}
	all := batches(size, few...)
	for _, b := range all {
		random := rand.New(rand.NewPCG(b.number, 2))
		features, passes := featuresFor(t, random), []string{"", "", "", "sroa,instcombine<no-verify-fixpoint>", "default<O2>"}[random.IntN(5)]
		b.mayRefuse = features&^randomir.Portable != 0
		b.source = func(t *testing.T, seeds []uint64) []byte {
			if passes == "" {
				return randomir.Module(features, seeds...)
			}
			return testtool.Run(t, randomir.Module(features, seeds...), "opt-22", "-S", "-passes="+passes)
		}
	}
	testBatches(t, all)
}

func TestAWrongTranslationIsFound(t *testing.T) {
	host := randomir.NewHost(t)
	b := &batch{seeds: []uint64{0, 1, 2}, source: func(_ *testing.T, seeds []uint64) []byte { return randomir.Module(0, seeds...) }}
	spoil := func(_ *testing.T, module []byte) ([]byte, error) {
		if bytes.Contains(module, []byte("@p2(")) {
			return nil, errors.New("no")
		}
		start := []byte("@p1(ptr addrspace(1) %out, ptr addrspace(2) %in) {\nentry:\n")
		return bytes.Replace(module, start, append(start, "store i8 1, ptr addrspace(1) %out\n"...), 1), nil
	}
	faults := b.compare(t, host, []*way{{name: "spoiled", translate: spoil, run: onHost(host, true)}})
	if len(faults) != 2 || !strings.HasPrefix(faults[0], "-seed 1 -programs 1 -ways spoiled: launch 0: out + 0 ") || !strings.HasSuffix(faults[1], ": no") {
		t.Errorf("got %q", faults)
	}
}
