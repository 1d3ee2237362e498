package ptx

import (
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Address spaces that no input has.
const (
	spaceSampler ir.Space = 1<<24 + iota // of the variables that stand for constant samplers
	spaceBank                            // of the constant variables that [lowering.placeTables] has moved
	spaceParam                           // of a kernel's parameters
)

// space returns the modifier for an address space, which is empty for generic.
func (l *lowering) space(space ir.Space) string {
	switch space {
	case ir.SpacePrivate:
		return ".local"
	case ir.SpaceGlobal, ir.SpaceDevice, ir.SpaceHost:
		return ".global"
	case ir.SpaceConstant:
		return pick(l.OpenCL, ".const", ".global") // CUDA cannot pass a buffer as .const
	case ir.SpaceLocal:
		return ".shared"
	case spaceBank:
		return ".const"
	case spaceParam:
		return ".param"
	case ir.SpaceGeneric:
		return ""
	}
	fault.Refuse("PTX has nothing like address space %d", space)
	return ""
}

// bitsOf returns the width of a scalar, a pointer or a handle.
func bitsOf(t *ir.Type) uint32 { return pick(t.IsInt() || t.IsFloat(), t.Bits, 64) }

// suffix spells a type of t's width: its class is b, s, u or f.
func suffix(class byte, t *ir.Type) string { return suffixOf(class, bitsOf(t)) }

func suffixOf(class byte, bits uint32) string {
	return "." + string(class) + strconv.Itoa(int(bits))
}

// heldAs is [suffix] for the register that holds a t. That of an i8 has 16 bits, and its upper half is undefined.
func heldAs(class byte, t *ir.Type) string {
	if t.IsBool() {
		return ".pred"
	}
	return suffixOf(class, max(16, bitsOf(t)))
}

// plain is the type with which a t is moved.
func plain(t *ir.Type) string { return heldAs(pick[byte](t.IsFloat() && t.Bits > 16, 'f', 'b'), t) }

func signClass(signed bool) byte { return pick[byte](signed, 's', 'u') }

func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// A leaf is one of the scalars of a value.
type leaf struct {
	t      *ir.Type
	offset uint64
}

// maxLeaves bounds the scalars of one value.
const maxLeaves = 1 << 16

// leavesOf lists the scalars of a type. A boolean, which only a call can put in memory, takes a byte.
func (e *emitter) leavesOf(t *ir.Type) []leaf {
	leaves, known := e.leaves[t]
	if known || t.IsVoid() {
		return leaves
	}
	switch stored := e.stored.Of(t); {
	case isReference(t):
		refuseReference()
	case !t.IsVector() && !t.IsAggregate():
		leaves = []leaf{{t, 0}}
	case e.layout.Size(stored) > 0:
		for i := range t.Count() {
			start := e.layout.Offset(stored, i)
			for _, inner := range e.leavesOf(t.Member(i)) {
				leaves = append(leaves, leaf{inner.t, start + inner.offset})
			}
			if len(leaves) > maxLeaves {
				fault.Exceed("a value of type %s needs more than %d registers: use a pointer to it", t, maxLeaves)
			}
		}
	}
	e.leaves[t] = leaves
	return leaves
}
