package ocl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// lowerFriendly replaces a builtin, other than a variable, by the call that SPIR-V friendly IR has for it.
func lowerFriendly(b *ir.Builder, v *ir.Value) *ir.Value {
	builtin, types := v.Builtin(), b.Types
	bytes := func(t *ir.Type) *ir.Type { // C++ has no vector of bool
		if t.IsVector() && t.Elem.IsBool() {
			return types.Like(t, types.I8)
		}
		return t
	}
	args, pointees := slices.Clone(v.Args), make([]*ir.Type, len(v.Args))
	signature := mangling.Signature{Name: friendlyNameOf(v)}
	for i, operand := range builtin.Operands(v.Args) {
		switch t := args[i].Type; {
		case takesBool(builtin, i):
			args[i] = b.Cast(ir.OpSExt, args[i], bytes(t))
		case t.Kind == ir.KindArray && builtin.Op == spv.OpBuildNDRange:
			args[i], pointees[i] = b.Alloca(t), t.Elem
			b.Store(v.Args[i], args[i], 0)
		case t.IsPointer():
			pointees[i] = friendlyPointee(b.Func.Module, v, i)
		}
		signature.Params = append(signature.Params, mangledOperand(args[i].Type, pointees[i], hasUnsignedOperand(v, i, operand)))
	}
	callee := friendlyCallee{builtin: builtin, result: v.Type, params: ir.TypesOf(args), pointees: pointees}
	switch {
	case builtin.Op == spv.OpSubgroupBlockReadINTEL:
		signature.Params[0].Const = true
	case builtin.IsStd(spv.OpenCLStdPrintf):
		callee.params, callee.variadic, signature.Params = callee.params[:1], true, append(signature.Params[:1], mangling.Type{Kind: mangling.Ellipsis})
	case givesBool(builtin):
		callee.result = bytes(v.Type)
	case v.Type.Kind == ir.KindStruct:
		args = slices.Insert(args, 0, b.Alloca(v.Type))
		callee.result, callee.params, callee.pointees = types.Void, ir.TypesOf(args), slices.Insert(pointees, 0, v.Type)
		callee.attributes = &ir.Attributes{Params: []ir.AttributeSet{{{Name: "sret", Type: v.Type}}}}
	}
	call := callInPlaceOf(b, v, callee.declare(b.Func.Module, mangleFriendly(signature)), args)
	call.SetAttributes(callee.attributes)
	switch {
	case v.Type.Kind == ir.KindStruct:
		return b.Load(v.Type, args[0], 0)
	case call.Type != v.Type:
		return b.CompareInt(ir.IntNE, call, 0)
	}
	return call
}

// friendlyKey is all that decides the callee for arithmetic of OpenCL.std.
type friendlyKey struct {
	std   spv.OpenCLStd
	types [4]*ir.Type // the result's, then the operands'
}

// lowerFriendlyAgain is [lowerFriendly] with a memory for the most common calls, which spares them their mangling.
func (e *expander) lowerFriendlyAgain(b *ir.Builder, v *ir.Value) *ir.Value {
	key := friendlyKey{v.Builtin().Std, [4]*ir.Type{v.Type}}
	if v.Builtin() != ir.Std(key.std) || len(v.Args) >= len(key.types) {
		return lowerFriendly(b, v)
	}
	for i, arg := range v.Args {
		key.types[1+i] = arg.Type
	}
	if slices.ContainsFunc(key.types[:1+len(v.Args)], func(t *ir.Type) bool { return t.Scalar().Bits < 8 }) {
		return lowerFriendly(b, v) // there is a boolean, or something that is no number
	} else if callee := e.friendly[key]; callee != nil {
		return callInPlaceOf(b, v, callee, v.Args)
	}
	call := lowerFriendly(b, v)
	e.friendly[key] = call.Callee()
	return call
}

