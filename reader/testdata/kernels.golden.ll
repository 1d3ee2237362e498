target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"
; source OpenCL_C 200000

%struct.pair = type { i32, i32 }

; kernel
; mode ContractionOff []
; mode LocalSize [2 1 1]
; argument 0: type "real*", base "", qualifiers "restrict"
; argument 1: type "pair<int,int>", base "", qualifiers ""
; parameter 0 points to float
; parameter 1 points to %struct.pair
define spir_kernel void @scale(ptr addrspace(1) align 16 noalias %data, ptr byval(%struct.pair) %0) #0 {
  %2 = builtin i64 variable GlobalInvocationId(i32 1)
  %3 = getelementptr inbounds float, ptr addrspace(1) %data, i64 %2
  %4 = load volatile float, ptr addrspace(1) %3, align 4
  %5 = fmul nnan nsz float %4, %4
  %6 = builtin float std sqrt(float %5)
  %7 = builtin i32 OpConvertFToS rtp sat(float %6)
  %8 = builtin i32 OpAtomicIAdd elem(i32)(ptr addrspace(1) %3, i32 1, i32 2, i32 %7)
  ret void
}

define internal spir_func void @outer.13() #1 {
  ret void
}

; kernel
; may contract
define spir_kernel void @outer() #0 {
  call spir_func void @outer.13()
  ret void
}

define internal spir_func void @both(i32 %0) #0 {
  %2 = builtin i64 variable GlobalInvocationId(i32 0)
  %3 = builtin i64 variable GlobalInvocationId(i32 1)
  %4 = builtin i64 variable GlobalInvocationId(i32 2)
  %5 = insertelement <3 x i64> undef, i64 %2, i32 0
  %6 = insertelement <3 x i64> %5, i64 %3, i32 1
  %7 = insertelement <3 x i64> %6, i64 %4, i32 2
  %8 = alloca <3 x i64>, align 32
  store <3 x i64> %7, ptr %8, align 32
  call spir_func void @outer.13()
  %9 = builtin i64 variable WorkgroupSize(i32 2)
  %10 = getelementptr <3 x i64>, ptr %8, i32 0, i32 %0
  %11 = load i64, ptr %10, align 8
  ret void
}

; kernel
; may contract
define spir_kernel void @first(i32 %0) #0 {
  call spir_func void @both(i32 %0)
  ret void
}

; kernel
; may contract
define spir_kernel void @second(i32 %0) #0 {
  call spir_func void @both(i32 %0)
  ret void
}

attributes #0 = { convergent nounwind }
attributes #1 = { convergent nounwind noinline }
