package liquid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/internal/text/suggest"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// These bound the library's recursion, and the memory that a parse takes.
const (
	maxDepth     = 100
	maxTokens    = 500
	maxPieces    = 20_000
	maxAllTokens = 100_000
)

// piece is a run of text, which has no name, or a tag. An output is the tag echo.
type piece struct {
	offset int
	name   string
	body   string // the text, or the whole tag as it was written
	tokens []token
}

type token struct {
	offset int
	text   string
}

var (
	blockTags = strings.Fields("if unless case for tablerow capture t")
	otherTags = strings.Fields("elsif else when assign echo render cycle increment decrement break continue")

	opener = regexp.MustCompile(`\{[{%]`)
	// An output may hold its closer between quotes. A tag ends at its first closer.
	outputBody = regexp.MustCompile(`\A(?:[^"'}]|"[^"]*"|'[^']*'|\}[^}])*\}\}`)
	endOfRaw   = map[string]*regexp.Regexp{
		"raw":     regexp.MustCompile(`\{%-?\s*endraw\s*-?%\}`),
		"comment": regexp.MustCompile(`\{%-?\s*endcomment\s*-?%\}`),
	}
	tokenPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|"[^"]*"|'[^']*'|-?\d+(?:\.\d+)?|\.\.|\.?[\pL_][\pL\d_-]*\??|[=!<>]=|<>|\{[{%]|\S`)
)

// scanner cuts a template into pieces.
type scanner struct {
	*Template
	at     int
	depth  int
	tokens int // in all the pieces
}

func (t *Template) scan() *jsonx.SyntaxError {
	s := &scanner{Template: t}
	for s.at < len(t.source) {
		next := opener.FindStringIndex(t.source[s.at:])
		if next == nil {
			s.text(len(t.source))
			break
		}
		s.text(s.at + next[0])
		if err := s.markup(); err != nil {
			return err
		}
	}
	return nil
}

// text takes the text up to end, less the spaces that a hyphen on either side trims.
func (s *scanner) text(end int) {
	body, before, after := s.source[s.at:end], s.source[:s.at], s.source[end:]
	if strings.HasSuffix(before, "-}}") || strings.HasSuffix(before, "-%}") {
		body = strings.TrimLeftFunc(body, unicode.IsSpace)
	}
	if strings.HasPrefix(after, "{{-") || strings.HasPrefix(after, "{%-") {
		body = strings.TrimRightFunc(body, unicode.IsSpace)
	}
	if body != "" {
		s.pieces = append(s.pieces, piece{offset: s.at, body: body})
	}
	s.at = end
}

// markup takes the output or the tag that comes next.
func (s *scanner) markup() *jsonx.SyntaxError {
	start, rest := s.at, s.source[s.at+2:]
	open := s.source[start : start+2]
	closer := map[string]string{"{{": "}}", "{%": "%}"}[open]
	size := strings.Index(rest, closer)
	if size < 0 {
		return s.errorf(start, "%q is not closed by %q", open, closer)
	}
	if open == "{{" && strings.ContainsAny(rest[:size], `"'`) {
		size = max(size, len(outputBody.FindString(rest[:min(len(rest), size+1000)]))-2)
	}
	s.at = start + size + 4
	inner := strings.TrimSuffix(rest[:size], "-")
	trimmed := strings.TrimLeftFunc(strings.TrimPrefix(inner, "-"), unicode.IsSpace)
	from := start + 2 + len(inner) - len(trimmed)
	p := piece{offset: start, name: "echo", body: s.source[start:s.at]}
	if open == "{{" {
		p.tokens = tokenize(trimmed, from)
		return s.add(p)
	}
	name, _, _ := strings.Cut(strings.Map(spaceForBlank, trimmed), " ")
	switch name {
	case "raw", "comment":
		return s.verbatim(name, start)
	case "liquid":
		return s.lines(trimmed[len(name):], from+len(name))
	}
	return s.tag(p, trimmed, from)
}

func spaceForBlank(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

func tokenize(text string, offset int) []token {
	return jsonx.Map(tokenPattern.FindAllStringIndex(text, maxTokens+1), func(at []int) token {
		return token{offset + at[0], text[at[0]:at[1]]}
	})
}

// verbatim passes over text that is not Liquid, up to the tag that ends it.
func (s *scanner) verbatim(name string, start int) *jsonx.SyntaxError {
	end := endOfRaw[name].FindStringIndex(s.source[s.at:])
	if end == nil {
		return s.errorf(start, "{%% %s %%} has no {%% end%[1]s %%}", name)
	}
	after := s.at + end[1]
	if name == "raw" {
		s.text(s.at + end[0])
	}
	s.at = after
	return nil
}

// lines takes the inside of {% liquid %}, which holds a tag on each line.
func (s *scanner) lines(text string, offset int) *jsonx.SyntaxError {
	inComment := false
	for line := range strings.Lines(text) {
		tag := strings.TrimSpace(line)
		from := offset + strings.Index(line, tag)
		offset += len(line)
		switch {
		case tag == "comment" || tag == "endcomment":
			inComment = tag == "comment"
		case tag != "" && !inComment:
			if err := s.tag(piece{offset: from, body: tag}, tag, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// tag completes p from the text of a tag, which starts at offset.
func (s *scanner) tag(p piece, text string, offset int) *jsonx.SyntaxError {
	if strings.HasPrefix(text, "#") {
		return nil
	}
	tokens := tokenize(text, offset)
	if len(tokens) == 0 {
		return s.errorf(p.offset, "the tag is empty")
	}
	p.name, p.tokens = tokens[0].text, tokens[1:]
	block, isEnd := strings.CutPrefix(p.name, "end")
	switch isBlock := slices.Contains(blockTags, block); {
	case isBlock && isEnd:
		s.depth = max(s.depth-1, 0)
	case isBlock:
		s.depth++
	case p.name == "include":
		return s.errorf(p.offset, "{%% include %%} is not allowed: call a partial with {%% render 'key' %%}")
	case !slices.Contains(otherTags, p.name):
		ends := jsonx.Map(blockTags, func(name string) string { return "end" + name })
		return s.errorf(p.offset, "unknown tag %.40q%s", p.name, DidYouMean(p.name, slices.Concat(blockTags, otherTags, ends)))
	}
	return s.add(p)
}

func (s *scanner) add(p piece) *jsonx.SyntaxError {
	s.tokens += len(p.tokens)
	switch {
	case slices.ContainsFunc(p.tokens, func(t token) bool { return t.text == "{{" || t.text == "{%" }):
		return s.errorf(p.offset, "%q is not closed before the next one begins", p.body[:2])
	case s.depth > maxDepth:
		return s.errorf(p.offset, "blocks nest more than %d deep", maxDepth)
	case len(p.tokens) >= maxTokens:
		return s.errorf(p.offset, "a tag holds at most %d words", maxTokens)
	case len(s.pieces) >= maxPieces || s.tokens > maxAllTokens:
		return s.errorf(p.offset, "a template holds at most %d tags and runs of text, and %d words in its tags", maxPieces, maxAllTokens)
	}
	s.pieces = append(s.pieces, p)
	return nil
}

func (p piece) excerpt() string {
	text := strings.Join(strings.Fields(p.body[:min(len(p.body), 200)]), " ")
	if len(text) > 70 {
		text = text[:67] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// DidYouMean returns the end of a message that names the nearest of names, or "".
func DidYouMean(typed string, names []string) string {
	if len(typed) > 200 {
		return ""
	}
	if nearest := suggest.Nearest(typed, names); nearest != "" && nearest != typed {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
