// Package amdgpu lowers canonical IR to LLVM IR for amdgcn-amd-amdhsa, and has clang and lld make a code object of it.
//
// [Lower] works in two halves. The first replaces builtins while the module still has SPIR's address spaces and handle
// types. The second, in spaces.go, moves the whole module to AMDGPU's.
package amdgpu

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	triple = "amdgcn-amd-amdhsa"
	// dataLayout is the part that all releases share. LLVM's readers add what theirs has beyond it.
	dataLayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-" +
		"v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
	// codeObjectVersion fixes the layout of the hidden arguments.
	codeObjectVersion = 5
	// targetName is for messages.
	targetName = "the AMDGPU target"
)

// Options direct [Lower].
type Options struct {
	Target Target
	// CorrectlyRounded asks that of division and square root in float, in place of OpenCL's 2.5 and 3 ulp.
	CorrectlyRounded bool
	// StatesAccuracy says that the input has !fpmath wherever it allows such an error, as LLVM IR does and SPIR-V cannot.
	StatesAccuracy bool
	// FlushDenormals flushes those of float in every kernel that does not ask to keep them.
	FlushDenormals bool
}

// A Lowered module is amdgcn IR that may still call ROCm's device libraries.
type Lowered struct {
	Module  *ir.Module
	options Options
	// flushes says that some kernel flushes denormals, so that other functions cannot know the mode.
	flushes bool
}

// lowerer is the state of one run. Parallel work only reads it.
type lowerer struct {
	Options
	m *ir.Module
}

// Lower turns m, which is canonical, into amdgcn IR. After an error, m is of no use.
func Lower(ctx context.Context, m *ir.Module, options Options) (result *Lowered, err error) {
	defer fault.Recover(&err)
	if m.Layout.PointerBits != 64 {
		fault.Refuse("the module has 32-bit addresses, and %s has 64-bit ones: compile with -target spir64", targetName)
	}
	anyFloat := legalize.FloatWidths{Float: true, Double: true}
	fault.Check(legalize.Run(ctx, m, legalize.Options{
		Derive: true, LongComposites: true, BitInstructions: true, FloatAtomicAdd: anyFloat, FloatAtomicMinMax: anyFloat,
		FunctionPointers: true, // so that the refusal is ours, and names no extension of SPIR-V
		KeepIntrinsic:    func(name string) bool { return name == "llvm.trap" },
	}))
	l := &lowerer{Options: options, m: m}
	l.settleSymbols()
	l.prepareBodies(ctx)
	formats := lowerPrintfs(m)
	target := expand.Target{Name: targetName, SubgroupSize: l.Target.wavefront, Lower: l.builtin}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { expand.Builtins(f, target) }))

	result = &Lowered{Module: m, options: options, flushes: l.describeFunctions()}
	// No builtin is left, so this only writes the kernels' metadata, for which it needs the handles' own types.
	fault.Check(ocl.Expand(ctx, m, ocl.ExpandOptions{Env: ocl.SPVIR}))
	moveSpaces(ctx, m)
	describeModule(m, formats)
	return result, nil
}

// prepareBodies lets the builtins see the constants that the source gave them, and says how exact arithmetic must be.
func (l *lowerer) prepareBodies(ctx context.Context) {
	fuses := expand.MayContract(l.m)
	// This asks whether callees have bodies, so no worker may be rewriting one.
	fault.Check(l.m.ForEachBody(ctx, func(_ int, f *ir.Function) { stripBody(f) }))
	fault.Check(l.m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		optimize.Promote(f)
		optimize.Simplify(f)
		for v := range f.Instructions() {
			switch {
			case v.Op == ir.OpFDiv:
				l.allowError(v, divisionULPs)
			case v.Builtin().IsStd(spv.OpenCLStdSqrt):
				l.allowError(v, sqrtULPs)
			case (v.Op == ir.OpFAdd || v.Op == ir.OpFSub || v.Op == ir.OpFMul) && fuses[&f.Value]:
				v.With(ir.FlagContract)
			}
		}
	}))
}

// builtin is [expand.Target.Lower].
func (l *lowerer) builtin(e *expand.Expander, v *ir.Value) *ir.Value {
	for _, family := range [...]func(*expand.Expander, *ir.Value) *ir.Value{
		arithmetic, l.variable, l.wavefront, atomic, barrier, image, genericCast,
	} {
		if result := family(e, v); result != nil {
			return result
		}
	}
	return nil
}

func describeModule(m *ir.Module, printfFormats []*ir.Metadata) {
	m.Triple, m.DataLayout = triple, dataLayout
	m.Named = slices.DeleteFunc(m.Named, func(named ir.NamedMetadata) bool { return named.Name != "opencl.ocl.version" })
	number := func(n int64) *ir.Metadata { return ir.NewConstant(ir.Int(m.Types.I32, n)) }
	const mustAgree = 1
	m.SetNamed("llvm.module.flags", ir.NewTuple(number(mustAgree), ir.NewString("amdhsa_code_object_version"), number(100*codeObjectVersion)))
	m.SetNamed("llvm.printf.fmts", printfFormats...)
}

// call adds a call of an intrinsic that is not overloaded, or of a function of ROCm's libraries.
func call(b *ir.Builder, name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Intrinsic(name, nil, result, args...)
}
