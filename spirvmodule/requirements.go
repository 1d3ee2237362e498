package spirvmodule

import (
	"slices"
	"strings"
)

// Requirements collects what a module uses, and works out the version,
// capabilities and extensions that it must declare. The zero value is empty.
// One value must not be shared between goroutines: fill one in each, then Merge.
//
// It sees one instruction at a time, so the caller adds what depends on the
// types or values of operands: Float16 for arithmetic on halves (the type alone
// gives Float16Buffer), Int64Atomics, the width of a float atomic, and the like.
type Requirements struct {
	ops        [8192 / 64]uint64 // a set of the opcodes below 8192
	features   []feature
	extensions []string
	version    Version
}

// feature is an enumerant, or with kind 0 an index into typeRules.
type feature struct {
	kind  OperandKind
	value uint32
}

// The rules that the specification has and the grammar lacks.
const (
	ruleInt4 = iota
	ruleIntAny
	ruleHalf
	ruleLongVector
	ruleNonSemantic
)

var typeRules = [...]EnumerantInfo{
	ruleInt4:        {Name: "a 4-bit integer", Availability: Availability{Version10, []Capability{CapabilityArbitraryPrecisionIntegersINTEL, CapabilityInt4TypeINTEL}, nil}},
	ruleIntAny:      {Name: "an integer of that width", Availability: Availability{Version10, []Capability{CapabilityArbitraryPrecisionIntegersINTEL}, nil}},
	ruleHalf:        {Name: "half", Availability: Availability{Version10, []Capability{CapabilityFloat16Buffer, CapabilityFloat16}, nil}},
	ruleLongVector:  {Name: "a vector of that length", Availability: Availability{Version10, []Capability{CapabilityLongVectorEXT, CapabilityVectorAnyINTEL}, nil}},
	ruleNonSemantic: {Name: "a non-semantic instruction set", Availability: Availability{Version16, nil, []string{"SPV_KHR_non_semantic_info"}}},
}

// Add records what an instruction uses. It ignores what does not fit the grammar.
func (r *Requirements) Add(in Instruction) {
	op := in.Op()
	info := op.Info()
	if info == nil {
		return
	}
	r.AddOp(op)
	if info.Class == ClassTypeDeclaration {
		r.addType(in)
	}
	switch op {
	case OpExtension:
		name, _ := DecodeString(in[1:])
		r.AddExtension(name)
	case OpExtInstImport:
		if name, _ := DecodeString(in.Operands()); strings.HasPrefix(name, "NonSemantic.") {
			r.addFeature(feature{0, ruleNonSemantic})
		}
	case OpSpecConstantOp:
		if len(in) > 3 {
			r.AddOp(Op(in[3]))
		}
	}
	for i := range info.Operands {
		if c := kindTable[info.Operands[i].Kind].category; c == CategoryValueEnum || c == CategoryBitEnum {
			r.addEnumerants(in)
			return
		}
	}
}

func (r *Requirements) addEnumerants(in Instruction) {
	_ = in.Walk(WalkContext{}, func(kind OperandKind, words []uint32) { r.AddEnumerant(kind, words[0]) })
}

// AddOp records the use of an opcode, without its operands.
func (r *Requirements) AddOp(op Op) {
	if op.Info() != nil {
		r.ops[op/64] |= 1 << (op % 64)
	}
}

// AddEnumerant records the use of a value or a mask. Add does this for literal
// operands, but cannot see a scope or memory semantics, which are ids.
func (r *Requirements) AddEnumerant(kind OperandKind, value uint32) {
	switch kind.Category() {
	case CategoryValueEnum:
		r.addFeature(feature{kind, value})
	case CategoryBitEnum:
		for ; value != 0; value &= value - 1 {
			r.addFeature(feature{kind, value & -value})
		}
	}
}

func (r *Requirements) addType(in Instruction) {
	if len(in) < 3 {
		return
	}
	switch in.Op() {
	case OpTypeInt:
		r.addInt(in[2])
	case OpTypeFloat:
		if len(in) == 3 && in[2] == 16 { // an encoding names its own capability
			r.addFeature(feature{0, ruleHalf})
		} else if in[2] == 64 {
			r.AddCapability(CapabilityFloat64)
		}
	case OpTypeVector:
		if n := in[len(in)-1]; n == 8 || n == 16 {
			r.AddCapability(CapabilityVector16)
		} else if n < 2 || n > 4 {
			r.addFeature(feature{0, ruleLongVector})
		}
	case OpTypeImage:
		r.AddCapability(CapabilityImageBasic)
		if len(in) > 9 && AccessQualifier(in[9]) == AccessQualifierReadWrite {
			r.AddCapability(CapabilityImageReadWrite)
		}
	}
}

func (r *Requirements) addInt(width uint32) {
	switch width {
	case 4:
		r.addFeature(feature{0, ruleInt4})
	case 8:
		r.AddCapability(CapabilityInt8)
	case 16:
		r.AddCapability(CapabilityInt16)
	case 32:
	case 64:
		r.AddCapability(CapabilityInt64)
	default:
		r.addFeature(feature{0, ruleIntAny})
	}
}

func (r *Requirements) addFeature(f feature) {
	if !slices.Contains(r.features, f) && f.info() != nil {
		r.features = append(r.features, f)
	}
}

func (f feature) info() *EnumerantInfo {
	if f.kind == 0 {
		return &typeRules[f.value]
	}
	return f.kind.Enumerant(f.value)
}

// AddCapability records that the module must declare c.
func (r *Requirements) AddCapability(c Capability) { r.addFeature(feature{KindCapability, uint32(c)}) }

// AddExtension records that the module must declare an extension.
func (r *Requirements) AddExtension(name string) {
	if !slices.Contains(r.extensions, name) {
		r.extensions = append(r.extensions, name)
	}
}

// AddVersion records that the module needs at least version v.
func (r *Requirements) AddVersion(v Version) { r.version = max(r.version, v) }

// Merge adds all that other has recorded.
func (r *Requirements) Merge(other *Requirements) {
	for i, set := range &other.ops {
		r.ops[i] |= set
	}
	for _, f := range other.features {
		r.addFeature(f)
	}
	for _, name := range other.extensions {
		r.AddExtension(name)
	}
	r.AddVersion(other.version)
}
