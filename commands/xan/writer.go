package xan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/csvread"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// writer writes rows of CSV.
type writer struct {
	*tool.Writer
	delimiter, quote, escape byte
	end                      string
	quoted                   [256]bool // the bytes that put a cell in quotes
	always, never            bool
}

func newWriter(to *tool.Writer, delimiter byte) *writer {
	w := &writer{Writer: to, delimiter: delimiter, quote: '"', escape: '"', end: "\n"}
	w.quoted[delimiter], w.quoted['"'], w.quoted['\n'], w.quoted['\r'] = true, true, true, true
	return w
}

// row writes one row made of the given parts.
func (w *writer) row(parts ...[]string) {
	blank, first := true, true
	for _, part := range parts {
		for i := 0; blank && i < len(part); i++ {
			blank = strings.Trim(part[i], " ") == ""
		}
	}
	for _, part := range parts {
		for _, cell := range part {
			if !first {
				w.Byte(w.delimiter)
			}
			// A blank row is marked by quotes, or a reader would skip it.
			w.cell(cell, blank && first || w.always)
			first = false
		}
	}
	if !first {
		w.String(w.end)
	}
}

func (w *writer) cell(text string, quote bool) {
	for i := 0; i < len(text) && !quote; i++ {
		quote = w.quoted[text[i]]
	}
	if !quote || w.never {
		w.String(text)
		return
	}
	w.Byte(w.quote)
	for i := strings.IndexByte(text, w.quote); i >= 0; i = strings.IndexByte(text, w.quote) {
		w.String(text[:i])
		w.Byte(w.escape)
		w.Byte(w.quote)
		text = text[i+1:]
	}
	w.String(text)
	w.Byte(w.quote)
}

// names writes a header row. A name that would mislead the guess of the delimiter is quoted.
func (w *writer) names(parts ...[]string) {
	before := w.quoted
	w.quoted[','], w.quoted[';'], w.quoted['\t'] = true, true, true
	w.quoted['|'] = w.quoted['|'] || len(slices.Concat(parts...)) == 1
	w.row(parts...)
	w.quoted = before
}

// header writes the names of the columns, if the input has any.
func (w *writer) header(in *reader, parts ...[]string) {
	if in.named {
		w.names(parts...)
	}
}

// copy writes in's header, and then rows.
func (w *writer) copy(in *reader, rows [][]string) {
	w.header(in, in.headers)
	for _, row := range rows {
		w.row(row)
	}
}

// outputDelimiter returns the delimiter for a file that is to be written.
func outputDelimiter(name string) byte { return cmp.Or(csvread.DelimiterOf(name), ",")[0] }
