package encode

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha3"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

const opensslVersion = "OpenSSL 3.0 (dgst, enc, base64 and rand only)"

var opensslSpec = &tool.Spec{
	Name: "openssl", Summary: "Compute digests and HMACs, encrypt with AES, convert base64, and make random bytes.", Usage: "COMMAND [OPTION]... [ARG]...",
	Version: opensslVersion, Raw: true, Run: openssl,
	Notes: `  dgst [-DIGEST] [-hmac KEY | -mac HMAC -macopt key:KEY|hexkey:HEX] [-binary | -hex | -r | -c] [-out FILE] [FILE]...
  DIGEST ...   the same; md5, sha1, sha224, sha256, sha384, sha512, sha512-224, sha512-256, sha3-256, sha3-384, sha3-512 or blake2b512
  base64 [-d] [-A] [-in FILE] [-out FILE]   also as enc -base64 and enc -a
  enc -aes-{128,192,256}-{cbc,ctr} [-d] [-a] [-A] [-in FILE] [-out FILE]   with -K HEX -iv HEX, or else
      -k TEXT | -kfile FILE | -pass pass:TEXT|env:NAME|file:FILE [-pbkdf2] [-iter N] [-md DIGEST] [-S HEX | -nosalt]
  rand [-hex | -base64] [-out FILE] COUNT   from the sandbox's source of randomness
Not supported: other ciphers, keys, certificates, connections and every other command`,
}

// sslCall is an openssl command with its options, which have one dash and long names.
type sslCall struct {
	*tool.Call
	options  map[string]string
	operands []string
	digest   string
}

func openssl(c *tool.Call) int {
	c.WantOperands(1, len(c.Operands)+1)
	s := &sslCall{Call: c, options: map[string]string{}}
	command := c.Operands[0]
	if label, _ := sslDigest(command); label != "" {
		s.digest, command = command, "dgst"
	} else if slices.Contains(strings.Fields(sslCiphers), command) {
		s.options[command], command = "", "enc"
	}
	switch command {
	case "version":
		c.Out.Line(opensslVersion)
		return 0
	case "dgst":
		s.parse("binary hex r c", "hmac mac macopt out")
		return s.withOutput(s.digests)
	case "base64", "enc":
		s.parse("d e A a base64 pbkdf2 salt nosalt "+sslCiphers, "in out k kfile pass K iv S iter md")
		return s.encode(command == "base64" || s.has("a") || s.has("base64"))
	case "rand":
		s.parse("hex base64", "out")
		return s.withOutput(s.random)
	}
	return c.Errorf("the command %s is not supported; see openssl --help", tool.Quote(command))
}

// sslDigest returns a digest's name in the output and its constructor. The name of an unknown one is empty.
func sslDigest(name string) (label string, create func() hash.Hash) {
	a := algorithmNamed(strings.Replace(name, "512-", "512/", 1))
	switch {
	case name == "sha3-256":
		return "SHA3-256", func() hash.Hash { return sha3.New256() }
	case name == "sha3-384":
		return "SHA3-384", func() hash.Hash { return sha3.New384() }
	case name == "sha3-512":
		return "SHA3-512", func() hash.Hash { return sha3.New512() }
	case name == "blake2b512":
		return "BLAKE2B-512", algorithmNamed("blake2b").new
	case a.size > 20:
		return strings.Replace(a.tag(), "SHA", "SHA2-", 1), a.new
	}
	return strings.ToUpper(a.name), a.new
}

// parse reads the options, given the names of those without a value and with one.
func (s *sslCall) parse(plain, valued string) {
	args := s.Operands[1:]
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		name := strings.TrimLeft(args[0], "-")
		label, _ := sslDigest(strings.ToLower(name))
		args = args[1:]
		switch {
		case label != "":
			s.digest = strings.ToLower(name)
		case slices.Contains(strings.Fields(plain), name):
			s.options[name] = ""
		case !slices.Contains(strings.Fields(valued), name):
			s.Fatalf(1, "%s: the option -%s is not supported", s.Operands[0], name)
		case len(args) == 0:
			s.Fatalf(1, "%s: Option -%s needs a value", s.Operands[0], name)
		default:
			s.options[name], args = args[0], args[1:]
		}
	}
	s.operands = args
}

