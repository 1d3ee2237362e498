source_filename = "a \22quoted\22 name\0A.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%struct.node = type { i32, %struct.node addrspace(1)*, %0 }
%0 = type <{ i8, [2 x half] }>
%"odd name" = type opaque

@0 = private unnamed_addr addrspace(2) constant [4 x i8] c"%d\0A\00", align 1
@list = hidden addrspace(1) global %struct.node { i32 -7, %struct.node addrspace(1)* @list, %0 <{ i8 1, [2 x half] [half 0xH3C00, half 0xH7C01] }> }, section "data", align 8, !dbg !5
@outside = external addrspace(1) externally_initialized global %"odd name"*
@floats = weak_odr addrspace(2) constant { float, float, float, double, bfloat } { float 0x7FF0000020000000, float 0x36A0000000000000, float -0.000000e+00, double 0x400921FB54442D18, bfloat 0xR3F80 }
@wide = internal addrspace(1) global <2 x i128> <i128 -170141183460469231731687303715884105728, i128 undef>
@field = addrspace(1) global i8 addrspace(1)* getelementptr inbounds (%struct.node, %struct.node addrspace(1)* @list, i64 0, i32 2, i32 0)
@twin = alias %struct.node, %struct.node addrspace(1)* @list

declare spir_func i32 @printf(i8 addrspace(2)* nocapture, ...)

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) #0

define internal spir_func signext i8 @helper(%0* byval(%0) align 4 %"by value") unnamed_addr #1 align 16 {
  %1 = load volatile %0, %0* %"by value", align 1
  %2 = extractvalue %0 %1, 1, 0
  %3 = insertvalue %0 %1, half %2, 1, 1
  %4 = extractvalue %0 %3, 0
  ret i8 %4
}

define spir_kernel void @kernel(i32 addrspace(1)* noalias %out, <4 x float> %v, i32 %n) !dbg !6 !reqd_work_group_size !7 {
entry:
  %bytes = alloca i8, i32 %n, align 4
  %packed = alloca %0, align 4
  call void @llvm.lifetime.start.p0i8(i64 -1, i8* %bytes)
  call void @llvm.dbg.declare(metadata %0* %packed, metadata !9, metadata !DIExpression()), !dbg !8
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, 1
  call void @llvm.dbg.value(metadata !DIArgList(i32 %i, i32 %n), metadata !10, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !8
  %done = icmp sge i32 %next, %n
  br i1 %done, label %0, label %loop, !llvm.loop !11

0:
  call void @llvm.dbg.label(metadata !12), !dbg !8
  %half = sdiv exact i32 %i, 2
  %negated = fneg fast <4 x float> %v
  %lane = extractelement <4 x float> %negated, i32 3
  %put = insertelement <4 x float> poison, float %lane, i64 0
  %mixed = shufflevector <4 x float> %put, <4 x float> zeroinitializer, <2 x i32> <i32 0, i32 7>
  %less = fcmp nnan ninf ult <2 x float> %mixed, <float 1.500000e+00, float 0xFFF0000000000000>
  %picked = select <2 x i1> %less, <2 x i32> <i32 1, i32 2>, <2 x i32> undef
  %cast = bitcast <2 x i32> %picked to i64
  %frozen = freeze i64 %cast
  %cell = getelementptr inbounds i32, i32 addrspace(1)* %out, i64 %frozen
  %old = atomicrmw volatile umax i32 addrspace(1)* %cell, i32 %half syncscope("workgroup") acq_rel, align 4
  %pair = cmpxchg weak i32 addrspace(1)* %cell, i32 %old, i32 0 seq_cst monotonic, align 4
  %seen = load atomic i32, i32 addrspace(1)* %cell acquire, align 4
  store atomic volatile i32 %seen, i32 addrspace(1)* %out syncscope("singlethread") release, align 4
  fence seq_cst
  %1 = call spir_func signext i8 @helper(%0* byval(%0) align 4 %packed) #2, !dbg !8
  %2 = call spir_func i32 (i8 addrspace(2)*, ...) @printf(i8 addrspace(2)* getelementptr inbounds ([4 x i8], [4 x i8] addrspace(2)* @0, i64 0, i64 0), i32 %seen)
  call void asm sideeffect "nop", ""()
  switch i8 %1, label %exit [
    i8 -1, label %never
    i8 3, label %exit
  ]

never:
  unreachable

exit:
  ret void
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)

declare void @llvm.dbg.value(metadata, metadata, metadata)

declare void @llvm.dbg.label(metadata)

attributes #0 = { argmemonly nounwind }
attributes #1 = { readonly alignstack=8 "key"="value" "bare" }
attributes #2 = { convergent }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1, !2}
!\30dd\20name = !{!3, !4}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !13, producer: "hand", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !14, globals: !15, imports: !16, macros: !17, splitDebugInlining: false, nameTableKind: None)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{null, !"", %struct.node addrspace(1)* @list}
!4 = !DISubprogram(name: "declared", spFlags: 0)
!5 = !DIGlobalVariableExpression(var: !18, expr: !DIExpression(DW_OP_plus_uconst, 4))
!6 = distinct !DISubprogram(name: "kernel", scope: !13, file: !13, line: 3, type: !19, scopeLine: 4, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, templateParams: !20)
!7 = !{i32 8, i32 1, i32 1}
!8 = !DILocation(line: 0, column: 2, scope: !21)
!9 = !DILocalVariable(name: "packed", scope: !6, file: !13, line: 5, type: !22)
!10 = !DILocalVariable(name: "n", arg: 3, scope: !6, type: !23)
!11 = distinct !{!11, !24}
!12 = !DILabel(scope: !6, name: "after", file: !13, line: 9)
!13 = !DIFile(filename: "a.cl", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!14 = !{!25}
!15 = !{!5}
!16 = !{!26}
!17 = !{!27}
!18 = distinct !DIGlobalVariable(name: "list", scope: !0, file: !13, line: 1, type: !28, isLocal: false, isDefinition: true)
!19 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !29)
!20 = !{!30, !31}
!21 = !DILexicalBlockFile(scope: !32, file: !13, discriminator: 0)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !23, size: 64, elements: !33)
!23 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!24 = !{!"llvm.loop.unroll.count", i32 4}
!25 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", baseType: !23, size: 32, elements: !34)
!26 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !35)
!27 = !DIMacroFile(line: 1, file: !13, nodes: !36)
!28 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!29 = !{null, !28}
!30 = !DITemplateTypeParameter(name: "T", type: !23)
!31 = !DITemplateValueParameter(name: "N", type: !23, value: i32 3)
!32 = distinct !DILexicalBlock(scope: !6, file: !13, line: 6, column: 1)
!33 = !{!37}
!34 = !{!38, !39}
!35 = !DINamespace(name: "space", scope: null)
!36 = !{!40}
!37 = !DISubrange(count: 2, lowerBound: 0)
!38 = !DIEnumerator(name: "low", value: -1)
!39 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!40 = !DIMacro(type: DW_MACINFO_define, line: 1, name: "M", value: "1")
