package lower_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/ptxsim"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func addSeeds(f *testing.F) {
	for _, body := range []string{`@t = addrspace(2) constant {i8, <3 x i33>} {i8 1, <3 x i33> zeroinitializer}
	define i128 @g(<5 x i1> %m, {} %none, ptr byval([0 x i8]) %empty) noinline { %n = bitcast <5 x i1> %m to i5  %w = sext i5 %n to i128  ret i128 %w }
	define spir_kernel void @k(ptr addrspace(3) %p, <5 x i8> %v) {
	  %m = trunc <5 x i8> %v to <5 x i1>  %w = call i128 @g(<5 x i1> %m, {} undef, ptr byval([0 x i8]) null)
	  %c = load i128, ptr addrspace(2) @t, align 1  %q = udiv i128 %w, %c
	  store volatile i128 %q, ptr addrspace(3) %p  %old = atomicrmw nand ptr addrspace(3) %p, i8 1 seq_cst  ret void }`,
		`@l = internal addrspace(3) global [3 x half] zeroinitializer  @d = external addrspace(3) global [0 x i32]
	@p = addrspace(2) constant ptr addrspace(2) @s  @s = addrspace(2) constant [6 x i8] c"%5F%d\00"
	declare i32 @printf(ptr addrspace(2), ...)  declare i32 @__spirv_GroupNonUniformIAdd(i32, i32, i32)
	define spir_kernel void @A7(ptr addrspace(1) %o, ptr addrspace(2) %c, i32 %n) {
	e: switch i32 %n, label %b [i32 1, label %j  i32 2, label %j]
	b: %h = load volatile half, ptr addrspace(3) @l  %f = fpext half %h to double  %u = load ptr addrspace(2), ptr addrspace(2) @p
	  %x = load i32, ptr addrspace(2) %u  %r = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @s, double %f, i32 %x)  br label %j
	j: %v = phi i32 [%r, %b], [%n, %e], [%n, %e]  %sum = call i32 @__spirv_GroupNonUniformIAdd(i32 3, i32 0, i32 %v)
	  store i32 %sum, ptr addrspace(3) @d  %g = sitofp i32 %sum to float  %a = atomicrmw fadd ptr addrspace(1) %o, float %g monotonic  ret void }`,
	} {
		for variant := range uint8(4) {
			f.Add([]byte("target triple = \"spir64\"\n"+body), variant)
		}
	}
}

// needOutput ends a test whose input was refused, and fails it for any other error.
func needOutput(t *testing.T, err error) {
	if refusal, ok := errors.AsType[*translator.Error](err); ok && refusal.Kind != translator.Internal {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// FuzzPTX wants any input to be refused, or to give PTX that the interpreter and ptxas read.
func FuzzPTX(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, input []byte, variant uint8) {
		options := translator.PTXOptions{Target: "sm_86", ABI: translator.PTXABI(variant & 1), Tuning: translator.Tuning{NoOptimize: variant&2 != 0}}
		output, err := translator.ToPTX(irtest.Verifying(t), input, options)
		needOutput(t, err)
		if _, err := new(ptxsim.Device).Load(output); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "module.ptx")
		if err := os.WriteFile(path, output, 0o600); err != nil {
			t.Fatal(err)
		}
		testtool.Judge(t, nil, "ptxas", "-arch=sm_86", "-O0", path, "-o", path+".cubin")
	})
}

// FuzzAMDGPU wants any input to be refused, or to give IR that our parser and LLVM's verifier take.
func FuzzAMDGPU(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, input []byte, variant uint8) {
		options := translator.AMDGPUOptions{
			Target: [...]string{"gfx90a", "gfx1100"}[variant&1], Format: translator.AMDGPUText, Tuning: translator.Tuning{NoOptimize: variant&2 != 0},
		}
		output, err := translator.ToAMDGPU(irtest.Verifying(t), input, options)
		needOutput(t, err)
		if _, err := text.Parse(t.Context(), output); err != nil {
			t.Fatal(err)
		}
		testtool.Judge(t, output, "opt-22", "-passes=verify", "-disable-output")
	})
}
