package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// InferSpaces makes each access through a generic pointer use the named address space that the pointer comes from,
// where the function itself shows that. It leaves unused instructions behind.
func InferSpaces(f *ir.Function) {
	origins := findOrigins(f)
	if origins == nil {
		return
	}
	twins := make([]*ir.Value, len(origins)) // by ID, the same address in its own space
	for v := range f.Instructions() {
		if t := origins[v.ID]; t != nil && !isGeneric(t) && v.Op == ir.OpAddrSpaceCast {
			twins[v.ID] = v.Args[0]
		} else if t != nil && !isGeneric(t) {
			twins[v.ID] = f.Copy(v)
			twins[v.ID].Type = t
		}
	}
	named := func(v *ir.Value) *ir.Value {
		if v.IsConstant() && v.Op == ir.OpAddrSpaceCast && isGeneric(v.Type) {
			return v.Args[0]
		} else if !v.IsConstant() && int(v.ID) < len(twins) && twins[v.ID] != nil {
			return twins[v.ID]
		}
		return v
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		twin := twins[v.ID]
		if twin == nil || v.Op == ir.OpAddrSpaceCast {
			return useNamed(b, v, named)
		}
		for i, arg := range twin.Args {
			if twin.Args[i] = named(arg); arg.IsUndef() && isGeneric(arg.Type) {
				twin.Args[i] = ir.Undef(twin.Type)
			}
		}
		b.Append(twin)
		return v
	})
}

func isGeneric(t *ir.Type) bool { return t.IsPointer() && t.Space == ir.SpaceGeneric }

// findOrigins returns, by ID, the type that each generic pointer could have; or nil if none is cast from a named space.
func findOrigins(f *ir.Function) []*ir.Type {
	var (
		origins = make([]*ir.Type, f.ValueCount())
		users   = map[*ir.Value][]*ir.Value{}
		work    []*ir.Value
		found   bool
	)
	meet := func(v *ir.Value, t *ir.Type) {
		if known := origins[v.ID]; known != t && known != v.Type {
			origins[v.ID], work, found = pick(known == nil, t, v.Type), append(work, v), found || !isGeneric(t)
		}
	}
	for v := range f.Instructions() {
		switch {
		case !isGeneric(v.Type):
		case v.Op == ir.OpAddrSpaceCast:
			meet(v, v.Args[0].Type)
		case v.Op == ir.OpGEP || v.Op == ir.OpPhi || v.Op == ir.OpSelect:
			for _, arg := range v.Args {
				switch {
				case !isGeneric(arg.Type) || arg.IsUndef() && v.Op != ir.OpGEP:
				case arg.IsConstant() || arg.Op == ir.OpParam:
					meet(v, pick(arg.Op == ir.OpAddrSpaceCast, ir.TypesOf(arg.Args), []*ir.Type{v.Type})[0])
				default:
					users[arg] = append(users[arg], v)
				}
			}
		default:
			meet(v, v.Type)
		}
	}
	settle := func() {
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			for _, user := range users[v] {
				meet(user, origins[v.ID])
			}
		}
	}
	settle()
	for v := range f.Instructions() { // what only undef leads to stays generic
		if isGeneric(v.Type) && origins[v.ID] == nil {
			meet(v, v.Type)
		}
	}
	if settle(); !found {
		return nil
	}
	return origins
}

// useNamed changes the operands of v that are addresses to access.
func useNamed(b *ir.Builder, v *ir.Value, named func(*ir.Value) *ir.Value) *ir.Value {
	switch builtin := v.Builtin(); {
	case v.Op == ir.OpLoad, v.Op == ir.OpBuiltin && builtin.Op.Info().Class == spv.ClassAtomic:
		v.Args[0] = named(v.Args[0])
	case v.Op == ir.OpStore:
		v.Args[1] = named(v.Args[1])
	case v.Op == ir.OpAddrSpaceCast || builtin.Op == spv.OpGenericCastToPtrExplicit:
		if source := named(v.Args[0]); source.Type == v.Type {
			return source
		}
	case builtin.Op == spv.OpExtInst && builtin.Std != spv.OpenCLStdPrintf:
		for i, arg := range v.Args {
			v.Args[i] = named(arg)
		}
	case v.Performs() == spv.OpCopyMemorySized:
		target, source, size := named(v.Args[1]), named(v.Args[2]), v.Args[3]
		call := b.Intrinsic("llvm.memcpy", []*ir.Type{target.Type, source.Type, size.Type}, v.Type, target, source, size, v.Args[4])
		call.ShareRare(v)
		return call
	}
	return v
}
