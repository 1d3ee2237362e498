// Package ir is LLVM IR in memory: what the parsers make, the passes change and the printers write.
//
// # Sharing
//
// Function bodies are worked on in parallel. Work on one body may read the module's tables, intern types, and call
// [Module.Declare] and [Module.DeclareGlobal]; it changes nothing else outside that body. Constants, metadata and
// [Attributes] are shared and never changed once made. Constants are not interned: compare them by value. There are no
// use lists: see [Function.Rewrite].
//
// # Postponed bodies
//
// A module from SPIR-V starts as a [Stream], whose bodies are not read yet. Passes take a [Module], which has them all.
//
// # Source form
//
// The parsers and printers deal in IR as LLVM has it: pointers may be typed, and builtins are calls. Three things are
// normalized. Debug intrinsics and debug records both become [OpDebugDeclare], [OpDebugValue] and [OpDebugLabel].
// Lifetime intrinsics always have their size operand (-1 if the input had none). Flags that only promise more (disjoint,
// nneg, samesign, wrap flags on trunc and getelementptr, tail, inrange) are left out.
//
// # Canonical form
//
// Package ocl turns source form into canonical form and back, and package reader makes it from SPIR-V. The table
// of operations defines it (see [Operation]), and [Canonical] verifies it. In it:
//
//   - Every pointer is opaque. What the input said of pointees survives as hints: Elem of a parameter, and
//     [Function.ResultPointee].
//   - Images, samplers, pipes, events and queues are the target types of handle.go, whatever the input called them.
//   - An operation is the LLVM instruction or intrinsic that its row names. Any other is an [OpBuiltin] instruction with
//     SPIR-V's meaning, operand order and types: see [Builtin]. [Builder.Operate] decides.
//   - Atomics are builtins. LLVM's own (atomicrmw, cmpxchg, fence, atomic loads and stores) may still be there, as may
//     calls of intrinsics, until package legalize has run.
//   - A kernel has [Function.Kernel], and the module [Module.Source], in place of metadata.
//   - A SPIR-V decoration that has no flag, attribute or field here is attached as [AttachDecorations].
//   - Address spaces are SPIR's.
//   - Specialization constants are open, until package specialize fixes them: see [SpecConstant].
//
// Debug instructions never count as uses, and never change what a pass decides.
package ir
