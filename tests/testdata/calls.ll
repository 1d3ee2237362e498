; Structs by value, a kernel that is also called, linkage, printf and 32-bit pointers.
target triple = "spir-unknown-unknown"

%pair = type <{ i8, float }>

@format = private addrspace(2) constant [4 x i8] c"%f\0A\00", align 1

declare spir_func i32 @printf(ptr addrspace(2), ...)
declare spir_func void @elsewhere(ptr sret(%pair), i16 signext)

define spir_kernel void @show(ptr byval(%pair) align 1 %given) {
  %field = getelementptr inbounds i8, ptr %given, i32 1
  %number = load float, ptr %field, align 1
  %wide = fpext float %number to double
  %count = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, double %wide)
  ret void
}

define spir_kernel void @make_and_show(i16 %seed) {
  %made = alloca %pair, align 1
  call spir_func void @elsewhere(ptr sret(%pair) %made, i16 signext %seed)
  call spir_kernel void @show(ptr byval(%pair) align 1 %made)
  ret void
}
