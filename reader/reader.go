// Package reader turns a kernel SPIR-V module into canonical IR.
//
// It works in three steps. A scan finds where each id is defined and what decorates it. Then the types, constants,
// variables and function signatures are built and frozen. Last, the function bodies are read in parallel. Every operand
// is checked where it is used, so a damaged module gives an error with a word offset, never invalid IR.
package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Options adjust [Open]. The zero value suits most callers.
type Options struct {
	// SpecConstants gives other defaults, as bits by SpecId. The constants stay open: package specialize fixes them.
	SpecConstants map[uint32]uint64
	// AllowedExtension says whether the module may declare an extension. Nil allows every known one.
	AllowedExtension func(name string) bool
	// AuxData restores the LLVM attributes and metadata that the module keeps in NonSemantic.AuxData.
	AuxData bool
	// NoShortPaths is that of [ir.Scrutiny].
	NoShortPaths bool
}

// Open translates a module, with the function bodies postponed. Source must not change until they have been read. OpenCL
// builtins that the module imports as functions stay declarations.
func Open(source *spv.Module, options Options) (_ *ir.Stream, err error) {
	defer fault.Recover(&err)
	d := newDecoder(source, options)
	d.scan()
	d.readPreamble()
	if d.hasDebugInfo() {
		var debug *debugInfo
		parallel.Both(parallel.Workers(2, len(d.extended)), d.readTables, func() { debug = d.startDebugInfo() })
		debug.complete()
	} else {
		d.readTables()
	}
	return d.postponeBodies(), nil
}

func (d *decoder) readTables() {
	d.readEntryPoints()
	d.readGlobals()
	d.readAuxData()
	d.nameSymbols()
	d.readKernels()
	d.findWholeArrays()
	d.chooseBoolLayout()
}

// shared is the module-level state. Work on function bodies only reads it, apart from each body's own ids.
type shared struct {
	source  *spv.Module
	options Options
	module  *ir.Module
	types   *ir.Types

	ids     []definition
	notes   []note
	grouped int // how many decorations came from groups
	// These are the offsets of the instructions outside functions: those of extended sets, OpStrings, and all others but for
	// names and decorations.
	extended, strings, topLevel []uint32
	functions                   []function
	debug                       *debugInfo     // nil if the module has none
	open                        *openConstants // likewise

	hasFloat8     bool
	boolBytes     *ir.TypeMap // nil unless memory holds bools as bytes
	typeInfos     []typeInfo
	members       map[member][]decoration
	structIDs     map[*ir.Type]uint32 // nil unless some member is decorated
	compounds     map[*ir.Value]compound
	sets          map[uint32]string // the imported instruction sets
	aliasNodes    map[uint32]*ir.Metadata
	symbols       []symbol
	entryPoints   []entryPoint
	liberties     *uint32                                // see commonLiberties
	attributes    map[spv.FunctionControl]*ir.Attributes // of functions whose parameters have none
	small         [32]*ir.Value                          // i32 constants
	undefinedLane *ir.Value
}

// decoder reads instructions on one goroutine.
type decoder struct {
	*shared
	at              uint32 // the offset of the instruction being read, in words from the start of the file
	depth           int    // of forward references being followed
	spent           uint64 // see spend
	b               *ir.Builder
	lifetimeMarkers [2]*ir.Function
	numbers         []ir.Value // room for constants
	made            nodeMaker
	masks           map[maskKey]*ir.Value
	body            // zero outside function bodies
}

func newDecoder(source *spv.Module, options Options) *decoder {
	m := ir.NewModule()
	s := &shared{
		source: source, options: options, module: m, types: m.Types, undefinedLane: ir.Undef(m.Types.I32),
		sets: map[uint32]string{}, attributes: map[spv.FunctionControl]*ir.Attributes{},
	}
	constants := new([len(s.small)]ir.Value)
	for i := range constants {
		constants[i] = ir.Value{Op: ir.OpConstInt, Type: m.Types.I32, Imm: uint64(i)}
		s.small[i] = &constants[i]
	}
	return &decoder{shared: s}
}

func (d *decoder) postponeBodies() *ir.Stream {
	const wordsPerInstruction = 4
	defined, sources := make([]*ir.Function, 0, len(d.functions)), make([]*function, len(d.module.Functions))
	for i := range d.functions {
		if f := &d.functions[i]; f.hasBody() && f.wraps == nil {
			defined, sources[f.ir.ID] = append(defined, f.ir), f
		}
	}
	return d.module.Postpone(defined, len(d.source.Words)/wordsPerInstruction, func() ir.Step {
		own := &decoder{shared: d.shared}
		return func(f *ir.Function) {
			if source := sources[f.ID]; source != nil { // a kernel's wrapper is complete already
				own.readBody(source)
			}
		}
	})
}

func (d *decoder) raise(kind fault.Kind, format string, args ...any) {
	err := fault.New(kind, format, args...)
	err.Word = int(d.at)
	panic(err)
}

// reject ends the read at an instruction that breaks SPIR-V's rules.
func (d *decoder) reject(format string, args ...any) {
	d.raise(fault.Invalid, d.instruction(d.at).Op().String()+": "+format, args...)
}

// refuse ends the read at something that is valid, but that we do not translate.
func (d *decoder) refuse(format string, args ...any) { d.raise(fault.Unsupported, format, args...) }

func (d *decoder) i32(value uint32) *ir.Value {
	if value < uint32(len(d.small)) {
		return d.small[value]
	}
	return ir.FromBits(d.types.I32, uint64(value))
}
