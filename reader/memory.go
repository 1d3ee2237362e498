package reader

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// access is one set of memory operands.
type access struct {
	mask           spv.MemoryAccess
	align          uint64
	scope, noAlias uint32
}

// readAccess reads the memory operands at the start of words, whose shape is checked, and returns the words after them.
func (d *decoder) readAccess(pointer uint32, words []uint32) (a access, rest []uint32) {
	if d.ids[pointer].flags&isVolatile != 0 {
		a.mask = spv.MemoryAccessVolatile
	}
	if len(words) == 0 {
		return a, nil
	}
	a.mask, words = a.mask|spv.MemoryAccess(words[0]), words[1:]
	if vulkan := a.mask & (spv.MemoryAccessMakePointerAvailable | spv.MemoryAccessMakePointerVisible); vulkan != 0 {
		d.refuse("the memory operand %s belongs to Vulkan's memory model", vulkan)
	}
	if a.mask&spv.MemoryAccessAligned != 0 {
		a.align, words = alignment(words[0]), words[1:]
	}
	if a.mask&spv.MemoryAccessAliasScopeINTELMask != 0 {
		a.scope, words = words[0], words[1:]
	}
	if a.mask&spv.MemoryAccessNoAliasINTELMask != 0 {
		a.noAlias, words = words[0], words[1:]
	}
	return a, words
}

// qualify applies all of an access but its alignment.
func (d *decoder) qualify(v *ir.Value, a access) *ir.Value {
	if a.mask&spv.MemoryAccessVolatile != 0 && v.Op != ir.OpCall {
		v.Flags |= ir.FlagVolatile
	}
	if a.mask&spv.MemoryAccessNontemporal != 0 && v.Op != ir.OpCall {
		v.Attach("nontemporal", ir.NewTuple(ir.NewConstant(d.i32(1))))
	}
	if a.scope != 0 {
		v.Attach(attachAliasScope, d.aliasList(a.scope))
	}
	if a.noAlias != 0 {
		v.Attach(attachNoAlias, d.aliasList(a.noAlias))
	}
	return v
}

// isOnlyAligned tells the memory operands of nearly all loads and stores.
func (d *decoder) isOnlyAligned(pointer uint32, words []uint32) bool {
	return !d.options.NoShortPaths && len(words) == 2 && spv.MemoryAccess(words[0]) == spv.MemoryAccessAligned && words[1] != 0 && d.ids[pointer].flags&isVolatile == 0
}

func (d *decoder) readLoad(in spv.Instruction, t *ir.Type) *ir.Value {
	address := d.pointer(in[3])
	if d.isOnlyAligned(in[3], in[4:]) {
		return d.b.Emit(ir.OpLoad, d.sized(t), address).SetAlign(alignment(in[5]))
	}
	a, _ := d.readAccess(in[3], in[4:])
	return d.qualify(d.b.Load(d.sized(t), address, cmp.Or(a.align, d.packedAlign(in[3]))), a)
}

func (d *decoder) readStore(in spv.Instruction) {
	address, value := d.pointer(in[1]), d.value(in[2])
	if d.isOnlyAligned(in[1], in[3:]) {
		d.b.Emit(ir.OpStore, d.types.Void, value, address).SetAlign(alignment(in[4]))
		return
	}
	a, _ := d.readAccess(in[1], in[3:])
	d.qualify(d.b.Store(value, address, cmp.Or(a.align, d.packedAlign(in[1]))), a)
}

// packedAlign returns 1 for a pointer into a packed struct, and otherwise 0, which stands for the natural alignment.
func (d *decoder) packedAlign(pointer uint32) uint64 {
	if d.ids[pointer].flags&isPacked != 0 {
		return 1
	}
	return 0
}

func (d *decoder) alloca(t *ir.Type, count ...*ir.Value) *ir.Value {
	t = d.inMemory(t)
	v := d.b.Emit(ir.OpAlloca, d.types.Pointer(ir.SpacePrivate), count...).SetAlign(d.module.Layout.Align(d.sized(t)))
	v.Elem = t
	return v
}

func (d *decoder) readLocalVariable(in spv.Instruction) *ir.Value {
	t, initializer := d.variableParts(in)
	if class := spv.StorageClass(in[3]); class != spv.StorageClassFunction {
		d.reject("a variable in a function cannot be in %s", class)
	}
	var v *ir.Value
	if d.b.Block.ID == 0 && len(d.b.Block.Instrs) == d.leadingAllocas {
		v, d.leadingAllocas = d.alloca(t), d.leadingAllocas+1
	} else {
		d.inPrologue(func() { v = d.alloca(t) })
	}
	if initializer != 0 {
		align := uint64(0)
		if c := d.decoration(in[2], spv.DecorationAlignment); c != nil {
			align = alignment(c[1])
		}
		d.b.Store(d.typedValue(initializer, t), v, align)
	}
	return v
}

func (d *decoder) readCopyMemory(in spv.Instruction) {
	target, source, operands := d.pointer(in[1]), d.pointer(in[2]), in[3:]
	var size *ir.Value
	if in.Op() == spv.OpCopyMemorySized {
		size, operands = d.scalar(in[3], ir.KindInt), in[4:]
	} else {
		t := d.sized(cmp.Or(d.pointee(d.declaredType(in[1])), d.pointee(d.declaredType(in[2]))))
		size = ir.FromBits(d.module.SizeType(), d.module.Layout.Size(d.inMemory(t)))
	}
	written, rest := d.readAccess(in[1], operands)
	if len(rest) == 0 {
		rest = operands // one set serves both
	}
	read, _ := d.readAccess(in[2], rest)
	v := d.b.CopyMemory(target, written.align, source, read.align, size, (written.mask|read.mask)&spv.MemoryAccessVolatile != 0)
	if written.scope == read.scope && written.noAlias == read.noAlias {
		d.qualify(v, written)
	}
}

// readLifetime keeps a marker only on a whole variable, which is all that LLVM 22 allows.
func (d *decoder) readLifetime(in spv.Instruction) {
	variable := d.pointer(in[1])
	for steps := 0; steps < 8 && isSameAddress(variable); steps++ {
		variable = variable.Args[0]
	}
	if variable.Op != ir.OpAlloca || len(variable.Args) > 0 || in[2] != 0 && uint64(in[2]) < d.module.Layout.StoreSize(variable.Elem) {
		d.lostLifetime = true
		return
	}
	marker := &d.lifetimeMarkers[0]
	if in.Op() == spv.OpLifetimeStop {
		marker = &d.lifetimeMarkers[1]
	}
	size := ir.FromBits(d.types.I64, d.module.Layout.Size(variable.Elem))
	if *marker == nil {
		*marker = d.b.Intrinsic(ir.Core(in.Op()).Operation().Intrinsic, []*ir.Type{variable.Type}, d.types.Void, size, variable).Callee()
	} else {
		d.b.Call(*marker, size, variable)
	}
}

// isSameAddress reports whether v is its first operand in another guise.
func isSameAddress(v *ir.Value) bool {
	return v.Op == ir.OpAddrSpaceCast || v.Op == ir.OpGEP && !slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !index.IsZero() })
}

func dropLifetimes(f *ir.Function) {
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v.Operation().Has(ir.MarksLifetime) })
	}
}
