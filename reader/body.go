package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// body is the state of reading one function.
type body struct {
	function             *function
	firstOffset, offsets uint32  // of the instructions inside it
	blocks               []block // by ID
	prologue             ir.Block
	tree                 *ir.Dominators
	expanded             map[*ir.Value]*ir.Value
	phis                 []pendingPhi
	hasLoops             bool
	indexGroups          []indexGroup
	deferring            bool // operands are not to be expanded
	// leadingAllocas counts the variables that start the entry block. The prologue goes after them.
	leadingAllocas int
	// lostLifetime says that some lifetime marker could not be kept, so that none may be.
	lostLifetime bool
	debugBody
}

// block is a basic block and where it lies.
type block struct {
	*ir.Block
	start, last uint32 // the offsets of the instruction after its label, and of its terminator
	count       int
	loop        *ir.Metadata // the controls of the loop that it heads
}

func (d *decoder) readBody(f *function) {
	d.body, d.spent = body{function: f, firstOffset: f.start + 1, offsets: f.end - f.start - 1, blocks: d.blocks[:0], phis: d.phis[:0]}, 0
	d.findBlocks()
	d.linkBlocks()
	// Producers do not all put a block after those that dominate it. This also drops the blocks that cannot run.
	f.ir.SortBlocks()
	d.b = ir.NewBuilder(f.ir)
	for _, each := range f.ir.Blocks {
		d.b.Block = each
		source := &d.blocks[each.ID]
		if d.debug != nil {
			d.startDebugBlock(source)
		}
		for d.at = source.start; d.at <= source.last; {
			in := d.instruction(d.at)
			d.readInstruction(in)
			d.at += uint32(len(in))
		}
	}
	d.completePhis()
	d.attachLoopControls()
	if len(d.prologue.Instrs) > 0 {
		entry := f.ir.Blocks[0]
		entry.Instrs = slices.Insert(entry.Instrs, d.leadingAllocas, d.prologue.Instrs...)
	}
	if d.lostLifetime {
		dropLifetimes(f.ir)
	}
	d.finishDebug()
	if d.boolBytes != nil {
		d.accessBoolsAsBytes(f.ir)
	}
}

// findBlocks divides the function into blocks, and makes room for their instructions.
func (d *decoder) findBlocks() {
	f := d.function
	var open *block
	values, operands := 0, 0
	f.ir.ReserveBlocks(int(f.blocks))
	for words, length := d.span(f.entry, f.end), 0; len(words) > 0; words = words[length:] {
		length, d.at = int(words[0]>>16), f.end-uint32(len(words))
		in := spv.Instruction(words[:length])
		switch op := in.Op(); {
		case op == spv.OpLabel && open == nil:
			d.blocks = append(d.blocks, block{Block: f.ir.AddBlock(), start: d.at + uint32(len(in))})
			open = &d.blocks[len(d.blocks)-1]
			open.Name, d.ids[in[1]].index = d.name(in[1]), uint32(open.ID)
		case op == spv.OpLabel:
			d.reject("the block before it has no terminator")
		case open == nil:
			if !d.isNonSemantic(in) {
				d.reject("it is outside any block")
			}
		default:
			open.count++
			values, operands = values+1, operands+operandEstimate(in)
			if isTerminator(op) {
				open.last, open = d.at, nil
			}
		}
	}
	if open != nil {
		d.at = f.end
		d.reject("the last block has no terminator")
	}
	f.ir.Reserve(values, values+operands)
	room := f.ir.NewArgs(values)
	for _, each := range d.blocks {
		each.Instrs, room = room[:0:each.count], room[each.count:]
	}
}

func operandEstimate(in spv.Instruction) int {
	switch in.Op() {
	case spv.OpLoad, spv.OpBranchConditional, spv.OpReturnValue:
		return 1
	case spv.OpStore:
		return 2
	case spv.OpVariable:
		return 0
	case spv.OpVectorShuffle:
		return 3
	}
	return max(0, len(in)-3)
}

func isTerminator(op spv.Op) bool {
	switch op {
	case spv.OpBranch, spv.OpBranchConditional, spv.OpSwitch, spv.OpReturn, spv.OpReturnValue, spv.OpUnreachable,
		spv.OpKill, spv.OpTerminateInvocation, spv.OpAbortKHR:
		return true
	}
	return false
}

func (d *decoder) dominators() *ir.Dominators {
	if d.tree == nil {
		d.tree = d.function.ir.Dominators()
	}
	return d.tree
}

