// Package realbash runs cases in the machine's own bash and GNU tools, each in an
// empty root of its own under bubblewrap, with no network. It needs Linux.
package realbash

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

//go:embed oils/*.py
var oilsCommands embed.FS

const maxOutput = 64 << 20

// Bash is the real shell.
type Bash struct {
	Timeout time.Duration // of one step
	tools   string
}

// ToolsDir returns the install prefix whose bin/jq and bin/yq are used instead of the system's:
// $VBASH_TOOLS, or the folder that .ci/run fills. It is empty if that has no jq.
func ToolsDir() string {
	dir := os.Getenv("VBASH_TOOLS")
	if cache, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(cache, "vbash", "tools")
	}
	if _, err := os.Stat(filepath.Join(dir, "bin", "jq")); dir == "" || err != nil {
		return ""
	}
	return dir
}

// Open checks that the jail works. The warning, if any, says which tool is not the
// version that vbash follows.
func Open(ctx context.Context) (b *Bash, warning string, err error) {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return nil, "", errors.New("real bash runs under bubblewrap, and bwrap is not installed")
	}
	b = &Bash{Timeout: 20 * time.Second, tools: ToolsDir()}
	probe := cases.Step{Script: `echo "bash-$BASH_VERSION"; jq --version; yq --version; awk --version | head -n 1; exit 0`}
	out, err := b.Run(ctx, &cases.Case{Steps: []cases.Step{probe}})
	if err != nil {
		return nil, "", err
	}
	if out[0].Status != 0 {
		return nil, "", fmt.Errorf("bubblewrap does not work here: %s", strings.TrimSpace(out[0].Stderr))
	}
	for _, want := range []string{"bash-5.2", "jq-1.8", "mikefarah", "GNU Awk"} {
		if !strings.Contains(out[0].Stdout, want) {
			warning += fmt.Sprintf("warning: the jail lacks %s, so its answers may differ (see docs/conformance.md)\n", want)
		}
	}
	return b, warning, nil
}

// Run returns the outputs of the steps that finished, and why the next did not.
func (b *Bash) Run(ctx context.Context, c *cases.Case) (outputs []cases.Output, err error) {
	dir, err := os.MkdirTemp("", "vbash-jail-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, removeTree(dir)) }()
	if err := layOut(dir, c); err != nil {
		return nil, err
	}
	jail := b.arguments(dir, c)
	for i := range c.Steps {
		out, err := b.runStep(ctx, jail, &c.Steps[i])
		if err != nil {
			return outputs, err
		}
		outputs = append(outputs, out)
	}
	return outputs, nil
}

func (b *Bash) runStep(ctx context.Context, jail []string, step *cases.Step) (cases.Output, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, b.Timeout, fmt.Errorf("no answer in %s", b.Timeout))
	defer cancel()

	argv, stdin := step.Command()
	// os/exec cannot set a child's umask.
	args := append([]string{"-c", `umask 022; exec bwrap "$@"`, "sh"}, jail...)
	cmd := exec.Command("sh", append(args, argv...)...)
	stdout, stderr := &cappedBuffer{stop: stop}, &cappedBuffer{stop: stop}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), stdout, stderr
	// Jobs may write after bash exits, which rules out bwrap's --die-with-parent.
	cmd.WaitDelay = 2 * time.Second
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return cases.Output{}, err
	}
	defer killSession(cmd)
	defer context.AfterFunc(ctx, func() { killSession(cmd) })()
	err := cmd.Wait()
	if ctx.Err() != nil {
		return cases.Output{}, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return cases.Output{}, err
	}
	return cases.Output{Stdout: stdout.text.String(), Stderr: stderr.text.String(), Status: exitStatus(cmd.ProcessState)}, nil
}

type cappedBuffer struct {
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.text.Len() > maxOutput {
		err := errors.New("too much output")
		b.stop(err)
		return 0, err
	}
	return b.text.Write(p)
}

func (b *Bash) arguments(dir string, c *cases.Case) []string {
	args := strings.Fields(`--unshare-all --uid 1000 --gid 1000 --hostname localhost`)
	args = append(args, "--bind", filepath.Join(dir, "root"), "/")
	args = append(args, strings.Fields(`
		--ro-bind /usr /usr --ro-bind-try /etc/alternatives /etc/alternatives --dev /dev --proc /proc
		--tmpfs /usr/local --symlink /usr/bin/gawk /usr/local/bin/awk
		--clearenv --setenv HOME /home/user --setenv USER user --setenv PATH /usr/local/bin:/usr/bin:/bin
		--setenv LANG C.UTF-8 --setenv TZ UTC`)...)
	if b.tools != "" {
		args = append(args, "--ro-bind", b.tools, "/usr/local/jq", "--symlink", "/usr/local/jq/bin/jq", "/usr/local/bin/jq")
		args = append(args, "--symlink", "/usr/local/jq/bin/yq", "/usr/local/bin/yq")
	}
	scripts, _ := os.ReadDir(filepath.Join(dir, "oils")) // there are none for other suites
	for _, script := range scripts {
		args = append(args, "--ro-bind", filepath.Join(dir, "oils", script.Name()), "/usr/local/bin/"+script.Name())
	}
	for name, value := range c.Env {
		args = append(args, "--setenv", name, value)
	}
	return append(args, "--chdir", c.WorkDir())
}

func layOut(dir string, c *cases.Case) error {
	root := filepath.Join(dir, "root")
	files, dirs := c.Tree()
	for name, content := range map[string]string{
		"/etc/passwd": "user:x:1000:1000::" + cases.Home + ":/bin/bash\n",
		"/etc/group":  "user:x:1000:\n",
	} {
		if _, given := files[name]; !given {
			files[name] = content
		}
	}
	var errs []error
	for _, name := range append(dirs, cases.Home, "/tmp", filepath.Clean("/"+c.WorkDir())) {
		errs = append(errs, makeDir(root+name))
	}
	for name, content := range files {
		errs = append(errs, writeFile(root+name, []byte(content), 0o644))
	}
	for _, name := range []string{"bin", "lib", "lib64"} {
		errs = append(errs, os.Symlink("usr/"+name, filepath.Join(root, name)))
	}
	if c.Oils {
		scripts, _ := fs.Glob(oilsCommands, "oils/*")
		for _, name := range scripts {
			script, err := oilsCommands.ReadFile(name)
			errs = append(errs, err, writeFile(filepath.Join(dir, name), script, 0o755))
		}
	}
	return errors.Join(errs...)
}

// makeDir and writeFile set modes themselves, so that the caller's umask does not show.
func makeDir(name string) error {
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	return errors.Join(makeDir(filepath.Dir(name)), os.Mkdir(name, 0o755), os.Chmod(name, 0o755))
}

func writeFile(name string, data []byte, mode fs.FileMode) error {
	return errors.Join(makeDir(filepath.Dir(name)), os.WriteFile(name, data, mode), os.Chmod(name, mode))
}

// removeTree removes dir even if a script took the permissions off its folders.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll reports what stays
		}
		return nil
	})
	return os.RemoveAll(dir)
}
