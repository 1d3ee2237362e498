package ocl

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPIR-V friendly IR reads a built-in variable by a call, or by loads from a global variable of the same name.

const variableDimensions = 3

// readVariableAs reads a variable, or with a dimension one of its components, as an integer or vector of type t.
func readVariableAs(b *ir.Builder, variable spv.BuiltIn, t *ir.Type, dimension ...*ir.Value) *ir.Value {
	if ir.HasDimensions(variable) && len(dimension) == 0 && t.Count() == variableDimensions && t.Kind != ir.KindStruct {
		return b.Compose(t, readVariableAs(b, variable, t.Elem, b.I32(0)), readVariableAs(b, variable, t.Elem, b.I32(1)),
			readVariableAs(b, variable, t.Elem, b.I32(2)))
	}
	own := b.Func.Module.VariableType(variable, t)
	if ir.HasDimensions(variable) != (len(dimension) == 1) || !t.Scalar().IsInt() || t.Lanes() != own.Lanes() {
		fault.Reject("the built-in variable %s cannot be read as %s", variable, t)
	}
	return b.Resize(b.Builtin(ir.Variable(variable), own, dimension...), t, false)
}

func raiseVariableCall(b *ir.Builder, variable spv.BuiltIn, call *ir.Value) *ir.Value {
	args := call.CallArgs()
	switch {
	case len(args) == 0:
		return readVariableAs(b, variable, call.Type)
	case len(args) > 1 || !args[0].Type.IsInt() || !call.Type.IsInt():
		fault.Reject("%s%s takes one integer or nothing, and gives an integer", friendlyVariablePrefix, variable)
	case !ir.HasDimensions(variable): // a lane of a mask
		whole := b.Func.Module.VariableType(variable, call.Type)
		if !whole.IsVector() {
			fault.Reject("the built-in variable %s has no dimensions", variable)
		}
		return b.Resize(b.Emit(ir.OpExtractElement, whole.Elem, readVariableAs(b, variable, whole), args[0]), call.Type, false)
	}
	dimension := b.Resize(args[0], b.Types.I32, false)
	if dimension.Op == ir.OpConstInt && dimension.Imm < variableDimensions {
		return readVariableAs(b, variable, call.Type, dimension)
	}
	// Beyond the third dimension, as in OpenCL C, an id is 0 and a size is 1.
	beyond := ir.Int(call.Type, 1)
	if slices.Contains([]spv.BuiltIn{spv.BuiltInWorkgroupId, spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId, spv.BuiltInGlobalOffset}, variable) {
		beyond = ir.Null(call.Type)
	}
	within := b.CompareInt(ir.IntULT, dimension, variableDimensions)
	return b.Select(within, readVariableAs(b, variable, call.Type, b.Select(within, dimension, b.I32(0))), beyond)
}

func isBuiltinVariable(g *ir.Global) bool {
	_, named := friendlyVariable(g.Name)
	return named && (g.Init == nil || g.Init.IsUndef())
}

// raiseVariables replaces the loads from the globals that stand for built-in variables, and removes those globals.
func raiseVariables(ctx context.Context, m *ir.Module) {
	variables := map[*ir.Value]spv.BuiltIn{}
	for _, g := range m.Globals {
		if isBuiltinVariable(g) {
			variable, _ := friendlyVariable(g.Name)
			variables[&g.Value] = variable
			declareVariable(m, variable)
		}
	}
	if len(variables) == 0 {
		return
	}
	forbid := func(symbol *ir.Value) {
		if variable, ok := variables[symbol]; ok {
			fault.Refuse("the address of the built-in variable %s is used for more than loading from it", variable)
		}
	}
	initializerReferences(m, forbid)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		raiseLoads(f, variables)
		seen := map[*ir.Value]bool{}
		for v := range f.Instructions() {
			if !v.Op.IsDebug() {
				operandReferences(v.Args, seen, forbid)
			} else if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return variableAt(arg, variables) != nil }) {
				v.Args = nil
			}
		}
	}))
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return variableAt(&g.Value, variables) != nil })
	m.Renumber()
}

// declareVariable keeps the declaration of a variable that OpenCL has, whether or not anything reads it.
func declareVariable(m *ir.Module, variable spv.BuiltIn) {
	t := m.VariableType(variable, nil)
	if ir.HasDimensions(variable) {
		t = m.Types.Vector(t, variableDimensions)
	}
	if t != nil && !ir.IsSubgroupMask(variable) { // a mask would raise the version
		m.Variables = append(m.Variables, ir.DeclaredVariable{Variable: variable, Type: t})
	}
}

// variableAt returns the global of variables that an address points into, or nil.
func variableAt(address *ir.Value, variables map[*ir.Value]spv.BuiltIn) *ir.Value {
	if base := baseAddress(address); base.Op == ir.OpGlobal {
		if _, ok := variables[base]; ok {
			return base
		}
	}
	return nil
}

