package ir

// Op says what a [Value] is.
type Op uint8

// The operations, with the fields that each uses.
const (
	OpInvalid Op = iota

	OpConstInt       // Imm, zero-extended; wider than 64 bits, Data holds every byte, lowest first
	OpConstFloat     // Imm holds the bits
	OpConstNull      // of a pointer, handle, vector or aggregate; never of a number
	OpUndef          //
	OpPoison         //
	OpConstAggregate // Args: the members of a struct, array or vector
	OpConstData      // Data: an array or vector of 8- to 64-bit numbers, little-endian
	OpGlobal         // Global(); Elem is the variable's type
	OpFunction       // Function(); Elem is its type
	OpInlineAsm      // InlineAsm(); only ever a callee
	OpMetadata       // Metadata(); only ever an argument of an intrinsic

	OpParam // Imm is its position; Elem may hint at a pointer's pointee

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem

	OpTrunc
	OpZExt
	OpSExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpFPTrunc
	OpFPExt
	OpPtrToInt
	OpIntToPtr
	OpBitcast
	OpAddrSpaceCast

	OpFNeg
	OpFreeze
	OpICmp           // Predicate()
	OpFCmp           // Predicate()
	OpSelect         // Args: condition, if true, if false
	OpPhi            // Args pair with Incoming()
	OpExtractElement // Args: vector, index
	OpInsertElement  // Args: vector, element, index
	OpShuffle        // Args: two vectors and the constant mask; Mask()
	OpExtractValue   // Args: aggregate, then the indices as i32 constants
	OpInsertValue    // Args: aggregate, member, then the indices as i32 constants
	OpGEP            // Args: base, indices; Elem is the type indexed
	OpAlloca         // Elem; Args: the count, left out when it is 1; Align()
	OpLoad           // Args: address; Align(); Atomic()
	OpStore          // Args: value, address; Align(); Atomic()
	OpAtomicRMW      // Args: address, value; Align(); Atomic()
	OpCmpXchg        // Args: address, expected, desired; Align(); Atomic()
	OpFence          // Atomic()
	OpCall           // Args: callee, arguments; Elem is the function type; Imm is the CallConv; Attributes()
	OpBuiltin        // Builtin()

	OpDebugDeclare // Args: the address, or none if it is lost; DebugRecord()
	OpDebugValue   // Args: the locations, or none if they are lost; DebugRecord()
	OpDebugLabel   // DebugRecord()

	OpRet         // Args: the result, if any
	OpBr          // one successor; or Args: condition, and the successors if true and if false
	OpSwitch      // Args: selector, then the cases; the successors are the default, then those of the cases
	OpUnreachable //

	// OpCount bounds the operations.
	OpCount
)

var opNames = [OpCount]string{
	"invalid", "integer", "float", "null", "undef", "poison", "aggregate", "data", "global", "function", "asm", "metadata",
	"parameter",
	"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
	"fadd", "fsub", "fmul", "fdiv", "frem",
	"trunc", "zext", "sext", "fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext", "ptrtoint", "inttoptr", "bitcast",
	"addrspacecast",
	"fneg", "freeze", "icmp", "fcmp", "select", "phi", "extractelement", "insertelement", "shufflevector", "extractvalue",
	"insertvalue", "getelementptr", "alloca", "load", "store", "atomicrmw", "cmpxchg", "fence", "call", "builtin",
	"dbg_declare", "dbg_value", "dbg_label",
	"ret", "br", "switch", "unreachable",
}

// String returns LLVM's keyword for an instruction.
func (op Op) String() string { return opNames[op] }

// IsBinary reports whether op takes two operands of its result's type.
func (op Op) IsBinary() bool { return OpAdd <= op && op <= OpFRem }

// IsCast reports whether op converts its one operand.
func (op Op) IsCast() bool { return OpTrunc <= op && op <= OpAddrSpaceCast }

// IsDebug reports whether op only carries debug information.
func (op Op) IsDebug() bool { return OpDebugDeclare <= op && op <= OpDebugLabel }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= OpRet }

// IsPure reports whether op only computes its result.
func (op Op) IsPure() bool { return OpAdd <= op && op <= OpGEP }

// Flags qualify an instruction.
type Flags uint16

// The flags.
const (
	FlagNUW Flags = 1 << iota
	FlagNSW
	FlagExact
	FlagInBounds
	FlagVolatile
	FlagWeak // cmpxchg
	FlagNoNaNs
	FlagNoInfs
	FlagNoSignedZeros
	FlagReciprocal
	FlagContract
	FlagApproximate
	FlagReassociate
	// FlagConstant marks a constant expression: an instruction's fields, but in no block.
	FlagConstant

	FlagsFast = FlagNoNaNs | FlagNoInfs | FlagNoSignedZeros | FlagReciprocal | FlagContract | FlagApproximate | FlagReassociate
)

// Predicate is the test of a comparison, numbered as in LLVM.
type Predicate uint8

// The predicates of fcmp. From the lowest, the bits accept equal, greater, less and unordered.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// The predicates of icmp.
const (
	IntEQ Predicate = iota + 32
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var predicateNames = [...]string{"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
	"une", "true", IntEQ: "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}

// String returns LLVM's keyword.
func (p Predicate) String() string { return predicateNames[p] }

// IsSigned reports whether p compares signed integers.
func (p Predicate) IsSigned() bool { return p >= IntSGT }

// CallConv is a calling convention, numbered as in LLVM.
type CallConv uint16

// The calling conventions that we meet.
const (
	CallC            CallConv = 0
	CallFast         CallConv = 8
	CallCold         CallConv = 9
	CallSPIRFunc     CallConv = 75
	CallSPIRKernel   CallConv = 76
	CallAMDGPUKernel CallConv = 91
)
