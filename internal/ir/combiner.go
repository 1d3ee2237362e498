package ir

import (
	"math"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Combiner is how an atomic or a collective joins two values.
type Combiner uint8

// The combiners.
const (
	NoCombiner Combiner = iota
	BySum
	ByProduct
	ByAnd
	ByOr
	ByXor
	BySignedMin
	BySignedMax
	ByUnsignedMin
	ByUnsignedMax
	ByFloatMin
	ByFloatMax
)

var combinerFunctions = [...]spv.OpenCLStd{
	BySignedMin: spv.OpenCLStdSMin, BySignedMax: spv.OpenCLStdSMax, ByUnsignedMin: spv.OpenCLStdUMin, ByUnsignedMax: spv.OpenCLStdUMax,
	ByFloatMin: spv.OpenCLStdFmin, ByFloatMax: spv.OpenCLStdFmax,
}

// Combine joins two values.
func (b *Builder) Combine(c Combiner, x, y *Value) *Value {
	switch c {
	case BySum:
		return b.Add(x, y)
	case ByProduct:
		return b.Mul(x, y)
	case ByAnd:
		return b.And(x, y)
	case ByOr:
		return b.Or(x, y)
	case ByXor:
		return b.Xor(x, y)
	}
	return b.Std(combinerFunctions[c], x, y)
}

// Identity returns what an exclusive scan gives its first work-item.
func (c Combiner) Identity(t *Type) *Value {
	switch c {
	case ByProduct:
		if Floats.Holds(t) {
			return Float(t, 1)
		}
		return Int(t, 1)
	case ByAnd, ByUnsignedMin:
		return Greatest(t, false)
	case BySignedMin:
		return Greatest(t, true)
	case BySignedMax:
		return Least(t, true)
	case ByFloatMin:
		return Float(t, math.Inf(1))
	case ByFloatMax:
		return Float(t, math.Inf(-1))
	}
	return Null(t)
}
