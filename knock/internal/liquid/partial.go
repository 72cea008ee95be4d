package liquid

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/render"
)

// call is the arguments of {% render 'key' [with|for VALUE [as NAME]] [, NAME: VALUE]... %}.
type call struct {
	key    string
	loops  bool // once for each item of the first value
	names  []string
	values []expressions.Expression
}

func parseCall(tokens []token) (c call, _ error) {
	if len(tokens) == 0 || !tokens[0].isString() {
		return c, errors.New("a partial's key must be between quotes")
	}
	c.key, tokens = tokens[0].unquoted(), tokens[1:]
	for len(tokens) > 0 {
		first, name := tokens[0].text, c.key
		switch {
		case first == ",":
			tokens = tokens[1:]
			continue
		case len(tokens) > 1 && tokens[0].isName() && tokens[1].text == ":":
			name, tokens = first, tokens[2:]
		case c.names == nil && (first == "with" || first == "for"):
			c.loops, tokens = first == "for", tokens[1:]
		default:
			return c, errors.New("an argument must be NAME: VALUE")
		}
		end := slices.IndexFunc(tokens, func(t token) bool { return t.text == "," || t.text == "as" })
		if end < 0 {
			end = len(tokens)
		}
		value, err := expressions.Parse(spell(tokens[:end]))
		if err != nil {
			return c, err
		}
		tokens = tokens[end:]
		if len(tokens) > 1 && tokens[0].text == "as" {
			name, tokens = tokens[1].text, tokens[2:]
		}
		c.names, c.values = append(c.names, name), append(c.values, value)
	}
	return c, nil
}

func compileRender(p piece) (tagFunc, error) {
	c, err := parseCall(p.tokens)
	return c.run, err
}

func (c call) run(w io.Writer, ctx render.Context) (err error) {
	arguments := map[string]any{}
	for i, name := range c.names {
		if arguments[name], err = ctx.Evaluate(c.values[i]); err != nil {
			return err
		}
	}
	s := scopeOf(ctx)
	if !c.loops {
		return s.partial(w, c.key, arguments)
	}
	items, _ := arguments[c.names[0]].([]any)
	for i, item := range items {
		arguments[c.names[0]] = item
		arguments["forloop"] = map[string]any{"index": i + 1, "index0": i, "first": i == 0, "last": i == len(items)-1, "length": len(items)}
		if err := s.partial(w, c.key, arguments); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) partial(w io.Writer, key string, arguments map[string]any) error {
	source, found := s.host.Partial(key)
	if !found {
		return fmt.Errorf("there is no partial %q", key)
	}
	if err := s.nested(w, source, arguments); err != nil {
		return fmt.Errorf("partial %q: %w", key, err)
	}
	return nil
}
