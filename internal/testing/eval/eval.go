// Package eval runs canonical IR, slowly and strictly, so that tests can compare a function before and after a pass.
//
// It has one work-item. Undefined values spread as poison does. Undefined behaviour, such as a misaligned access, a
// pointer into the wrong address space or a branch on poison, is an error.
package eval

import (
	"math/big"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Value is the bits of a number or a pointer, or the members of a vector or an aggregate. A scalar with no Bits is poison.
type Value struct {
	Bits    *big.Int
	Members []Value
}

// Uint returns a scalar.
func Uint(bits uint64) Value { return Value{Bits: new(big.Int).SetUint64(bits)} }

// Machine holds the memory of one module.
type Machine struct {
	module  *ir.Module
	objects []*object
	globals map[*ir.Global]Value
	steps   int
}

const maxSteps = 10_000_000

// New returns a machine in which the variables of m have their initial values.
func New(m *ir.Module) *Machine { return &Machine{module: m, globals: map[*ir.Global]Value{}} }

// Call runs the function of this name.
func (mc *Machine) Call(name string, args ...Value) (result Value, err error) {
	defer fault.Recover(&err)
	return mc.call(mc.module.Lookup(name).Function(), args), nil
}

type frame map[*ir.Value]Value

func (mc *Machine) call(f *ir.Function, args []Value) Value {
	if f.IsDeclaration() {
		return mc.intrinsic(f, args)
	}
	values := frame{}
	for i, param := range f.Params {
		values[param] = args[i]
	}
	for block, from := f.Blocks[0], (*ir.Block)(nil); ; {
		phis := block.Phis()
		mc.enter(values, phis, from)
		for _, v := range block.Instrs[len(phis) : len(block.Instrs)-1] {
			if !v.Op.IsDebug() {
				values[v] = mc.execute(v, mc.operands(values, v))
			}
		}
		if mc.steps += len(block.Instrs); mc.steps > maxSteps {
			fault.Exceed("the function does not end")
		}
		end := block.Terminator()
		operands := mc.operands(values, end)
		if end.Op == ir.OpRet {
			return append(operands, Value{})[0]
		}
		block, from = block.Succs[successor(end, operands)], block
	}
}

// enter gives all of a block's phis their values at once.
func (mc *Machine) enter(values frame, phis []*ir.Value, from *ir.Block) {
	chosen := frame{}
	for _, phi := range phis {
		for i, block := range phi.Incoming() {
			if block == from {
				chosen[phi] = mc.operand(values, phi.Args[i])
			}
		}
	}
	for phi, value := range chosen {
		values[phi] = value
	}
}

func successor(end *ir.Value, operands []Value) int {
	switch {
	case end.Op == ir.OpUnreachable:
		fault.Reject("control reaches unreachable")
	case len(operands) == 0:
	case end.Op == ir.OpBr:
		return 1 - int(defined(operands[0]).Uint64())
	default:
		for i := 1; i < len(operands); i++ {
			if operands[i].Bits.Cmp(defined(operands[0])) == 0 {
				return i
			}
		}
	}
	return 0
}

func defined(v Value) *big.Int {
	if v.Bits == nil {
		fault.Reject("poison decides a branch, an address or a divisor")
	}
	return v.Bits
}

func (mc *Machine) operands(values frame, v *ir.Value) []Value {
	return generate(len(v.Args), func(i int) Value { return mc.operand(values, v.Args[i]) }).Members
}

func (mc *Machine) operand(values frame, v *ir.Value) Value {
	switch {
	case !v.IsConstant():
		return values[v]
	case v.Op == ir.OpGlobal && v.Global().Alias:
		return mc.operand(nil, v.Global().Init)
	case v.Op == ir.OpGlobal:
		return mc.addressOf(v.Global())
	case v.Has(ir.FlagConstant):
		return mc.execute(v, mc.operands(nil, v))
	case v.Type.IsVector() || v.Type.IsAggregate():
		return generate(int(v.Type.Count()), func(i int) Value { return mc.operand(nil, v.Member(uint64(i))) })
	case v.Op == ir.OpConstInt:
		return Value{Bits: v.Big()}
	case v.IsUndef():
		return Value{}
	}
	return Uint(v.Imm)
}

func generate(count int, member func(i int) Value) Value {
	whole := Value{Members: make([]Value, count)}
	for i := range count {
		whole.Members[i] = member(i)
	}
	return whole
}

func poison(t *ir.Type) Value {
	if !t.IsVector() && !t.IsAggregate() {
		return Value{}
	}
	return generate(int(t.Count()), func(i int) Value { return poison(t.Member(uint64(i))) })
}

func (mc *Machine) execute(v *ir.Value, args []Value) Value {
	switch v.Op {
	case ir.OpAlloca:
		count := uint64(1)
		if len(args) > 0 {
			count = defined(args[0]).Uint64()
		}
		return mc.allocate(count*mc.module.Layout.Size(v.Elem), mc.alignOf(v, v.Elem), ir.SpacePrivate)
	case ir.OpLoad:
		return mc.decode(v.Type, mc.access(v.Args[0], args[0], mc.module.Layout.StoreSize(v.Type), mc.alignOf(v, v.Type)))
	case ir.OpStore:
		t := v.Args[0].Type
		mc.encode(t, args[0], mc.access(v.Args[1], args[1], mc.module.Layout.StoreSize(t), mc.alignOf(v, t)))
		return Value{}
	case ir.OpCall:
		mc.checkCopy(v, args[1:])
		return mc.call(v.Callee(), args[1:])
	case ir.OpBitcast:
		bits := make([]byte, mc.module.Layout.StoreSize(v.Type))
		view := span{bits, make([]bool, len(bits))}
		mc.encode(v.Args[0].Type, args[0], view)
		return mc.decode(v.Type, view)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpExtractValue, ir.OpInsertValue, ir.OpShuffle:
		return rearrange(v, args)
	case ir.OpBuiltin:
		if result, ok := mc.memoryBuiltin(v, args); ok {
			return result
		}
	}
	if !v.Type.IsVector() {
		return mc.scalar(v, args)
	}
	return generate(v.Type.Lanes(), func(lane int) Value {
		return mc.scalar(v, generate(len(args), func(i int) Value {
			if v.Args[i].Type.IsVector() {
				return args[i].Members[lane]
			}
			return args[i]
		}).Members)
	})
}

func rearrange(v *ir.Value, args []Value) Value {
	if v.Op == ir.OpShuffle {
		mask, count := v.Mask(), len(args[0].Members)
		return generate(len(mask), func(i int) Value {
			if mask[i] < 0 {
				return Value{}
			}
			return args[mask[i]/count].Members[mask[i]%count]
		})
	}
	index := args[len(args)-1].Bits
	if v.Args[0].Type.IsVector() && (index == nil || index.Cmp(big.NewInt(int64(len(args[0].Members)))) >= 0) {
		return poison(v.Type)
	}
	if v.Op == ir.OpInsertElement || v.Op == ir.OpInsertValue {
		return inserted(args[0], args[1], args[2:])
	}
	member := args[0]
	for _, step := range args[1:] {
		member = member.Members[step.Bits.Uint64()]
	}
	return member
}

func inserted(whole, member Value, path []Value) Value {
	if len(path) == 0 {
		return member
	}
	return generate(len(whole.Members), func(i int) Value {
		if uint64(i) == path[0].Bits.Uint64() {
			return inserted(whole.Members[i], member, path[1:])
		}
		return whole.Members[i]
	})
}
