package ir

import "github.com/spirvbridge/spirvbridge/spirvmodule"

// Builtin says what an [OpBuiltin] instruction does: a SPIR-V operation and its modifiers.
//
// The instruction's Args are the SPIR-V operands that follow the result id (for OpenCL.std, those that follow the
// instruction number), in order, with SPIR-V's types and enumerant values. A literal, enumerant or mask is an i32
// constant: the grammar tells it from an id. Scopes and memory semantics are i32 values that need not be constant. Tests
// give and take i1 or vectors of it. A struct result is returned as a value, and an operation with no result has type
// void. A function operand (Invoke) is the function itself.
//
// The instruction's Elem is the type to which its data pointers point (the atomic's cell, vload's elements, an async
// copy's buffers, fract's whole part), or nil if any will do. A pointer to handles or to an ndrange is no data pointer.
//
// Beyond SPIR-V's function-level instructions there are three kinds:
//
//   - Op is OpLoad: a read of the built-in Variable. For one with three dimensions, Args is one i32 that is at most 2,
//     and the result is that component. For any other there are no Args, and the result is the whole variable.
//   - Op is OpConstantSampler, OpSpecConstantComposite or OpConstantPipeStorage, with those instructions' operands.
//   - Op is OpSpecConstant, for booleans too. Args are the SpecId, an i32, and the default value. This one and
//     OpSpecConstantComposite may be constant expressions too.
//
// A conversion is a builtin (OpConvertFToS, OpSConvert, OpSatConvertSToU and so on) only if it rounds or saturates, or
// LLVM has no cast for it. Image reads and writes keep SignExtend and ZeroExtend in their mask whatever the version.
type Builtin struct {
	Op        spirvmodule.Op
	Std       spirvmodule.OpenCLStd // when Op is OpExtInst
	Variable  spirvmodule.BuiltIn   // when Op is OpLoad
	Rounding  Rounding
	Saturated bool
	// Float8 says that the i8 operand or result of a conversion holds a floating-point number of this format. Such a
	// result that is Saturated is clamped to the largest normal number.
	Float8 Float8
}

// Float8 is a format of SPV_EXT_float8. LLVM has no such types.
type Float8 uint8

// The formats.
const (
	NoFloat8 Float8 = iota
	E4M3
	E5M2
)

// Encoding returns SPIR-V's name for a format.
func (f Float8) Encoding() spirvmodule.FPEncoding {
	if f == E4M3 {
		return spirvmodule.FPEncodingFloat8E4M3EXT
	}
	return spirvmodule.FPEncodingFloat8E5M2EXT
}

// Rounding is the rounding mode of a conversion.
type Rounding uint8

// The rounding modes.
const (
	RoundDefault Rounding = iota
	RoundToEven
	RoundToZero
	RoundUp
	RoundDown
)

// Mode returns SPIR-V's name for a rounding other than the default.
func (r Rounding) Mode() spirvmodule.FPRoundingMode { return spirvmodule.FPRoundingMode(r - 1) }

// RoundingOf is the inverse of [Rounding.Mode].
func RoundingOf(mode spirvmodule.FPRoundingMode) Rounding { return Rounding(mode + 1) }

// Core returns the builtin for an instruction of SPIR-V itself.
func Core(op spirvmodule.Op) Builtin { return Builtin{Op: op} }

// Std returns the builtin for an instruction of OpenCL.std.
func Std(std spirvmodule.OpenCLStd) Builtin { return Builtin{Op: spirvmodule.OpExtInst, Std: std} }

// Variable returns the builtin that reads a built-in variable.
func Variable(variable spirvmodule.BuiltIn) Builtin {
	return Builtin{Op: spirvmodule.OpLoad, Variable: variable}
}

// IsStd reports whether b is this instruction of OpenCL.std.
func (b Builtin) IsStd(std spirvmodule.OpenCLStd) bool {
	return b.Op == spirvmodule.OpExtInst && b.Std == std
}

// String names the operation as SPIR-V does.
func (b Builtin) String() string {
	switch b.Op {
	case spirvmodule.OpExtInst:
		return "OpenCL.std " + b.Std.String()
	case spirvmodule.OpLoad:
		return "BuiltIn " + b.Variable.String()
	}
	return b.Op.String()
}

// DeclaredVariable is a built-in variable and its whole type.
type DeclaredVariable struct {
	Variable spirvmodule.BuiltIn
	Type     *Type
}

// HasDimensions reports whether a built-in variable is a vector of three size_t.
func HasDimensions(variable spirvmodule.BuiltIn) bool {
	switch variable {
	case spirvmodule.BuiltInNumWorkgroups, spirvmodule.BuiltInWorkgroupSize, spirvmodule.BuiltInWorkgroupId,
		spirvmodule.BuiltInLocalInvocationId, spirvmodule.BuiltInGlobalInvocationId, spirvmodule.BuiltInGlobalSize,
		spirvmodule.BuiltInEnqueuedWorkgroupSize, spirvmodule.BuiltInGlobalOffset:
		return true
	}
	return false
}

// VariableType returns the type that OpenCL gives a built-in variable or each of its dimensions; for any other, declared.
func (m *Module) VariableType(variable spirvmodule.BuiltIn, declared *Type) *Type {
	switch {
	case HasDimensions(variable), variable == spirvmodule.BuiltInGlobalLinearId, variable == spirvmodule.BuiltInLocalInvocationIndex:
		return m.SizeType()
	case variable == spirvmodule.BuiltInWorkDim, variable == spirvmodule.BuiltInSubgroupSize, variable == spirvmodule.BuiltInSubgroupMaxSize, variable == spirvmodule.BuiltInNumSubgroups,
		variable == spirvmodule.BuiltInNumEnqueuedSubgroups, variable == spirvmodule.BuiltInSubgroupId, variable == spirvmodule.BuiltInSubgroupLocalInvocationId:
		return m.Types.I32
	case IsSubgroupMask(variable):
		return m.Types.Vector(m.Types.I32, 4)
	}
	return declared
}

// IsSubgroupMask reports whether a built-in variable has a bit for each lane of the sub-group.
func IsSubgroupMask(variable spirvmodule.BuiltIn) bool {
	switch variable {
	case spirvmodule.BuiltInSubgroupEqMask, spirvmodule.BuiltInSubgroupGeMask, spirvmodule.BuiltInSubgroupGtMask,
		spirvmodule.BuiltInSubgroupLeMask, spirvmodule.BuiltInSubgroupLtMask:
		return true
	}
	return false
}

// Builtin returns what an [OpBuiltin] does, and the zero Builtin for any other value.
func (v *Value) Builtin() Builtin {
	if v.Op != OpBuiltin {
		return Builtin{}
	}
	return Builtin{Op: spirvmodule.Op(v.Imm & 0xffff), Std: spirvmodule.OpenCLStd(v.Imm >> 16 & 0xffff),
		Variable: spirvmodule.BuiltIn(v.Imm >> 32 & 0xffff), Rounding: Rounding(v.Imm >> 48), Saturated: v.Imm>>56&1 != 0,
		Float8: Float8(v.Imm >> 57)}
}

// SetBuiltin sets what [Value.Builtin] returns, and returns v.
func (v *Value) SetBuiltin(b Builtin) *Value {
	v.Imm = uint64(b.Op) | uint64(b.Std)<<16 | uint64(b.Variable)<<32 | uint64(b.Rounding)<<48 | boolBit(b.Saturated)<<56 |
		uint64(b.Float8)<<57
	return v
}
