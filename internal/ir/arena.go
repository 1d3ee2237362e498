package ir

// arena is the memory of one batch of short-lived bodies after another.
type arena struct {
	values   region[Value]
	operands region[*Value]
	blocks   region[Block]
}

func (a *arena) lend(functions []*Function) {
	for _, f := range functions {
		f.arena = a
	}
}

// reclaim takes the bodies away. The parameters stay, as they were made before.
func (a *arena) reclaim(functions []*Function) {
	for _, f := range functions {
		f.arena, f.Blocks, f.values, f.operands, f.blocks, f.recycled = nil, nil, nil, nil, nil, nil
	}
	a.values.reset()
	a.operands.reset()
	a.blocks.reset()
}

// region hands out zeroed pieces of a few arrays.
type region[T any] struct {
	arrays []array[T]
	size   int // of them all
}

type array[T any] struct {
	all  []T
	used int
}

func (r *region[T]) take(count int) []T {
	for i := range r.arrays {
		if a := &r.arrays[i]; count <= len(a.all)-a.used {
			a.used += count
			return a.all[a.used-count : a.used : a.used]
		}
	}
	all := make([]T, count+r.size/4+8) // so that the arrays stay few
	r.arrays, r.size = append(r.arrays, array[T]{all, count}), r.size+len(all)
	return all[:count:count]
}

func (r *region[T]) reset() {
	for i := range r.arrays {
		a := &r.arrays[i]
		clear(a.all[:a.used])
		a.used = 0
	}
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
