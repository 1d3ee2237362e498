; Work-item queries, local memory, a barrier, a loop with a hint, an atomic and kernel attributes.
target triple = "spir64-unknown-unknown"

@reduce.partial = internal addrspace(3) global [64 x i32] undef, align 4

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func void @_Z7barrierj(i32)
declare spir_func i32 @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1), i32)

define spir_kernel void @reduce(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %best) !reqd_work_group_size !0 {
entry:
  %lane = call spir_func i64 @_Z12get_local_idj(i32 0)
  %item = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %item
  %mine = load i32, ptr addrspace(1) %from, align 4
  %slot = getelementptr inbounds [64 x i32], ptr addrspace(3) @reduce.partial, i64 0, i64 %lane
  store i32 %mine, ptr addrspace(3) %slot, align 4
  call spir_func void @_Z7barrierj(i32 1)
  %leader = icmp eq i64 %lane, 0
  br i1 %leader, label %loop, label %done

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds i32, ptr addrspace(3) @reduce.partial, i64 %i
  %part = load i32, ptr addrspace(3) %at, align 4
  %more = add i32 %sum, %part
  %next = add nuw i64 %i, 1
  %last = icmp eq i64 %next, 64
  br i1 %last, label %publish, label %loop, !llvm.loop !1

publish:
  %old = call spir_func i32 @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1) %best, i32 %more)
  br label %done

done:
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.disable"}
