package link

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// list is the arrays with appending linkage that have one name, such as llvm.global_ctors.
type list struct {
	first   *ir.Global
	entries []*entry
}

type entry struct {
	from  *ir.Global
	value *ir.Value
	kept  bool
}

// gatherLists puts each entry in waiting, under the symbol that it is about. One that is about its whole unit, as most
// constructors are, goes under its list.
func (l *linker) gatherLists(waiting map[*ir.Symbol][]*entry) {
	byName := map[string]*list{}
	for _, u := range l.units {
		for _, g := range u.Module.Globals {
			if g.Linkage != ir.Appending || g.Init == nil || g.Init.IsZero() {
				continue
			}
			if g.Elem.Kind != ir.KindArray || !g.Init.HasMembers() || g.Init.IsUndef() {
				fault.Reject("%q in %s has appending linkage, and holds no array", g.Name, l.fileOf(&g.Symbol))
			}
			if byName[g.Name] == nil {
				byName[g.Name] = &list{first: g}
				l.lists = append(l.lists, byName[g.Name])
			}
			for i := range g.Elem.Len {
				e := &entry{from: g, value: g.Init.Member(i)}
				subject := subjectOf(e)
				byName[g.Name].entries, waiting[subject] = append(byName[g.Name].entries, e), append(waiting[subject], e)
			}
		}
	}
}

// subjectOf gives a constructor of a link-once variable that variable, so that only the copy which is chosen is set up.
func subjectOf(e *entry) *ir.Symbol {
	const dataField = 2
	subject := e.value
	if subject.Op == ir.OpConstAggregate {
		field := 0
		if e.from.Name == "llvm.global_ctors" || e.from.Name == "llvm.global_dtors" {
			field = dataField
		}
		if field < len(subject.Args) {
			subject = subject.Args[field]
		}
	}
	for subject.Op.IsCast() {
		subject = subject.Args[0]
	}
	if subject.Op != ir.OpGlobal && subject.Op != ir.OpFunction {
		return &e.from.Symbol
	}
	return symbolAt(subject)
}

func (l *linker) joinLists() {
	for _, each := range l.lists {
		t := l.types.of(each.first.Elem.Elem)
		var members []*ir.Value
		for _, e := range each.entries {
			if !e.kept {
				continue
			}
			member := conform(l.constant(e.value), t)
			if member == nil {
				fault.Reject("%q lists %s in %s, but %s in %s", e.from.Name, t, l.fileOf(&each.first.Symbol), e.value.Type, l.fileOf(&e.from.Symbol))
			}
			members = append(members, member)
		}
		if members != nil {
			array := l.out.Module.Types.Array(t, uint64(len(members)))
			g := l.out.Module.AddGlobal(each.first.Name, array, each.first.Type.Space)
			g.Linkage, g.Section, g.Init = ir.Appending, each.first.Section, ir.Aggregate(array, members...)
		}
	}
}

// conform returns an entry with the type that the first unit gave its entries, or nil. Compilers differ in the address
// spaces of the pointers.
func conform(c *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case c.Type == t:
		return c
	case c.IsZero():
		return ir.Null(t)
	case c.Type.IsPointer() && t.IsPointer():
		return ir.Expr(ir.OpAddrSpaceCast, t, c)
	case c.Op != ir.OpConstAggregate || t.Kind != ir.KindStruct || len(c.Args) != len(t.Fields):
		return nil
	}
	members := make([]*ir.Value, len(c.Args))
	for i, member := range c.Args {
		members[i] = conform(member, t.Fields[i])
		if members[i] == nil {
			return nil
		}
	}
	return ir.Aggregate(t, members...)
}
