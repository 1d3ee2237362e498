// One of most things that clang makes of OpenCL C.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SCALE 3

typedef struct node { global struct node *next; int key; float3 weight; } node;
typedef union { uint word; uchar bytes[4]; } pun;
enum mode { BACK = -1, STILL, FAR = 1 << 30 };

constant short table[2][3] = {{1, -2, 3}, {0, 0, 0}};
constant double4 weights = (double4)(0.1, -0.0, 1e300, 2);
global int counters[8] = {1};
global int *global third = &counters[2];
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;

__attribute__((noinline)) node heavier(node n, enum mode mode) {
  n.weight *= (float)mode;
  return n;
}

static inline uint swap(uint x) {
  pun p = {x};
  uchar first = p.bytes[x & 3];
  p.bytes[0] = p.bytes[3];
  p.bytes[3] = first;
  return p.word;
}

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void walk(global node *list, global volatile int *restrict out, int n) {
  local int tile[16];
  int sum = 0;
#pragma unroll 2
  for (global node *at = list; at; at = at->next) {
    switch (at->key) {
    case 1: case 2: sum += table[0][n]; break;
    case -7: goto done;
    default: sum ^= swap(at->key) / SCALE;
    }
  }
done:
  tile[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  list[3] = heavier(*list, n > 0 ? FAR : BACK);
  *out = tile[3] + *third + __sync_fetch_and_add(&counters[1], 2) + __sync_val_compare_and_swap(&counters[2], n, 1);
  printf("%d %s\n", sum, "left");
}

kernel void shade(read_only image2d_t in, global float4 *out, global half *h, global long2 *wide) {
  float4 texel = read_imagef(in, nearest, (int2)(get_global_id(0), 1));
  out[1] = -texel.wzyx * 2.0f + (float4)(texel.xy, 1, (float)weights[wide->x]);
  h[0] = h[1] < h[2] ? (half)texel.x : 0.5h;
  wide[1] = (wide[0] >> 3) - (long2)(LONG_MIN, 5);
  __asm__ volatile("nop");
}
