package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An equivalent is one enumerant, as OpenCL C and as SPIR-V number it.
type equivalent [2]uint64

const (
	inOpenCL = 0
	inSPIRV  = 1
)

// In both lists the last is the strongest, and also stands for any number that is not listed.
var (
	scopes = [...]equivalent{{0, uint64(spv.ScopeInvocation)}, {4, uint64(spv.ScopeSubgroup)}, {1, uint64(spv.ScopeWorkgroup)},
		{2, uint64(spv.ScopeDevice)}, {3, uint64(spv.ScopeCrossDevice)}}
	orders = [...]equivalent{{0, uint64(relaxed)}, {2, uint64(acquire)}, {3, uint64(release)}, {4, uint64(acqRel)}, {5, uint64(seqCst)}}
)

const (
	relaxed   = operand(spv.MemorySemanticsRelaxed)
	acquire   = operand(spv.MemorySemanticsAcquire)
	release   = operand(spv.MemorySemanticsRelease)
	acqRel    = operand(spv.MemorySemanticsAcquireRelease)
	seqCst    = operand(spv.MemorySemanticsSequentiallyConsistent)
	orderBits = uint64(acquire | release | acqRel | seqCst)
)

// renumber looks x up in a list, at run time unless it is constant, and returns its number on the side named by to.
func (c *call) renumber(x *ir.Value, list []equivalent, to int) *ir.Value {
	result := c.I32(int64(list[len(list)-1][to]))
	for _, each := range list[:len(list)-1] {
		if x.Op != ir.OpConstInt {
			result = c.Select(c.CompareInt(ir.IntEQ, x, int64(each[1-to])), c.I32(int64(each[to])), result)
		} else if x.Imm == each[1-to] {
			return c.I32(int64(each[to]))
		}
	}
	return result
}

// field returns the bits of x under mask, moved left by shift, or right if that is negative.
func (c *call) field(x *ir.Value, mask uint64, shift int) *ir.Value {
	if x.Op == ir.OpConstInt {
		return c.I32(int64(x.Imm & mask << max(shift, 0) >> max(-shift, 0)))
	}
	if x = c.BinaryInt(ir.OpAnd, x, int64(mask)); shift > 0 {
		return c.BinaryInt(ir.OpShl, x, int64(shift))
	} else if shift < 0 {
		return c.BinaryInt(ir.OpLShr, x, int64(-shift))
	}
	return x
}

func (c *call) union(x, y *ir.Value) *ir.Value {
	if x.Op == ir.OpConstInt && y.Op == ir.OpConstInt {
		return c.I32(int64(x.Imm | y.Imm))
	}
	return c.Binary(ir.OpOr, x, y)
}

// CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, then CLK_IMAGE_MEM_FENCE, and how far left SPIR-V has each.
const (
	bufferFences, bufferFenceShift = 1 | 2, 8
	imageFence, imageFenceShift    = 4, 9
)

func (c *call) storageOfFlags(flags *ir.Value) *ir.Value {
	return c.union(c.field(flags, bufferFences, bufferFenceShift), c.field(flags, imageFence, imageFenceShift))
}

func (c *call) flagsOfStorage(storage *ir.Value) *ir.Value {
	return c.union(c.field(storage, bufferFences<<bufferFenceShift, -bufferFenceShift),
		c.field(storage, imageFence<<imageFenceShift, -imageFenceShift))
}

func storageOfSpace(space ir.Space) spv.MemorySemantics {
	switch space {
	case ir.SpaceGlobal:
		return spv.MemorySemanticsCrossWorkgroupMemory
	case ir.SpaceLocal:
		return spv.MemorySemanticsWorkgroupMemory
	}
	return spv.MemorySemanticsCrossWorkgroupMemory | spv.MemorySemanticsWorkgroupMemory
}

func (o operand) encodeScope(c *call) *ir.Value {
	switch i := c.find(baseMask, scope, 0); {
	case i >= 0:
		return c.renumber(c.args[i], scopes[:], inSPIRV)
	case o.source() == memoryScope:
		return c.I32(int64(o.number()))
	case ir.Space(c.spaces[0]) == ir.SpaceLocal:
		return c.I32(int64(spv.ScopeWorkgroup))
	}
	return c.I32(int64(spv.ScopeDevice))
}

func (o operand) fitsScope(c *call, v *ir.Value) bool {
	if o.source() == memoryScope {
		return v.Type == c.module.Types.I32 && (c.find(baseMask, scope, 0) >= 0 || v.IsInt(uint64(o.number())))
	}
	if c.elemKind().Bits() == 64 {
		c.set(varSpelling, 1) // only the atom_ names have 64 bits
	}
	space := ir.Space(c.spaces[0])
	return space == ir.SpaceLocal || space == ir.SpaceGlobal && v.Op == ir.OpConstInt && !v.IsInt(uint64(spv.ScopeCrossDevice))
}

func (o operand) decodeScope(c *call, v *ir.Value) {
	if i := c.find(baseMask, scope, 0); i >= 0 {
		c.args[i] = c.renumber(v, scopes[:], inOpenCL)
	}
}

// orderParam returns the position of the order that an operand stands for, or -1.
func (o operand) orderParam(c *call) int {
	i := c.find(baseMask, order, 0)
	if o.source() == failureSemantics {
		return c.find(baseMask, order, i+1)
	}
	return i
}

func (o operand) encodeSemantics(c *call) *ir.Value {
	ordering := c.I32(int64(o.number()))
	if i := o.orderParam(c); i >= 0 {
		ordering = c.renumber(c.args[i], orders[:], inSPIRV)
	}
	if i := c.find(baseMask, fenceFlags, 0); i >= 0 {
		if o.source() == barrierSemantics && c.args[i].IsZero() {
			return c.I32(0)
		}
		return c.union(ordering, c.storageOfFlags(c.args[i]))
	} else if ordering.IsZero() {
		return ordering
	}
	return c.union(ordering, c.I32(int64(storageOfSpace(ir.Space(c.spaces[0])))))
}

func (o operand) fitsSemantics(c *call, v *ir.Value) bool {
	return v.Type == c.module.Types.I32 && (o.source() == barrierSemantics || o.orderParam(c) >= 0 ||
		v.Op == ir.OpConstInt && v.Imm&orderBits == uint64(o.number()))
}

func (o operand) decodeSemantics(c *call, v *ir.Value) {
	if i := c.find(baseMask, fenceFlags, 0); i >= 0 {
		c.args[i] = c.flagsOfStorage(v)
	}
	if i := o.orderParam(c); i >= 0 {
		c.args[i] = c.renumber(c.field(v, orderBits, 0), orders[:], inOpenCL)
	}
}
