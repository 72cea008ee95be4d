package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const bashHelp = "Run a bash script, with the usual GNU tools. The working directory, variables and functions last " +
	"from one call to the next. Standard input is empty. The result is stdout and stderr together, and the " +
	"exit status if it is not 0. Long output loses its middle, and the whole is saved to a file that you can search."

func (k kit) bashTool() Tool {
	params := []param{{name: "command", kind: kindString, help: "The script. It may have many lines."}}
	paragraphs := []string{bashHelp}
	if s, ok := k.sandbox.(Describer); ok {
		paragraphs = append(paragraphs, s.Describe())
	}
	if k.Notes != "" {
		paragraphs = append(paragraphs, k.Notes)
	}
	if s, ok := k.sandbox.(Timer); ok {
		help := "The time limit in seconds, if the usual one does not suit."
		if most := k.mostTime(s); most > 0 {
			help += fmt.Sprintf(" At most %g.", most.Seconds())
		}
		params = append(params, param{name: "timeout", kind: kindInteger, help: help, optional: true})
	}
	return k.define(Tool{Name: "bash", Description: strings.Join(paragraphs, "\n\n")}, params, textOnly(k.bash))
}

// mostTime is the longest that a call may ask for, and negative if there is no bound.
func (k kit) mostTime(s Timer) time.Duration { return cmp.Or(k.MaxTimeout, s.Timeout()) }

func (k kit) bash(ctx context.Context, in input) (string, error) {
	script, sandbox := in.text("command"), k.sandbox
	if s, ok := sandbox.(Timer); ok && in.number("timeout") > 0 {
		limit := time.Duration(in.number("timeout")) * time.Second
		if most := k.mostTime(s); most > 0 {
			limit = min(limit, most)
		}
		sandbox = s.WithTimeout(limit)
	}
	var output strings.Builder
	status, err := sandbox.Exec(ctx, script, &output)
	if err != nil {
		return "", fatal{err}
	}
	text := Shape(ctx, k.sandbox, output.String(), k.Options)
	if status == 0 {
		return cmp.Or(text, "[no output]"), nil
	}
	text = fmt.Sprintf("%s[exit status %d]", endLine(text), status)
	if status == 1 && isAnswer(script, output.String()) {
		return text, nil
	}
	return "", errors.New(text)
}
