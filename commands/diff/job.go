package diff

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/vfs"
)

// job is the patching of one file.
type job struct {
	*patcher
	*filePatch
	source, target string // they differ for a rename or a copy
	original
	info   vfs.Info
	exists bool

	reversed, skipping bool
	inexact            bool // some hunk needed an offset or fuzz, or failed
	hunks, failed      int
	rejects            []byte
}

// from and to are the sides of the patch in the direction in which it is applied.
func (j *job) from() fileSide { return j.sides[btoi(j.reversed)] }
func (j *job) to() fileSide   { return j.sides[btoi(!j.reversed)] }

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (j *job) run() {
	j.reversed = j.Has("R")
	j.Out.Space() // so that the buffer's charge is not freed with the file's
	mark := j.Meter.Held()
	usable := j.chooseFile() && j.load()
	if !j.skipping {
		j.introduce()
	}
	e := &editor{m: j.Meter, input: linediff.Split(j.Meter, j.data), loose: j.Has("l")}
	for h := j.nextHunk(); h != nil; h = j.nextHunk() {
		j.attempt(e, h)
	}
	var output []byte
	if !j.skipping {
		output = e.result()
		j.save(output)
	}
	if j.failed > 0 {
		j.reportFailures(usable)
	}
	if j.failed > 0 || j.skipping {
		j.status = different
	}
	j.Meter.FreeTo(mark)
	if j.git {
		j.Meter.Alloc(len(j.data))
	}
	if j.Has("o") {
		j.Meter.Alloc(2 * len(output))
	}
}

func (j *job) nextHunk() *hunk {
	h, err := j.reader.hunk(j.format)
	j.warnIfCutShort(j.reader.cutShort)
	j.reader.cutShort = false
	if err != nil {
		j.fatal("%s", err)
	}
	if h != nil && j.reversed {
		h.reverse()
	}
	return h
}

// candidates returns the names that the patch gives and that stay inside the
// directory, the likeliest first.
func (j *job) candidates() []string {
	names := []string{j.sides[0].name, j.sides[1].name}
	if names[0]+names[1] == "" {
		names = []string{j.index}
	}
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		escapes := strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..")
		if escapes && j.Dir != "/" {
			j.say("Ignoring potentially dangerous file name %s\n", tool.QuoteWord(name))
			return true
		}
		return name == ""
	})
	slices.SortStableFunc(names, func(a, b string) int {
		base := func(name string) int { return len(name) - strings.LastIndexByte(name, '/') }
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), base(a)-base(b), len(a)-len(b))
	})
	return names
}

func (j *job) lookUp(name string) (vfs.Info, error) {
	if j.Has("follow-symlinks") {
		return j.Stat(name)
	}
	return j.Lstat(name)
}

func (j *job) isThere(name string) bool {
	_, err := j.lookUp(name)
	return err == nil
}

// chooseFile decides which file the patch is for, and reports whether there is one.
func (j *job) chooseFile() bool {
	names := j.Operands[:min(1, len(j.Operands))]
	if len(names) == 0 {
		names = j.candidates()
	}
	if i := slices.IndexFunc(names, j.isThere); i >= 0 {
		j.source = names[i]
	} else if len(j.Operands) > 0 || len(names) > 0 && (j.from().presence != hasText || j.to().presence != hasText) {
		j.source = names[0]
	}
	j.target = j.source
	if j.moved != "" && len(j.Operands) == 0 && len(names) == 2 && j.source != "" {
		j.target = j.to().name
		if _, known := j.originals[j.from().name]; known || j.isThere(j.from().name) {
			j.source = j.from().name
		}
	}
	if j.source == "" {
		j.giveUpOnName()
	}
	return j.source != ""
}

func (j *job) giveUpOnName() {
	j.skipping = true
	j.remark("can't find file to patch at input line %d\n", j.line)
	if j.format != normalFormat && j.Has("p") {
		j.remark("Perhaps you used the wrong -p or --strip option?\n")
	} else if j.format != normalFormat {
		j.remark("Perhaps you should have used the -p or --strip option?\n")
	}
	if !j.verbose {
		j.showLeading(j.filePatch)
	}
	if j.Has("f") || j.Has("t") {
		j.say("No file to patch.  Skipping patch.\n")
		return
	}
	j.say("File to patch: \nSkip this patch? [y] \n")
	j.remark("Skipping patch.\n")
}

