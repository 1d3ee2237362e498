package operations

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An example is one use of an operation. An operand that is undef stands for a parameter of its type.
type example struct {
	module  *ir.Module
	builtin ir.Builtin
	result  *ir.Type
	args    []*ir.Value
}

// A search tries operands for an operation until a use of it is sound.
type search struct {
	example
	values  []*ir.Value // what an id may be
	sound   func(example) bool
	scratch *ir.Builder
	steps   int
}

const maxSteps = 50_000

// findExample returns a use of a builtin for which sound holds, with a vector among its types or with none.
func findExample(builtin ir.Builtin, withVector bool, sound func(example) bool) (example, bool) {
	m := ir.NewModule()
	m.TargetSPIR(64)
	s := &search{example: example{module: m, builtin: builtin}, scratch: ir.NewBuilder(m.NewFunction("", m.Types.Func(m.Types.Void, nil, false)))}
	s.sound = func(e example) bool {
		isVector := func(t *ir.Type) bool { return t.IsVector() }
		return slices.ContainsFunc(append(ir.TypesOf(e.args), e.result), isVector) == withVector && s.isWellTyped() && sound(e)
	}
	results := []*ir.Type{m.Types.Void}
	if builtin.Op.Info().HasType {
		results = append(candidateTypes(m.Types), m.Types.Void) // OpExtInst has a type even if it gives nothing
	}
	for _, t := range candidateTypes(m.Types) {
		s.values = append(s.values, ir.Undef(t))
	}
	s.values = append(s.values, &blockInvoke(m).Value, s.scratch.I32(1))
	for _, s.result = range results {
		s.steps = 0
		if s.extend(builtin.Grammar().Operands) {
			return s.example, true
		}
	}
	return example{}, false
}

func candidateTypes(types *ir.Types) []*ir.Type {
	numbers := []*ir.Type{types.I32, types.Float, types.I1, types.I64, types.Int(16), types.Half}
	all := slices.Clone(numbers)
	for _, lanes := range []int{4, 2} {
		for _, number := range numbers {
			all = append(all, types.Vector(number, lanes))
		}
	}
	for _, space := range []ir.Space{ir.SpaceGlobal, ir.SpaceGeneric, ir.SpaceLocal, ir.SpacePrivate, ir.SpaceConstant, ir.SpaceDevice} {
		all = append(all, types.Pointer(space))
	}
	image, sizes := types.Image(ir.Image{Dim: spv.Dim2D}), types.Array(types.I64, 3)
	all = append(all, image, types.SampledImage(image), types.Image(ir.Image{Dim: spv.Dim2D, Access: spv.AccessQualifierWriteOnly}),
		types.Image(ir.Image{Dim: spv.Dim2D, Multisampled: true}), types.Pipe(spv.AccessQualifierReadOnly), types.Pipe(spv.AccessQualifierWriteOnly),
		types.Struct(false, types.I32, types.I32), types.Struct(false, all[len(numbers)], all[len(numbers)]), types.Struct(false, types.I32, sizes, sizes, sizes))
	for _, use := range []spv.CooperativeMatrixUse{spv.CooperativeMatrixUseMatrixAccumulatorKHR, spv.CooperativeMatrixUseMatrixAKHR, spv.CooperativeMatrixUseMatrixBKHR} {
		all = append(all, matrix(types, use))
	}
	for _, name := range []string{ir.SamplerType, ir.EventType, ir.DeviceEventType, ir.QueueType, ir.ReserveIDType, ir.PipeStorageType, ir.NamedBarrierType} {
		all = append(all, types.Handle(name))
	}
	return all
}

func matrix(types *ir.Types, use spv.CooperativeMatrixUse) *ir.Type {
	return types.Target(ir.CooperativeMatrixType, []*ir.Type{types.Float}, []uint32{uint32(spv.ScopeSubgroup), 8, 8, uint32(use)})
}

