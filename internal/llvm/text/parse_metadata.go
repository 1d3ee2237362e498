package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func (p *parser) namedMetadata(lists []entity) {
	places := make(map[string]int, len(lists))
	for _, each := range lists {
		place, again := places[each.name.text] // a list that is defined again grows
		if !again {
			place = len(p.module.Named)
			places[each.name.text], p.module.Named = place, append(p.module.Named, ir.NamedMetadata{Name: each.name.text})
		}
		p.seek(each.start)
		p.take(tokenTuple, `"!{"`)
		for i, list := 0, &p.module.Named[place]; p.more(i, '}'); i++ {
			list.Nodes = append(list.Nodes, p.node())
		}
		p.endEntity()
	}
}

func (p *parser) attachment() ir.Attachment {
	if p.kind != tokenMetadata || p.numbered {
		p.unexpected("a kind of attachment, such as !dbg")
	}
	kind := p.text
	p.module.NoteAttachment(kind)
	p.next()
	return ir.Attachment{Kind: kind, Node: p.node()}
}

// node reads a reference to a node, or a node that is written in place.
func (p *parser) node() (n *ir.Metadata) {
	if p.kind == tokenMetadata && p.numbered {
		n = p.nodes.use(&p.lexer, p.token)
		p.next()
		return n
	}
	n = new(ir.Metadata)
	p.nodeDefinition(n)
	return n
}

// metadata reads a node, a string, a constant or null.
func (p *parser) metadata() *ir.Metadata {
	switch {
	case p.kind == tokenMetadataString:
		return ir.NewString(p.take(tokenMetadataString, "").text)
	case p.kind == tokenMetadata || p.kind == tokenTuple || p.is("distinct"):
		return p.node()
	}
	p.enter()
	n := ir.NewConstant(p.typedValue())
	p.leave()
	return n
}

func (p *parser) metadataOrNull() *ir.Metadata {
	if p.acceptWord("null") {
		return nil
	}
	return p.metadata()
}

func (p *parser) nodeDefinition(n *ir.Metadata) {
	p.enter()
	distinct := p.acceptWord("distinct")
	switch {
	case p.accept(tokenTuple):
		base := len(p.nodeStack)
		for i := 0; p.more(i, '}'); i++ {
			op := p.metadataOrNull()
			p.nodeStack = append(p.nodeStack, op)
		}
		*n = *ir.NewTuple(slices.Clone(pop(&p.nodeStack, base))...)
	case p.kind != tokenMetadata || p.numbered:
		p.unexpected("a metadata node")
	case p.text == ir.DIExpression.String():
		p.next()
		p.expect('(')
		var steps []uint64
		for i := 0; p.more(i, ')'); i++ {
			steps = append(steps, p.debugNumber())
		}
		*n = *ir.NewExpression(steps...)
	default:
		p.specializedNode(n)
	}
	n.Distinct = distinct
	p.leave()
}

// specializedNode passes over the fields that it does not know, so that those of a later LLVM do no harm.
func (p *parser) specializedNode(n *ir.Metadata) {
	const maxFields = 64
	kind, known := ir.SpecializedKind(p.text)
	if !known {
		p.refuse("the metadata node " + p.spelling())
	}
	n.Kind = kind
	p.nodeArena.Make(n)
	p.next()
	p.expect('(')
	specs, oldFlags := nodeSpecs[kind], uint64(subprogramDefinition)
	for i := 0; p.more(i, ')'); i++ {
		if i == maxFields {
			p.exceed("a metadata node may have at most %d fields", maxFields)
		}
		name := p.take(tokenLabel, "the name of a field").text
		index := slices.IndexFunc(specs, func(spec *fieldSpec) bool { return spec.name.String() == name })
		if index < 0 {
			field, _ := p.field(nil)
			oldFlags = withOldFlag(oldFlags, name, field.Int)
		} else if field, present := p.field(specs[index]); present {
			field.Name = specs[index].name
			n.Set(field)
		}
	}
	for _, spec := range specs {
		if spec.unstated != 0 && !n.Has(spec.name) {
			n.SetInt(spec.name, spec.unstated)
		}
	}
	if kind == ir.DISubprogram && !n.Has(ir.FieldSPFlags) {
		n.SetInt(ir.FieldSPFlags, oldFlags)
	}
}

// field reads the value of a field, whose spec may be nil.
func (p *parser) field(spec *fieldSpec) (field ir.Field, present bool) {
	isNumber := p.kind == tokenNumber || p.is("true") || p.is("false") || p.kind == tokenWord && p.text[0] >= 'A' && p.text[0] <= 'Z'
	if spec != nil {
		switch {
		case spec.form == formString && p.kind != tokenString:
			p.unexpected("a string")
		case spec.form == formNode && (isNumber || p.kind == tokenString):
			p.unexpected("a metadata node")
		case spec.form != formString && spec.form != formNode && spec.form != formSize && spec.form != formBound && !isNumber:
			p.unexpected("a number")
		}
	}
	switch {
	case isNumber:
		for more := true; more; more = p.accept('|') {
			field.Int |= p.debugNumber()
		}
		return field, true
	case p.kind == tokenString:
		field.Node = p.nodeArena.String(p.quoted())
		return field, field.Node.AsString() != ""
	}
	field.Node = p.metadataOrNull()
	if value, isInt := field.Node.AsInt(); isInt && spec != nil && spec.form != formNode {
		if spec.form == formBound {
			value = uint64(field.Node.AsValue().Signed())
		}
		return ir.Field{Int: value}, true
	}
	return field, field.Node != nil
}

// debugNumber reads a number of either sign, a boolean, or the name of a constant.
func (p *parser) debugNumber() uint64 {
	switch {
	case p.kind == tokenNumber && p.text[0] == '-':
		value, err := strconv.ParseInt(p.text, 10, 64)
		if err != nil {
			p.unexpected("a number of at most 64 bits")
		}
		p.next()
		return uint64(value)
	case p.kind != tokenWord:
		return p.unsigned(64)
	case p.acceptWord("true"):
		return 1
	case p.acceptWord("false"):
		return 0
	}
	for _, family := range &debugFamilies {
		if name, ok := strings.CutPrefix(p.text, family.prefix); ok {
			for _, each := range family.constants {
				if each.name == name {
					p.next()
					return each.value
				}
			}
		}
	}
	p.unexpected("a constant of debug information")
	return 0
}

// withOldFlag adds to spFlags one of the fields that LLVM had before it.
func withOldFlag(flags uint64, name string, value uint64) uint64 {
	switch {
	case name == "virtuality":
		return flags | value
	case name == "isLocal":
		return flags | value*subprogramLocal
	case name == "isOptimized":
		return flags | value*subprogramOptimized
	case name == "isDefinition" && value == 0:
		return flags &^ subprogramDefinition
	}
	return flags
}
