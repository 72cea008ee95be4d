package cond

import (
	"fmt"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// tester evaluates the arguments of test as it reads them. It keeps only the first fault.
type tester struct {
	sh    *shell.State
	args  []string
	depth int
	fault string
}

// Test returns the status of the test builtin.
func Test(sh *shell.State, args []string) int {
	t := tester{sh: sh, args: args}
	ok := t.counted()
	if len(t.args) > 0 {
		if len(t.args[0]) > 1 && t.args[0][0] == '-' {
			t.fail("syntax error: `%s' unexpected", t.args[0])
		}
		t.fail("too many arguments")
	}
	if t.fault != "" {
		sh.Complain("%s", t.fault)
		return 2
	}
	return statusOf(ok)
}

func (t *tester) fail(format string, args ...any) bool {
	if t.fault == "" {
		t.fault = fmt.Sprintf(format, args...)
	}
	t.args = nil
	return false
}

func (t *tester) take(n int) []string {
	taken := t.args[:n]
	t.args = t.args[n:]
	return taken
}

// counted evaluates the arguments. POSIX says what up to four of them mean by their number,
// so that an operand may look like an operator. More are parsed as an expression.
func (t *tester) counted() bool {
	switch a := t.args; {
	case len(a) == 0:
		return false
	case len(a) == 1:
		return t.take(1)[0] != ""
	case len(a) == 3 && parse.IsBinaryTest(a[1]):
		return t.binary()
	case len(a) == 3 && a[1] == "-a":
		return t.take(3)[0] != "" && a[2] != ""
	case len(a) == 3 && a[1] == "-o":
		return t.take(3)[0] != "" || a[2] != ""
	case len(a) <= 4 && a[0] == "!":
		t.take(1)
		return !t.counted()
	case len(a) == 2 && parse.IsUnaryTest(a[0]):
		return unary(t.sh, t.take(2)[0], a[1])
	case len(a) == 2:
		return t.fail("%s: unary operator expected", a[0])
	case len(a) <= 4 && a[0] == "(" && a[len(a)-1] == ")":
		t.args = a[1 : len(a)-1]
		return t.counted()
	case len(a) == 3:
		return t.fail("%s: binary operator expected", a[1])
	}
	return t.or()
}

func (t *tester) accept(word string) bool {
	if len(t.args) == 0 || t.args[0] != word {
		return false
	}
	t.take(1)
	return true
}

func (t *tester) or() bool {
	ok := t.and()
	for t.accept("-o") {
		ok = t.and() || ok
	}
	return ok
}

func (t *tester) and() bool {
	ok := t.term()
	for t.accept("-a") {
		ok = t.term() && ok
	}
	return ok
}

func (t *tester) term() bool {
	t.sh.Meter.Check()
	negated := false
	for t.accept("!") {
		negated = !negated
	}
	switch a := t.args; {
	case len(a) == 0:
		return t.fail("argument expected")
	case t.accept("("):
		return t.group() != negated
	case len(a) >= 3 && parse.IsBinaryTest(a[1]):
		return t.binary() != negated
	case len(a) >= 2 && parse.IsUnaryTest(a[0]):
		return unary(t.sh, t.take(2)[0], a[1]) != negated
	}
	return (t.take(1)[0] != "") != negated
}

func (t *tester) group() bool {
	t.depth++
	t.sh.Meter.Nest(t.depth, 1000)
	ok := t.or()
	t.depth--
	if len(t.args) == 0 {
		return t.fail("`)' expected")
	}
	if !t.accept(")") {
		return t.fail("`)' expected, found %s", t.args[0])
	}
	return ok
}

func (t *tester) binary() bool {
	a := t.take(3)
	if !isNumeric(a[1]) {
		return compare(t.sh, a[0], a[1], a[2])
	}
	return compareNumbers(t.integer(a[0]), a[1], t.integer(a[2]))
}

func (t *tester) integer(text string) int64 {
	n, ok := shell.ParseInteger(text)
	if !ok {
		t.fail("%s: integer expression expected", text)
	}
	return n
}
