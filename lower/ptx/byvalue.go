package ptx

import (
	"cmp"
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// byValue returns the aggregate in which the bytes of a byval parameter travel, padding included, and its alignment.
func byValue(f *ir.Function, index int) (t *ir.Type, align uint64) {
	m, attributes := f.Module, f.Attributes().OfParam(index)
	if !attributes.Has("byval") {
		return nil, 0
	}
	if passed := f.Signature().Fields[index]; !passed.IsPointer() { // [passByValue] has run
		return passed, attributes.Int("align")
	}
	const manyPieces = 512
	held := attributes.Pointee()
	size, align := m.Layout.Size(held), cmp.Or(attributes.Int("align"), m.Layout.Align(held))
	if size > manyPieces {
		width := ir.AlignAt(min(align, 8), size)
		return m.Types.Array(m.Types.Int(8*uint32(width)), size/width), align
	}
	var fields []*ir.Type
	for _, piece := range optimize.Pieces(m, held, 0, size) {
		fields = append(fields, m.Types.Array(piece.Type.Scalar(), uint64(piece.Type.Lanes())))
	}
	return m.Types.Struct(true, fields...), align
}

// passByValue makes byval arguments values, which the caller loads and the callee stores in a variable of its own.
func passByValue(ctx context.Context, m *ir.Module) {
	passes.OnBodies(passValues)(ctx, m)
	for _, f := range m.Functions {
		attributes := f.Attributes().Clone(len(f.Params))
		for i, param := range f.Params {
			if t, align := byValue(f, i); t != nil && !param.Type.IsPointer() {
				attributes.Params[i] = ir.AttributeSet{{Name: "byval"}, {Name: "align", Int: align}}
			}
		}
		f.SetAttributes(attributes)
		f.Elem = m.Types.Func(f.Result(), ir.TypesOf(f.Params), f.Signature().Variadic)
	}
}

func passValues(f *ir.Function) {
	if f.Kernel != nil {
		readInPlace(f)
	}
	variables := map[*ir.Value]*ir.Value{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if b.Block == f.Blocks[0] && len(b.Block.Instrs) == 0 {
			for i, param := range f.Params {
				if t, align := byValue(f, i); t != nil && param.Type.Space != spaceParam {
					variable := b.Alloca(f.Attributes().OfParam(i).Pointee())
					f.Params[i] = f.NewValue(ir.OpParam, t)
					f.Params[i].Imm = param.Imm
					b.Store(f.Params[i], variable.SetAlign(max(variable.Align(), align)), variable.Align())
					variables[param] = b.Cast(ir.OpAddrSpaceCast, variable, param.Type)
				}
			}
		}
		for i, arg := range v.Args {
			if arg.Op == ir.OpParam {
				v.Args[i] = cmp.Or(variables[arg], arg)
			}
		}
		if callee := v.Callee(); callee != nil {
			for i, arg := range v.CallArgs() {
				if t, align := byValue(callee, i); t != nil {
					v.Args[1+i] = b.Load(t, arg, align)
					v.Elem = b.Types.Func(v.Type, ir.TypesOf(v.CallArgs()), false)
					v.SetAttributes(nil)
				}
			}
		}
		return v
	})
}

// A view is an address in a byval parameter, or in a variable that is a copy of a part of one.
type view struct {
	param  *ir.Value
	offset uint64 // of that part
}

// findViews also returns the copies. Wrappers of kernels leave such, when the body is inlined into them.
func findViews(f *ir.Function) (views map[*ir.Value]view, copies map[*ir.Value]bool) {
	layout, views, copies := f.Module.Layout, map[*ir.Value]view{}, map[*ir.Value]bool{}
	for i, param := range f.Params {
		if f.Attributes().OfParam(i).Has("byval") {
			views[param] = view{param: param}
		}
	}
	if len(views) == 0 {
		return nil, nil
	}
	for v := range f.Instructions() {
		if v.Performs() != spv.OpCopyMemorySized || !v.Args[4].IsZero() {
			continue
		}
		target := v.Args[1]
		base, offset := layout.Base(v.Args[2])
		if source := views[base]; source.param != nil && views[target].param == nil && target.Op == ir.OpAlloca && v.Args[3].IsInt(layout.Size(target.Elem)) {
			views[target], copies[v] = view{source.param, source.offset + offset}, true
		}
	}
	for v := range f.Instructions() {
		if v.Op == ir.OpGEP && views[v.Args[0]].param != nil {
			views[v] = views[v.Args[0]]
		}
	}
	return views, copies
}

// readInPlace moves the byval parameters that a kernel only loads from into [spaceParam], so that no thread copies them.
func readInPlace(f *ir.Function) {
	views, copies := findViews(f)
	if views == nil {
		return
	}
	needsMemory := map[*ir.Value]bool{nil: true}
	for v := range f.Instructions() {
		if v.Op != ir.OpGEP && (v.Op != ir.OpLoad || v.Has(ir.FlagVolatile)) && !copies[v] {
			for _, arg := range v.Args {
				needsMemory[views[arg].param] = true
			}
		}
	}
	moves := func(v *ir.Value) bool { return !needsMemory[views[v].param] }
	for v := range f.Instructions() {
		if v.Op == ir.OpLoad && moves(v.Args[0]) { // a copy may have been aligned better
			at := views[v.Args[0]]
			_, align := byValue(f, int(at.param.Imm))
			v.SetAlign(min(cmp.Or(v.Align(), f.Module.Layout.Align(v.Type)), ir.AlignAt(align, at.offset)))
		}
	}
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return copies[v] && moves(v.Args[2]) })
	}
	for v, at := range views {
		if !moves(v) {
			continue
		}
		if v.Type = f.Module.Types.Pointer(spaceParam); v.Op == ir.OpAlloca {
			v.Op, v.Elem, v.Args = ir.OpGEP, f.Module.Types.I8, []*ir.Value{at.param, ir.FromBits(f.Module.SizeType(), at.offset)}
		}
	}
}
