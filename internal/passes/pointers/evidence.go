package pointers

import (
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// gatherer collects the evidence in one function.
type gatherer struct {
	*typer
	*function
}

func (t *typer) gather(f *ir.Function) {
	g := gatherer{t, &t.functions[f.ID]}
	g.classes = make([]*class, f.ValueCount())
	for i, param := range f.Params {
		if !isOpaque(param.Type) {
			continue
		} else if pointee := f.Attributes().OfParam(i).Pointee(); pointee != nil {
			g.classes[param.ID] = t.certainly(pointee)
		} else {
			g.classes[param.ID] = g.boundary(f, param.Elem)
		}
	}
	if isOpaque(f.Result()) {
		g.result = g.boundary(f, f.ResultPointee)
	}
	telling := t.telling[:0]
	for v := range f.Instructions() {
		if isOpaque(v.Type) {
			g.classes[v.ID] = g.define(v)
		}
		if !t.shortPaths || mayTell(v) {
			telling = intern.Append(telling, v)
		}
	}
	t.telling = telling
	for _, v := range g.telling {
		g.observe(v)
	}
}

// boundary returns the class of a parameter or a result.
func (g gatherer) boundary(f *ir.Function, hint *ir.Type) *class {
	if f.Intrinsic != "" {
		return g.certainly(g.module.Types.I8)
	}
	c := g.newClass()
	if hint != nil {
		c.note(hint, byHint)
	}
	return c
}

func (g gatherer) classOf(v *ir.Value) *class {
	switch {
	case !v.IsConstant():
		return g.classes[v.ID]
	case v.Op == ir.OpGlobal:
		return g.certainly(v.Elem)
	}
	return nil
}

// cellOf returns the class of the pointer that an access of type t at this address moves, if it is a variable's.
func (g gatherer) cellOf(address *ir.Value, t *ir.Type) *class {
	if address.Op == ir.OpAlloca && address.Elem == t && g.classes[address.ID] != nil {
		return g.classes[address.ID].cell
	}
	return nil
}

// define returns the class of an instruction's result.
func (g gatherer) define(v *ir.Value) *class {
	switch v.Op {
	case ir.OpAlloca:
		if !isOpaque(v.Elem) {
			return g.certainly(v.Elem)
		}
		variable := g.newClass()
		*variable = class{pointee: v.Elem, strength: certain, cell: g.newClass()}
		return variable
	case ir.OpGEP:
		return g.certainly(v.Indexed())
	case ir.OpLoad:
		if cell := g.cellOf(v.Args[0], v.Type); cell != nil {
			return cell
		}
	case ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpFreeze:
		if source := g.classOf(v.Args[0]); source != nil {
			return source
		}
	case ir.OpBuiltin:
		return g.certainly(g.resultPointee(v))
	case ir.OpExtractValue, ir.OpExtractElement, ir.OpAtomicRMW:
		return g.certainly(g.module.Types.I8)
	}
	return g.newClass()
}

// mayTell rules out the many instructions that use only pointers whose types are certain, or none.
func mayTell(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad:
		return !isPlainAddress(v.Args[0])
	case ir.OpStore:
		return !isPlainAddress(v.Args[1]) || v.Args[0].Type.IsPointer()
	case ir.OpGEP:
		return v.Args[0].Op != ir.OpAlloca && v.Args[0].Op != ir.OpGEP
	}
	return !v.Op.IsBinary()
}

func isPlainAddress(v *ir.Value) bool {
	return v.Op == ir.OpAlloca || v.Op == ir.OpGEP && v.Elem.Bits != 8
}

func (g gatherer) observe(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		g.access(v.Args[0], v.Type)
	case ir.OpStore:
		g.cellOf(v.Args[1], v.Args[0].Type).join(g.classOf(v.Args[0]))
		g.access(v.Args[1], v.Args[0].Type)
	case ir.OpGEP:
		if v.Elem == g.module.Types.I8 {
			g.classOf(v.Args[0]).note(v.Elem, byBytes)
		} else {
			g.classOf(v.Args[0]).note(v.Elem, byIndexing)
		}
	case ir.OpPhi, ir.OpSelect:
		for i := 0; g.classes[v.ID] != nil && i < len(v.Args); i++ {
			g.classes[v.ID].join(g.classOf(v.Args[i]))
		}
	case ir.OpRet:
		if g.result != nil {
			g.result.join(g.classOf(v.Args[0]))
		}
	case ir.OpCall:
		g.call(v)
	case ir.OpBuiltin:
		g.builtin(v)
	}
}

func (g gatherer) access(address *ir.Value, t *ir.Type) {
	if address.Op == ir.OpGEP && address.Elem == g.module.Types.I8 {
		g.classOf(address.Args[0]).note(t, byOffsetUse)
	} else {
		g.classOf(address).note(t, byAccess)
	}
}

func (g gatherer) call(v *ir.Value) {
	callee := v.Callee()
	if callee == nil || callee.Intrinsic != "" || callee.Signature() != v.Elem {
		return
	}
	for i, arg := range v.CallArgs()[:len(callee.Params)] {
		if c := g.classOf(arg); c != nil {
			g.links = append(g.links, link{c, callee, i})
		}
	}
	if c := g.classes[v.ID]; c != nil {
		g.links = append(g.links, link{c, callee, -1})
	}
}

func (g gatherer) builtin(v *ir.Value) {
	for i, arg := range v.Args {
		if invoke := arg.Function(); invoke != nil && len(invoke.Params) > 0 && v.Operation().Types.Operand(i) == ir.AFunction {
			g.links = append(g.links, link{&class{pointee: g.module.Types.I8, strength: required}, invoke, 0})
		} else if isOpaque(arg.Type) {
			if pointee := g.operandPointee(v, i); pointee != nil {
				g.classOf(arg).note(pointee, bySignature)
			}
		}
	}
}
