; (1e8 + 1) - 1e8 stays 0 behind a fence, also by way of memory or a call, and a signaling NaN becomes quiet.
; run: 0x4cbebc20 0x3f800000 0x7f800001 -> 0 0 4194304
declare float @llvm.arithmetic.fence.f32(float)
declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)

define internal spir_func float @less(float %sum, float %a) {
  %fenced = call float @llvm.arithmetic.fence.f32(float %sum)
  %difference = fsub fast float %fenced, %a
  ret float %difference
}
define spir_kernel void @k(gptr %p) {
  %slot = alloca float
  %second = getelementptr float, gptr %p, i64 1
  %third = getelementptr float, gptr %p, i64 2
  %a = load float, gptr %p
  %b = load float, gptr %second
  %pair = load <2 x float>, gptr %second, align 4
  %sum = fadd fast float %a, %b
  store float %sum, ptr %slot
  %loaded = load float, ptr %slot
  %fenced = call float @llvm.arithmetic.fence.f32(float %loaded)
  %here = fsub fast float %fenced, %a
  store float %here, gptr %p
  %there = call spir_func float @less(float %sum, float %a)
  store float %there, gptr %second
  %canonical = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %pair)
  %bits = bitcast <2 x float> %canonical to <2 x i32>
  %nan = extractelement <2 x i32> %bits, i32 1
  %quiet = and i32 %nan, 4194304
  store i32 %quiet, gptr %third
  ret void
}
