package fileutil

import (
	"github.com/vbash-dev/vbash/internal/text/chars"
)

type byteString interface{ string | []byte }

// CompareVersions follows "Version sort ordering" in the coreutils manual. Names that
// differ, such as a1 and a01, may compare as equal.
func CompareVersions[T byteString](a, b T) int {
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
func versionRank[T byteString](name T) int {
	switch {
	case len(name) == 0 || string(name) == "." || string(name) == "..":
		return len(name)
	case name[0] == '.':
		return 3
	}
	return 4
}

// withoutExtensions strips endings such as ".tar.gz".
func withoutExtensions[T byteString](name T) T {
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
func compareParts[T byteString](a, b T) int {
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
		var x, y T
		x, a = cutNumber(a)
		y, b = cutNumber(b)
		if len(x) != len(y) {
			return len(x) - len(y)
		}
		for i := range len(x) {
			if x[i] != y[i] {
				return int(x[i]) - int(y[i])
			}
		}
	}
	return 0
}

// weight ranks the next byte of a run of non-digits: tilde, the run's end, letters, the rest.
func weight[T byteString](text T) int {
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

func cutNumber[T byteString](text T) (digits, rest T) {
	for len(text) > 0 && text[0] == '0' {
		text = text[1:]
	}
	end := 0
	for end < len(text) && chars.IsDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}
