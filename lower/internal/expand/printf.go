package expand

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A Conversion is a part of a printf: plain text, and then at most one scalar conversion, in the notation of C.
type Conversion struct {
	Format string
	// Arg is an i32, an i64, a double or a pointer; nil if there is only text.
	Arg *ir.Value
}

// IsString reports whether the conversion is %s.
func (c Conversion) IsString() bool { return c.Verb() == 's' }

// ConstantString returns the text at an address in a constant variable, up to its NUL, and whether there is such.
func ConstantString(layout *ir.Layout, address *ir.Value) (string, bool) {
	base, offset := layout.Base(address)
	g := base.Global()
	if g == nil || g.Init == nil || !g.Constant || g.Elem.Kind != ir.KindArray || !g.Elem.Elem.IsInt() || g.Elem.Elem.Bits != 8 || offset >= g.Elem.Len {
		return "", false
	} else if g.Init.Op == ir.OpConstData {
		text, _, _ := bytes.Cut(g.Init.Data()[offset:], []byte{0})
		return string(text), true
	}
	var text []byte
	for i := offset; i < uint64(len(g.Init.Args)) && g.Init.Args[i].Imm != 0; i++ {
		text = append(text, byte(g.Init.Args[i].Imm))
	}
	return string(text), g.Init.HasMembers()
}

// SplitPrintf takes OpenCL's printf apart for a target that has C's: a vector conversion becomes one for each lane, with
// commas between, and each argument is converted to the type that C passes.
func SplitPrintf(b *ir.Builder, v *ir.Value) (parts []Conversion) {
	format, isConstant := ConstantString(b.Func.Module.Layout, v.Args[0])
	if !isConstant {
		fault.Refuse("the format of printf must be a string literal")
	}
	args, text := v.Args[1:], 0 // text is how much at the start of format is plain
	for {
		percent := strings.IndexByte(format[text:], '%')
		if percent < 0 {
			break
		} else if text += percent; strings.HasPrefix(format[text:], "%%") {
			text += 2
			continue
		}
		s, rest := parseSpecifier(format[text:])
		if len(args) == 0 || args[0].Type.Lanes() != s.lanes {
			fault.Refuse("printf has no argument that suits %q", format[text:len(format)-len(rest)])
		}
		for i, before := 0, format[:text]; i < s.lanes; i, before = i+1, "," {
			lane := args[0]
			if lane.Type.IsVector() {
				lane = b.Extract(lane, i)
			}
			parts = append(parts, s.convert(b, before, lane))
		}
		format, text, args = rest, 0, args[1:]
	}
	if format != "" || len(parts) == 0 {
		parts = append(parts, Conversion{Format: format})
	}
	return parts
}

type specifier struct {
	options string // the percent sign, flags, width and precision
	lanes   int
	length  string
	verb    byte
}

func parseSpecifier(format string) (s specifier, rest string) {
	const digits = "0123456789"
	rest = strings.TrimLeft(format[1:], "-+ #."+digits)
	s.options, s.lanes = format[:len(format)-len(rest)], 1
	if count, isVector := strings.CutPrefix(rest, "v"); isVector {
		rest = strings.TrimLeft(count, digits)
		s.lanes, _ = strconv.Atoi(count[:len(count)-len(rest)]) // no argument suits the 0 that stands for a bad count
	}
	verb := strings.TrimLeft(rest, "hl")
	if verb == "" || !strings.Contains("diouxXfFeEgGaAcsp", verb[:1]) {
		fault.Refuse("OpenCL's printf has no conversion %q", format[:len(format)-len(verb)+min(1, len(verb))])
	}
	s.length, s.verb = rest[:len(rest)-len(verb)], verb[0]
	return s, verb[1:]
}

func (s specifier) convert(b *ir.Builder, before string, x *ir.Value) Conversion {
	length, wanted := "", ir.KindInt
	switch {
	case s.verb == 's' || s.verb == 'p':
		wanted = ir.KindPointer
	case strings.IndexByte("fFeEgGaA", s.verb) >= 0:
		wanted = ir.KindFloat
	}
	signed := s.verb == 'd' || s.verb == 'i'
	switch {
	case x.Type.Kind != wanted:
		fault.Refuse("printf cannot convert %s with %%%c", x.Type, s.verb)
	case wanted == ir.KindFloat:
		x = b.Cast(ir.OpFPExt, x, b.Types.Double)
	case wanted == ir.KindPointer:
	case s.length == "l" || s.length == "ll":
		x, length = b.Resize(x, b.Types.I64, signed), "ll"
	case s.length == "h" || s.length == "hh":
		x = b.Resize(b.Resize(x, b.Types.Int(32>>len(s.length)), signed), b.Types.I32, signed)
	default:
		x = b.Resize(x, b.Types.I32, signed)
	}
	return Conversion{before + s.options + length + string(s.verb), x}
}
