package spvdiff

import (
	"fmt"
	"math"
	"slices"
	"strings"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// addPure records the spelling of a value that depends on nothing but its operands.
func (n *meaning) addPure(in spv.Instruction) {
	id, t := in.ResultID(), n.layout(in.TypeID())
	op, operands := in.Op(), in.Operands()
	if op == spv.OpSpecConstantOp {
		op, operands = spv.Op(operands[0]), operands[1:]
	}
	if a, ok := n.address(op, in.TypeID(), operands); ok {
		n.addresses[id] = a
		n.spelled[id] = n.shorten(a.String())
		return
	}
	if same := n.sameValue(op, in.TypeID(), operands); same != 0 && n.decorations(id) == "" {
		n.spelled[id] = n.value(same)
		return
	}
	if op == spv.OpSelect && isZero(n.value(operands[2])) && n.typeOf(operands[0]).Count == t.Count {
		if one, ok := n.splat(operands[1]); ok && one != 0 {
			n.widened[id] = widenedBool{operands[0], one < 0}
		}
	}
	isNumber := t.Kind == cltype.KindScalar && n.value(in.TypeID()) == t.Name
	switch {
	case op == spv.OpConstantNull && isNumber:
		n.spelled[id] = t.Name + " 0"
	case op == spv.OpConstant && isNumber:
		bits := literalBits(operands) & (math.MaxUint64 >> (64 - 8*t.Size))
		n.spelled[id] = t.Name + " " + t.Scalar.Format(bits)
		if t.Scalar.IsFloat() && math.IsNaN(t.Scalar.ToFloat(bits)) {
			n.spelled[id] += fmt.Sprintf("(%#x)", bits)
		}
	case op == spv.OpConstantComposite && !slices.ContainsFunc(operands, func(part uint32) bool { return !isZero(n.value(part)) }):
		n.spelled[id] = "ConstantNull." + n.value(in.TypeID())
	case op == spv.OpVectorExtractDynamic && n.isInteger(operands[1]):
		lane, _ := n.integer(operands[1])
		n.spelled[id] = n.shorten(fmt.Sprintf("CompositeExtract.%s(%s, %d)", n.value(in.TypeID()), n.value(operands[0]), lane))
	default:
		n.spelled[id] = n.shorten(n.spell(in))
	}
}

// sameValue returns the value that an operation only hands on, or 0.
func (n *meaning) sameValue(op spv.Op, resultType uint32, operands []uint32) uint32 {
	switch {
	case op == spv.OpCopyObject:
		return operands[0]
	case n.narrowsBool(op, operands):
		return n.widened[operands[0]].condition
	case op == spv.OpUConvert: // widened, and narrowed again
		wide := n.definedBy(operands[0], spv.OpUConvert)
		if wide != nil && n.typeID(wide[3]) == resultType && n.layout(wide.TypeID()).Size > n.layout(resultType).Size {
			return wide[3]
		}
	case op == spv.OpCompositeExtract && len(operands) == 2: // a lane that was just inserted
		insert := n.definedBy(operands[0], spv.OpCompositeInsert)
		for lanes := 16; lanes > 0 && len(insert) == 6; lanes-- {
			if insert[5] == operands[1] {
				return insert[3]
			}
			insert = n.definedBy(insert[4], spv.OpCompositeInsert)
		}
	case op == spv.OpCompositeInsert:
		return n.reassembled(resultType, operands)
	}
	return 0
}

// reassembled returns the vector that a chain of inserts copies lane by lane, or 0.
func (n *meaning) reassembled(resultType uint32, insert []uint32) (vector uint32) {
	t := n.layout(resultType)
	if t.Kind != cltype.KindVector || t.Count > 16 {
		return 0
	}
	for lane := t.Count - 1; lane >= 0; lane-- {
		if len(insert) != 3 || insert[2] != uint32(lane) {
			return 0
		}
		extract := n.definedBy(insert[0], spv.OpCompositeExtract)
		if len(extract) != 5 || extract[4] != insert[2] || n.typeID(extract[3]) != resultType || vector != 0 && n.value(extract[3]) != n.value(vector) {
			return 0
		}
		earlier := n.definedBy(insert[1], spv.OpCompositeInsert)
		vector, insert = extract[3], earlier[min(3, len(earlier)):]
	}
	return vector
}

// A widenedBool is an integer that is zero where a condition is false. OpenCL C's relational functions return these, so
// each trip through their names widens a result and tests it again.
type widenedBool struct {
	condition uint32
	negative  bool // where the condition is true
}

// narrowsBool reports whether a comparison only recovers the condition of a widenedBool.
func (n *meaning) narrowsBool(op spv.Op, operands []uint32) bool {
	if op != spv.OpINotEqual && op != spv.OpSLessThan {
		return false
	}
	w, ok := n.widened[operands[0]]
	return ok && isZero(n.value(operands[1])) && (op == spv.OpINotEqual || w.negative)
}

// splat returns the value of an integer constant, or of a constant vector whose lanes are all the same.
func (n *meaning) splat(id uint32) (int64, bool) {
	if in := n.definedBy(id, spv.OpConstantComposite); len(in) > 3 && slices.Min(in[3:]) == slices.Max(in[3:]) {
		id = in[3]
	}
	return n.integer(id)
}

func (n *meaning) isInteger(id uint32) bool {
	_, ok := n.integer(id)
	return ok
}

func isZero(spelled string) bool {
	name, isNumber := strings.CutSuffix(spelled, " 0")
	return isNumber && cltype.Named(name) != nil || strings.HasPrefix(spelled, "ConstantNull.")
}
