package printf

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Env is what bash's printf needs of the shell.
type Env struct {
	Meter *budget.Meter
	// Out is appended to. It is held against the budget while Bash runs, and is
	// the caller's to charge afterwards.
	Out []byte
	// Flush, if not nil, is called when Out passes 32 KiB. It empties Out.
	Flush func()
	// Errorf reports a message, which lacks the "bash: line 1: printf: " prefix.
	Errorf func(format string, args ...any)
	UTF8   bool
	// Time formats %(format)T. It gets -1 (now) and -2 (the shell's start) as they are.
	Time func(format string, seconds int64) string
	// Assign sets the variable of a %n, and reports whether the name is valid.
	Assign func(name string, n int) bool
}

const flushAt = 32 << 10

// builtin is one run of the printf builtin.
type builtin struct {
	args   []string // not yet used
	status int
	origin int // where in Out this pass over the format began; negative once flushed
	fits   int // the capacity of Out that the budget is known to allow
}

// Bash runs bash's printf builtin, after its options, and returns its status.
func Bash(env *Env, format string, args []string) (status int) {
	p := builtin{args: args}
	for {
		p.origin = len(env.Out)
		if !p.pass(env, format) || len(p.args) == 0 || len(p.args) == len(args) {
			return p.status
		}
	}
}

// pass goes through the format once, and reports whether to go on.
func (p *builtin) pass(env *Env, format string) bool {
	var more bool
	for format != "" {
		plain := 0
		for plain < len(format) && format[plain] != '%' && format[plain] != '\\' {
			plain++
		}
		switch {
		case plain > 0:
			env.Out, format = append(room(env.Meter, env.Out, plain), format[:plain]...), format[plain:]
		case format[0] == '\\':
			format = formatEscape(env, format[1:])
		case strings.HasPrefix(format, "%%"):
			env.Out, format = append(env.Out, '%'), format[2:]
		default:
			format, more = p.directive(env, format)
			if !more {
				return false
			}
		}
		p.account(env)
	}
	return true
}

func (p *builtin) account(env *Env) {
	env.Meter.Check()
	switch {
	case len(env.Out) <= flushAt:
	case env.Flush != nil:
		p.origin -= len(env.Out)
		env.Flush()
	case cap(env.Out) > p.fits:
		p.fits = cap(env.Out)
		env.Meter.Room(p.fits)
	}
}

func formatEscape(env *Env, text string) (rest string) {
	used := 1
	switch {
	case startsWithAny(text, "n"):
		env.Out = append(env.Out, '\n')
	case startsWithAny(text, octalDigits):
		env.Out, used = appendOctal(env.Out, text, 3)
	case startsWithAny(text, quoteMarks):
		env.Out = append(env.Out, text[0])
	default:
		env.Out, used = appendCommon(env.Out, text, env.UTF8)
		checkDigits(env, text, used)
	}
	return text[used:]
}

// checkDigits complains of an escape that lacks its digits, and leaves the status alone.
func checkDigits(env *Env, text string, used int) {
	if used == 0 && startsWithAny(text, "x") {
		env.Errorf(`missing hex digit for \x`)
	} else if used == 0 && startsWithAny(text, "uU") {
		env.Errorf(`missing unicode digit for \%c`, text[0])
	}
}

