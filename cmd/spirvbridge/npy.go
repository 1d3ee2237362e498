package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// dtype returns NumPy's code for a type, without the byte order.
func dtype(s cltype.Scalar) string {
	kind := "u"
	if s.IsFloat() {
		kind = "f"
	} else if s.IsSigned() {
		kind = "i"
	}
	return fmt.Sprint(kind, s.Size())
}

// dtypeName spells a code such as "f4" as NumPy prints it.
func dtypeName(code string) string {
	if code == "b1" {
		return "bool"
	}
	var kind rune
	var size int
	if _, err := fmt.Sscanf(code, "%c%d", &kind, &size); err == nil {
		if name := map[rune]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}[kind]; name != "" {
			return fmt.Sprint(name, 8*size)
		}
	}
	return fmt.Sprintf("%q", code)
}

// asNumbers is the type that stands for t in a file. A struct has no single type of number, so it is stored as bytes.
func asNumbers(t *cltype.Type) *cltype.Type {
	if t.Kind == cltype.KindScalar || t.Kind == cltype.KindVector {
		return t
	}
	bytes := cltype.ArrayOf(cltype.ScalarOf(cltype.UChar), t.Size)
	bytes.Scalar = cltype.UChar
	return bytes
}

// parseNPY splits a file into its header and its data.
func parseNPY(file []byte) (header npy.Header, data []byte, err error) {
	// The library trusts the header: it allocates the stated length, and panics on text that it does not expect.
	if len(file) < 12 || file[6] > 1 && int64(binary.LittleEndian.Uint32(file[8:])) > int64(len(file)) {
		return header, nil, errors.New("not a .npy file")
	}
	defer func() {
		if recover() != nil {
			err = errors.New("the .npy header is damaged")
		}
	}()
	rest := bytes.NewReader(file)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return header, nil, err
	}
	return reader.Header, file[len(file)-rest.Len():], nil
}

func (a *argument) readNPY(path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := a.decodeNPY(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (a *argument) decodeNPY(file []byte) error {
	header, data, err := parseNPY(file)
	if err != nil {
		return err
	}
	t, shape := asNumbers(a.Type), header.Descr.Shape
	descr := strings.Trim(header.Descr.Type, "'")
	code := strings.TrimLeft(descr, "<>|=")
	if code == "b1" && t.Scalar.Size() == 1 { // a bool in memory is a byte
		code = dtype(t.Scalar)
	}
	// SPIR-V's integers have no sign, so either kind will do.
	if strings.Replace(code, "i", "u", 1) != dtype(t.Scalar.Unsigned()) {
		return fmt.Errorf("it holds %s, and the kernel takes %s (%s)", dtypeName(code), dtypeName(dtype(t.Scalar)), t.Scalar)
	}
	if code[0] == 'u' && t.Scalar.IsSigned() {
		a.Type = cltype.Named("u" + t.Name)
	}
	if header.Descr.Fortran && len(shape) > 1 {
		return errors.New("it is in Fortran order: save numpy.ascontiguousarray of it")
	}
	numbers := 1
	for _, size := range shape {
		if size < 1 || size > len(data)/t.Scalar.Size()/numbers {
			return fmt.Errorf("it is empty, or too short for its shape %v", shape)
		}
		numbers *= size
	}
	if numbers*t.Scalar.Size() != len(data) || numbers%t.Numbers != 0 {
		return fmt.Errorf("its %d bytes, of shape %v, are not a whole number of %s", len(data), shape, t.Name)
	}
	count := numbers / t.Numbers
	a.data, a.shape = make([]byte, count*t.Size), []int{count}
	switch last := len(shape) - 1; {
	case last <= 0: // a flat list
	case t.Numbers == 1:
		a.shape = shape
	case shape[last] == t.Numbers:
		a.shape = shape[:last]
	default:
		return fmt.Errorf("the last axis of its shape %v has %d numbers, and each %s takes %d: reshape it, or put its own type first, as in float4:FILE.npy",
			shape, shape[last], a.Type.Name, t.Numbers)
	}
	for offset, scalar := range t.Scalars(count) {
		number := a.data[offset:][:scalar.Size()]
		if data = data[copy(number, data):]; strings.HasPrefix(descr, ">") {
			slices.Reverse(number)
		}
	}
	return nil
}

// encodeNPY writes version 1.0 of the format. The library cannot write a shape that is known only at run time.
func (a *argument) encodeNPY() []byte {
	t, shape := asNumbers(a.Type), a.shape
	if t.Numbers > 1 {
		shape = append(slices.Clone(shape), t.Numbers)
	}
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%s,), }", dtype(t.Scalar), list(shape))
	const prefix, alignment = 10, 64
	header = fmt.Sprintf("%-*s\n", ir.AlignUp(prefix+len(header)+1, alignment)-prefix-1, header)
	file := binary.LittleEndian.AppendUint16(append(npy.Magic[:len(npy.Magic):len(npy.Magic)], 1, 0), uint16(len(header)))
	file = append(file, header...)
	for offset, scalar := range t.Scalars(a.count()) {
		file = append(file, a.data[offset:][:scalar.Size()]...)
	}
	return file
}

func (a *argument) writeNPY(path string) error { return cmdline.WriteOutput(path, nil, a.encodeNPY()) }
