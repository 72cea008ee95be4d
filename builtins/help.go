package builtins

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// topic describes a builtin. Its synopsis is the one in bash's usage messages.
type topic struct{ name, synopsis, summary string }

var topics = []topic{
	{".", ". filename [arguments]", "Run a file in this shell."},
	{":", ":", "Do nothing, and succeed."},
	{"[", "[ arg... ]", "The same as test, with ] as the last argument."},
	{"alias", "alias [-p] [name[=value] ... ]", "Define or show aliases."},
	{"bg", "bg [job_spec ...]", "Report that a job is in the background; jobs are never stopped here."},
	{"bind", "bind [-lpsvPSVX] [-m keymap] [-f filename] [-q name] [-u name] [-r keyseq] [-x keyseq:shell-command] [keyseq:readline-function or readline-command]", "Accept key bindings; there is no line editor to use them."},
	{"break", "break [n]", "Leave N enclosing loops."},
	{"builtin", "builtin [shell-builtin [arg ...]]", "Run a builtin, even if a function has its name."},
	{"caller", "caller [expr]", "Show where the current function was called from."},
	{"cd", "cd [-L|[-P [-e]] [-@]] [dir]", "Change the working directory."},
	{"command", "command [-pVv] command [arg ...]", "Run or describe a command, passing over functions."},
	{"compgen", "compgen [-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [word]", "List the completions of a word."},
	{"complete", "complete [-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [name ...]", "Record how the arguments of a command are completed."},
	{"compopt", "compopt [-o|+o option] [-DEI] [name ...]", "Change the options of a recorded completion."},
	{"continue", "continue [n]", "Start the next turn of the Nth enclosing loop."},
	{"declare", "declare [-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]", "Set or show variables, functions and their attributes."},
	{"dirs", "dirs [-clpv] [+N] [-N]", "Show the directory stack."},
	{"disown", "disown [-h] [-ar] [jobspec ... | pid ...]", "Drop jobs from the list of jobs."},
	{"echo", "echo [-neE] [arg ...]", "Print the arguments."},
	{"enable", "enable [-a] [-dnps] [-f filename] [name ...]", "Turn builtins on or off."},
	{"eval", "eval [arg ...]", "Run the arguments as a script."},
	{"exec", "exec [-cl] [-a name] [command [argument ...]] [redirection ...]", "Replace the shell with a program, or keep redirections."},
	{"exit", "exit [n]", "End the shell."},
	{"export", "export [-fn] [name[=value] ...] or export -p", "Pass variables or functions on to programs."},
	{"false", "false", "Fail."},
	{"fc", "fc [-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]", "List commands of the history, or run one again."},
	{"fg", "fg [job_spec]", "Wait for a job."},
	{"getopts", "getopts optstring name [arg ...]", "Read the next option from the arguments."},
	{"hash", "hash [-lr] [-p pathname] [-dt] [name ...]", "Remember or show where programs are."},
	{"help", "help [-dms] [pattern ...]", "Describe builtins."},
	{"history", "history [-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]", "Show or change the list of past commands."},
	{"jobs", "jobs [-lnprs] [jobspec ...] or jobs -x command [args]", "List the background jobs."},
	{"kill", "kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]", "Send a signal to processes or jobs."},
	{"let", "let arg [arg ...]", "Evaluate arithmetic."},
	{"local", "local [option] name[=value] ...", "Declare variables that last until the function returns."},
	{"logout", "logout [n]", "End a login shell."},
	{"mapfile", "mapfile [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]", "Read lines into an array."},
	{"popd", "popd [-n] [+N | -N]", "Take a directory off the stack."},
	{"printf", "printf [-v var] format [arguments]", "Print the arguments in a format."},
	{"pushd", "pushd [-n] [+N | -N | dir]", "Put a directory on the stack, and go there."},
	{"pwd", "pwd [-LP]", "Print the working directory."},
	{"read", "read [-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]", "Read a line, and split it into variables."},
	{"readarray", "readarray [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]", "The same as mapfile."},
	{"readonly", "readonly [-aAf] [name[=value] ...] or readonly -p", "Keep variables or functions from changing."},
	{"return", "return [n]", "Leave a function or a sourced file."},
	{"set", "set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]", "Change options and positional parameters, or list the variables."},
	{"shift", "shift [n]", "Drop the first N positional parameters."},
	{"shopt", "shopt [-pqsu] [-o] [optname ...]", "Change or show more options."},
	{"source", "source filename [arguments]", "Run a file in this shell."},
	{"suspend", "suspend [-f]", "Fail; a shell cannot be stopped here."},
	{"test", "test [expr]", "Check files and compare values."},
	{"times", "times", "Show processor time, which is always zero here."},
	{"trap", "trap [-lp] [[arg] signal_spec ...]", "Run a script on a signal or an event."},
	{"true", "true", "Succeed."},
	{"type", "type [-afptP] name [name ...]", "Say what a command's name stands for."},
	{"typeset", "typeset [-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]", "The same as declare."},
	{"ulimit", "ulimit [-SHabcdefiklmnpqrstuvxPRT] [limit]", "Record or show resource limits; only the sandbox's own are enforced."},
	{"umask", "umask [-p] [-S] [mode]", "Set or show the mask of new files' modes."},
	{"unalias", "unalias [-a] name [name ...]", "Remove aliases."},
	{"unset", "unset [-f] [-v] [-n] [name ...]", "Remove variables or functions."},
	{"wait", "wait [-fn] [-p var] [id ...]", "Wait for jobs, and return a status."},
}

func topicOf(name string) topic {
	return topics[slices.IndexFunc(topics, func(t topic) bool { return t.name == name })]
}

func builtinNames() []string {
	names := make([]string, len(topics))
	for i, t := range topics {
		names[i] = t.name
	}
	return names
}

func help(sh *shell.State, args []string) int {
	opts, patterns, ok := parseFlags(sh, args, "dms")
	if !ok {
		return statusUsage
	}
	out := listing{sh: sh}
	if len(patterns) == 0 {
		out.printf("GNU bash, version %s (x86_64-pc-linux-gnu)\nThe builtins follow. `help name' describes one.\n\n", shell.Version)
		for _, t := range topics {
			out.printf(" %s\n", t.synopsis)
		}
	}
	for _, pattern := range patterns {
		for _, t := range matchingTopics(sh, pattern) {
			switch opts.last("dms") {
			case 'd':
				out.printf("%s - %s\n", t.name, t.summary)
			case 'm':
				out.printf("NAME\n    %s - %s\n\nSYNOPSIS\n    %s\n\n", t.name, t.summary, t.synopsis)
			case 's':
				out.printf("%s: %s\n", t.name, t.synopsis)
			default:
				out.printf("%s: %s\n    %s\n", t.name, t.synopsis, t.summary)
			}
		}
	}
	if len(out.buf) == 0 {
		return sh.Complain("no help topics match `%s'.  Try `help help' or `man -k %[1]s' or `info %[1]s'.", patterns[len(patterns)-1])
	}
	return out.flush()
}

// matchingTopics returns the topic of this name, or else those whose start matches it.
func matchingTopics(sh *shell.State, text string) []topic {
	if find(text) != nil {
		return []topic{topicOf(text)}
	}
	pattern := expand.Compile(sh, text+"*", 0)
	return slices.DeleteFunc(slices.Clone(topics), func(t topic) bool { return !pattern.Match(&sh.Meter, t.name) })
}
