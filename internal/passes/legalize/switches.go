package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxCases is the most that SPIR-V allows in one switch.
const maxCases = 16383

// splitSwitches turns each switch with too many cases into a chain, in which each one's default is the next.
func (w *worker) splitSwitches(f *ir.Function) {
	var blocks []*ir.Block
	for _, block := range f.Blocks {
		if end := block.Terminator(); end.Op == ir.OpSwitch && len(end.Args)-1 > maxCases {
			blocks = append(blocks, splitSwitch(f, block)...)
		} else {
			blocks = append(blocks, block)
		}
	}
	f.Blocks = blocks
}

func splitSwitch(f *ir.Function, first *ir.Block) (chain []*ir.Block) {
	whole, fallback, targets := first.Terminator(), first.Succs[0], first.Succs[1:]
	first.Instrs = first.Instrs[:len(first.Instrs)-1]
	sources := map[*ir.Block][]*ir.Block{} // for each successor, the links that lead to it
	link := first
	for cases := range slices.Chunk(whole.Args[1:], maxCases) {
		part := f.NewValue(ir.OpSwitch, whole.Type, slices.Concat(whole.Args[:1], cases)...)
		part.Loc = whole.Loc
		part.Attach(ir.AttachLoop, whole.Attached(ir.AttachLoop))
		next := fallback
		if len(targets) > len(cases) {
			next = f.NewBlock()
		}
		link.Instrs, link.Succs = append(link.Instrs, part), append([]*ir.Block{next}, targets[:len(cases)]...)
		for _, succ := range link.Succs {
			if known := sources[succ]; len(known) == 0 || known[len(known)-1] != link {
				sources[succ] = append(known, link)
			}
		}
		chain, link, targets = append(chain, link), next, targets[len(cases):]
	}
	for succ, links := range sources {
		for _, phi := range succ.Phis() {
			value := phi.Args[slices.Index(phi.Incoming(), first)]
			phi.KeepIncoming(func(from *ir.Block) bool { return from != first })
			for _, from := range links {
				phi.AddIncoming(value, from)
			}
		}
	}
	return chain
}
