package sed

import (
	"fmt"
	"math"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

type addressKind uint8

const (
	noAddress  addressKind = iota
	atLine                 // n
	atStep                 // n~step
	atLast                 // $
	atMatch                // /pattern/
	anyLine                // +0 or ~0 as a first address
	afterCount             // ,+n
	atMultiple             // ,~n
)

type address struct {
	kind    addressKind
	n, step int64
	pattern *pattern
}

// pattern is a regular expression. The empty one has no re, and means the last one used.
type pattern struct {
	re        *regex.Regexp
	text      string
	flags     regex.Flags
	isAddress bool
}

type rangeState uint8

const (
	rangeWaiting rangeState = iota
	rangeOpen
	rangeClosed
)

// command is one command of a script, with the state of its range.
type command struct {
	name     byte
	negated  bool
	state    rangeState
	from, to address
	rangeEnd int64 // the last line of an open +n or ~n range

	text   string // to insert, or a label, file name or shell command
	number int    // of q, Q or l; -1 if not given
	target int    // the index of the command that a jump or a skipped block goes to
	subst  *substitution
	table  *transliteration
	output *output
	source *source
}

// commandCost is roughly the memory that a command takes.
const commandCost = 512

// place is a position in the script, for messages.
type place struct {
	fileName string
	count    int // of expressions so far
	line     int
}

// parser adds the commands of each -e and -f to the editor's script.
type parser struct {
	*editor
	src    string
	pos    int
	origin place
	chunks int

	blocks []openBlock
	// unfinished is the command whose text goes on in the next expression.
	unfinished *command
	rawText    []byte
}

type openBlock struct {
	index  int
	origin place
	before string // the script up to the brace
}

const endOfScript = -1

func (p *parser) expression(text string) {
	p.origin.fileName = ""
	p.origin.count++
	p.parse(text)
}

func (p *parser) file(name, text string) {
	p.origin.fileName = name
	p.parse(text)
}

func (p *parser) parse(text string) {
	if most := p.meter.Budget().Limits.Script; int64(len(text)) > most {
		p.meter.Exceed(budget.Script, most)
	}
	p.src, p.pos = text, 0
	p.chunks++
	if p.chunks == 1 && strings.HasPrefix(text, "#n") {
		p.quiet = true
	}
	if p.unfinished != nil {
		p.readText(p.unfinished)
	}
	for {
		c := p.next()
		for c == ';' || c == ' ' || '\t' <= c && c <= '\r' {
			c = p.next()
		}
		if c == endOfScript {
			return
		}
		p.meter.Check()
		p.command(c)
	}
}

// finish checks the whole script, and links its jumps.
func (p *parser) finish() {
	if n := len(p.blocks); n > 0 {
		block := p.blocks[n-1]
		p.failAt(block.origin, block.before, 0, "unmatched `{'")
	}
	if p.unfinished != nil && len(p.rawText) > 0 {
		p.unfinished.text = string(p.rawText)
	}
	var labels map[string]int
	for i, cmd := range p.script {
		if cmd.name == ':' {
			if labels == nil {
				labels = map[string]int{}
			}
			labels[cmd.text] = i
		}
	}
	for i := len(p.script) - 1; i >= 0; i-- {
		if cmd := p.script[i]; cmd.name == 'b' || cmd.name == 't' || cmd.name == 'T' {
			target, ok := labels[cmd.text]
			if cmd.text == "" {
				target = len(p.script)
			} else if !ok {
				p.die("can't find label for jump to `%s'", cmd.text)
			}
			cmd.target = target
		}
	}
	p.origin.line = strings.Count(p.src, "\n") + 1
	p.scriptEnd = p.origin
}

func (p *parser) fail(format string, args ...any) {
	p.failAt(p.origin, p.src[:p.pos], p.pos, fmt.Sprintf(format, args...))
}

func (p *parser) failAt(at place, before string, char int, message string) {
	at.line = strings.Count(before, "\n") + 1
	p.scriptError(at, char, message)
}

func (e *editor) scriptError(at place, char int, message string) {
	if at.fileName != "" {
		e.call.Fatalf(badScript, "file %s line %d: %s", at.fileName, at.line, message)
	}
	e.call.Fatalf(badScript, "-e expression #%d, char %d: %s", at.count, char, message)
}

func (p *parser) next() int {
	if p.pos == len(p.src) {
		return endOfScript
	}
	p.pos++
	return int(p.src[p.pos-1])
}

// unread takes back what next returned.
func (p *parser) unread(c int) {
	if c != endOfScript {
		p.pos--
	}
}

func (p *parser) nextVisible() int {
	c := p.next()
	for c == ' ' || c == '\t' {
		c = p.next()
	}
	return c
}

func isDigit(c int) bool { return '0' <= c && c <= '9' }

// number reads the digits that start with c. With none it is 0.
func (p *parser) number(c int) int64 {
	var n int64
	for ; isDigit(c); c = p.next() {
		n = min(n, math.MaxInt64/100)*10 + int64(c-'0')
	}
	p.unread(c)
	return n
}

// restOfLine takes the newline too.
func (p *parser) restOfLine() string {
	line, _, _ := strings.Cut(p.src[p.pos:], "\n")
	p.pos = min(p.pos+len(line)+1, len(p.src))
	return line
}

func (p *parser) endCommand() {
	switch c := p.nextVisible(); c {
	case '}', '#':
		p.unread(c)
	case endOfScript, '\n', ';':
	default:
		p.fail("extra characters after command")
	}
}

// address reads one that starts with c, if any does.
func (p *parser) address(c int) (a address) {
	switch {
	case c == '/' || c == '\\':
		if c == '\\' {
			c = p.next()
		}
		text := p.delimited(c, true, "unterminated address regex")
		var flags regex.Flags
		for c = p.nextVisible(); !p.posix && (c == 'I' || c == 'M'); c = p.nextVisible() {
			flags |= patternFlag(c)
		}
		p.unread(c)
		a = address{kind: atMatch, pattern: p.compile(text, flags)}
		a.pattern.isAddress = true
	case isDigit(c):
		a = address{kind: atLine, n: p.number(c)}
		c = p.nextVisible()
		if c != '~' || p.posix {
			p.unread(c)
		} else if a.step = p.number(p.nextVisible()); a.step > 0 {
			a.kind = atStep
		}
	case c == '+' && !p.posix:
		a = address{kind: afterCount, n: p.number(p.nextVisible())}
	case c == '~' && !p.posix:
		a = address{kind: atMultiple, n: p.number(p.nextVisible())}
	case c == '$':
		a.kind = atLast
	}
	return a
}

// addresses reads all that comes before a command's name, and returns the name.
func (p *parser) addresses(cmd *command, c int) int {
	cmd.from = p.address(c)
	if cmd.from.kind >= afterCount {
		if cmd.from.n > 0 {
			p.fail("invalid usage of +N or ~N as first address")
		}
		cmd.from.kind = anyLine
	}
	if cmd.from.kind != noAddress {
		c = p.nextVisible()
		if c == ',' {
			cmd.to = p.address(p.nextVisible())
			if cmd.to.kind == noAddress {
				p.fail("unexpected `,'")
			}
			c = p.nextVisible()
		}
		prepends := cmd.to.kind == noAddress && c == 'r'
		if cmd.startsAtZero() && (cmd.to.kind != atMatch && !prepends || p.posix) {
			p.fail("invalid usage of line address 0")
		}
	}
	if c == '!' {
		cmd.negated = true
		c = p.nextVisible()
		if c == '!' {
			p.fail("multiple `!'s")
		}
	}
	return c
}

func (cmd *command) startsAtZero() bool { return cmd.from.kind == atLine && cmd.from.n == 0 }

func (p *parser) command(c int) {
	p.meter.Alloc(commandCost)
	cmd := &command{number: -1}
	c = p.addresses(cmd, c)
	if c == endOfScript {
		p.fail("missing command")
	}
	cmd.name = byte(c)
	if p.posix && strings.IndexByte("eFvzQTRW", cmd.name) >= 0 {
		p.fail("unknown command: `%c'", c)
	}
	if cmd.to.kind != noAddress && (c == 'q' || c == 'Q' || p.posix && strings.IndexByte("ail=r", cmd.name) >= 0) {
		p.fail("command only uses one address")
	}
	switch c {
	case '#':
		if cmd.from.kind != noAddress {
			p.fail("comments don't accept any addresses")
		}
		p.restOfLine()
	case 'v':
		if newer(p.label(), "4.9") {
			p.fail("expected newer version of sed")
		}
		p.strict = false
	default:
		p.arguments(cmd)
		p.script = append(budget.Grow(p.meter, p.script, 1, 8), cmd)
	}
}

// newer compares dotted versions.
func newer(a, b string) bool {
	for a != "" {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		if x != y {
			return y == "" || x != "" && !isDigit(int(x[0])) || leadingNumber(x) >= leadingNumber(y)
		}
	}
	return false
}

// arguments reads what follows a command's name.
func (p *parser) arguments(cmd *command) {
	switch cmd.name {
	case '{':
		p.blocks = append(p.blocks, openBlock{len(p.script), p.origin, p.src[:p.pos]})
	case '}':
		p.closeBlock(cmd)
	case ':':
		if cmd.from.kind != noAddress {
			p.fail(": doesn't want any addresses")
		}
		cmd.text = p.label()
		if cmd.text == "" {
			p.fail(`":" lacks a label`)
		}
	case 'b', 't', 'T':
		cmd.text = p.label()
	case 'a', 'i', 'c', 'e':
		p.textArgument(cmd)
	case 'l', 'q', 'Q':
		if c := p.nextVisible(); isDigit(c) && !p.posix {
			cmd.number = int(min(p.number(c), math.MaxInt32))
		} else {
			p.unread(c)
		}
		p.endCommand()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		p.endCommand()
	case 'r':
		cmd.text = p.fileName()
	case 'R':
		cmd.text = p.fileName()
		cmd.source = p.openSource(cmd.text)
	case 'w', 'W':
		cmd.text = p.fileName()
		cmd.output = p.openOutput(cmd.text)
	case 's':
		p.substitution(cmd)
	case 'y':
		cmd.table = p.transliteration()
		p.endCommand()
	default:
		p.fail("unknown command: `%s'", []byte{cmd.name})
	}
}

func (p *parser) closeBlock(cmd *command) {
	last := len(p.blocks) - 1
	if last < 0 {
		p.fail("unexpected `}'")
	}
	if cmd.from.kind != noAddress {
		p.fail("`}' doesn't want any addresses")
	}
	p.endCommand()
	p.script[p.blocks[last].index].target = len(p.script)
	p.blocks = p.blocks[:last]
}

func (p *parser) label() string {
	p.unread(p.nextVisible())
	rest := p.src[p.pos:]
	if end := strings.IndexAny(rest, " \t\n;}#"); end >= 0 {
		rest = rest[:end]
	}
	p.pos += len(rest)
	return rest
}

func (p *parser) refuseInSandbox() {
	if p.sandbox {
		p.fail("e/r/w commands disabled in sandbox mode")
	}
}

func (p *parser) fileName() string {
	p.refuseInSandbox()
	p.unread(p.nextVisible())
	name := p.restOfLine()
	if name == "" {
		p.fail("missing filename in r/R/w/W commands")
	}
	return name
}

// textArgument reads the text of a, i, c or e, on the same line or after a backslash.
func (p *parser) textArgument(cmd *command) {
	const expected = "expected \\ after `a', `c' or `i'"
	if cmd.name == 'e' {
		p.refuseInSandbox()
	}
	p.rawText = p.rawText[:0]
	switch c := p.nextVisible(); {
	case cmd.name == 'e' && (c == endOfScript || c == '\n'):
		return
	case c == endOfScript, c != '\\' && p.posix:
		p.fail("%s", expected)
	case c != '\\':
		p.unread(c)
	default:
		c = p.next()
		if c == endOfScript {
			p.leaveUnfinished(cmd)
			return
		}
		if c != '\n' {
			p.unread(c)
		}
	}
	p.readText(cmd)
}

func (p *parser) leaveUnfinished(cmd *command) {
	if p.posix {
		p.fail("incomplete command")
	}
	p.unfinished = cmd
}

// readText reads up to a newline that has no backslash before it.
func (p *parser) readText(cmd *command) {
	p.unfinished = nil
	for c := p.next(); c != endOfScript && c != '\n'; c = p.next() {
		if c == '\\' {
			c = p.next()
			if c == endOfScript {
				p.rawText = append(p.rawText, '\n')
				p.leaveUnfinished(cmd)
				return
			}
			p.rawText = append(p.rawText, '\\')
		}
		p.rawText = append(p.rawText, byte(c))
	}
	p.meter.Alloc(2 * len(p.rawText))
	cmd.text = p.unescape(string(p.rawText)+"\n", false)
}
