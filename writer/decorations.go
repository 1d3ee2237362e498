package writer

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file writes the decorations that the IR holds as [ir.AttachDecorations]. Any that the grammar has is written if
// the target allows it. Otherwise a hint is left out, and any other is refused.

// decorateFrom adds the decorations in a list.
func (a *annotations) decorateFrom(id ref, v *ir.Value, list *ir.Metadata, to *target.SPIRV) {
	for _, entry := range list.Elements() {
		in := inAllowedNumbering(decorationOf(entry), to)
		var needs spv.Requirements
		needs.Add(in)
		decoration := spv.Decoration(in[2])
		fits := decorates(decoration, v)
		if isDerived(decoration) || isHint(in) && (!fits || !to.Meets(&needs)) || a.isRepeat(id, in) {
			continue
		}
		if !fits {
			fault.Refuse("the decoration %s cannot be on a %s in a kernel's module", decoration, v.Op)
		}
		a.needs.Merge(&needs)
		a.sections[decorations].begin(in.Op()).id(id).literal(in[2:]...).end()
	}
}

// isRepeat reports whether the latest decorations already give id one that it can have only once.
func (a *annotations) isRepeat(id ref, in spv.Instruction) bool {
	key := in[2:3]
	switch spv.Decoration(in[2]) {
	case spv.DecorationUserSemantic, spv.DecorationFuncParamAttr:
		key = in[2:]
	case spv.DecorationCacheControlLoadINTEL, spv.DecorationCacheControlStoreINTEL, spv.DecorationArgumentAttributeINTEL,
		spv.DecorationFunctionRoundingModeINTEL, spv.DecorationFunctionDenormModeINTEL, spv.DecorationFunctionFloatingPointModeINTEL:
		key = in[2:4] // one for each level, argument or width
	}
	for _, earlier := range spv.Instructions(a.sections[decorations].words[a.current:], 0) {
		if ref(earlier[1]) == id && len(earlier) >= 2+len(key) && slices.Equal(earlier[2:2+len(key)], key) {
			return true
		}
	}
	return false
}

// decorationOf returns an entry of a decoration list as an instruction with no target.
func decorationOf(entry *ir.Metadata) spv.Instruction {
	operands, kind := entry.Elements(), ir.Decoration{Metadata: entry}.Kind()
	if info := spv.KindDecoration.Enumerant(uint32(kind)); info != nil && len(info.Parameters) == 0 && len(operands) == 2 {
		operands = operands[:1] // DPC++ writes a 1 after one that has no operands
	}
	var c code
	c.begin(spv.OpDecorate).literal(0)
	for _, operand := range operands {
		value, isInteger := operand.AsInt()
		switch {
		case isInteger:
			c.literal(uint32(min(value, math.MaxUint32)))
		case operand.Is(ir.MDString):
			c.text(operand.AsString())
		case operand.Is(ir.MDValue) && operand.AsValue().Op == ir.OpConstFloat:
			c.literal(numberWords(operand.AsValue())...)
		default:
			fault.Reject("!%s holds an operand that is neither a number nor a string", ir.AttachDecorations)
		}
	}
	in := c.end()
	err := in.Walk(spv.WalkContext{}, func(kind spv.OperandKind, words []uint32) {
		if kind.Category() == spv.CategoryId && &words[0] != &in[1] {
			fault.Refuse("!%s cannot give the id that %s takes", ir.AttachDecorations, spv.Decoration(in[2]))
		}
	})
	if err != nil {
		fault.Reject("!%s holds an invalid decoration: %v", ir.AttachDecorations, err)
	}
	return in
}

// renumbered are the decorations of a device_global, as SPV_INTEL_global_variable_decorations had them and as its two
// successors do.
var renumbered = [...]struct{ old, present spv.Decoration }{
	{spv.DecorationOldHostAccessINTEL, spv.DecorationHostAccessINTEL},
	{spv.DecorationOldInitModeINTEL, spv.DecorationInitModeINTEL},
	{spv.DecorationImplementInCSRINTEL, spv.DecorationImplementInRegisterMapINTEL},
}

// inAllowedNumbering returns a decoration as it is, unless only its twin in the other numbering is allowed.
func inAllowedNumbering(in spv.Instruction, to *target.SPIRV) spv.Instruction {
	const accesses = 4 // the old order is read, write, both, none; the present one starts with none
	isAllowed := func(decoration spv.Decoration) bool {
		var needs spv.Requirements
		needs.AddEnumerant(spv.KindDecoration, uint32(decoration))
		return to.Meets(&needs)
	}
	for _, pair := range &renumbered {
		twin, step := pair.present, uint32(1)
		switch spv.Decoration(in[2]) {
		case pair.old:
		case pair.present:
			twin, step = pair.old, accesses-1
		default:
			continue
		}
		if isAllowed(spv.Decoration(in[2])) || !isAllowed(twin) {
			break
		}
		in[2] = uint32(twin)
		if pair.present == spv.DecorationHostAccessINTEL {
			in[3] = (in[3] + step) % accesses
		}
		break
	}
	return in
}

// isDerived reports whether the IR itself says all that a decoration would.
func isDerived(d spv.Decoration) bool {
	return d == spv.DecorationLinkageAttributes || d == spv.DecorationSpecId
}

// isHint reports whether a module computes the same without a decoration.
func isHint(in spv.Instruction) bool {
	switch d := spv.Decoration(in[2]); d {
	case spv.DecorationUserSemantic, spv.DecorationMaxByteOffset, spv.DecorationNoSignedWrap, spv.DecorationNoUnsignedWrap,
		spv.DecorationUniform, spv.DecorationVectorComputeFunctionINTEL, spv.DecorationFuncParamIOKindINTEL,
		spv.DecorationSingleElementVectorINTEL, spv.DecorationMediaBlockIOINTEL, spv.DecorationConstant:
		return true
	case spv.DecorationFuncParamAttr:
		return spv.FunctionParameterAttribute(in[3]) == spv.FunctionParameterAttributeRuntimeAlignedINTEL
	default:
		return ir.IsTuning(d)
	}
}

// decorateAttached adds what an instruction's attachments say of its result.
func (e *encoder) decorateAttached(id ref, v *ir.Value) {
	e.decorateFrom(id, v, v.Attached(ir.AttachDecorations), e.w.target)
	if ulps := v.AllowedError(); ulps > 0 && e.w.target.Allows("SPV_INTEL_fp_max_error") && !v.IsDecorated(spv.DecorationFPMaxErrorDecorationINTEL) {
		e.decorate(id, spv.DecorationFPMaxErrorDecorationINTEL, math.Float32bits(float32(ulps)))
	}
}
