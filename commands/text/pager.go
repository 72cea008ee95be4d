package text

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

const pagerNotes = "There is no terminal, so nothing is paged, and the options, which all concern the screen, have no effect."

var lessSpec = &tool.Spec{
	Name: "less", Summary: "Copy files to standard output.", Usage: filesUsage, Notes: pagerNotes,
	Version: "less 590 (GNU regular expressions)",
	Raw:     true,
	Run:     runLess,
}

// runLess complains on standard output, and succeeds, as less does without a terminal.
func runLess(c *tool.Call) int {
	c.Operands = lessOperands(c, c.Operands)
	for _, name := range c.Inputs() {
		switch r, err := c.Open(name); {
		case err != nil:
			c.Out.Printf("%s: %s\n", name, vfs.Reason(err))
		case r.Info().IsDir():
			c.Out.Printf("%s is a directory\n", name)
			r.Close()
		default:
			c.Out.Copy(r)
			r.Close()
		}
	}
	return 0
}

// lessOperands drops the options and the +commands, which come first.
func lessOperands(c *tool.Call, args []string) []string {
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+') {
		option := args[0]
		args = args[1:]
		if option == "--" {
			break
		}
		if name := unknownLessOption(option); name != "" {
			c.Eprintf("There is no %s option (\"less --help\" for help)\n", name)
		}
		if option[0] == '-' && option[1] != '-' && strings.IndexAny(option, lessValued) == len(option)-1 && len(args) > 0 {
			args = args[1:]
		}
	}
	return args
}

const (
	lessValued    = "bDhjkoOpPtTxyz#"
	lessFlags     = `aABcCdeEfFgGiIJKLmMnNqQrRsSuUVwWX?~"+0123456789`
	lessLongNames = " auto-buffers buffers chop-long-lines clear-screen color dumb file-size follow-name force help hilite-search" +
		" hilite-unread ignore-case incsearch jump-target lesskey-file line-num-width line-numbers log-file long-prompt max-back-scroll" +
		" max-forw-scroll mouse no-histdups no-init no-keypad no-lessopen pattern prompt quiet quit-at-eof quit-if-one-screen quit-on-intr" +
		" quotes raw-control-chars rscroll save-marks search-skip-screen shift silent squeeze-blank-lines status-col-width status-column" +
		" tabs tag-file tilde underline-special use-backslash use-color version wheel-lines window"
)

// unknownLessOption returns the first option in an argument that less does not have, as less names it.
func unknownLessOption(arg string) string {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, _, _ := strings.Cut(long, "=")
		if strings.Contains(lessLongNames, " "+strings.ToLower(name)) {
			return ""
		}
		return long
	}
	rest := strings.TrimLeft(arg[1:], lessFlags)
	if arg[0] == '+' || rest == "" || strings.Contains(lessValued, rest[:1]) {
		return ""
	}
	return "-" + rest[:1]
}

var moreSpec = &tool.Spec{
	Name: "more", Summary: "Copy standard input, then files under their names, to standard output.", Usage: filesUsage,
	Options: shortHelpOptions(
		tool.Option{Spec: "-d, --silent", Help: "has no effect"},
		tool.Option{Spec: "-f, --logical", Help: "has no effect"},
		tool.Option{Spec: "-l, --no-pause", Help: "has no effect"},
		tool.Option{Spec: "-c, --print-over", Help: "has no effect"},
		tool.Option{Spec: "-p, --clean-print", Help: "has no effect"},
		tool.Option{Spec: "-e, --exit-on-eof", Help: "has no effect"},
		tool.Option{Spec: "-s, --squeeze", Help: "has no effect"},
		tool.Option{Spec: "-u, --plain", Help: "has no effect"},
		tool.Option{Spec: "-n, --lines=NUM", Help: "has no effect"},
		tool.Option{Spec: "-NUM", Help: "has no effect"},
	),
	Notes: pagerNotes, Version: "more from util-linux 2.38.1",
	Run: runMore,
}

func runMore(c *tool.Call) int {
	c.Out.Copy(c.NewReader(c.Stdin))
	for _, name := range slices.DeleteFunc(c.Operands, func(s string) bool { return strings.HasPrefix(s, "+") }) {
		switch r, err := c.Open(name); {
		case err != nil:
			c.Errorf("cannot open %s: %s", name, vfs.Reason(err))
		case r.Info().IsDir():
			c.Out.Printf("\n*** %s: directory ***\n\n", name)
			r.Close()
		default:
			c.Out.Printf("::::::::::::::\n%s\n::::::::::::::\n", name)
			c.Out.Copy(r)
			r.Close()
		}
	}
	return 0
}
