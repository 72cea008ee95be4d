// Package filemode reads and writes file modes in the notations of chmod and ls.
package filemode

import (
	"io/fs"
	"strconv"
	"strings"
)

// The Unix permission bits above rwxrwxrwx.
const (
	Setuid = 0o4000
	Setgid = 0o2000
	Sticky = 0o1000
	All    = 0o7777
)

// Bits returns a mode's permissions as Unix numbers them.
func Bits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	if mode&fs.ModeSetuid != 0 {
		bits |= Setuid
	}
	if mode&fs.ModeSetgid != 0 {
		bits |= Setgid
	}
	if mode&fs.ModeSticky != 0 {
		bits |= Sticky
	}
	return bits
}

// FromBits is the inverse of Bits.
func FromBits(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits & 0o777)
	if bits&Setuid != 0 {
		mode |= fs.ModeSetuid
	}
	if bits&Setgid != 0 {
		mode |= fs.ModeSetgid
	}
	if bits&Sticky != 0 {
		mode |= fs.ModeSticky
	}
	return mode
}

// Perm returns mode without its file type.
func Perm(mode fs.FileMode) fs.FileMode {
	return mode & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
}

// Type returns the letter that ls -l shows for a file's type.
func Type(mode fs.FileMode) byte {
	switch {
	case mode&fs.ModeDir != 0:
		return 'd'
	case mode&fs.ModeSymlink != 0:
		return 'l'
	case mode&fs.ModeNamedPipe != 0:
		return 'p'
	case mode&fs.ModeSocket != 0:
		return 's'
	case mode&fs.ModeCharDevice != 0:
		return 'c'
	case mode&fs.ModeDevice != 0:
		return 'b'
	}
	return '-'
}

// Raw returns st_mode: the type and the permissions.
func Raw(mode fs.FileMode) uint32 {
	return uint32(strings.IndexByte("?pc?d?b?-?l?s", Type(mode)))<<12 | Bits(mode)
}

// String returns a mode as ls -l shows it, such as "drwxr-xr-x".
func String(mode fs.FileMode) string {
	text := [10]byte{Type(mode)}
	bits := Bits(mode)
	for i := range 9 {
		text[1+i] = '-'
		if bits&(0o400>>i) != 0 {
			text[1+i] = "rwx"[i%3]
		}
	}
	for i := range 3 {
		if x := &text[3+3*i]; bits&(Setuid>>i) != 0 && *x == 'x' {
			*x = "sst"[i]
		} else if bits&(Setuid>>i) != 0 {
			*x = "SST"[i]
		}
	}
	return string(text[:])
}

// Change is a parsed argument of chmod, such as "644" or "u+x,go-w".
type Change []action

type action struct {
	op         byte   // one of "+-="
	who        uint32 // zero leaves it to the umask
	bits       uint32
	copyFrom   uint32 // the class whose bits are copied, as in g=u
	searchable bool   // X
	exact      bool   // clears a directory's setuid and setgid bits without naming them
}

// Parse reads an octal or symbolic mode, and reports whether it is valid.
func Parse(text string) (Change, bool) {
	if bits, ok := octal(text); ok {
		return Change{{op: '=', who: All, bits: bits, exact: len(text) > 4}}, true
	}
	var change Change
	for clause := range strings.SplitSeq(text, ",") {
		var who uint32
		for ; clause != "" && strings.IndexByte("ugoa", clause[0]) >= 0; clause = clause[1:] {
			who |= class(clause[0])
		}
		for first := true; first || clause != ""; first = false {
			if clause == "" || strings.IndexByte("+-=", clause[0]) < 0 {
				return nil, false
			}
			end := 1 + strings.IndexAny(clause[1:]+"+", "+-=")
			a, ok := parseAction(clause[0], who, clause[1:end])
			if !ok || a.exact && end < len(clause) {
				return nil, false
			}
			change, clause = append(change, a), clause[end:]
		}
	}
	return change, true
}

func octal(text string) (uint32, bool) {
	n, err := strconv.ParseUint(text, 8, 12)
	return uint32(n), err == nil
}

func class(letter byte) uint32 {
	return [...]uint32{Setuid | 0o700, Setgid | 0o070, Sticky | 0o007, All}[strings.IndexByte("ugoa", letter)]
}

func parseAction(op byte, who uint32, perms string) (action, bool) {
	if bits, ok := octal(perms); ok {
		return action{op: op, who: All, bits: bits, exact: true}, who == 0
	}
	a := action{op: op, who: who}
	if perms == "u" || perms == "g" || perms == "o" {
		a.copyFrom = class(perms[0]) & 0o777
		return a, true
	}
	for i := range len(perms) {
		k := strings.IndexByte("rwxstX", perms[i])
		if k < 0 {
			return a, false
		}
		a.bits |= [...]uint32{0o444, 0o222, 0o111, Setuid | Setgid, Sticky, 0}[k]
		a.searchable = a.searchable || perms[i] == 'X'
	}
	return a, true
}

// Apply returns the permissions that the change gives to a file of the given mode.
func (c Change) Apply(mode, umask fs.FileMode) fs.FileMode {
	now := Bits(mode)
	for _, a := range c {
		bits := a.bits
		for _, column := range [...]uint32{0o444, 0o222, 0o111} {
			if now&a.copyFrom&column != 0 {
				bits |= column
			}
		}
		if a.searchable && (mode.IsDir() || now&0o111 != 0) {
			bits |= 0o111
		}
		cleared := a.who
		if a.who == 0 {
			bits, cleared = bits&^uint32(umask.Perm()), All
		}
		bits &= cleared
		if mode.IsDir() && !a.exact {
			cleared &^= Setuid | Setgid
		}
		switch a.op {
		case '+':
			now |= bits
		case '-':
			now &^= bits
		default:
			now = now&^cleared | bits
		}
	}
	return FromBits(now)
}
