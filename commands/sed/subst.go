package sed

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// substitution is an s command.
type substitution struct {
	pattern   *pattern
	pieces    []piece
	lastGroup int   // the highest that the replacement names
	nth       int64 // the first match to replace; 0 if not given
	global    bool
	evaluate  bool
	// With e, p prints before the command is run if it comes first.
	printFirst, printLast bool
}

// piece is some text of a replacement and then a group, in one state of case conversion.
type piece struct {
	text       []byte
	group      int  // 0 is the match, and -1 none
	all, first byte // 'U', 'L' or 0
}

// plainText returns the replacement, if that is the same for every match.
func (s *substitution) plainText() (text []byte, ok bool) {
	if len(s.pieces) != 1 {
		return nil, len(s.pieces) == 0
	}
	only := &s.pieces[0]
	return only.text, only.group < 0 && only.all|only.first == 0
}

const badReference = "invalid reference \\%d on `s' command's RHS"

func (p *parser) substitution(cmd *command) {
	const complaint = "unterminated `s' command"
	s := new(substitution)
	delim := p.next()
	text := p.delimited(delim, true, complaint)
	p.replacement(s, p.delimited(delim, false, complaint))
	cmd.subst = s
	s.pattern = p.compile(text, p.substitutionFlags(cmd))
	if re := s.pattern.re; re != nil && s.lastGroup > re.NumGroups() && !p.strict {
		p.fail(badReference, s.lastGroup)
	}
	if s.evaluate {
		p.refuseInSandbox()
	}
}

func (p *parser) replacement(s *substitution, text string) {
	current := piece{}
	end := func(group int) {
		p.meter.Alloc(128)
		current.group, s.lastGroup = group, max(s.lastGroup, group)
		s.pieces = append(s.pieces, current)
		current = piece{all: current.all}
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '&' {
			end(0)
			continue
		}
		if c != '\\' || i+1 == len(text) {
			current.text = append(current.text, c)
			continue
		}
		i++
		c = text[i]
		switch {
		case isDigit(int(c)):
			end(int(c - '0'))
		case strings.IndexByte("ULE", c) >= 0 && !p.posix:
			end(-1)
			current.all = c
			if c == 'E' {
				current.all = 0
			}
		case (c == 'u' || c == 'l') && !p.posix:
			end(-1)
			current.first = chars.Upper(c)
		default:
			if value, size := p.escapedByte(text[i:]); size > 0 {
				c, i = value, i+size-1
			}
			current.text = append(current.text, c)
		}
	}
	if len(current.text) > 0 {
		end(-1)
	}
}

func (p *parser) substitutionFlags(cmd *command) (flags regex.Flags) {
	for s := cmd.subst; ; {
		switch c := p.nextVisible(); {
		case (c == 'i' || c == 'I' || c == 'm' || c == 'M') && !p.posix:
			flags |= patternFlag(c)
		case c == 'e' && !p.posix:
			s.evaluate = true
		case c == 'p':
			if s.printLast || s.printFirst && !s.evaluate {
				p.fail("multiple `p' options to `s' command")
			}
			s.printFirst, s.printLast = s.printFirst || !s.evaluate, s.evaluate
		case c == 'g':
			if s.global {
				p.fail("multiple `g' options to `s' command")
			}
			s.global = true
		case isDigit(c):
			if s.nth != 0 {
				p.fail("multiple number options to `s' command")
			}
			s.nth = p.number(c)
			if s.nth == 0 {
				p.fail("number option to `s' command may not be zero")
			}
		case c == 'w':
			cmd.text = p.fileName()
			cmd.output = p.openOutput(cmd.text)
			return flags
		case c == '}', c == '#':
			p.unread(c)
			return flags
		case c == endOfScript, c == '\n', c == ';', c == '\r' && p.next() == '\n':
			return flags
		default:
			p.fail("unknown option to `s'")
		}
	}
}

// use returns a pattern's expression, which for the empty one is the last used.
func (e *editor) use(p *pattern) *regex.Regexp {
	if p.re != nil {
		e.lastPattern = p
	} else if e.lastPattern == nil {
		e.scriptError(e.scriptEnd, 0, "no previous regular expression")
	}
	return e.lastPattern.re
}

