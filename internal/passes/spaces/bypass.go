package spaces

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Infer makes each access through a generic pointer use the named space that the pointer comes from, where the function
// itself shows that.
func Infer(f *ir.Function) { Bypass(f, Generic()) }

// Bypass computes each pointer that has an origin a second time, in that space, for the users that can take it. The
// casts that remain are those whose results escape. It reports whether it changed any user. The blocks must be sorted.
func Bypass(f *ir.Function, rule Rule) (changed bool) {
	origins := Find(f, rule)
	if origins == nil {
		return false
	}
	p := bypass{Origins: origins, twins: make([]*ir.Value, f.ValueCount())}
	for v := range f.Instructions() {
		switch t := origins.Of(v); {
		case t == nil:
		case v.Op == ir.OpAddrSpaceCast:
			p.twins[v.ID] = v.Args[0]
		default:
			p.twins[v.ID] = f.Copy(v)
			p.twins[v.ID].Type = t
		}
	}
	f.Rewrite(p.visit)
	f.RemoveDead(func(v *ir.Value) bool { return v.Op.IsPure() && v.Type.IsPointer() })
	return p.changed
}

// Accepts reports whether an operand of v is only an address to access, and may as well be in another space.
func Accepts(v *ir.Value, operand int, space ir.Space) bool {
	writable := space != ir.SpaceConstant // nor is constant memory accessed atomically
	switch v.Op {
	case ir.OpLoad:
		return writable || v.Atomic().Ordering == ir.NotAtomic
	case ir.OpStore:
		return operand == 1 && writable
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		return operand == 0 && writable
	case ir.OpCall:
		operand--
	}
	row := v.Operation()
	switch {
	case !row.Has(ir.AnySpace) || operand < 0:
		return false
	case operand >= len(row.Types.Takes): // printf shows the address itself, unless it is that of a literal
		return space == ir.SpaceConstant
	}
	return writable || row.Types.Operand(operand) != ir.AWritable && v.Performs() != spv.OpAtomicLoad
}

// Redeclare makes a call of llvm.memcpy name the overload for the operands that it has now. It leaves other values alone.
func Redeclare(m *ir.Module, v *ir.Value) {
	if v.Op != ir.OpCall || v.Performs() != spv.OpCopyMemorySized {
		return
	}
	types := ir.TypesOf(v.CallArgs())
	v.Elem = m.Types.Func(v.Type, types, false)
	v.Args[0] = &m.Declare(ir.IntrinsicName(v.Callee().Intrinsic, types[:3]...), v.Elem, nil).Value
}

type bypass struct {
	*Origins
	twins   []*ir.Value // by ID, the same address in its own space
	changed bool
}

// twinOf returns a pointer as it is in the space that it comes from, or nil.
func (p *bypass) twinOf(pointer *ir.Value) *ir.Value {
	switch {
	case !pointer.Type.IsPointer() || p.Of(pointer) == nil:
		return nil
	case pointer.IsConstant():
		return pointer.Args[0]
	}
	return p.twins[pointer.ID]
}

// twinIn returns a pointer as it is with type t, or nil.
func (p *bypass) twinIn(t *ir.Type, pointer *ir.Value) *ir.Value {
	if p.isNowhere(pointer) {
		return pointer.Retyped(t, nil)
	}
	if p.Of(pointer) != t {
		return nil
	}
	return p.twinOf(pointer)
}

func (p *bypass) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	switch twin := p.twins[v.ID]; {
	case v.Op == ir.OpAddrSpaceCast, v.Builtin().Op == spv.OpGenericCastToPtrExplicit:
		return p.recast(v)
	case twin != nil:
		p.complete(twin)
		b.Append(twin)
	case v.Op == ir.OpICmp:
		p.compare(v)
	default:
		p.access(b.Func.Module, v)
	}
	return v
}

// complete gives a twin the twins of its sources.
func (p *bypass) complete(twin *ir.Value) {
	sources := Sources(twin)
	for i, source := range sources {
		sources[i] = p.twinIn(twin.Type, source)
	}
}

func (p *bypass) compare(v *ir.Value) {
	if !v.Args[0].Type.IsPointer() {
		return
	}
	origin := p.Of(v.Args[0])
	if origin == nil {
		origin = p.Of(v.Args[1])
	}
	if origin == nil {
		return
	}
	if x, y := p.twinIn(origin, v.Args[0]), p.twinIn(origin, v.Args[1]); x != nil && y != nil {
		v.Args[0], v.Args[1], p.changed = x, y, true
	}
}

func (p *bypass) recast(v *ir.Value) *ir.Value {
	switch source := p.twinOf(v.Args[0]); {
	case source == nil:
	case source.Type == v.Type && p.twins[v.ID] == nil:
		p.changed = true
		return source
	case source.Type == v.Type: // its users still look for its twin
		v.Op, v.Args[0], p.changed = ir.OpBitcast, source, true
	case p.rule.Interchangeable && v.Op == ir.OpAddrSpaceCast:
		v.Args[0], p.changed = source, true
	}
	return v
}

func (p *bypass) access(m *ir.Module, v *ir.Value) {
	moved := false
	for i, arg := range v.Args {
		if twin := p.twinOf(arg); twin != nil && Accepts(v, i, twin.Type.Space) {
			v.Args[i], moved = twin, true
		}
	}
	if moved {
		p.changed = true
		Redeclare(m, v)
	}
}
