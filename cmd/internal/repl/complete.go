package repl

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash"
)

// complete finds the words that could end line: commands, variables or the sandbox's paths.
func (r *REPL) complete(line string) (start int, words []string) {
	start = wordStart(line)
	word, before := line[start:], strings.TrimSpace(line[:start])
	switch dollar := strings.LastIndexByte(word, '$'); {
	case before == "" && strings.HasPrefix(word, ":"):
		for _, c := range r.metaCommands() {
			words = append(words, c.name)
		}
	case before == ":save" || before == ":load" || before == ":case":
	case dollar >= 0 && !strings.Contains(word[dollar:], "/"):
		start += dollar + 1
		word, words = line[start:], slices.Collect(maps.Keys(r.current.shell.Vars()))
	case startsCommand(before) && !strings.Contains(word, "/"):
		words = append(r.compgen("-c", word), r.current.functions()...)
	default:
		return start, r.paths(word, before == "cd")
	}
	words = slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, word) })
	slices.Sort(words)
	return start, slices.Compact(words)
}

const wordBreaks = " \t;|&<>()`=\"'"

func wordStart(line string) (start int) {
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if strings.IndexByte(wordBreaks, line[i]) >= 0 {
			start = i + 1
		}
	}
	return start
}

func startsCommand(before string) bool {
	fields := strings.Fields(before)
	leaders := strings.Fields("if then else elif while until do ! { time xargs command type which :trace :step :ast")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ";|&(`") || slices.Contains(leaders, fields[len(fields)-1])
}

// compgen asks a shell of its own, so that the user's keeps its status and its jobs' output.
func (r *REPL) compgen(kind, prefix string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	w := r.current
	result, _ := w.sandbox.Exec(ctx, `compgen "$1" -- "$2"`, vbash.WithArgs(kind, prefix), vbash.WithDir(w.shell.Dir())) // no words is the answer to any failure
	return strings.FieldsFunc(result.Stdout, func(c rune) bool { return c == '\n' })
}

// functions returns the names that the lines typed so far defined as "name()".
func (w *workspace) functions() (names []string) {
	for _, e := range w.past {
		parts := strings.Split(e.script, "()")
		for _, part := range parts[:len(parts)-1] {
			part = strings.TrimSpace(part)
			if wordStart(part) < len(part) {
				names = append(names, part[wordStart(part):])
			}
		}
	}
	return names
}

func (r *REPL) paths(word string, foldersOnly bool) (words []string) {
	prefix := strings.NewReplacer(`\\`, `\`, `\`, "").Replace(word)
	home := ""
	if strings.HasPrefix(prefix, "~/") {
		home = r.current.shell.Vars()["HOME"]
		prefix = home + prefix[1:]
	}
	folders := r.compgen("-d", prefix)
	slices.Sort(folders)
	for _, name := range r.compgen("-f", prefix) {
		_, isFolder := slices.BinarySearch(folders, name)
		hidden := name[strings.LastIndexByte(name, '/')+1] == '.' && (prefix == "" || strings.HasSuffix(prefix, "/"))
		if hidden || foldersOnly && !isFolder || printable(name) != name {
			continue
		}
		name = escapeWord(strings.TrimPrefix(name, home))
		if home != "" {
			name = "~" + name
		}
		if isFolder {
			name += "/"
		}
		words = append(words, name)
	}
	slices.Sort(words)
	return words
}

func escapeWord(name string) string {
	var escaped strings.Builder
	for _, c := range name {
		if needsQuotes(c) && c < 0x80 || c == '=' {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(c)
	}
	return escaped.String()
}
