package bitcode

import (
	"encoding/binary"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
)

// constantRef is a symbol's number, or with [inPool] a place in a pool whose first number is not known yet.
type constantRef uint32

const inPool constantRef = 1 << 31

func (ref constantRef) number(first uint64) uint64 {
	if ref&inPool != 0 {
		return first + uint64(ref&^inPool)
	}
	return uint64(ref)
}

type pooledConstant struct {
	value *ir.Value
	args  []constantRef
}

// constantPool lists the distinct constants of the module or of one function, each after its operands.
type constantPool struct {
	module *ir.Module
	list   []pooledConstant

	leaves    map[leafKey]constantRef
	compounds map[string]constantRef
	seen      map[*ir.Value]constantRef // compounds that are shared are looked into once
	key       []byte
}

// leafKey identifies a number, a null, an undef or a poison.
type leafKey struct {
	typeAndOp, bits uint64
}

// take returns the list, and empties the pool.
func (p *constantPool) take() []pooledConstant {
	list := slices.Clone(p.list)
	p.list, p.leaves, p.compounds, p.seen = p.list[:0], emptied(p.leaves), emptied(p.compounds), emptied(p.seen)
	return list
}

func emptied[K comparable](refs map[K]constantRef) map[K]constantRef {
	if len(refs) > 256 { // clearing takes as long as the map was ever large
		return map[K]constantRef{}
	}
	clear(refs)
	return refs
}

func (p *constantPool) add(v *ir.Value) constantRef {
	switch {
	case v.Op == ir.OpGlobal || v.Op == ir.OpFunction:
		return p.symbol(v)
	case v.Op > ir.OpPoison || v.Type.Bits > 64:
		return p.compound(v)
	}
	key := leafKey{uint64(v.Type.ID)<<8 | uint64(v.Op), v.Imm}
	ref := p.leaves[key]
	if ref == 0 {
		if p.leaves == nil {
			p.leaves = map[leafKey]constantRef{}
		}
		ref = p.append(v, nil)
		p.leaves[key] = ref
	}
	return ref
}

func (p *constantPool) append(v *ir.Value, args []constantRef) constantRef {
	p.list = append(doubled(p.list), pooledConstant{v, args})
	return inPool | constantRef(len(p.list)-1)
}

func (p *constantPool) symbol(v *ir.Value) constantRef {
	m := p.module
	if v.Op == ir.OpGlobal && int(v.ID) < len(m.Globals) && &m.Globals[v.ID].Value == v {
		return constantRef(v.ID)
	} else if v.Op == ir.OpFunction && int(v.ID) < len(m.Functions) && &m.Functions[v.ID].Value == v {
		return constantRef(len(m.Globals) + int(v.ID))
	}
	panic(fault.New(fault.Internal, "internal error: a %s is used but is not in the module; please report it", v.Op))
}

// asm adds the callee of a call with this signature, which its record has to state.
func (p *constantPool) asm(callee *ir.Value, signature *ir.Type) constantRef {
	typed := *callee
	typed.Elem = signature
	return p.append(&typed, nil)
}

func (p *constantPool) compound(v *ir.Value) constantRef {
	if ref := p.seen[v]; ref != 0 {
		return ref
	} else if p.seen == nil {
		p.seen, p.compounds = map[*ir.Value]constantRef{}, map[string]constantRef{}
	}
	var few [16]constantRef
	args := few[:0]
	for _, arg := range v.Args {
		args = append(args, p.add(arg))
	}
	key := append(p.key[:0], byte(v.Op), byte(v.Flags), byte(v.Flags>>8), byte(v.Imm))
	key = binary.LittleEndian.AppendUint32(key, uint32(v.Type.ID))
	if v.Op == ir.OpGEP {
		key = binary.LittleEndian.AppendUint32(key, uint32(v.Elem.ID))
	}
	for _, arg := range args {
		key = binary.LittleEndian.AppendUint32(key, uint32(arg))
	}
	p.key = append(key, v.Data()...)
	ref := p.compounds[string(p.key)]
	if ref == 0 {
		ref = p.append(v, slices.Clone(args))
		p.compounds[string(p.key)] = ref
	}
	p.seen[v] = ref
	return ref
}

// eachType visits the types that the pool's records name.
func (p *constantPool) eachType(visit func(*ir.Type)) {
	for _, each := range p.list {
		if visit(each.value.Type); each.value.Op == ir.OpGEP {
			visit(each.value.Elem)
		}
	}
}

type constantWriter struct {
	out   *bitstream.Writer
	types *typeTable
	ops   []uint64
}

