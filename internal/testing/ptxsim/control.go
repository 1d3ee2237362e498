package ptxsim

func (d *decoder) decodeControl() action {
	switch d.opcode {
	case "bra":
		d.has("uni")
		target := d.label(d.operand().name)
		return func(t *thread, _ []uint64) { t.pc = *target }
	case "brx":
		return d.decodeIndexedBranch()
	case "call":
		return d.decodeCall()
	case "ret":
		d.has("uni")
		return (*thread).leave
	case "exit":
		return func(t *thread, _ []uint64) { t.state = exited }
	case "trap":
		return func(*thread, []uint64) { fail("the kernel trapped") }
	case "nanosleep":
		d.source(d.typ("u32"))
		return nothing
	}
	return nil
}

func (d *decoder) decodeIndexedBranch() action {
	d.require("idx")
	d.has("uni")
	index, name := d.source(u32), d.operand().name
	var targets []*int
	for s := d.scope; s != nil && targets == nil; s = s.parent {
		targets = s.targets[name]
	}
	if targets == nil {
		fail("%s is not a list of branch targets", name)
	}
	return func(t *thread, r []uint64) {
		if r[index] >= uint64(len(targets)) {
			fail("index %d is out of bounds of %s", r[index], name)
		}
		t.pc = *targets[r[index]]
	}
}

// An argument is the caller's place for a parameter or result: staged bytes, or else a slot.
type argument struct {
	staged *symbol
	slot   int
}

func (d *decoder) optionalList() []operand {
	if len(d.operands) > 0 && d.operands[0].kind == listOperand {
		return d.operand().items
	}
	return nil
}

func (d *decoder) decodeCall() action {
	d.has("uni")
	returned, target, passed := d.optionalList(), d.operand(), d.optionalList()
	callee, pointer := d.symbol(target).function, sinkSlot
	if callee == nil {
		pointer = d.register(target, u64, false)
		name := d.operand().name
		for s := d.scope; s != nil && callee == nil; s = s.parent {
			callee = s.prototypes[name]
		}
	}
	if callee == nil || callee.isEntry {
		fail("the callee is a kernel, or has no prototype")
	}
	results, arguments := d.arguments(returned, callee.results, true), d.arguments(passed, callee.params, false)
	if pointer != sinkSlot {
		module := d.module
		return func(t *thread, r []uint64) { t.call(module.functionAt(r[pointer], callee), arguments, results) }
	}
	if callee.Name == "vprintf" && callee.code == nil && len(arguments) == 2 && len(results) == 1 {
		return printCall(arguments, results[0])
	}
	p, line := d.parser, d.statementLine
	p.atModuleEnd = append(p.atModuleEnd, func() {
		if callee.code == nil {
			p.statementLine = line
			fail("%s is called, but not defined", callee.Name)
		}
	})
	return func(t *thread, _ []uint64) { t.call(callee, arguments, results) }
}

func (m *Module) functionAt(address uint64, prototype *function) *function {
	index := address - functionBase
	if index >= uint64(len(m.functions)) || m.functions[index].code == nil || !sameSignature(m.functions[index], prototype) {
		fail("%#x is not a function with the call's prototype", address)
	}
	return m.functions[index]
}

func (d *decoder) arguments(actual []operand, formal []*symbol, written bool) []argument {
	if len(actual) != len(formal) {
		fail("found %d arguments or results, where the callee has %d", len(actual), len(formal))
	}
	arguments := make([]argument, len(actual))
	for i, o := range actual {
		switch want := formal[i]; {
		case o.symbol != nil && o.symbol.staged && o.symbol.size == want.size && (want.size == want.typ.size() || o.symbol.align == want.align):
			arguments[i].staged = o.symbol
		case o.symbol != nil && o.symbol.staged, want.size != want.typ.size():
			fail("%s differs in size or alignment from %s", o.name, want.name)
		case written:
			arguments[i].slot, _ = d.write(o, want.typ, false)
		default:
			arguments[i].slot = d.read(o, want.typ, false)
		}
	}
	return arguments
}

// A frame is one activation of a function.
type frame struct {
	function  *function
	pc        int
	registers []uint64
	staging   []byte
	base      int        // of its variables on the stack
	below     int        // the stack's size before the call
	results   []argument // in the caller
}

// A place is where a value is at run time: in bytes, or else in a register.
type place struct {
	bytes    []byte
	register *uint64
}

func (f *frame) place(a argument) place {
	if a.staged != nil {
		return place{bytes: f.staging[a.staged.address:][:a.staged.size]}
	}
	return place{register: &f.registers[a.slot]}
}

func (t *thread) formal(sym *symbol) place {
	if sym.space == registerSpace {
		return place{register: &t.registers[sym.slot]}
	}
	return place{bytes: t.stack.data[t.base+int(sym.address):][:sym.size]}
}

func (p place) value() uint64 {
	if p.register != nil {
		return *p.register
	}
	return load(p.bytes)
}

func (p place) assign(from place) {
	switch {
	case p.register != nil:
		*p.register = from.value()
	case from.register != nil:
		store(p.bytes, *from.register)
	default:
		copy(p.bytes, from.bytes)
	}
}

const maxCallDepth = 1024

// enter starts a function in the current frame, whose storage it reuses.
func (t *thread) enter(f *function) {
	t.function, t.pc, t.below = f, 0, len(t.stack.data)
	t.base = alignUp(t.below, f.frameAlign)
	if t.depth > maxCallDepth || t.base+len(f.frame.data)+f.stagingSize > maxStack {
		fail("stack overflow on entering %s", f.Name)
	}
	t.stack.resize(t.base + len(f.frame.data))
	copy(t.stack.rights[t.base:], f.frame.rights)
	scramble(t.stack.data[t.base:])
	t.staging = append(t.staging[:0], make([]byte, f.stagingSize)...)
	scramble(t.staging)
	t.registers = append(t.registers[:0], f.registers...)
	for _, slot := range f.frameSlots {
		t.registers[slot] += stackBase + uint64(t.base)
	}
}

func (t *thread) call(f *function, arguments, results []argument) {
	if t.depth == len(t.frames) {
		t.frames = append(t.frames, frame{})
	}
	caller := &t.frames[t.depth]
	t.frame, *caller = *caller, t.frame
	t.depth++
	t.enter(f)
	t.results = results
	for i, a := range arguments {
		t.formal(f.params[i]).assign(caller.place(a))
	}
}

func (t *thread) leave([]uint64) {
	if t.depth == 0 {
		t.state = exited
		return
	}
	t.depth--
	caller := &t.frames[t.depth]
	for i, a := range t.results {
		caller.place(a).assign(t.formal(t.function.results[i]))
	}
	t.stack.resize(t.below)
	t.frame, *caller = *caller, t.frame
}
