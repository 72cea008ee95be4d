package encode

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// verifier checks the files that a list of digests names.
type verifier struct {
	c         *tool.Call
	algorithm algorithm
	guesses   bool   // the lines say which algorithm they use
	verbosity string // the last of status, quiet and warn

	sound, malformed, unread, wrong, right int
}

func verifyLists(c *tool.Call, a algorithm) int {
	status := 0
	for _, list := range c.Inputs() {
		v := verifier{
			c: c, algorithm: a, verbosity: c.Last("status", "quiet", "warn"),
			guesses: (c.Name == "shasum" || c.Name == "cksum") && !c.Has("a"),
		}
		if !v.verifyList(list) {
			status = 1
		}
	}
	return status
}

func (v *verifier) verifyList(list string) bool {
	c := v.c
	r, err := c.Open(list)
	if err != nil {
		c.FileError(list, err)
		return false
	}
	defer r.Close()
	if list == "-" {
		list = "standard input"
	}
	kind := v.algorithm.tag() + " "
	if c.Name == "shasum" {
		kind = "SHA "
	} else {
		list = tool.QuoteIfNeeded(list)
	}
	for number, raw := 1, r.Line('\n'); raw != nil; number, raw = number+1, r.Line('\n') {
		line := string(tool.Chomp(tool.Chomp(raw, '\n'), '\r'))
		if line == "" || line[0] == '#' {
			continue
		}
		if a, name, want := v.parse(line); want != nil {
			v.verify(a, name, want)
		} else if v.malformed++; v.verbosity == "warn" {
			c.Errorf("%s: %d: improperly formatted %schecksum line", list, number, kind)
		}
	}
	if c.Name != "shasum" {
		kind = ""
	}
	switch {
	case r.Err() != nil:
		c.Errorf("%s: read error", list)
		return false
	case v.sound == 0:
		c.Errorf("%s: no properly formatted %schecksum lines found", list, kind)
	case v.verbosity != "status":
		v.summarise(list)
	}
	return v.right > 0 && v.unread+v.wrong == 0 && (v.malformed == 0 || !c.Has("strict"))
}

func (v *verifier) summarise(list string) {
	warn := func(n int, one, many, problem string) {
		if n == 1 {
			many = one
		}
		if n > 0 {
			v.c.Errorf("WARNING: %d %s %s", n, many, problem)
		}
	}
	warn(v.malformed, "line is", "lines are", "improperly formatted")
	warn(v.unread, "listed file", "listed files", "could not be read")
	warn(v.wrong, "computed checksum", "computed checksums", "did NOT match")
	if v.right == 0 && v.c.Has("ignore-missing") {
		v.c.Errorf("%s: no file was verified", list)
	}
}

// parse reads "DIGEST  NAME" or "TAG (NAME) = DIGEST". The digest is nil if the line is neither.
func (v *verifier) parse(line string) (a algorithm, name string, digest []byte) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	end := strings.IndexAny(line, " \t(")
	if end < 0 {
		return a, "", nil
	}
	digest, err := hex.DecodeString(line[:end])
	if err == nil && line[end] != '(' {
		a, name = v.ofSize(len(digest)), line[end+1:]
		if len(name) > 1 && (name[0] == ' ' || name[0] == '*') {
			name = name[1:]
		}
	} else if rest, opened := strings.CutPrefix(strings.TrimPrefix(line[end:], " "), "("); opened && strings.Contains(rest, ")") {
		closer := strings.LastIndexByte(rest, ')')
		text, _ := strings.CutPrefix(strings.TrimLeft(rest[closer+1:], " \t"), "=")
		a, name = v.ofTag(line[:end]), rest[:closer]
		digest, err = hex.DecodeString(strings.TrimLeft(text, " \t"))
	}
	if err != nil || name == "" || a.size == 0 || a.size != len(digest) {
		return a, "", nil
	}
	if escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
	}
	return a, name, digest
}

func (v *verifier) ofSize(size int) algorithm {
	switch {
	case v.algorithm.name == "blake2b" && size <= 64:
		return algorithm{"blake2b", size}
	case v.guesses && v.c.Name == "shasum" && size != 20:
		return algorithmNamed("sha" + strconv.Itoa(size*8))
	}
	return v.algorithm
}

func (v *verifier) ofTag(tag string) algorithm {
	name, length, sized := strings.Cut(tag, "-")
	a := algorithmNamed(strings.ToLower(name))
	if bits, err := strconv.Atoi(length); sized && err == nil && a.name == "blake2b" && bits > 0 && bits < 512 {
		a.size = bits / 8
	}
	if a.tag() != tag || a.name != v.algorithm.name && !v.guesses {
		return algorithm{}
	}
	return a
}

func (v *verifier) verify(a algorithm, name string, want []byte) {
	v.sound++
	result := "OK"
	switch sum, err := a.sum(v.c, name); {
	case errors.Is(err, fs.ErrNotExist) && v.c.Has("ignore-missing"):
		return
	case err != nil:
		v.c.FileError(name, err)
		v.unread, result = v.unread+1, "FAILED open or read"
	case !bytes.Equal(sum, want):
		v.wrong, result = v.wrong+1, "FAILED"
	default:
		v.right++
		if v.verbosity == "quiet" {
			return
		}
	}
	if strings.Contains(name, "\n") {
		name = `\` + escapeName(name)
	}
	if v.verbosity != "status" {
		v.c.Out.Line(name + ": " + result)
	}
}
