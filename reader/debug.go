package reader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Debug information never fails a read. Producers break its rules freely, so whatever is missing, of the wrong kind or
// cyclic reads as absent, and what LLVM's verifier would not take without it is left out.

// debugInfo is the module's debug metadata. Work on function bodies only reads it.
type debugInfo struct {
	*shared
	nodeMaker
	words     []uint32                // the module's
	entries   []debugEntry            // by id
	files     map[string]*ir.Metadata // by path
	units     []*ir.Metadata
	linesOnly bool // the module has OpLine and nothing else

	// These serve while the nodes are built.
	facts        ir.NodeTable[nodeFacts]
	definitions  map[recordKey]uint32
	identified   map[uint32]uint32 // the records of non-semantic sets, by the id of their linkage name
	subprograms  []*ir.Metadata
	queue        []func()
	nesting      int
	nonSemantic  bool // the last compile unit was of such a set
	dwarfVersion uint64
}

// debugEntry is all that an operand usually needs of the id that it names, in one place.
type debugEntry struct {
	node   *ir.Metadata // nil while it is being built, and if it makes none
	number uint32
	class  entryClass
}

type entryClass uint8

const (
	unbuiltEntry   entryClass = iota
	builtEntry                // or being built
	parameterEntry            // likewise, of a DebugTypeTemplateParameter
	stringEntry               // the node is nil for an empty one
	numberEntry               // an OpConstant of one word
)

func (g *debugInfo) entry(id uint32) debugEntry {
	if id >= uint32(len(g.entries)) {
		return debugEntry{class: builtEntry}
	}
	return g.entries[id]
}

type nodeFacts struct {
	unit *ir.Metadata // for what lies directly in a compile unit
	// taken says of a definition that it has a function, and of a method's declaration that its record lists it.
	taken bool
}

func (g *debugInfo) factsOf(n *ir.Metadata) nodeFacts {
	if facts := g.facts.Find(n); facts != nil {
		return *facts
	}
	return nodeFacts{}
}

// debugInstruction is an instruction of a debug set. Its operands are counted from 0, and a missing one is 0. With no
// more than four fields on each level, the compiler keeps it in registers.
type debugInstruction struct {
	*debugInfo
	op  debuginfo.Op
	set debuginfo.Set
	debugOperands
}

type debugOperands struct {
	id           uint32
	first, count uint32 // in the module's words
}

func (s *shared) hasDebugInfo() bool {
	return slices.ContainsFunc(s.extended, func(offset uint32) bool { return s.setOf(s.instruction(offset)) >= firstDebugSet }) ||
		slices.ContainsFunc(s.functions, func(f function) bool { return f.firstLine != 0 })
}

// startDebugInfo reads only the module's words and what the scan and the preamble have found, so other work can go on meanwhile.
func (s *shared) startDebugInfo() *debugInfo {
	g := &debugInfo{
		shared: s, words: s.source.Words, entries: make([]debugEntry, len(s.ids)),
		files: map[string]*ir.Metadata{}, definitions: map[recordKey]uint32{}, identified: map[uint32]uint32{},
	}
	g.enterLiterals()
	for in := range g.all {
		in.survey()
	}
	return g
}

// complete builds the metadata that is defined outside functions.
func (g *debugInfo) complete() {
	if len(g.units) > 0 {
		g.buildAll()
	} else {
		g.describeLines()
	}
	if len(g.units) > 0 {
		g.declareUnits()
		g.debug = g
	}
}

func (g *debugInfo) enterLiterals() {
	for _, offset := range g.strings {
		in := g.instruction(offset)
		g.entries[in[1]] = debugEntry{node: g.newText(literalString(in[2:])), class: stringEntry}
	}
	for _, offset := range g.topLevel {
		if in := g.instruction(offset); in.Op() == spv.OpConstant && len(in) == 4 {
			g.entries[in[2]] = debugEntry{number: in[3], class: numberEntry}
		}
	}
}

// all yields the debug instructions outside functions.
func (g *debugInfo) all(yield func(debugInstruction) bool) {
	for _, offset := range g.extended {
		if in := g.decode(offset); in.id != 0 && !yield(in) {
			return
		}
	}
}

