package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

// maxLogs bounds the conversations whose recent events stay in memory.
const maxLogs = 256

// logs remembers what each conversation's last step read, so that the next reads only
// what is new, and a step costs no more as its conversation grows.
type logs struct {
	mu   sync.Mutex
	kept map[string]recentLog
}

type recentLog struct {
	created int64 // tells the conversation from a deleted one of the same name
	last    int64
	entries transcript
}

func (l *logs) take(id string) recentLog {
	l.mu.Lock()
	defer l.mu.Unlock()
	log := l.kept[id]
	delete(l.kept, id)
	return log
}

func (l *logs) keep(id string, log recentLog) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.kept) == 0 || len(l.kept) == maxLogs {
		l.kept = map[string]recentLog{}
	}
	l.kept[id] = log
}

// read returns the transcript for a step.
func (l *logs) read(ctx context.Context, s *store.Step) (transcript, error) {
	log := l.take(s.Conversation)
	if log.created != s.Created {
		log = recentLog{created: s.Created}
	}
	records, err := s.Records(ctx, log.last, EventText)
	if err != nil {
		return nil, err
	}
	entries := slices.Grow(slices.Clone(log.entries), len(records)) // The step before may still be reading its own.
	for _, record := range records {
		e, err := decode(s.Conversation, record)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e.prepared())
		log.last = record.ID
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Run, b.Run) })
	log.entries = entries.withoutSummarizedRuns()
	l.keep(s.Conversation, log)
	end := len(log.entries)
	for end > 0 && log.entries[end-1].Run > s.Run {
		end--
	}
	return log.entries[:end:end], nil
}

// withoutSummarizedRuns drops the runs that the last summary stands for entirely. It
// keeps their last system prompt, which may still be the current one.
func (t transcript) withoutSummarizedRuns() transcript {
	start := t[:t.covered(EventSummary)].lastIndex(EventPrompt)
	if start <= 1 {
		return t
	}
	system := t[:start].only(EventSystem)
	return slices.Concat(system[max(len(system)-1, 0):], t[start:])
}
