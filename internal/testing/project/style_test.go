package project

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"testing"
)

// core is the packages that a newcomer reads first.
var core = []string{".", "interp", "builtins", "internal/shell", "internal/shell/*", "internal/budget", "vfs"}

// In "if x = f(); y", the assignment looks like part of the test.
func TestCoreHasNoSideEffectInTheHeadOfAnIf(t *testing.T) {
	positions := token.NewFileSet()
	for _, dir := range core {
		names, _ := filepath.Glob(filepath.Join("../../..", dir, "*.go")) // The pattern is well formed.
		if len(names) == 0 {
			t.Errorf("%s has no files", dir)
		}
		for _, name := range names {
			file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if head := headOf(node); head != nil && !declares(head) {
					t.Errorf("%s: put this statement on a line of its own", positions.Position(head.Pos()))
				}
			}
		}
	}
}

func headOf(node ast.Node) ast.Stmt {
	switch s := node.(type) {
	case *ast.IfStmt:
		return s.Init
	case *ast.SwitchStmt:
		return s.Init
	case *ast.TypeSwitchStmt:
		return s.Init
	}
	return nil
}

func declares(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE
}
