package reader

import (
	"iter"
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// note links an OpName or a decoration to the earlier ones of the same id.
type note struct{ offset, earlier uint32 }

// decoration is the words of a decoration: its kind, then its operands.
type decoration []uint32

func (c decoration) kind() spv.Decoration { return spv.Decoration(c[0]) }

// member is a member of a struct type.
type member struct{ structID, index uint32 }

// scanAnnotation records a name or a decoration, and reports whether the instruction is one.
func (d *decoder) scanAnnotation(in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpName, spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString:
		d.addNote(in[1], d.at)
	case spv.OpMemberDecorate, spv.OpMemberDecorateString:
		d.addMemberDecoration(member{in[1], in[2]}, decoration(in[3:]))
	case spv.OpGroupDecorate:
		group := d.groupNotes(in[1], len(in)-2)
		for _, target := range in[2:] {
			for _, offset := range group {
				d.addNote(target, offset)
			}
		}
	case spv.OpGroupMemberDecorate:
		group := d.groupNotes(in[1], len(in)/2)
		for pair := range slices.Chunk(in[2:], 2) {
			for _, offset := range group {
				d.addMemberDecoration(member{pair[0], pair[1]}, decoration(d.instruction(offset)[2:]))
			}
		}
	case spv.OpMemberName:
	default:
		return false
	}
	return true
}

func (d *decoder) addNote(id, offset uint32) {
	def := d.slot(id)
	d.notes = append(d.notes, note{offset, def.notes})
	def.notes = uint32(len(d.notes) - 1)
	if in := d.instruction(offset); in.Op() == spv.OpDecorate && spv.Decoration(in[2]) == spv.DecorationVolatile {
		def.flags |= isVolatile
	}
}

func (d *decoder) addMemberDecoration(m member, c decoration) {
	if d.members == nil {
		d.members, d.structIDs = map[member][]decoration{}, map[*ir.Type]uint32{}
	}
	d.members[m] = append(d.members[m], c)
}

// groupNotes returns the offsets of the decorations of a group that is about to be applied to this many targets.
func (d *decoder) groupNotes(group uint32, targets int) []uint32 {
	d.defining(group, spv.OpDecorationGroup)
	var offsets []uint32
	count := 0
	for n := d.ids[group].notes; n != 0; n = d.notes[n].earlier {
		if count++; d.instruction(d.notes[n].offset).Op() != spv.OpName {
			offsets = append(offsets, d.notes[n].offset)
		}
	}
	if d.grouped += count * (1 + targets); d.grouped > 1<<16+32*len(d.source.Words) {
		d.raise(fault.Limit, "the decoration groups expand to too many decorations")
	}
	slices.Reverse(offsets)
	return offsets
}

// name returns the OpName of an id, or "".
func (d *decoder) name(id uint32) string {
	for n := d.ids[id].notes; n != 0; n = d.notes[n].earlier {
		if in := d.instruction(d.notes[n].offset); in.Op() == spv.OpName {
			return literalString(in[2:])
		}
	}
	return ""
}

// decorations yields those of an id, the last one first.
func (d *decoder) decorations(id uint32) iter.Seq[decoration] {
	return func(yield func(decoration) bool) {
		for n := d.ids[id].notes; n != 0; n = d.notes[n].earlier {
			if in := d.instruction(d.notes[n].offset); in.Op() != spv.OpName && !yield(decoration(in[2:])) {
				return
			}
		}
	}
}

// decoration returns an id's decoration of this kind, or nil.
func (d *decoder) decoration(id uint32, kind spv.Decoration) decoration {
	for c := range d.decorations(id) {
		if c.kind() == kind {
			return c
		}
	}
	return nil
}

func (d *decoder) hasCacheControl(id uint32) bool {
	return d.decoration(id, spv.DecorationCacheControlLoadINTEL) != nil || d.decoration(id, spv.DecorationCacheControlStoreINTEL) != nil
}

// literalTwin turns a decoration that takes the id of a constant into the one that takes its value.
func (d *decoder) literalTwin(c decoration) decoration {
	switch c.kind() {
	case spv.DecorationAlignmentId:
		return decoration{uint32(spv.DecorationAlignment), d.constantWord(c[1])}
	case spv.DecorationMaxByteOffsetId:
		return decoration{uint32(spv.DecorationMaxByteOffset), d.constantWord(c[1])}
	}
	return c
}

// alignment returns the power of two that a stated alignment implies, or 0 for none. LLVM's back end writes 128 as -128.
func alignment(bytes uint32) uint64 { return uint64(bytes & -bytes) }

