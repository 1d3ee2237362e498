; Images, a constant sampler, math, a relational and a saturating conversion, with LLVM 14's typed pointers.
target triple = "spir64-unknown-unknown"

%opencl.image2d_ro_t = type opaque
%opencl.sampler_t = type opaque

declare spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(%opencl.image2d_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <2 x i32>)
declare spir_func <4 x float> @_Z4fmaxDv4_ff(<4 x float>, float)
declare spir_func <4 x i32> @_Z5isnanDv4_f(<4 x float>)
declare spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float>)

define spir_kernel void @texel(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at, <4 x i8> addrspace(1)* %bytes, <4 x i32> addrspace(1)* %bad) {
  %nearest = call spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32 18)
  %colour = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(%opencl.image2d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %nearest, <2 x i32> %at)
  %lifted = call spir_func <4 x float> @_Z4fmaxDv4_ff(<4 x float> %colour, float 5.0e-01)
  %packed = call spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> %lifted)
  store <4 x i8> %packed, <4 x i8> addrspace(1)* %bytes, align 4
  %nans = call spir_func <4 x i32> @_Z5isnanDv4_f(<4 x float> %colour)
  store <4 x i32> %nans, <4 x i32> addrspace(1)* %bad, align 16
  ret void
}
