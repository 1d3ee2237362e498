package ocl

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// friendlyFunction is a declaration that stands for a SPIR-V instruction.
type friendlyFunction struct {
	friendlyName
	declaration *ir.Function
	mangled     []mangling.Type // by parameter, or nil
}

// recognizeFriendly is [recognize] for the names of SPIR-V friendly IR.
func recognizeFriendly(f *ir.Function) raiser {
	if !strings.Contains(f.Name, friendlyPrefix) {
		return nil
	}
	name := plainName(f)
	if variable, ok := friendlyVariable(name); ok {
		return func(b *ir.Builder, call *ir.Value) *ir.Value { return raiseVariableCall(b, variable, call) }
	} else if parsed, ok := parseFriendlyName(name); ok {
		return (&friendlyFunction{parsed, f, mangledParams(f)}).raise
	}
	return nil
}

func (ff *friendlyFunction) raise(b *ir.Builder, call *ir.Value) *ir.Value {
	args, attributes := slices.Clone(call.CallArgs()), ff.declaration.Attributes()
	for i, arg := range args {
		if set := attributes.OfParam(i); set.Has("byval") && set.Pointee() != nil && ff.builtin.Op.Info().Class != spv.ClassDeviceSideEnqueue {
			args[i] = b.Load(set.Pointee(), arg, set.Int("align"))
		}
	}
	if !hasStructResult(ff.declaration) {
		return ff.unwrapped(b, call, call.Type, args)
	}
	destination := attributes.OfParam(0)
	b.Store(ff.unwrapped(b, call, destination.Pointee(), args[1:]), args[0], destination.Int("align"))
	return nil
}

// unwrapped emits the operation on the numbers inside C++'s classes of one member, such as SYCL's half.
func (ff *friendlyFunction) unwrapped(b *ir.Builder, call *ir.Value, result *ir.Type, args []*ir.Value) *ir.Value {
	isWrapper := func(t *ir.Type) bool { return t.Kind == ir.KindStruct && len(t.Fields) == 1 }
	if isCollective(ff.builtin) || ff.builtin.Op == spv.OpExtInst {
		for i := range args {
			for isWrapper(args[i].Type) {
				args[i] = b.Extract(args[i], 0)
			}
		}
		if isWrapper(result) {
			return b.Compose(result, ff.unwrapped(b, call, result.Fields[0], args))
		}
	}
	if !givesBool(ff.builtin) || result.Scalar().IsBool() {
		return ff.emit(b, call, result, args)
	} else if !result.Scalar().IsInt() {
		fault.Reject("%s gives a boolean, not %s", ff.builtin, result)
	}
	return b.Resize(ff.emit(b, call, b.Types.Like(result, b.Types.I1), args), result, result.IsVector())
}

func (ff *friendlyFunction) emit(b *ir.Builder, call *ir.Value, result *ir.Type, args []*ir.Value) *ir.Value {
	builtin := ff.builtin
	if builtin.Op == spv.OpSpecConstant {
		return raiseSpecConstant(b, result, args)
	} else if builtin.Op != spv.OpExtInst && builtin.Op.Info().HasType == result.IsVoid() {
		fault.Reject("%s does not give %s", builtin, result)
	}
	args = ff.completeOperands(b, result, args)
	for i, operand := range builtin.Operands(args) {
		switch arg := args[i]; {
		case !arg.Type.Scalar().IsInt():
		case takesBool(builtin, i) && !arg.Type.Scalar().IsBool():
			args[i] = b.CompareInt(ir.IntNE, arg, 0)
		case operand.Kind != spv.KindIdRef && arg.Type.IsInt():
			args[i] = b.Resize(arg, b.Types.I32, false)
		}
	}
	first := int32(b.Func.ValueCount())
	v := ff.operate(b, result, args)
	if v != nil && !v.IsConstant() && v.ID >= first {
		if v.Type.Scalar().IsFloat() {
			v.Flags |= call.Flags & ir.FlagsFast
		}
		v.SetAttachments(call.Attachments())
	}
	return v
}

