; What clang does not make of OpenCL, in a form that LLVM 15 and later read.
target triple = "spir64"

%0 = type { i8, <{ i16, i64 }> }

@0 = private constant [3 x i8] c"ab\00", section "text of it"
@wide = weak_odr protected global { i128, i65, i1 } { i128 -170141183460469231731687303715884105728, i65 -1, i1 true }
@distance = internal global i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @0 to i64))
@self = externally_initialized global ptr getelementptr (%0, ptr @self, i64 1, i32 1, i32 1), align 4294967296
@empty = common global [0 x i32] zeroinitializer
@maybe = extern_weak global bfloat #0
@other = hidden alias i8, getelementptr inbounds (i8, ptr @wide, i64 1)

declare void @llvm.experimental.noalias.scope.decl(metadata)

define <2 x ptr> @odd(ptr %p, <2 x i64> %offsets, i16 %n) addrspace(0) {
entry:
  %buffer = alloca %0, i16 %n, align 4294967296
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %both = call { i32, float } asm "mov $0", "=r,=f,r"(i16 %n)
  %old = atomicrmw volatile fadd ptr %p, float 1.0 syncscope("agent") monotonic, align 4
  br label %define

use:
  %many = getelementptr %0, ptr %later, <2 x i64> %offsets, <2 x i32> <i32 1, i32 1>
  store ptr %later, ptr %later, align 8
  ret <2 x ptr> %many

define:
  %later = load ptr, ptr @other, align 1
  br label %use
}

attributes #0 = { "key"="value" }

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}
!nodes = !{!10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !5, isOptimized: false, flags: "-x", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: LineTablesOnly, macros: !6, dwoId: 7, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "kit")
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "a.f90", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "end")
!6 = !{!7}
!7 = !DIMacroFile(line: 1, file: !5, nodes: !8)
!8 = !{!9}
!9 = !DIMacro(type: DW_MACINFO_define, line: 2, name: "A", value: "1")
!10 = !DIStringType(name: "chars", stringLengthExpression: !DIExpression(DW_OP_push_object_address), size: 32, align: 8, encoding: DW_ATE_ASCII)
!11 = !DIGenericSubrange(count: !DIExpression(DW_OP_push_object_address), lowerBound: -3, stride: 0)
!12 = !DISubrange(lowerBound: 0, upperBound: !DIExpression(DW_OP_push_object_address), stride: 4)
!13 = !DIModule(scope: null, name: "m", configMacros: "-DA", includePath: "/i", apinotes: "n", file: !5, line: 3, isDecl: true)
!14 = !DICommonBlock(scope: !16, declaration: null, name: "block", file: !5, line: 4)
!15 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "renamed", scope: !13, entity: !13, file: !5, line: 5)
!16 = distinct !DISubprogram(name: "f", scope: !5, file: !5, line: 6, type: !18, scopeLine: 7, virtualIndex: 2, thisAdjustment: -8, spFlags: DISPFlagDefinition | DISPFlagVirtual, unit: !3)
!17 = !DILexicalBlockFile(scope: !16, file: !5, discriminator: 0)
!18 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_SpirFunction, types: !{null})
!19 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, elements: !{!11}, dataLocation: !DIExpression(DW_OP_push_object_address), rank: 2)
!20 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "anything")
!21 = distinct !DILocation(line: 0, scope: !17, isImplicitCode: true)
