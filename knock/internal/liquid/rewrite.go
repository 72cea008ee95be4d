package liquid

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (t token) isString() bool { return len(t.text) > 1 && (t.text[0] == '"' || t.text[0] == '\'') }

func (t token) isNumber() bool {
	digits := strings.TrimPrefix(t.text, "-")
	return digits != "" && '0' <= digits[0] && digits[0] <= '9'
}

func (t token) isName() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return first == '_' || unicode.IsLetter(first)
}

func (t token) isProperty() bool { return len(t.text) > 1 && t.text[0] == '.' && t.text != ".." }

// unquoted returns the text of a string.
func (t token) unquoted() string { return t.text[1 : len(t.text)-1] }

// check refuses what the library would ignore, or would panic at.
func (p piece) check() error {
	if p.name == "else" && len(p.tokens) > 0 {
		return errors.New("else takes no condition; use elsif")
	}
	for _, t := range p.tokens {
		switch {
		case t.isNumber() && len(t.text) > 18:
			return errors.New("a number is too long")
		case t.text == `"` || t.text == "'":
			return errors.New("a quote is not closed")
		case t.isString(), t.isNumber(), t.isName(), t.isProperty():
		case !strings.Contains(" .. == != <> <= >= < > = | : , ( ) [ ] ", " "+t.text+" "):
			return fmt.Errorf("unexpected %q", t.text)
		}
	}
	return nil
}

// blocks lists the blocks that are open, innermost last.
type blocks []string

// spell returns what stands for a tag's name. The library has no elsif in unless, so
// the first one there begins an if inside an else.
func (b *blocks) spell(name string) string {
	const unlessWithIf = "unless, if"
	last := len(*b) - 1
	switch {
	case slices.Contains(blockTags, name):
		*b = append(*b, name)
	case last < 0:
	case name == "elsif" && (*b)[last] == "unless":
		(*b)[last] = unlessWithIf
		return "else %}{% if"
	case strings.HasPrefix(name, "end"):
		if (*b)[last] == unlessWithIf {
			name = "endif %}{% " + name
		}
		*b = (*b)[:last]
	}
	return name
}

// arguments spells a tag's arguments as the library needs them.
func (p piece) arguments() string {
	switch p.name {
	case "if", "elsif", "unless":
		return condition(p.tokens)
	case "capture":
		if len(p.tokens) == 1 && p.tokens[0].isString() {
			return strings.Map(spaceForBlank, p.tokens[0].unquoted())
		}
	case "for", "tablerow": // the library takes no commas between the options of a loop
		return spell(slices.DeleteFunc(slices.Clone(p.tokens), func(t token) bool { return t.text == "," }))
	}
	return spell(p.tokens)
}

// condition groups "and" and "or" from the right, as Liquid does, and gives "blank"
// and "empty" their meaning. The library has neither.
func condition(tokens []token) string {
	hasParentheses := slices.ContainsFunc(tokens, func(t token) bool { return t.text == "(" })
	joint := slices.IndexFunc(tokens, func(t token) bool { return t.text == "and" || t.text == "or" })
	if joint >= 0 && !hasParentheses {
		return condition(tokens[:joint]) + " " + tokens[joint].text + " (" + condition(tokens[joint+1:]) + ")"
	}
	if n := len(tokens); joint < 0 && n > 2 && (tokens[n-1].text == "blank" || tokens[n-1].text == "empty") {
		return fmt.Sprintf("(%s | __%s) %s true", spell(tokens[:n-2]), tokens[n-1].text, spell(tokens[n-2:n-1]))
	}
	return spell(tokens)
}

// spell writes tokens on one line. A range becomes a filter, so that its size is checked.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.text != ":" && !t.isProperty() {
			b.WriteByte(' ')
		}
		switch {
		case t.text == "..":
			b.WriteString("| __range:")
		case t.text == "<>":
			b.WriteString("!=")
		case t.isString():
			b.WriteString(`"` + escapes.Replace(unescaped(t)) + `"`)
		case t.text == ":" && i > 1 && tokens[i-2].text == "|" && i+2 < len(tokens) && tokens[i+2].text == ":":
			b.WriteString(": nil,") // the library wants a plain argument before any named one
		default:
			b.WriteString(t.text)
		}
	}
	return b.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func unescaped(t token) string {
	if t.text[0] == '"' {
		return strings.ReplaceAll(t.unquoted(), `\"`, `"`)
	}
	return t.unquoted()
}
