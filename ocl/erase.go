package ocl

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// erasePointees makes every typed pointer an opaque one or a handle, and keeps hints of what signatures pointed to.
func erasePointees(ctx context.Context, m *ir.Module) {
	if !m.TypedPointers {
		return
	}
	handleOf := func(t *ir.Type) *ir.Type {
		if !t.IsPointer() || t.Elem == nil || !t.Elem.Opaque {
			return nil
		}
		return handleOfStruct(m.Types, t.Elem.Name)
	}
	hintOf := func(t *ir.Type) *ir.Type {
		if !t.IsPointer() || handleOf(t) != nil {
			return nil
		}
		return t.Elem
	}
	for _, f := range m.Functions {
		f.ResultPointee = hintOf(f.Result())
		for _, param := range f.Params {
			param.Elem = hintOf(param.Type)
		}
	}
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if handle := handleOf(t); handle != nil {
			return handle
		} else if t.IsPointer() {
			return m.Types.Pointer(t.Space)
		}
		return nil
	})))
	m.TypedPointers = false
	merged := renameIntrinsics(m)
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		switch {
		case isIdleCast(c):
			return c.Args[0]
		case c.Op == ir.OpFunction && merged[c] != nil:
			return merged[c]
		}
		return c
	}))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if hasInstruction(f, isIdleCast) {
			f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
				if isIdleCast(v) && v.Args[0] != v {
					return v.Args[0]
				}
				return v
			})
		}
	}))
	for _, f := range m.Functions {
		dropHandleAttributes(f)
	}
}

func isIdleCast(v *ir.Value) bool {
	return (v.Op == ir.OpBitcast || v.Op == ir.OpAddrSpaceCast) && v.Type == v.Args[0].Type
}

// renameIntrinsics takes the pointees out of intrinsics' names. Where two then have one name, it removes the second,
// and returns what stands for it.
func renameIntrinsics(m *ir.Module) map[*ir.Value]*ir.Value {
	merged, byName := map[*ir.Value]*ir.Value{}, map[string]*ir.Function{}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool {
		if f.Intrinsic == "" || !f.IsDeclaration() {
			return false
		}
		name := f.Intrinsic + opaqueSuffixes(f.Name[len(f.Intrinsic):])
		if first := byName[name]; first == nil {
			f.Name, byName[name] = name, f
		} else if first.Signature() == f.Signature() {
			merged[&f.Value] = &first.Value
			return true
		}
		return false
	})
	m.Renumber()
	return merged
}

// opaqueSuffixes turns ".p0i8.v4p1f32.i64" into ".p0.v4p1.i64".
func opaqueSuffixes(suffixes string) string {
	const digits = "0123456789"
	var opaque strings.Builder
	inStructName := false
	for part := range strings.SplitSeq(strings.TrimPrefix(suffixes, "."), ".") {
		if inStructName { // its name may hold dots, and ends in an s
			inStructName = !strings.HasSuffix(part, "s")
			continue
		} else if part == "" {
			continue
		}
		scalar := part
		if part[0] == 'v' {
			scalar = strings.TrimLeft(part[1:], digits)
		}
		if len(scalar) > 1 && scalar[0] == 'p' && strings.IndexByte(digits, scalar[1]) >= 0 {
			pointee := strings.TrimLeft(scalar[1:], digits)
			inStructName = strings.Contains(pointee, "s_") && !strings.HasSuffix(pointee, "ss")
			part = strings.TrimSuffix(part, pointee)
		}
		opaque.WriteString("." + part)
	}
	return opaque.String()
}
