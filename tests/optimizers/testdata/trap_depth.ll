; A trap three calls down, under a function that is exported and promises to read nothing, stops what follows.
; run: 1 0 0 0 -> 1 1 0 7
; run: 9 0 0 0 -> 9 1 0 0
; run: 5 0 0 0 -> 5 1 5 0
declare void @llvm.trap()
declare void @llvm.ubsantrap(i8)

define internal spir_func void @die() noreturn noinline cold {
  call void @llvm.ubsantrap(i8 1)
  unreachable
}
define spir_func noundef i128 @checked(i32 %n) noinline readnone {
  %bad = icmp ugt i32 %n, 8
  br i1 %bad, label %fail, label %fine
fail:
  call spir_func void @die() noreturn
  unreachable
fine:
  %wide = zext i32 %n to i128
  ret i128 %wide
}
define spir_kernel void @inner(gptr %p, i32 %n) {
  %wide = call spir_func i128 @checked(i32 %n) readnone
  %five = icmp eq i128 %wide, 5
  br i1 %five, label %fail, label %fine
fail:
  %note = getelementptr i32, gptr %p, i64 2
  store i32 5, gptr %note
  call void @llvm.trap()
  unreachable
fine:
  ret void
}
define spir_kernel void @k(gptr %p) {
  %n = load i32, gptr %p
  %before = getelementptr i32, gptr %p, i64 1
  store i32 1, gptr %before
  call spir_kernel void @inner(gptr %p, i32 %n)
  %after = getelementptr i32, gptr %p, i64 3
  store i32 7, gptr %after
  ret void
}
