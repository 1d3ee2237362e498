package openclc

import (
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl"
)

// effectsOf is [ir.Value.Effects], which also knows OpenCL C's pure functions.
func (l *lowering) effectsOf(v *ir.Value) ir.Effects {
	if l.prototypes[v.Callee()].Pure {
		return 0
	}
	return v.Effects()
}

func (p *printer) call(v *ir.Value) expr {
	callee := v.Callee()
	if prototype, isBuiltin := p.prototypes[callee]; isBuiltin {
		return p.builtinCall(prototype, v)
	}
	var args []expr
	for i, arg := range v.CallArgs() {
		switch t := byValue(callee, i); {
		case t == nil:
			args = append(args, p.plain(arg).loosely())
		case p.isEmpty(t):
			args = append(args, p.constant(ir.Null(t)))
		default:
			copied := ir.Value{Op: ir.OpLoad}
			args = append(args, p.accessed(copied.SetAlign(callee.Attributes().OfParam(i).Int("align")), arg, t))
		}
	}
	for _, g := range p.facts[callee.ID].shared {
		args = append(args, p.shared[g].pointer())
	}
	e := call(p.symbols[&callee.Value], args...)
	e.mask = p.blank(v.Type).mask
	return e
}

func (p *printer) builtinCall(prototype ocl.Prototype, v *ir.Value) expr {
	name, args := prototype.Name, v.CallArgs()
	p.needFunction(prototype)
	if name == "sub_group_barrier" && !p.modern {
		prototype.Params = prototype.Params[:1]
	}
	switch {
	case name == "printf":
		return p.printf(args)
	case name == "__translate_sampler_initializer":
		return primary(p.sampler(args[0].Imm))
	case strings.HasPrefix(name, "__to_"):
		return cast(p.typeName(v.Type, false), call(name[2:], p.plain(args[0])))
	case strings.HasPrefix(name, "__") && strings.Contains(name, "_pipe"):
		return p.pipeCall(prototype, args)
	case strings.HasPrefix(name, "__") || strings.HasPrefix(name, "ndrange_"):
		return p.enqueueCall(prototype, args)
	}
	list, isQuery := p.arguments(prototype.Params, args), strings.HasPrefix(name, "get_") && prototype.Pure
	if isQuery && len(list) == 1 { // which has no overloads
		list[0] = list[0].loosely()
	}
	e := call(name, list...)
	if p.layout.PointerBits == 32 && prototype.Result.Kind == mangling.UInt && strings.HasPrefix(name, "get_") { // it may be a wider size_t
		e = cast("uint", e)
	}
	e.signed, e.small = prototype.Result.Kind.IsSigned(), isQuery
	return e
}

// arguments gives each exactly the type of its parameter, which is what picks the overload.
func (p *printer) arguments(params []mangling.Type, args []*ir.Value) []expr {
	list := make([]expr, len(params))
	for i, param := range params {
		switch arg := args[i]; {
		case param.Pointer:
			list[i] = p.pointerArgument(param, arg)
		case param.Name == ocl.FenceFlags:
			list[i] = p.fenceFlags(arg)
		case param.Name == "memory_order":
			list[i] = enumerant(arg, memoryOrders[:])
		case param.Name == "memory_scope":
			list[i] = enumerant(arg, memoryScopes[:])
		default:
			list[i] = p.as(arg, param.Kind.IsSigned())
		}
	}
	return list
}

func (p *printer) pointerArgument(param mangling.Type, arg *ir.Value) expr {
	e, pointee := p.value(arg).pointer(), param.Pointee().String()
	switch param.Kind {
	case mangling.Named:
		pointee = p.pointeeName(arg.Type.Elem, false)
	case mangling.Double:
		p.need(doubles, "double")
	}
	if pointee == p.pointeeName(arg.Type.Elem, e.signed) && (param.Const || !e.readOnly) {
		return e
	}
	return cast(p.pointerTo(pointee, arg.Type.Space), e)
}

// The names of the numbers that the table of builtins gives as arguments, which differ between compilers.
var (
	memoryOrders = [...]string{0: "memory_order_relaxed", 2: "memory_order_acquire", "memory_order_release", "memory_order_acq_rel", "memory_order_seq_cst"}
	memoryScopes = [...]string{"memory_scope_work_item", "memory_scope_work_group", "memory_scope_device", "memory_scope_all_svm_devices", "memory_scope_sub_group"}
	fenceNames   = [...]string{"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "CLK_IMAGE_MEM_FENCE"}

	addressingModes = [...]string{"CLK_ADDRESS_NONE", "CLK_ADDRESS_CLAMP_TO_EDGE", "CLK_ADDRESS_CLAMP", "CLK_ADDRESS_REPEAT", "CLK_ADDRESS_MIRRORED_REPEAT"}
)

// enumerant names an order or a scope, which the selector has made constant.
func enumerant(v *ir.Value, names []string) expr { return primary(names[v.Imm]) }

func (p *printer) fenceFlags(v *ir.Value) expr {
	var names []string
	for bit, name := range fenceNames {
		if v.Imm>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return primary("0")
	}
	return expr{text: strings.Join(names, " | "), prec: bitwise}
}

// sampler returns the name of a constant sampler.
func (u *unit) sampler(bits uint64) string {
	const normalized, addressing, linear = 1, 0xe, 0x20
	coordinates, filter := "CLK_NORMALIZED_COORDS_FALSE", "CLK_FILTER_NEAREST"
	if bits&normalized != 0 {
		coordinates = "CLK_NORMALIZED_COORDS_TRUE"
	}
	if bits&linear != 0 {
		filter = "CLK_FILTER_LINEAR"
	}
	if int(bits&addressing>>1) >= len(addressingModes) {
		fault.Reject("a sampler has the unknown addressing mode %d", bits&addressing>>1)
	}
	value := coordinates + " | " + addressingModes[bits&addressing>>1] + " | " + filter
	return u.helper(helper{"sampler_" + strconv.FormatUint(bits, 16), "constant sampler_t %s = " + value + ";\n"})
}

// printf writes the format and the strings as literals, which OpenCL C asks for.
func (p *printer) printf(args []*ir.Value) expr {
	format, isConstant := expand.ConstantString(p.layout, args[0])
	list := []expr{primary(quote(format))}
	if !isConstant { // an optimizer has merged several calls
		list[0] = cast("constant char*", p.value(args[0]).pointer())
	}
	for _, arg := range args[1:] {
		_, format, _ = strings.Cut(strings.ReplaceAll(format, "%%", ""), "%")
		verb := strings.TrimLeft(format, "-+ #.0123456789vhl") + " "
		text, isText := expand.ConstantString(p.layout, arg)
		switch {
		case isText && verb[0] == 's':
			list = append(list, primary(quote(text)))
		case arg.Type == p.module.Types.Half && !p.has(halves):
			fault.Refuse("printf of a half needs %s", halves)
		default:
			list = append(list, p.as(arg, hasSign(arg.Type) && (verb[0] == 'd' || verb[0] == 'i')))
		}
	}
	return call("printf", list...).withSign(true)
}
