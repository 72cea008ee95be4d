package sqlite

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
)

// outputPipe holds the output that a command gets once it is complete.
type outputPipe struct {
	command string
	input   *tool.Capture
}

// runPipe gives the collected output to its command, if there is one.
func (s *shell) runPipe() {
	pipe := s.pipe
	if pipe == nil {
		return
	}
	s.pipe = nil
	defer pipe.input.Release()
	child := system.Child{Args: []string{"/bin/sh", "-c", pipe.command}, Stdin: bytes.NewReader(pipe.input.Bytes())}
	if _, err := s.c.Spawn(child); err != nil {
		s.c.Eprintf("Error: cannot open pipe \"%s\"\n", pipe.command)
	}
}

// openInput opens a file, or for "|COMMAND" runs the command and reads its output.
func (s *shell) openInput(name string) (*tool.Reader, error) {
	command, piped := strings.CutPrefix(name, "|")
	if !piped {
		return s.c.Open(s.c.Path(name))
	}
	output := s.c.NewCapture()
	defer output.Release()
	if _, err := s.c.Spawn(system.Child{Args: []string{"/bin/sh", "-c", command}, Stdout: output}); err != nil {
		return nil, err
	}
	s.c.Meter.Alloc(len(output.Bytes()))
	return s.c.NewReader(bytes.NewReader(bytes.Clone(output.Bytes()))), nil
}
