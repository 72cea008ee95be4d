package budget

import (
	"fmt"
	"math"
	"time"
)

// Limits bounds each run. A zero field means the default, a negative one no limit.
type Limits struct {
	Timeout   time.Duration // wall-clock time of one run; default 30 s
	Memory    int64         // bytes of working memory; default 256 MiB
	FileBytes int64         // bytes held by the in-memory file system; default 256 MiB
	Files     int64         // entries in the in-memory file system; default 100,000
	Output    int64         // bytes of captured output; default 16 MiB
	Depth     int64         // nesting of functions, eval, substitutions and shells; default 1,000
	Jobs      int64         // live jobs, with four pipeline stages for each; default 1,024
	Script    int64         // bytes in one script; default 4 MiB
	Steps     int64         // commands and loop turns; default none

	// JobTimeout is how long the jobs that a run leaves in a lasting shell may go on
	// after that run; default none.
	JobTimeout time.Duration
	// LoopTurns is how often the body of one for, while or until loop may run; default none.
	LoopTurns int64
}

// None is the value that Resolve gives to a limit that is turned off.
const None = math.MaxInt64

// Resolve returns l with each zero field set to its default and each negative one to None.
func Resolve(l Limits) Limits {
	return Limits{
		Timeout:   time.Duration(pick(int64(l.Timeout), int64(30*time.Second))),
		Memory:    pick(l.Memory, 256<<20),
		FileBytes: pick(l.FileBytes, 256<<20),
		Files:     pick(l.Files, 100_000),
		Output:    pick(l.Output, 16<<20),
		Depth:     pick(l.Depth, 1000),
		Jobs:      pick(l.Jobs, 1024),
		Script:    pick(l.Script, 4<<20),
		Steps:     pick(l.Steps, None),

		JobTimeout: time.Duration(pick(int64(l.JobTimeout), None)),
		LoopTurns:  pick(l.LoopTurns, None),
	}
}

func pick(value, fallback int64) int64 {
	switch {
	case value == 0:
		return fallback
	case value < 0:
		return None
	}
	return value
}

// The names of the limits, which are those of their fields in Limits.
const (
	Timeout   = "Timeout"
	Memory    = "Memory"
	FileBytes = "FileBytes"
	Files     = "Files"
	Output    = "Output"
	Depth     = "Depth"
	Jobs      = "Jobs"
	Script    = "Script"
	Steps     = "Steps"

	JobTimeout = "JobTimeout"
	LoopTurns  = "LoopTurns"
	// PoolRuns and PoolMemory are the limits of a Pool, which refuse a run before it starts.
	PoolRuns   = "PoolRuns"
	PoolMemory = "PoolMemory"
	// Nesting is the fixed cap of a recursive parser or walker. It protects the
	// Go stack, so it has no field and cannot be raised.
	Nesting = "Nesting"
)

// LimitError reports the limit that stopped a run.
type LimitError struct {
	Limit string // one of the names above
	Value int64  // what the limit was; nanoseconds for a time
}

// Error names the limit, its value and how to raise it.
func (e *LimitError) Error() string {
	var what, flag string
	value := fmt.Sprint(e.Value)
	switch e.Limit {
	case Timeout:
		what, flag, value = "time", "--timeout", time.Duration(e.Value).String()
	case Memory:
		what, flag, value = "memory", "--max-memory", bytesText(e.Value)
	case FileBytes:
		what, flag, value = "file system size", "--max-file-bytes", bytesText(e.Value)
	case Files:
		what, flag = "file count", "--max-files"
	case Output:
		what, flag, value = "output", "--max-output", bytesText(e.Value)
	case Depth:
		what, flag = "depth", "--max-depth"
	case Jobs:
		what, flag = "job", "--max-jobs"
	case Script:
		what, flag, value = "script size", "--max-script", bytesText(e.Value)
	case Steps:
		what, flag = "step", "--max-steps"
	case LoopTurns:
		return fmt.Sprintf("limit of %s iterations of one loop exceeded; raise it with Limits.LoopTurns", value)
	case JobTimeout:
		return fmt.Sprintf("time limit of %v for background jobs exceeded; raise it with Limits.JobTimeout", time.Duration(e.Value))
	case PoolRuns:
		return fmt.Sprintf("all %s places in the pool of runs are taken; try again, or raise PoolConfig.Runs", value)
	case PoolMemory:
		return fmt.Sprintf("the pool of %s has no room for this run's memory limit; try again, or raise PoolConfig.Memory", bytesText(e.Value))
	default:
		return fmt.Sprintf("nesting depth limit of %s exceeded; it is fixed, so nest less deeply", value)
	}
	return fmt.Sprintf("%s limit of %s exceeded; raise it with Limits.%s or %s", what, value, e.Limit, flag)
}

func bytesText(n int64) string {
	switch {
	case n >= 1<<20 && n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n >= 1<<10 && n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
