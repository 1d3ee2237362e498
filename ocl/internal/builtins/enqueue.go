package builtins

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// Clang passes a block as its kernel and its literal, which holds what the block captured. SPIR-V adds the literal's
// size and alignment.
//
// SPIR-V's specification has an ndrange and the local sizes as values, but the producers and drivers in use pass their
// addresses. We write addresses, and read both.
const blockOperands = 4

// underlying looks through casts.
func underlying(v *ir.Value) *ir.Value {
	for range fault.MaxNesting { // code that cannot be reached may have a cycle
		if v.Op != ir.OpAddrSpaceCast && v.Op != ir.OpBitcast {
			break
		}
		v = v.Args[0]
	}
	return v
}

func (c *call) encodeBlock(position int) []*ir.Value {
	kernel, literal := underlying(c.args[position]), c.args[position+1]
	if kernel.Op != ir.OpFunction {
		fault.Refuse("the block of %s is not known at compile time: pass a block literal", c.describe())
	}
	if object := underlying(literal); object.Op == ir.OpGlobal || object.Op == ir.OpAlloca && len(object.Args) == 0 {
		layout := c.module.Layout
		return []*ir.Value{kernel, literal, c.I32(int64(layout.Size(object.Elem))), c.I32(int64(max(object.Align(), layout.Align(object.Elem))))}
	}
	// Every literal starts with both.
	return []*ir.Value{kernel, literal, c.Load(c.Types.I32, literal, 0), c.Load(c.Types.I32, c.Offset(literal, 4), 0)}
}

// fitBlockCall binds the parameters up to the block's literal from args, which stand for them.
func (c *call) fitBlockCall(v *ir.Value, args []*ir.Value) bool {
	var params [maxParams]actual
	for i, arg := range args {
		if params[i].Type = arg.Type; c.sig.params()[i] == rangeAt {
			if arg.Type != c.Types.Pointer(ir.SpacePrivate) && arg.Type.Kind != ir.KindStruct {
				return false
			}
			params[i].Type = nil
		}
	}
	return c.bind(params[:len(c.sig.params())], actual{Type: v.Type})
}

func (c *call) passBlockCall(args []*ir.Value) {
	for i, arg := range args {
		if arg.Type.Kind == ir.KindStruct {
			arg = c.spill(arg)
		}
		if generic := c.Types.Pointer(ir.SpaceGeneric); arg.Op == ir.OpFunction {
			arg = ir.Expr(ir.OpAddrSpaceCast, generic, arg) // runtimes look for the kernel in a constant
		}
		c.pass(i, arg)
	}
}

// blockQuery asks something of a block, perhaps for an ndrange.
type blockQuery struct{ operands }

func (blockQuery) raise(c *call) *ir.Value {
	block := len(c.params()) - 2
	return c.Builtin(c.does.pick(mangling.Void), c.source.Type, slices.Concat(c.args[:block], c.encodeBlock(block))...)
}

func (blockQuery) fit(c *call, v *ir.Value) bool {
	count := len(c.sig.params())
	return len(v.Args) == count-2+blockOperands && c.fitBlockCall(v, v.Args[:count])
}

func (blockQuery) lower(c *call, v *ir.Value) *ir.Value {
	c.passBlockCall(v.Args[:c.paramCount])
	return c.invoke()
}

// enqueue is enqueue_kernel. Clang has a function for each form: with or without events, and with or without an array
// of local sizes. SPIR-V always has the events, and lists the sizes last.
type enqueue struct{ operands }

// Where the instruction has what follows the queue, the flags and the ndrange.
const (
	eventsOperand = 3
	blockOperand  = 6
	sizesOperand  = blockOperand + blockOperands
	// maxLocalSizes is far more parameters than any device allows a kernel.
	maxLocalSizes = 1 << 12
)

func (c *call) hasEvents() bool     { return slices.Contains(c.sig, eventsAt) }
func (c *call) hasLocalSizes() bool { return slices.Contains(c.sig, localSizes) }

