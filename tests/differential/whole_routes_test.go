package differential

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A way takes a module of whole programs to where they run.
type way struct {
	name      string
	translate func(t *testing.T, module []byte) ([]byte, error)
	run       func(t *testing.T, code []byte, seeds []uint64) ([]outcome, error)
	// second, if set, runs the same code elsewhere. What it gets right is not our fault.
	second *way
}

// choices are the options of the translations of one module.
type choices struct {
	anywhere, forDrivers translator.SPIRVOptions
	llvm                 translator.LLVMOptions
	ptx                  translator.PTXOptions
	ptxFromSPIRV         bool
}

func choicesFor(number uint64) choices {
	g := &generator{Rand: rand.New(rand.NewPCG(number, 1))}
	version := func(versions ...string) spirvmodule.Version {
		v, _ := spirvmodule.ParseVersion(pick(g, versions...))
		return v
	}
	c := choices{
		anywhere:     translator.SPIRVOptions{MaxVersion: version("1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6")},
		forDrivers:   translator.SPIRVOptions{MaxVersion: version("1.0", "1.2", "1.4")},
		llvm:         translator.LLVMOptions{LLVMVersion: pick(g, 0, 0, 14, 15), Text: g.oneIn(2), TargetEnv: pick(g, translator.CL12, translator.CL20)},
		ptx:          translator.PTXOptions{Target: pick(g, "sm_50", "sm_90"), ABI: pick(g, translator.CUDAABI, translator.OpenCLABI)},
		ptxFromSPIRV: g.oneIn(2),
	}
	switch g.IntN(4) {
	case 0:
	case 1:
		c.anywhere.Extensions = []string{"+all"}
	default:
		// What +all leaves out, spirv-val does not know, but for untyped pointers.
		c.anywhere.Extensions = []string{"+all", "+SPV_KHR_untyped_pointers"}
		for _, name := range spirvmodule.Extensions() {
			if rand.New(rand.NewPCG(number, uint64(crc32.ChecksumIEEE([]byte(name))))).IntN(2) == 0 { // whatever else is known
				c.anywhere.Extensions = append(c.anywhere.Extensions, "-"+name)
			}
		}
	}
	return c
}

func (c choices) ways(host *randomir.Host) []*way {
	ways := []*way{
		{name: "roundtrip", translate: c.roundTrip, run: onHost(host, true)},
		{name: "driver", translate: c.forDriver, run: onDriver(testtool.Intel, conformance.Forward),
			second: &way{name: "PoCL", translate: c.forDriver, run: onDriver(testtool.Khronos, conformance.Forward)}},
		{name: "source", translate: toSource, run: onDriver(testtool.Intel, conformance.Source),
			second: &way{name: "PoCL", translate: toSource, run: onDriver(testtool.Khronos, conformance.Source)}},
	}
	for _, route := range []conformance.Route{ptxRoute, plainPTXRoute} {
		c.ptx.NoOptimize = route == plainPTXRoute
		ways = append(ways, &way{name: string(route), translate: c.toPTX, run: func(t *testing.T, code []byte, seeds []uint64) ([]outcome, error) {
			return interpret(t.Context(), code, c.ptx.ABI, wholeCalls(seeds))
		}})
	}
	return ways
}

func (c choices) forDriver(t *testing.T, module []byte) ([]byte, error) {
	return validSPIRV(t, module, c.forDrivers)
}

// roundTrip also takes what comes back forward again.
func (c choices) roundTrip(t *testing.T, module []byte) ([]byte, error) {
	spirv, err := validSPIRV(t, module, c.anywhere)
	if err != nil {
		return nil, err
	}
	if *otherBuild != "" {
		return testtool.Try(t, spirv, *otherBuild, "-r")
	}
	back, err := translator.ToLLVM(irtest.Verifying(t), spirv, c.llvm)
	if err != nil {
		return nil, fmt.Errorf("on the way back: %s", err.Error()) // which nothing excuses
	}
	if c.llvm.LLVMVersion != 0 {
		_, err = testtool.Try(t, back, fmt.Sprint("opt-", c.llvm.LLVMVersion), "-passes=verify", "-disable-output")
		if err != nil {
			return nil, err
		}
	}
	if _, err := validSPIRV(t, back, c.anywhere); err != nil {
		return nil, fmt.Errorf("forward again: %s", err.Error())
	}
	return back, nil
}

func (c choices) toPTX(t *testing.T, module []byte) (_ []byte, err error) {
	if c.ptxFromSPIRV {
		module, err = translator.ToSPIRV(t.Context(), module, c.anywhere)
		if err != nil {
			return nil, err
		}
	}
	c.ptx.Libdevice = testtool.CUDA.Path(t, "nvvm/libdevice/libdevice.10.bc")
	return translator.ToPTX(irtest.Verifying(t), module, c.ptx)
}

func toSource(t *testing.T, module []byte) ([]byte, error) {
	source, err := translator.ToOpenCLC(irtest.Verifying(t), module, translator.OpenCLCOptions{Target: "cl3.0"})
	if err != nil {
		return nil, err
	}
	return source.Text, nil
}

func validSPIRV(t *testing.T, module []byte, options translator.SPIRVOptions) (spirv []byte, err error) {
	if *otherBuild == "" {
		spirv, err = translator.ToSPIRV(irtest.Verifying(t), module, options)
	} else {
		extensions := "-all"
		if options.Extensions != nil {
			extensions = "+all" // builds differ in the names that they know
		}
		spirv, err = testtool.Try(t, module, *otherBuild, "--spirv-max-version="+options.MaxVersion.String(), "--spirv-ext="+extensions)
	}
	if err != nil {
		return nil, err
	}
	return spirv, validate(t, spirv)
}

func onHost(host *randomir.Host, optimized bool) func(*testing.T, []byte, []uint64) ([]outcome, error) {
	return func(t *testing.T, module []byte, seeds []uint64) (outcomes []outcome, err error) {
		if optimized {
			module, err = host.Optimize(t, module)
			if err != nil {
				return nil, err
			}
		}
		results, err := host.Run(t, module, seeds...)
		for _, each := range results {
			outcomes = append(outcomes, outcome(each))
		}
		return outcomes, err
	}
}

func onDriver(runtime testtool.Prefix, route conformance.Route) func(*testing.T, []byte, []uint64) ([]outcome, error) {
	return func(t *testing.T, code []byte, seeds []uint64) ([]outcome, error) {
		return job{Route: route, Code: code, Options: "-cl-std=CL3.0 -w", Calls: wholeCalls(seeds)}.runOn(t, runtime)
	}
}

func wholeCalls(seeds []uint64) []call {
	calls := make([]call, len(seeds))
	for i, seed := range seeds {
		calls[i].Kernel = randomir.Kernel(seed)
		for n := range launches {
			calls[i].Launches[n] = []conformance.Arg{
				{Kind: conformance.BufferArg, Data: make([]byte, randomir.OutputSize)}, {Kind: conformance.BufferArg, Data: randomir.Input(seed, n)},
			}
		}
	}
	return calls
}
