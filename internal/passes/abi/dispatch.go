package abi

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
)

// maxDispatchCases bounds the direct calls that stand for a module's indirect ones.
const maxDispatchCases = 1 << 18

// dispatcher holds what the workers share.
type dispatcher struct {
	m *ir.Module
	// targets are by signature the functions whose addresses are taken.
	targets map[*ir.Type][]*ir.Function
}

// Dispatch gives a whole program function pointers on a target that has none. The address of a function becomes a small
// number, and an indirect call a choice by that. A call that no function of the module fits stays as it is.
func Dispatch(ctx context.Context, m *ir.Module) {
	live := link.Reach(link.Exports(m)...)
	d := &dispatcher{m: m, targets: map[*ir.Type][]*ir.Function{}}
	taken, calls := survey(m, live)
	if len(taken) == 0 {
		return
	}
	for _, f := range m.Functions {
		// C++ fills the slots that must never be called with these two.
		if taken[&f.Value] && f.Kernel == nil && f.Name != "__cxa_pure_virtual" && f.Name != "__cxa_deleted_virtual" {
			d.targets[f.Signature()] = append(d.targets[f.Signature()], f)
		}
	}
	cases := 0
	for _, call := range calls {
		cases += len(d.targets[call.Elem]) * len(call.Args)
	}
	if cases > maxDispatchCases {
		fault.Exceed("the indirect calls and the functions that they may reach are too many to become direct ones")
	}
	constants := ir.ConstantMap{Replace: d.numbered}
	for _, g := range m.Globals {
		if g.Init != nil && !g.Alias {
			g.Init = constants.Of(g.Init)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { d.rewrite(f) }))
}

// functionAt returns the function that an address is under casts and aliases, or nil.
func functionAt(address *ir.Value) *ir.Function {
	const maxAliases = 64
	address = stripCasts(address)
	for i := 0; i < maxAliases && address.Global() != nil && address.Global().Alias; i++ {
		address = stripCasts(address.Global().Init)
	}
	return address.Function()
}

func isIndirect(v *ir.Value) bool {
	return v.Op == ir.OpCall && v.Args[0].Op != ir.OpInlineAsm && functionAt(v.Args[0]) == nil
}

// dataOperands returns those of v in which a function is an address. A builtin, such as an enqueue, names the function itself.
func dataOperands(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ir.OpBuiltin || v.Op.IsDebug() || functionAt(v) != nil:
		return nil
	case v.Op == ir.OpCall:
		return v.CallArgs()
	}
	return v.Args
}

// survey finds, in the live symbols, the functions whose addresses are taken and the indirect calls.
func survey(m *ir.Module, live map[*ir.Value]bool) (taken map[*ir.Value]bool, calls []*ir.Value) {
	taken, seen := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	note := func(address *ir.Value) {
		if f := functionAt(address); f != nil {
			taken[&f.Value] = true
		}
	}
	for _, g := range m.Globals {
		if live[&g.Value] && g.Init != nil && !g.Alias {
			g.Init.References(seen, note)
		}
	}
	for _, f := range m.Functions {
		if !live[&f.Value] {
			continue
		}
		for v := range f.Instructions() {
			for _, operand := range dataOperands(v) {
				note(operand)
				if operand.IsConstant() {
					operand.References(seen, note)
				}
			}
			if isIndirect(v) {
				calls = append(calls, v)
			}
		}
	}
	return taken, calls
}

// number stands for a function. It is even, since C++ tells a virtual member by the lowest bit of its address.
func (d *dispatcher) number(f *ir.Function) *ir.Value {
	return ir.Int(d.m.SizeType(), 16*(int64(f.ID)+1))
}

// numbered returns what stands for an address of a function, and any other value as it is. A cast between spaces could
// change the number, so none is left.
func (d *dispatcher) numbered(v *ir.Value) *ir.Value {
	if f := functionAt(v); f != nil {
		return ir.Expr(ir.OpIntToPtr, v.Type, d.number(f))
	}
	if v.Op == ir.OpAddrSpaceCast && v.IsConstant() && v.Args[0].Op == ir.OpIntToPtr && d.isNumber(v.Args[0].Args[0]) {
		return v.Args[0].Retyped(v.Type, nil)
	}
	return v
}

func (d *dispatcher) isNumber(c *ir.Value) bool {
	return c.Op == ir.OpConstInt && c.Imm%16 == 0 && c.Imm/16-1 < uint64(len(d.m.Functions))
}

func (d *dispatcher) rewrite(f *ir.Function) {
	constants := ir.ConstantMap{Replace: d.numbered}
	var calls []*ir.Value
	for v := range f.Instructions() {
		operands := dataOperands(v)
		for i, operand := range operands {
			operands[i] = d.numbered(operand)
			if operands[i] == operand && operand.IsConstant() {
				operands[i] = constants.Of(operand)
			}
		}
		if v.Op == ir.OpCall && !v.Args[0].IsConstant() && functionAt(v.Args[0]) != nil {
			v.Args[0] = &functionAt(v.Args[0]).Value
		}
		if isIndirect(v) && len(d.targets[v.Elem]) > 0 {
			calls = append(calls, v)
		}
	}
	f.RewriteOnly(calls, d.callDirectly)
	f.RemoveDead(func(v *ir.Value) bool { return functionAt(v) != nil })
}

// callDirectly compares the number with each target's but the last, since to call anything else is undefined.
func (d *dispatcher) callDirectly(b *ir.Builder, call *ir.Value) *ir.Value {
	targets, address := d.targets[call.Elem], b.Cast(ir.OpPtrToInt, stripCasts(call.Args[0]), d.m.SizeType())
	joined, result := b.Func.NewBlock(), b.Func.NewValue(ir.OpPhi, call.Type)
	for i, target := range targets {
		next := joined
		if i < len(targets)-1 {
			matches := b.Func.NewBlock()
			next = b.Func.NewBlock()
			b.Branch(b.Compare(ir.IntEQ, address, d.number(target)), matches, next)
			b.Start(matches)
		}
		direct := b.Like(call, call.Type, slices.Concat([]*ir.Value{&target.Value}, call.CallArgs())...)
		direct.Imm = uint64(target.CallConv)
		result.AddIncoming(direct, b.Block)
		b.Jump(joined)
		b.Start(next)
	}
	if call.Type.IsVoid() {
		return nil
	}
	return b.Append(result)
}
