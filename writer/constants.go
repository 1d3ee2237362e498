package writer

import (
	"encoding/binary"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// number is a scalar constant of at most 64 bits.
type number struct {
	t    *ir.Type
	bits uint64
}

func (w *writer) number(t *ir.Type, bits uint64) ref {
	id := w.numbers[number{t, bits}]
	if id != 0 {
		return id
	}
	switch needArithmetic(&w.needs, t); {
	case t.IsBool() && bits == 0:
		id = w.declareNew(spv.OpConstantFalse, w.typeID(t))
	case t.IsBool():
		id = w.declareNew(spv.OpConstantTrue, w.typeID(t))
	case t.Bits <= 32:
		id = w.declareNew(spv.OpConstant, w.typeID(t), uint32(bits))
	default:
		id = w.declareNew(spv.OpConstant, w.typeID(t), uint32(bits), uint32(bits>>32))
	}
	w.numbers[number{t, bits}] = id
	return id
}

// needArithmetic notes that values of t exist. For half, that takes more than pointers to it do.
func needArithmetic(needs *spv.Requirements, t *ir.Type) {
	if scalar := t.Scalar(); scalar.IsFloat() && scalar.Bits == 16 && !scalar.Brain {
		needs.AddCapability(spv.CapabilityFloat16)
	}
}

// numberWords returns a scalar constant as a literal.
func numberWords(v *ir.Value) []uint32 {
	if v.Type.Bits <= 64 {
		return []uint32{uint32(v.Imm), uint32(v.Imm >> 32)}[:(v.Type.Bits+31)/32]
	}
	data, words := append(slices.Clone(v.Data()), 0, 0, 0), make([]uint32, (v.Type.Bits+31)/32)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}

// constant returns the id of a constant, a variable's address, or a builtin that SPIR-V has at module level.
func (w *writer) constant(v *ir.Value) ref {
	switch {
	case v.Op == ir.OpGlobal:
		return w.symbol(v)
	case v.IsNumber() && v.Type.Bits <= 64:
		return w.number(v.Type, v.Imm)
	case v.Op == ir.OpConstNull:
		return w.null(v.Type)
	case v.IsUndef():
		return w.declare(spv.OpUndef, w.typeID(v.Type))
	}
	if w.constants[v] == 0 {
		id := w.declareConstant(v)
		w.constants[v] = id
	}
	return w.constants[v]
}

func (w *writer) null(t *ir.Type) ref {
	id, element := w.typeID(t), elementOf(t)
	if !hasNull(element) {
		return w.declare(spv.OpUndef, id) // nothing can tell a null image or sampler from any other
	} else if w.lacksNull[element] {
		fault.Refuse("SPIR-V cannot zero a %s, which holds an image, a sampler or a pipe: set its members one by one", element)
	}
	return w.declare(spv.OpConstantNull, id)
}

// elementOf looks through arrays.
func elementOf(t *ir.Type) *ir.Type {
	for t.Kind == ir.KindArray {
		t = t.Elem
	}
	return t
}

func hasNull(t *ir.Type) bool {
	return !t.Is(ir.ImageType) && !t.Is(ir.SampledImageType) && !t.Is(ir.SamplerType) && !t.Is(ir.PipeType) && !t.Is(ir.PipeStorageType)
}

func (w *writer) constantIDs(values []*ir.Value) []uint32 {
	ids := make([]uint32, len(values))
	for i, v := range values {
		ids[i] = uint32(w.member(v))
	}
	return ids
}

// member returns the id of a constant inside another, where spirv-val takes a variable only under a cast.
func (w *writer) member(v *ir.Value) ref {
	if v.Op != ir.OpGlobal {
		return w.constant(v)
	}
	return w.declare(spv.OpSpecConstantOp, w.typeID(v.Type), uint32(spv.OpBitcast), uint32(w.constant(v)))
}

func (w *writer) declareConstant(v *ir.Value) ref {
	switch v.Op {
	case ir.OpConstInt:
		return w.declare(spv.OpConstant, w.typeID(v.Type), numberWords(v)...)
	case ir.OpConstData:
		if v.IsZero() {
			return w.null(v.Type)
		}
		ids := make([]uint32, v.Type.Len)
		for i := range ids {
			ids[i] = uint32(w.number(v.Type.Elem, v.DataBits(uint64(i))))
		}
		return w.declare(spv.OpConstantComposite, w.typeID(v.Type), ids...)
	case ir.OpConstAggregate:
		return w.composite(v)
	case ir.OpFunction:
		return w.functionPointer(v)
	case ir.OpBuiltin:
		return w.hoisted(v)
	case ir.OpMetadata, ir.OpInlineAsm:
		fault.Refuse("SPIR-V cannot pass %s as a value", v.Op)
	}
	return w.expression(v)
}

func (w *writer) composite(v *ir.Value) ref {
	if len(v.Args) == 0 {
		return w.null(v.Type)
	} else if !slices.ContainsFunc(v.Args, func(member *ir.Value) bool { return !member.IsUndef() }) {
		return w.constant(ir.Undef(v.Type))
	}
	ids := w.constantIDs(v.Args)
	if v.Op != ir.OpBuiltin && !slices.ContainsFunc(v.Args, func(member *ir.Value) bool { return !w.isPlain(member) }) {
		return w.declare(spv.OpConstantComposite, w.typeID(v.Type), ids...)
	}
	w.late[v] = true
	return w.declare(spv.OpSpecConstantComposite, w.typeID(v.Type), ids...)
}

// isPlain reports whether a declared constant is known before the module is specialized and loaded.
func (w *writer) isPlain(v *ir.Value) bool {
	return v.Op <= ir.OpConstData && !w.late[v] || v.Op == ir.OpFunction
}

func (w *writer) hoisted(v *ir.Value) ref {
	op := v.Builtin().Op
	if op == spv.OpSpecConstantComposite {
		return w.composite(v)
	}
	if op == spv.OpSpecConstant {
		return w.specConstant(v)
	}
	if op == spv.OpConstantPipeStorage {
		fault.Refuse("%s is valid nowhere in a module, by spirv-val's rules: pass the pipe as a kernel's argument", op)
	}
	var literals []uint32
	for _, arg := range v.Args {
		if !arg.IsNumber() {
			fault.Refuse("the operands of %s must be constant numbers", op)
		}
		literals = append(literals, numberWords(arg)...)
	}
	if err := spv.Instruction(spv.AppendInstruction(nil, op, append([]uint32{0, 0}, literals...)...)).Walk(spv.WalkContext{}, func(spv.OperandKind, []uint32) {}); err != nil {
		fault.Reject("%v", err)
	}
	return w.declare(op, w.typeID(v.Type), literals...)
}
