package ptx_test

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/translator"
)

// A group of 7 by 11 has two full warps and one of 13.
func TestCollectives(t *testing.T) {
	input := compile(t, `kernel void k(global long *out) {
		long x = get_local_linear_id() + 1;
		out += (x - 1) * 12;
		*out++ = work_group_reduce_add(x << 33) >> 33;
		*out++ = work_group_scan_inclusive_add((float)x);
		*out++ = work_group_scan_exclusive_min((int)-x);
		*out++ = work_group_broadcast(x, 6, 10);
		*out++ = work_group_all(x > 0) + 2 * work_group_any(x == 77) + 4 * work_group_all(x < 77);
		*out++ = sub_group_reduce_max((int)x);
		*out++ = sub_group_scan_exclusive_add((double)1);
		*out++ = get_sub_group_size() + 100 * get_sub_group_id() + 1000 * get_num_sub_groups();
		*out++ = sub_group_broadcast((uchar)x, 2);
		if (x % 2) {
			*out++ = sub_group_non_uniform_scan_inclusive_add((short)1);
			*out++ = sub_group_ballot(x < 68).x;
			*out++ = sub_group_non_uniform_reduce_add(1);
		}
	}`)
	for _, options := range []translator.PTXOptions{openCL, oldest} {
		text, out := lower(t, input, options), make([]int64, 77*12)
		load(t, text).run("k", []int{7, 11}, buffer(out))
		for i := range int64(77) {
			warp, lane := i/32, i%32
			size := min(32, 77-32*warp)
			want := []int64{77 * 78 / 2, (i + 1) * (i + 2) / 2, -i, 77, 3, 32*warp + size, lane, size + 100*warp + 3000, 32*warp + 3, 0, 0, 0}
			if i == 0 {
				want[2] = 1<<31 - 1
			}
			if i%2 == 0 {
				want[9], want[10], want[11] = lane/2+1, [...]int64{0x55555555, 0x55555555, 5}[warp], (size+1)/2
			}
			expect(t, options.Target, out[12*i:][:12], want...)
		}
		assemble(t, text)
	}
}

const atomics = `kernel void k(global atomic_int *word, global atomic_double *real, global atomic_half *narrow, local atomic_long *wide) {
	int id = get_local_id(0);
	if (id == 0) atomic_store_explicit(wide, 0, memory_order_release, memory_scope_work_group);
	work_group_barrier(CLK_LOCAL_MEM_FENCE);
	atomic_fetch_sub_explicit(wide, 1L << 40, memory_order_relaxed, memory_scope_work_group);
	atomic_fetch_add_explicit(word, 2, memory_order_seq_cst, memory_scope_all_svm_devices);
	atomic_fetch_max_explicit(word + 1, id, memory_order_acquire, memory_scope_device);
	atomic_fetch_add_explicit(real, 0.5, memory_order_relaxed, memory_scope_device);
	atomic_fetch_min_explicit(real + 1, -id, memory_order_relaxed, memory_scope_device);
	atomic_fetch_add_explicit(narrow + id % 2, (half)(1 + id % 2), memory_order_relaxed, memory_scope_device);
	work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
	if (id == 0) atomic_exchange(word + 2, atomic_load_explicit(wide, memory_order_acquire, memory_scope_work_group) >> 40);
}`

func TestAtomics(t *testing.T) {
	input := compile(t, atomics)
	for options, wanted := range map[translator.PTXOptions][]string{
		cuda: {"st.release.cta.shared.b64", "atom.relaxed.cta.shared.add.u64", "fence.sc.sys;", "atom.acq_rel.sys.global.add.u32",
			"atom.acquire.gpu.global.max.s32", "atom.relaxed.gpu.global.add.f64", "fence.acq_rel.gpu;", "ld.acquire.cta.shared.b64"},
		oldest: {"st.volatile.shared.b64", "membar.sys;", "atom.global.add.u32", "membar.gl;", "atom.global.cas.b64", "!global.add.f64", "!fence"},
	} {
		text, word, real, narrow := lower(t, input, options), make([]int32, 3), make([]float64, 2), make([]uint16, 2)
		load(t, text).run("k", []int{64}, buffer(word), buffer(real), buffer(narrow), local(8))
		expect(t, "words", word, 128, 63, -64)
		expect(t, "doubles", real, 32, -63)
		expect(t, "halves", narrow, 0x5000, 0x5400)
		mentions(t, string(text), wanted...)
		assemble(t, text)
	}
}

func TestOldAtomicsHoldAcrossTheDevice(t *testing.T) {
	text := lower(t, compile(t, "kernel void k(global int *p) { atomic_inc(p); }", "-cl-std=CL1.2"), cuda)
	mentions(t, string(text), ".gpu.global.add.u32")
}

func TestAsyncCopies(t *testing.T) {
	text := lower(t, compile(t, `kernel void k(global int3 *in, global int3 *out) {
		local int3 tile[5];
		event_t e = async_work_group_strided_copy(tile, in, 5, 2, 0);
		wait_group_events(1, &e);
		e = async_work_group_copy(out, tile, 5, 0);
		wait_group_events(1, &e);
	}`), openCL)
	in, out := make([]int32, 40), make([]int32, 20)
	for i := range in {
		in[i] = int32(i)
	}
	load(t, text).run("k", []int{3}, buffer(in), buffer(out))
	expect(t, "copied", out, 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27, 32, 33, 34, 35)
}
