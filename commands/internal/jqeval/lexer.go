package jqeval

import (
	"slices"
	"strings"
)

// lexer splits a program into jq's tokens, and tracks the constructs that are
// open. It serves messages and estimates only: gojq does the parsing.
type lexer struct {
	text     string
	pos      int
	open     []construct
	previous token
	earlier  token // the one before that
}

// token has the name that jq's messages give it.
type token struct {
	span
	name string
}

const (
	endOfFile        = "end of file"
	invalidCharacter = "INVALID_CHARACTER"
)

func (t token) endsTerm() bool {
	return slices.Contains([]string{"IDENT", "FIELD", "LITERAL", "BINDING", "FORMAT", "QQSTRING_END", "end", "..", "'.'", "'?'", "')'", "']'", "'}'"}, t.name)
}

type construct struct {
	kind   constructKind
	start  int
	member int // in an object, where the last member starts
}

type constructKind uint8

const (
	atTop constructKind = iota
	inParentheses
	inCall
	inArray
	inIndex
	inObject
	inString
	inInterpolation
	inCondition
	inThen
	inElse
	inDefinition
	inFold       // before the first semicolon of a reduce or foreach
	inSource     // between reduce or foreach and its pattern's end
	inBinding    // between any other "as" and its bar
	inPattern    // an array pattern
	inKeyPattern // an object pattern
	inSlice      // after the colon
	inSignature  // between def and its colon
	inParameters
)

func (k constructKind) expects() string {
	return [...]string{
		atTop: endOfFile, inParentheses: "'|' or ',' or ')'", inCall: "';' or ')'", inArray: "'|' or ',' or ']'",
		inIndex: "'|' or ',' or ':' or ']'", inObject: "'}'", inInterpolation: "QQSTRING_INTERP_END or '|' or ','",
		inCondition: "then or '|' or ','", inElse: "end or '|' or ','", inDefinition: "'|' or ',' or ';'", inFold: "'|' or ',' or ';'",
		inBinding: "'|'", inPattern: "',' or ']'", inKeyPattern: "',' or '}'", inSlice: "'|' or ',' or ']'",
		inSignature: "':' or '('", inParameters: "';' or ')'",
	}[k]
}

func (l *lexer) top() construct {
	if len(l.open) == 0 {
		return construct{}
	}
	return l.open[len(l.open)-1]
}

func (l *lexer) next() token {
	if l.top().kind != inString {
		l.skipSpace()
	}
	t := token{span: span{start: l.pos}}
	t.name = l.scan()
	t.end = l.pos
	t.name = l.track(t)
	l.earlier, l.previous = l.previous, t
	return t
}

func (l *lexer) skip(set string) bool {
	before := l.pos
	l.pos = len(l.text) - len(strings.TrimLeft(l.text[l.pos:], set))
	return l.pos > before
}

func (l *lexer) take(prefix string) bool {
	found := strings.HasPrefix(l.text[l.pos:], prefix)
	if found {
		l.pos += len(prefix)
	}
	return found
}

