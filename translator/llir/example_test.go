package llir_test

import (
	"context"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/translator/llir"
)

// This builds the kernel data[get_global_id(0)] *= factor, and writes it as SPIR-V.
func Example() {
	m := ir.NewModule()
	m.TargetTriple = "spir64-unknown-unknown"
	globalID := m.NewFunc("_Z13get_global_idj", types.I64, ir.NewParam("", types.I32))
	globalID.CallingConv = enum.CallingConvSPIRFunc

	data := ir.NewParam("data", &types.PointerType{ElemType: types.Float, AddrSpace: 1})
	factor := ir.NewParam("factor", types.Float)
	kernel := m.NewFunc("scale", types.Void, data, factor)
	kernel.CallingConv = enum.CallingConvSPIRKernel

	entry := kernel.NewBlock("")
	id := entry.NewCall(globalID, constant.NewInt(types.I32, 0))
	id.CallingConv = enum.CallingConvSPIRFunc
	element := entry.NewGetElementPtr(types.Float, data, id)
	entry.NewStore(entry.NewFMul(entry.NewLoad(types.Float, element), factor), element)
	entry.NewRet(nil)

	ctx := context.Background()
	module, err := llir.Load(ctx, m, translator.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	spirv, err := module.ToSPIRV(ctx, translator.SPIRVOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(module.Kernels()[0], spirvmodule.IsBinary(spirv))
	// Output: kernel void scale(global float *data, float factor) true
}
