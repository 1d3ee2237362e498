package text

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Parse reads a module. It checks that each operand has the type that its use states, and leaves the rest of LLVM's
// rules to the module's checker. A fault in the text is a [*fault.Error] with a line and a column.
func Parse(ctx context.Context, source []byte) (*ir.Module, error) { return parse(ctx, source, false) }

// ParseCanonical is [Parse] for tests of passes: it also takes the builtin instructions that [Print] writes.
func ParseCanonical(ctx context.Context, source []byte) (*ir.Module, error) {
	return parse(ctx, source, true)
}

// unit is what the parsers of all bodies share. It is frozen before they start.
type unit struct {
	module    *ir.Module
	types     *ir.Types
	layout    *ir.Layout // gives the alignments that the text leaves out
	canonical bool

	namedTypes scope[*namedType]
	symbols    scope[*ir.Value]
	nodes      scope[*ir.Metadata]
	groups     scope[*ir.AttributeSet]

	splatLanes atomic.Int64 // the one thing that bodies change
}

// parser reads the module level, or one body after another.
type parser struct {
	lexer
	*unit
	depth int
	// typeNodes counts the types read, with aliases expanded.
	typeNodes int

	numbers    [256]*ir.Value // recent scalar constants, by hash
	valueStack []*ir.Value
	typeStack  []*ir.Type
	nodeStack  []*ir.Metadata
	nodeArena  ir.NodeArena

	body
}

// outline says where each module-level entity starts.
type outline struct {
	types, groups, globals, nodes, named []entity
	functions                            []*functionText
}

// entity is a name, and the place of what follows its equals sign.
type entity struct {
	name  token
	start int
}

type functionText struct {
	function    *ir.Function // nil for a debug intrinsic
	start       int          // where the part that is not read yet starts
	open        int          // the body's brace; 0 for a declaration
	lines       int
	attachments int // where those of a declaration start
	params      []token
	undeclared  []undeclaredCall
}

func parse(ctx context.Context, source []byte, canonical bool) (_ *ir.Module, err error) {
	defer fault.Recover(&err)
	m := ir.NewModule()
	p := &parser{lexer: lexer{source: cleanSource(source)}, unit: &unit{module: m, types: m.Types, canonical: canonical}}
	found := p.outline()
	m.TypedPointers, p.layout = p.hasOnlyTypedPointers(), m.StatedLayout()
	fault.Check(ctx.Err())
	p.typeDefinitions(found.types)
	p.attributeGroups(found.groups)
	nodes := make([]ir.Metadata, len(found.nodes))
	for i, node := range found.nodes {
		p.nodes.define(&p.lexer, node.name, &nodes[i])
	}
	p.symbolDefinitions(found.globals, found.functions)
	for i, node := range found.nodes {
		p.seek(node.start)
		p.nodeDefinition(&nodes[i])
		p.endEntity()
	}
	p.namedMetadata(found.named)
	fault.Check(p.bodies(ctx, found.functions))
	return m, nil
}

func cleanSource(source []byte) string {
	text := strings.TrimPrefix(string(source), "\xef\xbb\xbf")
	wide := len(text) >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0)
	if wide || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		(&lexer{}).rejectAt(0, "this text is in UTF-16: save it as UTF-8")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func (p *parser) hasOnlyTypedPointers() bool {
	typed := false
	if strings.IndexByte(p.source, '*') >= 0 {
		for p.seek(0); p.kind != tokenEnd; p.next() {
			if p.is("ptr") {
				return false
			}
			typed = typed || p.kind == '*'
		}
	}
	return typed
}

// outline finds the entities, and reads those that refer to nothing.
func (p *parser) outline() (found outline) {
	for p.seek(0); p.kind != tokenEnd; {
		if p.kind == tokenWord {
			p.outlineKeyword(&found)
			continue
		}
		p.endEntity()
		name := p.token
		p.next()
		p.expect('=')
		each := entity{name, p.start}
		switch {
		case name.kind == tokenLocal:
			found.types = append(found.types, each)
		case name.kind == tokenGlobal:
			found.globals = append(found.globals, each)
		case name.kind == tokenMetadata && name.numbered:
			found.nodes = append(found.nodes, each)
		case name.kind == tokenMetadata:
			found.named = append(found.named, each)
		case name.kind == tokenComdat: // linkage says all that one module needs of a comdat
			p.expectWord("comdat")
			p.take(tokenWord, "a selection kind")
			continue
		}
		p.skipEntity()
	}
	return found
}

