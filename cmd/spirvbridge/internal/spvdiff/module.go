// Package spvdiff tells whether two SPIR-V modules mean the same. It judges the translator, and so reads modules by itself.
package spvdiff

import (
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// An index finds the parts of a SPIR-V module.
type index struct {
	kernels     []kernel
	definitions map[uint32]spv.Instruction
	annotations map[uint32][]spv.Instruction // decorations and execution modes, by target
	ir          *ir.Module                   // for its types and their layout alone
	types       map[uint32]*ir.Type
	layouts     *cltype.Layouts
	globals     []spv.Instruction // all that is outside functions
	functions   []*function
}

type kernel struct {
	name     string
	function *function
}

type function struct {
	id   uint32
	body []spv.Instruction // from OpFunction to OpFunctionEnd
}

func (f *function) parameters() []spv.Instruction {
	return slices.DeleteFunc(slices.Clone(f.body), func(in spv.Instruction) bool { return in.Op() != spv.OpFunctionParameter })
}

// read indexes a binary module. It checks each instruction against the grammar, and no more.
func read(data []byte) (*index, error) {
	decoded, err := spv.Decode(data)
	if err != nil {
		return nil, err
	}
	m := &index{
		definitions: map[uint32]spv.Instruction{}, annotations: map[uint32][]spv.Instruction{},
		ir: ir.NewModule(), types: map[uint32]*ir.Type{},
	}
	m.layouts = cltype.NewLayouts(m.ir.Layout)
	var current *function
	for offset, in := range decoded.Instructions() {
		if err := m.walk(in, func(spv.OperandKind, []uint32) {}); err != nil {
			return nil, &spv.Error{Offset: offset, Message: err.Error()}
		}
		if id := in.ResultID(); m.definitions[id] != nil {
			return nil, &spv.Error{Offset: offset, Message: fmt.Sprintf("%%%d is defined twice", id)}
		} else if id != 0 {
			m.definitions[id] = in
		}
		if in.Op() == spv.OpFunction {
			current = &function{id: in.ResultID()}
			m.functions = append(m.functions, current)
		}
		if current == nil {
			m.addGlobal(in)
			continue
		}
		current.body = append(current.body, in)
		if in.Op() == spv.OpFunctionEnd {
			current = nil
		}
	}
	return m, m.readKernels()
}

func (m *index) addGlobal(in spv.Instruction) {
	m.globals = append(m.globals, in)
	switch in.Op() {
	case spv.OpMemoryModel:
		if spv.AddressingModel(in[1]) == spv.AddressingModelPhysical32 {
			m.ir.Layout.PointerBits = 32
		}
	case spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString, spv.OpExecutionMode, spv.OpExecutionModeId:
		m.annotations[in[1]] = append(m.annotations[in[1]], in)
	case spv.OpGroupDecorate:
		// A group has a few decorations. The bound keeps groups that name each other from multiplying.
		group := m.annotations[in[1]]
		for _, target := range in[2:] {
			m.annotations[target] = append(m.annotations[target], group[:min(len(group), 32)]...)
		}
	default:
		if in.Op().Info().Class == spv.ClassTypeDeclaration {
			m.addType(in)
		}
	}
}

func (m *index) readKernels() error {
	functions := map[uint32]*function{}
	for _, f := range m.functions {
		functions[f.id] = f
	}
	for _, in := range m.globals {
		if in.Op() != spv.OpEntryPoint || spv.ExecutionModel(in[1]) != spv.ExecutionModelKernel {
			continue
		}
		k := kernel{text(in[3:]), functions[in[2]]}
		if k.function == nil {
			return fmt.Errorf("the entry point %q is not a function", k.name)
		}
		m.kernels = append(m.kernels, k)
	}
	return nil
}

func text(words []uint32) string {
	s, _ := spv.DecodeString(words)
	return s
}

// walk visits an instruction's operands, with the context that the module gives.
func (m *index) walk(in spv.Instruction, visit func(spv.OperandKind, []uint32)) error {
	var context spv.WalkContext
	if in.Op() == spv.OpSwitch && len(in) > 1 {
		context.SelectorBits = 8 * m.typeOf(in[1]).Size
	}
	context.ExtInstSet = m.extInstSet(in)
	return in.Walk(context, visit)
}

// extInstSet names the set of an extended instruction, and is empty for any other.
func (m *index) extInstSet(in spv.Instruction) string {
	if op := in.Op(); op != spv.OpExtInst && op != spv.OpExtInstWithForwardRefsKHR || len(in) < 5 {
		return ""
	}
	if set := m.definedBy(in[3], spv.OpExtInstImport); set != nil {
		return text(set[2:])
	}
	return ""
}

// definedBy returns the definition of an id if it has that opcode, or else nil.
func (m *index) definedBy(id uint32, op spv.Op) spv.Instruction {
	if in := m.definitions[id]; in != nil && in.Op() == op {
		return in
	}
	return nil
}

// typeID returns the id of a value's type, or 0.
func (m *index) typeID(value uint32) uint32 {
	if in := m.definitions[value]; in != nil {
		return in.TypeID()
	}
	return 0
}

func (m *index) typeOf(value uint32) *cltype.Type { return m.layout(m.typeID(value)) }

// decoration returns the parameters of a decoration, and whether the id has it.
func (m *index) decoration(id uint32, wanted spv.Decoration) ([]uint32, bool) {
	for _, in := range m.annotations[id] {
		if in.Op() == spv.OpDecorate && spv.Decoration(in[2]) == wanted {
			return in[3:], true
		}
	}
	return nil, false
}

// linkName is the name under which an id is imported or exported, if it is.
func (m *index) linkName(id uint32) string {
	words, _ := m.decoration(id, spv.DecorationLinkageAttributes)
	return text(words)
}

// integer returns the value of an integer constant, sign-extended.
func (m *index) integer(id uint32) (int64, bool) {
	t := m.typeOf(id)
	if t.Kind != cltype.KindScalar || t.Scalar.IsFloat() {
		return 0, false
	}
	if in := m.definedBy(id, spv.OpConstant); in != nil {
		return t.Scalar.ToInt(literalBits(in[3:])), true
	}
	return 0, m.definedBy(id, spv.OpConstantNull) != nil
}

func literalBits(words []uint32) uint64 {
	if len(words) > 1 {
		return uint64(words[1])<<32 | uint64(words[0])
	}
	return uint64(words[0])
}
