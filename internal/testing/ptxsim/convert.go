package ptxsim

import "math"

func (d *decoder) decodeConvert() action {
	const types = integerTypes + "u8 s8 f16 f32 f64 "
	result, source := d.typ(types+"f16x2"), d.typ(types)
	if result == f16x2 {
		convert := d.conversion(f16, source)
		return d.binary(result, f32, f32, func(high, low uint64) uint64 { return convert(high)<<16 | convert(low) })
	}
	to, mask := d.write(d.operand(), result, true)
	from := d.readSpecial(d.operand(), source, true)
	convert := d.conversion(result, source)
	return func(_ *thread, r []uint64) { r[to] = result.extend(convert(source.extend(r[from]))) & mask }
}

// conversion returns a function of a source value that is extended to 64 bits.
func (d *decoder) conversion(result, source scalar) func(uint64) uint64 {
	flush := (result == f32 || source == f32) && d.has("ftz")
	in := format{scalar: source, flush: flush && source == f32}
	out := format{scalar: result, flush: flush && result == f32, saturate: d.has("sat")}
	switch {
	case !source.isFloat() && !result.isFloat():
		if !out.saturate {
			return func(v uint64) uint64 { return v }
		}
		least, most := limits(result)
		return func(v uint64) uint64 {
			if source.class == signed && int64(v) < 0 {
				return uint64(max(int64(v), least))
			}
			return min(v, most)
		}
	case !source.isFloat():
		out.mode = roundingNamed(d.require("rn", "rz", "rm", "rp"))
		return func(v uint64) uint64 { return out.fromInteger(v, source.class == signed) }
	case !result.isFloat():
		mode := roundingNamed(d.require("rni", "rzi", "rmi", "rpi"))
		ofNaN := pick(source == f64 || result.bits == 64, result.sign(), 0)
		return func(v uint64) uint64 { return toInteger(mode.integer(in.decode(v)), result, ofNaN) }
	case result.bits < source.bits:
		out.mode = roundingNamed(d.require("rn", "rz", "rm", "rp"))
	case result == source:
		if name := d.choose("rni", "rzi", "rmi", "rpi"); name != "" {
			mode := roundingNamed(name)
			return func(v uint64) uint64 { return out.encode(mode.integer(in.decode(v))) }
		}
	}
	return func(v uint64) uint64 { return out.encode(in.decode(v)) }
}

func limits(t scalar) (least int64, most uint64) {
	if t.class == signed {
		return int64(-t.sign()), t.sign() - 1
	}
	return 0, t.mask()
}

func toInteger(x float64, t scalar, ofNaN uint64) uint64 {
	switch least, most := limits(t); {
	case math.IsNaN(x):
		return ofNaN
	case x >= float64(most):
		return most
	case x < 0:
		return uint64(int64(max(x, float64(least))))
	}
	return uint64(x)
}
