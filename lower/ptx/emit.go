package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// An emitter writes functions, one at a time. An operand is the text of a register or of an immediate.
type emitter struct {
	*writer
	leaves map[*ir.Type][]leaf

	f          *ir.Function
	code       []byte
	locals     []byte        // declarations
	values     [][]string    // by ID, an operand for each leaf
	arrivals   [][]string    // by the ID of a phi, the registers that its predecessors write
	departures [][]departure // by block ID
	rolled     []bool        // by block ID: it heads a loop that must not be unrolled
	registers  [len(registerClasses)]int
	work       int // leaves handled, which a few bytes of input can make very many
}

var registerClasses = [...]struct{ prefix, kind string }{{"%p", ".pred"}, {"%rs", ".b16"}, {"%r", ".b32"}, {"%rd", ".b64"}}

const maxWork = 1 << 25

// function returns the declaration of f, if it needs one, and its definition, if it has one.
func (e *emitter) function(f *ir.Function) (prototype, definition []byte) {
	*e = emitter{writer: e.writer, leaves: e.leaves, f: f, code: e.code[:0],
		values: make([][]string, f.ValueCount()), arrivals: make([][]string, f.ValueCount())}
	heading := e.heading()
	if f.Kernel == nil {
		prototype = []byte(heading + ";\n")
	}
	if f.IsDeclaration() {
		if f != e.vprintf {
			fault.Refuse("its address is taken, but the module does not define it")
		}
		return prototype, nil
	}
	e.departures, e.rolled = findDepartures(f), findRolledLoops(f)
	e.receiveParams()
	for i, block := range f.Blocks {
		e.block(block, f.Blocks[min(i+1, len(f.Blocks)-1)])
	}
	definition = fmt.Appendf(make([]byte, 0, len(e.code)+len(e.locals)+len(heading)+200), "\n%s\n%s{\n", heading, e.directives())
	for i, class := range registerClasses {
		if e.registers[i] > 0 {
			definition = fmt.Appendf(definition, "\t.reg %s %s<%d>;\n", class.kind, class.prefix, e.registers[i])
		}
	}
	return prototype, append(append(append(definition, e.locals...), e.code...), "}\n"...)
}

// line writes an instruction.
func (e *emitter) line(opcode string, operands ...string) {
	e.code = append(append(e.code, '\t'), opcode...)
	for i, operand := range operands {
		e.code = append(append(e.code, pick(i == 0, " ", ", ")...), operand...)
	}
	e.code = append(e.code, ";\n"...)
}

// fresh returns a new register for a scalar of this many bits.
func (e *emitter) fresh(bits uint32) string {
	class := pick(bits == 1, 0, 1+int(bits/32))
	e.registers[class]++
	return registerClasses[class].prefix + strconv.Itoa(e.registers[class]-1)
}

// compute writes an instruction whose first operand is a new register, and returns that.
func (e *emitter) compute(bits uint32, opcode string, operands ...string) string {
	var all [5]string
	all[0] = e.fresh(bits)
	e.line(opcode, append(all[:1], operands...)...)
	return all[0]
}

func (e *emitter) freshFor(t *ir.Type) []string {
	return e.each(t, func(_ int, t *ir.Type) string { return e.fresh(bitsOf(t)) })
}

// each makes an operand for each leaf of t.
func (e *emitter) each(t *ir.Type, operand func(i int, t *ir.Type) string) []string {
	leaves := e.leavesOf(t)
	if e.work += len(leaves); e.work > maxWork {
		fault.Exceed("its aggregates need too many instructions: use pointers to them")
	}
	operands := make([]string, len(leaves))
	for i, leaf := range leaves {
		operands[i] = operand(i, leaf.t)
	}
	return operands
}

func isRegister(operand string) bool { return operand[0] == '%' }

// register returns an operand that is no immediate.
func (e *emitter) register(operand string, t *ir.Type) string {
	if isRegister(operand) {
		return operand
	}
	return e.compute(bitsOf(t), "mov"+plain(t), operand)
}

// operands returns those of a value. For a constant it may write instructions.
func (e *emitter) operands(v *ir.Value) []string {
	switch {
	case isReference(v.Type) || v.Type.Space == spaceSampler:
		refuseReference()
	case !v.IsConstant():
		return e.values[v.ID]
	case v.Op == ir.OpFunction:
		fault.Refuse("function pointers are not supported for PTX, and the address of %q is taken", v.Function().Name)
	case v.Op == ir.OpGlobal:
		return []string{e.marked(e.compute(64, "mov.u64", e.names[v]), v.Type)}
	case len(e.leavesOf(v.Type)) == 0:
		return nil
	case v.Op == ir.OpConstAggregate:
		var operands []string
		for _, member := range v.Args {
			operands = append(operands, e.operands(member)...)
		}
		return e.each(v.Type, func(i int, _ *ir.Type) string { return operands[i] })
	case v.Op == ir.OpConstData:
		return e.each(v.Type, func(i int, t *ir.Type) string { return e.immediate(t, v.DataBits(uint64(i))) })
	case v.Has(ir.FlagConstant):
		return e.expression(v)
	}
	return e.each(v.Type, func(_ int, t *ir.Type) string { return e.immediate(t, v.Imm) })
}

