package builtins

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Lowerer turns canonical instructions into calls of OpenCL C's builtins. It serves one goroutine.
type Lowerer struct {
	module  *ir.Module
	since20 bool
	// defined holds the names of the module's own functions, which are never builtins.
	defined  map[string]bool
	rows     map[ir.Builtin][]entry
	declared map[overload]*ir.Function // nil where the overload cannot be declared
	current  call
}

type overload struct {
	*row
	binding
}

// NewLowerer must be called before any body of m is rewritten. With since20 it uses OpenCL C 2.0's names; otherwise
// 1.2's, except for what those cannot say.
func NewLowerer(m *ir.Module, since20 bool) *Lowerer {
	l := (&Lowerer{module: m, since20: since20, defined: make(map[string]bool, len(m.Functions))}).Fork()
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			l.defined[f.Name] = true
		}
	}
	return l
}

// Fork returns a lowerer for another goroutine.
func (l *Lowerer) Fork() *Lowerer {
	return &Lowerer{module: l.module, since20: l.since20, defined: l.defined, rows: map[ir.Builtin][]entry{},
		declared: map[overload]*ir.Function{}}
}

// Lower emits the calls for an [ir.OpBuiltin], and returns what stands for it: nil if it is void. If OpenCL C has no
// form for it, Lower emits nothing and returns false.
//
// OpenCL C has no sampled images, so the caller leaves each OpSampledImage in place until its users have been lowered.
func (l *Lowerer) Lower(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
	builtin := v.Builtin()
	if builtin.Op == spv.OpImage && len(v.Args) == 1 && isSampledImage(v.Args[0]) {
		return v.Args[0].Args[0], true
	}
	c := l.choose(b, v)
	if c == nil {
		return l.lowerByLanes(b, v)
	} else if result := c.bridge().lower(c, v); !v.Type.IsVoid() {
		return result, true
	}
	return nil, true
}

// choose binds and declares the first row that fits v, or returns nil. The call is valid until the next choice.
func (l *Lowerer) choose(b *ir.Builder, v *ir.Value) *call {
	c := &l.current
	for _, each := range l.rowsFor(v.Builtin()) {
		if *c = (call{Builder: b, entry: each, module: l.module, source: v, lowerer: l}); !each.bridge().fit(c, v) {
			continue
		} else if c.callee = c.declare(); c.callee != nil {
			return c
		}
	}
	return nil
}

// lowerByLanes serves the group instructions, which SPIR-V has for vectors and OpenCL C mostly for scalars alone.
func (l *Lowerer) lowerByLanes(b *ir.Builder, v *ir.Value) (*ir.Value, bool) {
	info, position := v.Builtin().Op.Info(), slices.IndexFunc(v.Args, func(arg *ir.Value) bool { return arg.Type == v.Type })
	if !v.Type.IsVector() || v.Type.Len > 16 || position < 0 || info == nil || info.Class != spv.ClassGroup && info.Class != spv.ClassNonUniform {
		return nil, false
	}
	scalar := b.Func.Copy(v)
	scalar.Type, scalar.Args[position] = v.Type.Elem, ir.Undef(v.Type.Elem)
	c := l.choose(b, scalar)
	if c == nil {
		return nil, false
	}
	lanes := make([]*ir.Value, v.Type.Len)
	for i := range lanes {
		scalar.Args[position] = b.Extract(v.Args[position], i)
		lanes[i] = c.bridge().lower(c, scalar)
	}
	return b.Compose(v.Type, lanes...), true
}

func (l *Lowerer) rowsFor(builtin ir.Builtin) []entry {
	builtin.Rounding, builtin.Saturated = ir.RoundDefault, false
	rows, ok := l.rows[builtin]
	if !ok {
		for each := range entriesFor(builtin) {
			if !l.since20 || each.types&before20 == 0 {
				rows = append(rows, each)
			}
		}
		l.rows[builtin] = rows
	}
	return rows
}

// prefersSigned reports whether the integers of an instruction come back as signed ones.
func (c *call) prefersSigned(builtin ir.Builtin) bool {
	return c.types&signedInts != 0 && c.does.pick(mangling.Int) == builtin
}

