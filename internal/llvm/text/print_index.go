package text

import (
	"cmp"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// index is what the printers of all functions share: the name of everything at module level, given in order of first use.
type index struct {
	module         *ir.Module
	oldest, newest int // the versions of LLVM that are to read the text
	programSpace   ir.Space

	spellings   []string // by type ID
	spelled     int      // their total length
	structs     []*ir.Type
	structNames uniqueNames

	symbolNames map[*ir.Value]string
	constants   map[*ir.Value]constantFacts // of those that have operands

	groups       []string
	groupNumbers map[string]int
	groupNames   map[setIdentity]string

	nodes            []*ir.Metadata
	numbers          ir.NodeTable[int]
	unknownSignature ir.Metadata
	debugOps         [len(debugIntrinsics)]bool
}

// setIdentity tells shared attribute sets apart without reading them.
type setIdentity struct {
	first *ir.Attribute
	count int
}

func identityOf(set ir.AttributeSet) setIdentity { return setIdentity{&set[0], len(set)} }

// uniqueNames gives out names that differ, and numbers for what has no name.
type uniqueNames struct {
	named   ir.UniqueNames
	unnamed uint32
}

// name is a text, or else a number.
type name struct {
	text   string
	number uint32
}

func (n name) appendTo(out []byte) []byte {
	if n.text == "" {
		return strconv.AppendUint(out, uint64(n.number), 10)
	}
	return appendName(out, n.text)
}

func (u *uniqueNames) take(wanted string) name {
	if text := u.named.Claim(wanted); text != "" {
		return name{text: text}
	}
	u.unnamed++
	return name{number: u.unnamed - 1}
}

func newIndex(m *ir.Module, options Options) *index {
	x := &index{module: m, oldest: cmp.Or(options.LLVMVersion, defaultLLVM), newest: cmp.Or(options.LLVMVersion, newestLLVM),
		programSpace: m.LayoutSpace("P"), spellings: make([]string, m.Types.Count()), constants: map[*ir.Value]constantFacts{},
		groupNumbers: map[string]int{}, groupNames: map[setIdentity]string{}}
	if x.oldest < oldestLLVM {
		fault.Refuse("LLVM %d is too old: the oldest whose text can be written is %d", x.oldest, oldestLLVM)
	}
	x.unknownSignature.Kind = ir.DISubroutineType
	x.nameSymbols()
	for _, named := range m.Named {
		for _, n := range named.Nodes {
			x.visitNode(n)
		}
	}
	for _, g := range m.Globals {
		if x.visitValue(&g.Value); g.Init != nil {
			x.visitOperand(g.Init)
		}
	}
	for _, f := range m.Functions {
		x.visitFunction(f)
	}
	// Both lists grow as they are read, which keeps long chains off the stack.
	for i := 0; i < len(x.nodes); i++ {
		for _, op := range x.nodes[i].Elements() {
			x.visitNode(op)
		}
		x.visitFields(x.nodes[i])
	}
	for i := 0; i < len(x.structs); i++ {
		for _, field := range x.structs[i].Fields {
			x.visitType(field)
		}
	}
	return x
}

// nameSymbols lets the symbols that other modules see keep their names, and renames local ones around them.
func (x *index) nameSymbols() {
	symbols := make([]*ir.Symbol, 0, len(x.module.Globals)+len(x.module.Functions))
	for _, g := range x.module.Globals {
		symbols = append(symbols, &g.Symbol)
	}
	for _, f := range x.module.Functions {
		symbols = append(symbols, &f.Symbol)
	}
	x.symbolNames = make(map[*ir.Value]string, len(symbols))
	var names uniqueNames
	for _, fixed := range [...]bool{true, false} {
		for _, symbol := range symbols {
			if fixed != (symbol.Name != "" && !symbol.Linkage.IsLocal()) {
				continue
			}
			given := names.take(symbol.Name)
			if fixed && given.text != symbol.Name || isDebugIntrinsic(symbol.Name) {
				fault.Refuse("the symbol %q cannot keep its name in LLVM IR: it is taken, or holds a NUL", symbol.Name)
			}
			x.symbolNames[&symbol.Value] = string(given.appendTo([]byte{'@'}))
		}
	}
}

func (x *index) visitFunction(f *ir.Function) {
	x.visitValue(&f.Value)
	hinted := !x.module.TypedPointers // hints stay opaque when pointers get their types
	if hinted {
		x.visitType(f.ResultPointee)
	}
	for _, param := range f.Params {
		if x.visitType(param.Type); hinted {
			x.visitType(param.Elem)
		}
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			x.visitValue(v)
			x.visitNode(v.Loc)
			for _, arg := range v.Args {
				if arg.IsConstant() {
					x.visitOperand(arg)
				}
			}
			if v.Op.IsDebug() {
				x.debugOps[v.Op-ir.OpDebugDeclare] = true
				x.visitNode(v.DebugRecord().Variable)
				x.visitNode(v.DebugRecord().Expression)
			}
		}
	}
}

