package writer

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// mark is a point in an encoded body where the source location changes, or a debug instruction stands. None lies
// before a phi or a variable, where the non-semantic sets allow nothing.
type mark struct {
	at    uint32 // in words
	block int32
	v     *ir.Value
	// operand is a debug instruction's, if that is a value of the function and may be used here.
	operand    ref
	isVariable bool // it is an OpVariable or a parameter
}

// marker collects the marks of the function in hand.
type marker struct {
	marks      []mark
	block      *ir.Block
	definedIn  []*ir.Block // by ID, for the values that are encoded
	parameters []ref
	dominators *ir.Dominators
}

func (e *encoder) startMarks(f *ir.Function) {
	e.marker = marker{definedIn: append(e.definedIn[:0], make([]*ir.Block, f.ValueCount())...), parameters: e.parameters[:0], marks: e.marks[:0]}
	for _, param := range f.Params {
		e.parameters = append(e.parameters, e.value(param))
	}
}

// markHead follows the variables that start a function, and has the debug instructions from among them.
func (e *encoder) markHead(head []*ir.Value) {
	for _, v := range head {
		e.definedIn[v.ID] = e.block
	}
	for _, v := range head {
		if v.Op.IsDebug() {
			e.mark(v)
		}
	}
}

// mark notes that v is about to be encoded.
func (e *encoder) mark(v *ir.Value) {
	if e.definedIn[v.ID] = e.block; v.Op == ir.OpPhi {
		return
	}
	m := mark{at: uint32(len(e.body.words)), block: e.block.ID, v: v}
	if v.Op.IsDebug() {
		m.operand, m.isVariable = e.debugOperand(v)
	} else if n := len(e.marks); n > 0 && e.marks[n-1].block == m.block && e.marks[n-1].v.Loc == v.Loc && v.Loc != nil {
		return
	}
	e.marks = append(e.marks, m)
}

func (e *encoder) debugOperand(v *ir.Value) (id ref, isVariable bool) {
	if len(v.Args) != 1 {
		return 0, false
	}
	arg := v.Args[0]
	for i := 0; i < debuginfo.MaxDepth && v.Op == ir.OpDebugDeclare && arg.Op == ir.OpBitcast; i++ {
		arg = arg.Args[0]
	}
	switch {
	case arg.IsConstant():
		return 0, false
	case arg.Op == ir.OpParam:
		return e.parameters[arg.Imm], true
	}
	home := e.definedIn[arg.ID]
	if home != nil && home != e.block && home != e.function.Blocks[0] {
		if e.dominators == nil {
			e.dominators = e.function.Dominators()
		}
		if !e.dominators.Dominates(home, e.block) {
			home = nil
		}
	}
	if home == nil || e.values[arg.ID] >= sharedRef {
		return 0, false
	}
	return e.values[arg.ID], arg.Op == ir.OpAlloca && len(arg.Args) == 0 && arg.Type.Elem != nil
}

// place is a DebugScope's operands. The zero value is no scope.
type place struct{ scope, inlinedAt uint32 }

// line is a position in a file. The zero value is none.
type line struct {
	file         *ir.Metadata
	line, column uint64
}

// annotator copies one function's body, and adds debug instructions at its marks.
type annotator struct {
	*debugWriter
	out        code
	subprogram *ir.Metadata // nil if the function has none
	first      ref          // the id of its first local placeholder
	place      place
	line       line
}

func (d *debugWriter) function(f *ir.Function) {
	u, n := &d.joined.units[f.ID], f.Attached(ir.AttachDebug)
	a := annotator{debugWriter: d, first: u.first}
	if d.enterFunction(n) && d.bodies[n] == f {
		a.subprogram = n
	}
	if len(u.marks) == 0 {
		return
	}
	a.out.words = d.spareWords[:0]
	copied := uint32(0)
	for i, m := range u.marks {
		a.out.words = append(a.out.words, u.words[copied:m.at]...)
		if copied = m.at; i == 0 {
			a.define(f)
		} else if m.block != u.marks[i-1].block {
			a.place, a.line = place{}, line{} // both end with their block
		}
		if m.v.Op.IsDebug() {
			a.variable(m)
		} else if i+1 == len(u.marks) || u.marks[i+1].at > m.at || u.marks[i+1].v.Op.IsDebug() {
			a.locate(m.v)
		}
	}
	added := uint32(len(a.out.words)) - copied
	d.spareWords = append(a.out.words, u.words[copied:]...)
	u.words, u.marks = slices.Clone(d.spareWords), nil
	for i := range u.ends {
		u.ends[i] += added
	}
}

