package text

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// functionNames is the state of a printer inside a function.
type functionNames struct {
	function       *ir.Function // nil at module level
	locals         uniqueNames
	values, blocks []name // by ID
	hoisted        []byte
	hoistedNames   map[*ir.Value]name
}

// debugIntrinsics is indexed from OpDebugDeclare.
var debugIntrinsics = [...]struct{ name, params string }{
	{"llvm.dbg.declare", "metadata, metadata, metadata"},
	{"llvm.dbg.value", "metadata, metadata, metadata"},
	{"llvm.dbg.label", "metadata"},
}

func cleared(names []name, count int) []name {
	names = slices.Grow(names[:0], count)[:count]
	clear(names)
	return names
}

func (p *printer) nameLocals(f *ir.Function) {
	p.functionNames = functionNames{function: f, values: cleared(p.values, f.ValueCount()), blocks: cleared(p.blocks, f.BlockCount())}
	take := func(wanted string) name {
		const longest = 1000 // LLVM cuts a name at 1024 bytes, and then takes it for a clash
		return p.locals.take(wanted[:min(len(wanted), longest)])
	}
	for _, param := range f.Params {
		p.values[param.ID] = take(param.LocalName())
	}
	for _, block := range f.Blocks {
		p.blocks[block.ID] = take(block.Name)
		for _, v := range block.Instrs {
			if !v.Type.IsVoid() {
				p.values[v.ID] = take(v.LocalName())
			}
		}
	}
}

func (p *printer) statement(v *ir.Value, block *ir.Block) {
	if p.write("\n  "); !v.Type.IsVoid() {
		p.value(v)
		p.write(" = ")
	}
	switch {
	case v.Op.IsDebug():
		p.debugCall(v)
	case v.Op.IsTerminator():
		p.terminator(v, block.Succs)
	default:
		p.operationPrefix(v)
		p.instruction(v, block)
	}
	if v.Loc != nil {
		p.write(", !dbg ")
		p.metadata(v.Loc)
	}
	p.attachments(v, ", ")
}

