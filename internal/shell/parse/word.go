package parse

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// mode is the quoting context that text is read in.
type mode uint8

const (
	inToken        mode = iota // a word of a command, ended by a blank or an operator
	inRegex                    // the same, but | and (...) belong to the word
	inWord                     // unquoted, up to the end of the range
	inDouble                   // up to the closing double quote
	inQuotedArg                // the word of "${x:-word}"
	inNestedQuotes             // inside double quotes in that word
	inArith                    // as in double quotes, and quotes may nest
	inHeredoc
)

func (md mode) quoted() bool { return md >= inDouble }

// escapes lists what a backslash quotes in each quoted mode.
func (md mode) escapes() string {
	switch md {
	case inHeredoc:
		return "$`\\"
	case inQuotedArg:
		return "$`\\\"}"
	}
	return "$`\\\""
}

// special marks the bytes that can end a run of literal text.
var special = [256]bool{
	' ': true, '\t': true, '\n': true, ';': true, '&': true, '|': true, '(': true, ')': true, '<': true, '>': true,
	'\\': true, '\'': true, '"': true, '$': true, '`': true,
}

// word reads a word from the current position.
func (p *Parser) word(md mode) *ast.Word {
	start := p.pos
	parts := p.parts(md)
	if !md.quoted() {
		parts = withTildes(parts, false)
	}
	return newWord(p.slice(start, p.pos), parts)
}

// wordIn reads all of a range as a word, and leaves the position as it was.
func (p *Parser) wordIn(start, end int, md mode) *ast.Word {
	pos, limit := p.pos, p.end
	p.pos, p.end = start, end
	w := p.word(md)
	p.pos, p.end = pos, limit
	return w
}

func newWord(raw string, parts []ast.Part) *ast.Word {
	w := &ast.Word{Raw: raw, Parts: parts, Constant: true}
	bracket := false
	for _, part := range parts {
		lit, ok := part.(*ast.Lit)
		if !ok {
			w.Constant = false
		} else if !lit.Quoted {
			bracket = bracket || strings.Contains(lit.Text, "[")
			w.Glob = w.Glob || strings.ContainsAny(lit.Text, "*?(") || bracket && strings.Contains(lit.Text, "]")
			w.Brace = w.Brace || strings.Contains(lit.Text, "{")
		}
	}
	w.Brace = w.Brace && (strings.Contains(raw, ",") || strings.Contains(raw, ".."))
	if w.Constant && len(parts) == 1 {
		w.Text = parts[0].(*ast.Lit).Text
	} else if w.Constant {
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.(*ast.Lit).Text)
		}
		w.Text = text.String()
	}
	return w
}

func (p *Parser) parts(md mode) []ast.Part {
	var parts []ast.Part
	first := p.pos
	start := p.pos // The literal text from here on is not in parts yet.
	groups := 0    // This counts the open parentheses of an extended pattern or a regular expression.
	flush := func(end int) {
		if end > start {
			parts = append(parts, &ast.Lit{Text: p.slice(start, end), Quoted: md.quoted()})
		}
	}
	for p.pos < p.end {
		c, here := p.src[p.pos], p.pos
		if c == '[' && md == inArith {
			if subscript, ok := p.arithSubscript(); ok {
				flush(here + 1)
				parts = append(parts, subscript...)
				start = p.pos - 1
				continue
			}
		}
		if !special[c] {
			p.pos++
			continue
		}
		if c == '"' && (md == inDouble || md == inNestedQuotes) {
			break
		}
		if c == '"' && md == inArith { // Arithmetic only drops its double quotes.
			flush(here)
			p.pos++
			start = p.pos
			continue
		}
		if part, ok := p.quoteOrExpansion(md); ok {
			p.m.Alloc(nodeCost)
			p.m.Check()
			flush(here)
			if part != nil {
				parts = append(parts, part)
			}
			start = p.pos
			continue
		}
		if md <= inRegex && c != '$' && c != '\\' && !p.belongs(c, md, here > start, &groups) {
			break
		}
		p.pos++
	}
	if groups > 0 {
		p.unclosed(")", start)
	}
	flush(p.pos)
	for _, part := range parts {
		if bad, ok := part.(*ast.Bad); ok && bad.Message == badSubstitution {
			bad.Text = p.slice(first, p.pos)
		}
	}
	return parts
}

