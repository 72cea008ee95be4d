// Package standard lists the commands that every sandbox has.
package standard

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/archive"
	"github.com/vbash-dev/vbash/commands/awk"
	"github.com/vbash-dev/vbash/commands/calc"
	"github.com/vbash-dev/vbash/commands/diff"
	"github.com/vbash-dev/vbash/commands/ed"
	"github.com/vbash-dev/vbash/commands/encode"
	"github.com/vbash-dev/vbash/commands/files"
	"github.com/vbash-dev/vbash/commands/find"
	"github.com/vbash-dev/vbash/commands/git"
	"github.com/vbash-dev/vbash/commands/grep"
	"github.com/vbash-dev/vbash/commands/jq"
	"github.com/vbash-dev/vbash/commands/makefile"
	"github.com/vbash-dev/vbash/commands/markup"
	"github.com/vbash-dev/vbash/commands/perl"
	"github.com/vbash-dev/vbash/commands/rg"
	"github.com/vbash-dev/vbash/commands/rsync"
	"github.com/vbash-dev/vbash/commands/sed"
	"github.com/vbash-dev/vbash/commands/sort"
	"github.com/vbash-dev/vbash/commands/sys"
	"github.com/vbash-dev/vbash/commands/text"
	"github.com/vbash-dev/vbash/commands/xan"
	"github.com/vbash-dev/vbash/commands/xmllint"
	"github.com/vbash-dev/vbash/commands/yq"
)

// Commands returns the standard set, in order of name.
func Commands() []commands.Command {
	all := slices.Concat(
		archive.Commands(),
		awk.Commands(),
		calc.Commands(),
		diff.Commands(),
		ed.Commands(),
		encode.Commands(),
		files.Commands(),
		find.Commands(),
		git.Commands(),
		grep.Commands(),
		jq.Commands(),
		makefile.Commands(),
		markup.Commands(),
		perl.Commands(),
		rg.Commands(),
		rsync.Commands(),
		sed.Commands(),
		sort.Commands(),
		sys.Commands(),
		text.Commands(),
		xan.Commands(),
		xmllint.Commands(),
		yq.Commands(),
	)
	slices.SortFunc(all, func(a, b commands.Command) int { return strings.Compare(a.Name, b.Name) })
	// Two families offer echo and printf.
	return slices.CompactFunc(all, func(a, b commands.Command) bool { return a.Name == b.Name })
}
