package text

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// conventions names the calling conventions that have a keyword in every LLVM.
var conventions = [...]struct {
	keyword string
	number  ir.CallConv
}{
	{"spir_func", ir.CallSPIRFunc}, {"spir_kernel", ir.CallSPIRKernel}, {"ccc", ir.CallC}, {"fastcc", ir.CallFast},
	{"coldcc", ir.CallCold}, {"amdgpu_kernel", ir.CallAMDGPUKernel}, {"ptx_kernel", 71}, {"ptx_device", 72}, {"intel_ocl_bicc", 77},
}

// symbolDefinitions makes every symbol, and only then reads the parts that may refer to symbols.
func (p *parser) symbolDefinitions(globals []entity, functions []*functionText) {
	for _, f := range functions {
		p.seek(f.start)
		p.functionHead(f)
	}
	declared := make([]bool, len(globals))
	for i := range globals {
		p.seek(globals[i].start)
		declared[i] = p.globalHead(globals[i].name)
		globals[i].start = p.start
	}
	for i, g := range p.module.Globals {
		if p.seek(globals[i].start); g.Alias && g.Type == nil {
			g.Type = p.aliasee().Type
		}
	}
	for i, g := range p.module.Globals {
		if p.seek(globals[i].start); g.Alias {
			g.Init = p.aliasee()
		} else if !declared[i] {
			g.Init = p.value(g.Elem)
		}
		p.globalTail(g)
	}
	heights := map[*ir.Value]int{}
	for i, g := range p.module.Globals {
		p.aliasHeight(&g.Value, heights, globals[i].name, 1)
	}
	for _, f := range functions {
		if f.function != nil {
			p.seek(f.start)
			p.functionTail(f)
		}
	}
}

// symbolPrefix is the keywords that start a variable or a function.
type symbolPrefix struct {
	linkage    ir.Linkage
	stated     bool
	visibility ir.Visibility
}

func (p *parser) symbolPrefix() (prefix symbolPrefix) {
	prefix.linkage, prefix.stated = acceptKeyword(&p.lexer, ir.External, ir.LinkageCount-1)
	for ; ; p.next() {
		switch p.word() {
		case "hidden":
			prefix.visibility = ir.Hidden
		case "protected":
			prefix.visibility = ir.Protected
		case "default", "dso_local", "dso_preemptable", "dllimport", "dllexport":
		case "thread_local":
			p.refuse("thread_local")
		default:
			return prefix
		}
	}
}

func (p *parser) unnamedAddr() bool {
	return !p.acceptWord("local_unnamed_addr") && p.acceptWord("unnamed_addr")
}

func (p *parser) defineSymbol(name token, symbol *ir.Symbol, prefix symbolPrefix) {
	symbol.Linkage, symbol.Visibility = prefix.linkage, prefix.visibility
	if strings.IndexByte(name.text, 0) >= 0 {
		p.rejectAt(name.start, "a name cannot hold a NUL")
	}
	if name.text != "" {
		p.symbols.define(&p.lexer, name, &symbol.Value)
	}
}

// globalHead reads a variable up to its initializer, and reports whether it has none.
func (p *parser) globalHead(name token) bool {
	prefix, unnamed, space := p.symbolPrefix(), p.unnamedAddr(), p.addressSpace(0)
	external := p.acceptWord("externally_initialized")
	if p.is("ifunc") {
		p.refuse("ifunc")
	}
	const variable, constant, alias = 0, 1, 2
	kind := p.oneOf([]string{variable: "global", constant: "constant", alias: "alias"}, `"global" or "constant"`)
	var g *ir.Global
	if kind == alias {
		g = p.module.AddGlobal(name.name(), p.anyType(), space)
		p.expect(',')
		if g.Type = nil; !p.atUntypedAliasee() {
			start := p.start
			g.Type = p.dataType()
			p.seek(start)
		}
	} else {
		g = p.module.AddGlobal(name.name(), p.dataType(), space)
	}
	g.UnnamedAddr, g.ExternallyInitialized, g.Constant, g.Alias = unnamed, external, kind == constant, kind == alias
	p.defineSymbol(name, &g.Symbol, prefix)
	return prefix.stated && (g.Linkage == ir.External || g.Linkage == ir.ExternWeak)
}

func (p *parser) atUntypedAliasee() bool {
	return p.is("bitcast") || p.is("getelementptr") || p.is("addrspacecast") || p.is("inttoptr")
}

func (p *parser) aliasee() (v *ir.Value) {
	start := p.start
	if p.atUntypedAliasee() {
		v = p.expression()
	} else {
		v = p.typedValue()
	}
	if !v.Type.IsPointer() {
		p.rejectAt(start, "an alias must stand for a pointer, not %s", v.Type)
	}
	return v
}

// aliasHeight measures a constant with its aliases expanded, and rejects an alias that leads back to itself.
func (p *parser) aliasHeight(v *ir.Value, heights map[*ir.Value]int, root token, depth int) int {
	const measuring = -1
	parts := v.Args
	if g := v.Global(); g != nil && g.Alias {
		parts = []*ir.Value{g.Init}
	}
	if len(parts) == 0 {
		return 0
	}
	p.limitNesting(depth, root.start)
	switch heights[v] {
	case measuring:
		p.rejectAt(root.start, "the alias %s stands for itself, or for one that does", root.spelling())
	case 0:
		heights[v] = measuring
		below := 0
		for _, part := range parts {
			below = max(below, p.aliasHeight(part, heights, root, depth+1))
		}
		heights[v] = below + 1
		p.limitNesting(below+1, root.start)
	}
	return heights[v]
}

