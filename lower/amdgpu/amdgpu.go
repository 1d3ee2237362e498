// Package amdgpu lowers canonical IR to LLVM IR for amdgcn-amd-amdhsa, and has clang and lld make a code object of it.
//
// [Lower] works in two halves. The first replaces builtins while the module still has SPIR's address spaces and handle
// types. The second, in spaces.go, moves the whole module to AMDGPU's.
package amdgpu

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/lower/internal/prepare"
	"github.com/spirvbridge/spirvbridge/ocl"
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
	lower.Options
	Target Target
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
	m       *ir.Module
	formats []*ir.Metadata // of printf
	flushes bool
	isOpen  bool // the module is a part of a program, for no processor in particular: see [Restore]
}

// Lower turns m, which is canonical, into amdgcn IR. After an error, m is of no use.
func Lower(ctx context.Context, m *ir.Module, options Options) (*Lowered, error) {
	l := &lowerer{Options: options, m: m}
	err := l.pipeline().Run(ctx, m, ir.Canonical())
	if err != nil {
		return nil, err
	}
	return &Lowered{Module: m, options: options, flushes: l.flushes}, nil
}

func (l *lowerer) target() *prepare.Target {
	anyFloat := legalize.FloatWidths{Float: true, Double: true}
	target := &prepare.Target{
		Name: targetName, Intrinsics: []string{"llvm.trap"}, HasDynamicLocals: true,
		Legal:     legalize.Options{LongComposites: true, BitInstructions: true, Freeze: true, FloatAtomicAdd: anyFloat, FloatAtomicMinMax: anyFloat},
		Optimizer: optimize.Options{Effort: optimize.Tidy},
	}
	if l.m.IsForAMD() {
		admitFlavour(target)
	}
	return target
}

func (l *lowerer) pipeline() passes.Pipeline {
	return slices.Concat(l.target().Pipeline(l.Options.Options), passes.Pipeline{
		{Name: "settle symbols", Run: passes.OnTables(l.settleSymbols), Leaves: ir.Canonical()},
		{Name: "strip hints", Run: passes.OnBodies(stripHints)},
	}, l.lastPasses())
}

// lastPasses take a prepared module to amdgcn IR.
func (l *lowerer) lastPasses() passes.Pipeline {
	return passes.Pipeline{
		{Name: "lower printf", Run: passes.OnTables(func(m *ir.Module) { l.formats = lowerPrintfs(m) }), Leaves: ir.SourceForm()},
		{Name: "describe functions", Run: passes.OnTables(func(*ir.Module) { l.flushes = l.describeFunctions() })},
		{Name: "lower builtins, handles and address spaces", Run: l.leaveSPIR},
		{Name: "describe the module", Run: passes.OnTables(l.describeModule)},
	}
}

// leaveSPIR is one pass, since the lowered builtins treat handles as what those become only at its end.
func (l *lowerer) leaveSPIR(ctx context.Context, m *ir.Module) {
	target := expand.Target{Name: targetName, SubgroupSize: l.Target.wavefront, Lower: l.builtin}
	if m.IsForAMD() {
		adaptImports(ctx, m)
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { expand.Builtins(f, target) }))
	// No builtin is left, so this only writes the kernels' metadata, for which it needs the handles' own types.
	fault.Check(ocl.Expand(ctx, m, ocl.ExpandOptions{Env: ocl.SPVIR}))
	moveSpaces(ctx, m)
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

func (l *lowerer) describeModule(m *ir.Module) {
	m.Triple, m.DataLayout = triple, dataLayout
	m.Named = slices.DeleteFunc(m.Named, func(named ir.NamedMetadata) bool {
		return named.Name != "opencl.ocl.version" && (!l.isOpen || named.Name != debuginfo.Units && named.Name != debuginfo.ModuleFlags)
	})
	number := func(n int64) *ir.Metadata { return ir.NewConstant(ir.Int(m.Types.I32, n)) }
	const mustAgree = 1
	version := ir.NewTuple(number(mustAgree), ir.NewString("amdhsa_code_object_version"), number(100*codeObjectVersion))
	flags := slices.DeleteFunc(m.NamedNodes(debuginfo.ModuleFlags), func(flag *ir.Metadata) bool { return flag.Op(1).AsString() == version.Op(1).AsString() })
	m.SetNamed(debuginfo.ModuleFlags, append(flags, version)...)
	m.SetNamed("llvm.printf.fmts", l.formats...)
}

// call adds a call of an intrinsic that is not overloaded, or of a function of ROCm's libraries.
func call(b *ir.Builder, name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Intrinsic(name, nil, result, args...)
}
