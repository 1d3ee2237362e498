package legalize

import (
	"context"
	"maps"
	syncatomic "sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	"github.com/spirvbridge/spirvbridge/internal/passes"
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
	ExpectAssume         bool // make OpExpectKHR and OpAssumeTrueKHR
	BitInstructions      bool // make and keep OpBitReverse
	ArithmeticFence      bool // make OpArithmeticFenceEXT
	FunctionPointers     bool // keep llvm.global_ctors and llvm.global_dtors, and indirect and mismatched calls
	Derive               bool // replace the operations that only SPIR-V has: see [ir.Derived]
	FillWithStores       bool // never turn llvm.memset into a copy of constant memory

	BFloat            BFloatSupport
	FloatAtomicAdd    FloatWidths // make OpAtomicFAddEXT
	FloatAtomicMinMax FloatWidths // make OpAtomicFMinEXT and OpAtomicFMaxEXT

	// KeepIntrinsic, if set, gets the full name of an intrinsic that this package does not know, or of a trap, and says
	// whether its calls stay. It is called in parallel.
	KeepIntrinsic func(name string) bool
	// Warn, if set, is told of what has a meaning but no translation. It is not called in parallel.
	Warn func(message string)
}

// FloatWidths is a set of floating-point types.
type FloatWidths struct{ Half, BFloat, Float, Double bool }

func (set FloatWidths) has(t *ir.Type) bool {
	if t.Brain {
		return set.BFloat
	}
	return t.IsFloat() && (t.Bits == 16 && set.Half || t.Bits == 32 && set.Float || t.Bits == 64 && set.Double)
}

// legalizer is the state of one run. Workers only read it, but for grown.
type legalizer struct {
	Options
	m          *ir.Module
	shortPaths bool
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
	knownTraits  []traits              // by type ID
	computed     map[*ir.Value]bool    // see isComputed
	shiftAmounts [32]*ir.Value         // see shiftAmount
	sizeLimit    int                   // how many values the current function may grow to
	called       []*ir.Function        // the intrinsics and kernels that the last scan met
	used         map[*ir.Function]bool // those that finished bodies call
}

// Pass returns [Run] as a step of a longer pipeline.
func Pass(options Options) passes.Pass {
	return passes.Pass{Name: "legalize", Run: passes.With(Run, options), Leaves: options.Stage()}
}

// Run legalizes m in place. After an error, m is of no use.
func Run(ctx context.Context, m *ir.Module, options Options) error {
	l := &legalizer{Options: options, m: m, shortPaths: ir.TakesShortPaths(ctx)}
	l.inMemory = ir.NewTypeMap(m.Types, l.memoryType)
	l.withoutVectors = packedTypes(m.Types, l.vectorParts)
	l.withoutIntegers = packedTypes(m.Types, l.integerParts)
	w := &worker{legalizer: l, used: map[*ir.Function]bool{}}
	return passes.Pipeline{
		{Name: "settle vector compute", Run: passes.OnTables(l.settleVectorCompute)},
		{Name: "resolve aliases", Run: w.resolveAliases},
		{Name: "remove LLVM's own variables", Run: passes.OnTables(w.removeSpecialVariables)},
		{Name: "move variables", Run: w.moveVariables},
		{Name: "legalize initializers", Run: passes.OnTables(w.legalizeInitializers)},
		{Name: "shorten initializers", Run: passes.OnTables(w.shortenInitializers)},
		{Name: "wrap kernels that take odd values", Run: w.wrapKernels(w.takesOddValues)},
		{Name: "legalize bodies and signatures", Run: w.legalizeFunctions},
		{Name: "wrap kernels that are called", Run: w.wrapKernels(w.isCalled)},
		{Name: "hold bfloat as bits", Run: l.holdBFloatAsBits},
		{Name: "remove unused symbols", Run: passes.OnTables(w.removeUnusedSymbols), Leaves: options.Stage()},
	}.Run(ctx, m, ir.Canonical())
}

// bodyPasses run in this order, each only if the function needs it. A pass may leave work for those after it.
var bodyPasses = [...]struct {
	name string
	need needs
	run  func(*worker, *ir.Function)
}{
	{"merge edges", needEdges, (*worker).mergeEdges},
	{"split switches", needSwitches, (*worker).splitSwitches},
	{"check calls", needCalls, (*worker).checkCalls},
	{"hoist allocas", needAllocas, (*worker).hoistAllocas},
	{"expand intrinsics", needIntrinsics, (*worker).expandIntrinsics},
	{"expand atomics", needAtomics, (*worker).expandAtomics},
	{"expand constants", needConstants, (*worker).expandConstants},
	{"compute bfloat in float", needBFloat, (*worker).computeBFloatInFloat},
	{"remove freezes", needFreezes, (*worker).removeFreezes},
	{"retype memory", needMemory, (*worker).retypeMemory},
	{"split vectors", needVectors, (*worker).splitVectors},
	{"expand wide math", needWideMath, (*worker).expandWideMath},
	{"split integers", needIntegers, (*worker).splitIntegers},
	{"expand constants again", needConstants, (*worker).expandConstants},
	{"legalize casts between spaces", needCasts, (*worker).legalizeSpaceCasts},
	{"expand booleans", needBools, (*worker).expandBools},
	{"normalize forms", needForms, (*worker).normalizeForms},
}

func (w *worker) legalizeFunctions(ctx context.Context, m *ir.Module) {
	workers := parallel.Apart[worker](m.Workers())
	for _, each := range workers {
		each.legalizer, each.used = w.legalizer, map[*ir.Function]bool{}
	}
	fault.Check(m.ForEachBody(ctx, func(index int, f *ir.Function) { workers[index].legalizeBody(ctx, f) }))
	for _, each := range workers {
		maps.Copy(w.used, each.used)
	}
	w.legalizeSignatures()
}

func (w *worker) isCalled(f *ir.Function) bool { return w.used[f] }

func (w *worker) legalizeBody(ctx context.Context, f *ir.Function) {
	free := 64 * f.ValueCount()
	w.sizeLimit = maxGrowth + free
	f.SortBlocks()
	needed := w.scan(f)
	for _, pass := range bodyPasses {
		if needed&pass.need != 0 {
			fault.Check(ctx.Err())
			pass.run(w, f)
			passes.VerifyBody(ctx, pass.name, f, ir.Canonical())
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
