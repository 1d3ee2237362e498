target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir-unknown-unknown"

%node = type <{ ptr addrspace(1), i32 }>
%0 = type { ptr addrspace(1), i32 }
%1 = type { i32, i32 }

@text = internal addrspace(2) constant [2 x i8] c"aa", align 1
@list.4 = internal addrspace(3) global [6 x i32] undef
@outside = external addrspace(1) global %node
@list = addrspace(1) global %node <{ ptr addrspace(1) @outside, i32 6 }>, !spirv.Decorations !0

define spir_func i32 @f(<2 x i32> %0, <3 x i32> %1, i64 %2) #0 {
  %4 = alloca %node, align 1
  %5 = lshr i32 ptrtoint (ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1) to i32), 2
  call void @llvm.lifetime.start.p0(i64 8, ptr %4)
  call void @llvm.memcpy.p0.p1.i32(ptr align 4 %4, ptr addrspace(1) @list, i32 8, i1 true)
  %6 = load i32, ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1), align 1
  %7 = load %node, ptr %4, align 1
  %8 = extractvalue %node %7, 0
  %9 = extractvalue %node %7, 1
  %10 = insertvalue %0 undef, ptr addrspace(1) %8, 0
  %11 = insertvalue %0 %10, i32 %9, 1
  call void @llvm.lifetime.end.p0(i64 8, ptr %4)
  %12 = extractelement <2 x i32> %0, i32 0
  %13 = extractelement <2 x i32> %0, i32 1
  %14 = insertelement <3 x i32> undef, i32 %12, i32 0
  %15 = insertelement <3 x i32> %14, i32 %13, i32 1
  %16 = insertelement <3 x i32> %15, i32 %6, i32 2
  %17 = shufflevector <2 x i32> %0, <2 x i32> undef, <3 x i32> <i32 0, i32 1, i32 undef>
  %18 = shufflevector <3 x i32> %17, <3 x i32> %16, <3 x i32> <i32 5, i32 undef, i32 1>
  %19 = srem i32 %6, %5
  %20 = icmp slt i32 %5, 0
  %21 = icmp sgt i32 %19, 0
  %22 = icmp slt i32 %19, 0
  %23 = select i1 %20, i1 %21, i1 %22
  %24 = add i32 %19, %5
  %25 = select i1 %23, i32 %24, i32 %19
  %26 = frem float 5.000000e-01, 5.000000e-01
  %27 = fcmp olt float 5.000000e-01, 0.000000e+00
  %28 = fcmp ogt float %26, 0.000000e+00
  %29 = fcmp olt float %26, 0.000000e+00
  %30 = select i1 %27, i1 %28, i1 %29
  %31 = fadd float %26, 5.000000e-01
  %32 = select i1 %30, float %31, float %26
  %33 = trunc i64 %2 to i32
  %34 = shl i32 %25, %33
  %35 = add i32 %34, 1
  %36 = icmp ult i32 %35, %34
  %37 = zext i1 %36 to i32
  %38 = insertvalue %1 undef, i32 %35, 0
  %39 = insertvalue %1 %38, i32 %37, 1
  %40 = ptrtoint ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1) to i32
  %41 = ptrtoint ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1) to i32
  %42 = sub i32 %40, %41
  %43 = sdiv i32 %42, 4
  %44 = inttoptr i32 %34 to ptr addrspace(1)
  switch i64 %2, label %45 [
    i64 4294967296, label %49
    i64 2, label %49
  ]

45:
  %46 = phi i32 [ 0, %3 ], [ %47, %45 ]
  %47 = add nsw i32 %46, 1
  %48 = icmp slt i32 %47, 3
  br i1 %48, label %45, label %49, !prof !1, !llvm.loop !2

49:
  %50 = phi i32 [ %34, %3 ], [ %34, %3 ], [ %47, %45 ]
  ret i32 %50
}

declare void @llvm.lifetime.end.p0(i64, ptr)

declare void @llvm.lifetime.start.p0(i64, ptr)

declare void @llvm.memcpy.p0.p1.i32(ptr, ptr addrspace(1), i32, i1)

attributes #0 = { convergent nounwind readonly }

!0 = !{!3}
!1 = !{!"branch_weights", i32 9, i32 1}
!2 = distinct !{!2, !4}
!3 = !{i32 5635, !"a list"}
!4 = !{!"llvm.loop.unroll.count", i32 4}
