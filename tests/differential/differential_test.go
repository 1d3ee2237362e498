package differential

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

var (
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first kernel")
	kernelCount = flag.Uint64("kernels", 0, "how many kernels to run, from -seed on; the default is a few for each clang")
	onlyPTX     = flag.Bool("ptx", false, "take only the routes through PTX")
	keepFolder  = flag.String("keep", "", "a folder in which to leave sources, IR, SPIR-V and PTX")
)

// A culprit is who a wrong result counts against.
type culprit string

const (
	intel     culprit = "Intel's runtime"
	pocl      culprit = "PoCL"
	undecided culprit = "the generator" // no result from source can be trusted
	us        culprit = "the translator"
)

type finding struct {
	seed    uint64
	route   conformance.Route
	culprit culprit
	detail  string
}

// opinions are the outcomes of one kernel on one runtime, by route.
type opinions map[conformance.Route]outcome

// compare runs a program by every route on Intel's runtime, the faster one. Where they differ, PoCL is asked too.
func (p *program) compare(t *testing.T) (findings []finding) {
	first, second := map[uint64]opinions{}, map[uint64]opinions{}
	ask := func(runtime testtool.Prefix, into map[uint64]opinions, route conformance.Route, seeds []uint64) {
		for seed, o := range p.run(t, runtime, route, seeds) {
			if into[seed] == nil {
				into[seed] = opinions{}
			}
			into[seed][route] = o
		}
	}
	those := func(keep func(seed uint64) bool) []uint64 {
		return slices.DeleteFunc(slices.Clone(p.seeds), func(seed uint64) bool { return !keep(seed) })
	}
	ask(testtool.Intel, first, conformance.Source, p.seeds)
	routes := slices.DeleteFunc(slices.Clone(translatedRoutes), func(r conformance.Route) bool { return *onlyPTX && !isPTX(r) })
	for _, route := range routes {
		ask(testtool.Intel, first, route, p.seeds)
	}
	suspects := those(func(seed uint64) bool {
		return slices.ContainsFunc(routes, func(r conformance.Route) bool { return !first[seed][r].equals(first[seed][conformance.Source]) })
	})
	ask(testtool.Khronos, second, conformance.Source, suspects)
	for _, route := range []conformance.Route{conformance.Forward, conformance.RoundTrip, conformance.OpenCLC} {
		ask(testtool.Khronos, second, route, those(func(seed uint64) bool {
			want, _ := reference(first[seed], second[seed])
			return slices.Contains(routes, route) && slices.Contains(suspects, seed) && !first[seed][route].equals(want)
		}))
	}
	for _, seed := range suspects {
		for _, f := range triage(first[seed], second[seed]) {
			f.seed = seed
			findings = append(findings, f)
		}
	}
	return findings
}

// reference returns the right outcome. If the two runtimes differ from source, the PTX interpreter has the casting vote.
func reference(first, second opinions) (want outcome, wrong culprit) {
	a, b := first[conformance.Source], second[conformance.Source]
	switch {
	case a.equals(b):
		return a, ""
	case a.equals(first[ptxRoute]) || a.Failure == "" && b.Failure != "":
		return a, pocl
	case b.equals(first[ptxRoute]) || b.Failure == "" && a.Failure != "":
		return b, intel
	}
	return a, undecided
}

// triage says whose fault each difference is. A module is ours to answer for unless some driver gets it right.
func triage(first, second opinions) (findings []finding) {
	want, wrong := reference(first, second)
	switch wrong {
	case intel:
		findings = append(findings, finding{route: conformance.Source, culprit: intel, detail: first[conformance.Source].against(want)})
	case pocl, undecided:
		findings = append(findings, finding{route: conformance.Source, culprit: wrong, detail: second[conformance.Source].against(want)})
	}
	for _, route := range translatedRoutes {
		if _, taken := first[route]; !taken || wrong == undecided || first[route].equals(want) {
			continue
		}
		f := finding{route: route, culprit: us, detail: first[route].against(want)}
		if second[route].equals(want) {
			f.culprit = intel
		}
		findings = append(findings, f)
	}
	return findings
}

