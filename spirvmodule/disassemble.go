package spirvmodule

import (
	"fmt"
	"strconv"
	"strings"
)

// Disassemble returns the module as assembly that spirv-as takes. Ids keep
// their numbers. It returns an *Error if an instruction does not fit the grammar.
func (m *Module) Disassemble() ([]byte, error) {
	if err := m.CheckWordCounts(); err != nil {
		return nil, err
	}
	d := disassembler{}
	d.text = fmt.Appendf(nil, "; SPIR-V\n; Version: %s\n; Generator: %d; %d\n; Bound: %d\n; Schema: 0\n",
		m.Version, m.Generator>>16, m.Generator&0xFFFF, m.Bound)
	for offset, in := range m.Instructions() {
		if err := d.instruction(in); err != nil {
			return nil, &Error{offset, err.Error()}
		}
	}
	return d.text, nil
}

type disassembler struct {
	tracker
	text []byte
}

func (d *disassembler) instruction(in Instruction) error {
	const resultColumn = 15
	result := ""
	if id := in.ResultID(); id != 0 {
		result = "%" + strconv.FormatUint(uint64(id), 10) + " = "
	}
	d.text = fmt.Appendf(d.text, "%*s%s", resultColumn, result, in.Op())
	err := d.walk(in, func(kind OperandKind, words []uint32) {
		if kind != KindIdResult {
			d.text = d.appendOperand(append(d.text, ' '), in, kind, words)
		}
	})
	d.text = append(d.text, '\n')
	return err
}

func (d *disassembler) appendOperand(text []byte, in Instruction, kind OperandKind, words []uint32) []byte {
	switch kind {
	case kindRaw:
		return appendRaw(text, words)
	case KindLiteralString:
		s, _ := DecodeString(words)
		return append(append(append(text, '"'), strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`)...), '"')
	case KindLiteralContextDependentNumber:
		return appendNumber(text, d.literalType(in), words)
	case KindLiteralFloat:
		return appendNumber(text, numberType{bits: 32, float: true}, words)
	case KindLiteralSpecConstantOpInteger:
		return append(text, Op(words[0]).String()[len("Op"):]...)
	case KindLiteralExtInstInteger:
		if info := ExtInstInfo(d.sets[in[3]], words[0]); info != nil {
			return append(text, info.Name...)
		}
	}
	switch kind.Category() {
	case CategoryId:
		text = append(text, '%')
	case CategoryValueEnum, CategoryBitEnum:
		return append(text, kind.Format(words[0])...)
	}
	return strconv.AppendUint(text, uint64(words[0]), 10)
}

// appendRaw writes words in the form that the assembler copies unread.
func appendRaw(text []byte, words []uint32) []byte {
	for i, w := range words {
		if i > 0 {
			text = append(text, ' ')
		}
		text = fmt.Appendf(text, "!%#x", w)
	}
	return text
}
