package tools

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// answerers are the commands whose status 1 means "no match" or "they differ".
var answerers = []string{"grep", "egrep", "fgrep", "zgrep", "rg", "diff", "cmp", "git diff", "git grep"}

// maxParsed bounds the size of a script that is worth a look, since the
// parser recurses on its nesting.
const maxParsed = 16 << 10

// isAnswer reports whether a script's status 1 came from a command such as grep, and not
// from a failure. A command that fails says so, in a line that starts with its name.
func isAnswer(script, output string) bool {
	if len(script) > maxParsed {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	names := deciders(file.Stmts)
	isAnswerer := func(name string) bool { return slices.Contains(answerers, name) }
	if !slices.ContainsFunc(names, isAnswerer) || slices.Contains(names, "false") || slices.Contains(names, "exit") {
		return false
	}
	for line := range strings.Lines(output) {
		speaker, _, found := strings.Cut(line, ": ")
		if found && (speaker == "bash" || slices.Contains(names, speaker) && !isAnswerer(speaker)) {
			return false
		}
	}
	return true
}

// deciders returns the commands whose status can be that of a list of statements.
func deciders(list []*syntax.Stmt) []string {
	if len(list) == 0 || list[len(list)-1].Negated {
		return nil
	}
	switch cmd := list[len(list)-1].Cmd.(type) {
	case *syntax.CallExpr:
		return []string{commandName(cmd.Args)}
	case *syntax.BinaryCmd:
		last := deciders([]*syntax.Stmt{cmd.Y})
		if cmd.Op != syntax.AndStmt {
			return last
		}
		// An earlier command that is no answerer, such as a test run, may fail in any words.
		first := deciders([]*syntax.Stmt{cmd.X})
		if slices.ContainsFunc(first, func(name string) bool { return !slices.Contains(answerers, name) && !slices.Contains(plain, name) }) {
			return []string{"false"}
		}
		return append(first, last...)
	case *syntax.Subshell:
		return deciders(cmd.Stmts)
	case *syntax.Block:
		return deciders(cmd.Stmts)
	case *syntax.ForClause:
		return deciders(cmd.Do)
	case *syntax.WhileClause:
		return deciders(cmd.Do)
	}
	return nil
}

// plain are commands that often come before an answerer, and name themselves when they fail.
var plain = strings.Fields("cd echo printf cat sort sed awk cp mv rm mkdir touch ls head tail cut tr tee find")

func commandName(args []*syntax.Word) string {
	if len(args) == 0 {
		return ""
	}
	name := path.Base(args[0].Lit())
	if name == "git" && len(args) > 1 {
		name += " " + args[1].Lit()
	}
	return name
}
