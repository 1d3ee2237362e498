package text

import (
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// body is the state of a parser inside a function.
type body struct {
	current  *functionText // nil at module level
	function *ir.Function
	locals   scope[local]
	counter  uint32  // the number of the next unnamed value or block
	forward  []token // the first use of each name that was used before its definition
	instrs   []*ir.Value
	succs    []*ir.Block

	attached  []ir.Attachment
	carriers  map[ir.Attachment]*ir.Value // for each lone attachment, a value that has nothing else
	call      callScratch
	lastCalls map[*ir.Value]*ir.Attributes // by callee
}

// local is a value or a block. One that is used before its definition is made at once: a value with OpInvalid, or a
// block with nil Instrs. The definition then fills it in.
type local struct {
	value *ir.Value
	block *ir.Block
}

func (p *parser) functionBody(text *functionText) {
	f := text.function
	p.current, p.function, p.counter, p.forward = text, f, 0, p.forward[:0]
	p.locals.reset()
	if p.carriers == nil {
		p.carriers, p.lastCalls = map[ir.Attachment]*ir.Value{}, map[*ir.Value]*ir.Attributes{}
	}
	const reservable = 1 << 16 // lines may be empty, and then must not cost much
	f.Reserve(min(text.lines, reservable)*7/8, min(text.lines, reservable)*3/2)
	for i, name := range text.params {
		p.locals.define(&p.lexer, p.nameOrNext(name), local{value: f.Params[i]})
	}
	p.seek(text.open + 1)
	for more := true; more; more = p.kind != '}' && !p.is("uselistorder") {
		p.basicBlock()
	}
	for _, name := range p.forward {
		if found := p.locals.find(&p.lexer, name); !found.isDefined() {
			p.rejectAt(name.start, "%s is not defined", name.spelling())
		}
	}
}

func (l local) isDefined() bool {
	return l.value != nil && l.value.Op != ir.OpInvalid || l.block != nil && l.block.Instrs != nil
}

// nameOrNext returns the name of a definition, which is the next number if it has none.
func (p *parser) nameOrNext(name token) token {
	if name.text == "" {
		name = token{kind: tokenLocal, numbered: true, text: strconv.FormatUint(uint64(p.counter), 10), start: name.start}
	}
	if name.numbered {
		p.counter = max(p.counter, p.numberOf(name)+1)
	}
	return name
}

// local reads a use of a parameter or an instruction, which is taken to have type t if it is not defined yet.
func (p *parser) local(t *ir.Type) *ir.Value {
	if p.function == nil || p.depth > 0 {
		p.unexpected("a constant")
	}
	found := p.locals.find(&p.lexer, p.token)
	if found.block != nil {
		p.rejectAt(p.start, "%s is a block, not a value", p.spelling())
	} else if found.value == nil {
		found.value = p.function.NewValue(ir.OpInvalid, t)
		p.locals.set(&p.lexer, p.token, found)
		p.forward = append(p.forward, p.token)
	}
	p.next()
	return found.value
}

func (p *parser) blockNamed(name token) *ir.Block {
	found := p.locals.find(&p.lexer, name)
	if found.value != nil {
		p.rejectAt(name.start, "%s is a value, not a block", name.spelling())
	} else if found.block == nil {
		found.block = p.function.NewBlock()
		p.locals.set(&p.lexer, name, found)
		p.forward = append(p.forward, name)
	}
	return found.block
}

func (p *parser) blockUse() *ir.Block { return p.blockNamed(p.take(tokenLocal, "a block")) }

func (p *parser) basicBlock() {
	name := token{start: p.start}
	if p.kind == tokenLabel {
		name = p.take(tokenLabel, "")
	}
	name = p.nameOrNext(name)
	block := p.blockNamed(name)
	if block.Instrs != nil {
		p.rejectAt(name.start, "%s is defined twice", name.spelling())
	}
	p.instrs, p.succs = p.instrs[:0], nil
	for more := true; more; {
		v := p.statement()
		p.instrs, more = append(p.instrs, v), !v.Op.IsTerminator()
	}
	block.Name, block.Instrs, block.Succs = name.name(), p.function.NewArgs(len(p.instrs)), p.succs
	copy(block.Instrs, p.instrs)
	p.function.Blocks = append(p.function.Blocks, block)
}

// statement reads an instruction with its name and attachments, or a debug record.
func (p *parser) statement() *ir.Value {
	name := token{start: p.start}
	if p.kind == tokenLocal {
		name = p.token
		p.next()
		p.expect('=')
	}
	// Which value the instruction becomes is known only once its type is, so it is read into a draft.
	draft := ir.Value{Type: p.types.Void}
	undeclared := len(p.current.undeclared)
	if p.kind == tokenHash {
		p.debugRecord(&draft)
	} else {
		p.instruction(&draft)
	}
	p.instructionAttachments(&draft)
	v := p.result(name, draft.Type)
	draft.ID, draft.Args = v.ID, p.function.NewArgs(len(p.valueStack))
	copy(draft.Args, pop(&p.valueStack, 0))
	*v = draft
	v.SetLocalName(name.name())
	if undeclared < len(p.current.undeclared) {
		p.current.undeclared[undeclared].call = v
	}
	return v
}

// result returns the value that a definition fills in.
func (p *parser) result(name token, t *ir.Type) *ir.Value {
	if t.IsVoid() {
		if name.text != "" {
			p.rejectAt(name.start, "%s names an instruction that has no result", name.spelling())
		}
		return p.function.NewValue(ir.OpInvalid, t)
	}
	name = p.nameOrNext(name)
	found := p.locals.find(&p.lexer, name)
	switch {
	case found.isDefined():
		p.rejectAt(name.start, "%s is defined twice", name.spelling())
	case found.block != nil:
		p.rejectAt(name.start, "%s was used as a block", name.spelling())
	case found.value == nil:
		found.value = p.function.NewValue(ir.OpInvalid, t)
		p.locals.set(&p.lexer, name, found)
	case found.value.Type != t:
		p.rejectAt(name.start, "%s has the type %s, but was used as %s", name.spelling(), t, found.value.Type)
	}
	return found.value
}

func (p *parser) instructionAttachments(v *ir.Value) {
	p.attached = p.attached[:0]
	for p.accept(',') {
		if each := p.attachment(); each.Kind == ir.AttachDebug {
			v.Loc = each.Node
		} else {
			p.attached = append(p.attached, each)
		}
	}
	// Most attachments are one alias tag on a plain access.
	if len(p.attached) == 1 && (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Imm == 0 {
		carrier := p.carriers[p.attached[0]]
		if carrier == nil {
			carrier = new(ir.Value)
			carrier.SetAttachments([]ir.Attachment{p.attached[0]})
			p.carriers[p.attached[0]] = carrier
		}
		v.ShareRare(carrier)
	} else if len(p.attached) > 0 {
		v.SetAttachments(append([]ir.Attachment(nil), p.attached...))
	}
}
