; What an optimizer leaves and SPIR-V lacks: odd widths, intrinsics, freeze, and a block that a switch reaches twice.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @mix(ptr addrspace(1) %out, i32 %x, i32 %y) {
entry:
  %stable = freeze i32 %x
  %low = trunc i32 %stable to i3
  switch i3 %low, label %turn [ i3 1, label %join
                                i3 -2, label %join ]

join:
  %word = phi i32 [ %y, %entry ], [ %y, %entry ], [ %turned, %turn ]
  %least = call i32 @llvm.umin.i32(i32 %word, i32 1000)
  store i32 %least, ptr addrspace(1) %out, align 4
  ret void

turn:
  %turned = call i32 @llvm.fshl.i32(i32 %y, i32 %y, i32 7)
  br label %join
}

declare i32 @llvm.umin.i32(i32, i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
