package ir

// Ordering is an atomic ordering, numbered as in bitcode.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// RMW is the operation of an atomicrmw, numbered as in bitcode.
type RMW uint8

// The operations of atomicrmw.
const (
	RMWXchg RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
	RMWFMaximum
	RMWFMinimum
	RMWFMaximumNum
	RMWFMinimumNum
	// RMWCount bounds the operations.
	RMWCount
)

var orderingNames = [...]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

var rmwNames = [RMWCount]string{"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub",
	"fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum"}

// String returns LLVM's keyword.
func (o Ordering) String() string { return orderingNames[o] }

// String returns LLVM's keyword.
func (op RMW) String() string { return rmwNames[op] }

// Atomic qualifies one of LLVM's own atomic instructions.
type Atomic struct {
	Ordering Ordering
	Failure  Ordering // cmpxchg
	RMW      RMW      // atomicrmw
	Scope    string   // the syncscope; "" is the system
}

// Atomic returns the qualifiers of a load, store, atomicrmw, cmpxchg or fence. Imm is zero if it is not atomic.
func (v *Value) Atomic() Atomic {
	return Atomic{Ordering: Ordering(v.Imm), Failure: Ordering(v.Imm >> 8), RMW: RMW(v.Imm >> 16), Scope: v.load().scope}
}

// SetAtomic sets what [Value.Atomic] returns.
func (v *Value) SetAtomic(a Atomic) *Value {
	v.Imm = uint64(a.Ordering) | uint64(a.Failure)<<8 | uint64(a.RMW)<<16
	if a.Scope != v.load().scope {
		v.ownPayload().scope = a.Scope
	}
	return v
}
