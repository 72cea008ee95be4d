package yamldoc

func isFlowIndicator(c byte) bool { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}' }

// flow parses [...] or {...}.
func (p *parser) flow() node {
	p.descend()
	c, closer := collection{parser: p, node: node{form: flowSequence, start: p.pos}}, byte(']')
	if p.at(0) == '{' {
		c.form, closer = flowMapping, '}'
	}
	p.pos++
	for p.skip(); p.at(0) != closer; p.skip() {
		if p.at(0) == ',' {
			p.fail("did not find expected node content")
		}
		if p.pos < len(p.s) {
			c.flowEntry()
		}
		if p.skip(); p.at(0) == ',' {
			p.pos++
		} else if p.at(0) != closer {
			p.fail("did not find expected ',' or '%c'", closer)
		}
	}
	p.pos++
	p.depth--
	c.end = p.pos
	return c.close()
}

func (c *collection) flowEntry() {
	start, explicit := c.pos, c.atIndicator('?')
	if explicit {
		c.pos++
	}
	first := c.flowNode()
	indicator, value := first.end, node{start: first.end, end: first.end}
	c.skip()
	// After a key that could be JSON's, the colon needs no space.
	hasValue := c.at(0) == ':' && (first.form != plain || c.atPlainEnd(true))
	if hasValue {
		c.pos++
		indicator = c.pos
		value = c.flowNode()
	}
	switch {
	case c.form == flowMapping:
		c.add(start, indicator, &first, value)
	case hasValue || explicit:
		pair := collection{parser: c.parser, node: node{form: flowPair, start: start}}
		pair.add(start, indicator, &first, value)
		c.add(start, start, nil, pair.close())
	default:
		c.add(start, start, nil, first)
	}
}

func (p *parser) flowNode() node {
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
