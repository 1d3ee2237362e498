package spirvmodule

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

var errRange = errors.New("it is out of its type's range")

// parseNumber returns the words of a literal in assembly.
func parseNumber(text string, t numberType) ([]uint32, error) {
	parse := parseInteger
	switch {
	case t.bits == 0:
		return nil, errors.New("no scalar type of numbers is defined for it")
	case t.bits > 64:
		return nil, fmt.Errorf("write a number of %d bits as words of the form !N", t.bits)
	case t.float:
		parse = parseFloat
	}
	if strings.ContainsAny(text, "_oOnN") || strings.HasPrefix(strings.ToLower(strings.TrimLeft(text, "+-")), "0b") { // Go's own forms
		return nil, strconv.ErrSyntax
	}
	value, err := parse(text, t)
	if failure, ok := errors.AsType[*strconv.NumError](err); ok {
		err = failure.Err
	}
	return []uint32{uint32(value), uint32(value >> 32)}[:(t.bits+31)/32], err
}

func isHex(text string) bool { return strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") }

// parseInteger extends the sign of a signed type, for which hexadecimal gives the bits.
func parseInteger(text string, t numberType) (uint64, error) {
	if t.signed && !isHex(text) {
		n, err := strconv.ParseInt(text, 0, int(t.bits))
		return uint64(n), err
	}
	if strings.HasPrefix(text, "-") {
		return 0, errors.New("its type has no sign")
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 0, int(t.bits))
	if t.signed {
		n = uint64(int64(n<<(64-t.bits)) >> (64 - t.bits))
	}
	return n, err
}

// floatFormat is the layout of a type's bits after the sign.
type floatFormat struct {
	exponentBits, fractionBits int
	largest                    uint64 // the bits of the greatest finite number
}

func (t numberType) floatFormat() (format floatFormat, known bool) {
	switch t {
	case numberType{bits: 16, float: true}:
		return floatFormat{5, 10, 0x7BFF}, true
	case numberType{bits: 32, float: true}:
		return floatFormat{8, 23, 0x7F7FFFFF}, true
	case numberType{bits: 64, float: true}:
		return floatFormat{11, 52, math.Float64bits(math.MaxFloat64)}, true
	case numberType{bits: 16, float: true, encoded: true, encoding: FPEncodingBFloat16KHR}:
		return floatFormat{8, 7, 0x7F7F}, true
	case numberType{bits: 8, float: true, encoded: true, encoding: FPEncodingFloat8E4M3EXT}:
		return floatFormat{4, 3, 0x7E}, true
	case numberType{bits: 8, float: true, encoded: true, encoding: FPEncodingFloat8E5M2EXT}:
		return floatFormat{5, 2, 0x7B}, true
	}
	return floatFormat{}, false
}

// parseFloat rounds as spirv-as does: decimals to the nearest double or float, and from there, like hexadecimals, towards
// zero. In hexadecimal, the exponent just above the finite ones gives an infinity or a NaN.
func parseFloat(text string, t numberType) (uint64, error) {
	format, known := t.floatFormat()
	if !known {
		return 0, errors.New("its type is no known format of floats")
	}
	digits, negative := strings.CutPrefix(text, "-")
	if strings.HasPrefix(digits, "-") {
		return 0, strconv.ErrSyntax
	}
	magnitude, err := parseMagnitude(digits, max(int(t.bits), 32))
	if err != nil {
		return 0, err
	}
	value, fits := format.encode(magnitude)
	if !fits || value > format.largest && !isHex(digits) {
		return 0, errRange
	}
	if negative {
		value |= 1 << (t.bits - 1)
	}
	return value, nil
}

func parseMagnitude(digits string, decimalBits int) (*big.Float, error) {
	const longestHex = 1100 // a double's every digit, and no more work than that
	if !isHex(digits) {
		x, err := strconv.ParseFloat(digits, decimalBits)
		return big.NewFloat(math.Abs(x)), err
	}
	x, _, err := big.ParseFloat(digits[:min(len(digits), longestHex)], 0, 64, big.ToZero)
	if err != nil || len(digits) > longestHex || !strings.ContainsAny(digits, "pP") {
		return nil, strconv.ErrSyntax
	}
	return x, nil
}

// encode returns the bits of a number that is not negative, rounded towards zero.
func (f floatFormat) encode(x *big.Float) (value uint64, fits bool) {
	bias := 1<<(f.exponentBits-1) - 1
	if x.Sign() == 0 {
		return 0, true
	}
	exponent := max(x.MantExp(nil)-1, 1-bias)
	if x.IsInf() || exponent > bias+1 {
		return 0, false
	}
	significand, _ := new(big.Float).SetMantExp(x, f.fractionBits-exponent).Uint64()
	return uint64(exponent+bias-1)<<f.fractionBits + significand, true // the leading 1 carries into the exponent
}
