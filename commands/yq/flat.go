package yq

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

// This file has the formats with a line for each scalar: Java's properties, and shell variables.

var (
	propertyValue = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`)
	propertyKey   = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, " ", `\ `, ":", `\:`, "=", `\=`)
)

// below calls visit for each entry of a collection, with its key, which is nil in a sequence, and its name.
func (c *codec) below(n *yamldoc.Node, depth int, visit func(key, value *yamldoc.Node, name string)) {
	c.m.Nest(depth, maxDepth)
	content := c.entries(n)
	for i, child := range content {
		c.m.Check()
		if n.Resolved().Kind == yamldoc.Sequence {
			visit(nil, child, strconv.Itoa(i))
		} else if i%2 == 1 {
			visit(content[i-1], child, content[i-1].Resolved().Value)
		}
	}
}

// writeProperties writes what is at a path. The first property starts at the given length of the buffer.
func (c *codec) writeProperties(key, n *yamldoc.Node, path string, start, depth int) {
	if value := n.Resolved(); value.IsScalar() {
		comments := []string{"", n.Notes().Head, n.Notes().Line}
		if key != nil {
			comments[0] = key.Notes().Head
		}
		comments = slices.DeleteFunc(comments, func(text string) bool { return text == "" })
		if len(comments) > 0 && len(c.buf) > start {
			c.text("\n")
		}
		for _, comment := range comments {
			c.text(comment, "\n")
		}
		c.m.Room(2 * (len(path) + len(value.Value)))
		text := propertyValue.Replace(value.Value)
		if !c.unwrap && strings.Contains(text, " ") {
			text = strconv.Quote(value.Value)
		}
		c.text(propertyKey.Replace(path), c.session.Value("properties-separator", " = "), text, "\n")
		return
	}
	c.below(n, depth, func(key, value *yamldoc.Node, name string) {
		if key == nil && depth > 0 && switched(c.session.Call, "properties-array-brackets", false) {
			name = "[" + name + "]"
		} else if depth > 0 {
			name = "." + name
		}
		c.m.Alloc(len(path) + len(name))
		c.writeProperties(key, value, path+name, start, depth+1)
		c.m.Free(len(path) + len(name))
	})
}

func isNameByte(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func (c *codec) writeShell(n *yamldoc.Node, variable string, depth int) {
	n = n.Resolved()
	if n.IsScalar() {
		text := n.Value
		if strings.ContainsFunc(text, func(r rune) bool { return !isNameByte(r) }) {
			c.m.Room(5 * len(text))
			text = "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
		}
		c.text(cmp.Or(variable, "value"), "=", text, "\n")
		return
	}
	c.below(n, depth, func(_, value *yamldoc.Node, name string) {
		name = strings.Map(func(r rune) rune {
			if isNameByte(r) {
				return r
			}
			return '_'
		}, name)
		if depth > 0 {
			name = variable + c.session.Value("shell-key-separator", "_") + name
		} else if name == "" || name[0] <= '9' {
			name = "_" + name
		}
		c.m.Alloc(len(name))
		c.writeShell(value, name, depth+1)
		c.m.Free(len(name))
	})
}

// readProperties reads every value as a string. A key is a path, in which a number is an index.
func (c *codec) readProperties(text string) (*yamldoc.Node, error) {
	root := yamldoc.New(c.m, yamldoc.Mapping, "")
	c.m.Alloc(3 * len(text))
	var comments, pieces []string
	for line := range strings.Lines(text) {
		c.m.Alloc(32)
		line = strings.TrimSuffix(strings.TrimLeft(line, " \t\f"), "\n")
		switch {
		case pieces == nil && line == "":
		case pieces == nil && (line[0] == '#' || line[0] == '!'):
			comments = append(comments, "# "+strings.TrimSpace(line[1:]))
		case (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1:
			pieces = append(pieces, line[:len(line)-1])
		default:
			key, value := splitProperty(strings.Join(append(pieces, line), ""))
			n, err := c.placeOf(root, key)
			if err != nil {
				return nil, err
			}
			n.Kind, n.Value, n.Content = yamldoc.String, value, nil
			if comments != nil && n.Parent.Kind == yamldoc.Mapping {
				n.Parent.Content[n.Index()-1].Annotate(c.m).Head = strings.Join(comments, "\n")
			}
			comments, pieces = nil, nil
		}
	}
	return root, nil
}

func splitProperty(line string) (key, value string) {
	end := 0
	for ; end < len(line) && !strings.Contains("=: \t", line[end:end+1]); end++ {
		if line[end] == '\\' {
			end++
		}
	}
	end = min(end, len(line))
	value = strings.TrimLeft(line[end:], " \t")
	if strings.HasPrefix(value, "=") || strings.HasPrefix(value, ":") {
		value = strings.TrimLeft(value[1:], " \t")
	}
	return unescapeProperty(line[:end]), unescapeProperty(value)
}

func unescapeProperty(text string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found || after == "" {
			return b.String()
		}
		if r, _, rest, err := strconv.UnquoteChar(`\`+after, 0); err == nil && strings.Contains("tnrfu", after[:1]) {
			b.WriteRune(r)
			text = rest
		} else {
			b.WriteByte(after[0])
			text = after[1:]
		}
	}
}

// placeOf returns the node at a property's key, making it if need be.
func (c *codec) placeOf(n *yamldoc.Node, key string) (*yamldoc.Node, error) {
	depth := 0
	for step := range strings.SplitSeq(key, ".") {
		depth++
		c.m.Nest(depth, maxDepth)
		index, err := strconv.ParseUint(step, 10, 31)
		if n.Kind == yamldoc.Null {
			n.Kind, n.Value = yamldoc.Mapping, ""
			if err == nil {
				n.Kind = yamldoc.Sequence
			}
		}
		switch {
		case n.Kind == yamldoc.Mapping:
			at := n.Find(c.m, step)
			if at < 0 {
				at = len(n.Content)
				n.Add(yamldoc.New(c.m, yamldoc.String, step), yamldoc.New(c.m, yamldoc.Null, "null"))
			}
			n = n.Content[at+1]
		case n.Kind == yamldoc.Sequence && err == nil:
			c.m.Room(budget.Mul(int(index)-len(n.Content), 96))
			for len(n.Content) <= int(index) {
				n.Add(yamldoc.New(c.m, yamldoc.Null, "null"))
			}
			n = n.Content[index]
		default:
			return nil, fmt.Errorf("the key %.60q lies inside another that has a value", key)
		}
	}
	return n, nil
}
