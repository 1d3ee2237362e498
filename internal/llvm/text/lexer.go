package text

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// tokenKind is one of the constants below, or a punctuation character. A name's kind is its sigil.
type tokenKind byte

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a keyword or a type
	tokenNumber           // starts with a digit or a sign
	tokenString
	tokenLabel // a name and a colon
	tokenTuple // !{
	tokenMetadataString

	tokenLocal    tokenKind = '%'
	tokenGlobal   tokenKind = '@'
	tokenMetadata tokenKind = '!'
	tokenHash     tokenKind = '#'
	tokenComdat   tokenKind = '$'
	tokenSummary  tokenKind = '^'
)

type token struct {
	kind     tokenKind
	numbered bool   // a name or label of unquoted digits
	text     string // without sigil, quotes and escapes
	start    int
}

// lexer holds the current token, and where the next may start.
type lexer struct {
	source string
	token
	end int
}

// nameBytes marks the bytes of unquoted names, indexed by byte.
const nameBytes = "" +
	"                                    $        -. 0123456789      " +
	" ABCDEFGHIJKLMNOPQRSTUVWXYZ    _ abcdefghijklmnopqrstuvwxyz     " +
	"                                                                " +
	"                                                                "

func isNameByte(c byte) bool { return nameBytes[c] != ' ' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

func (l *lexer) raise(kind fault.Kind, offset int, format string, args ...any) {
	err, before := fault.New(kind, format, args...), l.source[:offset]
	err.Line, err.Column = 1+strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n')
	panic(err)
}

func (l *lexer) rejectAt(offset int, format string, args ...any) {
	l.raise(fault.Invalid, offset, format, args...)
}

// refuse says that what starts at the current token has no translation.
func (l *lexer) refuse(what string) { l.raise(fault.Unsupported, l.start, "%s is not supported", what) }

func (l *lexer) exceed(format string, args ...any) { l.raise(fault.Limit, l.start, format, args...) }

func (l *lexer) unexpected(wanted string) {
	found := "the end of the file"
	if l.kind != tokenEnd {
		found = strconv.Quote(l.source[l.start:min(l.end, l.start+60)])
	}
	l.rejectAt(l.start, "expected %s, found %s", wanted, found)
}

func (l *lexer) at(offset int) byte {
	if offset < len(l.source) {
		return l.source[offset]
	}
	return 0
}

// seek makes the first token at or after offset the current one.
func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

// here returns where the current token starts. Beside a call in one statement, Go may read the field itself too late.
func (l *lexer) here() int { return l.start }

func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.token
}

func (l *lexer) next() {
	i := l.skipSpace(l.end)
	l.token, l.end = token{start: i}, i
	if i == len(l.source) {
		return
	}
	switch c := l.source[i]; c {
	case ',', '=', '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', ':':
		l.kind, l.end = tokenKind(c), i+1
	case '%', '@', '#', '^':
		l.scanName(tokenKind(c), i+1)
	case '!':
		l.scanMetadata(i + 1)
	case '"':
		l.kind = tokenString
		if l.scanString(i); l.at(l.end) == ':' {
			l.kind, l.end = tokenLabel, l.end+1
		}
	default:
		l.scanWord(i)
	}
}

func (l *lexer) skipSpace(i int) int {
	for i < len(l.source) {
		switch c := l.source[i]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			i++
		case c == ';':
			i = l.lineEnd(i)
		case c == '/' && l.at(i+1) == '*':
			i = l.commentEnd(i)
		default:
			return i
		}
	}
	return i
}

func (l *lexer) lineEnd(i int) int {
	if length := strings.IndexAny(l.source[i:], "\r\n"); length >= 0 {
		return i + length
	}
	return len(l.source)
}

func (l *lexer) commentEnd(i int) int {
	length := strings.Index(l.source[i+2:], "*/")
	if length < 0 {
		l.rejectAt(i, "this comment has no end")
	}
	return i + length + 4
}

