package expand

import (
	"math"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Verb returns the letter that ends a conversion, or 0 for plain text.
func (c Conversion) Verb() byte {
	if c.Arg == nil {
		return 0
	}
	return c.Format[len(c.Format)-1]
}

// respelled gives %F another verb.
func (c Conversion) respelled(verb string) Conversion {
	if c.Verb() == 'F' {
		c.Format = strings.TrimSuffix(c.Format, "F") + verb
	}
	return c
}

// PrintWithoutCapitalF prints for a driver that has no %F. Print returns whether it failed, and so does this.
//
// %F is %f for a finite number, and %E for the others. Where one is not finite, the conversions are printed one by one.
func PrintWithoutCapitalF(b *ir.Builder, parts []Conversion, print func([]Conversion) *ir.Value) *ir.Value {
	if !slices.ContainsFunc(parts, func(c Conversion) bool { return c.Verb() == 'F' }) {
		return print(parts)
	}
	isFinite := func(c Conversion) *ir.Value {
		if c.Verb() != 'F' {
			return b.Bool(true)
		}
		return b.Compare(ir.FloatOLT, b.Std(spv.OpenCLStdFabs, c.Arg), ir.Float(c.Arg.Type, math.Inf(1)))
	}
	allFinite, plain := b.Bool(true), make([]Conversion, len(parts))
	for i, part := range parts {
		allFinite, plain[i] = b.And(allFinite, isFinite(part)), part.respelled("f")
	}
	return b.Either(allFinite, func() *ir.Value { return print(plain) }, func() *ir.Value {
		failed := b.Bool(false)
		for i, part := range parts {
			printPlain := func() *ir.Value { return print(plain[i : i+1]) }
			failed = b.Or(failed, b.Either(isFinite(part), printPlain, func() *ir.Value { return print([]Conversion{part.respelled("E")}) }))
		}
		return failed
	})
}
