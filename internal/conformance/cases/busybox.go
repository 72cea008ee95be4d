package cases

import (
	"bytes"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// busyboxSelf is the $0 of a BusyBox test file, which one case searches.
const busyboxSelf = "self.tests"

// parseBusybox reads a shell script of calls to "testing NAME COMMAND EXPECTED FILE
// STDIN". The commands between calls prepare files for the next ones, up to an rm.
func parseBusybox(prefix string, data []byte) ([]Case, error) {
	file, err := syntax.NewParser().Parse(bytes.NewReader(data), prefix)
	if err != nil {
		return nil, err
	}
	var all []Case
	setup := ""
	for _, stmt := range simpleCommands(file) {
		var name string
		var args []*syntax.Word
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
			name, args = call.Args[0].Lit(), call.Args[1:]
		}
		switch name {
		case ".", "optional", "test", "exit":
		case "rm":
			setup = ""
		case "testing":
			c, err := busyboxCase(args, setup)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", stmt.Pos().Line(), err)
			}
			c.ID = lineID(prefix, int(stmt.Pos().Line()))
			if strings.Contains(c.Steps[0].Script, busyboxSelf) {
				c.Files[busyboxSelf] = string(data)
			}
			all = append(all, c)
		default:
			source := string(data[stmt.Pos().Offset():stmt.End().Offset()])
			setup += strings.ReplaceAll(source, "$ECHO", "echo") + "\n"
		}
	}
	return all, nil
}

// simpleCommands lists the statements that call a command or only redirect, in order.
func simpleCommands(file *syntax.File) []*syntax.Stmt {
	var list []*syntax.Stmt
	syntax.Walk(file, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		if stmt.Cmd == nil || ok && len(call.Args) > 0 {
			list = append(list, stmt)
		}
		return !ok
	})
	return list
}

func busyboxCase(words []*syntax.Word, setup string) (Case, error) {
	cfg := &expand.Config{Env: expand.ListEnviron("0="+busyboxSelf, "ECHO=echo")}
	args, err := expand.Fields(cfg, words...)
	if err != nil {
		return Case{}, err
	}
	if len(args) != 5 {
		return Case{}, fmt.Errorf("testing has %d arguments, want 5", len(args))
	}
	for i := 2; i < len(args); i++ { // these three go through echo -e
		if args[i], _, err = expand.Format(cfg, "%b", args[i:i+1]); err != nil {
			return Case{}, err
		}
	}
	step := Step{Script: setup + args[1], Stdout: args[2], Stdin: args[4]}
	return Case{Title: args[0], Files: map[string]string{"input": args[3]}, Steps: []Step{step}}, nil
}
