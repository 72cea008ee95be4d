package diff

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/merge3"
)

var diff3Spec = &tool.Spec{
	Name: "diff3", Summary: "Compare three files line by line, or merge two edits of one.", Usage: "[OPTION]... MYFILE OLDFILE YOURFILE",
	Options: []tool.Option{
		{Spec: "-m, --merge", Help: "print the merged file; by itself, as for -A"},
		{Spec: "-A, --show-all", Help: "with -m, mark all conflicts and show OLDFILE in them"},
		{Spec: "-E, --show-overlap", Help: "with -m, mark only where the two edits differ"},
		{Spec: "-e, --ed", Help: "with -m, take YOURFILE's side of a conflict"},
		{Spec: "-3, --easy-only", Help: "with -m, take only the changes that do not conflict"},
		{Spec: "-x, --overlap-only", Help: "with -m, take only those that do"},
		{Spec: "-L, --label=LABEL", Help: "print LABEL for a file's name; give it up to three times"},
		{Spec: "-a, --text", Help: "treat all files as text"},
		{Spec: "-T, --initial-tab", Help: "put a tab before each line, so that tabs line up"},
		{Spec: "-X", Help: tool.Unsupported},
		{Spec: "-i", Help: tool.Unsupported},
		{Spec: "--strip-trailing-cr", Help: tool.Unsupported},
		{Spec: "--diff-program=PROGRAM", Help: tool.Unsupported},
	},
	Notes:   "Not supported: ed scripts, so -A, -E, -e, -3 and -x need -m",
	Version: "diff3 (GNU diffutils) 3.8", UsageStatus: trouble, WriteStatus: trouble,
	Run: diff3,
}

// threeFiles is MYFILE, OLDFILE and YOURFILE.
type threeFiles struct {
	*tool.Call
	texts  [3]linediff.Text
	labels [3]string
}

// stretch is where the three files do not all agree.
type stretch struct {
	lines [3]linediff.Range
	odd   int // the one file that differs from the other two, or -1 if all differ
}

func diff3(c *tool.Call) int {
	mode := c.Last("A", "E", "e", "3", "x")
	switch {
	case len(c.Operands) < 3:
		return c.UsageError("missing operand after %s", tool.Quote(c.Args[len(c.Args)-1]))
	case len(c.Operands) > 3:
		return c.UsageError("extra operand %s", tool.Quote(c.Operands[3]))
	case len(c.Values("label")) > 3:
		return c.UsageError("too many file label options")
	case mode != "" && !c.Has("merge"):
		c.Fatalf(trouble, "an ed script is not supported: use -%s with -m", mode)
	}
	f := threeFiles{Call: c, labels: [3]string(c.Operands)}
	copy(f.labels[:], c.Values("label"))
	for i, name := range c.Operands {
		data, err := c.ReadFile(name)
		if err != nil {
			c.FileError(name, err)
			return trouble
		}
		if linediff.IsBinary(data) && !c.Has("text") {
			c.Fatalf(trouble, "%s is a binary file", name)
		}
		f.texts[i] = linediff.Split(c.Meter, data)
	}
	if c.Has("merge") {
		return f.printMerged(mode)
	}
	for _, s := range f.stretches(2) {
		f.printStretch(s)
	}
	return same
}

// stretches compares one of the files with the two others.
func (f *threeFiles) stretches(common int) (list []stretch) {
	other := 3 - common // MYFILE is never the common one.
	changesOf := func(i int) []linediff.Change {
		changes := linediff.Compare(f.Meter, f.texts[i], f.texts[common], linediff.Options{Horizon: 100})
		for n, change := range changes {
			changes[n].Old, changes[n].New = change.New, change.Old
		}
		return changes
	}
	for _, r := range merge3.Regions(f.Meter, changesOf(0), changesOf(other)) {
		s := stretch{odd: -1}
		s.lines[0], s.lines[common], s.lines[other] = r.Ours, r.Base, r.Theirs
		switch {
		case !r.TheirsChanged:
			s.odd = 0
		case !r.OursChanged:
			s.odd = other
		case bytes.Equal(f.texts[0].Lines(r.Ours), f.texts[other].Lines(r.Theirs)):
			s.odd = common
		}
		list = append(list, s)
	}
	return list
}

func (f *threeFiles) printStretch(s stretch) {
	order, title := []int{0, 1, 2}, "===="
	if s.odd >= 0 {
		title += strconv.Itoa(s.odd + 1)
	}
	if s.odd == 1 {
		order = []int{0, 2, 1}
	}
	f.Out.Line(title)
	// Of two files that agree, only the second has its lines printed.
	silent := []int{-1, 1, 0, 0}[s.odd+1]
	for _, i := range order {
		switch r := s.lines[i]; r.Len() {
		case 0:
			f.Out.Printf("%d:%da\n", i+1, r.Start)
		case 1:
			f.Out.Printf("%d:%dc\n", i+1, r.End)
		default:
			f.Out.Printf("%d:%d,%dc\n", i+1, r.Start+1, r.End)
		}
		if i != silent {
			f.printIndented(f.texts[i].Lines(s.lines[i]))
		}
	}
}

func (f *threeFiles) printIndented(lines []byte) {
	indent := "  "
	if f.Has("initial-tab") {
		indent = "\t"
	}
	for line := range bytes.Lines(lines) {
		f.Out.String(indent)
		f.Out.Bytes(line)
		if line[len(line)-1] != '\n' {
			f.Out.String(linediff.NoNewline)
		}
	}
}

func (f *threeFiles) printMerged(mode string) (status int) {
	showAll, at := mode == "" || mode == "A", 0
	for _, s := range f.stretches(1) {
		wanted := []bool{mode != "3", false, showAll, mode != "x"}[s.odd+1]
		if !wanted {
			continue
		}
		f.Out.Bytes(f.texts[0].Lines(linediff.Range{Start: at, End: s.lines[0].Start}))
		at = s.lines[0].End
		part := func(marker string, i int) {
			f.Out.String(marker)
			f.Out.Bytes(f.texts[i].Lines(s.lines[i]))
		}
		if s.odd == 2 || slices.Contains([]string{"e", "x"}, mode) {
			part("", 2)
			continue
		}
		first := max(s.odd, 0) // Where both made one change, it is shown against OLDFILE.
		part("<<<<<<< "+f.labels[first]+"\n", first)
		if showAll && s.odd < 0 {
			part("||||||| "+f.labels[1]+"\n", 1)
		}
		part("=======\n", 2)
		f.Out.Line(">>>>>>> " + f.labels[2])
		status = different
	}
	f.Out.Bytes(f.texts[0].Lines(linediff.Range{Start: at, End: f.texts[0].Len()}))
	return status
}
