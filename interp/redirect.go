package interp

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/vfs"
)

// redirector applies one command's redirections, and undoes them afterwards.
type redirector struct {
	sh    *shell.State
	saved []savedFD
}

type savedFD struct {
	fd     int
	stream *shell.Stream
}

func (r *redirector) set(fd int, s *shell.Stream) {
	r.saved = append(r.saved, savedFD{fd, r.sh.Files.Swap(fd, s)})
}

// undo puts the descriptors back. It reports false, and makes a status of 0 a failure,
// if a file lost what was written to it.
func (r *redirector) undo() bool {
	for i, old := range slices.Backward(r.saved) {
		r.saved[i].stream = r.sh.Files.Swap(old.fd, old.stream)
	}
	return r.closeSaved()
}

// closeSaved closes the streams that were set aside, which makes the redirections last.
// Its result is like that of undo.
func (r *redirector) closeSaved() bool {
	ok := true
	for _, old := range r.saved {
		if err := old.stream.Close(); err != nil {
			ok = false
			r.sh.Status = max(r.sh.Status, 1)
			r.sh.ErrorfWhileLeaving("%v", err)
		}
	}
	r.saved = nil
	return ok
}

// apply reports false after printing why a redirection failed.
func (r *redirector) apply(redirs []*ast.Redirect) bool {
	for _, redir := range redirs {
		r.sh.Meter.Check()
		if !r.one(redir) {
			return false
		}
	}
	return true
}

// applyOutside is apply for a command with assignments before it. In x=1 cmd >$x, the
// redirection must not see the new x.
func (r *redirector) applyOutside(redirs []*ast.Redirect, assigns []*ast.Assign) bool {
	if assigns != nil && redirs != nil {
		defer r.sh.Vars.HideTemporaries()()
	}
	return r.apply(redirs)
}

func (r *redirector) fail(subject string, err error) bool {
	r.sh.Errorf("%s: %s", subject, vfs.Reason(err))
	return false
}

func (r *redirector) ambiguous(text string) bool {
	r.sh.Errorf("%s: ambiguous redirect", text)
	return false
}

func (r *redirector) one(redir *ast.Redirect) bool {
	sh := r.sh
	switch {
	case redir.FD >= shell.MaxFD:
		return r.fail(strconv.Itoa(redir.FD), vfs.ErrBadFile)
	case redir.Doc != nil:
		return r.install(redir, shell.NewStream(shell.NewText(sh.Ctx, expand.String(sh, redir.Doc.Body))))
	case redir.Op == "<<<":
		text := expand.Join(sh, []string{expand.String(sh, redir.Target), "\n"}, "")
		return r.install(redir, shell.NewStream(shell.NewText(sh.Ctx, text)))
	}
	var space [1]string
	fields := expand.AppendFields(sh, space[:0], redir.Target)
	switch {
	case len(fields) != 1:
		return r.ambiguous(redir.Target.Raw)
	case redir.Op == ">&" || redir.Op == "<&":
		return r.duplicate(redir, fields[0])
	}
	return r.open(redir, redir.Op, fields[0])
}

func (r *redirector) open(redir *ast.Redirect, op, name string) bool {
	flag := vfs.Write | vfs.Create | vfs.Truncate
	switch op {
	case "<":
		flag = vfs.Read
	case "<>":
		flag = vfs.Read | vfs.Write | vfs.Create
	case ">>", "&>>":
		flag = vfs.Write | vfs.Create | vfs.Append
	case ">", "&>":
		if r.sh.Options.Has(shell.NoClobber) {
			if info, err := r.sh.Files.Stat(name); err != nil {
				flag |= vfs.Exclusive
			} else if info.IsRegular() {
				return r.clobbers(name)
			}
		}
	}
	s, err := r.sh.Files.Open(name, flag)
	if errors.Is(err, fs.ErrExist) {
		return r.clobbers(name)
	} else if err != nil {
		return r.fail(name, err)
	}
	if op[0] == '&' {
		r.set(2, s.Retain())
	}
	return r.install(redir, s)
}

func (r *redirector) clobbers(name string) bool {
	r.sh.Errorf("%s: cannot overwrite existing file", name)
	return false
}

// duplicate does >&word and <&word.
func (r *redirector) duplicate(redir *ast.Redirect, word string) bool {
	if word == "-" {
		return r.close(redir)
	}
	digits, moves := strings.CutSuffix(word, "-")
	from, err := strconv.Atoi(digits)
	switch numeric := strings.Trim(digits, "0123456789") == ""; {
	case !numeric && redir.Op == ">&" && redir.FD == 1 && redir.Var == "":
		return r.open(redir, "&>", word)
	case !numeric:
		return r.ambiguous(word)
	case err == nil && from == redir.FD && redir.Var == "":
		return true
	case err != nil || r.sh.Files.Get(from) == nil:
		return r.fail(strings.TrimSuffix(redir.Target.Raw, "-"), vfs.ErrBadFile)
	}
	ok := r.install(redir, r.sh.Files.Get(from).Retain())
	if moves {
		r.set(from, nil)
	}
	return ok
}

func (r *redirector) close(redir *ast.Redirect) bool {
	fd := redir.FD
	if redir.Var != "" {
		var err error
		fd, err = strconv.Atoi(expand.Text(r.sh, "${"+redir.Var+"-}"))
		if err != nil || fd < 0 || fd >= shell.MaxFD {
			return r.ambiguous(redir.Var)
		}
	}
	r.set(fd, nil)
	return true
}

// install points the redirection's descriptor at s, or for {name} a new one that lasts.
func (r *redirector) install(redir *ast.Redirect, s *shell.Stream) bool {
	if redir.Var == "" {
		r.set(redir.FD, s)
		return true
	}
	fd := 10
	for r.sh.Files.Get(fd) != nil {
		fd++
	}
	if fd >= openFilesLimit(r.sh) {
		s.Release()
		r.sh.Errorf("redirection error: cannot duplicate fd: Too many open files")
		return false
	}
	r.set(fd, s)
	if !expand.Set(r.sh, redir.Var, strconv.Itoa(fd)) {
		r.sh.Errorf("%s: cannot assign fd to variable", redir.Var)
		return false
	}
	if !r.sh.Options.Has(shell.VarredirClose) {
		r.saved = r.saved[:len(r.saved)-1]
	}
	return true
}

// openFilesLimit returns how many descriptors the shell may have, which ulimit -n can lower.
func openFilesLimit(sh *shell.State) int {
	if limit, err := strconv.Atoi(sh.Notes.All()[shell.OpenFilesNote]); err == nil {
		return min(limit, shell.MaxFD)
	}
	return shell.MaxFD
}
