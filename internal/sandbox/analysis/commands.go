package analysis

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// command reports the command that args name, and those that it runs in turn.
func (w walker) command(call *ast.Simple, args []arg) {
	for len(args) > 0 {
		if !args[0].known {
			w.found(Unknown, call, "the command's name is computed")
			return
		}
		w.found(Command, call, args[0].text)
		dir, name := path.Split(args[0].text)
		if dir != "" && dir != "/bin/" && dir != "/usr/bin/" {
			w.found(Unknown, call, "it runs a file")
			return
		}
		var sure bool
		args, sure = w.inner(call, name, args[1:])
		if !sure {
			w.found(Unknown, call, name+" may run other commands")
			return
		}
	}
}

// inner returns the command that a command runs, if any, and whether that is sure.
func (w walker) inner(call *ast.Simple, name string, args []arg) (next []arg, sure bool) {
	switch name {
	case "builtin", "nohup":
		return operands(args, "", "")
	case "command":
		if len(args) > 0 && strings.EqualFold(args[0].text, "-v") {
			return nil, true
		}
		return operands(args, "p", "")
	case "exec":
		return operands(args, "cl", "a")
	case "time":
		return operands(args, "apqv", "fo")
	case "nice":
		return operands(args, "0123456789", "n")
	case "stdbuf":
		return operands(args, "", "eio")
	case "timeout":
		next, sure = operands(args, "v", "ks")
		return next[min(1, len(next)):], sure
	case "env":
		next, sure = operands(args, "0iv", "Cu")
		for len(next) > 0 && (strings.Contains(next[0].text, "=") || next[0].text == "-") {
			next = next[1:]
		}
		return next, sure
	case "xargs":
		return xargs(args)
	case "find":
		return nil, w.find(call, args)
	case "eval":
		next, sure = operands(args, "", "")
		return nil, sure && w.script(call, next)
	case "trap":
		next, sure = operands(args, "lp", "")
		return nil, sure && (len(next) == 0 || next[0].text == "-" || len(next) == 1 && next[0].known || w.script(call, next[:1]))
	case "bash", "sh":
		next, sure = operands(args, "celuvx", "o")
		inline := slices.ContainsFunc(args[:len(args)-len(next)], func(a arg) bool { return hasShort(a.text, 'c') })
		return nil, sure && inline && len(next) > 0 && w.script(call, next[:1])
	case "unzip":
		if len(args) > 0 && strings.HasPrefix(args[0].text, "-Z") {
			return []arg{{"zipinfo", true}}, true
		}
	case "source", ".":
		return nil, false
	}
	return nil, !mayRun(name, args)
}

func hasShort(word string, letter byte) bool {
	return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.IndexByte(word, letter) > 0
}

// operands skips the leading options, given the letters of those without and with
// a value. It is unsure of any other option.
func operands(args []arg, switches, valued string) (rest []arg, sure bool) {
	for len(args) > 0 && strings.HasPrefix(args[0].text, "-") && args[0] != (arg{"-", true}) {
		option := args[0]
		args = args[1:]
		if option == (arg{"--", true}) {
			break
		}
		switch letters := strings.TrimLeft(option.text[1:], switches); {
		case letters == "" && option.known:
		case letters == "" || !strings.Contains(valued, letters[:1]):
			return nil, false
		case len(letters) == 1 && option.known && len(args) > 0:
			args = args[1:]
		}
	}
	return args, true
}

// hide makes the arguments that hold a placeholder unknown.
func hide(args []arg, placeholder string) []arg {
	args = slices.Clone(args)
	for i, a := range args {
		if before, _, ok := strings.Cut(a.text, placeholder); ok {
			args[i] = arg{text: before}
		}
	}
	return args
}

func xargs(args []arg) (next []arg, sure bool) {
	next, sure = operands(args, "0rtx", "adEILnPs")
	if len(next) == 0 {
		return []arg{{"echo", true}}, sure
	}
	for i, option := range args[:len(args)-len(next)] {
		if hasShort(option.text, 'I') {
			_, placeholder, _ := strings.Cut(option.text, "I")
			if placeholder == "" {
				placeholder = args[i+1].text
			}
			return hide(next, placeholder), sure
		}
	}
	return append(slices.Clip(next), arg{}), sure // its input follows
}

// find reports the commands of -exec and its kin.
func (w walker) find(call *ast.Simple, args []arg) (sure bool) {
	w.depth++
	if w.depth > maxScripts {
		return false
	}
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i].text) {
			start := i + 1
			for i < len(args) && args[i].text != ";" && (args[i].text != "+" || args[i-1].text != "{}") {
				i++
			}
			w.command(call, hide(args[start:i], "{}"))
		}
	}
	return true
}

// script reports the findings of the script that words spell, if they are known.
func (w walker) script(call *ast.Simple, words []arg) (sure bool) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.text
		if !word.known {
			return false
		}
	}
	w.line = w.lineOf(call)
	w.depth++
	return w.depth <= maxScripts && w.walk(strings.Join(texts, " ")) == nil
}

// triggers holds, for each command, a sign in its arguments that it runs others.
// The signs err towards saying so.
var triggers = sync.OnceValue(func() map[string]*regexp.Regexp {
	awk := `(?s)^-[fE]|^--(file|exec|include)|system|@include|print.*[^|]\|[^|]|\|&?\s*getline`
	all := map[string]*regexp.Regexp{}
	for name, pattern := range map[string]string{
		"awk": awk, "gawk": awk,
		"sed":   `^-[a-zA-Z]*f|^--file|(^|^-e|[;{\n\d$!/])\s*e(\s|;|$)|[^\w\s.-][gpiImM\d]*e[gpiImM\d]*\s*(;|}|\n|$)`,
		"alias": `=`, "hash": `^-.*p`, "mapfile": `^-.*C`, "readarray": `^-.*C`, "compgen": `^-.*[CFW]`, "fc": ``,
		"tar": `^-[a-zA-Z]*I|^--(to-c|use-c|checkpoint-a)`, "split": `^--f`, "sort": `^--co`, "rg": `^--pre\b`,
		"install": `^--strip-p`, "fd": `^-[xX]|^--exec`,
	} {
		all[name] = regexp.MustCompile(pattern)
	}
	return all
})

func mayRun(name string, args []arg) bool {
	trigger := triggers()[name]
	if trigger == nil {
		return false
	}
	// A computed operand is taken for a file, unless it is the program.
	program := args
	switch name {
	case "awk", "gawk":
		program, _ = operands(args, "", "Fiv")
	case "sed":
		program, _ = operands(args, "Eeinrsuz", "")
	case "alias":
	default:
		program = nil
	}
	return len(program) > 0 && !program[0].known || slices.ContainsFunc(args, func(a arg) bool { return trigger.MatchString(a.text) })
}
