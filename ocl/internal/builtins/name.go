package builtins

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A placeholder is a part of a name that says the value of a variable. In a pattern, a question mark after it allows it
// to be left out, which says 0.
type placeholder struct {
	name     string
	variable variable
	choices  []choice
}

type choice struct {
	text  string
	value uint8
}

var placeholders = [...]placeholder{
	{"n", varN, []choice{{"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}}},
	{"_rounding", varRounding, []choice{{"_rte", uint8(ir.RoundToEven)}, {"_rtz", uint8(ir.RoundToZero)},
		{"_rtp", uint8(ir.RoundUp)}, {"_rtn", uint8(ir.RoundDown)}}},
	{"_sat", varSaturated, []choice{{"_sat", 1}}},
	{"type", varTarget, []choice{{"char", uint8(mangling.Char)}, {"uchar", uint8(mangling.UChar)},
		{"short", uint8(mangling.Short)}, {"ushort", uint8(mangling.UShort)}, {"int", uint8(mangling.Int)},
		{"uint", uint8(mangling.UInt)}, {"long", uint8(mangling.Long)}, {"ulong", uint8(mangling.ULong)},
		{"half", uint8(mangling.Half)}, {"float", uint8(mangling.Float)}, {"double", uint8(mangling.Double)}}},
	{"texel", varElem, []choice{{"f", uint8(mangling.Float)}, {"h", uint8(mangling.Half)}, {"i", uint8(mangling.Int)},
		{"ui", uint8(mangling.UInt)}}},
	{"_block", varElem, []choice{{"", uint8(mangling.UInt)}, {"_uc", uint8(mangling.UChar)}, {"_us", uint8(mangling.UShort)},
		{"_ui", uint8(mangling.UInt)}, {"_ul", uint8(mangling.ULong)}}},
	{"_unit", varElem, []choice{{"_uc", uint8(mangling.UChar)}, {"_us", uint8(mangling.UShort)},
		{"_ui", uint8(mangling.UInt)}, {"_ul", uint8(mangling.ULong)}}},
	{"group", varScope, []choice{{"work_group", uint8(spv.ScopeWorkgroup)}, {"sub_group", uint8(spv.ScopeSubgroup)}}},
	{"scope", varScope, []choice{{"device", uint8(spv.ScopeDevice)}, {"work_group", uint8(spv.ScopeWorkgroup)},
		{"sub_group", uint8(spv.ScopeSubgroup)}}},
	{"scan", varScan, []choice{{"reduce", uint8(spv.GroupOperationReduce)},
		{"scan_inclusive", uint8(spv.GroupOperationInclusiveScan)}, {"scan_exclusive", uint8(spv.GroupOperationExclusiveScan)}}},
	{"count", varScan, []choice{{"bit_count", uint8(spv.GroupOperationReduce)},
		{"inclusive_scan", uint8(spv.GroupOperationInclusiveScan)}, {"exclusive_scan", uint8(spv.GroupOperationExclusiveScan)}}},
	// On the way back these are the first choice, unless the row's operands ask for the other.
	{"ic", varSpelling, []choice{{"ic", 0}, {"", 1}}},
	{"_explicit", varSpelling, []choice{{"_explicit", 0}, {"", 1}}},
}

// cutPlaceholder splits a pattern around its first placeholder, which is nil if there is none.
func cutPlaceholder(pattern string) (before string, p *placeholder, optional bool, after string) {
	before, after, found := strings.Cut(pattern, "{")
	if !found {
		return before, nil, false, ""
	}
	name, after, _ := strings.Cut(after, "}")
	name, optional = strings.CutSuffix(name, "?")
	for i := range placeholders {
		if placeholders[i].name == name {
			return before, &placeholders[i], optional, after
		}
	}
	panic("no placeholder is named " + name)
}

// mayMatch rules out most patterns at little cost.
func mayMatch(pattern, name string) bool {
	for i := range min(len(pattern), len(name)) {
		if pattern[i] != name[i] {
			return pattern[i] == '{'
		}
	}
	return true
}

// matchName binds the variables that name spells out. If it fails, it leaves b as it was.
func (b *binding) matchName(pattern, name string) bool {
	before, p, optional, after := cutPlaceholder(pattern)
	name, ok := strings.CutPrefix(name, before)
	if !ok || p == nil {
		return ok && name == ""
	}
	unbound := *b
	for _, each := range p.choices {
		if rest, ok := strings.CutPrefix(name, each.text); ok && b.set(p.variable, each.value) && b.matchName(after, rest) {
			return true
		}
		*b = unbound
	}
	if optional && b.set(p.variable, 0) && b.matchName(after, name) {
		return true
	}
	*b = unbound
	return false
}

// spellName is the inverse of [binding.matchName]. It fails if no name says a variable's value.
func (b *binding) spellName(pattern string) (string, bool) {
	before, p, optional, after := cutPlaceholder(pattern)
	if p == nil {
		return before, true
	}
	rest, ok := b.spellName(after)
	for _, each := range p.choices {
		if each.value == b.values[p.variable] {
			return before + each.text + rest, ok
		}
	}
	return before + rest, ok && optional && b.values[p.variable] == 0
}

// isMangled reports whether the row is of overloads. The others are what clang calls for constructs of the language.
func (r *row) isMangled() bool { return !strings.HasPrefix(r.name, "__") && r.name != "printf" }
