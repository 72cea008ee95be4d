package diff

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// save puts the patched text where it belongs.
func (j *job) save(text []byte) {
	remove := len(text) == 0 && (j.to().presence == isMissing || j.Has("E"))
	if j.to().presence == isMissing && !remove {
		j.remark("Not deleting file %s as content differs from patch\n", tool.QuoteWord(j.target))
		j.inexact, j.status = true, different
	}
	switch output, redirected := j.Lookup("o"); {
	case output == "-":
		j.Out.Bytes(text)
		return
	case redirected:
		j.output = append(j.output, text...)
		return
	case j.dryRun:
		return
	}
	if j.git {
		j.rememberOriginal(j.target)
	}
	if j.Has("b") || j.inexact && j.Last("backup-if-mismatch", "no-backup-if-mismatch") != "no-backup-if-mismatch" {
		j.backUp()
	}
	if remove && j.verbose {
		j.say("Removing file %s\n", tool.QuoteWord(j.target))
	}
	if remove {
		j.remove(j.target)
	} else if j.failed < j.hunks || j.hunks == 0 || j.source != j.target {
		j.replace(j.target, text, cmp.Or(j.changedMode(), j.mode))
		j.setTime()
	}
	if j.moved == "renamed" && j.source != j.target && !j.written[j.source] {
		j.rememberOriginal(j.source)
		j.remove(j.source)
	}
	j.written[j.target] = true
}

func (j *job) rememberOriginal(name string) {
	if _, known := j.originals[name]; known {
		return
	}
	if name == j.source && j.exists {
		j.originals[name] = j.original
	} else if info, err := j.Lstat(name); err == nil && info.IsRegular() {
		data, err := j.ReadFile(j.Path(name))
		j.check("Can't open file", name, err)
		j.originals[name] = original{data, info.Mode.Perm()}
	}
}

// changedMode returns the mode that a git header asks for, or 0.
func (j *job) changedMode() fs.FileMode {
	if mode := j.to().mode; mode != j.from().mode || mode == fs.ModeSymlink {
		return mode
	}
	return 0
}

// replace puts a new file in the place of name, in one step, so that a failure
// leaves the old one whole.
func (j *job) replace(name string, text []byte, mode fs.FileMode) {
	target := j.Path(name)
	dir := target[:strings.LastIndexByte(target, '/')+1]
	temporary := dir + ".patch~"
	for j.isThere(temporary) {
		temporary += "~"
	}
	j.check("Can't create temporary file", name, vfs.MkdirAll(j.Ctx, j.FS, dir, 0o777&^j.Umask))
	renamed := false
	defer func() {
		if !renamed {
			_ = j.FS.Remove(j.Ctx, temporary) // it may never have been made
		}
	}()
	if mode == fs.ModeSymlink {
		j.check("Can't create symbolic link", name, vfs.Symlink(j.Ctx, j.FS, string(text), temporary))
	} else {
		j.check("Can't create temporary file", name, j.Overwrite(temporary, text))
		_ = vfs.SetAttrs(j.Ctx, j.FS, temporary, vfs.Attrs{Mode: &mode}) // not every file system has modes
	}
	j.check("Can't rename file to", name, j.FS.Rename(j.Ctx, temporary, target))
	renamed = true
}

// remove deletes a file and the directories that this leaves empty.
func (j *job) remove(name string) {
	if !j.isThere(name) {
		return
	}
	j.check("Can't remove file", name, j.FS.Remove(j.Ctx, j.Path(name)))
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if info, err := j.Lstat(dir); err != nil || !info.IsDir() || j.FS.Remove(j.Ctx, j.Path(dir)) != nil {
			return
		}
	}
}

func (j *job) setTime() {
	from, to := j.from().time, j.to().time
	switch {
	case j.Last("T", "Z") == "" || to.IsZero():
	case !j.Has("f") && j.exists && !from.IsZero() && !from.Equal(j.info.ModTime):
		j.say("Not setting time of file %s (time mismatch)\n", tool.QuoteWord(j.target))
	case !j.Has("f") && j.inexact:
		j.say("Not setting time of file %s (contents mismatch)\n", tool.QuoteWord(j.target))
	default:
		err := vfs.SetAttrs(j.Ctx, j.FS, j.Path(j.target), vfs.Attrs{ModTime: &to, AccessTime: &to})
		j.check("Failed to set the timestamps of file", j.target, err)
	}
}

// backUp keeps the file as it was before this run.
func (j *job) backUp() {
	if !j.written[j.target] {
		j.replace(j.backupName(), j.data, j.mode)
	}
}

func (j *job) backupName() string {
	dir, base := path.Split(j.target)
	if j.Has("B") || j.Has("Y") {
		return j.Value("B", "") + dir + j.Value("Y", "") + base + j.Value("z", "")
	}
	style := cmp.Or(j.Value("V", ""), j.Getenv("PATCH_VERSION_CONTROL"), j.Getenv("VERSION_CONTROL"), "existing")
	style = j.Choose("--version-control or -V option", style, "none", "off", "simple", "never", "existing", "nil", "numbered", "t")
	last := 0
	entries, _ := j.ReadDir(cmp.Or(dir, ".")) // a missing directory has no backups
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name, base+".~"); ok {
			n, _ := strconv.Atoi(strings.TrimSuffix(number, "~")) // 0 for other names
			last = max(last, n)
		}
	}
	if style == "simple" || style == "never" || last == 0 && (style == "existing" || style == "nil") {
		return j.target + cmp.Or(j.Value("z", ""), j.Getenv("SIMPLE_BACKUP_SUFFIX"), ".orig")
	}
	return j.target + ".~" + strconv.Itoa(last+1) + "~"
}

func (j *job) saveRejects(name string) {
	w, err := j.Create(name, j.written[name])
	j.check("Can't create file", name, err)
	defer w.Close()
	w.Bytes(j.rejects)
	j.written[name] = true
}
