package eval_test

import (
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

func run(t *testing.T, body string) (eval.Value, error) {
	t.Helper()
	m, err := text.ParseCanonical(t.Context(), []byte("define i64 @f(ptr addrspace(1) %p) {\n"+strings.ReplaceAll(body, ";", "\n")+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	machine := eval.New(m)
	return machine.Call("f", machine.Buffer([]byte{1, 2, 3, 4, 5, 6, 7, 0x88}))
}

func TestValues(t *testing.T) {
	for body, want := range map[string]uint64{
		"%x = load i24, ptr addrspace(1) %p; %r = zext i24 %x to i64; ret i64 %r":                                               0x030201,
		"%x = load <16 x i4>, ptr addrspace(1) %p; %l = extractelement <16 x i4> %x, i8 15; %r = sext i4 %l to i64; ret i64 %r": 1<<64 - 8,
		"%x = mul i128 u0xFFFFFFFFFFFFFFFF, 16; %h = lshr i128 %x, 64; %r = trunc i128 %h to i64; ret i64 %r":                   15,
		"%r = srem i64 -7, 4; ret i64 %r":                                            1<<64 - 3,
		"%f = uitofp i64 16777217 to float; %r = fptoui float %f to i64; ret i64 %r": 16777216,
		"%r = builtin i64 std rotate(i64 u0x8000000000000001, i64 65); ret i64 %r":   3,
		"%x = shl i64 1, 64; %r = select i1 false, i64 %x, i64 9; ret i64 %r":        9,
	} {
		if got, err := run(t, body); err != nil || got.Bits == nil || got.Bits.Uint64() != want {
			t.Errorf("%s: got %v, %v; want %d", body, got.Bits, err, want)
		}
	}
}

func TestUndefinedBehaviour(t *testing.T) {
	const next = "%q = getelementptr i8, ptr addrspace(1) %p, i64 1;"
	for body, want := range map[string]string{
		next + "%x = load i16, ptr addrspace(1) %q, align 2; ret i64 0":                    "not aligned",
		next + "%x = load i64, ptr addrspace(1) %q, align 1; ret i64 0":                    "outside",
		"%q = addrspacecast ptr addrspace(1) %p to ptr; %x = load i64, ptr %q; ret i64 %x": "address space",
		"%x = shl i1 true, true; br i1 %x, label %a, label %a; a: ret i64 0":               "poison",
		"%x = udiv i64 1, 0; ret i64 %x":                                                   "zero",
	} {
		if _, err := run(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want an error about %q", body, err, want)
		}
	}
}
