package diff

import (
	"bytes"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/vfs"
)

var patchSpec = &tool.Spec{
	Name: "patch", Summary: "Apply a unified, context, normal or git diff to files.", Usage: "[OPTION]... [ORIGFILE [PATCHFILE]]",
	Options: []tool.Option{
		{Spec: "-p, --strip=NUM", Help: "take NUM leading directories off the names; by default all of them"},
		{Spec: "-F, --fuzz=LINES", Help: "let up to LINES lines of context differ; default 2"},
		{Spec: "-l, --ignore-whitespace", Help: "let any run of blanks match any other"},
		{Spec: "-c, --context", Help: "read only a context diff"},
		{Spec: "-n, --normal", Help: "read only a normal diff"},
		{Spec: "-u, --unified", Help: "read only a unified diff"},
		{Spec: "-N, --forward", Help: "skip patches that seem to be applied already"},
		{Spec: "-R, --reverse", Help: "undo the patch"},
		{Spec: "-i, --input=PATCHFILE", Help: "read the patch from PATCHFILE"},
		{Spec: "-o, --output=FILE", Help: "write the result to FILE, or with - to standard output"},
		{Spec: "-r, --reject-file=FILE", Help: "write failed hunks to FILE, or with - nowhere"},
		{Spec: "--reject-format=FORMAT", Help: "write failed hunks as context or unified"},
		{Spec: "-E, --remove-empty-files", Help: "remove files that end up empty"},
		{Spec: "-Z, --set-utc", Help: "give files the patch's times, read as UTC"},
		{Spec: "-T, --set-time", Help: "give files the patch's times, read as local"},
		{Spec: "-b, --backup", Help: "keep a copy of each file"},
		{Spec: "--backup-if-mismatch", Help: "keep a copy if the patch does not fit exactly; the default"},
		{Spec: "--no-backup-if-mismatch", Help: "do not"},
		{Spec: "-V, --version-control=STYLE", Help: "name the copies: simple, numbered or existing"},
		{Spec: "-B, --prefix=PREFIX", Help: "put PREFIX before a copy's path"},
		{Spec: "-Y, --basename-prefix=PREFIX", Help: "put PREFIX before a copy's name"},
		{Spec: "-z, --suffix=SUFFIX", Help: "end a copy's name with SUFFIX, not .orig"},
		{Spec: "-t, --batch", Help: "ask nothing; undo patches that seem to be applied already"},
		{Spec: "-f, --force", Help: "ask nothing; never take a patch to be reversed"},
		{Spec: "-s, --quiet, --silent", Help: "print only errors"},
		{Spec: "--verbose", Help: "tell of each step"},
		{Spec: "--dry-run", Help: "change nothing"},
		{Spec: "-d, --directory=DIR", Help: "go to DIR first"},
		{Spec: "--binary", Help: "keep the CRs of a patch with CRLF line ends"},
		{Spec: "--follow-symlinks", Help: "read files through symbolic links"},
		{Spec: "--read-only=BEHAVIOR", Help: "for a read-only file: ignore, warn (the default) or fail"},
		{Spec: "-g, --get=NUM", Help: "has no effect: there is no RCS"},
		{Spec: "-v, --version", Help: "show the version and exit"},
		{Spec: "-e, --ed", Help: tool.Unsupported},
		{Spec: "-D, --ifdef=NAME", Help: tool.Unsupported},
		{Spec: "--merge[=STYLE]", Help: tool.Unsupported},
		{Spec: "--posix", Help: tool.Unsupported},
		{Spec: "--quoting-style=WORD", Help: tool.Unsupported},
	},
	Notes: "There is no terminal, so each question gets its default answer.\n" +
		"The status is 0 if all hunks applied, 1 if some did not and 2 on trouble.",
	Version:  "GNU patch 2.7.6",
	BadUsage: func(c *tool.Call, err error) int { return badUsage(c, "%s", err) },
	Run:      runPatch,
}

// patcher is one run of patch.
type patcher struct {
	*tool.Call
	reader                 patchReader
	fuzz                   int
	quiet, verbose, dryRun bool
	status                 int

	output  []byte          // for -o
	written map[string]bool // files made in this run: results, backups and rejects
	// originals has what files held before a git diff changed them, since its
	// copies and renames are all from the old tree.
	originals map[string]original
}

type original struct {
	data []byte
	mode fs.FileMode
}

