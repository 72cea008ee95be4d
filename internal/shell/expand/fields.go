package expand

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

const (
	stringSize = 16
	fieldCost  = 32
)

// Fields expands words in full.
func Fields(sh *shell.State, words []*ast.Word) []string {
	fields := make([]string, 0, len(words))
	for _, w := range words {
		fields = AppendFields(sh, fields, w)
	}
	return fields
}

// AppendFields expands one word in full: braces, substitutions, splitting, files.
func AppendFields(sh *shell.State, fields []string, w *ast.Word) []string {
	if !w.Brace || !sh.Options.Has(shell.BraceExpand) {
		return appendWord(sh, fields, w)
	}
	texts := braces(sh, w.Raw, 0)
	fields = slices.Grow(fields, len(texts))
	for _, text := range texts {
		sh.Meter.Check()
		if needsParsing(text) {
			fields = appendWord(sh, fields, parse.Word(&sh.Meter, text, sh.ParseOptions()))
		} else if text != "" {
			fields = append(fields, shell.Detach(text, w.Raw))
		}
	}
	return fields
}

// needsParsing reports whether a word's text holds a quote, an expansion or a pattern.
func needsParsing(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case '$', '`', '\\', '\'', '"', '~', '*', '?', '[', '(':
			return true
		}
	}
	return false
}

func appendWord(sh *shell.State, fields []string, w *ast.Word) []string {
	if w.Constant && !w.Glob && len(w.Parts) > 0 {
		return append(fields, w.Text)
	}
	start := len(sh.Segments)
	switch text, inQuotes, ok := simple(sh, w); {
	case ok && (inQuotes || isOneField(sh, text)):
		return append(fields, text)
	case ok:
		push(sh, shell.Expanded, text)
	default:
		if list, ok := wholeList(sh, w); ok {
			return append(budget.Grow(&sh.Meter, fields, len(list), stringSize), list...)
		}
		pushParts(sh, w.Parts, splitting)
	}
	if segments := sh.Segments[start:]; staysWhole(sh, segments) {
		sh.Meter.Check()
		sh.Meter.Alloc(fieldCost)
		fields = append(fields, concat(sh, segments))
		drop(sh, start)
		return fields
	}
	s := splitter{sh: sh, fields: fields, end: len(sh.Segments)}
	for i := start; i < s.end; i++ {
		s.segment(sh.Segments[i])
	}
	s.endField(false)
	drop(sh, start)
	return s.fields
}

// staysWhole reports whether segments surely make one field, which matches no files.
func staysWhole(sh *shell.State, segments []shell.Segment) bool {
	for _, s := range segments {
		switch {
		case s.Kind == shell.Quoted:
		case s.Kind == shell.Literal && !mayMatchFiles(s.Text):
		case s.Kind == shell.Expanded && isOneField(sh, s.Text):
		default:
			return false
		}
	}
	return len(segments) > 0
}

// wholeList returns the fields of a word that is only "$@" or "${name[@]}".
func wholeList(sh *shell.State, w *ast.Word) ([]string, bool) {
	part, inQuotes := lone(w)
	p, ok := part.(*ast.Param)
	switch {
	case !ok || !inQuotes || p.All != '@' || p.Op != "" || p.Indirect:
		return nil, false
	case p.Name == "@":
		return sh.Params.List, true
	}
	v := sh.Vars.Find(p.Name)
	if !v.IsArray() {
		return nil, false
	}
	return v.Values(&sh.Meter), true
}

// isOneField reports whether splitting and matching files would leave a short text as it is.
func isOneField(sh *shell.State, text string) bool {
	ifs := sh.Vars.IFS()
	if text == "" || len(text) > 64 || len(ifs) > 64 {
		return false
	}
	for i := range len(text) {
		if mayBreakField[text[i]] {
			return false
		}
	}
	return ifs == shell.DefaultIFS || !sharesByte(text, ifs)
}

// mayBreakField holds the bytes of patterns, and the usual separators.
var mayBreakField = [256]bool{'*': true, '?': true, '[': true, '(': true, '\\': true, ' ': true, '\t': true, '\n': true}

func sharesByte(text, set string) bool {
	for i := range len(set) {
		if strings.IndexByte(text, set[i]) >= 0 {
			return true
		}
	}
	return false
}

