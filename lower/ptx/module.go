package ptx

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
)

// The limits of every target.
const (
	maxConstant     = 64 << 10
	maxStaticShared = 48 << 10
)

// writer is what the emitters of all functions share, and only read.
type writer struct {
	*lowering
	layout  *ir.Layout
	stored  *ir.TypeMap // gives booleans a byte
	names   map[*ir.Value]string
	visible map[*ir.Value]bool
	taken   map[string]bool // the names of the visible symbols
	version int
	// initialized counts towards maxInitialized.
	initialized uint64

	// marksShared says that a pointer to shared memory is its address plus sharedMark. Address 0 is in use there, and so
	// cannot be the null pointer of a module that can tell.
	marksShared bool
	// reservesNull says that the module can tell a constant pointer from null, so that no variable may lie there.
	reservesNull bool
	// hasConstParams says that a kernel takes a pointer to .const, which rules out generic pointers to it.
	hasConstParams  bool
	hasSharedParams bool
}

const (
	sharedMark = "0x100000000"
	nullSize   = 16 // what [nullSymbol] costs
)

func (l *lowering) write(ctx context.Context) []byte {
	m := l.module
	w := &writer{lowering: l, layout: m.Layout, names: map[*ir.Value]string{}, visible: map[*ir.Value]bool{}, version: l.Target.version}
	w.stored = ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type { return pick(t.IsBool(), m.Types.I8, nil) })
	w.nameSymbols()
	w.survey()
	w.checkSizes()
	variables := w.variables()

	emitters, prototypes, bodies := make([]*emitter, m.Workers()), make([][]byte, len(m.Functions)), make([][]byte, len(m.Functions))
	fault.Check(m.InParallel(ctx, len(m.Functions), len(emitters), func(worker, i int) error {
		if emitters[worker] == nil {
			emitters[worker] = &emitter{writer: w, leaves: map[*ir.Type][]leaf{}}
		}
		return fault.InFunction(fault.Catch(func() { prototypes[i], bodies[i] = emitters[worker].function(m.Functions[i]) }), m.Functions[i].Name)
	}))

	header := fmt.Appendf(nil, "// Written by spirvbridge.\n\n.version %d.%d\n.target %s%s\n.address_size 64\n\n", w.version/10, w.version%10, l.Target.Name,
		pick(l.OpenCL, ", texmode_independent", ""))
	if w.reservesNull {
		header = fmt.Appendf(header, ".visible .const .align %d .b8 %s[1];\n", nullSize, nullSymbol)
	}
	if l.usesLaunch.Load() {
		header = append(header, ".visible .const .align 8 .u64 "+LaunchSymbol+"[4] = {0, 0, 0, 3};\n"...)
	}
	if w.hasSharedParams && !l.OpenCL || slices.ContainsFunc(m.Globals, locals.IsDynamic) {
		header = append(header, ".extern .shared .align 128 .b8 "+dynamicSymbol+"[];\n"...)
	}
	return slices.Concat(slices.Concat([][]byte{header}, prototypes, [][]byte{variables}, bodies)...)
}

func isShared(t *ir.Type) bool { return t.IsPointer() && t.Space == ir.SpaceLocal }

// survey finds what one function does that others must allow for.
func (w *writer) survey() {
	w.hasConstParams = w.takesConstantPointers()
	for _, f := range w.module.Functions {
		for _, param := range f.Params {
			if f.Kernel != nil && param.Type.IsPointer() {
				w.hasSharedParams = w.hasSharedParams || isShared(param.Type)
			}
		}
		for v := range f.Instructions() {
			if v.Op.IsCast() && (isShared(v.Type) || isShared(v.Args[0].Type)) {
				w.marksShared = true
			}
			if v.Op.IsCast() || v.Op == ir.OpStore {
				w.reservesNull = w.reservesNull || v.Args[0].Type.IsPointer() && w.space(v.Args[0].Type.Space) == ".const"
			}
		}
	}
}

func (w *writer) checkSizes() {
	total := func(space string, counts func(*ir.Global) bool) (size uint64) {
		for _, g := range w.module.Globals {
			if g.Type.Space != spaceSampler && !locals.IsDynamic(g) && w.space(g.Type.Space) == space && counts(g) {
				size = ir.AlignUp(size, variableAlign(w.layout, &g.Value)) + w.layout.Size(g.Elem)
			}
		}
		return size
	}
	all := func(*ir.Global) bool { return true }
	if size := total(".const", all) + pick[uint64](w.reservesNull, nullSize, 0); size > maxConstant {
		fault.NeedSetting(fault.Limit, fault.CUDAABI, "the constant variables take %d bytes, and NVIDIA's OpenCL has room for %d", size, maxConstant)
	}
	if total(".shared", all) <= maxStaticShared {
		return
	}
	for _, f := range w.module.Functions {
		if f.Kernel == nil {
			continue
		}
		reached := link.Reach(&f.Value)
		if size := total(".shared", func(g *ir.Global) bool { return reached[&g.Value] }); size > maxStaticShared {
			fault.Exceed("the local variables of %q take %d bytes, and PTX allows %d: pass the rest as local arguments", f.Name, size, maxStaticShared)
		}
	}
}