func (p *parser) globalTail(g *ir.Global) {
	var attached []ir.Attachment
	for p.accept(',') {
		if p.kind == tokenMetadata {
			attached = append(attached, p.attachment())
		} else if !p.symbolProperty(&g.Symbol) {
			p.unexpected("a property of a variable")
		}
	}
	g.SetAttachments(attached)
	if set := p.functionAttributes(); len(set) > 0 {
		g.SetAttributes(&ir.Attributes{Func: set})
	}
	p.endEntity()
}

// symbolProperty reads one of the properties that follow a variable or a function, and reports whether there was one.
func (p *parser) symbolProperty(symbol *ir.Symbol) bool {
	switch {
	case p.acceptWord("align"):
		symbol.SetAlign(p.alignment())
	case p.acceptWord("section"):
		symbol.Section = p.quoted()
	case p.acceptWord("comdat") || p.acceptWord("prefalign"):
		p.skipParentheses()
	case p.acceptWord("partition") || p.acceptWord("code_model"):
		p.quoted()
	case p.is("no_sanitize_address") || p.is("no_sanitize_hwaddress") || p.is("sanitize_address_dyninit") || p.is("sanitize_memtag"):
		p.next()
	default:
		return false
	}
	return true
}

func (p *parser) convention() ir.CallConv {
	for _, each := range &conventions {
		if p.acceptWord(each.keyword) {
			return each.number
		}
	}
	switch word := p.word(); {
	case word == "cc":
		p.next()
		return ir.CallConv(p.unsigned(10))
	case strings.HasPrefix(word, "cc") && allDigits(word[2:]):
		p.seek(p.start + 2)
		return ir.CallConv(p.unsigned(10))
	case strings.HasSuffix(word, "cc") || strings.HasPrefix(word, "amdgpu_"):
		p.refuse("the calling convention " + word)
	}
	return ir.CallC
}

// functionHead reads a function up to its attributes. A declaration's attachments come first, and wait for functionTail.
func (p *parser) functionHead(text *functionText) {
	text.attachments = p.start
	for p.accept(tokenMetadata) {
		if p.kind == tokenTuple {
			p.skipBody()
		} else {
			p.take(tokenMetadata, "a metadata node")
			p.skipParentheses()
		}
	}
	prefix, convention := p.symbolPrefix(), p.convention()
	attributes := &ir.Attributes{Result: p.attributes(nil)}
	start, result := p.here(), p.anyType()
	p.checkResultType(result, start)
	name := p.take(tokenGlobal, "a function's name")
	params, variadic := p.parameters(text, attributes)
	if strings.HasPrefix(name.text, "llvm.") && text.open != 0 {
		p.rejectAt(name.start, "the intrinsic %s cannot have a body", name.spelling())
	} else if isDebugIntrinsic(name.text) {
		return
	}
	if lacksLifetimeSize(name.text, len(params)) {
		params, text.params = slices.Insert(params, 0, p.types.I64), slices.Insert(text.params, 0, token{})
		attributes.Params = slices.Insert(attributes.Params, 0, ir.AttributeSet{{Name: "immarg"}})
	}
	f := p.module.AddFunction(name.name(), p.types.Func(result, params, variadic))
	f.CallConv, f.UnnamedAddr = convention, p.unnamedAddr()
	f.Type = p.pointerTo(f.Elem, p.addressSpace(p.module.LayoutSpace("P")))
	f.SetAttributes(attributes)
	for i, param := range text.params {
		f.Params[i].SetLocalName(param.name())
	}
	p.defineSymbol(name, &f.Symbol, prefix)
	text.function, text.start = f, p.start
}

// lacksLifetimeSize reports whether a function is a lifetime marker as LLVM has them from version 22 on.
func lacksLifetimeSize(name string, params int) bool {
	return params == 1 && (strings.HasPrefix(name, "llvm.lifetime.start") || strings.HasPrefix(name, "llvm.lifetime.end"))
}

func (p *parser) parameters(text *functionText, attributes *ir.Attributes) (types []*ir.Type, variadic bool) {
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		if p.acceptWord("...") {
			p.expect(')')
			return types, true
		}
		t, _ := p.paramType()
		types, attributes.Params = append(types, t), append(attributes.Params, p.attributes(nil))
		name := token{start: p.start}
		if p.kind == tokenLocal {
			name = p.take(tokenLocal, "")
		}
		text.params = append(text.params, name)
	}
	return types, false
}

func (p *parser) functionTail(text *functionText) {
	f := text.function
	attributes := f.Attributes()
	attributes.Func = p.functionAttributes()
	if align := attributes.Func.Find("align"); align != nil && !align.Quoted {
		f.SetAlign(align.Int)
		attributes.Func = attributes.Func.Without("align")
	}
	if trimParams(attributes) {
		f.SetAttributes(nil)
	}
	for p.symbolProperty(&f.Symbol) {
	}
	if p.acceptWord("personality") { // the instructions that would use it are refused
		p.typedValue()
	}
	if text.open == 0 {
		p.endEntity()
		p.seek(text.attachments)
	}
	var attached []ir.Attachment
	for p.kind == tokenMetadata {
		attached = append(attached, p.attachment())
	}
	f.SetAttachments(attached)
	if text.open != 0 && p.start != text.open {
		p.unexpected("a function body")
	}
}

// trimParams drops the empty sets at the end of the parameters', and reports whether no attribute is left at all.
func trimParams(a *ir.Attributes) bool {
	for len(a.Params) > 0 && len(a.Params[len(a.Params)-1]) == 0 {
		a.Params = a.Params[:len(a.Params)-1]
	}
	return len(a.Func)+len(a.Result)+len(a.Params) == 0
}
