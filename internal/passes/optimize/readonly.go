package optimize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// markReadOnly gives readonly to each restrict parameter of a kernel through which it only loads. Nothing changes that
// memory while the kernel runs, so it may be cached. The loads must be plain: a volatile or atomic one expects changes.
func (o *optimizer) markReadOnly() {
	if o.f.Kernel == nil {
		return
	}
	needed := make([]bool, o.f.ValueCount()) // by ID: this pointer, or one derived from it, goes to something else than a load
	var work []*ir.Value
	mark := func(values []*ir.Value) {
		for _, v := range values {
			if v.Type.IsPointer() && !v.IsConstant() && !needed[v.ID] {
				needed[v.ID], work = true, append(work, v)
			}
		}
	}
	for v := range o.f.Instructions() {
		if v.Effects() != ir.Reads && addressSources(v) == nil {
			mark(v.Args)
		}
	}
	for i := 0; i < len(work); i++ {
		mark(addressSources(work[i]))
	}
	attributes := o.f.Attributes().Clone(len(o.f.Params))
	for i, param := range o.f.Params {
		if o.promises(param, "noalias") && !needed[param.ID] && !o.promises(param, "readnone") && !o.promises(param, "writeonly") {
			attributes.Params[i] = attributes.Params[i].With(ir.Attribute{Name: "readonly"})
		}
	}
	o.f.SetAttributes(attributes)
}
