package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The registered ids of the two generators that write Const for a function that reads memory, and Pure for one that does not.
const (
	khronosTranslator = 6
	llvmBackEnd       = 43
)

// readAttributes gives a function the attributes that its control mask and its own and its parameters' decorations state.
func (d *decoder) readAttributes(f *function, control spv.FunctionControl) {
	common := d.controlAttributes(control)
	own := ir.Attributes{Func: common.Func}
	var others []decoration
	for c := range d.decorations(f.id) {
		switch c.kind() {
		case spv.DecorationLinkageAttributes:
		case spv.DecorationReferencedIndirectlyINTEL:
			own.Func = own.Func.With(ir.Attribute{Name: "referenced-indirectly", Quoted: true})
		case spv.DecorationFuncParamAttr:
			if kind := spv.FunctionParameterAttribute(c[1]); kind <= spv.FunctionParameterAttributeSext || kind == spv.FunctionParameterAttributeNoAlias {
				own.Result, _ = d.addAttribute(own.Result, c, f.ir.Result(), nil)
			}
		default:
			others = append(others, d.literalTwin(c))
		}
	}
	d.attachDecorations(&f.ir.Value, others)
	d.readParamAttributes(f, &own)
	if own.Result == nil && own.Params == nil && len(own.Func) == len(common.Func) {
		f.ir.SetAttributes(common)
		return
	}
	f.ir.SetAttributes(new(own))
	if affectsCalls(own.Result) || slices.ContainsFunc(own.Params, affectsCalls) {
		f.call.SetAttributes(&ir.Attributes{Result: own.Result, Params: own.Params})
	}
}

// affectsCalls reports whether a set changes how a value is passed, so that calls must repeat it.
func affectsCalls(set ir.AttributeSet) bool {
	return set.Pointee() != nil || set.Has("zeroext") || set.Has("signext")
}

func (d *decoder) controlAttributes(control spv.FunctionControl) *ir.Attributes {
	if known := d.attributes[control]; known != nil {
		return known
	}
	// Any function may hold a barrier, or be linked with one that does. LLVM finds out which do not.
	set := ir.AttributeSet{{Name: "convergent"}, {Name: "nounwind"}}
	switch {
	case control&spv.FunctionControlOptNoneEXT != 0:
		set = append(set, ir.Attribute{Name: "noinline"}, ir.Attribute{Name: "optnone"})
	case control&spv.FunctionControlDontInline != 0:
		set = append(set, ir.Attribute{Name: "noinline"})
	case control&spv.FunctionControlInline != 0:
		set = append(set, ir.Attribute{Name: "alwaysinline"})
	}
	if tool := d.source.Generator >> 16; control&spv.FunctionControlConst != 0 && tool != khronosTranslator && tool != llvmBackEnd {
		set = append(set, ir.Attribute{Name: "readnone"})
	} else if control&(spv.FunctionControlConst|spv.FunctionControlPure) != 0 {
		set = append(set, ir.Attribute{Name: "readonly"})
	}
	d.attributes[control] = &ir.Attributes{Func: set}
	return d.attributes[control]
}

func (d *decoder) readParamAttributes(f *function, own *ir.Attributes) {
	var attached []*ir.Metadata
	returnsStruct := false
	for i, id := range f.params {
		var (
			set    ir.AttributeSet
			others []decoration
			taken  bool
		)
		for c := range d.decorations(id) {
			c = d.literalTwin(c)
			if set, taken = d.addAttribute(set, c, f.ir.Params[i].Type, f.ir.Params[i].Elem); !taken {
				others = append(others, c)
			}
		}
		if set.Has("sret") {
			if i > 1 || returnsStruct || !f.ir.Result().IsVoid() {
				set = set.Without("sret") // LLVM allows it nowhere else
			}
			returnsStruct = true
		}
		if len(set) > 0 {
			if own.Params == nil {
				own.Params = make([]ir.AttributeSet, len(f.params))
			}
			own.Params[i] = set
		}
		if node := d.decorationsNode(others); node != nil {
			if attached == nil {
				attached = slices.Repeat([]*ir.Metadata{ir.NewTuple()}, len(f.params))
			}
			attached[i] = node
		}
	}
	if attached != nil {
		f.ir.Attach(ir.AttachParamDecorations, ir.NewTuple(attached...))
	}
}

// addAttribute adds the attribute for a decoration on a value of type t, and reports whether there is one. It leaves out
// one that cannot apply to t, or that contradicts one in the set.
func (d *decoder) addAttribute(set ir.AttributeSet, c decoration, t, pointee *ir.Type) (ir.AttributeSet, bool) {
	var attribute ir.Attribute
	applies, rival := t.IsPointer(), ""
	switch c.kind() {
	case spv.DecorationAlignment:
		attribute, applies = ir.Attribute{Name: "align", Int: alignment(c[1])}, applies && c[1] != 0
	case spv.DecorationMaxByteOffset:
		attribute, applies = ir.Attribute{Name: "dereferenceable", Int: uint64(c[1])}, applies && c[1] != 0
	case spv.DecorationRestrict:
		attribute.Name = "noalias"
	case spv.DecorationFuncParamAttr:
		if int(c[1]) >= len(paramAttributes) {
			return set, false
		}
		attribute.Name, rival = paramAttributes[c[1]].name, paramAttributes[c[1]].rival
		switch spv.FunctionParameterAttribute(c[1]) {
		case spv.FunctionParameterAttributeZext, spv.FunctionParameterAttributeSext:
			applies = t.IsInt()
		case spv.FunctionParameterAttributeByVal, spv.FunctionParameterAttributeSret:
			attribute.Type = d.sized(pointee)
		}
	default:
		return set, false
	}
	if applies && !set.Has(attribute.Name) && !set.Has(rival) {
		set = append(set, attribute)
	}
	return set, true
}

var paramAttributes = [...]struct{ name, rival string }{
	spv.FunctionParameterAttributeZext:        {"zeroext", "signext"},
	spv.FunctionParameterAttributeSext:        {"signext", "zeroext"},
	spv.FunctionParameterAttributeByVal:       {"byval", "sret"},
	spv.FunctionParameterAttributeSret:        {"sret", "byval"},
	spv.FunctionParameterAttributeNoAlias:     {"noalias", ""},
	spv.FunctionParameterAttributeNoCapture:   {"nocapture", ""},
	spv.FunctionParameterAttributeNoWrite:     {"readonly", "readnone"},
	spv.FunctionParameterAttributeNoReadWrite: {"readnone", "readonly"},
}
