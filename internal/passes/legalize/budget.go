package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// The limits keep a few bytes of input from asking for gigabytes of code.
const (
	maxLanes       = 1 << 12
	maxIntegerBits = 1 << 16
	maxVectorBits  = 1 << 20
	// All functions together may have maxGrowth values beyond their own shares.
	maxGrowth = 1 << 20
	// Values with no more pieces than this stay within a function's own share, so their work needs no forecast.
	fewPieces = 16
	// A list of this many pieces, or a constant of this many words, takes the memory of one value.
	piecesPerValue = 16
)

// growthFactor returns how many times its size a function may grow at no cost. That is less in a large module.
func growthFactor(m *ir.Module) int {
	const least, most, allShares = 4, 64, 1 << 22
	values := 1
	for _, f := range m.Functions {
		values += f.ValueCount()
	}
	return min(max(allShares/values, least), most)
}

func exceedGrowth() {
	fault.Exceed("wide integers, long vectors, large aggregates or traps need over a million instructions: use loops over memory")
}

// spend takes values from the budget that all functions share.
func (l *legalizer) spend(values int) {
	if l.grown.Add(int64(values)) > maxGrowth {
		exceedGrowth()
	}
}

// checkGrowth pays for what the current function has grown by.
func (w *worker) checkGrowth(f *ir.Function) {
	if excess := f.ValueCount() - w.paidFor; excess > 0 {
		w.paidFor += excess
		w.spend(excess)
	}
}

// piecesOf returns the lanes and the words of each into which a value of type t is split.
func (w *worker) piecesOf(t *ir.Type) (lanes, words int) {
	if t.IsAggregate() || w.traitsOf(t)&changesInMemory == 0 {
		return 1, 1
	}
	return t.Lanes(), max(int(t.Scalar().Bits+63)/64, 1)
}

// forecast refuses a function whose splitting would overrun the budget, before any of it is done. Counting instructions
// is not enough: lists of pieces and wide constants take memory too.
func (w *worker) forecast(f *ir.Function) {
	cost := 0
	for v := range f.Instructions() {
		cost += w.costOf(v)
	}
	if cost > w.paidFor+maxGrowth {
		exceedGrowth()
	}
}

// costOf estimates from below, in values, what splitting v takes.
func (w *worker) costOf(v *ir.Value) int {
	lanes, words := w.piecesOf(v.Type)
	listed, constants := lanes*words, 0
	for _, arg := range v.Args {
		argLanes, argWords := w.piecesOf(arg.Type)
		lanes, words, listed = max(lanes, argLanes), max(words, argWords), listed+argLanes*argWords
		if arg.IsConstant() {
			constants += argLanes * argWords
		}
	}
	cost := listed/piecesPerValue + constants/2
	switch {
	case callsIntrinsic(v, "llvm.clmul"): // which takes a step for each bit
		return cost + lanes*words*words*64
	case v.Callee() != nil && v.Callee().Intrinsic != "": // which may take one for each word
		return cost + lanes*words*max(words/8, 1)
	case v.Op == ir.OpLoad, v.Op == ir.OpStore, v.Op == ir.OpBitcast:
		return cost + w.regroupingCost(v.Type) + w.regroupingCost(v.Args[0].Type)
	case v.Op.IsBinary(), v.Op == ir.OpBuiltin:
		return cost + lanes*words/2
	}
	return cost
}

// regroupingCost is that of putting a vector's lanes together from words, each by a shift as wide as a lane.
func (w *worker) regroupingCost(t *ir.Type) int {
	if !t.IsVector() {
		return 0
	}
	lanes, words := w.piecesOf(t)
	return lanes * words * words / piecesPerValue
}
