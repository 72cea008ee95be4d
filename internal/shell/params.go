package shell

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/view"
)

// Parameters holds $0, the positional parameters, and the special ones that are simply stored.
type Parameters struct {
	Name    string   // $0
	List    []string // $1 and on, which subshells share, so it is replaced and never changed
	LastArg string   // $_
	Pid     int      // $$, which a subshell keeps

	sh   *State
	cost int // what Set has charged for List

	lentList, lentLastArg loan
}

// loan is the charge for words that were given to jobs, which may outlast the shell's own use of them.
type loan struct {
	words []string
	cost  int
	owner uint64 // the shell's, when it first gave them
}

// lendToJob must be called before the shell starts a job.
func (params *Parameters) lendToJob() {
	params.lentList.renew(params.sh, params.List)
	params.lentLastArg.renew(params.sh, []string{params.LastArg})
}

// renew charges for words once, however many jobs get them. Those that were lent before
// stay charged until their jobs end.
func (l *loan) renew(sh *State, words []string) {
	if slices.EqualFunc(l.words, words, view.Same) {
		return
	}
	if l.cost > 0 {
		sh.pin(l.owner, l.cost)
	}
	*l = loan{}
	cost := textCost(words)
	sh.hold(cost)
	*l = loan{words, cost, sh.owner}
}

func (params *Parameters) inherit(from *Parameters) {
	params.Name, params.List, params.LastArg, params.Pid = from.Name, from.List, from.LastArg, from.Pid
}

// Set replaces the positional parameters.
func (params *Parameters) Set(args []string) {
	params.sh.hold(textCost(args) - params.cost)
	params.List, params.cost = args, textCost(args)
}

// Push gives a function or a sourced file its parameters, and returns what Pop needs.
func (params *Parameters) Push(args []string) (old []string, cost int) {
	old, cost = params.List, params.cost
	params.List, params.cost = args, 0
	return old, cost
}

// Pop undoes Push.
func (params *Parameters) Pop(old []string, cost int) {
	if params.cost != 0 {
		params.sh.hold(-params.cost)
	}
	params.List, params.cost = old, cost
}

// WereSet reports whether Set has been called since the latest Push.
func (params *Parameters) WereSet() bool { return params.cost != 0 }

func textCost(list []string) int {
	n := 16 * len(list)
	for _, s := range list {
		n += len(s)
	}
	return n
}

// Keep is State.KeepWords for a function's arguments. It does not charge again for those
// that the caller merely passes on from its own.
func (params *Parameters) Keep(mark int64, args []string) {
	cost, passed := textCost(args), params.List[:min(len(params.List), 16)]
	for _, arg := range args {
		same := func(s string) bool { return view.Same(s, arg) }
		if len(arg) > 256 && slices.ContainsFunc(passed, same) {
			cost -= len(arg)
		}
	}
	params.sh.Meter.FreeTo(mark)
	params.sh.Meter.Alloc(cost)
}