// expandArgument expands the argument of %b. stop reports a \c.
func expandArgument(env *Env, s string) (_ string, stop bool) {
	env.Meter.Room(len(s))
	dst := make([]byte, 0, len(s))
	for {
		env.Meter.Check()
		plain, rest, found := strings.Cut(s, `\`)
		dst = append(dst, plain...)
		var used int
		switch {
		case !found || startsWithAny(rest, "c"):
			return string(dst), found
		case startsWithAny(rest, "0"):
			dst, used = appendOctal(dst, rest, 4)
		case startsWithAny(rest, octalDigits):
			dst, used = appendOctal(dst, rest, 3)
		default:
			dst, used = appendCommon(dst, rest, env.UTF8)
			checkDigits(env, rest, used)
		}
		s = rest[used:]
	}
}

// parseSpec reads flags, width and precision from after a percent sign.
func (p *builtin) parseSpec(env *Env, text string) (s Spec, starPrec bool, rest string) {
	s.Prec = -1
	text = s.ParseFlags(text)
	if startsWithAny(text, "*") {
		s.SetWidth(p.star(env))
		text = text[1:]
	} else {
		s.Width, text = Digits(text)
	}
	switch {
	case strings.HasPrefix(text, ".*"):
		s.Prec, starPrec, text = p.star(env), true, text[2:]
	case strings.HasPrefix(text, ".-"):
		_, text = Digits(text[2:])
	case strings.HasPrefix(text, "."):
		s.Prec, text = Digits(text[1:])
	}
	return s, starPrec, SkipModifiers(text)
}

// directive formats the directive at the start of format.
func (p *builtin) directive(env *Env, format string) (rest string, more bool) {
	if strings.HasPrefix(format, "%s") {
		arg := p.next()
		env.Out = append(room(env.Meter, env.Out, len(arg)), arg...)
		return format[2:], true
	}
	s, starPrec, rest := p.parseSpec(env, format[1:])
	if rest == "" {
		return p.fail(env, "`%s': missing format character", format)
	}
	verb := rest[:1]
	s.Verb, rest = rest[0], rest[1:]
	switch s.Verb {
	case 'd', 'i':
		n := p.integer(env)
		env.Out = s.AppendInt(env.Meter, env.Out, n)
	case 'u', 'o', 'x', 'X':
		n := p.unsigned(env)
		env.Out = s.AppendUint(env.Meter, env.Out, n)
	case 'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A':
		x := p.float(env)
		env.Out = s.AppendLong(env.Meter, env.Out, x)
	case 's':
		env.Out = s.AppendString(env.Meter, env.Out, p.next())
	case 'c':
		first := "\x00"
		if arg := p.next(); arg != "" {
			first = arg[:1]
		}
		env.Out = s.AppendPadded(env.Meter, env.Out, first, 1)
	case 'b':
		text, stop := expandArgument(env, p.next())
		env.Out = s.AppendString(env.Meter, env.Out, text)
		return rest, !stop
	case 'q', 'Q':
		p.quote(env, s, s.Verb == 'Q' && !starPrec)
	case 'n':
		if name := p.next(); name != "" && !env.Assign(name, len(env.Out)-p.origin) {
			return p.fail(env, "`%s': not a valid identifier", name)
		}
	case '(':
		return p.time(env, s, format, rest), true
	default:
		return p.fail(env, "`%s': invalid format character", verb)
	}
	return rest, true
}

func (p *builtin) fail(env *Env, message, subject string) (rest string, more bool) {
	env.Errorf(message, subject)
	p.status = 1
	return "", false
}

func (p *builtin) quote(env *Env, s Spec, cutFirst bool) {
	arg := p.next()
	if cutFirst && s.Prec >= 0 {
		arg, s.Prec = arg[:min(s.Prec, len(arg))], -1
	}
	env.Meter.Room(budget.Mul(len(arg), 4))
	env.Out = s.AppendString(env.Meter, env.Out, backslashQuote(arg, env.UTF8))
}

// time formats a %(...)T, of which text follows the opening parenthesis.
func (p *builtin) time(env *Env, s Spec, directive, text string) (rest string) {
	env.Meter.Check() // A parenthesis that never closes is searched for to the end, each time.
	end := 0
	for depth := 1; end < len(text); end++ {
		if text[end] == '(' {
			depth++
		} else if text[end] == ')' {
			depth--
			if depth == 0 {
				break
			}
		}
	}
	layout, after := text[:end], text[min(end+1, len(text)):]
	if !startsWithAny(after, "T") {
		env.Errorf("warning: `%s': invalid time format specification", (after + "\x00")[:1])
		env.Out = append(env.Out, '%')
		return directive[1:]
	}
	if layout == "" {
		layout = "%X"
	}
	seconds := int64(-1)
	if len(p.args) > 0 {
		seconds = p.integer(env)
	}
	env.Out = s.AppendString(env.Meter, env.Out, env.Time(layout, seconds))
	return after[1:]
}

func (p *builtin) next() string {
	if len(p.args) == 0 {
		return ""
	}
	arg := p.args[0]
	p.args = p.args[1:]
	return arg
}

// CharCode returns the value of a numeric argument of the form 'a, and the size
// of its character.
func CharCode(arg string, multibyte bool) (code, size int, ok bool) {
	switch {
	case !startsWithAny(arg, `'"`):
		return 0, 0, false
	case len(arg) == 1:
		return 0, 0, true
	}
	if r, size := utf8.DecodeRuneInString(arg[1:]); multibyte && size > 1 {
		return int(r), size, true
	}
	return int(arg[1]), 1, true
}

func (p *builtin) integer(env *Env) int64 {
	arg := p.next()
	if code, _, ok := CharCode(arg, env.UTF8); ok {
		return int64(code)
	}
	n, used, outOfRange := ParseInt(arg)
	p.verify(env, arg, used, outOfRange)
	return n
}

func (p *builtin) unsigned(env *Env) uint64 {
	arg := p.next()
	if code, _, ok := CharCode(arg, env.UTF8); ok {
		return uint64(code)
	}
	n, used, outOfRange := ParseUint(arg)
	p.verify(env, arg, used, outOfRange)
	return n
}

func (p *builtin) float(env *Env) Long {
	arg := p.next()
	if code, _, ok := CharCode(arg, env.UTF8); ok {
		return LongOf(float64(code))
	}
	x, used, outOfRange := ParseLong(arg)
	p.verify(env, arg, used, outOfRange)
	return x
}

// star reads the argument of a *. bash's warning names the argument after it.
func (p *builtin) star(env *Env) int {
	n := p.integer(env)
	clamped := min(max(n, math.MinInt32), math.MaxInt32)
	if clamped != n && len(p.args) > 0 {
		env.Errorf(rangeWarning, p.args[0])
	}
	return int(clamped)
}

const rangeWarning = "warning: %s: Numerical result out of range"

func (p *builtin) verify(env *Env, arg string, used int, outOfRange bool) {
	if used == len(arg) {
		if outOfRange {
			env.Errorf(rangeWarning, arg)
		}
		return
	}
	kind := "number"
	if len(arg) > 1 && arg[0] == '0' && chars.IsDigit(arg[1]) {
		kind = "octal number"
	} else if strings.HasPrefix(arg, "0x") {
		kind = "hex number"
	}
	env.Errorf("%s: invalid %s", arg, kind)
	p.status = 1
}
