// Package openclc lowers canonical IR to OpenCL C, which every OpenCL driver takes.
//
// All that C cannot say is first removed from the IR: generic pointers for OpenCL C 1.2, the builtins that a version
// lacks, half without its extension. Builtins then become calls, by the table that the way back to LLVM IR uses, and
// pointers get types. The printer is left to keep out of C's undefined behaviour, and to be read by people.
package openclc

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/internal/prepare"
	"github.com/spirvbridge/spirvbridge/ocl"
)

// Options say what OpenCL C to write.
type Options struct {
	lower.Options
	Version Version
	// Features are extensions, and features of OpenCL C 3.0, that the compiler is known to have.
	Features []string
	// OnlyFeatures says that it has no others. Otherwise one that is not listed is used where there is no other way.
	OnlyFeatures bool
	// RenameKernels gives another name to a kernel whose own C does not allow. Otherwise such a kernel is refused.
	RenameKernels bool
}

// Source is a program in OpenCL C.
type Source struct {
	Text []byte
	// Renamed has the source's name for each kernel that could not keep the module's.
	Renamed map[string]string
}

// lowering is the state of one run.
type lowering struct {
	dialect
	module *ir.Module
	target *prepare.Target
	// modern says that atomics and barriers take the forms of OpenCL C 2.0.
	modern bool
	// scopedFences says that fences do so alone. PoCL 3 has no mem_fence for SPIR, only its successor.
	scopedFences bool
	prototypes   map[*ir.Function]ocl.Prototype
}

func newLowering(m *ir.Module, options Options) *lowering {
	l := &lowering{module: m, dialect: dialect{version: options.Version, listed: options.Features, complete: options.OnlyFeatures}}
	l.target = &prepare.Target{
		Name: "OpenCL C", Takes32Bits: true, HasDeviceFeatures: true, Admit: l.admit,
		Legal: legalize.Options{
			LongComposites: true, FillWithStores: true,
			VariableLengthArrays: true, // so that the refusal is ours
		},
		// The driver optimizes, and the reader is served by the module's own functions.
		Optimizer: optimize.Options{Effort: optimize.Required, MustInline: l.mustInline},
	}
	return l
}

// Lower returns the source for a module in canonical form, which it consumes.
func Lower(ctx context.Context, m *ir.Module, options Options) (source *Source, err error) {
	defer fault.Recover(&err)
	l := newLowering(m, options)
	naming := passes.Pipeline{{Name: "name values as debug information does", Run: passes.OnBodies(nameFromDebugInformation)}}
	fault.Check(slices.Concat(naming, l.restriction(options.Options), passes.Pipeline{
		{Name: "compute on halves as floats", Run: passes.OnBodies(l.softenHalves)},
		{Name: "call builtins", Run: l.callBuiltins},
		{Name: "simplify forms", Run: passes.OnBodies(l.simplifyForms)},
		{Name: "prune", Run: passes.OnTables(prune)},
		{Name: "keep NaNs as bits", Run: passes.OnTables(keepNaNsAsBits)},
		{Name: "type pointers", Run: passes.With(pointers.Infer, pointers.ForLLVM), Leaves: &ir.Stage{Name: "typed"}},
	}).Run(ctx, m, ir.Canonical()))
	return l.write(ctx, options.RenameKernels), nil
}

// Restrict leaves a canonical module with only the address spaces and builtins of OpenCL C 1.2 and these extensions, as
// SPIR 1.2 needs it. After an error, the module is of no use.
func Restrict(ctx context.Context, m *ir.Module, extensions []string) error {
	l := newLowering(m, Options{Version: CL12, Features: append(slices.Clip(extensions), string(halves))})
	l.scopedFences = slices.Contains(extensions, string(acquireRelease)) && slices.Contains(extensions, string(deviceScope))
	return l.restriction(lower.Options{}).Run(ctx, m, ir.Canonical())
}

