package bitcode

import (
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// debugRecord is a debug instruction that the stream holds after the instruction that it comes before.
type debugRecord struct {
	value  *ir.Value
	before int
}

// locationKey is [line, column, scope, inlined at, is implicit], with the nodes' numbers plus one.
type locationKey [5]uint64

type locationTable struct {
	index intern.Index
	keys  []locationKey
	nodes []*ir.Metadata
}

// at returns where the node for a key is, or is to go.
func (t *locationTable) at(key locationKey) **ir.Metadata {
	place, isNew := t.index.Place(intern.HashOf(key[:]), len(t.keys), func(place int) bool { return t.keys[place] == key })
	if isNew {
		t.keys, t.nodes = intern.Append(t.keys, key), intern.Append(t.nodes, nil)
	}
	return &t.nodes[place]
}

func (t *locationTable) clear() {
	t.index.Clear()
	t.keys, t.nodes = t.keys[:0], t.nodes[:0]
}

func (r *bodyReader) lastInstruction() *ir.Value {
	if len(r.instrs) == 0 {
		damaged("debug information comes before any instruction")
	}
	return r.instrs[len(r.instrs)-1]
}

func (r *bodyReader) location() {
	key := locationKey{r.ops.next(), r.ops.next(), r.ops.next(), r.ops.next(), r.ops.optional()}
	n := r.locations.at(key)
	if *n == nil {
		*n = r.arena.Hollow(ir.DILocation)
		r.linkSpecialized(*n, &nodeLayouts[mdLocation], operands{0, key[0], key[1], key[2] - 1, key[3], key[4]})
	}
	r.lastInstruction().Loc, r.lastLocation = *n, *n
}

// debugRecord reads [location, variable, expression, what is described], or [location, label].
func (r *bodyReader) debugRecord(code uint64) {
	r.lastInstruction()
	location, op := r.nodeOfKind(r.ops.next(), ir.DILocation), ir.OpDebugValue
	var record ir.DebugRecord
	if r.args = r.args[:0]; code == funcDebugLabel {
		op, record.Variable = ir.OpDebugLabel, r.nodeOfKind(r.ops.next(), ir.DILabel)
	} else {
		record.Variable, record.Expression = r.nodeOfKind(r.ops.next(), ir.DILocalVariable), r.nodeOfKind(r.ops.next(), ir.DIExpression)
		if code == funcDebugValueSimple {
			r.args = append(r.args, r.operand())
		} else {
			record.List = r.describedValues(r.ops.next())
		}
	}
	if code == funcDebugDeclare {
		op = ir.OpDebugDeclare
	}
	v := r.newValue(op, r.module.Types.Void, r.args)
	v.Loc = location
	v.SetDebugRecord(record)
	r.records = append(r.records, debugRecord{v, len(r.instrs) - 1})
}

// debugCall reads the arguments of a debug intrinsic: what is described, the variable and the expression; or a label.
func (r *bodyReader) debugCall(op ir.Op) {
	var record ir.DebugRecord
	if r.args = r.args[:0]; op == ir.OpDebugLabel {
		record.Variable = r.nodeOfKind(r.relative(), ir.DILabel)
	} else {
		record.List = r.describedValues(r.relative())
		record.Variable, record.Expression = r.nodeOfKind(r.relative(), ir.DILocalVariable), r.nodeOfKind(r.relative(), ir.DIExpression)
	}
	r.add(op, r.module.Types.Void, r.args...).SetDebugRecord(record)
}

// describedValues appends to args the values that a node wraps, and reports whether it is a list. An empty tuple
// stands for a value that is lost.
func (r *bodyReader) describedValues(id uint64) (list bool) {
	n := r.anyNode(id)
	switch {
	case n.Kind == ir.MDValue:
		r.args = append(r.args, n.AsValue())
	case n.Kind == ir.DIArgList:
		r.budget.spend(uint64(len(n.Elements())))
		for _, each := range n.Elements() {
			r.args = append(r.args, each.AsValue())
		}
	case n.Kind != ir.MDTuple:
		damaged("a debug record describes a %s", n.Kind)
	}
	return n.Kind == ir.DIArgList
}