// operationPrefix writes the keyword, flags and predicate of an operation, and a space.
func (p *printer) operationPrefix(v *ir.Value) {
	p.write(v.Op.String(), " ")
	p.writeIf((v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Atomic().Ordering != ir.NotAtomic, "atomic ")
	flags := v.Flags & flagsOf(v.Op)
	if flags != 0 && (v.Op == ir.OpCall || v.Op == ir.OpSelect || v.Op == ir.OpPhi) && !v.Type.Scalar().IsFloat() ||
		v.Has(ir.FlagConstant) && flags&ir.FlagsFast != 0 {
		flags = 0
	}
	for i := 0; flags != 0; i++ {
		if each := &flagWords[i]; flags&each.flag == each.flag {
			p.write(each.word, " ")
			flags &^= each.flag
		}
	}
	if v.Op == ir.OpICmp || v.Op == ir.OpFCmp {
		p.write(v.Predicate().String(), " ")
	}
}

// operation writes the operands of a pure operation.
func (p *printer) operation(v *ir.Value, asConstant bool) {
	switch op := v.Op; {
	case (op.IsBinary() || op == ir.OpICmp || op == ir.OpFCmp) && !asConstant:
		p.typedValue(v.Args[0])
		p.write(", ")
		p.value(v.Args[1])
	case op.IsCast():
		p.typedValue(v.Args[0])
		p.write(" to ")
		p.writeType(v.Type)
	case op == ir.OpExtractValue || op == ir.OpInsertValue:
		operands := 1
		if op == ir.OpInsertValue {
			operands = 2
		}
		p.typedValues(v.Args[:operands])
		for _, index := range v.Args[operands:] {
			p.write(", ")
			p.number(index.Imm)
		}
	case op == ir.OpGEP:
		p.writeType(v.Elem)
		p.write(", ")
		fallthrough
	default:
		p.typedValues(v.Args)
	}
}

func (p *printer) phi(v *ir.Value, block *ir.Block) {
	p.writeType(v.Type)
	for n, i := range p.edges.Entries(block, v) {
		p.writeIf(n > 0, ",")
		p.write(" [ ")
		p.value(v.Args[i])
		p.out = append(p.blocks[v.Incoming()[i].ID].appendTo(append(p.out, ", %"...)), " ]"...)
	}
}

func (p *printer) instruction(v *ir.Value, block *ir.Block) {
	switch v.Op {
	case ir.OpPhi:
		p.phi(v, block)
	case ir.OpAlloca:
		p.writeType(v.Elem)
		p.writeIf(len(v.Args) > 0, ", ")
		p.typedValues(v.Args)
		if p.alignment(v); v.Type.Space != 0 {
			p.out = appendSpace(append(p.out, ','), v.Type.Space)
		}
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		p.access(v)
	case ir.OpFence:
		p.out = p.out[:len(p.out)-1]
		p.atomic(v.Atomic())
	case ir.OpCall:
		p.call(v)
	case ir.OpBuiltin:
		p.builtin(v)
	default:
		p.operation(v, false)
	}
}

func (p *printer) alignment(v *ir.Value) {
	if v.Align() != 0 {
		p.write(", align ")
		p.number(v.Align())
	}
}

// rmwSince returns the first LLVM, from the oldest on, that has an operation of atomicrmw.
func rmwSince(op ir.RMW) int {
	switch {
	case op >= ir.RMWFMaximumNum:
		return 23
	case op >= ir.RMWFMaximum:
		return 21
	case op >= ir.RMWUSubCond:
		return 20
	case op >= ir.RMWUIncWrap:
		return 16
	case op >= ir.RMWFMax:
		return 15
	}
	return oldestLLVM
}

func (p *printer) access(v *ir.Value) {
	atomic := v.Atomic()
	switch v.Op {
	case ir.OpLoad:
		p.writeType(v.Type)
		p.write(", ")
	case ir.OpAtomicRMW:
		if since := rmwSince(atomic.RMW); since > p.newest {
			fault.Refuse("atomicrmw %s needs LLVM %d or later", atomic.RMW, since)
		}
		p.write(atomic.RMW.String(), " ")
	}
	if p.typedValues(v.Args); atomic.Ordering != ir.NotAtomic {
		p.atomic(atomic)
	}
	if v.Op == ir.OpCmpXchg {
		p.write(" ", atomic.Failure.String())
	}
	p.alignment(v)
}

func (p *printer) atomic(atomic ir.Atomic) {
	if atomic.Scope != "" {
		p.write(" syncscope(")
		p.quoted(atomic.Scope)
		p.write(")")
	}
	p.write(" ", atomic.Ordering.String())
}

func (p *printer) call(v *ir.Value) {
	attributes := v.Attributes()
	p.convention(ir.CallConv(v.Imm))
	p.resultAttributes(attributes)
	p.out = p.out[:len(p.out)-1]
	p.codeSpace(v.Args[0].Type.Space)
	if p.write(" "); v.Elem.Variadic {
		p.writeType(v.Elem)
	} else {
		p.writeType(v.Type)
	}
	p.write(" ")
	p.value(v.Args[0])
	p.write("(")
	for i, arg := range v.CallArgs() {
		p.separate(i)
		p.writeType(arg.Type)
		p.out = append(p.appendAttributes(p.out, attributes.OfParam(i), false), ' ')
		p.value(arg)
	}
	p.write(")")
	p.group(attributes)
}

func (p *printer) debugCall(v *ir.Value) {
	record := v.DebugRecord()
	p.write("call void @", debugIntrinsics[v.Op-ir.OpDebugDeclare].name, "(metadata ")
	if v.Op == ir.OpDebugLabel {
		p.metadata(record.Variable)
		p.write(")")
		return
	}
	isList := record.List || len(v.Args) > 1
	p.writeIf(isList, "!DIArgList(")
	p.writeIf(!isList && len(v.Args) == 0, "!{}")
	p.typedValues(v.Args)
	p.writeIf(isList, ")")
	p.write(", metadata ")
	p.metadata(record.Variable)
	if p.write(", metadata "); record.Expression == nil {
		p.write("!DIExpression()")
	} else {
		p.metadata(record.Expression)
	}
	p.write(")")
}

func (p *printer) label(block *ir.Block) {
	p.out = p.blocks[block.ID].appendTo(append(p.out, "label %"...))
}

func (p *printer) terminator(v *ir.Value, succs []*ir.Block) {
	p.write(v.Op.String())
	p.writeIf(v.Op != ir.OpUnreachable, " ")
	p.writeIf(v.Op == ir.OpRet && len(v.Args) == 0, "void")
	if len(v.Args) > 0 {
		p.typedValue(v.Args[0])
	}
	switch v.Op {
	case ir.OpBr:
		for i, block := range succs {
			p.separate(i + len(v.Args))
			p.label(block)
		}
	case ir.OpSwitch:
		p.write(", ")
		p.label(succs[0])
		p.write(" [")
		for i := 1; i < len(succs); i++ {
			p.write("\n    ")
			p.typedValue(v.Args[i])
			p.write(", ")
			p.label(succs[i])
		}
		p.write("\n  ]")
	}
}
