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

// opKind is a set of the groups that an [Op] belongs to.
type opKind uint16

const (
	constant opKind = 1 << iota
	withMembers
	pure
	binaryOp
	onFloats
	divides
	shifts
	bitwise
	wraps
	cast
	changesKind
	debug
	terminator
)

// opTable has a row for every byte, which spares its hot readers a check of bounds.
var opTable = [256]struct {
	name    string
	kind    opKind
	effects Effects
}{
	OpInvalid:        {"invalid", constant, 0},
	OpConstInt:       {"integer", constant, 0},
	OpConstFloat:     {"float", constant, 0},
	OpConstNull:      {"null", constant | withMembers, 0},
	OpUndef:          {"undef", constant | withMembers, 0},
	OpPoison:         {"poison", constant | withMembers, 0},
	OpConstAggregate: {"aggregate", constant | withMembers, 0},
	OpConstData:      {"data", constant | withMembers, 0},
	OpGlobal:         {"global", constant, 0},
	OpFunction:       {"function", constant, 0},
	OpInlineAsm:      {"asm", constant, 0},
	OpMetadata:       {"metadata", constant, 0},
	OpParam:          {"parameter", 0, 0},
	OpAdd:            {"add", pure | binaryOp | wraps, 0},
	OpSub:            {"sub", pure | binaryOp | wraps, 0},
	OpMul:            {"mul", pure | binaryOp | wraps, 0},
	OpUDiv:           {"udiv", pure | binaryOp | divides, 0},
	OpSDiv:           {"sdiv", pure | binaryOp | divides, 0},
	OpURem:           {"urem", pure | binaryOp | divides, 0},
	OpSRem:           {"srem", pure | binaryOp | divides, 0},
	OpShl:            {"shl", pure | binaryOp | shifts | wraps, 0},
	OpLShr:           {"lshr", pure | binaryOp | shifts, 0},
	OpAShr:           {"ashr", pure | binaryOp | shifts, 0},
	OpAnd:            {"and", pure | binaryOp | bitwise, 0},
	OpOr:             {"or", pure | binaryOp | bitwise, 0},
	OpXor:            {"xor", pure | binaryOp | bitwise, 0},
	OpFAdd:           {"fadd", pure | binaryOp | onFloats, 0},
	OpFSub:           {"fsub", pure | binaryOp | onFloats, 0},
	OpFMul:           {"fmul", pure | binaryOp | onFloats, 0},
	OpFDiv:           {"fdiv", pure | binaryOp | onFloats, 0},
	OpFRem:           {"frem", pure | binaryOp | onFloats, 0},
	OpTrunc:          {"trunc", pure | cast, 0},
	OpZExt:           {"zext", pure | cast, 0},
	OpSExt:           {"sext", pure | cast, 0},
	OpFPToUI:         {"fptoui", pure | cast | changesKind, 0},
	OpFPToSI:         {"fptosi", pure | cast | changesKind, 0},
	OpUIToFP:         {"uitofp", pure | cast | changesKind, 0},
	OpSIToFP:         {"sitofp", pure | cast | changesKind, 0},
	OpFPTrunc:        {"fptrunc", pure | cast, 0},
	OpFPExt:          {"fpext", pure | cast, 0},
	OpPtrToInt:       {"ptrtoint", pure | cast, 0},
	OpIntToPtr:       {"inttoptr", pure | cast, 0},
	OpBitcast:        {"bitcast", pure | cast, 0},
	OpAddrSpaceCast:  {"addrspacecast", pure | cast, 0},
	OpFNeg:           {"fneg", pure | onFloats, 0},
	OpFreeze:         {"freeze", pure, 0},
	OpICmp:           {"icmp", pure, 0},
	OpFCmp:           {"fcmp", pure | onFloats, 0},
	OpSelect:         {"select", pure, 0},
	OpPhi:            {"phi", pure, 0},
	OpExtractElement: {"extractelement", pure, 0},
	OpInsertElement:  {"insertelement", pure, 0},
	OpShuffle:        {"shufflevector", pure, 0},
	OpExtractValue:   {"extractvalue", pure, 0},
	OpInsertValue:    {"insertvalue", pure, 0},
	OpGEP:            {"getelementptr", pure, 0},
	OpAlloca:         {"alloca", 0, 0},
	OpLoad:           {"load", 0, Reads},
	OpStore:          {"store", 0, Writes},
	OpAtomicRMW:      {"atomicrmw", 0, Reads | Writes},
	OpCmpXchg:        {"cmpxchg", 0, Reads | Writes},
	OpFence:          {"fence", 0, Reads | Writes},
	OpCall:           {"call", 0, synchronizes},
	OpBuiltin:        {"builtin", 0, 0},
	OpDebugDeclare:   {"dbg_declare", debug, Anchored},
	OpDebugValue:     {"dbg_value", debug, Anchored},
	OpDebugLabel:     {"dbg_label", debug, Anchored},
	OpRet:            {"ret", terminator, Anchored},
	OpBr:             {"br", terminator, Anchored},
	OpSwitch:         {"switch", terminator, Anchored},
	OpUnreachable:    {"unreachable", terminator, Anchored},
}

func (op Op) is(kind opKind) bool { return opTable[op].kind&kind != 0 }

// String returns LLVM's keyword for an instruction.
func (op Op) String() string { return opTable[op].name }

// IsBinary reports whether op takes two operands of its result's type.
func (op Op) IsBinary() bool { return op.is(binaryOp) }

// IsOnFloats reports whether op is floating-point arithmetic, or compares floats.
func (op Op) IsOnFloats() bool { return op.is(onFloats) }

// IsDivision reports whether op gives the quotient or the remainder of integers.
func (op Op) IsDivision() bool { return op.is(divides) }

// IsShift reports whether op is shl, lshr or ashr.
func (op Op) IsShift() bool { return op.is(shifts) }

// IsBitwise reports whether op is and, or or xor.
func (op Op) IsBitwise() bool { return op.is(bitwise) }

// MayWrap reports whether op takes [FlagNSW] and [FlagNUW].
func (op Op) MayWrap() bool { return op.is(wraps) }

// IsCast reports whether op converts its one operand.
func (op Op) IsCast() bool { return op.is(cast) }

// ChangesKind reports whether op converts between integers and floats.
func (op Op) ChangesKind() bool { return op.is(changesKind) }

// IsDebug reports whether op only carries debug information.
func (op Op) IsDebug() bool { return op.is(debug) }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op.is(terminator) }

// IsPure reports whether op only computes its result.
func (op Op) IsPure() bool { return op.is(pure) }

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
	// FlagSpecialized marks arithmetic on specialization constants, which SPIR-V does outside functions.
	FlagSpecialized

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
