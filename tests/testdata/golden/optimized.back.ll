target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

; parameter 0 points to i32
define spir_kernel void @mix(ptr addrspace(1) %out, i32 %x, i32 %y) #0 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !kernel_arg_name !9 {
entry:
  %0 = trunc i32 %x to i8
  %1 = and i8 %0, 7
  switch i8 %1, label %turn [
    i8 1, label %join
    i8 6, label %join
  ]

join:
  %word = phi i32 [ %y, %entry ], [ %y, %entry ], [ %3, %turn ]
  %2 = call spir_func i32 @_Z3minjj(i32 %word, i32 1000) #1
  store i32 %2, ptr addrspace(1) %out, align 4
  ret void

turn:
  %3 = call spir_func i32 @_Z6rotateii(i32 %y, i32 7) #1
  br label %join
}

declare spir_func i32 @_Z3minjj(i32, i32) #1

declare spir_func i32 @_Z6rotateii(i32, i32) #1

attributes #0 = { nounwind convergent }
attributes #1 = { convergent nounwind readnone willreturn }

!opencl.enable.FP_CONTRACT = !{}
!spirv.MemoryModel = !{!0}
!opencl.ocl.version = !{!1}
!opencl.spir.version = !{!2}
!opencl.used.extensions = !{!3}

!0 = !{i32 2, i32 2}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 2}
!3 = !{}
!4 = !{i32 1, i32 0, i32 0}
!5 = !{!"none", !"none", !"none"}
!6 = !{!"int*", !"int", !"int"}
!7 = !{!"int*", !"int", !"int"}
!8 = !{!"", !"", !""}
!9 = !{!"out", !"x", !"y"}
