package js

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"errors"
	"hash"

	"golang.org/x/crypto/scrypt"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/internal/budget"
)

func hashNamed(name string) (func() hash.Hash, error) {
	algorithm := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
		"sha3256": func() hash.Hash { return sha3.New256() }, "sha3512": func() hash.Hash { return sha3.New512() },
	}[name]
	if algorithm == nil {
		return nil, errors.New("Digest method not supported: " + cmp.Or(name, "none"))
	}
	return algorithm, nil
}

// digest takes an algorithm, the data, and for an HMAC the key.
func digest(a engine.Args) (any, error) {
	algorithm, err := hashNamed(a.String(0))
	if err != nil {
		return nil, err
	}
	sum := algorithm()
	if a[2] != nil {
		sum = hmac.New(algorithm, a.Bytes(2))
	}
	sum.Write(a.Bytes(1))
	return sum.Sum(nil), nil
}

// pbkdf2 takes an algorithm, a password, a salt, the iterations and the length of the key.
func (h *host) pbkdf2(a engine.Args) (any, error) {
	algorithm, err := hashNamed(a.String(0))
	if err != nil {
		return nil, err
	}
	h.Meter.Room(a.Int(4))
	stoppable := func() hash.Hash { return tool.StoppableHash{Hash: algorithm(), Meter: h.Meter} }
	return pbkdf2.Key(stoppable, string(a.Bytes(1)), a.Bytes(2), a.Int(3), a.Int(4))
}

// scrypt takes a password, a salt, N, r, p and the length of the key. A stop cannot reach
// into it, so it is refused more than about half a second's work.
func (h *host) scrypt(a engine.Args) (any, error) {
	const mostWork, longestKey = 1 << 20, 1 << 20
	n, r, p, length := a.Int(2), a.Int(3), a.Int(4), a.Int(5)
	if work := budget.Mul(budget.Mul(n, r), p); work == 0 || work > mostWork || length < 0 || length > longestKey {
		return nil, errors.New("Invalid scrypt params: N * r * p may be at most 2^20 in this sandbox")
	}
	h.Meter.Room(128 * r * (n + p))
	return scrypt.Key(a.Bytes(0), a.Bytes(1), n, r, p, length)
}

// cipher is AES. It takes a mode, whether to encrypt, the key, the initial vector, the
// data, and for GCM the additional data. GCM's tag follows the encrypted data.
func (h *host) cipher(a engine.Args) (any, error) {
	mode, encrypt, iv, data := a.String(0), a.Bool(1), a.Bytes(3), a.Bytes(4)
	block, err := aes.NewCipher(a.Bytes(2))
	switch {
	case err != nil:
		return nil, err
	case mode == "gcm":
		h.Meter.Room(len(data))
		return seal(block, encrypt, iv, data, a.Bytes(5))
	case len(iv) != aes.BlockSize:
		return nil, errors.New("Invalid initialization vector")
	case mode == "ctr":
		cipher.NewCTR(block, iv).XORKeyStream(data, data)
	case len(data)%aes.BlockSize != 0:
		return nil, errors.New("wrong final block length")
	case encrypt:
		cipher.NewCBCEncrypter(block, iv).CryptBlocks(data, data)
	default:
		cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	}
	return data, nil
}

func seal(block cipher.Block, encrypt bool, nonce, data, additional []byte) ([]byte, error) {
	gcm, err := cipher.NewGCMWithNonceSize(block, len(nonce))
	if err != nil {
		return nil, err
	}
	if encrypt {
		return gcm.Seal(nil, nonce, data, additional), nil
	}
	plain, err := gcm.Open(nil, nonce, data, additional)
	if err != nil {
		return nil, errors.New("Unsupported state or unable to authenticate data")
	}
	return plain, nil
}
