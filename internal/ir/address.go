package ir

// Steps takes a getelementptr with scalar indices apart. It calls variable for each index that is not constant, with
// the bytes that one step of it covers, and returns the bytes that the constant ones add, modulo 2 to the 64.
func (l *Layout) Steps(gep *Value, variable func(index *Value, stride uint64)) (offset uint64) {
	t := gep.Elem
	for i, index := range gep.Args[1:] {
		if i > 0 && t.Kind == KindStruct {
			field := index.Uniform().Imm
			offset, t = offset+l.Offset(t, field), t.Fields[field]
			continue
		} else if i > 0 {
			t = t.Elem
		}
		if index.Op == OpConstInt {
			offset += uint64(index.Signed()) * l.Size(t)
		} else {
			variable(index, l.Size(t))
		}
	}
	return offset
}

// FixedOffset returns the bytes that v adds to its first operand, if v is a getelementptr with constant indices, or a
// cast between pointers.
func (l *Layout) FixedOffset(v *Value) (offset uint64, fixed bool) {
	fixed = v.Type.IsPointer() && (v.Op == OpGEP || v.Op == OpAddrSpaceCast || v.Op == OpBitcast)
	if fixed && v.Op == OpGEP {
		offset = l.Steps(v, func(*Value, uint64) { fixed = false })
	}
	return offset, fixed
}

// Base follows a bounded number of the steps that [Layout.FixedOffset] knows, and returns where they start.
func (l *Layout) Base(address *Value) (base *Value, offset uint64) {
	for range 32 {
		step, fixed := l.FixedOffset(address)
		if !fixed {
			break
		}
		address, offset = address.Args[0], offset+step
	}
	return address, offset
}