func callInPlaceOf(b *ir.Builder, v *ir.Value, callee *ir.Function, args []*ir.Value) *ir.Value {
	call := b.Call(callee, args...)
	if call.SetAttachments(v.Attachments()); call.Type.Scalar().IsFloat() {
		call.Flags |= v.Flags & ir.FlagsFast
	}
	return call
}

// friendlyCallee describes the declaration that a call needs.
type friendlyCallee struct {
	builtin          ir.Builtin
	result           *ir.Type
	params, pointees []*ir.Type
	variadic         bool
	attributes       *ir.Attributes
}

func (c *friendlyCallee) declare(m *ir.Module, name string) *ir.Function {
	signature := m.Types.Func(c.result, c.params, c.variadic)
	f := m.Declare(name, signature, func(f *ir.Function) {
		attributes := c.attributes.Clone(len(c.params))
		attributes.Func = ir.AttributeSet{{Name: "nounwind"}}
		if c.builtin.Op == spv.OpLoad {
			attributes.Func = append(attributes.Func, ir.Attribute{Name: "willreturn"}, ir.Attribute{Name: "readnone"})
		} else if isCollective(c.builtin) {
			attributes.Func = append(attributes.Func, ir.Attribute{Name: "convergent"})
		}
		f.CallConv = ir.CallSPIRFunc
		f.SetAttributes(attributes)
		for i, pointee := range c.pointees[:min(len(c.pointees), len(f.Params))] {
			f.Params[i].Elem = pointee
		}
	})
	if f.Signature() != signature || !f.IsDeclaration() {
		fault.Refuse("%s needs the name %q, which another function has", c.builtin, name)
	}
	return f
}

// friendlyPointee returns what a pointer operand points to, for its mangled name.
func friendlyPointee(m *ir.Module, v *ir.Value, position int) *ir.Type {
	if v.Args[position].Op == ir.OpFunction {
		return v.Args[position].Elem
	}
	return cmp.Or(m.PointeeOf(v, position), m.Types.I8)
}

// pointerToHandle marks the name of a handle that is behind a second pointer, which [mangling.Type] cannot describe.
const pointerToHandle = "\x00"

func mangleFriendly(signature mangling.Signature) string {
	mangled := signature.Mangle()
	for _, param := range signature.Params {
		if name, ok := strings.CutPrefix(param.Name, pointerToHandle); ok {
			handle := sourceName(name)
			if signature.Name == friendlyPrefix+"AccessChain" { // a matrix: outside this namespace, DPC++'s translator makes a broken type of its name
				handle = "N5__spv" + handle + "E"
			}
			mangled = strings.Replace(mangled, sourceName(param.Name), "P"+handle, 1)
		}
	}
	return mangled
}

func mangledOperand(t, pointee *ir.Type, unsigned bool) mangling.Type {
	var mangled mangling.Type
	switch {
	case t.IsPointer() && pointee != nil && isHandle(pointee):
		mangled = mangling.Type{Kind: mangling.Named, Name: pointerToHandle + mangledHandle(pointee).Name}
	case t.IsPointer() && pointee != nil && !pointee.IsPointer() && pointee.Kind != ir.KindFunc:
		mangled = mangledOperand(pointee, nil, unsigned)
	case t.IsPointer():
		mangled.Kind = mangling.Void
	case isHandle(t):
		return mangledHandle(t)
	default:
		if mangled = mangledNumber(t, unsigned); mangled.Kind == mangling.Other {
			mangled = mangling.Type{Kind: mangling.Named, Name: strings.ReplaceAll(keywordOfType(t, false), " ", ".")}
		}
		return mangled
	}
	mangled.Pointer, mangled.Space = true, uint32(t.Space)
	return mangled
}

func mangledHandle(t *ir.Type) mangling.Type {
	name, parameters := friendlyNameOfHandle(t)
	if parameters != "" {
		name += "_" + parameters
	}
	return mangling.Type{Kind: mangling.Named, Name: friendlyPrefix + name, Pointer: true, Space: uint32(spaceOfHandle(t))}
}