// decode returns the debug instruction at an offset, or else a DebugInfoNone whose id is 0.
func (g *debugInfo) decode(offset uint32) debugInstruction {
	const head = 5
	if in := g.instruction(offset); in.Op() == spv.OpExtInst || in.Op() == spv.OpExtInstWithForwardRefsKHR {
		if set := g.setOf(in); set >= firstDebugSet {
			operands := debugOperands{in[2], offset - spv.HeaderWords + head, uint32(len(in) - head)}
			return debugInstruction{g, debuginfo.Op(in[4]), debuginfo.Set(set - firstDebugSet), operands}
		}
	}
	return debugInstruction{debugInfo: g}
}

var noInstruction = spv.Instruction{uint32(spv.OpNop)}

// global returns the instruction that defines an id outside functions, or an OpNop.
func (g *debugInfo) global(id uint32) spv.Instruction {
	if id >= uint32(len(g.ids)) || !g.ids[id].global {
		return noInstruction
	}
	return g.instruction(g.ids[id].offset)
}

// lookUp returns the debug instruction that defines an id, or DebugInfoNone.
func (g *debugInfo) lookUp(id uint32) debugInstruction {
	if id >= uint32(len(g.ids)) || !g.ids[id].global {
		return debugInstruction{debugInfo: g}
	}
	return g.decode(g.ids[id].offset)
}

// survey reads what other instructions need before they are built.
func (in debugInstruction) survey() {
	switch in.op {
	case spv.ShaderDebugCompilationUnit:
		if in.holdsBases() {
			in.entries[in.id] = debugEntry{node: in.units[0], class: builtEntry}
			return
		}
		in.entries[in.id], in.nonSemantic = debugEntry{node: in.compileUnit(), class: builtEntry}, in.set.IsNonSemantic()
	case spv.ShaderDebugTypeComposite:
		in.noteDefinition()
	}
}

// holdsBases reports whether a compile unit is only the parent of the base classes of version 200.
func (in debugInstruction) holdsBases() bool { return in.nonSemantic && !in.set.IsNonSemantic() }

func (g *debugInfo) buildAll() {
	for in := range g.all {
		g.build(in.id)
	}
	for i := 0; i < len(g.queue); i++ {
		g.queue[i]()
	}
	for i := range g.functions {
		g.findDefinition(&g.functions[i])
	}
	for in := range g.all {
		in.enlist()
	}
	for _, n := range g.subprograms {
		g.completeSubprogram(n)
	}
}

func (g *debugInfo) later(work func()) { g.queue = append(g.queue, work) }

// build returns the node for an id, or nil.
func (g *debugInfo) build(id uint32) *ir.Metadata {
	if entry := g.entry(id); entry.class != unbuiltEntry || g.nesting >= debuginfo.MaxDepth {
		return entry.node
	}
	return g.lookUp(id).buildAs(&g.entries[id])
}

func (in debugInstruction) buildAs(entry *debugEntry) *ir.Metadata {
	entry.class = builtEntry
	if in.op == spv.ShaderDebugTypeTemplateParameter {
		entry.class = parameterEntry
	}
	in.nesting++
	entry.node = in.toNode()
	in.nesting--
	return entry.node
}

// built is build for an id that has had its turn.
func (g *debugInfo) built(id uint32) *ir.Metadata { return g.entry(id).node }

func (in debugInstruction) operandCount() int { return int(in.count) }

func (in debugInstruction) operand(i int) uint32 {
	if i >= int(in.count) {
		return 0
	}
	return in.words[int(in.first)+i]
}

// from returns the operands from one on.
func (in debugInstruction) from(i int) []uint32 {
	return in.words[in.first:][min(i, int(in.count)):in.count]
}

// node returns the node that an operand names, if it is of one of these kinds.
func (in debugInstruction) node(i int, kinds ...ir.MetadataKind) *ir.Metadata {
	if n := in.build(in.operand(i)); n != nil && slices.Contains(kinds, n.Kind) {
		return n
	}
	return nil
}

