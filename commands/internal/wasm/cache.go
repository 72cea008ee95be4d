package wasm

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
)

// Cache is a folder of the host that keeps what is slow to make, such as machine code.
// Only the host writes there, never a guest. It is an optimisation: where the folder
// cannot be used, and for the empty Cache, everything is made again.
type Cache string

// UserCache returns the folder that VBASH_CACHE names, or else vbash in the user's cache.
func UserCache() Cache {
	if dir, ok := os.LookupEnv("VBASH_CACHE"); ok {
		return Cache(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return Cache(filepath.Join(dir, "vbash"))
}

// Key names an entry by everything that it is made from.
func Key(parts ...[]byte) string {
	all := sha256.New()
	for _, part := range parts {
		sum := sha256.Sum256(part)
		all.Write(sum[:])
	}
	return hex.EncodeToString(all.Sum(nil))
}

func (c Cache) entries() string { return filepath.Join(string(c), "compiled") }

// Get returns an entry, or nil.
func (c Cache) Get(key string) []byte {
	if c == "" {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(c.entries(), key))
	if err != nil {
		return nil
	}
	return data
}

// Put stores an entry. Other processes see all of it or none.
func (c Cache) Put(key string, data []byte) {
	f, err := c.newFile()
	if err != nil {
		return
	}
	_, err = f.Write(data)
	if errors.Join(err, f.Sync(), f.Close()) != nil || os.Rename(f.Name(), filepath.Join(c.entries(), key)) != nil {
		_ = os.Remove(f.Name()) // at worst it stays
	}
}

func (c Cache) newFile() (*os.File, error) {
	if c == "" {
		return nil, os.ErrNotExist
	}
	if err := os.MkdirAll(c.entries(), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(c.entries(), "*.tmp")
}

// compilations returns the cache for wazero, which fails outright if it cannot write.
func (c Cache) compilations() wazero.CompilationCache {
	probe, err := c.newFile()
	if err != nil || errors.Join(probe.Close(), os.Remove(probe.Name())) != nil {
		return wazero.NewCompilationCache()
	}
	cache, err := wazero.NewCompilationCacheWithDir(c.entries())
	if err != nil {
		return wazero.NewCompilationCache()
	}
	return cache
}
