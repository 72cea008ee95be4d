package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vbash-dev/vbash/vfs"
)

// mapStore is a store in memory that counts its calls.
type mapStore struct {
	mu      sync.Mutex
	objects map[string][]byte
	calls   int
	fault   error // what Put returns
}

func (s *mapStore) call() (done func()) {
	s.mu.Lock()
	if s.objects == nil {
		s.objects = map[string][]byte{}
	}
	s.calls++
	return s.mu.Unlock
}

func (s *mapStore) Get(_ context.Context, key string) ([]byte, error) {
	defer s.call()()
	if data, ok := s.objects[key]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

func (s *mapStore) Put(_ context.Context, key string, data []byte) error {
	defer s.call()()
	if s.fault == nil {
		s.objects[key] = slices.Clone(data)
	}
	return s.fault
}

func (s *mapStore) Delete(_ context.Context, key string) error {
	defer s.call()()
	delete(s.objects, key)
	return nil
}

func (s *mapStore) List(_ context.Context, prefix string) (list []vfs.Object, _ error) {
	defer s.call()()
	for key, data := range s.objects {
		if strings.HasPrefix(key, prefix) {
			list = append(list, vfs.Object{Key: key, Size: int64(len(data)), Version: string(data)})
		}
	}
	return list, nil
}

func TestStoreTakesFewCalls(t *testing.T) {
	const files = 100
	store := &mapStore{objects: map[string][]byte{"p//odd": nil, "elsewhere": nil}}
	for i := range files {
		store.objects[fmt.Sprint("p/src/", i)] = []byte(fmt.Sprint(i))
	}
	remote := vfs.FromStore(store, "p")
	o := vfs.NewOverlay(remote)
	for i := range files {
		data, err := vfs.ReadFile(t.Context(), o, fmt.Sprint("/src/", i))
		must(t, err)
		write(t, o, fmt.Sprint("/copy/", i), string(data))
	}
	apply(t, o, remote, vfs.ApplyOptions{})
	if store.calls > 2*files+10 || string(store.objects["p/copy/7"]) != "7" || len(pending(t, o)) > 0 {
		t.Errorf("%d calls left %d objects", store.calls, len(store.objects))
	}
}

func TestStoreConflictsAndFaults(t *testing.T) {
	store := &mapStore{objects: map[string][]byte{"d/f": []byte("old")}}
	remote := vfs.FromStore(store, "")
	o := vfs.NewOverlay(remote)
	write(t, o, "/d/f", "ours")
	store.objects["d/f"] = []byte("new")
	if _, err := o.Apply(t.Context(), remote, vfs.ApplyOptions{}); err == nil || !strings.Contains(err.Error(), "conflict: 'd/f'") {
		t.Errorf("got %v", err)
	}
	store.fault = errors.New("the bucket is full")
	wantError(t, vfs.WriteFile(t.Context(), remote, "/g", nil, 0o644), vfs.ErrIO)
	_, err := remote.Stat(t.Context(), "/g")
	wantError(t, err, fs.ErrNotExist)
	store.fault = nil
	apply(t, o, remote, vfs.ApplyOptions{Force: true})
	holds(t, vfs.FromStore(store, "d"), "/f", "ours")
}

func TestStoreAgreesWithMemory(t *testing.T) {
	for seed := range 100 {
		c, store, memory := newChooser(seed), &mapStore{}, vfs.NewMemory()
		remote := vfs.FromStore(store, "")
		for range 100 {
			op := c.operation()
			if strings.HasPrefix(op.text, "symlink") || strings.HasPrefix(op.text, "chmod") {
				continue
			}
			if got, want := op.run(t.Context(), remote), op.run(t.Context(), memory); got != want {
				t.Fatalf("seed %d: %s gives %s, want %s", seed, op.text, got, want)
			}
		}
		looksLike(t, vfs.FromStore(store, ""), picture(t, memory))
	}
}

func TestRandomChangesApplyToAStore(t *testing.T) {
	for seed := range 100 {
		c, store := newChooser(seed), &mapStore{}
		remote := vfs.FromStore(store, "")
		o := vfs.NewOverlay(remote)
		for range 4 {
			for range 50 {
				if op := c.operation(); !strings.HasPrefix(op.text, "symlink") && !strings.HasPrefix(op.text, "chmod") {
					op.run(t.Context(), o)
				}
			}
			want := picture(t, o)
			apply(t, o, remote, vfs.ApplyOptions{})
			looksLike(t, vfs.FromStore(store, ""), want)
		}
	}
}
