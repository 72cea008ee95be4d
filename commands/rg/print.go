package rg

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// printer has the settings and buffers of the output.
type printer struct {
	delim   byte
	crlf    bool
	lineEnd string

	names, numbers, columns, offsets bool
	heading, nulNames, includeZero   bool
	only, perMatch, trims, flushes   bool
	maxColumns                       int
	previews                         bool
	slash                            string
	afterMatch, afterContext         string // follow each field
	betweenGroups, betweenFiles      string // whole lines, or nothing
	colors                           palette

	replacing bool
	template  []templatePart

	printedAny bool
	groups     []int
	spans      []span
	replaced   []byte
}

func (s *search) configurePrinter(oneFile bool) {
	s.delim, s.lineEnd = '\n', "\n"
	switch s.last("crlf", "null-data").name {
	case "crlf":
		s.crlf, s.lineEnd = true, "\r\n"
	case "null-data":
		s.delim, s.lineEnd = 0, "\x00"
	}
	pretty, names, numbers := s.has("pretty"), s.last("with-filename", "no-filename").name, s.last("line-number", "no-line-number").name
	s.perMatch, s.only, s.trims, s.offsets = s.has("vimgrep"), s.has("only-matching"), s.has("trim"), s.has("byte-offset")
	s.columns = s.has("column") || s.perMatch && !s.last("column").reversed
	s.names = names == "with-filename" || names == "" && (s.perMatch || !oneFile)
	s.numbers = numbers == "line-number" || numbers == "" && (s.has("column") || s.perMatch || pretty || s.report == showJSON)
	s.numbers = s.numbers && s.report <= showJSON
	s.heading = !s.perMatch && (s.has("heading") || pretty && !s.last("heading").reversed)
	s.nulNames, s.includeZero = s.has("null"), s.has("include-zero")
	s.flushes = s.last("line-buffered", "block-buffered").name == "line-buffered"
	s.maxColumns, s.previews = int(min(s.number("max-columns", 0), 1<<31-1)), s.has("max-columns-preview")
	s.afterMatch, s.afterContext = s.text("field-match-separator", ":"), s.text("field-context-separator", "-")
	if !s.last("context-separator").reversed {
		s.betweenGroups = s.text("context-separator", "--") + s.lineEnd
	}
	s.slash = s.text("path-separator", "")
	if len(s.slash) > 1 {
		fatal(s.call, "A path separator must be exactly one byte, but the given separator is %d bytes: %s\n"+
			"In some shells on Windows '/' is automatically expanded. Use '//' instead.", len(s.slash), s.slash)
	}
	s.colors = s.readPalette()
}

func (s *search) needsSpans() bool {
	return s.only || s.perMatch || s.columns || s.replacing || s.stats || s.colors.match != ""
}

func (s *search) withoutCR(line []byte) []byte {
	if s.crlf {
		return tool.Chomp(line, '\r')
	}
	return line
}

func (s *search) write(text []byte) {
	s.file.printed += int64(len(text))
	s.call.Out.Bytes(text)
}

func (s *search) writeString(text string) {
	s.file.printed += int64(len(text))
	s.call.Out.String(text)
}

func (s *search) writeInt(n int64) {
	var buf [20]byte
	digits := strconv.AppendInt(buf[:0], n, 10)
	s.file.printed += int64(len(digits))
	s.call.Out.Int(n)
}

func (s *search) endLine() {
	s.writeString(s.lineEnd)
	if s.flushes {
		s.call.Out.Flush()
	}
}

// setColor writes nothing where there is no color. Colors do not count as printed bytes.
func (s *search) setColor(color string) { s.call.Out.String(color) }

func (s *search) resetColor(color string) {
	if color != "" {
		s.call.Out.String(reset)
	}
}

// printName prints the file's name and then end, for which -0 puts a NUL.
func (s *search) printName(end string) {
	if s.nulNames {
		end = "\x00"
	}
	s.printBareName()
	s.writeString(end)
}

func (s *search) printBareName() {
	name := s.file.name
	if s.slash != "" {
		name = strings.ReplaceAll(name, "/", s.slash)
	}
	s.setColor(s.colors.path)
	s.writeString(name)
	s.resetColor(s.colors.path)
}

func (s *search) printNameAlone() {
	if s.report == listAll {
		s.printName("\n")
	} else {
		s.printName(s.lineEnd)
	}
	s.file.printed = 0
}

func (s *search) printCount(n int64) {
	if s.names {
		s.printName(":")
	}
	s.writeInt(n)
	s.endLine()
	s.file.printed = 0
}

func (s *search) printBinaryNote() {
	if s.names {
		s.printBareName()
		s.writeString(": ")
	}
	note := "binary file matches"
	if s.file.mode == giveUp {
		note = "WARNING: stopped searching binary file after match"
	}
	s.writeString(fmt.Sprintf("%s (found \"\\0\" byte around offset %d)\n", note, s.file.nul))
	s.printedAny = true
}

// printLine prints a selected line or one of context. Its text may have replacements.
func (s *search) printLine(l *linesearch.Line, text []byte) {
	switch f := &s.file; {
	case !f.begun:
		if s.printedAny {
			s.writeString(s.betweenFiles)
		}
		f.begun, s.printedAny = true, true
		if s.heading && s.names {
			s.printName(s.lineEnd)
		}
	case l.Apart && (s.scanner.Before > 0 || s.scanner.After > 0):
		s.writeString(s.betweenGroups)
	}
	switch {
	case s.multiline && l.Selected:
		s.printLines(l, text)
	case len(s.spans) > 0 && (s.only || s.perMatch):
		for i, match := range s.spans {
			s.call.Meter.Check()
			s.printFields(l.Selected, l.Number, match.start+1, l.Offset+int64(match.start))
			if s.only {
				s.printText(l, text[match.start:match.end], match.start, s.spans[i:i+1], false)
			} else {
				s.printText(l, text, 0, s.spans[i:i+1], l.Ended)
			}
		}
	default:
		s.printFields(l.Selected, l.Number, s.firstColumn(), l.Offset)
		s.printText(l, text, 0, s.spans, l.Ended)
	}
}

