package translator

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/specialize"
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

func declaredConstants(module *spirvmodule.Module) []SpecConstant {
	return describeConstants(must(reader.SpecConstants(module)))
}

func describeConstants(constants []ir.SpecConstant) (list []SpecConstant) {
	for _, each := range constants {
		id, initial := each.Value.AsSpecConstant()
		t, class := initial.Type, "i"
		if t.Brain {
			class = "bf"
		} else if t.IsFloat() {
			class = "f"
		}
		list = append(list, SpecConstant{ID: id, Size: int(t.Bits+7) / 8, Bits: initial.Imm, Type: class + strconv.Itoa(int(t.Bits))})
	}
	return list
}

// SpecConstants lists the specialization constants that are still open, with their defaults.
func (m *Module) SpecConstants() []SpecConstant { return slices.Clone(m.specConstants) }

// Specialize returns the module with these constants fixed, and the others still open. What depends on the values is folded,
// and the code that they switch off is gone. Of two values with one ID, the later wins.
func (m *Module) Specialize(ctx context.Context, values ...SpecConstant) (*Module, error) {
	return attempt(func() *Module {
		if len(values) == 0 {
			return m
		}
		fixed := specialize.Values{Bits: checkValues(m.specConstants, values)}
		return m.derive(ctx, func(ctx context.Context, how reading) *ir.Module {
			bits := maps.Clone(fixed.Bits)
			maps.Copy(bits, how.SpecConstants)
			how.SpecConstants = bits
			own := m.take(ctx, how)
			fix(ctx, own, fixed)
			return cutDown(ctx, own, link.Indispensable(own))
		})
	})
}

func fix(ctx context.Context, m *ir.Module, values specialize.Values) {
	fault.Check(passes.Pipeline{{Name: "specialize", Run: passes.With(specialize.Run, values)}}.Run(ctx, m, ir.Canonical()))
}

// closed returns canonical IR in which all constants have their defaults. The caller may change it.
func (m *Module) closed(ctx context.Context, how reading) *ir.Module {
	own := m.take(ctx, how)
	if len(own.SpecConstants) > 0 {
		fix(ctx, own, specialize.Values{Defaults: true})
	}
	return own
}

// forDevice returns canonical IR for a target that has no specialization constants. The caller may change it.
func (m *Module) forDevice(ctx context.Context) *ir.Module { return m.closed(ctx, reading{}) }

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
