package regex

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// MatchLines is Match for each line of b, and much faster. It appends to dst the
// end of each line that has a match: the offset of its delimiter, a newline or NUL,
// or len(b) if the last line has none. It may stop once it has found most lines.
func (re *Regexp) MatchLines(m *budget.Meter, b []byte, delim byte, most int, dst []int) []int {
	var x *machine
	pos, enough := 0, len(dst)+min(most, len(b))
	spansLines := func(n needle) bool { return strings.IndexByte(n.text, delim) >= 0 }
	if re.spelled && !slices.ContainsFunc(re.leads[0], spansLines) {
		_, dst = x.followClues(m, newClueSearch(re.leads[0], b), b, pos, delim, enough, dst)
		return dst
	}
	x = re.machine(m)
	for tried := 0; tried < len(re.leads) && pos < len(b); tried++ {
		pos, dst = x.followClues(m, newClueSearch(re.leads[x.goodLead], b), b, pos, delim, enough, dst)
		if pos < len(b) {
			x.goodLead = (x.goodLead + 1) % len(re.leads)
		}
	}
	dst = x.scanLines(b, pos, delim, dst)
	x.release()
	return dst
}

// HasClues reports whether FirstClue can tell anything.
func (re *Regexp) HasClues() bool { return re.leads != nil }

// FirstClue returns the offset of the first string in b that a match might need, or len(b).
// No line that ends before it has a match.
func (re *Regexp) FirstClue(m *budget.Meter, b []byte) int {
	first := len(b)
	for i := range re.leads[0] {
		clue := &re.leads[0][i]
		if at := clue.index(m, b[:min(len(b), first+len(clue.text))]); at >= 0 {
			first = at
		}
	}
	return first
}

// followClues tries the lines that have a clue one by one while they are few, and
// returns where it stopped. With no machine, a clue is a match.
func (x *machine) followClues(m *budget.Meter, clues clueSearch, b []byte, pos int, delim byte, enough int, dst []int) (int, []int) {
	clue := &clues.needles[0]
	atPrefix := x != nil && !x.re.anchored && clues.count == 1 && !clue.fold && clue.text == x.re.prefix.text
	for credit := 256; x == nil || credit > 0; {
		at := clues.next(m, b, pos)
		if at == len(b) {
			return at, dst
		}
		end := lineEndAt(b, at, delim)
		ok := x == nil
		if !ok {
			start, first := pos+LineStart(b[pos:at], delim), 0
			if atPrefix {
				first = at - start
			}
			ok = x.match(b[start:end], first)
			credit += (end-pos)/4 - (end - start - first) - 16
		}
		if ok {
			dst = append(dst, end)
			if len(dst) >= enough {
				return len(b), dst
			}
		}
		pos = min(end+1, len(b))
	}
	return pos, dst
}

// clueSearch looks through one text for any of a pattern's clues.
type clueSearch struct {
	needles [maxClues]needle
	found   [maxClues]int // where each was last found
	count   int
}

func newClueSearch(clues []needle, b []byte) (s clueSearch) {
	for i, clue := range clues {
		s.needles[i], s.found[i] = clue.tuned(b), -1
	}
	s.count = len(clues)
	return s
}

// next returns where the first clue from pos on is, or len(b).
func (s *clueSearch) next(m *budget.Meter, b []byte, pos int) int {
	first := len(b)
	for i := range s.count {
		if s.found[i] < pos {
			s.found[i] = len(b)
			if at := s.needles[i].index(m, b[pos:]); at >= 0 {
				s.found[i] = pos + at
			}
		}
		first = min(first, s.found[i])
	}
	return first
}

func lineEndAt(b []byte, pos int, delim byte) int {
	if i := bytes.IndexByte(b[pos:], delim); i >= 0 {
		return pos + i
	}
	return len(b)
}

// scanLines appends the ends of the matching lines from pos on.
func (x *machine) scanLines(b []byte, pos int, delim byte, dst []int) []int {
	whole := pos + bytes.LastIndexByte(b[pos:], delim) + 1
	if re := x.re; whole > pos && (!re.lastLine || delim == '\n') && re.dictionary == nil && re.behind.text == "" {
		dst, pos = x.scanWholeLines(b[:whole], pos, delim, dst), whole
	}
	for pos < len(b) {
		end := lineEndAt(b, pos, delim)
		x.m.Poll()
		if x.match(b[pos:end], 0) {
			dst = append(dst, end)
		}
		pos = end + 1
	}
	return dst
}

