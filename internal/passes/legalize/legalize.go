package legalize

import (
	"context"
	syncatomic "sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/abi"
)

// Options say what the target has beyond SPIR-V 1.0 with no extension, which the zero value stands for.
type Options struct {
	ArbitraryIntegers    bool // keep integers of any width
	Int4                 bool // keep i4
	VectorCompute        bool // where a module needs them, keep vectors of any length and ESIMD's variables
	Atomics16            bool // keep atomics on cells of 16 bits
	LongVectors          bool // keep vectors of any length above 1
	PointerVectors       bool // keep vectors of pointers, llvm.masked.gather and llvm.masked.scatter
	LongComposites       bool // keep initialized arrays of any length
	SpecSizedAllocas     bool // keep in place the allocas whose count is an OpSpecConstant
	VariableLengthArrays bool // keep allocas of unknown size in place, llvm.stacksave and llvm.stackrestore
	Abort                bool // put each trap that is kept last in its block, with its message
	ExpectAssume         bool // make OpExpectKHR and OpAssumeTrueKHR
	BitInstructions      bool // make and keep OpBitReverse
	ArithmeticFence      bool // make OpArithmeticFenceEXT
	FunctionPointers     bool // keep indirect and mismatched calls, and the constructors of a library in their list
	Derive               bool // replace the operations that only SPIR-V has: see [ir.Derived]
	Freeze               bool // keep freeze
	Linkable             bool // other modules may still be linked to it, so an export that it cannot keep is refused
	FillWithStores       bool // never turn llvm.memset into a copy of constant memory

	BFloat            BFloatSupport
	FloatAtomicAdd    FloatWidths // make OpAtomicFAddEXT
	FloatAtomicMinMax FloatWidths // make OpAtomicFMinEXT and OpAtomicFMaxEXT

	// KeepIntrinsic, if set, gets the full name of an intrinsic that this package does not know, or of a trap, and says
	// whether its calls stay. It is called in parallel.
	KeepIntrinsic func(name string) bool
}

// FloatWidths is a set of floating-point types.
type FloatWidths struct{ Half, BFloat, Float, Double bool }

func (set FloatWidths) has(t *ir.Type) bool {
	if t.Brain {
		return set.BFloat
	}
	return t.IsFloat() && (t.Bits == 16 && set.Half || t.Bits == 32 && set.Float || t.Bits == 64 && set.Double)
}

// legalizer is the state of one run. Workers only read it, but for its atomic fields.
type legalizer struct {
	Options
	m          *ir.Module
	shortPaths bool
	// The images of types in memory, and in values after each of the two splitting passes.
	inMemory, withoutVectors, withoutIntegers *ir.TypeMap
	// targetLayout is set while the module's own is another: see [legalizer.adoptDataLayout].
	targetLayout *ir.Layout
	// moved has the spaces that variables have left.
	moved map[*ir.Global]ir.Space
	// initializersCast says that one of them has held a cast that SPIR-V lacks.
	initializersCast bool
	// hasNarrowAtomics says that some atomic cell has fewer than 32 bits.
	hasNarrowAtomics syncatomic.Bool
	growthFactor     int
	// grown counts the values that functions have made beyond their own shares.
	grown syncatomic.Int64
}

// worker is the state of one goroutine.
type worker struct {
	*legalizer
	knownTraits   []traits           // by type ID
	computed      map[*ir.Value]bool // see isComputed
	shiftAmounts  [32]*ir.Value      // see shiftAmount
	metManyPieces bool               // see forecast
	paidFor       int                // how many values the current function may have at no further cost
	escapes       escapes
	called        []*ir.Function // the intrinsics and kernels that the last scan met

	// These are of finished bodies.
	used map[*ir.Function]bool  // what they call
	left map[*ir.Function]needs // the work on them that waits for the whole module
}

// Pass returns [Run] as a step of a longer pipeline.
func Pass(options Options) passes.Pass {
	return passes.Pass{Name: "legalize", Run: passes.With(Run, options), Leaves: options.Stage()}
}

// Run legalizes m in place. After an error, m is of no use.
func Run(ctx context.Context, m *ir.Module, options Options) error {
	l := &legalizer{Options: options, m: m, shortPaths: ir.TakesShortPaths(ctx), moved: map[*ir.Global]ir.Space{},
		growthFactor: growthFactor(m)}
	l.inMemory = ir.NewTypeMap(m.Types, l.memoryType)
	l.withoutVectors = packedTypes(m.Types, l.vectorParts)
	l.withoutIntegers = packedTypes(m.Types, l.integerParts)
	w := new(worker).start(l)
	return passes.Pipeline{
		{Name: "settle vector compute", Run: passes.OnTables(l.settleVectorCompute)},
		{Name: "resolve aliases", Run: w.resolveAliases},
		{Name: "meet the ABI of C and C++", Run: passes.With(abi.Run, abi.Options{FunctionPointers: options.FunctionPointers, Abort: options.Abort})},
		{Name: "remove LLVM's own variables", Run: passes.OnTables(w.removeSpecialVariables)},
		{Name: "adopt the data layout", Run: w.adoptDataLayout},
		{Name: "move variables", Run: w.moveVariables},
		{Name: "legalize initializers", Run: passes.OnTables(w.legalizeInitializers)},
		{Name: "shorten initializers", Run: passes.OnTables(w.shortenInitializers)},
		{Name: "wrap kernels that take odd values", Run: w.wrapKernels(w.takesOddValues)},
		{Name: "unwind traps", Run: w.unwindTraps},
		{Name: "legalize bodies and signatures", Run: w.legalizeFunctions},
		{Name: "restore the layout", Run: passes.OnTables(w.restoreLayout)},
		{Name: "wrap kernels that are called", Run: w.wrapKernels(w.isCalled)},
		{Name: "route casts between spaces", Run: w.routeCasts},
		{Name: "fill whole words", Run: w.fillWholeWords},
		{Name: "clear local variables", Run: w.clearLocals},
		{Name: "remove freezes", Run: w.finishing(needFreezes, (*worker).removeFreezes)},
		{Name: "hold bfloat as bits", Run: l.holdBFloatAsBits},
		{Name: "remove unused symbols", Run: passes.OnTables(w.removeUnusedSymbols), Leaves: options.Stage()},
	}.Run(ctx, m, ir.Canonical())
}
