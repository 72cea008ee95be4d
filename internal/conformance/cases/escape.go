package cases

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needsEscaping reports whether text would not survive, or not show, in a txtar file.
func needsEscaping(text string) bool {
	return escape(text) != strings.ReplaceAll(text, `\`, `\\`)
}

func escape(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		body, ended := strings.CutSuffix(line, "\n")
		if looksLikeMarker(body) {
			b.WriteString(`\x2d`)
			body = body[1:]
		}
		escapeLine(&b, body)
		if !ended {
			b.WriteByte('\\')
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func looksLikeMarker(line string) bool {
	return strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --")
}

func escapeLine(b *strings.Builder, line string) {
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t' || r != utf8.RuneError && r != '\ufeff' && !unicode.IsControl(r):
			b.WriteRune(r)
		default:
			for _, c := range []byte(line[:size]) {
				fmt.Fprintf(b, `\x%02x`, c)
			}
		}
		line = line[size:]
	}
}

func unescape(text string) (string, error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		if after, joined := strings.CutPrefix(rest, "\n"); joined {
			text = after
			continue
		}
		r, multibyte, tail, err := strconv.UnquoteChar(text[len(before):], 0)
		if err != nil {
			return "", fmt.Errorf(`bad escape \%.3s`, rest)
		}
		if multibyte {
			b.WriteRune(r)
		} else {
			b.WriteByte(byte(r))
		}
		text = tail
	}
}
