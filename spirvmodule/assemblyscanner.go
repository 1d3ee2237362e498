package spirvmodule

import (
	"bytes"
	"strings"
)

// token is a word of assembly as it is written, and its offset in the text. At the end its text is empty.
type token struct {
	text   string
	offset int
}

// assemblyScanner splits assembly into tokens. A copy looks ahead.
type assemblyScanner struct {
	text []byte
	at   int
}

func newAssemblyScanner(text []byte) assemblyScanner {
	return assemblyScanner{text, len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// skipSpace skips white space and comments, and returns the byte that follows, or 0 at the end.
func (s *assemblyScanner) skipSpace() byte {
	for inComment := false; s.at < len(s.text); s.at++ {
		c := s.text[s.at]
		inComment = c == ';' || inComment && c != '\n'
		if !inComment && !isSpace(c) {
			return c
		}
	}
	return 0
}

func (s *assemblyScanner) next() token {
	s.skipSpace()
	start := s.at
	for quoted := false; s.at < len(s.text); s.at++ {
		c := s.text[s.at]
		switch {
		case c == '\\' && s.at+1 < len(s.text):
			s.at++
		case c == '"':
			quoted = !quoted
		case !quoted && (isSpace(c) || c == ';'):
			return token{string(s.text[start:s.at]), start}
		}
	}
	return token{string(s.text[start:]), start}
}

// atOpcode reports whether the next token starts as the name of an instruction does.
func (s *assemblyScanner) atOpcode() bool {
	s.skipSpace()
	rest := s.text[s.at:]
	return len(rest) > 2 && rest[0] == 'O' && rest[1] == 'p' && 'A' <= rest[2] && rest[2] <= 'Z'
}

// atInstruction reports whether an instruction starts here. Lines mean nothing, so only this ends the one before.
func (s *assemblyScanner) atInstruction() bool {
	ahead := *s
	if ahead.skipSpace() == '%' {
		ahead.next()
		if ahead.skipSpace() != '=' {
			return false
		}
		ahead.next()
	}
	return ahead.atOpcode()
}

func (s *assemblyScanner) atEnd() bool {
	s.skipSpace()
	return s.at == len(s.text)
}

// version returns the one that a comment before the first instruction states, as a disassembler writes it, or else 1.6.
func (s *assemblyScanner) version() Version {
	s.skipSpace()
	for line := range bytes.Lines(s.text[:s.at]) {
		stated, isHeader := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(string(line), "\uFEFF")), "; Version: ")
		if version, known := ParseVersion(stated); isHeader && known {
			return version
		}
	}
	return Version16
}

// unquote returns the text of a string token, in which a backslash stands for the byte after it.
func unquote(quoted string) (text string, ok bool) {
	if !strings.HasPrefix(quoted, `"`) {
		return "", false
	}
	var plain []byte
	for i := 1; i < len(quoted); i++ {
		if quoted[i] == '"' {
			return string(plain), i == len(quoted)-1 && !bytes.Contains(plain, []byte{0})
		}
		if quoted[i] == '\\' && i+1 < len(quoted) {
			i++
		}
		plain = append(plain, quoted[i])
	}
	return "", false
}
