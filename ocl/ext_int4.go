package ocl

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_int4's conversions are calls such as __builtin_spirv_ConvertInt4ToFP16INTEL, whose 4-bit integers may be
// packed in any type of their size. They are ordinary conversions of i4, so they need no extension.

// recognizeInt4 is [recognize] for them.
func recognizeInt4(f *ir.Function) raiser {
	if !strings.Contains(f.Name, float8Prefix+"Convert") || len(f.Params) != 1 {
		return nil
	}
	from, to, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(plainName(f), float8Prefix+"Convert"), "INTEL"), "To")
	if from != "Int4" && to != "Int4" {
		return nil
	}
	return func(b *ir.Builder, call *ir.Value) *ir.Value {
		x := call.CallArgs()[0]
		packed, other := x.Type, call.Type
		if to == "Int4" {
			packed, other = other, packed
		}
		nibbles := b.Types.Like(other, b.Types.Int(4))
		layout, lane := b.Func.Module.Layout, other.Scalar()
		fits := ir.Integers.Holds(packed) && ir.Numbers.Holds(other) && layout.Bits(packed) == layout.Bits(nibbles)
		switch {
		case fits && to == "Int4" && lane.IsFloat():
			return b.Reinterpret(b.Cast(ir.OpFPToSI, x, nibbles), packed)
		case fits && lane.IsFloat():
			return b.Cast(ir.OpSIToFP, b.Reinterpret(x, nibbles), other)
		case fits && to == "Int8":
			return b.Resize(b.Reinterpret(x, nibbles), other, true)
		}
		for format := ir.E4M3; format <= ir.E5M2; format++ {
			if fits && to == float8Names[format] && lane == b.Types.I8 { // a half holds each such integer
				halves := b.Cast(ir.OpSIToFP, b.Reinterpret(x, nibbles), b.Types.Like(other, b.Types.Half))
				return b.Builtin(ir.Builtin{Op: spv.OpFConvert, Float8: format}, other, halves)
			}
		}
		fault.Refuse("%q of type %s is no conversion of SPV_INTEL_int4 between numbers", plainName(f), f.Signature())
		return nil
	}
}
