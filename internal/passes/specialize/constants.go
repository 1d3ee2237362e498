package specialize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Values says which constants to fix.
type Values struct {
	// Bits has a value for some, by SpecId.
	Bits map[uint32]uint64
	// Defaults fixes all the others too.
	Defaults bool
}

// Of returns the number that replaces a constant with this id and default, or nil if it stays open.
func (values Values) Of(id uint32, initial *ir.Value) *ir.Value {
	bits, given := values.Bits[id]
	switch {
	case !given && values.Defaults:
		return initial
	case !given:
		return nil
	case initial.Type.IsBool():
		bits = min(bits, 1)
	}
	return ir.FromBits(initial.Type, bits)
}

// Constants returns a map that fixes constants, and folds the expressions that are made of them.
func (values Values) Constants() *ir.ConstantMap { return &ir.ConstantMap{Replace: values.replace} }

// replace takes a constant or an instruction whose operands are done, and returns v itself if nothing comes of it.
func (values Values) replace(v *ir.Value) *ir.Value {
	if id, initial := v.AsSpecConstant(); initial != nil {
		if fixed := values.Of(id, initial); fixed != nil {
			return fixed
		}
		return v
	}
	switch {
	case v.Builtin().Op == spv.OpSpecConstantComposite && !slices.ContainsFunc(v.Args, isUnknown):
		return ir.Aggregate(v.Type, slices.Clone(v.Args)...)
	case v.Has(ir.FlagConstant|ir.FlagSpecialized) && !slices.ContainsFunc(v.Args, isUnknown):
		return ir.Fold(withoutUndef(v))
	case v.Has(ir.FlagConstant):
		return ir.Fold(v)
	}
	return v
}

// isUnknown reports whether a value is computed, or still open.
func isUnknown(v *ir.Value) bool {
	return !v.IsConstant() || v.Op == ir.OpBuiltin || v.Has(ir.FlagSpecialized)
}

// withoutUndef chooses zero for the operands that an overflow or a division by zero left undefined, so that the expression
// folds to a number. LLVM has no constant for most operations.
func withoutUndef(v *ir.Value) *ir.Value {
	if v.Op == ir.OpShuffle || v.Op == ir.OpInsertElement || v.Op == ir.OpInsertValue {
		return v
	}
	defined := new(*v)
	defined.Args = slices.Clone(v.Args)
	for i, arg := range v.Args {
		switch {
		case arg.IsUndef():
			defined.Args[i] = ir.Null(arg.Type)
		case arg.Op == ir.OpConstAggregate && arg.Type.IsVector():
			defined.Args[i] = withoutUndef(arg)
		}
	}
	return defined
}
