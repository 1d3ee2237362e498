/*!
[config]
name: Address spaces

[test]
name: a reduction through a local array
kernel_name: reduce
global_size: 8 0 0
local_size: 4 0 0
arg_out: 0 buffer int[2] 10 260
arg_in: 1 buffer int[8] 1 2 3 4 50 60 70 80

[test]
name: constant tables and a private array
kernel_name: tables
global_size: 3 0 0
arg_out: 0 buffer int[3] 1102 2213 3126
arg_in: 1 buffer int[3] 0 1 2

[test]
name: one buffer through pointers of several types
kernel_name: pun
arg_in: 0 buffer uint[4] 0x11223344 0x3f800000 0 0
arg_out: 0 buffer uint[4] 0x11223344 0x40000000 0x11000044 0x33440000

[test]
name: vload and vstore at odd offsets
kernel_name: shift
arg_in: 0 buffer short[8] 1 2 3 4 5 6 7 8
arg_out: 0 buffer short[8] 1 2 3 4 40 30 20 8

[test]
name: an asynchronous copy in and out
kernel_name: copy
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer float[4] 2 6 10 14
arg_in: 1 buffer float[8] 1 2 3 4 5 6 7 8
!*/

kernel void reduce(global int *out, global const int *in) {
  local int partial[4];
  size_t i = get_local_id(0);
  partial[i] = in[get_global_id(0)];
  for (size_t step = 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) partial[i] += partial[i + step];
  }
  if (i == 0) out[get_group_id(0)] = partial[0];
}

constant struct entry { char small; int large; } entries[] = {{2, 1000}, {3, 2000}, {6, 3000}};
constant char letters[] = "d\xc8";

kernel void tables(global int *out, global const int *in) {
  int i = in[get_global_id(0)], tens[8] = {0};
  for (int k = 0; k <= i; k++) tens[k] = 10 * k;
  out[get_global_id(0)] = entries[i].small + entries[i].large + (uchar)letters[i & 1] + tens[i] + tens[7 - i];
}

kernel void pun(global uint *words) {
  global uchar *bytes = (global uchar *)words;
  ((global float *)words)[1] *= 2;
  bytes[8] = bytes[0];
  bytes[11] = bytes[3];
  ((global ushort *)words)[7] = (ushort)(bytes[1] << 8 | bytes[0]);
}

kernel void shift(global short *data) { vstore3(vload3(0, data + 1).zyx * (short)10, 1, data + 1); }

kernel void copy(global float *out, global const float *in) {
  local float tile[4];
  event_t event = async_work_group_strided_copy(tile, in, 4, 2, 0);
  wait_group_events(1, &event);
  tile[get_local_id(0)] *= 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(out, tile, 4, 0);
  wait_group_events(1, &event);
}
