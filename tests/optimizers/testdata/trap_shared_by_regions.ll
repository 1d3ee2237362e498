; One block traps for the checks on both sides of a barrier, and of a collective. Work-item p[0] fails check p[1].
; group: 4
; run: 9 0 0 0 0 0 -> 9 0 10 10 10 10
; run: 0 0 0 0 0 0 -> 0 0 0 1 1 1
; run: 3 1 0 0 0 0 -> 3 1 2 2 2 1
; run: 1 2 0 0 0 0 -> 1 2 10 2 10 10
declare void @llvm.trap()
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func i32 @_Z21work_group_reduce_addi(i32) convergent

define spir_kernel void @k(gptr %p) convergent {
entry:
  %wide = call spir_func i64 @_Z12get_local_idj(i32 0)
  %id = trunc i64 %wide to i32
  %counts = getelementptr i32, gptr %p, i64 2
  %mine = getelementptr i32, gptr %counts, i64 %wide
  %who = load i32, gptr %p
  %at = getelementptr i32, gptr %p, i64 1
  %stated = load i32, gptr %at
  %me = icmp eq i32 %who, %id
  %when = select i1 %me, i32 %stated, i32 -1
  %bad0 = icmp eq i32 %when, 0
  br i1 %bad0, label %fail, label %first
first:
  store i32 1, gptr %mine
  call spir_func void @_Z7barrierj(i32 2)
  %value = add i32 %id, 1
  %bad1 = icmp eq i32 %when, 1
  br i1 %bad1, label %fail, label %second
second:
  store i32 2, gptr %mine
  %sum = call spir_func i32 @_Z21work_group_reduce_addi(i32 %value)
  %bad2 = icmp eq i32 %when, 2
  br i1 %bad2, label %fail, label %third
third:
  store i32 %sum, gptr %mine
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
