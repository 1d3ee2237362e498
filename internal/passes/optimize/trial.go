package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A trial runs instructions as far as constants decide them, to see what a copy of them would fold to. It changes
// nothing, and no pass relies on its being right.
type trial struct {
	layout *ir.Layout
	values map[*ir.Value]*ir.Value // constants, and addresses at fixed offsets
}

func newTrial(layout *ir.Layout) *trial { return &trial{layout, map[*ir.Value]*ir.Value{}} }

func (t *trial) valueOf(v *ir.Value) *ir.Value {
	if known := t.values[v]; known != nil {
		return known
	}
	return v
}

// substituted returns a copy of v, in no function, with the operands that are known; or nil if none is.
func (t *trial) substituted(v *ir.Value) *ir.Value {
	if !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return t.values[arg] != nil }) {
		return nil
	}
	probe := *v
	probe.Args = make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		probe.Args[i] = t.valueOf(arg)
	}
	return &probe
}

// run reports whether an instruction would cost nothing.
func (t *trial) run(v *ir.Value) (isFree bool) {
	delete(t.values, v)
	probe := t.substituted(v)
	if probe == nil {
		return false
	}
	result := evaluate(t.layout, probe)
	if _, fixed := t.layout.FixedOffset(probe); fixed {
		base, offset := t.layout.Base(probe)
		result = &ir.Value{Op: ir.OpGEP, Type: v.Type, Elem: &byteType, Args: []*ir.Value{base, ir.FromBits(&offsetType, offset)}}
	} else if v.Op == ir.OpPtrToInt {
		result = probe
	}
	if result != nil {
		t.values[v] = result
	}
	return result != nil
}

// The types of the addresses that a trial makes up, which never reach a module.
var (
	byteType   = ir.Type{Kind: ir.KindInt, Bits: 8}
	offsetType = ir.Type{Kind: ir.KindInt, Bits: 64}
)

// taken returns the successor that a block's conditional branch would take, or nil.
func (t *trial) taken(block *ir.Block) *ir.Block {
	if end := t.substituted(block.Terminator()); end != nil {
		return decided(end, block)
	}
	return nil
}
