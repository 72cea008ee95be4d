package tools

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxGrowth bounds what one edit can make the host allocate.
const maxGrowth = 64 << 20

// contextLines is how many lines are shown on each side of a place in a file.
const contextLines = 2

func (k kit) editTool() Tool {
	return k.define(Tool{
		Name: "edit_file",
		Description: "Replace text in a file. old_string must match exactly, white space included, and in one place " +
			"only: add the lines around it until it does. If the edit fails, the file is unchanged.",
	}, []param{
		pathParam,
		{name: "old_string", kind: kindString, help: "The text to replace, without read_file's line numbers."},
		{name: "new_string", kind: kindString, help: "The text to put in its place."},
		{name: "replace_all", kind: kindBoolean, help: "Replace every match, and not just a unique one.", optional: true},
	}, textOnly(k.edit))
}

func (k kit) edit(ctx context.Context, in input) (string, error) {
	name, old, replacement := in.text("path"), in.text("old_string"), in.text("new_string")
	switch old {
	case "":
		return "", errors.New("old_string is empty; to write a whole file, use write_file")
	case replacement:
		return "", errors.New("old_string and new_string are the same")
	}
	text, err := k.readText(ctx, name)
	if err != nil {
		return "", err
	}
	// read_file does not show the CRs of such a file, so the model cannot be asked for them.
	if allCRLF(text) && !strings.Contains(old, "\r") {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		old, replacement = toCRLF.Replace(old), toCRLF.Replace(replacement)
	}
	at, n := strings.Index(text, old), strings.Count(text, old)
	switch {
	case at < 0:
		return "", fmt.Errorf("old_string is not in %s. %s", name, k.explainMiss(text, old))
	case !in.flag("replace_all") && strings.Contains(text[at+1:], old):
		return "", fmt.Errorf("old_string is in %s more than once, on lines %s. Add the text around the one to change, or set replace_all.",
			name, matchLines(text, old))
	case len(replacement)-len(old) > maxGrowth/n:
		return "", fmt.Errorf("the edit would add more than %d MiB; in bash, use sed", maxGrowth>>20)
	}
	text = strings.ReplaceAll(text, old, replacement)
	if err := k.sandbox.WriteFile(ctx, name, []byte(text)); err != nil {
		return "", fileError(name, err)
	}
	shown := k.excerpt(text, lineAt(text, at), max(countLines(replacement), 1))
	return fmt.Sprintf("Made %s in %s.\n%s", count(n, "replacement"), name, shown), nil
}

// excerpt shows some lines with their context, and never much.
func (k kit) excerpt(text string, first, lines int) string {
	k.MaxOutput = min(k.MaxOutput, 4000)
	start := max(first-contextLines, 1)
	shown, _ := k.numbered(text, start, first-start+lines+contextLines)
	return shown
}

// matchLines lists the lines on which the first matches start, overlapping ones too.
func matchLines(text, old string) string {
	const most = 10
	var lines []string
	for line := 1; len(lines) <= most; {
		at := strings.Index(text, old)
		if at < 0 {
			return strings.Join(lines, ", ")
		}
		lines = append(lines, strconv.Itoa(line+strings.Count(text[:at], "\n")))
		line += strings.Count(text[:at+1], "\n")
		text = text[at+1:]
	}
	return strings.Join(lines[:most], ", ") + " and more"
}

// explainMiss guesses what the model meant by an old that is not in text.
func (k kit) explainMiss(text, old string) string {
	if bare := withoutLineNumbers(old); bare != "" && strings.Contains(squeeze(text), squeeze(bare)) {
		return "Leave out the line numbers that read_file adds."
	}
	squeezed, want := squeeze(text), squeeze(old)
	if at := strings.Index(squeezed, want); at >= 0 && want != "" {
		return "It differs only in white space from this:\n" + k.excerpt(text, lineOfSqueezed(text, at), countLines(old))
	}
	// The longer of the start and the end of old that the file has says where to look.
	head := longest(len(want), func(n int) bool { return strings.Contains(squeezed, want[:n]) })
	tail := longest(len(want), func(n int) bool { return strings.Contains(squeezed, want[len(want)-n:]) })
	if max(head, tail) < min(max(len(want)/3, 4), 20) {
		return "Nothing like it is there either; read the file again."
	}
	at := strings.Index(squeezed, want[:head])
	if tail > head {
		at = max(strings.Index(squeezed, want[len(want)-tail:])+tail-len(want), 0)
	}
	return "The closest text is:\n" + k.excerpt(text, lineOfSqueezed(text, at), countLines(old))
}

// longest returns the greatest n up to most for which holds is true, given that it
// is true for all below that.
func longest(most int, holds func(n int) bool) (n int) {
	for n < most {
		if mid := (n + most + 1) / 2; holds(mid) {
			n = mid
		} else {
			most = mid - 1
		}
	}
	return n
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

// squeeze returns text without white space.
func squeeze(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if !isSpace(text[i]) {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}

// lineOfSqueezed returns the line of text that holds an offset of squeeze(text).
func lineOfSqueezed(text string, offset int) int {
	for i := range len(text) {
		if !isSpace(text[i]) {
			offset--
			if offset < 0 {
				return lineAt(text, i)
			}
		}
	}
	return countLines(text)
}

// withoutLineNumbers undoes numbered. It returns "" unless every line has a number.
func withoutLineNumbers(text string) string {
	var bare strings.Builder
	for line := range strings.Lines(text) {
		label, rest, _ := strings.Cut(line, "\t")
		if _, err := strconv.Atoi(strings.TrimSpace(label)); err != nil {
			return ""
		}
		bare.WriteString(rest)
	}
	return bare.String()
}
