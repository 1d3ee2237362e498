package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spirvbridge/spirvbridge/translator"
)

// manyFunctions is large enough for every stage to go parallel. Its functions meet types, constants, builtins and
// helpers in different orders, so that any dependence on scheduling shows.
func manyFunctions() []byte {
	var source strings.Builder
	source.WriteString(triple + `
		declare spir_func i64 @_Z13get_global_idj(i32)
		declare spir_func float @_Z4sqrtf(float)
		declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)
		define spir_func i32 @f0(ptr addrspace(1) %p, i32 %x) { ret i32 %x }`)
	for i := 1; i <= 400; i++ {
		source.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i), "LAST", fmt.Sprint(i-1), "ODD", fmt.Sprint(33+i%50),
			"LANES", fmt.Sprint(2+i%7), "BYTES", fmt.Sprint(8+i%9)).Replace(`
			define spir_func i32 @fTHIS(ptr addrspace(1) %p, i32 %x) {
			  %room = alloca [THIS x i64]
			  call void @llvm.memset.p0.i64(ptr %room, i8 7, i64 BYTES, i1 false)
			  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
			  %at = getelementptr <LANES x float>, ptr addrspace(1) %p, i64 %id
			  %v = load <LANES x float>, ptr addrspace(1) %at
			  %lane = extractelement <LANES x float> %v, i32 1
			  %root = call spir_func float @_Z4sqrtf(float %lane)
			  %whole = fptosi float %root to iODD
			  %part = udiv iODD %whole, THIS
			  %low = trunc iODD %part to i32
			  %old = call spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %p, i32 %low)
			  %y = call spir_func i32 @fLAST(ptr addrspace(1) %p, i32 %old)
			  ret i32 %y }`))
	}
	return []byte(source.String())
}

// everyOutput takes source through each reader and writer.
func everyOutput(ctx context.Context, source []byte) ([]byte, error) {
	spirv, err := translator.ToSPIRV(ctx, source, translator.SPIRVOptions{})
	all := [][]byte{spirv}
	for _, options := range []translator.LLVMOptions{{}, {Text: true}, {LLVMVersion: 14}} {
		back, backErr := translator.ToLLVM(ctx, spirv, options)
		again, againErr := translator.ToSPIRV(ctx, back, translator.SPIRVOptions{})
		all, err = append(all, back, again), errors.Join(err, backErr, againErr)
	}
	lowered, lowerErr := translator.ToAMDGPU(ctx, source, translator.AMDGPUOptions{Target: "gfx90a", Format: translator.AMDGPUBitcode})
	ptx, ptxErr := translator.ToPTX(ctx, source, translator.PTXOptions{Target: "sm_80"})
	openCLC, sourceErr := translator.ToOpenCLC(ctx, source, translator.OpenCLCOptions{Target: "cl3.0"})
	if sourceErr != nil {
		return nil, sourceErr
	}
	return bytes.Join(append(all, lowered, ptx, openCLC.Text), nil), errors.Join(err, lowerErr, ptxErr)
}

func TestParallelAndConcurrentRunsGiveTheSameBytes(t *testing.T) {
	t.Run("code", func(t *testing.T) { needSameBytes(t, manyFunctions(), everyOutput) })
	for _, s := range shapes {
		if strings.HasPrefix(s.name, "described") {
			t.Run(s.name, func(t *testing.T) { needSameBytes(t, []byte(triple+s.generate(1200)), describedOutputs) })
		}
	}
}

// describedOutputs takes debug information through the readers and writers that share its work among goroutines.
func describedOutputs(ctx context.Context, source []byte) ([]byte, error) {
	spirv, err := translator.ToSPIRV(ctx, source, translator.SPIRVOptions{DebugInfo: translator.DebugShader200})
	back, backErr := translator.ToLLVM(ctx, spirv, translator.LLVMOptions{})
	again, againErr := translator.ToSPIRV(ctx, back, translator.SPIRVOptions{})
	return slices.Concat(spirv, back, again), errors.Join(err, backErr, againErr)
}

func needSameBytes(t *testing.T, source []byte, outputs func(context.Context, []byte) ([]byte, error)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want, err := outputs(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	for _, cores := range []int{2, 7} {
		runtime.GOMAXPROCS(cores)
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				if got, err := outputs(t.Context(), source); err != nil || !bytes.Equal(got, want) {
					t.Errorf("on %d cores the output differs (%v)", cores, err)
				}
			})
		}
		group.Wait()
	}
}

func TestCancellation(t *testing.T) {
	source := manyFunctions()
	spirv := toSPIRV(t, source, translator.SPIRVOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := translator.ToSPIRV(ctx, source, translator.SPIRVOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("forward: %v", err)
	}
	if _, err := translator.ToLLVM(ctx, spirv, translator.LLVMOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("reverse: %v", err)
	}
}
