package jqeval

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// bareWorld has no environment and no inputs.
type bareWorld struct{ system.System }

func (bareWorld) LookupEnv(string) (string, bool) { return "", false }
func (bareWorld) Environ() []string               { return nil }
func (bareWorld) Now() time.Time                  { return time.Unix(0, 0) }
func (bareWorld) Next() (Value, error)            { return null, io.EOF }
func (bareWorld) Position() (Value, int)          { return null, 0 }

const sampleInput = `{"a":{"a":null,"b":[2,1]},"b":[1,{"a":"x"},[3]]}`

// outputs runs a program on sampleInput, and returns an array of what it gave.
func outputs(source string, limits budget.Limits) (result string, err error) {
	ctx, b := budget.Start(context.Background(), limits)
	defer b.End()
	defer budget.Catch(&err)
	host := &Host{Meter: budget.NewMeter(ctx), System: bareWorld{}, Inputs: bareWorld{}, Stderr: func(string) {}}
	program, err := Compile(host, source)
	if err != nil {
		return "", err
	}
	input, _ := ordjson.Parse([]byte(sampleInput))
	var all []Value
	err = program.Start(host, func(v Value) error {
		all = append(ordjson.Grow(host.Meter, all, 1), v)
		return nil
	}).Run(input)
	if input.String() != sampleInput {
		panic("the input was changed")
	}
	return string((&ordjson.Printer{Meter: host.Meter}).Append(nil, ordjson.ArrayOf(all...))), err
}

// These make programs on which jq and gojq agree. Each @ is a subexpression.
var (
	leaves = []string{".", ".a", ".b", ".[0]", ".[]", ".[]?", "..", ".[1:]", "1", `"a"`, "null", "[1,2]", "(1,2)", "empty", "$x", "length", "type", "not"}
	shapes = []string{
		"(@|@)", "(@,@)", "[@]", "{a:@}", "(@+@)", "(@==@)", "(@<@)", "(@ and @)", "(@)?", "(try @ catch 0)", "(if @ then @ else @ end)",
		"(@ as $x|@)", "(@ as [$x]|@)", "(foreach @ as $x (0;.+1;[.,@]))", "(reduce @ as $x (0;[.,@]))", "first(@)", "limit(2;@)",
		"select(@)", "map(@)", "(.a=@)", "(.b|=[@])", "(def f(g): [g,g]; f(@))", "(def f($x): @; f(@))", "(label $l|@,break $l,@)",
	}
)

func randomProgram(r *rand.Rand, depth int) string {
	if depth == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	parts := strings.Split(shapes[r.IntN(len(shapes))], "@")
	for i := range len(parts) - 1 {
		parts[i] += randomProgram(r, r.IntN(depth))
	}
	return strings.Join(parts, "")
}

func decoded(t *testing.T, text []byte) (x any) {
	if err := json.Unmarshal(text, &x); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestAgreesWithGojq(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		source := `0 as $x | try ` + randomProgram(r, 4) + ` catch "failed"`
		query, err := gojq.Parse("[" + source + "]")
		if err != nil {
			t.Fatal(source, err)
		}
		other, _ := query.Run(decoded(t, []byte(sampleInput))).Next()
		want, _ := json.Marshal(other)
		got, err := outputs(source, budget.Limits{})
		if err != nil || !reflect.DeepEqual(decoded(t, []byte(got)), decoded(t, want)) {
			t.Errorf("%s gave %s, %v; gojq gives %s", source, got, err, want)
		}
	}
}

func TestACachedProgramIsShared(t *testing.T) {
	const source = `reduce range(100) as $i ([1, 2]; . + [$i] | .[0] += 1) | [.[0], length]`
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got, err := outputs(source, budget.Limits{}); got != "[[101,102]]" || err != nil {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestTryCannotCatchALimit(t *testing.T) {
	for source, limit := range map[string]string{
		`try last(repeat(1)) catch 0`:      budget.Steps,
		`try ("x" * 1e9) catch 0`:          budget.Memory,
		`(.b[1e8] = 1)? // 0`:              budget.Memory,
		strings.Repeat("-", 20_000) + ".a": budget.Nesting,
	} {
		_, err := outputs(source, budget.Limits{Steps: 1000, Memory: 64 << 20})
		if stopped, ok := errors.AsType[*budget.LimitError](err); !ok || stopped.Limit != limit {
			t.Errorf("%.40s ended with %v, want the limit %s", source, err, limit)
		}
	}
}

// FuzzProgram looks for panics, in the messages for bad programs too.
func FuzzProgram(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 10 {
		f.Add("0 as $x | " + randomProgram(r, 3))
	}
	for s := range builtins() {
		call := strings.Replace(s.name+"("+strings.TrimSuffix(strings.Repeat(".b;", s.arity), ";")+")", "()", "", 1)
		f.Add(`(.., "%a(", -1e300, nan) | ` + call + "?")
	}
	f.Add(`import "a" as b {c: 1}; . as {a: [$a], $b} ?// $c | @sh "x\($__loc__)" # d`)
	f.Fuzz(func(t *testing.T, source string) {
		result, err := outputs(source, budget.Limits{Steps: 5000, Memory: 16 << 20, Timeout: time.Second})
		if err == errEmpty || err == errStop || err == errTail {
			t.Fatalf("%v escaped, after %s", err, result)
		}
	})
}
