package expand

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

// Prompt expands text as a prompt: its backslash escapes, then as in double quotes.
func Prompt(sh *shell.State, text string) string {
	if !strings.ContainsAny(text, "\\$`") {
		return text
	}
	var b strings.Builder
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found {
			break
		}
		sh.Meter.Check()
		value, size := promptEscape(sh, after)
		sh.Meter.Alloc(2 * len(value))
		b.WriteString(value)
		text = after[size:]
	}
	sh.Descend()
	sh.Nest()
	text = String(sh, parse.Document(&sh.Meter, b.String(), sh.ParseOptions()))
	sh.Depth.Stack--
	sh.Depth.Reentries--
	return text
}

// promptEscape returns the value of the escape whose backslash came before s, and its length.
func promptEscape(sh *shell.State, s string) (string, int) {
	clock := func(format string) string {
		return timefmt.Format(&sh.Meter, format, sh.Now().In(timefmt.Zone(sh.Vars.Get("TZ"))))
	}
	literal := strings.NewReplacer("$", `\$`, "`", "\\`", `\`, `\\`).Replace
	if s == "" {
		return `\`, 0
	}
	if code, used := printf.Number(s, 8, 3); used == 3 {
		return strings.Trim(string([]byte{byte(code)}), "\x00"), 3
	}
	if rest, ok := strings.CutPrefix(s, "D{"); ok {
		format, _, _ := strings.Cut(rest, "}") // As in bash, the end of the prompt closes it too.
		return literal(clock(cmp.Or(format, "%X"))), min(len("D{}")+len(format), len(s))
	}
	if format, ok := map[byte]string{'d': "%a %b %d", 't': "%H:%M:%S", 'T': "%I:%M:%S", '@': "%I:%M %p", 'A': "%H:%M"}[s[0]]; ok {
		return clock(format), 1
	}
	dir := sh.Vars.Get("PWD")
	if home := sh.Vars.Get("HOME"); len(home) > 1 && (dir == home || strings.HasPrefix(dir, home+"/")) {
		dir = "~" + dir[len(home):]
	}
	shortHost, _, _ := strings.Cut(sh.Names.Host, ".")
	value, ok := map[byte]string{
		'a': "\a", 'e': "\x1b", 'n': "\n", 'r': "\r", '[': "", ']': "", '\\': `\`, '$': `\$`, 'h': shortHost, 'H': sh.Names.Host,
		'u': sh.Names.User, 's': path.Base(sh.Params.Name), 'v': "5.2", 'V': "5.2.15", 'l': "tty", 'w': literal(dir), 'W': literal(path.Base(dir)),
		'j': strconv.Itoa(len(sh.Jobs.Listed())), '!': strconv.Itoa(sh.History.Dropped + max(len(sh.History.Lines), 1)), '#': strconv.Itoa(sh.At.Line),
	}[s[0]]
	if !ok {
		return `\`, 0
	}
	return value, 1
}

// Trace prints a line of set -x.
func Trace(sh *shell.State, text string) {
	status, subStatus := sh.Status, sh.SubstitutionStatus
	prefix := tracePrefix(sh)
	sh.Status, sh.SubstitutionStatus = status, subStatus
	fd, err := strconv.Atoi(sh.Vars.Get("BASH_XTRACEFD"))
	if err != nil {
		fd = 2
	}
	line := strings.Repeat(prefix[:sh.Chars.Size(prefix, 1)], sh.Depth.Traces) + prefix + text + "\n"
	_ = sh.Write(fd, []byte(line)) // A trace that cannot be written does not fail its command.
}

// tracePrefix expands PS4. One that fails is used as it stands.
func tracePrefix(sh *shell.State) (prefix string) {
	depth, nesting, scratch := sh.Depth.Reentries, sh.Depth.Stack, len(sh.Segments)
	defer func() {
		sh.Options.Set(shell.XTrace, true)
		if sh.Flow.Unwinding > shell.Exiting {
			sh.Caught(recover())
			sh.Depth.Reentries, sh.Depth.Stack, prefix = depth, nesting, sh.Vars.Get("PS4")
			drop(sh, scratch)
		}
	}()
	sh.Options.Set(shell.XTrace, false)
	return Prompt(sh, sh.Vars.Get("PS4"))
}

// TraceAssign traces an assignment, if set -x is on.
func TraceAssign(sh *shell.State, a *ast.Assign, value string) {
	if !sh.Options.Has(shell.XTrace) {
		return
	}
	head := a.Name + "="
	if a.Value != nil {
		head = strings.TrimSuffix(a.Raw, a.Value.Raw)
	}
	if value != "" {
		value = sh.Quote.IfNeeded(value)
	}
	Trace(sh, head+value)
}

// TraceItems traces an array's value in an argument of declare, if set -x is on.
func TraceItems(sh *shell.State, a *ast.Assign, items []Item) {
	if !sh.Options.Has(shell.XTrace) {
		return
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = shell.SingleQuote(item.Value)
		if item.Keyed {
			words[i] = "[" + shell.SingleQuote(item.Key) + "]=" + words[i]
		}
	}
	head, _, _ := strings.Cut(a.Raw, "(")
	Trace(sh, head+"("+Join(sh, words, " ")+")")
}
