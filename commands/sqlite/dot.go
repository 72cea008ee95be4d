package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

const dotHelp = `Dot commands:
  .tables [PATTERN]   .indexes [TABLE]   .schema [PATTERN]   .databases   .dump [--data-only] [PATTERN]...
  .import [--csv|--ascii] [--skip N] FILE TABLE   .read FILE   .open [--new|--readonly] [FILE]
  .backup FILE   .save FILE   .restore FILE   .output [FILE]   .once FILE   .print TEXT...   .shell COMMAND
  .mode MODE [TABLE] [--wrap N] [--wordwrap on|off] [--quote]   .headers on|off   .width N...
  .separator COLUMN [ROW]   .nullvalue TEXT   .parameter set|unset|list|clear|init   .timeout MS
  .bail .echo .changes .timer on|off   .help   .quit   .exit [STATUS]

Not supported: other options and dot commands; loading extensions; ATTACH of a URI or a computed name`

// dotCommand is one of the shell's own commands. Any start of its name that is no
// shorter than least will do.
type dotCommand struct {
	name             string
	least            int
	minArgs, maxArgs int // a negative maxArgs is no bound
	usage            string
	run              func(s *shell, args []string) error
	usesEngine       bool
}

func dotCommands() []dotCommand {
	toggle := func(name string, least int, field func(*shell) *bool) dotCommand {
		return dotCommand{name, least, 1, 1, "on|off", func(s *shell, args []string) error {
			*field(s) = s.boolean(args[0])
			return nil
		}, false}
	}
	return []dotCommand{
		{"backup", 3, 1, 2, "?DB? FILE", (*shell).backup, true},
		toggle("bail", 3, func(s *shell) *bool { return &s.bail }),
		toggle("changes", 3, func(s *shell) *bool { return &s.changes }),
		{"databases", 2, 0, -1, "", (*shell).databases, true},
		{"dump", 1, 0, -1, "", (*shell).dump, true},
		toggle("echo", 1, func(s *shell) *bool { return &s.echo }),
		{"exit", 1, 0, -1, "", (*shell).exit, false},
		toggle("headers", 1, func(s *shell) *bool { s.headersSet = true; return &s.headers }),
		{"help", 1, 0, -1, "", func(s *shell, _ []string) error { s.out.Line(dotHelp); return nil }, false},
		{"import", 1, 0, -1, "", (*shell).importFile, true},
		{"indexes", 1, 0, 1, "?LIKE-PATTERN?", (*shell).indexes, true},
		{"indices", 1, 0, 1, "?LIKE-PATTERN?", (*shell).indexes, true},
		{"mode", 1, 0, -1, "", (*shell).dotMode, false},
		{"nullvalue", 1, 1, 1, "STRING", func(s *shell, args []string) error { s.null = args[0]; return nil }, false},
		{"open", 2, 0, -1, "", (*shell).reopen, false},
		{"output", 1, 0, 1, "?FILE?", (*shell).output, false},
		{"once", 1, 1, 1, "FILE", func(s *shell, args []string) error { err := s.output(args); s.once = err == nil; return err }, false},
		{"parameter", 3, 1, 3, "set|unset|list|clear|init ?NAME? ?VALUE?", (*shell).parameter, true},
		{"print", 3, 0, -1, "", func(s *shell, args []string) error { s.out.Line(strings.Join(args, " ")); return nil }, false},
		{"quit", 1, 0, -1, "", func(s *shell, _ []string) error { return s.exit(nil) }, false},
		{"read", 3, 1, 1, "FILE", (*shell).read, false},
		{"restore", 3, 1, 2, "?DB? FILE", (*shell).restore, true},
		{"save", 3, 1, 2, "?DB? FILE", (*shell).backup, true},
		{"schema", 1, 0, -1, "", (*shell).schema, true},
		{"separator", 1, 1, 2, "COL ?ROW?", (*shell).separator, false},
		{"shell", 2, 1, -1, "COMMAND", (*shell).system, false},
		{"system", 2, 1, -1, "COMMAND", (*shell).system, false},
		{"tables", 2, 0, -1, "", (*shell).tables, true},
		{"timeout", 5, 0, 1, "MS", (*shell).timeout, true},
		toggle("timer", 5, func(s *shell) *bool { return &s.timer }),
		{"width", 1, 0, -1, "", (*shell).width, false},
	}
}

