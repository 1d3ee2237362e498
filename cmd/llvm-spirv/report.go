package main

import (
	"fmt"
	"strconv"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// report describes a module's first section, in the Khronos translator's layout.
func report(m *spv.Module) ([]byte, error) {
	var capabilities, extensions, sets []string
	text := fmt.Appendf(nil, "SPIR-V module report:\n Version: %s\n", m.Version)
	for _, in := range m.Instructions() {
		switch op, operands := in.Op(), in.Operands(); {
		case op == spv.OpCapability && len(operands) == 1:
			capabilities = append(capabilities, spv.Capability(operands[0]).String())
		case op == spv.OpExtension:
			extensions = append(extensions, printable(operands))
		case op == spv.OpExtInstImport:
			sets = append(sets, printable(operands))
		case op == spv.OpMemoryModel && len(operands) == 2:
			text = fmt.Appendf(text, " Memory model: %s\n Addressing model: %s\n", spv.MemoryModel(operands[1]), spv.AddressingModel(operands[0]))
		}
	}
	list := func(heading, label string, items []string) {
		text = fmt.Appendf(text, " Number of %s: %d\n", heading, len(items))
		for _, item := range items {
			text = fmt.Appendf(text, "  %s: %s\n", label, item)
		}
	}
	list("capabilities", "Capability", capabilities)
	list("extensions", "Extension", extensions)
	list("extended instruction sets", "Extended Instruction Set", sets)
	return text, nil
}

func printable(literal []uint32) string {
	text, _ := spv.DecodeString(literal)
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
