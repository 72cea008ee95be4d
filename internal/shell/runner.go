package shell

import "github.com/vbash-dev/vbash/internal/shell/ast"

// Runner is the interpreter, as the packages below it call back into it.
type Runner interface {
	// Eval parses and runs text in this shell.
	Eval(sh *State, script Script) int
	// Substitute runs $(...) and returns its output.
	Substitute(sh *State, sub *ast.CmdSub) string
	// Pipe starts <(...) or >(...) and returns the path that reaches it.
	Pipe(sh *State, sub *ast.ProcSub) string
	// Call runs a function; args[0] is its name.
	Call(sh *State, f *Function, args []string) int
	// Program runs the file at path, or prints why it cannot.
	Program(sh *State, path string, args []string) int
	// Command runs a builtin or a program, passing over functions.
	Command(sh *State, args []string) int
}

// Script is text to run.
type Script struct {
	Text   string
	Line   int    // the number of its first line
	Origin string // what a syntax error names after the shell, such as "eval"
	Main   bool   // it is the shell's own input
	Final  bool   // the process ends with it
}

// Builtin is a command that runs in the shell; args[0] is its name.
type Builtin func(sh *State, args []string) int

// SegmentKind says what later steps of expansion do to a Segment.
type SegmentKind uint8

// The kinds of Segment.
const (
	Quoted   SegmentKind = iota // taken as it is
	Literal                     // may be a pattern
	Expanded                    // split into fields, each of which may be a pattern
	Boundary                    // ends a field, as between the words of "$@"
)

// Segment is a piece of a word that is being expanded.
type Segment struct {
	Text string
	Kind SegmentKind
}
