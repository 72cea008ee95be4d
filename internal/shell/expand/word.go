// Package expand gives words their values, and assigns to variables. The two are
// one package because each needs the other: ${x:=y} assigns, and a[$i]=x expands.
//
// A word first becomes segments on the shell's scratch stack. They are then joined
// into a string or a pattern, or split into fields and matched against files.
package expand

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

// context says what surrounds a part of a word, which decides what is done to its value.
type context uint8

const (
	quoted    context = 1 << iota // in double quotes
	splitting                     // in a word that becomes fields
	operand                       // in the word of ${x:-word}, whose plain text splits too
)

const segmentCost = 48

func push(sh *shell.State, kind shell.SegmentKind, text string) {
	sh.Meter.Alloc(segmentCost)
	sh.Segments = append(sh.Segments, shell.Segment{Text: text, Kind: kind})
}

// pushResult adds the value of an expansion, which outside quotes will be split into fields.
func pushResult(sh *shell.State, cx context, text string) {
	if cx&quoted != 0 {
		push(sh, shell.Quoted, text)
	} else {
		push(sh, shell.Expanded, text)
	}
}

// drop takes the segments from start on off the stack.
func drop(sh *shell.State, start int) {
	clear(sh.Segments[start:])
	sh.Segments = sh.Segments[:start]
	if start == 0 && cap(sh.Segments) > 1024 {
		sh.Segments = nil
	}
}

// pushParts expands parts. It reports whether one was a list like "$@" with no
// elements, which gives no field even in quotes.
func pushParts(sh *shell.State, parts []ast.Part, cx context) (vanished bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *ast.Lit:
			switch {
			case p.Quoted || cx&quoted != 0:
				push(sh, shell.Quoted, p.Text)
			case cx&operand != 0:
				push(sh, shell.Expanded, p.Text)
			default:
				push(sh, shell.Literal, p.Text)
			}
		case *ast.Param:
			vanished = pushParam(sh, p, cx) || vanished
		case *ast.Quoted:
			pushQuoted(sh, p.Parts, cx)
		case *ast.Arith:
			pushResult(sh, cx, strconv.FormatInt(Arith(sh, p), 10))
		case *ast.CmdSub:
			pushResult(sh, cx, sh.Runner.Substitute(sh, p))
		case *ast.ProcSub:
			push(sh, shell.Quoted, sh.Runner.Pipe(sh, p))
		case *ast.Tilde:
			push(sh, shell.Quoted, tilde(sh, p.Name))
		case *ast.Bad:
			sh.Failf("%s%s", p.Text, p.Message)
		}
	}
	return vanished
}

func pushQuoted(sh *shell.State, parts []ast.Part, cx context) {
	start := len(sh.Segments)
	if !pushParts(sh, parts, cx|quoted) {
		if len(sh.Segments) == start {
			push(sh, shell.Quoted, "")
		}
		return
	}
	for _, s := range sh.Segments[start:] {
		if s.Text != "" || s.Kind == shell.Boundary {
			return
		}
	}
	drop(sh, start)
}

func tilde(sh *shell.State, name string) string {
	variable, fallback := "", "~"+name
	switch name {
	case "":
		variable, fallback = "HOME", "/home/user"
	case "+":
		variable = "PWD"
	case "-":
		variable = "OLDPWD"
	case sh.Names.User:
		return "/home/user"
	case "root":
		return "/root"
	default:
		if n, err := strconv.Atoi(name); err == nil && n >= -len(sh.Dirs.Stack) && n <= len(sh.Dirs.Stack) {
			if name[0] == '-' {
				n += len(sh.Dirs.Stack)
			}
			return append([]string{sh.Dirs.Logical}, sh.Dirs.Stack...)[n]
		}
		return fallback
	}
	if dir, ok := sh.Vars.Lookup(variable); ok {
		return dir
	}
	return fallback
}

// concat joins segments; a boundary is a space.
func concat(sh *shell.State, segments []shell.Segment) string {
	if len(segments) == 1 {
		return segments[0].Text
	}
	size := 0
	for _, s := range segments {
		size += len(s.Text)
	}
	sh.Meter.Alloc(size)
	var b strings.Builder
	b.Grow(size)
	for _, s := range segments {
		b.WriteString(s.Text)
	}
	return b.String()
}

// lone returns the only part of a word, looking through double quotes.
func lone(w *ast.Word) (part ast.Part, inQuotes bool) {
	if len(w.Parts) != 1 {
		return nil, false
	}
	if q, ok := w.Parts[0].(*ast.Quoted); ok && len(q.Parts) == 1 {
		return q.Parts[0], true
	}
	return w.Parts[0], false
}

// simple returns the value of a word that is only $name or "$name".
func simple(sh *shell.State, w *ast.Word) (text string, inQuotes, ok bool) {
	part, inQuotes := lone(w)
	if p, ok := part.(*ast.Param); ok && isBare(p) {
		text, ok = scalar(sh, p)
		return text, inQuotes, ok
	}
	return "", false, false
}

