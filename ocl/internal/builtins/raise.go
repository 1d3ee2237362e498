package builtins

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Raiser emits the canonical IR for a call of one builtin, and returns what stands for the call: nil if it is void.
// The call has the declaration's type. A Raiser is safe for concurrent use.
type Raiser func(b *ir.Builder, call *ir.Value) *ir.Value

// Recognize returns the raiser for a declaration whose handles are canonical. It returns nil for an unknown name, and
// for a builtin's name with a signature that is not the builtin's: that is an overload of the user's, which another
// module defines. If the signature is the builtin's and the declaration contradicts it, the raiser rejects each call.
func Recognize(f *ir.Function) Raiser {
	name, mangled := mangling.BaseName(f.Name)
	if !mangled && strings.HasPrefix(f.Name, "_Z") { // it lies in a namespace or a class of C++
		return nil
	}
	if !mangled {
		name = f.Name
	}
	var (
		signature *mangling.Signature
		misfit    Raiser
	)
	for each := range entriesLike(name) {
		var named binding
		if !mangled && each.isMangled() || !named.matchName(each.name, name) {
			continue
		}
		if mangled && signature == nil {
			demangled, ok := mangling.Demangle(f.Name)
			if !ok {
				return nil
			}
			signature = &demangled
		}
		c := &call{entry: each, binding: named, module: f.Module, callee: f}
		if c.bindDeclaration(signature, f.Signature().Fields, f.Result()) {
			return c.raiser
		} else if c.binding = named; mangled && c.bindDeclaration(signature, c.spelledTypes(signature), nil) {
			misfit = c.rejectDeclaration
		}
	}
	return misfit
}

// spelledTypes returns the declaration's parameters, with the numbers among them as its name has them.
func (c *call) spelledTypes(signature *mangling.Signature) []*ir.Type {
	types, spelled := slices.Clone(c.callee.Signature().Fields), c.alignParams(signature.Params)
	for i := range min(len(types), len(spelled)) {
		if t := numberType(c.module.Types, spelled[i].Kind, spelled[i].Lanes); t != nil && !spelled[i].Pointer {
			types[i] = t
		}
	}
	return types
}

func (c *call) rejectDeclaration(*ir.Builder, *ir.Value) *ir.Value {
	fault.Reject("the builtin %s is declared as %v: declare it as OpenCL C does", c.describe(), c.callee.Signature())
	return nil
}

// bindDeclaration takes signs and pointees from the signature, if there is one. A nil result is not checked.
func (c *call) bindDeclaration(signature *mangling.Signature, declared []*ir.Type, result *ir.Type) bool {
	patterns, count := c.sig.params(), len(declared)
	if count > len(patterns) || count < len(patterns) && !patterns[count].is(optional) || c.callee.Signature().Variadic != c.isVariadic() {
		return false
	}
	var spelled []mangling.Type
	if signature != nil {
		if spelled = c.alignParams(signature.Params); len(spelled) != count {
			return false
		}
	}
	params := make([]actual, count)
	for i, t := range declared {
		if params[i].Type = t; spelled == nil {
			continue
		}
		params[i].signed = !spelled[i].Kind.IsUnsigned()
		if patterns[i].isData() {
			if params[i].pointee = numberType(c.module.Types, spelled[i].Kind, spelled[i].Lanes); params[i].pointee == nil {
				return false
			}
		} else if patterns[i].is(isAtomic) && !spelled[i].Atomic {
			return false
		}
	}
	if c.sig.result() == texel && result != nil && result.Scalar().IsFloat() != c.elemKind().IsFloat() {
		c.values[varElem] = uint8(kindOf(result.Scalar(), true)) // in SPIR-V the result alone says what is read
	}
	if !c.bind(params, actual{Type: result, signed: true}) {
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
	var pointee *ir.Type
	for _, p := range c.params() {
		if p.isData() || p.is(pointer) && p.base() == void { // drivers find void* builtins by a pointer to bytes
			pointee = c.pointee(p)
			break
		}
	}
	if builtin.Op.Info().Class == spv.ClassAtomic {
		args[0] = beforeGeneric(args[0])
	}
	first := int32(c.Func.ValueCount())
	v, problem := c.Operate(builtin, result, pointee, args...)
	if problem != nil {
		panic(problem)
	}
	if v.IsConstant() || v.ID < first { // a conversion that changes nothing
		return v
	}
	return c.inherit(v)
}

// beforeGeneric looks through the cast that OpenCL C 2.0's atomics need and SPIR-V's do not. Intel's runtime has no
// atomics on generic pointers unless the host program asks for that language.
func beforeGeneric(pointer *ir.Value) *ir.Value {
	if pointer.Op == ir.OpAddrSpaceCast && (pointer.Args[0].Type.Space == ir.SpaceGlobal || pointer.Args[0].Type.Space == ir.SpaceLocal) {
		return pointer.Args[0]
	}
	return pointer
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
