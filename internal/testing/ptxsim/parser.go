package ptxsim

import "strings"

// A function is a kernel, a device function or a prototype.
type function struct {
	Kernel
	isEntry         bool
	params, results []*symbol
	code            []instruction // nil until it is defined
	registers       []uint64      // what a new frame's registers hold: garbage and constants
	frameSlots      []int         // those that hold an offset in the frame, which a call turns into an address
	frame           window        // the layout of its parameters and local variables
	frameAlign      int
	stagingSize     int
}

// A parser reads a module in one pass, as PTX declares everything but labels before use.
type parser struct {
	lexer
	module        *Module
	scope         *scope
	statementLine int
	independent   bool // texmode_independent
	atModuleEnd   []func()

	function      *function
	constants     map[uint64]int
	staging       int
	atFunctionEnd []func()
}

func (p *parser) parseModule() {
	p.scope, p.statementLine = p.module.globals, 1
	p.next()
	p.expect(".version")
	p.literal()
	p.expect(".target")
	for more := true; more; more = p.accept(",") {
		p.independent = p.name() == "texmode_independent" || p.independent
	}
	if !p.accept(".address_size") || !p.accept("64") {
		fail("only .address_size 64 is supported")
	}
	for p.token != "" {
		p.statementLine = p.tokenLine
		if p.skipAnnotation() {
			continue
		}
		external := p.accept(".extern")
		_ = external || p.accept(".visible") || p.accept(".weak") || p.accept(".common")
		switch p.token {
		case ".entry", ".func":
			p.parseFunction()
		case ".global", ".const", ".shared":
			p.parseVariables(external)
		default:
			fail("unsupported directive %q", p.token)
		}
	}
	for _, check := range p.atModuleEnd {
		check()
	}
}

// skipAnnotation passes over a directive that does not change what is computed.
func (p *parser) skipAnnotation() bool {
	switch p.token {
	case ".file", ".loc":
		p.skipLine()
	case ".pragma":
		p.skipPast(";")
	case ".section":
		p.skipPast("}")
	default:
		return false
	}
	return true
}

func (p *parser) skipPast(end string) {
	for p.token != end && p.token != "" {
		p.next()
	}
	p.expect(end)
}

func (p *parser) parseFunction() {
	f := p.parseSignature(p.next() == ".entry")
	sym := p.scope.parent.symbols[f.Name]
	switch {
	case sym == nil:
		sym = &symbol{name: f.Name, function: f, address: functionBase + uint64(len(p.module.functions))}
		p.scope.parent.declare(sym)
		p.module.functions = append(p.module.functions, f)
	case sym.function == nil || p.token == "{" && sym.function.code != nil:
		fail("%s is defined twice", f.Name)
	case !sameSignature(sym.function, f):
		fail("%s differs from its earlier declaration", f.Name)
	}
	if !p.accept(";") {
		p.expect("{")
		p.parseBlock()
		p.emit("the end of the function", (*thread).leave)
		for _, resolve := range p.atFunctionEnd {
			resolve()
		}
		*sym.function = *f
	}
	p.scope, p.function, p.atFunctionEnd = p.module.globals, nil, nil
}

// parseSignature starts a function, and opens the scope of its parameters.
func (p *parser) parseSignature(isEntry bool) *function {
	f := &function{isEntry: isEntry, registers: []uint64{alwaysSlot: 1, sinkSlot: 0}, frameAlign: 1}
	p.function, p.scope, p.constants = f, newScope(p.scope), map[uint64]int{}
	if !isEntry && p.accept("(") {
		p.list(")", func() { f.results = append(f.results, p.parseParam(readable|writable|paramReadable|paramWritable)) })
	}
	f.Name = p.name()
	rights := paramReadable
	if !isEntry {
		rights |= readable | writable // its address, once taken, is a local one
	}
	if p.accept("(") {
		p.list(")", func() { f.params = append(f.params, p.parseParam(rights)) })
	}
	for p.atDirective() {
		if p.skipAnnotation() {
			continue
		}
		switch directive := p.next(); directive {
		case ".maxntid":
			f.MaxThreads = p.parseExtent()
		case ".reqntid":
			f.RequiredThreads = p.parseExtent()
		case ".minnctapersm", ".maxnctapersm", ".maxnreg":
			p.count()
		case ".noreturn":
		default:
			fail("unsupported directive %q", directive)
		}
	}
	return f
}

