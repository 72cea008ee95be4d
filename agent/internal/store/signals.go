package store

import "sync"

// signals wakes goroutines by name.
type signals struct {
	mu       sync.Mutex
	watchers map[string]map[chan struct{}]bool
}

func cancelSignal(conversation string) string { return "cancel " + conversation }

func (s *signals) watch(name string) (<-chan struct{}, func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchers == nil {
		s.watchers = map[string]map[chan struct{}]bool{}
	}
	if s.watchers[name] == nil {
		s.watchers[name] = map[chan struct{}]bool{}
	}
	raised := make(chan struct{}, 1)
	s.watchers[name][raised] = true
	return raised, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers[name], raised)
		if len(s.watchers[name]) == 0 {
			delete(s.watchers, name)
		}
	}
}

func (s *signals) raise(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for raised := range s.watchers[name] {
		select {
		case raised <- struct{}{}:
		default:
		}
	}
}
