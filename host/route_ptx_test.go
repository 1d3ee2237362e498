package host

import (
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestPTXRoutes(t *testing.T) {
	const source = "kernel void record(global ulong *out, local int *a, char c, local int *b) { out[get_global_id(0)] = *a + c + *b; }"
	module := must(translator.ToSPIRV(irtest.Verifying(t), testtool.Compile(t, "clang-22", source), translator.SPIRVOptions{}))(t)

	c, seen := openMockGPU(t), make([]uint64, 14)
	out, program := must(c.NewBuffer(Bytes(seen...)))(t), must(c.Load(t.Context(), module, LoadOptions{}))(t)
	must(program.Launch("record", Range{Global: []int{8}, Offset: []int{5}}, out, Local(4), Value{42}, Local(4)))(t)
	if err := out.Read(Bytes(seen...)); err != nil || program.Route != RouteCUDA || !slices.Equal(seen[10:], []uint64{5, 0, 0, 1}) {
		t.Errorf("by the %s route, the driver saw %v, %v", program.Route, seen, err)
	}

	code := must(preparePTX(t.Context(), &Device{Target: nvidiaTarget(9, 5)}, must(translator.Load(t.Context(), module, translator.LoadOptions{}))(t), RoutePTX, translator.Tuning{}))(t)
	if text := string(code.Bytes); !strings.Contains(text, ".target sm_90, texmode_independent") || !strings.HasSuffix(text, "}\n\x00") {
		t.Errorf("NVIDIA's OpenCL would get %q", text)
	}
	if RoutePTX.entryName("a.b") != "$$a$2Eb" || RouteIL.entryName("a.b") != "a.b" {
		t.Error("only PTX must escape a kernel's name")
	}
}
