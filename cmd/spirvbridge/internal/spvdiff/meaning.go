package spvdiff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// A meaning is a module in a normal form: for each function, its effects in order, with each operand spelled out as an
// expression. So ids, the order and sharing of pure instructions, dead values, pointee types and pointer casts, debug
// information and hints all vanish.
type meaning struct {
	*index
	// sections holds the lines of each function and exported variable, under its title.
	sections map[string][]string
	// long holds expressions that are too long to repeat, under the digest that stands for them.
	long map[string]string

	spelled   map[uint32]string
	addresses map[uint32]address
	widened   map[uint32]widenedBool
	taken     map[string]int
}

func (m *index) meaning() *meaning {
	n := &meaning{
		index: m, sections: map[string][]string{}, long: map[string]string{},
		spelled: map[uint32]string{}, addresses: map[uint32]address{}, widened: map[uint32]widenedBool{}, taken: map[string]int{},
	}
	functions := n.nameFunctions()
	for _, in := range m.globals {
		n.addGlobal(in)
	}
	for _, f := range functions {
		title := n.spelled[f.id]
		n.sections[title] = append(n.sections[title], n.lines(f)...)
	}
	for _, k := range m.kernels {
		title := n.spelled[k.function.id]
		n.sections[title] = append(n.executionModes(k.function.id), n.sections[title]...)
	}
	return n
}

// unique tells apart things that are described alike, by their order.
func (n *meaning) unique(name string) string {
	if n.taken[name]++; n.taken[name] > 1 {
		return fmt.Sprintf("%s'%d", name, n.taken[name])
	}
	return name
}

// nameFunctions gives each function its title, and returns those whose bodies count. A kernel that only hands its
// parameters to a function is one with that function.
func (n *meaning) nameFunctions() []*function {
	wrappers := map[uint32]bool{}
	for _, k := range n.kernels {
		title := n.unique("kernel " + fault.Printable(k.name))
		n.spelled[k.function.id] = title
		if callee := k.function.forwardsTo(); callee != 0 && n.spelled[callee] == "" && (n.linkName(callee) == k.name || n.linkName(callee) == "") {
			n.spelled[callee], wrappers[k.function.id] = title, true
		}
	}
	var counted []*function
	for _, f := range n.functions {
		if n.spelled[f.id] == "" {
			n.spelled[f.id] = n.unique("function " + fault.Printable(cmp.Or(n.linkName(f.id), "(internal)")))
		}
		defined := slices.ContainsFunc(f.body, func(in spv.Instruction) bool { return in.Op() == spv.OpLabel })
		if defined && !wrappers[f.id] {
			counted = append(counted, f)
		}
	}
	return counted
}

// forwardsTo returns the function that f calls with its own parameters, if it does nothing else.
func (f *function) forwardsTo() uint32 {
	var params []uint32
	var callee uint32
	for _, in := range f.body {
		switch op := in.Op(); {
		case op == spv.OpFunctionParameter:
			params = append(params, in.ResultID())
		case op == spv.OpFunctionCall && callee == 0 && slices.Equal(in[4:], params):
			callee = in[3]
		case op != spv.OpFunction && op != spv.OpLabel && op != spv.OpReturn && op != spv.OpFunctionEnd && op.Info().Class != spv.ClassDebug:
			return 0
		}
	}
	return callee
}

func (n *meaning) addGlobal(in spv.Instruction) {
	id := in.ResultID()
	switch op := in.Op(); {
	case op == spv.OpMemoryModel:
		n.sections["module"] = []string{n.spell(in)}
	case op == spv.OpTypeForwardPointer:
		n.spelled[in[1]] = "ptr<" + spv.StorageClass(in[2]).String() + ">"
	case id == 0 || n.isHint(in):
	case op == spv.OpExtInstImport:
		n.spelled[id] = fault.Printable(text(in[2:]))
	case op == spv.OpVariable || op == spv.OpUntypedVariableKHR:
		n.addVariable(in)
	case op.Info().Class == spv.ClassTypeDeclaration:
		n.spelled[id] = n.shorten(n.spellType(in))
	default:
		n.addPure(in)
	}
}

func (n *meaning) addVariable(in spv.Instruction) {
	id, description := in.ResultID(), n.spellVariable(in)
	if builtIn, ok := n.decoration(id, spv.DecorationBuiltIn); ok {
		n.spelled[id] = spv.BuiltIn(builtIn[0]).String()
	} else if name := n.linkName(id); name != "" {
		n.spelled[id] = "@" + fault.Printable(name)
		n.sections["variable "+fault.Printable(name)] = []string{description}
	} else {
		n.spelled[id] = n.unique(n.shorten(description))
	}
}

func (n *meaning) spellVariable(in spv.Instruction) string {
	contents := slices.Clone(in[4:]) // an untyped variable's type, and the initializer
	if pointer := n.definedBy(in.TypeID(), spv.OpTypePointer); pointer != nil {
		contents = slices.Insert(contents, 0, pointer[3])
	}
	parts := []string{spv.StorageClass(in[3]).String()}
	for _, id := range contents {
		parts = append(parts, n.value(id))
	}
	return "Variable(" + strings.Join(parts, ", ") + ")" + n.decorations(in.ResultID())
}

