package reader

import (
	"cmp"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SpecConstant describes a scalar specialization constant.
type SpecConstant struct {
	ID      uint32 // its SpecId
	Type    string // i1, i8, i16, i32, i64, f16, f32, f64 and the like
	Size    int    // in bytes; a boolean has 1
	Default uint64 // the bits of its value
}

// SpecConstants lists the constants that [Options] can set, in the module's order.
func SpecConstants(source *spv.Module) (list []SpecConstant, err error) {
	defer fault.Recover(&err)
	d := newDecoder(source, Options{})
	d.scan()
	for _, d.at = range d.topLevel {
		in := d.instruction(d.at)
		if id, ok := d.specID(in); ok {
			v := d.scalarConstant(d.typeOf(in[1]), in)
			name := "i"
			if v.Type.Brain {
				name = "bf"
			} else if v.Type.IsFloat() {
				name = "f"
			}
			list = append(list, SpecConstant{id, name + strconv.Itoa(int(v.Type.Bits)), int(v.Type.Bits+7) / 8, v.Imm})
		}
	}
	return list, nil
}

func (d *decoder) specID(in spv.Instruction) (uint32, bool) {
	if op := in.Op(); op == spv.OpSpecConstant || op == spv.OpSpecConstantTrue || op == spv.OpSpecConstantFalse {
		if c := d.decoration(in[2], spv.DecorationSpecId); c != nil {
			return c[1], true
		}
	}
	return 0, false
}

// specialize returns the value that the options give a constant, or else its default.
func (d *decoder) specialize(in spv.Instruction, value *ir.Value) *ir.Value {
	id, ok := d.specID(in)
	bits, given := d.options.SpecConstants[id]
	switch {
	case !ok || !given:
		return value
	case value.Type.IsBool():
		return boolean(value.Type, bits != 0)
	}
	return ir.FromBits(value.Type, bits)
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
