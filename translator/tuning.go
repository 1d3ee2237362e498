package translator

import "github.com/spirvbridge/spirvbridge/lower"

// Tuning is what every lowering lets its caller choose. The zero value optimizes, and keeps division and square root
// exact unless the instruction itself allows less.
type Tuning struct {
	// NoOptimize turns our optimizer off. A compiler that follows, such as ptxas, still runs its own.
	NoOptimize bool
	// RelaxedDivideSqrt allows the errors that OpenCL C does in float: 2.5 ulps in a division, and 3 in a square root.
	RelaxedDivideSqrt bool
	// BuildOptions are as for clBuildProgram. These count: -cl-opt-disable (or -O0), -cl-mad-enable,
	// -cl-fp32-correctly-rounded-divide-sqrt, -cl-unsafe-math-optimizations, -cl-fast-relaxed-math and -cl-denorms-are-zero.
	BuildOptions string
}

// options joins the tuning with what a target's own options ask for.
func (t Tuning) options(own lower.Options) lower.Options {
	own.NoOptimize, own.RelaxedDivideSqrt = t.NoOptimize, t.RelaxedDivideSqrt
	return own.With(t.BuildOptions)
}
