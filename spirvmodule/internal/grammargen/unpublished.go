package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
)

//go:embed unpublished.grammar.json
var unpublished []byte

// addUnpublished adds our own grammar to Khronos's. A number that both have is an error: ours must then go.
func addUnpublished(core *grammar) error {
	var own grammar
	err := json.Unmarshal(unpublished, &own)
	if err != nil {
		return fmt.Errorf("unpublished.grammar.json: %w", err)
	}
	for _, in := range own.Instructions {
		if slices.ContainsFunc(core.Instructions, func(other instruction) bool { return other.Opcode == in.Opcode }) {
			return nowPublished(in.Name)
		}
		core.Instructions = append(core.Instructions, in)
	}
	slices.SortStableFunc(core.Instructions, func(a, b instruction) int { return cmp.Compare(a.Opcode, b.Opcode) })
	for _, kind := range own.Kinds {
		published := core.Kinds[slices.IndexFunc(core.Kinds, func(other operandKind) bool { return other.Name == kind.Name })]
		for _, e := range kind.Enumerants {
			if slices.ContainsFunc(published.Enumerants, func(other enumerant) bool { return other.Value == e.Value }) {
				return nowPublished(e.Name)
			}
		}
	}
	core.Kinds = mergeKinds(core.Kinds, own.Kinds)
	return nil
}

func nowPublished(name string) error {
	return fmt.Errorf("the published grammar has the number of %s: remove it from unpublished.grammar.json", name)
}
