package regex

import "strings"

// perlClass reads what follows the [ at start.
func (p *parser) perlClass(start int) *set {
	p.descend()
	p.pos--
	if p.syntax == Perl && p.className() != "" {
		p.fail("POSIX named classes are supported only within a class")
	}
	p.pos++
	negate := p.take("^")
	s := p.classUnion(start, true)
	for operations := 0; !p.take("]"); operations++ {
		if operations > maxHeight/4 {
			p.tooBig()
		}
		operator := p.peek()
		p.pos += 2
		s = combine(s, p.classUnion(start, false), operator)
	}
	if negate {
		s.invert(p.lastByte)
	}
	p.depth--
	return s
}

// classUnion reads members up to the closing bracket or one of Rust's operators.
func (p *parser) classUnion(start int, first bool) *set {
	s := new(set)
	for ; ; first = false {
		p.skipClassBlanks()
		switch {
		case !p.more():
			p.pos = start + 1
			p.fault(start, faultClass)
		case p.mode&quoting != 0, first:
		case p.at("]"), p.syntax == Rust && (p.at("&&") || p.at("--") || p.at("~~")):
			if len(s.ranges)/2+len(s.tests) > maxMembers {
				p.tooBig()
			}
			if p.mode&IgnoreCase != 0 {
				s.foldCase()
			}
			return s
		}
		p.classItem(s)
	}
}

func (p *parser) skipClassBlanks() {
	if p.syntax == Rust {
		p.skipBlanks()
	}
	for p.syntax == Perl {
		if p.take(`\E`) {
			p.mode &^= quoting
		} else if p.mode&quoting == 0 && p.take(`\Q`) {
			p.mode |= quoting
		} else {
			return
		}
	}
}

func (p *parser) classItem(s *set) {
	start := p.pos
	lo, named := p.classElement()
	ranged := p.mode&quoting == 0 && p.at("-") && !p.at("-]") && p.pos+1 < len(p.src) && (p.syntax != Rust || !p.at("--"))
	switch {
	case named != nil && ranged && p.syntax != Onig && p.src[start] == '\\':
		p.fault(start, faultRangeEnd)
	case named != nil:
		s.addSet(named)
		return
	}
	hi := lo
	if ranged {
		p.pos++
		end := p.pos
		hi, named = p.classElement()
		if named != nil {
			p.fault(end, faultRangeEnd)
		}
		if hi < lo {
			p.fault(start, faultRangeOrder)
		}
	}
	p.noteCase(lo)
	p.noteCase(hi)
	s.addRange(lo, hi, p.lastByte)
}

// className returns the name of a [:name:] that starts here, or "".
func (p *parser) className() string {
	if !p.at("[:") {
		return ""
	}
	name, _, closed := strings.Cut(p.src[p.pos+2:min(len(p.src), p.pos+22)], ":]")
	if !closed || strings.ContainsAny(name, `[]\`) {
		return ""
	}
	return name
}

func (p *parser) classElement() (rune, *set) {
	start := p.pos
	if p.mode&quoting != 0 {
		return p.next(), nil
	}
	if name := p.className(); name != "" {
		if c, ok := unicodeClass(strings.TrimPrefix(name, "^")); ok {
			p.pos += len(name) + 4
			s := c.set(p.syntax == Rust || p.mode&Unicode == 0)
			if name[0] == '^' {
				s.invert(p.lastByte)
			}
			return 0, s
		}
		if p.syntax != Rust {
			p.fault(start, faultClassName)
		}
	}
	switch r := p.next(); {
	case r == '[' && p.syntax == Rust:
		p.add(&node{}) // a nested class counts against the cap
		return 0, p.perlClass(start)
	case r != '\\':
		return r, nil
	case !p.more():
		p.fault(start, faultBackslash)
	}
	if s := p.escapedSet(start); s != nil {
		return 0, s
	}
	if p.syntax != Rust && p.take("b") {
		return '\b', nil
	}
	if p.syntax != Onig && strings.IndexByte("bBAz", p.peek()) >= 0 {
		p.pos++
		p.fault(start, faultClassEscape)
	}
	return p.escapedChar(start), nil
}

// combine applies Rust's &&, -- or ~~, named by its first byte.
func combine(a, b *set, operator byte) *set {
	s := &set{low: a.low.and(b.low.not())}
	test := func(r rune) bool { return a.hasWide(r) && !b.hasWide(r) }
	switch operator {
	case '&':
		s.low = a.low.and(b.low)
		test = func(r rune) bool { return a.hasWide(r) && b.hasWide(r) }
	case '~':
		s.low.union(b.low.and(a.low.not()))
		test = func(r rune) bool { return a.hasWide(r) != b.hasWide(r) }
	}
	s.tests = []func(rune) bool{test}
	return s
}
