package git

import (
	"slices"
	"strings"
)

// cutSubject splits a message into its first paragraph, on one line, and its body.
func cutSubject(message string) (subject, body string) {
	var lines []string
	for line := range strings.Lines(message) {
		text := strings.TrimRight(line, " \t\r\n")
		if text == "" && len(lines) > 0 {
			break
		}
		if text != "" {
			lines = append(lines, text)
		}
		message = message[len(line):]
	}
	for line := range strings.Lines(message) {
		if strings.TrimSpace(line) != "" {
			break
		}
		message = message[len(line):]
	}
	return strings.Join(lines, " "), message
}

func subject(message string) string {
	text, _ := cutSubject(message)
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// tidy drops a message's trailing blanks and surplus blank lines, and perhaps its comments.
func tidy(message string, dropComments bool) string {
	var out strings.Builder
	gap := false
	for line := range strings.Lines(message) {
		line = strings.TrimRight(line, " \t\r\n")
		switch {
		case dropComments && strings.HasPrefix(line, "#"):
		case line == "":
			gap = out.Len() > 0
		default:
			out.WriteString(choose(gap, "\n", "") + line + "\n")
			gap = false
		}
	}
	return out.String()
}

func commented(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(choose(line == "\n" || line[0] == '\t', "#", "# ") + line)
	}
	return out.String()
}

// trailers returns the lines such as "Signed-off-by: ..." that end a message.
func trailers(message string) []string {
	message = strings.TrimRight(message, "\n")
	at := strings.LastIndex(message, "\n\n")
	if at < 0 {
		return nil
	}
	lines := strings.Split(message[at+2:], "\n")
	isProse := func(line string) bool {
		key, _, ok := strings.Cut(line, ":")
		isTrailer := ok && key != "" && !strings.ContainsAny(key, " \t")
		return !isTrailer && !strings.HasPrefix(line, "(cherry picked from commit ") && !strings.HasPrefix(line, " ")
	}
	return choose(slices.ContainsFunc(lines, isProse), nil, lines)
}

// withTrailer adds a line to a message's trailers, unless it is the last of them.
func withTrailer(message, line string) string {
	existing := trailers(message)
	if len(existing) > 0 && existing[len(existing)-1] == line {
		return message
	}
	return strings.TrimRight(message, "\n") + choose(len(existing) > 0, "\n", "\n\n") + line + "\n"
}

// signedOff adds the committer's line to a message if --signoff was given.
func (g *git) signedOff(message string) string {
	if !g.has("signoff") {
		return message
	}
	return withTrailer(message, "Signed-off-by: "+g.committer().Address())
}

// slug returns a subject in a form that suits a file's name.
func slug(text string) string {
	isBreak := func(c rune) bool {
		return c != '.' && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	}
	text = strings.Join(strings.FieldsFunc(text, isBreak), "-")
	for strings.Contains(text, "..") {
		text = strings.ReplaceAll(text, "..", ".")
	}
	return strings.TrimRight(text, ".-")
}

// givenMessage returns what -m or -F says, and whether either was used.
func (g *git) givenMessage() (string, bool) {
	if g.has("file") && g.has("message") {
		g.die("options '-m' and '-F' cannot be used together")
	}
	if g.has("file") {
		return string(g.input(g.value("file"))), true
	}
	return strings.Join(g.values("message"), "\n\n") + "\n", g.has("message")
}
