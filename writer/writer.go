// Package writer turns legal canonical IR into SPIR-V. Package translator is the way to use it.
//
// Function bodies are encoded in parallel, with placeholders for ids. A serial step then hands out ids in source
// order, and declares each type and constant where it is first met, so the output never depends on scheduling.
package writer

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxBound is the highest id bound that every consumer must take.
const maxBound = 4194303

// writer holds what the functions of a module share. While they are encoded, only module, target and the symbols' ids
// are read; the rest belongs to the serial steps.
type writer struct {
	shortPaths bool
	module     *ir.Module
	target     *target.SPIRV
	bound      uint32

	firstGlobal, firstFunction ref

	annotations
	imports, modes, aliasing, declarations code

	types         []ref // by type ID
	numbers       map[number]ref
	constants     map[*ir.Value]ref
	interned      intern.Index // of places in declarations
	strings       stringTable
	variables     map[spv.BuiltIn]ref
	sets          map[string]ref
	scopes        map[*ir.Metadata]ref
	variableTypes map[spv.BuiltIn]*ir.Type
	mentions      [][]*ir.Value // by variable, the symbols in its initializer
	specConstants map[specKey]ref
	late          map[*ir.Value]bool // composites that hold an address or a specialization constant
	lacksNull     map[*ir.Type]bool  // structs that hold a handle that has no null
	nesting       map[*ir.Type]int   // of structs
	matrices      []*ir.Type         // the cooperative ones

	units []unit // by function ID

	debug     bool // the module has debug information
	described described
}

// Write encodes m, and returns it in pieces, to be written one after another. It first calls legalize, which must leave m
// legal for the target and, unless that allows untyped pointers, with typed ones. Debug information is described meanwhile.
func Write(ctx context.Context, m *ir.Module, to *target.SPIRV, legalize func() error) (_ [][]byte, err error) {
	defer fault.Recover(&err)
	var (
		w       *writer
		kernels []entryPoint
		debug   *description
	)
	outline := outlineOf(m)
	writeCode := func() {
		fault.Check(legalize())
		w = newWriter(ctx, m, to, outline != nil)
		kernels = w.writeCode(ctx)
	}
	if outline == nil {
		writeCode()
	} else {
		parallel.Both(outline.workers(), func() { debug = outline.describe(ctx, to, outline.usesDoubles) }, writeCode)
		w.addDebugInfo(ctx, debug)
	}
	return w.assemble(kernels), nil
}

func newWriter(ctx context.Context, m *ir.Module, to *target.SPIRV, debug bool) *writer {
	m.Renumber()
	w := &writer{
		module: m, target: to, bound: 1, shortPaths: ir.TakesShortPaths(ctx), debug: debug, units: make([]unit, len(m.Functions)),
		numbers: map[number]ref{}, constants: map[*ir.Value]ref{},
		variables: map[spv.BuiltIn]ref{}, sets: map[string]ref{}, scopes: map[*ir.Metadata]ref{}, nesting: map[*ir.Type]int{},
		lacksNull:     map[*ir.Type]bool{},
		specConstants: map[specKey]ref{}, late: map[*ir.Value]bool{}, variableTypes: map[spv.BuiltIn]*ir.Type{},
	}
	w.firstGlobal, w.firstFunction = w.newIDs(len(m.Globals)), w.newIDs(len(m.Functions))
	return w
}

// writeCode writes all but debug information.
func (w *writer) writeCode(ctx context.Context) []entryPoint {
	m := w.module
	encoders := parallel.Apart[encoder](m.Workers())
	fault.Check(m.InParallel(ctx, len(m.Functions), len(encoders), func(worker, index int) error {
		f := m.Functions[index]
		return fault.InFunction(fault.Catch(func() { w.units[index] = encoders[worker].encode(w, f) }), f.Name)
	}))
	w.declareSpecConstants()
	w.declareGlobals()
	for _, f := range m.Functions {
		fault.Check(ctx.Err())
		fault.Check(fault.InFunction(fault.Catch(func() { w.numberUnit(&w.units[f.ID]) }), f.Name))
	}
	fault.Check(parallel.For(ctx, len(w.units), len(encoders), func(_, index int) error {
		w.units[index].fillHoles()
		return nil
	}))
	for _, declared := range m.Variables {
		w.builtinVariable(declared.Variable, declared.Type)
	}
	for _, e := range encoders {
		w.needs.Merge(&e.needs)
	}
	w.bfloatNeeds()
	w.preserveAuxData()
	w.checkVariableCounts(encoders)
	w.checkMatrices()
	return w.declareKernels(ctx)
}

func exceedBound() {
	fault.Exceed("the module needs more than %d ids, which is SPIR-V's limit: split it", maxBound)
}

func (w *writer) newIDs(count int) ref {
	if count > maxBound-int(w.bound) {
		exceedBound()
	}
	w.bound += uint32(count)
	return ref(w.bound - uint32(count))
}

func (w *writer) newID() ref { return w.newIDs(1) }

