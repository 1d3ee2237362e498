package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds the rules of SPV_KHR_cooperative_matrix. The IR does not keep them, since -r takes what other
// translators write.

// The places of a cooperative matrix's parameters in Ints.
const (
	matrixScope = iota
	matrixRows
	matrixColumns
	matrixUse
)

// jointMatrix stands for Intel's drivers, which take some forms of DPC++ that the Khronos extension lacks.
const jointMatrix = "SPV_INTEL_joint_matrix"

// declareMatrix checks a matrix type that has the right number of parameters, and records what it needs.
func (w *writer) declareMatrix(t *ir.Type) {
	component := t.Component()
	if component == nil {
		return
	}
	if component.IsVector() || !ir.Numbers.Holds(component) {
		fault.Reject("the matrix %s does not hold numbers", t)
	}
	if !t.Is(ir.CooperativeMatrixType) {
		return
	}
	switch scope := spv.Scope(t.Ints[matrixScope]); {
	case scope != spv.ScopeSubgroup && scope != spv.ScopeWorkgroup:
		fault.Reject("the matrix %s has the scope %s, and needs that of a sub-group or a work-group", t, scope)
	case t.Ints[matrixRows] == 0 || t.Ints[matrixColumns] == 0:
		fault.Reject("the matrix %s has no components", t)
	case t.Ints[matrixUse] > uint32(spv.CooperativeMatrixUseMatrixAccumulatorKHR):
		fault.Reject("the matrix %s has an unknown use", t)
	case component.Brain:
		w.needs.AddCapability(spv.CapabilityBFloat16CooperativeMatrixKHR)
	case component.IsInt() && component.Bits == 4:
		w.needs.AddCapability(spv.CapabilityInt4CooperativeMatrixINTEL)
	}
	w.matrices = append(w.matrices, t)
}

// checkMatrices holds the rules on a module that has cooperative matrices.
func (w *writer) checkMatrices() {
	if len(w.matrices) == 0 {
		return
	}
	searched := map[*ir.Type]bool{}
	for _, g := range w.module.Globals {
		if !g.IsPerThread() && holdsMatrix(g.Elem, searched) {
			fault.Refuse("the variable %q holds a cooperative matrix, which only a function's variable can", g.Name)
		}
	}
	if !slices.ContainsFunc(w.matrices, func(t *ir.Type) bool { return spv.Scope(t.Ints[matrixScope]) == spv.ScopeWorkgroup }) {
		return
	}
	isFixedSize := func(mode ir.Mode) bool { return mode.Mode == spv.ExecutionModeLocalSize && mode.Open == nil }
	for _, f := range w.module.Functions {
		if isEntryPoint(f) && !slices.ContainsFunc(f.Kernel.Modes, isFixedSize) {
			fault.Refuse("the module has a cooperative matrix of a work-group, so the kernel %q needs a constant reqd_work_group_size", f.Name)
		}
	}
}

// holdsMatrix passes over the types that have been searched, which held none.
func holdsMatrix(t *ir.Type, searched map[*ir.Type]bool) bool {
	t = elementOf(t)
	if t.Kind != ir.KindStruct || searched[t] {
		return t.Is(ir.CooperativeMatrixType)
	}
	searched[t] = true
	return slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return holdsMatrix(field, searched) })
}

// matrixRule returns what an operation on matrices needs and lacks, or "".
func (e *encoder) matrixRule(v *ir.Value, op spv.Op, args []*ir.Value) string {
	switch op {
	case spv.OpCooperativeMatrixLoadKHR:
		return e.matrixAccessRule(v.Type, args[1])
	case spv.OpCooperativeMatrixStoreKHR:
		return e.matrixAccessRule(args[1].Type, args[2])
	case spv.OpCooperativeMatrixMulAddKHR:
		return matrixProductRule(args[0].Type, args[1].Type, args[2].Type, v.Type)
	case spv.OpVectorExtractDynamic, spv.OpVectorInsertDynamic:
		e.w.target.Require(op.String()+" on a matrix", jointMatrix)
		e.needs.AddExtension(jointMatrix)
		return ""
	}
	if op != spv.OpBitcast && !v.Operation().Has(ir.Lanewise) || v.Type.Component() == nil {
		return ""
	}
	hasOtherShape := func(arg *ir.Value) bool {
		return arg.Type.Component() != nil && (arg.Type.Name != v.Type.Name || !slices.Equal(arg.Type.Ints, v.Type.Ints))
	}
	switch from := args[0].Type; {
	case slices.ContainsFunc(args, hasOtherShape):
		return "matrices of one scope, size and use"
	case op == spv.OpBitcast && from.Component().Bits != v.Type.Component().Bits:
		return "components of one width"
	case from == v.Type && (op == spv.OpFConvert || op == spv.OpSConvert || op == spv.OpUConvert):
		return "components of two widths"
	}
	return ""
}

func (e *encoder) matrixAccessRule(matrix *ir.Type, layout *ir.Value) string {
	switch {
	case !matrix.Is(ir.CooperativeMatrixType):
		return "a cooperative matrix"
	case layout.IsInt(uint64(spv.CooperativeMatrixLayoutRowBlockedInterleavedARM)), layout.IsInt(uint64(spv.CooperativeMatrixLayoutColumnBlockedInterleavedARM)):
		return "a layout that is not one of Arm's"
	case layout.Op != ir.OpConstInt && !e.w.target.Allows(jointMatrix): // DPC++ computes it unless it optimizes
		return "a constant layout"
	}
	return ""
}

func matrixProductRule(matrices ...*ir.Type) string {
	const accumulator = spv.CooperativeMatrixUseMatrixAccumulatorKHR
	for i, use := range [...]spv.CooperativeMatrixUse{spv.CooperativeMatrixUseMatrixAKHR, spv.CooperativeMatrixUseMatrixBKHR, accumulator, accumulator} {
		switch t := matrices[i]; {
		case !t.Is(ir.CooperativeMatrixType) || len(t.Ints) <= matrixUse:
			return "cooperative matrices"
		case t.Ints[matrixUse] != uint32(use):
			return "matrices for use as A, as B and as the accumulator"
		case t.Ints[matrixScope] != matrices[0].Ints[matrixScope]:
			return "matrices of one scope"
		}
	}
	return ""
}

// widenMatrixLength writes a length that is asked for in another width than SPIR-V's 32 bits, and reports whether it did.
func (e *encoder) widenMatrixLength(v *ir.Value) bool {
	if !v.Args[0].Type.Is(ir.CooperativeMatrixType) {
		fault.Reject("%s needs a cooperative matrix", v.Builtin())
	}
	if v.Type.Bits == 32 || e.w.target.Allows(jointMatrix) { // Intel's reader takes the length for a size_t, and fails on a conversion
		return false
	}
	length := e.temporary(spv.OpCooperativeMatrixLengthKHR, e.w.module.Types.I32, e.typeID(v.Args[0].Type))
	e.result(spv.OpUConvert, v).id(length).end()
	return true
}
