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
	debugSets map[uint32]debuginfo.Set // by the id of the import
	nodes     map[uint32]*ir.Metadata  // by id; nil for what is being built, or makes no node
	files     map[string]*ir.Metadata  // by path
	units     []*ir.Metadata
	linesOnly bool // the module has OpLine and nothing else

	// These serve while the nodes are built.
	unitOf       map[*ir.Metadata]*ir.Metadata // for what lies directly in a compile unit
	definitions  map[recordKey]uint32
	identified   map[uint32]uint32     // the records of non-semantic sets, by the id of their linkage name
	described    map[*ir.Metadata]bool // the subprograms that have a function
	listed       map[*ir.Metadata]bool // the methods that their record lists
	subprograms  []*ir.Metadata
	queue        []func()
	nesting      int
	nonSemantic  bool // the last compile unit was of such a set
	dwarfVersion uint64
}

// debugInstruction is an instruction of a debug set. Its operands are counted from 0, and a missing one is 0.
type debugInstruction struct {
	*debugInfo
	id       uint32
	op       debuginfo.Op
	set      debuginfo.Set
	operands []uint32
}

// readDebugInfo builds the metadata that is defined outside functions.
func (d *decoder) readDebugInfo() {
	sets := map[uint32]debuginfo.Set{}
	for id, name := range d.sets {
		if set, ok := debuginfo.SetByName(name); ok {
			sets[id] = set
		}
	}
	if len(sets) == 0 && !slices.ContainsFunc(d.functions, func(f function) bool { return f.firstLine != 0 }) {
		return
	}
	g := &debugInfo{
		shared: d.shared, debugSets: sets, nodes: map[uint32]*ir.Metadata{}, files: map[string]*ir.Metadata{},
		unitOf: map[*ir.Metadata]*ir.Metadata{}, definitions: map[recordKey]uint32{}, described: map[*ir.Metadata]bool{},
		listed: map[*ir.Metadata]bool{}, identified: map[uint32]uint32{},
	}
	var all []debugInstruction
	for _, offset := range d.topLevel {
		if in, ok := g.decode(d.instruction(offset)); ok {
			all = append(all, in)
			in.survey()
		}
	}
	if len(g.units) > 0 {
		g.buildAll(all)
	} else {
		g.describeLines()
	}
	if len(g.units) > 0 {
		g.declareUnits()
		d.debug = g
	}
}

func (g *debugInfo) decode(in spv.Instruction) (debugInstruction, bool) {
	if len(in) < 5 || in.Op() != spv.OpExtInst && in.Op() != spv.OpExtInstWithForwardRefsKHR {
		return debugInstruction{debugInfo: g}, false
	}
	set, ok := g.debugSets[in[3]]
	if !ok {
		return debugInstruction{debugInfo: g}, false
	}
	return debugInstruction{g, in[2], debuginfo.Op(in[4]), set, in[5:]}, true
}

// global returns the instruction that defines an id outside functions, or an OpNop.
func (g *debugInfo) global(id uint32) spv.Instruction {
	if id >= uint32(len(g.ids)) || !g.ids[id].global {
		return spv.Instruction{uint32(spv.OpNop)}
	}
	return g.instruction(g.ids[id].offset)
}

// lookUp returns the debug instruction that defines an id, or DebugInfoNone.
func (g *debugInfo) lookUp(id uint32) debugInstruction {
	in, _ := g.decode(g.global(id))
	return in
}

// survey reads what other instructions need before they are built.
func (in debugInstruction) survey() {
	switch in.op {
	case spv.ShaderDebugCompilationUnit:
		if in.holdsBases() {
			in.nodes[in.id] = in.units[0]
			return
		}
		in.nodes[in.id], in.nonSemantic = in.compileUnit(), in.set.IsNonSemantic()
	case spv.ShaderDebugTypeComposite:
		in.noteDefinition()
	}
}

// holdsBases reports whether a compile unit is only the parent of the base classes of version 200.
func (in debugInstruction) holdsBases() bool { return in.nonSemantic && !in.set.IsNonSemantic() }

func (g *debugInfo) buildAll(all []debugInstruction) {
	for _, in := range all {
		g.build(in.id)
	}
	for len(g.queue) > 0 {
		next := g.queue[0]
		g.queue = g.queue[1:]
		next()
	}
	for i := range g.functions {
		g.findDefinition(&g.functions[i])
	}
	for _, in := range all {
		in.enlist()
	}
	for _, n := range g.subprograms {
		g.completeSubprogram(n)
	}
}

func (g *debugInfo) later(work func()) { g.queue = append(g.queue, work) }

// build returns the node for an id, or nil.
func (g *debugInfo) build(id uint32) *ir.Metadata {
	n, known := g.nodes[id]
	if known || g.nesting >= debuginfo.MaxDepth {
		return n
	}
	g.nodes[id] = nil
	g.nesting++
	n = g.lookUp(id).newNode()
	g.nesting--
	g.nodes[id] = n
	return n
}

func (in debugInstruction) operand(i int) uint32 {
	if i >= len(in.operands) {
		return 0
	}
	return in.operands[i]
}

// from returns the operands from one on.
func (in debugInstruction) from(i int) []uint32 { return in.operands[min(i, len(in.operands)):] }

// node returns the node that an operand names, if it is of one of these kinds.
func (in debugInstruction) node(i int, kinds ...ir.MetadataKind) *ir.Metadata {
	if n := in.build(in.operand(i)); n != nil && slices.Contains(kinds, n.Kind) {
		return n
	}
	return nil
}

