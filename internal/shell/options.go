package shell

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

// Option is an option of set or shopt.
type Option uint8

// The options that change what the shell does. The others concern terminals, mail
// and history files, which a sandbox lacks, and are only remembered.
const (
	AllExport Option = iota
	BraceExpand
	ErrExit
	ErrTrace
	FuncTrace
	HashAll
	History
	Keyword
	Monitor
	NoClobber
	NoExec
	NoGlob
	NoUnset
	OneCmd
	Physical
	PipeFail
	Posix
	Verbose
	XTrace
	Emacs
	Vi

	AssocExpandOnce
	CdableVars
	CheckHash
	Dotglob
	ExecFail
	ExpandAliases
	Extdebug
	Extglob
	Failglob
	GlobSkipDots
	Globstar
	InheritErrexit
	Lastpipe
	LocalvarInherit
	LocalvarUnset
	LoginShell
	NocaseGlob
	NocaseMatch
	Nullglob
	PatsubReplacement
	ShiftVerbose
	SourcePath
	VarredirClose
	XpgEcho

	HistExpand
	// Interactive is set by bash -i. It has no name.
	Interactive
	// Dash is set when the shell is run as sh, which on Debian is dash: its echo
	// and its messages differ. It has no name.
	Dash

	offByDefault Option = 56  // the first of the remembered options that start off
	onByDefault  Option = 104 // and of those that start on
)

// Options is the set of options that are on.
type Options [2]uint64

// defaultOptions is how a shell starts.
var defaultOptions = Options{
	1<<BraceExpand | 1<<HashAll | 1<<GlobSkipDots | 1<<PatsubReplacement | 1<<SourcePath,
	(1<<64 - 1) &^ (1<<(onByDefault-64) - 1),
}

// Has reports whether an option is on.
func (o *Options) Has(option Option) bool { return o[option>>6&1]>>(option&63)&1 != 0 }

// Set turns an option on or off.
func (o *Options) Set(option Option, on bool) {
	o[option>>6] &^= 1 << (option & 63)
	if on {
		o[option>>6] |= 1 << (option & 63)
	}
}

// NamedOption is a row of set -o or of shopt.
type NamedOption struct {
	Name   string
	Option Option
	Letter byte
}

// SetOptions lists the options of set, in its order.
var SetOptions = []NamedOption{
	{"allexport", AllExport, 'a'}, {"braceexpand", BraceExpand, 'B'}, {"emacs", Emacs, 0}, {"errexit", ErrExit, 'e'},
	{"errtrace", ErrTrace, 'E'}, {"functrace", FuncTrace, 'T'}, {"hashall", HashAll, 'h'}, {"histexpand", HistExpand, 'H'},
	{"history", History, 0}, {"ignoreeof", offByDefault + 1, 0}, {"interactive-comments", onByDefault, 0},
	{"keyword", Keyword, 'k'}, {"monitor", Monitor, 'm'}, {"noclobber", NoClobber, 'C'}, {"noexec", NoExec, 'n'},
	{"noglob", NoGlob, 'f'}, {"nolog", offByDefault + 2, 0}, {"notify", offByDefault + 3, 'b'}, {"nounset", NoUnset, 'u'},
	{"onecmd", OneCmd, 't'}, {"physical", Physical, 'P'}, {"pipefail", PipeFail, 0}, {"posix", Posix, 0},
	{"privileged", offByDefault + 4, 'p'}, {"verbose", Verbose, 'v'}, {"vi", Vi, 0}, {"xtrace", XTrace, 'x'},
}