// inPrologue puts the instructions that emit adds at the start of the function.
func (d *decoder) inPrologue(emit func()) {
	block, loc := d.b.Block, d.b.Loc
	d.b.Block, d.b.Loc = &d.prologue, nil
	emit()
	d.b.Block, d.b.Loc = block, loc
}

func (d *decoder) readInstruction(in spv.Instruction) {
	info := in.Op().Info()
	if d.options.NoShortPaths || !isCommonShape(in, info) {
		d.walkShape(in)
	}
	if mayBeNonSemantic(in.Op()) && d.isNonSemantic(in) {
		d.readDebug(in)
		return
	}
	if !info.HasType {
		d.readStatement(in)
		return
	}
	t, first := d.typeOf(in[1]), int32(d.b.Func.ValueCount())
	if !t.IsVoid() && !isSized(t) {
		d.sized(t)
	}
	if d.mayUseBuiltin(in) && d.readBuiltinUse(in, t) {
		return
	}
	if v := d.readOperation(in, t); v != nil {
		d.define(in[2], v, first)
	}
}

// define makes an id stand for v. If the instruction being read made v, as one with an ID of at least first, v gets
// the id's name and decorations.
func (d *decoder) define(id uint32, v *ir.Value, first int32) {
	def := &d.ids[id]
	if def.notes != 0 && (v.IsConstant() || v.ID < first) && v.Type.IsPointer() && d.hasCacheControl(id) {
		v = d.b.Decorated(v) // nothing is left of a cast, but only its own uses are controlled
	}
	if !v.Type.IsVoid() {
		def.value, def.index = v, uint32(d.b.Block.ID)
	}
	if def.notes != 0 && !v.IsConstant() && v.ID >= first {
		d.annotate(v, id)
	}
}

// readOperation reads an instruction that has a result. It returns nil for one that defines nothing.
func (d *decoder) readOperation(in spv.Instruction, t *ir.Type) *ir.Value {
	switch op := in.Op(); op {
	case spv.OpLoad:
		return d.readLoad(in, t)
	case spv.OpVariable, spv.OpUntypedVariableKHR:
		return d.readLocalVariable(in)
	case spv.OpFunctionCall:
		return d.readCall(in, t)
	case spv.OpPhi:
		return d.readPhi(t)
	case spv.OpExtInst:
		return d.readExtInst(in, t)
	case spv.OpUndef, spv.OpPoisonKHR:
		return undefined(op, t)
	case spv.OpCompositeConstruct:
		return d.construct(t, d.withContinuations(in, spv.OpCompositeConstructContinuedINTEL))
	case spv.OpCompositeConstructContinuedINTEL:
		return nil
	case spv.OpFunctionPointerCallINTEL:
		return d.readIndirectCall(in, t)
	case spv.OpAsmCallINTEL:
		return d.readAsmCall(in, t)
	case spv.OpVariableLengthArrayINTEL, spv.OpUntypedVariableLengthArrayINTEL:
		return d.readVariableLengthArray(in, t)
	case spv.OpSaveMemoryINTEL:
		return d.readSaveMemory(t)
	case spv.OpMaskedGatherINTEL:
		return d.readGather(in, t)
	}
	if v := d.expression(in.Op(), t, in[2], in[3:]); v != nil {
		return v
	}
	return d.readBuiltin(in, t)
}

// readStatement reads an instruction that has no result.
func (d *decoder) readStatement(in spv.Instruction) {
	switch in.Op() {
	case spv.OpStore:
		d.readStore(in)
	case spv.OpBranch, spv.OpBranchConditional, spv.OpSwitch, spv.OpReturn, spv.OpReturnValue, spv.OpUnreachable, spv.OpAbortKHR:
		d.readTerminator(in)
	case spv.OpCopyMemory, spv.OpCopyMemorySized:
		d.readCopyMemory(in)
	case spv.OpLifetimeStart, spv.OpLifetimeStop:
		d.readLifetime(in)
	case spv.OpSelectionMerge: // a hint that LLVM has no use for
	case spv.OpLoopMerge:
		d.readLoopControl(in[3:])
	case spv.OpLoopControlINTEL:
		d.readLoopControl(in[1:])
	case spv.OpRestoreMemoryINTEL:
		d.readRestoreMemory(in)
	case spv.OpMaskedScatterINTEL:
		d.readScatter(in)
	default:
		d.readBuiltin(in, d.types.Void)
	}
}
