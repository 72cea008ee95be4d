package bench

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/realbash"
	"github.com/vbash-dev/vbash/vfs"
)

// Bash is the machine's bash, started for each call. It runs in a temporary folder
// but not in the jail, whose cost would flatter the others.
type Bash struct{ temp, dir string }

// NewBash runs setup to write the input.
func NewBash(ctx context.Context, setup string) (*Bash, error) {
	gawk, err := exec.LookPath("gawk")
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "vbash-bench-")
	if err != nil {
		return nil, err
	}
	b := &Bash{temp, filepath.Join(temp, "input")}
	err = errors.Join(os.Mkdir(b.Dir(), 0o755), os.Symlink(gawk, filepath.Join(temp, "awk")))
	if tools := realbash.ToolsDir(); tools != "" {
		for _, name := range []string{"jq", "yq"} {
			err = errors.Join(err, os.Symlink(filepath.Join(tools, "bin", name), filepath.Join(temp, name)))
		}
	}
	if answer, errRun := b.Run(ctx, setup, false); err != nil || errRun != nil || answer.Status != 0 {
		return nil, errors.Join(fmt.Errorf("cannot write the input: %s", answer.Stderr), err, errRun, b.Close())
	}
	return b, nil
}

// Dir returns the folder that holds the input.
func (b *Bash) Dir() string { return b.dir }

// In returns the same bash in another folder. It needs no closing.
func (b *Bash) In(dir string) *Bash { return &Bash{b.temp, dir} }

func (b *Bash) Name() string { return "bash" }
func (b *Bash) Close() error { return os.RemoveAll(b.temp) }

func (b *Bash) Run(ctx context.Context, script string, _ bool) (Answer, error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.Dir(), &stdout, &stderr
	cmd.Env = []string{"PATH=" + b.temp + ":/usr/bin:/bin", "LANG=C.UTF-8", "TZ=UTC"}
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Answer{}, err
	}
	return Answer{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), time.Since(start)}, nil
}

// Vbash is a sandbox in this process, with the default limits.
type Vbash struct{ Sandbox *vbash.Sandbox }

// NewVbash copies the input from dir into memory.
func NewVbash(dir string) (Vbash, error) {
	files := map[string]string{}
	input := os.DirFS(dir)
	err := fs.WalkDir(input, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(input, name)
		files[path.Join(cases.Home, name)] = string(data)
		return err
	})
	if err != nil {
		return Vbash{}, err
	}
	sandbox, err := vbash.New(vbash.Config{Files: files})
	return Vbash{sandbox}, err
}

// NewHostVbash works in an overlay on a folder of the host, as vbash --root does.
func NewHostVbash(host *vfs.Host) (Vbash, error) {
	const dir = cases.Home + "/project"
	files, err := vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: dir, FS: vfs.NewOverlay(host)})
	if err != nil {
		return Vbash{}, err
	}
	sandbox, err := vbash.New(vbash.Config{FS: files, Dir: dir})
	return Vbash{sandbox}, err
}

// GoRoot returns the folder of Go's own tree, which is the input of the host group.
func GoRoot(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	return strings.TrimSpace(string(out)), err
}

func (v Vbash) Name() string { return "vbash" }
func (v Vbash) Close() error { return nil }

func (v Vbash) Run(ctx context.Context, script string, fresh bool) (_ Answer, err error) {
	start := time.Now()
	sandbox := v.Sandbox
	if fresh {
		if sandbox, err = vbash.New(vbash.Config{}); err != nil {
			return Answer{}, err
		}
	}
	result, err := sandbox.Exec(ctx, script)
	return Answer{result.Stdout, result.Stderr, result.ExitCode, time.Since(start)}, err
}
