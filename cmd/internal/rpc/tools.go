package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/vbash-dev/vbash/agent/tools"
)

// toolKit is a shell's tools for a model, which are made when they are first asked for.
type toolKit struct {
	once  sync.Once
	tools []tools.Tool
}

// modelTools returns the tools of the target's shell. A sandbox keeps one shell for them.
func (t target) modelTools() []tools.Tool {
	shell := t.session
	if shell == nil {
		shell = t.toolShell()
	}
	shell.kit.once.Do(func() { shell.kit.tools = tools.New(tools.FromShell(shell.shell), tools.Options{}) })
	return shell.kit.tools
}

func (s *server) tools(ctx context.Context, p targetParams) (any, error) {
	return s.on(ctx, p, func(_ context.Context, t target) (any, error) {
		var list []map[string]any
		for _, tool := range t.modelTools() {
			list = append(list, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.Schema})
		}
		return list, nil
	})
}

type toolParams struct {
	targetParams
	Name  string
	Input json.RawMessage
}

type toolResult struct {
	Text    string     `json:"text"`
	IsError bool       `json:"isError"`
	Image   *wireImage `json:"image,omitempty"`
}

type wireImage struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"base64"`
}

func (s *server) callTool(ctx context.Context, p toolParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		all := t.modelTools()
		i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == p.Name })
		if i < 0 {
			// It is the model that chooses the name, and it can mend that.
			return toolResult{Text: "there is no tool " + strconv.Quote(p.Name), IsError: true}, nil
		}
		result, err := all[i].Call(t.countingCommands(ctx), p.Input)
		if errors.Is(err, errTooManyCommands) {
			return toolResult{Text: "the script ran more commands than are allowed", IsError: true}, nil
		}
		return toolResult{result.Text, result.IsError, (*wireImage)(result.Image)}, err
	})
}
