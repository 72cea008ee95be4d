// Package perl runs the Perl one-liners that people type in place of sed and awk.
// It has scalars, arrays, hashes and patterns, and no references, subroutines or
// modules. The whole program is compiled first, so what it lacks fails before any
// file is touched.
package perl

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's command.
func Commands() []commands.Command { return tool.Commands(spec) }

const version = "This is the part of perl 5.36 that one-liners use; see perl --help"

var spec = &tool.Spec{
	Name: "perl", Summary: "Run a Perl one-liner, as in perl -pi -e 's/a/b/g' FILE.", Usage: "[SWITCH]... [-e CODE | SCRIPT] [FILE]...",
	Version: version, Raw: true, Run: run,
	Notes: `Switches: -e CODE, -E CODE, -n, -p, -i[SUFFIX], -l, -0[OCTAL], -a, -F PATTERN (attached).
It has scalars, arrays, hashes, the operators, m, s, tr, if, unless, while, foreach, BEGIN, END, <> and <STDIN>, and:
  abs chomp chr close(ARGV) defined delete die eof exists exit grep hex index int join keys last lc lcfirst length map next ord pop
  print printf push quotemeta reverse say scalar shift sort split sprintf substr uc ucfirst undef values warn
Text is bytes, and die has status 255. A hash's keys come sorted. Numbers are doubles.
After an empty match, /g moves on a byte. "use strict" and "use warnings" check nothing.
Not supported: modules, subroutines, references, open and other system calls, here-documents, -C, -M and -w`,
}

// fatal is the status of die, and of a program that does not compile.
const fatal = 255

// switches is the command line.
type switches struct {
	code          []string
	loop, print   bool
	chomp, split  bool
	splitAt       string
	inPlace       bool
	backup        string
	separator     value // $/
	afterEachLine value // $\
}

func run(c *tool.Call) int {
	s := switches{separator: str("\n"), splitAt: "' '"}
	args := c.Operands
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		cluster := args[0][1:]
		if args = args[1:]; cluster == "-" {
			break
		}
		for cluster != "" {
			cluster, args = s.read(c, cluster, args)
		}
	}
	m := newMachine(c, &s)
	source := strings.Join(s.code, "\n")
	if s.code == nil {
		if m.script = "-"; len(args) > 0 {
			m.script, args = args[0], args[1:]
		}
		text, err := c.ReadFile(m.script)
		if err != nil {
			c.Eprintf("Can't open perl script \"%s\": %s\n", m.script, vfs.Reason(err))
			return 2
		}
		source = string(text)
	}
	for _, arg := range args {
		m.argv.items = append(m.argv.items, new(str(arg)))
	}
	return m.run(compile(m, source))
}

// read takes the first switch of a cluster, and returns the rest of it and of the arguments.
func (s *switches) read(c *tool.Call, cluster string, args []string) (string, []string) {
	rest := cluster[1:]
	switch cluster[0] {
	case 'e', 'E':
		if rest == "" && len(args) == 0 {
			c.Eprintf("No code specified for -%c.\n", cluster[0])
			c.Exit(2)
		} else if rest == "" {
			rest, args = args[0], args[1:]
		}
		s.code, rest = append(s.code, rest), ""
	case 'n':
		s.loop = true
	case 'p':
		s.loop, s.print = true, true
	case 'a':
		s.loop, s.split = true, true
	case 'F':
		if s.splitAt = rest; rest == "" || strings.IndexByte(`/"'`, rest[0]) < 0 || strings.IndexByte(rest[1:], rest[0]) < 0 {
			s.splitAt = "m\x00" + rest + "\x00"
		}
		s.loop, s.split, rest = true, true, ""
	case 'i':
		s.inPlace, s.backup, rest = true, rest, ""
	case 'l':
		s.chomp, s.afterEachLine = true, s.separator
		if code, used := printf.Number(rest, 8, 3); used > 0 {
			s.afterEachLine, rest = str(string([]byte{byte(code)})), rest[used:]
		} else if s.separator.kind != undefined && s.separator.s == "" {
			s.afterEachLine = str("\n\n")
		}
	case '0':
		code, used := printf.Number(cluster, 8, 4)
		if s.separator, rest = str(string([]byte{byte(code)})), cluster[used:]; code > 0xff {
			s.separator = value{}
		} else if code == 0 && used > 1 {
			s.separator = str("")
		}
	case 'v':
		c.Out.Line(version)
		c.Exit(0)
	default:
		c.Fatalf(2, "the switch %s is not supported; see perl --help", strconv.Quote("-"+cluster))
	}
	return rest, args
}
