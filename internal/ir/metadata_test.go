package ir

import (
	"slices"
	"testing"
)

func TestEveryFieldHasASlotOfItsOwn(t *testing.T) {
	var arena NodeArena
	for kind := DILocation; kind < MetadataKindCount; kind++ {
		if found, _ := SpecializedKind(kind.String()); found != kind {
			t.Errorf("%s is taken for %s", kind, found)
		}
		n, shape := arena.Node(kind), &shapes[kind]
		nodes, numbers := slices.Concat(shape.nodes, shape.rareNodes), slices.Concat(shape.numbers, shape.rareNumbers)
		for _, name := range numbers {
			if n.Has(name) {
				t.Errorf("a new %s has a %s", kind, name)
			}
			n.SetInt(name, uint64(name)-1)
		}
		for _, name := range nodes {
			n.SetNode(name, arena.String(name.String()))
		}
		copied := n.Clone()
		for _, name := range nodes {
			n.SetNode(name, nil)
			if copied.Str(name) != name.String() {
				t.Errorf("the %s of a %s is %q", name, kind, copied.Str(name))
			}
		}
		for _, name := range numbers {
			n.SetInt(name, 1000)
			if copied.Int(name) != uint64(name)-1 || !copied.Has(name) {
				t.Errorf("the %s of a %s is %d", name, kind, copied.Int(name))
			}
		}
	}
}

// The kinds share their memory, so each must be empty to the others' methods.
func TestNodesOfAnotherKindReadAsEmpty(t *testing.T) {
	long := NewTuple()
	for range 300 {
		long.Append(long)
	}
	location := NewNode(DILocation, Field{Name: FieldScope, Node: long}, Field{Name: FieldLine, Int: 1})
	for _, n := range []*Metadata{nil, long, location, NewString("text"), NewExpression(1, 2), NewConstant(Int(NewTypes().I8, 1))} {
		for kind, holds := range map[MetadataKind]bool{
			MDTuple: len(n.Elements()) > 0, MDString: n.AsString() != "", DIExpression: len(n.Steps()) > 0, MDValue: n.AsValue() != nil,
			DILocation: n.Node(FieldScope) != nil || n.Has(FieldLine) || n.Int(FieldLine) != 0,
		} {
			if holds != n.Is(kind) {
				t.Errorf("%v as a %s: %t", n, kind, holds)
			}
		}
	}
}

func TestANodeTableKnowsOnlyItsOwnNodes(t *testing.T) {
	var first, second NodeTable[int]
	var nodes []*Metadata
	for i := range 3 * nodesInPage {
		nodes = append(nodes, NewTuple())
		*first.At(nodes[i]) = i
	}
	*second.At(NewTuple()) = -1
	for i, n := range nodes {
		if *first.At(n) != i || *first.Of(n) != i || second.Find(n) != nil || first.Find(n.Clone()) != nil {
			t.Fatalf("node %d", i)
		}
	}
}
