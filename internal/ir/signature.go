package ir

import "slices"

// A Signature gives the types of an operation or of an intrinsic. Several of them may depend on one, "the type", which is
// that of the first [TheType], [TheScalar] or [TheVector].
type Signature struct {
	Over  Class // what the lanes of the type may be
	Gives Form
	Takes []Form // operands beyond these are free
}

type takes = []Form

// A Class is a set of scalar types.
type Class uint8

// The classes.
const (
	Anything Class = iota
	Floats
	Integers // but not i1
	Booleans
	Bits    // integers or i1
	Numbers // integers or floats
	Pointers
	BitsOrFloats
	BitsOrPointers
)

// Holds reports whether t, or each of its lanes, is of the class.
func (c Class) Holds(t *Type) bool {
	switch t = t.Scalar(); c {
	case Floats:
		return t.IsFloat()
	case Integers:
		return t.IsInt() && !t.IsBool()
	case Booleans:
		return t.IsBool()
	case Bits:
		return t.IsInt()
	case Numbers:
		return t.IsFloat() || t.IsInt() && !t.IsBool()
	case Pointers:
		return t.IsPointer()
	case BitsOrFloats:
		return t.IsInt() || t.IsFloat()
	case BitsOrPointers:
		return t.IsInt() || t.IsPointer()
	}
	return true
}

// A Form is what one operand or result may be.
type Form uint8

// The forms.
const (
	AnyValue Form = iota
	Nothing       // void

	TheType
	TheScalar // the type, which is no vector
	TheVector // the type, which is one
	ALane     // one lane of it
	APair     // a struct of two of it

	// These have as many lanes as the type.
	BoolLanes
	FloatLanes
	IntLanes
	BitLanes       // integers or i1
	WordLanes      // i32
	SameWidthLanes // integers as wide as the type's lanes
	PointerLanes
	ACondition // BoolLanes, or one i1 for all

	ABool
	AnInteger
	AnIndex   // an integer or an i1
	AConstant // of those
	AWord     // i32
	ASize     // size_t
	ABallot   // <4 x i32>
	SomeNumbers
	SomeIntegers
	AFunction
	AMetadata

	// These point to data, whose type the row's [Pointee] gives.
	APointer
	AWritable // not to constant memory
	AGeneric

	// These point to something fixed.
	SomeEvents
	SomeDeviceEvents
	ABlockLiteral // bytes

	AnImage
	ASampledImage
	ASampler
	AnEvent
	ADeviceEvent
	AQueue
	APipe
	AReserveID
	APipeStorage
	ANamedBarrier
	AMatrix
)

// handleOfForm names the target type of each form that is a handle.
var handleOfForm = [...]string{
	AnImage: ImageType, ASampledImage: SampledImageType, ASampler: SamplerType, AnEvent: EventType, ADeviceEvent: DeviceEventType,
	AQueue: QueueType, APipe: PipeType, AReserveID: ReserveIDType, APipeStorage: PipeStorageType, ANamedBarrier: NamedBarrierType,
	AMatrix: CooperativeMatrixType,
}

// Handle returns the name of the target type that f stands for, or "".
func (f Form) Handle() string { return handleOfForm[f] }

func (f Form) isTheType() bool { return f == TheType || f == TheScalar || f == TheVector }

// Operand returns the form of an operand.
func (s *Signature) Operand(position int) Form {
	if position < len(s.Takes) {
		return s.Takes[position]
	}
	return AnyValue
}

// IsBoolean reports whether a value of form f is an i1, or a vector of them, whatever the type.
func (s *Signature) IsBoolean(f Form) bool {
	return f == ABool || f == BoolLanes || f == ACondition || f.isTheType() && s.Over == Booleans
}

// theType returns nil if no form has it.
func (s *Signature) theType(result *Type, args []*Value) *Type {
	if s.Gives.isTheType() {
		return result
	}
	if at := slices.IndexFunc(s.Takes, Form.isTheType); at >= 0 && at < len(args) {
		return args[at].Type
	}
	return nil
}

// Fits reports whether a result and operands have the types that s asks for. It does not count the operands.
func (s *Signature) Fits(m *Module, result *Type, args []*Value) bool {
	t := s.theType(result, args)
	if t != nil && !s.Over.Holds(t) || !s.Gives.fitsType(m, result, t) {
		return false
	}
	for i, arg := range args[:min(len(args), len(s.Takes))] {
		if !s.Takes[i].fits(m, arg, t) {
			return false
		}
	}
	return true
}

// fits reports whether v has form f, where t is the signature's type.
func (f Form) fits(m *Module, v *Value, t *Type) bool {
	switch f {
	case TheType:
		return v.Type == t
	case AConstant:
		return v.Op == OpConstInt
	case AFunction:
		return v.Op == OpFunction
	case AMetadata:
		return v.Op == OpMetadata
	case APointer, AWritable, AGeneric, SomeEvents, SomeDeviceEvents, ABlockLiteral:
		return v.Op != OpFunction && f.fitsType(m, v.Type, t)
	}
	return f.fitsType(m, v.Type, t)
}

func (f Form) fitsType(m *Module, own, t *Type) bool {
	switch f {
	case AnyValue:
		return true
	case Nothing:
		return own.IsVoid()
	case TheType, TheScalar, TheVector:
		return own == t && (f == TheType || own.IsVector() == (f == TheVector))
	case ALane:
		return own == t.Scalar()
	case APair:
		return own.Kind == KindStruct && slices.Equal(own.Fields, []*Type{t, t})
	case BoolLanes:
		return sameLanes(own, t) && Booleans.Holds(own)
	case FloatLanes:
		return sameLanes(own, t) && Floats.Holds(own)
	case IntLanes:
		return sameLanes(own, t) && Integers.Holds(own)
	case BitLanes:
		return sameLanes(own, t) && Bits.Holds(own)
	case WordLanes:
		return sameLanes(own, t) && own.Scalar() == m.Types.I32
	case SameWidthLanes:
		return sameLanes(own, t) && Bits.Holds(own) && own.Scalar().Bits == t.Scalar().Bits
	case PointerLanes:
		return sameLanes(own, t) && Pointers.Holds(own)
	case ACondition:
		return own.IsBool() || BoolLanes.fitsType(m, own, t)
	case ABool:
		return own.IsBool()
	case AnInteger:
		return own.IsInt() && !own.IsBool()
	case AnIndex:
		return own.IsInt()
	case AWord:
		return own == m.Types.I32
	case ASize:
		return own == m.SizeType()
	case ABallot:
		return own.Lanes() == 4 && own.Elem == m.Types.I32
	case SomeNumbers:
		return Numbers.Holds(own)
	case SomeIntegers:
		return Integers.Holds(own)
	case APointer, SomeEvents, SomeDeviceEvents, ABlockLiteral:
		return own.IsPointer()
	case AWritable:
		return own.IsPointer() && own.Space != SpaceConstant && own.Space != SpaceInput
	case AGeneric:
		return own.IsPointer() && own.Space == SpaceGeneric
	case AMatrix:
		return own.Component() != nil
	}
	return own.Is(f.Handle())
}
