package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// declareGlobals declares each variable after those whose addresses its initializer holds.
func (w *writer) declareGlobals() {
	const waiting, declared = 1, 2
	globals := w.module.Globals
	state := make([]uint8, len(globals))
	w.mentions = make([][]*ir.Value, len(globals))
	for _, root := range globals {
		for stack := []*ir.Global{root}; len(stack) > 0; {
			g := stack[len(stack)-1]
			if state[g.ID] != 0 {
				if stack = stack[:len(stack)-1]; state[g.ID] == waiting {
					w.declareGlobal(g)
					state[g.ID] = declared
				}
				continue
			}
			state[g.ID], w.mentions[g.ID] = waiting, symbolsIn(g.Init)
			for _, symbol := range w.mentions[g.ID] {
				if other := symbol.Global(); other != nil && state[other.ID] == waiting {
					fault.Refuse("the initializer of %q needs its own address, which SPIR-V cannot say: set that pointer in a kernel", other.Name)
				} else if other != nil && state[other.ID] == 0 {
					stack = append(stack, other)
				}
			}
		}
	}
}

func symbolsIn(constant *ir.Value) (symbols []*ir.Value) {
	if constant != nil {
		constant.References(map[*ir.Value]bool{}, func(symbol *ir.Value) { symbols = append(symbols, symbol) })
	}
	return symbols
}

func (w *writer) declareGlobal(g *ir.Global) {
	id, class := w.symbol(&g.Value), w.storageClass(g.Type)
	var initializer []ref
	if g.Init != nil && !g.Init.IsUndef() && (g.Init.Op != ir.OpConstNull || hasNull(elementOf(g.Elem))) {
		if class == spv.StorageClassWorkgroup && g.Init.Op != ir.OpConstNull && !g.Init.IsZero() {
			fault.Refuse("the local variable %q has an initializer, which SPIR-V does not allow", g.Name)
		}
		if class == spv.StorageClassInput {
			fault.Refuse("the input variable %q has an initializer, which SPIR-V does not allow", g.Name)
		}
		initializer = []ref{w.constant(g.Init)}
	}
	pointer := w.typeID(g.Type)
	if g.IsPerThread() {
		class = spv.StorageClassPrivate
		pointer = w.perThreadPointer(g.Type)
	}
	if g.Type.Elem == nil {
		data := w.typeID(g.Elem)
		w.declarations.begin(spv.OpUntypedVariableKHR).ids(pointer, id).literal(uint32(class)).id(data)
	} else {
		w.declarations.begin(spv.OpVariable).ids(pointer, id).literal(uint32(class))
	}
	w.needs.Add(w.declarations.ids(initializer...).end())
	w.name(id, g.Name)
	w.focus()
	w.link(id, &g.Symbol, g.Init != nil, w.target)
	w.align(id, g.Align())
	if g.Constant {
		w.decorate(id, spv.DecorationConstant)
	}
	w.decorateFrom(id, &g.Value, g.Attached(ir.AttachDecorations), w.target)
}

// perThreadPointer returns the type of an ESIMD variable. What is derived from it points into Function storage, as Intel's
// compilers expect: SPIR-V has no cast from Private to any other.
func (w *writer) perThreadPointer(t *ir.Type) ref {
	if t.Elem == nil {
		return w.declare(spv.OpTypeUntypedPointerKHR, 0, uint32(spv.StorageClassPrivate))
	}
	return w.declare(spv.OpTypePointer, 0, uint32(spv.StorageClassPrivate), uint32(w.typeID(t.Elem)))
}

// builtinVariable returns the id of a built-in variable of this type.
func (w *writer) builtinVariable(variable spv.BuiltIn, t *ir.Type) ref {
	if id := w.variables[variable]; id != 0 {
		if w.variableTypes[variable] != t {
			fault.Reject("the built-in variable %s is read both as %s and as %s", variable, w.variableTypes[variable], t)
		}
		return id
	}
	id := w.declareNew(spv.OpVariable, w.typeID(w.module.Types.PointerTo(t, ir.SpaceInput)), uint32(spv.StorageClassInput))
	w.variables[variable], w.variableTypes[variable] = id, t
	symbol := ir.Symbol{Name: "__spirv_BuiltIn" + variable.String()}
	w.name(id, symbol.Name)
	w.decorate(id, spv.DecorationBuiltIn, uint32(variable))
	w.decorate(id, spv.DecorationConstant)
	w.link(id, &symbol, false, w.target) // drivers find the variable by this name
	return id
}
