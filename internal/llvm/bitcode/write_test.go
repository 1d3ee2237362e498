package bitcode

import (
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func TestWriteMakesNamesUnique(t *testing.T) {
	m := ir.NewModule()
	for _, linkage := range []ir.Linkage{ir.Internal, ir.External} {
		structure := m.Types.NewStruct("s").SetBody(false, m.Types.I8)
		g := m.AddGlobal("g", structure, 0)
		g.Linkage, g.Init = linkage, ir.Null(structure)
	}
	f := m.AddFunction("f", m.Types.Func(m.Types.Void, slices.Repeat([]*ir.Type{m.Types.I32}, 4), false))
	for i, name := range []string{"x", "x.1", "x", "a\x00b"} {
		f.Params[i].SetLocalName(name)
	}
	ir.NewBuilder(f).Return()
	f.Blocks[0].Name = "x"

	m = mustRead(t, mustWrite(t, m, 0))
	got := []string{m.Globals[0].Name, m.Globals[1].Name, m.Globals[0].Elem.Name, m.Globals[1].Elem.Name, m.Functions[0].Blocks[0].Name}
	for _, param := range m.Functions[0].Params {
		got = append(got, param.LocalName())
	}
	if want := []string{"g.1", "g", "s", "s.1", "x.3", "x", "x.1", "x.2", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriteGivesPhisAnEntryForEachEdge(t *testing.T) {
	m := ir.NewModule()
	f := m.AddFunction("f", m.Types.Func(m.Types.I32, []*ir.Type{m.Types.I1}, false))
	b, join := ir.NewBuilder(f), f.NewBlock()
	b.Branch(f.Params[0], join, join)
	b.Start(join)
	phi := b.Phi(m.Types.I32)
	phi.AddIncoming(b.I32(4), f.Blocks[0])
	b.Return(phi)

	phi = mustRead(t, mustWrite(t, m, 0)).Functions[0].Blocks[1].Instrs[0]
	if len(phi.Args) != 2 || !phi.Args[0].IsInt(4) || phi.Args[1] != phi.Args[0] {
		t.Errorf("the phi has %d entries", len(phi.Args))
	}
}

func TestWriteSharesEqualConstants(t *testing.T) {
	m := ir.NewModule()
	pair := m.Types.Vector(m.Types.I32, 2)
	for i, value := range []int64{5, 5, 6} {
		m.AddGlobal(string(rune('a'+i)), pair, 0).Init = ir.Int(pair, value)
	}
	globals := mustRead(t, mustWrite(t, m, 0)).Globals
	if globals[0].Init != globals[1].Init || !globals[2].Init.Uniform().IsInt(6) {
		t.Error("equal constants are written twice, or unequal ones once")
	}
}

func TestWriteKeepsToTheVersion(t *testing.T) {
	for _, test := range []struct {
		module  string
		version int
		message string
	}{
		{`@p = global ptr null`, 14, "no opaque pointers"},
		{`declare void @f(target("spirv.Event"))`, 15, `cannot hold the type target("spirv.Event")`},
	} {
		if _, err := Write(t.Context(), mustParse(t, test.module), Options{test.version}); !isFault(err, fault.Unsupported, test.message) {
			t.Errorf("want %q, got %v", test.message, err)
		}
	}
	m := mustParse(t, `declare void @f(ptr noalias writable)`)
	for version, kept := range map[int]bool{0: false, 17: false, 18: true} {
		set := mustRead(t, mustWrite(t, m, version)).Functions[0].Attributes().OfParam(0)
		if set.Has("writable") != kept || !set.Has("noalias") {
			t.Errorf("for LLVM %d: %v", version, set)
		}
	}
}

func TestLongMetadataChain(t *testing.T) {
	const length = 100_000
	m, n := ir.NewModule(), ir.NewTuple()
	for range length {
		n = ir.NewTuple(n)
	}
	m.SetNamed("chain", n)
	links := 0
	for n = mustRead(t, mustWrite(t, m, 0)).NamedNodes("chain")[0]; n.Op(0) != nil; n = n.Op(0) {
		links++
	}
	if links != length {
		t.Errorf("%d links", links)
	}
}
