package awk

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/vbash-dev/vbash/vfs"
)

// edit is a file that -i inplace is replacing. Standard output goes to a
// temporary file, so a run that fails leaves the original whole.
type edit struct {
	name, temporary, suffix string
	file                    vfs.File
}

func (m *machine) beginEdit(name string) {
	c := m.call
	if enable := m.symbolCell("inplace::enable"); enable.kind != kindUntyped && !m.isTrue(enable.value()) {
		return
	}
	info, err := c.Stat(name)
	switch {
	case name == "-":
		m.warnf("inplace::begin: disabling in-place editing for invalid FILENAME `-'")
		return
	case err != nil || !info.Mode.IsRegular():
		m.warnf("inplace::begin: `%s' is not a regular file", name)
		return
	}
	var random [3]byte
	c.System.Random(random[:])
	e := &edit{name: name, temporary: fmt.Sprintf("%s.gawk.%x", name, random)}
	e.suffix = m.string(m.symbolCell("inplace::suffix").value())
	e.suffix = cmp.Or(e.suffix, m.string(m.symbolCell("INPLACE_SUFFIX").value()))
	mode := info.Mode & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid)
	if e.file, err = c.FS.Open(c.Ctx, c.Path(e.temporary), vfs.Write|vfs.Create|vfs.Exclusive, mode); err != nil {
		m.stopOn(err)
		m.fatalf("inplace::begin: mkstemp(`%s') failed (%s)", e.temporary, vfs.Reason(err))
	}
	c.Out.Flush()
	m.edit, m.stdout, m.out = e, e.file, c.NewWriter(e.file)
}

// finishEdit puts the new content in the file's place.
func (m *machine) finishEdit() {
	c, e := m.call, m.edit
	if e == nil {
		return
	}
	m.out.Close()
	m.stdout, m.out, e.file = c.Stdout, c.Out, nil
	if e.suffix != "" {
		backup := e.name + e.suffix
		_ = c.FS.Remove(c.Ctx, c.Path(backup)) // if it stays, the link fails
		if err := vfs.Link(c.Ctx, c.FS, c.Path(e.name), c.Path(backup)); err != nil {
			m.stopOn(err)
			m.fatalf("inplace::end: link(`%s', `%s') failed (%s)", e.name, backup, vfs.Reason(err))
		}
	}
	if err := c.FS.Rename(c.Ctx, c.Path(e.temporary), c.Path(e.name)); err != nil {
		m.stopOn(err)
		m.fatalf("inplace::end: rename(`%s', `%s') failed (%s)", e.temporary, e.name, vfs.Reason(err))
	}
	m.edit = nil
}

// dropEdit removes the temporary file of an edit that was not finished.
func (m *machine) dropEdit() {
	c, e := m.call, m.edit
	if e == nil {
		return
	}
	if e.file != nil {
		_ = e.file.Close() // its content is not wanted
	}
	_ = c.FS.Remove(context.WithoutCancel(c.Ctx), c.Path(e.temporary)) // the run has failed already
}
