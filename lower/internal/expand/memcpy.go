package expand

import "github.com/spirvbridge/spirvbridge/internal/ir"

// maxUnrolled is the most accesses of which a copy is made without a loop.
const maxUnrolled = 32

// Memcpy adds the loads and stores for a call of llvm.memcpy, as wide as is known to be aligned, up to 16 bytes.
func Memcpy(b *ir.Builder, call *ir.Value) {
	layout, args := b.Func.Module.Layout, call.CallArgs()
	target, source, size := args[0], args[1], b.Resize(args[2], b.Func.Module.SizeType(), false)
	alignment := func(operand int) uint64 {
		align := max(1, call.Attributes().OfParam(operand).Int("align"))
		if base, offset := layout.Base(args[operand]); base.Op == ir.OpAlloca || base.Op == ir.OpGlobal {
			align = max(align, ir.AlignAt(max(1, base.Align()), offset))
		}
		return align
	}
	move := func(width uint64, offset *ir.Value) {
		t, flags := b.Types.Int(8*uint32(min(width, 4))), pick(args[3].IsZero(), 0, ir.FlagVolatile)
		if width > 4 {
			t = b.Types.Vector(t, int(width/4))
		}
		value := b.Load(t, b.GEP(b.Types.I8, source, offset), width).With(flags)
		b.Store(value, b.GEP(b.Types.I8, target, offset), width).With(flags)
	}
	loop := func(width uint64, count *ir.Value) {
		b.Repeat(count, func(i *ir.Value) { move(width, b.BinaryInt(ir.OpMul, i, int64(width))) })
	}
	width := min(alignment(0), alignment(1), 16)
	if size.Op != ir.OpConstInt {
		rest := b.BinaryInt(ir.OpAnd, size, int64(width-1))
		loop(width, b.BinaryInt(ir.OpUDiv, size, int64(width)))
		b.Repeat(rest, func(i *ir.Value) { move(1, b.Binary(ir.OpAdd, b.Binary(ir.OpSub, size, rest), i)) })
		return
	}
	done := uint64(0)
	if count := size.Imm / width; count > maxUnrolled {
		loop(width, ir.FromBits(size.Type, count))
		done = count * width
	}
	for ; done < size.Imm; done += width {
		for width > size.Imm-done {
			width /= 2
		}
		move(width, ir.FromBits(size.Type, done))
	}
}
