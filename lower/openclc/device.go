package openclc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds pipes and device-side enqueue. The table has the functions that clang makes of those constructs of the
// language, so the constructs are put back here.

// packet names a type of this size and alignment.
func (u *unit) packet(size, align *ir.Value) string {
	if !size.IsNumber() || !align.IsNumber() || size.Imm == 0 || align.Imm&(align.Imm-1) != 0 || size.Imm%max(align.Imm, 1) != 0 {
		fault.Refuse("OpenCL C needs a constant size and alignment for a pipe's packet")
	}
	definition := fmt.Sprintf("typedef struct __attribute__((may_alias)) {\n\tuchar bytes[%d]%s;\n} %%s;\n", size.Imm, alignedTo(max(align.Imm, 1)))
	return u.helper(helper{fmt.Sprintf("bytes%d_at%d", size.Imm, align.Imm), definition})
}

// packetOf names the type that a kernel's pipe carries.
func (p *printer) packetOf(pipe *ir.Value) string {
	for v := range p.f.Instructions() {
		if v.Op == ir.OpCall && slices.Index(v.CallArgs(), pipe) == 0 {
			return p.packet(v.Args[len(v.Args)-2], v.Args[len(v.Args)-1])
		}
	}
	return "uchar"
}

func (p *printer) pipeCall(prototype ocl.Prototype, args []*ir.Value) expr {
	name, count := strings.TrimPrefix(prototype.Name, "__"), len(args)-2
	for _, suffix := range [...]string{"_2", "_4", "_ro", "_wo"} {
		name = strings.TrimSuffix(name, suffix)
	}
	list := p.arguments(prototype.Params[:count], args)
	if last := args[count-1]; last.Type.IsPointer() {
		list[count-1] = cast(p.packet(args[count], args[count+1])+"*", p.value(last).pointer())
	}
	return call(name, list...).withSign(prototype.Result.Kind.IsSigned())
}

// demoteBlockKernels makes ordinary functions of the kernels that clang makes of blocks. The driver will make its own.
func demoteBlockKernels(m *ir.Module) {
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op != ir.OpBuiltin || v.Builtin().Op.Info().Class != spv.ClassDeviceSideEnqueue {
				continue
			}
			for _, arg := range v.Args {
				if block := arg.Function(); block != nil {
					block.Kernel, block.CallConv, block.Linkage = nil, ir.CallSPIRFunc, ir.Internal
				}
			}
		}
	}
}

// rangeAt returns the ndrange_t at an address. Its layout is the driver's, and the module only passes it on.
func (p *printer) rangeAt(address *ir.Value) expr {
	t := p.helper(helper{"any_ndrange", "typedef ndrange_t __attribute__((may_alias)) %s;\n"})
	return cast(p.pointerTo(t, address.Type.Space), p.value(address).pointer()).object()
}

func (p *printer) enqueueCall(prototype ocl.Prototype, args []*ir.Value) expr {
	name := strings.TrimSuffix(strings.TrimPrefix(prototype.Name, "__"), "_impl")
	if strings.HasPrefix(name, "ndrange_") {
		return expr{text: p.rangeAt(args[0]).text + " = " + call(name, p.arguments(prototype.Params[1:], args[1:])...).text, prec: conditional}
	}
	at := slices.IndexFunc(args, func(arg *ir.Value) bool { return mentioned(arg) != nil })
	list, isEnqueue := make([]expr, at), strings.HasPrefix(name, "enqueue_kernel")
	for i, arg := range args[:at] {
		switch {
		case i == 2 || !isEnqueue:
			list[i] = primary(p.locals.claim("range", "")) // compilers know the type by its name
			p.say("ndrange_t " + list[i].text + " = " + p.rangeAt(arg).text + ";")
		case arg.Type.IsPointer():
			list[i] = cast("clk_event_t*", p.value(arg).pointer())
		default:
			list[i] = p.as(arg, i == 1)
		}
	}
	list = append(list, p.block(mentioned(args[at]), args[at+1]))
	if !isEnqueue {
		return call(name, list...)
	}
	if sizes := args[at+2:]; len(sizes) > 0 {
		array := cast(p.pointerTo(p.aliasingName(p.module.SizeType()), ir.SpacePrivate), p.value(sizes[1]).pointer())
		for i := range sizes[0].Imm {
			list = append(list, cast("uint", primary(fmt.Sprintf("%s[%d]", array.within(postfix), i))))
		}
	}
	return call("enqueue_kernel", list...).withSign(true)
}

// block returns a block that captures a copy of the module's own literal, and calls the module's function with it.
func (p *printer) block(invoke *ir.Function, literal *ir.Value) expr {
	variable := literal
	for variable.Op.IsCast() || variable.Op == ir.OpGEP {
		variable = variable.Args[0]
	}
	switch {
	case variable.Op != ir.OpAlloca && variable.Op != ir.OpGlobal || len(invoke.Params) == 0:
		fault.Refuse("OpenCL C can only enqueue a block whose literal is a variable")
	case len(p.facts[invoke.ID].shared) > 0:
		fault.Refuse("OpenCL C allows the block %q no local variables: pass local memory as an argument", invoke.Name)
	}
	t := p.valueName(variable.Elem, false)
	captured, own := p.locals.claim("captured", ""), p.locals.claim("literal", "") // what is captured has no address
	p.say(t + " " + captured + " = " + cast(t+"*", p.value(variable).pointer()).object().text + ";")
	var params []string
	args := []expr{cast(p.typeName(invoke.Params[0].Type, false), primary("&"+own))}
	for _, param := range invoke.Params[1:] {
		name := p.locals.claim(param.LocalName(), "shared")
		params, args = append(params, "local void* "+name), append(args, cast(p.typeName(param.Type, false), primary(name)))
	}
	return primary("^" + parameterList(params) + " { " + t + " " + own + alignedTo(max(variable.Align(), p.layout.Align(variable.Elem))) + " = " + captured + "; " + call(p.symbols[&invoke.Value], args...).text + "; }")
}
