package writer

import (
	"context"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxDebugWork bounds the list elements that are looked at: any number of nodes may share one long list.
const maxDebugWork = 1 << 25

// debugWriter turns debug metadata into the instructions of one set. Its ids are plain words, and mostly placeholders.
type debugWriter struct {
	*description
	set      debuginfo.Set
	typedefs map[*ir.Metadata]string // what each nameless composite is called
	unit     *ir.Metadata            // the compile unit of what names none
	// bases writes base classes for version 200, and is nil until there is one.
	bases *debugWriter
	// typesOnly is set in that writer. The functions are in the other set, to which it cannot refer.
	typesOnly bool
	noneID    uint32 // 0 until it is needed
}

func (d *description) newWriter(set debuginfo.Set, unit *ir.Metadata) *debugWriter {
	return &debugWriter{description: d, set: set, unit: unit, typedefs: map[*ir.Metadata]string{}}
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

// cut notes what is left out for its size. What a set can never express is in the docs, and gets no warning.
func (d *debugWriter) cut(what string) {
	if !slices.Contains(d.cuts, what) {
		d.cuts = append(d.cuts, what)
	}
}

// describeOutline writes all that needs no look at the module.
func (d *debugWriter) describeOutline(ctx context.Context) {
	for _, unit := range d.units {
		d.compileUnit(unit)
	}
	d.splitUnit(d.units[0])
	for _, d.unit = range d.units {
		d.contents(d.unit)
	}
	for _, n := range d.globals {
		d.global(n)
	}
	for _, n := range d.inFunctions {
		if n.Kind == ir.DISubprogram {
			fault.Check(ctx.Err())
			d.enterFunction(n)
		} else {
			d.local(n)
		}
	}
	d.drain()
}

// enterFunction writes a function's subprogram, and reports whether there is one.
func (d *debugWriter) enterFunction(n *ir.Metadata) bool {
	if unit := n.Node(ir.FieldUnit); unit.Is(ir.DICompileUnit) && d.written(unit) != 0 {
		d.unit = unit
	}
	return n.Is(ir.DISubprogram) && d.entity(n) != 0
}

func (d *debugWriter) compileUnit(n *ir.Metadata) {
	const version = 0x10000 // what the Khronos translator states
	if d.written(n) != 0 {
		return
	}
	language := d.lookUp(n.Int(ir.FieldLanguage), debuginfo.Languages, debuginfo.Languages200)
	operands := []uint32{d.literal(version), d.literal(d.dwarfVersion), d.source(n.Node(ir.FieldFile)), d.literal(uint64(language))}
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
	return d.addAs(d.newID(), op, operands...)
}

func (d *debugWriter) addAs(id uint32, op debuginfo.Op, operands ...uint32) uint32 {
	d.declarations.reserve(debugHead + len(operands))
	d.declarations.begin(spv.OpExtInst)
	d.declarations.words = append(append(d.declarations.words, d.void, id, d.setOf(op), uint32(op)), operands...)
	d.declarations.end()
	return id
}

// debugHead counts the words before the operands: the opcode, the type, the id, the set and the instruction.
const debugHead = 5

// share declares an instruction, unless the module has an equal one.
func (d *debugWriter) share(op debuginfo.Op, operands ...uint32) uint32 {
	set, words := d.setOf(op), d.declarations.words
	at, isNew := d.shared.Place(intern.Mix(intern.HashOf(operands), uint64(op)), len(words), func(at int) bool {
		in := words[at:][:words[at]>>16]
		return in[3] == set && in[4] == uint32(op) && slices.Equal(in[debugHead:], operands)
	})
	if isNew {
		return d.add(op, operands...)
	}
	return words[at+2]
}

// setOf returns the set to take an instruction from. Version 200 lays out two instructions anew, and spirv-val holds
// them to the layout of version 100. Taken from that version, they mean one thing to all.
func (d *debugWriter) setOf(op debuginfo.Op) uint32 {
	if d.set == debuginfo.Shader200 && (op == spv.ShaderDebugTypeArray || op == spv.ShaderDebugInlinedAt) {
		return d.sets[debuginfo.Shader100]
	}
	return d.sets[d.set]
}