// put adds an instruction to the body.
func (a *annotator) put(op debuginfo.Op, operands ...uint32) {
	a.out.begin(spv.OpExtInst)
	words := append(a.out.words, a.resolve(a.void), uint32(a.joined.newID()), a.resolve(a.setOf(op)), uint32(op))
	for _, operand := range operands {
		words = append(words, a.resolve(operand))
	}
	a.out.words = words
	a.out.end()
}

// define ties a function to its description, where the description cannot refer forward to it.
func (a *annotator) define(f *ir.Function) {
	if a.subprogram == nil || !a.set.IsNonSemantic() {
		return
	}
	a.put(spv.ShaderDebugFunctionDefinition, a.written(a.subprogram), uint32(a.joined.symbol(&f.Value)))
	if f.Kernel != nil {
		a.add(spv.ShaderDebugEntryPoint, a.written(a.subprogram), a.written(a.unit), a.text(a.unit.Str(ir.FieldProducer)),
			a.text(a.unit.Str(ir.FieldFlags)))
	}
}

// placeOf returns the scope of a DILocation, if it belongs in this function.
func (a *annotator) placeOf(location *ir.Metadata) place {
	if !location.Is(ir.DILocation) || a.subprogram == nil || debuginfo.Host(location) != a.subprogram {
		return place{}
	}
	return a.resolvePlace(location)
}

// resolvePlace takes a location whose chain of calls is known to be short.
func (d *debugWriter) resolvePlace(location *ir.Metadata) place {
	var p place
	if call := location.Node(ir.FieldInlinedAt); call != nil {
		if p.inlinedAt = d.inlinedAt(call); p.inlinedAt == 0 {
			return place{}
		}
	}
	if !isDefinition(debuginfo.Subprogram(location.Node(ir.FieldScope))) {
		return place{}
	} else if p.scope = d.scope(location.Node(ir.FieldScope)); p.scope == 0 {
		return place{}
	}
	return p
}

func (d *debugWriter) inlinedAt(call *ir.Metadata) uint32 {
	if !call.Is(ir.DILocation) {
		return 0
	}
	if d.written(call) == 0 {
		if p := d.resolvePlace(call); p.scope != 0 {
			d.note(call, d.add(spv.ShaderDebugInlinedAt, p.appendTo(append(make([]uint32, 0, 3), d.literal(call.Int(ir.FieldLine))))...))
		}
	}
	return d.written(call)
}

func (p place) appendTo(operands []uint32) []uint32 {
	if p.inlinedAt == 0 {
		return append(operands, p.scope)
	}
	return append(operands, p.scope, p.inlinedAt)
}

// locate makes the location of v the current one.
func (a *annotator) locate(v *ir.Value) {
	p, l := a.placeOf(v.Loc), line{}
	if v.Loc.Int(ir.FieldLine) != 0 {
		l = line{v.Loc.Node(ir.FieldScope).Node(ir.FieldFile), v.Loc.Int(ir.FieldLine), v.Loc.Int(ir.FieldColumn)}
	}
	if p.scope == 0 && v.Op == ir.OpCall && a.subprogram != nil { // LLVM wants a scope for every call that it might inline
		p.scope = a.written(a.subprogram)
	}
	if p != a.place && p.scope == 0 {
		a.put(spv.ShaderDebugNoScope)
	} else if p != a.place {
		a.put(spv.ShaderDebugScope, p.appendTo(make([]uint32, 0, 2))...)
	}
	switch nonSemantic := a.set.IsNonSemantic(); {
	case l == a.line:
	case l.line == 0 && nonSemantic:
		a.put(spv.ShaderDebugNoLine)
	case l.line == 0:
		a.out.begin(spv.OpNoLine).end()
	case nonSemantic:
		number, column := a.literal(l.line), a.literal(l.column)
		a.put(spv.ShaderDebugLine, a.source(l.file), number, number, column, column)
	default:
		a.out.begin(spv.OpLine).literal(a.resolve(a.path(l.file)), a.resolve(a.literal(l.line)), a.resolve(a.literal(l.column))).end()
	}
	a.place, a.line = p, l
}

