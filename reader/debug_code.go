package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// position is where in the source the instructions being read come from.
type position struct {
	scope, call          *ir.Metadata
	source, line, column uint32
}

// debugBody is the state of reading one function's debug instructions.
type debugBody struct {
	subprogram *ir.Metadata // nil if it has none, and so can have nothing else
	position
	inOtherFile map[scopeInFile]*ir.Metadata
	parameters  map[uint64]*ir.Metadata // by number
	// headEnd is the offset of the last phi or variable that starts the block. Records from before it wait in early.
	headEnd uint32
	early   map[*ir.Block][]*ir.Value
}

type scopeInFile struct {
	scope  *ir.Metadata
	source uint32
}

// startDebugBlock forgets the scope and the line, which end with their block.
func (d *decoder) startDebugBlock(source *block) {
	d.subprogram, d.position, d.b.Loc = d.function.ir.Attached(ir.AttachDebug), position{}, nil
	if d.debug.linesOnly {
		d.scope = d.subprogram
	}
	d.headEnd = 0
	for offset, in := range spv.Instructions(d.span(source.start, source.last), int(source.start)) {
		if op := in.Op(); op == spv.OpPhi || op == spv.OpVariable || op == spv.OpUntypedVariableKHR {
			d.headEnd = uint32(offset)
		} else if !d.isNonSemantic(in) {
			break
		}
	}
}

// readDebug reads a non-semantic instruction inside a block.
func (d *decoder) readDebug(words spv.Instruction) {
	if d.subprogram == nil {
		return
	}
	switch in := d.debug.decode(d.at); {
	case words.Op() == spv.OpLine:
		d.position = position{d.scope, d.position.call, words[1], words[2], words[3]}
	case in.op == spv.ShaderDebugLine:
		d.position = position{d.scope, d.position.call, in.operand(0), in.literal(1), in.literal(3)}
	case words.Op() == spv.OpNoLine, in.op == spv.ShaderDebugNoLine:
		d.position = position{scope: d.scope, call: d.position.call}
	case in.op == spv.ShaderDebugScope:
		d.enterScope(in.built(in.operand(0)), in.built(in.operand(1)))
	case in.op == spv.ShaderDebugNoScope:
		d.scope = nil
	case in.op == spv.ShaderDebugDeclare, in.op == spv.ShaderDebugValue:
		d.readDebugRecord(in)
		return
	default:
		return
	}
	if d.b.Loc = nil; d.scope != nil {
		d.b.Loc = d.made.newLocation(d.line, d.column, d.scopeOfLine(), d.position.call)
	}
}

// enterScope takes a scope only if it belongs to this function.
func (d *decoder) enterScope(scope, call *ir.Metadata) {
	host := debuginfo.Subprogram(scope)
	if !call.Is(ir.DILocation) {
		call = nil
	} else if host != nil && host.Distinct {
		host = debuginfo.Host(call)
	}
	if d.scope, d.position.call = scope, call; host != d.subprogram {
		d.scope = nil
	}
}

// scopeOfLine returns the scope, in the file of the line: LLVM's locations have none of their own.
func (d *decoder) scopeOfLine() *ir.Metadata {
	key := scopeInFile{d.scope, d.position.source}
	if n := d.inOtherFile[key]; n != nil {
		return n
	}
	n, path := d.scope, d.debug.pathOf(key.source)
	if file := d.debug.files[path]; path != "" && (file == nil || file != n.Node(ir.FieldFile)) {
		if file == nil {
			file = d.made.newFile(path)
		}
		n = d.made.newNode(ir.DILexicalBlockFile, nodeField(ir.FieldScope, n), nodeField(ir.FieldFile, file))
	}
	if d.inOtherFile == nil {
		d.inOtherFile = map[scopeInFile]*ir.Metadata{}
	}
	d.inOtherFile[key] = n
	return n
}

