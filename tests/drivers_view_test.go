package tests

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestAnInitializerHoldsTheAddressOfAByte(t *testing.T) {
	testtool.Validate(t, toSPIRV(t, []byte(triple+`@flag = addrspace(1) global i8 1
		@table = addrspace(1) global [1 x ptr addrspace(1)] [ptr addrspace(1) @flag]`), translator.SPIRVOptions{}))
}

func TestAnAtomicTakesThePointerFromBeforeItsCast(t *testing.T) {
	const add = "@_Z16atomic_fetch_addPU3AS4VU7_Atomicii"
	module := toSPIRV(t, []byte(triple+`declare spir_func i32 `+add+`(ptr addrspace(4), i32)
		define spir_kernel void @k(ptr addrspace(1) %counter) {
		  %generic = addrspacecast ptr addrspace(1) %counter to ptr addrspace(4)
		  %old = call spir_func i32 `+add+`(ptr addrspace(4) %generic, i32 1)
		  ret void
		}`), translator.SPIRVOptions{})
	testtool.Validate(t, module)
	mustHold(t, string(toLLVM(t, module, translator.LLVMOptions{Text: true, TargetEnv: translator.SPVIR})), "AtomicIAddPU3AS1")
}

// A driver's own reader of SPIR-V adds no nobuiltin, so no call may go to a function with one of libc's names.
func TestNoCallNamesALibraryFunction(t *testing.T) {
	module := toSPIRV(t, []byte(triple+`define spir_func i32 @abs(i32 %x) {
		  ret i32 %x
		}
		define internal spir_func float @floorf(float %x) {
		  ret float %x
		}
		define spir_kernel void @k(i32 %n, float %x) {
		  %a = call spir_func i32 @abs(i32 %n)
		  %b = call spir_func float @floorf(float %x)
		  ret void
		}`), translator.SPIRVOptions{})
	testtool.Validate(t, module)
	mustHold(t, string(toLLVM(t, module, translator.LLVMOptions{Text: true})),
		"define spir_func i32 @abs(", "not call spir_func i32 @abs(", "not @floorf(", "call spir_func float @floorf.own(")
}
