; The scope holds within one call of @next, so each round sees what the last one stored.
; allow: SPV_INTEL_memory_access_aliasing
; run: 1 20 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 -> 1 20 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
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
  %distance = load i32, gptr %p
  %second = getelementptr i32, gptr %p, i64 1
  %rounds = load i32, gptr %second
  %data = getelementptr i32, gptr %p, i64 2
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%more, %loop]
  %from = getelementptr inbounds i32, gptr %data, i32 %i
  %to = getelementptr inbounds i32, gptr %from, i32 %distance
  call spir_func void @next(gptr %to, gptr %from)
  %more = add nsw i32 %i, 1
  %again = icmp slt i32 %more, %rounds
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
