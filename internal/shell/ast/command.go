// Package ast holds a parsed script. Nodes never change once built, apart from
// their atomic caches, so subshells and jobs share them.
package ast

// List is a sequence of statements.
type List []*Stmt

// Stmt is a command with its redirections.
type Stmt struct {
	Cmd        Command
	Redirs     []*Redirect
	Line       int
	Negated    bool
	Background bool
}

// Command is one of the pointer types below.
type Command interface{ command() }

type (
	// Simple is assignments and words; either may be empty.
	Simple struct {
		Assigns []*Assign
		Words   []*Word
	}
	// Pipeline has two or more stages.
	Pipeline struct{ Stages List }
	// AndOr is a chain of && and ||. Or[i] joins Stmts[i] to Stmts[i+1].
	AndOr struct {
		Stmts List
		Or    []bool
	}
	// Block is { ...; }.
	Block struct{ Body List }
	// Subshell is ( ... ).
	Subshell struct{ Body List }
	// If holds the if and elif branches, in order.
	If struct {
		Branches []Branch
		Else     List
	}
	// While is a while or until loop.
	While struct {
		Until      bool
		Cond, Body List
	}
	// For is a for or select loop over words.
	For struct {
		Select bool
		Name   string
		Words  []*Word
		Body   List
	}
	// ArithFor is for (( ; ; )). Cond is never empty.
	ArithFor struct {
		Init, Cond, Post *Arith
		Body             List
	}
	// Case is case ... esac.
	Case struct {
		Subject *Word
		Items   []CaseItem
	}
	// Function defines a function.
	Function struct {
		Name string
		Body *Stmt
		Size int // of its source, for the budget
	}
	// ArithCmd is (( ... )).
	ArithCmd struct{ Expr *Arith }
	// Time is the time keyword. Stmt may be nil.
	Time struct {
		Posix bool
		Stmt  *Stmt
	}
	// Coproc starts a coprocess.
	Coproc struct {
		Name string
		Stmt *Stmt
	}
	// Cond is a node of [[ ... ]]. "&&" and "||" join Terms, "!" and "(" have one
	// term, and any other operator tests Left, and Right if it is binary.
	Cond struct {
		Op          string
		Terms       []*Cond
		Left, Right *Word
	}
)

// Branch is a condition and what it guards.
type Branch struct{ Cond, Body List }

// CaseItem is one arm of a case. End is ";;", ";&" or ";;&".
type CaseItem struct {
	Patterns []*Word
	Body     List
	End      string
}

func (*Simple) command()   {}
func (*Pipeline) command() {}
func (*AndOr) command()    {}
func (*Block) command()    {}
func (*Subshell) command() {}
func (*If) command()       {}
func (*While) command()    {}
func (*For) command()      {}
func (*ArithFor) command() {}
func (*Case) command()     {}
func (*Function) command() {}
func (*ArithCmd) command() {}
func (*Time) command()     {}
func (*Coproc) command()   {}
func (*Cond) command()     {}

// Redirect is one redirection.
type Redirect struct {
	Op     string // as written: "<", ">>", "<<-", "&>" ...
	FD     int    // the descriptor that it changes
	Var    string // the name in {name}>file
	Target *Word  // for a here-document, its delimiter
	Doc    *Heredoc
}

// Heredoc is the body of a here-document.
type Heredoc struct {
	Delimiter string
	Body      *Word
}

// Assign is name=value, in any of its forms.
type Assign struct {
	Raw    string
	Name   string
	Index  *Arith // nil without a subscript
	Append bool
	Value  *Word // nil for an array
	Items  []Item
}

// Item is one word of an array's value. With a Key it is [key]=value.
type Item struct {
	Word   *Word // the whole of it
	Key    *Arith
	Append bool
	Value  *Word
}
