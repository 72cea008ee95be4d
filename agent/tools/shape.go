package tools

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/vfs"
)

// Shape fits output into o.MaxOutput bytes. It keeps the head and the tail, cut between
// lines where it can and else between runes. A note in the middle says what is missing
// and names the file in o.OutputDir that now has the whole. With a nil s nothing is saved.
func Shape(ctx context.Context, s Sandbox, output string, o Options) string {
	o = o.withDefaults()
	if len(output) <= o.MaxOutput {
		return output
	}
	from := headEnd(output, o.MaxOutput/2)
	to := tailStart(output, o.MaxOutput-from)
	note := describeGap(output, from, to)
	if s != nil {
		// Named by content, so that no counter need outlive the process.
		data := []byte(output)
		sum := sha256.Sum256(data)
		name := path.Join(o.OutputDir, fmt.Sprintf("output-%x.txt", sum[:4]))
		if err := s.WriteFile(ctx, name, data); err != nil {
			note += "; the whole could not be saved: " + vfs.Reason(err)
		} else {
			note += "; the whole is in " + name
		}
	}
	return endLine(output[:from]) + "[" + note + "]\n" + output[to:]
}

// headEnd returns where a head of at most size bytes ends. It gives up half of
// them, and no more, to end with a line.
func headEnd(text string, size int) int {
	if end := strings.LastIndexByte(text[:size], '\n') + 1; end >= size/2 && end > 0 {
		return end
	}
	return len(clip(text, size))
}

// tailStart is headEnd from the other end.
func tailStart(text string, size int) int {
	start := len(text) - size
	if skip := strings.IndexByte(text[start-1:], '\n'); skip >= 0 && skip <= size/2 {
		return start + skip
	}
	for most := min(start+utf8.UTFMax-1, len(text)); start < most && !utf8.RuneStart(text[start]); {
		start++
	}
	return start
}

// clip returns at most size bytes of text, and splits no rune.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := max(size-utf8.UTFMax+1, 0); size > least && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}

func describeGap(text string, from, to int) string {
	first, last := lineAt(text, from), lineAt(text, to-1)
	lines := fmt.Sprintf("lines %d to %d", first, last)
	if first == last {
		lines = fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("%s left out, in %s of %d", count(to-from, "byte"), lines, countLines(text))
}

// lineAt returns the number, from 1, of the line that holds an offset.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return lineAt(text, len(text)-1)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// endLine ends the last line of text, if it has one that is open.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
