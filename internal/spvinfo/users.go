package spvinfo

import (
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// CapabilityUsers names the functions that need a capability, through their own instructions or the types, constants
// and variables that those refer to.
func (m *Module) CapabilityUsers(wanted spv.Capability) []string {
	return m.users(func(in spv.Instruction) bool {
		if wanted == spv.CapabilityInt64Atomics {
			return in.Op().Info().Class == spv.ClassAtomic && max(m.layout(in.TypeID()).Size, m.typeOf(in[len(in)-1]).Size) == 8 &&
				m.definedBy(in.TypeID(), spv.OpTypeBool) == nil
		}
		needed := m.needs(in).Capabilities
		return slices.Contains(needed, wanted) || slices.Contains(in.Op().Info().Capabilities, wanted) ||
			wanted == spv.CapabilityFloat16 && slices.Contains(needed, spv.CapabilityFloat16Buffer)
	})
}

// ExtensionUsers names the functions that need an extension.
func (m *Module) ExtensionUsers(wanted string) []string {
	return m.users(func(in spv.Instruction) bool { return slices.Contains(m.needs(in).Extensions, wanted) })
}

// VersionUsers names the functions that need a later version than limit.
func (m *Module) VersionUsers(limit spv.Version) []string {
	return m.users(func(in spv.Instruction) bool { return m.needs(in).Version > limit })
}

// needs returns what a module with only this instruction would declare, choosing as this module did.
func (m *Module) needs(in spv.Instruction) spv.Declarations {
	var r spv.Requirements
	r.Add(in)
	// What this module does not declare, it cannot be asked about.
	declared, _ := r.Resolve(m.Version, func(name string) bool { return slices.Contains(m.Extensions, name) })
	return declared
}

func (m *Module) users(needs func(spv.Instruction) bool) []string {
	tainted := map[uint32]bool{}
	uses := func(in spv.Instruction) bool {
		found := needs(in) || slices.ContainsFunc(m.annotations[in.ResultID()], needs)
		_ = m.walk(in, func(kind spv.OperandKind, words []uint32) { // Read has checked it
			found = found || kind.Category() == spv.CategoryId && tainted[words[0]]
		})
		return found
	}
	for _, in := range m.globals {
		if id := in.ResultID(); id != 0 && uses(in) {
			tainted[id] = true
		}
	}
	var names []string
	for _, f := range m.functions {
		if slices.ContainsFunc(f.body, uses) {
			names = append(names, m.functionName(f.id))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