// baseAddress looks through casts and GEPs.
func baseAddress(address *ir.Value) *ir.Value {
	const maxSteps = 32 // unreachable code may have cycles
	for steps := 0; steps < maxSteps && (address.Op == ir.OpGEP || address.Op == ir.OpAddrSpaceCast || address.Op == ir.OpBitcast); steps++ {
		address = address.Args[0]
	}
	return address
}

func raiseLoads(f *ir.Function, variables map[*ir.Value]spv.BuiltIn) {
	isAddress := func(v *ir.Value) bool { return variableAt(v, variables) != nil }
	if !hasInstruction(f, func(v *ir.Value) bool { return len(v.Args) > 0 && isAddress(v.Args[0]) }) {
		return
	}
	wholes := map[*ir.Value]spv.BuiltIn{} // the vectors of three dimensions
	parts := map[*ir.Value]bool{}         // what they are made of
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.OpLoad && isAddress(v.Args[0]):
			global, before := baseAddress(v.Args[0]), len(b.Block.Instrs)
			loaded := loadVariable(b, variables[global], global.Elem, v)
			if ir.HasDimensions(variables[global]) && loaded.Op == ir.OpInsertElement {
				wholes[loaded] = variables[global]
				for _, part := range b.Block.Instrs[before:] {
					parts[part] = true
				}
			}
			return loaded
		case v.Op == ir.OpExtractElement && v.Args[1].Op == ir.OpConstInt && v.Args[1].Imm < variableDimensions:
			if variable, ok := wholes[v.Args[0]]; ok {
				return readVariableAs(b, variable, v.Type, b.I32(int64(v.Args[1].Imm)))
			}
		}
		return v
	})
	f.RemoveDead(func(v *ir.Value) bool { return parts[v] || isAddress(v) })
}

func loadVariable(b *ir.Builder, variable spv.BuiltIn, declared *ir.Type, load *ir.Value) *ir.Value {
	layout := b.Func.Module.Layout
	offset, isConstant := constantOffset(layout, load.Args[0])
	if isConstant && offset == 0 && load.Type == declared {
		return readVariableAs(b, variable, declared)
	} else if isConstant && ir.HasDimensions(variable) && load.Type == declared.Elem && load.Type.IsInt() {
		if size := layout.Size(load.Type); offset%size == 0 && offset/size < variableDimensions {
			return readVariableAs(b, variable, load.Type, b.I32(int64(offset/size)))
		}
	}
	// Any other load is from a private copy.
	private := b.Alloca(declared)
	b.Store(readVariableAs(b, variable, declared), private, 0)
	var rebase func(address *ir.Value) *ir.Value
	rebase = func(address *ir.Value) *ir.Value {
		switch address.Op {
		case ir.OpGlobal:
			return private
		case ir.OpGEP:
			return b.GEP(address.Elem, rebase(address.Args[0]), address.Args[1:]...)
		}
		return rebase(address.Args[0])
	}
	return b.Load(load.Type, rebase(load.Args[0]), min(load.Align(), private.Align()))
}

// constantOffset returns how many bytes after the start of a global an address is, if that is constant.
func constantOffset(layout *ir.Layout, address *ir.Value) (uint64, bool) {
	var offset uint64
	for ; address.Op != ir.OpGlobal; address = address.Args[0] {
		t := address.Elem
		for i, index := range address.Args[1:] {
			switch {
			case index.Op != ir.OpConstInt:
				return 0, false
			case i == 0:
				offset += uint64(index.Signed()) * layout.Size(t)
			default:
				offset, t = offset+layout.Offset(t, uint64(index.Signed())), t.Member(index.Imm)
			}
		}
	}
	return offset, true
}

// lowerVariable replaces the read of a built-in variable by SPIR-V friendly IR's call, or its load from a global.
func lowerVariable(b *ir.Builder, v *ir.Value, asGlobal bool) *ir.Value {
	m, variable := b.Func.Module, v.Builtin().Variable
	name := friendlyVariablePrefix + variable.String()
	if ir.IsSubgroupMask(variable) {
		name += "KHR" // as consumers know them
	}
	if !asGlobal {
		signature := mangling.Signature{Name: name}
		if len(v.Args) == 1 {
			signature.Params = []mangling.Type{{Kind: mangling.Int}}
		}
		callee := friendlyCallee{builtin: v.Builtin(), result: v.Type, params: ir.TypesOf(v.Args)}
		return b.Call(callee.declare(m, signature.Mangle()), v.Args...)
	}
	t := v.Type
	if len(v.Args) == 1 {
		t = b.Types.Vector(t, variableDimensions)
	}
	global := m.DeclareGlobal(name, t, ir.SpaceInput, func(g *ir.Global) { g.Constant = true })
	whole := b.Load(t, &global.Value, 0)
	if len(v.Args) == 1 {
		return b.Emit(ir.OpExtractElement, v.Type, whole, v.Args[0])
	}
	return whole
}
