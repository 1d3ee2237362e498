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
  %19 = builtin i32 OpSMod(i32 %6, i32 %5)
  %20 = builtin float OpFMod(float 5.000000e-01, float 5.000000e-01)
  %21 = trunc i64 %2 to i32
  %22 = shl i32 %19, %21
  %23 = builtin %1 OpIAddCarry(i32 %22, i32 1)
  %24 = ptrtoint ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1) to i32
  %25 = ptrtoint ptr addrspace(1) getelementptr inbounds (%node, ptr addrspace(1) @list, i32 0, i32 1) to i32
  %26 = sub i32 %24, %25
  %27 = sdiv i32 %26, 4
  %28 = inttoptr i32 %22 to ptr addrspace(1)
  switch i64 %2, label %29 [
    i64 4294967296, label %33
    i64 2, label %33
  ]

29:
  %30 = phi i32 [ 0, %3 ], [ %31, %29 ]
  %31 = add nsw i32 %30, 1
  %32 = icmp slt i32 %31, 3
  br i1 %32, label %29, label %33, !prof !1, !llvm.loop !2

33:
  %34 = phi i32 [ %22, %3 ], [ %22, %3 ], [ %31, %29 ]
  ret i32 %34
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
