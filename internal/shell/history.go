package shell

import (
	"slices"
	"strconv"
	"strings"
)

// HistoryList holds the commands that the history builtin shows.
type HistoryList struct {
	Lines   []string
	Dropped int // how many older lines have made way for newer ones
	Saved   int // the number of the last line that is in the history file

	sh *State
}

func (history *HistoryList) inherit(from *HistoryList) {
	history.Lines, history.Dropped, history.Saved = slices.Clip(from.Lines), from.Dropped, from.Saved
}

// Add adds a line to the history, which keeps the last HISTSIZE.
func (history *HistoryList) Add(line string) {
	sh := history.sh
	most, err := strconv.Atoi(sh.Vars.Get("HISTSIZE"))
	if err != nil || most < 0 {
		most = 500
	}
	sh.hold(entryCost + len(line))
	history.Lines = append(history.Lines, strings.Clone(line))
	for len(history.Lines) > most {
		sh.hold(-entryCost - len(history.Lines[0]))
		history.Lines = history.Lines[1:]
		history.Dropped++
	}
}

// Delete removes the lines from one index up to another.
func (history *HistoryList) Delete(from, to int) {
	for _, line := range history.Lines[from:to] {
		history.sh.hold(-entryCost - len(line))
	}
	history.Lines = slices.Concat(history.Lines[:from], history.Lines[to:])
}
