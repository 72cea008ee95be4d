// Package worker runs cases on vbash in child processes, so that a fatal error or a
// loop that never stops costs one case, and so that memory can be measured.
// The child is this same program, whose main must call [Serve] first.
package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

const marker = "VBASH_CONFORMANCE_WORKER"

// patience is how long past its deadlines a child may stay silent.
const patience = 10 * time.Second

type request struct {
	Case    *cases.Case
	Runaway string // a script to run instead of a case
	Timeout time.Duration
}

type response struct {
	Outputs []cases.Output
	Err     string
	Spent   bool // the child must not be used again
	Stop    Stop
}

type child struct {
	cmd     *exec.Cmd
	stdin   io.Closer
	send    *gob.Encoder
	receive *gob.Decoder
	stderr  headBuffer
}

func start() (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{cmd: exec.Command(self)}
	c.cmd.Env = append(os.Environ(), marker+"=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	c.cmd.Stderr = &c.stderr
	stdin, errIn := c.cmd.StdinPipe()
	stdout, errOut := c.cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	c.stdin, c.send, c.receive = stdin, gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	return c, c.cmd.Start()
}

// ask returns the child's response. After an error the child is gone.
func (c *child) ask(ctx context.Context, req request, wait time.Duration) (response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("hung: no answer in %s", wait))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = c.cmd.Process.Kill() })()
	var resp response
	if c.send.Encode(req) == nil && c.receive.Decode(&resp) == nil {
		return resp, nil
	}
	c.close()
	if ctx.Err() != nil {
		return resp, context.Cause(ctx)
	}
	return resp, fmt.Errorf("crashed (%s): %s", c.cmd.ProcessState, strings.Trim(string(c.stderr), "=\n"))
}

// close ends the child, which exits when its input does.
func (c *child) close() {
	_ = c.stdin.Close()
	_ = c.cmd.Wait() // ProcessState has the status
}

// headBuffer keeps the start of a crash report, which says the most.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 16<<10-len(*b))]...)
	return len(p), nil
}

// Pool runs cases on children that it keeps from one case to the next.
type Pool struct {
	Timeout time.Duration // of one step

	mu   sync.Mutex
	idle []*child
}

// Run returns the outputs of the steps that finished, and why the next did not.
func (p *Pool) Run(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
	w, err := p.take()
	if err != nil {
		return nil, err
	}
	resp, err := w.ask(ctx, request{Case: c, Timeout: p.Timeout}, time.Duration(len(c.Steps))*p.Timeout+patience)
	if err != nil {
		return nil, err
	}
	if resp.Spent {
		w.close()
	} else {
		p.mu.Lock()
		p.idle = append(p.idle, w)
		p.mu.Unlock()
	}
	if resp.Err != "" {
		return resp.Outputs, errors.New(resp.Err)
	}
	return resp.Outputs, nil
}

func (p *Pool) take() (*child, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start()
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w, nil
}

// Close ends the children.
func (p *Pool) Close() {
	for _, w := range p.idle {
		w.close()
	}
	p.idle = nil
}

// Stop is how a runaway script ended.
type Stop struct {
	Limit     string // the limit that stopped it, if one did
	Announced bool   // stderr ends with that limit's message
	Status    int
	Panicked  bool // stderr tells of a panic
	Elapsed   time.Duration
	Leaked    int   // goroutines that outlived the run
	Usable    bool  // the sandbox ran another script afterwards
	PeakLive  int64 // the most that a collection found alive, less the sandbox's files
	PeakRSS   int64 // zero where the system does not say
}

// Runaway runs script in a child of its own, with the default limits but for the deadline.
func Runaway(ctx context.Context, script string, deadline time.Duration) (Stop, error) {
	w, err := start()
	if err != nil {
		return Stop{}, err
	}
	resp, err := w.ask(ctx, request{Runaway: script, Timeout: deadline}, deadline+patience)
	if err != nil {
		return Stop{}, err
	}
	w.close()
	resp.Stop.PeakRSS = peakRSS(w.cmd.ProcessState)
	if resp.Err != "" {
		return resp.Stop, errors.New(resp.Err)
	}
	return resp.Stop, nil
}
