package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// param is one field of a tool's input.
type param struct {
	name, kind, help string
	optional         bool
}

// The kinds of param, as JSON Schema names them. An integer is at least 1.
const (
	kindString  = "string"
	kindInteger = "integer"
	kindBoolean = "boolean"
)

// schema keeps the order of the parameters, since a model writes them in it.
func schema(params []param) json.RawMessage {
	var properties, required []string
	for _, p := range params {
		var minimum string
		if p.kind == kindInteger {
			minimum = `"minimum":1,`
		}
		properties = append(properties, fmt.Sprintf(`%q:{"type":%q,%s"description":%q}`, p.name, p.kind, minimum, p.help))
		if !p.optional {
			required = append(required, `"`+p.name+`"`)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}

// input is a call's fields, checked against the parameters. One that is absent reads as zero.
type input map[string]any

func (in input) text(name string) string {
	s, _ := in[name].(string)
	return s
}

func (in input) number(name string) int {
	n, _ := in[name].(float64)
	return int(min(n, math.MaxInt32))
}

func (in input) flag(name string) bool { return in[name] == true }

func decode(raw json.RawMessage, params []param) (input, error) {
	var in input
	if len(raw) > 0 && json.Unmarshal(raw, &in) != nil {
		return nil, errors.New("the input must be a JSON object")
	}
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(in)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown field %.60q; the fields are %s", name, strings.Join(names, ", "))
		}
	}
	for _, p := range params {
		if err := p.check(in[p.name]); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (p param) check(value any) error {
	var kind string
	switch v := value.(type) {
	case nil:
		if p.optional {
			return nil
		}
		return fmt.Errorf("%s is required", p.name)
	case string:
		kind = kindString
	case bool:
		kind = kindBoolean
	case float64:
		if v >= 1 && v == math.Trunc(v) {
			kind = kindInteger
		}
	}
	switch p.kind {
	case kind:
		return nil
	case kindInteger:
		return fmt.Errorf("%s must be a whole number, 1 or more", p.name)
	}
	return fmt.Errorf("%s must be a %s", p.name, p.kind)
}
