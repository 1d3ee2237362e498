package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The search for what becomes of an address gives up, and takes it to be kept, beyond these.
const (
	maxCallDepth   = 32
	maxEscapeSteps = 1 << 24
)

// inLoops says, by place in f.Blocks, whether a backward edge spans a block, as one does every block of a cycle.
func inLoops(f *ir.Function) []bool {
	place := make([]int, f.BlockCount())
	for i, block := range f.Blocks {
		place[block.ID] = i
	}
	looping, earliest := make([]bool, len(f.Blocks)), len(f.Blocks)
	for i, block := range slices.Backward(f.Blocks) {
		for _, succ := range block.Succs {
			earliest = min(earliest, place[succ.ID])
		}
		looping[i] = earliest <= i
	}
	return looping
}

// loopingAllocas returns the allocas that may run more than once in a call of f.
func loopingAllocas(f *ir.Function) (allocas []*ir.Value) {
	for i, looping := range inLoops(f) {
		for _, v := range f.Blocks[i].Instrs {
			if looping && v.Op == ir.OpAlloca {
				allocas = append(allocas, v)
			}
		}
	}
	return allocas
}

// escapes follows addresses, also into the functions that get them. So it is not for parallel work.
type escapes struct {
	steps int
	// keptParams says whether a function may keep its argument. That holds for one that is still being searched.
	keptParams map[*ir.Value]bool
	bodies     map[*ir.Function]*bodyIndex
}

// bodyIndex holds what the search needs of a body, by ID.
type bodyIndex struct {
	users [][]*ir.Value
	block []*ir.Block
	place []int // in its block
}

func (e *escapes) indexOf(f *ir.Function) *bodyIndex {
	if e.bodies[f] == nil {
		count := f.ValueCount()
		e.steps += count
		index := &bodyIndex{make([][]*ir.Value, count), make([]*ir.Block, count), make([]int, count)}
		for _, block := range f.Blocks {
			for place, v := range block.Instrs {
				index.block[v.ID], index.place[v.ID] = block, place
				for _, arg := range v.Args {
					if !arg.IsConstant() && !v.Op.IsDebug() {
						index.users[arg.ID] = append(index.users[arg.ID], v)
					}
				}
			}
		}
		e.bodies[f] = index
	}
	return e.bodies[f]
}

// accumulatingAllocas returns the allocas whose memory may still be in use when they run again, so that one variable
// cannot stand for them.
func (e *escapes) accumulatingAllocas(f *ir.Function) map[*ir.Value]bool {
	allocas := loopingAllocas(f)
	if len(allocas) == 0 {
		return nil
	}
	e.bodies = map[*ir.Function]*bodyIndex{} // those of earlier searches may have changed since
	if e.keptParams == nil {
		e.keptParams = map[*ir.Value]bool{}
	}
	index, dominators, accumulates := e.indexOf(f), f.Dominators(), map[*ir.Value]bool{}
	precedes := func(first, second *ir.Value) bool {
		if index.block[first.ID] == index.block[second.ID] {
			return index.place[first.ID] < index.place[second.ID]
		}
		return dominators.Dominates(index.block[first.ID], index.block[second.ID])
	}
	for _, alloca := range allocas {
		// A phi that the alloca precedes is computed anew after it, and so cannot hold the address of an earlier round.
		forgets := func(holder *ir.Value) bool { return holder.Op == ir.OpPhi && precedes(alloca, holder) }
		accumulates[alloca] = e.isKept(f, alloca, forgets, 0) && e.runsAgainUnfreed(index, alloca, precedes)
	}
	return accumulates
}

