package yq

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

var (
	xmlEscapes    = []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;", "\r", "&#xD;", "\t", "&#x9;"}
	xmlText       = strings.NewReplacer(xmlEscapes...)
	xmlAttributes = strings.NewReplacer(append(slices.Clip(xmlEscapes), "\n", "&#xA;")...)
)

func escapeXML(m *budget.Meter, text string, inAttribute bool) string {
	m.Room(5 * len(text))
	if inAttribute {
		return xmlAttributes.Replace(text)
	}
	return xmlText.Replace(text)
}

type xmlWriter struct {
	*codec
	xmlKeys
}

func (c *codec) writeXML(n *yamldoc.Node) error {
	if n.Kind != yamldoc.Mapping {
		return cannotWrite(n.Tag(), formatXML, "the top level must be a map")
	}
	w := xmlWriter{c, c.xmlKeys()}
	w.comment(withoutMarkers(n.Notes().Preamble), 0)
	err := w.children(c.entries(n), 0)
	if c.compact {
		c.text("\n")
	}
	return err
}

func (w xmlWriter) line(depth int, parts ...string) {
	if !w.compact {
		w.text(strings.Repeat(" ", depth*w.indent))
	}
	w.text(parts...)
	w.endLine()
}

func (w xmlWriter) endLine() {
	if !w.compact {
		w.text("\n")
	}
}

func xmlComment(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	return "<!-- " + strings.NewReplacer("\n# ", "\n", "\n#", "\n", "--", "- -").Replace("\n" + text)[1:] + " -->"
}

func (w xmlWriter) comment(text string, depth int) {
	if comment := xmlComment(text); comment != "" {
		w.line(depth, comment)
	}
}

func checkXMLName(name string) error {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && r != ':' && (i == 0 || !unicode.IsDigit(r) && r != '-' && r != '.') {
			return cannotWrite(name, formatXML, "it is not a name for an element or an attribute")
		}
	}
	if name == "" {
		return cannotWrite(name, formatXML, "a name is empty")
	}
	return nil
}

// children writes the entries of an element that are neither its attributes nor its text.
func (w xmlWriter) children(entries []*yamldoc.Node, depth int) error {
	w.m.Nest(depth, maxDepth)
	for pair := range slices.Chunk(entries, 2) {
		key, value := pair[0], pair[1].Resolved()
		w.comment(key.Notes().Head, depth)
		items := []*yamldoc.Node{value}
		if value.Kind == yamldoc.Sequence {
			items = value.Content
		}
		for _, item := range items {
			w.comment(item.Notes().Head, depth)
			if err := w.child(key.Value, item.Resolved(), depth); err != nil {
				return err
			}
		}
		w.comment(key.Notes().Foot, depth)
	}
	return nil
}

func (w xmlWriter) child(name string, n *yamldoc.Node, depth int) error {
	target, isInstruction := strings.CutPrefix(name, instructionPrefix)
	switch {
	case n.Kind == yamldoc.Sequence:
		return cannotWrite(name, formatXML, "it has an array directly inside another")
	case isInstruction && (checkXMLName(target) != nil || strings.Contains(n.Value, "?>")):
		return cannotWrite(name, formatXML, "it is not a processing instruction")
	case isInstruction:
		w.line(depth, "<?", target, " ", n.Value, "?>")
	case name == directiveKey:
		w.line(depth, "<!", n.Value, ">")
	default:
		return w.element(name, n, depth)
	}
	return nil
}

func (w xmlWriter) element(name string, n *yamldoc.Node, depth int) error {
	if !w.compact {
		w.text(strings.Repeat(" ", depth*w.indent))
	}
	w.text("<", name)
	text, err := n.Value, checkXMLName(name)
	if w.jq && n.Kind == yamldoc.Null {
		text = ""
	}
	var inner []*yamldoc.Node
	for pair := range slices.Chunk(w.entries(n), 2) {
		key, value := pair[0].Value, pair[1].Resolved()
		attribute, isAttribute := strings.CutPrefix(key, w.attribute)
		switch {
		case key == w.content && value.IsScalar():
			text = value.Value
		case isAttribute && value.IsScalar() && key != directiveKey && !strings.HasPrefix(key, instructionPrefix):
			w.text(" ", attribute, `="`, escapeXML(w.m, value.Value, true), `"`)
			err = cmp.Or(err, checkXMLName(attribute))
		default:
			inner = append(inner, pair...)
		}
	}
	w.text(">", escapeXML(w.m, text, false))
	if inner != nil && err == nil {
		w.endLine()
		err = w.children(inner, depth+1)
		w.line(depth, "</", name, ">")
		return err
	}
	w.text(xmlComment(n.Notes().Line), "</", name, ">")
	w.endLine()
	return err
}
