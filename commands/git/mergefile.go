package git

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/merge3"
	"github.com/vbash-dev/vbash/vfs"
)

const mergeFileOptions = `
-p, --stdout  print the outcome, and leave the file
-L LABEL  name the three files so in markers
--ours  resolve conflicts our way
--theirs  resolve them their way
--union  keep both sides
--diff3  show the base in a conflict
--zdiff3  the same, without the lines that both sides share
-q, --quiet  do not warn, as always`

func (g *git) mergeFile() int {
	names := g.needArgs(3, 3)
	texts := mapSlice(names, g.input)
	if at := slices.IndexFunc(texts, isBinary); at >= 0 {
		return g.fail(255, "Cannot merge binary files: %s", names[at])
	}
	shown := slices.Clone(names)
	copy(shown, g.values("L"))
	favour := map[string]merge3.Favour{"ours": merge3.Ours, "theirs": merge3.Theirs, "union": merge3.Union}[g.last("ours", "theirs", "union")]
	o := merge3.Options{OurLabel: shown[0], BaseLabel: shown[1], TheirLabel: shown[2], Style: g.conflictStyle(), Favour: favour, JoinAcrossPunctuation: true}
	merged, conflicts := merge3.Merge(g.Meter, texts[1], texts[0], texts[2], o)
	if g.has("stdout") {
		g.Out.Bytes(merged)
	} else {
		g.disk.Must(names[0], vfs.WriteFile(g.Ctx, g.FS, g.Path(names[0]), merged, 0o666&^g.Umask))
	}
	return min(conflicts, 127)
}