// restriction returns the passes that leave only what the version has.
func (l *lowering) restriction(options lower.Options) passes.Pipeline {
	return slices.Concat(passes.Pipeline{
		{Name: "make functions of blocks", Run: passes.OnTables(demoteBlockKernels)},
	}, l.target.Pipeline(options), passes.Pipeline{
		{Name: "prune", Run: passes.OnTables(prune)},
		{Name: "refuse recursion", Run: passes.OnTables(func(m *ir.Module) { calleesFirst(m) })},
		{Name: "take images out of memory", Run: freeReferences},
		{Name: "resolve address spaces", Run: l.resolveSpaces, Leaves: &ir.Stage{Name: "OpenCL C"}},
		{Name: "branch on choices of handles", Run: passes.OnBodies(branchOnHandles)},
		{Name: "expand the builtins that the version lacks", Run: l.restrictBuiltins},
	})
}

// exports leaves out the variables, which no host can reach in a program that is built from source.
func exports(m *ir.Module) []*ir.Value {
	return slices.DeleteFunc(link.Exports(m), func(v *ir.Value) bool { return v.Function() == nil })
}

func prune(m *ir.Module) { link.Prune(m, exports(m)) }

// mustInline also names the functions that keep pointers in their callers' variables. Inlined, those are promoted. Left in
// memory as integers, they would keep a compiler from doing that.
func (l *lowering) mustInline(f *ir.Function) bool {
	isKept := func(t *ir.Type) bool {
		return t.IsPointer() && (hasOwnNull(t.Space) || t.Space == ir.SpaceGeneric && !l.has(genericSpace))
	}
	for v := range f.Instructions() {
		if v.Op == ir.OpLoad && isKept(v.Type) || v.Op == ir.OpStore && isKept(v.Args[0].Type) {
			return true
		}
	}
	return passesHandles(f)
}

func (l *lowering) admit(f *ir.Function) {
	d := dialect{version: l.version, listed: l.listed, complete: l.complete} // its own, as bodies are admitted in parallel
	for v := range f.Instructions() {
		switch {
		case v.Op == ir.OpAlloca && len(v.Args) > 0:
			fault.Refuse("OpenCL C has no arrays of variable length: a driver with SPV_INTEL_variable_length_array can run this")
		case v.Op == ir.OpBuiltin:
			d.admitBuiltin(v.Builtin())
		}
	}
}

func inline(ctx context.Context, m *ir.Module, chosen func(*ir.Function) bool) {
	optimize.Run(ctx, m, optimize.Options{Effort: optimize.Required, MustInline: chosen})
	prune(m)
}

func (l *lowering) resolveSpaces(ctx context.Context, m *ir.Module) {
	l.modern = l.has(genericSpace) && l.has(acquireRelease) && l.has(sequential) && l.has(deviceScope)
	options := spaces.ResolveOptions{Roots: exports(m), Inline: func(chosen func(*ir.Function) bool) { inline(ctx, m, chosen) }}
	options.MoveVariables = !l.has(globalVariables) && slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Type.Space.IsGlobal() })
	if l.modern && !options.MoveVariables {
		spaces.StoreAsIntegers(ctx, m)
		return
	}
	obstacle := spaces.Resolve(ctx, m, options)
	if obstacle != nil && options.MoveVariables && l.mayUse(globalVariables) {
		options.MoveVariables = false
		obstacle = spaces.Resolve(ctx, m, options)
	}
	if obstacle == nil {
		return
	}
	inFunction(obstacle.Function, func() {
		if obstacle.Written != nil {
			l.need(globalVariables, "that the program-scope variable "+quote(obstacle.Written.Name)+" is written to")
		}
		l.need(genericSpace, runTimeSpace)
	})
	l.modern = true
	spaces.StoreAsIntegers(ctx, m)
}

// inFunction names f in the fault that work raises.
func inFunction(f *ir.Function, work func()) {
	fault.Check(fault.InFunction(fault.Catch(work), f.Name))
}

// eachBody is for the passes that note features, and so cannot run in parallel.
func eachBody(ctx context.Context, m *ir.Module, work func(*ir.Function)) {
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			fault.Check(ctx.Err())
			inFunction(f, func() { work(f) })
		}
	}
}
