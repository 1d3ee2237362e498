package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// function is where a function lies in the module, and what it becomes.
type function struct {
	id                uint32
	start, entry, end uint32 // the offsets of its OpFunction, first OpLabel and OpFunctionEnd
	firstLine         uint32 // the offset of its first OpLine, or 0
	blocks            int32
	params            []uint32
	ir                *ir.Function
	call              ir.Value // has the attributes that its calls share
	addressTaken      bool

	entryPoints []int     // those that name it, or the wrapper that it replaces
	wraps       *function // the function that takes its place, if it is only a kernel's wrapper
}

func (f *function) hasBody() bool { return f.blocks > 0 }

func (d *decoder) functionOf(id uint32) *function {
	d.defining(id, spv.OpFunction)
	return &d.functions[d.ids[id].index]
}

// span returns the words from one offset up to another.
func (d *decoder) span(from, to uint32) []uint32 {
	return d.source.Words[from-spv.HeaderWords : to-spv.HeaderWords]
}

// parameters returns the ids of a function's parameters.
func (d *decoder) parameters(f *function) []uint32 {
	if f.params != nil {
		return f.params
	}
	end, user := f.end, d.at
	if f.hasBody() {
		end = f.entry
	}
	f.params = make([]uint32, 0, (end-f.start)/3)
	for offset, in := range spv.Instructions(d.span(f.start, end), int(f.start)) {
		if d.at = uint32(offset); in.Op() == spv.OpFunctionParameter {
			f.params = append(f.params, in[2])
		} else if d.at != f.start && !d.isNonSemantic(in) {
			d.reject("it is outside any block")
		}
	}
	d.at = user
	return f.params
}

func (d *decoder) declareFunction(f *function) {
	if f.wraps != nil {
		d.build(&d.ids[f.wraps.id])
		d.ids[f.id].value = &f.wraps.ir.Value
		return
	}
	in := d.instruction(f.start)
	signature := d.typeOf(in[4])
	if signature.Kind != ir.KindFunc || signature.Elem != d.typeOf(in[1]) || len(signature.Fields) != len(d.parameters(f)) {
		d.reject("its result and %d parameters do not fit the type %s", len(d.parameters(f)), signature)
	}
	f.ir = d.module.AddFunction("", signature)
	f.ir.CallConv, f.ir.ResultPointee = ir.CallSPIRFunc, d.pointee(d.typeInfo(in[1]))
	d.ids[f.id].value = &f.ir.Value
	for i, id := range f.params {
		param, declared := f.ir.Params[i], d.declaredType(id)
		if declared.ir != param.Type {
			d.reject("parameter %%%d has type %s, but the function's type says %s", id, declared.ir, param.Type)
		}
		if d.ids[id].value = param; param.Type.IsPointer() {
			param.Elem = d.pointee(declared)
		}
		param.SetLocalName(d.name(id))
	}
	d.readAttributes(f, spv.FunctionControl(in[3]))

	s := d.newSymbol(&f.ir.Symbol, f.id)
	switch {
	case !f.hasBody():
		s.Linkage, s.rank = ir.External, rankImport
	case s.rank == rankImport:
		s.Linkage, s.rank = ir.AvailableExternally, rankExport
	}
	if d.isKernel(f) {
		s.Name, s.Linkage, s.rank = d.entryPoints[f.entryPoints[0]].name, kernelLinkage(s.Linkage), rankKernel
	}
	d.symbols = append(d.symbols, s)
	if !d.isKernel(f) {
		d.addKernelWrappers(f)
	}
}

// kernelLinkage lets several units have one kernel if they could have its function, but lets no optimizer drop it.
func kernelLinkage(function ir.Linkage) ir.Linkage {
	switch function {
	case ir.LinkOnceODR:
		return ir.WeakODR
	case ir.WeakAny:
		return ir.WeakAny
	}
	return ir.External
}

func (d *decoder) readCall(in spv.Instruction, t *ir.Type) *ir.Value {
	f := d.functionOf(in[3])
	v := d.call(d.ids[f.id].value, f.ir.Signature(), t, in[4:])
	v.ShareRare(&f.call)
	return v
}

func (d *decoder) call(callee *ir.Value, signature, result *ir.Type, args []uint32) *ir.Value {
	if d.needResult(result, signature.Elem); len(args) != len(signature.Fields) {
		d.reject("it passes %d arguments to a function with %d parameters", len(args), len(signature.Fields))
	}
	values := d.b.Func.NewArgs(1 + len(args))
	values[0] = callee
	for i, id := range args {
		values[1+i] = d.typedValue(id, signature.Fields[i])
	}
	v := d.b.Emit(ir.OpCall, result)
	v.Args, v.Elem, v.Imm = values, signature, uint64(ir.CallSPIRFunc)
	return v
}
