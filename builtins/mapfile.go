package builtins

import (
	"bytes"
	"strconv"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// mapping is one use of mapfile.
type mapping struct {
	input
	opts                        flags
	most, origin, skip, quantum int64
}

func mapfile(sh *shell.State, args []string) int {
	opts, names, ok := parseFlags(sh, args, "d:n:O:s:tu:C:c:")
	if !ok {
		return statusUsage
	}
	m := mapping{opts: opts, quantum: 5000}
	m.input, ok = openInput(sh, opts)
	if !ok {
		return 1
	}
	if !m.number('n', &m.most, 0, "line count") || !m.number('O', &m.origin, 0, "array origin") ||
		!m.number('s', &m.skip, 0, "line count") || !m.number('c', &m.quantum, 1, "callback quantum") {
		return 1
	}
	name := append(names, "MAPFILE")[0]
	if !ast.IsName(name) {
		return notIdentifier(sh, name)
	}
	name = expand.Locate(sh, name, "").Name
	if sh.Vars.Target(name).Is(shell.Associative) {
		return sh.Complain("%s: not an indexed array", name)
	}
	return statusOf(expand.StoreItems(sh, name, nil, opts.has('O')) && m.fill(name))
}

func (m *mapping) number(letter byte, to *int64, least int64, what string) bool {
	if text, given := m.opts.lookup(letter); given {
		n, ok := shell.ParseInteger(text)
		if !ok || n < least {
			return m.sh.Complain("%s: invalid %s", text, what) == 0
		}
		*to = n
	}
	return true
}

func (m *mapping) fill(name string) bool {
	sh, delim, trims := m.sh, delimiterOf(m.opts), m.opts.has('t')
	callback, calls := m.opts.lookup('C')
	var line []byte
	var err error
	for n := -m.skip; err == nil && (m.most == 0 || n < m.most); n++ {
		line, err = m.line(line[:0], delim)
		if len(line) == 0 || n < 0 {
			continue
		}
		content, _, _ := bytes.Cut(line, []byte{0})
		if trims {
			content = bytes.TrimSuffix(content, []byte{delim})
		}
		text, index := string(content), m.origin+n
		if calls && (n+1)%m.quantum == 0 {
			sh.Runner.Eval(sh, shell.Script{Text: callback + " " + strconv.FormatInt(index, 10) + " " + shell.SingleQuote(text), Line: sh.At.Line})
		}
		if !expand.Store(sh, arith.Place{Name: name, Index: index, Element: true}, text, false) {
			return false
		}
	}
	return true
}
