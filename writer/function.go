package writer

import (
	"math"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *encoder) encode(w *writer, f *ir.Function) unit {
	if w.isInstruction(f) {
		return unit{}
	}
	if w.module.Types.HasTargets() {
		placeSampledImages(f)
	}
	e.start(w, f)
	specSized := e.survey(f)
	e.unknownCode = f.IsDeclaration()
	e.header(f, w.symbol(&f.Value), !isEntryPoint(f) || isExportedKernel(f))
	if !f.IsDeclaration() {
		e.blocks(f, specSized)
	}
	e.body.begin(spv.OpFunctionEnd).end()
	var entry ref
	if isExportedKernel(f) {
		entry = e.entryWrapper(f)
	}
	u := e.finish()
	u.entry = entry
	return u
}

func (e *encoder) header(f *ir.Function, id ref, linked bool) {
	attributes := f.Attributes()
	if f.Signature().Variadic && !f.IsDeclaration() {
		fault.Refuse("SPIR-V has no functions with a variable number of arguments")
	}
	e.needs.Add(e.body.begin(spv.OpFunction).ids(e.typeID(f.Result()), id).literal(uint32(e.control(attributes.OfFunc()))).
		id(e.typeID(e.w.signature(f))).end())
	e.name(id, f.Name)
	e.focus()
	if linked {
		e.link(id, &f.Symbol, !f.IsDeclaration(), e.w.target)
	}
	if f.Result().IsInt() {
		e.parameterAttributes(id, attributes.OfResult())
	}
	e.markIndirect(id, attributes.OfFunc())
	e.decorateFrom(id, &f.Value, f.Attached(ir.AttachDecorations), e.w.target)
	for i, param := range f.Params {
		e.parameter(param, e.w.signature(f).Fields[i], attributes.OfParam(i))
	}
}

func (e *encoder) control(attributes ir.AttributeSet) (control spv.FunctionControl) {
	for i := range attributes {
		switch attributes[i].Name {
		case "alwaysinline":
			control |= spv.FunctionControlInline
		case "noinline":
			control |= spv.FunctionControlDontInline
		case "readnone":
			// There is no Pure for readonly: the Khronos translator, and so many drivers, read that as readnone.
			control |= spv.FunctionControlConst
		case "optnone":
			control |= e.optNone()
		}
	}
	if control&spv.FunctionControlDontInline != 0 {
		control &^= spv.FunctionControlInline
	}
	return control
}

func (e *encoder) parameter(param *ir.Value, t *ir.Type, attributes ir.AttributeSet) {
	f, id := e.function, e.value(param)
	e.body.begin(spv.OpFunctionParameter).ids(e.typeID(t), id).end()
	e.name(id, param.LocalName())
	e.focus()
	if param.Type.IsPointer() {
		if f.Kernel != nil && int(param.Imm) < len(f.Kernel.Args) {
			qualifiers := f.Kernel.Args[param.Imm].Qualifiers
			if strings.Contains(qualifiers, "volatile") {
				e.decorate(id, spv.DecorationVolatile)
			}
			if strings.Contains(qualifiers, "restrict") && !attributes.Has("noalias") {
				attributes = attributes.With(ir.Attribute{Name: "noalias"})
			}
		}
		e.align(id, attributes.Int("align"))
		if bytes := attributes.Int("dereferenceable"); bytes != 0 && bytes <= math.MaxUint32 && attributes.Pointee() == nil {
			e.write(sizeHints, id, spv.DecorationMaxByteOffset, uint32(bytes))
		}
	}
	if param.Type.IsPointer() || param.Type.IsInt() {
		e.parameterAttributes(id, attributes)
	}
	e.decorateFrom(id, param, f.Attached(ir.AttachParamDecorations).Op(int(param.Imm)), e.w.target)
}

func (e *encoder) parameterAttributes(id ref, attributes ir.AttributeSet) {
	for i := range attributes {
		if kind, ok := parameterAttribute(attributes[i].Name); ok {
			e.write(decorations, id, spv.DecorationFuncParamAttr, uint32(kind))
		}
	}
}

// parameterAttribute returns SPIR-V's name for an attribute. Those that have none only promise more.
func parameterAttribute(name string) (spv.FunctionParameterAttribute, bool) {
	switch name {
	case "zeroext":
		return spv.FunctionParameterAttributeZext, true
	case "signext":
		return spv.FunctionParameterAttributeSext, true
	case "byval":
		return spv.FunctionParameterAttributeByVal, true
	case "sret":
		return spv.FunctionParameterAttributeSret, true
	case "noalias":
		return spv.FunctionParameterAttributeNoAlias, true
	case "nocapture":
		return spv.FunctionParameterAttributeNoCapture, true
	case "readonly":
		return spv.FunctionParameterAttributeNoWrite, true
	case "readnone":
		return spv.FunctionParameterAttributeNoReadWrite, true
	case "byref", "inalloca", "preallocated":
		fault.Refuse("SPIR-V cannot pass a parameter %s", name)
	}
	return 0, false
}

func (e *encoder) blocks(f *ir.Function, specSized []*ir.Value) {
	loops := e.planLoops(f)
	debug := e.w.debug
	if debug {
		e.startMarks(f)
	}
	for _, block := range f.Blocks {
		e.body.begin(spv.OpLabel).id(e.label(block)).end()
		e.name(e.label(block), block.Name)
		e.block = block
		rest := block.Instrs
		if block == f.Blocks[0] {
			for ; rest[0].Op == ir.OpAlloca && len(rest[0].Args) == 0 || rest[0].Op.IsDebug(); rest = rest[1:] {
				e.instruction(rest[0])
			}
			e.declareSpecSized(specSized)
			e.untypeParameters(f)
			if debug {
				e.markHead(block.Instrs[:len(block.Instrs)-len(rest)])
			}
		}
		for _, v := range rest {
			if debug {
				e.mark(v)
			}
			if (!e.w.shortPaths || !e.plainAccess(v)) && !v.Op.IsTerminator() {
				e.instruction(v)
			}
		}
		e.terminator(block, loops)
	}
	for _, label := range loops.spareMerges {
		e.body.begin(spv.OpLabel).id(label).end()
		e.body.begin(spv.OpUnreachable).end()
	}
}

// survey makes room for a function. It gives their module-level ids to the instructions that SPIR-V has as constants,
// before any phi asks for them, and returns the allocas whose sizes are such constants.
func (e *encoder) survey(f *ir.Function) (specSized []*ir.Value) {
	words := 32 + len(f.Name)/2 + 24*len(f.Params) + 4*len(f.Blocks)
	for v := range f.Instructions() {
		words += 3 + len(v.Args) + int(extraWords[v.Op])
		if (v.Op == ir.OpBuiltin || v.Has(ir.FlagSpecialized)) && e.isHoisted(v) {
			e.values[v.ID] = e.wish(wish{constant: v})
		} else if v.Op == ir.OpAlloca && len(v.Args) > 0 && v.Args[0].Builtin().Op == spv.OpSpecConstant {
			specSized = append(specSized, v)
		}
	}
	e.reserve(words + words/16) // and some for decorations
	return specSized
}

// extraWords is about what an instruction takes beyond its opcode, type, id and operands.
var extraWords = [ir.OpCount]uint8{ir.OpLoad: 2, ir.OpAlloca: 5, ir.OpBuiltin: 2, ir.OpPhi: 2, ir.OpShuffle: 6, ir.OpSwitch: 8}
