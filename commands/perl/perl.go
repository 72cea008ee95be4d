// Package perl runs the Perl one-liners that people type in place of sed and awk.
// It has scalars, arrays, hashes and patterns, and no references or subroutines, and of
// modules only a few functions. The whole program is compiled first, so what it lacks fails before any
// file is touched.
package perl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns perl, and rename, which runs on it.
func Commands() []commands.Command { return tool.Commands(spec, renameSpec) }

const version = "This is the part of perl 5.36 that one-liners use; see perl --help"

var spec = &tool.Spec{
	Name: "perl", Summary: "Run a Perl one-liner, as in perl -pi -e 's/a/b/g' FILE.", Usage: "[SWITCH]... [-e CODE | SCRIPT] [FILE]...",
	Version: version, Raw: true, Run: run,
	Notes: `Switches: -e CODE, -E CODE, -n, -p, -i[SUFFIX], -l, -0[OCTAL], -a, -F PATTERN (attached), -w, -C[FLAGS], -MMODULE[=NAME,...].
It has scalars, arrays, hashes, the operators, m, s, tr, if, unless, while, foreach, BEGIN, END, <> and <STDIN>, and:
  abs chomp chr close(ARGV) defined delete die eof exists exit grep hex index int join keys last lc lcfirst length map next ord pop
  print printf push quotemeta reverse say scalar shift sort split sprintf substr uc ucfirst undef values warn
Modules: strict, warnings, utf8, Unicode::Normalize (NFC NFD NFKC NFKD), and List::Util:
  sum sum0 product min max minstr maxstr first any all none notall reduce uniq uniqstr uniqnum shuffle
For anything larger, use python3.
Text is bytes unless -C is given, and die has status 255. A hash's keys come sorted. Numbers are doubles.
After an empty match, /g moves on a character. Warnings are about operands that are undefined or not numbers.
Not supported: other modules, subroutines, references, open and other system calls, here-documents`,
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

	strict, warnings bool
	layers           layers
	uses             []string // what -M asks for, as it would follow "use"
}

func run(c *tool.Call) int {
	s := switches{separator: str("\n"), splitAt: "' '"}
	args := c.Operands
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		cluster := args[0][1:]
		args = args[1:]
		if cluster == "-" {
			break
		}
		for cluster != "" {
			cluster, args = s.read(c, cluster, args)
		}
	}
	source, script := strings.Join(s.code, "\n"), "-e"
	if s.code == nil {
		script = "-"
		if len(args) > 0 {
			script, args = args[0], args[1:]
		}
		text, err := c.ReadFile(script)
		if err != nil {
			c.Eprintf("Can't open perl script \"%s\": %s\n", script, vfs.Reason(err))
			return 2
		}
		source = string(text)
	}
	if slices.Contains(s.uses, "utf8") || strings.Contains(source, "use utf8") {
		s.layers |= layerSource
	}
	m := newMachine(c, &s)
	m.script = script
	for _, arg := range args {
		m.argv.items = append(m.argv.items, new(str(m.decode(arg, layerArguments))))
	}
	return m.run(compile(m, m.decode(source, layerSource)))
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
		s.splitAt = rest
		if rest == "" || strings.IndexByte(`/"'`, rest[0]) < 0 || strings.IndexByte(rest[1:], rest[0]) < 0 {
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
		s.separator, rest = str(string([]byte{byte(code)})), cluster[used:]
		if code > 0xff {
			s.separator = value{}
		} else if code == 0 && used > 1 {
			s.separator = str("")
		}
	case 'w':
		s.warnings = true
	case 'C':
		s.setLayers(c, rest)
		rest = ""
	case 'M', 'm':
		if module, names, listed := strings.Cut(rest, "="); listed {
			rest = module + " qw(" + strings.ReplaceAll(names, ",", " ") + ")"
		}
		s.uses, rest = append(s.uses, rest), ""
	case 'v':
		c.Out.Line(version)
		c.Exit(0)
	default:
		c.Fatalf(2, "the switch %s is not supported; see perl --help", strconv.Quote("-"+cluster))
	}
	return rest, args
}

func (s *switches) setLayers(c *tool.Call, text string) {
	chosen, ok := parseLayers(text)
	if !ok {
		c.Fatalf(fatal, "unknown Unicode option %q", text)
	}
	if chosen&layerLocale == 0 || c.UTF8() {
		s.layers = chosen &^ layerLocale
	}
}
