package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/vfs"
)

var pathParam = param{name: "path", kind: kindString, help: "The file: absolute, or relative to the shell's working directory."}

func (k kit) readTool() Tool {
	return k.define(Tool{
		Name: "read_file",
		Description: "Read a text file. Each line is shown after its number and a tab, which are not part of the file. " +
			"If the file is too long to show at once, the result says where to go on. " +
			"A PNG, JPEG, GIF or WebP image is shown as an image.",
		ReadOnly: true,
	}, []param{
		pathParam,
		{name: "offset", kind: kindInteger, help: "The first line to show, counted from 1.", optional: true},
		{name: "limit", kind: kindInteger, help: "How many lines to show at most.", optional: true},
	}, k.read)
}

func (k kit) writeTool() Tool {
	return k.define(Tool{
		Name: "write_file",
		Description: "Write a whole file, replacing it if it exists. Missing folders are created. " +
			"To change part of a file, use edit_file.",
	}, []param{pathParam, {name: "content", kind: kindString, help: "All that the file is to hold."}}, textOnly(k.write))
}

func fileError(name string, err error) error {
	return fmt.Errorf("%s: %s", clip(name, 4096), vfs.Reason(err))
}

func (k kit) readFile(ctx context.Context, name string) ([]byte, error) {
	data, err := k.sandbox.ReadFile(ctx, name)
	if errors.Is(err, vfs.ErrIsDir) {
		return nil, fmt.Errorf("%w; list it with ls", fileError(name, err))
	} else if err != nil {
		return nil, fileError(name, err)
	}
	return data, nil
}

// readText returns a file's content, unless it is binary.
func (k kit) readText(ctx context.Context, name string) (string, error) {
	data, err := k.readFile(ctx, name)
	if err != nil {
		return "", err
	}
	return asText(name, data)
}

func asText(name string, data []byte) (string, error) {
	text := string(data)
	if strings.Contains(clip(text, 8000), "\x00") {
		return "", fmt.Errorf("%s is not text (%s, with NUL); in bash, try file, xxd or iconv", name, count(len(text), "byte"))
	}
	return text, nil
}

func (k kit) read(ctx context.Context, in input) (Result, error) {
	name := in.text("path")
	data, err := k.readFile(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if mediaType := imageType(data); mediaType != "" {
		return imageResult(name, mediaType, data)
	}
	text, err := k.showLines(in, data)
	return Result{Text: text}, err
}

// showLines returns the lines of a text file that a call asks for.
func (k kit) showLines(in input, data []byte) (string, error) {
	name, first := in.text("path"), cmp.Or(in.number("offset"), 1)
	text, err := asText(name, data)
	total := countLines(text)
	switch {
	case err != nil:
		return "", err
	case total == 0:
		return "[the file is empty]", nil
	case first > total:
		return "", fmt.Errorf("offset %d is past the end: %s has %s", first, name, count(total, "line"))
	}
	shown, last := k.numbered(text, first, cmp.Or(in.number("limit"), math.MaxInt))
	if last < total {
		shown += fmt.Sprintf("[lines %d to %d of %d; go on with offset %d]\n", first, last, total, last+1)
	}
	if allCRLF(text) {
		shown += "[the lines end in CRLF]\n"
	}
	if !utf8.ValidString(shown) {
		shown += "[bytes that are not UTF-8 are shown as \uFFFD]\n"
	}
	return shown, nil
}

// allCRLF reports whether text has line breaks, and a CR before each.
func allCRLF(text string) bool {
	n := strings.Count(text, "\r\n")
	return n > 0 && n == strings.Count(text, "\n")
}

// numbered shows up to limit lines as cat -n does, as many as fit, and returns the
// number of the last. A line is cut only if it does not fit by itself.
func (k kit) numbered(text string, first, limit int) (shown string, last int) {
	ending := "\n"
	if allCRLF(text) {
		ending = "\r\n"
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		last++
		if last < first {
			continue
		}
		label := fmt.Sprintf("%6d\t", last)
		line = strings.TrimSuffix(line, ending)
		room := k.MaxOutput - out.Len() - len(label) - 1
		if last > first && (last-first >= limit || len(line) > room) {
			return out.String(), last - 1
		}
		kept := clip(line, max(room, 0))
		out.WriteString(label + kept + "\n")
		if len(kept) < len(line) {
			fmt.Fprintf(&out, "[line %d has %s more; in bash, use cut or grep -o]\n", last, count(len(line)-len(kept), "byte"))
		}
	}
	return out.String(), last
}

func (k kit) write(ctx context.Context, in input) (string, error) {
	name, content := in.text("path"), in.text("content")
	if err := k.sandbox.WriteFile(ctx, name, []byte(content)); err != nil {
		return "", fileError(name, err)
	}
	return fmt.Sprintf("Wrote %s (%s) to %s.", count(countLines(content), "line"), count(len(content), "byte"), name), nil
}
