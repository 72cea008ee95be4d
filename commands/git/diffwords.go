package git

import (
	"bytes"
	"cmp"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// wordStyle is what goes around text that is kept, removed and added, and what stands for a line break.
type wordStyle struct {
	kept, removed, added [2]string
	newline              string
}

// printWords prints a hunk as --word-diff does.
func (d *differ) printWords(t textDiff, h linediff.Hunk) {
	style := wordStyle{removed: [2]string{"[-", "-]"}, added: [2]string{"{+", "+}"}, newline: "\n"}
	switch mode := d.git.value("word-diff"); mode {
	case "porcelain":
		style = wordStyle{[2]string{" ", "\n"}, [2]string{"-", "\n"}, [2]string{"+", "\n"}, "~\n"}
	case "", "plain":
	default:
		d.git.die("--word-diff=%s is not supported", mode)
	}
	context := func(start, end int) {
		for i := start; i < end; i++ {
			d.git.Out.String(style.kept[0] + string(bytes.TrimSuffix(t.after.Line(i), []byte("\n"))) + style.kept[1] + style.newline)
		}
	}
	at := h.New.Start
	for _, e := range h.Changes {
		context(at, e.New.Start)
		d.printWordChanges(style, endedLines(t.before.Lines(e.Old)), endedLines(t.after.Lines(e.New)))
		at = e.New.End
	}
	context(at, h.New.End)
}

func endedLines(text []byte) []byte {
	if len(text) == 0 || text[len(text)-1] == '\n' {
		return text
	}
	return append(text[:len(text):len(text)], '\n')
}

// words returns where the words of a text lie, and a text that has one on each line.
func (d *differ) words(text []byte) ([]linediff.Range, linediff.Text) {
	re := d.git.compile(cmp.Or(d.git.value("word-diff-regex"), "[^ \t\r\n]+"), regex.Extended, regex.Multiline)
	places := d.git.findAll(re, text)
	var list []byte
	for i, place := range places {
		word, _, _ := bytes.Cut(text[place.Start:place.End], []byte("\n"))
		places[i].End = place.Start + len(word)
		list = append(budget.Append(d.git.Meter, list, word), '\n')
	}
	return places, linediff.Split(d.git.Meter, list)
}

func (d *differ) printWordChanges(style wordStyle, before, after []byte) {
	defer d.git.Meter.FreeTo(d.git.Meter.Held())
	write := func(marks [2]string, text []byte) {
		for line := range bytes.Lines(text) {
			words, ended := bytes.CutSuffix(line, []byte("\n"))
			d.git.Out.String(choose(len(words) > 0, marks[0]+string(words)+marks[1], "") + choose(ended, style.newline, ""))
		}
	}
	if len(after) == 0 {
		write(style.removed, before)
		return
	}
	span := func(places []linediff.Range, words linediff.Range) (start, end int) {
		if words.End > 0 {
			end = places[words.End-1].End
		}
		if words.Len() == 0 {
			return end, end
		}
		return places[words.Start].Start, end
	}
	oldPlaces, oldWords := d.words(before)
	newPlaces, newWords := d.words(after)
	at := 0
	for _, e := range linediff.CompareAsGit(d.git.Meter, oldWords, newWords, linediff.GitOptions{}) {
		oldStart, oldEnd := span(oldPlaces, e.Old)
		start, end := span(newPlaces, e.New)
		write(style.kept, after[at:start])
		write(style.removed, before[oldStart:oldEnd])
		write(style.added, after[start:end])
		at = end
	}
	write(style.kept, after[at:])
}
