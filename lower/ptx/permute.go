package ptx

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// permuteBytes makes one prmt of the shifts and masks that only rearrange the bytes of one or two words, as a change of
// byte order does.
func permuteBytes(f *ir.Function) {
	// An or under another is looked at with that one, so nothing may change before all are known.
	origins := map[*ir.Value][4]sourceByte{}
	var joins []*ir.Value
	for v := range f.Instructions() {
		if v.Op == ir.OpOr && v.Type == f.Module.Types.I32 {
			if bytes := joinedBytes(v, 0); bytes != ownBytes(v) {
				origins[v], joins = bytes, append(joins, v)
			}
		}
	}
	f.RewriteOnly(joins, func(b *ir.Builder, v *ir.Value) *ir.Value {
		var (
			words    []*ir.Value
			selector uint64
		)
		for i, from := range origins[v] {
			if !slices.Contains(words, from.word) {
				words = append(words, from.word)
			}
			selector |= uint64(4*slices.Index(words, from.word)+from.index) << (4 * i)
		}
		if len(words) > 2 {
			return v
		}
		for i, word := range words {
			if word == nil {
				words[i] = b.I32(0)
			}
		}
		return instruction(b, "prmt.b32", v.Type, words[0], words[len(words)-1], ir.FromBits(v.Type, selector))
	})
}

// A sourceByte is one of the four bytes of a word. Its zero value is a byte of zeros.
type sourceByte struct {
	word  *ir.Value
	index int
}

func ownBytes(v *ir.Value) [4]sourceByte { return [4]sourceByte{{v, 0}, {v, 1}, {v, 2}, {v, 3}} }

// bytesOf tells where each byte of a word comes from.
func bytesOf(v *ir.Value, depth int) [4]sourceByte {
	const maxDepth = 4
	rotates := v.Builtin().IsStd(spv.OpenCLStdRotate)
	switch {
	case depth >= maxDepth:
	case v.Op == ir.OpAnd && v.Args[1].Op == ir.OpConstInt:
		return maskedBytes(v, depth)
	case (v.Op == ir.OpShl || v.Op == ir.OpLShr || rotates) && v.Args[1].Op == ir.OpConstInt && v.Args[1].Imm%8 == 0 && v.Args[1].Imm < 32:
		var bytes [4]sourceByte
		up := pick(v.Op == ir.OpLShr, -1, 1) * int(v.Args[1].Imm/8)
		for i, from := range bytesOf(v.Args[0], depth+1) {
			if to := i + up; rotates || 0 <= to && to < 4 {
				bytes[to%4] = from
			}
		}
		return bytes
	}
	return ownBytes(v)
}

func maskedBytes(v *ir.Value, depth int) [4]sourceByte {
	bytes := bytesOf(v.Args[0], depth+1)
	for i := range bytes {
		switch byte(v.Args[1].Imm >> (8 * i)) {
		case 0:
			bytes[i] = sourceByte{}
		case 0xff:
		default:
			return ownBytes(v)
		}
	}
	return bytes
}

// joinedBytes is [bytesOf] for a tree of ors.
func joinedBytes(v *ir.Value, depth int) [4]sourceByte {
	if v.Op != ir.OpOr || depth == 3 {
		return bytesOf(v, 0)
	}
	bytes := joinedBytes(v.Args[0], depth+1)
	for i, from := range joinedBytes(v.Args[1], depth+1) {
		switch {
		case bytes[i].word == nil:
			bytes[i] = from
		case from.word != nil:
			return ownBytes(v)
		}
	}
	return bytes
}
