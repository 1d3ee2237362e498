package text

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func isDebugIntrinsic(name string) bool { return strings.HasPrefix(name, "llvm.dbg.") }

// debugRecord reads a record such as #dbg_value(...).
func (p *parser) debugRecord(v *ir.Value) {
	kind, ok := strings.CutPrefix(p.text, "dbg_")
	if !ok {
		p.unexpected("an instruction")
	}
	p.debugOperands(v, kind, func() {})
	p.expect(',')
	v.Loc = p.node()
	p.expect(')')
}

// debugIntrinsic reads a call of llvm.dbg.value or its like, from the callee on.
func (p *parser) debugIntrinsic(v *ir.Value) {
	v.Imm, v.Flags = 0, 0
	p.debugOperands(v, strings.TrimPrefix(p.text, "llvm.dbg."), func() {
		if p.acceptWord("i64") { // the offset that dbg.value once had
			p.unsigned(64)
			p.expect(',')
		}
		p.expectWord("metadata")
	})
	p.expect(')')
	p.functionAttributes()
}

// debugOperands reads what records and intrinsics share; prefix reads what comes before each operand.
func (p *parser) debugOperands(v *ir.Value, kind string, prefix func()) {
	switch kind {
	case "declare":
		v.Op = ir.OpDebugDeclare
	case "value", "assign", "addr", "declare_value":
		v.Op = ir.OpDebugValue
	case "label":
		v.Op = ir.OpDebugLabel
	default:
		p.refuse(p.spelling())
	}
	p.next()
	p.expect('(')
	prefix()
	nextOperand := func() {
		p.expect(',')
		prefix()
	}
	var record ir.DebugRecord
	if v.Op == ir.OpDebugLabel {
		record.Variable = p.node()
	} else {
		record.List = p.debugLocations()
		nextOperand()
		record.Variable = p.node()
		nextOperand()
		record.Expression = p.node()
	}
	switch kind {
	case "addr":
		record.Expression = dereferenced(record.Expression)
	case "assign": // the store that it is linked to, the address, and the address's expression
		base := len(p.valueStack)
		for range 3 {
			nextOperand()
			p.debugLocations()
		}
		pop(&p.valueStack, base)
	}
	v.SetDebugRecord(record)
}

// dereferenced returns an expression for the value at the address that expression gives.
func dereferenced(expression *ir.Metadata) *ir.Metadata {
	end := 0
	for end < len(expression.Steps()) && expression.Steps()[end] != operationFragment {
		end = min(end+1+operandCount(expression.Steps()[end]), len(expression.Steps()))
	}
	return ir.NewExpression(slices.Insert(slices.Clone(expression.Steps()), end, operationDeref)...)
}

// debugLocations pushes the values that a debug instruction describes, and reports whether they were a list.
func (p *parser) debugLocations() bool {
	switch {
	case p.kind == tokenMetadata && p.text == "DIArgList":
		p.next()
		p.expect('(')
		for i := 0; p.more(i, ')'); i++ {
			p.push(p.typedValue())
		}
		return true
	case p.kind == tokenMetadata || p.kind == tokenTuple || p.is("distinct"): // the value is lost
		p.node()
	default:
		p.push(p.typedValue())
	}
	return false
}
