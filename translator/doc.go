// Package translator turns the LLVM IR of OpenCL programs into SPIR-V and back, and lowers either for GPUs.
//
// A [Module] is a program that is loaded once, and can then be inspected, linked, specialized and written to any target.
// The functions that take bytes and give bytes are the short way.
//
// Each function tells the input's format by its content, and does not keep or change the
// input. All are safe for concurrent use, and give the same bytes on any number of cores. When the error is nil, the
// output is valid and computes what the input did. Otherwise it is an [*Error], or the error of a cancelled context.
package translator
