package spirvmodule

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// SyntaxError is a fault in assembly.
type SyntaxError struct {
	Line, Column int // from 1
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// IsAssembly reports whether data starts as the input of spirv-as does.
func IsAssembly(data []byte) bool {
	s := newAssemblyScanner(data)
	return s.atInstruction()
}

// Assemble reads a module in the syntax of spirv-as, or returns a *SyntaxError. It does not validate the module.
//
// An id that is written as a number keeps it, unless it is out of all proportion to the text. The version is that of a
// leading comment such as "; Version: 1.2", or else 1.6.
func Assemble(text []byte) (*Module, error) {
	a := assemble(text)
	if a.err != nil {
		return nil, a.err
	}
	return &a.module, nil
}

// AssemblyPlace returns where the instruction is written that [Assemble] puts at an offset, in words from the start of
// the file. It is zero if there is none.
func AssemblyPlace(text []byte, offset int) (line, column int) {
	a := assemble(text)
	for _, start := range a.starts {
		if offset < HeaderWords+start.end {
			return placeIn(text, start.offset)
		}
	}
	return 0, 0
}

func placeIn(text []byte, offset int) (line, column int) {
	before := bytes.TrimPrefix(text[:offset], []byte("\uFEFF"))
	return 1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before, '\n')
}

type assembler struct {
	assemblyScanner
	tracker
	module Module
	ids    map[string]uint32
	kept   map[uint32]bool // the ids that are written as numbers
	lastID uint32          // that a name got
	starts []instructionStart
	in     Instruction // the one being read
	first  token       // its first
	name   string      // of its opcode
	isRaw  bool        // it has had a word of the form !N, after which no grammar applies
	err    *SyntaxError
}

// instructionStart pairs an instruction's offset in the text with the end of its words.
type instructionStart struct{ offset, end int }

func assemble(text []byte) *assembler {
	a := &assembler{assemblyScanner: newAssemblyScanner(text), ids: map[string]uint32{}, kept: map[uint32]bool{}}
	a.module = Module{Version: a.version(), Bound: 1}
	a.keepNumbers()
	for a.err == nil && !a.atEnd() {
		a.instruction()
	}
	if err := a.module.CheckWordCounts(); err != nil {
		a.fail(token{offset: len(text)}, "the raw words are no instructions: %v", err)
	}
	return a
}

// fail records the first fault, and skips the rest of the text so that every loop ends.
func (a *assembler) fail(at token, format string, args ...any) {
	if a.err == nil {
		a.err = &SyntaxError{Message: fmt.Sprintf(format, args...)}
		a.err.Line, a.err.Column = placeIn(a.text, at.offset)
	}
	a.at = len(a.text)
}

func (a *assembler) keepNumbers() {
	numbers, limit := map[string]uint32{}, uint32(1<<16) // readers size their tables by the highest id
	for s := a.assemblyScanner; !s.atEnd(); limit++ {
		name := s.next().text
		if len(name) < 2 || name[0] != '%' || name[1] < '1' || name[1] > '9' {
			continue
		}
		if n, err := strconv.ParseUint(name[1:], 10, 32); err == nil {
			numbers[name] = uint32(n)
		}
	}
	for name, n := range numbers {
		if n < limit {
			a.ids[name], a.kept[n] = n, true
		}
	}
}

func (a *assembler) id(t token) {
	isForeign := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if len(t.text) < 2 || t.text[0] != '%' || strings.ContainsFunc(t.text[1:], isForeign) {
		a.fail(t, "%s needs an id such as %%name here, not %.40q", a.name, t.text)
	}
	if a.ids[t.text] == 0 {
		a.lastID++
		for a.kept[a.lastID] {
			a.lastID++
		}
		a.ids[t.text] = a.lastID
	}
	a.module.Bound = max(a.module.Bound, a.ids[t.text]+1)
	a.in = append(a.in, a.ids[t.text])
}

func (a *assembler) instruction() {
	first := a.next()
	a.in, a.first, a.name, a.isRaw = a.in[:0], first, "an instruction", false
	if strings.HasPrefix(first.text, "!") {
		a.raw(first)
		a.rawOperands()
	} else {
		a.named(first)
	}
	a.module.Words = append(a.module.Words, a.in...)
	a.starts = append(a.starts, instructionStart{first.offset, len(a.module.Words)})
}

