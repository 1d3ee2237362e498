package ptxsim

import "math/bits"

// A declarator is what comes before the name in a declaration.
type declarator struct {
	space        space
	typ          scalar
	lanes, align int
	opaque       string
	pointer      string
	pointeeAlign int
}

func (p *parser) parseDeclarator() declarator {
	d := declarator{lanes: 1}
	for p.atDirective() {
		word := p.next()[1:]
		in, isSpace := spaceNamed(word)
		typ, isType := scalarNamed(word)
		switch {
		case isSpace && d.pointer != "":
			d.pointer = word
		case isSpace && d.space == genericSpace:
			d.space = in
		case isType:
			d.typ = typ
		case word == "align" && d.pointer != "":
			d.pointeeAlign = p.parseAlignment()
		case word == "align":
			d.align = p.parseAlignment()
		case word == "ptr":
			d.pointer, d.pointeeAlign = "generic", 4
		case word == "v2" || word == "v4":
			d.lanes = int(word[1] - '0')
		case word == "texref" || word == "surfref" || word == "samplerref":
			d.typ, d.opaque = u64, word
		default:
			fail("unsupported directive %q", "."+word)
		}
	}
	if d.space == genericSpace || d.typ.bits == 0 || d.typ == pred && d.space != registerSpace {
		fail("expected a state space and a type that it can hold before %q", p.token)
	}
	if d.align == 0 {
		d.align = d.typ.size() * d.lanes
	}
	return d
}

func (p *parser) parseAlignment() int {
	align := p.count()
	if bits.OnesCount(uint(align)) != 1 || align > 1<<16 {
		fail("unsupported alignment %d", align)
	}
	return align
}

// parseVariable reads a name and its dimensions. The strides are the sizes of the elements at each level of braces.
func (p *parser) parseVariable(d declarator) (sym *symbol, strides []int) {
	sym = &symbol{name: p.name(), space: d.space, typ: d.typ, opaque: d.opaque, align: d.align, size: d.typ.size()}
	for p.accept("[") {
		n := 0
		if p.token != "]" {
			n = p.count()
		}
		p.expect("]")
		strides = append(strides, n)
	}
	if d.lanes > 1 {
		strides = append(strides, d.lanes)
	}
	for i := len(strides) - 1; i >= 0; i-- {
		strides[i], sym.size = sym.size, sym.size*strides[i]
		if sym.size > maxBuffer || len(strides) > maxNesting {
			fail("%s is too large", sym.name)
		}
	}
	return sym, strides
}

func (p *parser) parseVariables(external bool) {
	d := p.parseDeclarator()
	p.list(";", func() {
		sym, strides := p.parseVariable(d)
		switch {
		case d.space == registerSpace:
			p.declareRegisters(sym.name, d)
			return
		case external && d.space == sharedSpace:
			sym.address = dynamicBase
		case external:
			sym.undefined = true
		case d.opaque == "samplerref" && d.space == globalSpace:
			sym.address = p.module.device.NewSampler(p.parseSampler())
		case d.opaque != "":
			fail("unsupported .%s variable %s", d.opaque, sym.name)
		case d.space == globalSpace || d.space == constSpace:
			p.defineStatic(sym, strides)
			return
		case d.space == sharedSpace:
			sym.address = sharedBase + uint64(p.module.shared.add(sym.size, sym.align, readable|writable))
		case d.space == localSpace:
			p.placeInFrame(sym, readable|writable)
		default:
			sym.staged, sym.address = true, uint64(p.staging)
			p.staging += sym.size
			p.function.stagingSize = max(p.function.stagingSize, p.staging)
		}
		p.scope.declare(sym)
	})
}

func (p *parser) declareRegisters(name string, d declarator) {
	if p.accept("<") {
		if _, declared := p.scope.ranges[name]; declared || d.lanes > 1 {
			fail("the range %s is declared twice or holds vectors", name)
		}
		p.scope.ranges[name] = registerRange{d.typ, p.count()}
		p.expect(">")
		return
	}
	sym := p.newRegister(name, d.typ)
	for i := 0; d.lanes > 1 && i < d.lanes; i++ {
		sym.lanes = append(sym.lanes, p.newRegister(name, d.typ))
	}
	p.scope.declare(sym)
}

// defineStatic allocates a .global or .const variable. What its initializer leaves out is zero.
func (p *parser) defineStatic(sym *symbol, strides []int) {
	var initial []byte
	if p.accept("=") {
		initial = p.parseInitializer(nil, sym.typ, strides)
	}
	if sym.size == 0 {
		sym.size = len(initial)
	}
	if len(initial) > sym.size {
		fail("the initializer of %s is too long", sym.name)
	}
	device := p.module.device
	if sym.space == constSpace {
		offset := device.constant.add(sym.size, sym.align, readable)
		sym.address = constBase + uint64(offset)
		copy(device.constant.data[offset:], initial)
	} else {
		var err error
		if sym.address, err = device.Alloc(sym.size); err != nil {
			fail("%v", err)
		}
		memory := device.global(sym.address)
		clear(memory[copy(memory, initial):])
	}
	p.scope.declare(sym)
}

func (p *parser) parseInitializer(data []byte, typ scalar, strides []int) []byte {
	if len(strides) == 0 {
		var element [8]byte
		store(element[:], p.parseInitialValue(typ))
		return append(data, element[:typ.size()]...)
	}
	p.expect("{")
	p.list("}", func() {
		end := len(data) + strides[0]
		if data = p.parseInitializer(data, typ, strides[1:]); len(data) > end || end > maxBuffer {
			fail("an initializer is too long")
		}
		data = append(data, make([]byte, end-len(data))...)
	})
	return data
}

func (p *parser) parseInitialValue(typ scalar) uint64 {
	if p.atName() {
		if typ.bits < 32 {
			fail("an address does not fit a .%s", typ)
		}
		return p.parseInitialAddress()
	}
	v := p.literal()
	if !p.accept("(") {
		return v.as(typ)
	}
	defer p.expect(")")
	shift := bits.TrailingZeros64(v.bits)
	if v.bits>>shift != 0xff || shift%8 != 0 {
		fail("the mask %#x does not select one byte", v.bits)
	}
	if p.atName() {
		return p.parseInitialAddress() & v.bits >> shift
	}
	return p.literal().as(u64) & v.bits >> shift
}

func (p *parser) parseInitialAddress() uint64 {
	name := p.name()
	generic := name == "generic" && p.accept("(")
	if generic {
		name = p.name()
		p.expect(")")
	}
	sym := p.symbol(operand{kind: nameOperand, name: name, symbol: p.lookup(name)})
	if sym.function == nil && sym.space != globalSpace && sym.space != constSpace {
		fail("an initializer cannot hold the address of the .%s variable %s", sym.space, name)
	}
	return sym.address + bit(generic)*sym.space.genericBase() + p.offset()
}
