package randomir

// arithmetic computes with integers, within what LLVM defines.
func (g *generator) arithmetic() {
	t := g.integers()
	x, y := g.operand(t), g.operand(t)
	switch g.IntN(8) {
	case 0:
		g.keep(g.binary(pick(g, "shl", "lshr", "ashr"), x, g.shiftCount(y)))
	case 1:
		g.keep(g.quotient(x, y))
	case 2:
		g.keep(g.choose(g.comparison(pick(g, t, t.scalar())), x, y))
	case 3, 4:
		g.keep(g.integerIntrinsic(x, y))
	case 5:
		g.keep(g.regroup(x))
	default:
		g.keep(g.binary(pick(g, "add", "sub", "mul", "and", "or", "xor"), x, y))
	}
}

func (g *generator) shiftCount(x value) value {
	if x.bits == 1 {
		return number(x.typ, 0)
	}
	return g.with("urem", x, x.bits)
}

func (g *generator) quotient(x, y value) value {
	op, unit := pick(g, "udiv", "urem", "sdiv", "srem"), number(x.typ, 1)
	switch {
	case x.bits == 1:
		return g.binary("udiv", x, unit)
	case op[0] == 'u':
		return g.binary(op, x, g.binary("or", y, unit))
	}
	isZeroOrMinusOne := g.compare("ule", g.binary("add", y, unit), unit)
	return g.binary(op, x, g.choose(isZeroOrMinusOne, unit, y))
}

func (g *generator) integerIntrinsic(x, y value) value {
	switch choice := g.IntN(7); {
	case choice == 0:
		return g.apply(pick(g, "ctlz", "cttz", "abs"), x, number(i1, 0))
	case choice == 1 && x.bits%16 == 0:
		return g.apply("bswap", x)
	case choice <= 2:
		return g.apply(pick(g, "ctpop", "bitreverse"), x)
	case choice == 3:
		return g.apply(pick(g, "fshl", "fshr"), x, pick(g, x, y), g.operand(x.typ))
	case choice == 4 && x.bits > 1:
		name := pick(g, "uadd", "sadd", "usub", "ssub", "umul", "smul") + ".with.overflow." + x.suffix()
		return g.intrinsic(recordOf(false, x.typ, x.like(i1)), name, x, y)
	}
	return g.apply(pick(g, "umin", "umax", "smin", "smax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"), x, y)
}

// regroup takes the lanes of a vector together, or the bits of a scalar apart.
func (g *generator) regroup(x value) value {
	total := x.bits * x.lanes()
	switch {
	case x.kind != vector && x.bits%16 == 0 && (x.dense || g.has(OddTypes)):
		lane := pick(g, i8, i16)
		if lane.bits == x.bits {
			lane = i1
		}
		return g.cast("bitcast", x, vectorOf(lane, x.bits/lane.bits))
	case x.kind != vector:
		return g.resize("sext", x, g.intType().bits)
	case total <= 128 && (x.bits == 1 || x.bits%8 == 0) && g.has(OddTypes) && g.oneIn(2):
		return g.cast("bitcast", x, intOf(total))
	}
	return g.reduce(pick(g, "add", "mul", "and", "or", "xor", "umin", "smax"), x)
}

// promise computes with flags that promise more than the operation, and keeps the promises.
func (g *generator) promise() {
	narrow := pick(g, i8, i16, i32)
	if g.oneIn(4) {
		narrow = g.vectorType(narrow)
	}
	wide := func(extension string) value { return g.resize(extension, g.operand(narrow), 2*narrow.bits) }
	switch g.IntN(5) {
	case 0:
		g.keep(g.binary(pick(g, "add nsw", "sub nsw", "mul nsw"), wide("sext"), wide("sext")))
	case 1:
		g.keep(g.binary(pick(g, "add nuw", "add nuw nsw", "sub nsw", "mul nuw"), wide("zext"), wide("zext")))
	case 2:
		high := g.with("shl nuw", wide("zext"), narrow.bits)
		g.keep(pick(g, g.with(pick(g, "lshr exact", "ashr exact"), high, narrow.bits), g.binary("or disjoint", high, wide("zext"))))
	case 3:
		g.keep(g.cast("trunc nuw", g.cast("zext nneg", g.with("lshr", g.operand(narrow), 1), narrow.like(intOf(2*narrow.bits))), narrow))
	default:
		g.keep(g.compare("samesign "+pick(g, "ult", "sgt"), wide("zext"), wide("zext")))
	}
}

