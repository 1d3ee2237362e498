package optimize

import (
	"cmp"
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// A Choice says what to do with the calls of a function.
type Choice uint8

// The choices.
const (
	Never     Choice = iota
	IfSmall          // if a call would cost about as much
	IfItPays         // if the function is small, or seldom called
	IfAllowed        // unless the module has grown too much
	Always           // a module that grows too much is an error
)

// InlineOptions direct [Inline].
type InlineOptions struct {
	// Choose is asked once about each function that has a body and is called.
	Choose func(callee *ir.Function) Choice
	// Clean, unless nil, gets each body after its calls are inlined and before it is measured. It runs in parallel.
	Clean func(f *ir.Function)
}

// Sizes, in instructions.
const (
	smallBody   = 40      // is about what a call costs
	smallGrowth = 3000    // of the module, by all the copies of one function
	largeGrowth = 30_000  // if it takes addresses of private variables, which a call would keep in memory
	freeCopies  = 200_000 // optional copies may add this, and eight times the module
	maxCopies   = 8 << 20
)

type node struct {
	callers []*ir.Function // once for each call
	waiting int            // calls of functions that are not finished
	inlined bool
}

// Inline inlines direct calls in m, whose blocks are sorted and stay so. A function that is recursive, or that calls one
// that is, keeps its calls. Functions that are no longer needed stay, and the copies have no debug information but
// the place of the call.
func Inline(ctx context.Context, m *ir.Module, options InlineOptions) (err error) {
	defer fault.Recover(&err)
	m.Renumber()
	nodes, total := make([]node, len(m.Functions)), 0
	bodies := slices.DeleteFunc(slices.Clone(m.Functions), (*ir.Function).IsDeclaration)
	for _, f := range bodies {
		for v := range f.Instructions() {
			total++
			if v.Callee() != nil && !v.Callee().IsDeclaration() {
				callee := &nodes[v.Callee().ID]
				callee.callers = append(callee.callers, f)
				nodes[f.ID].waiting++
			}
		}
	}
	finish := func(level []*ir.Function) {
		work := 0
		for _, f := range level {
			work += f.ValueCount()
		}
		fault.Check(m.InParallel(ctx, len(level), parallel.Workers(len(level), work), func(_, i int) error {
			return fault.InFunction(fault.Catch(func() { inlineCalls(level[i], nodes, options.Clean) }), level[i].Name)
		}))
	}
	copied := 0
	for level := slices.DeleteFunc(slices.Clone(bodies), func(f *ir.Function) bool { return nodes[f.ID].waiting > 0 }); len(level) > 0; {
		finish(level)
		var next []*ir.Function
		for _, f := range level {
			n := &nodes[f.ID]
			cost := size(f) * len(n.callers)
			if cost > 0 && !f.Signature().Variadic && accepts(options.Choose(f), f, len(n.callers), copied+cost <= freeCopies+8*total) {
				n.inlined, copied = true, copied+cost
			}
			if copied > maxCopies+8*total {
				fault.Exceed("%q must be inlined, but that makes the module too large", f.Name)
			}
			for _, caller := range n.callers {
				nodes[caller.ID].waiting--
				if nodes[caller.ID].waiting == 0 {
					next = append(next, caller)
				}
			}
		}
		level = next
	}
	finish(slices.DeleteFunc(bodies, func(f *ir.Function) bool { return nodes[f.ID].waiting == 0 }))
	return nil
}

func accepts(choice Choice, f *ir.Function, calls int, affordable bool) bool {
	if choice == IfSmall {
		return affordable && size(f) <= smallBody
	}
	if choice == IfItPays {
		growth := size(f) * (calls - 1)
		return affordable && (size(f) <= smallBody || growth <= smallGrowth || growth <= largeGrowth && slices.ContainsFunc(f.Params, mayBePrivate))
	}
	return choice == Always || choice == IfAllowed && affordable
}

func mayBePrivate(param *ir.Value) bool {
	return param.Type.IsPointer() && (param.Type.Space == ir.SpacePrivate || param.Type.Space == ir.SpaceGeneric)
}

func inlineCalls(f *ir.Function, nodes []node, clean func(*ir.Function)) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		callee := v.Callee()
		if callee == nil || !nodes[callee.ID].inlined || v.Elem != callee.Signature() {
			return v
		}
		return inlineCall(b, v, callee)
	})
	f.SortBlocks()
	if clean != nil {
		clean(f)
	}
}

func inlineCall(b *ir.Builder, call *ir.Value, callee *ir.Function) *ir.Value {
	args := slices.Clone(call.CallArgs())
	for i, arg := range args {
		if set := callee.Attributes().OfParam(i); set.Has("byval") && arg.Type.IsPointer() {
			args[i] = copyArgument(b, arg, set)
		}
	}
	var (
		results []*ir.Value
		exits   []*ir.Block
	)
	moved := map[*ir.Value]*ir.Value{} // the callee's variables, in the caller's entry block
	blocks, after := b.Func.CopyBody(callee, args, nil), b.Func.NewBlock()
	b.Jump(blocks[0])
	for i, block := range blocks {
		instrs := block.Instrs
		block.Instrs = instrs[:0]
		b.Start(block)
		for _, v := range instrs {
			v.Loc = call.Loc
			switch {
			case v.Op.IsDebug():
			case v.Op == ir.OpAlloca && i == 0 && (len(v.Args) == 0 || v.Args[0].IsConstant()):
				variable := b.Alloca(v.Elem).SetAlign(v.Align())
				variable.Type, variable.Args = v.Type, v.Args
				moved[v] = variable
			case v.Op == ir.OpRet:
				results, exits = append(results, v.Args...), append(exits, block)
				b.Jump(after)
			default:
				b.Append(v)
			}
		}
	}
	for _, block := range blocks {
		for _, v := range block.Instrs {
			for i, arg := range v.Args {
				if arg.Op == ir.OpAlloca {
					v.Args[i] = cmp.Or(moved[arg], arg)
				}
			}
		}
	}
	for i, result := range results {
		results[i] = cmp.Or(moved[result], result)
	}
	b.Start(after)
	switch len(results) {
	case 0:
		return ir.Undef(call.Type)
	case 1:
		return results[0]
	}
	phi := b.Emit(ir.OpPhi, call.Type, results...)
	phi.SetIncoming(exits)
	return phi
}

// copyArgument makes the copy that byval promises the callee.
func copyArgument(b *ir.Builder, arg *ir.Value, attributes ir.AttributeSet) *ir.Value {
	m, t := b.Func.Module, attributes.Pointee()
	own := b.Alloca(t)
	own.SetAlign(max(own.Align(), attributes.Int("align")))
	own = b.Cast(ir.OpAddrSpaceCast, own, arg.Type)
	bytes := ir.FromBits(m.SizeType(), m.Layout.Size(t))
	aligned := ir.AttributeSet{{Name: "align", Int: cmp.Or(attributes.Int("align"), m.Layout.Align(t))}}
	b.Intrinsic("llvm.memcpy", []*ir.Type{own.Type, arg.Type, bytes.Type}, b.Types.Void, own, arg, bytes, b.Bool(false)).
		SetAttributes(&ir.Attributes{Params: []ir.AttributeSet{aligned, aligned}})
	return own
}