func (s *sslCall) has(name string) bool {
	_, ok := s.options[name]
	return ok
}

func (s *sslCall) withOutput(run func(out *tool.Writer) int) int {
	if !s.has("out") {
		return run(s.Out)
	}
	out, err := s.Create(s.options["out"], false)
	if err != nil {
		return s.FileError(s.options["out"], err)
	}
	status := run(out)
	out.Close()
	return status
}

// key returns the key of an HMAC, and whether one is wanted.
func (s *sslCall) key() ([]byte, bool) {
	if !s.has("mac") {
		return []byte(s.options["hmac"]), s.has("hmac")
	}
	form, text, _ := strings.Cut(s.options["macopt"], ":")
	key, err := hex.DecodeString(text)
	if form == "key" {
		key, err = []byte(text), nil
	}
	if !strings.EqualFold(s.options["mac"], "HMAC") || form != "key" && form != "hexkey" || err != nil {
		s.Fatalf(1, "-mac is supported only as -mac HMAC -macopt key:KEY or hexkey:HEX")
	}
	return key, true
}

func (s *sslCall) digests(out *tool.Writer) (status int) {
	label, create := sslDigest(cmp.Or(s.digest, "sha256"))
	key, keyed := s.key()
	names := s.operands
	if len(names) == 0 {
		names = []string{"-"}
	} else if keyed && s.digest == "" {
		label = "HMAC-SHA256"
	} else if keyed {
		label = "HMAC-" + label
	}
	for _, name := range names {
		h := create()
		if keyed {
			h = hmac.New(create, key)
		}
		r, err := s.Open(name)
		if err == nil {
			_, err = io.Copy(h, r)
			r.Close()
		}
		if name == "-" {
			name = "stdin"
		}
		switch sum := h.Sum(nil); {
		case err != nil:
			s.Eprintf("%s: %s\n", name, vfs.Reason(err))
			status = 1
		case s.has("binary"):
			out.Bytes(sum)
		case s.has("r"):
			out.Printf("%x *%s\n", sum, name)
		case s.has("c"):
			out.Printf("%s(%s)= %s\n", label, name, strings.ReplaceAll(fmt.Sprintf("% x", sum), " ", ":"))
		default:
			out.Printf("%s(%s)= %x\n", label, name, sum)
		}
	}
	return status
}

// sslLine is how many bytes make one line of base64.
const sslLine = 48

// encode is the command enc. The output is opened only once the input has been read and found good.
func (s *sslCall) encode(inBase64 bool) int {
	if len(s.operands) > 0 {
		return s.Errorf("the input must come from -in or standard input")
	}
	data, err := s.ReadFile(cmp.Or(s.options["in"], "-"))
	if err != nil {
		return s.FileError(s.options["in"], err)
	}
	if inBase64 && s.has("d") {
		s.Meter.Alloc(len(data))
		data, err = base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(data))
		if err != nil {
			return s.Errorf("the input is not base64")
		}
	}
	if s.cipherName() != "" {
		data = s.crypt(data)
	}
	return s.withOutput(func(out *tool.Writer) int {
		if inBase64 && !s.has("d") {
			s.writeBase64(out, data)
		} else {
			out.Bytes(data)
		}
		return 0
	})
}

func (s *sslCall) writeBase64(out *tool.Writer, data []byte) {
	for line := range slices.Chunk(data, sslLine) {
		s.Meter.Check()
		out.String(base64.StdEncoding.EncodeToString(line))
		if !s.has("A") {
			out.Byte('\n')
		}
	}
}

func (s *sslCall) random(out *tool.Writer) int {
	count, err := strconv.Atoi(strings.Join(s.operands, " "))
	if err != nil || count <= 0 {
		return s.Errorf("rand needs a count of bytes")
	}
	var block [sslLine]byte
	for ; count > 0; count -= sslLine {
		s.Meter.Check()
		data := block[:min(count, sslLine)]
		s.System.Random(data)
		switch {
		case s.has("hex"):
			out.String(hex.EncodeToString(data))
		case s.has("base64"):
			out.Line(base64.StdEncoding.EncodeToString(data))
		default:
			out.Bytes(data)
		}
	}
	if s.has("hex") {
		out.Byte('\n')
	}
	return 0
}
