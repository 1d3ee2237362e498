package host

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

func loadText(t *testing.T, kernel string) *translator.Module {
	t.Helper()
	spirv := must(translator.ToSPIRV(t.Context(), []byte("target triple = \"spir64\"\n"+kernel), translator.SPIRVOptions{Extensions: []string{"+all"}}))(t)
	return must(translator.Load(t.Context(), spirv, translator.LoadOptions{}))(t)
}

// described returns a device with 64-bit addresses that gives these texts to its queries.
func described(texts map[uint32]string) *Device {
	texts[clDeviceAddressBits] = "\x40"
	return DescribeOpenCL("a platform", func(name uint32) []byte { return []byte(texts[name]) })
}

func accept(*Code) error { return nil }

func TestARouteTakesOverWhereSourceCannotSayIt(t *testing.T) {
	d := described(map[uint32]string{clDeviceOpenCLCVersion: "OpenCL C 1.2", clDeviceExtensions: "cl_nv_device_attribute_query", clDeviceComputeMajorNV: "\x09"})
	plain := loadText(t, `define spir_kernel void @"a.b"() { ret void }`)
	counter := loadText(t, "@n = addrspace(1) global i32 0\ndefine spir_kernel void @k() { store i32 1, ptr addrspace(1) @n\nret void }")
	code := must(d.Offer(t.Context(), plain, LoadOptions{}, accept))(t)
	if code.Route != RouteSource || code.Form != FormSource || !strings.Contains(string(code.Bytes), "kernel void "+code.KernelName("a.b")+"(") {
		t.Errorf("got %s by the %s route", code.Bytes, code.Route)
	}
	if code := must(d.Offer(t.Context(), counter, LoadOptions{}, accept))(t); code.Route != RoutePTX {
		t.Errorf("took the %s route", code.Route)
	}
	failing := errorOf(d.Offer(t.Context(), counter, LoadOptions{}, func(*Code) error { return errors.New("no compiler") }))
	wantErrors(t, map[string]error{
		"cl2.0 can":                     errorOf(d.Offer(t.Context(), counter, LoadOptions{Route: RouteSource}, accept)),
		"by the source route: ":         failing,
		"by the ptx route: no compiler": failing,
	})
}

func TestBuildOptionsReachTheDriver(t *testing.T) {
	d := described(map[uint32]string{
		clDeviceOpenCLCVersion: "OpenCL C 1.2", clDeviceILVersion: "SPIR-V_1.2", clDeviceExtensions: "cl_khr_spir", clDeviceSingleFPConfig: "\x80",
	})
	module := loadText(t, "define spir_kernel void @k() { ret void }")
	for route, want := range map[Route]string{
		RouteIL:     "-cl-mad-enable -g",
		RouteSource: "-w -cl-fp32-correctly-rounded-divide-sqrt -cl-mad-enable -g",
		RouteSPIR:   "-x spir -spir-std=1.2 -cl-mad-enable -g",
	} {
		tuning := translator.Tuning{BuildOptions: `-Dk=1 -I "a b" -cl-mad-enable -cl-std=CL2.0 -cl-single-precision-constant -D n -g`}
		if got := must(d.Offer(t.Context(), module, LoadOptions{Route: route, Tuning: tuning}, accept))(t).Options; got != want {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
}

func TestADriverIsOfferedExtensionsThatItDoesNotList(t *testing.T) {
	module := loadText(t, `declare spir_func i64 @_Z17clock_read_devicev()
		define spir_kernel void @k(ptr addrspace(1) %p) { %t = call spir_func i64 @_Z17clock_read_devicev()
		store i64 %t, ptr addrspace(1) %p
		ret void }`)
	d := described(map[uint32]string{clDeviceILVersion: "SPIR-V_1.2"})
	if code := must(d.Offer(t.Context(), module, LoadOptions{}, accept))(t); !slices.Equal(code.Bytes, module.Binary()) {
		t.Error("the driver did not get the original")
	}
	tooNew := must(spirvmodule.Decode(module.Binary()))(t)
	tooNew.Version = spirvmodule.Version16
	code := must(d.Offer(t.Context(), must(translator.Load(t.Context(), tooNew.Encode(), translator.LoadOptions{}))(t), LoadOptions{}, accept))(t)
	if needs := must(translator.DeclaredRequirements(code.Bytes))(t); needs.Version > d.SPIRVVersion || !slices.Equal(needs.Extensions, []string{"SPV_KHR_shader_clock"}) {
		t.Errorf("the driver got SPIR-V %s with %v", needs.Version, needs.Extensions)
	}
}

func TestOpenCL12TakesSPIRVByItsExtension(t *testing.T) {
	library := filepath.Join(t.TempDir(), "libOpenCL.so")
	testtool.Run(t, nil, "clang-22", "-shared", "-fPIC", "-DIL_BY_EXTENSION", "-o", library, "testdata/mock_amd.c")
	c := must(must(listDevices(library, "no-such-driver"))(t)[0].Open())(t)
	must(c.LoadModule(t.Context(), loadText(t, "define spir_kernel void @k() { ret void }"), LoadOptions{Route: RouteIL}))(t)
	must(0, c.Close())(t)
}

func TestAnImageHasTheAccessThatItNeeds(t *testing.T) {
	c := open(t, testtool.IntelPlatform)
	program := must(c.Load(t.Context(), compile(t, `
		kernel void fetch(read_only image2d_t in, global float4 *out) { *out = read_imagef(in, (int2)0); }
		kernel void paint(write_only image2d_t out) { write_imagef(out, (int2)0, (float4)1); }`), LoadOptions{}))(t)
	one := Range{Global: []int{1}}
	for _, access := range []string{"", "read_only"} {
		image := must(c.NewImage(Image{Width: 1, Height: 1, Order: "sRGBA", Type: "UNORM_INT8", Access: access}, []byte{255, 0, 188, 255}))(t)
		texel, out := make([]float32, 4), must(c.NewBuffer(make([]byte, 16)))(t)
		must(program.Launch("fetch", one, image, out))(t)
		must(0, out.Read(Bytes(texel...)))(t)
		if texel[0] != 1 || texel[1] != 0 || texel[2] < 0.49 || texel[2] > 0.51 {
			t.Errorf("read %v", texel)
		}
		wantErrors(t, map[string]error{"cannot be an image that is read_only": errorOf(program.Launch("paint", one, image))})
	}
}
