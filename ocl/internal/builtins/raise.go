package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// A Raiser emits the canonical IR for a call of one builtin, and returns what stands for the call: nil if it is void.
// It is safe for concurrent use.
type Raiser func(b *ir.Builder, call *ir.Value) *ir.Value

// Recognize returns the raiser for a declaration whose handles are canonical. It returns nil for an unknown name, and
// for a builtin's name with a signature that is not the builtin's.
func Recognize(f *ir.Function) Raiser {
	name, mangled := mangling.BaseName(f.Name)
	if !mangled {
		name = f.Name
	}
	var signature *mangling.Signature
	for each := range entries() {
		var named binding
		if !mayMatch(each.name, name) || !mangled && each.isMangled() || !named.matchName(each.name, name) {
			continue
		}
		if mangled && signature == nil {
			demangled, ok := mangling.Demangle(f.Name)
			if !ok {
				return nil
			}
			signature = &demangled
		}
		if c := (&call{entry: each, binding: named, module: f.Module, callee: f}); c.bindDeclaration(signature) {
			return c.raiser
		}
	}
	return nil
}

// bindDeclaration takes the types from the declaration, and signs and pointees from its signature if it has one.
func (c *call) bindDeclaration(signature *mangling.Signature) bool {
	declared, patterns := c.callee.Signature(), c.sig.params()
	count := len(declared.Fields)
	if count > len(patterns) || count < len(patterns) && !patterns[count].is(optional) || declared.Variadic != c.isVariadic() {
		return false
	}
	var spelled []mangling.Type
	if signature != nil {
		if spelled = c.alignParams(signature.Params); len(spelled) != count {
			return false
		}
	}
	params := make([]actual, count)
	for i, t := range declared.Fields {
		if params[i].Type = t; spelled == nil {
			continue
		}
		params[i].signed = !spelled[i].Kind.IsUnsigned()
		if patterns[i].isData() {
			if params[i].pointee = numberType(c.module.Types, spelled[i].Kind, spelled[i].Lanes); params[i].pointee == nil {
				return false
			}
		}
	}
	if !c.bind(params, actual{Type: declared.Elem, signed: true}) {
		return false
	}
	for i, t := range spelled {
		p := patterns[i]
		if kind, _ := c.number(p); t.Kind != kind && (p.base() == elem && !p.is(anySign) || p.is(exactSign)) {
			return false
		}
	}
	return true
}

// alignParams returns one type of a name for each parameter of the declaration.
func (c *call) alignParams(spelled []mangling.Type) []mangling.Type {
	if c.returnsInMemory() {
		return append([]mangling.Type{{}}, spelled...)
	} else if c.isVariadic() && len(spelled) > 0 {
		return spelled[:len(spelled)-1]
	}
	return spelled
}

func (c *call) raiser(b *ir.Builder, source *ir.Value) *ir.Value {
	if source.Elem != c.callee.Signature() {
		fault.Reject("%s is called as %v, but declared as %v", c.describe(), source.Elem, c.callee.Signature())
	}
	use := *c
	use.Builder, use.source = b, source
	copy(use.args[:use.paramCount], source.CallArgs())
	if result := use.bridge().raise(&use); !source.Type.IsVoid() {
		return result
	}
	return nil
}

// describe names the declaration, for messages.
func (c *call) describe() string {
	if signature, ok := mangling.Demangle(c.callee.Name); ok {
		return signature.String()
	}
	return c.callee.Name
}

// emit adds the instruction that does a call's work.
func (c *call) emit(builtin ir.Builtin, result *ir.Type, args ...*ir.Value) *ir.Value {
	v := c.inherit(c.Builtin(builtin, result, args...))
	for _, p := range c.params() {
		if p.isData() || p.is(pointer) && p.base() == void { // drivers find void* builtins by a pointer to bytes
			v.Elem = c.pointee(p)
			break
		}
	}
	return v
}

// inherit gives v, which does the work of c.source, its fast-math flags and decorations.
func (c *call) inherit(v *ir.Value) *ir.Value {
	if v.Type.Scalar().IsFloat() {
		v.Flags |= c.source.Flags & ir.FlagsFast
	}
	if decorations := c.source.Attached(ir.AttachDecorations); decorations != nil {
		v.Attach(ir.AttachDecorations, decorations)
	}
	return v
}
