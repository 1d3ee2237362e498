package optimize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// findRotates makes a rotation of two shifts of one value that are joined.
func (o *optimizer) findRotates() {
	o.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpOr && v.Op != ir.OpXor && v.Op != ir.OpAdd || widthOf(v) < 32 {
			return v
		}
		left, right := v.Args[0], v.Args[1]
		if left.Op != ir.OpShl {
			left, right = right, left
		}
		if left.Op != ir.OpShl || right.Op != ir.OpLShr || left.Args[0] != right.Args[0] || !fillWidth(v, left.Args[1], right.Args[1]) {
			return v
		}
		return b.Std(spv.OpenCLStdRotate, left.Args[0], left.Args[1])
	})
}

// fillWidth reports whether two amounts make the shifts that v joins a rotation.
func fillWidth(v, up, down *ir.Value) bool {
	width := uint64(widthOf(v))
	x, upIsConstant := integer(up)
	y, downIsConstant := integer(down)
	if upIsConstant && downIsConstant {
		return x < width && y < width && x+y == width
	}
	// OpenCL C masks both amounts. When both are then zero, only an or gives the value itself.
	unmasked := func(amount *ir.Value) *ir.Value {
		if mask, matches := constantOperand(amount, ir.OpAnd); matches && mask == width-1 {
			return amount.Args[0]
		}
		return amount
	}
	negates := func(x, y *ir.Value) bool {
		if x.Op != ir.OpSub || unmasked(x.Args[1]) != y {
			return false
		}
		from, isConstant := integer(x.Args[0])
		return isConstant && from%width == 0
	}
	up, down = unmasked(up), unmasked(down)
	return v.Op == ir.OpOr && (negates(up, down) || negates(down, up))
}