// String expands a word without splitting it or matching files.
func String(sh *shell.State, w *ast.Word) string {
	if w.Constant {
		return w.Text
	}
	if text, _, ok := simple(sh, w); ok {
		return text
	}
	return partsText(sh, w.Parts, 0)
}

// partsText expands some parts of a word, and joins them.
func partsText(sh *shell.State, parts []ast.Part, cx context) string {
	start := len(sh.Segments)
	pushParts(sh, parts, cx)
	text := concat(sh, sh.Segments[start:])
	drop(sh, start)
	return text
}

// escaped expands a word, and passes its quoted pieces through quote.
func escaped(sh *shell.State, w *ast.Word, quote func(dst []byte, text string) []byte) string {
	start := len(sh.Segments)
	pushParts(sh, w.Parts, 0)
	text := escapeSegments(sh, sh.Segments[start:], quote)
	drop(sh, start)
	return text
}

func escapeSegments(sh *shell.State, segments []shell.Segment, quote func(dst []byte, text string) []byte) string {
	if len(segments) == 1 && segments[0].Kind != shell.Quoted {
		return segments[0].Text
	}
	text := make([]byte, 0, 64)
	for _, s := range segments {
		sh.Meter.Alloc(3 * len(s.Text))
		if s.Kind == shell.Quoted {
			text = quote(text, s.Text)
		} else {
			text = append(text, s.Text...)
		}
	}
	return string(text)
}

// patternText expands a word to a pattern, in which what was quoted is escaped.
func patternText(sh *shell.State, w *ast.Word) string { return escaped(sh, w, glob.AppendQuoted) }

// Pattern expands and compiles a word.
func Pattern(sh *shell.State, w *ast.Word, flags glob.Flags) *glob.Pattern {
	if p := w.Pattern.Load(); p != nil && p.Flags() == flags {
		return p
	}
	p := Compile(sh, patternText(sh, w), flags)
	if w.Constant {
		w.Pattern.Store(p)
	}
	return p
}

// Compile compiles a pattern under the budget.
func Compile(sh *shell.State, pattern string, flags glob.Flags) *glob.Pattern {
	operators := 0
	for i := range len(pattern) {
		if c := pattern[i]; c == '*' || c == '?' || c == '[' || c == '(' || c == '|' {
			operators++
		}
	}
	sh.Meter.Alloc(8*len(pattern) + 4*glob.NodeCost*operators)
	return glob.Compile(pattern, flags)
}

// Match reports whether text matches a word, as in case and [[ ]].
func Match(sh *shell.State, w *ast.Word, text string, flags glob.Flags) bool {
	if flags&glob.Fold == 0 {
		if w.Constant && !w.Glob {
			return w.Text == text
		}
		if _, inQuotes := lone(w); inQuotes {
			return String(sh, w) == text
		}
		// Compiling a long text would take many times its size.
		if pattern, _, ok := simple(sh, w); ok && len(pattern) > 256 && !strings.ContainsAny(pattern, `*?[(\`) {
			return pattern == text
		}
	}
	return Pattern(sh, w, flags).Match(&sh.Meter, text)
}

// Regex expands a word to an extended regular expression, in which what was
// quoted is literal.
func Regex(sh *shell.State, w *ast.Word) string {
	return escaped(sh, w, func(dst []byte, text string) []byte {
		if inBracket(dst) {
			return append(dst, text...)
		}
		for i := range len(text) {
			if strings.IndexByte(`.[\()*+?{|^$`, text[i]) >= 0 {
				dst = append(dst, '\\')
			}
			dst = append(dst, text[i])
		}
		return dst
	})
}

// inBracket reports whether a regular expression ends inside [...].
func inBracket(re []byte) bool {
	open := -1
	for i := 0; i < len(re); i++ {
		switch c := re[i]; {
		case open < 0 && c == '\\':
			i++
		case open < 0 && c == '[':
			open = i
			if i+1 < len(re) && re[i+1] == '^' {
				open++
			}
		case open >= 0 && c == ']' && i > open+1 && re[i-1] != ':':
			open = -1
		}
	}
	return open >= 0
}

// Text parses and expands text that a script computed, as one word.
func Text(sh *shell.State, text string) string {
	if !strings.ContainsAny(text, "$`\\'\"") {
		return text
	}
	defer sh.Unnest(sh.Nest())
	return String(sh, parse.Word(&sh.Meter, text, sh.ParseOptions()))
}

// TracedPattern is patternText as set -x shows it, with each quoted character escaped.
func TracedPattern(sh *shell.State, w *ast.Word) string {
	return escaped(sh, w, func(dst []byte, text string) []byte {
		for i := range len(text) {
			if text[i]&0xc0 != 0x80 {
				dst = append(dst, '\\')
			}
			dst = append(dst, text[i])
		}
		return dst
	})
}