func (l *lexer) nameEnd(i int) int {
	source := l.source
	for i < len(source) && isNameByte(source[i]) {
		i++
	}
	return i
}

func (l *lexer) scanWord(i int) {
	first, end := l.source[i], l.nameEnd(i+1)
	if !isNameByte(first) && first != '+' {
		_, size := utf8.DecodeRuneInString(l.source[i:])
		l.rejectAt(i, "unexpected character %q", l.source[i:i+size])
	}
	switch {
	case l.at(end) == ':':
		l.kind, l.text, l.end = tokenLabel, l.source[i:end], end+1
		l.numbered = allDigits(l.text)
	case first == '$':
		l.scanName(tokenComdat, i+1)
	case isDigit(first) || first == '-' || first == '+':
		if last := l.source[end-1] | 0x20; l.at(end) == '+' && (last == 'e' || last == 'p') {
			end = l.nameEnd(end + 1)
		}
		l.kind, l.text, l.end = tokenNumber, l.source[i:end], end
	default:
		l.kind, l.text, l.end = tokenWord, l.source[i:end], end
	}
}

func (l *lexer) scanName(kind tokenKind, i int) {
	if l.kind = kind; l.at(i) == '"' {
		l.scanString(i)
		return
	}
	l.end = l.nameEnd(i)
	if l.text = l.source[i:l.end]; l.text == "" {
		l.rejectAt(l.start, "expected a name after %c", kind)
	}
	l.numbered = allDigits(l.text)
}

func (l *lexer) scanMetadata(i int) {
	end := l.nameEnd(i)
	for l.at(end) == '\\' {
		end = l.nameEnd(end + 1)
	}
	if end > i {
		l.kind, l.text, l.end, l.numbered = tokenMetadata, unescape(l.source[i:end]), end, allDigits(l.source[i:end])
		return
	}
	switch i = l.skipSpace(i); {
	case l.at(i) == '{':
		l.kind, l.end = tokenTuple, i+1
	case l.at(i) == '"':
		l.kind = tokenMetadataString
		l.scanString(i)
	case isDigit(l.at(i)):
		l.scanName(tokenMetadata, i)
	default:
		l.rejectAt(l.start, "expected metadata after !")
	}
}

func (l *lexer) stringEnd(quote int) int {
	length := strings.IndexByte(l.source[quote+1:], '"')
	if length < 0 {
		l.rejectAt(quote, "this string has no end")
	}
	return quote + length + 2
}

func (l *lexer) scanString(quote int) {
	l.end = l.stringEnd(quote)
	l.text = unescape(l.source[quote+1 : l.end-1])
}

// unescape resolves \\ and \XX. Any other backslash stands for itself.
func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

// skipBody moves past the function body that the current token opens, and returns how many lines it has.
func (l *lexer) skipBody() int {
	source, depth := l.source, 1
	for i := l.end; i < len(source); i++ {
		if c := source[i]; bodyBytes[c] == ' ' {
			continue
		}
		switch source[i] {
		case '"':
			i = l.stringEnd(i) - 1
		case ';':
			i = l.lineEnd(i)
		case '/':
			if l.at(i+1) == '*' {
				i = l.commentEnd(i) - 1
			}
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				lines := strings.Count(source[l.end:i], "\n")
				l.seek(i + 1)
				return lines
			}
		}
	}
	l.rejectAt(l.start, "this function body has no closing brace")
	return 0
}

// bodyBytes marks the bytes that matter in finding the end of a body.
const bodyBytes = "" +
	"                                  \"            /           ;    " +
	"                                                           { }  " +
	"                                                                " +
	"                                                                "

func (l *lexer) is(word string) bool { return l.kind == tokenWord && l.text == word }

// word returns the current keyword, or "" for any other token.
func (l *lexer) word() string {
	if l.kind != tokenWord {
		return ""
	}
	return l.text
}

