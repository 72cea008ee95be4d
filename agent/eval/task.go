package eval

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

//go:embed tasks
var builtIn embed.FS

// task is the content of a NAME.yaml, which docs/evals.md describes.
type task struct {
	name string

	Prompt     string
	Allow      []string
	Setup      string
	Trajectory struct {
		Must, Never []string
		MaxCalls    int `yaml:"max_calls"`
	}
	Checks    []struct{ Name, Script string }
	Rubric    string
	Reference struct {
		Calls []struct {
			Tool  string
			Input map[string]any
		}
		Answer string
	}
}

func loadTasks(source fs.FS, only []string) (tasks []task, err error) {
	if source == nil {
		if source, err = fs.Sub(builtIn, "tasks"); err != nil {
			return nil, err
		}
	}
	entries, err := fs.ReadDir(source, ".")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		extension := path.Ext(entry.Name())
		t := task{name: strings.TrimSuffix(entry.Name(), extension)}
		if !strings.EqualFold(extension, ".yaml") && !strings.EqualFold(extension, ".yml") {
			continue
		}
		names = append(names, t.name)
		if len(only) > 0 && !slices.Contains(only, t.name) {
			continue
		}
		if err := t.read(source, entry.Name()); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		tasks = append(tasks, t)
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no task %q; the tasks are: %s", name, strings.Join(names, ", "))
		}
	}
	if len(tasks) == 0 {
		return nil, errors.New("there are no tasks: each is a file NAME.yaml")
	}
	return tasks, nil
}

func (t *task) read(source fs.FS, name string) error {
	data, err := fs.ReadFile(source, name)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(t); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for _, pattern := range slices.Concat(t.Trajectory.Must, t.Trajectory.Never) {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	for _, check := range t.Checks {
		if check.Name == "" || strings.TrimSpace(check.Script) == "" {
			return errors.New("a check needs a name and a script")
		}
	}
	if strings.TrimSpace(t.Prompt) == "" || len(t.Checks)+len(t.Trajectory.Must) == 0 && t.Rubric == "" {
		return errors.New("a task needs a prompt, and checks, calls that it must make or a rubric")
	}
	return nil
}
