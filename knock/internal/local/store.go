package local

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const (
	formatName    = "vbash-knock-account"
	formatVersion = 1
	// maxStored bounds what scripts can make the host keep.
	maxStored = 32 << 20
	// headerSize covers the format, the version and the revision, which come first.
	headerSize = 128
)

// store keeps the state in one file that is replaced whole, so a reader needs no
// lock. Writers, in this process or another, take turns by a lock file.
type store struct {
	path string // empty keeps the state in memory only

	mu      sync.Mutex
	encoded []byte
	current *state
}

func openStore(dir, sample string, now time.Time) (*store, error) {
	s := &store{}
	if dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		s.path = filepath.Join(dir, "account.json")
		if _, err := s.read(); !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	return s, s.locked(func() error {
		if err := s.refresh(); s.path != "" && !errors.Is(err, fs.ErrNotExist) {
			return err // another process came first
		}
		first, err := newSample(sample, now)
		if err != nil {
			return err
		}
		return s.publish(first)
	})
}

func (s *store) read() (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.refresh()
	return s.current, err
}

// update applies change to a copy of the latest state, and stores it unless change fails.
func (s *store) update(change func(*state) error) error {
	return s.locked(func() error {
		if err := s.refresh(); err != nil {
			return err
		}
		next, err := decode(s.encoded)
		if err != nil {
			return err
		}
		if err := change(next); err != nil {
			return err
		}
		return s.publish(next)
	})
}

func (s *store) locked(f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.path != "" {
		unlock, err := lockedfile.MutexAt(s.path + ".lock").Lock()
		if err != nil {
			return err
		}
		defer unlock()
	}
	return f()
}

// refresh reads the file again if another process has replaced it.
func (s *store) refresh() error {
	if s.path == "" {
		return nil
	}
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(f, headerSize))
	if err != nil || len(data) == headerSize && bytes.HasPrefix(s.encoded, data) {
		return err
	}
	rest, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	data = append(data, rest...)
	next, err := decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	s.encoded, s.current = data, next
	return nil
}

func (s *store) publish(next *state) error {
	next.Format, next.Version, next.Revision = formatName, formatVersion, rand.Text()
	data, err := encode(next)
	if err != nil {
		return err
	}
	if len(data) > maxStored {
		return errFull()
	}
	if s.path != "" {
		if err := replaceFile(s.path, data); err != nil {
			return err
		}
	}
	s.encoded, s.current = data, next
	return nil
}

func errFull() error {
	return faultf(http.StatusRequestEntityTooLarge, "account_full", "the local account holds at most %d MiB", maxStored>>20)
}

func encode(s *state) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(s)
	return b.Bytes(), err
}

func decode(data []byte) (*state, error) {
	s := new(state)
	err := json.Unmarshal(data, s)
	switch {
	case s.Format == formatName && s.Version > formatVersion:
		return nil, fmt.Errorf("the account has format version %d, and this build reads up to %d; upgrade", s.Version, formatVersion)
	case err == nil && (s.Format != formatName || s.Version < 1):
		return nil, errors.New("not a local Knock account")
	case err == nil:
		err = s.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the account is damaged (%w); move it away to start again from the sample", err)
	}
	return s, nil
}

// check looks for what the handlers take for granted.
func (s *state) check() error {
	if s.Spaces[development] == nil || s.Spaces[production] == nil {
		return errors.New("an environment is missing")
	}
	for name := range s.Spaces {
		if v := s.view(name); v.space == nil || v.parent == nil || v.Drafts == nil || v.Committed == nil || v.Active == nil || slices.Contains(v.Waiting, nil) {
			return fmt.Errorf("%q is incomplete", name)
		}
	}
	return nil
}

// replaceFile writes path so that a crash leaves the old content or the new. The
// caller holds the lock, so one temporary name serves, and none is left behind for long.
func replaceFile(path string, data []byte) error {
	f, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // not every system can sync a folder
	}
	return nil
}