func (d *decoder) readDebugRecord(in debugInstruction) {
	variable, expression := in.built(in.operand(0)), in.built(in.operand(2))
	if !variable.Is(ir.DILocalVariable) {
		return
	}
	op, operand := ir.OpDebugValue, d.debugOperand(in.operand(1))
	if !expression.Is(ir.DIExpression) || len(in.from(3)) > 0 { // we cannot tell what the operand says of the variable
		expression, operand = ir.NewExpression(), nil
	}
	if in.op == spv.ShaderDebugDeclare {
		if op = ir.OpDebugDeclare; operand == nil || !operand.Type.IsPointer() {
			return
		}
	}
	location := d.locationFor(variable)
	if expression = fitFragment(expression, variable); expression == nil || location == nil {
		return
	}
	v := d.b.Func.NewValue(op, d.types.Void)
	if v.Loc = location; operand != nil {
		v.Args = []*ir.Value{operand}
	}
	v.SetDebugRecord(ir.DebugRecord{Variable: variable, Expression: expression})
	if d.at > d.headEnd {
		d.b.Block.Instrs = append(d.b.Block.Instrs, v)
		return
	} else if d.early == nil {
		d.early = map[*ir.Block][]*ir.Value{}
	}
	d.early[d.b.Block] = append(d.early[d.b.Block], v)
}

// debugOperand returns the value that an id names, or nil if it cannot be used here as it is.
func (d *decoder) debugOperand(id uint32) *ir.Value {
	if id >= uint32(len(d.ids)) {
		return nil
	}
	def := &d.ids[id]
	switch {
	case !def.global && !d.isOwn(def), def.value == nil, def.flags&isDeferred != 0, def.value.IsUndef():
		return nil
	case !def.global && def.index != 0 && int32(def.index) != d.b.Block.ID && !d.dominators().Dominates(d.blocks[def.index].Block, d.b.Block):
		return nil
	}
	return def.value
}

// locationFor returns a location in the function that a variable belongs to, as LLVM demands of a record, or nil.
func (d *decoder) locationFor(variable *ir.Metadata) *ir.Metadata {
	location, home := d.b.Loc, debuginfo.Subprogram(variable.Node(ir.FieldScope))
	if debuginfo.Subprogram(location.Node(ir.FieldScope)) != home {
		if home != d.subprogram {
			return nil
		}
		location = d.made.newLocation(uint32(variable.Int(ir.FieldLine)), 0, variable.Node(ir.FieldScope), nil)
	}
	if number := variable.Int(ir.FieldArg); number != 0 && location.Node(ir.FieldInlinedAt) == nil {
		if d.debugBody.parameters == nil {
			d.debugBody.parameters = map[uint64]*ir.Metadata{}
		} else if other := d.debugBody.parameters[number]; other != nil && other != variable {
			return nil
		}
		d.debugBody.parameters[number] = variable
	}
	return location
}

// fitFragment returns an expression whose fragment, if it has one, is a proper part of the variable; or nil.
func fitFragment(expression, variable *ir.Metadata) *ir.Metadata {
	if len(expression.Steps()) < 3 || expression.Steps()[len(expression.Steps())-3] != debuginfo.Fragment {
		return expression
	}
	parsed, _ := debuginfo.ParseExpression(expression.Steps())
	switch size := sizeOf(variable.Node(ir.FieldType)); {
	case parsed.Offset+parsed.Size > size:
		return nil
	case parsed.Size == size:
		return ir.NewExpression(parsed.Steps...)
	}
	return expression
}

// finishDebug places the early records, and gives every call the location that LLVM wants for inlining.
func (d *decoder) finishDebug() {
	if d.subprogram == nil {
		return
	}
	unknown := d.made.newLocation(0, 0, d.subprogram, nil)
	for _, each := range d.function.ir.Blocks {
		head := slices.IndexFunc(each.Instrs, func(v *ir.Value) bool { return v.Op != ir.OpPhi && v.Op != ir.OpAlloca })
		each.Instrs = slices.Insert(each.Instrs, head, d.early[each]...)
		for _, v := range each.Instrs {
			if v.Op == ir.OpCall && v.Loc == nil {
				v.Loc = unknown
			}
		}
	}
}
