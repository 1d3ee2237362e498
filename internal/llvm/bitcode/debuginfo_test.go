package bitcode

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func TestEveryFieldOfARecordHasItsSlot(t *testing.T) {
	for _, layout := range nodeLayouts {
		for _, field := range layout.fields {
			err := fault.Catch(func() {
				n := ir.NewNode(layout.kind)
				if field.storage.refers() || field.storage == asSize {
					n.SetNode(field.name, n)
				}
				if field.storage != asNode && field.storage != asScope && field.storage != asUnused {
					n.SetInt(field.name, 1)
				}
			})
			if err != nil {
				t.Error(err)
			}
		}
	}
}