func (ff *friendlyFunction) operate(b *ir.Builder, result *ir.Type, args []*ir.Value) *ir.Value {
	if op := ff.builtin.Op; op == spv.OpLoad || op == spv.OpStore {
		return asAccess(b, op, result, args)
	}
	v, problem := b.Operate(ff.builtin, result, ff.pointee(b.Types, result, args), ff.withTexelSign(b, result, args)...)
	if problem != nil {
		panic(problem)
	}
	return v
}

func raiseSpecConstant(b *ir.Builder, result *ir.Type, args []*ir.Value) *ir.Value {
	if len(args) != 2 || args[0].Op != ir.OpConstInt || args[1].Op != ir.OpConstInt && args[1].Op != ir.OpConstFloat {
		fault.Reject("__spirv_SpecConstant takes a constant id and a constant default value")
	}
	value := args[1]
	switch {
	case result.IsBool():
		value = b.Bool(!value.IsZero())
	case value.Type != result:
		fault.Reject("a specialization constant of type %s has a default value of type %s", result, value.Type)
	}
	return b.Builtin(ir.Core(spv.OpSpecConstant), result, b.Resize(args[0], b.Types.I32, false), value)
}

// completeOperands mends the operands that callers pass otherwise than SPIR-V has them.
func (ff *friendlyFunction) completeOperands(b *ir.Builder, result *ir.Type, args []*ir.Value) []*ir.Value {
	switch builtin := ff.builtin; {
	case builtin.Op == spv.OpGenericCastToPtr && len(args) == 2:
		return args[:1] // SYCL passes the storage class, as to the explicit cast
	case builtin.Op == spv.OpExtInst && len(args) == 2 && len(builtin.Grammar().Operands) == 3 && builtin.Operation().Has(ir.NamesResult):
		return append(args, b.I32(int64(result.Lanes()))) // a load of a vector, whose name says its length
	case builtin.Op == spv.OpBuildNDRange:
		for i, arg := range args {
			if arg.Type.IsPointer() && ff.dimensions > 1 {
				args[i] = b.Load(b.Types.Array(b.Func.Module.SizeType(), uint64(ff.dimensions)), arg, 0)
			}
		}
	case builtin.Op.Info().Class == spv.ClassDeviceSideEnqueue:
		for i, arg := range args {
			if arg.Op.IsCast() && arg.Args[0].Op == ir.OpFunction {
				args[i] = arg.Args[0]
			}
		}
	}
	return args
}

// withTexelSign states in the mask of an image's read or write what the name says of an integer texel.
func (ff *friendlyFunction) withTexelSign(b *ir.Builder, result *ir.Type, args []*ir.Value) []*ir.Value {
	var maskAt int
	var unsigned bool
	switch op := ff.builtin.Op; {
	case (op == spv.OpImageRead || op == spv.OpImageSampleExplicitLod) && result.Scalar().IsInt() && ff.result != "":
		maskAt, unsigned = 2, strings.HasPrefix(ff.result, "u")
	case op == spv.OpImageWrite && args[2].Type.Scalar().IsInt() && len(ff.mangled) > 2:
		maskAt, unsigned = 3, ff.mangled[2].Kind.IsUnsigned()
	default:
		return args
	}
	if len(args) == maskAt {
		args = append(args, b.I32(0))
	}
	mask, sign := spv.ImageOperands(args[maskAt].Imm), spv.ImageOperandsSignExtend
	if unsigned {
		sign = spv.ImageOperandsZeroExtend
	}
	if mask&(spv.ImageOperandsSignExtend|spv.ImageOperandsZeroExtend) == 0 {
		args[maskAt] = b.I32(int64(mask | sign))
	}
	return args
}

