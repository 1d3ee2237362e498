package link

import (
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// match checks that the users of s can use winner in its place.
func (r *resolver) match(s, winner *ir.Symbol) {
	if s == winner || r.matched[s] {
		return
	}
	r.matched[s] = true
	var fits bool
	switch {
	case isCode(s) != isCode(winner) || s.Type.Space != winner.Type.Space:
	case isCode(s):
		fits = r.shapes.of(s.Elem) == r.shapes.of(winner.Elem) && r.passesAlike(s, winner)
	default:
		fits = r.holdsAlike(s, winner)
		r.alignments[winner] = max(r.alignments[winner], s.Align())
	}
	if !fits {
		fault.Reject("%q is %s in %s, but %s in %s", mangling.Readable(s.Name), r.describe(s), r.fileOf(s), r.describe(winner), r.fileOf(winner))
	}
	if isCode(s) {
		r.compareNames(s.Elem, winner.Elem)
	}
}

// isCode reports whether s is a function, or an alias of one.
func isCode(s *ir.Symbol) bool { return s.Elem.Kind == ir.KindFunc }

// copiedBytes returns the size of the copy that a call makes for a parameter, or 0.
func (r *resolver) copiedBytes(s *ir.Symbol, param int) uint64 {
	if byValue := s.Attributes().OfParam(param).Find("byval"); byValue != nil && byValue.Type != nil {
		return r.owners[s].Module.Layout.Size(byValue.Type)
	}
	return 0
}

func (r *resolver) passesAlike(a, b *ir.Symbol) bool {
	for i := range a.Elem.Fields {
		if a.Op == b.Op && r.copiedBytes(a, i) != r.copiedBytes(b, i) {
			return false
		}
	}
	return true
}

// holdsAlike compares variables. A compiler gives a definition the type of its initializer, which for an aggregate may be
// any of the same size, or longer if it ends in an array of unstated length.
func (r *resolver) holdsAlike(s, winner *ir.Symbol) bool {
	t := s.Elem
	switch {
	case r.shapes.of(t) == r.shapes.of(winner.Elem), t.Opaque, winner.Elem.Opaque:
		return true
	case s.Linkage == ir.Common && winner.Linkage == ir.Common:
		return true
	case !t.IsAggregate() || !winner.Elem.IsAggregate():
		return false
	case t.Kind == ir.KindArray && winner.Elem.Kind == ir.KindArray && !t.Elem.IsAggregate() && r.shapes.of(t.Elem) != r.shapes.of(winner.Elem.Elem):
		return false
	}
	return r.sizeOf(s) == r.sizeOf(winner) || isOpenEnded(t) || !isDefined(winner) && isOpenEnded(winner.Elem)
}

// isOpenEnded reports whether t may end in an array of unstated length, to which SPIR-V must give one element.
func isOpenEnded(t *ir.Type) bool {
	for t.Kind == ir.KindStruct && len(t.Fields) > 0 {
		t = t.Fields[len(t.Fields)-1]
	}
	return t.Kind == ir.KindArray && t.Len <= 1
}

// compareNames notes the structs that have different names in two types of one shape. Their values pass from unit to unit,
// so the program must have one type for both.
func (r *resolver) compareNames(a, b *ir.Type) {
	if a == nil || r.compared[[2]*ir.Type{a, b}] {
		return
	}
	r.compared[[2]*ir.Type{a, b}] = true
	if a.Kind == ir.KindStruct && (a.Name != b.Name || a.Identified != b.Identified) {
		r.renamed[r.shapes.of(a)] = true
	}
	r.compareNames(a.Elem, b.Elem)
	for i := range a.Fields {
		r.compareNames(a.Fields[i], b.Fields[i])
	}
}

func (r *resolver) isRenamed(t *ir.Type) bool { return len(r.renamed) > 0 && r.renamed[r.shapes.of(t)] }

func (r *resolver) describe(s *ir.Symbol) string {
	verb := "declared"
	if isDefined(s) {
		verb = "defined"
	}
	t := r.shapes.of(s.Elem)
	if !isCode(s) {
		return fmt.Sprintf("%s as a variable of %s in address space %d", verb, t, s.Type.Space)
	}
	var params []string
	for i, param := range t.Fields {
		if size := r.copiedBytes(s, i); size > 0 {
			params = append(params, fmt.Sprintf("%d bytes by value", size))
		} else {
			params = append(params, param.String())
		}
	}
	if t.Variadic {
		params = append(params, "...")
	}
	return fmt.Sprintf("%s as %s (%s)", verb, t.Elem, strings.Join(params, ", "))
}

// A Handle is what another unit tells of a function: that a pointer which it takes or returns is an image, a sampler or the
// like. A unit from an old LLVM that only passes such a value on cannot know.
type Handle struct {
	Function string
	Param    int // or -1 for the result
	Type     *ir.Type
}

// HiddenHandles returns, for each unit, the handles that it has as other types.
func HiddenHandles(units []Unit) [][]Handle {
	known := map[string][]*ir.Type{} // by function, the handles among its result and parameters
	eachFunction := func(visit func(unit int, name string, types []*ir.Type)) {
		for i, u := range units {
			for _, f := range u.Module.Functions {
				if !isLocal(&f.Symbol) {
					visit(i, f.Name, append([]*ir.Type{f.Result()}, f.Signature().Fields...))
				}
			}
		}
	}
	eachFunction(func(_ int, name string, types []*ir.Type) {
		for i, t := range types {
			if t.Kind == ir.KindTarget && known[name] == nil {
				known[name] = make([]*ir.Type, len(types))
			}
			if t.Kind == ir.KindTarget && len(known[name]) == len(types) {
				known[name][i] = t
			}
		}
	})
	hidden := make([][]Handle, len(units))
	eachFunction(func(unit int, name string, types []*ir.Type) {
		for i, handle := range known[name] {
			if handle != nil && len(known[name]) == len(types) && types[i].Kind != ir.KindTarget {
				hidden[unit] = append(hidden[unit], Handle{name, i - 1, handle})
			}
		}
	})
	return hidden
}
