package openclc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (p *printer) kernelHead() string {
	f := p.f
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		if p.locals.keep(param.LocalName()) {
			names[i] = param.LocalName()
			p.undefine(names[i])
		}
	}
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		if names[i] == "" {
			names[i] = p.locals.claim(param.LocalName(), "arg")
		}
		var known ir.KernelArg
		if i < len(f.Kernel.Args) {
			known = f.Kernel.Args[i]
		}
		params[i] = p.kernelParam(param, known, names[i])
	}
	for _, g := range p.facts[f.ID].shared {
		p.shared[g] = p.declareVariable(&g.Value, variableName(g))
	}
	return p.kernelAttributes() + "kernel void " + p.symbols[&f.Value] + parameterList(params)
}

func (p *printer) kernelAttributes() (text string) {
	for _, mode := range p.f.Kernel.Modes {
		operands := strings.ReplaceAll(strings.Trim(fmt.Sprint(mode.Operands), "[]"), " ", ", ")
		switch mode.Mode {
		case spv.ExecutionModeLocalSize:
			text += "__attribute__((reqd_work_group_size(" + operands + ")))\n"
		case spv.ExecutionModeLocalSizeHint:
			text += "__attribute__((work_group_size_hint(" + operands + ")))\n"
		case spv.ExecutionModeSubgroupSize:
			p.need(subgroupSizes, "a required size of sub-groups")
			text += "__attribute__((intel_reqd_sub_group_size(" + operands + ")))\n"
		case spv.ExecutionModeVecTypeHint:
			if t := ocl.HintedType(p.module.Types, mode.Operands); t != nil && (t.Scalar().Bits != 64 || t.Scalar().IsInt() || p.mayUse(doubles)) {
				text += "__attribute__((vec_type_hint(" + p.typeName(t, true) + ")))\n"
			}
		case spv.ExecutionModeDenormFlushToZero, spv.ExecutionModeRoundingModeRTZ, spv.ExecutionModeRoundingModeRTPINTEL,
			spv.ExecutionModeRoundingModeRTNINTEL:
			fault.Refuse("OpenCL C cannot say the execution mode %s: a driver that takes SPIR-V can", mode.Mode)
		}
	}
	return text
}

// kernelParam declares a parameter as clGetKernelArgInfo should tell of it.
func (p *printer) kernelParam(param *ir.Value, known ir.KernelArg, name string) string {
	t, attributes := param.Type, p.f.Attributes().OfParam(int(param.Imm))
	spelled := strings.TrimSuffix(cmp.Or(known.BaseType, known.TypeName), "*")
	declared := ocl.TypeOfSpelling(p.module.Types, spelled)
	signed := !attributes.Has("zeroext")
	if declared != nil {
		signed = !strings.HasPrefix(spelled, "u")
	}
	p.values[param.ID] = primary(name)
	switch copied := byValue(p.f, int(param.Imm)); {
	case copied != nil:
		return p.valueParam(param, copied, name)
	case t.IsPointer():
		return p.bufferParam(param, known, declared, signed, name)
	case t.Is(ir.PipeType):
		return p.handleName(t) + " " + p.packetOf(param) + " " + name
	case t.IsBool(): // which no kernel can take
		p.values[param.ID] = infix(primary(name), "!=", primary("0"), relational)
		return "uchar " + name
	case t.Scalar().IsBool():
		fault.Refuse("no kernel of OpenCL C takes a vector of booleans, as parameter %d is", param.Imm)
	case hasSign(t):
		p.values[param.ID].signed = signed
	}
	return p.aliasFor(known.TypeName, p.valueName(t, signed)) + " " + name
}

func (p *printer) bufferParam(param *ir.Value, known ir.KernelArg, declared *ir.Type, signed bool, name string) string {
	t, space := param.Type, param.Type.Space
	switch space {
	case ir.SpacePrivate:
		fault.Refuse("no kernel of OpenCL C takes a pointer to private memory, as parameter %d is", param.Imm)
	case ir.SpaceGeneric: // the host knows no other memory
		space = ir.SpaceGlobal
	}
	signed = signed && hasSign(t.Elem)
	own := p.pointeeName(t.Elem, signed)
	pointee := own
	switch {
	case declared == p.module.Types.Half || t.Elem == p.module.Types.Half:
		pointee = "half" // to which any device has pointers
	case declared != nil && declared != t.Elem && (declared.IsVoid() || p.isAddressable(declared)):
		pointee = p.typeName(declared, signed)
	case t.Elem.IsPointer():
		pointee = "void"
	}
	qualifiers, restrict := "", ""
	isConst, isVolatile := strings.Contains(known.Qualifiers, "const") && t.Space != ir.SpaceConstant, strings.Contains(known.Qualifiers, "volatile")
	if isConst {
		qualifiers = "const "
	}
	if isVolatile {
		qualifiers += "volatile "
	}
	if p.f.Attributes().OfParam(int(param.Imm)).Has("noalias") || strings.Contains(known.Qualifiers, "restrict") {
		restrict = " restrict"
	}
	p.values[param.ID] = expr{text: name, signed: signed, readOnly: isConst}
	if pointee != own || isVolatile || space != t.Space {
		p.values[param.ID] = cast(p.typeName(t, signed), primary(name)).withSign(signed)
	}
	return p.pointerTo(qualifiers+p.aliasFor(strings.TrimSuffix(known.TypeName, "*"), pointee), space) + restrict + " " + name
}

// aliasFor returns the name that the source had for a type, after defining it; or the type, if that name is not to be had.
func (u *unit) aliasFor(wanted, typeName string) string {
	if u.aliases[wanted] == "" && isIdentifier(wanted) && identifierFor(wanted) == wanted && !u.names.isTaken(wanted) {
		u.aliases[u.names.claim(wanted, "")] = typeName
		u.types.WriteString("typedef " + typeName + " " + wanted + ";\n")
	}
	if u.aliases[wanted] == typeName {
		return wanted
	}
	return typeName
}