func TestRandomKernels(t *testing.T) {
	var programs []*program
	add := func(seed uint64) {
		if len(programs) == 0 || seed%kernelsPerProgram == 0 {
			programs = append(programs, &program{setup: setupFor(seed), generate: generate})
		}
		last := programs[len(programs)-1]
		last.seeds = append(last.seeds, seed)
	}
	for i := range *kernelCount {
		add(*firstSeed + i)
	}
	for i := uint64(0); *kernelCount == 0 && i < 16; i++ {
		add(i/4*kernelsPerProgram + i%4)
	}
	for _, p := range programs {
		t.Run(fmt.Sprint(p.seeds[0]), func(t *testing.T) {
			t.Parallel()
			findings := p.compare(t)
			for _, f := range findings {
				report := t.Logf
				if f.culprit == us || f.culprit == undecided {
					report = t.Errorf
				}
				report("-seed %d -kernels 1: %s route, against %s: %s", f.seed, f.route, f.culprit, f.detail)
			}
			t.Logf("%s: %d kernels, %d findings", p.setup, len(p.seeds), len(findings))
		})
	}
}

// The drivers' compilers get one kernel, and clang another.
func TestADifferenceIsFound(t *testing.T) {
	p := &program{setup: setupFor(0), seeds: []uint64{0, 1}, generate: func(seeds []uint64) string {
		text := preamble + "#ifdef FROM_SOURCE\n#define SEVEN 7\n#else\n#define SEVEN 6\n#endif\n"
		for _, seed := range seeds {
			text += fmt.Sprintf("kernel void %s(%s) { *(global ulong *)(out + 16) = %s; }\n", kernelName(seed), parameters, []string{"7", "SEVEN"}[seed])
		}
		return text
	}}
	var want []finding
	for _, route := range translatedRoutes {
		want = append(want, finding{1, route, us, "launch 0: out + 16 holds 0600000000000000, not 0700000000000000"})
	}
	if got := p.compare(t); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTriage(t *testing.T) {
	// A letter for each of source, forward, round trip and PTX. Like letters are like results, and "!" is a crash.
	parse := func(letters string) opinions {
		o := opinions{}
		for i, letter := range letters {
			result := outcome{Output: []byte(strings.Repeat(string(letter), 8))}
			if letter == '!' {
				result = outcome{Failure: "crash"}
			}
			o[append([]conformance.Route{conformance.Source}, translatedRoutes...)[i]] = result
		}
		return o
	}
	for _, c := range []struct{ intel, pocl, want string }{
		{"aaab", "a", "ptx: the translator"},
		{"aaba", "aab", "roundtrip: the translator"},
		{"a!aa", "a!", "forward: the translator"},
		{"abaa", "ac", "forward: the translator"},
		{"a!aa", "aa", "forward: Intel's runtime"},
		{"baaa", "a", "source: Intel's runtime"},
		{"!aab", "a", "source: Intel's runtime, ptx: the translator"},
		{"abaa", "cb", "source: PoCL, forward: the translator"},
		{"accc", "b", "source: the generator"},
		{"!aaa", "!", "source: the generator"},
	} {
		var got []string
		for _, f := range triage(parse(c.intel), parse(c.pocl)) {
			got = append(got, fmt.Sprintf("%s: %s", f.route, f.culprit))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s and %s: got %q, want %q", c.intel, c.pocl, got, c.want)
		}
	}
}

func TestAKernelDependsOnItsSeedAlone(t *testing.T) {
	alone := strings.TrimPrefix(generate([]uint64{8}), preamble)
	if !strings.HasSuffix(generate([]uint64{7, 8}), alone) || strings.Contains(generate([]uint64{7}), kernelName(8)) {
		t.Error("kernel 8 differs after kernel 7")
	}
}
