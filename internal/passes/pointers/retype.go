package pointers

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// typeBody gives every instruction its final type, and then casts the operands that need another.
func (t *typer) typeBody(f *ir.Function) {
	classes := t.functions[f.ID].classes
	var phis []*ir.Value
	unsettled := t.unsettled[:0]
	for v := range f.Instructions() {
		if t.typeAsItStands(f, v, classes[v.ID]) && t.shortPaths {
			continue
		}
		unsettled = intern.Append(unsettled, v)
		if v.Op == ir.OpPhi {
			phis = append(phis, v)
		}
	}
	onEdge := t.edgeCasts(f, phis)
	t.unsettled = unsettled
	f.RewriteOnly(unsettled, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if onEdge != nil && v.Op.IsTerminator() {
			t.castOnEdges(b, onEdge[b.Block.ID])
		}
		for i, arg := range v.Args {
			if !arg.IsNumber() && arg.IsConstant() {
				v.Args[i] = t.constant(arg)
			}
		}
		t.fitOperands(b, v)
		if v.Op == ir.OpBitcast && v.Args[0].Type == v.Type {
			return v.Args[0]
		}
		return v
	})
	t.functions[f.ID].classes = nil
}

// typeAsItStands types a result. It reports whether the instruction is one of the many whose operands fit already.
func (t *typer) typeAsItStands(f *ir.Function, v *ir.Value, c *class) bool {
	args := v.Args
	switch isNumber := v.Type.Kind <= ir.KindFloat; {
	case v.Op == ir.OpStore:
		return isSettled(args[0]) && pointsTo(args[1], args[0].Type)
	case v.Op == ir.OpLoad && isNumber:
		return pointsTo(args[0], v.Type)
	case v.Op.IsBinary() && isNumber:
		return isSettled(args[0]) && isSettled(args[1])
	}
	switch t.typeResult(f, v, c); v.Op {
	case ir.OpLoad:
		return pointsTo(args[0], v.Type)
	case ir.OpGEP:
		return pointsTo(v.Args[0], v.Elem) && !slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !isSettled(index) })
	case ir.OpCall:
		return args[0].Op == ir.OpFunction && args[0].Elem == v.Elem &&
			slices.EqualFunc(args[1:], v.Elem.Fields, func(arg *ir.Value, param *ir.Type) bool { return arg.Type == param && isSettled(arg) })
	}
	return false
}

// isSettled reports whether an operand is no constant that may need retyping.
func isSettled(v *ir.Value) bool { return v.IsNumber() || !v.IsConstant() }

// pointsTo fails where either is not typed yet, as the type of a pointee holds no opaque pointer.
func pointsTo(address *ir.Value, t *ir.Type) bool {
	return address.Type.Elem == t && address.Type.Kind == ir.KindPointer && !address.IsConstant()
}

func (t *typer) typeResult(f *ir.Function, v *ir.Value, c *class) {
	if v.Op == ir.OpCall {
		v.SetAttributes(t.nested.Attributes(v.Attributes()))
		if callee := v.Callee(); callee != nil && t.callsAsDeclared(v, callee) {
			v.Type, v.Elem = callee.Result(), callee.Signature()
			return
		}
		c = nil
	}
	if v.Op == ir.OpAlloca && c != nil && c.cell != nil {
		v.Elem = t.typeIn(c.cell, v.Elem)
		v.Type = t.pointing(v.Type, v.Elem)
		return
	}
	if v.Elem = t.concrete(v.Elem); v.Op == ir.OpGEP {
		if v.Elem == t.module.Types.I8 {
			t.indexByElements(f, v)
		}
		v.Type = t.pointing(v.Type, v.Indexed())
	} else {
		v.Type = t.typeIn(c, v.Type)
	}
}

// callsAsDeclared reports whether a call, not typed yet, differs from its typed callee only in pointees.
func (t *typer) callsAsDeclared(call *ir.Value, callee *ir.Function) bool {
	alike := func(was, is *ir.Type) bool {
		return isOpaque(was) && is.IsPointer() && was.Space == is.Space || t.concrete(was) == is
	}
	return alike(call.Type, callee.Result()) && call.Elem.Variadic == callee.Elem.Variadic &&
		slices.EqualFunc(call.Elem.Fields, callee.Elem.Fields, alike)
}

// phiOperand is one that needs a cast at the end of its block.
type phiOperand struct {
	phi   *ir.Value
	index int
}

// edgeCasts returns the phi operands that need casts, by the ID of the block that they come from.
func (t *typer) edgeCasts(f *ir.Function, phis []*ir.Value) (onEdge [][]phiOperand) {
	for _, phi := range phis {
		for i, arg := range phi.Args {
			if arg.Type == phi.Type {
				continue
			} else if onEdge == nil {
				onEdge = make([][]phiOperand, f.BlockCount())
			}
			from := phi.Incoming()[i].ID
			onEdge[from] = append(onEdge[from], phiOperand{phi, i})
		}
	}
	return onEdge
}

func (t *typer) castOnEdges(b *ir.Builder, operands []phiOperand) {
	for i, o := range operands {
		if i > 0 && operands[i-1].phi == o.phi { // two edges from one block must bring the same value
			o.phi.Args[o.index] = o.phi.Args[operands[i-1].index]
		} else {
			t.fit(b, o.phi, o.index, o.phi.Type)
		}
	}
}