// reported is the status of a dot command that has said what went wrong.
type reported int

func (r reported) Error() string { return "status " + strconv.Itoa(int(r)) }

func (s *shell) dot(line string) int {
	s.c.Meter.Step()
	s.c.Meter.Alloc(20 * len(line))
	defer s.c.Meter.Free(20 * len(line))
	words := splitWords(line[1:])
	if len(words) == 0 {
		return 0
	}
	if s.once && !strings.HasPrefix("once", words[0]) {
		defer s.endOnce()
	}
	all, args := dotCommands(), words[1:]
	i := slices.IndexFunc(all, func(d dotCommand) bool { return len(words[0]) >= d.least && strings.HasPrefix(d.name, words[0]) })
	var err error
	switch {
	case i < 0:
		err = fmt.Errorf("unknown command or invalid arguments:  %q. Enter \".help\" for help", words[0])
	case len(args) < all[i].minArgs || all[i].maxArgs >= 0 && len(args) > all[i].maxArgs:
		s.c.Eprintf("Usage: .%s %s\n", all[i].name, all[i].usage)
		return 1
	case all[i].usesEngine:
		s.out.Space() // its buffer outlasts what is charged here
		s.c.Out.Space()
		held := s.c.Meter.Held()
		s.open().guard(func() { err = all[i].run(s, args) })
		s.c.Meter.FreeTo(held)
	default:
		err = all[i].run(s, args)
	}
	if status, ok := errors.AsType[reported](err); ok || err == nil {
		return int(status)
	}
	s.c.Eprintf("Error: %s\n", message(err))
	return 1
}

// splitWords takes a dot command apart. Backslashes count everywhere but in single quotes.
func splitWords(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimLeft(line, " \t") {
		ends, literal := " \t", line[0] == '\''
		if literal || line[0] == '"' {
			ends, line = line[:1], line[1:]
		}
		var word []byte
		for ; line != "" && strings.IndexByte(ends, line[0]) < 0; line = line[1:] {
			b := line[0]
			if b == '\\' && !literal && len(line) > 1 {
				line = line[1:]
				if value, used := printf.Number(line, 8, 3); used > 0 {
					b, line = byte(value), line[used-1:]
				} else if i := strings.IndexByte("abtnvfr", line[0]); i >= 0 {
					b = "\a\b\t\n\v\f\r"[i]
				} else {
					b = line[0]
				}
			}
			word = append(word, b)
		}
		words, line = append(words, string(word)), line[min(len(line), 1):]
	}
	return words
}

func (s *shell) boolean(word string) bool {
	if n, err := strconv.Atoi(word); err == nil {
		return n != 0
	}
	switch strings.ToLower(word) {
	case "on", "yes":
		return true
	case "off", "no":
	default:
		s.c.Eprintf("ERROR: Not a boolean value: \"%s\". Assuming \"no\".\n", word)
	}
	return false
}

// number reads an integer, or 0.
func number(word string) int {
	n, _ := strconv.ParseInt(word, 10, 32)
	return int(n)
}

// optionName returns an option without its one or two dashes, or "" for an operand.
func optionName(word string) string {
	if len(word) < 2 || word[0] != '-' {
		return ""
	}
	return strings.TrimPrefix(word[1:], "-")
}

func unknownOption(word string) error { return fmt.Errorf("the option %s is not supported", word) }

func (s *shell) exit(args []string) error {
	s.c.Exit(number(cmp.Or(args...)) & 0xff)
	return nil
}

func (s *shell) separator(args []string) error {
	s.columnEnd = args[0]
	if len(args) > 1 {
		s.rowEnd = args[1]
	}
	return nil
}

