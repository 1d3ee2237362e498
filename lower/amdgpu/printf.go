package amdgpu

import (
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A printf appends a record to a buffer of the driver's: the number of its format, then the arguments, each padded to
// four bytes. The driver finds the formats, with the sizes of their arguments, in the code object's metadata.

const recordAlign = 4

// lowerPrintfs numbers the formats in the order of the module, so it is not parallel. It returns their descriptions.
func lowerPrintfs(m *ir.Module) (formats []*ir.Metadata) {
	isPrintf := func(v *ir.Value) bool { return v.Builtin().IsStd(spv.OpenCLStdPrintf) }
	print := func(b *ir.Builder, parts []expand.Conversion) (failed *ir.Value) {
		id := len(formats) + 1
		format, fields := printfFields(b, parts)
		description := fmt.Sprintf("%d:%d:", id, len(fields))
		for _, field := range fields {
			description += fmt.Sprintf("%d:", m.Layout.Size(field.Type))
		}
		escapes := strings.NewReplacer("\a", `\a`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\v", `\v`, ":", `\72`)
		formats = append(formats, ir.NewTuple(ir.NewString(description+escapes.Replace(format))))
		return writeRecord(b, append([]*ir.Value{b.I32(int64(id))}, fields...))
	}
	lower := func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isPrintf(v) {
			return v
		}
		failed := expand.PrintWithoutCapitalF(b, expand.SplitPrintf(b, v), func(parts []expand.Conversion) *ir.Value { return print(b, parts) })
		return b.Resize(failed, v.Type, true)
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if isPrintf(v) {
				fault.Check(fault.InFunction(fault.Catch(func() { f.Rewrite(lower) }), f.Name))
				break
			}
		}
	}
	return formats
}

func printfFields(b *ir.Builder, parts []expand.Conversion) (format string, fields []*ir.Value) {
	var whole strings.Builder
	for _, part := range parts {
		switch end := len(part.Format) - 1; {
		case part.Arg == nil:
			whole.WriteString(part.Format)
			continue
		case part.Verb() == 'A':
			fault.Refuse("the printf of ROCm's driver has no %%A: use %%a")
		case part.IsString():
			part = inlineString(b, part)
		case part.Arg.Type.IsPointer():
			part.Arg = b.Cast(ir.OpPtrToInt, part.Arg, b.Types.I64)
		case part.Arg.Type == b.Types.I64: // the driver makes "ll" of "l" itself
			part.Format = part.Format[:end-1] + part.Format[end:]
		}
		whole.WriteString(part.Format)
		fields = append(fields, part.Arg)
	}
	return whole.String(), fields
}

// inlineString puts the text of a %s in the place of its address.
func inlineString(b *ir.Builder, part expand.Conversion) expand.Conversion {
	text, isLiteral := expand.ConstantString(b.Func.Module.Layout, part.Arg)
	if !isLiteral {
		fault.Refuse("%s needs a string literal for printf's %%s", targetName)
	} else if text == "" { // which the driver takes for a null pointer, so print none of another
		start := strings.LastIndexByte(part.Format, '%')
		width, _, _ := strings.Cut(part.Format[start:len(part.Format)-1], ".")
		text, part.Format = " ", part.Format[:start]+width+".0s"
	}
	padded := make([]byte, ir.AlignUp(uint64(len(text)+1), recordAlign))
	copy(padded, text)
	part.Arg = ir.Data(b.Types.Array(b.Types.I32, uint64(len(padded)/4)), padded)
	return part
}

// writeRecord returns whether the buffer was full.
func writeRecord(b *ir.Builder, fields []*ir.Value) *ir.Value {
	layout, record := b.Func.Module.Layout, b.Types.Struct(true, ir.TypesOf(fields)...)
	start := call(b, printfFunction, b.Types.Pointer(ir.SpaceGlobal), b.I32(int64(layout.Size(record))))
	full := b.Compare(ir.IntEQ, start, ir.Null(start.Type))
	b.If(b.Not(full), func() {
		for i, field := range fields {
			b.Store(field, b.Offset(start, layout.Offset(record, uint64(i))), recordAlign)
		}
	})
	return full
}
