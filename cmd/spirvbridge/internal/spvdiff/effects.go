package spvdiff

import (
	"fmt"
	"slices"
	"strings"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// lines lists a function's parameters, and then the effects of each block that can be reached.
func (n *meaning) lines(f *function) []string {
	var lines []string
	for i, param := range f.parameters() {
		n.spelled[param.ResultID()] = fmt.Sprintf("arg%d", i)
		lines = append(lines, fmt.Sprintf("arg%d: %s", i, n.spellParameter(param)))
	}
	blocks := n.reachableBlocks(f)
	for i, block := range blocks {
		n.spelled[block[0].ResultID()] = fmt.Sprintf("block%d", i)
	}
	phis := map[int]spv.Instruction{} // by line: their operands may come later
	results := 0
	for _, block := range blocks {
		lines = append(lines, n.value(block[0].ResultID())+":")
		for _, in := range block[1:] {
			if n.isHint(in) {
				continue
			}
			if n.isPure(in) {
				n.addPure(in)
				continue
			}
			line := ""
			switch in.Op() {
			case spv.OpPhi:
				phis[len(lines)] = in
			case spv.OpVariable, spv.OpUntypedVariableKHR:
				line = n.spellVariable(in)
			case spv.OpBranchConditional:
				line = n.spell(in[:4]) // without weights
			default:
				line = n.spell(in)
			}
			if id := in.ResultID(); id != 0 {
				n.spelled[id] = fmt.Sprintf("v%d", results)
				line = n.spelled[id] + " = " + line
				results++
			}
			lines = append(lines, "  "+line)
		}
	}
	for line, phi := range phis {
		lines[line] += n.spellPhi(phi)
	}
	return lines
}

// spellParameter adds the size of a struct passed by value, which the pointer's spelling hides.
func (n *meaning) spellParameter(in spv.Instruction) string {
	spelled := n.value(in.TypeID()) + n.decorations(in.ResultID())
	byValue := slices.ContainsFunc(n.annotations[in.ResultID()], func(in spv.Instruction) bool {
		return in.Op() == spv.OpDecorate && spv.Decoration(in[2]) == spv.DecorationFuncParamAttr && in[3] == uint32(spv.FunctionParameterAttributeByVal)
	})
	if pointer := n.definedBy(in.TypeID(), spv.OpTypePointer); byValue && pointer != nil {
		spelled += fmt.Sprintf(" of %d bytes", n.layout(pointer[3]).Size)
	}
	return spelled
}

func (n *meaning) spellPhi(in spv.Instruction) string {
	var incoming []string
	for pair := range slices.Chunk(in[3:], 2) {
		if block, reachable := n.spelled[pair[1]]; reachable {
			incoming = append(incoming, block+": "+n.value(pair[0]))
		}
	}
	slices.Sort(incoming)
	return "Phi." + n.value(in.TypeID()) + "(" + strings.Join(slices.Compact(incoming), ", ") + ")"
}

// reachableBlocks returns blocks in depth-first order, which follows from the branches alone and puts each block after
// those that dominate it.
func (n *meaning) reachableBlocks(f *function) (ordered [][]spv.Instruction) {
	unvisited := map[uint32][]spv.Instruction{}
	var stack []uint32
	var label uint32
	for _, in := range f.body {
		if in.Op() == spv.OpLabel {
			if label = in.ResultID(); stack == nil {
				stack = append(stack, label)
			}
		}
		if label != 0 && !n.isHint(in) {
			unvisited[label] = append(unvisited[label], in)
		}
	}
	for len(stack) > 0 {
		label, stack = stack[len(stack)-1], stack[:len(stack)-1]
		block := unvisited[label]
		if block == nil {
			continue
		}
		delete(unvisited, label)
		ordered = append(ordered, block)
		first := len(stack)
		_ = n.walk(block[len(block)-1], func(kind spv.OperandKind, words []uint32) { // read has checked it
			if kind == spv.KindIdRef {
				stack = append(stack, words[0])
			}
		})
		slices.Reverse(stack[first:])
	}
	return ordered
}

// isPure reports whether an instruction's result depends only on its operands, so that its place does not matter.
func (n *meaning) isPure(in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpUndef, spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain,
		spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR, spv.OpUntypedPtrAccessChainKHR,
		spv.OpUntypedInBoundsPtrAccessChainKHR, spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff, spv.OpSampledImage,
		spv.OpImageQuerySize, spv.OpImageQuerySizeLod, spv.OpImageQueryFormat, spv.OpImageQueryOrder, spv.OpImageQueryLevels,
		spv.OpImageQuerySamples:
		return true
	case spv.OpLoad: // of a built-in variable
		pointer := n.definitions[n.typeID(in[3])]
		return pointer != nil && (pointer.Op() == spv.OpTypePointer || pointer.Op() == spv.OpTypeUntypedPointerKHR) &&
			spv.StorageClass(pointer[2]) == spv.StorageClassInput
	case spv.OpExtInst:
		return n.extInstSet(in) == spv.OpenCLStdSet && !slices.ContainsFunc(in[5:], func(id uint32) bool {
			return strings.HasPrefix(n.spelled[n.typeID(id)], "ptr<")
		})
	}
	switch in.Op().Info().Class {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassComposite, spv.ClassConversion, spv.ClassRelationalAndLogical:
		return in.ResultID() != 0
	}
	return false
}