func runPatch(c *tool.Call) int {
	p := &patcher{
		Call: c, quiet: c.Last("s", "verbose") == "s", verbose: c.Last("s", "verbose") == "verbose", dryRun: c.Has("dry-run"),
		written: map[string]bool{}, originals: map[string]original{},
	}
	if len(c.Operands) > 2 {
		badUsage(c, "%s: extra operand", c.Operands[2])
	}
	p.fuzz = p.number("F", 2, "maximum fuzz factor")
	p.enterDirectory()
	data := p.readPatch()
	found := false
	for header := p.reader.header(len(c.Operands) > 0); header != nil; header = p.reader.header(len(c.Operands) > 0) {
		p.announce(header, found)
		found = true
		before := p.reader.next
		(&job{patcher: p, filePatch: header}).run()
		if p.reader.next == before && header.format != noHunks {
			p.reader.next++ // a hunk that could not be read must not be found again
		}
	}
	if !found && len(data) > 0 {
		p.warnIfCutShort(!bytes.HasSuffix(data, []byte{'\n'}))
		p.fatal("Only garbage was found in the patch input.")
	}
	if p.verbose && found {
		p.say("done\n")
	} else if p.verbose {
		p.say("Hmm...  I can't seem to find a patch in there anywhere.\n")
	}
	if name, ok := c.Lookup("o"); ok && name != "-" && !p.dryRun {
		p.check("Can't create file", name, c.Overwrite(name, p.output))
	}
	return p.status
}

// say prints a message, which goes to standard error if the result goes to standard output.
func (p *patcher) say(format string, args ...any) {
	if p.Value("o", "") == "-" {
		p.Eprintf(format, args...)
	} else {
		p.Out.Printf(format, args...)
	}
}

// remark is say for what -s hides.
func (p *patcher) remark(format string, args ...any) {
	if !p.quiet {
		p.say(format, args...)
	}
}

func (p *patcher) fatal(format string, args ...any) {
	p.Fatalf(trouble, "**** %s", fmt.Sprintf(format, args...))
}

// check ends the command if an operation on a file failed.
func (p *patcher) check(what, name string, err error) {
	if err != nil {
		p.fatal("%s %s : %s", what, tool.QuoteWord(name), vfs.Reason(err))
	}
}

func (p *patcher) number(option string, fallback int, what string) int {
	text, ok := p.Lookup(option)
	if !ok {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		p.fatal("%s %s is not a number", what, tool.QuoteWord(text))
	} else if n < 0 {
		p.fatal("%s %s is negative", what, text)
	}
	return n
}

func (p *patcher) enterDirectory() {
	for _, dir := range p.Values("d") {
		info, err := p.Stat(dir)
		if err == nil && !info.IsDir() {
			err = vfs.ErrNotDir
		}
		p.check("Can't change to directory", dir, err)
		inside := *p.Process
		inside.Dir = p.Path(dir)
		p.Process = &inside
	}
}

func (p *patcher) readPatch() []byte {
	p.reader = patchReader{m: p.Meter, strip: p.number("p", -1, "strip count"), keepCR: p.Has("binary"), now: p.Now().In(time.UTC)}
	if !p.Has("Z") {
		p.reader.now = p.Now().In(p.Zone())
	}
	if only := p.Last("c", "n", "u"); only != "" {
		p.reader.only = format(only[0])
	}
	name := p.Value("i", "-")
	if len(p.Operands) == 2 {
		name = p.Operands[1]
	}
	data, err := p.ReadFile(name)
	p.check("Can't open patch file", name, err)
	p.reader.text = linediff.Split(p.Meter, data)
	return data
}

func (p *patcher) warnIfCutShort(cutShort bool) {
	if cutShort {
		p.say("patch unexpectedly ends in middle of line\n")
	}
}

func (p *patcher) announce(header *filePatch, later bool) {
	if header.format == edFormat {
		p.fatal("ed scripts are not supported")
	}
	if p.verbose {
		subject, kind := "Looks", "a unified diff"
		if later {
			subject = "The next patch looks"
		}
		switch header.format {
		case contextFormat:
			kind = "a new-style context diff"
		case normalFormat:
			kind = "a normal diff"
		}
		p.say("Hmm...  %s like %s to me...\n", subject, kind)
	}
	if n := p.reader.indent; n > 0 {
		p.remark("(Patch is indented %d space%s.)\n", n, plural(n))
	}
	if p.reader.stripCR {
		p.remark("(Stripping trailing CRs from patch; use --binary to disable.)\n")
	}
	if p.verbose {
		p.showLeading(header)
	}
}

func (p *patcher) showLeading(header *filePatch) {
	if len(header.leading) == 0 {
		return
	}
	const rule = "--------------------------\n"
	p.say("The text leading up to this was:\n" + rule)
	for line := range bytes.Lines(header.leading) {
		p.say("|%s", line)
	}
	p.say(rule)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}
