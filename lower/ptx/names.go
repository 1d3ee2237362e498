package ptx

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
)

// dynamicSymbol is the block of shared memory that CUDA sizes at launch.
const dynamicSymbol = "__spirvbridge_shared"

// nullSymbol takes address 0 of constant memory, at which ptxas puts the first variable.
const nullSymbol = "__spirvbridge_null"

func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isNameByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' || c == '$' }

// ExportName returns the name in PTX of a kernel or of another visible symbol. A name that PTX can spell stays. Any other
// gets "$$" in front, and each byte but for letters, digits and underscores becomes "$" and two hexadecimal digits.
func ExportName(name string) string {
	spellable := name != "" && (isLetter(name[0]) || len(name) > 1 && (name[0] == '_' || name[0] == '$'))
	switch name {
	case "WARP_SZ", "A7", "vprintf", "function_name", "inlined_at", LaunchSymbol, dynamicSymbol, nullSymbol:
		spellable = false
	}
	escaped := []byte("$$")
	for _, c := range []byte(name) {
		if spellable = spellable && isNameByte(c); isNameByte(c) && c != '$' {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "$%02X", c)
		}
	}
	return pick(spellable, name, string(escaped))
}

// nameSymbols gives each symbol a name of its own. Those that are not visible end in "$" and a number, which the names
// of parameters, variables and labels never do.
func (w *writer) nameSymbols() {
	taken := map[string]bool{}
	for _, symbol := range w.exports {
		name := ExportName(nameOf(symbol))
		if taken[name] {
			fault.Refuse("two symbols would both be called %s in PTX: rename %q", name, nameOf(symbol))
		}
		w.names[symbol], taken[name], w.visible[symbol] = name, true, true
	}
	w.names[&w.vprintf.Value] = "vprintf"
	serial := 0
	hide := func(symbol *ir.Value) {
		for w.names[symbol] == "" {
			name := nameOf(symbol)
			stem := strings.Map(func(r rune) rune { return pick(r < 0x80 && isNameByte(byte(r)), r, '_') }, name[:min(len(name), 60)])
			if serial++; stem == "" || !isLetter(stem[0]) {
				stem = "_" + strings.TrimPrefix(stem, "_")
			}
			if name = stem + "$" + strconv.Itoa(serial); !taken[name] {
				w.names[symbol] = name
			}
		}
	}
	for _, g := range w.module.Globals {
		if locals.IsDynamic(g) {
			w.names[&g.Value] = dynamicSymbol
		}
		hide(&g.Value)
	}
	for _, f := range w.module.Functions {
		hide(&f.Value)
	}
	w.taken = taken
}

// localName returns a name for use inside a function that hides no symbol.
func (w *writer) localName(stem string, number int) string {
	name := stem + strconv.Itoa(number)
	for w.taken[name] {
		name += "_"
	}
	return name
}

func nameOf(symbol *ir.Value) string {
	if g := symbol.Global(); g != nil {
		return g.Name
	}
	return symbol.Function().Name
}
