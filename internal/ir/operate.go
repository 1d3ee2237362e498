package ir

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Operate adds a SPIR-V operation in its canonical form, and returns its result, which is nil if nothing is left of an
// operation without one. Every front end builds through it.
//
// The operands are as many as the grammar asks for; it may change the slice, and does not keep it. Stated is what the
// input says that the data pointers point to, or nil. The fault, if any, has no place yet.
func (b *Builder) Operate(builtin Builtin, result, stated *Type, args ...*Value) (*Value, *fault.Error) {
	row, m := builtin.Operation(), b.Func.Module
	if row == nil {
		return nil, NoOperation(builtin)
	}
	if row.Is.IsBinary() && args[0].Type == result && args[1].Type == result && row.Types.Over.Holds(result) {
		return b.Binary(row.Is, args[0], args[1]), nil
	}
	b.fitOperands(builtin, result, args)
	if problem := m.checkOperation(builtin, result, args); problem != nil {
		return nil, problem
	}
	if builtin.Op.Info().Class == spv.ClassConversion {
		builtin = withoutIdleModifiers(builtin, result, args[0].Type)
	}
	switch {
	case stated == nil && (row.Pointee == PointsAsStated || row.Pointee == PointsToMatrix):
		return nil, fault.New(fault.Unsupported, "%s needs to know what its operand points to", builtin)
	case staysBuiltin(builtin, result, args) && row.Intrinsic == "":
		v := b.NewBuiltin(builtin, result, args...)
		if row.Pointee.IsStated() && stated != nil {
			v.Elem = stated
		}
		return b.AddBuiltin(v), nil
	case row.Intrinsic != "":
		return b.asIntrinsic(builtin.Op, result, args), nil
	case row.Is != OpInvalid:
		return b.asInstruction(row, result, args), nil
	}
	return b.normalize(builtin.Op, result, stated, args), nil
}

// IsStated reports whether the pointee comes from the input, and not from the types of the other operands.
func (p Pointee) IsStated() bool {
	return p == PointsAsStated || p == PointsAsHinted || p == PointsToMatrix || p == PointsToAnything
}

// impliedPointee returns the Elem of a builtin, as far as its types tell it.
func (o *Operation) impliedPointee(types *Types, result *Type, args []*Value) *Type {
	switch o.Pointee {
	case PointsToTheType:
		return o.Types.theType(result, args)
	case PointsToLane:
		return o.Types.theType(result, args).Scalar()
	case PointsToWordLanes:
		return types.Like(o.Types.theType(result, args), types.I32)
	case PointsToWord:
		return types.I32
	case PointsToHalf:
		return types.Half
	case PointsToBytes, PointsAsHinted:
		return types.I8
	}
	return nil
}

// PointeeOf returns what a pointer operand of a builtin must point to, or nil if any type will do.
func (m *Module) PointeeOf(v *Value, position int) *Type {
	switch form := v.Operation().Types.Operand(position); {
	case v.Args[position].Op == OpFunction:
		return nil
	case form == SomeEvents:
		return m.Types.Handle(EventType)
	case form == SomeDeviceEvents:
		return m.Types.Handle(DeviceEventType)
	case form == ABlockLiteral:
		return m.Types.I8
	}
	return v.Elem
}

// staysBuiltin reports whether no instruction of LLVM says the same as an operation on these types.
func staysBuiltin(builtin Builtin, result *Type, args []*Value) bool {
	row := builtin.Operation()
	return row.Is == OpInvalid && !row.Has(Normalized) || builtin.isModified() || isOnTargetTypes(row, result, args)
}

func (b Builtin) isModified() bool {
	return b.Rounding != RoundDefault || b.Saturated || b.Float8 != NoFloat8
}

// isOnTargetTypes reports whether an operation on numbers or pointers is applied to matrices or handles.
func isOnTargetTypes(row *Operation, result *Type, args []*Value) bool {
	if len(args) == 0 || !row.Has(OnMatrices|OnHandles) {
		return false
	}
	holds := func(t *Type) bool {
		return row.Has(OnMatrices) && t.Component() != nil || row.Has(OnHandles) && t.Kind == KindTarget
	}
	switch row {
	case coreOperations[spv.OpCompositeExtract]: // a struct may have a matrix as its member
		return holds(args[0].Type)
	case coreOperations[spv.OpCompositeConstruct], coreOperations[spv.OpCompositeInsert]:
		return holds(result)
	}
	return (holds(result) || holds(args[0].Type)) && (row.Is != OpBitcast || result != args[0].Type)
}

