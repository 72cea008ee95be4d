package git

import (
	"bytes"
	"slices"
	"strings"
)

// graph draws the lines of log --graph. A lane is a line that leads down to a commit yet to be shown.
type graph struct {
	lanes []objectID
	rows  []string // what is still to be drawn for the current commit
	width int
	// What the last row drawn leaves for the next commit's row to continue.
	forked  int    // if it was the row below a merge, the lane after the merge's; otherwise 0
	pushed  bool   // and the lanes from that one on are leaning right
	leaning []bool // the lanes that have just come in from the right
}

// junction is how one commit rearranges the lanes.
type junction struct {
	above, below []objectID
	at           int // the commit's lane in above
	parents      []objectID
	// targets has two cells for each lane, and for each line that leaves the commit's rows the lane that it must reach.
	targets []int
	skewed  bool // the first parent lies to the left, so the merge fans out one place further left
	added   int  // how far the merge pushes the lanes to its right
	width   int
}

const noLine = -1

func newJunction(lanes []objectID, id objectID, parents []objectID) *junction {
	j := &junction{above: lanes, at: slices.Index(lanes, id), parents: parents}
	if j.at < 0 {
		j.at, j.above = len(lanes), append(slices.Clone(lanes), id)
	}
	j.targets = slices.Repeat([]int{noLine}, 2*(len(j.above)+len(parents)))
	for i, lane := range j.above {
		switch {
		case i != j.at:
			j.addLine(j.laneFor(lane))
		case len(parents) == 0:
			j.width += 2
		case len(parents) == 1:
			j.addLine(j.laneFor(parents[0]))
		default:
			j.addMerge()
		}
	}
	for len(j.targets) > 1 && j.targets[len(j.targets)-1] == noLine {
		j.targets = j.targets[:len(j.targets)-1]
	}
	return j
}

func (j *junction) laneFor(id objectID) int {
	if !slices.Contains(j.below, id) {
		j.below = append(j.below, id)
	}
	return slices.Index(j.below, id)
}

func (j *junction) addLine(target int) {
	if j.added > 0 && j.targets[j.width-2] == target { // It joins the merge's last line at once.
		j.added = -1
		return
	}
	j.targets[j.width] = target
	j.width += 2
}

func (j *junction) addMerge() {
	first := j.laneFor(j.parents[0])
	j.skewed = first < j.at
	if j.skewed {
		j.targets[j.width-max(2*(j.at-first)-3, 1)] = first
	} else {
		j.addLine(first)
	}
	j.added = j.fan() + 1
	for _, parent := range j.parents[1:] {
		j.addLine(j.laneFor(parent))
	}
}

// fan returns the number of parents that an octopus reaches with dashes.
func (j *junction) fan() int { return len(j.parents) - choose(j.skewed, 3, 2) }

// spreadRows makes room to the right of an octopus.
func (j *junction) spreadRows(forked int) (rows []string) {
	for n := 0; j.at+1 < len(j.above) && n < 2*j.fan(); n++ {
		row := strings.Repeat("| ", j.at+1) + strings.Repeat(" ", n)
		for i := j.at + 1; i < len(j.above); i++ {
			row += choose(n > 0 || forked > 0 && i >= forked, `\ `, "| ")
		}
		rows = append(rows, row)
	}
	return rows
}

