package virtual

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// oilsCommands are the programs that Oils cases call. Package realbash has their twins.
func oilsCommands() []commands.Command {
	return []commands.Command{
		{Name: "argv.py", Run: printArgs},
		{Name: "printenv.py", Run: printEnv},
		{Name: "stdout_stderr.py", Run: printBoth},
		{Name: "read_from_fd.py", Run: readDescriptors},
	}
}

func printArgs(_ context.Context, p *commands.Process) error {
	var quoted []string
	for _, arg := range p.Args[1:] {
		quoted = append(quoted, pythonString(arg))
	}
	_, err := fmt.Fprintf(p.Stdout, "[%s]\n", strings.Join(quoted, ", "))
	return err
}

// pythonString is Python 2's repr.
func pythonString(s string) string {
	quote := byte('\'')
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	out := []byte{quote}
	for _, c := range []byte(s) {
		switch named := strings.IndexByte("\t\n\r", c); {
		case c == quote || c == '\\':
			out = append(out, '\\', c)
		case named >= 0:
			out = append(out, '\\', "tnr"[named])
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, quote))
}

func printEnv(_ context.Context, p *commands.Process) error {
	for _, name := range p.Args[1:] {
		value, ok := p.LookupEnv(name)
		if !ok {
			value = "None"
		}
		if _, err := fmt.Fprintln(p.Stdout, value); err != nil {
			return err
		}
	}
	return nil
}

func printBoth(_ context.Context, p *commands.Process) error {
	args := []string{"STDOUT", "STDERR", "0"}
	copy(args, p.Args[1:])
	fmt.Fprintln(p.Stderr, args[1])
	fmt.Fprintln(p.Stdout, args[0])
	status, err := strconv.Atoi(args[2])
	if status != 0 {
		return commands.ExitStatus(status)
	}
	return err
}

func readDescriptors(ctx context.Context, p *commands.Process) error {
	for _, fd := range p.Args[1:] {
		f, err := p.FS.Open(ctx, "/dev/fd/"+fd, vfs.Read, 0)
		if err != nil {
			return err
		}
		data, err := io.ReadAll(io.LimitReader(f, 1024))
		_ = f.Close()
		if err != nil {
			return err
		}
		fmt.Fprintf(p.Stdout, "%s: %s", fd, data)
	}
	return nil
}
