package legalize

import (
	"context"
	"maps"
	syncatomic "sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Options say what the target has beyond SPIR-V 1.0 with no extension, which the zero value stands for.
type Options struct {
	ArbitraryIntegers    bool // keep integers of any width
	LongVectors          bool // keep vectors of any length above 1
	PointerVectors       bool // keep vectors of pointers, llvm.masked.gather and llvm.masked.scatter
	LongComposites       bool // keep initialized arrays of any length
	SpecSizedAllocas     bool // keep in place the allocas whose count is an OpSpecConstant
	VariableLengthArrays bool // keep allocas of unknown size in place, llvm.stacksave and llvm.stackrestore
	ExpectAssume         bool // make OpExpectKHR and OpAssumeTrueKHR
	BitInstructions      bool // make and keep OpBitReverse
	ArithmeticFence      bool // make OpArithmeticFenceEXT
	FunctionPointers     bool // keep llvm.global_ctors and llvm.global_dtors, and indirect and mismatched calls
	FillWithStores       bool // never turn llvm.memset into a copy of constant memory

	FloatAtomicAdd    FloatWidths // make OpAtomicFAddEXT
	FloatAtomicMinMax FloatWidths // make OpAtomicFMinEXT and OpAtomicFMaxEXT

	// KeepIntrinsic, if set, gets the full name of an intrinsic that this package does not know, or of a trap, and says
	// whether its calls stay. It is called in parallel.
	KeepIntrinsic func(name string) bool
	// Warn, if set, is told of what has a meaning but no translation. It is not called in parallel.
	Warn func(message string)
}

// FloatWidths is a set of floating-point types.
type FloatWidths struct{ Half, Float, Double bool }

func (set FloatWidths) has(t *ir.Type) bool {
	return t.IsFloat() && !t.Brain && (t.Bits == 16 && set.Half || t.Bits == 32 && set.Float || t.Bits == 64 && set.Double)
}

// legalizer is the state of one run. Workers only read it, but for grown.
type legalizer struct {
	Options
	m *ir.Module
	// The images of types in memory, and in values after each of the two splitting passes.
	inMemory, withoutVectors, withoutIntegers *ir.TypeMap
	// moved holds the variables that have left a space to which no cast leads back.
	moved map[*ir.Global]bool
	// privatePointersStay says that no function stores a private pointer anywhere but in a variable of its own.
	privatePointersStay bool
	// grown counts the values that functions have made beyond their own shares.
	grown syncatomic.Int64
}

// worker is the state of one goroutine.
type worker struct {
	*legalizer
	knownTraits  []traits           // by type ID
	computed     map[*ir.Value]bool // see isComputed
	shiftAmounts [32]*ir.Value      // see shiftAmount
	sizeLimit    int                // how many values the current function may grow to
	called       []*ir.Function     // the intrinsics and kernels that the last scan met
	used         map[*ir.Function]bool
}

// Run legalizes m in place. After an error, m is of no use.
func Run(ctx context.Context, m *ir.Module, options Options) (err error) {
	defer fault.Recover(&err)
	l := &legalizer{Options: options, m: m}
	l.inMemory = ir.NewTypeMap(m.Types, l.memoryType)
	l.withoutVectors = packedTypes(m.Types, l.vectorParts)
	l.withoutIntegers = packedTypes(m.Types, l.integerParts)
	w := &worker{legalizer: l}

	w.resolveAliases(ctx)
	w.removeSpecialVariables()
	w.moveVariables(ctx)
	w.legalizeInitializers()
	w.shortenInitializers()
	w.wrapKernels(ctx, w.takesOddValues)
	used := l.legalizeBodies(ctx)
	w.legalizeSignatures()
	w.wrapKernels(ctx, func(kernel *ir.Function) bool { return used[kernel] })
	w.removeUnusedSymbols(used)
	return nil
}

// bodyPasses run in this order, each only if the function needs it. A pass may leave work for those after it.
var bodyPasses = [...]struct {
	need needs
	run  func(*worker, *ir.Function)
}{
	{needEdges, (*worker).mergeEdges},
	{needSwitches, (*worker).splitSwitches},
	{needCalls, (*worker).checkCalls},
	{needAllocas, (*worker).hoistAllocas},
	{needIntrinsics, (*worker).expandIntrinsics},
	{needAtomics, (*worker).expandAtomics},
	{needConstants, (*worker).expandConstants},
	{needFreezes, (*worker).removeFreezes},
	{needMemory, (*worker).retypeMemory},
	{needVectors, (*worker).splitVectors},
	{needWideMath, (*worker).expandWideMath},
	{needIntegers, (*worker).splitIntegers},
	{needConstants, (*worker).expandConstants},
	{needCasts, (*worker).legalizeSpaceCasts},
	{needBools, (*worker).expandBools},
	{needForms, (*worker).normalizeForms},
}

// legalizeBodies returns the intrinsics and kernels that are still called.
func (l *legalizer) legalizeBodies(ctx context.Context) map[*ir.Function]bool {
	workers := parallel.Apart[worker](l.m.Workers())
	for _, w := range workers {
		w.legalizer, w.used = l, map[*ir.Function]bool{}
	}
	fault.Check(l.m.ForEachBody(ctx, func(index int, f *ir.Function) { workers[index].legalizeBody(ctx, f) }))
	used := map[*ir.Function]bool{}
	for _, w := range workers {
		maps.Copy(used, w.used)
	}
	return used
}

func (w *worker) legalizeBody(ctx context.Context, f *ir.Function) {
	free := 64 * f.ValueCount()
	w.sizeLimit = maxGrowth + free
	f.SortBlocks()
	needed := w.scan(f)
	for _, pass := range bodyPasses {
		if needed&pass.need != 0 {
			fault.Check(ctx.Err())
			pass.run(w, f)
			if pass.need != needEdges { // which is common, and makes no work
				needed = w.scan(f)
			}
		}
	}
	if excess := f.ValueCount() - free; excess > 0 && w.grown.Add(int64(excess)) > maxGrowth {
		exceedGrowth()
	}
	for _, callee := range w.called {
		w.used[callee] = true
	}
}

// rewrite is [ir.Function.Rewrite] for the instructions that have a need.
func (w *worker) rewrite(f *ir.Function, need needs, visit func(b builder, v *ir.Value) *ir.Value) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if w.needsOf(v)&need == 0 {
			return v
		}
		w.checkGrowth(f)
		return visit(builder{b}, v)
	})
}

// The limits keep a few bytes of input from asking for gigabytes of code.
const (
	maxLanes       = 1 << 12
	maxIntegerBits = 1 << 16
	maxVectorBits  = 1 << 20
	maxGrowth      = 1 << 20
)

func (w *worker) checkGrowth(f *ir.Function) {
	if f.ValueCount() > w.sizeLimit {
		exceedGrowth()
	}
}

func exceedGrowth() {
	fault.Exceed("wide integers, long vectors or large aggregates need over a million instructions: use loops over memory")
}

func (l *legalizer) warn(message string) {
	if l.Warn != nil {
		l.Warn(message)
	}
}
