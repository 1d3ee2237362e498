package gpu

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A workload is a launch of one of the kernels, with the lengths of its buffers in floats.
type workload struct {
	kernel     string
	n, in, out int
	work       host.Range
}

// workloads are sized for a GPU at scale 128, and for the interpreter at 1.
func workloads(scale int) []workload {
	line := func(items int) host.Range { return host.Range{Global: []int{items}, Local: []int{256}} }
	square := func(side int) host.Range { return host.Range{Global: []int{side, side}, Local: []int{16, 16}} }
	long, side, bodies, hashes := 2048*scale*scale, 32*scale, 256*scale, 256*scale*scale
	return []workload{
		{"saxpy", long, 2 * long, long, line(long)},
		{"matmul", side, 2 * side * side, side * side, square(side)},
		{"reduction", long, long, 8 * scale, line(2048 * scale)},
		{"stencil", side, side * side, side * side, square(side)},
		{"nbody", bodies, 4 * bodies, bodies, line(bodies)},
		{"hash", hashes, 4 * hashes, hashes, line(hashes)},
	}
}

func (w workload) input() []float32 {
	random, numbers := rand.New(rand.NewPCG(1, 2)), make([]float32, w.in)
	for i := range numbers {
		numbers[i] = random.Float32()
	}
	return numbers
}

// agree allows for sums in another order.
func (w workload) agree(t testing.TB, ours, theirs []float32) {
	t.Helper()
	tolerance := 1e-3 * float64(slices.Max(theirs))
	for i := range ours {
		if !(math.Abs(float64(ours[i]-theirs[i])) < tolerance) {
			t.Fatalf("%s: number %d is %v, and from source %v", w.kernel, i, ours[i], theirs[i])
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sources returns the kernels as OpenCL C and as SPIR-V.
func sources(t testing.TB) (source string, module []byte) {
	source = string(must(os.ReadFile("testdata/kernels.cl")))
	return source, must(translator.ToSPIRV(irtest.Verifying(t), testtool.Compile(t, "clang-22", source, "-cl-std=CL1.2", "-O2"), translator.SPIRVOptions{}))
}

// race runs a workload with two programs in turns, checks that they agree, and returns the best time of each.
func race(t testing.TB, c *host.Context, w workload, programs [2]*host.Program, rounds int) (best [2]time.Duration, results [2][]float32) {
	in := must(c.NewBuffer(host.Bytes(w.input()...)))
	for round := range rounds {
		for i, program := range programs {
			results[i] = make([]float32, w.out)
			out := must(c.NewBuffer(host.Bytes(results[i]...)))
			if elapsed := must(program.Launch(w.kernel, w.work, in, out, host.Value(host.Bytes(int32(w.n))))); round == 0 || elapsed < best[i] {
				best[i] = elapsed
			}
			must(0, out.Read(host.Bytes(results[i]...)))
			must(0, out.Close())
		}
	}
	must(0, in.Close())
	w.agree(t, results[0], results[1])
	return best, results
}

func build(t testing.TB, d *host.Device, route host.Route) (*host.Context, [2]*host.Program) {
	source, module := sources(t)
	c := must(d.Open())
	t.Cleanup(func() { must(0, c.Close()) })
	options := host.LoadOptions{Route: route, Tuning: translator.Tuning{RelaxedDivideSqrt: true}} // as the driver's compiler has it
	return c, [2]*host.Program{must(c.Load(t.Context(), module, options)), must(c.Compile(source, ""))}
}

// BenchmarkAgainstNVIDIA reports our time as a multiple of NVIDIA's, for each kernel and as their geometric mean.
func BenchmarkAgainstNVIDIA(b *testing.B) {
	devices, _ := host.Devices() // having none is a reason to skip
	at := slices.IndexFunc(devices, func(d *host.Device) bool { return slices.Contains(d.Routes, host.RoutePTX) })
	if at < 0 {
		b.Skip("needs an NVIDIA GPU and its OpenCL driver")
	}
	reportRatios(b, devices[at], host.RoutePTX, 128)
}

// BenchmarkOpenCLCOnPoCL does the same for the OpenCL C that we write, against the source that the module came from.
func BenchmarkOpenCLCOnPoCL(b *testing.B) {
	b.Setenv("OCL_ICD_VENDORS", testtool.Khronos.Path(b, "etc/OpenCL/vendors"))
	reportRatios(b, must(host.Devices())[0], host.RouteSource, 24)
}

func reportRatios(b *testing.B, d *host.Device, route host.Route, scale int) {
	c, programs := build(b, d, route)
	for b.Loop() {
		all, logSum := workloads(scale), 0.0
		for _, w := range all {
			best, _ := race(b, c, w, programs, 10)
			ratio := best[0].Seconds() / best[1].Seconds()
			b.ReportMetric(ratio, w.kernel+"-ratio")
			logSum += math.Log(ratio)
		}
		b.ReportMetric(math.Exp(logSum/float64(len(all))), "mean-ratio")
	}
}

// With no GPU, PoCL stands in for the driver, and the interpreter runs our PTX.
func TestWorkloadsWithoutAGPU(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", testtool.Khronos.Path(t, "etc/OpenCL/vendors"))
	c, programs := build(t, must(host.Devices())[0], "")
	_, module := sources(t)
	text := must(translator.ToPTX(irtest.Verifying(t), module, translator.PTXOptions{Target: "sm_90", ABI: translator.OpenCLABI}))
	launch := must(conformance.Interpret(t.Context(), text, translator.OpenCLABI, os.Stdout))
	for _, w := range workloads(1) {
		_, results := race(t, c, w, programs, 1)
		ours := make([]float32, w.out)
		must(0, launch(w.kernel, w.work, []conformance.Arg{
			{Kind: conformance.BufferArg, Data: host.Bytes(w.input()...)}, {Kind: conformance.BufferArg, Data: host.Bytes(ours...)}, {Data: host.Bytes(int32(w.n))},
		}))
		w.agree(t, ours, results[1])
	}
}
