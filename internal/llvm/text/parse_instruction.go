package text

import "github.com/spirvbridge/spirvbridge/internal/ir"

// instruction fills in v, but for its operands, which it pushes.
func (p *parser) instruction(v *ir.Value) {
	start, word := p.start, p.word()
	if v.Op = opcode(word); v.Op == ir.OpInvalid || v.Op == ir.OpBuiltin && !p.canonical {
		switch word {
		case "invoke", "callbr", "indirectbr", "landingpad", "catchswitch", "catchpad", "catchret", "cleanuppad",
			"cleanupret":
			p.refuse("the instruction " + word)
		case "resume": // nothing can have unwound, as invoke is refused; rustc leaves these in blocks that are never reached
			p.next()
			p.typedValue()
			v.Op = ir.OpUnreachable
			return
		case "va_arg":
			p.nextArgument(v)
			return
		}
		p.unexpected("an instruction")
	}
	if p.next(); v.Op == ir.OpCall && word != "call" {
		p.expectWord("call")
	}
	isAtomic := (v.Op == ir.OpLoad || v.Op == ir.OpStore) && p.acceptWord("atomic")
	p.operationPrefix(v)
	switch v.Op {
	case ir.OpPhi:
		p.phi(v)
	case ir.OpAlloca:
		p.alloca(v)
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		p.access(v, isAtomic)
	case ir.OpFence:
		p.atomic(v, ir.Atomic{})
	case ir.OpCall:
		p.callInstruction(v)
	case ir.OpBuiltin:
		p.builtin(v)
	case ir.OpRet:
		p.ret()
	case ir.OpBr:
		p.branch()
	case ir.OpSwitch:
		p.switchCases()
	case ir.OpUnreachable:
	default:
		p.operation(v, start)
	}
}

// nextArgument reads a va_arg as a call of [ir.NextArgument].
func (p *parser) nextArgument(v *ir.Value) {
	p.next()
	list := p.typedValue()
	p.expect(',')
	v.Op, v.Type = ir.OpCall, p.dataType()
	v.Elem = p.types.Func(v.Type, []*ir.Type{list.Type}, false)
	p.push(&p.module.DeclareNextArgument(v.Type, list.Type).Value)
	p.push(list)
}

func (p *parser) phi(v *ir.Value) {
	v.Type = p.dataType()
	incoming := make([]*ir.Block, 0, 2)
	for more := p.kind == '['; more; more = p.acceptOperandComma() {
		p.expect('[')
		p.push(p.value(v.Type))
		p.expect(',')
		incoming = append(incoming, p.blockUse())
		p.expect(']')
	}
	v.SetIncoming(incoming)
}

func (p *parser) alloca(v *ir.Value) {
	if p.is("inalloca") || p.is("swifterror") {
		p.refuse(p.text)
	}
	v.Elem = p.dataType()
	space := ir.SpacePrivate
	for first := true; p.acceptOperandComma(); first = false {
		switch {
		case p.acceptWord("align"):
			v.SetAlign(p.alignment())
		case p.is("addrspace"):
			space = p.addressSpace(0)
		case !first:
			p.unexpected(`"align" or "addrspace"`)
		default:
			if count := p.typedValue(); !count.IsInt(1) {
				p.push(count)
			}
		}
	}
	if v.Type = p.pointerTo(v.Elem, space); v.Align() == 0 {
		v.SetAlign(p.layout.Align(v.Elem))
	}
}

// access reads a load, a store, an atomicrmw or a cmpxchg.
func (p *parser) access(v *ir.Value, isAtomic bool) {
	var cell *ir.Type
	var atomic ir.Atomic
	switch v.Op {
	case ir.OpLoad:
		cell = p.dataType()
		v.Type = cell
		p.expect(',')
	case ir.OpStore:
		cell = p.push(p.typedValue()).Type
		p.expect(',')
	case ir.OpAtomicRMW:
		var ok bool
		if atomic.RMW, ok = acceptKeyword(&p.lexer, ir.RMWXchg, ir.RMWCount-1); !ok {
			p.unexpected("an operation of atomicrmw")
		}
	}
	start, address := p.here(), p.push(p.typedValue())
	if cell == nil {
		cell, isAtomic = p.push(p.nextTypedValue()).Type, true
		v.Type = cell
	}
	if v.Op == ir.OpCmpXchg {
		p.expect(',')
		p.push(p.valueOfType(cell))
		v.Type = p.types.Struct(false, cell, p.types.I1)
	}
	if p.checkPointer(address.Type, cell, start); isAtomic {
		p.atomic(v, atomic)
	}
	if p.acceptOperandComma() {
		p.expectWord("align")
		v.SetAlign(p.alignment())
	} else {
		v.SetAlign(p.layout.Align(cell))
	}
}

// atomic completes the qualifiers with the scope and the orderings, and gives them to v.
func (p *parser) atomic(v *ir.Value, atomic ir.Atomic) {
	if p.acceptWord("syncscope") {
		p.expect('(')
		atomic.Scope = p.quoted()
		p.expect(')')
	}
	if atomic.Ordering = p.ordering(); v.Op == ir.OpCmpXchg {
		atomic.Failure = p.ordering()
	}
	v.SetAtomic(atomic)
}

func (p *parser) ordering() ir.Ordering {
	ordering, ok := acceptKeyword(&p.lexer, ir.Unordered, ir.SeqCst)
	if !ok {
		p.unexpected("an atomic ordering")
	}
	return ordering
}

func (p *parser) ret() {
	start, t := p.here(), p.anyType()
	if t != p.function.Result() {
		p.rejectAt(start, "the function returns %s, not %s", p.function.Result(), t)
	} else if !t.IsVoid() {
		p.push(p.value(t))
	}
}

func (p *parser) successor() {
	p.expectWord("label")
	p.succs = append(p.succs, p.blockUse())
}

func (p *parser) branch() {
	if !p.is("label") {
		p.succs = make([]*ir.Block, 0, 2)
		p.push(p.valueOfType(p.types.I1))
		p.expect(',')
		p.successor()
		p.expect(',')
	}
	p.successor()
}

func (p *parser) switchCases() {
	t := p.push(p.typedValue()).Type
	p.expect(',')
	p.successor()
	for p.expect('['); !p.accept(']'); p.successor() {
		if start, value := p.here(), p.push(p.valueOfType(t)); value.Op != ir.OpConstInt {
			p.rejectAt(start, "a case must be a constant integer")
		}
		p.expect(',')
	}
}
