package perl

import (
	"slices"
	"strings"
)

// characters expands one of tr's lists.
func (p *parser) characters(s string) (list []rune) {
	next := func() rune {
		c, size := p.first(s)
		if len(s) > 1 && c == '\\' {
			var text string
			text, size = p.escape(s)
			c, _ = p.first(text)
		}
		s = s[size:]
		return c
	}
	for s != "" {
		p.charge(valueCost)
		list = append(list, next())
		if len(s) > 1 && s[0] == '-' {
			s = s[1:]
			first, last := list[len(list)-1], next()
			if last < first {
				p.reject("Invalid range in transliteration operator")
			}
			p.charge(valueCost * int(last-first))
			for c := first; c < last; c++ {
				list = append(list, c+1)
			}
		}
	}
	return list
}

// positions returns a function that finds a character in a list, or in the list of all the others.
func positions(list []rune, complement bool) func(c rune) (int, bool) {
	if complement {
		sorted := slices.Compact(slices.Sorted(slices.Values(list)))
		return func(c rune) (int, bool) {
			below, listed := slices.BinarySearch(sorted, c)
			return int(c) - below, !listed
		}
	}
	index := map[rune]int{}
	for i, c := range slices.Backward(list) {
		index[c] = i
	}
	return func(c rune) (int, bool) {
		i, listed := index[c]
		return i, listed
	}
}

func (p *parser) transliteration(fromText, toText, flags string) expr {
	find, to := positions(p.characters(fromText), strings.Contains(flags, "c")), p.characters(toText)
	deleting, squeezing := strings.Contains(flags, "d"), strings.Contains(flags, "s")
	return p.editor(strings.Contains(flags, "r"), func(subject string) (string, value) {
		p.charge(4 * len(subject))
		out, count, run := make([]byte, 0, len(subject)), 0, rune(-1)
		for subject != "" {
			p.Meter.Check()
			c, size := p.first(subject)
			i, listed := find(c)
			if !listed {
				out, subject, run = append(out, subject[:size]...), subject[size:], -1
				continue
			}
			count, subject = count+1, subject[size:]
			if len(to) > 0 {
				c = to[min(i, len(to)-1)]
			}
			if (!deleting || i < len(to)) && (!squeezing || c != run) {
				out, run = p.appendCharacter(out, c), c
			}
		}
		return string(out), num(count)
	})
}
