target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@reduce.partial = internal addrspace(3) global [64 x i32] undef, align 4

; parameter 0 points to i32
; parameter 1 points to i32
define spir_kernel void @reduce(ptr addrspace(1) readonly noalias %in, ptr addrspace(1) %best) #0 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !kernel_arg_name !9 !reqd_work_group_size !10 {
entry:
  %0 = call spir_func i64 @_Z12get_local_idj(i32 0) #1
  %1 = call spir_func i64 @_Z13get_global_idj(i32 0) #1
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %1
  %mine = load i32, ptr addrspace(1) %from, align 4
  %slot = getelementptr inbounds [64 x i32], ptr addrspace(3) @reduce.partial, i64 0, i64 %0
  store i32 %mine, ptr addrspace(3) %slot, align 4
  call spir_func void @_Z7barrierj(i32 1) #2
  %leader = icmp eq i64 %0, 0
  br i1 %leader, label %loop, label %done

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds i32, ptr addrspace(3) @reduce.partial, i64 %i
  %part = load i32, ptr addrspace(3) %at, align 4
  %more = add i32 %sum, %part
  %next = add i64 %i, 1
  %last = icmp eq i64 %next, 64
  br i1 %last, label %publish, label %loop, !llvm.loop !11

publish:
  %2 = call spir_func i32 @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1) %best, i32 %more) #2
  br label %done

done:
  ret void
}

; parameter 0 points to i32
declare spir_func i32 @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1), i32) #2

declare spir_func i64 @_Z12get_local_idj(i32) #1

declare spir_func i64 @_Z13get_global_idj(i32) #1

declare spir_func void @_Z7barrierj(i32) #2

attributes #0 = { nounwind convergent }
attributes #1 = { convergent nounwind readnone willreturn }
attributes #2 = { convergent nounwind }

!opencl.enable.FP_CONTRACT = !{}
!spirv.MemoryModel = !{!0}
!opencl.ocl.version = !{!1}
!opencl.spir.version = !{!2}
!opencl.used.extensions = !{!3}

!0 = !{i32 2, i32 2}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 2}
!3 = !{}
!4 = !{i32 1, i32 1}
!5 = !{!"none", !"none"}
!6 = !{!"int*", !"int*"}
!7 = !{!"int*", !"int*"}
!8 = !{!"restrict", !""}
!9 = !{!"in", !"best"}
!10 = !{i32 64, i32 1, i32 1}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.unroll.disable"}
