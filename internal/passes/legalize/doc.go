// Package legalize rewrites canonical IR into the subset that SPIR-V, PTX and AMDGPU can all say directly.
//
// The input has opaque pointers and has passed [ir.Module.Check]. Except where [Options] keep more, in the output:
//
// # Types
//
//   - Integers are i1, i8, i16, i32 and i64. Vectors have 2, 3, 4, 8 or 16 lanes, none of them pointers. No array has
//     length zero. This holds in values, signatures, members, variables, initializers, attributes, hints and GEPs.
//   - There is no bfloat: it is computed in float and held as an i16.
//   - Memory is laid out as it was, also under an unusual data layout, and a store writes the bytes that it did.
//   - If a private pointer could point to other memory, as in C, all are generic but allocas and byval parameters.
//   - Across a call, a narrow integer travels zero-extended in the next wider one, a wide one as an array of i64, and an
//     odd vector as an array of its lanes. A kernel takes the last two by byval, so the host passes the same bytes.
//   - An i1, or a vector of them, appears only in and, or, xor, icmp eq and ne, the results of comparisons, select, phi,
//     branches, zext and sext, element and member operations, calls, returns and builtins. It is never in memory, nor an
//     index, nor the selector of a switch.
//
// # Instructions
//
//   - There is no freeze, no fcmp true or false, no icmp of pointers, no cast between equal types and no GEP without an
//     index. A constant index of extractelement or insertelement is in range.
//   - A select has no aggregate or handle operands, and its condition has as many lanes as its result.
//   - An addrspacecast is between generic and a space other than constant, or among global and the two USM spaces.
//   - LLVM's atomic instructions have become builtins, on cells of 32 or 64 bits.
//   - The only intrinsics are llvm.memcpy, whose length is not the constant 0, and llvm.lifetime.start and end, whose
//     operand is an alloca. No other is declared. A trap that is not kept leaves the kernel, with its
//     whole work-group if a barrier may follow. No !noalias names a scope that was declared.
//   - No operand is a constant expression, or a constant aggregate that holds one or a symbol's address.
//   - A direct call has its callee's type, and there is no indirect one.
//
// # Functions and variables
//
//   - Blocks are sorted as by [ir.Function.SortBlocks]. A phi has one entry for each predecessor, and a conditional
//     branch two different targets. A switch has at most 16383 cases.
//   - Allocas have no count, and come first in the entry block.
//   - Nothing calls a kernel that has a body: that body has moved to a function, which the kernel calls.
//   - A kernel clears the local variables with an initializer of zero that it reaches.
//   - If any atomic has a cell of under 32 bits, every writable variable consists of aligned words.
//   - There are no aliases, none of LLVM's own variables, and no variables in the private or the generic space.
//     Initializers may hold GEPs, casts and integer expressions, and list no array of more than 65532 elements.
//
// Debug instructions and locations stay, and change no code. A debug instruction loses its operands if they were split.
package legalize
