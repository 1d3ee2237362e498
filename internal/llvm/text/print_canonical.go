package text

import (
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (p *printer) builtin(v *ir.Value) {
	p.writeType(v.Type)
	builtin := v.Builtin()
	switch builtin.Op {
	case spirvmodule.OpExtInst:
		p.write(" std ", builtin.Std.String())
	case spirvmodule.OpLoad:
		p.write(" variable ", builtin.Variable.String())
	default:
		p.write(" ", builtin.Op.String())
	}
	if builtin.Rounding != ir.RoundDefault {
		p.write(" ", roundingWords[builtin.Rounding])
	}
	if p.writeIf(builtin.Saturated, " sat"); v.Elem != nil {
		p.write(" elem(")
		p.writeType(v.Elem)
		p.write(")")
	}
	p.write("(")
	p.typedValues(v.Args)
	p.write(")")
}

// comment writes a line of comment. Names from the input need %q, so that they cannot end the line.
func (p *printer) comment(format string, args ...any) {
	p.out = append(fmt.Appendf(append(p.out, "; "...), format, args...), '\n')
}

func (p *printer) sourceComment() {
	source := p.module.Source
	if source.Language != 0 || source.Version != 0 {
		p.comment("source %s %d", source.Language, source.Version)
	}
	for _, extension := range source.Extensions {
		p.comment("source extension %q", extension)
	}
}

func (p *printer) functionComments(f *ir.Function) {
	if kernel := f.Kernel; kernel != nil {
		p.comment("kernel")
		if kernel.MayContract {
			p.comment("may contract")
		}
		for _, mode := range kernel.Modes {
			p.comment("mode %s %d", mode.Mode, mode.Operands)
		}
		for i, arg := range kernel.Args {
			p.comment("argument %d: type %q, base %q, qualifiers %q", i, arg.TypeName, arg.BaseType, arg.Qualifiers)
		}
	}
	for i, param := range f.Params {
		if param.Elem != nil {
			p.comment("parameter %d points to %s", i, p.spellings[param.Elem.ID])
		}
	}
	if f.ResultPointee != nil {
		p.comment("the result points to %s", p.spellings[f.ResultPointee.ID])
	}
}
