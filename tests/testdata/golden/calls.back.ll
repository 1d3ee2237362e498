target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir-unknown-unknown"

%pair = type <{ i8, float }>

@format = internal addrspace(2) constant [4 x i8] c"%f\0A\00", align 1

; parameter 0 points to %pair
declare spir_func void @elsewhere(ptr sret(%pair), i16 signext) #0

; parameter 0 points to %pair
define spir_kernel void @show(ptr byval(%pair) align 1 %given) #1 !kernel_arg_addr_space !5 !kernel_arg_access_qual !6 !kernel_arg_type !7 !kernel_arg_base_type !8 !kernel_arg_type_qual !9 !kernel_arg_name !10 {
  call spir_func void @show.body(ptr byval(%pair) align 1 %given)
  ret void
}

define spir_kernel void @make_and_show(i16 %seed) #1 !kernel_arg_addr_space !11 !kernel_arg_access_qual !12 !kernel_arg_type !13 !kernel_arg_base_type !14 !kernel_arg_type_qual !15 !kernel_arg_name !16 {
  %made = alloca %pair, align 1
  call spir_func void @elsewhere(ptr sret(%pair) %made, i16 signext %seed)
  call spir_func void @show.body(ptr byval(%pair) align 1 %made)
  ret void
}

; parameter 0 points to %pair
define internal spir_func void @show.body(ptr byval(%pair) align 1 %given) #1 {
  %field = getelementptr inbounds %pair, ptr %given, i32 0, i32 1
  %number = load float, ptr %field, align 1
  %wide = fpext float %number to double
  %1 = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, double %wide) #2
  ret void
}

; parameter 0 points to i8
declare spir_func i32 @printf(ptr addrspace(2), ...) #2

attributes #0 = { convergent nounwind nobuiltin }
attributes #1 = { nounwind convergent }
attributes #2 = { convergent nounwind }

!spirv.ExecutionMode = !{!0}
!spirv.MemoryModel = !{!1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!3}
!opencl.used.extensions = !{!4}

!0 = !{ptr @make_and_show, i32 31}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 2}
!3 = !{i32 1, i32 2}
!4 = !{}
!5 = !{i32 0}
!6 = !{!"none"}
!7 = !{!"struct pair"}
!8 = !{!"struct pair"}
!9 = !{!""}
!10 = !{!"given"}
!11 = !{i32 0}
!12 = !{!"none"}
!13 = !{!"short"}
!14 = !{!"short"}
!15 = !{!""}
!16 = !{!"seed"}
