package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

const (
	kernelsPerProgram = 25

	ptxRoute      conformance.Route = "ptx"
	plainPTXRoute conformance.Route = "ptx-O0" // without our optimizer
)

var translatedRoutes = []conformance.Route{conformance.Forward, conformance.RoundTrip, ptxRoute, plainPTXRoute, conformance.OpenCLC}

func isPTX(route conformance.Route) bool { return route == ptxRoute || route == plainPTXRoute }

// A setup is how a program is compiled and translated.
type setup struct {
	clang, language string
	flags           []string
	spirv           translator.SPIRVOptions
	llvm            translator.LLVMOptions
	ptx             translator.PTXOptions
	ptxFromSPIRV    bool
	openCLC         string   // the version to write
	extensions      []string // for the SPIR-V that no driver sees: on the way to PTX, and halfway round the trip
}

// setupFor gives neighbouring seeds one setup, so that they can share a program and yet each can be repeated alone.
func setupFor(seed uint64) setup {
	program := seed / kernelsPerProgram
	g := &generator{Rand: rand.New(rand.NewPCG(program, 0))}
	const vectorize = " -mllvm -force-vector-width=4" // the target has no vector registers, so clang would not
	levels := []string{"-O2", "-O3" + vectorize, "-O1", "-O0", "-O2" + vectorize, "-Os", "-Oz"}
	s := setup{
		clang:    []string{"clang-22", "clang-19", "clang-15", "clang-14"}[program%4],
		language: pick(g, "-cl-std=CL1.2", "-cl-std=CL3.0"),
		flags:    strings.Fields(levels[program%uint64(len(levels))] + pick(g, "", "", " -S", " -S", " -g")),
		spirv:    translator.SPIRVOptions{MaxVersion: pick(g, spirvmodule.Version10, spirvmodule.Version14, spirvmodule.Version14)},
		llvm: translator.LLVMOptions{
			LLVMVersion: pick(g, 0, 14, 15), Text: g.oneIn(2), TargetEnv: pick(g, translator.CL12, translator.CL20, translator.SPVIR),
		},
		ptx:          translator.PTXOptions{Target: pick(g, "sm_50", "sm_90"), ABI: pick(g, translator.CUDAABI, translator.OpenCLABI)},
		ptxFromSPIRV: g.oneIn(2),
		extensions:   pick(g, nil, []string{"+all"}, []string{"+all", "SPV_KHR_untyped_pointers"}),
		openCLC:      pick(g, "2.0", "3.0"),
	}
	if s.language == "-cl-std=CL1.2" { // other kernels choose address spaces at run time
		s.openCLC = "1.2"
	}
	return s
}

func (s setup) String() string {
	return strings.Join(append([]string{s.clang, s.language}, s.flags...), " ")
}

// A program is some kernels with one setup.
type program struct {
	setup
	seeds    []uint64
	generate func(seeds []uint64) string
	ir       []byte // clang's, once it is needed
}

// code returns what a route gives to its device.
func (p *program) code(t *testing.T, route conformance.Route) (code []byte, err error) {
	if route == conformance.Source {
		return keep(t, p.seeds, "cl", []byte(p.generate(p.seeds))), nil
	}
	if p.ir == nil {
		p.ir = keep(t, p.seeds, "ir", testtool.Compile(t, p.clang, p.generate(p.seeds), append([]string{p.language}, p.flags...)...))
	}
	ctx := t.Context()
	first := p.spirv
	if route != conformance.Forward && p.extensions != nil {
		first = translator.SPIRVOptions{Extensions: p.extensions}
	}
	code = p.ir
	if !isPTX(route) && route != conformance.OpenCLC || p.ptxFromSPIRV {
		if code, err = translator.ToSPIRV(ctx, code, first); err != nil {
			return nil, err
		}
	}
	switch route {
	case ptxRoute, plainPTXRoute:
		options := p.ptx
		options.NoOptimize = route == plainPTXRoute
		options.Libdevice = testtool.CUDA.Path(t, "nvvm/libdevice/libdevice.10.bc")
		code, err = translator.ToPTX(ctx, code, options)
		return keep(t, p.seeds, string(route), code), err
	case conformance.OpenCLC:
		source, err := translator.ToOpenCLC(ctx, code, translator.OpenCLCOptions{Target: "cl" + p.openCLC})
		if err != nil {
			return nil, err
		}
		return keep(t, p.seeds, "written.cl", source.Text), nil
	case conformance.RoundTrip:
		if code, err = translator.ToLLVM(ctx, code, p.llvm); err != nil {
			return nil, err
		}
		if code, err = translator.ToSPIRV(ctx, code, p.spirv); err != nil {
			return nil, err
		}
	}
	if err := validate(t, keep(t, p.seeds, string(route)+".spv", code)); err != nil {
		return nil, err
	}
	return code, nil
}

func validate(t *testing.T, spirv []byte) error {
	_, err := testtool.Try(t, spirv, "spirv-val", "-")
	return err
}

func keep(t *testing.T, seeds []uint64, extension string, data []byte) []byte {
	if *keepFolder != "" {
		name := fmt.Sprintf("%d-%d.%s", seeds[0], seeds[len(seeds)-1], extension)
		if err := os.WriteFile(filepath.Join(*keepFolder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return data
}

// run returns the outcomes of some of the program's kernels. If the program fails as a whole, its halves are tried, so
// that one kernel does not hide the others.
func (p *program) run(t *testing.T, runtime testtool.Prefix, route conformance.Route, wanted []uint64) map[uint64]outcome {
	if len(wanted) == 0 {
		return nil
	}
	if route == conformance.OpenCLC && runtime == testtool.Khronos && p.openCLC == "2.0" { // which PoCL does not compile
		later := *p
		later.openCLC = "3.0"
		p = &later
	}
	var outcomes []outcome
	code, err := p.code(t, route)
	switch {
	case err != nil:
	case isPTX(route):
		outcomes, err = interpret(t.Context(), code, p.ptx.ABI, kernelCalls(wanted))
	case route == conformance.OpenCLC: // optimized, which is what brings out undefined behaviour
		outcomes, err = job{conformance.Source, code, "-w -cl-std=CL" + p.openCLC, kernelCalls(wanted)}.runOn(t, runtime)
	default:
		outcomes, err = job{route, code, p.language + " -w -cl-opt-disable -DFROM_SOURCE", kernelCalls(wanted)}.runOn(t, runtime)
	}
	bySeed := map[uint64]outcome{}
	switch {
	case err == nil:
		for i, seed := range wanted {
			bySeed[seed] = outcomes[i]
		}
	case len(p.seeds) == 1:
		bySeed[p.seeds[0]] = outcome{Failure: err.Error()}
	default:
		for seeds := range slices.Chunk(wanted, (len(wanted)+1)/2) {
			half := &program{setup: p.setup, seeds: seeds, generate: p.generate}
			maps.Copy(bySeed, half.run(t, runtime, route, seeds))
		}
		if code == nil && !slices.ContainsFunc(wanted, func(seed uint64) bool { return bySeed[seed].Failure != "" }) && len(wanted) == len(p.seeds) {
			t.Errorf("%s, %s: kernels %v fail to translate only together: %v", p.setup, route, p.seeds, err)
		}
	}
	return bySeed
}
