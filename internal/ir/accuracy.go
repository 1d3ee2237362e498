package ir

// AttachAccuracy, on an operation on floats, is a tuple of one float: the error that it may have, in ulps.
const AttachAccuracy = "fpmath"

// AllowedError returns the ulps that [AttachAccuracy] allows v, and 0 if it must be as exact as its operation is.
func (v *Value) AllowedError() float64 {
	bound := v.Attached(AttachAccuracy).Op(0)
	if !bound.Is(MDValue) || bound.AsValue().Op != OpConstFloat {
		return 0
	}
	return bound.AsValue().Float64()
}

// AllowError sets what [Value.AllowedError] returns, and returns v.
func (v *Value) AllowError(types *Types, ulps float64) *Value {
	v.Attach(AttachAccuracy, NewTuple(NewConstant(Float(types.Float, ulps))))
	return v
}
