package yamldoc

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func needsEscape(r rune) bool {
	return r < ' ' || r >= 0x7F && r <= 0x9F || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r >= 0xFFFE
}

// isPlain reports whether s can stand without quotes, whatever kind it would then be.
func isPlain(s string, inFlow bool) bool {
	switch {
	case s == "",
		strings.IndexByte(" ,[]{}#&*!|>'\"%@`", s[0]) >= 0,
		strings.IndexByte("-?:", s[0]) >= 0 && (len(s) == 1 || s[1] == ' '),
		strings.HasPrefix(s, "---"), strings.HasPrefix(s, "..."),
		strings.HasSuffix(s, " "), strings.HasSuffix(s, ":"),
		inFlow && strings.ContainsAny(s, ",[]{}?:"):
		return false
	}
	return !strings.Contains(s, ": ") && !strings.Contains(s, " #") && !strings.ContainsFunc(s, needsEscape)
}

// fitsBlock reports whether s reads back from the lines after a bar.
func fitsBlock(s string) bool {
	return strings.Trim(s, "\n") != "" && s[0] != '\t' && !strings.HasSuffix(s, " ") && !strings.Contains(s, " \n") &&
		!strings.ContainsFunc(s, func(r rune) bool { return needsEscape(r) && r != '\n' && r != '\t' })
}

// styleOf returns the style that a scalar is written in: its own, if that can hold its text.
func (w *writer) styleOf(n *Node, inFlow bool) Style {
	s, style := n.Value, n.Style
	if style == Flow {
		style = Plain
	}
	switch {
	case style == Literal || style == Folded || style == Plain && strings.Contains(s, "\n"):
		// Amid old text, blank lines at the end would take in those that follow.
		if inFlow || !fitsBlock(s) || !w.anew && strings.HasSuffix(s, "\n\n") {
			return DoubleQuoted
		}
		return max(style, Literal)
	case style == DoubleQuoted, strings.ContainsFunc(s, needsEscape):
		return DoubleQuoted
	case style == Plain && n.Kind == String && !strings.HasPrefix(n.Notes().Tag, "!!") && KindOf(s) != String:
		return DoubleQuoted
	case style == Plain && (isPlain(s, inFlow) || n.Kind == Null && s == ""):
		return Plain
	}
	return SingleQuoted
}

// scalar writes a scalar on one line.
func (w *writer) scalar(n *Node, inFlow bool) {
	switch style := w.styleOf(n, inFlow); {
	case style == Plain && n.Value == "" && inFlow:
		w.text("null")
	case style == Plain:
		w.text(n.Value)
	case style == SingleQuoted:
		w.m.Room(2 * len(n.Value))
		w.text("'", strings.ReplaceAll(n.Value, "'", "''"), "'")
	default:
		w.doubleQuoted(n.Value)
	}
}

func (w *writer) doubleQuoted(s string) {
	w.text(`"`)
	for {
		w.m.Check()
		i := strings.IndexFunc(s, func(r rune) bool { return needsEscape(r) || r == '"' || r == '\\' })
		if i < 0 {
			break
		}
		w.text(s[:i])
		r, size := utf8.DecodeRuneInString(s[i:])
		switch k := strings.IndexRune(escapedBytes, r); {
		case k >= 0:
			w.text(`\`, escapeLetters[k:k+1])
		case r <= 0xFF:
			w.text(fmt.Sprintf(`\x%02X`, r))
		case r <= 0xFFFF:
			w.text(fmt.Sprintf(`\u%04X`, r))
		default:
			w.text(fmt.Sprintf(`\U%08X`, r))
		}
		s = s[i+size:]
	}
	w.text(s, `"`)
}

// blockText writes a scalar after | or >.
func (w *writer) blockText(n *Node, s slot) {
	text, endsLine := strings.CutSuffix(n.Value, "\n")
	column, folded, keeps := w.inner(s, n), n.Style == Folded, strings.HasSuffix(text, "\n")
	header := "|"
	if folded {
		header = ">"
	}
	if isSpace(text[0]) {
		header += strconv.Itoa(min(column-s.column, 9))
		column = min(column, s.column+9)
	}
	if !endsLine {
		header += "-"
	} else if keeps {
		header += "+"
	}
	w.text(header, s.comment, "\n")
	joinable := false // a reader would join the last line with text to the next
	for line := range strings.SplitSeq(text, "\n") {
		w.m.Check()
		if line != "" {
			joins := folded && !isSpace(line[0])
			if joinable && joins {
				w.text("\n")
			}
			w.pad(column)
			joinable = joins
		}
		w.text(line, "\n")
	}
	if joinable && endsLine && !keeps && w.anew {
		w.text("\n") // the real yq leaves a blank line here
	}
}
