package encode

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"encoding/hex"
	"hash"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// sslCiphers lists the ciphers of openssl enc, as option names.
const sslCiphers = "aes-128-cbc aes-192-cbc aes-256-cbc aes-128-ctr aes-192-ctr aes-256-ctr aes128 aes192 aes256"

// saltMark starts a file that holds its salt.
const (
	saltMark = "Salted__"
	saltSize = 8
)

// cipherName returns the cipher that was asked for, or "".
func (s *sslCall) cipherName() string {
	for name := range strings.FieldsSeq(sslCiphers) {
		if s.has(name) {
			return name
		}
	}
	return ""
}

// crypt encrypts data, or with -d decrypts it.
func (s *sslCall) crypt(data []byte) []byte {
	s.Meter.Alloc(2 * len(data))
	name := s.cipherName()
	bits, _ := strconv.Atoi(strings.Trim(name, "aescbtr-"))
	var header, secret []byte
	if s.has("K") {
		secret = slices.Concat(s.hexOption("K", bits/8), s.hexOption("iv", aes.BlockSize))
	} else {
		var salt []byte
		salt, header, data = s.salt(data)
		secret = s.derive(salt, bits/8+aes.BlockSize)
	}
	block, _ := aes.NewCipher(secret[:bits/8]) // The key has a valid size.
	iv := secret[bits/8:]
	if s.has("iv") {
		iv = s.hexOption("iv", aes.BlockSize)
	}
	switch {
	case strings.HasSuffix(name, "ctr"):
		data = slices.Clone(data)
		cipher.NewCTR(block, iv).XORKeyStream(data, data)
	case s.has("d"):
		data = s.decryptBlocks(cipher.NewCBCDecrypter(block, iv), data)
	default:
		padding := aes.BlockSize - len(data)%aes.BlockSize
		data = slices.Concat(data, bytes.Repeat([]byte{byte(padding)}, padding))
		cipher.NewCBCEncrypter(block, iv).CryptBlocks(data, data)
	}
	return append(header, data...)
}

func (s *sslCall) decryptBlocks(mode cipher.BlockMode, data []byte) []byte {
	if len(data) == 0 || len(data)%aes.BlockSize != 0 {
		s.Fatalf(1, "bad decrypt: wrong final block length")
	}
	plain := make([]byte, len(data))
	mode.CryptBlocks(plain, data)
	padding := plain[len(plain)-1]
	plain, padded := bytes.CutSuffix(plain, bytes.Repeat([]byte{padding}, int(padding)))
	if !padded || padding == 0 || padding > aes.BlockSize {
		s.Fatalf(1, "bad decrypt")
	}
	return plain
}

func (s *sslCall) hexOption(name string, size int) []byte {
	value, err := hex.DecodeString(s.options[name])
	if err != nil || len(value) != size {
		s.Fatalf(1, "-%s needs %d hexadecimal digits", name, 2*size)
	}
	return value
}

// salt returns the salt, what must come before the output, and the rest of the input.
func (s *sslCall) salt(data []byte) (salt, header, rest []byte) {
	switch {
	case s.has("nosalt"):
		return nil, nil, data
	case s.has("S"):
		return s.hexOption("S", saltSize), nil, data
	case !s.has("d"):
		salt = make([]byte, saltSize)
		s.System.Random(salt)
		return salt, append([]byte(saltMark), salt...), data
	}
	rest, marked := bytes.CutPrefix(data, []byte(saltMark))
	if !marked || len(rest) < saltSize {
		s.Fatalf(1, "bad magic number")
	}
	return rest[:saltSize], nil, rest[saltSize:]
}

func (s *sslCall) password() string {
	source := s.options["pass"]
	if s.has("k") {
		source = "pass:" + s.options["k"]
	} else if s.has("kfile") {
		source = "file:" + s.options["kfile"]
	}
	kind, value, _ := strings.Cut(source, ":")
	variable, isSet := s.LookupEnv(value)
	switch {
	case kind == "pass":
		return value
	case kind == "env" && isSet:
		return variable
	case kind != "file":
		s.Fatalf(1, "a password is needed, from -k, or from -pass with pass:TEXT, env:NAME or file:FILE")
	}
	data, err := s.ReadFile(value)
	if err != nil {
		s.Exit(s.FileError(value, err))
	}
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

// derive turns the password into size bytes, for the key and then the first vector.
func (s *sslCall) derive(salt []byte, size int) (secret []byte) {
	label, create := sslDigest(strings.ToLower(cmp.Or(s.options["md"], "sha256")))
	rounds, err := strconv.Atoi(cmp.Or(s.options["iter"], "10000"))
	if label == "" || err != nil || rounds < 1 {
		s.Fatalf(1, "-md needs a digest's name, and -iter a positive number")
	}
	password := s.password()
	if s.has("pbkdf2") || s.has("iter") {
		secret, _ = pbkdf2.Key(func() hash.Hash { return tool.StoppableHash{Hash: create(), Meter: s.Meter} }, password, salt, rounds, size) // The size is small.
		return secret
	}
	s.Eprintf("*** WARNING : deprecated key derivation used.\nUsing -iter or -pbkdf2 would be better.\n")
	var last []byte
	for len(secret) < size {
		h := create()
		h.Write(slices.Concat(last, []byte(password), salt))
		last = h.Sum(nil)
		secret = append(secret, last...)
	}
	return secret[:size]
}
