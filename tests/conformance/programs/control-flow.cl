/*!
[config]
name: Branches, loops and calls
global_size: 6 0 0

[test]
name: a loop whose length depends on data
kernel_name: collatz
arg_out: 0 buffer int[6] 0 1 7 8 16 111
arg_in: 1 buffer ulong[6] 1 2 3 6 7 27

[test]
name: a 64-bit switch with shared and falling cases
kernel_name: choose
arg_out: 0 buffer int[6] 11 11 1 5 -1 7
arg_in: 1 buffer long[6] 0 1 2 0x100000000 3 -9

[test]
name: values that swap in a loop
kernel_name: fibonacci
global_size: 1 0 0
arg_out: 0 buffer uint[6] 0 1 1 55 6765 102334155
arg_in: 1 buffer uint[6] 0 1 2 10 20 40

[test]
name: structs to and from a function that is not inlined
kernel_name: calls
arg_out: 0 buffer int[6] 6 9 12 15 18 21
arg_in: 1 buffer int[6] 1 2 3 4 5 6

[test]
name: a kernel that calls a kernel
kernel_name: caller
arg_out: 0 buffer int[6] 7 10 13 16 19 22
arg_in: 1 buffer int[6] 1 2 3 4 5 6
!*/

kernel void collatz(global int *out, global const ulong *in) {
  size_t i = get_global_id(0);
  int steps = 0;
  for (ulong n = in[i]; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
  out[i] = steps;
}

kernel void choose(global int *out, global const long *in) {
  size_t i = get_global_id(0);
  int r = 0;
  switch (in[i]) {
  case 0: case 1: r = 10;
  case 2: r++; break;
  case 0x100000000: r = 5; break;
  case -9: r = 7; break;
  default: r = -1;
  }
  out[i] = r;
}

kernel void fibonacci(global uint *out, global const uint *in) {
  // One work-item does them all: Intel's vectorizer crashes on this loop.
  for (int i = 0; i < 6; i++) {
    uint a = 0, b = 1;
    for (uint n = in[i]; n > 0; n--) { uint next = a + b; a = b; b = next; }
    out[i] = a;
  }
}

typedef struct { char c; long l; int2 v; } triple;

__attribute__((noinline)) triple spread(triple t, int step) {
  t.l = t.c + step;
  t.v.y = t.l + step;
  return t;
}

kernel void calls(global int *out, global const int *in) {
  size_t i = get_global_id(0);
  triple before = {in[i], 0, (int2)0}, after = spread(before, 1);
  out[i] = after.c + after.l + after.v.y + before.l;
}

kernel void caller(global int *out, global const int *in) {
  calls(out, in);
  out[get_global_id(0)]++;
}
