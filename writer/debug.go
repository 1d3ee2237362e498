package writer

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Debug information is added last, to a module that is complete without it, so it cannot change even an id of the code.
// It keeps to what both spirv-val and the Khronos translator's reader, which drivers embed, will take.

// maxDebugWork bounds the list elements that are looked at: any number of nodes may share one long list.
const maxDebugWork = 1 << 25

// debugWriter turns debug metadata into instructions. Its ids are plain words: every function is merged by now.
type debugWriter struct {
	*writer
	set      debuginfo.Set
	void     ref
	written  map[*ir.Metadata]uint32
	open     map[*ir.Metadata]uint32 // the scopes being written, with a Parent for their forward declarations
	typedefs map[*ir.Metadata]string // what each nameless composite is called
	bodies   map[*ir.Metadata]*ir.Function
	storage  map[*ir.Metadata]*ir.Global // by DIGlobalVariableExpression
	paths    map[*ir.Metadata]uint32
	unit     *ir.Metadata // the compile unit of what names none
	// bases writes base classes for version 200, and is nil until there is one.
	bases *debugWriter
	// typesOnly is set in that writer. The functions are in the other set, to which it cannot refer.
	typesOnly bool
	*debugProgress
}

// debugProgress is shared by the writers of one module.
type debugProgress struct {
	queue       []func()
	depth, work int
	cuts        []string // what passed a limit
}

func newDebugWriter(w *writer, set debuginfo.Set, progress *debugProgress) *debugWriter {
	return &debugWriter{
		writer: w, set: set, debugProgress: progress, written: map[*ir.Metadata]uint32{}, open: map[*ir.Metadata]uint32{},
		typedefs: map[*ir.Metadata]string{}, bodies: map[*ir.Metadata]*ir.Function{}, storage: map[*ir.Metadata]*ir.Global{},
		paths: map[*ir.Metadata]uint32{},
	}
}

func hasDebugInfo(m *ir.Module) bool { return len(compileUnits(m)) > 0 }

func compileUnits(m *ir.Module) []*ir.Metadata {
	return slices.DeleteFunc(slices.Clone(m.NamedNodes(debuginfo.Units)), func(n *ir.Metadata) bool { return !n.Is(ir.DICompileUnit) })
}

// addDebugInfo describes the source, or if that would pass some limit, leaves the module as it is.
func (w *writer) addDebugInfo(ctx context.Context) {
	before, needs := *w, spv.Requirements{}
	needs.Merge(&w.needs)
	set, _ := debuginfo.SetByName(w.target.DebugSet)
	d := newDebugWriter(w, set, &debugProgress{})
	w.units = slices.Clone(w.units)
	err := fault.Catch(func() { d.describe(ctx) })
	fault.Check(ctx.Err())
	if err != nil {
		*w, w.needs = before, needs
		w.warn("all debug info is left out: " + err.Error())
	} else if len(d.cuts) > 0 {
		w.warn("some debug info is left out: " + strings.Join(d.cuts, ", "))
	}
}

func (w *writer) warn(message string) {
	if w.target.Warn != nil {
		w.target.Warn(message)
	}
}

// cut notes what is left out for its size. What a set can never express is in the docs, and gets no warning.
func (d *debugWriter) cut(what string) {
	if !slices.Contains(d.cuts, what) {
		d.cuts = append(d.cuts, what)
	}
}

func (d *debugWriter) describe(ctx context.Context) {
	if d.set.IsNonSemantic() { // it would otherwise take SPIR-V 1.6, which drivers lack
		d.needs.AddExtension("SPV_KHR_non_semantic_info")
	}
	units := compileUnits(d.module)
	d.void, d.unit = d.typeID(d.module.Types.Void), units[0]
	for _, f := range d.module.Functions {
		if n := f.Attached(ir.AttachDebug); isDefinition(n) && !f.IsDeclaration() && d.bodies[n] == nil {
			d.bodies[n] = f
		}
	}
	var attached []*ir.Metadata
	for _, g := range d.module.Globals {
		for _, each := range g.Attachments() {
			if each.Kind == ir.AttachDebug {
				d.storage[each.Node], attached = g, append(attached, each.Node)
			}
		}
	}
	version := dwarfVersion(d.module)
	for _, unit := range units {
		d.compileUnit(unit, version)
	}
	d.splitUnit(units[0])
	for _, d.unit = range units {
		d.contents(d.unit)
	}
	for _, n := range attached {
		d.global(n)
	}
	for _, f := range d.module.Functions {
		fault.Check(ctx.Err())
		d.function(f)
	}
	d.drain()
}

func dwarfVersion(m *ir.Module) uint64 {
	for _, flag := range m.NamedNodes(debuginfo.ModuleFlags) {
		if version, ok := flag.Op(2).AsInt(); ok && flag.Op(1).AsString() == debuginfo.DWARFVersion {
			return version
		}
	}
	return 0
}

func (d *debugWriter) compileUnit(n *ir.Metadata, dwarfVersion uint64) {
	const version = 0x10000 // what the Khronos translator states
	if d.written[n] != 0 {
		return
	}
	language := d.lookUp(n.Int("language"), debuginfo.Languages, debuginfo.Languages200)
	operands := []uint32{d.literal(version), d.literal(dwarfVersion), d.source(n.Node("file")), d.literal(uint64(language))}
	if d.set == debuginfo.Shader200 {
		operands = append(operands, d.text(n.Str("producer")))
	} else if d.set == debuginfo.OpenCL100 && d.producer == "" && !d.typesOnly {
		d.producer = n.Str("producer")
	}
	d.written[n] = d.add(spv.ShaderDebugCompilationUnit, operands...)
}

