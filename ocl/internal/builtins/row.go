// Package builtins is the one table of OpenCL C's builtins, and the code that reads it in both directions.
//
// A row pairs an OpenCL C prototype with a SPIR-V operation. Both have variables (the element type, the vector length,
// a rounding mode), and translating either way is the same three steps: bind the variables from what is at hand, check
// that the rest agrees, and write the other side with them. [Recognize] starts from a declaration and raises its calls
// to canonical instructions. A [Lowerer] starts from an instruction and lowers it to a call.
//
// Either way the first row that fits wins. So a name's first row decides what it becomes, an operation's first row
// decides its name, and later rows are synonyms.
package builtins

import (
	"iter"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A row is a builtin with all of its overloads.
type row struct {
	name  string // with placeholders in braces; see [placeholders]
	types class
	sig   sig
	does  operation // nil if the builtin is plain LLVM IR, and so never comes back
	via   bridge    // nil if the operands are the arguments, in order
}

// A family is a chapter of the table.
type family struct {
	title string
	// memory is the LLVM attribute that holds for those of its builtins that take no pointer and return something.
	memory string
	rows   []row
}

var families = [...]family{
	{"Work-item queries", "readnone", workItemRows[:]},
	{"Math", "readnone", mathRows[:]},
	{"Integers", "readnone", integerRows[:]},
	{"Common and geometric functions", "readnone", commonRows[:]},
	{"Relations and shuffles", "readnone", relationRows[:]},
	{"Conversions", "readnone", conversionRows[:]},
	{"Memory", "", memoryRows[:]},
	{"Barriers and fences", "", barrierRows[:]},
	{"Atomics", "", atomicRows[:]},
	{"Images", "readonly", imageRows[:]},
	{"Groups", "", groupRows[:]},
	{"Pipes", "", pipeRows[:]},
	{"Device enqueue", "", enqueueRows[:]},
	{"Printing and clocks", "", systemRows[:]},
}

// An entry is a row and its family.
type entry struct {
	*row
	family *family
}

func entries() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i := range families {
			for j := range families[i].rows {
				if !yield(entry{&families[i].rows[j], &families[i]}) {
					return
				}
			}
		}
	}
}

// A class says which overloads a row has: the kinds that its element type may be, and the lengths that it may not have.
type class uint32

const (
	fixed class = 0 // the prototype has no element type

	signedInts   class = 1<<mangling.Char | 1<<mangling.Short | 1<<mangling.Int | 1<<mangling.Long
	unsignedInts class = 1<<mangling.UChar | 1<<mangling.UShort | 1<<mangling.UInt | 1<<mangling.ULong
	ints               = signedInts | unsignedInts
	ints32       class = 1<<mangling.Int | 1<<mangling.UInt
	ints64       class = 1<<mangling.Long | 1<<mangling.ULong
	wordInts           = ints32 | ints64
	floats32     class = 1 << mangling.Float
	wordFloats         = floats32 | 1<<mangling.Double
	floats             = wordFloats | 1<<mangling.Half
	numbers            = ints | floats
	kinds              = numbers

	noScalar class = 1 << 24
	noThree  class = 1 << 25
	upToFour class = 1 << 26

	// before20 marks a name that does not come back under OpenCL C 2.0, which has a better one.
	before20 class = 1 << 27
)

func (c class) hasKind(kind mangling.Kind) bool { return c&kinds == 0 || c&kinds&(1<<kind) != 0 }

// hasLanes takes 0 for a scalar.
func (c class) hasLanes(lanes uint8) bool {
	switch lanes {
	case 0:
		return c&noScalar == 0
	case 2, 4:
		return true
	case 3:
		return c&noThree == 0
	case 8, 16:
		return c&upToFour == 0
	}
	return false
}

// An operation is the SPIR-V side of a row.
type operation interface {
	// pick returns the instruction for an element type.
	pick(mangling.Kind) ir.Builtin
	has(ir.Builtin) bool
	// sieve has the [sieveBit] of each instruction.
	sieve() uint64
}

type (
	// core is one instruction for every element type, or one each for signed, unsigned and floating-point elements.
	core []spv.Op
	// std is like core, in OpenCL.std.
	std []spv.OpenCLStd
	// anyOf is the instructions among which an irregular bridge chooses.
	anyOf []spv.Op
	// input is a built-in variable.
	input spv.BuiltIn
)

func byKind[Op any](ops []Op, kind mangling.Kind) Op {
	switch {
	case kind.IsFloat():
		return ops[len(ops)-1]
	case kind.IsUnsigned() && len(ops) > 1:
		return ops[1]
	}
	return ops[0]
}

func (o core) pick(kind mangling.Kind) ir.Builtin { return ir.Core(byKind(o, kind)) }
func (o core) has(b ir.Builtin) bool              { return slices.Contains(o, b.Op) }

func (o std) pick(kind mangling.Kind) ir.Builtin { return ir.Std(byKind(o, kind)) }
func (o std) has(b ir.Builtin) bool              { return b.Op == spv.OpExtInst && slices.Contains(o, b.Std) }

func (o anyOf) pick(mangling.Kind) ir.Builtin { return ir.Core(o[0]) }
func (o anyOf) has(b ir.Builtin) bool         { return core(o).has(b) }

func (o input) pick(mangling.Kind) ir.Builtin { return ir.Variable(spv.BuiltIn(o)) }
func (o input) has(b ir.Builtin) bool         { return b == o.pick(mangling.Void) }

func sieveBit(b ir.Builtin) uint64 {
	return 1 << ((uint32(b.Op) + uint32(b.Std) + uint32(b.Variable)) % 64)
}

func sieveOf[Op spv.Op | spv.OpenCLStd](ops []Op, builtin func(Op) ir.Builtin) (bits uint64) {
	for _, op := range ops {
		bits |= sieveBit(builtin(op))
	}
	return bits
}

func (o core) sieve() uint64  { return sieveOf(o, ir.Core) }
func (o std) sieve() uint64   { return sieveOf(o, ir.Std) }
func (o anyOf) sieve() uint64 { return sieveOf(o, ir.Core) }
func (o input) sieve() uint64 { return sieveBit(o.pick(mangling.Void)) }

// A bridge carries values between a call and an instruction. The regular one is [operands].
type bridge interface {
	// admits reports whether the overload that c has bound exists, where the row's class cannot say so.
	admits(c *call) bool
	// raise emits canonical IR for c.args, and returns what stands for the call.
	raise(c *call) *ir.Value
	// fit binds the variables of c from v, and reports whether the row can say what v does. It emits nothing.
	fit(c *call, v *ir.Value) bool
	// lower emits the call for an instruction that fits, and returns what stands for the instruction.
	lower(c *call, v *ir.Value) *ir.Value
}

func (r *row) bridge() bridge {
	if r.via == nil {
		return inOrder
	}
	return r.via
}

var inOrder bridge = operands(nil)

// A call is one use of a row, in either direction.
type call struct {
	*ir.Builder // nil while a declaration is being recognized
	entry
	binding
	module *ir.Module
	// source is the call that is being raised, or the instruction that is being lowered.
	source *ir.Value
	args   [maxParams]*ir.Value

	lowerer *Lowerer // nil when raising
	callee  *ir.Function
}
