package spaces

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (w *flow) of(s step, v *ir.Value) []fact {
	if v.IsConstant() {
		return w.constantFacts(v)
	}
	return s.values[v.ID].facts
}

func (w *flow) ofAll(s step, values []*ir.Value) (facts []fact) {
	for _, v := range values {
		facts = append(facts, w.of(s, v)...)
	}
	return facts
}

func (w *flow) load(s step, address []fact, size uint64) (facts []fact) {
	for _, each := range address {
		if each.target != nil {
			facts = append(facts, part(w.watch(s, each.target), each.offsets, size)...)
		}
	}
	return facts
}

func (w *flow) store(s step, address, value []fact, size uint64) {
	for _, each := range address {
		if each.target != nil {
			each.target.writer = s.f
			w.teach(s.body, each.target, placed(value, each.offsets, size))
		}
	}
}

// visit does what an instruction does to memory and to other functions, and returns the facts of its result.
func (w *flow) visit(s step) []fact {
	v, layout := s.v, w.m.Layout
	switch v.Op {
	case ir.OpAlloca:
		return []fact{{space: ir.SpacePrivate, target: w.memoryOf(v)}}
	case ir.OpLoad:
		return w.load(s, w.of(s, v.Args[0]), layout.StoreSize(v.Type))
	case ir.OpStore:
		w.store(s, w.of(s, v.Args[1]), w.of(s, v.Args[0]), layout.StoreSize(v.Args[0].Type))
		return nil
	case ir.OpGEP:
		if offset, fixed := layout.FixedOffset(v); fixed {
			return stepped(w.of(s, v.Args[0]), exactly(offset))
		}
		if v.Args[0].Op == ir.OpConstNull {
			return stepped(w.ofAll(s, v.Args), anywhere)
		}
		return stepped(w.of(s, v.Args[0]), anywhere)
	case ir.OpAddrSpaceCast:
		from := v.Args[0]
		if space := spaceOf(from.Type); !from.IsConstant() && space != ir.SpaceGeneric && space != ir.SpaceGlobal {
			return append([]fact{{space: space}}, w.of(s, from)...)
		}
		return w.of(s, from)
	case ir.OpPhi, ir.OpSelect, ir.OpBitcast, ir.OpPtrToInt, ir.OpIntToPtr:
		return w.ofAll(s, v.Args)
	case ir.OpExtractValue:
		return part(w.of(s, v.Args[0]), w.memberAt(v.Args[0].Type, v.Args[1:]), layout.StoreSize(v.Type))
	case ir.OpInsertValue:
		member := placed(w.of(s, v.Args[1]), w.memberAt(v.Type, v.Args[2:]), layout.StoreSize(v.Args[1].Type))
		return append(member, w.of(s, v.Args[0])...)
	case ir.OpRet:
		w.teach(s.body, &s.result, w.ofAll(s, v.Args))
		return nil
	case ir.OpCall:
		return w.visitCall(s)
	case ir.OpBuiltin:
		return w.visitBuiltin(s)
	}
	return stepped(w.ofAll(s, v.Args), anywhere)
}

func (w *flow) memberAt(t *ir.Type, indices []*ir.Value) span {
	var offset uint64
	for _, index := range indices {
		offset, t = offset+w.m.Layout.Offset(t, index.Imm), t.Member(index.Imm)
	}
	return exactly(offset)
}

func (w *flow) visitCall(s step) []fact {
	callee, args := s.v.Callee(), s.v.CallArgs()
	if s.v.Performs() == spv.OpCopyMemorySized {
		size := uint64(far)
		if args[2].Op == ir.OpConstInt {
			size = args[2].Imm
		}
		w.store(s, w.of(s, args[0]), w.load(s, w.of(s, args[1]), size), size)
	}
	if callee.IsDeclaration() {
		return nil
	}
	called := w.bodies[callee.ID]
	for i, param := range callee.Params {
		if byval := callee.Attributes().OfParam(i).Find("byval"); byval != nil {
			w.teach(called, w.memoryOf(param), w.load(s, w.of(s, args[i]), w.m.Layout.Size(byval.Type)))
		} else {
			w.teach(called, &called.values[param.ID], w.of(s, args[i]))
		}
	}
	return w.watch(s, &called.result)
}

// visitBuiltin lets anything that a builtin takes or reads go to its result, and to all that it may write.
func (w *flow) visitBuiltin(s step) []fact {
	v, op := s.v, s.v.Builtin().Op
	switch {
	case op == spv.OpGenericCastToPtrExplicit:
		return w.of(s, v.Args[0])
	case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.OpFunction }):
		w.lost = s.f // a block, whose literal the runtime passes
	}
	var data, written []fact
	for i, arg := range v.Args {
		if !arg.Type.IsPointer() || v.Effects()&(ir.Reads|ir.Writes) == 0 || op.Info().Class == spv.ClassAtomic && i > 0 {
			data = append(data, stepped(w.of(s, arg), anywhere)...)
			continue
		}
		address := stepped(w.of(s, arg), anywhere)
		data = append(data, w.load(s, address, far)...)
		if v.Effects()&ir.Writes != 0 && !Accepts(v, i, ir.SpaceConstant) && !v.Builtin().IsStd(spv.OpenCLStdPrintf) {
			written = append(written, address...)
		}
	}
	if v.Elem != nil {
		data = w.filter(ir.Undef(v.Elem), data)
	}
	w.store(s, written, data, far)
	return data
}
