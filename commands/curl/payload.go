package curl

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// payload is the body that the options ask for.
type payload struct {
	method string // empty for no body
	kind   string
	data   []byte
}

func (c *curl) readPayload() {
	var data []byte
	var queries []string
	posting := false
	for _, f := range c.Flags {
		switch f.Name {
		case "d", "data-binary", "data-raw", "data-urlencode", "json":
			if len(data) > 0 && f.Name != "json" {
				data = c.append(data, "&")
			}
			data, posting = c.append(data, c.datum(f.Name, f.Value)), true
		case "url-query":
			if raw, ok := strings.CutPrefix(f.Value, "+"); ok {
				queries = append(queries, raw)
			} else {
				queries = append(queries, c.encodeDatum(f.Value))
			}
		}
	}
	if posting && c.Has("G") {
		queries, posting = []string{string(data)}, false
	}
	c.query = strings.Join(queries, "&")
	form := c.Has("F") || c.Has("form-string")
	c.checkOneMethod(posting, form)
	if posting {
		c.payload = payload{"POST", "application/x-www-form-urlencoded", data}
	} else if form {
		c.payload = c.multipart()
	}
}

func (c *curl) checkOneMethod(posting, form bool) {
	var asked []string
	names := []string{"PUT (-T, --upload-file)", "POST (-d, --data)", "multipart formpost (-F, --form)", "HEAD (-I, --head)"}
	for i, used := range []bool{c.Has("T"), posting, form, c.Has("I")} {
		if used {
			asked = append(asked, names[i])
		}
	}
	if len(asked) > 1 {
		c.warn("You can only select one HTTP request method! You asked for both " + asked[0] + " and " + asked[1] + ".")
		c.Exit(badUsage)
	}
}

func (c *curl) append(data []byte, text string) []byte {
	return append(budget.Grow(c.Meter, data, len(text), 1), text...)
}

// datum is what one of the data options contributes.
func (c *curl) datum(option, value string) string {
	name, fromFile := strings.CutPrefix(value, "@")
	switch {
	case option == "data-urlencode":
		return c.encodeDatum(value)
	case option == "data-raw" || !fromFile:
		return value
	case option == "d":
		return dropLineEnds(c.readDatum(name))
	}
	return c.readDatum(name)
}

func (c *curl) readDatum(name string) string {
	data := c.readOrWarn(name, fmt.Sprintf("Couldn't read data from file \"%s\", this makes an empty POST.", name))
	c.Meter.Room(len(data))
	return string(data)
}

func (c *curl) encodeDatum(value string) string {
	name, text, ok := strings.Cut(value, "=")
	if !ok {
		if name, text, ok = strings.Cut(value, "@"); ok {
			text = c.readDatum(text)
		} else {
			name, text = "", value
		}
	}
	c.Meter.Alloc(budget.Mul(len(text), 3))
	text = strings.ReplaceAll(escapeBytes(text, func(b byte) bool { return unreserved(b) || b == ' ' }, "%%%02X"), " ", "+")
	if name == "" {
		return text
	}
	return name + "=" + text
}

func (c *curl) multipart() payload {
	var random [8]byte
	c.System.Random(random[:])
	boundary := fmt.Sprintf("%s%x", strings.Repeat("-", 24), random)
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
	var data []byte
	for _, f := range c.Flags {
		if f.Name != "F" && f.Name != "form-string" {
			continue
		}
		name, value, ok := strings.Cut(f.Value, "=")
		if !ok {
			c.warn("Illegally formatted input field!")
			c.Exit(curlUsage(c.Call, "option "+dashed(f.Name)+": is badly used here"))
		}
		p := part{content: value}
		if f.Name == "F" {
			p = c.readPart(value)
		}
		head := "--" + boundary + "\r\nContent-Disposition: form-data; name=\"" + quote(name) + `"`
		if p.filename != "" {
			head += `; filename="` + quote(p.filename) + `"`
		}
		if p.kind != "" {
			head += "\r\nContent-Type: " + p.kind
		}
		data = c.append(c.append(c.append(data, head+"\r\n\r\n"), p.content), "\r\n")
	}
	return payload{"POST", "multipart/form-data; boundary=" + boundary, c.append(data, "--"+boundary+"--\r\n")}
}

// part is one field of a multipart form.
type part struct{ content, filename, kind string }

func (c *curl) readPart(value string) (p part) {
	source := ""
	if strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
		source, value = value[:1], value[1:]
	}
	for p.content, value = cutWord(value); value != ""; {
		key, rest, _ := strings.Cut(strings.TrimLeft(value, "; "), "=")
		var word string
		word, value = cutWord(rest)
		switch {
		case key == "type":
			p.kind = word
		case key == "filename":
			p.filename = word
		case key == "headers" || key == "encoder":
			c.Exit(curlUsage(c.Call, "option -F: ;"+key+"= is not supported"))
		case p.kind != "":
			p.kind += ";" + key + "=" + word
		case key != "":
			c.warn("skip unknown form field: " + key)
		}
	}
	if source == "" {
		return p
	}
	data, err := c.ReadFile(p.content)
	if err != nil {
		c.Exit(c.report(fail(cannotRead, "Failed to open/read local data from file/application")))
	}
	if source == "@" {
		p.filename = cmp.Or(p.filename, path.Base(p.content))
		p.kind = cmp.Or(p.kind, kindOf(p.filename), kindOf(p.content), "application/octet-stream")
	}
	p.content = string(data)
	return p
}

// cutWord splits at the first semicolon outside a leading pair of double quotes.
func cutWord(text string) (word, rest string) {
	if strings.HasPrefix(text, `"`) {
		for i := 1; i < len(text); i++ {
			if text[i] == '\\' {
				i++
			} else if text[i] == '"' {
				return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(text[1:i]), text[i+1:]
			}
		}
	}
	word, rest, _ = strings.Cut(text, ";")
	return word, rest
}

// kindOf guesses a media type. Package mime would read the host's tables.
func kindOf(name string) string {
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".gif", ".png", ".jpeg":
		return "image/" + ext[1:]
	case ".jpg":
		return "image/jpeg"
	case ".svg":
		return "image/svg+xml"
	case ".txt":
		return "text/plain"
	case ".htm", ".html":
		return "text/html"
	case ".pdf", ".xml":
		return "application/" + ext[1:]
	}
	return ""
}
