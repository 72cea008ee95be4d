package js

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/internal/system"
)

// childOptions is what lib/child_process.js asks for.
type childOptions struct {
	Args, Env []string
	Dir       string
	Stdio     [3]string // "pipe", "inherit" or "ignore"
	Timeout   float64   // in milliseconds
}

// spawn runs a program to its end, and returns its status, or -1 if it timed out.
func (h *host) spawn(a engine.Args) (any, error) {
	var o childOptions
	if err := json.Unmarshal(a.Bytes(0), &o); err != nil || len(o.Args) == 0 {
		return nil, errors.New("EINVAL")
	}
	child := system.Child{Args: o.Args, Env: o.Env, Dir: o.Dir}
	if o.Stdio[0] != "inherit" {
		child.Stdin = bytes.NewReader(a.Bytes(1))
	}
	pipes := [2]*tool.Capture{h.NewCapture(), h.NewCapture()}
	for i, stream := range []*io.Writer{&child.Stdout, &child.Stderr} {
		defer pipes[i].Release()
		if o.Stdio[i+1] == "pipe" {
			*stream = pipes[i]
		} else if o.Stdio[i+1] == "ignore" {
			*stream = io.Discard
		}
	}
	var late atomic.Bool
	if o.Timeout > 0 {
		signals := make(chan int, 1)
		child.Signals = signals
		defer time.AfterFunc(time.Duration(min(o.Timeout, 1<<31)*float64(time.Millisecond)), func() {
			late.Store(true)
			signals <- int(system.SigTerm)
		}).Stop()
	}
	status, err := h.Spawn(child)
	if err != nil {
		return nil, errors.New(errno(err))
	}
	h.captured = [2][]byte{pipes[0].Bytes(), pipes[1].Bytes()}
	if late.Load() && status != 0 {
		status = -1
	}
	return float64(status), nil
}

func (h *host) takeCaptured(a engine.Args) (any, error) {
	data := h.captured[a.Int(0)&1]
	h.captured[a.Int(0)&1] = nil
	return data, nil
}