// blockInvoke adds a function that can be enqueued.
func blockInvoke(m *ir.Module) *ir.Function {
	f := m.AddFunction("invoke", m.Types.Func(m.Types.Void, []*ir.Type{m.Types.Pointer(ir.SpaceGeneric)}, false))
	f.CallConv, f.Linkage = ir.CallSPIRFunc, ir.Internal
	ir.NewBuilder(f).Return()
	return f
}

// extend chooses values for the operands that are left.
func (s *search) extend(left []spv.Operand) bool {
	s.steps++
	if s.steps > maxSteps || len(s.args) > 0 && !s.builtin.Operation().Types.Fits(s.module, s.result, s.args) {
		return false
	}
	if (len(left) == 0 || left[0].Quantifier != spv.QuantifierOne && len(s.args) > 0) && s.sound(s.example) {
		return true
	}
	const mostOperands = 12
	if len(left) == 0 || len(s.args) == mostOperands {
		return false
	}
	operand, rest := left[0], left[1:]
	if operand.Quantifier != spv.QuantifierOne {
		rest = nil // one optional operand is enough for any example
	}
	if operand.Quantifier == spv.QuantifierVariadic && len(s.args) == 0 {
		rest = []spv.Operand{{Kind: operand.Kind, Quantifier: spv.QuantifierOptional}} // two members make a composite
	}
	for _, v := range s.choices(operand.Kind) {
		var parameters []spv.Operand
		if enumerant := operand.Kind.Enumerant(uint32(v.Imm)); enumerant != nil {
			parameters = enumerant.Parameters
		}
		s.args = append(s.args, v)
		if s.extend(slices.Concat(parameters, rest)) {
			return true
		}
		s.args = s.args[:len(s.args)-1]
	}
	return false
}

func (s *search) choices(kind spv.OperandKind) []*ir.Value {
	words := func(numbers ...uint32) (values []*ir.Value) {
		for _, number := range numbers {
			values = append(values, s.scratch.I32(int64(number)))
		}
		return values
	}
	switch form := s.builtin.Operation().Types.Operand(len(s.args)); {
	case kind == spv.KindIdScope:
		return words(uint32(spv.ScopeSubgroup), uint32(spv.ScopeWorkgroup))
	case kind == spv.KindIdMemorySemantics:
		return words(uint32(spv.MemorySemanticsRelaxed))
	case kind.Category() == spv.CategoryLiteral:
		return words(0, 1, 2, 4)
	case kind.Category() != spv.CategoryId:
		var values []uint32
		for _, enumerant := range kind.Enumerants() {
			values = append(values, enumerant.Value)
		}
		return words(values[:min(len(values), 8)]...)
	case form == ir.AWord || form == ir.AConstant: // many of these must be constant
		return words(1, 2)
	case form == ir.AMatrix: // each has a part of its own, so try first those that are not in use
		isUsed := func(v *ir.Value) bool { return v.Type == s.result || slices.Contains(s.args, v) }
		return append(slices.DeleteFunc(slices.Clone(s.values), isUsed), s.values...)
	}
	return s.values
}

func (s *search) isWellTyped() bool {
	defer s.forgetNewFunctions()()
	var problem *fault.Error
	refusal := fault.Catch(func() {
		s.builtin.Operands(s.args)
		_, problem = s.scratch.Operate(s.builtin, s.result, s.pointee(), slices.Clone(s.args)...)
	})
	return refusal == nil && problem == nil
}

// forgetNewFunctions returns a function that removes those which are added from now on.
func (e example) forgetNewFunctions() func() {
	kept := len(e.module.Functions)
	return func() {
		e.module.Functions = e.module.Functions[:kept]
		e.module.Renumber()
	}
}

// pointee returns what the example says that its data pointers point to.
func (e example) pointee() *ir.Type {
	types := e.module.Types
	switch rule := e.builtin.Operation().Pointee; {
	case rule == ir.PointsToMatrix:
		return matrix(types, spv.CooperativeMatrixUseMatrixAKHR)
	case rule.IsStated():
		return types.I32
	}
	return nil
}
