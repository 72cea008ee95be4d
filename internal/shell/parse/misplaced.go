package parse

import "slices"

// misplaced returns the first keyword that continues or closes a construct which is
// not the one that is open, or else the last token. The grammar takes some such
// keywords for words, and fails only further on.
func misplaced(tokens []token) token {
	// Each entry says which open keywords a keyword may follow, and whether it stays open itself.
	rules := map[string]struct {
		after []string
		opens bool
	}{
		"then": {[]string{"if", "elif"}, true}, "elif": {[]string{"then"}, true}, "else": {[]string{"then"}, true},
		"fi": {[]string{"then", "else"}, false}, "do": {[]string{"for", "select", "while", "until"}, true},
		"done": {[]string{"do"}, false}, "esac": {[]string{"case"}, false}, "}": {[]string{"{"}, false},
	}
	open := []string{""}
	for i, t := range tokens {
		top := &open[len(open)-1]
		switch rule, continues := rules[t.mask]; {
		case t.mask == "{" && (*top == "for" || *top == "select"):
			*top = t.mask
		case slices.Contains([]string{"if", "for", "select", "while", "until", "case", "{"}, t.mask):
			open = append(open, t.mask)
		case t.mask == ";" && i > 0 && (tokens[i-1].mask == *top || tokens[i-1].mask == "\n"):
			return t
		case !continues:
		case !slices.Contains(rule.after, *top):
			return t
		case rule.opens:
			*top = t.mask
		default:
			open = open[:len(open)-1]
		}
	}
	return tokens[len(tokens)-1]
}
