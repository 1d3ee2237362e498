package host

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

// wantErrors checks that each error holds its key.
func wantErrors(t *testing.T, cases map[string]error) {
	t.Helper()
	for want, err := range cases {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func open(t *testing.T, platform string) *Context {
	t.Helper()
	testtool.UseOpenCL(t)
	devices := must(Devices())(t)
	at := slices.IndexFunc(devices, func(d *Device) bool { return d.Platform == platform })
	if at < 0 {
		t.Fatalf("%s is not among %v", platform, devices)
	}
	c := must(devices[at].Open())(t)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func compile(t *testing.T, source string) []byte {
	t.Helper()
	bitcode := testtool.Compile(t, "clang-22", source, "-O2", "-cl-kernel-arg-info")
	return must(translator.ToSPIRV(irtest.Verifying(t), bitcode, translator.SPIRVOptions{}))(t)
}

const saxpy = `kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }`

func checkSaxpy(t *testing.T, c *Context, program *Program) {
	t.Helper()
	x, y := must(c.NewBuffer(Bytes[float32](1, 2, 3, 4)))(t), must(c.NewBuffer(Bytes[float32](10, 20, 30, 40)))(t)
	elapsed := must(program.Launch("saxpy", Range{Global: []int{4}}, Value(Bytes[float32](2)), x, y))(t)
	got := make([]float32, 4)
	if err := y.Read(Bytes(got...)); err != nil || !slices.Equal(got, []float32{12, 24, 36, 48}) || elapsed <= 0 {
		t.Errorf("y = %v after %v, %v", got, elapsed, err)
	}
}

func TestRoutes(t *testing.T) {
	module := compile(t, saxpy)
	tooNew := must(spirvmodule.Decode(module))(t)
	tooNew.Version = spirvmodule.Version16
	for name, c := range map[string]struct {
		platform      string
		module        []byte
		chosen, taken Route
	}{
		"PoCL":            {testtool.PoCLPlatform, module, "", RouteIL},
		"PoCL rewritten":  {testtool.PoCLPlatform, tooNew.Encode(), "", RouteIL},
		"Intel":           {testtool.IntelPlatform, module, "", RouteIL},
		"Intel rewritten": {testtool.IntelPlatform, tooNew.Encode(), RouteIL, RouteIL},
		"PoCL source":     {testtool.PoCLPlatform, module, RouteSource, RouteSource},
		"Intel source":    {testtool.IntelPlatform, module, RouteSource, RouteSource},
		"Intel SPIR":      {testtool.IntelPlatform, module, RouteSPIR, RouteSPIR},
	} {
		t.Run(name, func(t *testing.T) {
			context := open(t, c.platform)
			program := must(context.Load(t.Context(), c.module, LoadOptions{Route: c.chosen}))(t)
			if program.Route != c.taken {
				t.Errorf("took the route %q, want %q", program.Route, c.taken)
			}
			checkSaxpy(t, context, program)
		})
	}
}

func TestCompile(t *testing.T) {
	c := open(t, testtool.IntelPlatform)
	checkSaxpy(t, c, must(c.Compile(strings.Replace(saxpy, "+=", "OP", 1), "-DOP=+="))(t))
	var refused *BuildError
	if _, err := c.Compile("kernel void k() { oops; }", ""); !errors.As(err, &refused) || !strings.Contains(refused.Log, "oops") {
		t.Errorf("error = %v, want the driver's log", err)
	}
}

func TestMisuse(t *testing.T) {
	c, other := open(t, testtool.PoCLPlatform), open(t, testtool.PoCLPlatform)
	module := compile(t, saxpy)
	program := must(c.Load(t.Context(), module, LoadOptions{}))(t)
	a, four := Value(Bytes[float32](2)), Range{Global: []int{4}}
	buffer, closed := must(c.NewBuffer(make([]byte, 16)))(t), must(c.NewBuffer(make([]byte, 16)))(t)
	if err := errors.Join(closed.Close(), closed.Close()); err != nil {
		t.Fatal(err)
	}
	launch := func(work Range, args ...Arg) error { return errorOf(program.Launch("saxpy", work, args...)) }
	wantErrors(t, map[string]error{
		"got 1 arguments for 3 parameters: kernel void saxpy(float a, global const float *x, global float *y)": launch(four, a),

		"argument 0 cannot be a value of 8 bytes": launch(four, Value(Bytes(2.0)), buffer, buffer),
		"argument 0 cannot be nil":                launch(four, nil, buffer, buffer),
		"argument 1 cannot be local memory":       launch(four, a, Local(16), buffer),
		"argument 1: the memory is closed":        launch(four, a, closed, buffer),
		"belongs to another context":              launch(four, a, buffer, must(other.NewBuffer([]byte{0}))(t)),
		"global size [0]":                         launch(Range{Global: []int{0}}, a, buffer, buffer),
		"local size [2 2]":                        launch(Range{Global: []int{4}, Local: []int{2, 2}}, a, buffer, buffer),
		"CL_INVALID_WORK_GROUP_SIZE":              launch(Range{Global: []int{4}, Local: []int{3}}, a, buffer, buffer),
		`no kernel "daxpy": the module has saxpy`: errorOf(program.Launch("daxpy", four)),
		`no route "spir", only [il source]`:       errorOf(c.Load(t.Context(), module, LoadOptions{Route: RouteSPIR})),
		"this is OpenCL C":                        errorOf(c.Load(t.Context(), []byte(saxpy), LoadOptions{})),
		"17 bytes do not match a buffer of 16":    buffer.Read(make([]byte, 17)),
		"used after Close":                        closed.Write([]byte{0}),
		"cannot be empty":                         errorOf(c.NewBuffer(nil)),
		"has no pipes":                            errorOf(c.NewPipe(4, 4)),
		`unknown channel order "GBR"`:             errorOf(c.NewImage(Image{Width: 1, Order: "GBR", Type: "FLOAT"}, nil)),
		"4 bytes do not match an image of 32":     errorOf(c.NewImage(Image{Width: 2, Height: 1, Order: "RGBA", Type: "FLOAT"}, a)),
	})
}

func TestNoLoader(t *testing.T) {
	wantErrors(t, map[string]error{"install ocl-icd-libopencl1": errorOf(listDevices("no-such-loader", "no-such-driver"))})
}

func TestRoutesFollowWhatADeviceReports(t *testing.T) {
	for _, c := range []struct {
		device Device
		want   []Route
	}{
		{Device{SPIRVVersion: newestSPIRV("SPIR-V_1.2 SPIR-V_1.0"), Extensions: []string{"cl_khr_spir"}}, []Route{RouteIL, RouteSPIR}},
		{Device{SPIRVVersion: newestSPIRV(""), Extensions: []string{"cl_khr_spir"}}, []Route{RouteSPIR}},
		{Device{Target: nvidiaTarget(9, 0), Extensions: []string{"cl_nv_device_attribute_query"}}, []Route{RoutePTX}},
		{Device{Target: amdTarget("gfx90a:sramecc+:xnack-")}, []Route{RouteAMDGPU}},
		{Device{Target: amdTarget("Hawaii"), OpenCLC: []string{"1.0", "1.1"}}, nil},
		{Device{Target: amdTarget("gfx1100"), OpenCLC: []string{"1.2", "2.0"}}, []Route{RouteSource, RouteAMDGPU}},
		{Device{SPIRVVersion: spirvmodule.Version10, OpenCLC: []string{"1.2"}, Extensions: []string{"cl_khr_spir"}}, []Route{RouteIL, RouteSource, RouteSPIR}},
	} {
		if got := openCLRoutes(&c.device); !slices.Equal(got, c.want) {
			t.Errorf("%#v has the routes %v, want %v", c.device, got, c.want)
		}
	}
}