// symbol returns the id of a variable or a function.
func (w *writer) symbol(v *ir.Value) ref {
	if v.Op == ir.OpGlobal {
		return w.firstGlobal + ref(v.ID)
	}
	return w.firstFunction + ref(v.ID)
}

// set returns the id of an extended instruction set.
func (w *writer) set(name string) ref {
	if w.sets[name] == 0 {
		w.sets[name] = w.newID()
		w.needs.Add(w.imports.begin(spv.OpExtInstImport).id(w.sets[name]).text(name).end())
	}
	return w.sets[name]
}

// stringID returns the id of an OpString.
func (w *writer) stringID(text string) ref { return w.strings.id(text, w.newID) }

// resolve settles the version, capabilities and extensions.
func (w *writer) resolve() spv.Declarations {
	declared, err := w.needs.Resolve(w.target.MaxVersion, w.target.Allows)
	unmet, ok := errors.AsType[*spv.RequirementError](err)
	if !ok {
		return declared
	}
	refusal := target.Refusal(unmet)
	for _, f := range w.module.Functions { // encode again, one by one, to learn which function it was
		var alone encoder
		alone.encode(w, f)
		if _, own := alone.needs.Resolve(w.target.MaxVersion, w.target.Allows); own != nil && own.Error() == err.Error() {
			refusal.Function = f.Name
			break
		}
	}
	panic(refusal)
}

// assemble joins the sections in the order that the specification gives.
func (w *writer) assemble(kernels []entryPoint) [][]byte {
	w.needs.AddCapability(spv.CapabilityKernel)
	w.needs.AddCapability(spv.CapabilityAddresses)
	if len(kernels) == 0 {
		w.needs.AddCapability(spv.CapabilityLinkage)
	}
	declared := w.resolve()
	sections := [][]uint32{nil, w.imports.words, w.memoryModel(), w.entryPoints(kernels, declared.Version), w.modes.words,
		w.strings.section(), w.described.strings, w.source()}
	sections = w.appendProducer(w.appendSection(sections, names), declared.Version)
	sections = append(sections, w.aliasing.words)
	sections = w.appendSection(sections, decorations)
	sections = w.appendHints(sections, &declared)
	sections = append(sections, w.declarations.words, w.described.declarations)
	for _, wanted := range [...]bool{true, false} {
		for _, f := range w.module.Functions {
			if f.IsDeclaration() == wanted {
				sections = append(sections, w.units[f.ID].section(body))
			}
		}
	}
	var head code
	for _, capability := range declared.Capabilities {
		head.begin(spv.OpCapability).literal(uint32(capability)).end()
	}
	for _, extension := range declared.Extensions {
		head.begin(spv.OpExtension).text(extension).end()
	}
	sections[0] = head.words
	header := &spv.Module{Version: declared.Version, Bound: w.bound}
	if w.module.IsForAMD() {
		header.Generator = ir.AMDGeneratorVersion
	}
	return inBytes(header.Encode(), sections)
}

// inBytes returns the header and the sections as little-endian bytes, in the sections' own memory.
func inBytes(header []byte, sections [][]uint32) [][]byte {
	pieces := append(make([][]byte, 0, 1+len(sections)), header)
	for _, words := range sections {
		piece := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
		if binary.NativeEndian.Uint32(header) != spv.Magic {
			for word := range slices.Chunk(piece, 4) {
				slices.Reverse(word)
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

func (w *writer) appendSection(sections [][]uint32, which section) [][]uint32 {
	sections = append(sections, w.sections[which].words)
	for i := range w.units {
		if words := w.units[i].section(which); len(words) > 0 {
			sections = append(sections, words)
		}
	}
	return sections
}

// appendHints adds the decorations that are not worth a higher version, if the module can have them as it is.
func (w *writer) appendHints(sections [][]uint32, declared *spv.Declarations) [][]uint32 {
	if declared.Version >= spv.Version11 {
		sections = w.appendSection(sections, sizeHints)
	}
	const extension = "SPV_KHR_no_integer_wrap_decoration"
	withWraps := w.appendSection(sections, wrapHints)
	switch {
	case declared.Version >= spv.Version14:
		return withWraps
	case len(withWraps) > len(sections)+1 && w.target.Allows(extension):
		declared.Extensions = append(declared.Extensions, extension)
		return withWraps
	}
	return sections
}

func (w *writer) memoryModel() []uint32 {
	addressing := spv.AddressingModelPhysical64
	if w.module.Layout.PointerBits == 32 {
		addressing = spv.AddressingModelPhysical32
	}
	return spv.AppendInstruction(nil, spv.OpMemoryModel, uint32(addressing), uint32(spv.MemoryModelOpenCL))
}

func (w *writer) source() []uint32 {
	var c code
	source := &w.module.Source
	for _, extension := range source.Extensions {
		c.begin(spv.OpSourceExtension).text(extension).end()
	}
	if source.Language != spv.SourceLanguageUnknown {
		c.begin(spv.OpSource).literal(uint32(source.Language), source.Version).end()
	}
	return c.words
}
