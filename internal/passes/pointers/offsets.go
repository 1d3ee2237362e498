package pointers

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxPath bounds the indices of a rebuilt getelementptr.
const maxPath = 8

// indexByElements turns a constant offset in bytes, as optimizers write all of them, back into indices of the type that
// its base points to. That spares a cast of the base and mostly one of the result, which would be a third of the module.
func (t *typer) indexByElements(f *ir.Function, gep *ir.Value) {
	if len(gep.Args) != 2 || gep.Args[1].Op != ir.OpConstInt || gep.Args[1].Type.Bits > 64 || gep.Type.IsVector() {
		return
	}
	base, layout := gep.Args[0], t.module.Layout
	pointee, offset := base.Type.Elem, gep.Args[1].Signed()
	if pointee == nil || pointee == gep.Elem || base.IsConstant() && base.Op != ir.OpGlobal || !t.isPlain(pointee) ||
		offset != int64(int32(offset)) || layout.Size(pointee) > math.MaxInt32 {
		return
	}
	size := int64(layout.Size(pointee))
	whole, rest := offset/size, offset%size
	if rest < 0 {
		whole, rest = whole-1, rest+size
	}
	path := append(t.path[:0], base, t.index(whole))
	for inside := pointee; inside.IsAggregate() && len(path) <= maxPath; {
		member := uint64(rest) / layout.Size(inside.Member(0))
		if inside.Kind == ir.KindStruct {
			member = uint64(layout.FieldAt(inside, uint64(rest)))
		}
		if member >= inside.Count() {
			return // it points into the padding after an array
		}
		path, rest, inside = append(path, t.index(int64(member))), rest-int64(layout.Offset(inside, member)), inside.Member(member)
	}
	if rest != 0 {
		return
	} else if len(path) > len(gep.Args) {
		gep.Args = f.NewArgs(len(path))
	}
	copy(gep.Args, path)
	if gep.Elem = pointee; whole*size < min(offset, 0) {
		gep.Flags &^= ir.FlagInBounds // the first step goes back past the result, and perhaps out of the object
	}
}

// isPlain reports whether a type is made of ordinary numbers alone, and so is laid out alike by every consumer.
func (t *typer) isPlain(of *ir.Type) bool {
	if !of.IsAggregate() {
		bits, lanes := of.Scalar().Bits, of.Lanes()
		return bits >= 8 && bits <= 64 && bits&(bits-1) == 0 && lanes <= 16 && lanes&(lanes-1) == 0
	} else if !t.entry(of).judged {
		members := of.Fields
		if of.Kind == ir.KindArray {
			members = []*ir.Type{of.Elem}
		}
		plain := of.Count() > 0 && of.Length == nil && !slices.ContainsFunc(members, func(member *ir.Type) bool { return !t.isPlain(member) })
		t.entry(of).judged, t.entry(of).plain = true, plain
	}
	return t.entry(of).plain
}

func (t *typer) index(value int64) *ir.Value {
	if value < 0 || value >= int64(len(t.indices)) {
		return ir.Int(t.module.Types.I32, value)
	} else if t.indices[value] == nil {
		t.indices[value] = ir.Int(t.module.Types.I32, value)
	}
	return t.indices[value]
}