// decorationsNode returns the metadata for decorations that IR has no other place for, which come the last one first.
// It is nil if there are none.
func (d *decoder) decorationsNode(others []decoration) *ir.Metadata {
	var nodes []*ir.Metadata
	for _, c := range slices.Backward(others) {
		switch c.kind() {
		case spv.DecorationUniformId: // a hint, whose scope has no literal form
		case spv.DecorationNonWritable, spv.DecorationNonReadable: // promises, which hold only where the module put them
		default:
			nodes = append(nodes, d.decorationNode(c))
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	return ir.NewTuple(nodes...)
}

func (d *decoder) decorationNode(c decoration) *ir.Metadata {
	var ops []*ir.Metadata
	in := spv.Instruction(append([]uint32{spv.FirstWord(spv.OpDecorate, 2+len(c)), 0}, c...))
	_ = in.Walk(spv.WalkContext{}, func(kind spv.OperandKind, words []uint32) { // the scan has checked its shape
		switch {
		case &words[0] == &in[1]:
		case kind.Category() == spv.CategoryId:
			d.refuse("the decoration %s is not supported here", c.kind())
		case kind == spv.KindLiteralString:
			ops = append(ops, ir.NewString(literalString(words)))
		case kind == spv.KindLiteralFloat:
			ops = append(ops, ir.NewConstant(ir.FromBits(d.types.Float, uint64(words[0]))))
		default:
			ops = append(ops, ir.NewConstant(d.i32(words[0])))
		}
	})
	return ir.NewTuple(ops...)
}

func (d *decoder) attachDecorations(v *ir.Value, others []decoration) {
	if node := d.decorationsNode(others); node != nil {
		v.Attach(ir.AttachDecorations, node)
	}
}

// annotate gives an instruction the name and the decorations of its id.
func (d *decoder) annotate(v *ir.Value, id uint32) {
	var others []decoration
	for n := d.ids[id].notes; n != 0; n = d.notes[n].earlier {
		if in := d.instruction(d.notes[n].offset); in.Op() == spv.OpName {
			if !v.Type.IsVoid() {
				v.SetLocalName(literalString(in[2:]))
			}
		} else if c := d.literalTwin(decoration(in[2:])); !d.decorateInstruction(v, c) {
			others = append(others, c)
		}
	}
	d.attachDecorations(v, others)
}

// decorateInstruction reports whether it has dealt with a decoration.
func (d *decoder) decorateInstruction(v *ir.Value, c decoration) bool {
	wraps := v.Op.MayWrap()
	switch c.kind() {
	case spv.DecorationAlignment:
		if align := alignment(c[1]); v.Op == ir.OpAlloca && align != 0 {
			v.SetAlign(align)
		}
		return v.Op == ir.OpAlloca
	case spv.DecorationNoSignedWrap:
		if wraps {
			v.Flags |= ir.FlagNSW
		}
	case spv.DecorationNoUnsignedWrap:
		if wraps {
			v.Flags |= ir.FlagNUW
		}
	case spv.DecorationFPFastMathMode:
		if v.Op == ir.OpFCmp || takesFastMath(v.Op) && v.Type.Scalar().IsFloat() {
			v.Flags |= fastMathFlags(spv.FPFastMathMode(c[1]))
		}
	case spv.DecorationFPRoundingMode, spv.DecorationSaturatedConversion, spv.DecorationSaturatedToLargestFloat8NormalConversionEXT:
		return d.instruction(d.at).Op().Info().Class == spv.ClassConversion
	case spv.DecorationFPMaxErrorDecorationINTEL:
		if ulps := math.Float32frombits(c[1]); v.Type.Scalar().IsFloat() && ulps <= math.MaxFloat32 {
			v.AllowError(d.types, max(float64(ulps), 0.5)) // LLVM takes no 0
		}
	case spv.DecorationAliasScopeINTEL:
		v.Attach(attachAliasScope, d.aliasList(c[1]))
	case spv.DecorationNoAliasINTEL:
		v.Attach(attachNoAlias, d.aliasList(c[1]))
	case spv.DecorationVolatile: // the accesses carry it
	case spv.DecorationArgumentAttributeINTEL: // the call has it
	default:
		return false
	}
	return true
}

func takesFastMath(op ir.Op) bool {
	return op.IsBinary() || op == ir.OpFNeg || op == ir.OpSelect || op == ir.OpPhi || op == ir.OpCall || op == ir.OpBuiltin
}

func fastMathFlags(mode spv.FPFastMathMode) (flags ir.Flags) {
	for _, pair := range [...]struct {
		mode  spv.FPFastMathMode
		flags ir.Flags
	}{
		{spv.FPFastMathModeNotNaN, ir.FlagNoNaNs},
		{spv.FPFastMathModeNotInf, ir.FlagNoInfs},
		{spv.FPFastMathModeNSZ, ir.FlagNoSignedZeros},
		{spv.FPFastMathModeAllowRecip, ir.FlagReciprocal},
		{spv.FPFastMathModeAllowContract, ir.FlagContract},
		{spv.FPFastMathModeAllowReassoc, ir.FlagReassociate},
		{spv.FPFastMathModeFast, ir.FlagsFast},
	} {
		if mode&pair.mode != 0 {
			flags |= pair.flags
		}
	}
	return flags
}
