package liquid

import "slices"

// UseKind says what a name in a template stands for.
type UseKind int

// The kinds of use.
const (
	Variable UseKind = iota
	Filter
	Partial
	Translation
)

// Item stands in a variable's path for any item of a list.
const Item = "[]"

// Use is a name that a template takes from outside itself.
type Use struct {
	Kind   UseKind
	Offset int
	Name   string   // of a variable, its first part
	Path   []string // a variable's other parts, as far as they are written out
	Given  []string // the names of the arguments that a partial gets
}

var keywords = []string{"and", "or", "contains", "in", "reversed", "true", "false", "nil", "null", "empty", "blank", "with", "for", "as"}

// Uses lists the names that the template does not define itself. A loop's variable
// counts as an item of the list that it runs through.
func (t *Template) Uses() []Use {
	// A local name has the variable that it is an item of, if that is certain.
	locals := map[string]Use{"forloop": {}, "tablerowloop": {}}
	for _, p := range t.pieces {
		if !p.defines() {
			continue
		}
		name := p.defined()
		_, again := locals[name]
		locals[name] = Use{}
		if p.name == "for" && !again && p.tokens[2].isName() {
			locals[name] = variableAt(p.tokens[2:])
		}
	}
	var uses []Use
	for _, p := range t.pieces {
		for _, use := range p.uses() {
			list, isLocal := locals[use.Name]
			if _, listIsLocal := locals[list.Name]; use.Kind != Variable || !isLocal {
				uses = append(uses, use)
			} else if list.Name != "" && !listIsLocal {
				uses = append(uses, Use{Offset: use.Offset, Name: list.Name, Path: slices.Concat(list.Path, []string{Item}, use.Path)})
			}
		}
	}
	return uses
}

// Defines lists the names that the template gives a value to.
func (t *Template) Defines() (names []string) {
	for _, p := range t.pieces {
		if p.defines() {
			names = append(names, p.defined())
		}
	}
	return names
}

func (p piece) defined() string {
	if p.tokens[0].isString() {
		return p.tokens[0].unquoted()
	}
	return p.tokens[0].text
}

// defines reports whether the tag's first word is a name that it gives a value to.
func (p piece) defines() bool {
	return slices.Contains([]string{"assign", "capture", "for", "tablerow", "increment", "decrement"}, p.name)
}

func (p piece) uses() (uses []Use) {
	word := func(i int) string {
		if i < 0 || i >= len(p.tokens) {
			return ""
		}
		return p.tokens[i].text
	}
	for i, t := range p.tokens {
		switch {
		case i == 0 && p.defines():
		case i == 0 && p.name == "render":
			call, _ := parseCall(p.tokens) // the template has been compiled
			uses = append(uses, Use{Kind: Partial, Offset: t.offset, Name: call.key, Given: call.names})
		case t.isString() && word(i+1) == "|" && word(i+2) == "t" && word(i-1) != ":" && word(i-1) != ",":
			uses = append(uses, Use{Kind: Translation, Offset: t.offset, Name: t.unquoted()})
		case !t.isName():
		case word(i-1) == "|":
			uses = append(uses, Use{Kind: Filter, Offset: t.offset, Name: t.text})
		case word(i+1) != ":" && word(i-1) != "as" && !slices.Contains(keywords, t.text):
			uses = append(uses, variableAt(p.tokens[i:]))
		}
	}
	return uses
}

// variableAt reads the variable that tokens start with.
func variableAt(tokens []token) Use {
	use := Use{Offset: tokens[0].offset, Name: tokens[0].text}
	for rest := tokens[1:]; len(rest) > 0; {
		isIndex := len(rest) > 2 && rest[0].text == "[" && rest[2].text == "]"
		switch {
		case rest[0].isProperty():
			use.Path, rest = append(use.Path, rest[0].text[1:]), rest[1:]
		case isIndex && rest[1].isString():
			use.Path, rest = append(use.Path, rest[1].unquoted()), rest[3:]
		case isIndex && rest[1].isNumber():
			use.Path, rest = append(use.Path, Item), rest[3:]
		default:
			return use
		}
	}
	return use
}
