// Package standard lists the commands that every sandbox has.
package standard

import (
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/archive"
	"github.com/vbash-dev/vbash/commands/awk"
	"github.com/vbash-dev/vbash/commands/calc"
	"github.com/vbash-dev/vbash/commands/diff"
	"github.com/vbash-dev/vbash/commands/encode"
	"github.com/vbash-dev/vbash/commands/files"
	"github.com/vbash-dev/vbash/commands/find"
	"github.com/vbash-dev/vbash/commands/grep"
	"github.com/vbash-dev/vbash/commands/jq"
	"github.com/vbash-dev/vbash/commands/markup"
	"github.com/vbash-dev/vbash/commands/perl"
	"github.com/vbash-dev/vbash/commands/rg"
	"github.com/vbash-dev/vbash/commands/sed"
	"github.com/vbash-dev/vbash/commands/sort"
	"github.com/vbash-dev/vbash/commands/sys"
	"github.com/vbash-dev/vbash/commands/text"
	"github.com/vbash-dev/vbash/commands/xan"
	"github.com/vbash-dev/vbash/commands/yq"
)

// Commands returns the standard set.
func Commands() []commands.Command {
	var all []commands.Command
	all = append(all, awk.Commands()...)
	all = append(all, calc.Commands()...)
	all = append(all, text.Commands()...)
	all = append(all, grep.Commands()...)
	all = append(all, rg.Commands()...)
	all = append(all, sed.Commands()...)
	all = append(all, perl.Commands()...)
	all = append(all, sort.Commands()...)
	all = append(all, diff.Commands()...)
	all = append(all, encode.Commands()...)
	all = append(all, xan.Commands()...)
	all = append(all, markup.Commands()...)
	all = append(all, files.Commands()...)
	all = append(all, find.Commands()...)
	all = append(all, sys.Commands()...)
	all = append(all, jq.Commands()...)
	all = append(all, archive.Commands()...)
	all = append(all, yq.Commands()...)
	return all
}
