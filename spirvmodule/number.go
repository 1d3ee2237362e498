package spirvmodule

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// numberType says how to spell a literal. The zero value means that it is not known.
type numberType struct {
	bits          uint32
	float, signed bool
	encoded       bool // a float that is not IEEE's
	encoding      FPEncoding
}

// appendNumber writes a literal so that the assembler gives the same words back.
func appendNumber(text []byte, t numberType, words []uint32) []byte {
	if t.bits == 0 || t.bits > 64 || t.encoded || len(words) != int(t.bits+31)/32 {
		return appendRaw(text, words)
	}
	value := uint64(words[0])
	if len(words) == 2 {
		value |= uint64(words[1]) << 32
	}
	if t.signed {
		n := int64(value<<(64-t.bits)) >> (64 - t.bits)
		if uint32(n>>(32*(len(words)-1))) != words[len(words)-1] {
			return appendRaw(text, words) // the spare bits do not repeat the sign
		}
		return strconv.AppendInt(text, n, 10)
	}
	switch {
	case uint32(bits.Len64(value)) > t.bits:
	case !t.float:
		return strconv.AppendUint(text, value, 10)
	case t.bits == 16:
		return appendHexFloat(text, value, 5, 10)
	case t.bits == 32:
		if exponent := uint8(value >> 23); value<<33 == 0 || exponent != 0 && exponent != 0xFF {
			return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(value))), 'g', -1, 32)
		}
		return appendHexFloat(text, value, 8, 23)
	case t.bits == 64:
		if exponent := value >> 52 & 0x7FF; value<<1 == 0 || exponent != 0 && exponent != 0x7FF {
			return strconv.AppendFloat(text, math.Float64frombits(value), 'g', -1, 64)
		}
		return appendHexFloat(text, value, 11, 52)
	}
	return appendRaw(text, words)
}

// appendHexFloat writes an IEEE value exactly. The assembler reads the
// exponent just above the largest finite one as an infinity or a NaN.
func appendHexFloat(text []byte, value uint64, exponentBits, fractionBits int) []byte {
	if value>>(exponentBits+fractionBits) != 0 {
		text = append(text, '-')
	}
	fractionMask := uint64(1)<<fractionBits - 1
	fraction, exponent := value&fractionMask, int(value>>fractionBits)&(1<<exponentBits-1)
	if exponent == 0 {
		if fraction == 0 {
			return append(text, "0x0p+0"...)
		}
		shift := fractionBits + 1 - bits.Len64(fraction)
		fraction, exponent = fraction<<shift&fractionMask, 1-shift
	}
	width := (fractionBits + 3) / 4
	digits := strings.TrimRight(fmt.Sprintf(".%0*x", width, fraction<<(4*width-fractionBits)), "0")
	return fmt.Appendf(text, "0x1%sp%+d", strings.TrimSuffix(digits, "."), exponent-(1<<(exponentBits-1)-1))
}
