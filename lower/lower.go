// Package lower holds what the caller may choose for any target. The targets are the packages below it.
package lower

import "strings"

// Options say how exact arithmetic must be, and whether to optimize. The zero value optimizes, and takes only the
// liberties that the module's own instructions and kernels allow.
type Options struct {
	// NoOptimize leaves only the inlining and folding without which a target cannot take the module.
	NoOptimize bool
	// CorrectlyRounded makes every division and square root exact, whatever the instruction or another option allows.
	CorrectlyRounded bool
	// RelaxedDivideSqrt allows the errors that OpenCL C does in float: 2.5 ulps in a division, and 3 in a square root.
	RelaxedDivideSqrt bool
	// Contract lets any multiplication and addition be fused.
	Contract bool
	// FlushDenormals allows those of float to be flushed to zero, in each kernel that does not ask to keep them.
	FlushDenormals bool
}

// With adds what the options of clBuildProgram say. It passes over those that concern only source code.
func (o Options) With(buildOptions string) Options {
	for option := range strings.FieldsSeq(buildOptions) {
		switch option {
		case "-cl-opt-disable", "-O0":
			o.NoOptimize = true
		case "-cl-fp32-correctly-rounded-divide-sqrt":
			o.CorrectlyRounded = true
		case "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations":
			o.RelaxedDivideSqrt, o.Contract = true, true
		case "-cl-mad-enable":
			o.Contract = true
		case "-cl-denorms-are-zero":
			o.FlushDenormals = true
		}
	}
	return o
}