// ShoptOptions lists the options of shopt, in its order.
var ShoptOptions = []NamedOption{
	{"autocd", offByDefault + 5, 0}, {"assoc_expand_once", AssocExpandOnce, 0}, {"cdable_vars", CdableVars, 0},
	{"cdspell", offByDefault + 7, 0}, {"checkhash", CheckHash, 0}, {"checkjobs", offByDefault + 8, 0},
	{"checkwinsize", onByDefault + 1, 0}, {"cmdhist", onByDefault + 2, 0}, {"compat31", offByDefault + 9, 0},
	{"compat32", offByDefault + 10, 0}, {"compat40", offByDefault + 11, 0}, {"compat41", offByDefault + 12, 0},
	{"compat42", offByDefault + 13, 0}, {"compat43", offByDefault + 14, 0}, {"compat44", offByDefault + 15, 0},
	{"complete_fullquote", onByDefault + 3, 0}, {"direxpand", offByDefault + 16, 0}, {"dirspell", offByDefault + 17, 0},
	{"dotglob", Dotglob, 0}, {"execfail", ExecFail, 0}, {"expand_aliases", ExpandAliases, 0}, {"extdebug", Extdebug, 0},
	{"extglob", Extglob, 0}, {"extquote", onByDefault + 4, 0}, {"failglob", Failglob, 0}, {"force_fignore", onByDefault + 5, 0},
	{"globasciiranges", onByDefault + 6, 0}, {"globskipdots", GlobSkipDots, 0}, {"globstar", Globstar, 0},
	{"gnu_errfmt", offByDefault + 18, 0}, {"histappend", offByDefault + 19, 0}, {"histreedit", offByDefault + 20, 0},
	{"histverify", offByDefault + 21, 0}, {"hostcomplete", onByDefault + 7, 0}, {"huponexit", offByDefault + 22, 0},
	{"inherit_errexit", InheritErrexit, 0}, {"interactive_comments", onByDefault, 0}, {"lastpipe", Lastpipe, 0},
	{"lithist", offByDefault + 23, 0}, {"localvar_inherit", LocalvarInherit, 0}, {"localvar_unset", LocalvarUnset, 0},
	{"login_shell", LoginShell, 0}, {"mailwarn", offByDefault + 24, 0}, {"no_empty_cmd_completion", offByDefault + 25, 0},
	{"nocaseglob", NocaseGlob, 0}, {"nocasematch", NocaseMatch, 0}, {"noexpand_translation", offByDefault + 26, 0},
	{"nullglob", Nullglob, 0}, {"patsub_replacement", PatsubReplacement, 0}, {"progcomp", onByDefault + 8, 0},
	{"progcomp_alias", offByDefault + 27, 0}, {"promptvars", onByDefault + 9, 0}, {"restricted_shell", offByDefault + 28, 0},
	{"shift_verbose", ShiftVerbose, 0}, {"sourcepath", SourcePath, 0}, {"varredir_close", VarredirClose, 0}, {"xpg_echo", XpgEcho, 0},
}

// FindOption looks an option up by name.
func FindOption(table []NamedOption, name string) (Option, bool) {
	for _, o := range table {
		if o.Name == name {
			return o.Option, true
		}
	}
	return 0, false
}

// FindLetter looks an option of set up by letter.
func FindLetter(letter byte) (Option, bool) {
	for _, o := range SetOptions {
		if o.Letter == letter {
			return o.Option, true
		}
	}
	return 0, false
}

func (o *Options) enabled(table []NamedOption) string {
	var names []string
	for _, row := range table {
		if o.Has(row.Option) {
			names = append(names, row.Name)
		}
	}
	return strings.Join(names, ":")
}

// SetOption turns an option on or off, with what follows from that.
func (sh *State) SetOption(option Option, on bool) {
	switch {
	case option == Posix:
		sh.Options.Set(ExpandAliases, on || sh.Options.Has(Interactive))
		sh.Options.Set(InheritErrexit, on || sh.Options.Has(InheritErrexit))
	case on && (option == Vi || option == Emacs):
		sh.Options.Set(Vi+Emacs-option, false)
	case option == Extdebug:
		sh.Options.Set(FuncTrace, on)
		sh.Options.Set(ErrTrace, on)
	}
	sh.Options.Set(option, on)
}

// OptionLetters returns $-.
func (sh *State) OptionLetters() string {
	var letters []byte
	for _, letter := range []byte("abefhikmnptuvxBCEHPT") {
		if option, ok := FindLetter(letter); ok && sh.Options.Has(option) || letter == 'i' && sh.Options.Has(Interactive) {
			letters = append(letters, letter)
		}
	}
	return string(letters) + string(sh.Input)
}

// ParseOptions returns the state that the parser depends on.
func (sh *State) ParseOptions() parse.Options {
	o := parse.Options{Extglob: sh.Options.Has(Extglob), Posix: sh.Options.Has(Posix), Bytes: !sh.UTF8}
	if sh.Options.Has(ExpandAliases) && len(sh.Aliases.table.entries) > 0 {
		o.Aliases = sh.Aliases.table.entries
	}
	return o
}

// GlobFlags returns the flags for a pattern; fold is the option that ignores case.
func (sh *State) GlobFlags(fold Option) glob.Flags {
	var flags glob.Flags
	if sh.Options.Has(fold) {
		flags |= glob.Fold
	}
	if sh.Options.Has(Extglob) {
		flags |= glob.Ext
	}
	if !sh.UTF8 {
		flags |= glob.Bytes
	}
	return flags
}

// KeepOptionsLocal makes the options of set go back to what they are when the function returns.
func (sh *State) KeepOptionsLocal() {
	frame, options := *sh.At.Frame, sh.Options // The frame is copied, since a parent shell may share it.
	if frame.Options == nil {
		frame.Options, sh.At.Frame = &options, &frame
	}
}

// RestoreOptions undoes what set has changed since KeepOptionsLocal.
func (sh *State) RestoreOptions(old *Options) {
	for _, o := range SetOptions {
		sh.Options.Set(o.Option, old.Has(o.Option))
	}
}
