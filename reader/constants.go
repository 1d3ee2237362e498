package reader

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxConstantSize limits the operands of a constant, counted as a printer would meet them: shared ones each time.
const maxConstantSize = 1 << 26

// compound is what is known of a constant that has operands, or that LLVM has no form for.
type compound struct {
	depth, size int32
	deferred    bool
	addressed   bool // it mentions a pointer
}

// measure records a new constant, whose operands are recorded already, and returns it.
func (d *decoder) measure(c *ir.Value) *ir.Value {
	if _, known := d.compounds[c]; known || !isCompound(c) {
		return c
	}
	var m compound
	for _, arg := range c.Args {
		var inner compound
		if isCompound(arg) {
			inner = d.compounds[d.measure(arg)]
		}
		m.depth, m.size = max(m.depth, inner.depth+1), m.size+inner.size+1
		m.deferred, m.addressed = m.deferred || inner.deferred, m.addressed || inner.addressed || arg.Type.Scalar().IsPointer()
		if m.depth > fault.MaxNesting || m.size > maxConstantSize {
			d.raise(fault.Limit, "a constant is too large, or nests more than %d deep", fault.MaxNesting)
		}
	}
	exists := isLLVMConstant(c)
	if slices.ContainsFunc(c.Args, d.isOpen) {
		exists = d.keepOpen(c, m)
	}
	m.deferred = m.deferred || !exists
	d.compounds[c] = m
	return c
}

func isCompound(c *ir.Value) bool { return c.Op == ir.OpConstAggregate || c.Has(ir.FlagConstant) }

// isLLVMConstant reports whether every LLVM version has a constant like c, whatever its operands.
func isLLVMConstant(c *ir.Value) bool {
	switch c.Op {
	case ir.OpConstAggregate, ir.OpGEP, ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpTrunc, ir.OpAdd, ir.OpSub:
		return true
	}
	return false
}

func (d *decoder) setConstant(def *definition, c *ir.Value) {
	if def.value = c; c != nil && isCompound(c) && d.compounds[d.measure(c)].deferred {
		def.flags |= isDeferred
	}
}

func (d *decoder) readConstant(in spv.Instruction) *ir.Value {
	t := d.typeOf(in[1])
	if !t.IsVoid() || in.Op() != spv.OpUndef {
		d.sized(t)
	}
	switch in.Op() {
	case spv.OpConstantTrue, spv.OpConstantFalse, spv.OpSpecConstantTrue, spv.OpSpecConstantFalse, spv.OpConstant, spv.OpSpecConstant:
		return d.opened(in, d.scalarConstant(t, in))
	case spv.OpConstantComposite:
		return d.compositeConstant(t, d.withContinuations(in, spv.OpConstantCompositeContinuedINTEL))
	case spv.OpSpecConstantComposite:
		return d.compositeConstant(t, d.withContinuations(in, spv.OpSpecConstantCompositeContinuedINTEL))
	case spv.OpConstantCompositeReplicateEXT, spv.OpSpecConstantCompositeReplicateEXT:
		return d.compositeConstant(t, d.replicated(t, in[3]))
	case spv.OpConstantNull:
		if !hasNull(t) {
			d.reject("%s has no null value", t)
		}
		return ir.Null(t)
	case spv.OpUndef, spv.OpPoisonKHR:
		return undefined(in.Op(), t)
	case spv.OpConstantSampler, spv.OpConstantPipeStorage:
		if t.Kind != ir.KindTarget {
			d.reject("it cannot give %s", t)
		}
		return ir.Expr(ir.OpBuiltin, t, d.i32(in[3]), d.i32(in[4]), d.i32(in[5])).SetBuiltin(ir.Core(in.Op()))
	case spv.OpConstantFunctionPointerINTEL:
		return d.functionPointer(t, in[3])
	case spv.OpSpecConstantOp:
		return d.specConstantOp(t, in)
	}
	if in.Op().Info().Class == spv.ClassConstantCreation {
		d.refuse("%s is not supported", in.Op())
	}
	d.reject("it is outside any function")
	return nil
}

// undefined returns nil for void, which has no values.
func undefined(op spv.Op, t *ir.Type) *ir.Value {
	switch {
	case t.IsVoid():
		return nil
	case op == spv.OpPoisonKHR:
		return ir.Poison(t)
	}
	return ir.Undef(t)
}

func hasNull(t *ir.Type) bool { return !t.Is(ir.ImageType) && !t.Is(ir.SampledImageType) }

// scalarConstant returns the value that a boolean or numeric constant states, before specialization.
func (d *decoder) scalarConstant(t *ir.Type, in spv.Instruction) *ir.Value {
	if in.Op() == spv.OpConstant || in.Op() == spv.OpSpecConstant {
		return d.number(t, in[3:])
	}
	if !t.IsBool() {
		d.reject("it cannot give %s", t)
	}
	return boolean(t, in.Op() == spv.OpConstantTrue || in.Op() == spv.OpSpecConstantTrue)
}

