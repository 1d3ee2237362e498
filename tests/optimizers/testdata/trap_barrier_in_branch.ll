; A loop that may not run, with a barrier in its odd rounds only. Work-item p[0] traps in round p[1] of p[2].
; group: 4
; run: 9 0 4 0 0 0 0 -> 9 0 4 104 104 104 104
; run: 9 0 0 0 0 0 0 -> 9 0 0 100 100 100 100
; run: 0 0 4 0 0 0 0 -> 0 0 4 0 2 2 2
; run: 2 3 4 0 0 0 0 -> 2 3 4 4 4 3 4
declare void @llvm.trap()
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define spir_kernel void @k(gptr %p) convergent {
entry:
  %wide = call spir_func i64 @_Z12get_local_idj(i32 0)
  %id = trunc i64 %wide to i32
  %counts = getelementptr i32, gptr %p, i64 3
  %mine = getelementptr i32, gptr %counts, i64 %wide
  %settings = load <3 x i32>, gptr %p, align 4
  %who = extractelement <3 x i32> %settings, i32 0
  %stated = extractelement <3 x i32> %settings, i32 1
  %rounds = extractelement <3 x i32> %settings, i32 2
  %me = icmp eq i32 %who, %id
  %when = select i1 %me, i32 %stated, i32 -1
  %none = icmp eq i32 %rounds, 0
  br i1 %none, label %done, label %loop
loop:
  %round = phi i32 [0, %entry], [%next, %latch]
  %next = add i32 %round, 1
  %bad = icmp eq i32 %when, %round
  br i1 %bad, label %fail, label %work
work:
  store i32 %next, gptr %mine
  %odd = trunc i32 %round to i1
  br i1 %odd, label %wait, label %latch
wait:
  call spir_func void @_Z7barrierj(i32 2)
  br label %latch
latch:
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  %ran = phi i32 [0, %entry], [%next, %latch]
  call spir_func void @_Z7barrierj(i32 2)
  %total = add i32 %ran, 100
  store i32 %total, gptr %mine
  ret void
fail:
  call void @llvm.trap()
  unreachable
}
