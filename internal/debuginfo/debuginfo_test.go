package debuginfo

import (
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func TestParseExpression(t *testing.T) {
	const plus, entryValue = 0x22, 0x1003
	for _, c := range []struct {
		ints, want []uint64
		ok         bool
	}{
		{nil, nil, true},
		{[]uint64{Deref, Fragment, 8, 16}, []uint64{Deref, Fragment, 8, 16}, true},
		{[]uint64{Constu, Fragment, plus, StackValue}, []uint64{Constu, Fragment, plus, StackValue}, true},
		{[]uint64{Argument, 0, StackValue}, []uint64{StackValue}, true},
		{[]uint64{Argument, 0, Argument, 1, plus, Fragment, 0, 8}, []uint64{Fragment, 0, 8}, false},
		{[]uint64{StackValue, Deref}, nil, false},
		{[]uint64{Fragment, 0, 8, Deref}, nil, false},
		{[]uint64{Constu}, nil, false},
		{[]uint64{Swap}, nil, false},
		{[]uint64{entryValue, 1}, nil, false},
	} {
		if got, ok := ParseExpression(c.ints); ok != c.ok || !slices.Equal(got.Ints(), c.want) {
			t.Errorf("%#x gives %#x, %t", c.ints, got.Ints(), ok)
		}
	}
}

func TestOperationsFitTheGrammar(t *testing.T) {
	for _, each := range spv.KindDebugOperation.Enumerants() {
		if o, ok := OperationOfSPIRV(each.Value); !ok || o.IsExtra() || o.Operands != len(each.Parameters) {
			t.Errorf("%s is %+v", each.Name, o)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, c := range [][3]string{{"/src", "a/k.cl", "/src/a/k.cl"}, {"/src", "/k.cl", "/k.cl"}, {"", "k.cl", "k.cl"}, {"/", "k.cl", "/k.cl"},
		{"/src", `C:\k.cl`, `C:\k.cl`}} {
		file := ir.NewNode(ir.DIFile, ir.Field{Name: ir.FieldDirectory, Node: ir.NewString(c[0])},
			ir.Field{Name: ir.FieldFilename, Node: ir.NewString(c[1])})
		if got := Path(file); got != c[2] {
			t.Errorf("%q in %q is %q", c[1], c[0], got)
		}
	}
	if directory, name := SplitPath("/src/a/k.cl"); directory != "/src/a" || name != "k.cl" {
		t.Errorf("got %q and %q", directory, name)
	}
}

func TestParseChecksum(t *testing.T) {
	const md5 = "0123456789abcdef0123456789ABCDEF"
	if kind, sum := ParseChecksum("text//__CSK_MD5:" + md5 + ":more"); kind != 1 || sum != md5 {
		t.Errorf("got kind %d and %q", kind, sum)
	}
	if kind, _ := ParseChecksum("//__CSK_SHA1:" + md5); kind != 0 {
		t.Error("a checksum that is too short was taken")
	}
}

func TestAccessFlagsSwapPlaces(t *testing.T) {
	const private, public = 1, 3
	if Flags.MaskToSPIRV(private) != spv.DebugInfoFlagsFlagIsPrivate || Flags.MaskToLLVM(spv.DebugInfoFlagsFlagIsPublic) != public {
		t.Error("private or public is mistranslated")
	}
}
