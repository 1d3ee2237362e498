package reader

import (
	"cmp"
	"slices"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/specialize"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// openConstants is what is known of the specialization constants, and of the constants that are made of them.
type openConstants struct {
	settled map[*ir.Value]*ir.Value // what each is by the defaults; frozen before the bodies are read
	places  map[*ir.Value]int       // in the module's list

	mutex    sync.Mutex // for what follows, and for the module's list
	relied   map[reliance]bool
	hasTypes bool // some array's length is open
}

type reliance struct {
	constant *ir.Value
	rigid    bool
}

// SpecConstants lists the constants that [Options] can set, in the module's order. It reads nothing else.
func SpecConstants(source *spv.Module) (list []ir.SpecConstant, err error) {
	defer fault.Recover(&err)
	d := newDecoder(source, Options{})
	d.scan()
	for _, d.at = range d.topLevel {
		in := d.instruction(d.at)
		if _, ok := d.specID(in); ok {
			d.opened(in, d.scalarConstant(d.typeOf(in[1]), in))
		}
	}
	return d.module.SpecConstants, nil
}

func (d *decoder) specID(in spv.Instruction) (uint32, bool) {
	if op := in.Op(); op == spv.OpSpecConstant || op == spv.OpSpecConstantTrue || op == spv.OpSpecConstantFalse {
		if c := d.decoration(in[2], spv.DecorationSpecId); c != nil {
			return c[1], true
		}
	}
	return 0, false
}

// opened returns the open constant that an instruction with this value declares, or the value if it has no SpecId.
func (d *decoder) opened(in spv.Instruction, value *ir.Value) *ir.Value {
	id, ok := d.specID(in)
	if !ok {
		return value
	}
	if d.open == nil {
		d.open = &openConstants{settled: map[*ir.Value]*ir.Value{}, places: map[*ir.Value]int{}, relied: map[reliance]bool{}}
	}
	value = specialize.Values{Bits: d.options.SpecConstants, Defaults: true}.Of(id, value)
	c := ir.NewSpecConstant(d.types, id, value)
	c.SetLocalName(d.name(in[2]))
	d.compounds[c] = compound{}
	d.open.settled[c], d.open.places[c] = value, len(d.module.SpecConstants)
	d.module.SpecConstants = append(d.module.SpecConstants, ir.SpecConstant{Value: c})
	return c
}

func (s *shared) isOpen(v *ir.Value) bool { return s.open != nil && s.open.settled[v] != nil }

// settled returns what a value is by the defaults.
func (s *shared) settled(v *ir.Value) *ir.Value {
	if s.isOpen(v) {
		return s.open.settled[v]
	}
	return v
}

// keepOpen records a new constant that has an open operand, and reports whether it will be one that LLVM has, whatever
// values it is given.
func (d *decoder) keepOpen(c *ir.Value, operands compound) bool {
	settled := new(*c)
	settled.Args = make([]*ir.Value, len(c.Args))
	for i, arg := range c.Args {
		settled.Args[i] = d.settled(arg)
	}
	settled = ir.Fold(settled)
	d.open.settled[c] = settled
	switch {
	case operands.addressed || operands.deferred || c.Type.Scalar().IsPointer():
		return isLLVMConstant(c) || c.Op == ir.OpSelect && c.Args[0].Type.IsBool()
	case c.Op == ir.OpConstAggregate:
		c.Op = ir.OpBuiltin
		c.With(ir.FlagConstant).SetBuiltin(ir.Core(spv.OpSpecConstantComposite))
		return true
	}
	c.Flags |= ir.FlagSpecialized
	isExpression := func(v *ir.Value) bool { return v.Has(ir.FlagConstant) }
	return !isExpression(settled) && !slices.ContainsFunc(settled.Args, isExpression)
}

// relyOn returns what a value is by the defaults, and notes what that has been taken for.
func (d *decoder) relyOn(v *ir.Value, shapes string, rigid bool) *ir.Value {
	if !d.isOpen(v) {
		return v
	}
	d.open.mutex.Lock()
	defer d.open.mutex.Unlock()
	d.noteReliance(v, shapes, rigid)
	return d.open.settled[v]
}

func (d *decoder) noteReliance(v *ir.Value, shapes string, rigid bool) {
	if !d.isOpen(v) || d.open.relied[reliance{v, rigid}] {
		return
	}
	d.open.relied[reliance{v, rigid}] = true
	if at, listed := d.open.places[v]; listed && !d.module.SpecConstants[at].Rigid {
		d.module.SpecConstants[at].Shapes, d.module.SpecConstants[at].Rigid = shapes, rigid
	}
	for _, arg := range v.Args {
		d.noteReliance(arg, shapes, rigid)
	}
}

// specConstantOp reads the operation as if it were in a function, then folds the instructions that come of it.
func (d *decoder) specConstantOp(t *ir.Type, in spv.Instruction) *ir.Value {
	op, outer := spv.Op(in[3]), d.b
	scratch := d.module.NewFunction("", d.types.Func(d.types.Void, nil, false))
	d.b = ir.NewBuilder(scratch)
	result := d.expression(op, t, in[2], in[4:])
	if result == nil {
		d.reject("%s cannot be a constant", op)
	}
	if result.Operation().Has(ir.Derived) && !result.IsConstant() {
		result = d.b.Derive(result)
	}
	d.b = outer
	folded := map[*ir.Value]*ir.Value{}
	for v := range scratch.Instructions() {
		for i, arg := range v.Args {
			v.Args[i] = cmp.Or(folded[arg], arg)
		}
		if v.Op != ir.OpExtractValue {
			d.spend(v.Type.Count())
		}
		folded[v] = ir.Fold(v.With(ir.FlagConstant))
	}
	return cmp.Or(folded[result], result)
}
