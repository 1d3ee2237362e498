package spirvmodule

import (
	"slices"
	"strconv"
	"strings"
)

// Op is an opcode.
type Op uint16

// Class is the chapter of the specification that an instruction belongs to.
type Class uint8

// OperandKind says how to read an operand.
type OperandKind uint8

// Category groups the operand kinds.
type Category uint8

// The categories of operand kinds.
const (
	CategoryId        Category = iota + 1 // an id
	CategoryLiteral                       // a number or a string
	CategoryValueEnum                     // one enumerant, then its parameters
	CategoryBitEnum                       // a mask, then the parameters of each bit, lowest first
	CategoryComposite                     // a pair
)

// Quantifier says how often an operand occurs.
type Quantifier uint8

// The quantifiers.
const (
	QuantifierOne Quantifier = iota
	QuantifierOptional
	QuantifierVariadic
)

// Operand describes an operand of an instruction, or a parameter of an enumerant.
type Operand struct {
	Kind       OperandKind
	Quantifier Quantifier
	Name       string // may be empty
}

// Availability says what a module needs in order to use something.
type Availability struct {
	// Version is the first version that has it without an extension, or VersionNone.
	Version Version
	// Capabilities are alternatives: any one enables it. For a capability,
	// they are the capabilities that it implies.
	Capabilities []Capability
	// Extensions are alternatives to each other and to Version.
	Extensions []string
}

// InstructionInfo describes a core or an extended instruction.
type InstructionInfo struct {
	Name               string
	Class              Class
	HasType, HasResult bool
	Operands           []Operand // those after the result type and the result id
	Availability
}

// EnumerantInfo describes a value of an enumeration, or a bit of a mask.
type EnumerantInfo struct {
	Name       string
	Value      uint32
	Parameters []Operand
	Availability
}

// nameIndex is sorted by name.
type nameIndex []namedValue

type namedValue struct {
	name  string
	value uint32
}

func (x nameIndex) find(name string) (uint32, bool) {
	i, ok := slices.BinarySearchFunc(x, name, func(e namedValue, name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return 0, false
	}
	return x[i].value, true
}

type instructionTable struct {
	infos []InstructionInfo
	index []uint16 // by opcode: one more than the place in infos
	names nameIndex
}

func (t *instructionTable) info(n uint32) *InstructionInfo {
	if n >= uint32(len(t.index)) || t.index[n] == 0 {
		return nil
	}
	return &t.infos[t.index[n]-1]
}

func (t *instructionTable) name(n uint32) string {
	if info := t.info(n); info != nil {
		return info.Name
	}
	return strconv.FormatUint(uint64(n), 10)
}

// Info describes the instruction. It is nil for an unknown opcode.
func (op Op) Info() *InstructionInfo { return coreTable.info(uint32(op)) }

// String returns a name such as "OpIAdd".
func (op Op) String() string {
	if info := op.Info(); info != nil {
		return info.Name
	}
	return "opcode " + strconv.Itoa(int(op))
}

// OpByName finds an opcode by a name or an alias such as "OpIAdd".
func OpByName(name string) (Op, bool) {
	n, ok := coreTable.names.find(name)
	return Op(n), ok
}

// OpenCLStdByName finds an instruction of OpenCL.std by a name such as "s_abs".
func OpenCLStdByName(name string) (OpenCLStd, bool) {
	n, ok := openCLStdTable.names.find(name)
	return OpenCLStd(n), ok
}

// The names under which modules import the sets that have a grammar here.
const (
	OpenCLStdSet   = "OpenCL.std"
	OpenCLDebugSet = "OpenCL.DebugInfo.100"
	ShaderDebugSet = "NonSemantic.Shader.DebugInfo.100"
)

// ExtInstInfo describes instruction n of the set imported under the given
// name. It is nil if either is unknown.
func ExtInstInfo(set string, n uint32) *InstructionInfo {
	if t := extInstTable(set); t != nil {
		return t.info(n)
	}
	return nil
}

func extInstTable(set string) *instructionTable {
	switch set {
	case OpenCLStdSet:
		return &openCLStdTable
	case OpenCLDebugSet:
		return &openCLDebugTable
	case ShaderDebugSet:
		return &shaderDebugTable
	}
	return nil
}

type kindInfo struct {
	name       string
	category   Category
	enumerants []EnumerantInfo // sorted by value
	names      nameIndex
}

func (k OperandKind) info() *kindInfo {
	if int(k) >= len(kindTable) {
		k = 0
	}
	return &kindTable[k]
}

// String returns the name in the grammar.
func (k OperandKind) String() string { return k.info().name }

// Category returns the group that the kind belongs to.
func (k OperandKind) Category() Category { return k.info().category }

// Enumerants lists the values of an enumeration in ascending order.
func (k OperandKind) Enumerants() []EnumerantInfo { return k.info().enumerants }

// Enumerant describes a value, or one bit of a mask. It is nil for an unknown one.
func (k OperandKind) Enumerant(value uint32) *EnumerantInfo {
	list := k.info().enumerants
	lo, hi := 0, len(list)
	for lo < hi {
		if mid := (lo + hi) / 2; list[mid].Value < value {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	if lo == len(list) || list[lo].Value != value {
		return nil
	}
	return &list[lo]
}

// EnumerantByName finds a value by its name or an alias in the grammar.
func (k OperandKind) EnumerantByName(name string) (uint32, bool) { return k.info().names.find(name) }

// Format names a value: "CrossWorkgroup", or "Volatile|Aligned" for a mask.
// It writes an unknown value as a number.
func (k OperandKind) Format(value uint32) string {
	if e := k.Enumerant(value); e != nil {
		return e.Name
	}
	if low := value & -value; k.Category() == CategoryBitEnum && low != value {
		return k.Format(low) + "|" + k.Format(value&^low)
	}
	return strconv.FormatUint(uint64(value), 10)
}
