package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// label returns the block of this function that an id names.
func (d *decoder) label(id uint32) *ir.Block {
	if d.defining(id, spv.OpLabel); !d.isOwn(&d.ids[id]) {
		d.reject("the label %%%d belongs to another function", id)
	}
	return d.blocks[d.ids[id].index].Block
}

// caseWords returns the length of each literal in an OpSwitch.
func (d *decoder) caseWords(in spv.Instruction) int {
	selector := d.declaredType(in[1]).ir
	if !selector.IsInt() {
		d.reject("the selector has type %s", selector)
	}
	return int(selector.Bits+31) / 32
}

// linkBlocks gives each block its successors.
func (d *decoder) linkBlocks() {
	edges := make([]*ir.Block, 0, 2*len(d.blocks)-2)
	link := func(id uint32) {
		target := d.label(id)
		if target.ID == 0 {
			d.reject("it leads to the function's first block")
		}
		edges = append(edges, target)
	}
	for _, each := range d.blocks {
		d.at = each.last
		in, first := d.instruction(each.last), len(edges)
		d.checkShape(in, in.Op().Info())
		switch in.Op() {
		case spv.OpBranch:
			link(in[1])
		case spv.OpBranchConditional:
			link(in[2])
			link(in[3])
		case spv.OpSwitch:
			for i, step := 2, d.caseWords(in)+1; i < len(in); i += step {
				link(in[i])
			}
		}
		each.Succs = edges[first:len(edges):len(edges)]
	}
}

func (d *decoder) readTerminator(in spv.Instruction) {
	void, result := d.types.Void, d.b.Func.Result()
	switch in.Op() {
	case spv.OpBranch:
		d.b.Emit(ir.OpBr, void)
	case spv.OpBranchConditional:
		v := d.b.Emit(ir.OpBr, void, d.typedValue(in[1], d.types.I1))
		if len(in) == 6 {
			v.Attach("prof", ir.NewTuple(ir.NewString("branch_weights"), ir.NewConstant(d.i32(in[4])), ir.NewConstant(d.i32(in[5]))))
		}
	case spv.OpSwitch:
		d.readSwitch(in)
	case spv.OpReturn:
		if !result.IsVoid() {
			d.reject("the function must return %s", result)
		}
		d.b.Emit(ir.OpRet, void)
	case spv.OpReturnValue:
		d.b.Emit(ir.OpRet, void, d.typedValue(in[1], result))
	case spv.OpAbortKHR:
		d.b.Abort(d.value(in[2])) // the type before it only says how a driver is to lay the message out
		d.b.Emit(ir.OpUnreachable, void)
	default:
		d.b.Emit(ir.OpUnreachable, void)
	}
}

func (d *decoder) readSwitch(in spv.Instruction) {
	type key struct {
		low  uint64
		wide string
	}
	selector, words := d.scalar(in[1], ir.KindInt), d.caseWords(in)
	args, seen := []*ir.Value{selector}, map[key]bool{}
	for cases := in[3:]; len(cases) > 0; cases = cases[words+1:] {
		value := d.number(selector.Type, cases[:words])
		k := key{value.Imm, string(value.Data())}
		if seen[k] {
			d.reject("it has two cases for %s", value.Big())
		}
		args, seen[k] = append(args, value), true
	}
	d.b.Emit(ir.OpSwitch, d.types.Void, args...)
}

// pendingPhi is a phi whose operands may not have been read yet.
type pendingPhi struct {
	phi    *ir.Value
	block  *ir.Block
	offset uint32
}

func (d *decoder) readPhi(t *ir.Type) *ir.Value {
	block := d.b.Block
	if n := len(block.Instrs); block.ID == 0 || n > 0 && block.Instrs[n-1].Op != ir.OpPhi {
		d.reject("it is not at the start of a block that has predecessors")
	}
	phi := d.b.Phi(d.sized(t))
	d.phis = append(d.phis, pendingPhi{phi, block, d.at})
	return phi
}

// completePhis gives each phi one operand for each edge, as LLVM has it. SPIR-V has one for each predecessor.
func (d *decoder) completePhis() {
	if len(d.phis) == 0 {
		return
	}
	edges := make([][]*ir.Block, len(d.blocks))
	for _, from := range d.b.Func.Blocks {
		for _, to := range from.Succs {
			edges[to.ID] = append(edges[to.ID], from)
		}
	}
	type offer struct{ phi, value uint32 }
	offers := make([]offer, len(d.blocks))
	for _, p := range d.phis {
		d.at = p.offset
		pairs, incoming := d.instruction(p.offset)[3:], edges[p.block.ID]
		d.spend(uint64(len(incoming)) / 16) // an edge costs far less than a value
		for ; len(pairs) > 0; pairs = pairs[2:] {
			offers[d.label(pairs[1]).ID] = offer{p.offset, pairs[0]}
		}
		p.phi.Args = d.b.Func.NewArgs(len(incoming))
		for i, from := range incoming {
			if offers[from.ID].phi != p.offset {
				d.reject("it has no value for the block that ends at word %d", d.blocks[from.ID].last)
			}
			d.b.Block = from
			p.phi.Args[i] = d.typedValue(offers[from.ID].value, p.phi.Type)
		}
		p.phi.SetIncoming(append([]*ir.Block(nil), incoming...))
	}
}