func (x *machine) scanWholeLines(b []byte, pos int, delim byte, dst []int) []int {
	kind := byNewlines
	if delim == 0 {
		kind = byNULs
	}
	s := lineScan{dfa: x.dfa(kind), text: b, delim: delim}
	count := s.split(pos)
	if count == lanes {
		s.together()
	}
	base := len(dst)
	for i := range count {
		s.alone(i)
		dst = append(dst, x.hits[i]...)
	}
	if !x.re.loose {
		return dst
	}
	kept := slices.DeleteFunc(dst[base:], func(end int) bool {
		x.m.Check()
		return x.back.search(b[LineStart(b[:end], delim):end], 0, 0, false) == nil
	})
	return dst[:base+len(kept)]
}

// lanes is how many parts of a text are scanned at once. Each move of a DFA waits
// for the one before, so a processor has time for several scans side by side.
const lanes = 4

type lineScan struct {
	*dfa
	text     []byte
	delim    byte
	pos, end [lanes]int
	state    [lanes]int32
}

// split gives whole lines to each lane, and returns how many lanes it used.
func (s *lineScan) split(pos int) int {
	count := lanes
	if len(s.text)-pos < 2048 {
		count = 1
	}
	for i := range count {
		share := (len(s.text) - pos) / (count - i)
		s.pos[i], s.hits[i] = pos, s.hits[i][:0]
		pos = min(lineEndAt(s.text, pos+share, s.delim)+1, len(s.text))
		s.end[i] = pos
	}
	return count
}

// together advances all the lanes until one ends, or they stop too often to gain by it.
func (s *lineScan) together() {
	for credit := 4096; credit > 0 && !s.full(); credit -= 8 {
		n := window
		for i := range lanes {
			n = min(n, s.end[i]-s.pos[i])
		}
		if n == 0 {
			return
		}
		s.m.Check()
		n = runLanes(s.table, &s.prog.column, &s.state,
			s.text[s.pos[0]:][:n], s.text[s.pos[1]:], s.text[s.pos[2]:], s.text[s.pos[3]:])
		credit += 4 * n
		for i := range lanes {
			s.pos[i] += n
			move := s.state[i]
			if move >= 0 {
				continue
			}
			s.pos[i]--
			if move&unknown != 0 {
				s.state[i] = ^move - int32(s.prog.column[s.text[s.pos[i]]])
				if s.full() {
					continue
				}
			}
			s.attend(i, move)
		}
	}
}

// runLanes makes moves in four texts, as many as the first has bytes, or until one
// needs attention and so is left as its lane's state. It returns how many it made.
func runLanes(table []int32, column *[256]uint8, states *[lanes]int32, a, b, c, d []byte) int {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	s0, s1, s2, s3 := states[0], states[1], states[2], states[3]
	i := 0
	for i < len(a) && s0|s1|s2|s3 >= 0 {
		s0 = table[uint32(s0)+uint32(column[a[i]])]
		s1 = table[uint32(s1)+uint32(column[b[i]])]
		s2 = table[uint32(s2)+uint32(column[c[i]])]
		s3 = table[uint32(s3)+uint32(column[d[i]])]
		i++
	}
	*states = [lanes]int32{s0, s1, s2, s3}
	return i
}

// attend makes a lane's next move, which is no plain one.
func (s *lineScan) attend(lane int, move int32) {
	pos, size := s.pos[lane], 1
	if move&unknown != 0 {
		move, size = s.moveOver(s.state[lane], s.text[pos:])
	}
	if move >= 0 {
		s.pos[lane], s.state[lane] = pos+size, move
		return
	}
	end := lineEndAt(s.text, pos, s.delim)
	if move&matched != 0 {
		s.hits[lane] = append(s.hits[lane], end)
	}
	s.pos[lane], s.state[lane] = end+1, 0
}

// alone scans the rest of a lane.
func (s *lineScan) alone(lane int) {
	pos, end := &s.pos[lane], s.end[lane]
	if lane > 0 { // an earlier lane may have made the DFA forget this one's state
		*pos, s.state[lane] = bytes.LastIndexByte(s.text[:*pos], s.delim)+1, 0
	}
	for *pos < end {
		s.m.Check()
		n, state, move := run(s.table, &s.prog.column, s.state[lane], s.text[*pos:min(end, *pos+window)])
		*pos, s.state[lane] = *pos+n, state
		if move != 0 {
			s.attend(lane, move)
		}
	}
}
