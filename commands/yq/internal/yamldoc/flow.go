package yamldoc

func isFlowIndicator(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

// flow parses [...] or {...}.
func (p *parser) flow() span {
	p.descend()
	c, closer := collection{p, p.newSpan(flowSequence, Sequence, p.pos)}, byte(']')
	if p.at(0) == '{' {
		c.form, c.value.Kind, closer = flowMapping, Mapping, '}'
	}
	// The comments inside the brackets are theirs alone.
	outside := p.pending
	p.pos, p.last, p.pending = p.pos+1, nil, nil
	for p.skip(); p.at(0) != closer; p.skip() {
		if p.at(0) == ',' {
			p.fail("did not find expected node content")
		}
		if p.pos < len(p.s) {
			head, at := p.takeComments(len(p.pending)), len(c.value.Content)
			c.flowEntry()
			p.setHead(c.value.Content[at], head)
		}
		p.skip()
		if p.at(0) == ',' {
			p.pos++
		} else if p.at(0) != closer {
			p.fail("did not find expected ',' or '%c'", closer)
		}
	}
	p.pos++
	p.depth--
	c.end, p.pending = p.pos, append(outside, p.pending...)
	return c.span
}

func (c *collection) flowEntry() {
	start, explicit := c.pos, c.atIndicator('?')
	if explicit {
		c.pos++
	}
	first := c.flowNode()
	indicator, value := first.end, span{}
	c.skip()
	// After a key that could be JSON's, the colon needs no space.
	hasValue := c.at(0) == ':' && (first.form != plain || c.atPlainEnd(true))
	if hasValue {
		c.pos++
		indicator = c.pos
		value = c.flowNode()
	} else if explicit || c.form == flowMapping {
		value = c.newSpan(plain, Null, first.end)
	}
	switch {
	case c.form == flowMapping:
		c.add(start, indicator, &first, value)
	case hasValue || explicit:
		pair := collection{c.parser, c.newSpan(flowPair, Mapping, start)}
		pair.add(start, indicator, &first, value)
		c.add(start, start, nil, pair.span)
	default:
		c.add(start, start, nil, first)
	}
}

func (p *parser) flowNode() span {
	var own properties
	end := p.pos
	for p.skip(); p.at(0) == '&' || p.at(0) == '!'; p.skip() {
		own = p.properties(own, true)
		end = p.pos
	}
	n := p.content(-1, true)
	if n.start == n.end {
		n.start, n.end = end, end
	}
	return p.finish(n, own)
}
