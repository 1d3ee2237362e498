package text

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func (p *parser) attributeGroups(groups []entity) {
	for _, each := range groups {
		set := p.groups.find(&p.lexer, each.name) // a group that is defined again grows
		if set == nil {
			set = new(ir.AttributeSet)
			p.groups.set(&p.lexer, each.name, set)
		}
		p.seek(each.start)
		p.expect('{')
		// Inside braces every word is an attribute, so those of a later LLVM do no harm.
		for p.kind == tokenWord || p.kind == tokenString {
			*set = p.attribute(*set)
		}
		p.expect('}')
		p.endEntity()
	}
}

// attributes appends those that start here to set.
func (p *parser) attributes(set ir.AttributeSet) ir.AttributeSet {
	for p.kind == tokenString || p.kind == tokenWord && attributeSince(p.text) != 0 {
		set = p.attribute(set)
	}
	return set
}

// functionAttributes reads attributes and references to groups. The result may be shared.
func (p *parser) functionAttributes() (set ir.AttributeSet) {
	for {
		switch {
		case p.kind == tokenHash && p.numbered:
			// As in LLVM, a group that is never defined is empty.
			if group := p.groups.find(&p.lexer, p.token); group != nil && len(set) == 0 {
				set = slices.Clip(*group) // so that appending copies it
			} else if group != nil {
				set = append(set, *group...)
			}
			p.next()
		// A body's next instruction may be a builtin, and no function has that attribute.
		case p.kind == tokenString || p.kind == tokenWord && attributeSince(p.text) != 0 && (!p.canonical || p.text != "builtin"):
			set = p.attribute(set)
		default:
			return slices.Clip(set)
		}
		p.limitAttributes(set)
	}
}

// limitAttributes stops a large group, named many times, from filling memory.
func (p *parser) limitAttributes(set ir.AttributeSet) {
	const maxAttributes = 1000
	if len(set) > maxAttributes {
		p.exceed("a function or a call may have at most %d attributes", maxAttributes)
	}
}

func (p *parser) attribute(set ir.AttributeSet) ir.AttributeSet {
	a := ir.Attribute{Name: p.text, Quoted: p.kind == tokenString}
	if p.next(); a.Quoted {
		if p.accept('=') {
			a.Text = p.quoted()
		}
		return append(set, a)
	}
	switch a.Name {
	case "align", "alignstack", "dereferenceable", "dereferenceable_or_null":
		parenthesized := !p.accept('=') && p.accept('(')
		if strings.HasPrefix(a.Name, "align") {
			a.Int = p.alignment()
		} else {
			a.Int = p.unsigned(64)
		}
		if parenthesized {
			p.expect(')')
		}
	case "byval", "sret", "byref", "elementtype", "inalloca", "preallocated":
		p.expect('(')
		a.Type = p.anyType()
		p.expect(')')
	case "memory":
		return p.memoryAttribute(set)
	case "denormal_fpenv":
		return p.denormalAttribute(set)
	case "captures":
		a.Name = "nocapture"
		ahead := p.lexer
		if p.skipParentheses(); !ahead.accept('(') || !ahead.acceptWord("none") || ahead.kind != ')' {
			return set
		}
	case "uwtable":
		p.skipParentheses()
	default:
		if p.kind == '(' { // it only promises more
			p.skipParentheses()
			return set
		}
	}
	return append(set, a)
}

func (p *parser) alignment() uint64 {
	start, align := p.here(), p.unsigned(64)
	if bits.OnesCount64(align) != 1 || align > 1<<32 {
		p.rejectAt(start, "an alignment must be a power of two, up to 4294967296")
	}
	return align
}

// memoryAttribute appends the older attributes that memory(...) implies.
func (p *parser) memoryAttribute(set ir.AttributeSet) ir.AttributeSet {
	const read, write = 1, 2
	var arguments, inaccessible, other int
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		location := ""
		if p.kind == tokenLabel {
			location = p.take(tokenLabel, "").text
		}
		access := p.oneOf([]string{0: "none", read: "read", write: "write", read | write: "readwrite"}, "a kind of access")
		switch location {
		case "":
			arguments, inaccessible, other = access, access, access
		case "argmem":
			arguments = access
		case "inaccessiblemem":
			inaccessible = access
		default:
			other |= access
		}
	}
	switch {
	case other != 0:
	case arguments != 0 && inaccessible != 0:
		set = append(set, ir.Attribute{Name: "inaccessiblemem_or_argmemonly"})
	case arguments != 0:
		set = append(set, ir.Attribute{Name: "argmemonly"})
	case inaccessible != 0:
		set = append(set, ir.Attribute{Name: "inaccessiblememonly"})
	}
	if all := arguments | inaccessible | other; all != read|write {
		set = append(set, ir.Attribute{Name: [...]string{0: "readnone", read: "readonly", write: "writeonly"}[all]})
	}
	return set
}

// denormalAttribute appends the quoted attributes that denormal_fpenv(...) replaced.
func (p *parser) denormalAttribute(set ir.AttributeSet) ir.AttributeSet {
	mode := func() string {
		index := p.oneOf([]string{"ieee", "preservesign", "positivezero", "dynamic"}, "a denormal mode")
		return [...]string{"ieee", "preserve-sign", "positive-zero", "dynamic"}[index]
	}
	p.expect('(')
	for i := 0; p.more(i, ')'); i++ {
		name := "denormal-fp-math"
		if p.accept(tokenLabel) {
			name += "-f32"
		}
		output := mode()
		input := output
		if p.accept('|') {
			input = mode()
		}
		set = append(set, ir.Attribute{Name: name, Quoted: true, Text: output + "," + input})
	}
	return set
}