func (e *emitter) scalar(v *ir.Value) string { return e.operands(v)[0] }

func (e *emitter) immediate(t *ir.Type, bits uint64) string {
	switch {
	case t.IsBool():
		return e.compute(1, "mov.pred", pick(bits == 0, "0", "-1"))
	case t.IsFloat() && t.Bits == 16:
		return e.compute(16, "mov.b16", fmt.Sprintf("0x%04X", bits))
	case t.IsFloat() && t.Bits == 32:
		return fmt.Sprintf("0f%08X", bits)
	case t.IsFloat():
		return fmt.Sprintf("0d%016X", bits)
	}
	spare := 64 - bitsOf(t)
	return strconv.FormatInt(int64(bits<<spare)>>spare, 10)
}

func (e *emitter) label(block *ir.Block) string { return e.localName("$L", int(block.ID)) }

func (e *emitter) block(block, next *ir.Block) {
	if block != e.f.Blocks[0] {
		e.code = append(append(e.code, e.label(block)...), ":\n"...)
	}
	if e.rolled[block.ID] {
		e.line(`.pragma "nounroll"`)
	}
	for _, v := range block.Instrs {
		switch v.Op {
		case ir.OpPhi:
			arrived := e.arrivalsOf(v)
			e.values[v.ID] = e.each(v.Type, func(i int, t *ir.Type) string { return e.compute(bitsOf(t), "mov"+plain(t), arrived[i]) })
		case ir.OpAlloca:
			name := e.localName("$variable", int(v.ID))
			e.locals = fmt.Appendf(e.locals, "\t.local .align %d .b8 %s[%d];\n", variableAlign(e.layout, v), name, max(1, e.layout.Size(v.Elem)))
			e.values[v.ID] = []string{e.compute(64, "mov.u64", name)}
		case ir.OpLoad:
			e.values[v.ID] = e.load(v.Type, e.memory(v, v.Args[0]))
		case ir.OpStore:
			e.store(v.Args[0].Type, e.operands(v.Args[0]), e.memory(v, v.Args[1]))
		case ir.OpCall:
			e.values[v.ID] = e.call(v)
		case ir.OpRet:
			e.leave(v)
		case ir.OpUnreachable:
			e.line("trap")
		case ir.OpBr, ir.OpSwitch:
			e.branch(v, block, pick(next == block, nil, next))
		default:
			e.values[v.ID] = e.expression(v)
		}
	}
}

// assembly writes inline assembly, ours or libdevice's.
func (e *emitter) assembly(v *ir.Value) []string {
	asm, results := v.Args[0].InlineAsm(), e.freshFor(v.Type)
	operands, wantsRegisters := slices.Clone(results), asm.SideEffects || strings.ContainsAny(asm.Text, "[{") || strings.HasPrefix(asm.Text, "cvt")
	for _, arg := range v.CallArgs() {
		switch {
		case arg.Type.Space == spaceSampler:
			operands = append(operands, e.names[arg])
		case isReference(arg.Type) && arg.Op == ir.OpParam && e.f.Kernel != nil:
			operands = append(operands, e.paramName(int(arg.Imm)))
		case arg.Type.IsPointer() && len(operands) == len(results): // an address comes first
			operands = append(operands, e.address(arg))
		default:
			for i, operand := range e.operands(arg) {
				if wantsRegisters {
					operand = e.register(operand, e.leavesOf(arg.Type)[i].t)
				}
				operands = append(operands, operand)
			}
		}
	}
	e.code = append(e.code, '\t')
	for text, more := asm.Text, true; more; {
		var before string
		before, text, more = strings.Cut(text, "$")
		e.code = append(e.code, before...)
		if after := strings.TrimLeft(text, "0123456789"); len(after) < len(text) {
			index, _ := strconv.Atoi(text[:len(text)-len(after)]) // only digits
			e.code, text = append(e.code, operands[index]...), after
		} else if more {
			e.code, text = append(e.code, '$'), strings.TrimPrefix(text, "$")
		}
	}
	e.code = append(e.code, '\n')
	return results
}
