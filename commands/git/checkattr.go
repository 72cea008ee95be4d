package git

import (
	"cmp"
	"slices"
	"strings"
)

const checkAttrOptions = `-a, --all  show every attribute that is set`

func (g *git) checkAttr() int {
	attributes, names := g.Operands, g.paths
	if g.has("all") {
		attributes, names = nil, g.args()
	} else if !g.dashes {
		attributes, names = g.needArgs(2, anyNumber)[:1], g.Operands[1:]
	}
	for _, typed := range names {
		name, wanted := g.inRepo(typed), attributes
		if g.has("all") {
			wanted = g.attributesOf(name)
		}
		for _, attribute := range wanted {
			g.Out.Printf("%s: %s: %s\n", g.quote(typed), attribute, cmp.Or(g.attribute(name, attribute), "unspecified"))
		}
	}
	return 0
}

// attributesOf returns the attributes that are specified for a path.
func (g *git) attributesOf(name string) (specified []string) {
	known := []string{"binary", "diff", "merge", "text"}
	for _, r := range g.rulesIn(parentOf(name), ".gitattributes") {
		for _, word := range r.attributes {
			key, _, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
			known = append(known, key)
		}
	}
	for _, key := range known {
		if !slices.Contains(specified, key) && g.attribute(name, key) != "" {
			specified = append(specified, key)
		}
	}
	return specified
}