// arithSubscript reads a subscript in arithmetic that has quotes or backslashes, which
// work there as they do outside quotes. It reports false, without moving, for any other.
func (p *Parser) arithSubscript() ([]ast.Part, bool) {
	open := p.pos
	if size := strings.IndexAny(p.rest()[1:], "[]'\\"); size < 0 || p.at(1+size) == '[' || p.at(1+size) == ']' || !p.trySubscript() {
		return nil, false
	}
	parts := p.subscript(open+1, p.pos-1).Word.Parts
	for i, part := range parts {
		if lit, ok := part.(*ast.Lit); ok && lit.Quoted {
			parts[i] = &ast.Quoted{Parts: []ast.Part{lit}} // Like an expansion, this is data.
		}
	}
	return parts, true
}

// belongs reports whether a blank or an operator is part of the word being read.
func (p *Parser) belongs(c byte, md mode, afterText bool, groups *int) bool {
	switch {
	case c == '(' && (*groups > 0 || md == inRegex || p.Options.Extglob && afterText && strings.IndexByte("?*+@!", p.src[p.pos-1]) >= 0):
		*groups++
		return true
	case c == ')' && *groups > 0:
		*groups--
		return true
	}
	return *groups > 0 || c == '|' && md == inRegex
}

// quoteOrExpansion reads the construct that starts here, if one does. A continued
// line is one with no part.
func (p *Parser) quoteOrExpansion(md mode) (ast.Part, bool) {
	switch c := p.at(0); {
	case c == '\\':
		return p.escape(md)
	case c == '\'' && !md.quoted():
		start := p.pos
		p.skipSingle()
		return &ast.Lit{Text: p.slice(start+1, p.pos-1), Quoted: true}, true
	case c == '"' && md != inHeredoc:
		return p.double(md), true
	case c == '`':
		return p.backquote(md), true
	case c == '$':
		part := p.dollar(md)
		return part, part != nil
	case (c == '<' || c == '>') && p.at(1) == '(' && md <= inWord:
		start := p.pos
		p.pos += 2
		sub := &ast.ProcSub{Body: p.substitution(), Output: c == '>'}
		p.note(sub, start, p.pos)
		return sub, true
	}
	return nil, false
}

func (p *Parser) escape(md mode) (ast.Part, bool) {
	next := p.at(1)
	switch {
	case next == '\n':
		p.pos += 2
		return nil, true
	case p.pos+1 >= p.end, md.quoted() && md != inNestedQuotes && strings.IndexByte(md.escapes(), next) < 0:
		return nil, false
	}
	p.pos += 2
	return &ast.Lit{Text: p.slice(p.pos-1, p.pos), Quoted: true}, true
}

func (p *Parser) double(around mode) ast.Part {
	inside := inDouble
	if around == inQuotedArg {
		inside = inNestedQuotes
	}
	start := p.pos
	p.pos++
	p.enter()
	parts := p.parts(inside)
	p.leave()
	if p.Done() {
		// Inside ${...}, whose end is known, bash lets the quote run to that end.
		if p.end == len(p.src) {
			p.unclosed(`"`, start)
		}
	} else {
		p.pos++
	}
	if w := newWord("", parts); w.Constant {
		return &ast.Lit{Text: w.Text, Quoted: true}
	}
	return &ast.Quoted{Parts: parts}
}

func (p *Parser) backquote(md mode) ast.Part {
	start := p.pos
	p.skipEscaped('`')
	raw := p.src[start+1 : p.pos-1]
	var source strings.Builder
	for i := 0; i < len(raw); i++ {
		if strings.HasPrefix(raw[i:], "\\\n") {
			i++
			continue
		}
		if raw[i] == '\\' && (strings.IndexByte("$`\\", raw[i+1]) >= 0 || raw[i+1] == '"' && (md == inDouble || md == inNestedQuotes)) {
			i++
		}
		source.WriteByte(raw[i])
	}
	sub := &ast.CmdSub{Source: source.String()}
	if p.spans != nil {
		sub.Body = p.readBackquoted(sub.Source, start)
		p.note(sub, start, p.pos)
	}
	return sub
}

