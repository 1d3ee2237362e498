; The scope holds within one call of @next, so each round sees what the last one stored.
; allow: SPV_INTEL_memory_access_aliasing
; run: 1 500 0 -> 1 500 500
@counts = addrspace(1) global [512 x i32] zeroinitializer
declare void @llvm.experimental.noalias.scope.decl(metadata)

define internal spir_func void @next(gptr %to, gptr %from) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %old = load i32, gptr %from, !noalias !0
  %new = add i32 %old, 1
  store i32 %new, gptr %to, !alias.scope !0
  ret void
}
define spir_kernel void @k(gptr %p) {
entry:
  %settings = load <2 x i32>, gptr %p, align 4
  %wide = zext <2 x i32> %settings to <2 x i64>
  %distance = extractelement <2 x i64> %wide, i32 0
  %rounds = extractelement <2 x i64> %wide, i32 1
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%more, %loop]
  %from = getelementptr inbounds i32, gptr @counts, i64 %i
  %to = getelementptr inbounds i32, gptr %from, i64 %distance
  call spir_func void @next(gptr %to, gptr %from)
  %more = add nsw i64 %i, 1
  %again = icmp slt i64 %more, %rounds
  br i1 %again, label %loop, label %done
done:
  %end = getelementptr i32, gptr @counts, i64 %rounds
  %last = load volatile i32, gptr %end
  %result = getelementptr i32, gptr %p, i64 2
  store i32 %last, gptr %result
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
