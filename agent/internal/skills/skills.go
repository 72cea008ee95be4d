// Package skills reads folders that each hold a SKILL.md: YAML front matter with a
// name and a description, and then instructions for a model.
package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/vbash-dev/vbash/vfs"
)

// Dir is where a sandbox shows the skills.
const Dir = "/skills"

const (
	mainFile     = "SKILL.md"
	maxMainBytes = 100 << 10 // it goes to the model whole
	maxBytes     = 16 << 20
)

type skill struct {
	description string
	files       map[string][]byte
}

// Set is skills by name, read once.
type Set map[string]skill

// Load reads the folders at the top of each source. A skill replaces an earlier one
// of the same name.
func Load(sources ...fs.FS) (Set, error) {
	set := Set{}
	for _, source := range sources {
		if _, err := fs.Stat(source, mainFile); err == nil {
			return nil, errors.New("the folder of skills has a SKILL.md of its own; give the folder above it")
		}
		entries, err := fs.ReadDir(source, ".")
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := entry.Name()
			if info, err := fs.Stat(source, name); strings.HasPrefix(name, ".") || err == nil && !info.IsDir() {
				continue
			}
			if set[name], err = load(source, name); err != nil {
				return nil, fmt.Errorf("skill %s: %w", name, err)
			}
		}
	}
	return set, nil
}

func load(source fs.FS, name string) (s skill, err error) {
	s.files = map[string][]byte{}
	var size int64
	err = fs.WalkDir(source, name, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir():
			return nil
		case !entry.Type().IsRegular(): // a link could show the model any file of the host
			return fmt.Errorf("%s is not a regular file", file)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		if size > maxBytes {
			return fmt.Errorf("it is over %d MiB", maxBytes>>20)
		}
		s.files[strings.TrimPrefix(file, name+"/")], err = fs.ReadFile(source, file)
		return err
	})
	if err == nil {
		s.description, err = describe(name, s.files[mainFile])
	}
	return s, err
}

func describe(name string, main []byte) (string, error) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(main), "\uFEFF"), "\r\n", "\n")
	parts := regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?)\n---[ \t]*(\n|\z)`).FindStringSubmatch(text)
	switch {
	case main == nil:
		return "", errors.New("it has no " + mainFile)
	case len(main) > maxMainBytes:
		return "", fmt.Errorf("%s is over %d KiB; move some of it to other files in its folder", mainFile, maxMainBytes>>10)
	case !utf8.Valid(main):
		return "", errors.New(mainFile + " is not UTF-8")
	case parts == nil:
		return "", errors.New(mainFile + " must begin with its name and description, between two lines of ---")
	}
	var front struct{ Name, Description string }
	if err := yaml.Unmarshal([]byte("\n"+parts[1]), &front); err != nil {
		return "", fmt.Errorf("%s: %w", mainFile, err)
	}
	description := strings.Join(strings.Fields(front.Description), " ")
	switch {
	case front.Name != "" && front.Name != name:
		return "", fmt.Errorf("%s names it %q, which is not its folder's name", mainFile, front.Name)
	case description == "" || utf8.RuneCountInString(description) > 1024:
		return "", errors.New(mainFile + " needs a description of at most 1024 characters")
	}
	return description, nil
}

func (s Set) names() []string { return slices.Sorted(maps.Keys(s)) }

// Prompt lists the skills for a system prompt.
func (s Set) Prompt() string {
	if len(s) == 0 {
		return ""
	}
	text := "Before a task that one of these skills covers, read it with the skill tool. They are also in " + Dir + "/NAME/.\n"
	for _, name := range s.names() {
		text += fmt.Sprintf("- %s: %s\n", name, s[name].description)
	}
	return text
}

// Read returns a skill's whole SKILL.md, and names its other files.
func (s Set) Read(name string) (string, error) {
	found, ok := s[name]
	if !ok {
		return "", fmt.Errorf("there is no skill %q; the skills are: %s", name, strings.Join(s.names(), ", "))
	}
	text := string(found.files[mainFile])
	if len(found.files) > 1 {
		text += fmt.Sprintf("\n\nThis skill has more files in %s/.\n", path.Join(Dir, name))
	}
	return text, nil
}

// FS returns the skills' files, read-only, to mount at Dir.
func (s Set) FS() (vfs.FS, error) {
	files := map[string]vfs.Lazy{}
	for name, skill := range s {
		for file, data := range skill.files {
			files[name+"/"+file] = vfs.Lazy{Size: int64(len(data)), Load: func(context.Context) ([]byte, error) { return data, nil }}
		}
	}
	return vfs.NewLazy(files)
}
