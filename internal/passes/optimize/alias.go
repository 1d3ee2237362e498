package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A location is the memory that a plain load or store touches.
type location struct {
	base   *ir.Value // the address without its fixed offset
	offset uint64
	t      *ir.Type
	space  ir.Space
	object *ir.Value // the variable or the parameter from which the address derives, if that is known
}

// locate returns false for anything but a plain load or store.
func (o *optimizer) locate(v *ir.Value) (at location, isPlain bool) {
	operand, accessed := access(v)
	if operand < 0 {
		return location{}, false
	}
	address := v.Args[operand]
	base, offset := o.layout.Base(address)
	return location{base, offset, accessed, address.Type.Space, ObjectOf(base)}, true
}

// ObjectOf returns the one variable or parameter from which an address derives, or nil.
func ObjectOf(address *ir.Value) (object *ir.Value) {
	var room [24]*ir.Value
	seen := append(room[:0], address)
	for i := 0; i < len(seen); i++ {
		v := seen[i]
		sources := addressSources(v)
		if len(seen)+len(sources) > len(room) {
			return nil
		}
		if sources == nil {
			if object != nil || v.Op != ir.OpAlloca && v.Op != ir.OpGlobal && v.Op != ir.OpParam {
				return nil
			}
			object = v
		}
		for _, source := range sources {
			if !slices.Contains(seen, source) {
				seen = append(seen, source)
			}
		}
	}
	return object
}

// addressSources returns the operands from which an instruction derives an address, and nil for any other value.
func addressSources(v *ir.Value) []*ir.Value {
	switch {
	case !v.Type.IsPointer():
	case v.Op == ir.OpGEP || v.Op == ir.OpAddrSpaceCast:
		return v.Args[:1]
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpPhi:
		return v.Args
	}
	return nil
}

func (o *optimizer) mayOverlap(a, b location) bool {
	switch {
	case a.base == b.base:
		return b.offset-a.offset < o.layout.StoreSize(a.t) || a.offset-b.offset < o.layout.StoreSize(b.t)
	case a.space != b.space && a.space != ir.SpaceGeneric && b.space != ir.SpaceGeneric && (!a.space.IsGlobal() || !b.space.IsGlobal()):
		return false
	case a.object == nil || b.object == nil || a.object == b.object:
		return true
	}
	return !o.standsAlone(a.object) && !o.standsAlone(b.object) && (!ownsMemory(a.object) || !ownsMemory(b.object))
}

// standsAlone reports whether no other variable or parameter leads to an object's memory.
func (o *optimizer) standsAlone(object *ir.Value) bool {
	return object.Op == ir.OpAlloca || o.promises(object, "noalias")
}

// ownsMemory is false for a variable that is only declared: all those in local memory start at one address.
func ownsMemory(object *ir.Value) bool {
	return object.Op == ir.OpGlobal && object.Global().Init != nil
}

func (o *optimizer) promises(object *ir.Value, attribute string) bool {
	return object.Op == ir.OpParam && o.f.Attributes().OfParam(int(object.Imm)).Has(attribute)
}

// neverChanges reports whether no work-item writes to a location while the kernel runs.
func (o *optimizer) neverChanges(at location) bool {
	return at.space == ir.SpaceConstant ||
		at.object != nil && (isTable(at.object) || o.f.Kernel != nil && o.promises(at.object, "noalias") && o.promises(at.object, "readonly"))
}

// A touch is an instruction that reads or writes memory.
type touch struct {
	instruction *ir.Value
	location
	isPlain bool
}

func (o *optimizer) touchOf(v *ir.Value) touch {
	at, isPlain := o.locate(v)
	return touch{v, at, isPlain}
}

// mayReach reports whether an instruction may read or write a location. Anything but a plain access may synchronize with
// other work-items, and so stands for all that they do, whatever restrict promises.
func (o *optimizer) mayReach(t touch, at location) bool {
	if t.isPlain {
		return o.mayOverlap(t.location, at)
	}
	v := t.instruction
	takesAddress := v == nil || v.Op != ir.OpBuiltin || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsPointer() })
	return takesAddress || at.space != ir.SpacePrivate
}

// anyWrite stands for writes that are too many to tell apart.
var anyWrite touch

// maxTouches bounds the instructions against which one access is compared.
const maxTouches = 128

// mayChange reports whether any of some writes may change a location.
func (o *optimizer) mayChange(writes []touch, at location) bool {
	if o.neverChanges(at) {
		return false
	}
	return len(writes) > maxTouches || slices.ContainsFunc(writes, func(t touch) bool { return o.mayReach(t, at) })
}
