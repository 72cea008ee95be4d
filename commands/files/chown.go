package files

import (
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

func withOwnerOptions(own ...tool.Option) []tool.Option {
	return withChangeOptions(append(own, []tool.Option{
		{Spec: "--dereference", Help: "change what links point to (the default without -R)"},
		{Spec: "-h, --no-dereference", Help: "change links themselves"},
		{Spec: "-H", Help: "with -R, follow links that are operands"},
		{Spec: "-L", Help: "with -R, follow every link"},
		{Spec: "-P", Help: "with -R, follow no links (the default)"},
	}...)...)
}

const ownerNotes = "As for any user but root, files cannot be given to another user or group."

var chownSpec = &tool.Spec{
	Name: "chown", Summary: "Change the owners of files.", Usage: "[OPTION]... [OWNER][:[GROUP]] FILE...", Notes: ownerNotes,
	Options: withOwnerOptions(tool.Option{Spec: "--from=OWNER:GROUP", Help: "change only files that have this owner"}),
	Run: func(c *tool.Call) int {
		from := parseOwnership(c, c.Value("from", ""))
		if info, ok := reference(c); ok {
			return changeOwners(c, ownership{&info.UID, &info.GID}, from)
		}
		c.WantOperands(2, math.MaxInt)
		to := parseOwnership(c, c.Operands[0])
		c.Operands = c.Operands[1:]
		return changeOwners(c, to, from)
	},
}

var chgrpSpec = &tool.Spec{
	Name: "chgrp", Summary: "Change the groups of files.", Usage: "[OPTION]... GROUP FILE...", Notes: ownerNotes,
	Options: withOwnerOptions(),
	Run: func(c *tool.Call) int {
		if info, ok := reference(c); ok {
			return changeOwners(c, ownership{gid: &info.GID}, ownership{})
		}
		c.WantOperands(2, math.MaxInt)
		to := ownership{gid: ownerID(c, "group", c.Operands[0], c.Operands[0])}
		c.Operands = c.Operands[1:]
		return changeOwners(c, to, ownership{})
	},
}

// ownership is a user and a group. A nil one is left out.
type ownership struct{ uid, gid *int }

func parseOwnership(c *tool.Call, text string) ownership {
	user, group, colon := strings.Cut(text, ":")
	if !colon {
		user, group, colon = strings.Cut(text, ".")
		if colon && ownerID(c, "user", user, text) != nil {
			c.Errorf("warning: '.' should be ':': %s", tool.QuoteText(text))
		}
	}
	if colon && group == "" {
		group = user
	}
	return ownership{ownerID(c, "user", user, text), ownerID(c, "group", group, text)}
}

func ownerID(c *tool.Call, what, name, whole string) *int {
	if name == "" {
		return nil
	}
	id, ok := fileutil.ParseOwner(c, name)
	if !ok {
		c.Fatalf(1, "invalid %s: %s", what, tool.QuoteText(whole))
	}
	return &id
}

func (o ownership) matches(info vfs.Info) bool {
	return (o.uid == nil || *o.uid == info.UID) && (o.gid == nil || *o.gid == info.GID)
}

// set changes a file's owner, under the rules for a user who is not root.
func (o ownership) set(c *tool.Call, name string, follow bool) error {
	info, err := fileutil.Stat(c, name, follow)
	switch {
	case err != nil:
		return err
	case info.UID != fileutil.UID, o.uid != nil && *o.uid != info.UID, o.gid != nil && *o.gid != info.GID && *o.gid != fileutil.UID:
		return vfs.ErrNotPermitted
	}
	return bestEffort(vfs.SetAttrs(c.Ctx, c.FS, c.Path(name), vfs.Attrs{UID: o.uid, GID: o.gid, NoFollow: !follow}))
}

// describe writes the parts of uid:gid that o sets.
func (o ownership) describe(c *tool.Call, uid, gid *int) string {
	var parts []string
	if o.uid != nil {
		parts = append(parts, fileutil.Owner(c, *uid))
	}
	if o.gid != nil {
		parts = append(parts, fileutil.Owner(c, *gid))
	}
	return strings.Join(parts, ":")
}

func changeOwners(c *tool.Call, to, from ownership) int {
	walk := c.Last("H", "L", "P")
	w := &changer{c: c, followOperands: c.Last("dereference", "h") != "h"}
	if c.Has("R") {
		w.followOperands, w.followAll = walk == "H", walk == "L"
	}
	what := "ownership"
	if to.uid == nil && to.gid != nil {
		what = "group"
	}
	w.change = func(name string, info vfs.Info) {
		var err error
		if from.matches(info) {
			err = to.set(c, name, !info.IsSymlink())
		}
		old, now := to.describe(c, &info.UID, &info.GID), to.describe(c, to.uid, to.gid)
		switch {
		case err != nil:
			w.fail("changing "+what+" of", name, err)
			if w.report == "v" {
				c.Out.Printf("failed to change %s of %s from %s to %s\n", what, tool.Quote(name), old, now)
			}
		case from.matches(info) && old != now && w.report != "":
			c.Out.Printf("changed %s of %s from %s to %s\n", what, tool.Quote(name), old, now)
		case w.report == "v":
			c.Out.Printf("%s of %s retained as %s\n", what, tool.Quote(name), old)
		}
	}
	return w.run()
}
