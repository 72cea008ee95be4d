package makefile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// searchPath is a vpath directive: where to look for the files that match a pattern.
type searchPath struct {
	pattern []string // It has one element.
	dirs    []string
}

func (m *maker) directories(text string) []string { return m.names(strings.ReplaceAll(text, ":", " ")) }

// vpath carries out a directive. Without directories it forgets those of its pattern, or of all.
func (m *maker) vpath(text string) {
	pattern, dirs := firstWord(text)
	m.keep(text)
	if list := m.directories(dirs); len(list) > 0 {
		m.searchPaths = append(m.searchPaths, searchPath{[]string{pattern}, list})
		return
	}
	m.searchPaths = slices.DeleteFunc(m.searchPaths, func(s searchPath) bool { return pattern == "" || s.pattern[0] == pattern })
}

// locate looks for a file here, and then by vpath and VPATH. A file that is nowhere keeps its name.
func (m *maker) locate(name string) (file string, info vfs.Info, found bool) {
	info, err := m.Stat(name)
	if err == nil || path.IsAbs(name) {
		return name, info, err == nil
	}
	for _, s := range m.searchPaths {
		if !m.matchesAny(s.pattern, name) {
			continue
		}
		for _, dir := range s.dirs {
			m.Meter.Check()
			if info, err := m.Stat(path.Join(dir, name)); err == nil {
				return path.Join(dir, name), info, true
			}
		}
	}
	return name, info, false
}

func (m *maker) exists(name string) bool {
	_, _, found := m.locate(name)
	return found
}

// filesOf returns where some prerequisites were found.
func (m *maker) filesOf(names []string) (files []string) {
	for _, name := range names {
		files = append(files, cmp.Or(m.target(name).file, name))
	}
	return files
}
