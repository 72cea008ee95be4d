package archive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// xzSummary is what the indexes of one or more .xz files say.
type xzSummary struct {
	streams, blocks, packed, plain, padding uint64
	checks                                  [16]bool
}

// xzEdge is the size of a stream's header, and of its footer.
const xzEdge = 12

// listXZ is xz -l.
func listXZ(c *tool.Call) (status int) {
	if slices.Contains(c.Inputs(), "-") {
		return c.Errorf("--list does not support reading from standard input")
	} else if c.Has("v") {
		return c.Errorf("--list with --verbose is not supported")
	}
	var total xzSummary
	files, robot := 0, c.Has("robot")
	for _, name := range c.Operands {
		var s xzSummary
		r, err := c.Open(name)
		if err == nil {
			err = s.read(c, r.All())
			r.Close()
		}
		if err != nil {
			status = c.Errorf("%s: %s", name, vfs.Reason(err))
			continue
		}
		if robot {
			c.Out.Printf("name\t%s\nfile\t%s\n", name, s.fields())
		} else if files == 0 {
			c.Out.Line("Strms  Blocks   Compressed Uncompressed  Ratio  Check   Filename\n" + s.row() + name)
		} else {
			c.Out.Line(s.row() + name)
		}
		files++
		total.add(s)
	}
	if robot {
		c.Out.Printf("totals\t%s\t%d\n", total.fields(), files)
	} else if files > 1 {
		c.Out.Printf("%s\n%s%d files\n", strings.Repeat("-", 79), total.row(), files)
	}
	return status
}

// read goes through a file's streams from its end, where each has its index.
func (s *xzSummary) read(c *tool.Call, data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("File is empty")
	case len(data) < 2*xzEdge:
		return errors.New("Too small to be a valid .xz file")
	case !bytes.HasPrefix(data, []byte(xzMagic)):
		return errors.New("File format not recognized")
	}
	s.packed = uint64(len(data))
	for len(data) > 0 {
		c.Meter.Check()
		unpadded := bytes.TrimRight(data, "\x00")
		s.padding += uint64(len(data) - len(unpadded))
		size, ok := s.readStream(unpadded)
		if !ok {
			return errors.New("Compressed data is corrupt")
		}
		data = unpadded[:len(unpadded)-size]
	}
	return nil
}

// readStream counts the stream that data ends with, and returns its size.
func (s *xzSummary) readStream(data []byte) (int, bool) {
	if len(data) < 2*xzEdge || !bytes.HasSuffix(data, []byte("YZ")) {
		return 0, false
	}
	footer, limit := data[len(data)-xzEdge:], uint64(len(data))
	indexSize := 4 * (uint64(little.Uint32(footer[4:])) + 1)
	size := 2*xzEdge + indexSize
	if size > limit {
		return 0, false
	}
	index := data[limit-xzEdge-indexSize : limit-xzEdge]
	fields := bytes.NewReader(index[1:])
	blocks, err := binary.ReadUvarint(fields)
	for i := uint64(0); i < blocks && err == nil; i++ {
		packed, _ := binary.ReadUvarint(fields) // The next read fails too.
		var plain uint64
		plain, err = binary.ReadUvarint(fields)
		size, s.plain = size+(min(packed, limit)+3)&^3, s.plain+plain
	}
	s.streams, s.blocks, s.checks[footer[9]&15] = s.streams+1, s.blocks+blocks, true
	return int(size), err == nil && size <= limit && sealed(index)
}

func (s *xzSummary) add(other xzSummary) {
	s.streams, s.blocks, s.padding = s.streams+other.streams, s.blocks+other.blocks, s.padding+other.padding
	s.packed, s.plain = s.packed+other.packed, s.plain+other.plain
	for i, used := range other.checks {
		s.checks[i] = s.checks[i] || used
	}
}

func (s *xzSummary) fields() string {
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%s\t%s\t%d", s.streams, s.blocks, s.packed, s.plain, s.ratio(), s.checkNames(), s.padding)
}

func (s *xzSummary) row() string {
	return fmt.Sprintf("%5d %7d  %11s  %11s  %5s  %-7s ", s.streams, s.blocks, xzSize(s.packed), xzSize(s.plain), s.ratio(), s.checkNames())
}

func (s *xzSummary) ratio() string {
	ratio := float64(s.packed) / float64(s.plain)
	if s.plain == 0 || ratio > 9.999 {
		return "---"
	}
	return fmt.Sprintf("%.3f", ratio)
}

func (s *xzSummary) checkNames() string {
	known := map[int]string{0: "None", 1: "CRC32", 4: "CRC64", 10: "SHA-256"}
	var names []string
	for id, used := range s.checks {
		if used {
			names = append(names, cmp.Or(known[id], fmt.Sprintf("Unknown-%d", id)))
		}
	}
	return strings.Join(names, ",")
}

func xzSize(n uint64) string {
	if n < 10_000 {
		return fmt.Sprintf("%d B", n)
	}
	scaled, units := float64(n)/1024, "KMGT"
	for ; scaled > 9999.9 && len(units) > 1; units = units[1:] {
		scaled /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", scaled, units[0])
}
