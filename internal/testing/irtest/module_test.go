package irtest

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func TestModulesAreValidAndUseEveryInstruction(t *testing.T) {
	var seen [ir.OpCount]bool
	for seed := range uint64(300) {
		m := Module(seed, Options{LLVMVersion: 14 + int(seed%3), Debug: seed%2 == 0})
		if err := m.Check(t.Context()); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, f := range m.Functions {
			for v := range f.Instructions() {
				seen[v.Op] = true
			}
		}
	}
	for op := ir.OpAdd; op < ir.OpCount; op++ {
		if !seen[op] && op != ir.OpBuiltin {
			t.Errorf("no module has a %s", op)
		}
	}
}
