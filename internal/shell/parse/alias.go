package parse

import (
	"maps"
	"slices"
	"strings"
)

// activeAlias is an alias whose text is being read, and so cannot expand again.
type activeAlias struct {
	name  string
	end   int
	blank bool // its text ends in a blank
}

// expandAlias splices an alias's text in place of the word just read, if it names one.
func (l *lexer) expandAlias(name string, start int, first bool) bool {
	eligible := first || l.aliasing
	l.aliasing = false
	l.aliases = slices.DeleteFunc(l.aliases, func(a activeAlias) bool {
		done := a.end <= start
		eligible = eligible || done && a.blank
		return done
	})
	text, ok := l.Options.Aliases[name]
	if !ok || !eligible || slices.ContainsFunc(l.aliases, func(a activeAlias) bool { return a.name == name }) {
		return false
	}
	growth := len(text) - (l.pos - start)
	l.m.Alloc(len(l.src) + len(text))                    // The tokens read so far may keep each older copy of the source alive.
	l.line = l.lineAt(start) - strings.Count(text, "\n") // The lines of an alias do not count as the script's.
	l.src = l.src[:start] + text + l.src[l.pos:]
	l.pos, l.end = start, l.end+growth
	for i := range l.aliases {
		l.aliases[i].end += growth
	}
	maps.DeleteFunc(l.substitutions, func(pos int, _ substitution) bool { return pos >= start })
	l.aliases = append(l.aliases, activeAlias{name, start + len(text), strings.HasSuffix(text, " ") || strings.HasSuffix(text, "\t")})
	l.aliasing = true
	return true
}
