package tests

import (
	"context"
	"flag"
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/translator"
)

// A route is a translation, and the input that it takes: LLVM text, or what the route of that name gives.
type route struct {
	name, after string
	run         func(ctx context.Context, input []byte) ([]byte, error)
}

var routes = []route{
	{"forward", "", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToSPIRV(ctx, input, translator.SPIRVOptions{})
	}},
	{"reverse", "forward", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToLLVM(ctx, input, translator.LLVMOptions{})
	}},
	{"reverse to LLVM 14 text", "forward", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToLLVM(ctx, input, translator.LLVMOptions{Text: true, LLVMVersion: 14})
	}},
	{"forward from bitcode", "reverse", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToSPIRV(ctx, input, translator.SPIRVOptions{})
	}},
	{"PTX", "", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToPTX(ctx, input, translator.PTXOptions{Target: "sm_80"})
	}},
	{"OpenCL C", "", func(ctx context.Context, input []byte) ([]byte, error) {
		source, err := translator.ToOpenCLC(ctx, input, translator.OpenCLCOptions{Target: "cl3.0", RenameKernels: true})
		if err != nil {
			return nil, err
		}
		return source.Text, nil
	}},
	{"link", "", func(ctx context.Context, input []byte) ([]byte, error) {
		unit, err := translator.Load(ctx, input, translator.LoadOptions{})
		if err == nil {
			unit, err = translator.Link(ctx, []*translator.Module{unit}, translator.LinkOptions{Libraries: []*translator.Module{unit}})
		}
		if err != nil {
			return nil, err
		}
		return unit.ToSPIRV(ctx, translator.SPIRVOptions{DebugInfo: translator.DebugShader200})
	}},
	{"AMDGPU", "", func(ctx context.Context, input []byte) ([]byte, error) {
		return translator.ToAMDGPU(ctx, input, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUBitcode})
	}},
}

// cost is what one run takes: wall time, and all the bytes that it allocates.
type cost struct {
	time  time.Duration
	bytes uint64
}

func (r *route) measure(ctx context.Context, input []byte) ([]byte, cost, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	output, err := r.run(ctx, input)
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return output, cost{elapsed, after.TotalAlloc - before.TotalAlloc}, err
}

// follow takes a shape of one size along every route, and returns the outputs and the costs by the routes' names.
func (s *shape) follow(t testing.TB, n int) (map[string][]byte, map[string]cost) {
	t.Helper()
	outputs, costs := map[string][]byte{"": []byte(triple + s.generate(n))}, map[string]cost{}
	for _, r := range routes {
		var err error
		if outputs[r.name], costs[r.name], err = r.measure(t.Context(), outputs[r.after]); err != nil {
			t.Fatalf("%s at size %d: %v", r.name, n, err)
		}
	}
	return outputs, costs
}

func TestAllocationGrowsWithTheInput(t *testing.T) {
	const allowed = 20 // slices double, so ten times the length can take this much; a square would take a hundred times
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			_, small := s.follow(t, s.base/5)
			_, large := s.follow(t, s.base/5*10)
			for name := range small {
				if large[name].bytes > allowed*small[name].bytes {
					t.Errorf("%s: %d bytes grow to %d", name, small[name].bytes, large[name].bytes)
				}
			}
		})
	}
}

var factor = flag.Int("factor", 10, "how many times larger BenchmarkGrowth makes each input")

// BenchmarkGrowth reports how many times the time and the allocated bytes grow with -factor times the input. Each is the
// least of b.N runs on one core, with garbage collected between the runs only. Use -benchtime 5x.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			base := min(s.base, s.largest() / *factor)
			small, _ := s.follow(b, base)
			large, _ := s.follow(b, *factor*base)
			for _, r := range routes {
				b.Run(r.name, func(b *testing.B) { r.compare(b, small[r.after], large[r.after]) })
			}
		})
	}
}

func (r *route) compare(b *testing.B, inputs ...[]byte) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	least := [2]cost{{math.MaxInt64, math.MaxUint64}, {math.MaxInt64, math.MaxUint64}}
	for b.Loop() {
		for i, input := range inputs {
			runtime.GC()
			_, spent, err := r.measure(b.Context(), input)
			if err != nil {
				b.Fatal(err)
			}
			least[i] = cost{min(least[i].time, spent.time), min(least[i].bytes, spent.bytes)}
		}
	}
	b.ReportMetric(float64(least[1].time), "ns/op")
	b.ReportMetric(float64(least[1].time)/float64(least[0].time), "time-ratio")
	b.ReportMetric(float64(least[1].bytes)/float64(least[0].bytes), "bytes-ratio")
}
