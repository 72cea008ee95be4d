package tool

import (
	"cmp"
	"io"

	"github.com/vbash-dev/vbash/vfs"
)

// Overwrite replaces a file's content in place, creating the file if need be, so
// its links and mode stay. The part that makes the file grow is written first:
// if that does not fit, the old content is still whole.
func (c *Call) Overwrite(name string, data []byte) error {
	c.Out.Flush()
	f, err := c.OpenFile(name, vfs.Write|vfs.Create)
	if err != nil {
		return err
	}
	if info := StreamInfo(f); info.IsRegular() {
		err = overwrite(f, info.Size, data)
	} else {
		_, err = f.Write(data)
	}
	err = cmp.Or(err, f.Close())
	if err != nil {
		c.abortOn(err)
	}
	return err
}

func overwrite(f vfs.File, oldSize int64, data []byte) error {
	size := int64(len(data))
	if size > oldSize {
		if err := writeAt(f, oldSize, data[oldSize:]); err != nil {
			_ = f.Truncate(oldSize) // the write's error says more
			return err
		}
		data = data[:oldSize]
	}
	if err := writeAt(f, 0, data); err != nil || size >= oldSize {
		return err
	}
	return f.Truncate(size)
}

func writeAt(f vfs.File, offset int64, data []byte) error {
	_, err := f.Seek(offset, io.SeekStart)
	if err == nil && len(data) > 0 {
		_, err = f.Write(data)
	}
	return err
}
