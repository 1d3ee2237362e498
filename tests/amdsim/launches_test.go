package amdsim

import "slices"

type record struct {
	Tag  uint8
	_    [7]byte
	Wide int64
	List [3]int32
	_    [4]byte
}

type holder struct {
	Pointer uint64
	After   int32
	_       [4]byte
}

func line(global, local int) grid { return grid{global: []int{global}, local: []int{local}} }

func each[T any](count int, value func(i int) T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = value(i)
	}
	return list
}

func launches() []launch { return slices.Concat(workItems(), arguments(), memory(), arithmetic()) }

func workItems() []launch {
	box := grid{global: []int{5, 6, 7}, local: []int{2, 3, 2}, offset: []int{1 << 40, 20, 30}}
	return []launch{
		{"global_id", grid{[]int{4}, []int{2}, []int{100}}, nil, []uint32{100, 101, 102, 103}},
		{"local_and_group_id", line(6, 3), nil, []uint32{0, 1, 2, 256, 257, 258}},
		{"partial_group", line(5, 3), nil, []uint32{3, 3, 3, 2, 2}},
		{"enqueued_size", line(5, 3), nil, []uint32{3, 3, 3, 3, 3}},
		{"linear_id", grid{[]int{2, 2}, []int{2, 1}, []int{3, 1}}, []any{[]uint32{0, 10, 100}}, []uint32{30, 40, 300, 400}},
		{"sub_group_count", line(72, 70), nil, append(slices.Repeat([]uint32{2}, 70), 1, 1)},
		{"group_count", line(5, 2), nil, []uint32{3}},
		{"group_count", line(8, 2), nil, []uint32{4}},
		{"global_sizes", box, nil, []uint32{5, 6, 7}},
		{"offsets", box, nil, []uint32{256, 20, 30}},
		{"dimensions", grid{global: []int{1, 1}, local: []int{1, 1}}, nil, []uint32{2}},
	}
}

func arguments() []launch {
	r := record{Tag: 3, Wide: 1 << 40, List: [3]int32{7, 8, 9}}
	return []launch{
		{"scalars", line(1, 1), []any{uint8(200), uint16(60000), int32(-70000), int64(-1 << 40)}, []int32{200, 60000, -70000, -256}},
		{"vectors", line(1, 1), []any{int8(0), [4]int32{1, 2, 3}, [4]int32{4, 5, 6, 7}}, []int32{3, 4, 7}},
		{"record", line(1, 1), []any{int32(1), r, int32(2)}, []int32{3, 256, 9, 2}},
		{"changed_record", line(3, 3), []any{r}, []int32{8, 9, 10}},
		{"constant_argument", line(4, 4), []any{[]int32{1, 2, 3, 4}}, []int32{4, 3, 2, 1}},
	}
}

func memory() []launch {
	return []launch{
		{"constant_table", line(3, 3), []any{[]int32{5, 0, 3}}, []int32{13, 2, 7}},
		{"local_array", line(256, 128), nil, each(256, func(i int) int32 { return int32(i ^ 127) })},
		{"local_arguments", line(4, 4), []any{localBytes(16), localBytes(16)}, []int32{205, 206, 203, 204}},
		{"local_null", line(1, 1), []any{localBytes(4)}, []int32{6, 7}},
		{"pointer_layout", line(2, 2), []any{[]holder{{Pointer: 1<<64 - 1, After: 5}, {After: 6}}}, []int32{5, 6}},
		{"generic_pointers", line(2, 2), []any{[]int32{100, 200, 400}}, []int32{310, 611}},
		{"generic_casts", line(1, 1), nil, []int32{1, 4, 5}},
		{"by_value", line(2, 2), []any{[]int32{10, 20}}, []int32{25, 45}},
		{"vector_access", line(2, 2), []any{[]int32{1, 2, 3, 4, 5, 6, 7, 8}}, []int32{4, 3, 1, 8, 7, 5}},
	}
}

func arithmetic() []launch {
	three := line(3, 3)
	return []launch{
		{"saxpy", three, []any{float32(2), []float32{1, -2.5, 0.25}}, []float32{3, -4, 1.5}},
		{"float_limits", three, []any{[]float32{-1.5, 8, 1}}, []float32{-0.5, 3, 2}},
		{"rounding", three, []any{[]float32{2.75, -1.25, 3.5}}, []float32{5, -2, 7}},
		{"library_call", three, []any{[]float32{3, -1, 10}}, []float32{8, 0.5, 1024}},
		{"doubles", three, []any{[]float64{3, -0.5, 1<<26 + 1}}, []float64{9, 0.25, 1<<52 + 1<<27 + 1}},
		{"wide_sum", three, []any{[]uint64{1, 1<<32 - 1, 1 << 63, 1<<63 + 5}}, []uint64{1 << 32, 1<<63 + 1<<32 - 1, 5}},
		{"integer_limits", three, []any{[]int32{-9, 3, 90}}, []int32{-2, 3, 7}},
		{"high_product", three, []any{[]uint32{1, 6, 1<<32 - 1}}, []uint32{0, 3, 1 << 31}},
		{"halving_sum", three, []any{[]uint32{0, 3, 1<<32 - 1}}, []uint32{1<<31 - 1, 1<<31 + 1, 1<<32 - 1}},
		{"leading_zeros", three, []any{[]uint32{0, 1, 1 << 20}}, []uint32{32, 31, 11}},
		{"bit_choice", three, []any{[]uint32{0, 0xaaaabbbb, 1}}, []uint32{0x12340000, 0x1234bbbb, 0x12340001}},
		{"saturation", three, []any{[]int32{-4, 77, 300}}, []int32{0, 77, 255}},
		{"loop", three, []any{[]uint32{0, 10, 7}}, []uint32{0, 55, 13}},
		{"branches", three, []any{[]int32{3, 1, 2, 44}}, []int32{44, -1, 0}},
	}
}
