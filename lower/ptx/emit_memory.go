package ptx

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
)

// A location is where a value is loaded or stored.
type location struct {
	modifiers string // of ld or st
	base      string
	align     uint64
}

func (at location) plus(offset uint64) string {
	if offset == 0 {
		return "[" + at.base + "]"
	}
	return "[" + at.base + "+" + strconv.FormatUint(offset, 10) + "]"
}

func braces(operands []string) string {
	if len(operands) == 1 {
		return operands[0]
	}
	return "{" + strings.Join(operands, ", ") + "}"
}

// marked turns an address in its state space into a pointer.
func (e *emitter) marked(address string, t *ir.Type) string {
	if e.marksShared && isShared(t) {
		return e.compute(64, "add.s64", address, sharedMark)
	}
	return address
}

// address returns the register to put in brackets.
func (e *emitter) address(pointer *ir.Value) string {
	address := e.register(e.scalar(pointer), pointer.Type)
	if e.marksShared && isShared(pointer.Type) {
		return e.resize(address, 64, 32, false)
	}
	return address
}

func (e *emitter) memory(access, pointer *ir.Value) location {
	space, accessed := e.space(pointer.Type.Space), access.Type
	if access.Op == ir.OpStore {
		if accessed = access.Args[0].Type; pointer.Type.Space == ir.SpaceConstant {
			fault.Reject("it stores to constant memory")
		}
	}
	switch {
	case access.Has(ir.FlagVolatile) && space != ".local" && space != ".const":
		space = ".volatile" + space
	case access.Op == ir.OpLoad && space == ".global" && e.staysUnchanged(pointer):
		space += ".nc"
	}
	return location{space, e.address(pointer), cmp.Or(access.Align(), e.layout.Align(accessed))}
}

// staysUnchanged reports whether nothing writes where a pointer leads while the kernel runs.
func (e *emitter) staysUnchanged(pointer *ir.Value) bool {
	pointer = cmp.Or(optimize.ObjectOf(pointer), pointer)
	if pointer.Op == ir.OpParam && e.f.Kernel != nil {
		if set := e.f.Attributes().OfParam(int(pointer.Imm)); set.Has("noalias") && set.Has("readonly") {
			return true
		}
	}
	return pointer.Type.Space == ir.SpaceConstant || pointer.Op == ir.OpGlobal && pointer.Global().Constant
}

// transfers divides the leaves of t among instructions. Each moves count of them; or, where a leaf is not aligned, it
// is moved in parts of so many bits.
func (e *emitter) transfers(t *ir.Type, align uint64, visit func(first, count int, leaf leaf, partBits uint32)) {
	leaves := e.leavesOf(t)
	for first, count := 0, 0; first < len(leaves); first += count {
		head := leaves[first]
		size, known := uint64(max(8, bitsOf(head.t))/8), ir.AlignAt(min(align, 16), head.offset)
		for count = 1; count < 4 && uint64(count+1)*size <= known && first+count < len(leaves); count++ {
			if next := leaves[first+count]; bitsOf(next.t) != bitsOf(head.t) || next.offset != head.offset+uint64(count)*size {
				break
			}
		}
		count = pick(count == 3, 2, count)
		visit(first, count, head, 8*uint32(min(size, known)))
	}
}

func vectorOf(count int) string { return [...]string{2: ".v2", 4: ".v4"}[count] }

func (e *emitter) load(t *ir.Type, at location) []string {
	result := make([]string, len(e.leavesOf(t)))
	e.transfers(t, at.align, func(first, count int, leaf leaf, partBits uint32) {
		bits, registers := max(8, bitsOf(leaf.t)), result[first:first+count]
		for i := range registers {
			registers[i] = e.fresh(bits)
		}
		opcode := "ld" + at.modifiers + vectorOf(count) + suffixOf(pick[byte](partBits < max(16, bits), 'u', 'b'), partBits)
		e.line(opcode, braces(registers), at.plus(leaf.offset))
		for shift := partBits; shift < bits; shift += partBits {
			part := e.compute(bits, opcode, at.plus(leaf.offset+uint64(shift/8)))
			registers[0] = e.compute(bits, "or"+suffixOf('b', bits), registers[0], e.compute(bits, "shl"+suffixOf('b', bits), part, strconv.Itoa(int(shift))))
		}
		for i, register := range registers {
			registers[i] = e.resize(register, bits, bitsOf(leaf.t), false)
		}
	})
	return e.each(t, func(i int, _ *ir.Type) string { return result[i] })
}

func (e *emitter) store(t *ir.Type, operands []string, at location) {
	registers := e.each(t, func(i int, t *ir.Type) string {
		return e.resize(e.register(operands[i], t), bitsOf(t), max(8, bitsOf(t)), false)
	})
	e.transfers(t, at.align, func(first, count int, leaf leaf, partBits uint32) {
		opcode, bits := "st"+at.modifiers+vectorOf(count)+suffixOf('b', partBits), bitsOf(leaf.t)
		e.line(opcode, at.plus(leaf.offset), braces(registers[first:first+count]))
		for shift := partBits; shift < bits; shift += partBits {
			e.line(opcode, at.plus(leaf.offset+uint64(shift/8)), e.compute(bits, "shr"+suffixOf('u', bits), registers[first], strconv.Itoa(int(shift))))
		}
	})
}

func (e *emitter) offset(gep *ir.Value) string {
	address := e.scalar(gep.Args[0])
	fixed := e.layout.Steps(gep, func(index *ir.Value, stride uint64) {
		class, step := byte('s'), strconv.FormatInt(int64(stride), 10)
		if (index.Op == ir.OpSExt || index.Op == ir.OpZExt) && index.Args[0].Type.Bits == 32 && stride <= math.MaxInt32 {
			class, index = signClass(index.Op == ir.OpSExt), index.Args[0]
		}
		bytes := e.scalar(index)
		if index.Type.Bits == 32 && stride <= math.MaxInt32 {
			bytes = e.compute(64, "mul.wide"+suffixOf(class, 32), bytes, step)
		} else if bytes = e.resize(bytes, index.Type.Bits, 64, true); stride != 1 {
			bytes = e.compute(64, "mul.lo.s64", bytes, step)
		}
		address = e.compute(64, "add.s64", address, bytes)
	})
	if fixed == 0 {
		return address
	}
	return e.compute(64, "add.s64", address, strconv.FormatInt(int64(fixed), 10))
}

// spaceCast keeps null null, which cvta does only for global memory.
func (e *emitter) spaceCast(v *ir.Value, pointer string) string {
	source := v.Args[0]
	from, to := e.space(source.Type.Space), e.space(v.Type.Space)
	switch {
	case from == to:
		return pointer
	case from != "" && to != "":
		fault.Refuse("PTX has no cast from %s to %s memory", from[1:], to[1:])
	case from+to == ".const" && e.hasConstParams:
		fault.Refuse("PTX has no generic pointers to constant memory where a kernel takes a constant pointer: give printf string literals")
	}
	result := e.register(pointer, source.Type)
	if isShared(source.Type) {
		result = e.compute(64, "and.b64", result, "0xffffffff")
	}
	result = e.marked(e.compute(64, pick(to == "", "cvta", "cvta.to")+from+to+".u64", result), v.Type)
	if base, _ := e.layout.Base(source); from+to == ".global" || base.Op == ir.OpAlloca || base.Op == ir.OpGlobal {
		return result
	}
	return e.choose(e.compareIntegers(ir.IntEQ, pointer, "0", v.Type), "0", result, v.Type)
}
