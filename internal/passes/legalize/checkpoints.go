package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A work-item must not return while the rest of its group goes on to a barrier: a GPU may hang, and a CPU's driver runs
// it on with the others, past its trap. So it sets a flag in local memory and waits at a checkpoint, which the others pass
// just before their next barrier, and there the whole group leaves.

// joinsGroup reports whether every work-item of a work-group must reach v.
func joinsGroup(v *ir.Value) bool {
	op := v.Builtin().Op
	return (op == spv.OpControlBarrier || op == spv.OpControlBarrierArriveINTEL || v.Operation().Has(ir.WholeGroup)) &&
		v.Args[0].IsInt(uint64(spv.ScopeWorkgroup))
}

func hasBarrier(f *ir.Function) bool {
	for v := range f.Instructions() {
		if joinsGroup(v) {
			return true
		}
	}
	return false
}

// inlineBarriers brings barriers into the kernels' own bodies, if a kernel that has one can trap.
func inlineBarriers(ctx context.Context, m *ir.Module) {
	graph := newCallGraph(m)
	traps, waits := graph.reaching((*ir.Function).IsTrap), graph.reaching(hasBarrier)
	if !slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Kernel != nil && waits[f] && traps[f] }) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.SortBlocks()
		for v := range f.Instructions() {
			if waits[f] && f.Kernel == nil { // the copies would share the scopes
				v.Attach(attachNoAlias, nil)
			}
		}
	}))
	fault.Check(optimize.Inline(ctx, m, optimize.InlineOptions{
		Choose: func(callee *ir.Function) optimize.Choice { return pick(waits[callee], optimize.Always, optimize.Never) },
	}))
}

// leaveTogether gives a kernel the checkpoint, if a trap, which is a branch to exit, may come before a barrier.
func leaveTogether(kernel *ir.Function, exit *ir.Block) {
	if !trapsBeforeBarrier(kernel, exit) {
		return
	}
	c := checkpoint{block: kernel.NewBlock(), flag: groupFlag(kernel), way: kernel.NewValue(ir.OpPhi, kernel.Module.Types.I32)}
	var ends []*ir.Block
	started := false
	kernel.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !started && v.Op != ir.OpAlloca {
			started = true
			b.Store(b.I32(0), c.flag, 0).With(ir.FlagVolatile)
			ends = append(ends, c.passThrough(b))
			addBarrier(b)
		}
		if b.Block == exit {
			b.Store(b.I32(1), c.flag, 0).With(ir.FlagVolatile)
		}
		if joinsGroup(v) || v.Op == ir.OpRet {
			ends = append(ends, c.passThrough(b))
		}
		if joinsGroup(v) && v.Builtin().Op != spv.OpControlBarrier { // no one may set the flag before all have read it
			addBarrier(b)
		}
		return v
	})
	c.way.SetIncoming(ends)
	c.complete(ir.NewBuilder(kernel))
	kernel.SortBlocks()
	repairDominance(kernel)
}

// trapsBeforeBarrier reports whether one work-item may trap while another, since their last barrier, heads for the next.
func trapsBeforeBarrier(kernel *ir.Function, exit *ir.Block) bool {
	waits := func(block *ir.Block) bool { return slices.ContainsFunc(block.Instrs, joinsGroup) }
	preds := kernel.Predecessors()
	backwards := func(work []*ir.Block) []bool { // as far as the last barrier
		found := make([]bool, kernel.BlockCount())
		for i := 0; i < len(work); i++ {
			for _, pred := range preds[work[i].ID] {
				if !found[pred.ID] && !waits(pred) {
					work = append(work, pred)
				}
				found[pred.ID] = true
			}
		}
		return found
	}
	barriers := slices.DeleteFunc(slices.Clone(kernel.Blocks), func(block *ir.Block) bool { return !waits(block) })
	mayTrap, mayWait := backwards([]*ir.Block{exit}), backwards(barriers)
	return slices.ContainsFunc(kernel.Blocks, func(block *ir.Block) bool { return mayTrap[block.ID] && mayWait[block.ID] })
}

