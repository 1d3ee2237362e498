package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// undeclaredCall is a call of an intrinsic that the text does not declare. Its callee is nil until declareIntrinsics.
type undeclaredCall struct {
	name string
	call *ir.Value
}

// callScratch holds the attributes of the call that is being read.
type callScratch struct {
	all  ir.AttributeSet
	sets []ir.AttributeSet // of the result, then of each argument
}

// callAttributes reads the attributes of a result or an argument.
func (p *parser) callAttributes() {
	base := len(p.call.all)
	p.call.all = p.attributes(p.call.all)
	p.call.sets = append(p.call.sets, p.call.all[base:])
}

func (p *parser) callInstruction(v *ir.Value) {
	v.Imm = uint64(p.convention())
	p.call.all, p.call.sets = p.call.all[:0], p.call.sets[:0]
	p.callAttributes()
	space := p.addressSpace(0)
	start, stated := p.here(), p.anyType()
	if p.kind == tokenGlobal && isDebugIntrinsic(p.text) {
		p.debugIntrinsic(v)
		return
	}
	// The callee's type may depend on the arguments, so it is read after them.
	name := p.token
	callee := p.lexer
	p.skipCallee()
	p.push(nil)
	p.arguments()
	if name.kind == tokenGlobal && lacksLifetimeSize(name.text, len(p.valueStack)-1) {
		p.valueStack = slices.Insert(p.valueStack, 1, ir.Int(p.types.I64, -1))
		p.call.sets, stated = slices.Insert(p.call.sets, 1, nil), p.types.Void
	}
	var known *ir.Value
	if name.kind == tokenGlobal {
		known = p.symbols.find(&p.lexer, name)
	}
	v.Elem = p.signature(stated, known, start)
	v.Type = v.Elem.Elem
	switch {
	case known != nil:
		p.checkPointer(known.Type, v.Elem, name.start)
		p.valueStack[0] = known
	case name.kind == tokenGlobal && strings.HasPrefix(name.text, "llvm."):
		p.current.undeclared = append(p.current.undeclared, undeclaredCall{name: name.text})
	default:
		p.lexer, callee = callee, p.lexer
		indirect := p.indirectCallee(v.Elem, space)
		p.lexer, p.valueStack[0] = callee, indirect
	}
	v.SetAttributes(p.sharedAttributes(known, p.functionAttributes()))
	p.operandBundles(name)
}

func (p *parser) skipCallee() {
	switch {
	case p.is("asm"):
		for p.accept(tokenWord) {
		}
		p.quoted()
		p.expect(',')
		p.quoted()
	case p.kind == tokenWord && opcode(p.text).IsPure():
		for p.accept(tokenWord) {
		}
		p.skipParentheses()
	case p.kind == tokenWord || p.kind == tokenLocal || p.kind == tokenGlobal:
		p.next()
	default:
		p.unexpected("a function to call")
	}
}

func (p *parser) indirectCallee(signature *ir.Type, space ir.Space) *ir.Value {
	t := p.pointerTo(signature, space)
	if !p.acceptWord("asm") {
		return p.value(t)
	}
	asm := ir.InlineAsm{SideEffects: p.acceptWord("sideeffect")}
	if p.kind == tokenWord {
		p.refuse("inline assembly with " + p.text)
	}
	asm.Text = p.quoted()
	p.expect(',')
	asm.Constraints = p.quoted()
	return ir.NewInlineAsm(t, asm)
}

func (p *parser) arguments() {
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		t, _ := p.paramType()
		if p.callAttributes(); t.Kind == ir.KindMetadata {
			p.push(ir.NewMetadataValue(t, p.metadata()))
		} else {
			p.push(p.value(t))
		}
	}
}

