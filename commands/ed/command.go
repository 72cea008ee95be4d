package ed

import (
	"slices"
	"strconv"
	"strings"
)

// execute runs one command.
func (e *editor) execute(text string) {
	e.rest = text
	e.addresses = e.readAddresses()
	if e.rest == "" {
		n := e.position(e.current + 1)
		if e.list != nil {
			n = e.position(e.current)
		}
		e.addresses = nil
		e.print(n, n, "p")
		return
	}
	name := e.next("")
	if len(e.addresses) > 0 && strings.IndexByte("eEfhHPqQu", name) >= 0 {
		panic(problem("Unexpected address"))
	}
	switch name {
	case '#':
	case 'p', 'n', 'l':
		e.print(e.current, e.current, string(name)+e.suffix())
	case 's':
		e.substitute()
	case 'g', 'v':
		e.global(name == 'g')
	case 'e', 'E', 'f', 'r', 'w', 'W', '!':
		e.fileCommand(name)
	case 'k':
		_, last := e.span(e.current, e.current)
		e.marks[e.next("Invalid mark character")] = e.lines[last-1]
	case 'm', 't':
		e.transfer(name == 'm')
	case 'a', 'i', 'c', 'd', 'j', 'x', 'y', 'u':
		style := e.suffix()
		e.change(name)
		e.printCurrent(style)
	case 'G', 'V', 'z':
		e.Fatalf(1, "the command %c is not supported", name)
	default:
		e.control(name)
	}
}

// suffix reads the letters that ask to print the current line after a command.
func (e *editor) suffix() string {
	if strings.Trim(e.rest, "pnl") != "" {
		panic(badSuffix)
	}
	return e.rest
}

// control runs the commands that leave the buffer alone.
func (e *editor) control(name byte) {
	if strings.IndexByte("=hHPqQ", name) < 0 {
		panic(problem("Unknown command"))
	}
	e.suffix()
	switch name {
	case '=':
		e.Out.Line(strconv.Itoa(e.position(len(e.lines))))
	case 'h', 'H':
		e.verbose = e.verbose != (name == 'H')
		if e.explanation != "" && (name == 'h' || e.verbose) {
			e.Out.Line(string(e.explanation))
		}
	case 'P':
		e.prompting = !e.prompting
	case 'q':
		e.warnIfUnsaved()
		e.quitting = true
	case 'Q':
		e.quitting = true
	}
}

func (e *editor) warnIfUnsaved() {
	if e.modified && !e.warned {
		panic(unsaved)
	}
}

// change runs the editing commands that take no argument.
func (e *editor) change(name byte) {
	switch name {
	case 'a':
		e.insert(e.position(e.current), e.readText())
	case 'i':
		at, text := e.position(e.current), e.readText()
		e.insert(max(at-1, 0), text)
		if len(text) == 0 {
			e.current = at
		}
	case 'c', 'd':
		first, last := e.span(e.current, e.current)
		var text []*line
		if name == 'c' {
			text = e.readText()
		}
		e.yanked = slices.Clone(e.lines[first-1 : last])
		e.replace(first, last, text...)
		if len(text) == 0 {
			e.current = min(first, len(e.lines))
		}
	case 'j':
		if first, last := e.span(e.current, e.current+1); first < last {
			e.replace(first, last, e.newLine(e.text(first, last, "")))
		}
	case 'y':
		first, last := e.span(e.current, e.current)
		e.yanked = slices.Clone(e.lines[first-1 : last])
	case 'x':
		if e.yanked == nil {
			panic(problem("Nothing to put"))
		}
		e.insert(e.position(e.current), e.copies(e.yanked))
	case 'u':
		e.undo()
	}
}

// readText reads lines up to one that is only a dot.
func (e *editor) readText() (lines []*line) {
	for text, ok := e.nextLine(); ok && text != "."; text, ok = e.nextLine() {
		lines = append(lines, e.newLine(text))
	}
	return lines
}

// text joins lines, and puts end after each.
func (e *editor) text(first, last int, end string) string {
	size := 0
	for _, l := range e.lines[first-1 : last] {
		size += len(l.text) + len(end)
	}
	e.Meter.Room(size)
	var b strings.Builder
	b.Grow(size)
	for _, l := range e.lines[first-1 : last] {
		b.WriteString(l.text)
		b.WriteString(end)
	}
	return b.String()
}

// transfer moves or copies lines.
func (e *editor) transfer(move bool) {
	first, last := e.span(e.current, e.current)
	to, _ := e.address()
	style := e.suffix()
	lines := slices.Clone(e.lines[first-1 : last])
	switch {
	case !move:
		lines = e.copies(lines)
	case to >= first && to < last:
		panic(problem("Invalid destination"))
	default:
		e.replace(first, last)
		if to >= last {
			to -= len(lines)
		}
	}
	e.insert(to, lines)
	e.printCurrent(style)
}

func (e *editor) printCurrent(style string) {
	if style != "" {
		e.addresses = nil
		e.print(e.current, e.current, style)
	}
}

func (e *editor) print(first, last int, style string) {
	first, last = e.span(first, last)
	for n := first; n <= last; n++ {
		e.Meter.Check()
		if strings.Contains(style, "n") {
			e.Out.Printf("%d\t", n)
		}
		if strings.Contains(style, "l") {
			e.printEscaped(e.lines[n-1].text)
		} else {
			e.Out.Line(e.lines[n-1].text)
		}
	}
	e.current = last
}

// printEscaped shows every byte of a line, and folds it.
func (e *editor) printEscaped(text string) {
	const width = 72
	column := 0
	for _, c := range []byte(text) {
		if column >= width {
			e.Out.String("\\\n")
			column = 0
		}
		shown := string(c)
		if i := strings.IndexByte("\a\b\f\r\t\v\\$", c); i >= 0 {
			shown = `\` + `abfrtv\$`[i:i+1]
		} else if c < ' ' || c > '~' {
			shown = `\` + strconv.FormatInt(0o1000+int64(c), 8)[1:]
		}
		e.Out.String(shown)
		column += len(shown)
	}
	e.Out.Line("$")
}

// global runs a list of commands on each line that matches, or that does not.
func (e *editor) global(want bool) {
	if e.list != nil {
		panic(problem("Cannot nest global commands"))
	}
	first, last := e.span(1, len(e.lines))
	text := e.patternText(e.next("Invalid pattern delimiter"))
	re := e.compile(text, e.take("I") != 0)
	for i, l := range e.lines {
		e.Meter.Check()
		l.pending = i >= first-1 && i < last && re.MatchString(e.Meter, l.text) == want
	}
	commands := e.continued(e.rest, "\n") + "\n"
	defer func() { e.list = nil }()
	for i := 0; i < len(e.lines) && !e.quitting; {
		if !e.lines[i].pending {
			i++
			continue
		}
		e.Meter.Check()
		e.lines[i].pending = false
		e.current, e.lowest, e.list = i+1, i, new(commands)
		for command, ok := e.nextLine(); ok; command, ok = e.nextLine() {
			e.execute(command)
		}
		i = e.lowest
	}
}

// continued adds to text the lines that follow while it ends in a backslash, for which it puts joint.
func (e *editor) continued(text, joint string) string {
	var b strings.Builder
	for (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 {
		e.Meter.Alloc(2 * (len(text) + len(joint)))
		b.WriteString(text[:len(text)-1] + joint)
		text, _ = e.nextLine()
	}
	return b.String() + text
}
