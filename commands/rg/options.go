// Package rg is the recursive search tool, as ripgrep 13.
package rg

import (
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Commands returns the commands of this package.
func Commands() []commands.Command { return tool.Commands(newSpec()) }

const (
	version = "ripgrep 13.0.0"
	trouble = 2 // the status of any error
)

func newSpec() *tool.Spec {
	spec := &tool.Spec{
		Name: "rg", Summary: "Search a tree for a pattern, skipping ignored, hidden and binary files.",
		Usage: "[OPTIONS] PATTERN [PATH ...]", Version: version, Options: options, Raw: true,
		Notes: "With no PATH, rg searches standard input if that is a pipe or a file, and else the working directory.\n" +
			"Files are searched in order of name. Most switches have an opposite: --no-hidden, --ignore-vcs and so on.\n" +
			"Not supported: encodings other than UTF-8, UTF-16 and Latin-1.",
	}
	spec.Run = func(c *tool.Call) int { return run(c, spec) }
	return spec
}

// ripgrep's grammar is not getopt's, so args.go reads this table itself.
var options = []tool.Option{
	{Spec: "-e, --regexp=PATTERN", Help: "search for PATTERN; may be repeated"},
	{Spec: "-f, --file=PATTERNFILE", Help: "read patterns from a file, one a line"},
	{Spec: "-F, --fixed-strings", Help: "patterns are plain strings"},
	{Spec: "-i, --ignore-case", Help: "let upper and lower case match each other"},
	{Spec: "-s, --case-sensitive", Help: "do not"},
	{Spec: "-S, --smart-case", Help: "do so if the pattern has no capitals"},
	{Spec: "-w, --word-regexp", Help: "a match must be a whole word"},
	{Spec: "-x, --line-regexp", Help: "a match must be a whole line"},
	{Spec: "-v, --invert-match", Help: "select the lines that do not match"},
	{Spec: "-m, --max-count=NUM", Help: "leave a file after NUM selected lines"},
	{Spec: "-U, --multiline", Help: "let a match span lines"},
	{Spec: "--multiline-dotall", Help: "with -U, let a dot match a newline"},
	{Spec: "-P, --pcre2", Help: "use Perl's syntax, with lookaround and back-references"},
	{Spec: "--engine=ENGINE", Help: "default, pcre2, or auto for whichever accepts the pattern"},
	{Spec: "--auto-hybrid-regex", Help: "the same as --engine auto"},
	{Spec: "--no-unicode", Help: "characters are bytes"},
	{Spec: "--no-pcre2-unicode", Help: "the same"},
	{Spec: "--crlf", Help: "lines end in CR LF"},
	{Spec: "--null-data", Help: "lines end in NUL"},
	{Spec: "-E, --encoding=ENCODING", Help: "decode files from ENCODING; auto goes by a byte order mark, none never decodes"},
	{Spec: "-a, --text", Help: "treat binary files as text"},
	{Spec: "--binary", Help: "say which binary files match"},
	{Spec: "-z, --search-zip", Help: "search inside compressed files"},
	{Spec: "--pre=COMMAND", Help: "search what COMMAND FILE prints"},
	{Spec: "--pre-glob=GLOB", Help: "use --pre only on these files"},

	{Spec: "--files", Help: "list the files that would be searched"},
	{Spec: "-g, --glob=GLOB", Help: "search only these files, or with ! skip them"},
	{Spec: "--iglob=GLOB", Help: "the same, ignoring case"},
	{Spec: "--glob-case-insensitive", Help: "make -g ignore case"},
	{Spec: "-t, --type=TYPE", Help: "search only files of TYPE"},
	{Spec: "-T, --type-not=TYPE", Help: "skip files of TYPE"},
	{Spec: "--type-add=TYPE_SPEC", Help: "define a type as NAME:GLOB or NAME:include:TYPE,TYPE"},
	{Spec: "--type-clear=TYPE", Help: "forget a type"},
	{Spec: "--type-list", Help: "list the types"},
	{Spec: "-., --hidden", Help: "search hidden files too"},
	{Spec: "-u, --unrestricted", Help: "once --no-ignore, twice also --hidden, three times also --binary"},
	{Spec: "-L, --follow", Help: "follow symbolic links"},
	{Spec: "--max-depth, --maxdepth=NUM", Help: "go at most NUM directories down"},
	{Spec: "--max-filesize=NUM+SUFFIX?", Help: "skip larger files; the suffix is K, M or G"},
	{Spec: "--one-file-system", Help: "stay on the file system of each PATH"},
	{Spec: "--ignore-file=PATH", Help: "read more ignore rules from PATH"},
	{Spec: "--ignore-file-case-insensitive", Help: "make ignore rules ignore case"},
	{Spec: "--no-ignore", Help: "read no .gitignore, .ignore or .rgignore"},
	{Spec: "--no-ignore-dot", Help: "read no .ignore"},
	{Spec: "--no-ignore-exclude", Help: "read no .git/info/exclude"},
	{Spec: "--no-ignore-files", Help: "undo --ignore-file"},
	{Spec: "--no-ignore-global", Help: "do not read the user's own git ignore file"},
	{Spec: "--no-ignore-parent", Help: "read no ignore files above each PATH"},
	{Spec: "--no-ignore-vcs", Help: "read none of git's ignore files"},
	{Spec: "--no-require-git", Help: "obey .gitignore outside a repository too"},
	{Spec: "--sort=SORTBY", Help: "order files by path, modified, accessed, created or none"},
	{Spec: "--sortr=SORTBY", Help: "the same, in reverse"},
	{Spec: "--sort-files", Help: "the same as --sort path"},

	{Spec: "-A, --after-context=NUM", Help: "also print NUM lines after each match"},
	{Spec: "-B, --before-context=NUM", Help: "also print NUM lines before each match"},
	{Spec: "-C, --context=NUM", Help: "also print NUM lines on both sides"},
	{Spec: "--passthru, --passthrough", Help: "print every line"},
	{Spec: "--context-separator=SEPARATOR", Help: "the line between groups of context"},
	{Spec: "--field-context-separator=SEPARATOR", Help: "what follows each field of a line of context"},
	{Spec: "--field-match-separator=SEPARATOR", Help: "what follows each field of a matching line"},
	{Spec: "-n, --line-number", Help: "show line numbers"},
	{Spec: "-N, --no-line-number", Help: "do not"},
	{Spec: "--column", Help: "show line and column numbers"},
	{Spec: "-b, --byte-offset", Help: "show offsets in the file"},
	{Spec: "-H, --with-filename", Help: "show file names"},
	{Spec: "-I, --no-filename", Help: "do not"},
	{Spec: "--heading", Help: "put each file's name above its lines"},
	{Spec: "-0, --null", Help: "put NUL after each file name"},
	{Spec: "--path-separator=SEPARATOR", Help: "show this in place of a slash"},
	{Spec: "-o, --only-matching", Help: "print each match on a line of its own"},
	{Spec: "-r, --replace=REPLACEMENT_TEXT", Help: "print this, with $1 and ${name}, in place of each match"},
	{Spec: "--trim", Help: "drop the white space that starts each line"},
	{Spec: "-M, --max-columns=NUM", Help: "omit lines longer than NUM bytes"},
	{Spec: "--max-columns-preview", Help: "show the start of such lines"},
	{Spec: "--vimgrep", Help: "print file, line, column and text for each match"},
	{Spec: "-p, --pretty", Help: "headings, line numbers and color"},
	{Spec: "--color=WHEN", Help: "always, ansi, auto or never"},
	{Spec: "--colors=COLOR_SPEC", Help: "change a color, as in match:fg:blue or path:none"},
	{Spec: "-c, --count", Help: "print the number of selected lines in each file"},
	{Spec: "--count-matches", Help: "print the number of matches in each file"},
	{Spec: "--include-zero", Help: "print counts of zero too"},
	{Spec: "-l, --files-with-matches", Help: "print the names of files with a match"},
	{Spec: "--files-without-match", Help: "print the names of files with none"},
	{Spec: "--json", Help: "print JSON lines"},
	{Spec: "-q, --quiet", Help: "print nothing, and stop at the first match"},
	{Spec: "--stats", Help: "end with totals"},
	{Spec: "--line-buffered", Help: "write each line at once"},
	{Spec: "--block-buffered", Help: "do not"},
	{Spec: "--no-messages", Help: "say nothing of files that cannot be read"},
	{Spec: "--no-ignore-messages", Help: "say nothing of bad ignore rules"},
	{Spec: "--debug", Help: "say why each file is skipped"},
	{Spec: "--no-config", Help: "do not read the file that RIPGREP_CONFIG_PATH names"},
	{Spec: "--mmap", Help: "judge a file binary by its start and its printed lines alone"},
	{Spec: "-j, --threads=NUM", Help: "has no effect"},
	{Spec: "--dfa-size-limit=NUM+SUFFIX?", Help: "has no effect"},
	{Spec: "--regex-size-limit=NUM+SUFFIX?", Help: "has no effect"},
	{Spec: "--pcre2-version", Help: "show the version of the syntax of -P"},
	{Spec: "-h, --help", Help: "show this help and exit"},
	{Spec: "-V, --version", Help: "show the version and exit"},
}

// reversible lists the options that have an opposite, with or without "no-".
const reversible = "auto-hybrid-regex binary block-buffered column context-separator crlf encoding fixed-strings follow " +
	"glob-case-insensitive heading hidden ignore-file-case-insensitive json line-buffered max-columns-preview mmap multiline " +
	"multiline-dotall one-file-system pcre2 pre search-zip sort-files stats text trim no-ignore no-ignore-dot no-ignore-exclude " +
	"no-ignore-files no-ignore-global no-ignore-messages no-ignore-parent no-ignore-vcs no-messages no-pcre2-unicode no-require-git no-unicode"
