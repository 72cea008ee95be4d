package bench

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed peer.mjs
var peerDriver string

// peer is a virtual shell from npm, in a Node.js process that does the timing.
type peer struct {
	module, version string
	project, input  string

	node    *exec.Cmd
	send    *json.Encoder
	receive *json.Decoder
}

// Peers returns the other virtual shells that are installed in project/node_modules.
func Peers(project, input string) (found []Shell) {
	for _, module := range []string{"just-bash", "@everruns/bashkit"} {
		var manifest struct{ Version string }
		data, err := os.ReadFile(filepath.Join(project, "node_modules", module, "package.json"))
		if err == nil && json.Unmarshal(data, &manifest) == nil {
			found = append(found, &peer{module: module, version: manifest.Version, project: project, input: input})
		}
	}
	return found
}

func (p *peer) Name() string { return filepath.Base(p.module) + " " + p.version }

func (p *peer) start() error {
	node := exec.Command("node", "--input-type=module", "--eval", peerDriver, p.module, p.input)
	node.Dir, node.Stderr = p.project, os.Stderr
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
		return answer, fmt.Errorf("%s stopped", p.module)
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