func (l *lexer) skipSpace() {
	for l.skip(" \t\r\n"); l.take("#"); l.skip(" \t\r\n") {
		_, rest, _ := strings.Cut(l.text[l.pos:], "\n")
		l.pos = len(l.text) - len(rest)
	}
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

var keywords = []string{
	"as", "def", "if", "then", "elif", "else", "end", "and", "or", "reduce", "foreach",
	"try", "catch", "label", "break", "module", "import", "include",
}

func (l *lexer) word() bool {
	if !l.skip(letters) {
		return false
	}
	for more := true; more; more = l.take("::") {
		l.skip(letters + digits)
	}
	return true
}

func (l *lexer) scan() string {
	start := l.pos
	switch {
	case l.pos == len(l.text):
		return endOfFile
	case l.top().kind == inString:
		return l.scanString()
	case l.word():
		if word := l.text[start:l.pos]; slices.Contains(keywords, word) {
			return word
		}
		return "IDENT"
	case l.take(".."):
		return ".."
	case l.skip(digits), l.take(".") && l.skip(digits):
		l.skip(digits + ".")
		return "LITERAL"
	case l.pos > start:
		return l.named("FIELD", "'.'")
	case l.take("$"):
		return l.named("BINDING", "'$'")
	case l.take("@"):
		return l.named("FORMAT", invalidCharacter)
	case l.take(`"`):
		return "QQSTRING_START"
	}
	for _, op := range [...]string{"?//", "//=", "//", "==", "!=", "<=", ">=", "|=", "+=", "-=", "*=", "/=", "%="} {
		if l.take(op) {
			return op
		}
	}
	l.pos++
	if !strings.Contains("?=;,:|+-*/%<>()[]{}", l.text[start:l.pos]) {
		return invalidCharacter
	}
	return "'" + l.text[start:l.pos] + "'"
}

func (l *lexer) named(withName, without string) string {
	if l.word() {
		return withName
	}
	return without
}

func (l *lexer) scanString() string {
	switch {
	case l.take(`"`):
		return "QQSTRING_END"
	case l.take(`\(`):
		return "QQSTRING_INTERP_START"
	}
	for l.pos < len(l.text) && l.text[l.pos] != '"' && !strings.HasPrefix(l.text[l.pos:], `\(`) {
		if l.text[l.pos] == '\\' {
			l.pos++
		}
		l.pos = min(l.pos+1, len(l.text))
	}
	return "QQSTRING_TEXT"
}

// track opens or closes a construct for t, and returns its name there.
func (l *lexer) track(t token) string {
	top := l.top()
	if (top.kind == inObject || top.kind == inKeyPattern) && (l.previous.name == "'{'" || l.previous.name == "','") {
		l.open[len(l.open)-1].member = t.start
		if slices.Contains(keywords, t.name) {
			return "IDENT"
		}
	}
	if t.name == "'('" && top.kind == inSource && l.previous.name != "IDENT" && l.previous.endsTerm() {
		l.open[len(l.open)-1].kind = inFold
		return t.name
	}
	if kind := l.opens(t.name); kind != atTop {
		l.open = append(l.open, construct{kind, t.start, t.end})
		return t.name
	}
	within := func(kinds ...constructKind) bool { return slices.Contains(kinds, top.kind) }
	switch {
	case t.name == "then" && within(inCondition):
		l.open[len(l.open)-1].kind = inThen
	case t.name == "elif" && within(inThen):
		l.open[len(l.open)-1].kind = inCondition
	case t.name == "else" && within(inThen):
		l.open[len(l.open)-1].kind = inElse
	case t.name == "';'" && within(inFold):
		l.open[len(l.open)-1].kind = inParentheses
	case t.name == "':'" && within(inIndex):
		l.open[len(l.open)-1].kind = inSlice
	case t.name == "':'" && within(inSignature):
		l.open[len(l.open)-1].kind = inDefinition
	case t.name == "end" && within(inThen, inElse), t.name == "';'" && within(inDefinition), t.name == "QQSTRING_END",
		t.name == "')'" && within(inParentheses, inCall, inInterpolation, inFold, inParameters),
		t.name == "']'" && within(inArray, inIndex, inSlice, inPattern), t.name == "'}'" && within(inObject, inKeyPattern),
		t.name == "'|'" && within(inBinding), t.name == "';'" && within(inBinding):
		l.open = l.open[:len(l.open)-1]
	case t.name == "')'" || t.name == "']'" || t.name == "'}'":
		if !within(inThen, inElse, inCondition, inDefinition, inSource, inBinding) || len(l.open) == 1 {
			return invalidCharacter
		}
	}
	return t.name
}

func (l *lexer) opens(name string) constructKind {
	inside := l.top().kind
	isPattern := l.previous.name == "as" || inside == inBinding || inside == inPattern || inside == inKeyPattern
	switch name {
	case "'('":
		if inside == inSignature {
			return inParameters
		} else if l.previous.name == "IDENT" {
			return inCall
		}
		return inParentheses
	case "'['":
		if isPattern {
			return inPattern
		} else if l.previous.endsTerm() {
			return inIndex
		}
		return inArray
	case "'{'":
		if isPattern {
			return inKeyPattern
		}
		return inObject
	case "reduce", "foreach":
		return inSource
	case "as":
		if inside != inSource {
			return inBinding
		}
	case "QQSTRING_START":
		return inString
	case "QQSTRING_INTERP_START":
		return inInterpolation
	case "if":
		return inCondition
	case "def":
		return inSignature
	}
	return atTop
}
