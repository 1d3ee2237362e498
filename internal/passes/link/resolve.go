package link

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// resolver knows which symbol each name stands for.
type resolver struct {
	units  []Unit
	owners map[*ir.Symbol]*Unit
	byName map[string]*ir.Symbol

	// shapes has types without the names of their structs, in which those of different units can be compared.
	shapes     *typeCopier
	matched    map[*ir.Symbol]bool
	compared   map[[2]*ir.Type]bool
	renamed    map[*ir.Type]bool     // the shapes of structs that a declaration and its definition name differently
	alignments map[*ir.Symbol]uint64 // the most that any unit assumes of a variable
}

func newResolver(units []Unit) *resolver {
	r := &resolver{
		units: units, owners: map[*ir.Symbol]*Unit{}, byName: map[string]*ir.Symbol{}, shapes: newTypeCopier(ir.NewTypes(), always),
		matched: map[*ir.Symbol]bool{}, compared: map[[2]*ir.Type]bool{}, renamed: map[*ir.Type]bool{}, alignments: map[*ir.Symbol]uint64{},
	}
	for i := range units {
		for s := range symbols(units[i].Module) {
			r.owners[s] = &units[i]
		}
	}
	return r
}

func (r *resolver) fileOf(s *ir.Symbol) string { return r.owners[s].FileOf(s.Name) }

func (r *resolver) checkTargets() {
	first := r.units[0]
	for _, u := range r.units {
		if a, b := first.Module.Layout.PointerBits, u.Module.Layout.PointerBits; a != b {
			fault.Refuse("%s has %d-bit addresses, and %s has %d-bit ones: compile both for one target", first.FileOf(""), a, u.FileOf(""), b)
		}
	}
	leader := r.layoutLeader()
	layout := leader.Module.StatedLayout()
	for _, u := range r.units {
		if t := u.Module.Displaced(layout); t != nil {
			fault.Refuse("the data layouts of %s and %s differ on %s: compile both with one, or translate each to SPIR-V first",
				leader.FileOf(""), u.FileOf(""), t)
		}
	}
}

// layoutLeader returns the unit whose data layout the result gets: the first with an unusual one, or else the first.
func (r *resolver) layoutLeader() Unit {
	for _, u := range r.units {
		if u.Module.StatedLayout().Stated != nil {
			return u
		}
	}
	return r.units[0]
}

// isLocal reports whether s is its unit's alone. A kernel that sets up a unit is, though SPIR-V cannot say so.
func isLocal(s *ir.Symbol) bool {
	return s.Linkage.IsLocal() || s.Name == "" || s.Op == ir.OpFunction && s.Function().IsStructor()
}

// strength orders the claims of symbols to a name.
type strength uint8

const (
	optional strength = iota
	declared
	inlineCopy
	inLibrary
	linkOnce
	weak
	common
	strong
)

func (r *resolver) strengthOf(s *ir.Symbol) strength {
	switch {
	case s.Linkage == ir.ExternWeak:
		return optional
	case !isDefined(s):
		return declared
	case s.Linkage == ir.AvailableExternally:
		return inlineCopy
	case r.owners[s].Library:
		return inLibrary
	case s.Linkage == ir.LinkOnceAny || s.Linkage == ir.LinkOnceODR:
		return linkOnce
	case s.Linkage == ir.WeakAny || s.Linkage == ir.WeakODR:
		return weak
	case s.Linkage == ir.Common:
		return common
	}
	return strong
}

// chooseWinners gives each name to the strongest symbol that has it, and of equals to the first.
func (r *resolver) chooseWinners() {
	for _, u := range r.units {
		for s := range symbols(u.Module) {
			if !isLocal(s) && s.Linkage != ir.Appending && r.beats(s, r.byName[s.Name]) {
				r.byName[s.Name] = s
			}
		}
	}
}

func (r *resolver) beats(s, holder *ir.Symbol) bool {
	if holder == nil {
		return true
	}
	mine, held := r.strengthOf(s), r.strengthOf(holder)
	if mine == common && held == common {
		return r.sizeOf(s) > r.sizeOf(holder)
	}
	return mine > held
}

func (r *resolver) sizeOf(variable *ir.Symbol) uint64 {
	return r.owners[variable].Module.Layout.Size(variable.Elem)
}

// resolveAll chooses the winners, and checks all the units but for libraries, whose symbols count only once they are used.
func (r *resolver) resolveAll() {
	r.chooseWinners()
	for _, u := range r.units {
		for s := range symbols(u.Module) {
			switch winner := r.winner(s); {
			case u.Library || winner == s:
			case r.strengthOf(s) == strong:
				fault.Reject("%q is defined twice, in %s and in %s", mangling.Readable(s.Name), r.fileOf(winner), r.fileOf(s))
			default:
				r.match(s, winner)
			}
		}
	}
}

// KernelBodyPrefix is how clang, from version 21 on, names the function that callers of a kernel call.
const KernelBodyPrefix = "__clang_ocl_kern_imp_"

// winner returns the symbol that s stands for.
func (r *resolver) winner(s *ir.Symbol) *ir.Symbol {
	if isLocal(s) || s.Linkage == ir.Appending {
		return s
	}
	winner := r.byName[s.Name]
	if name, isBody := strings.CutPrefix(s.Name, KernelBodyPrefix); isBody && !isDefined(winner) {
		if kernel := r.byName[name]; kernel != nil && kernel.Op == ir.OpFunction && kernel.Function().Kernel != nil {
			return kernel // an older clang compiled it
		}
	}
	return winner
}
