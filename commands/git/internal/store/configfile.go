package store

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

const keyLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

// ConfigFile is a configuration file that can be edited without disturbing its comments and layout.
type ConfigFile struct {
	disk  Disk
	name  string
	parts []configPart
}

// configPart is a section's header, a variable, or a line with neither.
type configPart struct {
	text     string // as it is in the file
	section  string // the one that it starts or lies in, such as "remote.origin"
	isHeader bool
	setting  Setting // the key is empty unless this is a variable
}

// OpenConfig reads a configuration file. A missing one is empty.
func (d Disk) OpenConfig(name string) *ConfigFile {
	text := strings.TrimPrefix(d.Text(name), "\ufeff")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	f := &ConfigFile{disk: d, name: name}
	for rest, section := text, ""; rest != ""; {
		part, ok := parseConfigPart(rest, section)
		if !ok {
			d.Die("bad config line %d in file %s", 1+strings.Count(text[:len(text)-len(rest)], "\n"), name)
		}
		d.call.Meter.Alloc(2*fileCost + len(part.setting.Key))
		part.setting.File = name
		f.parts = append(f.parts, part)
		rest, section = rest[len(part.text):], part.section
	}
	return f
}

// parseConfigPart reads the part that starts text, which ends in a newline.
func parseConfigPart(text, section string) (part configPart, ok bool) {
	part.section = section
	rest := strings.TrimLeft(text, " \t\r")
	switch rest[0] {
	case '\n', '#', ';':
		_, rest, ok = strings.Cut(rest, "\n")
	case '[':
		part.isHeader = true
		part.section, rest, ok = parseHeader(rest[1:])
	default:
		after := strings.TrimLeft(rest, keyLetters)
		name := rest[:len(rest)-len(after)]
		part.setting.Key = section + "." + strings.ToLower(name)
		after, hasValue := strings.CutPrefix(strings.TrimLeft(after, " \t"), "=")
		part.setting.Bare = !hasValue
		part.setting.Value, rest, ok = parseValue(after)
		ok = ok && name != "" && (hasValue || part.setting.Value == "")
	}
	part.text = text[:len(text)-len(rest)]
	return part, ok
}

func parseHeader(text string) (section, rest string, ok bool) {
	rest = strings.TrimLeft(text, keyLetters+".")
	name := []byte(strings.ToLower(text[:len(text)-len(rest)]))
	if quoted, found := strings.CutPrefix(strings.TrimLeft(rest, " \t"), `"`); found {
		name = append(name, '.')
		for rest = quoted; rest[0] != '"' && rest[0] != '\n'; rest = rest[1:] {
			if rest[0] == '\\' && rest[1] != '\n' {
				rest = rest[1:]
			}
			name = append(name, rest[0])
		}
		rest = strings.TrimPrefix(rest, `"`)
	}
	rest, ok = strings.CutPrefix(rest, "]")
	return string(name), strings.TrimPrefix(rest, "\n"), ok && len(name) > 0
}

// parseValue reads a value up to the end of its line, which a backslash may continue.
func parseValue(text string) (value, rest string, ok bool) {
	var out []byte
	quoted, solid := false, 0 // solid is the length without trailing blanks
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' || !quoted && (c == '#' || c == ';'):
			_, rest, _ = strings.Cut(text[i:], "\n")
			return string(out[:solid]), rest, !quoted
		case c == '"':
			quoted, solid = !quoted, len(out)
		case c == '\\':
			i++
			escape := strings.IndexByte("ntb\\\"\n", text[i])
			if escape < 0 {
				return "", "", false
			}
			out = append(out, []string{"\n", "\t", "\b", `\`, `"`, ""}[escape]...)
			solid = len(out)
		case quoted || c != ' ' && c != '\t' && c != '\r':
			out = append(out, c)
			solid = len(out)
		case len(out) > 0:
			out = append(out, c)
		}
	}
	return string(out[:solid]), "", !quoted
}

// Settings returns the file's variables.
func (f *ConfigFile) Settings() []Setting {
	var settings []Setting
	for _, part := range f.parts {
		if part.setting.Key != "" {
			settings = append(settings, part.setting)
		}
	}
	return settings
}

func headerPart(section string) configPart {
	name, sub, hasSub := strings.Cut(section, ".")
	part := configPart{text: "[" + name + "]\n", section: strings.ToLower(name), isHeader: true}
	if hasSub {
		part.text = "[" + name + ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(sub) + "\"]\n"
		part.section += "." + sub
	}
	return part
}

func variablePart(key, value string) configPart {
	normal, _ := NormalKey(key)
	dot := strings.LastIndex(key, ".")
	text := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(value)
	if strings.ContainsAny(value, "#;\r") || strings.Trim(value, " ") != value {
		text = `"` + text + `"`
	}
	return configPart{text: "\t" + key[dot+1:] + " = " + text + "\n", section: normal[:dot], setting: Setting{Key: normal, Value: value}}
}

// Add gives a key one more value, at the end of its section.
func (f *ConfigFile) Add(key, value string) {
	added := variablePart(key, value)
	for i, part := range slices.Backward(f.parts) {
		if part.section == added.section && (part.isHeader || part.setting.Key != "") {
			f.parts = slices.Insert(f.parts, i+1, added)
			return
		}
	}
	f.parts = append(f.parts, headerPart(key[:strings.LastIndex(key, ".")]), added)
}

// Set gives a key one value.
func (f *ConfigFile) Set(key, value string) {
	f.SetWhere(key, value, func(string) bool { return true })
}

// SetWhere replaces the values of a key that match with one value.
func (f *ConfigFile) SetWhere(key, value string, matches func(value string) bool) {
	added, placed := variablePart(key, value), false
	for i, part := range slices.Backward(f.parts) {
		switch {
		case part.setting.Key != added.setting.Key || !matches(part.setting.Value):
		case placed:
			f.parts[i] = configPart{section: part.section}
		default:
			f.parts[i], placed = added, true
		}
	}
	if !placed {
		f.Add(key, value)
	}
}

// Unset removes the values of a key that match, or all for nil, and a section that this leaves empty.
func (f *ConfigFile) Unset(key string, matches func(value string) bool) {
	key, _ = NormalKey(key)
	f.parts = slices.DeleteFunc(f.parts, func(p configPart) bool {
		return p.setting.Key == key && (matches == nil || matches(p.setting.Value))
	})
	section := key[:strings.LastIndex(key, ".")]
	used := func(p configPart) bool { return p.section == section && !p.isHeader && strings.TrimSpace(p.text) != "" }
	if !slices.ContainsFunc(f.parts, used) {
		f.RenameSection(section, "")
	}
}

// RenameSection renames a section, or for "" removes it. It reports whether there was one.
func (f *ConfigFile) RenameSection(from, to string) (found bool) {
	from = headerPart(from).section
	for i, part := range f.parts {
		switch {
		case part.section != from:
			continue
		case to == "":
			f.parts[i] = configPart{}
		case part.isHeader:
			f.parts[i] = headerPart(to)
		}
		found = true
	}
	return found
}

// Save writes the file. If it is a symbolic link, as dotfiles often are, its target is written.
func (f *ConfigFile) Save() {
	var text []byte
	for _, part := range f.parts {
		text = append(text, part.text...)
	}
	name, err := vfs.Realpath(f.disk.call.Ctx, f.disk.call.FS, f.name)
	if err != nil {
		name = f.name
	}
	f.disk.Replace(name, text)
}