// variable says where a variable is, or what value it has from here on.
func (a *annotator) variable(m mark) {
	v, record := m.v, m.v.DebugRecord()
	if v.Op == ir.OpDebugLabel {
		return
	}
	variable := a.local(record.Variable)
	if variable == 0 || a.placeOf(v.Loc).scope == 0 || !record.Expression.Is(ir.DIExpression) ||
		debuginfo.Subprogram(record.Variable.Node(ir.FieldScope)) != debuginfo.Subprogram(v.Loc.Node(ir.FieldScope)) {
		return
	}
	expression, ok := debuginfo.ParseExpression(record.Expression.Steps())
	op, operand := spv.ShaderDebugValue, a.operand(m)
	if v.Op == ir.OpDebugDeclare && m.isVariable {
		op = spv.ShaderDebugDeclare
	} else if v.Op == ir.OpDebugDeclare { // spirv-val takes the declaration of no other address
		ok = ok && !slices.Contains(expression.Steps, debuginfo.StackValue)
		expression.Steps = append(slices.Clip(expression.Steps), debuginfo.Deref)
	}
	if !ok || operand == 0 || !a.canExpress(expression.Steps) {
		if v.Op == ir.OpDebugDeclare {
			return
		}
		// The variable's former value must still end here.
		operand, expression.Steps = uint32(a.joined.declare(spv.OpUndef, a.joined.typeID(a.types.I32))), nil
	}
	if max(expression.Offset, expression.Size) <= math.MaxUint32 {
		a.locate(v)
		a.put(op, variable, operand, a.expression(expression.Ints()))
	}
}

// operand returns the id of what a debug instruction speaks of, or 0.
func (a *annotator) operand(m mark) uint32 {
	if m.operand != 0 {
		return uint32(m.operand - localRef + a.first)
	} else if len(m.v.Args) != 1 {
		return 0
	}
	switch arg := m.v.Args[0]; {
	case (arg.Op == ir.OpConstNull || arg.Op == ir.OpConstData) && a.joined.isDeclared(arg.Type) && arg.Type.IsVector() && arg.Type.Elem.Bits != 16:
		return uint32(a.joined.constant(arg))
	default:
		return a.scalarConstant(arg)
	}
}

// canExpress reports whether the set has all of these operations. spirv-val knows which OpenCL.DebugInfo.100 has; in
// the other sets they are mere constants.
func (d *debugWriter) canExpress(steps []uint64) bool {
	extra := d.set == debuginfo.Shader200 || d.set == debuginfo.Shader100 && d.target.ExtraExpressions
	for at := 0; at < len(steps); {
		operation, _ := debuginfo.OperationOfDWARF(steps[at])
		if at += 1 + operation.Operands; operation.IsExtra() && !extra {
			return false
		}
	}
	return len(steps) <= maxDebugList && !slices.ContainsFunc(steps, func(n uint64) bool { return n > math.MaxUint32 })
}

func (d *debugWriter) expression(ints []uint64) uint32 {
	d.spend(len(ints))
	operations := make([]uint32, 0, 8)
	for len(ints) > 0 {
		operation, _ := debuginfo.OperationOfDWARF(ints[0])
		operands := append(make([]uint32, 0, 4), d.literal(uint64(operation.SPIRV)))
		for _, operand := range ints[1 : 1+operation.Operands] {
			operands = append(operands, d.literal(operand))
		}
		operations, ints = append(operations, d.share(spv.ShaderDebugOperation, operands...)), ints[len(operands):]
	}
	return d.share(spv.ShaderDebugExpression, operations...)
}
