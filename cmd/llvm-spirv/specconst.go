package main

import (
	"context"
	"fmt"

	"github.com/spirvbridge/spirvbridge/translator"
)

// listSpecConstants words the list as PoCL parses it.
func listSpecConstants(_ context.Context, input []byte) ([]byte, error) {
	list, err := translator.SpecConstants(input)
	text := fmt.Appendf(nil, "Number of scalar specialization constants in the module = %d\n", len(list))
	for _, each := range list {
		text = fmt.Appendf(text, "Spec const id = %d, size in bytes = %d, type = %s\n", each.ID, each.Size, each.Type)
	}
	return text, err
}
