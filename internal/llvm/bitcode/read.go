// Package bitcode reads and writes LLVM's binary form.
//
// A file does not say reliably which LLVM wrote it, so the reader goes by the length and the flag bits of each record.
// An old LLVM misreads new records in silence, so the writer uses the oldest record that says the same.
//
// In both directions the module's tables come first and are then frozen, and function bodies go in parallel.
package bitcode

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	"github.com/spirvbridge/spirvbridge/internal/slab"
)

// Is reports whether data starts as bitcode does, bare or in its wrapper.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(magic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// Read decodes a module into source form. It checks that every reference leads to something of the promised type;
// the rules of each instruction are for [ir.Module.Check]. The module does not refer to data.
func Read(ctx context.Context, data []byte) (_ *ir.Module, err error) {
	defer fault.Recover(&err)
	r := &moduleReader{module: ir.NewModule(), shortPaths: ir.TakesShortPaths(ctx)}
	r.root = scope{moduleReader: r, budget: budgetFor(len(data))}
	r.scanModule(r.scanFile(unwrap(data)))
	r.readModule(ctx)
	if err := r.readBodies(ctx); err != nil {
		return nil, err
	}
	r.removeDebugIntrinsics()
	return r.module, nil
}

// moduleReader holds the module's tables, which do not change once function bodies are being read.
type moduleReader struct {
	module *ir.Module
	info   bitstream.Info
	blocks [blockIDCount][]bitstream.Block // those of the module, by ID
	root   scope                           // the module's values and metadata

	shortPaths   bool
	version      uint64
	strings      string // the names of symbols, from version 2
	symbols      savedRecords
	sections     []string
	allocaSpace  ir.Space
	programSpace ir.Space

	types      []*ir.Type
	attributes []ir.Value // each carries one list, for calls to share
	kinds      map[uint64]string
	syncScopes []string
	defined    []*ir.Function // in the order of their bodies
}

func unwrap(data []byte) []byte {
	if bytes.HasPrefix(data, []byte(wrapperMagic)) {
		if len(data) < 20 {
			damaged("the wrapper is cut short")
		}
		offset, size := uint64(binary.LittleEndian.Uint32(data[8:])), uint64(binary.LittleEndian.Uint32(data[12:]))
		if offset+size > uint64(len(data)) {
			damaged("the wrapper's content runs past the end; the file may be cut short")
		}
		data = data[offset : offset+size]
	}
	if !bytes.HasPrefix(data, []byte(magic)) {
		fault.Reject("this is not LLVM bitcode")
	}
	return data
}

// scanFile finds the module's block and its string table.
func (r *moduleReader) scanFile(data []byte) bitstream.Block {
	var top bitstream.Reader
	var module bitstream.Block
	top.Open(bitstream.Top(data), nil)
	for top.Left() > 8 { // archivers pad the end
		if top.Next() != bitstream.SubBlock {
			damaged("there is something other than a block at the top level")
		}
		switch top.Sub.ID {
		case blockIdentification:
			r.eachRecord(top.Sub, func(in *bitstream.Reader) {
				if epoch := operands(in.Ops).at(0); in.Code == identificationEpoch && epoch != 0 {
					unknown("bitcode epoch", epoch)
				}
			})
		case blockModule:
			if module.ID == blockModule {
				fault.Refuse("the file holds more than one module: join them with llvm-link")
			}
			module = top.Sub
		case blockStrings:
			r.eachRecord(top.Sub, func(in *bitstream.Reader) {
				if in.Code == stringsBlob {
					r.strings = string(in.Blob)
				}
			})
		}
	}
	if module.ID != blockModule {
		damaged("there is no module; the file may be cut short")
	}
	return module
}

// eachRecord visits the records of one of the module's tables.
func (r *moduleReader) eachRecord(block bitstream.Block, visit func(in *bitstream.Reader)) {
	in := &r.root.in
	for in.Open(block, r.info); in.NextRecord(); {
		visit(in)
	}
}

// eachRecordOf visits the records of all the module's blocks that have this ID.
func (r *moduleReader) eachRecordOf(id int, visit func(code uint64, ops operands)) {
	for _, block := range r.blocks[id] {
		r.eachRecord(block, func(in *bitstream.Reader) { visit(in.Code, in.Ops) })
	}
}

// scanModule notes where the module's blocks are, since their order differs between versions.
func (r *moduleReader) scanModule(module bitstream.Block) {
	in := &r.root.in
	in.Open(module, nil)
	for found := in.Next(); found != bitstream.End; found = in.Next() {
		switch {
		case found == bitstream.Record:
			r.moduleRecord(in.Code, in.Ops)
		case in.Sub.ID == bitstream.InfoBlockID:
			r.info = bitstream.ReadInfo(in.Sub)
		case in.Sub.ID < blockIDCount:
			r.blocks[in.Sub.ID] = append(r.blocks[in.Sub.ID], in.Sub)
		}
	}
	if r.version != 1 && r.version != 2 {
		unknown("module version", r.version)
	}
}

