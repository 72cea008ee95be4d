package builtins

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
)

func set(sh *shell.State, args []string) int {
	args = args[1:]
	if len(args) == 0 {
		return listState(sh)
	}
	if !checkSetLetters(sh, args) {
		return statusUsage
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		cluster := args[0]
		args = args[1:]
		if cluster == "--" {
			sh.Params.Set(slices.Clone(args))
			return 0
		} else if cluster == "-" {
			sh.SetOption(shell.XTrace, false)
			sh.SetOption(shell.Verbose, false)
			break
		}
		for _, letter := range []byte(cluster[1:]) {
			option, _ := shell.FindLetter(letter)
			if letter == 'o' && (len(args) == 0 || args[0] == "" || args[0][0] == '-' || args[0][0] == '+') {
				listOptions(sh, shell.SetOptions, true, cluster[0] == '+')
				continue
			} else if letter == 'o' {
				var ok bool
				option, ok = shell.FindOption(shell.SetOptions, args[0])
				if !ok {
					return badSetOption(sh, args[0])
				}
				args = args[1:]
			}
			sh.SetOption(option, cluster[0] == '-')
		}
	}
	if len(args) > 0 {
		sh.Params.Set(slices.Clone(args))
	}
	return 0
}

func badSetOption(sh *shell.State, name string) int {
	sh.Complain("%s: invalid option name", name)
	return statusUsage
}

// checkSetLetters looks for a bad letter before any option is changed.
func checkSetLetters(sh *shell.State, args []string) bool {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i] != "--" && strings.IndexByte("-+", args[i][0]) >= 0; i++ {
		cluster := args[i]
		for _, letter := range []byte(cluster[1:]) {
			if _, ok := shell.FindLetter(letter); letter == 'o' && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			} else if !ok && letter != 'o' {
				badUsage(sh, "set", "%c%c: invalid option", cluster[0], letter)
				return false
			}
		}
	}
	return true
}

// listOptions prints options as a table, or as the commands that set them.
func listOptions(sh *shell.State, options []shell.NamedOption, ofSet, asCommands bool) int {
	out := listing{sh: sh}
	for _, o := range options {
		state, setFlag, shoptFlag := "off", "+o", "-u"
		if sh.Options.Has(o.Option) {
			state, setFlag, shoptFlag = "on", "-o", "-s"
		}
		switch {
		case !asCommands:
			out.printf("%-15s\t%s\n", o.Name, state)
		case ofSet:
			out.printf("set %s %s\n", setFlag, o.Name)
		default:
			out.printf("shopt %s %s\n", shoptFlag, o.Name)
		}
	}
	return out.flush()
}

func shopt(sh *shell.State, args []string) int {
	opts, names, ok := parseFlags(sh, args, "pqsuo")
	if !ok {
		return statusUsage
	}
	if opts.has('s') && opts.has('u') {
		return sh.Complain("cannot set and unset shell options simultaneously")
	}
	table, kind := shell.ShoptOptions, "shell option"
	if opts.has('o') {
		table, kind = shell.SetOptions, "option"
	}
	show := func(options ...shell.NamedOption) {
		if !opts.has('q') {
			listOptions(sh, options, opts.has('o'), opts.has('p'))
		}
	}
	changes, status := opts.last("su") != 0, 0
	if len(names) == 0 {
		show(slices.DeleteFunc(slices.Clone(table), func(o shell.NamedOption) bool { return changes && sh.Options.Has(o.Option) != opts.has('s') })...)
	}
	for _, name := range names {
		switch option, ok := shell.FindOption(table, name); {
		case !ok:
			status = sh.Complain("%s: invalid %s name", name, kind)
		case changes && (name == "login_shell" || name == "restricted_shell"): // As in bash, these can be read but not set.
		case changes:
			sh.SetOption(option, opts.has('s'))
		default:
			show(shell.NamedOption{Name: name, Option: option})
			status |= statusOf(sh.Options.Has(option))
		}
	}
	return status
}