// declare returns the overload that c has bound, or nil if it has no name, or the module uses its name otherwise.
func (c *call) declare() *ir.Function {
	key := overload{c.row, c.binding}
	f, ok := c.lowerer.declared[key]
	if ok {
		return f
	}
	if name, ok := c.symbolName(); ok && !c.lowerer.defined[name] {
		params := make([]*ir.Type, c.paramCount)
		for i, p := range c.params() {
			params[i] = c.declaredType(p, c.spaces[i])
		}
		result := c.sig.result()
		signature := c.Types.Func(c.declaredType(result, uint8(result.resultSpace())), params, c.isVariadic())
		if f = c.module.Declare(name, signature, c.complete); f.Signature() != signature {
			f = nil
		}
	}
	c.lowerer.declared[key] = f
	return f
}

func (c *call) symbolName() (string, bool) {
	name, ok := c.spellName(c.name)
	if !ok || !c.isMangled() {
		return name, ok
	}
	signature := mangling.Signature{Name: name}
	for i, p := range c.params() {
		if i > 0 || !c.returnsInMemory() {
			signature.Params = append(signature.Params, c.mangledType(p, c.spaces[i]))
		}
	}
	return signature.Mangle(), true
}

// complete gives a new declaration what clang gives it.
func (c *call) complete(f *ir.Function) {
	attributes := &ir.Attributes{Func: ir.AttributeSet{{Name: "convergent"}, {Name: "nounwind"}},
		Result: c.extension(c.sig.result()), Params: make([]ir.AttributeSet, c.paramCount)}
	if memory := c.memory(); memory != "" {
		attributes.Func = append(attributes.Func, ir.Attribute{Name: memory}, ir.Attribute{Name: "willreturn"})
	}
	for i, p := range c.params() {
		if attributes.Params[i] = c.extension(p); p.is(pointer) {
			f.Params[i].Elem = c.pointee(p)
		}
	}
	if c.returnsInMemory() {
		attributes.Params[0] = ir.AttributeSet{{Name: "sret", Type: f.Params[0].Elem}}
	}
	if c.sig.result().is(pointer) {
		f.ResultPointee = c.pointee(c.sig.result())
	}
	f.CallConv = ir.CallSPIRFunc
	f.SetAttributes(attributes)
}

func (c *call) pointee(p param) *ir.Type {
	if p.base() == void {
		return c.Types.I8
	}
	return c.valueType(p)
}

// extension returns the attribute of an integer that is narrower than a register.
func (c *call) extension(p param) ir.AttributeSet {
	kind, lanes := c.number(p)
	switch {
	case p.is(pointer) || lanes > 0 || kind.IsFloat() || kind.Bits() == 0 || kind.Bits() >= 32:
		return nil
	case kind.IsSigned():
		return ir.AttributeSet{{Name: "signext"}}
	}
	return ir.AttributeSet{{Name: "zeroext"}}
}

// memory returns the attribute that limits what the builtin does to memory, or "".
func (c *call) memory() string {
	switch {
	case c.sig.result() == void || !c.isMangled():
		return ""
	case c.find(pointer, pointer, 0) < 0:
		return c.family.memory
	case c.does.pick(mangling.Void).Op == spv.OpExtInst && c.find(pointer|isConst, pointer, 0) < 0:
		return "readonly"
	}
	return ""
}

// invoke calls c.callee with c.args, and with any more that a variadic one takes.
func (c *call) invoke(more ...*ir.Value) *ir.Value {
	v := c.inherit(c.Call(c.callee, append(c.args[:c.paramCount:c.paramCount], more...)...))
	v.SetAttributes(c.callee.Attributes())
	return v
}

// spill stores values in a new private array, or one value by itself, and returns the address.
func (c *call) spill(values ...*ir.Value) *ir.Value {
	t := values[0].Type
	if len(values) == 1 {
		address := c.Alloca(t)
		c.Store(values[0], address, 0)
		return address
	}
	address := c.Alloca(c.Types.Array(t, uint64(len(values))))
	for i, v := range values {
		c.Store(v, c.GEP(address.Elem, address, c.I32(0), c.I32(int64(i))), 0)
	}
	return address
}