// constant returns the bits of an integer or boolean constant, and whether an operand names one.
func (in debugInstruction) constant(i int) (bits uint64, ok bool) {
	id := in.operand(i)
	if entry := in.entry(id); entry.class == numberEntry {
		return uint64(entry.number), true
	}
	switch c := in.global(id); {
	case c.Op() == spv.OpConstant && len(c) > 4:
		return uint64(c[3]) | uint64(c[4])<<32, true
	case c.Op() == spv.OpConstantTrue:
		return 1, true
	default:
		return 0, c.Op() == spv.OpConstantNull || c.Op() == spv.OpConstantFalse
	}
}

// integer returns an operand that is a constant in every set.
func (in debugInstruction) integer(i int) uint64 {
	bits, _ := in.constant(i)
	return bits
}

// literal returns an operand that is a number in OpenCL.DebugInfo.100, and a constant in the other sets.
func (in debugInstruction) literal(i int) uint32 {
	if in.set.IsNonSemantic() {
		return uint32(in.integer(i))
	}
	return in.operand(i)
}

// scalar returns the number that an operand names as metadata, or nil.
func (in debugInstruction) scalar(i int) *ir.Metadata {
	if id := in.operand(i); in.global(id).Op() != spv.OpNop && in.ids[id].value != nil && in.settled(in.ids[id].value).IsNumber() {
		return ir.NewConstant(in.settled(in.ids[id].value))
	}
	return nil
}

// stringNode returns the OpString that an id names, unless it is empty, or nil.
func (g *debugInfo) stringNode(id uint32) *ir.Metadata {
	if entry := g.entry(id); entry.class == stringEntry {
		return entry.node
	}
	return nil
}

func (in debugInstruction) text(i int) string { return in.stringNode(in.operand(i)).AsString() }

func (in debugInstruction) textField(name ir.FieldKey, i int) ir.Field {
	return nodeField(name, in.stringNode(in.operand(i)))
}

// translate returns LLVM's number for a literal operand, or 0.
func (in debugInstruction) translate(i int, tables ...debuginfo.Table) uint64 {
	for _, table := range tables {
		if number, ok := table.ToLLVM(in.literal(i)); ok {
			return number
		}
	}
	return 0
}

// flags returns the DIFlags for an operand.
func (in debugInstruction) flags(i int) uint64 {
	const references = debuginfo.FlagLvalueReference | debuginfo.FlagRvalueReference
	flags := debuginfo.Flags.MaskToLLVM(spv.DebugInfoFlags(in.literal(i)))
	if flags&references == references {
		flags &^= references
	}
	return flags
}

// pathOf returns the path in a DebugSource, or in the OpString that some producers put in its place.
func (g *debugInfo) pathOf(id uint32) string {
	if source := g.lookUp(id); source.op == spv.ShaderDebugSource {
		return source.text(0)
	}
	return g.stringNode(id).AsString()
}

// file returns the DIFile for a source, or nil.
func (g *debugInfo) file(id uint32) *ir.Metadata {
	if n := g.built(id); n.Is(ir.DIFile) {
		return n
	}
	path, source := g.pathOf(id), g.lookUp(id)
	if path == "" {
		return nil
	} else if g.files[path] == nil {
		g.files[path] = g.newFile(path)
	}
	kind, sum := debuginfo.ParseChecksum(source.text(1))
	if source.set == debuginfo.Shader200 && source.operandCount() >= 3 {
		kind, sum = source.integer(1)+1, source.text(2)
	}
	if debuginfo.IsChecksum(kind, sum) {
		g.files[path].Set(intField(ir.FieldChecksumKind, kind)).Set(g.newTextField(ir.FieldChecksum, sum))
	}
	if source.op == spv.ShaderDebugSource {
		g.entries[id] = debugEntry{node: g.files[path], class: builtEntry}
	}
	return g.files[path]
}

// located adds the file and the line that start at an operand.
func (in debugInstruction) located(i int, n *ir.Metadata) *ir.Metadata {
	if file := in.file(in.operand(i)); file != nil {
		n.SetNode(ir.FieldFile, file)
		setField(n, intField(ir.FieldLine, in.literal(i+1)))
	}
	return n
}