func (s *shell) width(args []string) error {
	s.widths = nil
	for _, arg := range args {
		s.widths = append(s.widths, number(arg))
	}
	return nil
}

func (s *shell) timeout(args []string) error {
	return s.db.BusyTimeout(time.Duration(number(cmp.Or(args...))) * time.Millisecond)
}

func (s *shell) dotMode(args []string) error {
	var operands []string
	wrap, wordWrap, quoted := 60, false, false
	for ; len(args) > 0; args = args[1:] {
		switch option := optionName(args[0]); {
		case option == "":
			operands = append(operands, args[0])
		case option == "wrap" && len(args) > 1:
			args, wrap = args[1:], max(number(args[1]), 0)
		case option == "wordwrap" && len(args) > 1:
			args, wordWrap = args[1:], s.boolean(args[1])
		case option == "ww":
			wordWrap = true
		case option == "quote" || option == "noquote":
			quoted = option == "quote"
		default:
			return unknownOption(args[0])
		}
	}
	if len(operands) == 0 {
		s.showMode()
		return nil
	}
	modes := []string{"lines", "columns", "list", "html", "tcl", "csv", "tabs", "insert", "quote", "ascii", "markdown", "table", "box", "json", "qbox"}
	i := slices.IndexFunc(modes, func(mode string) bool { return strings.HasPrefix(mode, operands[0]) })
	if i < 0 {
		return errors.New("mode should be one of: ascii box column csv html insert json line list markdown qbox quote table tabs tcl")
	}
	s.wrap, s.wordWrap, s.quoted, s.table = wrap, wordWrap, quoted, identifier(cmp.Or(cmp.Or(operands[1:]...), "table"))
	s.setMode(modes[i])
	return nil
}

func (s *shell) setMode(mode string) {
	s.mode = mode
	switch mode {
	case "lines":
		s.mode, s.rowEnd = "line", "\n"
	case "columns":
		s.mode, s.rowEnd, s.headers = "column", "\n", s.headers || !s.headersSet
	case "list":
		s.columnEnd, s.rowEnd = "|", "\n"
	case "tcl":
		s.columnEnd, s.rowEnd = " ", "\n"
	case "csv":
		s.columnEnd, s.rowEnd = ",", "\r\n"
	case "tabs":
		s.mode, s.columnEnd = "list", "\t"
	case "quote":
		s.columnEnd, s.rowEnd = ",", "\n"
	case "ascii":
		s.columnEnd, s.rowEnd = "\x1f", "\x1e"
	case "qbox":
		s.mode, s.quoted = "box", true
	}
}

func (s *shell) showMode() {
	s.out.String("current output mode: " + s.mode)
	if s.columnar() {
		wordWrap, quote := "off", "noquote"
		if s.wordWrap {
			wordWrap = "on"
		}
		if s.quoted {
			quote = "quote"
		}
		s.out.Printf(" --wrap %d --wordwrap %s --%s", s.wrap, wordWrap, quote)
	}
	s.out.Byte('\n')
}

func (s *shell) output(args []string) error {
	s.resetOutput()
	name := cmp.Or(cmp.Or(args...), "stdout")
	switch {
	case name == "stdout":
		return nil
	case name == "stderr":
		name = "/dev/stderr"
	case name == "off":
		name = "/dev/null"
	case name[0] == '|':
		s.pipe = &outputPipe{name[1:], s.c.NewCapture()}
		s.out = s.c.NewWriter(s.pipe.input)
		return nil
	case name[0] == '-':
		return fmt.Errorf("output to %s is not supported", name)
	}
	s.c.Out.Flush()
	out, err := s.c.Create(name, strings.HasPrefix(name, "/dev/"))
	if err != nil {
		return fmt.Errorf("cannot open \"%s\"\nError: cannot write to \"%[1]s\"", name)
	}
	s.out = out
	return nil
}

// maxReadDepth is the real program's.
const maxReadDepth = 25

