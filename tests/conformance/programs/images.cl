/*!
[config]
name: Images and samplers
need_image_support: true

[test]
name: a sampler argument that interpolates, and a constant one that clamps
kernel_name: sample
arg_out: 0 buffer float4[2] 3 4 5 6  5 6 7 8 tolerance 0.01
arg_in: 1 image float4 1 2 3 4  5 6 7 8 \
        image_type 2d image_width 2 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR

[test]
name: a transpose of signed pixels
kernel_name: transpose
dimensions: 2
global_size: 2 1 0
arg_out: 0 image char4 -1 2 -3 2  5 -6 7 2 \
         image_type 2d image_width 1 image_height 2 image_channel_order RGBA image_channel_data_type SIGNED_INT8
arg_in: 1 image char4 -1 2 -3 4  5 -6 7 -8 \
        image_type 2d image_width 2 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT8

[test]
name: volumes and arrays
kernel_name: layers
arg_out: 0 buffer uint[4] 200 2 40 2
arg_in: 1 image uchar4 100 0 0 0  200 0 0 0 \
        image_type 3d image_width 1 image_height 1 image_depth 2 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in: 2 image uchar4 10 0 0 0  20 0 0 0  30 0 0 0  40 0 0 0 \
        image_type 1d_array image_width 2 image_array_size 2 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
!*/

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler) {
  out[0] = read_imagef(image, sampler, (float2)(0.5f, 0.5f));
  out[1] = read_imagef(image, nearest, (int2)(9, 9));
}

kernel void transpose(write_only image2d_t out, read_only image2d_t in) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  int4 pixel = read_imagei(in, at);
  pixel.w = get_image_width(in);
  write_imagei(out, at.yx, pixel);
}

kernel void layers(global uint *out, read_only image3d_t volume, read_only image1d_array_t rows) {
  out[0] = read_imageui(volume, nearest, (int4)(0, 0, 1, 0)).x;
  out[1] = get_image_depth(volume);
  out[2] = read_imageui(rows, nearest, (int2)(1, 1)).x;
  out[3] = get_image_array_size(rows);
}
