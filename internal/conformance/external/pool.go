package external

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// Pool runs cases on copies of one program, which it keeps from one case to the next.
// A copy that crashes, hangs or breaks the protocol costs one case, and is replaced.
type Pool struct {
	Name    string
	Command []string
	Dir     string
	Timeout time.Duration // of one step

	mu   sync.Mutex
	idle []*process
}

// Run returns the outputs of the steps that finished, and why the next did not.
func (p *Pool) Run(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
	shell, err := p.take()
	if err != nil {
		return nil, err
	}
	wait := time.Duration(len(c.Steps)) * p.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, wait, fmt.Errorf("no answer in %s", wait))
	defer cancel()
	resp, err := shell.ask(ctx, newRequest(c))
	if err != nil {
		shell.stop()
		return nil, err
	}
	p.put(shell)
	outputs, fault := resp.outputs(len(c.Steps))
	if fault != "" {
		return outputs, errors.New(fault)
	}
	return outputs, nil
}

// Check starts one copy, so that a command that cannot run is reported once.
func (p *Pool) Check() error {
	shell, err := p.take()
	if err == nil {
		p.put(shell)
	}
	return err
}

// Close ends the copies.
func (p *Pool) Close() {
	for _, shell := range p.idle {
		shell.stop()
	}
	p.idle = nil
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return start(p.Command, p.Dir)
	}
	shell := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return shell, nil
}

func (p *Pool) put(shell *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, shell)
}

type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	lines  *json.Decoder
}

func start(command []string, dir string) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	return &process{cmd, stdin, stdout, json.NewDecoder(stdout)}, cmd.Start()
}

func (p *process) ask(ctx context.Context, req request) (resp response, err error) {
	keepAlive := context.AfterFunc(ctx, p.interrupt)
	err = json.NewEncoder(p.stdin).Encode(req)
	if err == nil {
		err = p.lines.Decode(&resp)
	}
	inTime := keepAlive()
	switch {
	case !inTime:
		return resp, context.Cause(ctx)
	case err != nil:
		return resp, fmt.Errorf("no response: %w", err)
	case resp.ID != req.ID:
		return resp, fmt.Errorf("the response is for %q", resp.ID)
	}
	return resp, nil
}

// interrupt also closes the pipes, which a child of the program may hold open.
func (p *process) interrupt() {
	_ = errors.Join(p.cmd.Process.Kill(), p.stdin.Close(), p.stdout.Close())
}

func (p *process) stop() {
	p.interrupt()
	_ = p.cmd.Wait() // It can only say that the program was killed.
}
