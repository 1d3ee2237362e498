package openclc

import (
	"cmp"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A printer writes one function, or with none the initializer of a variable.
type printer struct {
	*unit
	plan
	f      *ir.Function
	locals *scope
	punned spaceSet

	values       []expr // by value ID, what has a name
	shared       map[*ir.Global]expr
	labels       []string // by block ID
	placed       []placement
	phiValues    ir.PhiValues
	hasPlace     []bool   // by block ID: it has been written, or will be after what is being written
	declarations []string // at the start of the body
	out          []statement
	loc          *ir.Metadata
}

func (p *printer) add(s statement) { p.out = append(p.out, s) }

func (p *printer) say(text string) { p.add(statement{text: text, loc: p.loc}) }

// collect returns the statements that write adds.
func (p *printer) collect(write func()) []statement {
	outer, placed := p.out, len(p.placed)
	p.out = nil
	write()
	p.writePlaced(placed)
	inner := p.out
	p.out = outer
	return inner
}

// value returns the name of v, or its expression.
func (p *printer) value(v *ir.Value) expr {
	switch {
	case v.IsConstant():
		return p.constant(v)
	case p.values[v.ID].text == "":
		return p.compute(v)
	}
	return p.values[v.ID]
}

// blank returns the traits of a variable of type t, as [printer.plain] gives them.
func (p *printer) blank(t *ir.Type) expr {
	if t.IsVector() && t.Elem.IsBool() {
		return expr{mask: maskBits}
	}
	return expr{}
}

// variableFor names a variable that can hold e, of type t, and declares it.
func (p *printer) variableFor(e expr, t *ir.Type, wanted, stem string) (variable expr, declaration string) {
	variable = expr{text: p.locals.claim(wanted, stem), signed: e.signed, mask: e.mask, readOnly: e.readOnly}
	typeName := p.valueName(t, e.signed)
	switch {
	case isReference(t):
		fault.Refuse("OpenCL C cannot choose a %s at run time", p.handleName(t))
	case e.mask != 0:
		typeName = integerName(e.mask, true, t)
	case e.readOnly:
		typeName = "const " + typeName
	}
	return variable, typeName + " " + variable.text
}

// newVariable gives v a variable that can hold e, and returns its declaration.
func (p *printer) newVariable(v *ir.Value, e expr) (declaration string) {
	stem := "v"
	if v.Type.IsPointer() {
		stem = "p"
	}
	p.values[v.ID], declaration = p.variableFor(e, v.Type, cmp.Or(v.LocalName(), joinedName(v, 2)), stem)
	p.values[v.ID].small = e.small && v.Op != ir.OpPhi
	return declaration
}

// joinedName returns the source's name for a value that comes to a phi, through this many phis at most; or "".
func joinedName(v *ir.Value, phis int) (name string) {
	if v.Attached(wasVariable) != nil {
		return v.LocalName()
	}
	for i := 0; v.Op == ir.OpPhi && phis > 0 && i < min(len(v.Args), 4) && name == ""; i++ {
		name = joinedName(v.Args[i], phis-1)
	}
	return name
}

// assign gives v a variable, with e as its value.
func (p *printer) assign(v *ir.Value, e expr) {
	target := p.newVariable(v, e)
	if p.uses[v.ID].leavesLoop {
		p.declarations, target = append(p.declarations, target+";"), p.values[v.ID].text
	}
	p.say(target + " = " + e.pointer().loosely().text + ";")
}

// temporary evaluates e now.
func (p *printer) temporary(e expr, t *ir.Type) expr {
	variable, declaration := p.variableFor(e, t, "", "t")
	p.say(declaration + " = " + e.pointer().loosely().text + ";")
	return variable
}

func (p *printer) instruction(v *ir.Value) {
	if v.Loc != nil {
		p.loc = v.Loc
	}
	switch {
	case v.Op == ir.OpPhi || p.folded[v.ID] || p.isAlias(v):
	case v.Op == ir.OpAlloca:
		p.values[v.ID] = p.declareVariable(v, v.LocalName())
	case v.Op == ir.OpStore:
		p.store(v)
	case v.Op == ir.OpInsertValue:
		p.insertMember(v)
	case v.Op == ir.OpCall && p.uses[v.ID].count == 0:
		p.say(p.call(v).text + ";")
	case v.Op == ir.OpCall && v.Type.Is(ir.SamplerType):
		p.values[v.ID] = p.call(v)
	default:
		p.assign(v, p.compute(v))
	}
}

// function adds the definition of f to the page.
func (u *unit) function(f *ir.Function, w *page) {
	p := &printer{unit: u, plan: u.planFor(f), f: f, locals: newScope(u.names), punned: u.facts[f.ID].punned,
		values: make([]expr, f.ValueCount()), shared: map[*ir.Global]expr{}, labels: make([]string, f.BlockCount()), hasPlace: make([]bool, f.BlockCount())}
	var head string
	if f.Kernel != nil {
		head = p.kernelHead()
	} else {
		head = p.functionHead()
	}
	p.place(f.Blocks[0], position{})
	p.writePlaced(0)
	if last := len(p.out) - 1; p.out[last].text == "return;" {
		p.out = p.out[:last]
	}
	w.labels = p.labels
	w.line(0, "\n"+head+"\n{", nil)
	if mayContract(f) {
		w.line(0, "#pragma OPENCL FP_CONTRACT ON", nil)
	}
	for _, declaration := range p.declarations {
		w.line(1, declaration, nil)
	}
	w.statements(1, p.out)
	w.line(0, "}", nil)
}

// mayContract reports whether f has sums and products, and all of them may be fused. C cannot say that of only some.
func mayContract(f *ir.Function) (allowed bool) {
	for v := range f.Instructions() {
		if v.Op == ir.OpFAdd || v.Op == ir.OpFSub || v.Op == ir.OpFMul {
			if !v.Has(ir.FlagContract) {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

func byValue(f *ir.Function, param int) *ir.Type {
	if byval := f.Attributes().OfParam(param).Find("byval"); byval != nil {
		return byval.Type
	}
	return nil
}

// valueParam declares a parameter that the module passes by the address of a copy.
func (p *printer) valueParam(param *ir.Value, t *ir.Type, name string) string {
	if param.Type.Space != ir.SpacePrivate {
		fault.Refuse("OpenCL C passes values in private memory, and parameter %d is a copy in address space %d", param.Imm, param.Type.Space)
	}
	p.values[param.ID] = expr{text: name, addressOf: true, rooted: true}
	if t.Kind == ir.KindArray {
		p.values[param.ID].text += ".e"
	}
	wanted := p.f.Attributes().OfParam(int(param.Imm)).Int("align")
	if wanted > p.layout.Align(t) && !p.isEmpty(t) {
		copied := p.locals.claim(name, "arg")
		p.declarations = append(p.declarations, p.valueName(t, false)+" "+copied+alignedTo(wanted)+" = "+name+";")
		p.values[param.ID].text = copied + strings.TrimPrefix(p.values[param.ID].text, name)
	}
	if param.Type.Elem != t || !p.isAddressable(t) {
		p.values[param.ID] = cast(p.typeName(param.Type, false), p.values[param.ID].pointer())
	}
	return p.valueName(t, false) + " " + name
}

func (p *printer) functionHead() string {
	f := p.f
	var params []string
	for i, param := range f.Params {
		name := p.locals.claim(param.LocalName(), "arg")
		if t := byValue(f, i); t != nil {
			params = append(params, p.valueParam(param, t, name))
			continue
		}
		p.values[param.ID] = p.blank(param.Type)
		p.values[param.ID].text = name
		params = append(params, p.valueName(param.Type, false)+" "+name)
	}
	// Only a kernel can declare a variable in local memory.
	for _, g := range p.facts[f.ID].shared {
		p.shared[g] = primary(p.locals.claim(variableName(g), "shared"))
		params = append(params, p.typeName(g.Type, false)+" "+p.shared[g].text)
	}
	head := p.valueName(f.Result(), false) + " " + p.symbols[&f.Value] + parameterList(params)
	if p.isExported[&f.Value] {
		return head
	}
	return "static " + head
}

func parameterList(params []string) string {
	const lineLength = 100
	line := strings.Join(params, ", ")
	switch {
	case line == "":
		return "(void)"
	case len(line) > lineLength:
		return "(\n\t" + strings.Join(params, ",\n\t") + ")"
	}
	return "(" + line + ")"
}
