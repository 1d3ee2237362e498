package bitcode

import (
	"cmp"
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Options says how to write.
type Options struct {
	// LLVMVersion is the LLVM that is to read the output; 0 stands for all from 16 on. LLVM 14 needs a module with typed
	// pointers, and neither it nor LLVM 15 has target extension types.
	LLVMVersion int
}

const defaultVersion = 16

// Write encodes a module in source form. It renumbers the module's symbols.
func Write(ctx context.Context, m *ir.Module, options Options) ([]byte, error) {
	return WriteStream(ctx, m.Stream(), options)
}

// WriteStream is [Write] for a stream, which it consumes.
//
// A body is drafted in one visit, with gaps for the numbers that the module's tables give out. Those tables are then
// made from the drafts' needs, in the order of the functions, and the gaps are filled.
func WriteStream(ctx context.Context, stream *ir.Stream, options Options) (_ []byte, err error) {
	defer fault.Recover(&err)
	m := stream.Tables()
	w := newModuleWriter(m, cmp.Or(options.LLVMVersion, defaultVersion))

	if options.LLVMVersion == 0 || options.LLVMVersion >= 23 {
		w.metadata.unknownSignature = &ir.Metadata{Kind: ir.DISubroutineType}
	}

	w.types.addCommon(m)
	drafts, writers := make([]draft, len(m.Functions)), make([]*bodyWriter, stream.Workers())
	described := debugRoots(m)
	parallel.Both(min(len(writers), 1+len(described)), func() { w.metadata.addAll(described) }, func() {
		fault.Check(stream.Consume(ctx, func(worker int, f *ir.Function) {
			if writers[worker] == nil {
				writers[worker] = newBodyWriter(w)
			}
			writers[worker].write(f, &drafts[f.ID])
		}))
	})
	w.numberTables(drafts)

	bodies, size := make([]bitstream.Piece, len(drafts)), 4096+w.metadata.size()
	for i := range drafts {
		size += drafts[i].Size()
	}
	for _, f := range m.Functions {
		size += 48 + len(f.Name)
	}
	fault.Check(parallel.For(ctx, 1+len(drafts), len(writers), func(_, index int) error {
		if index == 0 {
			w.writeTables(ctx, size)
		} else if index--; !m.Functions[index].IsDeclaration() {
			bodies[index] = (&numbering{w, &drafts[index], w.symbolCount() + uint64(len(w.constants.pool.list))}).fill()
			drafts[index] = draft{}
		}
		return nil
	}))
	return w.finish(bodies), nil
}

// moduleWriter holds the module's tables, which do not change once they are numbered.
type moduleWriter struct {
	module      *ir.Module
	version     int
	allocaSpace ir.Space
	info        bitstream.Info
	out         *bitstream.Writer
	ops         []uint64
	strings     []byte // the names of symbols

	types      typeTable
	attributes attributeTable
	constants  drafter
	metadata   metadataTable
	kinds      nameTable
	syncScopes nameTable

	// The functions are the module's, then the debug intrinsics that it needs.
	functions []*ir.Function
	// debugCallees has the value numbers of those intrinsics, by debug instruction.
	debugCallees [debugOpCount]uint64
	// These stand for the operand, and the expression, of a debug instruction that has none.
	lost, noExpression *ir.Metadata
}

const debugOpCount = ir.OpDebugLabel - ir.OpDebugDeclare + 1

var debugIntrinsics = [debugOpCount]string{"llvm.dbg.declare", "llvm.dbg.value", "llvm.dbg.label"}

// nameTable numbers strings in the order of their first use.
type nameTable struct{ intern.Strings }

// add only reads a table that has the name.
func (t *nameTable) add(name string) uint64 {
	id, _ := t.Add(name)
	return uint64(id)
}

func newModuleWriter(m *ir.Module, version int) *moduleWriter {
	m.Renumber()
	w := &moduleWriter{module: m, version: version, allocaSpace: m.LayoutSpace("A"), info: abbreviations()}
	w.lost, w.noExpression = ir.NewTuple(), ir.NewExpression()
	w.types, w.constants = typeTable{version: version}, newDrafter(w)
	w.attributes = attributeTable{version: version, types: &w.types}
	w.metadata = newMetadataTable(version, m.Types.I64)
	w.syncScopes.add("singlethread")
	w.syncScopes.add("")
	return w
}

// debugRoots lists the debug information of a module's tables. No work on bodies changes it, so it can be numbered meanwhile.
func debugRoots(m *ir.Module) (roots []*ir.Metadata) {
	for _, named := range m.Named {
		for _, n := range named.Nodes {
			if n.Is(ir.DICompileUnit) {
				roots = append(roots, n)
			}
		}
	}
	for _, f := range m.Functions {
		if n := f.Attached(ir.AttachDebug); n.Is(ir.DISubprogram) {
			roots = append(roots, n)
		}
	}
	return roots
}

func (w *moduleWriter) numberTables(drafts []draft) {
	m := w.module
	w.declareDebugIntrinsics(drafts)
	for _, g := range m.Globals {
		if w.addSymbol(&g.Symbol); g.Init != nil {
			w.constants.pool.add(g.Init)
		}
	}
	for _, named := range m.Named {
		w.metadata.addAll(named.Nodes)
	}
	for _, f := range w.functions {
		w.addSymbol(&f.Symbol)
	}
	for i := range drafts {
		w.addNeeds(&drafts[i])
	}
	w.metadata.poolValues(&w.constants.pool)
	w.constants.draftBlock(new(draft), blockConstants, plainWidth, w.constants.writeConstants)
	w.addNeeds(w.constants.draft)
}

func (w *moduleWriter) constantNumbering() *numbering {
	return &numbering{w, w.constants.draft, w.symbolCount()}
}

// constantNumber returns the number of a symbol, or of a constant that the module's pool has.
func (w *moduleWriter) constantNumber(v *ir.Value) uint64 {
	return w.constantNumbering().of(uint32(w.constants.pool.add(v)))
}

func (w *moduleWriter) declareDebugIntrinsics(drafts []draft) {
	m := w.module
	w.functions = m.Functions[:len(m.Functions):len(m.Functions)]
	var used [debugOpCount]bool
	for i := range drafts {
		for op := range used {
			used[op] = used[op] || drafts[i].debugOps[op]
		}
	}
	for op, name := range debugIntrinsics {
		if used[op] {
			w.debugCallees[op] = w.symbolCount()
			w.functions = append(w.functions, m.NewFunction(name, debugSignature(m.Types, ir.OpDebugDeclare+ir.Op(op))))
		}
	}
}

func (w *moduleWriter) symbolCount() uint64 { return uint64(len(w.module.Globals) + len(w.functions)) }

func (w *moduleWriter) addSymbol(s *ir.Symbol) {
	w.types.add(s.Elem)
	w.types.add(s.Type)
	w.attributes.add(s.Attributes())
	w.addAttachments(s.Attachments())
}

func (w *moduleWriter) addAttachments(attached []ir.Attachment) {
	for _, each := range attached {
		if isWritten(each) {
			w.kinds.add(each.Kind)
			w.metadata.add(each.Node)
		}
	}
}

// isWritten reports whether an attachment is written. A DIAssignID only ties a store to a record that the IR does not have.
func isWritten(attachment ir.Attachment) bool {
	return attachment.Node != nil && attachment.Node.Kind != ir.DIAssignID
}

func (w *moduleWriter) appendAttachments(ops []uint64, attached []ir.Attachment) []uint64 {
	for _, each := range attached {
		if isWritten(each) {
			ops = append(ops, w.kinds.add(each.Kind), w.metadata.id(each.Node))
		}
	}
	return ops
}

func appendText(ops []uint64, text string) []uint64 {
	for i := range len(text) {
		ops = append(ops, uint64(text[i]))
	}
	return ops
}

// textRecord writes a record of some numbers and then a string.
func (w *moduleWriter) textRecord(code uint64, text string, first ...uint64) {
	w.ops = appendText(append(w.ops[:0], first...), text)
	w.out.Record(code, w.ops...)
}

// writeTables writes all that comes before the bodies, and leaves the module's block open. Size is a guess at the whole file's.
func (w *moduleWriter) writeTables(ctx context.Context, size int) {
	m := w.module
	w.out = bitstream.NewWriter(magic, size)
	w.out.Enter(blockIdentification, plainWidth)
	w.textRecord(identificationProducer, "spirvbridge")
	w.out.Record(identificationEpoch, 0)
	w.out.Leave()

	w.out.Enter(blockModule, plainWidth)
	w.out.Record(moduleVersion, 2)
	w.out.SetInfo(w.info)
	w.types.write(w.out)
	w.attributes.write(w.out)
	for code, text := range [...]string{moduleTriple: m.Triple, moduleDataLayout: m.DataLayout, moduleSourceName: m.SourceName} {
		if text != "" {
			w.textRecord(uint64(code), text)
		}
	}
	w.writeSymbols()
	if len(w.constants.pool.list) > 0 {
		w.out.Add(w.constantNumbering().fill())
	}
	w.writeMetadata(ctx)

	w.out.Enter(blockSyncScopes, plainWidth)
	for _, name := range w.syncScopes.List {
		w.textRecord(syncScopeName, name)
	}
	w.out.Leave()
}

func (w *moduleWriter) finish(bodies []bitstream.Piece) []byte {
	size := len(w.strings) + 64
	for _, body := range bodies {
		size += body.Size()
	}
	w.out.Grow(size)
	for i, body := range bodies {
		if !w.module.Functions[i].IsDeclaration() {
			w.out.Add(body)
		}
	}
	w.out.Leave()
	w.out.Enter(blockStrings, plainWidth)
	w.out.Blob(w.out.Define(bitstream.Literal(stringsBlob), bitstream.Blob()), nil, w.strings)
	w.out.Leave()
	return w.out.Bytes()
}
