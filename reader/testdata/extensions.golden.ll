target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%0 = type { i32, i70 }

declare spir_func i32 @g(i8 signext) #0

define linkonce_odr spir_func void @f(ptr addrspace(1) %0, i8 %1, <2 x ptr addrspace(1)> %2, <2 x i1> %3, bfloat %4, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %5, <2 x i32> %6) #1 !key !0 {
  %8 = alloca target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0), align 8
  %9 = builtin target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0) OpCompositeConstruct(i32 3)
  %10 = builtin target("spirv.Sampler") OpConstantSampler(i32 2, i32 0, i32 0)
  %11 = getelementptr inbounds %0, ptr addrspace(1) %0, i32 3
  store %0 { i32 3, i70 -590295810358705651711 }, ptr addrspace(1) %11, align 8, !alias.scope !1
  %12 = builtin i32 OpAtomicLoad elem(i32)(ptr addrspace(1) %0, i32 3, i32 0)
  %13 = call spir_func i32 @g(i8 signext %1)
  %14 = call spir_func i32 @g(i32 %13)
  %15 = call spir_func i32 @g(i8 %1)
  %16 = call i32 asm sideeffect "mov $0, $1", "=r,r"(i32 %15)
  %17 = call i32 @llvm.expect.i32(i32 %16, i32 3)
  %18 = icmp eq i32 %17, 3
  call void @llvm.assume(i1 %18)
  %19 = call ptr @llvm.stacksave()
  %20 = alloca i32, i32 %17, align 4
  call void @llvm.stackrestore(ptr %19)
  %21 = call <2 x i32> @llvm.masked.gather.v2i32.v2p1(<2 x ptr addrspace(1)> %2, i32 4, <2 x i1> %3, <2 x i32> zeroinitializer)
  call void @llvm.masked.scatter.v2i32.v2p1(<2 x i32> %21, <2 x ptr addrspace(1)> %2, i32 4, <2 x i1> %3)
  %22 = fpext bfloat %4 to float
  %23 = fptrunc float %22 to half
  %24 = builtin i8 OpFConvert sat(half %23)
  %25 = builtin float OpFConvert(i8 %24)
  %26 = builtin i8 OpFConvert(float %25)
  %27 = builtin i32 OpConvertFToS(i8 %26)
  %28 = builtin half std fma(half %23, half %23, half %23)
  %29 = builtin target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0) OpIAdd(target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0) %9, target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0) %9)
  %30 = builtin i32 OpCooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0) undef)
  %31 = builtin ptr OpAccessChain elem(target("spirv.CooperativeMatrixKHR", i32, 3, 3, 3, 0))(ptr %8, i32 0)
  %32 = builtin target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) OpSampledImage(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %5, target("spirv.Sampler") %10)
  %33 = builtin <4 x float> OpImageSampleExplicitLod(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) %32, <2 x i32> %6, i32 2, float 0.000000e+00)
  br label %34

34:
  br label %34, !llvm.loop !2
}

declare void @llvm.assume(i1)

declare i32 @llvm.expect.i32(i32, i32)

declare <2 x i32> @llvm.masked.gather.v2i32.v2p1(<2 x ptr addrspace(1)>, i32, <2 x i1>, <2 x i32>)

declare void @llvm.masked.scatter.v2i32.v2p1(<2 x i32>, <2 x ptr addrspace(1)>, i32, <2 x i1>)

declare void @llvm.stackrestore(ptr)

declare ptr @llvm.stacksave()

attributes #0 = { convergent nounwind }
attributes #1 = { convergent nounwind noinline optnone cold "key"="cold" }

!0 = !{!"cold", i32 3}
!1 = !{!3}
!2 = distinct !{!2, !4}
!3 = distinct !{!3, !5}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = distinct !{!5}