func (p *parser) outlineKeyword(found *outline) {
	p.endEntity()
	keyword := p.token
	if keyword.text == "module" {
		p.refuse("module asm")
	}
	p.next()
	switch keyword.text {
	case "source_filename":
		p.expect('=')
		p.module.SourceName = p.quoted()
	case "target":
		isTriple := p.is("triple")
		p.next()
		if p.expect('='); isTriple {
			p.module.SetTriple(p.quoted())
		} else {
			p.module.DataLayout = p.quoted()
		}
	case "attributes":
		name := p.take(tokenHash, "an attribute group's number")
		p.expect('=')
		found.groups = append(found.groups, entity{name, p.start})
		p.skipEntity()
	case "declare":
		found.functions = append(found.functions, &functionText{start: p.start})
		p.skipEntity()
	case "define":
		found.functions = append(found.functions, p.outlineDefinition())
	default: // the order of a use list means nothing to the program
		p.skipEntity()
	}
}

func (p *parser) outlineDefinition() *functionText {
	f := &functionText{start: p.start}
	for p.kind != tokenGlobal {
		if p.kind == '(' {
			p.skipParentheses()
		} else if p.next(); p.kind == tokenEnd || p.kind == '=' {
			p.rejectAt(f.start, "this function has no name")
		}
	}
	p.next()
	for p.skipParentheses(); p.kind != '{'; p.skipParentheses() {
		switch {
		case p.atEntity():
			p.unexpected("a function body")
		case p.is("prefix") || p.is("prologue") || p.is("gc"):
			p.refuse("a function's " + p.text)
		case p.kind == tokenTuple:
			p.skipBody()
		default:
			p.next()
		}
	}
	f.open = p.start
	f.lines = p.skipBody()
	return f
}

// atEntity reports whether a module-level entity, or the end, starts here.
func (p *parser) atEntity() bool {
	switch p.kind {
	case tokenEnd:
		return true
	case tokenLocal, tokenGlobal, tokenMetadata, tokenComdat, tokenSummary:
		return p.at(p.skipSpace(p.end)) == '='
	case tokenWord:
		switch p.text {
		case "define", "declare", "attributes", "source_filename", "module", "uselistorder", "uselistorder_bb":
			return true
		case "target":
			next := p.peek()
			return next.kind == tokenWord && (next.text == "triple" || next.text == "datalayout")
		}
	}
	return false
}

func (p *parser) skipEntity() {
	for !p.atEntity() {
		p.next()
	}
}

func (p *parser) endEntity() {
	if !p.atEntity() {
		p.unexpected("a definition or a declaration")
	}
}

func (p *parser) bodies(ctx context.Context, functions []*functionText) error {
	lines := 0
	for _, f := range functions {
		lines += f.lines
	}
	parsers := make([]*parser, parallel.Workers(len(functions), lines))
	for i := range parsers {
		parsers[i] = &parser{lexer: lexer{source: p.source}, unit: p.unit}
	}
	err := p.module.InParallel(ctx, len(functions), len(parsers), func(worker, index int) error {
		f := functions[index]
		if f.open == 0 {
			return nil
		}
		return fault.InFunction(fault.Catch(func() { parsers[worker].functionBody(f) }), f.function.Name)
	})
	if err == nil {
		p.declareIntrinsics(functions)
	}
	return err
}

// enter and leave bracket each level of recursion.
func (p *parser) enter() {
	p.depth++
	p.limitNesting(p.depth, p.start)
}

func (p *parser) leave() { p.depth-- }

func (p *parser) limitNesting(depth, offset int) {
	if depth > fault.MaxNesting {
		p.raise(fault.Limit, offset, "this is nested more than %d levels deep", fault.MaxNesting)
	}
}
