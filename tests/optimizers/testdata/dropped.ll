; Everything that is dropped in silence, each where its loss would show if anything that depends on it stayed.
; allow: SPV_KHR_no_integer_wrap_decoration
; run: 12 4 0 0 0 0 0 0 -> 12 4 3 15 2 9 1 12
$helper = comdat any
@kept = internal addrspace(1) global i32 9, section ".data.kept"
@twin = internal local_unnamed_addr addrspace(1) global i32 9
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (gptr @kept to ptr)], section "llvm.metadata"

declare void @llvm.prefetch.p1(gptr, i32, i32, i32)
declare void @llvm.sideeffect()
declare void @llvm.assume(i1)
declare i32 @llvm.expect.i32(i32, i32)
declare ptr @llvm.invariant.start.p1(i64, gptr)
declare void @llvm.invariant.end.p1(ptr, i64, gptr)
declare gptr @llvm.launder.invariant.group.p1(gptr)

define linkonce_odr hidden spir_func noundef range(i32 0, 100) i32 @helper(gptr nonnull noundef dereferenceable(4) %at) readonly noinline comdat {
  %x = load i32, gptr %at, !range !0, !tbaa !1
  ret i32 %x
}
define dso_local spir_kernel void @k(gptr %p) {
  %p1 = getelementptr inbounds nuw i32, gptr %p, i64 1
  %p2 = getelementptr i32, gptr %p, i64 2
  %p3 = getelementptr i32, gptr %p, i64 3
  %p4 = getelementptr i32, gptr %p, i64 4
  %p5 = getelementptr i32, gptr %p, i64 5
  %p6 = getelementptr i32, gptr %p, i64 6
  %p7 = getelementptr i32, gptr %p, i64 7
  call void @llvm.prefetch.p1(gptr null, i32 0, i32 3, i32 1)
  %x = load i32, gptr %p
  %y = load i32, gptr %p1
  %positive = icmp samesign ugt i32 %y, 0
  call void @llvm.assume(i1 %positive)
  %quotient = sdiv exact i32 %x, %y
  %unexpected = call i32 @llvm.expect.i32(i32 %quotient, i32 0)
  store i32 %unexpected, gptr %p2
  %sum = or disjoint i32 %x, %quotient
  %byte = trunc nuw nsw i32 %sum to i8
  %word = zext nneg i8 %byte to i32
  store i32 %word, gptr %p3

  ; A function that only reads sees the store between two calls.
  store i32 0, gptr %p4, !tbaa !1
  %before = tail call spir_func i32 @helper(gptr %p4)
  store i32 1, gptr %p4, !tbaa !1
  %after = tail call spir_func i32 @helper(gptr %p4)
  %calls = add nsw i32 %before, %after
  %double = shl nuw i32 %calls, 1
  store i32 %double, gptr %p4

  ; Memory changes once it is no longer invariant, and behind a laundered pointer.
  store i32 1, gptr %p5, !invariant.group !4
  %token = call ptr @llvm.invariant.start.p1(i64 4, gptr %p5)
  call void @llvm.sideeffect()
  call void @llvm.invariant.end.p1(ptr %token, i64 4, gptr %p5)
  %laundered = call gptr @llvm.launder.invariant.group.p1(gptr %p5)
  %nine = load i32, gptr @kept
  store i32 %nine, gptr %laundered, !invariant.group !4
  %again = load i32, gptr %laundered, !invariant.group !4
  store i32 %again, gptr %laundered

  %differ = icmp ne gptr @kept, @twin
  %bit = zext i1 %differ to i32
  store i32 %bit, gptr %p6
  switch i32 %y, label %done [i32 4, label %unlikely], !prof !5
unlikely:
  store i32 %x, gptr %p7
  br label %done
done:
  ret void
}

!0 = !{i32 0, i32 100}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
!4 = !{}
!5 = !{!"branch_weights", i32 1000, i32 0}
