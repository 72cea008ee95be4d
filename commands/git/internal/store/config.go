package store

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/glob"
)

// Setting is one variable of a configuration file.
type Setting struct {
	Key, Value  string
	Bare        bool // it has no equals sign, and means true
	File, Scope string
}

// Config is the settings of all files, the strongest last. Keys are given as NormalKey returns them.
type Config struct {
	Settings []Setting
	disk     Disk
}

// NormalKey returns a key with its section and name in lower case, and whether it is well formed.
func NormalKey(key string) (string, bool) {
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	if first <= 0 {
		return key, false
	}
	section, name := strings.ToLower(key[:first]), strings.ToLower(key[last+1:])
	ok := name != "" && name[0] >= 'a' && strings.Trim(section+name, keyLetters) == "" && !strings.Contains(key, "\n")
	return section + key[first:last+1] + name, ok
}

// GlobalConfigs returns the user's configuration files, the strongest last.
func (d Disk) GlobalConfigs() []string {
	if name, ok := d.call.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		return []string{Resolve(d.call.Dir, name)}
	}
	return []string{d.UserFile("config"), d.call.Getenv("HOME") + "/.gitconfig"}
}

// UserFile returns the path of a file in the user's ~/.config/git.
func (d Disk) UserFile(name string) string {
	return cmp.Or(d.call.Getenv("XDG_CONFIG_HOME"), d.call.Getenv("HOME")+"/.config") + "/git/" + name
}

// SystemConfig returns the path of the configuration of all users.
func (d Disk) SystemConfig() string {
	return cmp.Or(d.call.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")
}

// ExpandHome replaces the ~ that starts a path.
func (d Disk) ExpandHome(name string) string {
	if strings.HasPrefix(name, "~/") {
		return d.call.Getenv("HOME") + name[1:]
	}
	return name
}

// LoadConfig reads the system's, the user's and, unless gitDir is empty, a repository's settings.
func (d Disk) LoadConfig(gitDir string, overrides []Setting) *Config {
	c := &Config{disk: d}
	if d.call.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		c.include(d.SystemConfig(), "system", gitDir, 0)
	}
	for _, name := range d.GlobalConfigs() {
		c.include(name, "global", gitDir, 0)
	}
	if gitDir != "" {
		c.include(gitDir+"/config", "local", gitDir, 0)
	}
	c.Settings = append(c.Settings, overrides...)
	return c
}

func (c *Config) include(name, scope, gitDir string, depth int) {
	if depth > 10 {
		c.disk.Die("exceeded maximum include depth (10) while including %s", name)
	}
	for _, s := range c.disk.OpenConfig(name).Settings() {
		s.Scope = scope
		c.Settings = append(c.Settings, s)
		if s.Key == "include.path" || c.includesFor(s.Key, gitDir) {
			c.include(Resolve(path.Dir(name), c.disk.ExpandHome(s.Value)), scope, gitDir, depth+1)
		}
	}
}

// includesFor reports whether key is an includeIf whose condition on the git directory holds.
func (c *Config) includesFor(key, gitDir string) bool {
	pattern, conditional := strings.CutPrefix(key, "includeif.gitdir:")
	pattern, isPath := strings.CutSuffix(pattern, ".path")
	if !conditional || !isPath {
		return false
	}
	pattern = c.disk.ExpandHome(pattern)
	if !path.IsAbs(pattern) {
		pattern = "*/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "*"
	}
	return glob.Compile(pattern, 0).Match(c.disk.call.Meter, gitDir)
}

// Lookup returns the strongest setting of a key.
func (c *Config) Lookup(key string) (Setting, bool) {
	for _, s := range slices.Backward(c.Settings) {
		if s.Key == key {
			return s, true
		}
	}
	return Setting{}, false
}

// Get returns a key's value, or "".
func (c *Config) Get(key string) string {
	s, _ := c.Lookup(key)
	return s.Value
}

// All returns every value of a key.
func (c *Config) All(key string) []string {
	var values []string
	for _, s := range c.Settings {
		if s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// AsBool reads the setting as true or false, and reports whether it is either.
func (s Setting) AsBool() (value, ok bool) {
	switch strings.ToLower(s.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off", "":
		return s.Bare, true
	}
	n, ok := s.AsInt()
	return n != 0, ok
}

// AsInt reads the setting as a number, which may end in k, m or g.
func (s Setting) AsInt() (value int64, ok bool) {
	digits := strings.TrimRight(s.Value, "kmgKMG")
	n, err := strconv.ParseInt(digits, 10, 64)
	unit := slices.Index([]string{"", "k", "m", "g"}, strings.ToLower(s.Value[len(digits):]))
	return n << (10 * max(unit, 0)), err == nil && unit >= 0
}

// Bool returns a key's truth. A word that is neither, such as "always", counts as true.
func (c *Config) Bool(key string, fallback bool) bool {
	s, found := c.Lookup(key)
	if !found {
		return fallback
	}
	value, ok := s.AsBool()
	return value || !ok
}

// Int returns a key's number.
func (c *Config) Int(key string, fallback int) int {
	s, _ := c.Lookup(key)
	if n, ok := s.AsInt(); ok {
		return int(n)
	}
	return fallback
}

// EditConfig changes the repository's own configuration file.
func (r *Repo) EditConfig(edit func(*ConfigFile)) {
	file := r.OpenConfig(r.Common + "/config")
	edit(file)
	file.Save()
	overrides := slices.DeleteFunc(r.Config.Settings, func(s Setting) bool { return s.Scope != "command" })
	r.Config = r.LoadConfig(r.Common, overrides)
}