func (g *debugInfo) addUnit(language uint64, file *ir.Metadata, emission uint32) *ir.Metadata {
	if file == nil {
		file = g.newFile("")
	}
	n := g.newNode(ir.DICompileUnit, intField(ir.FieldLanguage, cmp.Or(language, debuginfo.LanguageOpenCL)), nodeField(ir.FieldFile, file),
		intField(ir.FieldEmissionKind, emission)).AsDistinct()
	g.units = append(g.units, n)
	return n
}

func (in debugInstruction) compileUnit() *ir.Metadata {
	const fullDebug, latestDWARF = 1, 5
	if version := uint64(in.literal(1)); version <= latestDWARF {
		in.dwarfVersion = max(in.dwarfVersion, version)
	}
	n := in.addUnit(in.translate(3, debuginfo.Languages, debuginfo.Languages200), in.file(in.operand(2)), fullDebug)
	setField(n, in.textField(ir.FieldProducer, 4))
	return n
}

// describeLines gives each function that has lines a subprogram, without which LLVM can hold none.
func (g *debugInfo) describeLines() {
	const lineTablesOnly = 2
	g.linesOnly = true
	signature := g.newNode(ir.DISubroutineType, nodeField(ir.FieldTypes, ir.NewTuple()))
	for i := range g.functions {
		f := &g.functions[i]
		if f.firstLine == 0 || f.wraps != nil || !f.hasBody() {
			continue
		}
		line := g.instruction(f.firstLine)
		file := g.file(line[1])
		if file == nil {
			continue
		} else if len(g.units) == 0 {
			g.addUnit(0, file, lineTablesOnly)
		}
		f.ir.Attach(ir.AttachDebug, g.newNode(ir.DISubprogram, g.newTextField(ir.FieldName, f.ir.Name), nodeField(ir.FieldScope, file),
			nodeField(ir.FieldFile, file), intField(ir.FieldLine, line[2]), nodeField(ir.FieldType, signature),
			intField(ir.FieldSPFlags, uint32(debuginfo.SubprogramDefinition)), nodeField(ir.FieldUnit, g.units[0])).AsDistinct())
	}
}

// describeUnit reads an instruction that says more of a compile unit.
func (in debugInstruction) describeUnit() {
	switch in.op {
	case spv.ShaderDebugEntryPoint:
		if unit := in.node(1, ir.DICompileUnit); unit != nil {
			setField(unit, in.textField(ir.FieldProducer, 2))
			setField(unit, in.textField(ir.FieldFlags, 3))
		}
	case spv.ShaderDebugBuildIdentifier:
		if id, err := strconv.ParseUint(in.text(0), 10, 64); err == nil {
			setField(in.units[0], intField(ir.FieldDWOID, id))
		}
	case spv.ShaderDebugStoragePath:
		setField(in.units[0], in.textField(ir.FieldSplitDebugFilename, 0))
	}
}

// declareUnits lists the compile units, and adds the flags without which LLVM drops them.
func (g *debugInfo) declareUnits() {
	const warning, maximum, metadataVersion = 2, 7, 3
	var producer string
	for _, offset := range g.topLevel {
		if in := g.instruction(offset); in.Op() == spv.OpModuleProcessed {
			if name, ok := strings.CutPrefix(literalString(in[1:]), debuginfo.ProducerPrefix); ok {
				producer = name
			}
		}
	}
	for _, unit := range g.units {
		setField(unit, g.newTextField(ir.FieldProducer, cmp.Or(unit.Str(ir.FieldProducer), producer)))
	}
	g.module.SetNamed(debuginfo.Units, g.units...)
	flags := g.module.NamedNodes(debuginfo.ModuleFlags)
	add := func(behavior uint64, name string, value uint64) {
		flags = append(flags, ir.NewTuple(ir.NewConstant(ir.FromBits(g.types.I32, behavior)), ir.NewString(name),
			ir.NewConstant(ir.FromBits(g.types.I32, value))))
	}
	if g.dwarfVersion != 0 {
		add(maximum, debuginfo.DWARFVersion, g.dwarfVersion)
	}
	add(warning, "Debug Info Version", metadataVersion)
	g.module.SetNamed(debuginfo.ModuleFlags, flags...)
}
