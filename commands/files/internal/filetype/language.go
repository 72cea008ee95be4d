package filetype

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// structuredKind knows the text formats whose description names no encoding.
func structuredKind(m *budget.Meter, data []byte, whole bool, t text) (description, mime string) {
	if t.encoding == "" {
		return "", ""
	}
	switch values := countJSON(data, whole); {
	case values == 1:
		return "JSON text data", "application/json"
	case values > 1:
		return "New Line Delimited JSON text data", "application/x-ndjson"
	case isCSV(data):
		return "CSV text", "text/csv"
	case matches(m, `\A(<\?xml[^>]*>\s*(<![^>]*>\s*)*)?<svg\b`, data):
		return "SVG Scalable Vector Graphics image", "image/svg+xml"
	case matches(m, `\A-----BEGIN CERTIFICATE-----`, data):
		return "PEM certificate", "text/plain"
	case matches(m, `\A-----BEGIN RSA PRIVATE KEY-----`, data):
		return "PEM RSA private key", "text/plain"
	case matches(m, `\A#! ?\S*/(env )?perl\b`, data):
		return "Perl script text executable", "text/x-perl"
	}
	return "", ""
}

// countJSON returns how many objects or arrays start the data, up to two.
func countJSON(data []byte, whole bool) (count int) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || data[0] != '{' && data[0] != '[' {
		return 0
	}
	for d := json.NewDecoder(bytes.NewReader(data)); count < 2; count++ {
		var value json.RawMessage
		if err := d.Decode(&value); err == io.EOF {
			break
		} else if err == io.ErrUnexpectedEOF && !whole {
			return count + 1
		} else if err != nil || value[0] != data[0] {
			return 0
		}
	}
	return count
}

// isCSV goes by the first ten lines, of which there must be three.
func isCSV(data []byte) bool {
	data = data[:min(len(data), sample)]
	r := csv.NewReader(bytes.NewReader(data[:bytes.LastIndexByte(data, '\n')+1]))
	r.LazyQuotes, r.ReuseRecord = true, true
	for rows := range 10 {
		start := r.InputOffset()
		fields, err := r.Read()
		if blank := start < int64(len(data)) && (data[start] == '\n' || data[start] == '\r'); blank || err != nil || len(fields) < 2 {
			return err == io.EOF && rows > 2 && !blank
		}
	}
	return true
}

func matches(m *budget.Meter, pattern string, data []byte) bool {
	re, err := regex.Compile(pattern, regex.Perl, regex.Multiline|regex.Bytes)
	return err == nil && re.Match(m, data[:min(len(data), 8<<10)])
}

// language is a kind of text. Its description has %s where the encoding goes.
type language struct{ clue, description, mime string }

// interpreters have as their clue the name of a program.
var interpreters = []language{
	{"bash", "Bourne-Again shell script, %s executable", "text/x-shellscript"},
	{"sh", "POSIX shell script, %s executable", "text/x-shellscript"},
	{"zsh", "Paul Falstad's zsh script, %s executable", "text/x-shellscript"},
	{"python", "Python script, %s executable", "text/x-script.python"},
	{"node", "Node.js script executable, %s", "application/javascript"},
	{"ruby", "Ruby script, %s executable", "text/x-ruby"},
	{"awk", "awk script, %s executable", "text/x-awk"},
	{"gawk", "GNU awk script, %s executable", "text/x-gawk"},
}

// languages have as their clue a regular expression.
var languages = []language{
	{`\A<\?php`, "PHP script, %s", "text/x-php"},
	{`\A<\?xml version=.1\.0`, "XML 1.0 document, %s", "text/xml"},
	{`\A(diff |--- .*\n\+\+\+ .*\n@@)`, "unified diff output, %s", "text/x-diff"},
	{`(?i)<!doctype html|<(html|head|title|script|style|table)[ >]|<a href=`, "HTML document, %s", "text/html"},
	{`\A"""`, "Python script, %s executable", "text/plain"},
	{`^(from [\w.]+ import |[ \t]*def \w+ ?\(.*\):$|class \w+(\(.*\))?:$|if __name__ == )`, "Python script, %s executable", "text/x-script.python"},
	{`^(import .* from ['"]|(const|var|let) .*= require\(|export (default|const|function) |module\.exports ?=|['"]use strict['"])`,
		"JavaScript source, %s", "application/javascript"},
	{`^#include\s*[<"]|^(\w+ +)?main\(.*\)\s*\{|^struct \w+ ?\{`, "C source, %s", "text/x-c"},
	{`^(CFLAGS|LDFLAGS|VPATH|all:|\.PRECIOUS)`, "makefile script, %s", "text/x-makefile"},
}

func textKind(m *budget.Meter, data []byte, t text) (description, mime string) {
	l, isScript := scriptLanguage(data)
	switch {
	case t.encoding == "" && isScript:
		name, _, _ := strings.Cut(l.description, ", %s")
		return strings.TrimSuffix(name, " executable") + " executable (binary data)", l.mime
	case t.encoding == "":
		return "data", "application/octet-stream"
	case !isScript:
		l = guessLanguage(m, []byte(string(t.runes[:min(len(t.runes), 8<<10)])))
	}
	return strings.Replace(l.description, "%s", t.encoding+" text", 1) + t.remarks(), l.mime
}

func scriptLanguage(data []byte) (language, bool) {
	line, _, _ := strings.Cut(string(data[:min(len(data), 128)]), "\n")
	line, ok := strings.CutPrefix(line, "#!")
	line = strings.TrimSpace(line)
	if !ok || !strings.HasPrefix(line, "/") {
		return language{}, false
	}
	command, viaEnv := strings.CutPrefix(line, "/usr/bin/env ")
	program, _, _ := strings.Cut(command, " ")
	for _, l := range interpreters {
		if l.clue == strings.TrimRight(path.Base(program), "0123456789.") && (!viaEnv || l.clue != "sh") {
			return l, true
		}
	}
	return language{description: "a " + strings.ReplaceAll(command, "%s", "") + " script, %s executable", mime: "text/plain"}, true
}

func guessLanguage(m *budget.Meter, data []byte) language {
	for _, l := range languages {
		if matches(m, l.clue, data) {
			return l
		}
	}
	return language{description: "%s", mime: "text/plain"}
}
