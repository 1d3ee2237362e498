package writer

import (
	"math"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// annotations collects the names and decorations of a function or of the module, and what they require.
type annotations struct {
	sections [sectionCount]code
	needs    spv.Requirements
	current  int // where the decorations of the latest id start
}

// maxName keeps a name that is only for people inside one instruction.
const maxName = 60000

// readable makes a name that is only for people into a string that SPIR-V can hold.
func readable(name string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(name[:min(len(name), maxName)], "\x00", "\uFFFD"), "\uFFFD")
}

func (a *annotations) name(id ref, name string) {
	if name != "" {
		a.sections[names].begin(spv.OpName).id(id).text(readable(name)).end()
	}
}

func (a *annotations) decorate(id ref, decoration spv.Decoration, operands ...uint32) {
	a.needs.Add(a.write(decorations, id, decoration, operands...))
}

// write adds a decoration and leaves its requirements to the caller.
func (a *annotations) write(where section, id ref, decoration spv.Decoration, operands ...uint32) spv.Instruction {
	return a.sections[where].begin(spv.OpDecorate).id(id).literal(uint32(decoration)).literal(operands...).end()
}

func (a *annotations) align(id ref, bytes uint64) {
	if bytes != 0 {
		a.write(decorations, id, spv.DecorationAlignment, alignment(bytes))
	}
}

// alignment fits LLVM's greatest alignment, 2^32, into a word.
func alignment(bytes uint64) uint32 { return uint32(min(bytes, 1<<31)) }

// link gives a symbol its linkage.
func (a *annotations) link(id ref, s *ir.Symbol, defined bool, to *target.SPIRV) {
	linkage := spv.LinkageTypeExport
	switch {
	case !defined:
		linkage = spv.LinkageTypeImport
	case s.Linkage.IsLocal() || s.Linkage == ir.AvailableExternally || s.Name == "":
		return
	case (s.Linkage == ir.LinkOnceODR || s.Linkage == ir.WeakODR) && to.Allows("SPV_KHR_linkonce_odr"):
		linkage = spv.LinkageTypeLinkOnceODR
	}
	a.needs.Add(a.sections[decorations].begin(spv.OpDecorate).id(id).literal(uint32(spv.DecorationLinkageAttributes)).
		text(s.Name).literal(uint32(linkage)).end())
}

// decorateFrom adds the decorations in a list of the form of [ir.AttachDecorations].
func (a *annotations) decorateFrom(id ref, v *ir.Value, list *ir.Metadata, to *target.SPIRV) {
	for _, entry := range list.Elements() {
		in := decorationOf(entry)
		var needs spv.Requirements
		needs.Add(in)
		if decoration := spv.Decoration(in[2]); isDerived(decoration) || isHint(decoration) && (!to.Meets(&needs) || !decorates(decoration, v)) {
			continue
		} else if !decorates(decoration, v) {
			fault.Refuse("the decoration %s cannot be on a %s in a kernel's module", decoration, v.Op)
		}
		if a.isRepeat(id, spv.Decoration(in[2])) {
			continue
		}
		a.needs.Merge(&needs)
		a.sections[decorations].begin(in.Op()).id(id).literal(in[2:]...).end()
	}
}

// isRepeat reports whether the latest decorations already give id one that it can have only once.
func (a *annotations) isRepeat(id ref, decoration spv.Decoration) bool {
	if decoration == spv.DecorationUserSemantic || decoration == spv.DecorationFuncParamAttr ||
		decoration == spv.DecorationCacheControlLoadINTEL || decoration == spv.DecorationCacheControlStoreINTEL {
		return false
	}
	for _, in := range spv.Instructions(a.sections[decorations].words[a.current:], 0) {
		if ref(in[1]) == id && spv.Decoration(in[2]) == decoration {
			return true
		}
	}
	return false
}

// focus marks the start of the decorations of one id.
func (a *annotations) focus() { a.current = len(a.sections[decorations].words) }

// decorationOf returns an entry of a decoration list as an instruction with no target.
func decorationOf(entry *ir.Metadata) spv.Instruction {
	var c code
	c.begin(spv.OpDecorate).literal(0)
	for _, operand := range entry.Elements() {
		if value, ok := operand.AsInt(); ok {
			c.literal(uint32(min(value, math.MaxUint32)))
		} else if operand.Is(ir.MDString) {
			c.text(operand.Text)
		} else if operand.Is(ir.MDValue) && operand.Value.Op == ir.OpConstFloat {
			c.literal(numberWords(operand.Value)...)
		} else {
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

// isDerived reports whether the IR itself says all that a decoration would.
func isDerived(d spv.Decoration) bool {
	return d == spv.DecorationLinkageAttributes || d == spv.DecorationSpecId
}

// isHint reports whether a module computes the same without a decoration.
func isHint(d spv.Decoration) bool {
	switch d {
	case spv.DecorationUserSemantic, spv.DecorationMaxByteOffset, spv.DecorationNoSignedWrap, spv.DecorationNoUnsignedWrap,
		spv.DecorationUniform, spv.DecorationCacheControlLoadINTEL, spv.DecorationCacheControlStoreINTEL:
		return true
	}
	return false
}
