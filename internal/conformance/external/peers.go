package external

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Peer is another virtual shell, installed from npm.
type Peer struct {
	Module, Version string
	Project         string // the folder that holds node_modules
}

// Name returns the name and the version.
func (p Peer) Name() string { return filepath.Base(p.Module) + " " + p.Version }

// FindPeers returns the shells that are installed in project/node_modules.
func FindPeers(project string) ([]Peer, error) {
	var found []Peer
	for _, module := range []string{"just-bash", "@everruns/bashkit"} {
		var manifest struct{ Version string }
		data, err := os.ReadFile(filepath.Join(project, "node_modules", module, "package.json"))
		if err == nil && json.Unmarshal(data, &manifest) == nil {
			found = append(found, Peer{module, manifest.Version, project})
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no other shell is there: run npm install --prefix %s just-bash @everruns/bashkit", project)
	}
	return found, nil
}

//go:embed adapter.mjs
var adapter string

// Pool returns a pool that runs the peer behind its adapter.
func (p Peer) Pool() *Pool {
	return &Pool{Name: p.Name(), Dir: p.Project, Command: []string{"node", "--input-type=module", "--eval", adapter, p.Module}}
}
