// Package cltype describes the OpenCL C types of kernel arguments, and converts their values between text and the
// little-endian bytes that devices use.
package cltype

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A Scalar is one of OpenCL C's arithmetic types.
type Scalar uint8

// The scalar types.
const (
	Char Scalar = iota
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
)

var scalars = [...]struct {
	name string
	size int
}{
	{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"int", 4}, {"uint", 4}, {"long", 8}, {"ulong", 8},
	{"half", 2}, {"float", 4}, {"double", 8},
}

func (s Scalar) String() string { return scalars[s].name }

// Size returns the size in bytes.
func (s Scalar) Size() int { return scalars[s].size }

// IsFloat reports whether s is half, float or double.
func (s Scalar) IsFloat() bool { return s >= Half }

// IsSigned reports whether s is a signed integer type.
func (s Scalar) IsSigned() bool { return s < Half && s%2 == 0 }

// Unsigned returns the unsigned integer type of the same width. A floating-point type is returned as it is.
func (s Scalar) Unsigned() Scalar {
	if s.IsSigned() {
		return s + 1
	}
	return s
}

// Parse returns the bits of a number written as in C, without a suffix, except that a leading zero does not make it
// octal; "inf" and "nan" are numbers too. An integer must fit the width as either a signed or an unsigned value, since
// SPIR-V does not tell them apart.
func (s Scalar) Parse(text string) (uint64, error) {
	if s.IsFloat() {
		return s.parseFloat(text)
	}
	width, base := 8*s.Size(), 10
	if strings.ContainsAny(text, "xXbBoO") {
		base = 0 // as the prefix says
	}
	bits, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), base, width)
	if strings.HasPrefix(text, "-") {
		var signed int64
		signed, err = strconv.ParseInt(text, base, width)
		bits = uint64(signed) & (math.MaxUint64 >> (64 - width))
	}
	if err != nil {
		return 0, s.parseError(text, err)
	}
	return bits, nil
}

func (s Scalar) parseFloat(text string) (uint64, error) {
	number := strings.ToLower(text)
	switch {
	case number == "-nan":
		return s.FromFloat(math.Copysign(math.NaN(), -1)), nil
	case strings.Contains(number, "0x") && !strings.Contains(number, "p"):
		number += "p0"
	}
	width := 64
	if s == Float {
		width = 32 // rounding by way of a double could round twice
	}
	value, err := strconv.ParseFloat(number, width)
	if err != nil {
		return 0, s.parseError(text, err)
	}
	bits := s.FromFloat(value)
	if math.IsInf(s.ToFloat(bits), 0) && !math.IsInf(value, 0) {
		return 0, s.parseError(text, strconv.ErrRange)
	}
	return bits, nil
}

func (s Scalar) parseError(text string, cause error) error {
	if errors.Is(cause, strconv.ErrRange) {
		return fmt.Errorf("%s does not fit in %s: %w", text, s, strconv.ErrRange)
	}
	return fmt.Errorf("%q is not a number of type %s", text, s)
}

// Format returns the shortest text that [Scalar.Parse] turns into the same number.
func (s Scalar) Format(bits uint64) string {
	if s.IsSigned() {
		return strconv.FormatInt(s.ToInt(bits), 10)
	}
	if !s.IsFloat() {
		return strconv.FormatUint(bits, 10)
	}
	value := s.ToFloat(bits)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(value), "+"))
	}
	width := max(32, 8*s.Size())
	if s == Half {
		for digits := 1; digits <= 5; digits++ {
			short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was just formatted
			if s.FromFloat(short) == bits {
				value = short
				break
			}
		}
	}
	if size := math.Abs(value); size == 0 || size >= 1e-4 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', -1, width)
	}
	return strconv.FormatFloat(value, 'g', -1, width)
}

// ToInt sign-extends the bits of an integer.
func (s Scalar) ToInt(bits uint64) int64 {
	unused := 64 - 8*s.Size()
	return int64(bits<<unused) >> unused
}

// ToFloat returns the value of a floating-point number's bits.
func (s Scalar) ToFloat(bits uint64) float64 {
	switch s {
	case Half:
		return ir.FromBits(&half, bits).Float64()
	case Float:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FromFloat rounds a value to the nearest number of a floating-point type, and returns its bits.
func (s Scalar) FromFloat(value float64) uint64 {
	switch s {
	case Half:
		return ir.Float(&half, value).Imm
	case Float:
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// Load reads a value's bits from the start of data.
func (s Scalar) Load(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data[:s.Size()])
	return binary.LittleEndian.Uint64(word[:])
}

// Store writes a value's bits at the start of data.
func (s Scalar) Store(data []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(data[:s.Size()], word[:])
}

var half = ir.Type{Kind: ir.KindFloat, Bits: 16}
