package ocl

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Beside !spirv.Decorations, producers have two ways to decorate a pointer, which survive their optimizers better.
// DPC++ annotates it with a string such as {6442:"0,1"}{44:"16"}. Triton attaches cache controls to the access.

// raiseAnnotations turns an annotation that spells decorations into those. Any other stays, to become UserSemantic.
func raiseAnnotations(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Functions, isAnnotation) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if !isAnnotation(v.Callee()) || len(v.CallArgs()) < 2 || !v.Args[1].Type.IsPointer() {
				return v
			}
			text, _ := ir.StringAt(v.Args[2])
			pointer, decorations := v.Args[1], parseAnnotation(b.Types, text)
			switch {
			case decorations == nil:
				return v
			case v.Type == pointer.Type:
				return b.Decorated(pointer, slices.Concat(decorations, v.Decorations(), pointer.CacheControls())...)
			case v.Type.IsVoid() && baseAddress(pointer).Op == ir.OpAlloca:
				baseAddress(pointer).Decorate(decorations...)
				return nil
			}
			return v
		})
	}))
}

func isAnnotation(f *ir.Function) bool {
	return f != nil && (f.Intrinsic == "llvm.ptr.annotation" || f.Intrinsic == "llvm.var.annotation")
}

// parseAnnotation returns nil unless all of the text is decorations that any pointer may have.
func parseAnnotation(types *ir.Types, text string) (decorations []ir.Decoration) {
	for text != "" {
		inner, opens := strings.CutPrefix(text, "{")
		inner, rest, closes := strings.Cut(inner, "}")
		number, operands, _ := strings.Cut(inner, ":")
		kind, err := strconv.ParseUint(number, 10, 32)
		if !opens || !closes || err != nil || !ir.IsTuning(spv.Decoration(kind)) && spv.Decoration(kind) != spv.DecorationAlignment {
			return nil
		}
		decoration, fits := parseDecoration(types, spv.Decoration(kind), strings.FieldsFunc(operands, func(r rune) bool { return r == ',' || r == '"' }))
		if !fits {
			return nil
		}
		decorations, text = append(decorations, decoration), rest
	}
	return decorations
}

func parseDecoration(types *ir.Types, kind spv.Decoration, operands []string) (_ ir.Decoration, fits bool) {
	decoration, parameters := ir.NewDecoration(types, kind), spv.KindDecoration.Enumerant(uint32(kind)).Parameters
	if len(parameters) == 0 {
		return decoration, true // DPC++ writes a 1 after it
	}
	if len(operands) < len(parameters) || len(operands) > len(parameters) && parameters[len(parameters)-1].Quantifier != spv.QuantifierVariadic {
		return decoration, false
	}
	for i, operand := range operands {
		number, err := strconv.ParseInt(strings.TrimSpace(operand), 10, 33)
		switch kind := parameters[min(i, len(parameters)-1)].Kind; {
		case kind == spv.KindLiteralString:
			decoration = decoration.WithText(operand)
		case err != nil, kind != spv.KindLiteralInteger && kind.Enumerant(uint32(number)) == nil:
			return decoration, false
		default:
			decoration.Append(ir.NewConstant(ir.Int(types.I32, number)))
		}
	}
	return decoration, true
}

// raiseCacheControls leaves every cache control on an instruction that computes a pointer, and that no pass takes for idle.
func raiseCacheControls(ctx context.Context, m *ir.Module) {
	if !m.MayBeDecorated() {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			controlOperands(b, v)
			own := v.CacheControls()
			switch {
			case len(own) == 0:
			case v.Op == ir.OpStore || v.Op == ir.OpLoad && !v.Type.IsPointer():
				takeDecorations(v, ir.Decoration.IsCacheControl)
				control(b, &v.Args[len(v.Args)-1], own)
			case v.Type.IsPointer() && (v.Op == ir.OpBitcast || v.Op == ir.OpGEP) && len(v.Args) == 1 && v.Args[0].Type == v.Type:
				return b.Decorated(v.Args[0], v.Decorations()...)
			}
			return v
		})
	}))
}

// control replaces an operand by a copy with these cache controls, which come before those that it has.
func control(b *ir.Builder, pointer **ir.Value, controls []ir.Decoration) {
	*pointer = b.Decorated(*pointer, slices.Concat(controls, (*pointer).CacheControls())...)
}

// controlOperands applies [ir.AttachAccessControls].
func controlOperands(b *ir.Builder, v *ir.Value) {
	listed := ir.DecorationsIn(detach(v, ir.AttachAccessControls))
	if len(listed) == 0 {
		return
	}
	operands := v.Args
	if v.Op == ir.OpCall {
		operands = v.CallArgs()
	}
	controls := make([][]ir.Decoration, len(operands))
	for _, each := range listed {
		at := each.Number(2)
		if len(each.Elements()) != 4 || !each.IsCacheControl() || at >= uint32(len(operands)) || !operands[at].Type.IsPointer() || v.Op == ir.OpPhi {
			fault.Reject("!%s must list cache controls, each with the index of a pointer operand of its %s", ir.AttachAccessControls, v.Op)
		}
		controls[at] = append(controls[at], ir.NewDecoration(b.Types, each.Kind(), each.Number(0), each.Number(1)))
	}
	for i := range operands {
		if controls[i] != nil {
			control(b, &operands[i], controls[i])
		}
	}
}
