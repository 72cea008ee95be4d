package local

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// convertTranslation returns v with its content in format, "json" or "po".
func convertTranslation(v Value, format string) (Value, error) {
	content := v.Get("content").Str()
	switch format {
	case v.Get("format").Str():
		return v, nil
	case "json":
		messages, _ := parsePO(content) // it was checked when it was saved
		content = messages.String()
	case "po":
		messages, _ := jsonx.Parse([]byte(content))
		var b strings.Builder
		jsonx.Walk(messages, nil, func(text Value, p jsonx.Path) {
			if text.Object() == nil && text.Array() == nil {
				fmt.Fprintf(&b, "msgid %s\nmsgstr %s\n\n", ordjson.String(p.String()), ordjson.String(plain(text)))
			}
		})
		content = b.String()
	default:
		return Value{}, invalid("format", "is invalid; want json or po")
	}
	return jsonx.With(v, "content", content, "format", format), nil
}

// parsePO reads a gettext catalogue into an object. A context comes before its id,
// and a plural's index after it, each joined by a dot.
func parsePO(text string) (Value, error) {
	type entry struct {
		keyword string
		text    []string
	}
	var entries []entry
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		keyword, rest, _ := strings.Cut(line, `"`)
		piece, err := strconv.Unquote(`"` + rest)
		keyword = strings.TrimSpace(keyword)
		if name, _, _ := strings.Cut(keyword, "["); name == "msgid" || name == "msgid_plural" || name == "msgstr" || name == "msgctxt" {
			entries, keyword = append(entries, entry{keyword: keyword}), ""
		}
		if err != nil || keyword != "" || len(entries) == 0 {
			return Value{}, fmt.Errorf("line %d is not a keyword such as msgid with a quoted string", i+1)
		}
		last := &entries[len(entries)-1]
		last.text = append(last.text, strings.ToValidUTF8(piece, "\uFFFD"))
	}
	var members []ordjson.Member
	var context, id string
	for _, e := range entries {
		text := strings.Join(e.text, "")
		switch index, isText := strings.CutPrefix(e.keyword, "msgstr"); {
		case e.keyword == "msgctxt":
			context = text + "."
		case e.keyword == "msgid":
			context, id = "", context+text
		case isText && id != "": // the empty id is the header
			members = append(members, ordjson.Member{Key: id + strings.NewReplacer("[", ".", "]", "").Replace(index), Value: ordjson.String(text)})
		}
	}
	return ordjson.ObjectOf(members...), nil
}
