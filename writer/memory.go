package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *encoder) variable(v *ir.Value) {
	switch e.variableCount++; {
	case v.Type.Space != ir.SpacePrivate:
		fault.Refuse("an alloca must be in the private address space, and this one is in %d", v.Type.Space)
	case len(v.Args) > 0 && e.specSized[v] != 0:
		e.result(spv.OpBitcast, v).id(e.specSized[v]).end()
		return
	case len(v.Args) > 0:
		e.variableLengthArray(v)
	case v.Type.Elem == nil:
		e.needs.Add(e.result(spv.OpUntypedVariableKHR, v).literal(uint32(spv.StorageClassFunction)).id(e.typeID(v.Elem)).end())
	default:
		e.result(spv.OpVariable, v).literal(uint32(spv.StorageClassFunction)).end()
	}
	e.align(e.value(v), v.Align())
}

// declareSpecSized writes, among the function's variables, the arrays whose lengths are specialization constants.
func (e *encoder) declareSpecSized(allocas []*ir.Value) {
	for _, v := range allocas {
		pointer := e.later(func() ref {
			array := e.w.declare(spv.OpTypeArray, 0, uint32(e.w.typeID(v.Elem)), uint32(e.w.constant(v.Args[0])))
			return e.w.declare(spv.OpTypePointer, 0, uint32(spv.StorageClassFunction), uint32(array))
		})
		e.specSized[v] = e.newID()
		e.body.begin(spv.OpVariable).ids(pointer, e.specSized[v]).literal(uint32(spv.StorageClassFunction)).end()
		e.align(e.specSized[v], v.Align())
	}
}

// plainAccess encodes v, at a third of the usual cost, if it is like most instructions: a load, a store or an address
// with nothing special to it.
func (e *encoder) plainAccess(v *ir.Value) bool {
	const aligned = uint32(spv.MemoryAccessAligned)
	if v.Op != ir.OpGEP && v.Op != ir.OpLoad && v.Op != ir.OpStore || !isBare(v) {
		return false
	}
	args, align, c := v.Args, v.Align(), e.body
	isUsual := align-1 < uint64(localRef)-1 && !v.Has(ir.FlagVolatile)
	switch {
	case v.Op == ir.OpLoad && isUsual:
		t, id, address := e.typeID(v.Type), e.local(v), e.value(args[0])
		c.words = append(c.words, spv.FirstWord(spv.OpLoad, 6), uint32(t), uint32(id), uint32(address), aligned, uint32(align))
	case v.Op == ir.OpStore && isUsual:
		checkWritable(args[1].Type)
		address, value := e.value(args[1]), e.value(args[0])
		c.words = append(c.words, spv.FirstWord(spv.OpStore, 5), uint32(address), uint32(value), aligned, uint32(align))
	case v.Op == ir.OpGEP && v.Type.IsPointer() && v.Type.Elem != nil && len(args) > 1 && len(args) <= maxIndices:
		op := spv.OpPtrAccessChain
		if v.Has(ir.FlagInBounds) {
			op = spv.OpInBoundsPtrAccessChain
		}
		t, id := e.typeID(v.Type), e.local(v)
		words := append(c.words, spv.FirstWord(op, 3+len(args)), uint32(t), uint32(id))
		for _, arg := range args {
			words = append(words, uint32(e.value(arg)))
		}
		c.words = words // it needs only Addresses, which every module has
	default:
		return false
	}
	return true
}

// isBare reports whether v has no name, and no attachment but the one that most have and SPIR-V has no form for.
func isBare(v *ir.Value) bool {
	attached := v.Attachments()
	return v.LocalName() == "" && (len(attached) == 0 || len(attached) == 1 && attached[0].Kind == "tbaa")
}

// memoryOperands ends a load, a store or a copy.
func (e *encoder) memoryOperands(v *ir.Value, align uint64, volatile bool) {
	at := len(e.body.words)
	e.body.literal(0)
	var mask spv.MemoryAccess
	if volatile {
		mask |= spv.MemoryAccessVolatile
	}
	if align != 0 {
		mask |= spv.MemoryAccessAligned
		e.body.literal(alignment(align))
	}
	if len(v.Attachments()) > 0 {
		if v.Attached("nontemporal") != nil {
			mask |= spv.MemoryAccessNontemporal
		}
		if v.Op != ir.OpCall { // spirv-val takes a copy's scopes for a second set of operands
			mask |= e.aliasOperands(v)
		}
	}
	e.body.words[at] = uint32(mask)
	e.body.end()
}

func (e *encoder) copyMemory(v *ir.Value) {
	args, attributes := v.CallArgs(), v.Attributes()
	if args[2].IsZero() {
		return // SPIR-V forbids a constant size of 0
	}
	checkWritable(args[0].Type)
	e.body.begin(spv.OpCopyMemorySized)
	e.operands(args[:3]...)
	// One set of operands serves both pointers: two would need SPIR-V 1.4.
	e.memoryOperands(v, max(min(attributes.OfParam(0).Int("align"), attributes.OfParam(1).Int("align")), 1), !args[3].IsZero())
}

// lifetime marks a whole variable, which SPIR-V says with a size of 0.
func (e *encoder) lifetime(v *ir.Value) {
	if variable := v.CallArgs()[1]; variable.Op == ir.OpAlloca && len(variable.Args) == 0 && variable.Type.Elem != nil {
		e.body.begin(v.Performs()).id(e.value(variable)).literal(0).end()
	}
}