func boolean(t *ir.Type, value bool) *ir.Value {
	if value {
		return ir.FromBits(t, 1)
	}
	return ir.Null(t)
}

func (d *decoder) number(t *ir.Type, words []uint32) *ir.Value {
	if !t.IsInt() && !t.IsFloat() || len(words) != int(t.Bits+31)/32 {
		d.reject("a literal of %d words cannot be of type %s", len(words), t)
	}
	if len(words) <= 2 {
		bits := uint64(words[len(words)-1])<<(32*(len(words)-1)) | uint64(words[0])
		if len(d.numbers) == 0 {
			return ir.FromBits(t, bits)
		}
		v := &d.numbers[0]
		*v, d.numbers = ir.Number(t, bits), d.numbers[1:]
		return v
	}
	var data []byte
	for _, word := range slices.Backward(words) {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return ir.BigInt(t, new(big.Int).SetBytes(data))
}

func (d *decoder) compositeConstant(t *ir.Type, ids []uint32) *ir.Value {
	if t.Component() != nil {
		return ir.Expr(ir.OpBuiltin, t, d.matrixFill(t, ids)).SetBuiltin(ir.Core(spv.OpCompositeConstruct))
	}
	members := d.memberValues(t, ids)
	if len(members) > 0 && !slices.ContainsFunc(members, func(v *ir.Value) bool { return !v.IsUndef() }) {
		return ir.Undef(t) // as LLVM folds it; such a variable has no initial value
	}
	if data, ok := packNumbers(t, members); ok {
		return ir.Data(t, data)
	}
	return ir.Aggregate(t, members...)
}

// memberValues returns one value for each member of a composite type.
func (d *decoder) memberValues(t *ir.Type, ids []uint32) []*ir.Value {
	if !isComposite(t) || t.Count() != uint64(len(ids)) {
		d.reject("%d constituents do not make %s", len(ids), t)
	}
	members := make([]*ir.Value, len(ids))
	for i, id := range ids {
		members[i] = d.typedValue(id, t.Member(uint64(i)))
	}
	return members
}

func isComposite(t *ir.Type) bool { return t.IsVector() || t.IsAggregate() }

// packNumbers returns the bytes of an array of plain numbers.
func packNumbers(t *ir.Type, members []*ir.Value) ([]byte, bool) {
	if t.Kind != ir.KindArray || len(members) == 0 {
		return nil, false
	}
	width := t.Elem.Bits
	if width != 8 && width != 16 && width != 32 && width != 64 || slices.ContainsFunc(members, func(v *ir.Value) bool { return !v.IsNumber() }) {
		return nil, false
	}
	size := int(width / 8)
	data := make([]byte, len(members)*size+8)
	for i, v := range members {
		binary.LittleEndian.PutUint64(data[i*size:], v.Imm)
	}
	return data[:len(members)*size], true
}

// replicated lists an id once for each member of a composite type.
func (d *decoder) replicated(t *ir.Type, id uint32) []uint32 {
	if t.Component() != nil {
		return []uint32{id}
	}
	d.spend(t.Count())
	return slices.Repeat([]uint32{id}, int(t.Count()))
}

// spend accounts for values that a few words of input stand for.
func (d *decoder) spend(values uint64) {
	budget := 1<<20 + uint64(len(d.source.Words))
	if f := d.function; f != nil {
		budget = 1<<14 + 16*uint64(f.end-f.start)
	}
	if d.spent += min(values, math.MaxUint32); d.spent > budget {
		d.raise(fault.Limit, "%s expands to too many values", d.instruction(d.at).Op())
	}
}

// openInt returns the value of an integer constant, which will be taken for what shapes names. If that is only a default, it
// also returns the open constant.
func (d *decoder) openInt(id uint32, shapes string) (value uint64, open *ir.Value) {
	if !d.definition(id).global {
		d.reject("%%%d is not a constant", id)
	}
	c := d.unexpanded(id)
	v := d.relyOn(c, shapes, false)
	if v.Op != ir.OpConstInt || !v.IsInt(v.Imm) {
		d.reject("%%%d is not an integer constant", id)
	}
	if v == c {
		return v.Imm, nil
	}
	return v.Imm, c
}

// constantInt returns the value of an integer constant, for what cannot stay open.
func (d *decoder) constantInt(id uint32) uint64 {
	value, open := d.openInt(id, "an operand")
	if open != nil {
		d.relyOn(open, "an operand of "+d.instruction(d.at).Op().String(), true)
	}
	return value
}

func (d *decoder) constantWord(id uint32) uint32 { return d.asWord(id, d.constantInt(id)) }

func (d *decoder) asWord(id uint32, value uint64) uint32 {
	if value > math.MaxUint32 {
		d.reject("the constant %%%d is too large here", id)
	}
	return uint32(value)
}
