package spirvmodule

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// The .spt form is the Khronos translator's own. It has the words of the binary
// in decimal, except that strings are quoted, and that opcodes, capabilities,
// decorations, linkage types and extended instructions have names.

const sptMagic = "119734787"

// IsText reports whether data starts as a module in .spt form does.
func IsText(data []byte) bool {
	s := sptScanner{rest: data}
	token, _, _ := s.next()
	return token == sptMagic
}

// EncodeText returns the module in the .spt form of the Khronos translator.
// It returns an *Error if an instruction does not fit the grammar.
func (m *Module) EncodeText() ([]byte, error) {
	if err := m.CheckWordCounts(); err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "%d %d %d %d 0 \n", Magic, uint32(m.Version), m.Generator, m.Bound)
	var t tracker
	for offset, in := range m.Instructions() {
		var stringErr error
		text = fmt.Appendf(text, "%d %s ", len(in), strings.TrimPrefix(sptName(coreTable.names, uint32(in.Op()), in.Op().String()), "Op"))
		err := t.walk(in, func(kind OperandKind, words []uint32) {
			switch kind {
			case KindLiteralString:
				s, _ := DecodeString(words)
				if strings.HasSuffix(s, `\`) {
					stringErr = errorAt(offset, "the text form cannot hold a string that ends in a backslash")
				}
				text = append(append(append(text, '"'), strings.ReplaceAll(s, `"`, `\"`)...), `" `...)
			case KindCapability, KindDecoration, KindLinkageType:
				text = append(append(text, sptName(kind.info().names, words[0], kind.Format(words[0]))...), ' ')
			case KindLiteralExtInstInteger:
				text = append(append(text, sptExtInstName(t.sets[in[3]], words[0])...), ' ')
			default:
				for _, w := range words {
					text = append(strconv.AppendUint(text, uint64(w), 10), ' ')
				}
			}
		})
		if err != nil {
			return nil, &Error{offset, err.Error()}
		}
		if stringErr != nil {
			return nil, stringErr
		}
		text = append(text, '\n')
	}
	return text, nil
}

// sptName picks the alias that the Khronos translator knows: the one from
// before an extension changed vendor or joined the core.
func sptName(names nameIndex, value uint32, name string) string {
	var alias string
	if stem, ok := strings.CutSuffix(name, "ALTERA"); ok {
		alias = stem + "INTEL"
	} else if stem, ok := strings.CutSuffix(name, "EXT"); ok {
		alias = stem + "INTEL"
	} else if strings.Contains(name, "Dot") {
		alias = name + "KHR"
	}
	if v, ok := names.find(alias); ok && v == value {
		return alias
	}
	return name
}

const (
	shaderDebug200Set = "NonSemantic.Shader.DebugInfo.200"
	auxDataSet        = "NonSemantic.AuxData"
)

// sptExtInsts are the Khronos translator's extended instructions that have no published grammar.
var sptExtInsts = [...]struct {
	set, name string
	number    uint32
}{
	{shaderDebug200Set, "DebugModule", 200},
	{shaderDebug200Set, "DebugTypeSubrange", 201},
	{shaderDebug200Set, "DebugTypeArrayDynamic", 202},
	{shaderDebug200Set, "DebugTypeString", 203},
	{auxDataSet, "NonSemanticAuxDataFunctionMetadata", 0},
	{auxDataSet, "NonSemanticAuxDataFunctionAttribute", 1},
	{auxDataSet, "NonSemanticAuxDataGlobalVariableMetadata", 2},
	{auxDataSet, "NonSemanticAuxDataGlobalVariableAttribute", 3},
}

// sptExtInstTable also covers the sets that number their instructions as a published one does.
func sptExtInstTable(set string) *instructionTable {
	switch set {
	case shaderDebug200Set:
		set = ShaderDebugSet
	case "SPIRV.debug":
		set = OpenCLDebugSet
	}
	return extInstTable(set)
}

func sptExtInstName(set string, n uint32) string {
	for _, e := range &sptExtInsts {
		if e.set == set && e.number == n {
			return e.name
		}
	}
	if t := sptExtInstTable(set); t != nil {
		return t.name(n)
	}
	return strconv.FormatUint(uint64(n), 10)
}

func extInstByName(set, name string) (uint32, bool) {
	for _, e := range &sptExtInsts {
		if e.set == set && e.name == name {
			return e.number, true
		}
	}
	if t := sptExtInstTable(set); t != nil {
		return t.names.find(name)
	}
	return 0, false
}

// DecodeText reads a module in the .spt form of the Khronos translator.
func DecodeText(data []byte) (*Module, error) {
	if !IsText(data) {
		return nil, fmt.Errorf("line 1: not SPIR-V in text form, which starts with %s", sptMagic)
	}
	p := sptParser{sptScanner: sptScanner{rest: data}, sets: map[uint32]string{}}
	var err error
	for len(p.words) < HeaderWords && err == nil {
		err = p.operand(nil)
	}
	for err == nil && p.skipSpace() {
		err = p.instruction()
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:len(data)-len(p.rest)], []byte("\n")), err)
	}
	return fromWords(p.words)
}

type sptParser struct {
	sptScanner
	words []uint32
	sets  map[uint32]string
}

func (p *sptParser) instruction() error {
	token, _, _ := p.next()
	count, err := strconv.ParseUint(token, 10, 16)
	if err != nil || count == 0 {
		return fmt.Errorf("expected a word count, found %.40q", token)
	}
	token, _, _ = p.next()
	op, ok := OpByName("Op" + token)
	if !ok {
		return fmt.Errorf("unknown instruction %.40q", token)
	}
	start := len(p.words)
	p.words = append(p.words, FirstWord(op, int(count)))
	for len(p.words)-start < int(count) {
		if err := p.operand(p.words[start:]); err != nil {
			return fmt.Errorf("%s: %w", op, err)
		}
	}
	in := Instruction(p.words[start:])
	if len(in) > int(count) {
		return fmt.Errorf("%s has %d words, but its word count is %d", op, len(in), count)
	}
	if op == OpExtInstImport && len(in) > 2 {
		p.sets[in[1]], _ = DecodeString(in[2:])
	}
	return nil
}

// operand reads the token that follows the words in before. It is nil in the header.
func (p *sptParser) operand(before Instruction) error {
	token, quoted, err := p.next()
	if err != nil {
		return err
	}
	if quoted && before != nil && !strings.Contains(token, "\x00") {
		p.words = AppendString(p.words, token)
		return nil
	}
	if n, err := strconv.ParseInt(token, 10, 64); err == nil && !quoted && n >= -1<<31 && n < 1<<32 {
		p.words = append(p.words, uint32(n))
		return nil
	}
	value, ok := p.named(before, token)
	if !ok {
		return fmt.Errorf("unknown operand %.40q", token)
	}
	p.words = append(p.words, value)
	return nil
}

func (p *sptParser) named(before Instruction, name string) (uint32, bool) {
	switch {
	case before == nil:
		return 0, false
	case before.Op() == OpCapability:
		return KindCapability.EnumerantByName(name)
	case (before.Op() == OpExtInst || before.Op() == OpExtInstWithForwardRefsKHR) && len(before) == 4:
		return extInstByName(p.sets[before[3]], name)
	case before.Op().Info().Class != ClassAnnotation:
		return 0, false
	}
	if value, ok := KindDecoration.EnumerantByName(name); ok {
		return value, true
	}
	return KindLinkageType.EnumerantByName(name)
}
