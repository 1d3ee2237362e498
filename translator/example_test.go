package translator_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

const clearKernel = `
target triple = "spir64"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @clear(ptr addrspace(1) %buffer) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %cell = getelementptr i32, ptr addrspace(1) %buffer, i64 %id
  store i32 0, ptr addrspace(1) %cell
  ret void
}`

func ExampleToSPIRV() {
	binary, err := translator.ToSPIRV(context.Background(), []byte(clearKernel), translator.SPIRVOptions{
		MaxVersion: spirvmodule.Version12,
	})
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirvmodule.Decode(binary)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("SPIR-V", module.Version)
	// Output: SPIR-V 1.0
}

func ExampleToLLVM() {
	ctx := context.Background()
	binary, err := translator.ToSPIRV(ctx, []byte(clearKernel), translator.SPIRVOptions{})
	if err != nil {
		log.Fatal(err)
	}
	text, err := translator.ToLLVM(ctx, binary, translator.LLVMOptions{LLVMVersion: 14, Text: true})
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "store") {
			fmt.Print(line)
		}
	}
	// Output: store i32 0, i32 addrspace(1)* %cell, align 4
}

func ExampleError() {
	const source = `
target triple = "spir64"

define spir_func void @jump(ptr %to) {
  call spir_func void %to()
  ret void
}`
	_, err := translator.ToSPIRV(context.Background(), []byte(source), translator.SPIRVOptions{})
	if failure, ok := errors.AsType[*translator.Error](err); ok {
		fmt.Println(failure.Kind == translator.Unsupported, failure.Function)
	}
	// Output: true jump
}

func ExampleLink() {
	ctx := context.Background()
	load := func(name, text string) *translator.Module {
		m, err := translator.Load(ctx, []byte(text), translator.LoadOptions{Name: name})
		if err != nil {
			log.Fatal(err)
		}
		return m
	}
	app := load("app.ll", `
		declare spir_func float @_Z6squaref(float)
		define spir_kernel void @area(ptr addrspace(1) %out, float %side) {
		  %result = call spir_func float @_Z6squaref(float %side)
		  store float %result, ptr addrspace(1) %out
		  ret void
		}`)
	library := load("library.ll", `
		define spir_func float @_Z6squaref(float %x) {
		  %y = fmul float %x, %x
		  ret float %y
		}`)
	program, err := translator.Link(ctx, []*translator.Module{app}, translator.LinkOptions{Libraries: []*translator.Module{library}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(app.Imports(), program.Imports(), program.Exports())
	// Output: [square(float)] [] [area]
}