// floating computes with numbers so small that no result is a NaN or a denormal, and so every bit is defined.
func (g *generator) floating() {
	t := pick(g, f32, f64)
	if g.oneIn(4) {
		t = g.vectorType(t)
	}
	small := func() value { return g.cast(pick(g, "sitofp", "uitofp"), g.operand(t.like(pick(g, i1, i8, i16))), t) }
	x := g.binary("fmul", small(), g.literal(t))
	switch g.IntN(6) {
	case 0:
		x = g.apply(pick(g, "fabs", "floor", "ceil", "trunc", "rint", "round"), x)
	case 1:
		x = g.apply(pick(g, "copysign", "minimum", "maximum"), x, small())
	case 2:
		x = g.let(t.like(i1), "fcmp %s %s, %s", pick(g, "oeq", "olt", "uge", "one", "uno"), x, g.operand(t).name)
	case 3:
		to := t.like(pick(g, i8, i16, i32))
		x = g.intrinsic(to, pick(g, "fptosi", "fptoui")+".sat."+to.suffix()+"."+t.suffix(), x)
	default:
		x = g.binary(pick(g, "fadd", "fsub", "fmul"), g.let(t, "fneg %s", x), small())
	}
	g.keep(x)
}

// poison makes some, and uses it in a way that gives one result whatever stands for it.
func (g *generator) poison() {
	t := pick(g, i8, i16, i32, i64)
	if g.oneIn(4) {
		t = g.vectorType(t)
	}
	x := g.operand(t)
	risky, isDefined := g.mayBePoison(x, pick(g, g.operand(t), g.literal(t))) // an optimizer exploits only what it can see
	switch g.IntN(6) {
	case 0:
		g.record(g.choose(isDefined, risky, g.operand(t)))
	case 1: // a logical and, which is no bitwise one
		g.record(g.choose(isDefined, g.compare("ult", risky, g.operand(t)), number(isDefined.typ, 0)))
	case 2, 3: // every use sees the same value, also one that an optimizer cannot follow
		frozen, cell := g.let(t, "freeze %s", pick(g, risky, risky, risky, value{t, "undef"}, value{t, "poison"})), g.alloca(t)
		g.do("store volatile %s, %s", frozen, cell.address)
		hidden := g.let(t, "load volatile %s, %s", t, cell.address)
		g.record(g.binary("xor", g.compare("uge", frozen, x), g.compare("uge", hidden, x)))
	default:
		g.record(g.binary("and", g.let(t, "freeze %s", risky), g.resize("sext", isDefined, t.bits)))
	}
}

// mayBePoison returns a result of x and y, and a condition under which it is not poison.
func (g *generator) mayBePoison(x, y value) (risky, isDefined value) {
	t := x.typ
	switch g.IntN(6) {
	case 0, 1:
		return g.binary("add nuw", x, y), g.compare("ule", y, g.with("xor", x, -1))
	case 2:
		overflows := g.intrinsic(recordOf(false, t, t.like(i1)), "smul.with.overflow."+t.suffix(), x, y)
		return g.binary("mul nsw", x, y), g.with("xor", g.let(t.like(i1), "extractvalue %s, 1", overflows), 1)
	case 3:
		small := g.with("srem", g.resize("sext", y, 32), 400)
		return g.cast("fptoui", g.cast("sitofp", small, t.like(f32)), t), g.compare("ult", small, number(small.typ, 256))
	}
	count := g.with("urem", y, 2*t.bits)
	return g.binary(pick(g, "shl", "lshr", "ashr"), x, count), g.compare("ult", count, number(t, int64(t.bits)))
}
