package writer

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Debug information is described beside the work on the code, with placeholders for all ids. It joins a module that is
// complete without it, so it cannot change even an id of the code. It keeps to what both spirv-val and the Khronos
// translator's reader, which drivers embed, will take.

// description is a module's debug information in the making. Until it joins the module, it reads only its outline and the
// metadata, which no pass changes.
type description struct {
	*outline
	target *target.SPIRV
	main   *debugWriter
	err    error // why there is none

	declarations code
	shared       intern.Index // of places in declarations
	strings      stringTable
	needs        spv.Requirements
	producer     string // the compiler, if no instruction says

	locals               int // how many ids have local placeholders
	first                ref // the id of the first of them, once joined
	wishes               []wish
	void                 uint32
	sets                 [debuginfo.SetCount]uint32
	numbers, anyIntegers map[number]uint32
	integers             [1024]struct{ value, id uint32 } // a cache in front of numbers
	// hasDoubles starts as a guess, on which the description may come to rely.
	hasDoubles, reliesOnDoubles bool

	nodes          ir.NodeTable[nodeIDs]
	noText, noFile ir.Metadata // stand for absent ones
	queue          []func()
	next           int // in the queue
	depth, work    int
	cuts           []string // what passed a limit

	// These are nil until the description joins the module.
	joined     *writer
	bodies     map[*ir.Metadata]*ir.Function
	storage    map[*ir.Metadata]*ir.Global // by DIGlobalVariableExpression
	spareWords []uint32
}

// outline is what a module says of its debug information before it is legalized.
type outline struct {
	types        *ir.Types
	units        []*ir.Metadata
	dwarfVersion uint64
	globals      []*ir.Metadata
	inFunctions  []*ir.Metadata // each function's subprogram, then its variables
	instructions int
	usesDoubles  bool
}

// outlineOf returns nil for a module with no debug information.
func outlineOf(m *ir.Module) *outline {
	units := slices.DeleteFunc(slices.Clone(m.NamedNodes(debuginfo.Units)), func(n *ir.Metadata) bool { return !n.Is(ir.DICompileUnit) })
	if len(units) == 0 {
		return nil
	}
	o := &outline{types: m.Types, units: units, dwarfVersion: dwarfVersion(m)}
	eachDescribedGlobal(m, func(_ *ir.Global, n *ir.Metadata) { o.globals = append(o.globals, n) })
	for _, f := range m.Functions {
		if n := f.Attached(ir.AttachDebug); n.Is(ir.DISubprogram) {
			o.inFunctions = intern.Append(o.inFunctions, n)
		}
		o.instructions += f.ValueCount()
		for v := range f.Instructions() {
			if v.Op == ir.OpDebugDeclare || v.Op == ir.OpDebugValue {
				o.addVariable(v.DebugRecord().Variable)
			}
			o.usesDoubles = o.usesDoubles || v.Type == m.Types.Double
		}
	}
	return o
}

func (o *outline) addVariable(n *ir.Metadata) {
	if n.Is(ir.DILocalVariable) {
		o.inFunctions = intern.Append(o.inFunctions, n)
	}
}

func eachDescribedGlobal(m *ir.Module, visit func(*ir.Global, *ir.Metadata)) {
	for _, g := range m.Globals {
		for _, each := range g.Attachments() {
			if each.Kind == ir.AttachDebug {
				visit(g, each.Node)
			}
		}
	}
}

func dwarfVersion(m *ir.Module) uint64 {
	for _, flag := range m.NamedNodes(debuginfo.ModuleFlags) {
		if version, ok := flag.Op(2).AsInt(); ok && flag.Op(1).AsString() == debuginfo.DWARFVersion {
			return version
		}
	}
	return 0
}

// workers tells whether the description is worth a goroutine.
func (o *outline) workers() int {
	const workPerInstruction = 4 // as in C++, whose types outnumber its instructions
	return parallel.Workers(2, workPerInstruction*o.instructions)
}

// describe writes all that needs no look at the module.
func (o *outline) describe(ctx context.Context, to *target.SPIRV, hasDoubles bool) *description {
	d := &description{outline: o, target: to, hasDoubles: hasDoubles, numbers: map[number]uint32{}, anyIntegers: map[number]uint32{}}
	d.void = d.wish(wish{t: o.types.Void})
	for set := range debuginfo.SetCount {
		d.sets[set] = d.whenJoined(func() ref { return d.joined.set(set.String()) })
	}
	set, _ := debuginfo.SetByName(to.DebugSet)
	if set.IsNonSemantic() { // it would otherwise take SPIR-V 1.6, which drivers lack
		d.needs.AddExtension("SPV_KHR_non_semantic_info")
	}
	d.main = d.newWriter(set, o.units[0])
	d.err = fault.Catch(func() { d.main.describeOutline(ctx) })
	return d
}

