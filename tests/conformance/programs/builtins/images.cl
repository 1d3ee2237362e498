/*!
[config]
name: Image queries, and unsigned texels
need_image_support: true

[test]
name: sizes and formats
kernel_name: queries
arg_out: 0 buffer int4[3] 3 2 0x10B5 0x10DA  2 1 3 0  2 1 2 0x10D7
arg_in: 1 image uchar4 repeat 0 \
        image_type 2d image_width 3 image_height 2 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in: 2 image uchar4 repeat 0 \
        image_type 3d image_width 2 image_height 1 image_depth 3 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in: 3 image char4 repeat 0 \
        image_type 2d_array image_width 2 image_height 1 image_array_size 2 image_channel_order RGBA image_channel_data_type SIGNED_INT8

[test]
name: an unsigned texel keeps its highest bit, and saturates when written
kernel_name: unsigned_texels
arg_out: 0 image uchar4 255 200 2 0 image_type 1d image_width 1 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in: 1 image uchar4 200 100 1 0 image_type 1d image_width 1 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8

[test]
name: each addressing mode of a constant sampler
kernel_name: addressing
arg_out: 0 buffer float[4] 0 4 2 3
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
!*/

kernel void queries(global int4 *out, read_only image2d_t plane, read_only image3d_t volume, read_only image2d_array_t layers) {
  out[0] = (int4)(get_image_dim(plane), get_image_channel_order(plane), get_image_channel_data_type(plane));
  out[1] = get_image_dim(volume);
  out[2] = (int4)(get_image_dim(layers), (int)get_image_array_size(layers), get_image_channel_data_type(layers));
}

kernel void unsigned_texels(write_only image1d_t out, read_only image1d_t in) { write_imageui(out, 0, read_imageui(in, 0) * 2); }

#define READ(mode) read_imagef(image, mode, (float2)(1.375f, 0.5f)).x

kernel void addressing(global float *out, read_only image2d_t image) {
  const sampler_t border = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
  const sampler_t edge = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP_TO_EDGE;
  const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_ADDRESS_REPEAT;
  const sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_ADDRESS_MIRRORED_REPEAT;
  vstore4((float4)(READ(border), READ(edge), READ(repeat), READ(mirror)), 0, out);
}
