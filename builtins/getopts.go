package builtins

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// optionScanner is where getopts stands: at offset in the argument numbered index.
type optionScanner struct {
	args          []string
	index, offset int
}

// next returns the next option's letter, or "" at the end of the options.
func (s *optionScanner) next() string {
	if s.index > len(s.args) {
		s.index, s.offset = len(s.args)+1, 0
		return ""
	}
	arg := s.args[s.index-1]
	if s.offset == 0 || s.offset >= len(arg) {
		s.offset = 0
		if arg == "--" {
			s.index++
		}
		if arg == "--" || len(arg) < 2 || arg[0] != '-' {
			return ""
		}
		s.offset = 1
	}
	letter := shell.Detach(arg[s.offset:s.offset+1], arg)
	s.offset++
	if s.offset == len(arg) {
		s.index, s.offset = s.index+1, 0
	}
	return letter
}

// value returns the argument of the option just read.
func (s *optionScanner) value() (string, bool) {
	if s.index > len(s.args) {
		return "", false
	}
	arg := s.args[s.index-1]
	value := shell.Detach(arg[s.offset:], arg)
	s.index, s.offset = s.index+1, 0
	return value, true
}

func getopts(sh *shell.State, args []string) int {
	args, ok := operandsOf(sh, args)
	if !ok {
		return statusUsage
	} else if len(args) < 2 {
		return usage(sh, "getopts")
	}
	s := optionScanner{args: sh.Params.List, offset: sh.Vars.GetoptsOffset}
	if len(args) > 2 {
		s.args = args[2:]
	}
	index, _ := strconv.Atoi(sh.Vars.Get("OPTIND"))
	s.index = max(index, 1)
	result, optarg, hasArg, more := scanOption(sh, &s, args[0])
	expand.Set(sh, "OPTIND", strconv.Itoa(s.index))
	sh.Vars.GetoptsOffset = s.offset
	if hasArg {
		expand.Set(sh, "OPTARG", optarg)
	} else if !sh.Vars.Find("OPTARG").Is(shell.ReadOnly) {
		sh.Vars.Unset("OPTARG")
	}
	if !ast.IsName(args[1]) {
		return notIdentifier(sh, args[1])
	}
	if !expand.Set(sh, args[1], result) {
		return statusUsage
	}
	return statusOf(more)
}

func scanOption(sh *shell.State, s *optionScanner, spec string) (result, optarg string, hasArg, more bool) {
	letter := s.next()
	if letter == "" {
		return "?", "", false, false
	}
	problem, quietResult := "illegal option", "?"
	if at := strings.Index(spec, letter); at >= 0 && letter != ":" {
		if !strings.HasPrefix(spec[at+1:], ":") {
			return letter, "", false, true
		}
		if value, ok := s.value(); ok {
			return letter, value, true, true
		}
		problem, quietResult = "option requires an argument", ":"
	}
	if strings.HasPrefix(spec, ":") {
		return quietResult, letter, true, true
	}
	if sh.Vars.Get("OPTERR") != "0" {
		sh.Eprint(sh.Params.Name + ": " + problem + " -- " + letter + "\n")
	}
	return "?", "", false, true
}
