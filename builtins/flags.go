package builtins

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
)

// statusUsage is the status of a bad command line.
const statusUsage = 2

// flag is one option on a builtin's command line.
type flag struct {
	letter byte
	plus   bool
	value  string
}

type flags []flag

const flagCost = 64

// parseFlags reads a builtin's options. In spec a colon follows each letter that takes
// a value, and a leading + lets options start with one. It reports false after printing a fault.
func parseFlags(sh *shell.State, args []string, spec string) (found flags, operands []string, ok bool) {
	name, args := args[0], args[1:]
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+' && strings.HasPrefix(spec, "+")) {
		cluster := args[0]
		args = args[1:]
		if cluster == "--" {
			break
		} else if cluster == "--help" {
			help(sh, []string{"help", name})
			return nil, nil, false
		}
		for i := 1; i < len(cluster); i++ {
			sh.Meter.Alloc(flagCost)
			f := flag{letter: cluster[i], plus: cluster[0] == '+'}
			at := strings.IndexByte(spec, f.letter)
			switch {
			case at < 0 || f.letter == ':' || f.letter == '+':
				badUsage(sh, name, "%c%c: invalid option", cluster[0], f.letter)
				return nil, nil, false
			case !strings.HasPrefix(spec[at+1:], ":"):
			case i+1 < len(cluster):
				f.value, i = cluster[i+1:], len(cluster)
			case len(args) == 0:
				badUsage(sh, name, "-%c: option requires an argument", f.letter)
				return nil, nil, false
			default:
				f.value, args = args[0], args[1:]
			}
			found = append(found, f)
		}
	}
	return found, args, true
}

// operandsOf is parseFlags for a builtin that has no options.
func operandsOf(sh *shell.State, args []string) ([]string, bool) {
	_, operands, ok := parseFlags(sh, args, "")
	return operands, ok
}

// afterDashes returns the operands of a builtin whose first may be a negative number.
func afterDashes(args []string) []string {
	if len(args) > 1 && args[1] == "--" {
		return args[2:]
	}
	return args[1:]
}

// lookup returns the value of an option's last use with a minus.
func (fs flags) lookup(letter byte) (value string, ok bool) {
	for _, f := range fs {
		if f.letter == letter && !f.plus {
			value, ok = f.value, true
		}
	}
	return value, ok
}

func (fs flags) has(letter byte) bool {
	_, ok := fs.lookup(letter)
	return ok
}

// last returns whichever of the letters was used last, or 0.
func (fs flags) last(letters string) (letter byte) {
	for _, f := range fs {
		if strings.IndexByte(letters, f.letter) >= 0 {
			letter = f.letter
		}
	}
	return letter
}

func badUsage(sh *shell.State, name, format string, args ...any) int {
	sh.Complain(format, args...)
	return usage(sh, name)
}

func usage(sh *shell.State, name string) int {
	sh.Eprint(name + ": usage: " + topicOf(name).synopsis + "\n")
	return special(sh, statusUsage)
}

// special returns the status of a builtin's fault. In POSIX mode a fault of a special builtin
// ends the shell instead.
func special(sh *shell.State, status int) int {
	if sh.Options.Has(shell.Posix) && IsSpecial(sh.At.Builtin) && !sh.Options.Has(shell.Interactive) && !sh.At.UnderCommand {
		sh.Exit(status)
	}
	return status
}

func notIdentifier(sh *shell.State, text string) int {
	return sh.Complain("`%s': not a valid identifier", text)
}

// listing gathers a builtin's output, and charges for it, so that it can be printed in one write.
type listing struct {
	sh  *shell.State
	buf []byte
}

func (l *listing) printf(format string, args ...any) {
	before := len(l.buf)
	l.buf = fmt.Appendf(l.buf, format, args...)
	l.sh.Meter.Alloc(2 * (len(l.buf) - before))
	l.sh.Meter.Check()
}

// flush prints what was gathered, and returns the status of doing so.
func (l *listing) flush() int {
	buf := l.buf
	l.buf = nil
	return l.sh.PrintBytes(buf)
}
