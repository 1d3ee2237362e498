package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const trapIntrinsic = "llvm.trap"

func (o *Options) keepsTraps() bool { return o.KeepIntrinsic != nil && o.KeepIntrinsic(trapIntrinsic) }

// unwinder makes a trap leave the kernel, on a target that cannot abort. A function that can reach one takes the address
// of a flag, which it sets before it returns, and each caller returns on seeing the flag.
type unwinder struct {
	*worker
	*callGraph
	reaches map[*ir.Function]bool
	// flagged has, for a function that can reach a trap, the one that takes the flag: itself, or where its body has moved.
	flagged map[*ir.Function]*ir.Function
	// targets lists by signature those that an indirect call can reach.
	targets map[*ir.Type][]*ir.Function
}

// unwindTraps replaces the traps that are not kept. To fall into the unreachable that follows one would let a driver
// drop the test that guards it.
func (w *worker) unwindTraps(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Functions, (*ir.Function).IsTrap) || w.keepsTraps() {
		return
	}
	graph := newCallGraph(m)
	traps := graph.reaching((*ir.Function).IsTrap)
	w.wrapKernels(func(kernel *ir.Function) bool { return traps[kernel] && len(graph.callers[kernel]) > 0 })(ctx, m)
	inlineBarriers(ctx, m)

	u := unwinder{worker: w, callGraph: newCallGraph(m), flagged: map[*ir.Function]*ir.Function{}, targets: map[*ir.Type][]*ir.Function{}}
	u.reaches = u.reaching((*ir.Function).IsTrap)
	for _, f := range m.Functions {
		if u.reaches[f] && !f.IsDeclaration() {
			u.giveFlag(f)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if u.reaches[f] {
			u.callTargetsDirectly(f)
			u.leaveOnTraps(f)
		}
	}))
}

// giveFlag adds the parameter. A function that others may call keeps its signature, and hands its body to a new one.
func (u *unwinder) giveFlag(f *ir.Function) {
	f.SetAttributes(mayLeaveEarly(f.Attributes(), len(f.Params)))
	if f.Signature().Variadic || f.Kernel != nil {
		return
	}
	body := f
	if !f.Linkage.IsLocal() || u.addressTaken[f] {
		body = u.moveBody(f)
		ir.NewBuilder(f).Forward(body, f.Params)
	}
	if u.addressTaken[f] {
		u.targets[f.Signature()] = append(u.targets[f.Signature()], f)
	}
	flag := body.NewValue(ir.OpParam, u.m.Types.Pointer(ir.SpacePrivate))
	flag.Imm, flag.Elem = uint64(len(body.Params)), u.m.Types.I8
	flag.SetLocalName("trapped")
	body.Params = append(body.Params, flag)
	body.Elem = u.m.Types.Func(body.Result(), ir.TypesOf(body.Params), false)
	u.flagged[f], u.flagged[body], u.reaches[body] = body, body, true
}

// mayLeaveEarly removes what a function no longer promises once it sets the flag and returns any value.
func mayLeaveEarly(attributes *ir.Attributes, params int) *ir.Attributes {
	weaker := attributes.Clone(params)
	weaker.Func = weaker.Func.Without("noreturn", "readnone", "readonly", "writeonly", "inaccessiblememonly", "speculatable")
	weaker.Result = weaker.Result.Without("noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null")
	for i, set := range weaker.Params {
		weaker.Params[i] = set.Without("returned")
	}
	return weaker
}

// callTargetsDirectly makes an indirect call first ask whether it calls a function that needs the flag.
func (u *unwinder) callTargetsDirectly(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, call *ir.Value) *ir.Value {
		if !isIndirect(call) || len(u.targets[call.Elem]) == 0 {
			return call
		}
		u.spend(len(u.targets[call.Elem]) * (len(call.Args) + 8))
		joined, result := f.NewBlock(), f.NewValue(ir.OpPhi, call.Type)
		callAndJoin := func(callee *ir.Value) {
			result.AddIncoming(b.Like(call, call.Type, append([]*ir.Value{callee}, call.CallArgs()...)...), b.Block)
			b.Jump(joined)
		}
		for _, target := range u.targets[call.Elem] {
			matches, differs := f.NewBlock(), f.NewBlock()
			b.Branch(b.Compare(ir.IntEQ, call.Args[0], b.Cast(ir.OpAddrSpaceCast, &target.Value, call.Args[0].Type)), matches, differs)
			b.Start(matches)
			callAndJoin(&target.Value)
			b.Start(differs)
		}
		callAndJoin(call.Args[0])
		b.Start(joined)
		if call.Type.IsVoid() {
			return nil
		}
		return b.Append(result)
	})
}

// bodyCalledBy returns the function with a flag that v should call, or nil. A call with the wrong signature has made its
// callee's address count as taken, and so goes on calling a function that has no flag.
func (u *unwinder) bodyCalledBy(v *ir.Value) *ir.Function {
	if v.Op != ir.OpCall {
		return nil
	}
	callee := stripCasts(v.Args[0]).Function()
	if body := u.flagged[callee]; body == callee || body != nil && callee.Signature() == v.Elem {
		return body
	}
	return nil
}

func (u *unwinder) leaveOnTraps(f *ir.Function) {
	var flag *ir.Value
	passesOn, exit := u.flagged[f] == f, f.NewBlock()
	if passesOn {
		flag = f.Params[len(f.Params)-1]
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if directCallee(v).IsTrap() && v.Type.IsVoid() {
			b.Jump(exit)
			b.Start(f.NewBlock())
			return nil
		}
		body := u.bodyCalledBy(v)
		if body == nil {
			return v
		}
		if flag == nil {
			flag = b.Alloca(b.Types.I8)
		}
		if !passesOn {
			b.Store(ir.Null(b.Types.I8), flag, 0)
		}
		v.SetAttributes(mayLeaveEarly(v.Attributes(), len(body.Params)))
		v.Args[0], v.Elem, v.Imm = &body.Value, body.Signature(), uint64(body.CallConv)
		v.Args = append(v.Args, flag)
		b.Append(v)
		next := f.NewBlock()
		b.Branch(b.CompareInt(ir.IntNE, b.Load(b.Types.I8, flag, 0), 0), exit, next)
		b.Start(next)
		return nil
	})
	b := ir.NewBuilder(f)
	b.Start(exit)
	switch {
	case passesOn:
		b.Store(ir.Int(b.Types.I8, 1), flag, 0)
		returnAnything(b)
	case f.Kernel != nil:
		returnAnything(b)
	default:
		halt(b)
	}
	f.SortBlocks()
	if f.Kernel != nil {
		leaveTogether(f, exit)
	}
}

func returnAnything(b *ir.Builder) {
	if result := b.Func.Result(); !result.IsVoid() {
		b.Return(ir.Undef(result))
		return
	}
	b.Return()
}

// halt ends a work-item whose caller, in another module, knows of no flag. It faults, as a trap does on a CPU, and never
// goes on if the device lets that pass.
func halt(b *ir.Builder) {
	b.Store(ir.Null(b.Types.I8), ir.Null(b.Types.Pointer(ir.SpaceGlobal)), 0).With(ir.FlagVolatile)
	b.Jump(b.Block)
}
