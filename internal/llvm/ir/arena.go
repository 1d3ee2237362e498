package ir

// arena is the memory of one short-lived body after another.
type arena struct {
	values   region[Value]
	operands region[*Value]
	blocks   region[Block]
}

func (a *arena) lend(f *Function) { f.arena = a }

// reclaim takes f's body away. The parameters stay, as they were made before it.
func (a *arena) reclaim(f *Function) {
	f.arena, f.Blocks, f.values, f.operands, f.blocks, f.recycled = nil, nil, nil, nil, nil, nil
	a.values.reset()
	a.operands.reset()
	a.blocks.reset()
}

// region hands out zeroed pieces of one array.
type region[T any] struct {
	all  []T
	used int
}

func (r *region[T]) take(count int) []T {
	if count > len(r.all)-r.used {
		if r.used > count {
			return make([]T, count) // a late wish is not worth a larger array
		}
		r.all, r.used = make([]T, count+count/4+32), 0
	}
	r.used += count
	return r.all[r.used-count : r.used : r.used]
}

func (r *region[T]) reset() {
	clear(r.all[:r.used])
	r.used = 0
}

func (f *Function) makeValues(count int) []Value {
	if f.arena == nil {
		return make([]Value, count)
	}
	return f.arena.values.take(count)
}

func (f *Function) makeOperands(count int) []*Value {
	if f.arena == nil {
		return make([]*Value, count)
	}
	return f.arena.operands.take(count)
}

func (f *Function) makeBlocks(count int) []Block {
	if f.arena == nil {
		return make([]Block, count)
	}
	return f.arena.blocks.take(count)
}