// withoutIdleModifiers drops a rounding or a saturation that cannot change a conversion, as producers write them.
func withoutIdleModifiers(builtin Builtin, to, from *Type) Builtin {
	switch {
	case builtin.Float8 != NoFloat8 || to.Kind == KindTarget:
	case !Numbers.Holds(to), !Numbers.Holds(from), builtin.Op == spv.OpBitcast, to == from && builtin.Operation().Is != OpInvalid:
		builtin = Core(builtin.Op)
	case Floats.Holds(to):
		builtin.Saturated = false
	case !Floats.Holds(from):
		builtin.Rounding = RoundDefault
		builtin.Saturated = builtin.Saturated && builtin.Operation().Is != OpInvalid // OpSatConvertSToU says so itself
	}
	return builtin
}

// fitOperands mends, in place, what producers pass otherwise than SPIR-V asks: a scalar among the vectors of an
// instruction of OpenCL.std, as in fmax(float4, float), and a count of another width.
func (b *Builder) fitOperands(builtin Builtin, result *Type, args []*Value) {
	if result.Component() != nil && len(args) > 0 && (builtin.Op == spv.OpCompositeConstruct || builtin.Op == spv.OpCooperativeMatrixConstructCheckedINTEL) {
		args[len(args)-1] = b.componentIn(args[len(args)-1], result.Component())
	}
	s := builtin.Operation().Types
	widens := builtin.Op == spv.OpExtInst && s.Gives == TheType && result.IsVector()
	for i, arg := range args {
		switch form := s.Operand(i); {
		case form == AWord && arg.Type.IsInt() && arg.Type != b.Types.I32:
			args[i] = b.Resize(arg, b.Types.I32, false)
		case form == ASize && arg.Type.IsInt():
			args[i] = b.Resize(arg, b.Func.Module.SizeType(), false)
		case widens && (form == TheType && arg.Type == result.Elem || form == WordLanes && arg.Type.IsInt()):
			args[i] = b.Compose(b.Types.Like(result, arg.Type), slices.Repeat(args[i:i+1], result.Lanes())...)
		}
	}
}

// componentIn takes what fills a matrix out of SYCL's class around it, which DPC++ may also pass by its address.
func (b *Builder) componentIn(fill *Value, component *Type) *Value {
	if fill.Type.IsPointer() {
		return b.Load(component, fill, 0)
	}
	for fill.Type.Kind == KindStruct && len(fill.Type.Fields) == 1 {
		fill = b.Extract(fill, 0)
	}
	return fill
}

func (b *Builder) asInstruction(row *Operation, result *Type, args []*Value) *Value {
	x := args[0]
	switch {
	case row.Is.IsBinary(): // a shift's amount may have another width
		return b.Binary(row.Is, x, b.Resize(args[1], result, false))
	case row.Is == OpICmp || row.Is == OpFCmp:
		return b.Compare(row.Predicate, x, args[1])
	case row.Is == OpBitcast:
		return b.Reinterpret(x, result)
	case row.Is == OpZExt || row.Is == OpSExt:
		return b.Resize(x, result, row.Is == OpSExt)
	case row.Is == OpFPExt:
		return b.ResizeFloat(x, result)
	case row.Is.IsCast():
		return b.Cast(row.Is, x, result)
	}
	return b.Emit(row.Is, result, args...)
}

func (b *Builder) asIntrinsic(op spv.Op, result *Type, args []*Value) *Value {
	name := coreOperations[op].Intrinsic
	switch op {
	case spv.OpCopyMemorySized:
		return b.copyWithOperands(args[0], args[1], args[2], args[3:])
	case spv.OpLifetimeStart, spv.OpLifetimeStop:
		return b.Intrinsic(name, TypesOf(args[:1]), result, Int(b.Types.I64, cmp.Or(int64(args[1].Imm), -1)), args[0])
	case spv.OpAssumeTrueKHR:
		return b.Intrinsic(name, nil, result, args...)
	}
	return b.Intrinsic(name, []*Type{result}, result, args...)
}

// copyWithOperands takes SPIR-V's memory operands: none, one set for both pointers, or one for each.
func (b *Builder) copyWithOperands(to, from, size *Value, operands []*Value) *Value {
	var aligns [2]uint64
	volatile := false
	for side := 0; side < 2 && len(operands) > 0; side++ {
		mask := spv.MemoryAccess(operands[0].Imm)
		operands, volatile, aligns[1] = operands[1:], volatile || mask&spv.MemoryAccessVolatile != 0, 0
		if mask&spv.MemoryAccessAligned != 0 {
			aligns[side] = operands[0].Imm & -operands[0].Imm
			aligns[1], operands = aligns[side], operands[1:]
		}
		if mask&^(spv.MemoryAccessVolatile|spv.MemoryAccessAligned|spv.MemoryAccessNontemporal) != 0 {
			fault.Refuse("a copy with the memory operands %s has no translation", mask)
		}
	}
	return b.CopyMemory(to, aligns[0], from, aligns[1], size, volatile)
}

