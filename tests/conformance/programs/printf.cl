/*!
[config]
name: printf

[test]
name: scalars and strings, from each work-item
kernel_name: scalars
global_size: 2 0 0
arg_in: 0 float 1.5
expect_printf: #0: -7 ff 1.50 text 5000000000
expect_printf: #1: -7 ff 1.50 text 5000000000

[test]
name: vectors
kernel_name: vectors
arg_in: 0 int4 1 -2 3 4
expect_printf: 1,-2,3,4 0.5,-1.0
!*/

kernel void scalars(float x) { printf("#%d: %d %x %.2f %s %ld\n", (int)get_global_id(0), -7, 255, x, "text", 5000000000); }

kernel void vectors(int4 v) { printf("%v4hld %.1v2hlf\n", v, convert_float2(v.xy) / 2); }