// load reads the file if it can be patched, and reports whether rejects are worth saving.
func (j *job) load() bool {
	var err error
	j.info, err = j.lookUp(j.source)
	j.exists, j.mode = err == nil, j.info.Mode.Perm()
	if old, ok := j.originals[j.source]; ok && j.source != j.target {
		j.original, j.exists = old, true
		return true
	}
	j.checkDirection()
	if j.skipping {
		return false
	}
	switch {
	case j.format == binaryFormat:
		j.say("File %s: git binary diffs are not supported.\n", tool.QuoteWord(j.target))
		j.skipping = true
	case !j.exists:
		j.mode = 0o666 &^ j.Umask
	case j.info.IsSymlink() && j.isLink():
		target, err := vfs.Readlink(j.Ctx, j.FS, j.Path(j.source))
		j.check("Can't read symbolic link", j.source, err)
		j.data = []byte(target)
	case !j.info.IsRegular():
		j.say("File %s is not a regular file -- refusing to patch\n", tool.QuoteWord(j.source))
		j.skipping = true
	default:
		j.checkWritable()
		j.data, err = j.ReadFile(j.Path(j.source))
		j.check("Can't open file", j.source, err)
	}
	return true
}

func (j *job) isLink() bool { return (j.sides[0].mode|j.sides[1].mode)&fs.ModeSymlink != 0 }

func (j *job) checkWritable() {
	switch behavior := j.Value("read-only", "warn"); {
	case j.mode&0o200 != 0 || j.Has("o") || behavior == "ignore":
	case behavior == "fail":
		j.say("File %s is read-only; refusing to patch\n", tool.QuoteWord(j.source))
		j.skipping = true
	default:
		j.say("File %s is read-only; trying to patch anyway\n", tool.QuoteWord(j.source))
	}
}

// checkDirection notices a patch that creates a file that is there, or deletes one that is not.
func (j *job) checkDirection() {
	var action, state string
	switch from, to := j.from().presence, j.to().presence; {
	case j.exists && j.info.Size > 0:
		if from == isMissing {
			action, state = "create", "already exists"
		}
	case to == hasText || !j.exists && from == isMissing || j.exists && from == isEmpty && to == isMissing:
	case j.exists:
		action, state = "empty out", "is already empty"
	default:
		action, state = "delete", "does not exist"
	}
	if action == "" {
		return
	}
	when := ""
	if j.reversed {
		when = ", when reversed,"
	}
	if j.turnAround(fmt.Sprintf("The next patch%s would %s the file %s,\nwhich %s!", when, action, tool.QuoteWord(j.source), state)) {
		j.reversed = !j.reversed
	}
}

// turnAround tells of a patch that seems to go the wrong way, and reports
// whether to apply it the other way.
func (j *job) turnAround(problem string) bool {
	verb := [2]string{"Assume", "Ignore"}[btoi(j.reversed)]
	switch {
	case j.Has("N"):
		j.say("%s  Skipping patch.\n", problem)
		j.skipping = true
	case j.Has("f"):
		j.remark("%s  Applying it anyway.\n", problem)
	case j.Has("t"):
		j.say("%s  %sing -R.\n", problem, strings.TrimSuffix(verb, "e"))
		return true
	default:
		j.say("%s  %s -R? [n] \nApply anyway? [n] \n", problem, verb)
		j.remark("Skipping patch.\n")
		j.skipping = true
	}
	return false
}