// pointee returns what the declaration or the call says that the data pointers point to, or nil.
func (ff *friendlyFunction) pointee(types *ir.Types, result *ir.Type, args []*ir.Value) *ir.Type {
	first := slices.IndexFunc(args, func(arg *ir.Value) bool { return arg.Type.IsPointer() })
	row := ff.builtin.Operation()
	switch {
	case first < 0 || row == nil || !row.Pointee.IsStated():
		return nil
	case row.Pointee == ir.PointsToMatrix:
		return indexedMatrix(ff.builtin, args[first])
	}
	if first < len(ff.mangled) && ff.mangled[first].Pointer {
		if t := typeOfMangled(types, ff.mangled[first]); t != nil && !t.IsVoid() {
			return t
		}
	}
	if row.Pointee == ir.PointsToAnything {
		return nil
	}
	if first < len(ff.declaration.Params) && ff.declaration.Params[first].Elem != nil {
		return ff.declaration.Params[first].Elem
	}
	for _, t := range append(ir.TypesOf(args), result) {
		if t.Component() != nil {
			return t.Component()
		}
	}
	for _, arg := range args[first:] {
		if t := evidentPointee(arg); t != nil {
			return t
		}
	}
	if row.Pointee == ir.PointsAsStated {
		fault.Refuse("%s needs to know what its operand points to, and the name %q does not say: mangle it with the pointee", ff.builtin, ff.declaration.Name)
	}
	return nil
}

// evidentPointee returns the type of the variable, other than an array, that a pointer is the address of; or nil.
func evidentPointee(pointer *ir.Value) *ir.Type {
	if pointer.Op == ir.OpAddrSpaceCast {
		pointer = pointer.Args[0]
	}
	if (pointer.Op == ir.OpAlloca || pointer.Op == ir.OpGlobal || pointer.Op == ir.OpParam) && pointer.Elem != nil && pointer.Elem.Kind != ir.KindArray {
		return pointer.Elem
	}
	return nil
}

// indexedMatrix returns the cooperative matrix into which an access chain leads: a GEP serves for any other type.
func indexedMatrix(builtin ir.Builtin, base *ir.Value) *ir.Type {
	for _, source := range [...]*ir.Value{base, baseAddress(base)} {
		if source.Op == ir.OpCall || source.Elem == nil {
			continue
		}
		t := innermostElement(source.Elem)
		for t.Kind == ir.KindStruct && len(t.Fields) == 1 { // SYCL's joint_matrix
			t = innermostElement(t.Fields[0])
		}
		if t.Component() != nil {
			return t
		}
	}
	fault.Refuse("%s is translated only on the address of a variable that holds cooperative matrices: use getelementptr", builtin)
	return nil
}

// asAccess adds the load or store for a call of __spirv_Load or __spirv_Store.
func asAccess(b *ir.Builder, op spv.Op, result *ir.Type, args []*ir.Value) *ir.Value {
	const understood = spv.MemoryAccessVolatile | spv.MemoryAccessAligned | spv.MemoryAccessNontemporal
	if !args[0].Type.IsPointer() {
		fault.Reject("%s takes a pointer, not %s", op, args[0].Type)
	}
	options := args[1:]
	if op == spv.OpStore {
		options = args[2:]
	}
	var mask spv.MemoryAccess
	var align uint64
	if len(options) > 0 {
		mask = spv.MemoryAccess(options[0].Imm)
	}
	if mask&spv.MemoryAccessAligned != 0 {
		align = options[1].Imm
	}
	if mask&^understood != 0 || align&(align-1) != 0 {
		fault.Refuse("%s with the memory operands %s has no translation", op, mask)
	}
	var v *ir.Value
	if op == spv.OpStore {
		v = b.Store(args[1], args[0], align)
	} else {
		v = b.Load(result, args[0], align)
	}
	if mask&spv.MemoryAccessVolatile != 0 {
		v.Flags |= ir.FlagVolatile
	}
	return v
}
