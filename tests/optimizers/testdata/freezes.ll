; Each result is a frozen poison that is masked with a zero which the optimizer sees only later, plus 5.
; allow: SPV_KHR_no_integer_wrap_decoration
; run: 3 0 0 0 0 0 0 0 -> 3 5 5 5 5 5 5 5
define internal spir_func void @put(gptr %p, i32 %i, i32 %frozen, i32 %zero) {
  %none = and i32 %frozen, %zero
  %five = add i32 %none, 5
  %at = getelementptr i32, gptr %p, i32 %i
  store i32 %five, gptr %at
  ret void
}
define internal spir_func i32 @thaw(i32 %x) {
  %frozen = freeze i32 %x
  ret i32 %frozen
}
define spir_func void @all(gptr %p, i32 %x, i32 %forty, i32 %most, float %huge) alwaysinline {
  %slot = alloca i32
  %small = icmp ult i32 %forty, 32
  %zero = sext i1 %small to i32
  %shifted = shl i32 %x, %forty
  %a = freeze i32 %shifted
  call spir_func void @put(gptr %p, i32 1, i32 %a, i32 %zero)
  %wrapped = add nsw i32 %most, %forty
  %b = call spir_func i32 @thaw(i32 %wrapped)
  call spir_func void @put(gptr %p, i32 2, i32 %b, i32 %zero)
  store i32 %shifted, ptr %slot
  %loaded = load i32, ptr %slot
  %c = freeze i32 %loaded
  call spir_func void @put(gptr %p, i32 3, i32 %c, i32 %zero)
  %fourth = getelementptr i32, gptr %p, i32 4
  store i32 %shifted, gptr %fourth
  %forwarded = load i32, gptr %fourth
  %d = freeze i32 %forwarded
  call spir_func void @put(gptr %p, i32 4, i32 %d, i32 %zero)
  %converted = fptosi float %huge to i32
  %e = freeze i32 %converted
  call spir_func void @put(gptr %p, i32 5, i32 %e, i32 %zero)
  %lane = extractelement <2 x i32> <i32 1, i32 2>, i32 %forty
  %odd = zext i32 %lane to i33
  %test = icmp eq i32 %lane, 0
  %half = insertvalue { i33, i1 } poison, i33 %odd, 0
  %pair = insertvalue { i33, i1 } %half, i1 %test, 1
  %f = freeze { i33, i1 } %pair
  %number = extractvalue { i33, i1 } %f, 0
  %low = trunc i33 %number to i32
  call spir_func void @put(gptr %p, i32 6, i32 %low, i32 %zero)
  %bit = extractvalue { i33, i1 } %f, 1
  %word = zext i1 %bit to i32
  call spir_func void @put(gptr %p, i32 7, i32 %word, i32 %zero)
  ret void
}
define spir_kernel void @k(gptr %p) {
  %x = load i32, gptr %p
  call spir_func void @all(gptr %p, i32 %x, i32 40, i32 2147483647, float 1.0e10)
  ret void
}
