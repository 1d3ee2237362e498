package ptx_test

import (
	"errors"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/ptxsim"
	"github.com/spirvbridge/spirvbridge/translator"
)

// FuzzLower wants any input to be refused, or to give PTX that the interpreter can read.
func FuzzLower(f *testing.F) {
	f.Add(module(`@t = addrspace(2) constant {i8, <3 x i33>} {i8 1, <3 x i33> zeroinitializer}
	define i128 @g(<5 x i1> %m, {} %none, ptr byval([0 x i8]) %empty) noinline { %n = bitcast <5 x i1> %m to i5  %w = sext i5 %n to i128  ret i128 %w }
	define spir_kernel void @k(ptr addrspace(3) %p, <5 x i8> %v) {
	  %m = trunc <5 x i8> %v to <5 x i1>  %w = call i128 @g(<5 x i1> %m, {} undef, ptr byval([0 x i8]) null)
	  %c = load i128, ptr addrspace(2) @t, align 1  %q = udiv i128 %w, %c
	  store volatile i128 %q, ptr addrspace(3) %p  %old = atomicrmw nand ptr addrspace(3) %p, i8 1 seq_cst  ret void }`))
	f.Fuzz(func(t *testing.T, input []byte) {
		text, err := translator.ToPTX(irtest.Verifying(t), input, cuda)
		if refusal, ok := errors.AsType[*translator.Error](err); ok && refusal.Kind != translator.Internal {
			t.Skip(err)
		} else if err == nil {
			_, err = new(ptxsim.Device).Load(text)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
