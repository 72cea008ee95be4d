package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

const (
	// maxDeltas bounds the deltas that a restore has to read.
	maxDeltas = 32
	// spareBytes is how far the snapshots may outgrow twice the files before a whole one replaces them.
	spareBytes = 1 << 20

	maxDiffBytes = 64 << 10
	maxDiffTime  = 5 * time.Second
)

// restore loads the snapshots.
func (s *sandbox) restore(ctx context.Context, chunks [][]byte) (err error) {
	readers := make([]io.Reader, len(chunks))
	for i, chunk := range chunks {
		readers[i] = bytes.NewReader(chunk)
		s.storedBytes += int64(len(chunk))
		if len(chunk) < store.ChunkBytes { // It ends a snapshot.
			s.deltas++
		}
	}
	s.saved, err = s.shell.Load(ctx, io.MultiReader(readers...))
	return err
}

// save adds a snapshot to o. It is a delta, unless most of what is stored would then be out of date.
func (s *sandbox) save(ctx context.Context, o *store.Outcome) error {
	o.Whole = s.saved == nil || s.deltas >= maxDeltas
	err := s.snapshot(ctx, o)
	if err == nil && !o.Whole && s.storedBytes > 2*s.liveBytes()+spareBytes {
		o.Whole = true
		err = s.snapshot(ctx, o)
	}
	s.version += o.Chunks()
	return err
}

// liveBytes estimates a whole snapshot.
func (s *sandbox) liveBytes() int64 {
	const perFile = 100
	usage := s.memory.Usage()
	return usage.Bytes + perFile*usage.Files
}

func (s *sandbox) snapshot(ctx context.Context, o *store.Outcome) (err error) {
	if o.Whole {
		s.saved, s.deltas, s.storedBytes = nil, 0, 0
	}
	var data bytes.Buffer
	s.saved, err = s.shell.Save(ctx, &data, s.saved)
	s.deltas++
	s.storedBytes += int64(data.Len())
	o.Snapshot = data.Bytes()
	return err
}

// diff returns what the step did to the files. It is only for people, so it cannot fail.
func (s *sandbox) diff(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, maxDiffTime)
	defer cancel()
	diff, err := s.box.Diff(ctx, s.before, "/")
	if err != nil {
		return fmt.Sprintf("[no diff: %v]\n", err)
	}
	const header = "\ndiff --git "
	files := slices.DeleteFunc(strings.Split("\n"+strings.TrimSuffix(diff, "\n"), header), s.kit.isBookkeeping)
	if len(files) < 2 {
		return ""
	}
	return clipDiff(strings.Join(files, header)[1:] + "\n")
}

// isBookkeeping reports whether a file's diff, from its first name on, is of no interest to a person.
func (k *kit) isBookkeeping(fileDiff string) bool {
	return slices.ContainsFunc(k.cfg.Plugins, func(p Plugin) bool {
		return p.Bookkeeping != "" && strings.HasPrefix(fileDiff, path.Join("a", p.Bookkeeping)+"/")
	})
}

func clipDiff(diff string) string {
	if len(diff) <= maxDiffBytes {
		return diff
	}
	shown := strings.LastIndexByte(diff[:maxDiffBytes], '\n') + 1
	return fmt.Sprintf("%s[%d more bytes of the diff are left out]\n", diff[:shown], len(diff)-shown)
}