func (s *search) firstColumn() int {
	if len(s.spans) == 0 {
		return 0
	}
	return s.spans[0].start + 1
}

// printLines prints the lines that matches span under -U.
func (s *search) printLines(l *linesearch.Line, text []byte) {
	if s.replacing && len(s.spans) > 0 && s.file.tookEnd { // the replacement stands for the last delimiter too
		if len(text) == 0 {
			return
		}
		text = tool.Chomp(text, s.delim)
	}
	spans, start, number := s.spans, 0, l.Number
	for line := range bytes.SplitSeq(text, []byte{s.delim}) {
		s.call.Meter.Check()
		end := start + len(line)
		for len(spans) > 0 && spans[0].start < start && spans[0].end <= start {
			spans = spans[1:]
		}
		for i := 0; (s.only || s.perMatch) && i < len(spans) && spans[i].start <= end; i++ {
			match := spans[i]
			if part := (span{max(match.start, start), min(match.end, end)}); s.only && part.start < part.end {
				s.printFields(true, number, match.start+1, l.Offset+int64(match.start))
				s.printText(l, text[part.start:part.end], part.start, spans[i:i+1], false)
			} else if !s.only && match.start >= start {
				s.printFields(true, number, match.start-start+1, l.Offset+int64(start))
				s.printText(l, line, start, spans[i:i+1], true)
			}
		}
		if len(s.spans) == 0 || !s.only && !s.perMatch {
			s.printFields(true, number, s.firstColumn(), l.Offset+int64(start))
			s.printText(l, line, start, spans, l.Ended || end < len(text))
		}
		start, number = end+1, number+1
	}
}

// printFields prints what comes before the text. A column of 0 is none.
func (s *search) printFields(selected bool, number int64, column int, offset int64) {
	separator := s.afterContext
	if selected {
		separator = s.afterMatch
	}
	if s.names && !s.heading {
		s.printName(separator)
	}
	if s.numbers {
		s.printNumber(number, s.colors.line, separator)
	}
	if s.columns && column > 0 {
		s.printNumber(int64(column), s.colors.column, separator)
	}
	if s.offsets {
		s.printNumber(offset, s.colors.column, separator)
	}
}

func (s *search) printNumber(n int64, color, separator string) {
	s.setColor(color)
	s.writeInt(n)
	s.resetColor(color)
	s.writeString(separator)
}

// printText prints text, which starts at base among the spans, and ends the line.
func (s *search) printText(l *linesearch.Line, text []byte, base int, spans []span, ended bool) {
	length, untouched := len(text), ended && (len(spans) == 0 || !s.replacing && s.colors.match == "")
	if untouched {
		length++ // ripgrep counts the delimiter where it has not had to cut it off
	}
	tooLong := s.maxColumns > 0 && length > s.maxColumns
	if s.trims {
		trimmed := bytes.TrimLeftFunc(text, func(r rune) bool {
			return (r == ' ' || '\t' <= r && r <= '\r') && !strings.ContainsRune(s.lineEnd, r)
		})
		text, base = trimmed, base+len(text)-len(trimmed)
	}
	switch {
	case tooLong && s.previews:
		s.printPreview(text, base, spans)
	case tooLong && len(s.spans) > 0 && !s.only:
		s.writeString(fmt.Sprintf("[Omitted long line with %d matches]", len(s.spans)))
	case tooLong && l.Selected:
		s.writeString("[Omitted long matching line]")
	case tooLong:
		s.writeString("[Omitted long context line]")
	case s.crlf && untouched: // the line keeps the end that it has
		s.write(text)
		s.writeString("\n")
		return
	default:
		s.printColored(s.withoutCR(text), base, spans)
	}
	s.endLine()
}

func (s *search) printPreview(text []byte, base int, spans []span) {
	end := 0
	for shown := 0; end < len(text); {
		r, size := utf8.DecodeRune(text[end:])
		if !unicode.IsMark(r) {
			shown++
			if shown > s.maxColumns {
				break
			}
		}
		end += size
	}
	s.printColored(text[:end], base, spans)
	more := 0
	for _, match := range spans {
		if match.start >= base+len(text) {
			break
		}
		if match.start >= base+end {
			more++
		}
	}
	switch {
	case len(spans) == 0:
		s.writeString(" [... omitted end of long line]")
	case more == 1:
		s.writeString(" [... 1 more match]")
	default:
		s.writeString(fmt.Sprintf(" [... %d more matches]", more))
	}
}

func (s *search) printColored(text []byte, base int, spans []span) {
	color, pos := s.colors.match, 0
	for i := 0; color != "" && i < len(spans) && spans[i].start-base < len(text); i++ {
		start := max(spans[i].start-base, pos)
		for i+1 < len(spans) && spans[i+1].start == spans[i].end {
			i++
		}
		if end := min(spans[i].end-base, len(text)); end > start {
			s.write(text[pos:start])
			s.setColor(color)
			s.write(text[start:end])
			s.resetColor(color)
			pos = end
		}
	}
	s.write(text[pos:])
}
