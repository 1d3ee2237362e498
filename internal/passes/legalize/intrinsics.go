package legalize

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// intrinsic is a call that is being expanded. An expansion may use any type and any constant: later passes see to them.
type intrinsic struct {
	builder
	*worker
	call *ir.Value
	name string // without "llvm." and the type suffixes
	args []*ir.Value
	// stackMoves says that the function allocates as it runs.
	stackMoves bool
}

// expansion emits what an intrinsic does, and returns its result: the call itself to keep it, or nil if there is none.
type expansion func(in *intrinsic) *ir.Value

// expandIntrinsics replaces calls of intrinsics with builtins and plain instructions.
func (w *worker) expandIntrinsics(f *ir.Function) {
	var found []*ir.Value
	stackMoves := false
	for v := range f.Instructions() {
		stackMoves = stackMoves || v.Op == ir.OpAlloca && !isVariable(v)
		if callee := v.Callee(); callee != nil && callee.Intrinsic != "" || w.isMissingBitReverse(v) || w.mustDerive(v) {
			found = intern.Append(found, v)
		}
	}
	forgetDeclaredScopes(f, found)
	in, dropMarkers := &intrinsic{worker: w, stackMoves: stackMoves && w.VariableLengthArrays}, slices.ContainsFunc(found, isUnmatchedMarker)
	f.RewriteOnly(found, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if dropMarkers && isLifetimeMarker(v) {
			return nil
		}
		if w.mustDerive(v) {
			return b.Derive(v)
		}
		if w.isMissingBitReverse(v) {
			w.checkGrowth(f)
			in.Builder, in.call, in.name, in.args = b, v, "bitreverse", v.Args
			return in.reverse()
		}
		callee := v.Callee()
		if isLegalIntrinsic(v) {
			return v
		}
		w.checkGrowth(f)
		in.Builder, in.call, in.name, in.args = b, v, strings.TrimPrefix(callee.Intrinsic, "llvm."), v.CallArgs()
		return b.InPlaceOf(v, in.expand)
	})
}

// mustDerive reports whether v is an operation that the target lacks, or lacks for its type.
func (w *worker) mustDerive(v *ir.Value) bool {
	return v.Op == ir.OpBuiltin && v.Operation().Has(ir.Derived) && (w.Derive || w.valueNeeds(v.Type) != 0)
}

func (in *intrinsic) expand() *ir.Value {
	types, expand := in.lookUp()
	switch callee := in.call.Callee(); {
	case expand == nil && in.isKept():
		return in.call
	case expand == nil:
		fault.NeedSetting(fault.Unsupported, fault.UnknownIntrinsics, "the intrinsic %q has no translation", callee.Name)
	case !in.hasShape(types):
		in.reject()
	}
	return expand(in)
}

func (in *intrinsic) lookUp() (types shape, expand expansion) {
	for _, family := range [...]func(string) (shape, expansion){integerIntrinsic, floatIntrinsic, memoryIntrinsic, hintIntrinsic, machineIntrinsic, vectorIntrinsic} {
		types, expand = family(in.name)
		if expand != nil {
			break
		}
	}
	return types, expand
}

func (in *intrinsic) isKept() bool {
	return in.keepsIntrinsic(in.m, in.call.Callee().Name)
}

func (in *intrinsic) reject() {
	fault.Reject("the intrinsic %q is called with the wrong operands or type, %s", in.call.Callee().Name, in.call.Elem)
}

func (in *intrinsic) require(condition bool) {
	if !condition {
		in.reject()
	}
}

// hasShape checks the result and the operands, so that expansions can trust them.
func (in *intrinsic) hasShape(s shape) bool { return s.fits(in.m, in.call.Type, in.args) }

// results builds a struct result, whose type it checks.
func (in *intrinsic) results(members ...*ir.Value) *ir.Value {
	in.require(in.call.Type.Kind == ir.KindStruct && slices.Equal(in.call.Type.Fields, ir.TypesOf(members)))
	return in.Compose(in.call.Type, members...)
}

// inherit gives an instruction the fast-math flags, the name and the attachments of the call.
func (in *intrinsic) inherit(v *ir.Value) *ir.Value {
	v.SetLocalName(in.call.LocalName())
	v.SetAttachments(in.call.Attachments())
	return v.With(in.call.Flags & ir.FlagsFast)
}

// isLegalIntrinsic reports whether a call of an intrinsic can stay as it is.
func isLegalIntrinsic(call *ir.Value) bool {
	m, args := call.Callee().Module, call.CallArgs()
	switch {
	case call.Performs() == spirvmodule.OpCopyMemorySized:
		return copyShape.fits(m, call.Type, args) && !args[2].IsUndef() && !args[2].IsZero()
	case call.Operation().Has(ir.MarksLifetime):
		return lifetimeShape.fits(m, call.Type, args) && isVariable(args[1])
	}
	return false
}
