package expr

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

// This file has the functions that reach outside the document: other formats, files and the environment.

func must[T any](value T, err error) T {
	if err != nil {
		panic(Error(err.Error()))
	}
	return value
}

func (s scope) encode(format string, n *node, indent int) string {
	return must(s.Encode(format, n, indent))
}

func (s scope) decode(format, text string) *node {
	n := must(s.Decode(format, text))
	n.Doc = nil
	return n
}

func (l library) addFormats() {
	for _, format := range []string{"yaml", "json", "xml", "props", "csv", "tsv"} {
		encoded := func(s scope, n *node, indent int) *node {
			text := s.encode(format, n, indent)
			if format == "json" && indent == 0 || format == "csv" || format == "tsv" {
				text = strings.TrimRight(text, "\n")
			}
			return s.str(text)
		}
		compact := map[string]int{"yaml": 2}[format]
		l.derived("@"+format, 0, func(s scope, n *node, _ []operator) *node { return encoded(s, n, compact) })
		l.derived("to_"+format, 0, func(s scope, n *node, _ []operator) *node { return encoded(s, n, 2) })
		l.derived("to_"+format, 1, func(s scope, n *node, args []operator) *node { return encoded(s, n, s.whole(args[0], n)) })
		l.derived("from_"+format+" @"+format+"d", 0, func(s scope, n *node, _ []operator) *node { return s.decode(decodedAs(format), n.Value) })
	}
	for name, convert := range textCodes {
		l.derived(name, 0, func(s scope, n *node, _ []operator) *node {
			s.m.Room(4 * len(n.Value))
			if !strings.HasSuffix(name, "d") {
				s.textOf(n, name)
			}
			return s.str(must(convert(n.Value)))
		})
	}
	for names, read := range map[string]func(s scope, text string) *node{
		"load":              func(s scope, text string) *node { return s.decode("yaml", text) },
		"load_xml xml_load": func(s scope, text string) *node { return s.decode("xml", text) },
		"load_props":        func(s scope, text string) *node { return s.decode("props", text) },
		"load_str str_load": scope.str,
		"load_base64":       func(s scope, text string) *node { return s.str(must(decodeBase64(text))) },
	} {
		l.simple(names, 1, func(s scope, n *node, args []operator) *node {
			return read(s, must(s.ReadFile(s.text(args[0], n))))
		})
	}
}

// decodedAs reads JSON as the YAML that it is, so that it keeps its brackets and quotes.
func decodedAs(format string) string {
	if format == "json" {
		return "yaml"
	}
	return format
}

var textCodes = map[string]func(text string) (string, error){
	"@base64":  func(text string) (string, error) { return base64.StdEncoding.EncodeToString([]byte(text)), nil },
	"@base64d": decodeBase64,
	"@uri":     func(text string) (string, error) { return url.QueryEscape(text), nil },
	"@urid":    url.QueryUnescape,
	"@sh":      func(text string) (string, error) { return quoteForShell(text), nil },
}

func decodeBase64(text string) (string, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(text), "="))
	return string(data), err
}

// quoteForShell opens a quote at the first character that needs one, as the real yq does.
func quoteForShell(text string) string {
	parts := strings.Split(text, "'")
	for i, part := range parts {
		if rest := strings.TrimLeft(part, wordBytes+"@%+=:,./-"); rest != "" {
			parts[i] = part[:len(part)-len(rest)] + "'" + rest + "'"
		}
	}
	return strings.Join(parts, `\'`)
}

// environment returns env(NAME), strenv(NAME) or envsubst(OPTIONS), or nil if the name is missing.
func environment(function, argument string) operator {
	if function == "envsubst" {
		return one(func(s scope, n *node) *node {
			return s.restyled(n, s.substitute(s.textOf(n.Resolved(), function), argument))
		})
	}
	if argument == "" {
		return nil
	}
	return func(s scope, _ []*node) []*node {
		value, _ := s.LookupEnv(argument)
		if function == "strenv" {
			return []*node{s.scalar(yamldoc.String, value)}
		}
		if value == "" {
			fail("value for env variable '%s' not provided in env()", argument)
		}
		return []*node{s.decode("yaml", value)}
	}
}

// substitute expands $NAME, ${NAME} and ${NAME:-default} with its relatives. The
// options nu and ne refuse a variable that is unset or empty.
func (s scope) substitute(text, options string) string {
	var out []byte
	for {
		before, after, found := strings.Cut(text, "$")
		out = s.write(out, before)
		if !found {
			return string(out)
		}
		inside, rest := cutName(after)
		if inside == "" {
			out, rest = s.write(out, "$"), strings.TrimPrefix(after, "$")
		} else {
			out = s.write(out, s.variableText(inside, options))
		}
		text = rest
	}
}

func (s scope) variableText(inside, options string) string {
	name, rest := cutName(inside)
	value, set := s.LookupEnv(name)
	rest, emptyIsUnset := strings.CutPrefix(rest, ":")
	counts := set && (value != "" || !emptyIsUnset)
	switch {
	case rest == "" && !set && strings.Contains(options, "nu"):
		fail("variable ${%s} not set", name)
	case rest == "" && set && value == "" && strings.Contains(options, "ne"):
		fail("variable ${%s} set but empty", name)
	case rest == "":
	case !strings.Contains("-=+", rest[:1]):
		fail("envsubst does not support ${%.60s}", inside)
	case counts == (rest[0] == '+'):
		return s.substitute(rest[1:], options)
	}
	return value
}
