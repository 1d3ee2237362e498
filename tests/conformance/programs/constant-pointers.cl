/*!
[config]
kernel_name: follow

[test]
global_size: 3 0 0
arg_in:  1 buffer int[1] 1000
arg_out: 0 buffer int[3] 1001 1006 999
!*/
constant int first[2] = {1, 2}, second[2] = {5, 6};
constant int *constant tables[3] = {first, second + 1, 0};

__attribute__((noinline)) int fetch(constant int *p) { return p ? *p : -1; }

kernel void follow(global int *out, constant int *given) { out[get_global_id(0)] = fetch(tables[get_global_id(0)]) + fetch(given); }
