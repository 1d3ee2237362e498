package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// partsFunc says into how many parts, of which type, a pass splits a value of type t. The count is 0 if it does not.
type partsFunc func(t *ir.Type) (part *ir.Type, count int)

// packedTypes maps each type to the one that holds its parts as a single value, in a call or an aggregate.
func packedTypes(types *ir.Types, partsOf partsFunc) *ir.TypeMap {
	return ir.NewTypeMap(types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		switch part, count := partsOf(t); {
		case count == 1:
			return part
		case count > 1:
			return types.Array(part, uint64(count))
		case t.Kind == ir.KindArray && t.Len == 0:
			return types.Struct(false)
		case t.IsAggregate() || t.Kind == ir.KindFunc:
			return nil
		}
		return t
	})
}

// splitter replaces each value of an illegal type with a list of parts. It handles what only moves values about, and
// asks a scheme for the rest. An aggregate that holds such types has one part, and so has a legal value: itself.
type splitter struct {
	builder
	*worker
	need    needs
	partsOf partsFunc
	packed  *ir.TypeMap
	scheme  scheme

	parts     [][]*ir.Value // by ID
	phis      []*ir.Value   // those that were split
	constants map[*ir.Value]*ir.Value
}

// scheme is what differs between splitting vectors and splitting integers.
type scheme interface {
	// constantParts splits a constant.
	constantParts(c *ir.Value) []*ir.Value
	// received tidies the parts of a value of type t that were unpacked.
	received(t *ir.Type, parts []*ir.Value) []*ir.Value
	// compute emits the work of v, and returns the parts of its result.
	compute(v *ir.Value) []*ir.Value
}

func (s *splitter) changes(t *ir.Type) bool { return s.valueNeeds(t)&s.need != 0 }

func (s *splitter) run(f *ir.Function) {
	firstNew := int32(f.ValueCount())
	standIns := s.retypeParams(f)
	s.parts = make([][]*ir.Value, f.ValueCount())
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if s.Builder = b; len(standIns) > 0 && !isVariable(v) {
			b.Loc = nil
			for _, old := range standIns {
				s.parts[old.ID] = s.unpack(old.Type, f.Params[old.Imm])
			}
			standIns, b.Loc = nil, v.Loc
		}
		if s.needsOf(v)&s.need == 0 || v.Op.IsDebug() {
			return v
		}
		s.checkGrowth(f)
		parts := s.visit(v)
		if s.changes(v.Type) {
			s.parts[v.ID] = parts
		} else if len(parts) > 0 {
			return parts[0]
		}
		return nil
	})
	for _, phi := range s.phis {
		for i, arg := range phi.Args {
			for k, part := range s.of(arg) {
				s.parts[phi.ID][k].Args[i] = part
			}
		}
	}
	for v := range f.Instructions() {
		if v.Op.IsDebug() {
			s.updateDebug(v)
		}
	}
	f.RemoveDead(func(v *ir.Value) bool { return v.ID >= firstNew && v.Op.IsPure() })
}

// retypeParams gives parameters their packed types, and returns the stand-ins that their users have in their place.
func (s *splitter) retypeParams(f *ir.Function) (standIns []*ir.Value) {
	var replaced ir.Replacements
	for _, param := range f.Params {
		if s.changes(param.Type) {
			standIn := f.Copy(param)
			replaced.Set(param, standIn)
			param.Type, standIns = s.packed.Of(param.Type), append(standIns, standIn)
		}
	}
	replaced.Apply(f)
	return standIns
}

// of returns the parts of v, which the caller must not change.
func (s *splitter) of(v *ir.Value) []*ir.Value {
	switch {
	case !s.changes(v.Type):
		return []*ir.Value{v}
	case !v.IsConstant():
		return s.parts[v.ID]
	case v.Type.IsAggregate():
		return []*ir.Value{s.constantAggregate(v)}
	}
	return s.scheme.constantParts(v)
}

func (s *splitter) constantAggregate(c *ir.Value) *ir.Value {
	t := s.packed.Of(c.Type)
	if len(c.Args) == 0 {
		return pick(c.IsUndef(), ir.Undef(t), ir.Null(t))
	} else if s.constants == nil {
		s.constants = map[*ir.Value]*ir.Value{}
	}
	if s.constants[c] == nil {
		s.constants[c] = ir.Aggregate(t, collect(len(c.Args), func(i int) *ir.Value { return s.pack(c.Args[i]) })...)
	}
	return s.constants[c]
}

func (s *splitter) pack(v *ir.Value) *ir.Value {
	s.checkGrowth(s.Func)
	parts := s.of(v)
	if len(parts) == 1 {
		return parts[0]
	}
	return s.Compose(s.packed.Of(v.Type), parts...)
}

func (s *splitter) unpack(t *ir.Type, packed *ir.Value) []*ir.Value {
	s.checkGrowth(s.Func)
	switch _, count := s.partsOf(t); count {
	case 0:
		return []*ir.Value{packed}
	case 1:
		return s.scheme.received(t, []*ir.Value{packed})
	default:
		return s.scheme.received(t, collect(count, func(i int) *ir.Value { return s.Extract(packed, i) }))
	}
}

