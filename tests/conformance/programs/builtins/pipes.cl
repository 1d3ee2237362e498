/*!
[config]
name: Reservations in pipes
clc_version_min: 20
require_device_extensions: __opencl_c_pipes

[test]
name: a work-group writes in reverse
kernel_name: produce
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 pipe int[8] numbers
arg_out: 1 buffer int[4] 0 0 0 0

[test]
name: a work-item reserves them all, and then cannot reserve more
kernel_name: consume
arg_in: 0 pipe int[8] numbers
arg_out: 1 buffer int[7] 13 12 11 10 4 1 0
!*/

kernel void produce(write_only pipe int out, global int *status) {
  int id = get_local_id(0), value = 10 + id;
  reserve_id_t room = work_group_reserve_write_pipe(out, 4);
  status[id] = write_pipe(out, room, 3 - id, &value);
  work_group_commit_write_pipe(out, room);
}

kernel void consume(read_only pipe int in, global int *out) {
  out[4] = get_pipe_num_packets(in);
  out[5] = get_pipe_max_packets(in) >= 8;
  reserve_id_t packets = reserve_read_pipe(in, 4);
  for (int i = 0; i < 4; i++) read_pipe(in, packets, i, out + i);
  commit_read_pipe(in, packets);
  out[6] = is_valid_reserve_id(reserve_read_pipe(in, 1));
}
