// Package sqlite is the sqlite3 command, which a host adds to a sandbox:
//
//	vbash.New(vbash.Config{Commands: []commands.Command{sqlite.Command()}})
//
// Its databases are files of the sandbox, and it runs under the sandbox's limits.
package sqlite

import (
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Command returns the sqlite3 command. SQLite is set up only when a script runs it.
func Command() commands.Command { return tool.Commands(spec)[0] }

var spec = &tool.Spec{
	Name: "sqlite3", Summary: "Run SQL on a SQLite database.", Usage: "[OPTION]... [DATABASE [SQL]...]", Raw: true, Run: run,
	Version: engineVersion, Notes: optionHelp + "\n\n" + dotHelp,
}

const engineVersion = "3.54.1"

const optionHelp = `With no SQL, statements and dot commands are read from standard input.
  -list -csv -tabs -ascii -line -json -quote -html -column -table -box -markdown   the output mode
  -header, -noheader   print the names of columns, or do not
  -separator SEP, -newline SEP, -nullvalue TEXT   what ends a column and a row, and stands for NULL
  -cmd COMMAND, -init FILE   run this first
  -bail   stop at the first error       -echo   print the input
  -readonly   change nothing            -batch   no effect
  -version, -help`

// shell is one run of sqlite3.
type shell struct {
	format
	c        *tool.Call
	db       *database // nil until it is needed
	file     string
	readOnly bool

	out  *tool.Writer
	pipe *outputPipe // where out leads, if to a command
	once bool        // out goes back to standard output after the next command

	bail, echo, changes, timer bool
	depth                      int // of .read
}

func run(c *tool.Call) int {
	s := &shell{c: c, out: c.Out, format: format{mode: "list", columnEnd: "|", rowEnd: "\n"}}
	defer s.closeDatabase()
	defer s.resetOutput()
	first, scripts := s.parse(c.Operands)
	for _, text := range first {
		if status := s.argument(text); status != 0 && s.bail {
			return status
		}
	}
	if len(scripts) == 0 {
		return s.readScript(c.NewReader(c.Stdin))
	}
	for _, text := range scripts {
		if status := s.argument(text); status != 0 {
			return status
		}
	}
	return 0
}

// parse returns what -init and -cmd ask for, and the operands after the database's name.
func (s *shell) parse(args []string) (first, scripts []string) {
	named := false
	for ; len(args) > 0; args = args[1:] {
		option := strings.TrimPrefix(strings.TrimPrefix(args[0], "-"), "-")
		switch takesValue := strings.Contains(" separator newline nullvalue cmd init ", " "+option+" "); {
		case option == args[0] && !named:
			s.file, named = option, true
		case option == args[0]:
			scripts = append(scripts, option)
		case !takesValue:
			s.setFlag(option, args[0])
		case len(args) == 1:
			s.c.Fatalf(1, "Error: missing argument to %s", args[0])
		default:
			args = args[1:]
			first = s.setValue(option, args[0], first)
		}
	}
	return first, scripts
}

func (s *shell) setValue(option, value string, first []string) []string {
	switch option {
	case "separator":
		s.columnEnd = value
	case "newline":
		s.rowEnd = value
	case "nullvalue":
		s.null = value
	case "cmd":
		first = append(first, value)
	case "init":
		first = append([]string{`.read "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`}, first...)
	}
	return first
}

func (s *shell) setFlag(option, typed string) {
	switch option {
	case "list", "line", "json", "html", "column", "table", "box", "markdown":
		s.mode = option
	case "csv":
		s.mode, s.columnEnd = option, ","
	case "tabs", "ascii", "quote":
		s.setMode(option)
	case "header", "noheader":
		s.headers, s.headersSet = option == "header", true
	case "bail":
		s.bail = true
	case "echo":
		s.echo = true
	case "readonly":
		s.readOnly = true
	case "batch":
	case "version":
		s.c.Out.Line(engineVersion)
		s.c.Exit(0)
	case "help":
		s.c.Eprintf("Usage: sqlite3 [OPTION]... [DATABASE [SQL]...]\n%s\n", optionHelp)
		s.c.Exit(1)
	default:
		s.c.Fatalf(1, "Error: unknown option: %s\nUse -help for a list of options.", typed)
	}
}

// argument runs a dot command or some SQL from the command line.
func (s *shell) argument(text string) int {
	if strings.HasPrefix(text, ".") {
		return s.dot(text)
	}
	defer s.endOnce()
	f := s.execute(text)
	switch {
	case f == nil:
		return 0
	case f.stepping:
		s.c.Eprintf("Error: stepping, %s\n", f)
	default:
		s.c.Eprintf("Error: in prepare, %s\n", f)
	}
	return f.code
}

func (s *shell) resetOutput() {
	out := s.out
	s.out, s.once = s.c.Out, false
	if out != s.c.Out {
		out.Close()
		s.runPipe()
	}
}

func (s *shell) endOnce() {
	if s.once {
		s.resetOutput()
	}
}
