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
	n.Distinct = p.acceptWord("distinct")
	switch {
	case p.accept(tokenTuple):
		base := len(p.nodeStack)
		for i := 0; p.more(i, '}'); i++ {
			op := p.metadataOrNull()
			p.nodeStack = append(p.nodeStack, op)
		}
		n.Kind, n.Ops = ir.MDTuple, append([]*ir.Metadata(nil), pop(&p.nodeStack, base)...)
	case p.kind != tokenMetadata || p.numbered:
		p.unexpected("a metadata node")
	case p.text == string(ir.DIExpression):
		p.next()
		p.expect('(')
		for i := 0; p.more(i, ')'); i++ {
			n.Ints = append(n.Ints, p.debugNumber())
		}
		n.Kind = ir.DIExpression
	default:
		p.specializedNode(n)
	}
	p.leave()
}

// specializedNode keeps the fields that it does not know, so that those of a later LLVM do no harm.
func (p *parser) specializedNode(n *ir.Metadata) {
	const maxFields = 64
	n.Kind = ir.MetadataKind(p.text)
	specs, known := fieldsOf(n.Kind)
	if !known {
		p.refuse("the metadata node " + p.spelling())
	}
	p.next()
	p.expect('(')
	base := len(p.fieldStack)
	for i := 0; p.more(i, ')'); i++ {
		if i == maxFields {
			p.exceed("a metadata node may have at most %d fields", maxFields)
		}
		if field, present := p.field(specs); present {
			p.fieldStack = append(p.fieldStack, field)
		}
	}
	n.Fields = slices.Clone(pop(&p.fieldStack, base))
	for _, spec := range specs {
		if spec.unstated != 0 {
			if _, stated := n.Field(spec.name); !stated {
				n.Set(ir.Field{Name: spec.name, Int: spec.unstated})
			}
		}
	}
	if n.Kind == ir.DISubprogram {
		foldSubprogramFlags(n)
	}
}

func (p *parser) field(specs []*fieldSpec) (field ir.Field, present bool) {
	field.Name = p.take(tokenLabel, "the name of a field").text
	var spec *fieldSpec
	if index := slices.IndexFunc(specs, func(spec *fieldSpec) bool { return spec.name == field.Name }); index >= 0 {
		spec = specs[index]
	}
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
		field.Node = ir.NewString(p.quoted())
		return field, field.Node.Text != ""
	}
	field.Node = p.metadataOrNull()
	if value, isInt := field.Node.AsInt(); isInt && spec != nil && spec.form != formNode {
		if spec.form == formBound {
			value = uint64(field.Node.Value.Signed())
		}
		return ir.Field{Name: field.Name, Int: value}, true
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

// foldSubprogramFlags replaces the fields that LLVM had before spFlags.
func foldSubprogramFlags(n *ir.Metadata) {
	if _, stated := n.Field("spFlags"); !stated {
		flags := n.Int("virtuality") | n.Int("isLocal")*subprogramLocal | n.Int("isOptimized")*subprogramOptimized
		if field, stated := n.Field("isDefinition"); !stated || field.Int != 0 {
			flags |= subprogramDefinition
		}
		n.Set(ir.Field{Name: "spFlags", Int: flags})
	}
	n.Fields = slices.DeleteFunc(n.Fields, func(field ir.Field) bool {
		return field.Name == "virtuality" || field.Name == "isLocal" || field.Name == "isOptimized" || field.Name == "isDefinition"
	})
}
