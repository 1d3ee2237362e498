package spvdiff

import (
	"fmt"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// An address is a pointer as a sum in bytes, which no longer depends on the types that were indexed.
type address struct {
	variable string // the base, plus each index that is not constant times its stride
	offset   int64
}

func (a address) String() string {
	if a.offset == 0 {
		return a.variable
	}
	return fmt.Sprintf("%s + %d", a.variable, a.offset)
}

func (n *meaning) addressOf(id uint32) address {
	if a, ok := n.addresses[id]; ok {
		return a
	}
	return address{variable: n.value(id)}
}

// address returns the result of a pointer cast or an access chain, and false for any other operation.
func (n *meaning) address(op spv.Op, resultType uint32, operands []uint32) (address, bool) {
	var pointee uint32
	stepsOverBase := false
	switch op {
	case spv.OpBitcast:
		from := n.typeID(operands[0])
		return n.addressOf(operands[0]), n.value(from) == n.value(resultType)
	case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		stepsOverBase = true
		fallthrough
	case spv.OpAccessChain, spv.OpInBoundsAccessChain:
		pointer := n.definedBy(n.typeID(operands[0]), spv.OpTypePointer)
		if pointer == nil {
			return address{}, false
		}
		pointee = pointer[3]
	case spv.OpUntypedPtrAccessChainKHR, spv.OpUntypedInBoundsPtrAccessChainKHR:
		stepsOverBase = true
		fallthrough
	case spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR:
		pointee, operands = operands[0], operands[1:]
	default:
		return address{}, false
	}

	a, t := n.addressOf(operands[0]), n.layout(pointee)
	if stepsOverBase {
		t = cltype.ArrayOf(t, 0)
	}
	for _, id := range operands[1:] {
		index, constant := n.integer(id)
		switch {
		case t.Kind == cltype.KindStruct && constant && index >= 0 && index < int64(len(t.Fields)):
			a.offset += int64(t.Fields[index].Offset)
			t = t.Fields[index].Type
			continue
		case t.Elem == nil || t.Elem.Kind == cltype.KindOpaque:
			return address{}, false
		case constant:
			a.offset += index * int64(t.Elem.Size)
		default:
			a.variable = n.shorten(fmt.Sprintf("%s + %d*(%s)", a.variable, t.Elem.Size, n.value(id)))
		}
		t = t.Elem
	}
	return a, true
}
