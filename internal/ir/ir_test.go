package ir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLayout(t *testing.T) {
	ts := NewTypes()
	float3 := ts.Vector(ts.Float, 3)
	layout := &Layout{PointerBits: 64, NarrowSpaces: []Space{SpaceLocal}}
	for _, c := range []struct {
		t                  *Type
		store, size, align uint64
	}{
		{ts.I1, 1, 1, 1}, {ts.Int(24), 3, 4, 4}, {ts.Int(128), 16, 16, 8}, {float3, 12, 16, 16},
		{ts.Pointer(SpaceGlobal), 8, 8, 8}, {ts.Pointer(SpaceLocal), 4, 4, 4}, {ts.Array(float3, 0), 0, 0, 16},
		{ts.Array(ts.Array(float3, 2), 3), 96, 96, 16},
		{ts.Struct(false, ts.I8, float3, ts.I16), 48, 48, 16}, {ts.Struct(true, ts.I8, float3, ts.I16), 19, 19, 1},
	} {
		if store, size, align := layout.StoreSize(c.t), layout.Size(c.t), layout.Align(c.t); store != c.store || size != c.size || align != c.align {
			t.Errorf("%s: stores %d, takes %d, aligns to %d; want %d, %d, %d", c.t, store, size, align, c.store, c.size, c.align)
		}
	}
}

func TestEveryHalfSurvivesFloat64(t *testing.T) {
	ts := NewTypes()
	for _, format := range []*Type{ts.Half, ts.BFloat()} {
		for bits := range uint64(1 << 16) {
			if value := FromBits(format, bits).Float64(); !math.IsNaN(value) && Float(format, value).Imm != bits {
				t.Fatalf("%s %#x is %g, which became %#x", format, bits, value, Float(format, value).Imm)
			}
		}
	}
	for value, want := range map[float64]uint64{1: 0x3c00, 2049: 0x6800, 2051: 0x6802, 65519: 0x7bff, 65520: 0x7c00, 1e300: 0x7c00, -0x1p-25: 0x8000} {
		if got := Float(ts.Half, value).Imm; got != want {
			t.Errorf("%g rounds to %#x, want %#x", value, got, want)
		}
	}
}

func TestWideIntegersWrap(t *testing.T) {
	all := Int(NewTypes().Int(70), -1)
	if want := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 70), big.NewInt(1)); all.Big().Cmp(want) != 0 || all.IsInt(math.MaxUint64) {
		t.Errorf("-1 as i70 is %v", all.Big())
	}
}

func TestIntrinsicNames(t *testing.T) {
	for name, want := range map[string]string{
		"llvm.memcpy.p0i8.p1i8.i64": "llvm.memcpy", "llvm.vector.reduce.or.v4i1": "llvm.vector.reduce.or", "llvm.log2.bf16": "llvm.log2",
		"llvm.trap": "llvm.trap", "llvm.convert.to.fp16.f32": "llvm.convert.to.fp16", "memcpy": "",
	} {
		if got := intrinsicOf(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

// reaches is the definition that Dominators must meet: whether control can reach to without passing avoid.
func reaches(f *Function, to, avoid *Block) bool {
	seen := []*Block{f.Blocks[0]}
	for i := 0; i < len(seen); i++ {
		for _, succ := range seen[i].Succs {
			if seen[i] != avoid && !slices.Contains(seen, succ) {
				seen = append(seen, succ)
			}
		}
	}
	return to != avoid && slices.Contains(seen, to)
}

func TestDominatorsAndBlockOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		m := NewModule()
		f := m.AddFunction("f", m.Types.Func(m.Types.Void, nil, false))
		for range 2 + random.IntN(14) {
			f.AddBlock()
		}
		for _, block := range f.Blocks {
			for range random.IntN(4) {
				block.Succs = append(block.Succs, f.Blocks[1+random.IntN(len(f.Blocks)-1)])
			}
		}
		tree := f.Dominators()
		for _, a := range f.Blocks {
			for _, b := range f.Blocks {
				if want := !reaches(f, b, a); tree.Dominates(a, b) != want {
					t.Fatalf("Dominates(%d, %d) should be %v", a.ID, b.ID, want)
				}
			}
		}
		f.SortBlocks()
		for i, block := range f.Blocks[1:] {
			if !slices.Contains(f.Blocks[:i+1], tree.Parent(block)) {
				t.Fatalf("block %d is unreachable, or comes before its dominator", block.ID)
			}
		}
	}
}

func TestRewriteRedirectsPhisOfSplitBlocks(t *testing.T) {
	m := NewModule()
	f := m.AddFunction("f", m.Types.Func(m.Types.I32, []*Type{m.Types.I32}, false))
	b := NewBuilder(f)
	sum, entry, exit := b.BinaryInt(OpAdd, f.Params[0], 1), b.Block, f.NewBlock()
	b.Jump(exit)
	b.Start(exit)
	phi := b.Phi(m.Types.I32)
	phi.AddIncoming(sum, entry)
	b.Return(phi)

	var replacement *Value
	f.Rewrite(func(b *Builder, v *Value) *Value {
		if v != sum {
			return v
		}
		cell := b.Alloca(v.Type)
		b.Repeat(v.Args[0], func(index *Value) { b.Store(index, cell, 0) })
		replacement = b.Load(v.Type, cell, 0)
		return replacement
	})
	if err := m.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	if phi.Args[0] != replacement || phi.Incoming()[0] == entry || entry.Instrs[0].Op != OpAlloca {
		t.Errorf("the phi takes a %s from block %d", phi.Args[0].Op, phi.Incoming()[0].ID)
	}
}

func TestDeclarationsFromParallelWorkAreSorted(t *testing.T) {
	m := NewModule()
	names := []string{"c", "a", "b", "a"}
	err := m.InParallel(t.Context(), len(names), 4, func(_, index int) error {
		m.Declare(names[index], m.Types.Func(m.Types.Void, nil, false), nil)
		return nil
	})
	got := ""
	for _, f := range m.Functions {
		got += f.Name
	}
	if err != nil || got != "abc" {
		t.Errorf("got %q, %v", got, err)
	}
}
