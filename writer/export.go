package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Another module may call a kernel, but SPIR-V can neither export nor call an entry point. So the kernel's code is an exported
// function, and the entry point is a second one that calls it. The Khronos translator writes them so, and drivers' readers
// join the two again by their common name.

func isExportedKernel(f *ir.Function) bool { return isEntryPoint(f) && !f.Linkage.IsLocal() }

// entryWrapper writes the entry point of an exported kernel after its code, and returns its placeholder.
func (e *encoder) entryWrapper(f *ir.Function) ref {
	id, args := e.newID(), make([]ref, len(f.Params))
	for i, param := range f.Params {
		args[i] = e.newID()
		e.values[param.ID] = args[i]
	}
	e.header(f, id, false)
	e.body.begin(spv.OpLabel).id(e.newID()).end()
	e.temporary(spv.OpFunctionCall, f.Result(), append([]ref{e.w.symbol(&f.Value)}, args...)...)
	e.body.begin(spv.OpReturn).end()
	e.body.begin(spv.OpFunctionEnd).end()
	return id
}

// entryID returns the id of the function that is a kernel's entry point.
func (w *writer) entryID(kernel *ir.Function) ref {
	if u := &w.units[kernel.ID]; u.entry != 0 {
		return u.first + u.entry - localRef
	}
	return w.symbol(&kernel.Value)
}