func (r *moduleReader) moduleRecord(code uint64, ops operands) {
	switch code {
	case moduleVersion:
		r.version = ops.next()
	case moduleTriple:
		r.module.SetTriple(ops.text())
	case moduleDataLayout:
		r.module.DataLayout = ops.text()
		r.allocaSpace, r.programSpace = r.module.LayoutSpace("A"), r.module.LayoutSpace("P")
	case moduleSourceName:
		r.module.SourceName = ops.text()
	case moduleSection:
		r.sections = append(r.sections, ops.text())
	case moduleAsm:
		if len(ops) > 0 {
			unsupported("module-level assembly")
		}
	case moduleIFunc:
		unsupported("an ifunc")
	case moduleGlobal, moduleFunction, moduleAlias, moduleAliasOld:
		r.symbols.add(code, 0, ops)
	}
}

// readModule reads all but the bodies.
func (r *moduleReader) readModule(ctx context.Context) {
	metadata, blocks := &scope{moduleReader: r}, r.blocks[blockMetadata]
	if len(blocks) == 0 {
		r.readTables()
		return
	}
	parallel.Both(parallel.Workers(2, blocks[0].Size()/bytesPerNode), r.readTables, func() { metadata.skimMetadata(blocks[0]) })
	metadata.values = r.root.values
	metadata.completeModuleMetadata(ctx)
	for _, block := range blocks[1:] {
		metadata.skimMetadata(block)
		metadata.completeModuleMetadata(ctx)
	}
	r.root.nodes = metadata.nodes
}

func (r *moduleReader) readTables() {
	r.readTypes()
	r.readAttributes()
	initializers := r.readSymbols()
	for _, block := range r.blocks[blockConstants] {
		r.root.readConstants(block)
	}
	r.setInitializers(initializers)

	r.kinds = make(map[uint64]string, 56) // LLVM lists all that it knows
	r.eachRecordOf(blockMetadataKinds, func(code uint64, ops operands) {
		if code == mdKind {
			r.addKind(ops)
		}
	})

	r.eachRecordOf(blockSyncScopes, func(_ uint64, ops operands) { r.syncScopes = append(r.syncScopes, ops.text()) })
	if r.syncScopes == nil {
		r.syncScopes = []string{"singlethread", ""}
	}
}

// bytesPerInstruction is about what optimized code takes.
const bytesPerInstruction = 6

func (r *moduleReader) readBodies(ctx context.Context) error {
	bodies := r.blocks[blockFunction]
	if len(bodies) != len(r.defined) {
		damaged("%d functions are defined, but there are %d bodies", len(r.defined), len(bodies))
	}
	size := 0
	for _, body := range bodies {
		size += body.Size()
	}
	readers := make([]*bodyReader, parallel.Workers(len(bodies), size/bytesPerInstruction))
	attached := make([][]ir.Attachment, len(bodies))
	err := r.module.InParallel(ctx, len(bodies), len(readers), func(worker, index int) error {
		if readers[worker] == nil {
			readers[worker] = newBodyReader(r)
		}
		f := r.defined[index]
		return fault.InFunction(fault.Catch(func() { attached[index] = readers[worker].read(f, bodies[index]) }), f.Name)
	})
	for i, f := range r.defined {
		f.SetAttachments(attached[i])
	}
	return err
}

func (r *moduleReader) removeDebugIntrinsics() {
	r.module.Functions = slices.DeleteFunc(r.module.Functions, func(f *ir.Function) bool { return debugOp(f) != ir.OpInvalid })
	r.module.Renumber()
}

// scope holds the values and metadata that the module, or one function, defines. Those of a function are numbered
// after the module's.
type scope struct {
	*moduleReader
	in     bitstream.Reader
	saved  savedRecords
	budget budget

	outerValues, values []*ir.Value
	outerNodes, nodes   []*ir.Metadata
	inFunction          bool
	// early holds the stand-ins for values that are used before they are defined. Imm is the value's number.
	early []*ir.Value

	// locations holds a function's DILocations, for its instructions to share.
	locations locationTable

	constantSlab slab.Slab[ir.Value]
	arena        ir.NodeArena
	// These are what is left to do of a block of metadata.
	hollow, wrappers []hollowNode
	others           []bitstream.Place // the records that make no node
	hasLocalNodes    bool              // some node wraps a function's values
}

func (s *scope) valueCount() uint64 { return uint64(len(s.outerValues) + len(s.values)) }

// value returns a value that is defined already.
func (s *scope) value(id uint64) *ir.Value {
	if id < uint64(len(s.outerValues)) {
		return s.outerValues[id]
	} else if index := id - uint64(len(s.outerValues)); index < uint64(len(s.values)) {
		return s.values[index]
	}
	panic(errNoEntry("value", id))
}

// valueOfType returns a value, or in a function a stand-in for one that is yet to come.
func (s *scope) valueOfType(id uint64, t *ir.Type) *ir.Value {
	if s.inFunction && id >= s.valueCount() {
		standIn := &ir.Value{Op: ir.OpInvalid, Type: t, Imm: id}
		s.early = append(s.early, standIn)
		return standIn
	}
	return expectType(s.value(id), t)
}

func expectType(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type != t {
		panic(errWrongType(v, t))
	}
	return v
}

//go:noinline
func errWrongType(v *ir.Value, t *ir.Type) *fault.Error {
	return fault.New(fault.Invalid, "damaged bitcode: a value of type %s is used as %s", v.Type, t)
}
