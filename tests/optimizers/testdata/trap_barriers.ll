; Work-item p[0] traps in round p[1]. Each counts its rounds, and none gets past the barrier that follows the trap.
; group: 4
; run: 9 0 0 0 0 0 -> 9 0 103 103 103 103
; run: 0 0 0 0 0 0 -> 0 0 0 1 1 1
; run: 2 1 0 0 0 0 -> 2 1 2 2 1 2
; run: 3 2 0 0 0 0 -> 3 2 3 3 3 2
; run: 1 3 0 0 0 0 -> 1 3 103 3 103 103
declare void @llvm.trap()
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define internal spir_func void @check(gptr %p, i32 %id, i32 %round) noinline {
  %who = load i32, gptr %p
  %at = getelementptr i32, gptr %p, i64 1
  %when = load i32, gptr %at
  %me = icmp eq i32 %who, %id
  %now = icmp eq i32 %when, %round
  %bad = and i1 %me, %now
  br i1 %bad, label %fail, label %fine
fail:
  call void @llvm.trap()
  unreachable
fine:
  ret void
}
define internal spir_func void @step(gptr %p, gptr %mine, i32 %id, i32 %round) noinline convergent {
  call spir_func void @check(gptr %p, i32 %id, i32 %round)
  %count = add i32 %round, 1
  store i32 %count, gptr %mine
  call spir_func void @_Z7barrierj(i32 2)
  ret void
}
define spir_kernel void @k(gptr %p) convergent {
entry:
  %wide = call spir_func i64 @_Z12get_local_idj(i32 0)
  %id = trunc i64 %wide to i32
  %counts = getelementptr i32, gptr %p, i64 2
  %mine = getelementptr i32, gptr %counts, i64 %wide
  br label %loop
loop:
  %round = phi i32 [0, %entry], [%next, %loop]
  call spir_func void @step(gptr %p, gptr %mine, i32 %id, i32 %round)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  call spir_func void @check(gptr %p, i32 %id, i32 %next)
  %total = add i32 %next, 100
  store i32 %total, gptr %mine
  ret void
}