// splitUnit says where the rest of a unit's split DWARF is. A module may say it once.
func (d *debugWriter) splitUnit(n *ir.Metadata) {
	if d.set == debuginfo.Shader200 || d.set == debuginfo.Shader100 && n.Int("dwoId") != 0 {
		d.add(spv.ShaderDebugBuildIdentifier, d.text(strconv.FormatUint(n.Int("dwoId"), 10)), d.literal(1)) // it may not be unique
		d.add(spv.ShaderDebugStoragePath, d.text(n.Str("splitDebugFilename")))
	}
}

// appendProducer names the compiler, which is not worth a higher version.
func (w *writer) appendProducer(sections [][]uint32, version spv.Version) [][]uint32 {
	if w.producer == "" || version < spv.Version11 {
		return sections
	}
	var c code
	return append(sections, c.begin(spv.OpModuleProcessed).text(debuginfo.ProducerPrefix+readable(w.producer)).end())
}

// contents writes what a compile unit lists.
func (d *debugWriter) contents(unit *ir.Metadata) {
	for _, list := range [...]string{"enums", "retainedTypes", "globals", "imports"} {
		for _, n := range d.list(unit, list) {
			d.retain(n)
		}
	}
	d.drain()
}

// list returns the elements of a tuple in a field.
func (d *debugWriter) list(n *ir.Metadata, field string) []*ir.Metadata {
	elements := n.Node(field).Elements()
	d.spend(len(elements))
	return elements
}

func (d *debugWriter) spend(work int) {
	if d.work += work; d.work > maxDebugWork {
		fault.Exceed("it is too large")
	}
}

// later puts off what nothing in hand needs, which cuts cycles and keeps the stack low.
func (d *debugWriter) later(write func()) { d.queue = append(d.queue, write) }

func (d *debugWriter) drain() {
	for len(d.queue) > 0 {
		write := d.queue[0]
		d.queue = d.queue[1:]
		write()
	}
}

// add declares an instruction that has an identity of its own.
func (d *debugWriter) add(op debuginfo.Op, operands ...uint32) uint32 {
	return d.put(&d.declarations, 0, op, operands...)
}

// put writes an instruction. An id of 0 asks for a new one.
func (d *debugWriter) put(to *code, id uint32, op debuginfo.Op, operands ...uint32) uint32 {
	if id == 0 {
		id = uint32(d.newID())
	}
	to.begin(spv.OpExtInst).ids(d.void, ref(id), d.setOf(op)).literal(uint32(op)).literal(operands...).end()
	return id
}

// share declares an instruction, unless the module has an equal one.
func (d *debugWriter) share(op debuginfo.Op, operands ...uint32) uint32 {
	return uint32(d.declare(spv.OpExtInst, d.void, append([]uint32{uint32(d.setOf(op)), uint32(op)}, operands...)...))
}

// setOf returns the set to take an instruction from. Version 200 lays out two instructions anew, and spirv-val holds
// them to the layout of version 100. Taken from that version, they mean one thing to all.
func (d *debugWriter) setOf(op debuginfo.Op) ref {
	if d.set == debuginfo.Shader200 && (op == spv.ShaderDebugTypeArray || op == spv.ShaderDebugInlinedAt) {
		return d.writer.set(debuginfo.Shader100.String())
	}
	return d.writer.set(d.set.String())
}

func (d *debugWriter) none() uint32 { return d.share(spv.ShaderDebugInfoNone) }

func (d *debugWriter) text(s string) uint32 { return uint32(d.stringID(readable(s))) }

// integer returns the id of a constant. Only a large one needs the Int64 capability.
func (d *debugWriter) integer(value uint64) uint32 {
	if value > math.MaxUint32 {
		return uint32(d.number(d.module.Types.I64, value))
	}
	return uint32(d.number(d.module.Types.I32, value))
}

// literal returns an operand that is a number in OpenCL.DebugInfo.100, and a constant in the other sets.
func (d *debugWriter) literal(value uint64) uint32 {
	if value = min(value, math.MaxUint32); d.set.IsNonSemantic() {
		return d.integer(value)
	}
	return uint32(value)
}

// flags returns the Flags operand for a node.
func (d *debugWriter) flags(n *ir.Metadata, more spv.DebugInfoFlags) uint32 {
	return d.literal(uint64(more | debuginfo.Flags.MaskToSPIRV(n.Int("flags")) | debuginfo.SubprogramFlags.MaskToSPIRV(n.Int("spFlags"))))
}

// lookUp translates a number, to 0 if the set has none for it.
func (d *debugWriter) lookUp(value uint64, common, only200 debuginfo.Table) uint32 {
	if number, ok := only200.ToSPIRV(value); ok && d.set == debuginfo.Shader200 {
		return number
	}
	number, _ := common.ToSPIRV(value)
	return number
}

// position returns the Source, Line and Column operands for a node.
func (d *debugWriter) position(n *ir.Metadata) []uint32 {
	return []uint32{d.source(n.Node("file")), d.literal(n.Int("line")), d.literal(n.Int("column"))}
}

func (d *debugWriter) path(file *ir.Metadata) uint32 {
	if d.paths[file] == 0 {
		d.paths[file] = d.text(debuginfo.Path(file))
	}
	return d.paths[file]
}

// source returns a DebugSource. It has no text, nor a checksum in its place: spirv-val would check every line against it.
func (d *debugWriter) source(file *ir.Metadata) uint32 {
	if !file.Is(ir.DIFile) {
		return d.share(spv.ShaderDebugSource, d.path(nil))
	}
	if d.written[file] == 0 {
		d.written[file] = d.share(spv.ShaderDebugSource, d.path(file))
	}
	return d.written[file]
}