// runsAgainUnfreed reports whether a path leads from an alloca back to it, on which nothing frees its memory.
func (e *escapes) runsAgainUnfreed(index *bodyIndex, alloca *ir.Value, precedes func(first, second *ir.Value) bool) bool {
	isEarlierSave := func(v *ir.Value) bool { return callsIntrinsic(v, "llvm.stacksave") && precedes(v, alloca) }
	frees := func(v *ir.Value) bool {
		return callsIntrinsic(v, "llvm.stackrestore") && len(v.Args) == 2 && isEarlierSave(v.Args[1]) ||
			v.Performs() == spirvmodule.OpLifetimeStop && isLifetimeMarker(v) && stripCasts(v.Args[2]) == alloca
	}
	seen := map[*ir.Block]bool{}
	for work := [][]*ir.Value{index.block[alloca.ID].Instrs[index.place[alloca.ID]+1:]}; len(work) > 0; {
		instrs := work[len(work)-1]
		work = work[:len(work)-1]
		e.steps += len(instrs)
		event := slices.IndexFunc(instrs, func(v *ir.Value) bool { return v == alloca || isEarlierSave(v) || frees(v) })
		if e.steps > maxEscapeSteps || event >= 0 && !frees(instrs[event]) { // a new save lies above this memory
			return true
		}
		for _, succ := range index.block[instrs[len(instrs)-1].ID].Succs {
			if event < 0 && !seen[succ] {
				seen[succ] = true
				work = append(work, succ.Instrs)
			}
		}
	}
	return false
}

func callsIntrinsic(v *ir.Value, name string) bool {
	return v.Callee() != nil && v.Callee().Intrinsic == name
}

// isKept reports whether an address may outlast its uses. Forgets is asked about each phi, and each variable of f, that
// gets it.
func (e *escapes) isKept(f *ir.Function, address *ir.Value, forgets func(holder *ir.Value) bool, depth int) bool {
	index, seen := e.indexOf(f), map[*ir.Value]bool{}
	for work := []*ir.Value{address}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[v] {
			continue
		}
		seen[v] = true
		for _, user := range index.users[v.ID] {
			e.steps += len(user.Args)
			switch {
			case e.steps > maxEscapeSteps, user.Op == ir.OpPhi && !forgets(user):
				return true
			case user.Op == ir.OpStore && user.Args[0] == v:
				loads, isLocal := e.loadsOf(index, user.Args[1])
				if !isLocal || !forgets(user.Args[1]) {
					return true
				}
				work = append(work, loads...)
			case e.keeps(user, v, depth):
				return true
			case user.Op == ir.OpICmp, user.Op == ir.OpLoad, user.Type.IsVoid():
			case user.Op.IsPure(), user.Type.IsPointer():
				work = append(work, user)
			}
		}
	}
	return false
}

// loadsOf returns the loads of a variable that is only ever loaded and stored, as those of unoptimized code are.
func (e *escapes) loadsOf(index *bodyIndex, variable *ir.Value) (loads []*ir.Value, isLocal bool) {
	if variable.Op != ir.OpAlloca {
		return nil, false
	}
	e.steps += len(index.users[variable.ID])
	for _, user := range index.users[variable.ID] {
		switch {
		case user.Op == ir.OpLoad:
			loads = append(loads, user)
		case user.Op != ir.OpStore || user.Args[0] == variable:
			return nil, false
		}
	}
	return loads, true
}

// keeps reports whether an instruction may put an address, one of its operands, anywhere but in its result.
func (e *escapes) keeps(user, address *ir.Value, depth int) bool {
	switch callee := user.Callee(); {
	case user.Op.IsPure(), user.Op == ir.OpLoad, user.Op == ir.OpStore:
		return false
	case !address.Type.IsPointer():
		return true
	case user.Op == ir.OpAtomicRMW, user.Op == ir.OpCmpXchg:
		return slices.Contains(user.Args[1:], address)
	case user.Op != ir.OpCall:
		return !user.Operation().Has(ir.AnySpace)
	case callee != nil && callee.Intrinsic != "":
		return callee.Intrinsic == "llvm.experimental.memset.pattern"
	}
	for i, arg := range user.CallArgs() {
		if arg == address && e.keepsArgument(user, i, depth) {
			return true
		}
	}
	return false
}

func (e *escapes) keepsArgument(call *ir.Value, position, depth int) bool {
	promises := func(v *ir.Value) bool {
		set := v.Attributes().OfParam(position)
		return set.Has("nocapture") || set.Has("byval")
	}
	callee := directCallee(call)
	switch {
	case promises(call), callee != nil && promises(&callee.Value):
		return false
	case callee == nil, callee.IsDeclaration(), position >= len(callee.Params), depth == maxCallDepth:
		return true
	}
	param := callee.Params[position]
	if _, known := e.keptParams[param]; !known {
		e.keptParams[param] = true
		e.keptParams[param] = e.isKept(callee, param, func(*ir.Value) bool { return true }, depth+1)
	}
	return e.keptParams[param]
}
