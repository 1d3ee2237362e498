target triple = "spir64-unknown-unknown"

define spir_func i32 @twice(i32 %x) {
  %result = add i32 %x, %x
  ret i32 %result
}