func (s *splitter) visit(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ir.OpPhi:
		part, count := s.partsOf(v.Type)
		if count == 0 {
			part, count = s.packed.Of(v.Type), 1
		}
		s.phis = append(s.phis, v)
		return collect(count, func(int) *ir.Value { return s.Like(v, part, v.Args...) })
	case v.Op == ir.OpCall && v.Callee() != nil && v.Callee().Intrinsic != "":
		s.refuse(v)
	case v.Op == ir.OpCall, v.Op == ir.OpRet, v.Op == ir.OpExtractValue, v.Op == ir.OpInsertValue,
		(v.Op == ir.OpSelect || v.Op == ir.OpFreeze) && v.Type.IsAggregate():
		moved := s.Like(v, s.packed.Of(v.Type), collect(len(v.Args), func(i int) *ir.Value { return s.pack(v.Args[i]) })...)
		if v.Op == ir.OpCall {
			moved.Elem = s.packed.Of(v.Elem)
			moved.SetAttributes(withoutExtensions(v.Attributes(), moved.Type, ir.TypesOf(moved.CallArgs())))
		}
		return s.unpack(v.Type, moved)
	}
	return s.scheme.compute(v)
}

// refuse names an operation that has no meaning part by part.
func (s *splitter) refuse(v *ir.Value) {
	t, name := v.Type, v.Op.String()
	for _, arg := range v.Args {
		t = pick(s.changes(t), t, arg.Type)
	}
	switch v.Op {
	case ir.OpBuiltin:
		name = v.Builtin().String()
	case ir.OpCall:
		name = v.Callee().Name
	}
	extension := "SPV_EXT_long_vector"
	if s.traitsOf(t)&holdsOddInteger != 0 {
		extension = "SPV_INTEL_arbitrary_precision_integers"
	} else if t.Scalar().IsPointer() {
		extension = "SPV_INTEL_masked_gather_scatter"
	}
	fault.NeedExtension(extension, "%q cannot work on %s, a type that needs an extension", name, t)
}

func (s *splitter) updateDebug(v *ir.Value) {
	for i, arg := range v.Args {
		if !s.changes(arg.Type) {
			continue
		}
		parts := s.of(arg)
		if len(parts) != 1 || arg.Type.IsAggregate() || s.isComputed(parts[0]) {
			v.Args = nil
			return
		}
		v.Args[i] = parts[0]
	}
}

// withoutExtensions removes zeroext and signext from what has become an aggregate.
func withoutExtensions(attributes *ir.Attributes, result *ir.Type, params []*ir.Type) *ir.Attributes {
	if attributes == nil || !result.IsAggregate() && !slices.ContainsFunc(params, (*ir.Type).IsAggregate) {
		return attributes
	}
	strip := func(set ir.AttributeSet, t *ir.Type) ir.AttributeSet {
		return pick(t.IsAggregate(), set.Without("zeroext", "signext"), set)
	}
	stripped := attributes.Clone(len(params))
	stripped.Result = strip(stripped.Result, result)
	for i, t := range params {
		stripped.Params[i] = strip(stripped.Params[i], t)
	}
	return stripped
}

// legalizeSignatures gives functions the types that their bodies and callers now use, and hints their legal twins.
func (w *worker) legalizeSignatures() {
	for _, f := range w.m.Functions {
		f.SetAttributes(w.memoryAttributes(f.Attributes()))
		f.ResultPointee = w.inMemoryOf(f.ResultPointee)
		if w.valueNeeds(f.Signature()) != 0 {
			f.Elem = w.withoutIntegers.Of(w.withoutVectors.Of(f.Elem))
			f.SetAttributes(withoutExtensions(f.Attributes(), f.Result(), f.Elem.Fields))
		}
		for i, param := range f.Params {
			param.Type, param.Elem = f.Elem.Fields[i], w.inMemoryOf(param.Elem)
		}
	}
}

// regroup cuts the bits of integers, lowest first, into integers of other widths. Bits beyond the end are zero.
func (b builder) regroup(pieces []*ir.Value, widths []uint32) []*ir.Value {
	var used uint32 // of pieces[0]
	return collect(len(widths), func(i int) *ir.Value {
		group := ir.Null(b.Types.Int(widths[i]))
		for filled := uint32(0); filled < widths[i] && len(pieces) > 0; {
			piece := pieces[0]
			group = b.Or(group, b.Shift(ir.OpShl, b.ResizeLanes(b.Shift(ir.OpLShr, piece, used), widths[i], false), filled))
			taken := min(widths[i]-filled, widthOf(piece)-used)
			if filled, used = filled+taken, used+taken; used == widthOf(piece) {
				pieces, used = pieces[1:], 0
			}
		}
		return group
	})
}

// nativeRuns cuts a count into powers of two, the greatest first, none above most.
func nativeRuns(count, most uint32) (runs []uint32) {
	for run := most; count > 0; {
		if run <= count {
			runs, count = append(runs, run), count-run
		} else {
			run /= 2
		}
	}
	return runs
}
