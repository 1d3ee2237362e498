package spirvmodule

import (
	"fmt"
	"slices"
	"testing"
)

func TestResolve(t *testing.T) {
	noSignedWrap := inst(OpDecorate, 1, uint32(DecorationNoSignedWrap))
	for _, c := range []struct {
		insts      []Instruction
		limit      Version
		extensions bool
		want       string
	}{
		{[]Instruction{inst(OpTypeInt, 1, 64, 0), inst(OpTypeVector, 2, 1, 8), inst(OpTypeFloat, 3, 16)}, Version16, false, "{1.0 [Vector16 Float16Buffer Int64] []}"},
		{[]Instruction{inst(OpTypeFloat, 3, 16), inst(OpCapability, uint32(CapabilityFloat16))}, Version16, false, "{1.0 [Float16] []}"},
		{[]Instruction{noSignedWrap}, Version16, true, "{1.4 [] []}"},
		{[]Instruction{noSignedWrap}, Version12, true, "{1.0 [] [SPV_KHR_no_integer_wrap_decoration]}"},
		{[]Instruction{noSignedWrap}, Version12, false, "Decoration NoSignedWrap needs SPIR-V 1.4 or the extension SPV_KHR_no_integer_wrap_decoration"},
		{[]Instruction{inst(OpBitReverse, 1, 2, 3)}, Version16, true, "{1.0 [BitInstructions] [SPV_KHR_bit_instructions]}"},
		{[]Instruction{inst(OpTypeInt, 1, 33, 0)}, Version16, true, "{1.0 [ArbitraryPrecisionIntegersALTERA] [SPV_INTEL_arbitrary_precision_integers]}"},
		{[]Instruction{inst(OpGroupNonUniformElect, 1, 2, 3)}, Version12, true, "OpGroupNonUniformElect needs SPIR-V 1.3"},
		{[]Instruction{inst(OpKill)}, Version16, true, "OpKill is not available to kernels"},
		{[]Instruction{inst(OpDecorate, 1, uint32(DecorationSpecId), 1), inst(OpSpecConstantOp, 1, 2, uint32(OpConvertPtrToU), 3)}, Version16, false, "{1.0 [Addresses Kernel] []}"},
		{[]Instruction{inst(OpTypeImage, 1, 2, uint32(Dim1D), 0, 0, 0, 0, 0, uint32(AccessQualifierReadWrite))}, Version16, false, "{1.0 [Kernel ImageBasic ImageReadWrite Sampled1D] []}"},
	} {
		for range 2 { // in both orders
			var all Requirements
			for _, in := range c.insts {
				var one Requirements
				one.Add(in)
				all.Merge(&one)
			}
			declared, err := all.Resolve(c.limit, func(string) bool { return c.extensions })
			got := fmt.Sprint(declared)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			slices.Reverse(c.insts)
		}
	}
}

func TestAddDoesNotAllocate(t *testing.T) {
	var r Requirements
	load := inst(OpLoad, 1, 2, 3, uint32(MemoryAccessAligned), 4)
	if n := testing.AllocsPerRun(10, func() { r.Add(load) }); n != 0 {
		t.Errorf("Add allocates %v times", n)
	}
}

func TestOpcodesFitTheSet(t *testing.T) {
	if len(coreTable.index) > 64*len(Requirements{}.ops) {
		t.Errorf("the grammar has opcodes up to %d: enlarge Requirements.ops", len(coreTable.index))
	}
}