func (n *meaning) spellType(in spv.Instruction) string {
	t := n.layout(in.ResultID())
	switch op := in.Op(); {
	case op == spv.OpTypePointer || op == spv.OpTypeUntypedPointerKHR:
		return "ptr<" + spv.StorageClass(in[2]).String() + ">"
	case op == spv.OpTypeVector:
		return fmt.Sprintf("%s%d", n.value(in[2]), in[3])
	case op == spv.OpTypeArray && t.Kind == cltype.KindArray:
		return fmt.Sprintf("%s[%d]", n.value(in[2]), t.Count)
	case t.Kind == cltype.KindScalar && op != spv.OpTypeBool:
		return t.Name
	}
	return strings.TrimPrefix(n.spell(in), "Type")
}

// value spells an id. One that is used before its definition is known only by its opcode.
func (n *meaning) value(id uint32) string {
	if spelled, ok := n.spelled[id]; ok {
		return spelled
	}
	if in := n.definitions[id]; in != nil {
		return "<later " + in.Op().String() + ">"
	}
	return "<undefined>"
}

const digestPrefix = "#"

// shorten keeps every spelling small, and so the whole work linear.
func (n *meaning) shorten(expression string) string {
	if len(expression) <= 72 {
		return expression
	}
	sum := sha256.Sum256([]byte(expression))
	digest := fmt.Sprintf("%s%x", digestPrefix, sum[:8])
	n.long[digest] = expression
	return digest
}

// spell writes an instruction as Op.type(operands)[decorations].
func (n *meaning) spell(in spv.Instruction) string {
	name := strings.TrimPrefix(in.Op().String(), "Op")
	var operands []string
	skipAlignment := false
	_ = n.walk(in, func(kind spv.OperandKind, words []uint32) { // read has checked it
		switch {
		case kind == spv.KindIdResult:
		case kind == spv.KindIdResultType:
			name += "." + n.value(words[0])
		case kind == spv.KindMemoryAccess:
			skipAlignment = words[0]&uint32(spv.MemoryAccessAligned) != 0
			if rest := words[0] &^ uint32(spv.MemoryAccessAligned|spv.MemoryAccessNontemporal); rest != 0 {
				operands = append(operands, kind.Format(rest))
			}
		case skipAlignment:
			skipAlignment = false
		case kind == spv.KindLiteralExtInstInteger && spv.ExtInstInfo(n.extInstSet(in), words[0]) != nil:
			operands = append(operands, spv.ExtInstInfo(n.extInstSet(in), words[0]).Name)
		default:
			operands = append(operands, n.operand(kind, words))
		}
	})
	if operands != nil {
		name += "(" + strings.Join(operands, ", ") + ")"
	}
	return name + n.decorations(in.ResultID())
}

func (n *meaning) operand(kind spv.OperandKind, words []uint32) string {
	switch {
	case kind.Category() == spv.CategoryId:
		return n.value(words[0])
	case kind == spv.KindLiteralString:
		return strconv.Quote(text(words))
	case len(words) > 1:
		return fmt.Sprint(words)
	}
	return kind.Format(words[0])
}

// annotation spells a decoration or an execution mode without its target.
func (n *meaning) annotation(in spv.Instruction) string {
	var parts []string
	_ = n.walk(in, func(kind spv.OperandKind, words []uint32) { parts = append(parts, n.operand(kind, words)) }) // read has checked it
	return strings.Join(parts[1:], " ")
}

func isExecutionMode(in spv.Instruction) bool {
	return in.Op() == spv.OpExecutionMode || in.Op() == spv.OpExecutionModeId
}

func (n *meaning) executionModes(id uint32) (modes []string) {
	for _, in := range n.annotations[id] {
		if mode := spv.ExecutionMode(in[2]); isExecutionMode(in) && mode != spv.ExecutionModeVecTypeHint && mode != spv.ExecutionModeLocalSizeHint {
			modes = append(modes, "mode "+n.annotation(in))
		}
	}
	slices.Sort(modes)
	return modes
}

// decorations lists those that can change a result. Promises that only let a compiler do better are left out.
func (n *meaning) decorations(id uint32) string {
	var kept []string
	for _, in := range n.annotations[id] {
		if isExecutionMode(in) {
			continue
		}
		switch spv.Decoration(in[2]) {
		case spv.DecorationAlignment, spv.DecorationAlignmentId, spv.DecorationMaxByteOffset, spv.DecorationRestrict,
			spv.DecorationConstant, spv.DecorationLinkageAttributes:
		case spv.DecorationFuncParamAttr:
			if in[3] == uint32(spv.FunctionParameterAttributeByVal) {
				kept = append(kept, "ByVal")
			}
		default:
			kept = append(kept, n.annotation(in))
		}
	}
	if kept == nil {
		return ""
	}
	slices.Sort(kept)
	return "[" + strings.Join(slices.Compact(kept), ", ") + "]"
}

// isHint reports whether an instruction has no bearing on results.
func (n *meaning) isHint(in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpNop, spv.OpLifetimeStart, spv.OpLifetimeStop, spv.OpLoopMerge, spv.OpSelectionMerge, spv.OpFunctionEnd, spv.OpAssumeTrueKHR:
		return true
	}
	set := n.extInstSet(in)
	return in.Op().Info().Class == spv.ClassDebug || strings.HasPrefix(set, "NonSemantic.") || strings.Contains(set, "DebugInfo") || set == "SPIRV.debug"
}
