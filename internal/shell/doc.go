// Package shell is the state of one shell or subshell. The interpreter, the builtins and
// word expansion share it, and the packages below this one are the stages of a script:
// parse makes the nodes of ast, and expand, arith and cond give them values.
//
// # Writing a builtin
//
// A builtin gets a [State] and its arguments, and returns a status. It may use:
//
//   - the parts that a script can change: Vars, Params, Functions, Aliases, Options,
//     Dirs, Files, Paths, Jobs, Traps, History, and Notes for settings of its own;
//   - [State.Print] for output, [State.Complain] for a fault, and Quote for both;
//   - Meter, to charge what it allocates. That is given back when it returns;
//   - Runner, to run other commands.
//
// At, Depth, Flow and Next are the interpreter's record of where it is. Only the builtins
// that steer it, such as break, source and exec, touch them.
//
// # Subshells
//
// A State belongs to one goroutine. A subshell shares its parent's variables and tables,
// and copies each only when it first changes it. Every such value is marked with the
// shell that may change it in place, its owner. A shell that starts a job takes a new
// number as owner, so that from then on both of them copy.
package shell
