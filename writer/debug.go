package writer

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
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
	typedefs map[*ir.Metadata]string // what each nameless composite is called
	bodies   map[*ir.Metadata]*ir.Function
	storage  map[*ir.Metadata]*ir.Global // by DIGlobalVariableExpression
	unit     *ir.Metadata                // the compile unit of what names none
	// bases writes base classes for version 200, and is nil until there is one.
	bases *debugWriter
	// typesOnly is set in that writer. The functions are in the other set, to which it cannot refer.
	typesOnly bool
	// These spare lookups. The ids are 0 until they are needed.
	ownSet, noneID uint32
	*debugProgress
}

// nodeIDs is what has been written of a node, for each of a module's two writers.
type nodeIDs struct {
	ids      [2]uint32
	open     [2]bool // it is a scope that is being written
	retained [2]bool
	isType   bool // noted along with an id, which spares later uses a look at the node's fields
	// other is, for an open record, the Parent of its forward declarations, and for a file its path.
	other [2]uint32
}

// debugProgress is shared by the writers of one module.
type debugProgress struct {
	nodes                     ir.NodeTable[nodeIDs]
	noText, noFile            ir.Metadata                      // stand for absent ones
	integers                  [1024]struct{ value, id uint32 } // a cache in front of the module's numbers
	queue                     []func()
	spareWords, spareOperands []uint32
	next                      int // in the queue
	depth, work               int
	cuts                      []string // what passed a limit
}

func newDebugWriter(w *writer, set debuginfo.Set, progress *debugProgress) *debugWriter {
	return &debugWriter{
		writer: w, set: set, debugProgress: progress,
		typedefs: map[*ir.Metadata]string{}, bodies: map[*ir.Metadata]*ir.Function{}, storage: map[*ir.Metadata]*ir.Global{},
	}
}

// side says which of a node's ids are this writer's.
func (d *debugWriter) side() int {
	if d.typesOnly {
		return 1
	}
	return 0
}

// written returns the id of a node, or 0 if it has none yet.
func (d *debugWriter) written(n *ir.Metadata) uint32 {
	if known := d.nodes.Find(n); known != nil {
		return known.ids[d.side()]
	}
	return 0
}

// note gives a node its id, and returns that.
func (d *debugWriter) note(n *ir.Metadata, id uint32) uint32 {
	d.nodes.At(n).ids[d.side()] = id
	return id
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
	if d.written(n) != 0 {
		return
	}
	language := d.lookUp(n.Int(ir.FieldLanguage), debuginfo.Languages, debuginfo.Languages200)
	operands := []uint32{d.literal(version), d.literal(dwarfVersion), d.source(n.Node(ir.FieldFile)), d.literal(uint64(language))}
	if d.set == debuginfo.Shader200 {
		operands = append(operands, d.textOf(n, ir.FieldProducer))
	} else if d.set == debuginfo.OpenCL100 && d.producer == "" && !d.typesOnly {
		d.producer = n.Str(ir.FieldProducer)
	}
	d.note(n, d.add(spv.ShaderDebugCompilationUnit, operands...))
}

