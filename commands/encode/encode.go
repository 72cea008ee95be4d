// Package encode has the commands that treat their input as bytes: checksums,
// base64 and its kin, dumps, strings, dd, and the conversion of character sets
// and line ends.
package encode

import (
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(
		base64Spec, base32Spec, basencSpec,
		digestSpec("md5"), digestSpec("sha1"), digestSpec("sha224"), digestSpec("sha256"), digestSpec("sha384"), digestSpec("sha512"),
		b2sumSpec, shasumSpec, cksumSpec, sumSpec,
		odSpec, xxdSpec, hexdumpSpec, stringsSpec, ddSpec, iconvSpec, opensslSpec,
		lineEndSpec("dos2unix", "Turn CRLF line ends into LF."), lineEndSpec("unix2dos", "Turn LF line ends into CRLF."),
		lineEndSpec("mac2unix", "Turn CR line ends into LF."), lineEndSpec("unix2mac", "Turn LF line ends into CR."),
	)
}

const filesUsage = "[OPTION]... [FILE]..."

// buffer returns n charged bytes.
func buffer(c *tool.Call, n int) []byte {
	c.Meter.Alloc(n)
	return make([]byte, n)
}

func isPrint(b byte) bool { return b-' ' < 95 }

// visible returns b as the text column of a dump shows it.
func visible(b byte) byte {
	if isPrint(b) {
		return b
	}
	return '.'
}
