// Package standard lists the commands that every sandbox has.
package standard

import (
	"github.com/vbash-dev/vbash/commands"
)

// Commands returns the standard set.
func Commands() []commands.Command {
	var all []commands.Command
	return all
}
