package spirvmodule

import (
	"bytes"
	"errors"
	"strings"
)

const sptSpace = " \t\r\n"

// sptScanner splits the .spt form into tokens.
type sptScanner struct{ rest []byte }

// skipSpace skips white space and comments, and reports whether a token follows.
func (s *sptScanner) skipSpace() bool {
	for {
		s.rest = bytes.TrimLeft(bytes.TrimPrefix(s.rest, []byte("\uFEFF")), sptSpace)
		if len(s.rest) == 0 || s.rest[0] != ';' {
			return len(s.rest) > 0
		}
		_, s.rest, _ = bytes.Cut(s.rest, []byte("\n"))
	}
}

func (s *sptScanner) next() (token string, quoted bool, err error) {
	if !s.skipSpace() {
		return "", false, errors.New("the text ends too soon")
	}
	if s.rest[0] != '"' {
		end := bytes.IndexAny(s.rest, sptSpace)
		if end < 0 {
			end = len(s.rest)
		}
		token, s.rest = string(s.rest[:end]), s.rest[end:]
		return token, false, nil
	}
	// A backslash escapes a quote and nothing else.
	for i := 1; i < len(s.rest); i++ {
		if s.rest[i] == '"' && s.rest[i-1] != '\\' {
			token, s.rest = strings.ReplaceAll(string(s.rest[1:i]), `\"`, `"`), s.rest[i+1:]
			return token, true, nil
		}
	}
	return "", false, errors.New("a string has no closing quote")
}
