package ptxsim

import "math"

// floatOperation computes one lane. Operands that the instruction lacks are zero.
type floatOperation func(x, y, z float64) uint64

func (d *decoder) decodeFloat() action {
	t := d.typ(halfTypes + "f32 f64")
	f := format{scalar: t}
	if t == f16x2 {
		f.scalar = f16
	}
	switch d.opcode {
	case "testp":
		return d.decodeTest(f)
	case "copysign":
		return d.binary(t, t, t, func(a, b uint64) uint64 { return a&t.sign() | b&^t.sign() })
	}
	f.flush = (t != f64 || d.opcode == "rcp" || d.opcode == "rsqrt") && d.has("ftz")
	arity, operation := d.floatOperation(f)
	if operation == nil {
		return nil
	}
	to, zero := d.destination(t), d.constant(0)
	from := [3]int{zero, zero, zero}
	for i := range arity {
		from[i] = d.source(t)
	}
	a, b, c := from[0], from[1], from[2]
	switch {
	case t == f16x2:
		return func(_ *thread, r []uint64) {
			low := operation(f.decode(r[a]), f.decode(r[b]), f.decode(r[c]))
			r[to] = low | operation(f.decode(r[a]>>16), f.decode(r[b]>>16), f.decode(r[c]>>16))<<16
		}
	case t == f32 && !f.flush:
		widen := func(v uint64) float64 { return float64(math.Float32frombits(uint32(v))) }
		return func(_ *thread, r []uint64) { r[to] = operation(widen(r[a]), widen(r[b]), widen(r[c])) }
	}
	return func(_ *thread, r []uint64) { r[to] = operation(f.decode(r[a]), f.decode(r[b]), f.decode(r[c])) }
}

func (d *decoder) roundingMode(f format, required bool) rounding {
	modes := []string{"rn", "rz", "rm", "rp"}
	if f.bits == 16 {
		modes = modes[:1]
	}
	if required {
		return roundingNamed(d.require(modes...))
	}
	return roundingNamed(d.choose(modes...))
}

func (d *decoder) floatOperation(f format) (arity int, operation floatOperation) {
	switch d.opcode {
	case "add", "sub", "mul", "fma", "mad":
		f.mode = d.roundingMode(f, d.opcode == "fma" || d.opcode == "mad")
		f.saturate = f.bits < 64 && d.has("sat")
	case "div", "rcp", "sqrt":
		if f.bits == 16 {
			return 0, nil
		}
		if (f.bits == 32 || f.flush) && d.has("approx") {
			return approximation(d.opcode, f)
		}
		if d.opcode != "div" || f.bits != 32 || !d.has("full") {
			f.mode = d.roundingMode(f, true)
		}
	}
	switch d.opcode {
	case "add":
		return 2, func(x, y, _ float64) uint64 { return f.add(x, y) }
	case "sub":
		return 2, func(x, y, _ float64) uint64 { return f.add(x, -y) }
	case "mul":
		return 2, func(x, y, _ float64) uint64 { return f.multiply(x, y) }
	case "fma", "mad":
		return 3, f.fma
	case "div":
		return 2, func(x, y, _ float64) uint64 { return f.divide(x, y) }
	case "rcp":
		return 1, func(x, _, _ float64) uint64 { return f.divide(1, x) }
	case "sqrt":
		return 1, func(x, _, _ float64) uint64 { return f.sqrt(x) }
	case "abs":
		return 1, func(x, _, _ float64) uint64 { return f.encode(math.Abs(x)) }
	case "neg":
		return 1, func(x, _, _ float64) uint64 { return f.encode(-x) }
	case "min", "max":
		greatest, keepNaN := d.opcode == "max", f.bits < 64 && d.has("NaN")
		return 2, func(x, y, _ float64) uint64 { return f.encode(extreme(x, y, greatest, keepNaN)) }
	}
	exists := f.bits == 32 || f.bits == 64 && d.opcode == "rsqrt" || f.bits == 16 && (d.opcode == "ex2" || d.opcode == "tanh")
	if !exists || !d.has("approx") {
		return 0, nil
	}
	return approximation(d.opcode, f)
}

func extreme(x, y float64, greatest, keepNaN bool) float64 {
	switch {
	case math.IsNaN(x) && !keepNaN:
		return y
	case math.IsNaN(y) && !keepNaN:
		return x
	case greatest:
		return max(x, y)
	}
	return min(x, y)
}

func approximation(opcode string, f format) (arity int, operation floatOperation) {
	var function func(float64) float64
	switch opcode {
	case "div": // x * (1/y), where the reciprocal of a huge y is flushed
		return 2, func(x, y, _ float64) uint64 {
			if math.Abs(y) > 0x1p126 {
				return f.encode(x * math.Copysign(0, y))
			}
			return f.encode(x / y)
		}
	case "rcp":
		function = func(x float64) float64 { return 1 / x }
	case "rsqrt":
		function = func(x float64) float64 { return 1 / math.Sqrt(x) }
	case "sqrt":
		function = math.Sqrt
	case "sin":
		function = math.Sin
	case "cos":
		function = math.Cos
	case "tanh":
		function = math.Tanh
	case "ex2":
		function = math.Exp2
	case "lg2":
		function = func(x float64) float64 { return math.Log(x) / math.Ln2 }
	default:
		return 0, nil
	}
	if f.bits == 64 && f.flush { // these see and give only the upper 32 bits
		const upper = 0xffffffff_00000000
		return 1, func(x, _, _ float64) uint64 {
			y := function(math.Float64frombits(math.Float64bits(x) & upper))
			return pick(math.IsNaN(x) || math.IsNaN(y), f.sign()-1, f.encode(y)) & upper
		}
	}
	return 1, func(x, _, _ float64) uint64 { return f.encode(function(x)) }
}

func (d *decoder) decodeTest(f format) action {
	test := d.require("finite", "infinite", "number", "notanumber", "normal", "subnormal")
	return d.unary(pred, f.scalar, func(a uint64) uint64 {
		x := f.decode(a)
		subnormal := x != 0 && a&f.exponentMask() == 0
		switch test {
		case "finite":
			return bit(finite(x))
		case "infinite":
			return bit(math.IsInf(x, 0))
		case "normal": // PTX counts zeros as normal
			return bit(finite(x) && !subnormal)
		case "subnormal":
			return bit(subnormal)
		}
		return bit(math.IsNaN(x) == (test == "notanumber"))
	})
}
