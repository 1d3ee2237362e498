package openclc

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

type statementKind uint8

const (
	simple     statementKind = iota // text
	jump                            // text, after which control does not go on
	label                           // of block, written only if a goto needs it
	ifElse                          // condition, body, other
	forever                         // text is a pragma, or empty; body
	while                           // the same, and condition
	switchOn                        // condition; body holds the cases
	switchCase                      // text is its labels; body
)

type statement struct {
	kind        statementKind
	text        string
	condition   expr
	body, other []statement
	block       *ir.Block
	loc         *ir.Metadata
}

func endsInJump(list []statement) bool { return len(list) > 0 && list[len(list)-1].kind == jump }

// appendChoice adds an if in the form with the least nesting: an arm that jumps away comes first, and needs no else.
func appendChoice(list []statement, s statement) []statement {
	if len(s.body) == 0 || endsInJump(s.other) && (!endsInJump(s.body) || len(s.other) < len(s.body)) {
		s.condition, s.body, s.other = not(s.condition), s.other, s.body
	}
	if len(s.body) == 0 {
		return list
	}
	if !endsInJump(s.body) {
		return append(list, s)
	}
	rest := s.other
	s.other = nil
	return append(append(list, s), rest...)
}

func isBreakIf(s statement) bool {
	return s.kind == ifElse && len(s.other) == 0 && len(s.body) == 1 && s.body[0].text == "break;"
}

// loopOf makes a loop of a body that repeats when it ends.
func loopOf(body []statement) statement {
	if len(body) > 0 && isBreakIf(body[0]) {
		return statement{kind: while, condition: not(body[0].condition), body: body[1:], loc: body[0].loc}
	}
	return statement{kind: forever, body: body}
}

// A sourceLine is a place in the module's own source.
type sourceLine struct {
	file *ir.Metadata
	line uint64
}

func lineOf(loc *ir.Metadata) sourceLine {
	return sourceLine{loc.Node(ir.FieldScope).Node(ir.FieldFile), loc.Int(ir.FieldLine)}
}

// A page is text being written, which knows the line that a compiler will give to its end.
type page struct {
	bytes.Buffer
	at     sourceLine // line is 0 until the first #line
	labels []string   // by block ID, for the function in hand
}

func (w *page) line(indent int, text string, loc *ir.Metadata) {
	const lastLine = 1<<31 - 1
	if place := lineOf(loc); place.line != 0 && place.line <= lastLine && place != w.at {
		w.WriteString("#line " + strconv.FormatUint(place.line, 10))
		if name := place.file.Str(ir.FieldFilename); place.file != w.at.file && name != "" {
			w.WriteString(" " + quote(path.Clean(name)))
		}
		w.WriteByte('\n')
		w.at = place
	}
	w.WriteString(strings.Repeat("\t", indent))
	w.WriteString(text)
	w.WriteByte('\n')
	w.at.line += 1 + uint64(strings.Count(text, "\n"))
}

func (w *page) statements(indent int, list []statement) {
	for _, s := range list {
		switch s.kind {
		case simple, jump:
			w.line(indent, s.text, s.loc)
		case label:
			if name := w.labels[s.block.ID]; name != "" {
				w.line(indent-1, name+":;", nil)
			}
		case ifElse:
			w.choice(indent, "if (", s)
		case forever, while:
			w.loop(indent, s)
		case switchOn:
			w.braced(indent, "switch ("+s.condition.text+") {", s)
		case switchCase:
			w.braced(indent, s.text+"{", s)
		}
	}
}

func (w *page) loop(indent int, s statement) {
	opening := "for (;;) {"
	if s.kind == while {
		opening = "while (" + s.condition.text + ") {"
	}
	if s.text != "" {
		w.line(indent, s.text, nil)
	}
	w.braced(indent, opening, s)
}

func (w *page) braced(indent int, opening string, s statement) {
	w.line(indent, opening, s.loc)
	w.statements(indent+1, s.body)
	w.line(indent, "}", nil)
}

func (w *page) choice(indent int, opening string, s statement) {
	opening += s.condition.text + ") "
	if opening[0] != '}' && len(s.other) == 0 && len(s.body) == 1 && s.body[0].kind == jump {
		w.line(indent, opening+s.body[0].text, s.loc)
		return
	}
	w.line(indent, opening+"{", s.loc)
	w.statements(indent+1, s.body)
	switch {
	case len(s.other) == 1 && s.other[0].kind == ifElse:
		w.choice(indent, "} else if (", s.other[0])
	case len(s.other) > 0:
		w.braced(indent, "} else {", statement{body: s.other})
	default:
		w.line(indent, "}", nil)
	}
}
