/*!
[config]
name: Pipes
clc_version_min: 20
require_device_extensions: __opencl_c_pipes

[test]
name: three packets go in
kernel_name: produce
arg_in: 0 pipe int[8] numbers
arg_in: 1 buffer int[3] 5 6 7
arg_out: 1 buffer int[3] 0 0 0

[test]
name: they come out in order, and then the pipe is empty
kernel_name: consume
arg_in: 0 pipe int[8] numbers
arg_out: 1 buffer int[5] 3 5 6 7 -1
!*/

kernel void produce(write_only pipe int out, global int *data) {
  for (int i = 0; i < 3; i++) data[i] = write_pipe(out, &data[i]);
}

kernel void consume(read_only pipe int in, global int *data) {
  data[0] = get_pipe_num_packets(in);
  for (int i = 1; i < 5; i++)
    if (read_pipe(in, &data[i]) != 0) data[i] = -1;
}
