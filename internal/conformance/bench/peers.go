package bench

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/vbash-dev/vbash/internal/conformance/external"
)

//go:embed peer.mjs
var peerDriver string

// peer is a virtual shell from npm, in a Node.js process that does the timing.
type peer struct {
	external.Peer
	input string

	node    *exec.Cmd
	send    *json.Encoder
	receive *json.Decoder
}

// NewPeer returns another virtual shell over a copy of the folder input.
func NewPeer(p external.Peer, input string) Shell { return &peer{Peer: p, input: input} }

func (p *peer) start() error {
	node := exec.Command("node", "--input-type=module", "--eval", peerDriver, p.Module, p.input)
	node.Dir, node.Stderr = p.Project, os.Stderr
	stdin, errIn := node.StdinPipe()
	stdout, errOut := node.StdoutPipe()
	if err := errors.Join(errIn, errOut, node.Start()); err != nil {
		return err
	}
	p.node, p.send, p.receive = node, json.NewEncoder(stdin), json.NewDecoder(stdout)
	return nil
}

func (p *peer) Run(ctx context.Context, script string, fresh bool) (answer Answer, err error) {
	if p.node == nil {
		if err := p.start(); err != nil {
			return answer, err
		}
	}
	process := p.node.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	if p.send.Encode(Workload{Script: script, Fresh: fresh}) != nil || p.receive.Decode(&answer) != nil {
		_ = p.Close()
		return answer, fmt.Errorf("%s stopped", p.Module)
	}
	return answer, nil
}

func (p *peer) Close() error {
	if p.node != nil {
		_ = p.node.Process.Kill()
		_ = p.node.Wait() // it says that node was killed
		p.node = nil
	}
	return nil
}
