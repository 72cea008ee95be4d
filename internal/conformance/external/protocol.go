// Package external runs cases on any shell that speaks a protocol of JSON lines: one
// request on its input for each case, and one response on its output.
// docs/conformance.md describes the protocol.
package external

import (
	"cmp"
	"maps"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// request is a case without its expected output.
type request struct {
	ID    string                   `json:"id"`
	Cwd   string                   `json:"cwd"`
	Env   map[string]string        `json:"env"`
	Dirs  []string                 `json:"dirs"`
	Files map[string]cases.Content `json:"files"`
	Steps []step                   `json:"steps"`
}

type step struct {
	Script cases.Content `json:"script"`
	Stdin  cases.Content `json:"stdin"`
}

type response struct {
	ID    string
	Steps []struct {
		Stdout, Stderr cases.Content
		Status         int
	}
	Error string
}

// defaultEnv is what real bash and vbash start with.
var defaultEnv = map[string]string{
	"HOME": cases.Home, "USER": "user", "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC",
}

func newRequest(c *cases.Case) request {
	files, dirs := c.Tree()
	req := request{
		ID:    c.ID,
		Cwd:   c.WorkDir(),
		Env:   maps.Clone(defaultEnv),
		Dirs:  append(dirs, cases.Home, "/tmp", c.WorkDir()),
		Files: map[string]cases.Content{},
	}
	maps.Copy(req.Env, c.Env)
	for name, text := range files {
		req.Files[name] = cases.Content(text)
	}
	for _, s := range c.Steps {
		req.Steps = append(req.Steps, step{cases.Content(s.Script), cases.Content(s.Stdin)})
	}
	return req
}

// outputs returns the steps that finished, and why the next did not, if there is one.
func (r *response) outputs(steps int) (outputs []cases.Output, fault string) {
	for _, s := range r.Steps[:min(steps, len(r.Steps))] {
		outputs = append(outputs, cases.Output{Stdout: string(s.Stdout), Stderr: string(s.Stderr), Status: s.Status})
	}
	if len(outputs) < steps {
		return outputs, cmp.Or(r.Error, "the response lacks this step")
	}
	return outputs, ""
}