func sameSignature(a, b *function) bool {
	same := func(x, y []*symbol) bool {
		for i := range min(len(x), len(y)) {
			if x[i].size != y[i].size || x[i].align != y[i].align || x[i].space != y[i].space {
				return false
			}
		}
		return len(x) == len(y)
	}
	return a.isEntry == b.isEntry && same(a.params, b.params) && same(a.results, b.results)
}

func (p *parser) parseExtent() [3]int {
	extent := [3]int{p.count(), 1, 1}
	for i := 1; i < 3 && p.accept(","); i++ {
		extent[i] = p.count()
	}
	return extent
}

func (p *parser) parseParam(rights byte) *symbol {
	d := p.parseDeclarator()
	sym, _ := p.parseVariable(d)
	switch {
	case d.space == registerSpace && !p.function.isEntry && d.lanes == 1:
		sym = p.newRegister(sym.name, d.typ)
	case d.space == paramSpace && sym.size > 0:
		p.placeInFrame(sym, rights)
	default:
		fail("unsupported parameter %s", sym.name)
	}
	p.scope.declare(sym)
	if p.function.isEntry {
		param := Param{Name: sym.name, Type: d.opaque, Size: sym.size, Align: sym.align, Pointer: d.pointer, PointeeAlign: d.pointeeAlign}
		if d.opaque == "" {
			param.Type = d.typ.String()
		}
		p.function.Params = append(p.function.Params, param)
	}
	return sym
}

func (p *parser) placeInFrame(sym *symbol, rights byte) {
	sym.address = uint64(p.function.frame.add(sym.size, sym.align, rights))
	p.function.frameAlign = max(p.function.frameAlign, 2*sym.align)
}

// parseBlock reads statements up to and including the closing brace.
func (p *parser) parseBlock() {
	outer, staging := p.scope, p.staging
	p.scope = newScope(outer)
	for !p.accept("}") {
		p.statementLine = p.tokenLine
		switch {
		case p.skipAnnotation():
		case p.accept("{"):
			p.parseBlock()
		case p.atDirective():
			p.parseVariables(p.accept(".extern"))
		default:
			p.parseStatement()
		}
	}
	p.scope, p.staging = outer, staging
}

func (p *parser) parseStatement() {
	d := decoder{parser: p}
	guard, skipOn := alwaysSlot, uint64(0)
	if p.accept("@") {
		skipOn = bit(p.accept("!"))
		guard = p.register(p.parseOperand(0), pred, false)
	}
	d.opcode = p.name()
	if guard == alwaysSlot && p.accept(":") {
		p.parseLabel(d.opcode)
		return
	}
	text := []string{d.opcode}
	for p.atDirective() {
		d.modifiers = append(d.modifiers, p.token[1:])
		text = append(text, p.next())
	}
	d.text = strings.Join(text, "")
	p.list(";", func() { d.operands = append(d.operands, p.parseOperand(0)) })
	in := p.emit(d.text, d.decode())
	in.guard, in.skipOn = guard, skipOn
}

func (p *parser) parseLabel(name string) {
	s := p.scope
	switch {
	case p.accept(".branchtargets"):
		p.list(";", func() { s.targets[name] = append(s.targets[name], p.label(p.name())) })
	case p.accept(".calltargets"):
		p.list(";", func() { s.prototypes[name] = p.symbol(p.parseOperand(0)).function })
	case p.accept(".callprototype"):
		f, constants := p.function, p.constants
		s.prototypes[name] = p.parseSignature(false)
		p.function, p.constants, p.scope = f, constants, s
		p.expect(";")
	default:
		if _, defined := s.labels[name]; defined {
			fail("label %s is defined twice", name)
		}
		s.labels[name] = len(p.function.code)
	}
}

func (p *parser) emit(text string, run action) *instruction {
	f := p.function
	f.code = append(f.code, instruction{run: run, text: text, line: p.statementLine})
	return &f.code[len(f.code)-1]
}