// normalize adds an operation that is [Normalized].
func (b *Builder) normalize(op spv.Op, result, pointee *Type, args []*Value) *Value {
	m := b.Func.Module
	switch op {
	case spv.OpNop:
		return nil
	case spv.OpUndef:
		return Undef(result)
	case spv.OpPoisonKHR:
		return Poison(result)
	case spv.OpCopyObject:
		return args[0]
	case spv.OpSNegate:
		return b.Binary(OpSub, Null(result), args[0])
	case spv.OpNot, spv.OpLogicalNot:
		return b.Not(args[0])
	case spv.OpFmaKHR:
		return b.Std(spv.OpenCLStdFma, args...)
	case spv.OpCompositeConstruct:
		if result.IsVector() { // which may be built from shorter ones
			return b.Compose(result, b.Lanes(args...)...)
		}
		return b.Compose(result, args...)
	case spv.OpCompositeExtract:
		member := args[0]
		for _, index := range args[1:] {
			member = b.extractAt(member, index)
		}
		return member
	case spv.OpCompositeInsert:
		return b.insertAt(args[1], args[0], args[2:])
	case spv.OpCopyMemory:
		return b.copyWithOperands(args[0], args[1], FromBits(m.SizeType(), m.Layout.Size(pointee)), args[2:])
	case spv.OpSizeOf:
		return FromBits(result, m.Layout.Size(pointee))
	case spv.OpPtrDiff:
		bytes := b.Binary(OpSub, b.BitsOf(args[0]), b.BitsOf(args[1]))
		return b.Resize(b.Binary(OpSDiv, bytes, FromBits(bytes.Type, max(1, m.Layout.Size(pointee)))), result, true)
	}
	panic(fault.New(fault.Internal, "internal error: nothing normalizes %s; please report it", op))
}

// extractAt is [Builder.Extract] with an index that is a constant already.
func (b *Builder) extractAt(whole, index *Value) *Value {
	if whole.Type.IsVector() && !whole.HasMembers() {
		return b.Emit(OpExtractElement, whole.Type.Elem, whole, index)
	}
	return b.Extract(whole, int(index.Imm))
}

func (b *Builder) insertAt(whole, member *Value, path []*Value) *Value {
	switch len(path) {
	case 0:
		return member
	case 1:
		return b.Insert(whole, member, int(path[0].Imm))
	}
	return b.Insert(whole, b.insertAt(b.extractAt(whole, path[0]), member, path[1:]), int(path[0].Imm))
}

// Derive adds what a [Derived] builtin computes, in other operations.
func (b *Builder) Derive(v *Value) *Value {
	x, y, t := v.Args[0], v.Args[1], v.Type
	switch op := v.Builtin().Op; op {
	case spv.OpVectorTimesScalar:
		return b.Binary(OpFMul, x, b.Widen(y, t)).With(v.Flags & FlagsFast)
	case spv.OpSMod:
		return b.withSignOfDivisor(b.Binary(OpSRem, x, y), y, IntSLT, IntSGT)
	case spv.OpFMod:
		return b.withSignOfDivisor(b.Binary(OpFRem, x, y), y, FloatOLT, FloatOGT)
	case spv.OpIAddCarry:
		sum := b.Binary(OpAdd, x, y)
		return b.Compose(t, sum, b.Resize(b.Compare(IntULT, sum, x), x.Type, false))
	case spv.OpISubBorrow:
		return b.Compose(t, b.Binary(OpSub, x, y), b.Resize(b.Compare(IntULT, x, y), x.Type, false))
	case spv.OpUMulExtended:
		return b.Compose(t, b.Binary(OpMul, x, y), b.Std(spv.OpenCLStdUMulHi, x, y))
	case spv.OpSMulExtended:
		return b.Compose(t, b.Binary(OpMul, x, y), b.Std(spv.OpenCLStdSMulHi, x, y))
	default:
		panic(fault.New(fault.Internal, "internal error: nothing derives %s; please report it", op))
	}
}

func (b *Builder) withSignOfDivisor(remainder, divisor *Value, less, greater Predicate) *Value {
	zero := Null(remainder.Type)
	opposed := b.Select(b.Compare(less, divisor, zero), b.Compare(greater, remainder, zero), b.Compare(less, remainder, zero))
	return b.Select(opposed, b.Add(remainder, divisor), remainder)
}
