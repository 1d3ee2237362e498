package ptxsim

import (
	"strconv"
	"strings"
)

// A symbol is a register, a variable or a function.
type symbol struct {
	name        string
	space       space
	typ         scalar
	opaque      string // "texref", "surfref" or "samplerref"
	size, align int
	address     uint64 // for a variable on the stack, the offset in its frame
	staged      bool   // a .param variable in a body, which carries an argument or a result of a call
	undefined   bool   // declared .extern, and not defined so far
	slot        int    // a register's place in the register file
	lanes       []*symbol
	function    *function
}

type registerRange struct {
	typ   scalar
	count int
}

type scope struct {
	parent     *scope
	depth      int
	symbols    map[string]*symbol
	ranges     map[string]registerRange
	labels     map[string]int
	targets    map[string][]*int
	prototypes map[string]*function
}

const maxNesting = 100

func newScope(parent *scope) *scope {
	s := &scope{parent: parent, symbols: map[string]*symbol{}, ranges: map[string]registerRange{}, labels: map[string]int{},
		targets: map[string][]*int{}, prototypes: map[string]*function{}}
	if parent != nil {
		s.depth = parent.depth + 1
	}
	if s.depth > maxNesting {
		fail("scopes nest over %d deep", maxNesting)
	}
	return s
}

func (s *scope) declare(sym *symbol) {
	if old := s.symbols[sym.name]; old != nil && !old.undefined && sym.name != "_" {
		fail("%s is declared twice", sym.name)
	}
	s.symbols[sym.name] = sym
}

// lookup finds a name, or returns nil. A register of a range gets its slot when first used.
func (p *parser) lookup(name string) *symbol {
	digits := len(strings.TrimRight(name, "0123456789"))
	for s := p.scope; s != nil; s = s.parent {
		if sym := s.symbols[name]; sym != nil {
			return sym
		}
		for i := digits; i < len(name); i++ {
			r, declared := s.ranges[name[:i]]
			if n, err := strconv.Atoi(name[i:]); declared && err == nil && n < r.count {
				s.symbols[name] = p.newRegister(name, r.typ)
				return s.symbols[name]
			}
		}
	}
	return nil
}

func (p *parser) newRegister(name string, typ scalar) *symbol {
	return &symbol{name: name, space: registerSpace, typ: typ, size: typ.size(), slot: p.newSlot(garbage & typ.mask())}
}

func (p *parser) newSlot(initial uint64) int {
	p.function.registers = append(p.function.registers, initial)
	return len(p.function.registers) - 1
}

// constant returns a slot that holds the value, so that every operand is a slot.
func (p *parser) constant(value uint64) int {
	slot, ok := p.constants[value]
	if !ok {
		slot = p.newSlot(value)
		p.constants[value] = slot
	}
	return slot
}

// label returns where the index of a label's instruction will be once the function is parsed.
func (p *parser) label(name string) *int {
	target, from, line := new(int), p.scope, p.statementLine
	p.atFunctionEnd = append(p.atFunctionEnd, func() {
		for s := from; s != nil; s = s.parent {
			if index, ok := s.labels[name]; ok {
				*target = index
				return
			}
		}
		p.statementLine = line
		fail("label %s is not defined", name)
	})
	return target
}
