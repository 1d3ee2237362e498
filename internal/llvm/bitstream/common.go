package bitstream

// A common record has a few small numbers, as nearly all instructions do. These read several from one window.
const (
	mostCommonOperands = 31
	windowBits         = 57 // that are sure to be the stream's
)

// commonRecord reads the next entry if it is a common record. For anything else it stays where it is.
func (r *Reader) commonRecord() bool {
	if cap(r.Ops) < mostCommonOperands {
		return false
	}
	word, used := window(r.block.data, r.at), r.block.width&63
	id := word & (1<<used - 1)
	if word >>= used; id == idUnabbreviated {
		code, size := shortVBR6(word)
		r.Code = code
		return size <= vbr6TooLong && r.commonList(0, r.at+used+size)
	} else if id -= firstAbbrevID; id >= uint64(len(r.abbrevs)) {
		return false
	}
	layout := r.abbrevs[id]
	if len(layout) > mostCommonOperands || layout[0].encoding != encodingLiteral {
		return false
	}
	r.Code, layout = layout[0].value, layout[1:]
	ops := r.Ops[:len(layout)]
	for i := range layout {
		operand := &layout[i]
		size := operand.value & 63
		value := word & (1<<size - 1)
		if value >= operand.plainBelow {
			if !operand.isVBR6() {
				return operand.encoding == encodingArray && layout[i+1].isVBR6() && used <= windowBits && r.commonList(i, r.at+used)
			} else if value, size = shortVBR6(word); size > vbr6TooLong {
				return false
			}
		}
		ops[i], word, used = value, word>>(size&63), used+size
	}
	return used <= windowBits && r.endCommon(ops, r.at+used)
}

// commonList reads the counted list that ends a record, after its first operands.
func (r *Reader) commonList(first int, at uint64) bool {
	count := first + int(window(r.block.data, at)&63) // a count in two chunks comes out too high
	if count > mostCommonOperands {
		return false
	}
	ops := r.Ops[:count]
	return r.endCommon(ops, r.listVBR6(ops[first:], at+6))
}

func (r *Reader) endCommon(ops []uint64, at uint64) bool {
	if at > r.block.end {
		return false
	}
	r.Ops, r.Blob, r.at = ops, nil, at
	return true
}