// splitUnit says where the rest of a unit's split DWARF is. A module may say it once.
func (d *debugWriter) splitUnit(n *ir.Metadata) {
	if d.set == debuginfo.Shader200 || d.set == debuginfo.Shader100 && n.Int(ir.FieldDWOID) != 0 {
		d.add(spv.ShaderDebugBuildIdentifier, d.text(strconv.FormatUint(n.Int(ir.FieldDWOID), 10)), d.literal(1)) // it may not be unique
		d.add(spv.ShaderDebugStoragePath, d.textOf(n, ir.FieldSplitDebugFilename))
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
	for _, list := range [...]ir.FieldKey{ir.FieldEnums, ir.FieldRetainedTypes, ir.FieldGlobals, ir.FieldImports} {
		for _, n := range d.list(unit, list) {
			d.retain(n)
		}
	}
	d.drain()
}

// list returns the elements of a tuple in a field.
func (d *debugWriter) list(n *ir.Metadata, field ir.FieldKey) []*ir.Metadata {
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
func (d *debugWriter) later(write func()) { d.queue = intern.Append(d.queue, write) }

func (d *debugWriter) drain() {
	for d.next < len(d.queue) {
		d.next++
		d.queue[d.next-1]()
	}
	d.queue, d.next = d.queue[:0], 0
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
	set := d.setOf(op)
	to.reserve(5 + len(operands))
	to.begin(spv.OpExtInst).literal(uint32(d.void), id, set, uint32(op)).literal(operands...).end()
	return id
}

// share declares an instruction, unless the module has an equal one.
func (d *debugWriter) share(op debuginfo.Op, operands ...uint32) uint32 {
	d.spareOperands = append(append(d.spareOperands[:0], d.setOf(op), uint32(op)), operands...)
	return uint32(d.declare(spv.OpExtInst, d.void, d.spareOperands...))
}

// setOf returns the set to take an instruction from. Version 200 lays out two instructions anew, and spirv-val holds
// them to the layout of version 100. Taken from that version, they mean one thing to all.
func (d *debugWriter) setOf(op debuginfo.Op) uint32 {
	if d.set == debuginfo.Shader200 && (op == spv.ShaderDebugTypeArray || op == spv.ShaderDebugInlinedAt) {
		return uint32(d.writer.set(debuginfo.Shader100.String()))
	}
	if d.ownSet == 0 {
		d.ownSet = uint32(d.writer.set(d.set.String()))
	}
	return d.ownSet
}

func (d *debugWriter) none() uint32 {
	if d.noneID == 0 {
		d.noneID = d.share(spv.ShaderDebugInfoNone)
	}
	return d.noneID
}

func (d *debugWriter) text(s string) uint32 { return uint32(d.stringID(readable(s))) }

// textOf is text for the string in a field, which it looks up only once.
func (d *debugWriter) textOf(n *ir.Metadata, field ir.FieldKey) uint32 {
	text := n.Node(field)
	if !text.Is(ir.MDString) {
		text = &d.noText
	}
	id := &d.nodes.At(text).ids[0]
	if *id == 0 {
		*id = d.text(text.AsString())
	}
	return *id
}

// integer returns the id of a constant. Only a large one needs the Int64 capability.
func (d *debugWriter) integer(value uint64) uint32 {
	if value > math.MaxUint32 {
		return uint32(d.number(d.module.Types.I64, value))
	}
	cached := &d.integers[value%uint64(len(d.integers)-1)]
	if cached.id == 0 || cached.value != uint32(value) {
		cached.value, cached.id = uint32(value), uint32(d.number(d.module.Types.I32, value))
	}
	return cached.id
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
	return d.literal(uint64(more | debuginfo.Flags.MaskToSPIRV(n.Int(ir.FieldFlags)) | debuginfo.SubprogramFlags.MaskToSPIRV(n.Int(ir.FieldSPFlags))))
}

// lookUp translates a number, to 0 if the set has none for it.
func (d *debugWriter) lookUp(value uint64, common, only200 debuginfo.Table) uint32 {
	if number, ok := only200.ToSPIRV(value); ok && d.set == debuginfo.Shader200 {
		return number
	}
	number, _ := common.ToSPIRV(value)
	return number
}

// position is the Source, Line and Column operands.
type position struct{ source, line, column uint32 }

func (d *debugWriter) position(n *ir.Metadata) position {
	return position{d.source(n.Node(ir.FieldFile)), d.literal(n.Int(ir.FieldLine)), d.literal(n.Int(ir.FieldColumn))}
}

func (d *debugWriter) path(file *ir.Metadata) uint32 {
	if !file.Is(ir.DIFile) {
		return d.textOf(nil, ir.FieldFilename)
	}
	id := &d.nodes.At(file).other[0]
	if *id == 0 {
		*id = d.text(debuginfo.Path(file))
	}
	return *id
}

// source returns a DebugSource. It has no text, nor a checksum in its place: spirv-val would check every line against it.
func (d *debugWriter) source(file *ir.Metadata) uint32 {
	if !file.Is(ir.DIFile) {
		file = &d.noFile
	}
	if id := d.written(file); id != 0 {
		return id
	}
	return d.note(file, d.share(spv.ShaderDebugSource, d.path(file)))
}
