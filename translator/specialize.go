package translator

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SpecConstant is a scalar specialization constant and a value for it.
type SpecConstant struct {
	ID   uint32 // its SpecId
	Size int    // in bytes; a boolean has 1
	Bits uint64 // the value
	// Type is i1, i8, i16, i32, i64, f16, f32 or f64. The lists tell it, and what sets a value does not look at it.
	Type string
}

// SpecConstants lists a module's scalar specialization constants, with their defaults.
func SpecConstants(spirv []byte) ([]SpecConstant, error) {
	return attempt(func() []SpecConstant { return declaredConstants(decode(spirv)) })
}

func declaredConstants(module *spirvmodule.Module) (list []SpecConstant) {
	for _, each := range must(reader.SpecConstants(module)) {
		list = append(list, SpecConstant{ID: each.ID, Size: each.Size, Bits: each.Default, Type: each.Type})
	}
	return list
}

// SpecConstants lists the specialization constants that are still open, with their defaults.
func (m *Module) SpecConstants() []SpecConstant { return slices.Clone(m.specConstants) }

// Specialize returns the module with these constants fixed. Of two values with one ID, the later wins.
func (m *Module) Specialize(ctx context.Context, values ...SpecConstant) (*Module, error) {
	return attempt(func() *Module {
		if len(values) == 0 {
			return m
		}
		return m.derive(ctx, checkValues(m.specConstants, values), func(context.Context, *ir.Module) {})
	})
}

// checkValues checks values against a module's constants, and returns their bits by ID.
func checkValues(declared, values []SpecConstant) map[uint32]uint64 {
	byID, bits := map[uint32]SpecConstant{}, map[uint32]uint64{}
	for _, each := range declared {
		byID[each.ID] = each
	}
	for _, value := range values {
		constant, known := byID[value.ID]
		if !known {
			fault.NeedSetting(fault.Option, fault.SpecConstantID, "the module has no specialization constant %d", value.ID)
		}
		if constant.Size != value.Size {
			badOption("specialization constant %d is an %s of %d bytes, but its value has %d", value.ID, constant.Type, constant.Size, value.Size)
		}
		bits[value.ID] = value.Bits
	}
	return bits
}
