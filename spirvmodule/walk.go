package spirvmodule

import "fmt"

// WalkContext holds what an instruction's own words do not say about its operands.
type WalkContext struct {
	// SelectorBits is the width of the selector of an OpSwitch. Zero means 32.
	SelectorBits int
	// ExtInstSet is the name of the set that an OpExtInst uses. The operands
	// of an unknown set, or of an unknown instruction, count as ids.
	ExtInstSet string
}

// Walk calls visit for each operand in order, starting with the result type and
// id. The words are a part of the instruction. The parameters of an enumerant
// and the halves of a pair count as operands; the literal of an OpSwitch case
// has the kind KindLiteralContextDependentNumber.
//
// Walk returns an error if the instruction does not fit the grammar. Otherwise
// it does not allocate.
func (in Instruction) Walk(ctx WalkContext, visit func(kind OperandKind, words []uint32)) error {
	info := in.Op().Info()
	if info == nil {
		return fmt.Errorf("unknown %s", in.Op())
	}
	first := info.firstOperand()
	if len(in) < first {
		return fmt.Errorf("%s has too few operands", info.Name)
	}
	if info.HasType {
		visit(KindIdResultType, in[1:2])
	}
	if info.HasResult {
		visit(KindIdResult, in[first-1:first])
	}
	w := walker{in: in, next: first, ctx: ctx}
	w.operands(info.Operands, visit)
	if w.err == nil && w.next < len(in) {
		w.fail("has too many operands")
	}
	return w.err
}

type walker struct {
	in   Instruction
	next int
	ctx  WalkContext
	err  error
}

type visitor = func(OperandKind, []uint32)

func (w *walker) fail(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf("%s %s", w.in.Op(), fmt.Sprintf(format, args...))
	}
	w.next = len(w.in)
}

func (w *walker) operands(list []Operand, visit visitor) {
	for i := range list {
		o := &list[i]
		if o.Quantifier == QuantifierOne || w.next < len(w.in) {
			w.operand(o.Kind, visit)
		}
		for o.Quantifier == QuantifierVariadic && w.next < len(w.in) {
			w.operand(o.Kind, visit)
		}
	}
}

// take visits the next n words, and reports whether they exist.
func (w *walker) take(kind OperandKind, n int, visit visitor) bool {
	if n > len(w.in)-w.next {
		w.fail("has too few operands")
		return false
	}
	w.next += n
	visit(kind, w.in[w.next-n:w.next])
	return true
}

func (w *walker) operand(kind OperandKind, visit visitor) {
	switch kind {
	case KindIdRef:
		w.take(kind, 1, visit)
	case KindLiteralString:
		if n := stringWords(w.in[w.next:]); n > 0 {
			w.take(kind, n, visit)
		} else {
			w.fail("has a string with no end")
		}
	case KindLiteralContextDependentNumber:
		w.take(kind, max(1, len(w.in)-w.next), visit)
	case KindPairLiteralIntegerIdRef:
		w.take(KindLiteralContextDependentNumber, max(1, (w.ctx.SelectorBits+31)/32), visit)
		w.take(KindIdRef, 1, visit)
	case KindPairIdRefLiteralInteger, KindPairIdRefIdRef:
		for _, half := range halvesOf(kind) {
			w.take(half, 1, visit)
		}
	default:
		if w.take(kind, 1, visit) {
			w.dependents(kind, w.in[w.next-1], visit)
		}
	}
}

// halvesOf returns the kinds in a pair.
func halvesOf(pair OperandKind) [2]OperandKind {
	switch pair {
	case KindPairLiteralIntegerIdRef:
		return [2]OperandKind{KindLiteralContextDependentNumber, KindIdRef}
	case KindPairIdRefLiteralInteger:
		return [2]OperandKind{KindIdRef, KindLiteralInteger}
	}
	return [2]OperandKind{KindIdRef, KindIdRef}
}

// dependents walks the operands that follow from the value of the one before.
func (w *walker) dependents(kind OperandKind, value uint32, visit visitor) {
	switch {
	case kind == KindLiteralExtInstInteger:
		if info := ExtInstInfo(w.ctx.ExtInstSet, value); info != nil {
			w.operands(info.Operands, visit)
			if w.next < len(w.in) {
				w.fail("%s has too many operands", info.Name)
			}
		}
	case kind == KindLiteralSpecConstantOpInteger:
		if info := coreTable.info(value); info != nil && info.HasType && Op(value) != OpSpecConstantOp {
			w.operands(info.Operands, visit)
		} else {
			w.fail("has the invalid operation %d", value)
		}
	case kind.Category() == CategoryValueEnum:
		w.parameters(kind, value, visit)
	case kind.Category() == CategoryBitEnum:
		for ; value != 0; value &= value - 1 {
			w.parameters(kind, value&-value, visit)
		}
	}
}

func (w *walker) parameters(kind OperandKind, value uint32, visit visitor) {
	if e := kind.Enumerant(value); e != nil {
		w.operands(e.Parameters, visit)
	} else {
		w.fail("has the unknown %s %d", kind, value)
	}
}
