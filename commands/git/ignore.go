package git

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// rule is a line of a .gitignore or of a .gitattributes.
type rule struct {
	source, text string
	line         int
	dir          string // the directory whose paths it is about: "" or "dir/"
	negated      bool
	onlyDirs     bool
	anyDepth     bool
	wild         func(string) bool
	attributes   []string
}

func (r *rule) matches(name string, isDir bool) bool {
	name = name[len(r.dir):]
	if r.anyDepth {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	return (isDir || !r.onlyDirs) && r.wild(name)
}

func (g *git) newRule(text, dir string) *rule {
	r := &rule{text: text, dir: dir}
	g.kept.Alloc(len(text) + 200)
	text, r.negated = strings.CutPrefix(text, "!")
	text, r.onlyDirs = strings.CutSuffix(text, "/")
	r.anyDepth = !strings.Contains(text, "/")
	text = strings.TrimPrefix(text, "/")
	// Most rules are a name or *.ext, and each is tried on every untracked file.
	switch suffix, starred := strings.CutPrefix(text, "*"); {
	case strings.ContainsAny(suffix, `*?[\`) || starred && !r.anyDepth:
		r.wild = g.pathWildcard(text)
	case starred:
		r.wild = func(name string) bool { return strings.HasSuffix(name, suffix) }
	default:
		r.wild = func(name string) bool { return name == text }
	}
	return r
}

// readRules reads a file of rules. In one of attributes, a line's first word is its pattern.
func (g *git) readRules(name, dir string, ofAttributes bool) (rules []*rule) {
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(g.disk.Text(name), "\ufeff")) {
		number++
		line = strings.TrimRight(line, "\r\n")
		text, attributes := strings.TrimRight(line, " "), strings.Fields(line)
		if len(attributes) == 0 || line[0] == '#' {
			continue
		}
		if ofAttributes {
			text = attributes[0]
		} else if strings.HasSuffix(text, `\`) && text != line {
			text += " "
		}
		r := g.newRule(text, dir)
		r.source, r.line, r.attributes = strings.TrimPrefix(name, g.top+"/"), number, attributes[1:]
		rules = append(rules, r)
	}
	return rules
}

// rulesIn returns the rules of the files of one name from the top down to a directory, the strongest last.
func (g *git) rulesIn(dir, name string) []*rule {
	if rules, ok := g.rules[dir+name]; ok {
		return rules
	}
	var rules []*rule
	switch {
	case dir != "":
		rules = g.rulesIn(parentOf(dir[:len(dir)-1]), name)
	case name == ".gitignore":
		global := cmp.Or(g.disk.ExpandHome(g.config().Get("core.excludesfile")), g.disk.UserFile("ignore"))
		rules = append(g.readRules(g.resolve(global), "", false), g.readRules(g.repo.Common+"/info/exclude", "", false)...)
	default:
		rules = append(g.readRules(g.disk.UserFile("attributes"), "", true), g.readRules(g.repo.Common+"/info/attributes", "", true)...)
	}
	if g.top != "" && g.mayExist(dir, name) {
		if own := g.readRules(g.abs(dir+name), dir, name != ".gitignore"); len(own) > 0 {
			g.kept.Alloc(8 * len(rules))
			rules = slices.Concat(rules, own)
		}
	}
	if g.rules == nil {
		g.rules = map[string][]*rule{}
	}
	g.rules[dir+name] = rules
	return rules
}

// mayExist is false if a directory has been listed, and had no such file.
func (g *git) mayExist(dir, name string) bool {
	if _, listed := g.listings[dir]; !listed {
		return true
	}
	_, exists := g.lstat(dir + name)
	return exists
}

// parentOf returns the directory of a path in the form "" or "dir/".
func parentOf(name string) string {
	dir, _ := path.Split(name)
	return dir
}

// lastMatch returns the rule that decides about a path, or nil.
func (g *git) lastMatch(rules []*rule, name string, isDir bool) *rule {
	g.Meter.Check()
	for _, r := range slices.Backward(rules) {
		if r.matches(name, isDir) {
			return r
		}
	}
	return nil
}

// ignoreRule returns the rule that decides about a path, or that ignores a directory above it, and the path that it matched.
func (g *git) ignoreRule(name string, isDir bool) (*rule, string) {
	for end := range len(name) {
		if name[end] != '/' {
			continue
		}
		if r := g.lastMatch(g.rulesIn(parentOf(name[:end]), ".gitignore"), name[:end], true); r.ignores() {
			return r, name[:end]
		}
	}
	return g.lastMatch(g.rulesIn(parentOf(name), ".gitignore"), name, isDir), name
}

func (r *rule) ignores() bool { return r != nil && !r.negated }

// attribute returns what .gitattributes says of a path: "set", "unset", a value, or "".
func (g *git) attribute(name, attribute string) string {
	if g.repo == nil {
		return ""
	}
	for _, r := range slices.Backward(g.rulesIn(parentOf(name), ".gitattributes")) {
		if !r.matches(name, false) {
			continue
		}
		for _, word := range slices.Backward(r.attributes) {
			key, value, _ := strings.Cut(word, "=")
			switch {
			case key == attribute:
				return cmp.Or(value, "set")
			case word == "!"+attribute:
				return ""
			case word == "-"+attribute, word == "binary" && slices.Contains([]string{"text", "diff", "merge"}, attribute):
				return "unset"
			}
		}
	}
	return ""
}
