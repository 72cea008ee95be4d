package expand

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// A reference such as m[$k] is often expanded as a word, and then read again as a
// reference, which expands its subscript. Where bash makes sure that data is not
// expanded that second time, it is protected here with backslashes.

// protect escapes the characters that mean something in a subscript.
func protect(sh *shell.State, text string) string {
	const special = "[]$`\\\"'~"
	if !strings.ContainsAny(text, special) {
		return text
	}
	sh.Meter.Alloc(4 * len(text))
	var out []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return string(out)
}

// Protected expands a word that will be read as arithmetic or as a reference. What is
// expanded or quoted between its own brackets is protected.
func Protected(sh *shell.State, w *ast.Word) string {
	if !strings.Contains(w.Raw, "[") {
		return String(sh, w)
	}
	p := protector{sh: sh}
	p.add(w.Parts, 0)
	return Join(sh, p.pieces, "")
}

type protector struct {
	sh           *shell.State
	pieces       []string
	open         int // how many brackets are open
	openUnquoted int // how many of those are outside quotes
}

func (p *protector) add(parts []ast.Part, cx context) {
	for i, part := range parts {
		switch part := part.(type) {
		case *ast.Quoted:
			p.add(part.Parts, quoted)
		case *ast.Lit:
			p.addLiteral(part)
		default:
			text := partsText(p.sh, parts[i:i+1], cx)
			if p.open > 0 {
				text = protect(p.sh, text)
			}
			p.pieces = append(p.pieces, text)
		}
	}
}

func (p *protector) addLiteral(lit *ast.Lit) {
	if lit.Quoted && p.openUnquoted > 0 {
		p.pieces = append(p.pieces, protect(p.sh, lit.Text))
		return
	}
	opened := strings.Count(lit.Text, "[") - strings.Count(lit.Text, "]")
	p.open += opened
	if !lit.Quoted {
		p.openUnquoted += opened
	}
	p.pieces = append(p.pieces, lit.Text)
}

// IsWrittenReference reports whether a word is name[...] with the name and brackets unquoted.
func IsWrittenReference(w *ast.Word) bool {
	n := ast.NameLen(w.Raw)
	return n > 0 && arith.SubscriptLen(w.Raw[n:]) == len(w.Raw)-n && len(w.Raw) > n
}

// WholeKey protects all that is between the first bracket of a reference and its last
// byte, if the reference is to an associative array.
func WholeKey(sh *shell.State, reference string) string {
	name, rest, _ := strings.Cut(reference, "[")
	key, closed := strings.CutSuffix(rest, "]")
	if !closed || !isAssociative(sh, name) {
		return reference
	}
	return name + "[" + protect(sh, key) + "]"
}

// KeysOnce protects the key of each associative array in text, as assoc_expand_once
// asks. A key ends at the first closing bracket. With a limit of 1, only a reference
// at the very start counts.
func KeysOnce(sh *shell.State, text string, limit int) string {
	var pieces []string
	for ; limit != 0; limit-- {
		before, rest, _ := strings.Cut(text, "[")
		key, after, closed := strings.Cut(rest, "]")
		if !closed {
			break
		}
		name := before[strings.LastIndexFunc(before, func(r rune) bool { return !ast.IsName("a" + string(r)) })+1:]
		if isAssociative(sh, name) && (limit < 0 || name == before) {
			pieces, text = append(pieces, before, "[", protect(sh, key), "]"), after
		} else {
			pieces, text = append(pieces, before, "["), rest
		}
		sh.Meter.Alloc(4 * fieldCost)
	}
	return Join(sh, append(pieces, text), "")
}

func isAssociative(sh *shell.State, name string) bool {
	target, _ := sh.Vars.Resolve(name)
	return ast.IsName(name) && sh.Vars.Target(target).Is(shell.Associative)
}

// element returns the place of name[subscript], for a subscript that a script has
// computed. One that is expanded already is data, and is not expanded again.
func element(sh *shell.State, name, subscript string, expanded bool) arith.Place {
	if sh.Vars.Target(name).Is(shell.Associative) {
		if !expanded {
			subscript = Text(sh, subscript)
		}
		return arith.Place{Name: name, Key: strings.Clone(subscript), Element: true}
	}
	if n, ok := arith.Decimal(subscript); ok {
		return arith.Place{Name: name, Index: n, Element: true}
	}
	if n, ok := sh.Vars.Plain(subscript).Number(); ok {
		return arith.Place{Name: name, Index: n, Element: true}
	}
	builtin := sh.At.Builtin
	defer func() {
		sh.At.Builtin = builtin
		escalateBadSubscript(sh)
	}()
	sh.At.Builtin = ""
	if expanded {
		subscript = protect(sh, subscript)
	} else if strings.ContainsAny(subscript, "$`'\"") && !strings.Contains(subscript, `\`) {
		defer sh.Unnest(sh.Nest())
		subscript = Protected(sh, parseWord(sh, subscript))
	}
	return arith.Place{Name: name, Index: Evaluate(sh, subscript), Element: true}
}

// indexed returns the place of name[index], for a subscript that is written in the script.
func indexed(sh *shell.State, name string, index *ast.Arith) arith.Place {
	if sh.Vars.Target(name).Is(shell.Associative) {
		return arith.Place{Name: name, Key: String(sh, index.Word), Element: true}
	}
	defer escalateBadSubscript(sh)
	return arith.Place{Name: name, Index: Arith(sh, index), Element: true}
}

// escalateBadSubscript is deferred around a subscript's arithmetic. A fault there, as when
// declare -A was forgotten, abandons the line even inside (( )), and under -c all the text.
func escalateBadSubscript(sh *shell.State) {
	switch {
	case sh.Flow.Unwinding != shell.ArithFailed:
	case sh.Input == shell.FromString && !sh.Options.Has(shell.Interactive):
		sh.Flow.Unwinding = shell.Exiting
	default:
		sh.Flow.Unwinding = shell.Discarding
	}
}
