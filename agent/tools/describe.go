package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash"
)

// What a script's writes do on each kind of mount.
var mountNotes = map[string]string{
	"memory":    "is in memory",
	"overlay":   "can be changed, and the changes are held for review",
	"read-only": "is read-only",
	"writable":  "is real storage: a change there takes effect at once",
}

// describe tells a model what a sandbox has, and so what it need not try.
func describe(d vbash.Description) string {
	var text strings.Builder
	fmt.Fprintf(&text, "This is a sandbox, where nothing can be installed. Besides bash's builtins it has only: %s.\n", strings.Join(d.Standard, " "))
	online := false
	for _, cmd := range d.Commands {
		fmt.Fprintln(&text, strings.TrimSuffix("Also "+cmd.Name+": "+cmd.Summary, ": "))
		online = online || cmd.Name == "curl" || cmd.Name == "wget"
	}
	if online {
		text.WriteString("The network is reached only through the commands above, at the URLs that are allowed.\n")
	} else {
		text.WriteString("There is no network.\n")
	}
	for _, m := range d.Mounts {
		fmt.Fprintf(&text, "%s %s.\n", m.Path, mountNotes[m.Kind])
	}
	limits := []string{
		limit(d.Limits.Timeout.String(), int64(d.Limits.Timeout), "a call"),
		limit(size(d.Limits.Memory), d.Limits.Memory, "of memory"),
		limit(size(d.Limits.FileBytes), d.Limits.FileBytes, "of files in memory"),
		limit(size(d.Limits.Output), d.Limits.Output, "of output"),
	}
	limits = slices.DeleteFunc(limits, func(text string) bool { return text == "" })
	if len(limits) > 0 {
		text.WriteString("Limits: " + strings.Join(limits, ", ") + ".")
	}
	return strings.TrimSpace(text.String())
}

// limit words one limit, or returns "" if it is off.
func limit(amount string, value int64, what string) string {
	if value < 0 {
		return ""
	}
	return amount + " " + what
}

func size(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return count(int(bytes), "byte")
}
