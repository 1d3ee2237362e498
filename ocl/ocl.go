// Package ocl is the bridge between LLVM IR as OpenCL compilers write it and canonical IR, in which a builtin is an
// instruction, a handle has one spelling and a kernel's attributes are fields.
//
// [Canonicalize] and [ResolveImports] go to canonical form, and [Expand] comes back from it. Builtins have two sets of
// names: OpenCL C's, which come from one table, and those of SPIR-V friendly IR (__spirv_*), which come from SPIR-V's
// grammar. Each is read in both directions.
package ocl

// Env is the set of names by which expanded IR calls builtins.
type Env uint8

// The environments.
const (
	CL12  Env = iota // OpenCL C 1.2's names, and later ones for what it lacks
	CL20             // OpenCL C 2.0's names
	SPVIR            // SPIR-V friendly IR's names
)

// ExpandOptions are those of [Expand].
type ExpandOptions struct {
	Env Env
	// LLVMVersion is the major version of the LLVM that will read the result; 0 stands for 16 and later.
	LLVMVersion int
	// BuiltinGlobals makes built-in variables under [SPVIR] global variables, not calls, and keeps OpSpecConstant as a call.
	BuiltinGlobals bool
	// KernelArgNames gives every kernel its kernel_arg_name list, even one whose parameters have no names.
	KernelArgNames bool
	// ListStructors puts Initializer and Finalizer kernels in llvm.global_ctors and llvm.global_dtors.
	ListStructors bool
}
