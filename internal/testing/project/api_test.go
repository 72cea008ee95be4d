package project

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	apiFile   = "../../../api.txt"
	apiHeader = `# All that the module exports, which stays supported for good. A test fails if a line here no longer holds,
# or if the code has one that is not here. "go test ./internal/project -update" adds lines, and never removes one.
# Give that command the package's full path, which is ./internal/testing/project.
`
)

func TestAPIIsKept(t *testing.T) {
	data, err := os.ReadFile(apiFile)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.Split(strings.TrimSpace(strings.TrimPrefix(string(data), apiHeader)), "\n")
	current := currentAPI(t)
	for _, line := range recorded {
		if line != "" && !slices.Contains(current, line) {
			t.Errorf("this is gone or has changed, which breaks programs: %s", line)
		}
	}
	if *update {
		all := slices.Concat(recorded, current)
		slices.Sort(all)
		if err := os.WriteFile(apiFile, []byte(apiHeader+strings.TrimSpace(strings.Join(slices.Compact(all), "\n"))+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) {
			t.Errorf("this is not in api.txt; unexport it, or run with -update: %s", line)
		}
	}
}

// currentAPI describes each exported name, field and method of the public packages.
func currentAPI(t *testing.T) (lines []string) {
	out, err := exec.Command("go", "list", "-deps", "-export", "-f", "{{.ImportPath}}\t{{.Name}}\t{{.Export}}", module+"/...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	compiled := map[string]string{}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for row := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		path := fields[0]
		if compiled[path] = fields[2]; !within(path, module) || strings.Contains(path, "/internal") || fields[1] == "main" {
			continue
		}
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for _, line := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, "vbash"+strings.TrimPrefix(path, module)+": "+line)
			}
		}
	}
	return lines
}

func describe(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", o.Name(), typeText(o.Type()), o.Val())}
	case *types.Func:
		return []string{"func " + o.Name() + signatureText(o.Signature())}
	case *types.TypeName:
		return describeType(o.Name(), o.Type())
	}
	return []string{"var " + object.Name() + " " + typeText(object.Type())}
}

// describeType looks through an alias, whose fields and methods are as public as its name.
func describeType(name string, t types.Type) (lines []string) {
	switch under := t.Underlying().(type) {
	case *types.Interface:
		// One line, since a new method would break those who implement it.
		var methods []string
		for m := range under.Methods() {
			methods = append(methods, m.Name()+signatureText(m.Signature()))
		}
		return []string{"type " + name + " interface { " + strings.Join(methods, "; ") + " }"}
	case *types.Struct:
		lines = []string{"type " + name + " struct"}
		for f := range under.Fields() {
			if f.Exported() {
				lines = append(lines, "field "+name+"."+f.Name()+" "+typeText(f.Type()))
			}
		}
	default:
		lines = []string{"type " + name + " " + typeText(under)}
	}
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m.Obj().Exported() {
			lines = append(lines, "method "+name+"."+m.Obj().Name()+signatureText(m.Type().(*types.Signature)))
		}
	}
	return lines
}

func typeText(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		return "func" + signatureText(signature)
	}
	return types.TypeString(t, (*types.Package).Name)
}

// signatureText leaves out the names of parameters, which may change.
func signatureText(s *types.Signature) string {
	list := func(tuple *types.Tuple, variadic bool) string {
		var texts []string
		for v := range tuple.Variables() {
			texts = append(texts, typeText(v.Type()))
		}
		if last := len(texts) - 1; variadic {
			texts[last] = "..." + strings.TrimPrefix(texts[last], "[]")
		}
		return "(" + strings.Join(texts, ", ") + ")"
	}
	return strings.TrimSuffix(list(s.Params(), s.Variadic())+" "+list(s.Results(), false), " ()")
}