// Separator returns the size of the separator that text starts with, or 0, and
// whether it is white space.
func Separator(sh *shell.State, ifs, text string) (size int, blank bool) {
	if len(ifs) > 64 {
		sh.Meter.Check()
	}
	c := text[0]
	if c >= utf8.RuneSelf && sh.UTF8 {
		if _, size := utf8.DecodeRuneInString(text); size > 1 && strings.Contains(ifs, text[:size]) {
			return size, false
		}
		if utf8.ValidString(ifs) {
			return 0, false
		}
	}
	for i := range len(ifs) {
		if ifs[i] == c {
			return 1, c == ' ' || c >= '\t' && c <= '\r'
		}
	}
	return 0, false
}

// splitter turns segments into fields. The pieces of the field that it is
// building lie on the scratch stack, above end.
type splitter struct {
	sh         *shell.State
	fields     []string
	end        int
	afterBlank bool // white space ended the last field, and takes in one other separator
}

func (s *splitter) piece(kind shell.SegmentKind, text string) {
	s.sh.Segments = append(s.sh.Segments, shell.Segment{Text: text, Kind: kind})
	s.afterBlank = false
}

func (s *splitter) segment(seg shell.Segment) {
	switch seg.Kind {
	case shell.Boundary:
		s.endField(false)
	case shell.Expanded:
		s.split(seg.Text)
	default:
		s.piece(seg.Kind, seg.Text)
	}
}

func (s *splitter) split(text string) {
	ifs, start := s.sh.Vars.IFS(), 0
	for i := 0; i < len(text); {
		size, blank := Separator(s.sh, ifs, text[i:])
		if size == 0 {
			i++
			if i&0xffff == 0 {
				s.sh.Meter.Check()
			}
			continue
		}
		if i > start {
			s.sh.Meter.Alloc(i - start)
			s.piece(shell.Literal, shell.Detach(text[start:i], text))
		}
		ended := s.endField(!blank && !s.afterBlank)
		s.afterBlank = blank && (ended || s.afterBlank)
		i += size
		start = i
	}
	if start < len(text) {
		s.piece(shell.Literal, shell.Detach(text[start:], text))
	}
}

// endField ends the field being built, if there is one or evenEmpty is set.
func (s *splitter) endField(evenEmpty bool) bool {
	sh := s.sh
	sh.Meter.Check()
	pieces := sh.Segments[s.end:]
	if len(pieces) == 0 && !evenEmpty {
		return false
	}
	sh.Meter.Alloc(fieldCost)
	text := concat(sh, pieces)
	pattern := ""
	for _, p := range pieces {
		if p.Kind != shell.Quoted && mayMatchFiles(p.Text) && !sh.Options.Has(shell.NoGlob) {
			pattern = escapeSegments(sh, pieces, glob.AppendQuoted)
			break
		}
	}
	clear(pieces)
	sh.Segments = sh.Segments[:s.end]
	if !glob.HasMeta(pattern, sh.GlobFlags(shell.NocaseGlob)) {
		s.fields = append(s.fields, text)
		return true
	}
	switch matches := Glob(sh, pattern); {
	case len(matches) > 0:
		s.fields = append(s.fields, matches...)
	case sh.Options.Has(shell.Failglob):
		sh.Failf("no match: %s", text)
	case !sh.Options.Has(shell.Nullglob):
		s.fields = append(s.fields, text)
	}
	return true
}

func mayMatchFiles(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == '*' || c == '?' || c == '[' || c == '(' {
			return true
		}
	}
	return false
}

// WordList splits text where an unquoted separator is, and expands each piece but for
// its patterns, as compgen -W does.
func WordList(sh *shell.State, text string) (fields []string) {
	defer sh.Options.Set(shell.NoGlob, sh.Options.Has(shell.NoGlob))
	sh.Options.Set(shell.NoGlob, true)
	for i := 0; text != ""; {
		size := 0
		if i < len(text) {
			size, _ = Separator(sh, sh.Vars.IFS(), text[i:])
		}
		if size == 0 && i < len(text) {
			i += unitLen(text[i:])
			continue
		}
		if i > 0 {
			fields = AppendFields(sh, fields, parseWord(sh, text[:i]))
		}
		text, i = text[i+size:], 0
	}
	return fields
}
