package builtins

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system/filemode"
)

func umask(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "pS")
	if !ok {
		return statusUsage
	}
	if len(args) > 0 {
		if !setUmask(sh, args[0]) {
			return 1
		} else if !opts.has('S') {
			return 0
		}
	}
	text, prefix := fmt.Sprintf("%04o", sh.Files.Umask), "umask "
	if opts.has('S') {
		m := filemode.String(fs.ModePerm &^ sh.Files.Umask)
		text, prefix = strings.ReplaceAll("u="+m[1:4]+",g="+m[4:7]+",o="+m[7:], "-", ""), "umask -S "
	}
	if opts.has('p') && len(args) == 0 {
		text = prefix + text
	}
	return sh.Print(text + "\n")
}

func setUmask(sh *shell.State, text string) bool {
	if text != "" && text[0] >= '0' && text[0] <= '9' {
		n, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return sh.Complain("%s: octal number out of range", text) == 0
		}
		sh.Files.Umask = fs.FileMode(n) & fs.ModePerm
		return true
	}
	for clause := range strings.SplitSeq(text, ",") {
		rest := strings.TrimLeft(clause, "ugoa") + "\x00"
		if strings.IndexByte("+-=", rest[0]) < 0 {
			return sh.Complain("`%c': invalid symbolic mode operator", rest[0]) == 0
		}
		rest = strings.TrimLeft(rest[1:], "rwx")
		if rest != "\x00" {
			return sh.Complain("`%c': invalid symbolic mode character", rest[0]) == 0
		}
	}
	change, _ := filemode.Parse(text)
	sh.Files.Umask = fs.ModePerm &^ change.Apply(fs.ModePerm&^sh.Files.Umask, 0)
	return true
}

// resource is a row of ulimit. Its values are remembered and inherited, but only
// the sandbox's own limits are enforced.
type resource struct {
	letter           byte
	name, unit, init string
}

var resources = []resource{
	{'R', "real-time non-blocking time", "microseconds", "unlimited"}, {'c', "core file size", "blocks", "0"},
	{'d', "data seg size", "kbytes", "unlimited"}, {'e', "scheduling priority", "", "0"}, {'f', "file size", "blocks", "unlimited"},
	{'i', "pending signals", "", "1024"}, {'l', "max locked memory", "kbytes", "8192"}, {'m', "max memory size", "kbytes", "unlimited"},
	{'n', "open files", "", "1024"}, {'p', "pipe size", "512 bytes", "8"}, {'q', "POSIX message queues", "bytes", "819200"},
	{'r', "real-time priority", "", "0"}, {'s', "stack size", "kbytes", "8192"}, {'t', "cpu time", "seconds", "unlimited"},
	{'u', "max user processes", "", "1024"}, {'v', "virtual memory", "kbytes", "unlimited"}, {'x', "file locks", "", "unlimited"},
}

func (r resource) key(which byte) string { return "ulimit " + string([]byte{which, r.letter}) }

// value returns the soft limit, for 'S', or the hard one, for 'H'.
func (r resource) value(sh *shell.State, which byte) string {
	initial := r.init
	if which == 'H' && (r.letter == 'c' || r.letter == 's') {
		initial = "unlimited"
	} else if which == 'H' && r.letter == 'n' {
		initial = "1048576"
	}
	return cmp.Or(sh.Notes.All()[r.key(which)], initial)
}

func ulimit(sh *shell.State, args []string) int {
	opts, values, ok := parseFlags(sh, args, "SHaRcdefilmnpqrstuvx")
	if !ok {
		return statusUsage
	}
	if opts.last("aRcdefilmnpqrstuvx") == 0 {
		opts = append(opts, flag{letter: 'f'})
	}
	var chosen []resource
	for _, f := range opts {
		for _, r := range resources {
			if f.letter == r.letter || f.letter == 'a' {
				chosen = append(chosen, r)
			}
		}
	}
	if len(values) > 0 && !opts.has('a') {
		return chosen[len(chosen)-1].set(sh, values[0], opts.has('S') || !opts.has('H'), opts.has('H') || !opts.has('S'))
	}
	out, which := listing{sh: sh}, byte('S')
	if opts.has('H') && !opts.has('S') {
		which = 'H'
	}
	for _, r := range chosen {
		if len(chosen) > 1 {
			out.printf("%-20s %20s", r.name, "("+strings.TrimPrefix(r.unit+", -", ", ")+string(r.letter)+") ")
		}
		out.printf("%s\n", r.value(sh, which))
	}
	return out.flush()
}

func (r resource) set(sh *shell.State, text string, soft, hard bool) int {
	size := func(text string) uint64 {
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return n
		}
		return math.MaxUint64
	}
	if text == "hard" || text == "soft" {
		text = r.value(sh, strings.ToUpper(text)[0])
	}
	switch {
	case text != "unlimited" && size(text) == math.MaxUint64:
		return sh.Complain("%s: invalid number", text)
	case text != "unlimited" && strings.HasSuffix(r.unit, "s") && size(text) > math.MaxUint64/1024:
		return sh.Complain("%s: limit out of range", text)
	case r.letter == 'p' || !hard && size(text) > size(r.value(sh, 'H')) || !soft && size(text) < size(r.value(sh, 'S')):
		return sh.Complain("%s: cannot modify limit: Invalid argument", r.name)
	case size(text) > size(r.value(sh, 'H')):
		return sh.Complain("%s: cannot modify limit: Operation not permitted", r.name)
	}
	if soft {
		sh.Notes.Set(r.key('S'), text)
	}
	if hard {
		sh.Notes.Set(r.key('H'), text)
	}
	return 0
}

// times prints zeros: a sandbox has no processor time of its own.
func times(sh *shell.State, args []string) int {
	if _, ok := operandsOf(sh, args); !ok {
		return statusUsage
	}
	return sh.Print("0m0.000s 0m0.000s\n0m0.000s 0m0.000s\n")
}
