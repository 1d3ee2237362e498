package writer

import (
	"strings"
	"unicode/utf8"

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
	if len(name) <= maxName && utf8.ValidString(name) && strings.IndexByte(name, 0) < 0 {
		return name
	}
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
	case s.Linkage != ir.External && s.Linkage != ir.Appending && to.Allows("SPV_AMD_weak_linkage"):
		linkage = spv.LinkageTypeWeakAMD
	}
	a.needs.Add(a.sections[decorations].begin(spv.OpDecorate).id(id).literal(uint32(spv.DecorationLinkageAttributes)).
		text(s.Name).literal(uint32(linkage)).end())
}

// focus marks the start of the decorations of one id.
func (a *annotations) focus() { a.current = len(a.sections[decorations].words) }
