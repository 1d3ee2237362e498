package abi

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// OpenCL's printf takes its format and its strings from constant memory, where other languages have no literals.

func isPrintf(v *ir.Value) bool { return v.Op == ir.OpBuiltin && v.Builtin().IsStd(spv.OpenCLStdPrintf) }

// isLiteral reports whether g, which may be nil, is a string that never changes.
func isLiteral(g *ir.Global) bool {
	return g != nil && g.Constant && !g.ExternallyInitialized && g.Init != nil && bytesOf(g.Init) != nil
}

// bytesOf returns what an array of bytes holds, or nil. Rust puts its strings in a struct of one member.
func bytesOf(c *ir.Value) []byte {
	if c.Op == ir.OpConstAggregate && c.Type.Kind == ir.KindStruct && len(c.Args) == 1 {
		c = c.Args[0]
	}
	switch t := c.Type; {
	case t.Kind != ir.KindArray || !t.Elem.IsInt() || t.Elem.Bits != 8:
		return nil
	case c.Op == ir.OpConstData:
		return c.Data()
	case c.Op == ir.OpConstNull:
		return []byte{0}
	}
	return nil
}

// movePrintfStrings gives printf a copy in constant memory of each literal that is elsewhere.
func movePrintfStrings(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Type.Space != ir.SpaceConstant && isLiteral(g) }) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		var calls []*ir.Value
		for v := range f.Instructions() {
			if isPrintf(v) {
				calls = append(calls, v)
			}
		}
		for _, call := range calls {
			moveStringsOf(f, call)
		}
	}))
}

func moveStringsOf(f *ir.Function, call *ir.Value) {
	formats := literalsAt(f, call.Args[0])
	if formats == nil {
		return
	}
	isString := slices.Repeat([]bool{true}, len(call.Args))
	for _, format := range formats.texts {
		_, verbs := parseFormat(format, "")
		for i := range isString[1:] { // what a format leaves unused may be anything
			isString[1+i] = isString[1+i] && (i >= len(verbs) || verbs[i] == 's')
		}
	}
	for i, arg := range call.Args {
		if !isString[i] || !arg.Type.IsPointer() || arg.Type.Space == ir.SpaceConstant {
			continue
		}
		if found := literalsAt(f, arg); found != nil {
			call.Args[i] = found.copy(arg, i == 0)
		}
	}
}

// literals are the strings that a pointer may be, by way of selects and phis.
type literals struct {
	f      *ir.Function
	texts  []string
	copies map[*ir.Value]*ir.Value // has each select and phi on the way
}

// maxChoices bounds the selects and phis that lead to one pointer.
const maxChoices = 64

// literalsAt returns nil if a pointer may be anything but a literal.
func literalsAt(f *ir.Function, pointer *ir.Value) *literals {
	l := &literals{f: f, copies: map[*ir.Value]*ir.Value{}}
	if !l.collect(pointer) {
		return nil
	}
	return l
}

// textAt returns the C string at a constant address, and where that is.
func textAt(layout *ir.Layout, pointer *ir.Value) (text string, g *ir.Global, offset uint64) {
	base, offset := layout.Base(pointer)
	if g = stripCasts(base).Global(); !isLiteral(g) || offset >= uint64(len(bytesOf(g.Init))) {
		return "", nil, 0
	}
	before, _, _ := bytes.Cut(bytesOf(g.Init)[offset:], []byte{0})
	return string(before), g, offset
}

// choices returns the operands of which a select or a phi is one.
func choices(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpSelect:
		return v.Args[1:]
	case ir.OpPhi:
		return v.Args
	}
	return nil
}

func (l *literals) collect(pointer *ir.Value) bool {
	pointer = stripCasts(pointer)
	if text, g, _ := textAt(l.f.Module.Layout, pointer); g != nil {
		l.texts = append(l.texts, text)
		return true
	}
	if _, seen := l.copies[pointer]; seen {
		return true
	}
	l.copies[pointer] = nil
	return choices(pointer) != nil && !pointer.IsConstant() && len(l.copies) <= maxChoices &&
		!slices.ContainsFunc(choices(pointer), func(choice *ir.Value) bool { return !l.collect(choice) })
}

// copy returns a pointer to the same text in constant memory.
func (l *literals) copy(pointer *ir.Value, isFormat bool) *ir.Value {
	m, pointer := l.f.Module, stripCasts(pointer)
	if text, g, offset := textAt(m.Layout, pointer); g != nil {
		role := "string"
		if isFormat {
			role = "format"
			text, _ = parseFormat(text, map[uint32]string{32: "", 64: "l"}[m.Layout.PointerBits])
		}
		data := ir.Data(m.Types.Array(m.Types.I8, uint64(len(text)+1)), append([]byte(text), 0))
		return &m.DeclareGlobal(fmt.Sprintf("spirvbridge.%s.%d.%d", role, g.ID, offset), data.Type, ir.SpaceConstant, func(twin *ir.Global) {
			twin.Linkage, twin.Constant, twin.UnnamedAddr, twin.Init = ir.Private, true, true, data
		}).Value
	}
	if l.copies[pointer] == nil {
		twin := l.f.NewValue(pointer.Op, m.Types.Pointer(ir.SpaceConstant), slices.Clone(pointer.Args)...)
		l.copies[pointer], twin.Loc = twin, pointer.Loc
		if twin.Op == ir.OpPhi {
			twin.SetIncoming(slices.Clone(pointer.Incoming()))
		}
		for i, choice := range choices(pointer) {
			choices(twin)[i] = l.copy(choice, isFormat)
		}
		insertBefore(l.f, pointer, twin)
	}
	return l.copies[pointer]
}

func insertBefore(f *ir.Function, existing, added *ir.Value) {
	for _, block := range f.Blocks {
		if at := slices.Index(block.Instrs, existing); at >= 0 {
			block.Instrs = slices.Insert(block.Instrs, at, added)
			return
		}
	}
}

// parseFormat returns a format with C's lengths respelled as OpenCL's, and the verb that takes each argument.
// sizeLength is OpenCL's length for size_t.
func parseFormat(format, sizeLength string) (respelled string, verbs []byte) {
	var out strings.Builder
	for {
		plain, specifier, found := strings.Cut(format, "%")
		out.WriteString(plain)
		if !found {
			return out.String(), verbs
		}
		afterOptions := strings.TrimLeft(specifier, "-+ #.*v0123456789")
		format = strings.TrimLeft(afterOptions, "hljzt")
		options, length := specifier[:len(specifier)-len(afterOptions)], afterOptions[:len(afterOptions)-len(format)]
		verb := format[:min(1, len(format))]
		switch {
		case length == "ll" || length == "j":
			length = "l"
		case length == "z" || length == "t":
			length = sizeLength
		case length == "l" && verb != "" && strings.Contains("fFeEgGaA", verb) && !strings.Contains(options, "v"):
			length = ""
		}
		out.WriteString("%" + options + length + verb)
		verbs = append(verbs, strings.Repeat("d", strings.Count(options, "*"))...)
		if format = format[len(verb):]; verb != "%" {
			verbs = append(verbs, verb...)
		}
	}
}