// write writes a block of constants, which are numbered from first.
func (w *constantWriter) write(list []pooledConstant, first uint64) {
	if len(list) == 0 {
		return
	}
	w.out.Enter(blockConstants, plainWidth)
	var current *ir.Type
	for _, each := range list {
		v := each.value
		if v.Type != current {
			current = v.Type
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevSetType), w.types.id(current))
		}
		switch {
		case v.Op == ir.OpConstNull || v.Op == ir.OpConstData && v.Type.Len == 0 || v.Op == ir.OpConstAggregate && len(v.Args) == 0:
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevNull))
		case v.Op == ir.OpConstInt && v.Type.Bits <= 64:
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevInteger), encodeSigned(uint64(v.Signed())))
		case v.Op == ir.OpConstData:
			w.data(v)
		default:
			w.ops = w.ops[:0]
			code := w.encode(v, each.args, first)
			w.out.Record(code, w.ops...)
		}
	}
	w.out.Leave()
}

func (w *constantWriter) data(v *ir.Value) {
	w.ops = slices.Grow(w.ops[:0], int(v.Type.Len))
	for i := range v.Type.Len {
		w.ops = append(w.ops, v.DataBits(i))
	}
	if v.Type.Kind == ir.KindArray && v.Type.Elem.Bits == 8 {
		w.out.Abbreviated(bitstream.NthAbbrev(abbrevString), w.ops...)
	} else {
		w.out.Record(constData, w.ops...)
	}
}

func (w *constantWriter) push(ops ...uint64) { w.ops = append(w.ops, ops...) }

// encode fills ops, and returns the record's code.
func (w *constantWriter) encode(v *ir.Value, args []constantRef, first uint64) uint64 {
	switch v.Op {
	case ir.OpUndef:
		return constUndef
	case ir.OpPoison:
		return constPoison
	case ir.OpConstFloat:
		w.push(v.Imm)
		return constFloat
	case ir.OpConstInt:
		for chunk := range slices.Chunk(v.Data(), 8) {
			var word [8]byte
			copy(word[:], chunk)
			w.push(encodeSigned(binary.LittleEndian.Uint64(word[:])))
		}
		return constWideInteger
	case ir.OpConstAggregate:
		for _, arg := range args {
			w.push(arg.number(first))
		}
		return constAggregate
	case ir.OpInlineAsm:
		asm := v.InlineAsm()
		w.ops = appendText(append(w.ops, w.types.id(v.Elem), bit(asm.SideEffects), uint64(len(asm.Text))), asm.Text)
		w.ops = appendText(append(w.ops, uint64(len(asm.Constraints))), asm.Constraints)
		return constAsm
	}
	return w.expression(v, func(i int) uint64 { return args[i].number(first) })
}

// expression encodes a constant expression. An LLVM that has dropped its kind turns it into instructions as it reads.
func (w *constantWriter) expression(v *ir.Value, arg func(int) uint64) uint64 {
	typeOf := func(i int) uint64 { return w.types.id(v.Args[i].Type) }
	switch op := v.Op; {
	case op.IsBinary():
		if w.push(binaryCode(op), arg(0), arg(1)); op < ir.OpFAdd && encodeBinaryFlags(v) != 0 {
			w.push(encodeBinaryFlags(v))
		}
		return constBinary
	case op.IsCast():
		w.push(uint64(op-ir.OpTrunc), typeOf(0), arg(0))
		return constCast
	case op == ir.OpGEP:
		w.push(w.types.id(v.Elem))
		for i := range v.Args {
			w.push(typeOf(i), arg(i))
		}
		if v.Has(ir.FlagInBounds) {
			return constGEPInBounds
		}
		return constGEPOld
	case op == ir.OpFNeg:
		w.push(0, arg(0))
		return constUnary
	case op == ir.OpICmp || op == ir.OpFCmp:
		w.push(typeOf(0), arg(0), arg(1), v.Imm)
		return constCompare
	case op == ir.OpSelect:
		w.push(arg(0), arg(1), arg(2))
		return constSelect
	case op == ir.OpExtractElement:
		w.push(typeOf(0), arg(0), typeOf(1), arg(1))
		return constExtractElement
	case op == ir.OpInsertElement:
		w.push(arg(0), arg(1), typeOf(2), arg(2))
		return constInsertElement
	case op == ir.OpShuffle:
		w.push(typeOf(0), arg(0), arg(1), arg(2))
		return constShuffleResized
	}
	fault.Refuse("LLVM has no constant %s: compute it in a function", v.Op)
	return 0
}

func binaryCode(op ir.Op) uint64 {
	if op >= ir.OpFAdd {
		return uint64(slices.Index(floatOps[:], op))
	}
	return uint64(slices.Index(integerOps[:], op))
}

func encodeBinaryFlags(v *ir.Value) uint64 {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return uint64(v.Flags & (ir.FlagNUW | ir.FlagNSW))
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return bit(v.Has(ir.FlagExact))
	}
	return fastMathOf(v, v.Type)
}

// fastMathOf returns v's fast-math operand, which LLVM allows only if t is of floating point.
func fastMathOf(v *ir.Value, t *ir.Type) uint64 {
	if v.Flags&ir.FlagsFast == 0 || !t.Scalar().IsFloat() {
		return 0
	}
	return encodeFastMath(v.Flags)
}