// named reads an instruction that starts with its result or its opcode.
func (a *assembler) named(first token) {
	opcode, hasResult := first, strings.HasPrefix(first.text, "%")
	if hasResult {
		if a.next().text != "=" {
			a.fail(first, "%.40q is one operand too many, or lacks the = of an instruction", first.text)
		}
		opcode = a.next()
	}
	op, known := OpByName(opcode.text)
	if !known {
		a.fail(opcode, "%.40q is no instruction", opcode.text)
		return
	}
	info := op.Info()
	a.in, a.name = append(a.in, uint32(op)), opcode.text
	switch {
	case info.HasResult && !hasResult:
		a.fail(opcode, "%s has a result: start it with %%name =", a.name)
	case hasResult && !info.HasResult:
		a.fail(first, "%s has no result", a.name)
	}
	if info.HasType {
		a.operand(KindIdResultType)
	}
	if hasResult {
		a.id(first)
	}
	a.operands(info.Operands)
	if a.isRaw {
		a.rawOperands()
	}
	if len(a.in) > MaxInstructionWords {
		a.fail(first, "%s has %d words, and SPIR-V's limit is %d", a.name, len(a.in), MaxInstructionWords)
	}
	a.in[0] = FirstWord(op, len(a.in))
	if a.err == nil && !a.isRaw {
		a.record(a.in)
	}
}

func (a *assembler) hasOperand() bool { return !a.atEnd() && !a.atInstruction() }

func (a *assembler) operands(list []Operand) {
	for _, o := range list {
		if !a.isRaw && (o.Quantifier == QuantifierOne || a.hasOperand()) {
			a.operand(o.Kind)
		}
		for o.Quantifier == QuantifierVariadic && !a.isRaw && a.hasOperand() {
			a.operand(o.Kind)
		}
	}
}

func (a *assembler) operand(kind OperandKind) {
	if kind.Category() == CategoryComposite {
		halves := halvesOf(kind)
		a.operands([]Operand{{Kind: halves[0]}, {Kind: halves[1]}})
		return
	}
	if !a.hasOperand() {
		a.fail(a.first, "%s lacks an operand of the kind %s", a.name, kind)
		return
	}
	t := a.next()
	switch {
	case strings.HasPrefix(t.text, "!"):
		a.raw(t)
	case kind.Category() == CategoryId:
		a.id(t)
	case kind == KindLiteralString:
		a.string(t)
	case kind == KindLiteralContextDependentNumber:
		a.number(t, a.literalType(a.in))
	case kind == KindLiteralFloat:
		a.number(t, numberType{bits: 32, float: true})
	case kind == KindLiteralExtInstInteger:
		a.extendedInstruction(t)
	case kind == KindLiteralSpecConstantOpInteger:
		a.operation(t)
	case kind.Category() == CategoryLiteral:
		a.number(t, numberType{bits: 32})
	default:
		a.enumerants(t, kind)
	}
}

func (a *assembler) string(t token) {
	text, ok := unquote(t.text)
	if !ok {
		a.fail(t, "%s needs a string in quotes here, not %.40q", a.name, t.text)
	}
	a.in = AppendString(a.in, text)
}

func (a *assembler) number(t token, as numberType) {
	words, err := parseNumber(t.text, as)
	if err != nil {
		a.fail(t, "%s cannot take %.40q: %v", a.name, t.text, err)
	}
	a.in = append(a.in, words...)
}

func (a *assembler) enumerants(t token, kind OperandKind) {
	var value uint32
	for name := range strings.SplitSeq(t.text, "|") {
		part, known := kind.EnumerantByName(name)
		if !known || name != t.text && kind.Category() != CategoryBitEnum {
			a.fail(t, "%.40q is no %s", t.text, kind)
			return
		}
		value |= part
	}
	a.in = append(a.in, value)
	if kind.Category() == CategoryValueEnum {
		a.operands(kind.Enumerant(value).Parameters)
		return
	}
	for ; value != 0; value &= value - 1 {
		a.operands(kind.Enumerant(1 << bits.TrailingZeros32(value)).Parameters)
	}
}

func (a *assembler) extendedInstruction(t token) {
	set := a.sets[a.in[len(a.in)-1]]
	n, known := extInstByName(set, t.text)
	if !known {
		number, err := strconv.ParseUint(t.text, 0, 32)
		if err != nil {
			a.fail(t, "%.40q is no instruction that is known in the set %.40q", t.text, set)
		}
		n = uint32(number)
	}
	a.in = append(a.in, n)
	if info := ExtInstInfo(set, n); info != nil {
		a.operands(info.Operands)
	}
}

// operation reads that of an OpSpecConstantOp.
func (a *assembler) operation(t token) {
	op, known := OpByName("Op" + t.text)
	if !known || !op.Info().HasType || op == OpSpecConstantOp {
		a.fail(t, "%.40q is no operation on constants", t.text)
		return
	}
	a.in = append(a.in, uint32(op))
	a.operands(op.Info().Operands)
}

// raw reads a word of the form !N.
func (a *assembler) raw(t token) {
	a.isRaw = true
	a.number(token{t.text[1:], t.offset}, numberType{bits: 32})
}

// rawOperands reads the rest of an instruction by the look of each token.
func (a *assembler) rawOperands() {
	for a.hasOperand() {
		t := a.next()
		switch t.text[0] {
		case '!':
			a.raw(t)
		case '%':
			a.id(t)
		case '"':
			a.string(t)
		default:
			isFloat := strings.Contains(t.text, ".")
			a.number(t, numberType{bits: 32, float: isFloat, signed: !isFloat && t.text[0] == '-'})
		}
	}
}
