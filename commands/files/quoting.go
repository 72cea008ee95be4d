package files

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// quoteStyle writes a name in one of the styles that QUOTING_STYLE takes.
func quoteStyle(name, style, special string, utf8 bool) string {
	switch style {
	case "shell", "shell-escape":
		unprintable := style == "shell-escape" && fileutil.Escape(name, "", utf8) != name
		if !unprintable && !needsShellQuotes(name) && !strings.ContainsAny(name, special) {
			return name
		}
		return quoteStyle(name, style+"-always", special, utf8)
	case "shell-always":
		if quoted := tool.Quote(name); quoted[0] == '"' {
			return quoted
		}
		return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	case "shell-escape-always":
		return tool.Quote(name)
	case "c", "c-maybe":
		escaped := fileutil.Escape(name, `"`+special, utf8)
		if style == "c-maybe" && escaped == strings.ReplaceAll(name, `\`, `\\`) {
			return name
		}
		return `"` + escaped + `"`
	case "escape":
		if special == "" {
			special = " "
		}
		return fileutil.Escape(name, special, utf8)
	case "locale", "clocale":
		if utf8 {
			return "‘" + fileutil.Escape(name, special, utf8) + "’"
		}
		mark := "'"
		if style == "clocale" {
			mark = `"`
		}
		return mark + fileutil.Escape(name, mark+special, utf8) + mark
	}
	return name
}

func needsShellQuotes(name string) bool {
	return name == "" || name == "{" || name == "}" || name[0] == '#' || name[0] == '~' ||
		strings.ContainsAny(name, " \t\n\r!\"$&'()*;<=>?[\\^`|")
}
