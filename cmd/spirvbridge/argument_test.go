package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

func parameter(kind translator.ParamKind, typeName string) *argument {
	return &argument{Param: translator.Param{Name: "p", Kind: kind, Type: cltype.Named(typeName)}}
}

// npyFile makes a small file as NumPy lays it out.
func npyFile(descr, shape string, data []byte) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	return append(fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header), data...)
}

func TestParseArgument(t *testing.T) {
	for _, c := range []struct {
		kind           translator.ParamKind
		typeName, text string
		want           []byte
	}{
		{translator.ParamValue, "short", "-2", []byte{0xfe, 0xff}},
		{translator.ParamValue, "char3", "[1, 2, 3]", []byte{1, 2, 3, 0}},
		{translator.ParamGlobal, "char3", "[[1,2,3],[4,5,6]]", []byte{1, 2, 3, 0, 4, 5, 6, 0}},
		{translator.ParamGlobal, "short2", "zeros:2", make([]byte, 8)},
		{translator.ParamGlobal, "char", "half:[1]", []byte{0, 0x3c}},
		{translator.ParamGlobal, "int", "null", nil},
	} {
		a := parameter(c.kind, c.typeName)
		if err := a.parse(c.text); err != nil || !bytes.Equal(a.data, c.want) {
			t.Errorf("%s as %s = %v, %v; want %v", c.text, c.typeName, a.data, err, c.want)
		}
	}
	for _, c := range []struct {
		kind                 translator.ParamKind
		typeName, text, want string
	}{
		{translator.ParamValue, "int", "[1,2]", "expected one value"},
		{translator.ParamValue, "int", "2.5", "not a number of type int"},
		{translator.ParamValue, "char", "300", "does not fit in char"},
		{translator.ParamGlobal, "int", "4", "a buffer takes a list"},
		{translator.ParamGlobal, "int", "[]", "got 0 numbers"},
		{translator.ParamGlobal, "int", "[1,2", "brackets"},
		{translator.ParamGlobal, "int4", "[1,2,3]", "each int4 takes 4"},
		{translator.ParamGlobal, "int", "zeros:99999999999999", "positive count"},
		{translator.ParamGlobal, "int", "local:4", "only for a local pointer"},
		{translator.ParamLocal, "int", "zeros:4", "expected local:BYTES"},
	} {
		wantIn(t, fmt.Sprint(parameter(c.kind, c.typeName).parse(c.text)), c.want)
	}
}

func TestNPY(t *testing.T) {
	a := parameter(translator.ParamGlobal, "short3")
	if err := a.decodeNPY(npyFile(">u2", "2, 1, 3", []byte{0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0xff, 0xfe})); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(a.data, host.Bytes[uint16](1, 2, 3, 0, 4, 5, 65534, 0)) || !slices.Equal(a.shape, []int{2, 1}) || a.element(1) != "[4, 5, 65534]" {
		t.Errorf("read %v of shape %v", a.data, a.shape)
	}
	if got, want := a.encodeNPY(), npyFile("<u2", "2, 1, 3,", host.Bytes[uint16](1, 2, 3, 4, 5, 65534)); !bytes.Equal(got, want) {
		t.Errorf("wrote %q\nwant  %q", got, want)
	}
	for want, file := range map[string][]byte{
		"it holds float64, and the kernel takes float32 (float)": npyFile("<f8", "2,", make([]byte, 16)),

		"too short for its shape":                    npyFile("<f4", "1000000000000,", make([]byte, 8)),
		"not a whole number of float2":               npyFile("<f4", "3,", make([]byte, 12)),
		"last axis of its shape [2 3] has 3 numbers": npyFile("<f4", "2, 3", make([]byte, 24)),
		"it holds bool":                              npyFile("|b1", "2,", make([]byte, 2)),
		"Fortran order":                              bytes.Replace(npyFile("<f4", "2, 2", make([]byte, 16)), []byte("False, 'shape': (2, 2), }"), []byte("True, 'shape': (2, 2), } "), 1),
		"header is damaged":                          []byte("\x93NUMPY\x01\x00\x04\x00{   "),
		"not a .npy file":                            []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
	} {
		wantIn(t, fmt.Sprint(parameter(translator.ParamGlobal, "float2").decodeNPY(file)), want)
	}
}

func TestAFileOfBoolsIsBytesWhateverTheCaseOfItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "MASK.NPY")
	if err := os.WriteFile(path, npyFile("|b1", "3,", []byte{1, 0, 1}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, typeName := range []string{"char", "uchar", "uchar3"} {
		a := parameter(translator.ParamGlobal, typeName)
		if err := a.parse(path); err != nil || !bytes.HasPrefix(a.data, []byte{1, 0, 1}) {
			t.Errorf("as %s: %v, %v", typeName, a.data, err)
		}
	}
}

func TestLocalBytesAreDecimal(t *testing.T) {
	a := parameter(translator.ParamLocal, "int")
	if err := a.parse("local:0100"); err != nil || a.direct != host.Local(100) {
		t.Errorf("got %v, %v", a.direct, err)
	}
}

func FuzzDecodeNPY(f *testing.F) {
	f.Add(npyFile("<f4", "2, 3", make([]byte, 24)))
	f.Fuzz(func(t *testing.T, file []byte) {
		a, again := parameter(translator.ParamGlobal, "float3"), parameter(translator.ParamGlobal, "float3")
		if a.decodeNPY(file) != nil {
			return
		}
		if err := again.decodeNPY(a.encodeNPY()); err != nil || !bytes.Equal(a.data, again.data) {
			t.Errorf("what was read does not survive saving: %v", err)
		}
	})
}

func TestCompareBuffers(t *testing.T) {
	before, after := parameter(translator.ParamGlobal, "float3"), parameter(translator.ParamGlobal, "float3")
	const one, nan = 0x3f800000, 0x7fc00000
	before.data, after.data = host.Bytes[uint32](nan, 0, 0, 1, one, 0, 0, 0), host.Bytes[uint32](nan+1, 0, 0, 2, one, 0, 0, 0)
	if diff := compareBuffers(before, after); diff != "" {
		t.Errorf("padding or a NaN's payload counts: %s", diff)
	}
	after.data[16]++
	wantIn(t, compareBuffers(before, after), "p[1] was [1, 0, 0], and is [1.0000001, 0, 0] (1 of 6 numbers differ)")
}
