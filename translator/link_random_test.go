package translator

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
)

// outputOf launches a random program a few times in the evaluator, as a driver would get it.
func outputOf(t *testing.T, m *Module, seed uint64) []byte {
	t.Helper()
	spirv := got(m.ToSPIRV(irtest.Verifying(t), SPIRVOptions{}))(t)
	machine, out := eval.New(unread(spirv).forDevice(t.Context())), make([]byte, randomir.OutputSize)
	for launch := range 2 {
		got(machine.Call(randomir.Kernel(seed), machine.Buffer(out), machine.BufferIn(ir.SpaceConstant, randomir.Input(seed, launch))))(t)
	}
	return out
}

func definitions(m *ir.Module) (all []*ir.Symbol) {
	for _, g := range m.Globals {
		all = append(all, &g.Symbol)
	}
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			all = append(all, &f.Symbol)
		}
	}
	return all
}

// split deals the definitions of a program out to some units, and returns their text. Each unit has a copy of its own of
// some functions, either link-once or under a local name that the others use too.
func split(t *testing.T, program []byte, count int, random *rand.Rand) [][]byte {
	const linkOnce, local = -1, -2
	var homes []int
	units := make([][]byte, count)
	for unit := range units {
		m := got(text.Parse(t.Context(), program))(t)
		var roots []*ir.Value
		for i, s := range definitions(m) {
			f := s.Function()
			if unit == 0 {
				homes = append(homes, random.IntN(count))
				if f != nil && f.CallConv != ir.CallSPIRKernel && s.Linkage.IsLocal() && random.IntN(3) == 0 {
					homes[i] = linkOnce - random.IntN(2)
				}
			}
			switch s.Linkage = ir.External; {
			case homes[i] == linkOnce:
				s.Linkage = ir.LinkOnceODR
			case homes[i] == local:
				s.Linkage = ir.Internal
			case homes[i] == unit:
				roots = append(roots, &s.Value)
			case f != nil:
				f.DropBody()
			default:
				s.Global().Init = nil
			}
		}
		link.Prune(m, roots)
		m.AddGlobal(fmt.Sprint("unit", unit), m.Types.I8, ir.SpaceGlobal).Init = ir.Null(m.Types.I8)
		for i, s := range definitions(m) {
			if s.Linkage.IsLocal() {
				s.Function().SetName(fmt.Sprint("helper", i))
			}
		}
		units[unit] = got(text.Print(t.Context(), m, text.Options{}))(t)
	}
	return units
}

// disguised returns a unit in some format that a compiler may have left it in.
func disguised(t *testing.T, unit []byte, random *rand.Rand) *Module {
	m := loaded(t, "", unit)
	switch random.IntN(4) {
	case 0:
		return loaded(t, "", got(m.ToSPIRV(t.Context(), SPIRVOptions{Extensions: []string{"SPV_KHR_linkonce_odr"}}))(t))
	case 1:
		return loaded(t, "", got(m.ToLLVM(t.Context(), LLVMOptions{LLVMVersion: 14}))(t))
	}
	return m
}

func TestSplitProgramsLinkBackInAnyOrder(t *testing.T) {
	ctx := irtest.Verifying(t)
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			program := randomir.Module(randomir.Poison|randomir.AliasScopes|randomir.LibraryNames, seed)
			want := outputOf(t, loaded(t, "", program), seed)
			var units []*Module
			for _, unit := range split(t, program, 2+random.IntN(4), random) {
				units = append(units, disguised(t, unit, random))
			}
			for way, join := range []func() (*Module, error){
				func() (*Module, error) { return Link(ctx, units, LinkOptions{}) },
				func() (*Module, error) { // in two steps
					return Link(ctx, slices.Concat(units[2:], []*Module{got(Link(ctx, units[:2], LinkOptions{}))(t)}), LinkOptions{})
				},
				func() (*Module, error) { // all but the kernel's unit as libraries
					at := slices.IndexFunc(units, func(m *Module) bool { return len(m.Kernels()) > 0 })
					return Link(ctx, units[at:at+1], LinkOptions{Libraries: slices.Delete(slices.Clone(units), at, at+1)})
				},
			} {
				random.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
				linked := got(got(join())(t).Executable(ctx, ExecutableOptions{}))(t)
				if !bytes.Equal(outputOf(t, linked, seed), want) {
					t.Errorf("linked in way %d, it computes something else", way)
				}
			}
		})
	}
}