// signature returns the type of the call whose operands are pushed. The text states that, or only its result.
func (p *parser) signature(stated *ir.Type, callee *ir.Value, start int) *ir.Type {
	args := p.valueStack[1:]
	fits := func(t *ir.Type) bool {
		count := len(t.Fields)
		return (len(args) == count || t.Variadic && len(args) > count) &&
			slices.EqualFunc(args[:count], t.Fields, func(arg *ir.Value, param *ir.Type) bool { return arg.Type == param })
	}
	switch {
	case stated.Kind == ir.KindFunc:
		if !fits(stated) {
			p.rejectAt(start, "the arguments do not fit the type %s", stated)
		}
		return stated
	case callee != nil && callee.Op == ir.OpFunction && callee.Elem.Elem == stated && !callee.Elem.Variadic && fits(callee.Elem):
		return callee.Elem
	}
	p.checkResultType(stated, start)
	return p.types.Func(stated, ir.TypesOf(args), false)
}

// sharedAttributes returns those of the call just read. Calls of one function nearly always have the same.
func (p *parser) sharedAttributes(callee *ir.Value, function ir.AttributeSet) *ir.Attributes {
	read := ir.Attributes{Func: function, Result: p.call.sets[0], Params: p.call.sets[1:]}
	if trimParams(&read) {
		return nil
	}
	if last := p.lastCalls[callee]; last != nil && slices.Equal(last.Func, read.Func) && slices.Equal(last.Result, read.Result) &&
		slices.EqualFunc(last.Params, read.Params, slices.Equal) {
		return last
	}
	own := &ir.Attributes{Func: function, Result: append(ir.AttributeSet(nil), read.Result...)}
	for _, set := range read.Params {
		own.Params = append(own.Params, append(ir.AttributeSet(nil), set...))
	}
	p.lastCalls[callee] = own
	return own
}

// operandBundles skips those of llvm.assume, which only promise more.
func (p *parser) operandBundles(callee token) {
	if !p.accept('[') {
		return
	}
	for i := 0; p.more(i, ']'); i++ {
		if p.kind == tokenString && callee.text != "llvm.assume" {
			p.refuse("the operand bundle " + strconv.Quote(p.text))
		}
		p.quoted()
		p.skipParentheses()
	}
}

// declareIntrinsics runs after the bodies, so that the declarations come in the order of their first calls.
func (p *parser) declareIntrinsics(functions []*functionText) {
	for _, f := range functions {
		for _, each := range f.undeclared {
			signature := each.call.Elem
			callee := p.module.Declare(each.name, signature, nil)
			if callee.Signature() != signature { // the text may leave out the suffixes that tell overloads apart
				name := ir.IntrinsicName(ir.IntrinsicName(each.name, signature.Fields...), signature.Elem)
				callee = p.module.Declare(name, signature, nil)
			}
			each.call.Args[0] = &callee.Value
		}
	}
}

var roundingWords = [...]string{ir.RoundToEven: "rte", ir.RoundToZero: "rtz", ir.RoundUp: "rtp", ir.RoundDown: "rtn"}

func (p *parser) builtin(v *ir.Value) {
	start := p.start
	v.Type = p.anyType()
	p.checkResultType(v.Type, start)
	builtin := p.builtinName()
	for {
		if rounding := slices.Index(roundingWords[:], p.word()); rounding > 0 {
			builtin.Rounding = ir.Rounding(rounding)
			p.next()
		} else if p.acceptWord("sat") {
			builtin.Saturated = true
		} else if p.acceptWord("elem") {
			p.expect('(')
			v.Elem = p.anyType()
			p.expect(')')
		} else {
			break
		}
	}
	v.SetBuiltin(builtin)
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		p.push(p.typedValue())
	}
}

func (p *parser) builtinName() (builtin ir.Builtin) {
	known := false
	switch {
	case p.acceptWord("std"):
		std, ok := spirvmodule.OpenCLStdByName(p.text)
		builtin, known = ir.Std(std), ok
	case p.acceptWord("variable"):
		variable, ok := spirvmodule.KindBuiltIn.EnumerantByName(p.text)
		builtin, known = ir.Variable(spirvmodule.BuiltIn(variable)), ok
	default:
		builtin.Op, known = spirvmodule.OpByName(p.text)
	}
	if !known {
		p.unexpected("a name from the SPIR-V grammar")
	}
	p.next()
	return builtin
}