func (enqueue) raise(c *call) *ir.Value {
	none := ir.Null(c.Types.Pointer(ir.SpaceGeneric))
	block, events := eventsOperand, []*ir.Value{c.I32(0), none, none}
	if c.hasEvents() {
		block, events = blockOperand, c.args[eventsOperand:blockOperand]
	}
	args := slices.Concat(c.args[:eventsOperand], events, c.encodeBlock(block))
	if c.hasLocalSizes() {
		count, array := c.args[block+2], c.args[block+3]
		if count.Op != ir.OpConstInt || count.Imm > maxLocalSizes {
			fault.Reject("the number of local sizes in %s must be a constant of at most %d", c.describe(), maxLocalSizes)
		}
		for i := range int64(count.Imm) {
			args = append(args, c.GEP(c.Types.Array(c.module.SizeType(), count.Imm), array, c.I32(0), c.I32(i)))
		}
	}
	return c.Builtin(c.does.pick(mangling.Void), c.source.Type, args...)
}

// leading returns the operands for the parameters up to the block's literal.
func (enqueue) leading(c *call, v *ir.Value) []*ir.Value {
	if c.hasEvents() {
		return v.Args[:blockOperand+2]
	}
	return slices.Concat(v.Args[:eventsOperand], v.Args[blockOperand:blockOperand+2])
}

func (e enqueue) fit(c *call, v *ir.Value) bool {
	if len(v.Args) < sizesOperand || c.hasLocalSizes() != (len(v.Args) > sizesOperand) {
		return false
	}
	usesEvents := slices.ContainsFunc(v.Args[eventsOperand:blockOperand], func(arg *ir.Value) bool { return !arg.IsZero() })
	oddSize := slices.ContainsFunc(v.Args[sizesOperand:], func(arg *ir.Value) bool { return !arg.Type.IsInt() && !arg.Type.IsPointer() })
	return c.hasEvents() == usesEvents && !oddSize && c.fitBlockCall(v, e.leading(c, v))
}

func (e enqueue) lower(c *call, v *ir.Value) *ir.Value {
	c.passBlockCall(e.leading(c, v))
	if sizes := slices.Clone(v.Args[sizesOperand:]); len(sizes) > 0 {
		for i, each := range sizes {
			if each.Type.IsPointer() {
				each = c.Load(c.module.SizeType(), each, 0)
			}
			sizes[i] = c.Resize(each, c.module.SizeType(), false)
		}
		c.args[c.paramCount-2], c.args[c.paramCount-1] = c.I32(int64(len(sizes))), c.spill(sizes...)
	}
	return c.invoke()
}

// buildRange is ndrange_1D, 2D or 3D, which returns its struct through a first parameter that its name leaves out. It
// takes the global size; that and the local size; or the offset and both. SPIR-V takes both and then the offset.
type buildRange struct {
	operands
	dimensions uint64
}

func (r *row) returnsInMemory() bool {
	_, ok := r.via.(buildRange)
	return ok
}

func (r buildRange) sizeType(c *call) *ir.Type {
	if r.dimensions == 1 {
		return c.module.SizeType()
	}
	return c.Types.Array(c.module.SizeType(), r.dimensions)
}

func (r buildRange) raise(c *call) *ir.Value {
	t := r.sizeType(c)
	args := []*ir.Value{ir.Null(t), ir.Null(t), ir.Null(t)}
	for i, arg := range c.args[1:c.paramCount] {
		if r.dimensions == 1 {
			args[i] = c.Resize(arg, t, false)
		} else {
			args[i] = c.Load(t, arg, 0)
		}
	}
	if int(c.paramCount) == len(c.sig.params()) {
		args = append(args[1:], args[0])
	}
	result := c.callee.Attributes().OfParam(0).Pointee()
	if own := c.valueType(ndrange); result == nil || !slices.Equal(result.Fields, own.Fields) {
		result = own
	}
	return c.Store(c.Builtin(c.does.pick(mangling.Void), result, args...), c.args[0], 0)
}

func (r buildRange) fit(c *call, v *ir.Value) bool {
	return len(v.Args) == 3 && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type != r.sizeType(c) }) &&
		slices.Equal(v.Type.Fields, c.valueType(ndrange).Fields) && c.bind(make([]actual, len(c.sig.params())), actual{})
}

func (r buildRange) lower(c *call, v *ir.Value) *ir.Value {
	c.args[0] = c.Alloca(v.Type)
	for i, arg := range []*ir.Value{v.Args[2], v.Args[0], v.Args[1]} {
		if c.args[i+1] = arg; r.dimensions > 1 {
			c.args[i+1] = c.spill(arg)
		}
	}
	c.invoke()
	return c.Load(v.Type, c.args[0], 0)
}
