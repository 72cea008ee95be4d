package text

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// pollInterval stands in for inotify, which a vfs.FS does not have.
const pollInterval = 10 * time.Millisecond

// follower is tail -f.
type follower struct {
	c             *tool.Call
	titles        *banners
	byName, retry bool
	current       *tailed // the input whose name was printed last
}

// newFollower checks the options of following, and returns nil if there is to be none.
func newFollower(c *tool.Call, titles *banners) *follower {
	if text, ok := c.Lookup("s"); ok {
		if seconds, err := strconv.ParseFloat(text, 64); err != nil || seconds < 0 {
			c.Fatalf(1, "invalid number of seconds: %s", tool.QuoteText(text))
		}
	}
	if text, ok := c.Lookup("pid"); ok {
		c.Count(text, "", 0, "invalid PID")
	}
	last := c.Last("f", "F")
	if last == "" {
		if c.Has("retry") {
			c.Errorf("warning: --retry ignored; --retry is useful only when following")
		}
		if c.Has("pid") {
			c.Errorf("warning: PID ignored; --pid=PID is useful only when following")
		}
		return nil
	}
	f := &follower{c: c, titles: titles, byName: last == "F", retry: c.Last("F", "retry") != ""}
	if how := c.Value("f", ""); last == "f" && how != "" {
		f.byName = c.Choose("--follow", how, "descriptor", "name") == "name"
	}
	if f.byName && slices.Contains(c.Inputs(), "-") {
		c.Fatalf(1, "cannot follow '-' by name")
	}
	if f.retry && !f.byName {
		c.Errorf("warning: --retry only effective for the initial open")
	}
	return f
}

// follow prints what is added to the inputs, until the command is stopped.
func (f *follower) follow(inputs []tailed) int {
	var watched []*tailed
	for i := range inputs {
		// A pipe on standard input has ended for good.
		if t := &inputs[i]; t.name != "-" || tool.StreamInfo(t.from).IsRegular() {
			watched = append(watched, t)
		}
	}
	if len(watched) == 0 {
		return 0
	}
	f.current = &inputs[len(inputs)-1]
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		if !f.retry && !slices.ContainsFunc(watched, func(t *tailed) bool { return t.from != nil }) {
			return f.c.Errorf("no files remaining")
		}
		writerGone := f.writerGone()
		for _, t := range watched {
			f.printNew(t)
			f.reopen(t)
		}
		f.flush()
		if writerGone {
			return 0
		}
		select {
		case <-ticker.C:
		case <-f.c.Ctx.Done():
			f.c.Meter.Check()
		}
	}
}

// flush also ends the command if nobody reads it any more, as after "| grep -m1".
func (f *follower) flush() {
	f.c.Out.Flush()
	if _, err := f.c.Stdout.Write(nil); errors.Is(err, vfs.ErrBrokenPipe) {
		panic(budget.Abort{Cause: system.SigPipe})
	}
}

func (f *follower) writerGone() bool {
	pid, ok := f.c.Lookup("pid")
	if !ok {
		return false
	}
	status, err := f.c.Spawn(system.Child{Args: []string{"kill", "-0", pid}, Stderr: io.Discard})
	if err != nil {
		f.c.Fatalf(1, "option '--pid' is not supported without the kill command")
	}
	return status != 0
}

func (f *follower) printNew(t *tailed) {
	if t.from == nil {
		return
	}
	if s, ok := t.from.(io.Seeker); ok {
		info := tool.StreamInfo(t.from)
		if offset, err := s.Seek(0, io.SeekCurrent); err == nil && info.IsRegular() && info.Size < offset {
			f.c.Errorf("%s: file truncated", tool.QuoteIfNeeded(displayName(t.name)))
			tool.Seek(s, 0, io.SeekStart)
		}
	}
	r := f.c.NewReader(t.from)
	defer r.Close()
	if r.Peek() != nil && f.current != t {
		f.titles.announce(t.name)
		f.current = t
	}
	f.c.Out.Copy(r)
}

// reopen catches up with a name that has come, gone or moved to another file.
func (f *follower) reopen(t *tailed) {
	wasOpen := t.from != nil
	if wasOpen && !f.byName || !wasOpen && !f.retry {
		return
	}
	info, err := f.c.Stat(t.name)
	switch {
	case err != nil && wasOpen && f.retry:
		f.c.Errorf("%s has become inaccessible: %s", tool.Quote(t.name), vfs.Reason(err))
		t.close()
	case err != nil && wasOpen:
		f.c.FileError(t.name, err)
		t.close()
	case err != nil || info.IsDir() || wasOpen && info.Inode == tool.StreamInfo(t.from).Inode:
	default:
		t.close()
		if t.open(f.c) != nil {
			return
		}
		event := "appeared"
		if wasOpen {
			event = "been replaced"
		}
		f.c.Errorf("%s has %s;  following new file", tool.Quote(t.name), event)
	}
}
