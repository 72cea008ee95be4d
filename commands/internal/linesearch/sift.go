package linesearch

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/hint"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

// Sifter speeds up the search of a host folder. Most files have no match, and it finds
// those on several cores, ahead of the search. The rest are searched one by one and in
// order, so the output is the same as without it. A nil Sifter has nothing to flush or close.
type Sifter struct {
	Call    *tool.Call
	Pattern *regex.Regexp
	Delim   byte
	// ZapNULs says that the search reads a NUL as the end of a line.
	ZapNULs bool
	// Special, if set, reports from its first bytes whether a file must be left to the search.
	Special func(start []byte) bool
	// Output is the file that the command writes to, which is left to the search too.
	Output vfs.Info
	// Search is called for each file in turn.
	Search func(file *Sifted)

	own      *sieve // nil until the first file comes
	window   []*Sifted
	todo     chan *Sifted
	progress chan struct{} // tells that a helper has finished a file
	helpers  sync.WaitGroup
	closed   atomic.Bool
	kept     atomic.Int64
	flushing bool
}

// Sifted is a file between Add and Search.
type Sifted struct {
	Path, Name string
	Blank      bool // whether it is known to have no match

	content []byte // all of it, if that was read and there was room to keep it
	done    atomic.Bool
}

// Open reads the file, from memory if it is still there.
func (f *Sifted) Open(c *tool.Call) (*tool.Reader, error) {
	if f.content == nil {
		return c.OpenListed(f.Path)
	}
	return c.NewReader(&loan{bytes.NewBuffer(f.content)}), nil
}

// loan is a vfs.Lender of bytes that never change.
type loan struct{ *bytes.Buffer }

func (l *loan) Lend() ([]byte, error) {
	if l.Len() == 0 {
		return nil, io.EOF
	}
	return l.Next(l.Len()), nil
}

const (
	maxSieves  = 4
	sieveSize  = 64 << 10
	windowSize = 256
	maxKept    = 1 << 20 // bytes of content in the window
	// siftingCost is charged whatever the number of cores, so that no limit depends on it.
	siftingCost = maxSieves*sieveSize + windowSize*512 + maxKept
)

// CanSift reports whether the run has memory to spare for a Sifter.
func CanSift(c *tool.Call) bool { return c.Meter.Budget().Limits.Memory >= 16*siftingCost }

// start uses plain goroutines, which Close waits for. As jobs of the run they would
// make its job limit depend on the number of cores.
func (s *Sifter) start() {
	s.Call.Meter.Alloc(siftingCost)
	s.own = s.newSieve()
	s.todo, s.progress = make(chan *Sifted, windowSize+1), make(chan struct{}, 1)
	for range min(runtime.GOMAXPROCS(0), maxSieves) - 1 {
		helper := s.newSieve()
		s.helpers.Go(func() {
			defer helper.meter.Release()
			for file := range s.todo {
				helper.sift(file)
				select {
				case s.progress <- struct{}{}:
				default:
				}
			}
		})
	}
}

// Add queues a file that a listing has just shown to be regular.
func (s *Sifter) Add(path, name string) {
	if s.own == nil {
		s.start()
	}
	file := &Sifted{Path: path, Name: name}
	s.window = append(s.window, file)
	s.todo <- file
	s.drain(windowSize)
}

// Flush searches all the files that are queued. Call it before printing anything else.
func (s *Sifter) Flush() {
	if s != nil {
		s.drain(0)
	}
}

// drain searches the files that are ready, and waits for more while over most are queued.
func (s *Sifter) drain(most int) {
	if s.flushing {
		return // Search is reporting an error.
	}
	s.flushing = true
	defer func() { s.flushing = false }()
	for len(s.window) > 0 {
		s.Call.Meter.Check()
		switch first := s.window[0]; {
		case first.done.Load():
			s.window = s.window[1:]
			s.Search(first)
			s.kept.Add(-int64(len(first.content)))
			first.content = nil
		case len(s.window) <= most:
			return
		default:
			s.lendAHand()
		}
	}
}

func (s *Sifter) lendAHand() {
	select {
	case file := <-s.todo:
		s.own.sift(file)
	case <-s.progress:
	}
}

// Close drops what is queued, and waits for the helpers.
func (s *Sifter) Close() {
	if s == nil || s.own == nil {
		return
	}
	s.closed.Store(true)
	close(s.todo)
	s.helpers.Wait()
	s.own.meter.Release()
}

// sieve is what one goroutine sifts with.
type sieve struct {
	*Sifter
	ctx   context.Context
	meter *budget.Meter
	buf   []byte
	ends  []int
}

func (s *Sifter) newSieve() *sieve {
	ctx := s.Call.Ctx
	return &sieve{Sifter: s, ctx: hint.With(ctx, hint.Listed|hint.HostOnly), meter: budget.NewMeter(ctx), buf: make([]byte, sieveSize)}
}

// sift leaves any file that gives trouble to the search, which meets it again and reports it.
func (s *sieve) sift(file *Sifted) {
	defer file.done.Store(true)
	defer func() { _ = recover() }()
	if s.closed.Load() {
		return
	}
	f, err := s.Call.FS.Open(s.ctx, s.Call.Path(file.Path), vfs.Read, 0)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }() // it was only read
	isOutput := s.Output.IsRegular() && s.Output.Inode != 0 && vfs.SameFile(s.Output, tool.StreamInfo(f))
	if !isOutput {
		s.read(file, f)
	}
}

// read looks through a file for a match, a buffer at a time.
func (s *sieve) read(file *Sifted, from io.Reader) {
	kept := 0 // bytes of a line that the last buffer did not finish
	for first := true; kept < len(s.buf) && !s.closed.Load(); first = false {
		s.meter.Check()
		n, err := io.ReadFull(from, s.buf[kept:])
		last := err == io.EOF || err == io.ErrUnexpectedEOF
		fresh, text := s.buf[kept:kept+n], s.buf[:kept+n]
		if err != nil && !last || first && s.Special != nil && s.Special(fresh) {
			return
		}
		zapped := s.ZapNULs && zap(fresh)
		end := len(text)
		if !last {
			end = regex.LineStart(text, s.Delim)
		}
		switch matched := s.matches(text[:end]); {
		case matched && first && last && !zapped:
			s.keep(file, text)
			return
		case matched || last:
			file.Blank = !matched
			return
		}
		kept = copy(s.buf, text[end:])
	}
}

// keep spares the search a second read of a file, if there is room.
func (s *sieve) keep(file *Sifted, content []byte) {
	if s.kept.Add(int64(len(content))) <= maxKept {
		file.content = bytes.Clone(content)
	} else {
		s.kept.Add(-int64(len(content)))
	}
}

func (s *sieve) matches(lines []byte) bool {
	if len(lines) == 0 {
		return false
	}
	s.ends = s.Pattern.MatchLines(s.meter, lines, s.Delim, 1, s.ends[:0])
	return len(s.ends) > 0
}
