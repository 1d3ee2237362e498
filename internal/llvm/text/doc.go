// Package text reads and writes the textual IR of LLVM 14 to 23.
//
// [Parse] first finds where each module-level entity starts, so that nothing at that level is a forward reference when
// it is read. Then it reads the function bodies in parallel. [Print] names every type, symbol and metadata node first,
// and then writes the functions in parallel.
//
// # Canonical IR
//
// LLVM has no syntax for an [ir.OpBuiltin]. [Print] writes one like this, and [ParseCanonical] reads it back:
//
//	%id = builtin i64 variable GlobalInvocationId(i32 0)
//	%abs = builtin nnan float std fabs(float %x)
//	%n = builtin i8 OpConvertFToS rte sat(float %abs)
//	%old = builtin i32 OpAtomicIAdd elem(i32)(ptr addrspace(1) %p, i32 1, i32 0, i32 5)
//
// Kernel fields, the source language and pointee hints are written as comments, which no parser reads.
package text
