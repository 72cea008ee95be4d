package yamldoc

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func meter() *budget.Meter { return budget.NewMeter(context.Background()) }

func readAll(text string) (docs []*Document, err error) {
	d := Decoder{Meter: meter(), Text: text, Preamble: true}
	for {
		doc, err := d.Next()
		if errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
}

func converter() *Converter { return &Converter{Meter: meter(), Cautious: true} }

func valueOf(doc *Document) ordjson.Value { return converter().Value(doc.Root) }

// rewrite edits a document as a filter of jq does.
func rewrite(doc *Document, change func(ordjson.Value) ordjson.Value) (v ordjson.Value, text string, kept bool) {
	was := valueOf(doc)
	v = change(was)
	n := converter().Reconcile(doc.Root, was, v)
	n.MendAliases(meter())
	text, kept = doc.Rewrite(meter(), n)
	if !kept {
		text = string(Append(meter(), nil, n, Layout{Indent: 2}))
	}
	return v, text, kept
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("testdata/sample.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var readings = [][2]string{
	{"", "null"},
	{"# only a comment\n", "null"},
	{"a\n---\nb\n...\n%YAML 1.2\n--- c\n---\n", `"a" "b" "c" null`},
	{"[yes, 0x1F, 0o17, 1.50, 1e3, 1_000, ~, True, 1.2.3, 2024-01-01, -.inf]\n", `["yes",31,15,1.50,1E+3,1000,null,true,"1.2.3","2024-01-01",-1.7976931348623157e+308]`},
	{"[!!str 1, !!int '2', ! 3, !own 4, a: b, {c}, \"d\":e]\n", `["1",2,"3",4,{"a":"b"},{"c":null},{"d":"e"}]`},
	{"1.0: a\nnull: b\n[x]: c\n", `{"1.0":"a","null":"b","[\"x\"]":"c"}`},
	{"a: &x {k: 1, l: 2}\nb:\n  l: 3\n  <<: [*x, {k: 4, m: 5}]\n  m: 6\n", `{"a":{"k":1,"l":2},"b":{"l":3,"k":1,"m":6}}`},
	{"- |+\n  a\n\n- >\n  b\n  c\n\n   d\n- |2-\n    e\n", `["a\n\n","b c\n\n d\n","  e"]`},
	{"\"a\\\n  b \n\n c\\x41\\ud83d\\ude00\"\n", `"ab\ncA😀"`},
	{"url: http://x/#y # z\n", `{"url":"http://x/#y"}`},
	{"a: b: c\n", "line 1: mapping values are not allowed in this context"},
	{"a: 1\n---\nb:\n\tc: 1\n", "line 4: found a tab character where indentation is expected"},
	{"a:\n    b: 1\n  c: 2\n", "line 3: did not find expected key"},
	{"a: 1\nb\n", "line 2: could not find expected ':'"},
	{"a: 1\na: 2\n", `{"a":2}`},
	{"a: [1, 2\nb: 3\n", "line 2: did not find expected ',' or ']'"},
	{"a: &x [*x]\n", "line 1: unknown anchor 'x' referenced"},
	{"a: 'b\nc: d\n", "line 1: found no end to this quoted scalar"},
	{"a: !!int b\n", `{"a":"b"}`},
}

func TestRead(t *testing.T) {
	for _, row := range readings {
		var got []string
		docs, err := readAll(row[0])
		for _, doc := range docs {
			got = append(got, valueOf(doc).String())
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != row[1] {
			t.Errorf("%q gave %s, want %s", row[0], got, row[1])
		}
	}
}

var awkward = []string{
	"", " ", "a", "a b", "1", "1.0", "true", "no", "null", "~", "-", "- a", "a: b", "a #b", "#a", "a,b", "[a", "*a", "'", `"`, `\`,
	"a\n", "a\nb", "a\n\n", "\na", " a\nb", "a\n  b\n", "a\n#b", "a\n ", "\t", "a\r\n", "\x00", "é😀", "\u2028", "---", "<<", "? a", "a:", "0x1F", "1_0", "12:30",
}

func randomValue(r *rand.Rand, depth int) ordjson.Value {
	switch n := r.IntN(4); r.IntN(4 + 2*min(depth, 1)) {
	case 0:
		return []ordjson.Value{ordjson.Null(), ordjson.Bool(true), ordjson.Int(-7), ordjson.Float(0.5)}[n]
	case 4:
		items := make([]ordjson.Value, n)
		for i := range items {
			items[i] = randomValue(r, depth-1)
		}
		return ordjson.ArrayOf(items...)
	case 5:
		members := make([]ordjson.Member, n)
		for i := range members {
			members[i] = ordjson.Member{Key: awkward[r.IntN(len(awkward))], Value: randomValue(r, depth-1)}
		}
		return ordjson.ObjectOf(members...)
	}
	return ordjson.String(awkward[r.IntN(len(awkward))])
}

func sorted(v ordjson.Value) string { return string((&ordjson.Printer{SortKeys: true}).Append(nil, v)) }

// fromLibrary converts what go-yaml reads.
func fromLibrary(x any) ordjson.Value {
	switch x := x.(type) {
	case bool:
		return ordjson.Bool(x)
	case int:
		return ordjson.Int(x)
	case float64:
		return ordjson.Float(x)
	case string:
		return ordjson.String(x)
	case []any:
		var items []ordjson.Value
		for _, item := range x {
			items = append(items, fromLibrary(item))
		}
		return ordjson.ArrayOf(items...)
	case map[string]any:
		var members []ordjson.Member
		for key, v := range x {
			members = append(members, ordjson.Member{Key: key, Value: fromLibrary(v)})
		}
		return ordjson.ObjectOf(members...)
	}
	return ordjson.Null()
}

func TestWrittenValuesReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		v := randomValue(r, 3)
		text := string(Append(meter(), nil, (&Converter{Meter: meter(), Cautious: r.IntN(2) == 0}).Node(v), Layout{1 + r.IntN(4), r.IntN(2) == 0}))
		if docs, err := readAll(text); err != nil || len(docs) != 1 || valueOf(docs[0]).String() != v.String() {
			t.Fatalf("%s was written as\n%s%v", v, text, err)
		}
		var other any
		if err := yaml.Unmarshal([]byte(text), &other); err != nil || sorted(fromLibrary(other)) != sorted(v) {
			t.Fatalf("go-yaml reads %v, %v for %s in\n%s", other, err, v, text)
		}
	}
}

// mutate replaces, deletes, adds or moves one thing somewhere in v.
func mutate(r *rand.Rand, v ordjson.Value) ordjson.Value {
	if len(v.Items())+len(v.Members()) == 0 || r.IntN(10) == 0 {
		return randomValue(r, 2)
	}
	members := slices.Clone(v.Members())
	for _, item := range v.Items() {
		members = append(members, ordjson.Member{Value: item})
	}
	switch i, j := r.IntN(len(members)), r.IntN(len(members)); r.IntN(7) {
	case 0:
		members = slices.Delete(members, i, i+1)
	case 1:
		members = slices.Insert(members, i+r.IntN(2), ordjson.Member{Key: awkward[r.IntN(len(awkward))], Value: randomValue(r, 2)})
	case 2:
		members[i], members[j] = members[j], members[i]
	default:
		members[i].Value = mutate(r, members[i].Value)
	}
	if v.Object() != nil {
		return ordjson.ObjectOf(members...)
	}
	var items []ordjson.Value
	for _, member := range members {
		items = append(items, member.Value)
	}
	return ordjson.ArrayOf(items...)
}

func TestRandomEditsKeepTheText(t *testing.T) {
	// Without aliases, the result must read back as exactly the value.
	plainText := strings.NewReplacer("  <<: *defaults\n", "", "*defaults", "x").Replace(sample(t))
	r := rand.New(rand.NewPCG(2, 2))
	for _, text := range []string{sample(t), plainText} {
		docs, err := readAll(text)
		if err != nil {
			t.Fatal(err)
		}
		for range 2000 {
			v, edited, kept := rewrite(docs[0], func(v ordjson.Value) ordjson.Value { return mutate(r, mutate(r, v)) })
			back, err := readAll(edited)
			keepsText := kept && strings.HasPrefix(edited, "# The header.\n") && strings.HasSuffix(edited, "# The end.\n")
			if !keepsText && len(v.Members()) > 0 || err != nil || text == plainText && valueOf(back[0]).String() != v.String() {
				t.Fatalf("kept %v, %v, for %s:\n%s", kept, err, v, edited)
			}
		}
	}
}

func TestAnEditChangesOneLine(t *testing.T) {
	text := sample(t)
	docs, _ := readAll(text)
	for key, change := range map[string][2]string{
		"name": {"shop", "new"}, "version": {"1.10", "new"}, "quoted": {"'it''s'", "'new'"},
		"nothing": {"nothing:", "nothing: new"}, "tagged": {"other", "new"}, "explicit": {": value", ": new"},
	} {
		set := func(v ordjson.Value) ordjson.Value { return v.Object().With(nil, key, ordjson.String("new")).Value() }
		if _, got, _ := rewrite(docs[0], set); got != strings.Replace(text, change[0], change[1], 1) {
			t.Errorf("setting %s gave\n%s", key, got)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(sample(f), uint64(0))
	for _, row := range readings {
		f.Add(row[0], uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if !utf8.ValidString(text) || len(text) > 2000 || strings.Count(text, "*") > 8 {
			return
		}
		docs, _ := readAll(text + "\n")
		r := rand.New(rand.NewPCG(seed, 0))
		for _, doc := range docs {
			written := string(Append(meter(), nil, doc.Root, Layout{Indent: 2}))
			if back, err := readAll(written); err != nil || len(back) != 1 || sorted(valueOf(back[0])) != sorted(valueOf(doc)) {
				t.Fatalf("%v, for\n%s", err, written)
			}
			v, edited, _ := rewrite(doc, func(v ordjson.Value) ordjson.Value { return mutate(r, v) })
			back, err := readAll(edited)
			if err != nil || len(back) != 1 || !strings.ContainsAny(text, "*<") && sorted(valueOf(back[0])) != sorted(v) {
				t.Fatalf("%v, for %s:\n%s", err, v, edited)
			}
		}
	})
}