// fit makes an operand have this type. With no builder, user is a constant expression.
func (t *typer) fit(b *ir.Builder, user *ir.Value, index int, want *ir.Type) {
	switch arg := user.Args[index]; {
	case arg.Type == want:
	case b == nil || arg.HasMembers():
		user.Args[index] = t.constantAs(arg, want)
	case arg.IsConstant():
		user.Args[index] = b.Cast(ir.OpBitcast, t.constant(arg), want)
	default:
		user.Args[index] = b.Cast(ir.OpBitcast, arg, want).Decorate(arg.CacheControls()...)
	}
}

func (t *typer) point(b *ir.Builder, user *ir.Value, index int, pointee *ir.Type) {
	if have := user.Args[index].Type; have.Elem != pointee || have.IsVector() {
		t.fit(b, user, index, t.pointing(have, pointee))
	}
}

func (t *typer) fitOperands(b *ir.Builder, v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		t.point(b, v, 0, v.Type)
	case ir.OpStore:
		if value, cell := v.Args[0].Type, v.Args[1].Type.Elem; value.IsPointer() && cell.IsPointer() && value.Space == cell.Space {
			t.fit(b, v, 0, cell)
		}
		t.point(b, v, 1, v.Args[0].Type)
	case ir.OpAtomicRMW:
		t.fit(b, v, 1, v.Type)
		t.point(b, v, 0, v.Type)
	case ir.OpCmpXchg:
		t.fit(b, v, 1, v.Type.Fields[0])
		t.fit(b, v, 2, v.Type.Fields[0])
		t.point(b, v, 0, v.Type.Fields[0])
	case ir.OpGEP:
		t.point(b, v, 0, v.Elem)
	case ir.OpAddrSpaceCast:
		t.point(b, v, 0, v.Type.Scalar().Elem)
	case ir.OpICmp:
		t.fit(b, v, 1, v.Args[0].Type)
	case ir.OpSelect:
		t.fit(b, v, 1, v.Type)
		t.fit(b, v, 2, v.Type)
	case ir.OpFreeze:
		t.fit(b, v, 0, v.Type)
	case ir.OpShuffle, ir.OpExtractElement, ir.OpInsertElement, ir.OpInsertValue:
		t.fitMembers(b, v)
	case ir.OpRet:
		if len(v.Args) > 0 {
			t.fit(b, v, 0, b.Func.Result())
		}
	case ir.OpCall:
		t.fitCall(b, v)
	case ir.OpBuiltin:
		t.fitBuiltin(b, v)
	}
}

// fitMembers makes the pointers that go into or come out of vectors and aggregates point to i8.
func (t *typer) fitMembers(b *ir.Builder, v *ir.Value) {
	member := v.Type.Scalar()
	if v.Op == ir.OpInsertValue {
		member = v.Type
		for _, index := range v.Args[2:] {
			member = member.Member(index.Imm)
		}
	}
	for i, arg := range v.Args {
		if arg.Type.Scalar().IsPointer() && member.Scalar().IsPointer() {
			t.point(b, v, i, member.Scalar().Elem)
		}
	}
}

func (t *typer) fitCall(b *ir.Builder, v *ir.Value) {
	if asm := v.Args[0]; asm.Op == ir.OpInlineAsm {
		v.Args[0] = asm.Retyped(t.pointing(asm.Type, v.Elem), nil)
	}
	t.point(b, v, 0, v.Elem)
	anyPointer := t.consumer == ForSPIRV && v.Operation() != nil
	for i := 0; i < len(v.Elem.Fields) && !anyPointer; i++ {
		t.fit(b, v, 1+i, v.Elem.Fields[i])
	}
}

func (t *typer) fitBuiltin(b *ir.Builder, v *ir.Value) {
	for i, arg := range v.Args {
		if !arg.Type.Scalar().IsPointer() {
			continue
		} else if pointee := t.operandPointee(v, i); pointee != nil {
			t.point(b, v, i, pointee)
		}
	}
}

// constant returns a constant with typed pointers.
func (t *typer) constant(c *ir.Value) *ir.Value {
	if c.Op == ir.OpGlobal || c.Op == ir.OpFunction {
		return c
	} else if len(c.Args) == 0 {
		return c.Retyped(t.concrete(c.Type), nil)
	} else if known := t.constants[c]; known != nil {
		return known
	}
	typed := new(*c)
	typed.Type, typed.Elem, typed.Args = t.concrete(c.Type), t.concrete(c.Elem), make([]*ir.Value, len(c.Args))
	for i, arg := range c.Args {
		if typed.Args[i] = t.constant(arg); c.Op == ir.OpConstAggregate {
			t.fit(nil, typed, i, typed.Type.Member(uint64(i)))
		}
	}
	if c.Op == ir.OpGEP {
		typed.Type = t.pointing(c.Type, typed.Indexed())
	}
	t.fitOperands(nil, typed)
	if typed.Type == c.Type && slices.Equal(typed.Args, c.Args) {
		typed = c
	}
	if t.constants == nil {
		t.constants = map[*ir.Value]*ir.Value{}
	}
	t.constants[c], t.constants[typed] = typed, typed
	return typed
}

func (t *typer) constantAs(c *ir.Value, want *ir.Type) *ir.Value {
	switch c = t.constant(c); {
	case c.Type == want:
		return c
	case c.Op == ir.OpConstNull || c.IsUndef():
		return c.Retyped(want, nil)
	}
	return ir.Expr(ir.OpBitcast, want, c)
}
