package interp

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// withKeysProtected returns the arguments of a builtin that takes references, with those
// keys of associative arrays protected which bash does not expand a second time. That
// depends on how each was written, which the builtin cannot see.
func (inv *invocation) withKeysProtected(sh *shell.State) []string {
	args, once := slices.Clone(inv.args), sh.Options.Has(shell.AssocExpandOnce)
	for i := 1; i < len(args); i++ {
		word := inv.wordOf(i)
		switch name := args[0]; {
		case name == "let":
			args[i] = expand.KeysOnce(sh, args[i], -1)
		case slices.Contains([]string{"declare", "typeset", "local"}, name) && word != nil && word.Assign != nil:
			args[i] = expand.KeysOnce(sh, args[i], 1)
		case !takesReference(args, i):
		case word != nil && expand.IsWrittenReference(word) && name != "test" && name != "[":
			args[i] = expand.WholeKey(sh, args[i])
		case once:
			args[i] = expand.KeysOnce(sh, args[i], 1)
		}
	}
	return args
}

// takesReference reports whether argument i of a builtin names a variable.
func takesReference(args []string, i int) bool {
	switch args[0] {
	case "unset", "read":
		return true
	case "printf", "test", "[":
		return args[i-1] == "-v"
	case "wait":
		return args[i-1] == "-p"
	}
	return false
}

// wordOf returns the word that argument i came from, or nil if that is not known, since
// some word gave no argument or several.
func (inv *invocation) wordOf(i int) *ast.Word {
	if len(inv.words) != len(inv.args) {
		return nil
	}
	return inv.words[i]
}
