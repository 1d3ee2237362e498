package ocl

import (
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_vector_compute: ESIMD marks its functions, parameters and variables with attributes whose names start with VC.

// vectorAttribute pairs one with its decoration. Its value is the decoration's operand, if that has one.
type vectorAttribute struct {
	name       string
	decoration spv.Decoration
}

var (
	singleElement = vectorAttribute{"VCSingleElementVector", spv.DecorationSingleElementVectorINTEL}

	vectorFunctionAttributes = []vectorAttribute{
		{"VCFunction", spv.DecorationVectorComputeFunctionINTEL},
		{"VCStackCall", spv.DecorationStackCallINTEL},
		{"VCSIMTCall", spv.DecorationSIMTCallINTEL},
		{"VCCallable", spv.DecorationVectorComputeCallableFunctionINTEL},
	}
	vectorResultAttributes    = []vectorAttribute{singleElement}
	vectorParameterAttributes = []vectorAttribute{
		{"VCArgumentIOKind", spv.DecorationFuncParamIOKindINTEL},
		{"VCMediaBlockIO", spv.DecorationMediaBlockIOINTEL},
		singleElement,
	}
	vectorVariableAttributes = []vectorAttribute{
		{"VCGlobalVariable", spv.DecorationVectorComputeVariableINTEL},
		{"VCByteOffset", spv.DecorationGlobalVariableOffsetINTEL},
		{"VCVolatile", spv.DecorationVolatile},
		singleElement,
	}
)

// vectorModes are the attributes of a kernel that are execution modes.
var vectorModes = [...]struct {
	name string
	mode spv.ExecutionMode
}{
	{"VCSLMSize", spv.ExecutionModeSharedLocalMemorySizeINTEL},
	{"VCNamedBarrierCount", spv.ExecutionModeNamedBarrierCountINTEL},
	{"VCFCEntry", spv.ExecutionModeFastCompositeKernelINTEL},
}

// numbersOfAttribute returns an attribute's value as the operands of an enumerant that has one or none.
func numbersOfAttribute(attribute *ir.Attribute, enumerant *spv.EnumerantInfo) []uint32 {
	if len(enumerant.Parameters) == 0 {
		return nil
	}
	return []uint32{numberOfAttribute(attribute)}
}

func numberOfAttribute(attribute *ir.Attribute) uint32 {
	number, err := strconv.ParseUint(attribute.Text, 0, 32)
	if err != nil {
		fault.Reject("the attribute %s is %q, which is no 32-bit number", attribute.Name, attribute.Text)
	}
	return uint32(number)
}

// attributeOfNumbers is the inverse of [numbersOfAttribute].
func attributeOfNumbers(name string, numbers ...uint32) ir.Attribute {
	attribute := ir.Attribute{Name: name, Quoted: true}
	if len(numbers) > 0 {
		attribute.Text = strconv.FormatUint(uint64(numbers[0]), 10)
	}
	return attribute
}

// asDecorations takes the attributes that a table has out of a set.
func asDecorations(types *ir.Types, set *ir.AttributeSet, table []vectorAttribute) (decorations []ir.Decoration) {
	for _, each := range table {
		if attribute := set.Find(each.name); attribute != nil {
			operands := numbersOfAttribute(attribute, spv.KindDecoration.Enumerant(uint32(each.decoration)))
			decorations = append(decorations, ir.NewDecoration(types, each.decoration, operands...))
			*set = set.Without(each.name)
		}
	}
	return decorations
}

// asAttribute adds to a set the attribute that a table has for a decoration, and reports whether it has one.
func asAttribute(d ir.Decoration, set *ir.AttributeSet, table []vectorAttribute) bool {
	at := slices.IndexFunc(table, func(each vectorAttribute) bool { return each.decoration == d.Kind() })
	if at >= 0 {
		*set = set.With(attributeOfNumbers(table[at].name, literalsOfNodes(ir.AttachDecorations, d.Elements()[1:])...))
	}
	return at >= 0
}

func hasVectorAttribute(set ir.AttributeSet) bool {
	return slices.ContainsFunc(set, func(a ir.Attribute) bool { return a.Quoted && len(a.Name) > 2 && a.Name[:2] == "VC" })
}

func readVectorVariable(types *ir.Types, g *ir.Global) {
	if set := g.Attributes().OfFunc(); hasVectorAttribute(set) {
		g.Decorate(asDecorations(types, &set, vectorVariableAttributes)...)
		g.SetAttributes(&ir.Attributes{Func: set})
	}
}

func writeVectorVariable(g *ir.Global) {
	if g.IsDecorated(spv.DecorationVectorComputeVariableINTEL) {
		set := g.Attributes().OfFunc()
		takeDecorations(&g.Value, func(d ir.Decoration) bool { return asAttribute(d, &set, vectorVariableAttributes) })
		g.SetAttributes(&ir.Attributes{Func: set})
	}
}

func readVectorFunction(f *ir.Function) {
	types, old := f.Module.Types, f.Attributes()
	if old == nil || !hasVectorAttribute(old.Func) && !hasVectorAttribute(old.Result) && !slices.ContainsFunc(old.Params, hasVectorAttribute) {
		return
	}
	attributes := old.Clone(len(f.Params))
	f.Decorate(asDecorations(types, &attributes.Func, vectorFunctionAttributes)...)
	f.Decorate(asDecorations(types, &attributes.Result, vectorResultAttributes)...)
	for i := range f.Params {
		decorateParameter(f, i, asDecorations(types, &attributes.Params[i], vectorParameterAttributes)...)
	}
	for _, each := range &vectorModes {
		if attribute := attributes.Func.Find(each.name); attribute != nil && f.Kernel != nil {
			setMode(f.Kernel, each.mode, numbersOfAttribute(attribute, spv.KindExecutionMode.Enumerant(uint32(each.mode))))
			attributes.Func = attributes.Func.Without(each.name)
		}
	}
	if attribute := attributes.Func.Find(floatControlAttribute); attribute != nil {
		floatControl(numberOfAttribute(attribute)).applyTo(f)
		attributes.Func = attributes.Func.Without(floatControlAttribute)
	}
	f.SetAttributes(attributes)
}

func writeVectorFunction(f *ir.Function) {
	if !f.IsVectorCompute() {
		return
	}
	attributes := f.Attributes().Clone(len(f.Params))
	if control, found := takeFloatControl(f); found {
		attributes.Func = attributes.Func.With(attributeOfNumbers(floatControlAttribute, uint32(control)))
	}
	takeDecorations(&f.Value, func(d ir.Decoration) bool {
		return asAttribute(d, &attributes.Func, vectorFunctionAttributes) || asAttribute(d, &attributes.Result, vectorResultAttributes)
	})
	for i := range f.Params {
		if all := parameterDecorations(f, i); len(all) > 0 {
			setParameterDecorations(f, i, slices.DeleteFunc(all, func(d ir.Decoration) bool {
				return asAttribute(d, &attributes.Params[i], vectorParameterAttributes)
			}))
		}
	}
	for _, each := range &vectorModes {
		if operands, found := f.Kernel.Mode(each.mode); found {
			attributes.Func = attributes.Func.With(attributeOfNumbers(each.name, operands...))
			f.Kernel.Modes = slices.DeleteFunc(f.Kernel.Modes, func(mode ir.Mode) bool { return mode.Mode == each.mode })
		}
	}
	f.SetAttributes(attributes)
}
