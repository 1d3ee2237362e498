// Package translator turns the LLVM IR of OpenCL programs into SPIR-V and back, and lowers either for GPUs.
//
// Every function takes bytes and gives bytes, tells the input's format by its content, and does not keep or change the
// input. All are safe for concurrent use, and give the same bytes on any number of cores. When the error is nil, the
// output is valid and computes what the input did. Otherwise it is an [*Error], or the error of a cancelled context.
package translator
