package archive

import (
	"archive/tar"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// transform is one s command of --transform.
type transform struct {
	re          *regex.Regexp
	replacement string
	nth         int
	global      bool
	skips       string // of r, s and h: names, and the targets of symbolic and hard links
}

func (t *tarRun) parseTransforms(text string) {
	skips := ""
	for text != "" {
		var flags string
		if rest, ok := strings.CutPrefix(text, "flags="); ok {
			flags, text, _ = strings.Cut(rest, ";")
			skips = t.parseTransformFlags(&transform{skips: "rsh"}, flags)
			continue
		}
		if len(text) < 2 || text[0] != 's' {
			t.usage("Invalid transform expression")
		}
		pattern, rest := t.cutDelimited(text[2:], text[1])
		x := transform{skips: skips, nth: 1}
		x.replacement, rest = t.cutDelimited(rest, text[1])
		flags, text, _ = strings.Cut(rest, ";")
		t.parseTransformFlags(&x, flags)
		syntax, mode := regex.Basic, regex.Flags(0)
		if strings.Contains(flags, "x") {
			syntax = regex.Extended
		}
		if strings.Contains(flags, "i") {
			mode = regex.IgnoreCase
		}
		var err error
		if x.re, err = regex.Compile(pattern, syntax, mode); err != nil {
			t.usage("Invalid transform expression: %s", err)
		}
		t.c.Meter.Alloc(x.re.Size())
		t.transforms = append(t.transforms, x)
	}
}

func (t *tarRun) cutDelimited(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		if text[i] == delimiter {
			return text[:i], text[i+1:]
		} else if text[i] == '\\' {
			i++
		}
	}
	t.usage("Invalid transform expression")
	return "", ""
}

// parseTransformFlags applies flags to x, and returns what x then skips.
func (t *tarRun) parseTransformFlags(x *transform, flags string) string {
	number := 0
	for _, flag := range flags {
		switch {
		case flag == 'g':
			x.global = true
		case flag >= '0' && flag <= '9':
			number = min(number*10+int(flag-'0'), 1<<20)
			x.nth = max(number, 1)
		case strings.ContainsRune("rsh", flag):
			x.skips = strings.ReplaceAll(x.skips, string(flag), "")
		case strings.ContainsRune("RSH", flag):
			x.skips = strings.ReplaceAll(x.skips, string(flag|0x20), "") + string(flag|0x20)
		case flag != 'i' && flag != 'x':
			t.usage("Unknown flag in transform expression: %c", flag)
		}
	}
	return x.skips
}

// rename applies the transforms to a member's name and link.
func (t *tarRun) rename(h *tar.Header) {
	for _, x := range t.transforms {
		if !strings.Contains(x.skips, "r") {
			h.Name = t.substitute(x, h.Name)
		}
		if h.Typeflag == tar.TypeSymlink && !strings.Contains(x.skips, "s") || h.Typeflag == tar.TypeLink && !strings.Contains(x.skips, "h") {
			h.Linkname = t.substitute(x, h.Linkname)
		}
	}
}

// maxMemberName is the longest name that a reader of archives need accept.
const maxMemberName = 1 << 20

func (t *tarRun) substitute(x transform, name string) string {
	var out []byte
	copied := 0
	for from, count := 0, 1; from <= len(name); count++ {
		groups := x.re.FindStringSubmatch(t.c.Meter, name, from, nil)
		if groups == nil {
			break
		}
		from = max(groups[1], groups[0]+1)
		if count >= x.nth {
			out = t.expand(append(out, name[copied:groups[0]]...), x.replacement, name, groups)
			copied = groups[1]
			if !x.global || copied == len(name) {
				break
			}
		}
	}
	return string(out) + name[copied:]
}

func (t *tarRun) expand(out []byte, replacement, name string, groups []int) []byte {
	var lasting, once byte // the pending \U or \L, and \u or \l
	for i := 0; i < len(replacement); i++ {
		text, group := replacement[i:i+1], -1
		if text == "&" {
			group = 0
		} else if text == `\` && i+1 < len(replacement) {
			i++
			text = replacement[i : i+1]
			switch {
			case text >= "0" && text <= "9":
				group = int(text[0] - '0')
			case text == "U" || text == "L" || text == "E":
				lasting, text = text[0], ""
			case text == "u" || text == "l":
				once, text = text[0]&^0x20, ""
			}
		}
		if 2*group >= len(groups) {
			t.usage("Invalid transform replacement: back reference out of range")
		} else if group >= 0 {
			text = name[max(groups[2*group], 0):max(groups[2*group+1], 0)]
		}
		text = changeCase(text, lasting)
		if text != "" {
			out, once = append(append(out, changeCase(text[:1], once)...), text[1:]...), 0
		}
		t.c.Meter.Check()
		if len(out) > maxMemberName {
			t.fatal("transformed name is too long")
		}
	}
	return out
}

func changeCase(text string, how byte) string {
	switch how {
	case 'U':
		return strings.ToUpper(text)
	case 'L':
		return strings.ToLower(text)
	}
	return text
}