func (e *editor) substitute(cmd *command) {
	s := cmd.subst
	re := e.use(s.pattern)
	if s.lastGroup > re.NumGroups() && e.lastPattern.isAddress && !e.strict {
		e.scriptError(e.scriptEnd, 0, fmt.Sprintf(badReference, s.lastGroup))
	}
	if !e.replaceMatches(s, re) {
		return
	}
	e.replaced = true
	if s.printFirst {
		e.print(e.out)
	}
	if s.evaluate {
		e.evaluate()
	}
	if s.printLast {
		e.print(e.out)
	}
	if cmd.output != nil {
		e.print(cmd.output)
	}
}

// find leaves the next match, and if wanted its groups, in e.groups.
func (e *editor) find(re *regex.Regexp, from int, withGroups bool) bool {
	if withGroups {
		groups := re.FindSubmatch(e.meter, e.pattern.text, from, e.groups)
		if groups != nil {
			e.groups = groups
		}
		return groups != nil
	}
	start, end, ok := re.Find(e.meter, e.pattern.text, from)
	e.groups = append(e.groups[:0], start, end)
	return ok
}

func (e *editor) replaceMatches(s *substitution, re *regex.Regexp) (changed bool) {
	text, out := e.pattern.text, e.spare[:0]
	copied, lastEnd, count := 0, -1, int64(0)
	plain, isPlain := s.plainText()
	if isPlain && s.global && s.nth <= 1 && !e.debug && re.SwapsChars(text, plain) {
		return e.swapChars(re, plain)
	}
	for pos := 0; pos <= len(text) && e.find(re, pos, s.lastGroup > 0 || e.debug); {
		if e.debug && pos == 0 {
			e.traceGroups()
		}
		start, end := e.groups[0], e.groups[1]
		pos = end
		if start == end {
			pos += e.stepAfterEmpty(re, text[pos:])
		}
		if end == lastEnd { // an empty match right after another does not count
			continue
		}
		lastEnd = end
		count++
		if count < s.nth {
			continue
		}
		out = e.add(out, text[copied:start])
		if isPlain {
			out = e.add(out, plain)
		} else {
			out = e.expand(out, s.pieces)
		}
		copied, changed = end, true
		if !s.global {
			break
		}
	}
	if changed {
		e.replacePattern(e.add(out, text[copied:]))
	}
	return changed
}

func (e *editor) swapChars(re *regex.Regexp, with []byte) (changed bool) {
	e.spare = e.room(e.spare[:0], len(e.pattern.text))
	out, matches := re.SwapChars(e.spare, e.pattern.text, with)
	if matches > 0 {
		e.replacePattern(out)
	}
	return matches > 0
}

// stepAfterEmpty returns how far on the next search starts. As in GNU sed, the
// simplest patterns split characters.
func (e *editor) stepAfterEmpty(re *regex.Regexp, rest []byte) int {
	if len(rest) == 0 || re.Bytewise() {
		return 1
	}
	return e.charSize(rest)
}

// expand appends the replacement for the match in e.groups.
func (e *editor) expand(out []byte, pieces []piece) []byte {
	var carried byte // a \u or \l that met an empty group
	for i := range pieces {
		p := &pieces[i]
		var group []byte
		if at := 2 * p.group; at >= 0 && at < len(e.groups) && e.groups[at] >= 0 {
			group = e.pattern.text[e.groups[at]:e.groups[at+1]]
		}
		if p.all|p.first|carried == 0 {
			out = append(append(e.room(out, len(p.text)+len(group)), p.text...), group...)
			continue
		}
		first := p.first
		if first == 0 {
			first = carried
		}
		carried = 0
		if len(p.text) > 0 {
			out, first = e.convert(out, p.text, first, p.all), 0
		}
		if len(group) == 0 && p.group >= 0 && p.first != 0 {
			carried = first
		}
		out = e.convert(out, group, first, p.all)
	}
	return out
}

// convert appends text with its first character in one case and the rest in another.
func (e *editor) convert(out, text []byte, first, rest byte) []byte {
	if first == 0 {
		first = rest
	}
	for to := first; len(text) > 0 && to != 0; to = rest {
		e.meter.Check()
		out = e.room(out, utf8.UTFMax)
		size := e.charSize(text)
		switch r, _ := utf8.DecodeRune(text); {
		case size == 1 && to == 'U':
			out = append(out, chars.Upper(text[0]))
		case size == 1:
			out = append(out, chars.Lower(text[0]))
		case to == 'U':
			out = utf8.AppendRune(out, unicode.ToUpper(r))
		default:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		text = text[size:]
	}
	return e.add(out, text)
}