// visitValue visits all that a symbol or an instruction has beside operands.
func (x *index) visitValue(v *ir.Value) {
	x.visitType(v.Type)
	x.visitType(v.Elem)
	for _, each := range v.Attachments() {
		if isPrinted(each) {
			x.visitNode(each.Node)
		}
	}
	if attributes := v.Attributes(); attributes != nil {
		x.visitSet(attributes.Result)
		for _, set := range attributes.Params {
			x.visitSet(set)
		}
		x.visitGroup(attributes.Func)
	}
}

func (x *index) visitSet(set ir.AttributeSet) {
	for i := range set {
		x.visitType(set[i].Type)
	}
}

func (x *index) visitGroup(set ir.AttributeSet) {
	if len(set) == 0 {
		return
	} else if _, seen := x.groupNames[identityOf(set)]; seen {
		return
	}
	x.visitSet(set)
	reference := ""
	if text := string(x.appendAttributes(nil, set, true)); text != "" {
		number, known := x.groupNumbers[text]
		if !known {
			number = len(x.groups)
			x.groupNumbers[text], x.groups = number, append(x.groups, text)
		}
		reference = " #" + strconv.Itoa(number)
	}
	x.groupNames[identityOf(set)] = reference
}

// constantFacts is what holds of a constant and all that it contains.
type constantFacts struct {
	lacking bool // it has an expression that the readers lack
	zero    bool
}

func (x *index) visitOperand(v *ir.Value) constantFacts {
	if x.visitType(v.Type); v.Op == ir.OpMetadata {
		x.visitNode(v.Metadata())
	}
	if len(v.Args) == 0 {
		return constantFacts{zero: v.IsZero()}
	}
	facts, seen := x.constants[v]
	if !seen {
		x.visitType(v.Elem)
		facts = constantFacts{lacking: x.newest >= expressionRemoved(v.Op), zero: v.Op == ir.OpConstAggregate}
		for _, arg := range v.Args {
			inner := x.visitOperand(arg)
			facts = constantFacts{lacking: facts.lacking || inner.lacking, zero: facts.zero && inner.zero}
		}
		x.constants[v] = facts
	}
	return facts
}

func (x *index) visitNode(n *ir.Metadata) {
	switch {
	case n == nil || n.Kind == ir.MDString || n.Kind == ir.DIExpression:
	case n.Kind == ir.MDValue:
		x.visitOperand(n.AsValue())
	default:
		if x.numbers.Find(n) == nil {
			*x.numbers.At(n), x.nodes = len(x.nodes), append(x.nodes, n)
		}
	}
}

// visitFields goes in the order of printing, so that numbers do not depend on the order in which a node holds its fields.
func (x *index) visitFields(n *ir.Metadata) {
	for _, spec := range nodeSpecs[n.Kind] {
		if spec.form == formNode || spec.form == formBound {
			field, _ := x.fieldOf(n, spec)
			x.visitNode(field.Node)
		}
	}
}

// fieldOf returns a field as it is to be written: from LLVM 23 on, a subprogram must have a type.
func (x *index) fieldOf(n *ir.Metadata, spec *fieldSpec) (ir.Field, bool) {
	field, present := n.Field(spec.name)
	if field.Node == nil && spec == &typeField && n.Kind == ir.DISubprogram && x.newest >= 23 {
		return ir.Field{Node: &x.unknownSignature}, true
	}
	return field, present
}

func (x *index) visitType(t *ir.Type) {
	if t != nil && x.spellings[t.ID] == "" {
		x.spellType(t)
	}
}

func (x *index) spellType(t *ir.Type) {
	if t.Identified {
		x.structs = append(x.structs, t)
		x.spellings[t.ID] = string(x.structNames.take(t.Name).appendTo([]byte{'%'}))
		return
	}
	x.visitType(t.Elem)
	for _, field := range t.Fields {
		x.visitType(field)
	}
	spelling := x.appendType(make([]byte, 0, 64), t)
	x.spelled += len(spelling)
	limitText(x.spelled)
	x.spellings[t.ID] = string(spelling)
}
