package encode

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/blake2b"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// algorithm is a digest of a given size.
type algorithm struct {
	name string // as cksum -a has it
	size int    // in bytes
}

var algorithms = []algorithm{
	{"md5", 16}, {"sha1", 20}, {"sha224", 28}, {"sha256", 32}, {"sha384", 48}, {"sha512", 64},
	{"sha512/224", 28}, {"sha512/256", 32}, {"blake2b", 64},
}

// algorithmNamed returns the zero algorithm for a name that it does not know.
func algorithmNamed(name string) algorithm {
	if i := slices.IndexFunc(algorithms, func(a algorithm) bool { return a.name == name }); i >= 0 {
		return algorithms[i]
	}
	return algorithm{}
}

func (a algorithm) new() hash.Hash {
	switch a.name {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	case "sha512/224":
		return sha512.New512_224()
	case "sha512/256":
		return sha512.New512_256()
	}
	h, _ := blake2b.New(a.size, nil) // the size has been checked
	return h
}

// tag is the algorithm's name in a BSD-style line.
func (a algorithm) tag() string {
	switch {
	case a.name != "blake2b":
		return strings.ToUpper(a.name)
	case a.size == blake2b.Size:
		return "BLAKE2b"
	}
	return "BLAKE2b-" + strconv.Itoa(a.size*8)
}

func (a algorithm) sum(c *tool.Call, name string) ([]byte, error) {
	h := a.new()
	err := readChunks(c, name, func(chunk []byte) { h.Write(chunk) })
	return h.Sum(nil), err
}

func readChunks(c *tool.Call, name string, f func([]byte)) error {
	r, err := c.Open(name)
	if err != nil {
		return err
	}
	defer r.Close()
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		f(chunk)
	}
	return r.Err()
}

var (
	lengthOption = tool.Option{Spec: "-l, --length=BITS", Help: "BLAKE2b's size: a multiple of 8, up to 512"}
	zeroOption   = tool.Option{Spec: "-z, --zero", Help: "end lines with NUL, and do not escape names"}
	binaryOption = tool.Option{Spec: "-b, --binary", Help: "mark each name with *"}
	textOption   = tool.Option{Spec: "-t, --text", Help: "do not mark the names; the default"}
)

func digestOptions(options ...tool.Option) []tool.Option {
	return append(options, []tool.Option{
		{Spec: "-c, --check", Help: "verify the files that each FILE lists"},
		{Spec: "--tag", Help: "print lines in the BSD style"},
		{Spec: "--ignore-missing", Help: "with -c, pass over files that do not exist"},
		{Spec: "--strict", Help: "with -c, fail on a malformed line"},
		{Spec: "-w, --warn", Help: "with -c, report each malformed line"},
	}...)
}

func coreutilsOptions(options ...tool.Option) []tool.Option {
	return append(digestOptions(options...), zeroOption,
		tool.Option{Spec: "--quiet", Help: "with -c, print only the failures"},
		tool.Option{Spec: "--status", Help: "with -c, print nothing"})
}

func digestSpec(name string) *tool.Spec {
	return &tool.Spec{
		Name: name + "sum", Summary: "Print or verify " + strings.ToUpper(name) + " digests.", Usage: filesUsage,
		Options: coreutilsOptions(binaryOption, textOption),
		Run:     func(c *tool.Call) int { return runDigest(c, algorithmNamed(name), c.Has("tag")) },
	}
}

var b2sumSpec = &tool.Spec{
	Name: "b2sum", Summary: "Print or verify BLAKE2b digests.", Usage: filesUsage,
	Options: coreutilsOptions(binaryOption, textOption, lengthOption),
	Run:     func(c *tool.Call) int { return runDigest(c, blake2bOfLength(c), c.Has("tag")) },
}

func blake2bOfLength(c *tool.Call) algorithm {
	text := c.Value("l", "0")
	switch bits := c.Count(text, "", 0, "invalid length"); {
	case bits == 0:
	case bits%8 != 0:
		c.Fatalf(1, "invalid length: %s\n%s: length is not a multiple of 8", tool.QuoteText(text), c.Name)
	case bits > 512:
		c.Fatalf(1, "invalid length: %s\n%s: maximum digest length for ‘BLAKE2b’ is 512 bits", tool.QuoteText(text), c.Name)
	default:
		return algorithm{"blake2b", int(bits / 8)}
	}
	return algorithmNamed("blake2b")
}

var shasumSpec = &tool.Spec{
	Name: "shasum", Summary: "Print or verify SHA digests.", Usage: filesUsage,
	Options: digestOptions([]tool.Option{
		{Spec: "-a, --algorithm=BITS", Help: "1 (the default), 224, 256, 384, 512, 512224 or 512256"},
		binaryOption, textOption,
		{Spec: "-q, --quiet", Help: "with -c, print only the failures"},
		{Spec: "-s, --status", Help: "with -c, print nothing"},
		{Spec: "-U, --UNIVERSAL", Help: tool.Unsupported},
		{Spec: "-0, --01", Help: tool.Unsupported},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-v, --version", Help: "show the version and exit"},
	}...),
	Version: "6.02",
	Run:     runShasum,
}

func runShasum(c *tool.Call) int {
	bits := c.Value("a", "1")
	if len(bits) == 6 {
		bits = bits[:3] + "/" + bits[3:]
	}
	a := algorithmNamed("sha" + bits)
	if a.size == 0 {
		return c.Errorf("Unrecognized algorithm\nType shasum -h for help")
	}
	return runDigest(c, a, c.Has("tag"))
}

func runDigest(c *tool.Call, a algorithm, tagged bool) int {
	zero := c.Name != "shasum" && c.Has("z")
	if problem := digestMisuse(c, zero); problem != "" {
		return c.UsageError("%s", problem)
	}
	if c.Has("c") {
		return verifyLists(c, a)
	}
	status, gap := 0, "  "
	if c.Last("b", "t") == "b" {
		gap = " *"
	}
	for _, name := range c.Inputs() {
		sum, err := a.sum(c, name)
		if err != nil {
			status = c.FileError(name, err)
			continue
		}
		end := byte(0)
		if !zero {
			end = '\n'
			if strings.ContainsAny(name, "\\\n\r") {
				c.Out.Byte('\\')
				name = escapeName(name)
			}
		}
		if tagged {
			c.Out.Printf("%s (%s) = %x", a.tag(), name, sum)
		} else {
			c.Out.Advance(hex.Encode(c.Out.Space(), sum))
			c.Out.String(gap)
			c.Out.String(name)
		}
		c.Out.Byte(end)
	}
	return status
}

func escapeName(name string) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
}

func digestMisuse(c *tool.Call, zero bool) string {
	if c.Has("tag") && c.Last("tag", "b", "t") == "t" {
		return "--tag does not support --text mode"
	}
	if !c.Has("c") {
		for _, option := range []string{"ignore-missing", "status", "warn", "quiet", "strict"} {
			if c.Has(option) {
				return fmt.Sprintf("the --%s option is meaningful only when verifying checksums", option)
			}
		}
		return ""
	}
	switch {
	case zero:
		return "the --zero option is not supported when verifying checksums"
	case c.Has("tag") && c.Name != "cksum":
		return "the --tag option is meaningless when verifying checksums"
	case c.Last("b", "t") != "":
		return "the --binary and --text options are meaningless when verifying checksums"
	}
	return ""
}
