package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *encoder) builtin(v *ir.Value) {
	b := v.Builtin()
	switch b.Op {
	case spv.OpLoad:
		e.readVariable(v, b.Variable)
		return
	case spv.OpAccessChain:
		if v.Type.Elem == nil {
			e.untypedAccessChain(v)
			return
		}
	case spv.OpCooperativeMatrixLengthKHR:
		if e.widenMatrixLength(v) {
			return
		}
	case spv.OpSpecConstantComposite: // some member is computed
		b.Op = spv.OpCompositeConstruct
	}
	if b.Float8 != ir.NoFloat8 {
		e.convertFloat8(v, b)
		return
	} else if b.IsStd(spv.OpenCLStdFma) && e.w.target.Allows("SPV_KHR_fma") {
		b = ir.Core(spv.OpFmaKHR)
	}
	args := e.fitImageOperands(b.Op, v.Args)
	args = fitMemoryAccess(b.Op, fitScope(b.Op, fitSemantics(b.Op, args)))
	e.byGrammar(v, b, args)
	e.checkBuiltin(v, b, args)
	e.operandNeeds(v, b, args)
	if b.Saturated {
		e.decorate(e.value(v), spv.DecorationSaturatedConversion)
	}
	if b.Rounding != ir.RoundDefault {
		e.decorate(e.value(v), spv.DecorationFPRoundingMode, uint32(b.Rounding.Mode()))
	}
}

// byGrammar writes any builtin. The grammar tells which of its operands are ids, and which literals.
func (e *encoder) byGrammar(v *ir.Value, b ir.Builtin, args []*ir.Value) {
	info := b.Op.Info()
	if !info.HasResult && !v.Type.IsVoid() || info.HasResult && !info.HasType {
		fault.Reject("%s does not give a %s", b, v.Type)
	}
	typed := e.typedOperands(v)
	e.body.begin(b.Op)
	if info.HasResult {
		e.body.id(e.typeID(v.Type)).id(e.value(v))
	}
	if b.Op == spv.OpExtInst {
		if e.std == 0 {
			e.std = e.later(func() ref { return e.w.set(spv.OpenCLStdSet) })
		}
		e.body.id(e.use(e.std)).literal(uint32(b.Std))
	}
	first := len(e.body.words) - e.body.start
	for _, arg := range args {
		e.body.literal(uint32(arg.Imm))
	}
	in, position := e.body.end(), 0
	err := in.Walk(spv.WalkContext{ExtInstSet: spv.OpenCLStdSet}, func(kind spv.OperandKind, _ []uint32) {
		if position++; position < first {
			return
		}
		switch arg := args[position-first]; {
		case position-first < len(typed) && typed[position-first] != 0:
			e.body.patch(position, typed[position-first])
		case kind.Category() == spv.CategoryId:
			e.body.patch(position, e.builtinOperand(b.Op, kind, arg))
		case arg.Op != ir.OpConstInt || kind == spv.KindLiteralString:
			fault.Refuse("operand %d of %s must be a constant integer", position-first+1, b)
		default:
			e.needs.AddEnumerant(kind, uint32(arg.Imm))
		}
	})
	if err != nil {
		fault.Reject("an invalid call of %s: %v", b, err)
	}
	e.needs.AddOp(b.Op)
}

func (e *encoder) builtinOperand(op spv.Op, kind spv.OperandKind, arg *ir.Value) ref {
	switch {
	case op == spv.OpCooperativeMatrixLengthKHR: // a value stands for its type
		return e.typeID(arg.Type)
	case arg.Op == ir.OpFunction:
		return e.symbol(arg)
	case arg.Op == ir.OpConstInt && kind == spv.KindIdScope:
		if arg.Imm > uint64(spv.ScopeInvocation) {
			fault.Reject("%d is not a scope of OpenCL", arg.Imm)
		}
	}
	return e.value(arg)
}

func (e *encoder) readVariable(v *ir.Value, variable spv.BuiltIn) {
	t := v.Type
	if len(v.Args) > 0 {
		t = e.w.module.Types.Vector(t, 3)
	}
	if !slices.Contains(e.variables, variable) {
		e.variables = append(e.variables, variable)
	}
	e.needs.AddEnumerant(spv.KindBuiltIn, uint32(variable))
	address := e.later(func() ref { return e.w.builtinVariable(variable, t) })
	if len(v.Args) == 0 {
		e.result(spv.OpLoad, v).id(address).end()
	} else if whole, dimension := e.temporary(spv.OpLoad, t, address), v.Args[0]; dimension.Op == ir.OpConstInt {
		e.result(spv.OpCompositeExtract, v).id(whole).literal(uint32(dimension.Imm)).end()
	} else {
		e.result(spv.OpVectorExtractDynamic, v).ids(whole, e.value(dimension)).end()
	}
}

// imageMaskAt returns the position of an instruction's image operands, or 0.
func imageMaskAt(op spv.Op) int {
	switch op {
	case spv.OpImageRead, spv.OpImageSampleExplicitLod:
		return 2
	case spv.OpImageWrite:
		return 3
	}
	return 0
}

// fitImageOperands leaves out the signedness of texels where it would only raise the version. The image's format
// decides how they are read; the mark keeps read_imageui apart from read_imagei, which is what no mark stands for.
// It also leaves out a read's or a write's level 0: that is the default, and spirv-val takes no level there.
func (e *encoder) fitImageOperands(op spv.Op, args []*ir.Value) []*ir.Value {
	at := imageMaskAt(op)
	if at == 0 || at >= len(args) || args[at].Op != ir.OpConstInt {
		return args
	}
	mask := spv.ImageOperands(args[at].Imm) &^ spv.ImageOperandsSignExtend
	if e.w.target.MaxVersion < spv.Version14 {
		mask &^= spv.ImageOperandsZeroExtend
	}
	args = slices.Clone(args)
	if op != spv.OpImageSampleExplicitLod && mask&spv.ImageOperandsLod != 0 && len(args) == at+2 && args[at+1].IsZero() {
		mask, args = mask&^spv.ImageOperandsLod, args[:at+1]
	}
	if mask == 0 {
		return args[:at]
	}
	args[at] = ir.FromBits(args[at].Type, uint64(mask))
	return args
}
