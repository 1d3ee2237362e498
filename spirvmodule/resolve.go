package spirvmodule

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Declarations are what a module declares before anything else.
type Declarations struct {
	Version      Version
	Capabilities []Capability // ascending
	Extensions   []string     // sorted
}

// RequirementError says that a module uses something that the limits rule out.
type RequirementError struct {
	// What names it, as in "OpSDot" or "Decoration NoSignedWrap".
	What string
	// Version would allow it, unless it is VersionNone.
	Version Version
	// Extension would allow it, unless it is empty. If neither would, only shaders have it.
	Extension string
}

func (e *RequirementError) Error() string {
	switch {
	case e.Version != VersionNone && e.Extension != "":
		return fmt.Sprintf("%s needs SPIR-V %s or the extension %s", e.What, e.Version, e.Extension)
	case e.Version != VersionNone:
		return fmt.Sprintf("%s needs SPIR-V %s", e.What, e.Version)
	case e.Extension != "":
		return fmt.Sprintf("%s needs the extension %s", e.What, e.Extension)
	}
	return e.What + " is not available to kernels"
}

// Resolve returns the declarations of a kernel module with the lowest version
// that holds all that was recorded, or a *RequirementError. It takes an
// extension only for what no version up to limit gives. A nil allowed allows none.
// The result does not depend on the order of recording.
func (r *Requirements) Resolve(limit Version, allowed func(extension string) bool) (Declarations, error) {
	if allowed == nil {
		allowed = func(string) bool { return false }
	}
	s := resolver{limit: limit, allowed: allowed, stated: r.extensions}
	s.Version = max(r.version, Version10)
	if s.Version > limit {
		return Declarations{}, &RequirementError{What: "the module", Version: s.Version}
	}
	for _, name := range slices.Sorted(slices.Values(r.extensions)) {
		if !allowed(name) {
			return Declarations{}, &RequirementError{What: "the module", Version: VersionNone, Extension: name}
		}
		s.Extensions = append(s.Extensions, name)
	}
	for _, n := range r.needs() {
		if err := s.meet(n); err != nil {
			err.What = strings.TrimSpace(n.kind.String() + " " + n.name)
			return Declarations{}, err
		}
	}
	slices.Sort(s.Capabilities)
	slices.Sort(s.Extensions)
	return s.Declarations, nil
}

type need struct {
	kind OperandKind
	name string
	Availability
}

// needs lists what was recorded, with the choices last so that they can reuse what is forced.
func (r *Requirements) needs() []need {
	var needs []need
	for i, set := range &r.ops {
		for ; set != 0; set &= set - 1 {
			info := Op(64*i + bits.TrailingZeros64(set)).Info()
			needs = append(needs, need{0, info.Name, info.Availability})
		}
	}
	for _, f := range r.features {
		n := need{f.kind, f.info().Name, f.info().Availability}
		if f.kind == KindCapability {
			n.Availability = Availability{Version: Version10, Capabilities: []Capability{Capability(f.value)}}
		}
		needs = append(needs, n)
	}
	slices.SortFunc(needs, func(a, b need) int {
		return cmp.Or(cmp.Compare(len(a.Capabilities), len(b.Capabilities)), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
	return needs
}

type resolver struct {
	Declarations
	limit   Version
	allowed func(string) bool
	stated  []string // the extensions from AddExtension, which spare a higher version
}

func (s *resolver) meet(n need) *RequirementError {
	if len(n.Capabilities) > 0 {
		if err := s.chooseCapability(n.Capabilities); err != nil {
			return err
		}
	}
	return s.enable(&n.Availability)
}

// enable raises the version or adds an extension.
func (s *resolver) enable(a *Availability) *RequirementError {
	if slices.ContainsFunc(a.Extensions, func(name string) bool { return slices.Contains(s.stated, name) }) {
		return nil
	}
	if a.Version <= s.limit && a.Version != VersionNone {
		s.Version = max(s.Version, a.Version)
		return nil
	}
	if a.Version == VersionNone && len(a.Extensions) == 0 {
		return nil // its capability brings the extension
	}
	for _, name := range a.Extensions {
		if slices.Contains(s.Extensions, name) {
			return nil
		}
	}
	// Drivers know the INTEL names of the extensions that ALTERA took over.
	names := slices.Clone(a.Extensions)
	if len(names) > 1 && strings.HasPrefix(names[0], "SPV_ALTERA_") {
		slices.Reverse(names)
	}
	if i := slices.IndexFunc(names, s.allowed); i >= 0 {
		s.Extensions = append(s.Extensions, names[i])
		return nil
	}
	return &RequirementError{Version: a.Version, Extension: cmp.Or(names...)}
}

func (s *resolver) chooseCapability(choices []Capability) *RequirementError {
	for _, c := range choices {
		if slices.Contains(s.Capabilities, c) {
			return nil
		}
		if len(choices) > 1 && slices.ContainsFunc(s.Capabilities, func(have Capability) bool { return have.Implies(c) }) {
			return nil
		}
	}
	var first *RequirementError
	for _, kernelOnly := range [...]bool{true, false} {
		for _, c := range choices {
			if c.Implies(CapabilityShader) || c.Implies(CapabilityKernel) != kernelOnly {
				continue
			}
			trial := *s // appending to its slices leaves what s holds as it is
			err := trial.enableCapability(c)
			if err == nil {
				trial.Capabilities = append(trial.Capabilities, c)
				*s = trial
				return nil
			}
			first = cmp.Or(first, err)
		}
	}
	return cmp.Or(first, &RequirementError{Version: VersionNone})
}

func (s *resolver) enableCapability(c Capability) *RequirementError {
	info := KindCapability.Enumerant(uint32(c))
	err := s.enable(&info.Availability)
	for _, implied := range info.Capabilities {
		if err == nil {
			err = s.enableCapability(implied)
		}
	}
	return err
}

// Implies reports whether declaring c also declares other. It is true if they are equal.
func (c Capability) Implies(other Capability) bool {
	if c == other {
		return true
	}
	info := KindCapability.Enumerant(uint32(c))
	return info != nil && slices.ContainsFunc(info.Capabilities, func(next Capability) bool { return next.Implies(other) })
}
