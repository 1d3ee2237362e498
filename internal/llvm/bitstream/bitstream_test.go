package bitstream

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

const testMagic = "TEST"

// found is a record, or with a nil Ops a block, as a walk of the stream meets it.
type found struct {
	code uint64
	ops  []uint64
	blob string
}

func walk(block Block, info Info) (all []found) {
	var r Reader
	for r.Open(block, info); r.Left() > 0; {
		switch entry := r.Next(); {
		case entry == Record:
			all = append(all, found{r.Code, append([]uint64{}, r.Ops...), string(r.Blob)})
		case entry == SubBlock && r.Sub.ID == InfoBlockID:
			info = ReadInfo(r.Sub)
		case entry == SubBlock:
			all = append(append(all, found{code: uint64(r.Sub.ID)}), walk(r.Sub, info)...)
		}
	}
	return all
}

func expectStream(t *testing.T, data []byte, want []found) {
	t.Helper()
	got := walk(Top(data), nil)
	if !slices.EqualFunc(got, want, func(a, b found) bool { return a.code == b.code && slices.Equal(a.ops, b.ops) && a.blob == b.blob }) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestKnownBytes(t *testing.T) {
	// The block in which LLVM 14 and later keep their strings, here holding "ab".
	want := []byte("TEST" + "\x5d\x0c\x00\x00" + "\x03\x00\x00\x00" + "\x12\x03\x94\x02" + "ab\x00\x00" + "\x00\x00\x00\x00")
	w := NewWriter(testMagic, 0)
	w.Enter(23, 3)
	w.Blob(w.Define(Literal(1), Blob()), nil, []byte("a"), "b")
	w.Leave()
	if !bytes.Equal(w.Bytes(), want) {
		t.Errorf("got % x", w.Bytes())
	}
	expectStream(t, want, []found{{code: 23}, {code: 1, blob: "ab"}})
}

func sampleStream(seed uint64) ([]byte, []found) {
	random := rand.New(rand.NewPCG(seed, 0))
	abbrevs := []Abbrev{{Literal(5), Fixed(3), VBR(4), Literal(1)}, {Literal(6), Fixed(32), Array(), Char6()}, {Literal(7), Array(), VBR(6)}}
	w, want := NewWriter(testMagic, 0), []found{{code: 8}}
	var withheld []uint64 // by key
	records := func(w *Writer) {
		for range 30 {
			ops := make([]uint64, random.IntN(5))
			for i := range ops {
				ops[i] = []uint64{1, 1, 'a', '_', 'a' + 256, random.Uint64() >> random.IntN(64), 1<<64 - 1}[random.IntN(7)]
			}
			choice, written := random.IntN(len(abbrevs)), slices.Clone(ops)
			for i, op := range ops {
				if w.gapMark != 0 && (op >= gapMark || random.IntN(3) == 0) {
					written[i], withheld = Gap(uint32(len(withheld))), append(withheld, op)
				}
			}
			w.Abbreviated(NthAbbrev(choice), written...) // which often do not fit
			want = append(want, found{code: abbrevs[choice][0].value, ops: ops})
		}
	}
	w.Enter(8, 3)
	w.SetInfo(Info{9: abbrevs})
	w.Enter(9, 4)
	want = append(want, found{code: 9})
	records(w)
	w.Leave()
	drafter := NewDrafter(w.info)
	want = append(want, found{code: 9})
	draft := drafter.Draft(9, 5, func() {
		records(drafter)
		drafter.Enter(9, 4)
		want = append(want, found{code: 9})
		records(drafter)
		drafter.Leave()
		drafter.Numbers(1, Gap(0))
		want = append(want, found{code: 1, ops: []uint64{Gap(0)}})
	})
	w.Add(draft.Fill(func(key uint32) uint64 { return withheld[key] }))
	w.Record(300, 1, 2)
	w.Leave()
	return w.Bytes(), append(want, found{code: 300, ops: []uint64{1, 2}})
}

func TestWriteThenRead(t *testing.T) {
	for seed := range uint64(100) {
		data, want := sampleStream(seed)
		expectStream(t, data, want)
	}
}

func TestNumbers(t *testing.T) {
	want := []uint64{0, 31, 32, 1 << 40}
	if got := Numbers(PackNumbers(want), 4); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if err := fault.Catch(func() { Numbers(PackNumbers(want), 1<<60) }); err == nil {
		t.Error("more numbers than bits were read")
	}
}

func TestDamage(t *testing.T) {
	for message, write := range map[string]func(w *Writer){
		"not defined":       func(w *Writer) { w.fixed(firstAbbrevID, 3) },
		"runs past its end": func(w *Writer) { w.fixed(idUnabbreviated, 3); w.vbr(1, 6); w.vbr(1<<50, 6) },
		"more than 64 bits": func(w *Writer) {
			w.fixed(idUnabbreviated, 3)
			w.fixed(1<<32-1, 32)
			w.fixed(1<<32-1, 32)
			w.fixed(1<<32-1, 32)
		},
		"where its length says": func(w *Writer) { w.fixed(0, 32); w.fixed(0, 32) },
		"wrong operand":         func(w *Writer) { w.Define(Literal(1), VBR(1)) },
		"wrong array":           func(w *Writer) { w.Define(Literal(1), Array(), Fixed(0)) },
		"wrong length":          func(w *Writer) { w.Define(make(Abbrev, maxAbbrevOperands+1)...) },
	} {
		w := NewWriter(testMagic, 0)
		w.Enter(8, 3)
		write(w)
		w.Leave()
		if err := fault.Catch(func() { walk(Top(w.Bytes()), nil) }); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("want %q, got %v", message, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	data, _ := sampleStream(1)
	f.Add(data)
	f.Add(data[:len(data)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < len(testMagic) {
			return
		}
		if found, _ := errors.AsType[*fault.Error](fault.Catch(func() { walk(Top(data), nil) })); found != nil && found.Kind != fault.Invalid {
			t.Fatal(found)
		}
	})
}

// Numbers of every length lie at every place in a window, in records that forks write and a skim passes.
func TestForkedRecordsCanBeSkimmedAndRevisited(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), NewWriter(testMagic, 0)
	w.Enter(9, 4)
	var want []found
	for range 50 {
		fork := w.Fork()
		for range random.IntN(9) {
			ops := make([]uint64, random.IntN(50))
			for i := range ops {
				ops[i] = random.Uint64() >> (64 - random.IntN(1+random.IntN(65)))
			}
			want = append(want, found{code: random.Uint64N(99), ops: ops})
			fork.Numbers(want[len(want)-1].code, ops...)
		}
		w.Join(fork)
	}
	w.Leave()
	expectStream(t, w.Bytes(), append([]found{{code: 9}}, want...))

	var r Reader
	r.Open(Top(w.Bytes()), nil)
	r.Next()
	r.Open(r.Sub, nil)
	for i, each := range want {
		place, isRecord := r.Skim()
		twin := r.Twin()
		twin.Revisit(place)
		if !isRecord || r.Code != each.code || twin.Code != each.code || !slices.Equal(twin.Ops, each.ops) {
			t.Fatalf("record %d is %d %v, and should be %v", i, twin.Code, twin.Ops, each)
		}
	}
	if _, more := r.Skim(); more {
		t.Error("the block goes on")
	}
}
