package abi

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// literal is a C string in a variable that never changes.
type literal struct {
	text     string
	variable *ir.Global
	offset   uint64
}

// isLiteral reports whether g, which may be nil, holds text that never changes.
func isLiteral(g *ir.Global) bool {
	return g != nil && g.Constant && !g.ExternallyInitialized && g.Init != nil && bytesOf(g.Init) != nil
}

// bytesOf returns what an array of bytes holds, or nil. Rust puts its strings in a struct of one member.
func bytesOf(c *ir.Value) []byte {
	if c.Op == ir.OpConstAggregate && c.Type.Kind == ir.KindStruct && len(c.Args) == 1 {
		c = c.Args[0]
	}
	switch t := c.Type; {
	case t.Kind != ir.KindArray || !t.Elem.IsInt() || t.Elem.Bits != 8:
		return nil
	case c.Op == ir.OpConstData:
		return c.Data()
	case c.Op == ir.OpConstNull:
		return []byte{0}
	}
	return nil
}

// literalAt returns the string at a constant address, and whether there is one.
func literalAt(layout *ir.Layout, pointer *ir.Value) (literal, bool) {
	base, offset := layout.Base(pointer)
	g := stripCasts(base).Global()
	if !isLiteral(g) || offset >= uint64(len(bytesOf(g.Init))) {
		return literal{}, false
	}
	text, _, _ := bytes.Cut(bytesOf(g.Init)[offset:], []byte{0})
	return literal{string(text), g, offset}, true
}

// inConstantMemory returns the address of a copy. Each role has its own.
func (l literal) inConstantMemory(m *ir.Module, role string) *ir.Value {
	data := ir.Data(m.Types.Array(m.Types.I8, uint64(len(l.text)+1)), append([]byte(l.text), 0))
	return &m.DeclareGlobal(fmt.Sprintf("spirvbridge.%s.%d.%d", role, l.variable.ID, l.offset), data.Type, ir.SpaceConstant, func(twin *ir.Global) {
		twin.Linkage, twin.Constant, twin.UnnamedAddr, twin.Init = ir.Private, true, true, data
	}).Value
}

// choices returns the operands of which a select or a phi is one.
func choices(v *ir.Value) []*ir.Value {
	switch {
	case v.IsConstant():
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpPhi:
		return v.Args
	}
	return nil
}

// literalsAt returns the strings that a pointer may be, by way of selects and phis, or nil if it may be anything else.
func literalsAt(layout *ir.Layout, pointer *ir.Value) (found []literal) {
	const maxChoices = 256
	seen := map[*ir.Value]bool{}
	for work := []*ir.Value{pointer}; len(work) > 0; work = work[1:] {
		v := stripCasts(work[0])
		if seen[v] {
			continue
		}
		seen[v], work = true, append(work, choices(v)...)
		leaf, isLeaf := literalAt(layout, v)
		if !isLeaf && choices(v) == nil || len(work) > maxChoices || len(seen) > maxChoices {
			return nil
		}
		if isLeaf {
			found = append(found, leaf)
		}
	}
	return found
}

// mirrors copies the selects and phis that choose among literals, to choose among other values.
type mirrors struct {
	f       *ir.Function
	waiting map[*ir.Value][]*ir.Value // the copies, by the instruction that they go before
}

// of takes a pointer that has [literalsAt], and what stands for each of them.
func (m *mirrors) of(pointer *ir.Value, t *ir.Type, standIn func(literal) *ir.Value) *ir.Value {
	copies := map[*ir.Value]*ir.Value{}
	var mirror func(v *ir.Value) *ir.Value
	mirror = func(v *ir.Value) *ir.Value {
		v = stripCasts(v)
		if copies[v] != nil {
			return copies[v]
		}
		if leaf, isLeaf := literalAt(m.f.Module.Layout, v); isLeaf {
			copies[v] = standIn(leaf)
			return copies[v]
		}
		twin := m.f.NewValue(v.Op, t, slices.Clone(v.Args)...)
		copies[v], twin.Loc = twin, v.Loc
		if v.Op == ir.OpPhi {
			twin.SetIncoming(slices.Clone(v.Incoming()))
		}
		for i, choice := range choices(v) {
			choices(twin)[i] = mirror(choice)
		}
		if m.waiting == nil {
			m.waiting = map[*ir.Value][]*ir.Value{}
		}
		m.waiting[v] = append(m.waiting[v], twin)
		return twin
	}
	return mirror(pointer)
}

// insert puts the copies in the function.
func (m *mirrors) insert() {
	if m.waiting == nil {
		return
	}
	for _, block := range m.f.Blocks {
		var instrs []*ir.Value
		for _, v := range block.Instrs {
			instrs = append(append(instrs, m.waiting[v]...), v)
		}
		block.Instrs = instrs
	}
}