func (j *junction) commitRow(mark string, previous *graph) string {
	var row strings.Builder
	for i := range j.above {
		switch {
		case i == j.at && j.fan() > 0:
			row.WriteString(mark + strings.Repeat("--", j.fan()-1) + "-.")
		case i == j.at:
			row.WriteString(mark)
		case i > j.at && j.added > 0:
			row.WriteString(choose(j.added > 1 || previous.pushed && previous.forked > 0 && i >= previous.forked, `\`, "|"))
		case i < len(previous.leaning) && previous.leaning[i] && (2*i >= len(j.targets) || j.targets[2*i] < i):
			row.WriteByte('/')
		default:
			row.WriteByte('|')
		}
		row.WriteByte(' ')
	}
	return row.String()
}

// forkRow is the row below a merge.
func (j *junction) forkRow() string {
	var row strings.Builder
	first := slices.Index(j.above[:j.at], j.parents[0])
	for i := range j.at {
		row.WriteByte('|')
		if !j.skewed || i < j.at-1 {
			row.WriteByte(choose[byte](first >= 0 && i > first, '_', ' '))
		}
	}
	outward := len(j.parents) - choose(j.skewed, 2, 1)
	row.WriteString(choose(j.skewed, "/|", "|") + strings.TrimSuffix(strings.Repeat(`\ `, outward), choose(j.added > 0, "", " ")))
	row.WriteString(choose(j.added == 0, " ", ""))
	return row.String() + strings.Repeat(choose(j.added > 0, `\ `, "| "), len(j.above)-j.at-1)
}

func (j *junction) settled() bool {
	for cell, target := range j.targets {
		if target != noLine && target != cell/2 {
			return false
		}
	}
	return true
}

// leanRow moves every line that is not in its lane a step left. One line at a time may run along the row to cross others.
func (j *junction) leanRow() (row string, leaning []bool) {
	next := slices.Repeat([]int{noLine}, len(j.targets))
	runner, runTarget := -1, noLine
	for cell, target := range j.targets {
		switch {
		case target == noLine:
			continue
		case cell == 2*target:
			next[cell] = target
			continue
		case next[cell-1] == target:
			continue
		}
		crosses := next[cell-1] != noLine
		next[cell-choose(crosses, 2, 1)] = target
		if runner < 0 {
			runner, runTarget = cell-choose(crosses, 1, 0), target
			for between := 2*target + 3; between < cell-2; between += 2 {
				next[between] = target
			}
		}
	}
	if next[len(next)-1] == noLine {
		next = next[:len(next)-1]
	}
	j.targets, leaning = next, make([]bool, len(next)/2+1)
	cells, ran := bytes.Repeat([]byte{' '}, len(next)), false
	for cell, target := range next {
		leaning[cell/2] = cell%2 == 1 && target == cell/2
		switch {
		case target == noLine:
		case cell == 2*target:
			cells[cell] = '|'
		case target == runTarget && cell != runner-1:
			cells[cell], ran = '_', true
			next[cell] = choose(cell == 2*target+3, target, noLine)
		default:
			cells[cell] = '/'
			next[cell] = choose(ran && cell < runner, noLine, target)
		}
	}
	return string(cells), leaning
}

// advance lays out a commit. It returns the rows above the commit's own, which is the next that row gives.
// With a gap, there is at least one, to part it from the last commit.
func (p *graph) advance(id objectID, parents []objectID, mark string, gap bool) (above []string) {
	j := newJunction(p.lanes, id, parents)
	p.width = j.width
	above = j.spreadRows(p.forked)
	if gap && len(above) == 0 {
		left := min(j.at+1, len(p.lanes))
		room := strings.Repeat(" ", choose(left < len(p.lanes), max(2*len(parents)-5, 0), 0))
		above = []string{strings.Repeat("| ", left) + room + strings.Repeat("| ", len(p.lanes)-left)}
	}
	if len(above) > 0 {
		p.forked, p.leaning = 0, nil
	}
	p.rows = []string{j.commitRow(mark, p)}
	p.lanes, p.forked, p.leaning = j.below, 0, nil
	if len(parents) > 1 {
		p.rows = append(p.rows, j.forkRow())
		p.forked, p.pushed = j.at+1, j.added > 0
	}
	for !j.settled() {
		var row string
		row, p.leaning = j.leanRow()
		p.rows, p.forked = append(p.rows, row), 0
	}
	return above
}

func (p *graph) pad(row string) string { return row + strings.Repeat(" ", max(p.width-len(row), 0)) }

// row returns what starts the next line.
func (p *graph) row() string {
	if len(p.rows) == 0 {
		return p.pad(strings.Repeat("| ", len(p.lanes)))
	}
	next := p.rows[0]
	p.rows = p.rows[1:]
	return p.pad(next)
}

// beside returns a text with the graph's rows before its lines.
func (p *graph) beside(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(p.row() + line)
	}
	return out.String()
}

// finish returns a commit's message beside the graph, and after it the rows that are left.
func (p *graph) finish(message string) string {
	out := choose(message == "", p.row, func() string { return p.beside(message) })()
	for len(p.rows) > 0 {
		out += choose(strings.HasSuffix(message, "\n"), "", "\n") + p.row() + choose(strings.HasSuffix(message, "\n"), "\n", "")
	}
	return out
}