func (j *job) introduce() {
	verb, noun, name, note := "patching", "file", j.Value("o", j.target), ""
	if j.dryRun {
		verb = "checking"
	}
	if j.isLink() {
		noun = "symbolic link"
	}
	switch {
	case j.moved == "renamed" && j.source == j.target && len(j.Operands) == 0:
		note = " (already renamed from " + j.from().name + ")"
	case name != j.source:
		note = " (" + cmp.Or(j.moved, "read") + " from " + j.source + ")"
	}
	j.remark("%s %s %s%s\n", verb, noun, tool.QuoteWord(name), note)
	if j.verbose {
		j.say("Using Plan A...\n")
	}
}

// find looks for a hunk with more and more fuzz. If the file's first hunk fits
// only the other way round, the patch is probably applied already.
func (j *job) find(e *editor, h *hunk) (at, fuzz int, found bool) {
	before, after := h.margins()
	for ; fuzz <= min(j.fuzz, max(before, after)); fuzz++ {
		at, found = e.locate(h, fuzz)
		if found {
			return at, fuzz, true
		}
		if j.hunks > 1 || j.Has("f") || j.reversed != j.Has("R") {
			continue
		}
		h.reverse()
		at, found = e.locate(h, fuzz)
		problem := [2]string{"Reversed (or previously applied)", "Unreversed"}[btoi(j.reversed)]
		if found && j.turnAround(problem+" patch detected!") {
			j.reversed, j.inexact = !j.reversed, true
			return at, fuzz, true
		}
		h.reverse()
		if j.skipping {
			break
		}
	}
	return 0, 0, false
}

func (j *job) attempt(e *editor, h *hunk) {
	j.hunks++
	at, fuzz, found := 0, 0, false
	if !j.skipping {
		at, fuzz, found = j.find(e, h)
	}
	line := h.starts[0] + 1 + e.growth
	if found {
		e.offset, line = at-h.starts[0], at+1+e.growth
		found = at > 0 || j.from().presence != isMissing || len(j.data) == 0
	}
	if found && !e.apply(h, at) {
		j.say("misordered hunks! output would be garbled\n")
		found = false
	}
	j.inexact = j.inexact || !found || fuzz > 0 || e.offset != 0
	switch {
	case !found:
		j.reject(e, h, line)
	case fuzz > 0 || e.offset != 0 || j.verbose:
		detail := ""
		if fuzz > 0 {
			detail = fmt.Sprintf(" with fuzz %d", fuzz)
		}
		if e.offset != 0 {
			detail += fmt.Sprintf(" (offset %d line%s)", e.offset, plural(e.offset))
		}
		j.remark("Hunk #%d succeeded at %d%s.\n", j.hunks, line, detail)
	}
}

func (j *job) reject(e *editor, h *hunk, line int) {
	style := j.format
	if wanted := j.Value("reject-format", ""); wanted == "unified" {
		style = unifiedFormat
	} else if wanted != "" && style == unifiedFormat {
		style = contextFormat
	}
	j.failed++
	if j.failed == 1 {
		marks := [2]string{"*** ", "--- "}
		if style == unifiedFormat {
			marks = [2]string{"--- ", "+++ "}
		}
		for i, side := range [2]fileSide{j.from(), j.to()} {
			j.rejects = append(j.rejects, marks[i]+cmp.Or(side.name, "/dev/null")+side.stamp+"\n"...)
		}
	}
	j.rejects = appendReject(j.Meter, j.rejects, h, e.growth, style)
	switch {
	case j.skipping && j.verbose:
		j.say("Hunk #%d ignored at %d.\n", j.hunks, line)
	case j.skipping:
	case e.lineEndsDiffer(h):
		j.remark("Hunk #%d FAILED at %d (different line endings).\n", j.hunks, line)
	default:
		j.remark("Hunk #%d FAILED at %d.\n", j.hunks, line)
	}
}

func (j *job) reportFailures(save bool) {
	outcome := "FAILED"
	if j.skipping {
		outcome = "ignored"
	}
	j.say("%d out of %d hunk%s %s", j.failed, j.hunks, plural(j.hunks), outcome)
	if name := j.Value("r", j.Value("o", j.target)+".rej"); save && name != "-" && !j.dryRun {
		j.say(" -- saving rejects to file %s", tool.QuoteWord(name))
		j.saveRejects(name)
	}
	j.say("\n")
}