// checkpoint is one barrier that lies before all others and before each return, since a work-item that traps cannot
// know which the others head for. The kernel starts there too, which makes it the head of one proper loop.
type checkpoint struct {
	block *ir.Block
	flag  *ir.Value
	// way is a phi that says at which of resumes to go on.
	way     *ir.Value
	resumes []*ir.Block
}

// passThrough ends the builder's block, which it returns, and goes on in one that the checkpoint leads to.
func (c *checkpoint) passThrough(b *ir.Builder) *ir.Block {
	end, succs := b.Block, b.Block.Succs
	c.way.Args = append(c.way.Args, b.I32(int64(len(c.resumes))))
	b.Jump(c.block)
	b.Start(b.Func.NewBlock())
	b.Block.Succs, c.resumes = succs, append(c.resumes, b.Block)
	return end
}

func (c *checkpoint) complete(b *ir.Builder) {
	leave, resume := b.Func.NewBlock(), b.Func.NewBlock()
	b.Start(c.block)
	b.Append(c.way)
	addBarrier(b)
	b.Branch(b.CompareInt(ir.IntNE, b.Load(b.Types.I32, c.flag, 0).With(ir.FlagVolatile), 0), leave, resume)
	b.Start(leave)
	returnAnything(b)
	b.Start(resume)
	b.Emit(ir.OpSwitch, b.Types.Void, append([]*ir.Value{c.way}, c.way.Args[1:]...)...)
	resume.Succs = c.resumes
}

// groupFlag is named as clang names a kernel's local variables, by which some drivers know them.
func groupFlag(kernel *ir.Function) *ir.Value {
	m := kernel.Module
	return &m.DeclareGlobal(kernel.Name+".spirvbridge.trapped", m.Types.I32, ir.SpaceLocal, func(g *ir.Global) {
		g.Linkage, g.Init = ir.Internal, ir.Undef(g.Elem)
		g.SetAlign(4)
	}).Value
}

func addBarrier(b *ir.Builder) {
	group := b.I32(int64(spv.ScopeWorkgroup))
	b.Core(spv.OpControlBarrier, b.Types.Void, group, group, b.I32(int64(spv.MemorySemanticsSequentiallyConsistent|spv.MemorySemanticsWorkgroupMemory)))
}

// repairDominance passes through a variable each value that no longer dominates all its uses.
func repairDominance(f *ir.Function) {
	dominators, home := f.Dominators(), make([]*ir.Block, f.ValueCount())
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			home[v.ID] = block
		}
	}
	needsVariable := make([]bool, f.ValueCount())
	broken := map[*ir.Value][]**ir.Value{} // the operands to load before an instruction
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			for i, arg := range v.Args {
				user := v
				if v.Op == ir.OpPhi {
					user = v.Incoming()[i].Terminator()
				}
				switch {
				case arg.IsConstant() || arg.Op == ir.OpParam || dominators.Dominates(home[arg.ID], home[user.ID]):
				case v.Op.IsDebug():
					v.Args = nil
				default:
					needsVariable[arg.ID], broken[user] = true, append(broken[user], &v.Args[i])
				}
			}
		}
	}
	variables := map[*ir.Value]*ir.Value{}
	var unsaved []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		variableOf := func(value *ir.Value) *ir.Value {
			if variables[value] == nil {
				variables[value] = b.Alloca(value.Type)
			}
			return variables[value]
		}
		if v.Op != ir.OpPhi {
			for _, value := range unsaved {
				b.Store(value, variableOf(value), 0)
			}
			unsaved = nil
		}
		for _, operand := range broken[v] {
			*operand = b.Load((*operand).Type, variableOf(*operand), 0)
		}
		if needsVariable[v.ID] {
			unsaved = append(unsaved, v)
		}
		return v
	})
}
