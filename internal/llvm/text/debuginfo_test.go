package text

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func TestEveryFieldOfTheTextHasItsSlot(t *testing.T) {
	for kind, specs := range nodeSpecs {
		for _, spec := range specs {
			err := fault.Catch(func() {
				n, isNode := ir.NewNode(ir.MetadataKind(kind)), spec.form == formNode || spec.form == formString
				if isNode || spec.form == formSize || spec.form == formBound {
					n.SetNode(spec.name, n)
				}
				if !isNode {
					n.SetInt(spec.name, 1)
				}
			})
			if err != nil {
				t.Error(err)
			}
		}
	}
}
