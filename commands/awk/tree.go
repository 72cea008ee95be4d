package awk

import "github.com/vbash-dev/vbash/internal/text/regex"

// position is a line of one of the program's sources. The zero value is nowhere.
type position struct{ source, line int32 }

// op is the kind of a node. The comments say what its args are.
type op uint8

const (
	opNumber op = iota
	opString
	opRegex      // on its own, a match against $0
	opTypedRegex // @/.../
	opVariable
	opElement // array, subscripts...
	opField   // index
	opGroup   // expressions in parentheses
	opAssign  // target, value; text is the operator
	opPrefix  // target; num is the step
	opPostfix // the same
	opTernary // condition, then, else
	opOr
	opAnd
	opNot
	opNegate
	opPlus
	opIn         // array, subscripts...
	opMatch      // text, regex; text is the operator
	opCompare    // left, right; text is the operator
	opArithmetic // the same
	opConcat
	opCall     // arguments
	opIndirect // the variable that names the function, arguments...
	opBuiltin  // arguments
	opGetline  // target or nil, source or nil; text is the redirection

	opBlock
	opPrint  // destination or nil, arguments...; text is the redirection
	opPrintf // the same
	opIf     // condition, then, else or nil
	opFor    // start, condition and step, each or nil, then the body; also a while
	opDo     // body, condition
	opForIn  // variable, array, body
	opSwitch // value, cases...
	opCase   // label or nil for default, body
	opDelete // a variable or an element
	opExit   // status or nil
	opReturn // value or nil
	opJump   // text is break, continue, next or nextfile
	opRange  // the patterns that start and end it; slot numbers its state
)

// node is an expression or a statement.
type node struct {
	op      op
	local   bool // whether slot is among a function's parameters, and not the globals
	slot    int
	at      position
	text    string
	num     float64
	args    []*node
	builtin *builtin
	regex   *regex.Regexp
}

func (n *node) assignable() bool { return n.op == opVariable || n.op == opElement || n.op == opField }

func (n *node) isGlobal(slot int) bool { return n.op == opVariable && !n.local && n.slot == slot }

// section is a part of the program that runs at a time of its own.
type section uint8

const (
	inBegin section = iota
	inBeginFile
	inMain
	inEndFile
	inEnd
	inFunction
)

func (s section) String() string {
	return [...]string{"BEGIN", "BEGINFILE", "main", "ENDFILE", "END", "function"}[s]
}

// function is a function that the program defines.
type function struct {
	name   string
	params []string
	tree   *node // nil once compiled
	body   block
	stack  int // an estimate of the Go stack that one call takes
}

// program is a parsed and compiled program. Runs share it, and never change it.
type program struct {
	dialect
	sources   []string // their names, for messages
	warnings  []diagnostic
	globals   []string
	slots     map[string]int // of the globals
	functions map[string]*function
	sections  [inFunction]block
	builtins  []builtin
	libraries []string // loaded by @load
	mentions  [specialCount]bool
	ranges    int
	reads     bool // whether it has a rule that needs input
	size      int  // an estimate, in bytes
	readFiles bool // whether any of its text came from a file
}

// dialect is what, beside its text, decides the meaning of a program.
type dialect struct {
	utf8        bool
	traditional bool // no gawk extensions
}

// diagnostic is a message about the program's text.
type diagnostic struct {
	at   position
	text string
}