// constant returns the bits of an integer or boolean constant, and whether an operand names one.
func (in debugInstruction) constant(i int) (bits uint64, ok bool) {
	switch c := in.global(in.operand(i)); {
	case c.Op() == spv.OpConstant && len(c) > 4:
		return uint64(c[3]) | uint64(c[4])<<32, true
	case c.Op() == spv.OpConstant && len(c) == 4:
		return uint64(c[3]), true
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

func (g *debugInfo) stringOf(id uint32) string {
	if in := g.global(id); in.Op() == spv.OpString {
		return literalString(in[2:])
	}
	return ""
}

func (in debugInstruction) text(i int) string { return in.stringOf(in.operand(i)) }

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

// newNode returns a node with those of the fields that say something.
func newNode(kind ir.MetadataKind, fields ...ir.Field) *ir.Metadata {
	return &ir.Metadata{Kind: kind, Fields: slices.DeleteFunc(fields, func(f ir.Field) bool { return f.Node == nil && f.Int == 0 })}
}

func distinct(n *ir.Metadata) *ir.Metadata {
	n.Distinct = true
	return n
}

func nodeField(name string, n *ir.Metadata) ir.Field { return ir.Field{Name: name, Node: n} }

func intField[T uint32 | uint64](name string, value T) ir.Field {
	return ir.Field{Name: name, Int: uint64(value)}
}

func textField(name, text string) ir.Field {
	if text == "" {
		return ir.Field{Name: name}
	}
	return nodeField(name, ir.NewString(text))
}

// setField gives n a field, if that says something.
func setField(n *ir.Metadata, field ir.Field) {
	if field.Node != nil || field.Int != 0 {
		n.Set(field)
	}
}

// appendTo adds an element to the tuple in a field.
func appendTo(n *ir.Metadata, field string, element *ir.Metadata) {
	if list := n.Node(field); list != nil {
		list.Ops = append(list.Ops, element)
	} else {
		n.Set(nodeField(field, ir.NewTuple(element)))
	}
}

// pathOf returns the path in a DebugSource, or in the OpString that some producers put in its place.
func (g *debugInfo) pathOf(id uint32) string {
	if source := g.lookUp(id); source.op == spv.ShaderDebugSource {
		return source.text(0)
	}
	return g.stringOf(id)
}

func newFile(path string) *ir.Metadata {
	directory, name := debuginfo.SplitPath(path)
	return newNode(ir.DIFile, textField("filename", cmp.Or(name, "<unknown>")), textField("directory", directory))
}

// file returns the DIFile for a source, or nil.
func (g *debugInfo) file(id uint32) *ir.Metadata {
	if n := g.nodes[id]; n.Is(ir.DIFile) {
		return n
	}
	path, source := g.pathOf(id), g.lookUp(id)
	if path == "" {
		return nil
	} else if g.files[path] == nil {
		g.files[path] = newFile(path)
	}
	kind, sum := debuginfo.ParseChecksum(source.text(1))
	if source.set == debuginfo.Shader200 && len(source.operands) >= 3 {
		kind, sum = source.integer(1)+1, source.text(2)
	}
	if debuginfo.IsChecksum(kind, sum) {
		g.files[path].Set(intField("checksumkind", kind)).Set(textField("checksum", sum))
	}
	g.nodes[id] = g.files[path]
	return g.files[path]
}

// located adds the file and the line that start at an operand.
func (in debugInstruction) located(i int, n *ir.Metadata) *ir.Metadata {
	if file := in.file(in.operand(i)); file != nil {
		n.Set(nodeField("file", file))
		setField(n, intField("line", in.literal(i+1)))
	}
	return n
}

func (g *debugInfo) addUnit(language uint64, file *ir.Metadata, emission uint32) *ir.Metadata {
	if file == nil {
		file = newFile("")
	}
	n := distinct(newNode(ir.DICompileUnit, intField("language", cmp.Or(language, debuginfo.LanguageOpenCL)), nodeField("file", file),
		intField("emissionKind", emission)))
	g.units = append(g.units, n)
	return n
}

func (in debugInstruction) compileUnit() *ir.Metadata {
	const fullDebug, latestDWARF = 1, 5
	if version := uint64(in.literal(1)); version <= latestDWARF {
		in.dwarfVersion = max(in.dwarfVersion, version)
	}
	n := in.addUnit(in.translate(3, debuginfo.Languages, debuginfo.Languages200), in.file(in.operand(2)), fullDebug)
	setField(n, textField("producer", in.text(4)))
	return n
}

// describeLines gives each function that has lines a subprogram, without which LLVM can hold none.
func (g *debugInfo) describeLines() {
	const lineTablesOnly = 2
	g.linesOnly = true
	signature := newNode(ir.DISubroutineType, nodeField("types", ir.NewTuple()))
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
		f.ir.Attach(ir.AttachDebug, distinct(newNode(ir.DISubprogram, textField("name", f.ir.Name), nodeField("scope", file),
			nodeField("file", file), intField("line", line[2]), nodeField("type", signature),
			intField("spFlags", uint32(debuginfo.SubprogramDefinition)), nodeField("unit", g.units[0]))))
	}
}

// describeUnit reads an instruction that says more of a compile unit.
func (in debugInstruction) describeUnit() {
	switch in.op {
	case spv.ShaderDebugEntryPoint:
		if unit := in.node(1, ir.DICompileUnit); unit != nil {
			setField(unit, textField("producer", in.text(2)))
			setField(unit, textField("flags", in.text(3)))
		}
	case spv.ShaderDebugBuildIdentifier:
		if id, err := strconv.ParseUint(in.text(0), 10, 64); err == nil {
			setField(in.units[0], intField("dwoId", id))
		}
	case spv.ShaderDebugStoragePath:
		setField(in.units[0], textField("splitDebugFilename", in.text(0)))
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
		setField(unit, textField("producer", cmp.Or(unit.Str("producer"), producer)))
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
