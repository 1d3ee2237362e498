package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const poisonFlags = ir.FlagNUW | ir.FlagNSW | ir.FlagExact | ir.FlagInBounds | ir.FlagNoNaNs | ir.FlagNoInfs

// A freeze with more behind it than this goes through memory, which is then the cheaper way.
const (
	maxDefinedValues = 32
	maxVolatileLoads = 2
)

// thawer removes the freezes of one function. SPIR-V has none, but a driver that is built on LLVM has poison.
type thawer struct {
	*worker
	f *ir.Function
	// defined says, by ID, that no optimizer can make a value poison.
	defined   []bool
	constants ir.ConstantMap
}

// removeFreezes replaces a freeze with its operand where that can be kept from being poison, and else with a copy of it
// that no optimizer can see through.
func (w *worker) removeFreezes(f *ir.Function) {
	t := &thawer{worker: w, f: f, defined: make([]bool, f.ValueCount())}
	t.constants.Replace = func(c *ir.Value) *ir.Value {
		if c.IsUndef() && c.Type.Kind != ir.KindTarget {
			return ir.Null(c.Type)
		}
		return c
	}
	t.trustInputs()
	var freezes []*ir.Value
	for v := range f.Instructions() {
		if v.Op == ir.OpFreeze {
			freezes = append(freezes, v)
		}
	}
	direct := make([]bool, f.ValueCount())
	for _, freeze := range freezes {
		direct[freeze.ID] = t.define(freeze)
	}
	f.RewriteOnly(freezes, func(b *ir.Builder, freeze *ir.Value) *ir.Value {
		if direct[freeze.ID] {
			return freeze.Args[0]
		}
		return w.opaque(builder{b}, freeze.Args[0])
	})
}

// trustInputs marks the arguments that are promised to be defined, and what comes from the host: a kernel's arguments,
// and its buffers until it may have written anything.
func (t *thawer) trustInputs() {
	for i, param := range t.f.Params {
		t.defined[param.ID] = t.f.Kernel != nil || t.f.Attributes().OfParam(i).Has("noundef")
	}
	if t.f.Kernel == nil {
		return
	}
	looping := inLoops(t.f)
	for i, block := range t.f.Blocks {
		for _, v := range block.Instrs {
			if looping[i] || v.Effects()&ir.Writes != 0 {
				return
			}
			if v.Op == ir.OpLoad {
				root, _ := rootOf(v.Args[0])
				t.defined[v.ID] = root.Op == ir.OpParam
			}
		}
	}
}

// define changes what a freeze's operand is computed from so that it cannot be poison, or reports that it cannot.
func (t *thawer) define(freeze *ir.Value) bool {
	members, loads := []*ir.Value{freeze}, 0
	for i := 0; i < len(members); i++ {
		v := members[i]
		if v.Op == ir.OpLoad {
			loads++
			continue
		}
		for _, arg := range v.Args {
			if arg.IsConstant() || t.defined[arg.ID] || isNeverPoison(arg) || slices.Contains(members, arg) {
				continue
			}
			if len(members) == maxDefinedValues || !canBeDefined(arg) {
				return false
			}
			members = append(members, arg)
		}
	}
	if loads > maxVolatileLoads {
		return false
	}
	for _, v := range members {
		t.defined[v.ID] = true
		if v.Op == ir.OpLoad { // so that no stored value takes its place
			v.With(ir.FlagVolatile)
			continue
		}
		v.Flags &^= poisonFlags
		for i, arg := range v.Args {
			if arg.IsConstant() {
				v.Args[i] = t.constants.Of(arg)
			}
		}
	}
	return true
}

func isNeverPoison(v *ir.Value) bool {
	return v.Op == ir.OpFreeze || v.Op == ir.OpAlloca || v.Builtin().Op == spirvmodule.OpLoad || v.Op == ir.OpLoad && v.Has(ir.FlagVolatile)
}

// canBeDefined reports whether v is no poison once it has lost its flags, if its operands are none.
func canBeDefined(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpLoad: // a volatile access would keep a private variable out of registers
		return v.Args[0].Type.Space != ir.SpacePrivate && v.Args[0].Type.Space != ir.SpaceGeneric
	case v.Op.IsShift():
		return isBelow(v.Args[1], uint64(widthOf(v)))
	case v.Op == ir.OpExtractElement, v.Op == ir.OpInsertElement:
		return isBelow(v.Args[len(v.Args)-1], v.Args[0].Type.Len)
	case v.Op == ir.OpFPToSI, v.Op == ir.OpFPToUI:
		return false
	}
	return v.Op.IsPure()
}

// isBelow reports whether an integer is a constant below a bound, or is masked with one.
func isBelow(x *ir.Value, bound uint64) bool {
	if x.Op == ir.OpAnd {
		x = x.Args[1]
	}
	if !x.IsConstant() {
		return false
	}
	known := x.Uniform()
	return known != nil && isWord(known) && known.Imm < bound
}

// opaque returns a copy of x of which an optimizer knows nothing, as it has been through a volatile variable.
func (w *worker) opaque(b builder, x *ir.Value) *ir.Value {
	w.checkGrowth(b.Func)
	switch t := x.Type; {
	case t.Kind == ir.KindTarget:
		return x
	case isBools(t):
		return b.lowestBit(w.opaque(b, b.ResizeLanes(x, 8, false)))
	case t.IsAggregate() && w.changesInMemory(t):
		whole := ir.Undef(t)
		for i := range int(t.Count()) {
			whole = b.Insert(whole, w.opaque(b, b.Extract(x, i)), i)
		}
		return whole
	}
	variable := b.Alloca(x.Type)
	b.Store(ir.Null(x.Type), variable, 0).With(ir.FlagVolatile) // PoCL sees through a variable with one store, volatile or not
	b.Store(x, variable, 0).With(ir.FlagVolatile)
	return b.Load(x.Type, variable, 0).With(ir.FlagVolatile)
}