// newID returns a new id, or until the description is joined a placeholder for one.
func (d *description) newID() uint32 {
	if d.joined != nil {
		return uint32(d.joined.newID())
	}
	if d.locals == maxBound {
		exceedBound()
	}
	d.locals++
	return uint32(localRef) + uint32(d.locals-1)
}

// wish returns a placeholder for something of the module's, which is declared only if the placeholder is used.
func (d *description) wish(wished wish) uint32 {
	d.wishes = intern.Append(d.wishes, wished)
	return uint32(sharedRef) + uint32(len(d.wishes)-1)
}

func (d *description) whenJoined(find func() ref) uint32 { return d.wish(wish{declare: find}) }

// number returns the placeholder of a constant, or with no type that of a literal.
func (d *description) number(t *ir.Type, bits uint64) uint32 {
	id := d.numbers[number{t, bits}]
	if id == 0 {
		id = d.whenJoined(func() ref {
			if t == nil {
				return ref(bits)
			}
			return d.joined.number(t, bits)
		})
		d.numbers[number{t, bits}] = id
	}
	return id
}

// resolve returns the id behind a placeholder, and any other word as it is.
func (d *description) resolve(word uint32) uint32 {
	if ref(word) >= sharedRef {
		return d.grant(&d.wishes[ref(word)-sharedRef])
	}
	return word + word/uint32(localRef)*uint32(d.first-localRef)
}

func (d *description) grant(wished *wish) uint32 {
	if wished.id == 0 {
		wished.id = d.joined.grant(wished)
	}
	return uint32(wished.id)
}

// addDebugInfo lets a description join the module, or if that would pass some limit, leaves the module as it is.
func (w *writer) addDebugInfo(ctx context.Context, d *description) {
	if hasDoubles := w.isDeclared(w.module.Types.Double); d.hasDoubles != hasDoubles && d.reliesOnDoubles {
		d = d.describe(ctx, w.target, hasDoubles)
	} else {
		d.hasDoubles = hasDoubles
	}
	before, needs := *w, spv.Requirements{}
	needs.Merge(&w.needs)
	w.units = slices.Clone(w.units)
	if d.err == nil {
		d.err = fault.Catch(func() { d.join(ctx, w) })
	}
	fault.Check(ctx.Err())
	if d.err != nil {
		*w, w.needs = before, needs
		w.warn("all debug info is left out: " + d.err.Error())
	} else if len(d.cuts) > 0 {
		w.warn("some debug info is left out: " + strings.Join(d.cuts, ", "))
	}
}

func (w *writer) warn(message string) {
	if w.target.Warn != nil {
		w.target.Warn(message)
	}
}

// join adds the debug instructions to the bodies, and gives all placeholders their ids.
func (d *description) join(ctx context.Context, w *writer) {
	d.joined, d.bodies, d.storage = w, make(map[*ir.Metadata]*ir.Function, len(w.units)), map[*ir.Metadata]*ir.Global{}
	d.first = w.newIDs(d.locals)
	for _, f := range w.module.Functions {
		if n := f.Attached(ir.AttachDebug); isDefinition(n) && !f.IsDeclaration() && d.bodies[n] == nil {
			d.bodies[n] = f
		}
	}
	eachDescribedGlobal(w.module, func(g *ir.Global, n *ir.Metadata) { d.storage[n] = g })
	for _, f := range w.module.Functions {
		fault.Check(ctx.Err())
		d.main.function(f)
	}
	d.main.drain()
	var texts []uint32
	parallel.Both(d.workers(), func() {
		for i, id := range d.strings.ids {
			d.strings.ids[i] = ref(d.resolve(uint32(id)))
		}
		texts = d.strings.section()
	}, d.resolveDeclarations)
	w.needs.Merge(&d.needs)
	w.described = described{texts, d.declarations.words, d.producer}
}

func (d *description) resolveDeclarations() {
	for words := d.declarations.words; len(words) > 0; words = words[words[0]>>16:] {
		operands := words[1 : words[0]>>16]
		for i, word := range operands {
			operands[i] = d.resolve(word)
		}
	}
}

// described is what debug information adds outside the bodies.
type described struct {
	strings, declarations []uint32
	producer              string
}

// appendProducer names the compiler, which is not worth a higher version.
func (w *writer) appendProducer(sections [][]uint32, version spv.Version) [][]uint32 {
	if w.described.producer == "" || version < spv.Version11 {
		return sections
	}
	var c code
	return append(sections, c.begin(spv.OpModuleProcessed).text(debuginfo.ProducerPrefix+readable(w.described.producer)).end())
}
