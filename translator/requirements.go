package translator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Requirements are what a SPIR-V module declares that it needs of a device.
type Requirements struct {
	Version      spv.Version
	AddressBits  int
	Capabilities []spv.Capability
	Extensions   []string

	module *spv.Module
}

// DeclaredRequirements reads what a SPIR-V module declares, and checks no more than the lengths of its instructions. It is
// much quicker than [Load]. The result refers to the input, which must not change while it is in use.
func DeclaredRequirements(spirv []byte) (*Requirements, error) {
	return attempt(func() *Requirements { return requirementsOf(decode(spirv)) })
}

// Requirements returns what the module declares if it is [Module.Binary] SPIR-V, and otherwise what it would declare if
// it were written with these options.
func (m *Module) Requirements(ctx context.Context, options SPIRVOptions) (*Requirements, error) {
	if m.binary != nil {
		return DeclaredRequirements(m.binary)
	}
	spirv, err := m.ToSPIRV(ctx, options)
	if err != nil {
		return nil, err
	}
	return DeclaredRequirements(spirv)
}

func requirementsOf(module *spv.Module) *Requirements {
	fault.Check(module.CheckWordCounts())
	r := &Requirements{Version: module.Version, AddressBits: 64, module: module}
	for _, in := range module.Instructions() {
		switch op := in.Op(); {
		case len(in) < 2:
		case op == spv.OpCapability:
			r.Capabilities = append(r.Capabilities, spv.Capability(in[1]))
		case op == spv.OpExtension:
			r.Extensions = append(r.Extensions, literalString(in[1:]))
		case op == spv.OpMemoryModel && spv.AddressingModel(in[1]) == spv.AddressingModelPhysical32:
			r.AddressBits = 32
		case op == spv.OpFunction:
			return r
		}
	}
	return r
}

func literalString(words []uint32) string {
	text, _ := spv.DecodeString(words)
	return text
}

// CapabilityUsers names the functions that need a capability, through their own instructions or the types, constants
// and variables that those refer to.
func (r *Requirements) CapabilityUsers(wanted spv.Capability) []string {
	s := r.newSearch()
	return s.users(func(in spv.Instruction) bool {
		if wanted == spv.CapabilityInt64Atomics { // a store has its value last, and no result
			return in.Op().Info().Class == spv.ClassAtomic && cmp.Or(s.widths[in.TypeID()], s.widths[in[len(in)-1]]) == 64
		}
		needed := r.needs(in).Capabilities
		return slices.Contains(needed, wanted) || slices.Contains(in.Op().Info().Capabilities, wanted) ||
			wanted == spv.CapabilityFloat16 && slices.Contains(needed, spv.CapabilityFloat16Buffer)
	})
}

// ExtensionUsers names the functions that need an extension.
func (r *Requirements) ExtensionUsers(wanted string) []string {
	return r.newSearch().users(func(in spv.Instruction) bool { return slices.Contains(r.needs(in).Extensions, wanted) })
}

// VersionUsers names the functions that need a later version than limit.
func (r *Requirements) VersionUsers(limit spv.Version) []string {
	return r.newSearch().users(func(in spv.Instruction) bool { return r.needs(in).Version > limit })
}

// needs returns what a module with only this instruction would declare, choosing as this module did.
func (r *Requirements) needs(in spv.Instruction) spv.Declarations {
	var needed spv.Requirements
	needed.Add(in)
	// What this module does not declare, it cannot be asked about.
	declared, _ := needed.Resolve(r.Version, func(name string) bool { return slices.Contains(r.Extensions, name) })
	return declared
}

// search goes once through a module, in which what an id needs comes before the functions that use it.
type search struct {
	module  *spv.Module
	widths  map[uint32]int // of scalar types, and of their values
	names   map[uint32]string
	sets    map[uint32]string
	tainted map[uint32]bool
}

func (r *Requirements) newSearch() *search {
	return &search{r.module, map[uint32]int{}, map[uint32]string{}, map[uint32]string{}, map[uint32]bool{}}
}

func (s *search) users(needs func(spv.Instruction) bool) (names []string) {
	var function uint32
	for _, in := range s.module.Instructions() {
		usesTainted, wellFormed := s.scan(in)
		if !wellFormed {
			continue
		}
		if in.Op() == spv.OpFunction {
			function = in.ResultID()
		}
		switch op := in.Op(); {
		case !usesTainted && !needs(in):
		case function != 0:
			names = append(names, cmp.Or(s.names[function], fmt.Sprintf("%%%d", function)))
		case op.Info().Class == spv.ClassAnnotation && op != spv.OpDecorationGroup || op == spv.OpExecutionMode || op == spv.OpExecutionModeId:
			s.tainted[in[1]] = true
		default:
			s.tainted[in.ResultID()] = true
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// scan notes what an instruction defines, and reports whether it has to do with a tainted id.
func (s *search) scan(in spv.Instruction) (usesTainted, wellFormed bool) {
	var walk spv.WalkContext
	if len(in) > 3 && (in.Op() == spv.OpExtInst || in.Op() == spv.OpExtInstWithForwardRefsKHR) {
		walk.ExtInstSet = s.sets[in[3]]
	}
	if len(in) > 1 && in.Op() == spv.OpSwitch {
		walk.SelectorBits = s.widths[in[1]]
	}
	err := in.Walk(walk, func(kind spv.OperandKind, words []uint32) {
		usesTainted = usesTainted || kind.Category() == spv.CategoryId && s.tainted[words[0]]
	})
	if err != nil {
		return false, false
	}
	switch op := in.Op(); {
	case op == spv.OpExtInstImport:
		s.sets[in[1]] = literalString(in[2:])
	case op == spv.OpEntryPoint:
		s.names[in[2]] = literalString(in[3:])
	case op == spv.OpName:
		s.names[in[1]] = cmp.Or(s.names[in[1]], literalString(in[2:]))
	case op == spv.OpDecorate && spv.Decoration(in[2]) == spv.DecorationLinkageAttributes:
		s.names[in[1]] = literalString(in[3:])
	case op == spv.OpTypeInt || op == spv.OpTypeFloat:
		s.widths[in[1]] = int(in[2])
	case s.widths[in.TypeID()] != 0:
		s.widths[in.ResultID()] = s.widths[in.TypeID()]
	}
	return usesTainted, true
}
