package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const doubleFraction = 52

// floatFormat returns the width of a type's fraction, and the bits of its positive infinity.
func floatFormat(t *ir.Type) (fraction uint32, infinity uint64) {
	switch {
	case t.Brain:
		fraction = 7
	case t.Bits == 16:
		fraction = 10
	case t.Bits == 32:
		fraction = 23
	default:
		fraction = doubleFraction
	}
	return fraction, ir.LowBits(t.Bits-1) &^ ir.LowBits(fraction)
}

// widenFloat returns the bits of the double that equals v. It keeps a NaN's payload, which the hardware might not.
func widenFloat(v *ir.Value) uint64 {
	fraction, infinity := floatFormat(v.Type)
	if v.Imm&infinity == infinity {
		return v.Imm>>(v.Type.Bits-1)<<63 | 0x7ff<<doubleFraction | v.Imm&ir.LowBits(fraction)<<(doubleFraction-fraction)
	}
	return math.Float64bits(v.Float64())
}

// narrowFloat is the inverse of widenFloat, and reports whether t holds the double exactly.
func narrowFloat(t *ir.Type, double uint64) (uint64, bool) {
	value := math.Float64frombits(double)
	v := ir.Float(t, value)
	if fraction, infinity := floatFormat(t); math.IsNaN(value) {
		v.Imm = double>>63<<(t.Bits-1) | infinity | double&ir.LowBits(doubleFraction)>>(doubleFraction-fraction)
	}
	return v.Imm, widenFloat(v) == double
}

// floatBits returns the bits of a literal in decimal or hexadecimal, and whether it is one that t can hold.
func floatBits(t *ir.Type, literal string) (uint64, bool) {
	exactly := func(digits string, fits bool) (uint64, bool) {
		bits, err := strconv.ParseUint(digits, 16, int(t.Bits))
		return bits, fits && err == nil
	}
	switch {
	case strings.HasPrefix(literal, "f0x"):
		return exactly(literal[3:], true)
	case strings.HasPrefix(literal, "0xH"):
		return exactly(literal[3:], t.Bits == 16 && !t.Brain)
	case strings.HasPrefix(literal, "0xR"):
		return exactly(literal[3:], t.Brain)
	case strings.HasPrefix(literal, "0x") && !strings.Contains(literal, "."):
		double, err := strconv.ParseUint(literal[2:], 16, 64)
		bits, exact := narrowFloat(t, double)
		return bits, exact && err == nil
	}
	width := 64
	if t.Bits == 32 {
		width = 32
	}
	value, err := strconv.ParseFloat(literal, width)
	if err != nil || !strings.Contains(literal, ".") || strings.Contains(literal, "_") {
		return 0, false
	}
	v := ir.Float(t, value)
	return v.Imm, !math.IsInf(v.Float64(), 0)
}

func (p *parser) floatLiteral(t *ir.Type) uint64 {
	literal := p.token
	p.next()
	if sign, name := literal.text[0], literal.text[1:]; sign == '+' || sign == '-' {
		fraction, bits := floatFormat(t)
		if sign == '-' {
			bits |= 1 << (t.Bits - 1)
		}
		switch quiet := uint64(1) << (fraction - 1); name {
		case "inf":
			return bits
		case "qnan":
			return bits | quiet
		case "nan":
			return bits | quiet | p.nanPayload(0, quiet)
		case "snan":
			return bits | p.nanPayload(1, quiet)
		}
	}
	bits, ok := floatBits(t, literal.text)
	if !ok {
		p.rejectAt(literal.start, "%.60s is not a constant of the type %s", literal.text, t)
	}
	return bits
}

func (p *parser) nanPayload(least, bound uint64) uint64 {
	p.expect('(')
	payload, err := strconv.ParseUint(p.text, 0, 64)
	if p.kind != tokenNumber || err != nil || payload < least || payload >= bound {
		p.unexpected("a payload that this NaN can hold")
	}
	p.next()
	p.expect(')')
	return payload
}

// appendFloat appends a literal that every LLVM reads as exactly v.
func appendFloat(out []byte, v *ir.Value) []byte {
	switch {
	case v.Type.Brain:
		return appendHex(append(out, "0xR"...), v.Imm, 4)
	case v.Type.Bits == 16:
		return appendHex(append(out, "0xH"...), v.Imm, 4)
	}
	double := widenFloat(v)
	if value := math.Float64frombits(double); !math.IsInf(value, 0) {
		decimal := strconv.AppendFloat(out, value, 'e', 6, 64)
		if back, err := strconv.ParseFloat(string(decimal[len(out):]), 64); err == nil && back == value {
			return decimal
		}
	}
	return appendHex(append(out, "0x"...), double, 16)
}
