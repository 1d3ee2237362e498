package writer

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (d *debugWriter) none() uint32 {
	if d.noneID == 0 {
		d.noneID = d.share(spv.ShaderDebugInfoNone)
	}
	return d.noneID
}

func (d *debugWriter) text(s string) uint32 {
	return uint32(d.strings.id(readable(s), func() ref { return ref(d.newID()) }))
}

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
		return d.number(d.types.I64, value)
	}
	cached := &d.integers[value%uint64(len(d.integers)-1)]
	if cached.id == 0 || cached.value != uint32(value) {
		cached.value, cached.id = uint32(value), d.number(d.types.I32, value)
	}
	return cached.id
}

// literal returns an operand that is a number in OpenCL.DebugInfo.100, and a constant in the other sets.
func (d *debugWriter) literal(value uint64) uint32 {
	value = min(value, math.MaxUint32)
	if d.set.IsNonSemantic() {
		return d.integer(value)
	}
	if value >= uint64(localRef) { // it would pass for a placeholder
		return d.number(nil, value)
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
