package rg

import (
	"encoding/base64"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// jsonData writes bytes as text, or in base64 if they are not UTF-8.
func (s *search) jsonData(data []byte) {
	s.call.Meter.Room(2 * len(data))
	if !utf8.Valid(data) {
		s.writeString(`{"bytes":"`)
		s.writeString(base64.StdEncoding.EncodeToString(data))
		s.writeString(`"}`)
		return
	}
	s.writeString(`{"text":`)
	quote.WriteJSON(s.writeString, string(data))
	s.writeString("}")
}

func (s *search) jsonStart(kind string) {
	s.writeString(`{"type":"`)
	s.writeString(kind)
	s.writeString(`","data":{"path":`)
	s.jsonData([]byte(s.file.name))
}

func (s *search) jsonLine(l *linesearch.Line) {
	if !s.file.begun {
		s.file.begun = true
		s.jsonStart("begin")
		s.writeString("}}\n")
	}
	if l.Selected {
		s.jsonStart("match")
	} else {
		s.jsonStart("context")
	}
	line := append(budget.Grow(s.call.Meter, s.replaced[:0], len(l.Text)+1, 1), l.Text...)
	s.replaced = line
	if l.Ended {
		line = append(line, s.delim)
	}
	s.writeString(`,"lines":`)
	s.jsonData(line)
	s.writeString(`,"line_number":`)
	if s.numbers {
		s.writeInt(l.Number)
	} else {
		s.writeString("null")
	}
	s.writeString(`,"absolute_offset":`)
	s.writeInt(l.Offset)
	s.writeString(`,"submatches":[`)
	for i, match := range s.spans {
		if i > 0 {
			s.writeString(",")
		}
		s.writeString(`{"match":`)
		s.jsonData(line[match.start:match.end])
		s.writeString(`,"start":`)
		s.writeInt(int64(match.start))
		s.writeString(`,"end":`)
		s.writeInt(int64(match.end))
		s.writeString("}")
	}
	s.writeString("]}}\n")
	if s.flushes {
		s.call.Out.Flush()
	}
}

func (s *search) jsonEnd() {
	t, nul := s.file.totals, "null"
	if s.file.nul >= 0 {
		nul = fmt.Sprint(s.file.nul)
	}
	s.jsonStart("end")
	s.call.Out.Printf(`,"binary_offset":%s,"stats":{"elapsed":{"secs":%d,"nanos":%d,"human":"%.6fs"},"searches":1,"searches_with_match":%d,`+
		`"bytes_searched":%d,"bytes_printed":%d,"matched_lines":%d,"matches":%d}}}`+"\n",
		nul, t.elapsed/time.Second, t.elapsed%time.Second, t.elapsed.Seconds(), t.matching, t.searched, t.printed, t.lines, t.matches)
	s.file.totals = t // this line does not count
}

func (s *search) jsonSummary(elapsed time.Duration) {
	duration := func(d time.Duration) string {
		return fmt.Sprintf(`{"human":"%.6fs","nanos":%d,"secs":%d}`, d.Seconds(), d%time.Second, d/time.Second)
	}
	t := s.total
	s.call.Out.Printf(`{"data":{"elapsed_total":%s,"stats":{"bytes_printed":%d,"bytes_searched":%d,"elapsed":%s,`+
		`"matched_lines":%d,"matches":%d,"searches":%d,"searches_with_match":%d}},"type":"summary"}`+"\n",
		duration(elapsed), t.printed, t.searched, duration(t.elapsed), t.lines, t.matches, t.searches, t.matching)
}
