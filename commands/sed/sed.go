// Package sed is the stream editor, as GNU sed 4.9.
package sed

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the commands of this package.
func Commands() []commands.Command { return tool.Commands(spec) }

// The statuses of errors.
const (
	badScript = 1
	badInput  = 2 // a file could not be opened, and the others were edited
	failure   = 4
)

var spec = newSpec()

func newSpec() *tool.Spec {
	s := &tool.Spec{
		Name: "sed", Summary: "Edit a stream of lines with a script.", Version: "sed (GNU sed) 4.9", WriteStatus: failure,
		Usage: "[OPTION]... {script-only-if-no-other-script} [input-file]...",
		Options: []tool.Option{
			{Spec: "-n, --quiet, --silent", Help: "print only what the script asks for"},
			{Spec: "--debug", Help: "show the script, and each step of running it"},
			{Spec: "-e, --expression=SCRIPT", Help: "add SCRIPT to the script"},
			{Spec: "-f, --file=FILE", Help: "add the content of FILE to the script"},
			{Spec: "--follow-symlinks", Help: "with -i, edit the target of a link and keep the link"},
			{Spec: "-i, --in-place[=SUFFIX]", Help: "replace each file with its output; SUFFIX names a backup"},
			{Spec: "-l, --line-length=N", Help: "where the l command wraps"},
			{Spec: "--posix", Help: "turn GNU's extensions off"},
			{Spec: "-E, -r, --regexp-extended", Help: "use extended regular expressions"},
			{Spec: "-s, --separate", Help: "number the lines of each file, and find its last, apart"},
			{Spec: "--sandbox", Help: "refuse the commands e, r and w"},
			{Spec: "-u, --unbuffered", Help: "write each line at once, and read no more than is needed"},
			{Spec: "-z, --null-data, --zero-terminated", Help: "lines end in NUL"},
			{Spec: "-b, --binary", Help: "has no effect"},
		},
		Notes: "Addresses: N  $  /RE/[IM]  FIRST~STEP  A,B  A,+N  A,~N  0,/RE/  and ! to negate.\n" +
			"Commands: { } = : # a b c d D e F g G h H i l n N p P q Q r R s t T v w W x y z.\n" +
			"s/RE/TEXT/ takes the flags g, N, p, i, m, e and w FILE; TEXT may have &, \\1, \\n, \\U, \\L, \\u, \\l and \\E.",
	}
	s.BadUsage = func(c *tool.Call, err error) int {
		c.Eprintf("sed: %s\n%s", err, s.Help())
		return badScript
	}
	s.Run = func(c *tool.Call) int {
		if len(c.Operands) == 0 && !c.Has("e") && !c.Has("f") {
			c.Eprintf("%s", s.Help())
			return badScript
		}
		return run(c)
	}
	return s
}

// settings is the command line, understood.
type settings struct {
	quiet, debug, extended, separate bool
	sandbox, unbuffered              bool
	posix                            bool // no extensions
	strict                           bool // POSIX's way where GNU's differs
	inPlace, followLinks             bool
	backup                           string
	wrap                             int
	delim                            byte
	utf8                             bool
}

func run(c *tool.Call) int {
	e := &editor{call: c, meter: c.Meter, settings: settings{wrap: 70, delim: '\n', utf8: c.UTF8()}}
	defer e.cleanUp()
	_, e.strict = c.LookupEnv("POSIXLY_CORRECT")
	if n := leadingNumber(c.Getenv("COLS")); n > 1 {
		e.wrap = n - 1
	}
	p := &parser{editor: e}
	e.readOptions(p)
	e.files = c.Operands
	if p.chunks == 0 {
		p.expression(c.Operands[0])
		e.files = e.files[1:]
	}
	p.finish()
	if len(e.files) == 0 {
		if e.inPlace {
			e.die("no input files")
		}
		e.files = []string{"-"}
	}
	status := e.edit()
	e.closeOutputs()
	return status
}

// readOptions parses each script where it stands, so an option after it does not bear on it.
func (e *editor) readOptions(p *parser) {
	for _, f := range e.call.Flags {
		switch f.Name {
		case "n":
			e.quiet = true
		case "debug":
			e.debug = true
		case "e":
			p.expression(f.Value)
		case "f":
			p.file(f.Value, e.readScript(f.Value))
		case "follow-symlinks":
			e.followLinks = true
		case "i":
			e.inPlace, e.separate, e.backup = true, true, f.Value
		case "l":
			e.wrap = leadingNumber(f.Value)
		case "posix":
			e.posix, e.strict = true, true
		case "E":
			e.extended = true
		case "s":
			e.separate = true
		case "sandbox":
			e.sandbox = true
		case "u":
			e.unbuffered = true
		case "z":
			e.delim = 0
		}
	}
}

func (e *editor) readScript(name string) string {
	r, err := e.call.Open(name)
	if err != nil {
		e.die("couldn't open file %s: %s", name, vfs.Reason(err))
	}
	defer r.Close()
	data := r.All()
	e.meter.Alloc(len(data))
	return string(data)
}

// complain prints a message, which as in GNU sed overtakes the output still buffered.
func (e *editor) complain(format string, args ...any) {
	e.meter.Check()
	fmt.Fprintf(e.call.Stderr, "sed: "+format+"\n", args...)
}

func (e *editor) die(format string, args ...any) {
	e.complain(format, args...)
	e.call.Exit(failure)
}

// leadingNumber is atoi(3).
func leadingNumber(text string) int {
	digits, _ := chars.CutDigits(strings.TrimLeft(text, " \t+"))
	n, _ := strconv.Atoi(digits) // 0 if there is none
	return n
}