func (s *shell) read(args []string) error {
	if s.depth >= maxReadDepth {
		return fmt.Errorf("Input nesting limit (%d) reached. Check recursion.", maxReadDepth)
	}
	r, err := s.openInput(args[0])
	if err != nil || r.Info().IsDir() {
		return fmt.Errorf("cannot open \"%s\"", args[0])
	}
	s.depth++
	defer func() { s.depth-- }()
	return reported(s.readScript(r))
}

func (s *shell) reopen(args []string) error {
	s.closeDatabase()
	fresh := false
	s.file, s.readOnly = "", false
	for _, arg := range args {
		switch optionName(arg) {
		case "":
			s.file = arg
		case "new":
			fresh = true
		case "readonly":
			s.readOnly = true
		default:
			return unknownOption(arg)
		}
	}
	if fresh {
		_ = s.c.FS.Remove(s.c.Ctx, s.c.Path(s.file)) // it need not exist
	}
	s.open()
	return nil
}

func (s *shell) system(args []string) error {
	words := slices.Clone(args)
	for i, word := range words {
		if strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	s.out.Flush()
	status, err := s.c.Spawn(system.Child{Args: []string{"/bin/sh", "-c", strings.Join(words, " ")}})
	if err != nil {
		return errors.New(vfs.Reason(err))
	} else if status != 0 {
		s.c.Eprintf("System command returns %d\n", status<<8)
	}
	return nil
}

// copyTarget reads the arguments of .backup and .restore.
func (s *shell) copyTarget(args []string, readOnly bool) (schema, uri string, err error) {
	schema = "main"
	if len(args) == 2 {
		schema = args[0]
	}
	if optionName(args[0]) != "" {
		return "", "", unknownOption(args[0])
	}
	uri, err = s.db.uri(args[len(args)-1], readOnly)
	if s.db.needsWAL { // the copy has a connection of its own
		uri += "&_pragma=locking_mode(exclusive)"
	}
	return schema, uri, err
}

func (s *shell) backup(args []string) error {
	schema, uri, err := s.copyTarget(args, false)
	if err != nil {
		return err
	}
	return s.db.Backup(schema, uri)
}

func (s *shell) restore(args []string) error {
	schema, uri, err := s.copyTarget(args, true)
	if err != nil {
		return err
	}
	return s.db.Restore(schema, uri)
}

func (s *shell) parameter(args []string) error {
	db, ignore := s.db, func(*sqlite3.Stmt) {}
	// Only the schema's owner may make a table with such a name.
	was, _ := db.Config(sqlite3.DBCONFIG_WRITABLE_SCHEMA)
	_, _ = db.Config(sqlite3.DBCONFIG_WRITABLE_SCHEMA, true)
	err := db.Exec("CREATE TABLE IF NOT EXISTS " + parameters + "(key TEXT PRIMARY KEY, value) WITHOUT ROWID")
	_, _ = db.Config(sqlite3.DBCONFIG_WRITABLE_SCHEMA, was)
	switch {
	case err != nil || args[0] == "init":
		return err
	case args[0] == "clear":
		return db.Exec("DROP TABLE " + parameters)
	case args[0] == "list":
		return db.query("SELECT printf('%-*s %s', max(length(key)) OVER (), key, quote(value)) FROM "+parameters+" ORDER BY key",
			func(row *sqlite3.Stmt) { s.out.Line(row.ColumnText(0)) })
	case args[0] == "unset" && len(args) == 2:
		return db.query("DELETE FROM "+parameters+" WHERE key=?", ignore, args[1])
	case args[0] == "set" && len(args) == 3:
		if db.query("REPLACE INTO "+parameters+" VALUES(?,"+args[2]+")", ignore, args[1]) == nil {
			return nil
		}
		return db.query("REPLACE INTO "+parameters+" VALUES(?,?)", ignore, args[1], args[2])
	}
	return errors.New("usage: .parameter set|unset|list|clear|init ?NAME? ?VALUE?")
}
