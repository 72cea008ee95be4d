package sort

import (
	"bytes"
	"cmp"

	"github.com/vbash-dev/vbash/internal/chars"
)

// compareVersions follows "Version sort ordering" in the coreutils manual.
func compareVersions(a, b []byte) int {
	if d := versionRank(a) - versionRank(b); d != 0 {
		return d
	}
	x, y := withoutExtensions(a), withoutExtensions(b)
	if d := compareParts(x, y); d != 0 || len(x) == len(a) && len(y) == len(b) {
		return d
	}
	return compareParts(a, b)
}

// versionRank puts the empty string, ".", ".." and hidden names before the rest.
func versionRank(name []byte) int {
	switch {
	case len(name) == 0 || string(name) == "." || string(name) == "..":
		return len(name)
	case name[0] == '.':
		return 3
	}
	return 4
}

// withoutExtensions strips endings such as ".tar.gz".
func withoutExtensions(name []byte) []byte {
	for {
		i := len(name)
		for i > 0 && (chars.IsLetter(name[i-1]) || chars.IsDigit(name[i-1]) || name[i-1] == '~') {
			i--
		}
		if i < 1 || i == len(name) || name[i-1] != '.' || chars.IsDigit(name[i]) {
			return name
		}
		name = name[:i-1]
	}
}

// compareParts compares runs of non-digits and runs of digits in turn.
func compareParts(a, b []byte) int {
	same := 0 // bytes that both start with, short of a number that may go on
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if !chars.IsDigit(a[i]) {
			same = i + 1
		}
	}
	a, b = a[same:], b[same:]
	for len(a) > 0 || len(b) > 0 {
		for {
			x, y := weight(a), weight(b)
			if x != y {
				return x - y
			}
			if x == 0 {
				break
			}
			a, b = a[1:], b[1:]
		}
		var x, y []byte
		x, a = cutNumber(a)
		y, b = cutNumber(b)
		if d := cmp.Or(len(x)-len(y), bytes.Compare(x, y)); d != 0 {
			return d
		}
	}
	return 0
}

// weight ranks the next byte of a run of non-digits: tilde, the run's end, letters, the rest.
func weight(text []byte) int {
	switch {
	case len(text) == 0 || chars.IsDigit(text[0]):
		return 0
	case text[0] == '~':
		return -1
	case chars.IsLetter(text[0]):
		return int(text[0])
	}
	return int(text[0]) + 256
}

func cutNumber(text []byte) (digits, rest []byte) {
	for len(text) > 0 && text[0] == '0' {
		text = text[1:]
	}
	end := digitsEnd(text, 0)
	return text[:end], text[end:]
}
