package files

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
)

// palette is a parsed LS_COLORS. A nil one paints nothing.
type palette struct {
	kinds    map[string]string
	suffixes [][2]string
	used     bool
}

const defaultColors = "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42"

// loadPalette returns nil if the environment names no colours and no terminal that has them.
func loadPalette(c *tool.Call) *palette {
	custom, term := c.Getenv("LS_COLORS"), c.Getenv("TERM")
	if custom == "" && c.Getenv("COLORTERM") == "" && (term == "" || term == "dumb") {
		return nil
	}
	p := &palette{kinds: map[string]string{}}
	c.Meter.Alloc(64 * strings.Count(custom, "="))
	for item := range strings.SplitSeq(defaultColors+":"+custom, ":") {
		if key, code, ok := strings.Cut(item, "="); ok && strings.HasPrefix(key, "*") {
			p.suffixes = append(p.suffixes, [2]string{key[1:], code})
		} else if ok {
			p.kinds[key] = code
		}
	}
	return p
}

func (p *palette) code(name string, mode fs.FileMode, broken bool) string {
	kind, sticky, open := filemode.Type(mode), mode&fs.ModeSticky != 0, mode&0o002 != 0
	for _, rule := range []struct {
		key     string
		applies bool
	}{
		{"or", broken}, {"ln", kind == 'l'}, {"pi", kind == 'p'}, {"so", kind == 's'}, {"cd", kind == 'c'}, {"bd", kind == 'b'},
		{"tw", kind == 'd' && sticky && open}, {"ow", kind == 'd' && open}, {"st", kind == 'd' && sticky}, {"di", kind == 'd'},
		{"su", mode&fs.ModeSetuid != 0}, {"sg", mode&fs.ModeSetgid != 0}, {"ex", mode&0o111 != 0},
	} {
		if code := p.kinds[rule.key]; rule.applies && strings.Trim(code, "0") != "" {
			return code
		}
	}
	for _, rule := range slices.Backward(p.suffixes) {
		if suffix := rule[0]; kind == '-' && len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix) {
			return rule[1]
		}
	}
	return p.kinds["fi"]
}

// paint writes text in the colour of the file that it names.
func (p *palette) paint(out *tool.Writer, text, name string, mode fs.FileMode, broken bool) {
	if p != nil {
		if code := p.code(name, mode, broken); code != "" {
			if !p.used {
				out.String("\x1b[0m")
			}
			text, p.used = "\x1b["+code+"m"+text+"\x1b[0m", true
		}
	}
	out.String(text)
}

// paintTarget colours what a link points to only if the palette tells broken links apart.
func (p *palette) paintTarget(out *tool.Writer, text string, l *link) {
	if p != nil && p.kinds["or"] == "" {
		p = nil
	}
	p.paint(out, text, l.target, l.mode, l.broken)
}
