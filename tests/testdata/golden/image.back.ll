target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; parameter 2 points to <4 x i8>
; parameter 3 points to <4 x i32>
define spir_kernel void @texel(ptr addrspace(1) %image, <2 x i32> %at, ptr addrspace(1) %bytes, ptr addrspace(1) %bad) #0 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !kernel_arg_name !9 {
  %1 = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18) #1
  %2 = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %image, ptr addrspace(2) %1, <2 x i32> %at) #2
  %3 = call spir_func <4 x float> @_Z4fmaxDv4_fS_(<4 x float> %2, <4 x float> <float 5.000000e-01, float 5.000000e-01, float 5.000000e-01, float 5.000000e-01>) #3
  %4 = call spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> %3) #3
  store <4 x i8> %4, ptr addrspace(1) %bytes, align 4
  %5 = call spir_func <4 x i32> @_Z5isnanDv4_f(<4 x float> %2) #3
  %6 = icmp ne <4 x i32> %5, zeroinitializer
  %7 = select <4 x i1> %6, <4 x i32> <i32 -1, i32 -1, i32 -1, i32 -1>, <4 x i32> zeroinitializer
  store <4 x i32> %7, ptr addrspace(1) %bad, align 16
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>) #2

declare spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float>) #3

declare spir_func <4 x float> @_Z4fmaxDv4_fS_(<4 x float>, <4 x float>) #3

declare spir_func <4 x i32> @_Z5isnanDv4_f(<4 x float>) #3

declare spir_func ptr addrspace(2) @__translate_sampler_initializer(i32) #1

attributes #0 = { nounwind convergent }
attributes #1 = { convergent nounwind }
attributes #2 = { convergent nounwind readonly willreturn }
attributes #3 = { convergent nounwind readnone willreturn }

!opencl.enable.FP_CONTRACT = !{}
!spirv.MemoryModel = !{!0}
!opencl.ocl.version = !{!1}
!opencl.spir.version = !{!2}
!opencl.used.extensions = !{!3}

!0 = !{i32 2, i32 2}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 2}
!3 = !{}
!4 = !{i32 1, i32 0, i32 1, i32 1}
!5 = !{!"read_only", !"none", !"none", !"none"}
!6 = !{!"image2d_t", !"int2", !"char4*", !"int4*"}
!7 = !{!"image2d_t", !"int2", !"char4*", !"int4*"}
!8 = !{!"", !"", !"", !""}
!9 = !{!"image", !"at", !"bytes", !"bad"}
