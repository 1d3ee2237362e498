typedef struct { char tag; float3 position; } particle;

kernel void move(global particle *particles, particle step, global uint *count, constant short *scale, local int *scratch) {
  particles->tag += step.tag;
  particles->position += step.position * *scale;
  *count -= 1;
}

kernel void shrink(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  write_imagef(out, (int2)0, read_imagef(in, sampler, (float2)0.5f));
}
