package ir

import (
	"sync"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An Operation is a row of the table that defines the canonical form: what Khronos's grammar does not say of a SPIR-V
// operation. The grammar gives its operands' names and count, its class and what enables it.
type Operation struct {
	Types   *Signature
	Pointee Pointee
	Effects Effects
	Traits  Traits

	// Is names the LLVM instruction that says the same, and so is the operation's canonical form.
	Is        Op
	Narrowing Op        // takes the place of Is for a conversion to fewer bits
	Predicate Predicate // of a comparison
	// Intrinsic names the LLVM intrinsic whose call is the operation's canonical form.
	Intrinsic string

	// Combines says how an atomic or a collective joins two values.
	Combines Combiner
	// Exact is the function that an [Approximate] one stands for.
	Exact spv.OpenCLStd
}

// Effects are what an operation does beside giving its result. One that has none is pure.
type Effects uint8

// The effects.
const (
	// Reads says that the result depends on memory, or on an image, a pipe or a queue.
	Reads Effects = 1 << iota
	// Writes says that it changes one of those, or orders other accesses.
	Writes
	// Convergent says that it depends on which work-items reach it together, so no condition may be put around it.
	Convergent
	// Anchored says that it must stay in its place although it writes nothing: a hint, or a look at the clock.
	Anchored
)

// Traits are the other facts of an operation that passes ask for.
type Traits uint16

// The traits.
const (
	// Lanewise says that each lane of the result depends on that lane of the vector operands alone.
	Lanewise Traits = 1 << iota
	// Normalized says that [Builder.Operate] makes other instructions of it.
	Normalized
	// Derived says that only SPIR-V has it. Other back ends take [Builder.Derive].
	Derived
	// Synonym says that another row has the same LLVM instruction, and is the one to write.
	Synonym
	// OnMatrices and OnHandles say that it also takes those. LLVM can only pass them around, so it is then a builtin.
	OnMatrices
	OnHandles
	// AnySpace says that it only reads or writes through its pointers, and takes them in any address space.
	AnySpace
	// WholeGroup says that every work-item of its scope takes part, not only the active ones.
	WholeGroup
	// MarksLifetime says that it starts or ends a variable's lifetime.
	MarksLifetime
	// DotProduct says that it multiplies vectors of integers, or words that hold four bytes.
	DotProduct
	// Approximate says that it may be less exact than [Operation.Exact].
	Approximate
	// Unsigned says that an instruction of OpenCL.std takes its integers to be unsigned.
	Unsigned
	// NamesResult says that its operands do not tell its result's type, so that the name of a call must.
	NamesResult
)

// Pointee is the rule for the Elem of a builtin: the type to which its data pointers point.
type Pointee uint8

// The rules. The type is that of [Signature].
const (
	NoPointee         Pointee = iota
	PointsToTheType           // an atomic's cell
	PointsToLane              // one lane of the type
	PointsToWordLanes         // an i32 for each lane
	PointsToWord
	PointsToHalf
	PointsToBytes
	PointsAsStated   // it counts in units of the pointee, so the input must say what that is
	PointsAsHinted   // it counts too, but is only a hint: bytes will do
	PointsToMatrix   // the input says which matrix the operand points to; the result points to a component
	PointsToAnything // what the input says is kept for mangled names; it may be nil
)

// variableRead is the row of every built-in variable.
var variableRead = Operation{Types: &Signature{Anything, SomeIntegers, takes{AWord}}}

// Operation returns b's row, or nil if the table has none.
func (b Builtin) Operation() *Operation {
	switch {
	case b.Op == spv.OpLoad:
		return &variableRead
	case b.Op == spv.OpExtInst && int(b.Std) < len(stdOperations):
		return stdOperations[b.Std]
	case int(b.Op) < len(coreOperations):
		return coreOperations[b.Op]
	}
	return nil
}

// Operations lists the builtins that have a row, but for the reads of variables.
func Operations() (all []Builtin) {
	for op, row := range &coreOperations {
		if row != nil {
			all = append(all, Core(spv.Op(op)))
		}
	}
	for std, row := range &stdOperations {
		if row != nil {
			all = append(all, Std(spv.OpenCLStd(std)))
		}
	}
	return all
}

// Has reports whether o, which may be nil, has any of these traits.
func (o *Operation) Has(traits Traits) bool { return o != nil && o.Traits&traits != 0 }

// Performs returns the operation of a builtin or of a call of an operation's intrinsic, and OpNop for any other value.
func (v *Value) Performs() spv.Op {
	if callee := v.Callee(); callee != nil {
		return callee.Operation
	}
	return v.Builtin().Op
}

// Operation returns the row for what [Value.Performs] names, or nil.
func (v *Value) Operation() *Operation {
	if v.Op == OpBuiltin {
		return v.Builtin().Operation()
	}
	if op := v.Performs(); op != spv.OpNop {
		return coreOperations[op]
	}
	return nil
}

// Effects returns those of any instruction. A call of an unknown function has them all.
func (v *Value) Effects() Effects {
	effects := opTable[v.Op].effects
	if row := v.Operation(); row != nil {
		effects = row.Effects
	}
	if v.Has(FlagVolatile) || v.Op == OpLoad && v.Atomic().Ordering != NotAtomic {
		effects |= Writes
	}
	return effects
}

// backwards is the table read from LLVM's side.
type backwards struct {
	ofOp        [2][OpCount]spv.Op // for numbers, and for booleans
	ofPredicate [2][IntSLE + 1]spv.Op
	intrinsics  []spv.Op
}

var tableBackwards = sync.OnceValue(func() *backwards {
	index := new(backwards)
	for op := spv.Op(len(coreOperations) - 1); op > 0; op-- { // so that the first of two rows wins
		row := coreOperations[op]
		if row == nil || row.Has(Synonym) {
			continue
		}
		onBools := boolBit(row.Types.Over == Booleans)
		switch {
		case row.Intrinsic != "":
			index.intrinsics = append(index.intrinsics, op)
		case row.Is == OpICmp || row.Is == OpFCmp:
			index.ofPredicate[onBools][row.Predicate] = op
		case row.Is != OpInvalid:
			index.ofOp[onBools][row.Is], index.ofOp[onBools][row.Narrowing] = op, op
		}
	}
	return index
})

// SPIRVOp returns the operation that says the same as one of LLVM's instructions, by the class of its first operand; or OpNop.
func (v *Value) SPIRVOp() spv.Op {
	index, onBools := tableBackwards(), boolBit(v.Op != OpSelect && v.Op != OpFreeze && v.Args[0].Type.Scalar().IsBool())
	if v.Op == OpICmp || v.Op == OpFCmp {
		return index.ofPredicate[onBools][v.Predicate()]
	}
	return index.ofOp[onBools][v.Op]
}

func operationOfIntrinsic(name string) spv.Op {
	if name != "" {
		for _, op := range tableBackwards().intrinsics {
			if coreOperations[op].Intrinsic == name {
				return op
			}
		}
	}
	return spv.OpNop
}
