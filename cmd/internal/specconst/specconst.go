// Package specconst reads the values of specialization constants as both commands take them.
package specconst

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Parse reads entries of the form ID:TYPE:VALUE, with spaces between them.
func Parse(list string) (values []translator.SpecConstant, err error) {
	for entry := range strings.FieldsSeq(list) {
		parts := strings.Split(entry, ":")
		if len(parts) != 3 {
			return nil, fmt.Errorf("%q is not ID:TYPE:VALUE", entry)
		}
		id, err := strconv.ParseUint(parts[0], 10, 32)
		if err != nil {
			return nil, fmt.Errorf("the id in %q is not a number of 32 bits", entry)
		}
		t := specType(parts[1])
		if t == nil {
			return nil, fmt.Errorf("the type in %q is not i1, i8, i16, i32, i64, f16, f32 or f64", entry)
		}
		bits, ok := specBits(t, parts[2])
		if !ok {
			return nil, fmt.Errorf("the value in %q is not an %s", entry, parts[1])
		}
		values = append(values, translator.SpecConstant{ID: uint32(id), Size: int(t.Bits+7) / 8, Bits: bits, Type: parts[1]})
	}
	return values, nil
}

func specType(name string) *ir.Type {
	switch name {
	case "i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64":
		bits, _ := strconv.Atoi(name[1:])
		if name[0] == 'f' {
			return &ir.Type{Kind: ir.KindFloat, Bits: uint32(bits)}
		}
		return &ir.Type{Kind: ir.KindInt, Bits: uint32(bits)}
	}
	return nil
}

// specBits reads a value. A floating-point one is decimal, or after 0x its bits, or a hexadecimal number with an exponent.
func specBits(t *ir.Type, text string) (uint64, bool) {
	digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x")
	switch {
	case isHex && !strings.Contains(digits, "p"):
		bits, err := strconv.ParseUint(digits, 16, int(t.Bits))
		return bits, err == nil
	case t.IsFloat():
		precision := 64
		if t.Bits == 32 {
			precision = 32 // round once
		}
		value, err := strconv.ParseFloat(text, precision)
		return ir.Float(t, value).Imm, err == nil
	case strings.HasPrefix(text, "-"):
		value, err := strconv.ParseInt(text, 10, int(t.Bits))
		return ir.Int(t, value).Imm, err == nil
	}
	bits, err := strconv.ParseUint(text, 10, int(t.Bits))
	return bits, err == nil
}

// Format writes a constant's value so that [Parse] reads the same bits.
func Format(c translator.SpecConstant) string {
	t := specType(c.Type)
	if t != nil && t.IsInt() && t.Bits > 1 {
		return strconv.FormatInt(ir.FromBits(t, c.Bits).Signed(), 10)
	}
	if t != nil && t.IsFloat() {
		text := strconv.FormatFloat(ir.FromBits(t, c.Bits).Float64(), 'g', -1, max(int(t.Bits), 32))
		if bits, _ := specBits(t, text); bits == c.Bits {
			return text
		}
	}
	if c.Bits <= 1 && (t == nil || t.IsInt()) {
		return strconv.FormatUint(c.Bits, 10)
	}
	return fmt.Sprintf("%#x", c.Bits)
}
