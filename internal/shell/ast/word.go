package ast

import (
	"sync/atomic"

	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

// Word is one word of a script.
type Word struct {
	Raw   string // as written
	Parts []Part

	Text     string // the value of a Constant word
	Constant bool   // it has no expansions
	Glob     bool   // it has unquoted pattern characters
	Brace    bool   // it may need brace expansion

	// Assign is set on an argument of declare or its kin that has an assignment's shape.
	Assign *Assign
	// Pattern caches a Constant word as a pattern.
	Pattern atomic.Pointer[glob.Pattern]
}

// Part is a piece of a word: one of the pointer types below.
type Part interface{ part() }

type (
	// Lit is literal text, with its quotes removed.
	Lit struct {
		Text   string
		Quoted bool
		ANSIC  string // if this was $'...', all of that as it was written
	}
	// Quoted is the inside of double quotes.
	Quoted struct{ Parts []Part }
	// Tilde is ~ and the name after it.
	Tilde struct{ Name string }
	// CmdSub is $(...), or with Source `...`, which bash parses only when it runs.
	CmdSub struct {
		Body   List
		Source string
		Raw    string // all of a $(...), as it was written
	}
	// ProcSub is <(...), or with Output >(...).
	ProcSub struct {
		Body   List
		Output bool
	}
	// Bad is an expansion that fails when it is reached. Its message starts with Text.
	Bad struct{ Text, Message string }
	// Arith is an arithmetic expression or a subscript, and as a Part $((...)).
	Arith struct {
		Word *Word
		// Parsed caches the expression, with a hole for each expansion.
		Parsed atomic.Pointer[arith.Expr]
	}
	// Param is $name or ${...}.
	Param struct {
		Name     string
		Number   int    // of a positional parameter, else -1
		Index    *Arith // a subscript other than @ and *
		All      byte   // '@' or '*', as a subscript or as the name
		Indirect bool
		Braced   bool
		// Op is "" or the operator as written, such as ":-", "##", "//" or "@Q".
		// The operators that come before the name are OpLength, OpKeys and OpNames.
		Op            string
		Arg, With     *Word
		Offset, Count *Arith
	}
)

// The operators of ${#x}, ${!x[@]} and ${!x@}.
const (
	OpLength = "length"
	OpKeys   = "keys"
	OpNames  = "names"
)

func (*Lit) part()     {}
func (*Quoted) part()  {}
func (*Tilde) part()   {}
func (*CmdSub) part()  {}
func (*ProcSub) part() {}
func (*Bad) part()     {}
func (*Arith) part()   {}
func (*Param) part()   {}

// NameLen returns the length of the variable name that s starts with.
func NameLen(s string) int {
	for i := range len(s) {
		c := s[i]
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(s)
}

// IsName reports whether s can name a variable.
func IsName(s string) bool { return s != "" && NameLen(s) == len(s) }
