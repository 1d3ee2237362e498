package ir

import (
	"context"
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxTypeSize keeps sizes and offsets far from overflow.
const maxTypeSize = 1 << 56

// Check verifies the rules of LLVM IR on which the passes rely: types that agree, complete blocks, phis that match
// their predecessors, and definitions that dominate their uses.
func (m *Module) Check(ctx context.Context) error { return m.check(ctx, leeway{}) }

// leeway is what a stage allows beyond the rules of LLVM.
type leeway struct {
	anyPointee bool // an operation's intrinsic takes pointers to any type, as SPIR-V's instruction does
	anyResult  bool // a body may return what its signature does not say yet
}

func (m *Module) check(ctx context.Context, allowed leeway) (err error) {
	defer fault.Recover(&err)
	shapes := make([]shape, m.Types.Count())
	top := checker{module: m, shapes: shapes}
	for _, t := range m.Types.all {
		top.shapeOf(t)
	}
	top.checkSymbols()
	checkers, shortPaths := parallel.Apart[checker](m.Workers()), TakesShortPaths(ctx)
	return m.ForEachBody(ctx, func(worker int, f *Function) {
		c := checkers[worker]
		c.module, c.shapes, c.shortPaths, c.leeway = m, shapes, shortPaths, allowed
		c.checkBody(f)
	})
}

// shape says what a type can be used for.
type shape uint8

const (
	shapeUnknown   shape = iota
	shapeSized           // values and memory
	shapeUnsized         // only pointed to: functions, opaque structs and what holds one
	shapeMalformed       // nothing
)

type checker struct {
	leeway
	module *Module
	shapes []shape // by type ID; read-only once bodies are checked
	seen   map[*Value]bool
	places []place // by value ID
	edges  []edge  // by block ID
	// doubtful lists the instructions that need the whole check.
	doubtful   []place
	shortPaths bool
}

// place is where a value is defined.
type place struct {
	value *Value
	block int32 // in the function's list
	index int32 // in that block; -1 for a parameter
}

// edge is what one phi takes from a block.
type edge struct {
	target     *Block // the block being checked, if this one leads to it
	phi, value *Value
}

func (c *checker) shapeOf(t *Type) shape {
	if int(t.ID) >= len(c.shapes) {
		return c.classify(t)
	} else if c.shapes[t.ID] == shapeUnknown {
		c.shapes[t.ID] = shapeSized // a struct may point to itself
		c.shapes[t.ID] = c.classify(t)
	}
	return c.shapes[t.ID]
}

func (c *checker) classify(t *Type) shape {
	switch t.Kind {
	case KindInt:
		return shapeIf(t.Bits > 0, shapeSized)
	case KindFloat, KindPointer, KindTarget:
		return shapeSized
	case KindVector:
		return shapeIf(t.Len > 0 && t.Len < 1<<32 && (t.Elem.IsInt() || t.Elem.IsFloat() || t.Elem.IsPointer()), shapeSized)
	case KindArray, KindStruct:
		return c.classifyAggregate(t)
	case KindFunc:
		return shapeIf(c.isValue(t.Elem) || t.Elem.IsVoid(), shapeUnsized)
	}
	return shapeMalformed
}

func shapeIf(sound bool, s shape) shape {
	if sound {
		return s
	}
	return shapeMalformed
}

func (c *checker) classifyAggregate(t *Type) shape {
	members, worst := t.Fields, shapeSized
	if t.Kind == KindArray {
		members = []*Type{t.Elem}
	} else if t.Opaque {
		return shapeUnsized
	}
	var size uint64
	for _, member := range members {
		if worst = max(worst, shapeIf(member.Kind != KindFunc, c.shapeOf(member))); worst == shapeSized {
			size = min(size+c.module.Layout.Size(member), maxTypeSize)
		}
	}
	if high, low := bits.Mul64(size, max(t.Len, 1)); high != 0 || low >= maxTypeSize {
		fault.Exceed("the type %s is larger than 2^56 bytes", t)
	}
	return worst
}

func (c *checker) isSized(t *Type) bool {
	return t != nil && (c.isKnownSized(t) || c.shapeOf(t) == shapeSized)
}

func (c *checker) isKnownSized(t *Type) bool {
	return uint(t.ID) < uint(len(c.shapes)) && c.shapes[t.ID] == shapeSized
}

func (c *checker) isValue(t *Type) bool {
	return t.Kind == KindMetadata || t.Kind == KindToken || c.isSized(t)
}

func (c *checker) checkSymbols() {
	names := make(map[string]bool, len(c.module.Globals)+len(c.module.Functions))
	unique := func(s *Symbol) {
		if s.Name != "" && names[s.Name] {
			fault.Reject("two symbols are named %q", s.Name)
		}
		names[s.Name] = true
	}
	for _, g := range c.module.Globals {
		unique(&g.Symbol)
		c.checkGlobal(g)
	}
	for _, f := range c.module.Functions {
		unique(&f.Symbol)
		fault.Check(fault.InFunction(fault.Catch(func() { c.checkSignature(f) }), f.Name))
	}
}

func (c *checker) checkGlobal(g *Global) {
	switch {
	case g.Alias && (g.Init == nil || g.Init.Type != g.Type):
		fault.Reject("the alias %q does not have its target's type", g.Name)
	case g.Alias:
	case c.shapeOf(g.Elem) == shapeMalformed || g.Elem.Kind == KindFunc || g.Init != nil && !c.isSized(g.Elem):
		fault.Reject("the variable %q cannot have the type %s", g.Name, g.Elem)
	case g.Init != nil && g.Init.Type != g.Elem:
		fault.Reject("the variable %q has the type %s, but its initializer has %s", g.Name, g.Elem, g.Init.Type)
	}
	if g.Init != nil {
		c.checkConstant(g.Init)
	}
}

func (c *checker) checkSignature(f *Function) {
	if c.shapeOf(f.Elem) == shapeMalformed {
		fault.Reject("a function cannot return %s", f.Result())
	}
	if f.Intrinsic != "" && !f.IsDeclaration() {
		fault.Reject("an intrinsic cannot have a body")
	}
	if f.CallConv == CallSPIRKernel && !f.IsDeclaration() && !f.Result().IsVoid() {
		fault.Reject("a kernel must return void")
	}
	for i, param := range f.Params {
		if !c.isSized(param.Type) && (f.Intrinsic == "" || !c.isValue(param.Type)) {
			fault.Reject("a parameter cannot have the type %s", param.Type)
		}
		if pointee := f.Attributes().OfParam(i).Pointee(); pointee != nil && (!param.Type.IsPointer() || !c.isSized(pointee)) {
			fault.Reject("parameter %d, of type %s, cannot stand for a %s", i+1, param.Type, pointee)
		}
	}
}

func (c *checker) checkConstant(v *Value) {
	t, sound := v.Type, true
	switch v.Op {
	case OpGlobal, OpInlineAsm, OpMetadata:
	case OpFunction:
		if f := v.Function(); f.Intrinsic != "" {
			fault.Reject("the intrinsic %q can only be called", f.Name)
		}
	case OpConstInt:
		sound = t.IsInt() && t.Bits > 0
	case OpConstFloat:
		sound = t.IsFloat()
	case OpConstNull, OpUndef, OpPoison:
		sound = c.isValue(t)
	case OpConstData:
		sound = (t.IsVector() || t.Kind == KindArray) && c.isSized(t) && t.Elem.Bits >= 8 && t.Elem.Bits <= 64 &&
			uint64(len(v.Data())) == t.Len*uint64(t.Elem.Bits/8)
	default:
		c.checkCompound(v)
	}
	if !sound {
		fault.Reject("a constant %s cannot have the type %s", v.Op, t)
	}
}

func (c *checker) checkCompound(v *Value) {
	if c.seen[v] {
		return
	} else if c.seen == nil {
		c.seen = map[*Value]bool{}
	}
	c.seen[v] = true
	for _, arg := range v.Args {
		if arg == nil || !arg.IsConstant() || arg.Op == OpInlineAsm || arg.Op == OpMetadata {
			fault.Reject("a constant has an operand that is not constant")
		}
		c.checkConstant(arg)
	}
	if v.Op != OpConstAggregate {
		isOpen := v.Builtin().Op == spv.OpSpecConstant || v.Builtin().Op == spv.OpSpecConstantComposite
		if !isOpen && (!v.Op.IsPure() || v.Op == OpPhi) {
			fault.Reject("%s cannot be a constant", v.Op)
		}
		c.checkTypes(nil, nil, v)
		return
	}
	if !c.isSized(v.Type) || !v.Type.IsAggregate() && !v.Type.IsVector() || v.Type.Count() != uint64(len(v.Args)) {
		fault.Reject("a constant of type %s cannot have %d members", v.Type, len(v.Args))
	}
	for i, member := range v.Args {
		if member.Type != v.Type.Member(uint64(i)) {
			fault.Reject("a constant of type %s has a member of type %s", v.Type, member.Type)
		}
	}
}

func (c *checker) checkBody(f *Function) {
	c.places = append(c.places[:0], make([]place, f.ValueCount())...)
	c.edges = append(c.edges[:0], make([]edge, f.BlockCount())...)
	for _, param := range f.Params {
		c.places[param.ID] = place{param, 0, -1}
	}
	hasPhis, doubtful := false, c.doubtful[:0]
	for at, block := range f.Blocks {
		checkEnd(f, block)
		hasPhis = hasPhis || block.Instrs[0].Op == OpPhi
		for i, v := range block.Instrs {
			here := place{v, int32(at), int32(i)}
			if !c.shortPaths || !c.isPlain(here) {
				checkPosition(block, i)
				doubtful = append(doubtful, here)
			}
			c.places[v.ID] = here
		}
	}
	c.doubtful = doubtful
	dominance := lazyDominators{function: f}
	for _, each := range doubtful {
		c.checkOperands(&dominance, f.Blocks[each.block], int(each.index))
		c.checkTypes(f, f.Blocks[each.block], each.value)
	}
	if hasPhis {
		preds := f.Predecessors()
		for _, block := range f.Blocks {
			c.checkPhis(block, preds[block.ID])
		}
	}
}

func checkEnd(f *Function, block *Block) {
	if len(block.Instrs) == 0 || !block.Terminator().Op.IsTerminator() {
		fault.Reject("a block does not end in a branch or a return")
	} else if slices.Contains(block.Succs, f.Blocks[0]) {
		fault.Reject("a branch leads to the entry block")
	}
}

func checkPosition(block *Block, index int) {
	op := block.Instrs[index].Op
	if op == OpPhi && index > 0 && block.Instrs[index-1].Op != OpPhi || op.IsTerminator() && index < len(block.Instrs)-1 {
		fault.Reject("%s stands in the middle of a block", op)
	}
}

// lazyDominators spares the tree for functions whose values cross blocks only from the entry, as at -O0.
type lazyDominators struct {
	function *Function
	tree     *Dominators
}

func (l *lazyDominators) get() *Dominators {
	if l.tree == nil {
		l.tree = l.function.Dominators()
	}
	return l.tree
}

// isPlain reports whether an instruction is like most, and needs no more checking: sound, of a common kind, and with
// operands that are integers, or have been met in its block or in the entry block.
func (c *checker) isPlain(user place) bool {
	v, places := user.value, c.places
	operands := v.Args
	if v.Op == OpCall && len(operands) > 0 && operands[0] != nil && operands[0].Op == OpFunction {
		operands = operands[1:]
	}
	for _, arg := range operands {
		switch {
		case arg == nil:
			return false
		case uint(arg.ID) < uint(len(places)) && places[arg.ID].value == arg:
			if home := places[arg.ID].block; home != user.block && home != 0 || arg.Type.IsVoid() {
				return false
			}
		case arg.Op != OpConstInt || !arg.Type.IsInt() || arg.Type.Bits == 0:
			return false
		}
	}
	switch args := v.Args; v.Op {
	case OpLoad:
		return len(args) == 1 && v.Imm == 0 && c.isKnownSized(v.Type) && pointsTo(args[0].Type, v.Type)
	case OpStore:
		return len(args) == 2 && v.Imm == 0 && v.Type.IsVoid() && c.isKnownSized(args[0].Type) && pointsTo(args[1].Type, args[0].Type)
	case OpGEP:
		return len(args) > 0 && c.isKnownSized(v.Type) && c.gepFits(v)
	case OpCall:
		return len(args) > 0 && (v.Type.IsVoid() || c.isKnownSized(v.Type)) && c.callFits(v)
	}
	return v.Op.IsBinary() && c.isKnownSized(v.Type) && binaryFits(v)
}

func (c *checker) checkOperands(dominance *lazyDominators, block *Block, index int) {
	f, v := dominance.function, block.Instrs[index]
	if v.Op == OpPhi && (len(v.Incoming()) != len(v.Args) || block == f.Blocks[0]) {
		fault.Reject("a phi does not have one value for each predecessor")
	}
	for i, arg := range v.Args {
		if arg == nil {
			fault.Reject("%s lacks an operand", v.Op)
		}
		if arg.IsConstant() {
			if arg.Op == OpInlineAsm && (v.Op != OpCall || i > 0) {
				fault.Reject("inline assembly can only be called")
			} else if arg.Op != OpFunction || v.Op != OpCall || i > 0 {
				c.checkConstant(arg)
			}
			continue
		}
		if int(arg.ID) >= len(c.places) || c.places[arg.ID].value != arg || arg.Type.IsVoid() {
			fault.Reject("%s uses a value that the function does not define", v.Op)
		}
		def := c.places[arg.ID]
		home, at := f.Blocks[def.block], block
		if v.Op == OpPhi {
			at = v.Incoming()[i]
		}
		switch {
		case v.Op.IsDebug():
		case home == at && (v.Op == OpPhi || int(def.index) < index):
		case home != at && (def.block == 0 || dominance.get().Dominates(home, at)):
		case dominance.get().Reachable(at):
			fault.Reject("%s uses the result of a %s that does not come before it on every path", v.Op, arg.Op)
		}
	}
}

func (c *checker) checkPhis(block *Block, preds []*Block) {
	for _, pred := range preds {
		c.edges[pred.ID] = edge{target: block}
	}
	for _, phi := range block.Phis() {
		covered := 0
		for i, from := range phi.Incoming() {
			switch e := &c.edges[from.ID]; {
			case e.target != block:
				fault.Reject("a phi has a value for a block that does not lead to it")
			case e.phi != phi:
				e.phi, e.value = phi, phi.Args[i]
				covered++
			case e.value != phi.Args[i] && (!e.value.IsConstant() || e.value.Op != phi.Args[i].Op || e.value.Imm != phi.Args[i].Imm):
				fault.Reject("a phi has two values for one block")
			}
		}
		if covered != len(preds) {
			fault.Reject("a phi does not have one value for each predecessor")
		}
	}
}