func (l *lexer) accept(kind tokenKind) bool {
	if l.kind != kind {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool {
	if !l.is(word) {
		return false
	}
	l.next()
	return true
}

// expect consumes a punctuation character.
func (l *lexer) expect(kind tokenKind) {
	if !l.accept(kind) {
		l.unexpected(strconv.Quote(string(rune(kind))))
	}
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.unexpected(strconv.Quote(word))
	}
}

// oneOf consumes one of these words, and returns its index.
func (l *lexer) oneOf(words []string, what string) int {
	for i, word := range words {
		if l.acceptWord(word) {
			return i
		}
	}
	l.unexpected(what)
	return 0
}

// acceptKeyword consumes the keyword of an enumerant from first to last, if one is here.
func acceptKeyword[Enum interface {
	~uint8
	String() string
}](l *lexer, first, last Enum) (Enum, bool) {
	for each := first; each <= last; each++ {
		if l.acceptWord(each.String()) {
			return each, true
		}
	}
	return 0, false
}

// take consumes a token of this kind and returns it.
func (l *lexer) take(kind tokenKind, what string) token {
	taken := l.token
	if !l.accept(kind) {
		l.unexpected(what)
	}
	return taken
}

func (l *lexer) quoted() string { return l.take(tokenString, "a string").text }

// more steps through a list with commas: it reports whether item number index follows, or else consumes the list's end.
func (l *lexer) more(index int, end tokenKind) bool {
	if l.accept(end) {
		return false
	}
	if index > 0 && !l.accept(',') {
		l.unexpected(`"," or ` + strconv.Quote(string(rune(end))))
	}
	return true
}

// unsigned reads a number that fits this many bits.
func (l *lexer) unsigned(bits int) uint64 {
	digits, base := l.text, 10
	if l.kind == tokenWord && strings.HasPrefix(digits, "u0x") {
		digits, base = digits[3:], 16
	} else if l.kind != tokenNumber {
		l.unexpected("a number")
	}
	value, err := strconv.ParseUint(digits, base, bits)
	if err != nil {
		l.unexpected("an unsigned number of at most " + strconv.Itoa(bits) + " bits")
	}
	l.next()
	return value
}

// numberOf returns the number in a numbered name.
func (l *lexer) numberOf(name token) uint32 {
	value := uint64(0)
	for i := range len(name.text) {
		if value = value*10 + uint64(name.text[i]-'0'); value >= 1<<32-1 {
			l.rejectAt(name.start, "this number is too large")
		}
	}
	return uint32(value)
}

// skipParentheses moves past a parenthesized group, if one starts here.
func (l *lexer) skipParentheses() {
	for depth := 0; depth > 0 || l.kind == '('; l.next() {
		switch l.kind {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				l.next()
				return
			}
		case tokenEnd:
			l.unexpected(`")"`)
		}
	}
}

// spelling shows a name in a message.
func (t token) spelling() string {
	sigil := t.kind
	if sigil == tokenLabel {
		sigil = tokenLocal
	}
	if t.numbered {
		return string(rune(sigil)) + t.text
	}
	return string(appendName([]byte{byte(sigil)}, t.text))
}

// appendName appends a name, in quotes unless it is plain.
func appendName(out []byte, name string) []byte {
	plain := name != "" && !isDigit(name[0])
	for i := 0; plain && i < len(name); i++ {
		plain = isNameByte(name[i]) && name[i] != '$'
	}
	if plain {
		return append(out, name...)
	}
	return appendQuoted(out, name)
}

func appendQuoted[Text string | []byte](out []byte, text Text) []byte {
	out = append(out, '"')
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = appendHex(append(out, '\\'), uint64(c), 2)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}

func appendHex(out []byte, value uint64, digits int) []byte {
	for digits--; digits >= 0; digits-- {
		out = append(out, "0123456789ABCDEF"[value>>(4*digits)&15])
	}
	return out
}
