package shell

import "github.com/vbash-dev/vbash/internal/shell/ast"

// Functions holds the functions that the script has defined.
type Functions struct {
	sh    *State
	table table[*Function]
}

// Function is a defined function.
type Function struct {
	*ast.Function
	Source                     string // the file that defined it
	Line                       int
	Exported, ReadOnly, Traced bool
}

// Find returns a function, or nil.
func (functions *Functions) Find(name string) *Function { return functions.table.entries[name] }

// Names returns the names of the functions, sorted.
func (functions *Functions) Names() []string { return functions.table.names() }

// functionCost is the size of a function's nodes for each byte of its source.
const functionCost = 24

// Set defines a function, or with nil removes it.
func (functions *Functions) Set(name string, f *Function) {
	sh := functions.sh
	entries := functions.table.edit(sh)
	if old := entries[name]; old != nil {
		sh.hold(-functionCost * old.Size)
		delete(entries, name)
	}
	if f != nil {
		sh.hold(functionCost * f.Size)
		entries[name] = f
	}
}

// Letters returns the function's attributes, as declare takes them.
func (f *Function) Letters() (letters string) {
	for i, on := range []bool{f.ReadOnly, f.Traced, f.Exported} {
		if on {
			letters += "rtx"[i : i+1]
		}
	}
	return letters
}