// dollar reads an expansion, or returns nil for a $ that is only itself.
func (p *Parser) dollar(md mode) ast.Part {
	start := p.pos
	for p.at(1) == '\\' && p.at(2) == '\n' {
		p.pos += 2
	}
	switch next := p.at(1); {
	case next == '{':
		return p.braced(md)
	case next == '(':
		p.pos++
		if p.at(1) == '(' {
			if expr := p.doubleParens(); expr != nil {
				return expr
			}
		}
		p.pos++
		sub := &ast.CmdSub{Body: p.substitution()}
		sub.Raw = p.slice(start, p.pos)
		p.note(sub, start, p.pos)
		return sub
	case next == '[':
		p.pos++
		open := p.pos
		p.skipPair('[', ']', false)
		return p.arithIn(open+1, p.pos-1)
	case next == '\'' && (!md.quoted() || md == inQuotedArg && !p.inDocument):
		p.pos++
		open := p.pos
		p.skipEscaped('\'')
		return &ast.Lit{Text: printf.ANSIC(p.slice(open+1, p.pos-1), !p.Options.Bytes), Quoted: true, ANSIC: p.slice(start, p.pos)}
	case next == '"' && (!md.quoted() || md == inQuotedArg && !p.inDocument):
		p.pos++
		return p.double(inWord)
	}
	p.pos++
	size := ast.NameLen(p.rest())
	if size == 0 && strings.IndexByte(specialParams+"0123456789", p.at(0)) >= 0 {
		size = 1
	}
	if size == 0 {
		p.pos = start
		return nil
	}
	p.pos += size
	return newParam(p.slice(p.pos-size, p.pos))
}

func (p *Parser) arithIn(start, end int) *ast.Arith {
	p.enter()
	defer p.leave()
	return &ast.Arith{Word: p.lenient(start, end, inArith)}
}

// doubleParens reads "((...))". It returns nil, and does not move, if the
// parentheses turn out to open a subshell.
func (p *Parser) doubleParens() *ast.Arith {
	start := p.pos
	p.pos++
	p.skipPair('(', ')', false)
	if p.at(0) != ')' {
		p.pos = start
		return nil
	}
	p.pos++
	return p.arithIn(start+2, p.pos-2)
}

// substitution reads the commands after a "$(", and the closing parenthesis.
func (p *Parser) substitution() ast.List {
	start := p.pos
	if known, ok := p.substitutions[start]; ok && known.end <= p.end {
		p.pos = known.end
		return known.body
	}
	p.enter()
	p.substituting++
	defer func(was bool) { p.inDocument = was }(p.inDocument)
	p.inDocument = false
	aliases := p.Options.Aliases
	p.Options.Aliases = nil
	body := p.statements(true)
	p.Options.Aliases = aliases
	if aliases != nil {
		// An alias changes the text, and so would move the offsets that the callers hold.
		inner := New(p.m, p.src[start:p.pos], p.lineAt(start))
		inner.Options, inner.depth = p.Options, p.depth
		body = inner.statements(true)
	}
	p.substituting--
	p.leave()
	if p.substitutions == nil {
		p.substitutions = map[int]substitution{}
	}
	p.substitutions[start] = substitution{body, p.pos}
	return body
}

// withTildes splits out the ~ that starts a word, and in an assignment's value
// also each one that follows a colon.
func withTildes(parts []ast.Part, assignment bool) []ast.Part {
	var out []ast.Part
	for i, part := range parts {
		lit, ok := part.(*ast.Lit)
		if ok && !lit.Quoted && (i == 0 && strings.HasPrefix(lit.Text, "~") || assignment && strings.Contains(lit.Text, ":~")) {
			if out == nil {
				out = append(out, parts[:i]...)
			}
			out = splitTildes(out, lit.Text, i == 0, i == len(parts)-1, assignment)
		} else if out != nil {
			out = append(out, part)
		}
	}
	if out == nil {
		return parts
	}
	return out
}

func splitTildes(out []ast.Part, text string, first, last, assignment bool) []ast.Part {
	start := 0
	for i := range len(text) {
		if text[i] != '~' || (i > 0 || !first) && (i == 0 || !assignment || text[i-1] != ':') {
			continue
		}
		size := strings.IndexAny(text[i:], "/:")
		if size < 0 && !last {
			break
		} else if size < 0 {
			size = len(text) - i
		}
		if strings.Contains(text[i:i+size], "{") {
			continue // Brace expansion comes first, and its results are parsed again.
		}
		if i > start {
			out = append(out, &ast.Lit{Text: text[start:i]})
		}
		out, start = append(out, &ast.Tilde{Name: text[i+1 : i+size]}), i+size
	}
	if start < len(text) {
		out = append(out, &ast.Lit{Text: text[start:]})
	}
	return out
}
