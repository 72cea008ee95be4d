package resource

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// ConvertTranslation returns v with its content in format, "json" or "po".
func ConvertTranslation(v Value, format string) (Value, error) {
	var content string
	switch format {
	case v.Get("format").Str():
		return v, nil
	case "json":
		content = Messages(v).String()
	case "po":
		var b strings.Builder
		jsonx.Walk(Messages(v), nil, func(text Value, p jsonx.Path) {
			if text.Object() == nil && text.Array() == nil {
				fmt.Fprintf(&b, "msgid %s\nmsgstr %s\n\n", ordjson.String(p.String()), ordjson.String(cmp.Or(text.Str(), strings.Trim(text.String(), `"`))))
			}
		})
		content = b.String()
	default:
		return Value{}, errors.New("is invalid; want json or po")
	}
	return jsonx.With(v, "content", content, "format", format), nil
}

// ParsePO reads a gettext catalogue into an object. A context comes before its id,
// and a plural's index after it, each joined by a dot.
func ParsePO(text string) (Value, error) {
	type entry struct {
		keyword string
		text    []string
	}
	var entries []entry
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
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

// Messages returns the texts of a translation in either format, as an object.
func Messages(translation Value) Value {
	content := translation.Get("content").Str()
	if translation.Get("format").Str() == "po" {
		messages, _ := ParsePO(content) // a damaged one has no texts
		return messages
	}
	messages, _ := jsonx.Parse([]byte(content))
	return messages
}

// SplitTranslationKey reads the "namespace:name" that the filter t takes. The namespace may be left out.
func SplitTranslationKey(key string) (namespace, name string) {
	if namespace, name, found := strings.Cut(key, ":"); found && IsPlain(namespace) {
		return namespace, name
	}
	return "", key
}

// Message returns the text, or the plural forms, that a name with dots leads to, or null.
func Message(messages Value, name string) Value {
	if found := messages.Get(name); !found.IsNull() {
		return found
	}
	if found := jsonx.At(messages, strings.Split(name, ".")); !found.IsNull() {
		return found
	}
	// A gettext catalogue is flat, so each plural form has a key of its own.
	forms := jsonx.Obj("zero", messages.Get(name+".zero"), "one", messages.Get(name+".one"), "other", messages.Get(name+".other"))
	if forms.Get("other").IsNull() {
		return Value{}
	}
	return forms
}
