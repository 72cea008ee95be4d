package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

func (k kit) bashTool() Tool {
	return k.define(Tool{
		Name: "bash",
		Description: "Run a bash script, with the usual GNU tools. The working directory, variables and functions last " +
			"from one call to the next. Standard input is empty. The result is stdout and stderr together, and the " +
			"exit status if it is not 0. Long output loses its middle, and the whole is saved to a file that you can search.",
	}, []param{{name: "command", kind: kindString, help: "The script. It may have many lines."}}, k.bash)
}

func (k kit) bash(ctx context.Context, in input) (string, error) {
	var output strings.Builder
	status, err := k.sandbox.Exec(ctx, in.text("command"), &output)
	if err != nil {
		return "", fatal{err}
	}
	text := Shape(ctx, k.sandbox, output.String(), k.Options)
	if status != 0 {
		return "", fmt.Errorf("%s[exit status %d]", endLine(text), status)
	}
	return cmp.Or(text, "[no output]"), nil
}
