package bitcode

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
)

// expectErrorOrModule reads any bytes. What it accepts, it has to be able to write and read again.
func expectErrorOrModule(t *testing.T, data []byte) (accepted bool) {
	t.Helper()
	m, err := Read(t.Context(), data)
	if err == nil {
		err = m.Check(t.Context())
	}
	if err == nil {
		if data, err = Write(t.Context(), m, Options{LLVMVersion: 23}); err == nil {
			mustRead(t, data)
		}
	}
	if found, isOurs := errors.AsType[*fault.Error](err); err != nil && (!isOurs || found.Kind == fault.Internal) {
		t.Fatal(err)
	}
	return err == nil
}

func samples(t testing.TB) [][]byte {
	return [][]byte{
		mustWrite(t, irtest.Module(3, irtest.Options{LLVMVersion: 14, Functions: 1}), 14),
		mustWrite(t, irtest.Module(5, irtest.Options{Debug: true, Functions: 1}), 0),
		mustWrite(t, mustParse(t, source(t, "rare.ll")), 0),
	}
}

func TestFlippedBits(t *testing.T) {
	for _, data := range samples(t) {
		for position := 0; position < 8*len(data); position += 23 {
			data[position/8] ^= 1 << (position % 8)
			expectErrorOrModule(t, data)
			data[position/8] ^= 1 << (position % 8)
		}
	}
}

func TestCutShort(t *testing.T) {
	data := samples(t)[1]
	for size := range len(data) {
		if expectErrorOrModule(t, data[:size]) {
			t.Fatalf("the first %d of %d bytes were accepted", size, len(data))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { expectErrorOrModule(t, data) })
}

func TestWrapper(t *testing.T) {
	bare := samples(t)[2]
	wrapped := []byte(wrapperMagic)
	for _, word := range []int{0, 20, len(bare), 7} { // version, offset, size, CPU
		wrapped = binary.LittleEndian.AppendUint32(wrapped, uint32(word))
	}
	wrapped = append(append(wrapped, bare...), "and padding after it"...)
	if !Is(bare) || !Is(wrapped) || Is([]byte("BC")) || Is([]byte("; text")) {
		t.Error("Is is wrong")
	}
	expectSame(t, mustPrint(t, mustRead(t, wrapped), 0), mustPrint(t, mustRead(t, bare), 0))
	if _, err := Read(t.Context(), wrapped[:len(bare)]); !isFault(err, fault.Invalid, "cut short") {
		t.Errorf("got %v", err)
	}
}

// record is a code and its operands.
type record []uint64

// handMade is a module record by record. With a body, its first value is a function of the last type.
type handMade struct{ types, constants, body []record }

func (h handMade) bytes() []byte {
	out := bitstream.NewWriter(magic, 0)
	block := func(id uint32, records []record) {
		out.Enter(id, plainWidth)
		for _, each := range records {
			out.Record(each[0], each[1:]...)
		}
		out.Leave()
	}
	out.Enter(blockModule, plainWidth)
	out.Record(moduleVersion, 2)
	block(blockTypes, h.types)
	if h.body != nil {
		out.Record(moduleFunction, 0, 0, uint64(len(h.types)-1), 0, 0, 0, 0, 0, 0, 0)
	}
	if block(blockConstants, h.constants); h.body != nil {
		block(blockFunction, h.body)
	}
	out.Leave()
	return out.Bytes()
}

func TestNamedDamage(t *testing.T) {
	const ahead = 1<<32 - 1 // the distance to the value after the next
	i32, deep := record{typeInteger, 32}, fault.MaxNesting+1
	function := []record{i32, {typeFloat}, {typeVoid}, {typeFunction, 0, 2, 0}} // void (i32)
	arrays, structs, sums := []record{i32}, []record(nil), []record(nil)
	for i := range uint64(deep) {
		arrays, structs = append(arrays, record{typeArray, 1, i}), append(structs, record{typeNamedStruct, 0, i + 1})
		sums = append(sums, record{constBinary, 0, i + 1, i + 1})
	}
	body := func(records ...record) handMade {
		return handMade{types: function, body: append([]record{{funcBlockCount, 1}}, records...)}
	}
	for _, test := range []struct {
		module  handMade
		kind    fault.Kind
		message string
	}{
		{handMade{types: []record{{typeArray, 2, 1}, {typeNamedStruct, 0, 0}}}, fault.Invalid, "contains itself"},
		{handMade{types: []record{{typeArray, 2, 1}, i32}}, fault.Invalid, "never defined"},
		{handMade{types: []record{i32, {typePointer, 0, 0}, {typeOpaquePointer, 0}}}, fault.Invalid, "both typed and opaque"},
		{handMade{types: []record{{typeVoid}, {typeVector, 2, 0}}}, fault.Invalid, "void cannot be"},
		{handMade{types: []record{{99}}}, fault.Unsupported, "unknown type record 99"},
		{handMade{types: arrays}, fault.Limit, "a type nests"},
		{handMade{types: append(structs, record{typeNamedStruct, 0})}, fault.Limit, "a type nests"},
		{handMade{constants: append(sums, record{constNull})}, fault.Limit, "a constant nests"},
		{handMade{constants: []record{{constUnary, 0, 1}, {constUnary, 0, 0}}}, fault.Invalid, "a constant contains itself"},
		{handMade{constants: []record{{constUnary, 0, 1}}}, fault.Invalid, "no value 1"},
		{handMade{constants: []record{{constString, 1}}}, fault.Invalid, "no constant of type i32"},
		{handMade{types: []record{i32, {typeVector, maxLanes, 0}},
			constants: append([]record{{constSetType, 1}}, slices.Repeat([]record{{constInteger, 2}}, 99)...)}, fault.Limit, "far more data"},
		{body(record{funcFreeze, ahead, 1}, record{funcFreeze, 2}, record{funcRet}), fault.Invalid, "type i32 is used as float"},
		{body(record{funcFreeze, ahead, 0}, record{funcRet}), fault.Invalid, "no value 3"},
		{body(record{funcFreeze, 1}), fault.Invalid, "no terminator"},
		{body(record{funcBr, 1}), fault.Invalid, "no block 1"},
		{body(record{funcBinary, 1}), fault.Invalid, "too few operands"},
		{body(record{funcInvoke}), fault.Unsupported, "invoke"},
		{handMade{types: function, body: []record{{funcBlockCount, 1 << 40}}}, fault.Invalid, "count of blocks"},
	} {
		if _, err := Read(t.Context(), test.module.bytes()); !isFault(err, test.kind, test.message) {
			t.Errorf("want %q, got %v", test.message, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, samples(t)[0]); !errors.Is(err, context.Canceled) {
		t.Errorf("Read: %v", err)
	}
	if _, err := Write(ctx, irtest.Module(1, irtest.Options{}), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Write: %v", err)
	}
	if _, err := Write(t.Context(), ir.NewModule(), Options{}); err != nil {
		t.Errorf("Write, not cancelled: %v", err)
	}
}
