package text

import (
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A few bytes of text can ask for a constant as large as these allow.
const (
	maxIntBits = 1 << 16
	maxLanes   = 1 << 14
	// freeSplatLanes is how many lanes the splats of a module may have, beyond one for each byte of its text.
	freeSplatLanes = 1 << 20
)

// namedType is an identified struct, or an alias of another type.
type namedType struct {
	t      *ir.Type
	height int // how many levels it has
	nodes  int // of an alias: how many types it spells
}

func (p *parser) typeDefinitions(definitions []entity) {
	var structs, aliases []entity
	for _, each := range definitions {
		p.seek(each.start)
		p.expectWord("type")
		if each.start = p.start; !p.is("opaque") && p.kind != '{' && (p.kind != '<' || p.peek().kind != '{') {
			aliases = append(aliases, each)
			continue
		}
		structs = append(structs, each)
		p.namedTypes.define(&p.lexer, each.name, &namedType{t: p.types.NewStruct(each.name.name())})
	}
	for _, each := range aliases {
		p.seek(each.start)
		before := p.typeNodes
		t, height := p.typeAndHeight()
		if p.typeNodes-before > fault.MaxNesting { // aliases of aliases can double at each step
			p.raise(fault.Limit, each.start, "this alias stands for more than %d types", fault.MaxNesting)
		}
		p.namedTypes.define(&p.lexer, each.name, &namedType{t, height, p.typeNodes - before})
		p.endEntity()
	}
	for _, each := range structs {
		if p.seek(each.start); !p.acceptWord("opaque") {
			packed := p.accept('<')
			fields, _ := p.fieldTypes(packed)
			p.namedTypes.find(&p.lexer, each.name).t.SetBody(packed, append([]*ir.Type(nil), fields...)...)
		}
		p.endEntity()
	}
	heights := make([]int, p.types.Count())
	for _, each := range definitions {
		named := p.namedTypes.find(&p.lexer, each.name)
		named.height = max(named.height, p.heightByValue(named.t, heights, each.name, 1))
	}
}

// name returns "" for a numbered name.
func (t token) name() string {
	if t.numbered {
		return ""
	}
	return t.text
}

// heightByValue measures t through its members, and rejects one that contains itself.
func (p *parser) heightByValue(t *ir.Type, heights []int, root token, depth int) int {
	const measuring = -1
	p.limitNesting(depth, root.start)
	switch heights[t.ID] {
	case measuring:
		p.rejectAt(root.start, "the type %s contains itself", t)
	case 0:
		heights[t.ID] = measuring
		below := 0
		if t.Kind == ir.KindArray || t.IsVector() {
			below = p.heightByValue(t.Elem, heights, root, depth+1)
		}
		for _, field := range t.Fields {
			below = max(below, p.heightByValue(field, heights, root, depth+1))
		}
		heights[t.ID] = below + 1
		p.limitNesting(below+1, root.start)
	}
	return heights[t.ID]
}

func (p *parser) anyType() *ir.Type {
	t, _ := p.typeAndHeight()
	return t
}

// dataType reads a type that memory or a register can hold.
func (p *parser) dataType() *ir.Type {
	t, _ := p.dataTypeAndHeight()
	return t
}

func (p *parser) dataTypeAndHeight() (*ir.Type, int) {
	start := p.start
	t, height := p.typeAndHeight()
	if !isData(t) {
		p.rejectAt(start, "no value has the type %s", t)
	}
	return t, height
}

func isData(t *ir.Type) bool {
	return t.Kind != ir.KindVoid && t.Kind != ir.KindFunc && t.Kind != ir.KindLabel && t.Kind != ir.KindMetadata
}

func (p *parser) typeAndHeight() (*ir.Type, int) {
	start := p.start
	t, height := p.baseType()
	for ; ; height++ {
		p.typeNodes++
		p.limitNesting(height, start)
		switch {
		case p.kind == '*' || p.is("addrspace"):
			if t.Kind != ir.KindFunc && !isData(t) {
				p.rejectAt(start, "there are no pointers to %s: use ptr or i8*", t)
			}
			t = p.pointerTo(t, p.addressSpace(0))
			p.expect('*')
		case p.kind == '(':
			t, height = p.functionType(t, height)
		default:
			return t, height
		}
	}
}

func (p *parser) pointerTo(pointee *ir.Type, space ir.Space) *ir.Type {
	if !p.module.TypedPointers {
		pointee = nil
	}
	return p.types.PointerTo(pointee, space)
}

func (p *parser) addressSpace(unstated ir.Space) (space ir.Space) {
	if !p.acceptWord("addrspace") {
		return unstated
	}
	if p.expect('('); p.kind == tokenString && (p.text == "A" || p.text == "G" || p.text == "P") {
		space = p.module.LayoutSpace(p.quoted())
	} else {
		space = ir.Space(p.unsigned(24))
	}
	p.expect(')')
	return space
}

func (p *parser) baseType() (t *ir.Type, height int) {
	switch {
	case p.kind == tokenLocal:
		named := p.namedTypes.use(&p.lexer, p.token)
		p.typeNodes += named.nodes
		p.next()
		return named.t, named.height
	case p.kind == tokenWord && p.text != "target":
		return p.wordType(), 1
	}
	p.enter()
	switch {
	case p.acceptWord("target"):
		t, height = p.targetType()
	case p.accept('['):
		length := p.unsigned(64)
		p.expectWord("x")
		t, height = p.dataTypeAndHeight()
		t = p.types.Array(t, length)
		p.expect(']')
	case p.kind == '{' || p.kind == '<':
		if packed := p.accept('<'); p.kind == '{' {
			var fields []*ir.Type
			fields, height = p.fieldTypes(packed)
			t = p.types.Struct(packed, fields...)
		} else {
			t, height = p.vectorType()
		}
	default:
		p.unexpected("a type")
	}
	p.leave()
	return t, height + 1
}

func (p *parser) wordType() (t *ir.Type) {
	switch p.text {
	case "i32":
		t = p.types.I32
	case "ptr":
		p.next()
		return p.types.Pointer(p.addressSpace(0))
	case "void":
		t = p.types.Void
	case "half":
		t = p.types.Half
	case "bfloat":
		t = p.types.BFloat()
	case "float":
		t = p.types.Float
	case "double":
		t = p.types.Double
	case "label":
		t = p.types.Label
	case "metadata":
		t = p.types.Metadata
	case "token":
		t = p.types.Token
	case "fp128", "x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx":
		p.refuse("the type " + p.text)
	default:
		t = p.integerType()
	}
	p.next()
	return t
}

func (p *parser) integerType() *ir.Type {
	if p.text[0] == 'b' && allDigits(p.text[1:]) {
		p.refuse("the byte type " + p.text)
	} else if p.text[0] != 'i' || !allDigits(p.text[1:]) {
		p.unexpected("a type")
	}
	bits, err := strconv.Atoi(p.text[1:])
	if err != nil || bits > maxIntBits {
		p.raise(fault.Limit, p.start, "an integer may have at most %d bits", maxIntBits)
	} else if bits == 0 {
		p.rejectAt(p.start, "an integer needs at least one bit")
	}
	return p.types.Int(uint32(bits))
}

func (p *parser) vectorType() (*ir.Type, int) {
	if p.is("vscale") {
		p.refuse("a scalable vector")
	}
	start, lanes := p.here(), p.unsigned(64)
	p.expectWord("x")
	elem, height := p.typeAndHeight()
	switch {
	case lanes == 0:
		p.rejectAt(start, "a vector needs at least one lane")
	case lanes > maxLanes:
		p.raise(fault.Limit, start, "a vector may have at most %d lanes", maxLanes)
	case !elem.IsInt() && !elem.IsFloat() && !elem.IsPointer():
		p.rejectAt(start, "there are no vectors of %s", elem)
	}
	p.expect('>')
	return p.types.Vector(elem, int(lanes)), height
}

// pop removes the top of a stack from base on. The result is good until the next push.
func pop[T any](stack *[]T, base int) []T {
	top := (*stack)[base:]
	*stack = (*stack)[:base]
	return top
}

func (p *parser) fieldTypes(packed bool) (fields []*ir.Type, height int) {
	base := len(p.typeStack)
	p.expect('{')
	for i := 0; p.more(i, '}'); i++ {
		field, below := p.dataTypeAndHeight()
		p.typeStack, height = append(p.typeStack, field), max(height, below)
	}
	if packed {
		p.expect('>')
	}
	return pop(&p.typeStack, base), height
}

func (p *parser) functionType(result *ir.Type, height int) (*ir.Type, int) {
	p.checkResultType(result, p.start)
	p.enter()
	p.expect('(')
	base, variadic := len(p.typeStack), false
	for i := 0; p.more(i, ')'); i++ {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		param, below := p.paramType()
		p.typeStack, height = append(p.typeStack, param), max(height, below)
	}
	p.leave()
	return p.types.Func(result, pop(&p.typeStack, base), variadic), height
}

func (p *parser) checkResultType(t *ir.Type, offset int) {
	if !t.IsVoid() && !isData(t) {
		p.rejectAt(offset, "a function cannot return %s", t)
	}
}

func (p *parser) paramType() (*ir.Type, int) {
	if p.acceptWord("metadata") {
		return p.types.Metadata, 1
	}
	return p.dataTypeAndHeight()
}

func (p *parser) targetType() (t *ir.Type, height int) {
	p.expect('(')
	name, base := p.quoted(), len(p.typeStack)
	var ints []uint32
	for p.more(1, ')') {
		if p.kind == tokenNumber || len(ints) > 0 {
			ints = append(ints, uint32(p.unsigned(32)))
		} else {
			param, below := p.typeAndHeight()
			p.typeStack, height = append(p.typeStack, param), max(height, below)
		}
	}
	return p.types.Target(name, pop(&p.typeStack, base), ints), height
}
