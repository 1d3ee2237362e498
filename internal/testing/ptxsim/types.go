package ptxsim

import "strconv"

type class byte

const (
	untyped   class = 'b'
	unsigned  class = 'u'
	signed    class = 's'
	floating  class = 'f'
	halfPair  class = 'h'
	predicate class = 'p'
)

// A scalar is one of PTX's fundamental types. A register holds its value zero-extended to 64 bits.
type scalar struct {
	class class
	bits  uint8
}

var (
	pred  = scalar{predicate, 1}
	b32   = scalar{untyped, 32}
	u32   = scalar{unsigned, 32}
	s32   = scalar{signed, 32}
	u64   = scalar{unsigned, 64}
	f16   = scalar{floating, 16}
	f32   = scalar{floating, 32}
	f64   = scalar{floating, 64}
	f16x2 = scalar{halfPair, 32}
)

func scalarNamed(name string) (scalar, bool) {
	switch name {
	case "pred":
		return pred, true
	case "f16x2":
		return f16x2, true
	case "b8", "b16", "b32", "b64", "u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64", "f16", "f32", "f64":
		bits, _ := strconv.Atoi(name[1:])
		return scalar{class(name[0]), uint8(bits)}, true
	}
	return scalar{}, false
}

func (s scalar) String() string {
	switch s {
	case pred:
		return "pred"
	case f16x2:
		return "f16x2"
	}
	return string(rune(s.class)) + strconv.Itoa(int(s.bits))
}

func (s scalar) size() int     { return int(s.bits) / 8 }
func (s scalar) mask() uint64  { return 1<<s.bits - 1 }
func (s scalar) sign() uint64  { return 1 << (s.bits - 1) }
func (s scalar) isFloat() bool { return s.class == floating || s.class == halfPair }

// extend widens the low bits of v to 64, as the type's signedness says.
func (s scalar) extend(v uint64) uint64 {
	if s.class == signed {
		shift := (64 - s.bits) & 63
		return uint64(int64(v<<shift) >> shift)
	}
	return v & s.mask()
}

func (s scalar) less(a, b uint64) bool {
	if s.class == signed {
		return a^s.sign() < b^s.sign()
	}
	return a < b
}

// accepts says whether an instruction of this type may use a register. Only ld, st and cvt take wider ones.
func (s scalar) accepts(register scalar, wider bool) bool {
	switch {
	case s == pred || register == pred:
		return s == register
	case s.isFloat() && register.isFloat():
		return s == register
	case register.bits < s.bits, register.bits > s.bits && !wider:
		return false
	}
	return s.class == untyped || register.class == untyped || s.isFloat() == register.isFloat()
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
