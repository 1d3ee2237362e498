package abi

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// OpenCL's printf takes its format and its strings from constant memory, where other languages have no literals.

func isPrintf(v *ir.Value) bool {
	return v.Op == ir.OpBuiltin && v.Builtin().IsStd(spv.OpenCLStdPrintf)
}

// movePrintfStrings gives printf a copy in constant memory of each literal that is elsewhere.
func movePrintfStrings(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Type.Space != ir.SpaceConstant && isLiteral(g) }) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { moveStringsIn(f) }))
}

func moveStringsIn(f *ir.Function) {
	var calls []*ir.Value
	for v := range f.Instructions() {
		if isPrintf(v) {
			calls = append(calls, v)
		}
	}
	var undecided []*ir.Value
	mirrors, formats := &mirrors{f: f}, map[*ir.Value][]*ir.Value{}
	for _, call := range calls {
		found := literalsAt(f.Module.Layout, call.Args[0])
		if found == nil {
			continue
		}
		moveArguments(mirrors, call, found)
		if len(found) == 1 {
			call.Args[0] = found[0].asFormat(f.Module)
			continue
		}
		call.Args[0] = mirrors.of(call.Args[0], f.Module.Types.I32, func(leaf literal) *ir.Value {
			formats[call] = append(formats[call], leaf.asFormat(f.Module))
			return ir.Int(f.Module.Types.I32, int64(len(formats[call])-1))
		})
		undecided = append(undecided, call)
	}
	mirrors.insert()
	f.RewriteOnly(undecided, func(b *ir.Builder, call *ir.Value) *ir.Value { return printOneOf(b, call, formats[call]) })
}

// moveArguments moves the literals that every one of the formats prints with %s, or leaves unused.
func moveArguments(mirrors *mirrors, call *ir.Value, formats []literal) {
	m, args := mirrors.f.Module, call.Args[1:]
	isOther := make([]bool, len(args))
	for _, format := range formats {
		_, verbs := parseFormat(format.text, "")
		for i, verb := range verbs[:min(len(verbs), len(args))] {
			isOther[i] = isOther[i] || verb != 's'
		}
	}
	for i, arg := range args {
		if !isOther[i] && arg.Type.IsPointer() && arg.Type.Space != ir.SpaceConstant && literalsAt(m.Layout, arg) != nil {
			args[i] = mirrors.of(arg, m.Types.Pointer(ir.SpaceConstant), func(leaf literal) *ir.Value { return leaf.inConstantMemory(m, "string") })
		}
	}
}

// printOneOf makes a call for each format, since drivers read a format as they compile. The call's first operand has
// become the number of its format.
func printOneOf(b *ir.Builder, call *ir.Value, formats []*ir.Value) *ir.Value {
	result := b.Alloca(call.Type)
	for i, format := range formats {
		b.If(b.CompareInt(ir.IntEQ, call.Args[0], int64(i)), func() {
			b.Store(b.Builtin(call.Builtin(), call.Type, append([]*ir.Value{format}, call.Args[1:]...)...), result, 0)
		})
	}
	return b.Load(call.Type, result, 0)
}

// asFormat returns the address of the text in constant memory, as OpenCL's printf spells it.
func (l literal) asFormat(m *ir.Module) *ir.Value {
	sizeLength := ""
	if m.Layout.PointerBits == 64 {
		sizeLength = "l"
	}
	respelled, _ := parseFormat(l.text, sizeLength)
	if respelled == l.text && l.offset == 0 && l.variable.Type.Space == ir.SpaceConstant {
		return &l.variable.Value
	}
	l.text = respelled
	return l.inConstantMemory(m, "format")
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
