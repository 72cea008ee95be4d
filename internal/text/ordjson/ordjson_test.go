package ordjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// decodeAll reads input in pieces of the given size, and lists the values and the first error.
func decodeAll(input string, size int, stream, seq bool) string {
	d := Decoder{Stream: stream, Seq: seq, Fill: func() string {
		piece := input[:min(size, len(input))]
		input = input[len(piece):]
		return piece
	}}
	var out []string
	for {
		v, err := d.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				out = append(out, err.Error())
			}
			return strings.Join(out, " ")
		}
		out = append(out, v.String())
	}
}

// The expected text is what jq 1.8.2 prints.
func TestDecode(t *testing.T) {
	for _, row := range [][2]string{
		{`{"b":1,"a":[true,null,{}],"b":2}`, `{"b":2,"a":[true,null,{}]}`},
		{`19.90 1234567890123456789 01 1. .5 +1 -0 0.0 1e2`, `19.90 1234567890123456789 1 1 0.5 1 -0 0.0 1E+2`},
		{`1.5e-10 0.0000001 0.000001 1.10E+3 0.00000000 -inf nan`, `1.5E-10 1E-7 0.000001 1.10E+3 0E-8 -1.7976931348623157e+308 null`},
		{`1"a"2[3]`, `1 "a" 2 [3]`},
		{"\xef\xbb\xbf1", `1`},
		{`"\u00e9\ud83d\ude0e\/\u007f\udc00"`, `"é😎/\u007f�"`},
		{"\"\xff\xe2\x82a\xc0\x80\xed\xa0\x80\xf0\x9f\"", `"��a����"`},
		{`1,2`, `Expected value before ',' at line 1, column 2`},
		{`{} [1 2]`, `{} Expected separator between values at line 1, column 8`},
		{`{1:2}`, `Object keys must be strings at line 1, column 3`},
		{`{"a":1,}`, `Expected another key-value pair at line 1, column 8`},
		{`{"a":}`, `Unmatched '}' at line 1, column 6`},
		{`[1}`, `Objects must consist of key:value pairs at line 1, column 3`},
		{`tru`, `Invalid literal at EOF at line 1, column 3`},
		{`{a:1}`, `Invalid numeric literal at line 1, column 3`},
		{`"a`, `Unfinished string at EOF at line 1, column 2`},
		{`"\ud800"`, `Invalid \uXXXX\uXXXX surrogate pair escape at line 1, column 8`},
		{"[1,\n2\n", `Unfinished JSON term at EOF at line 3, column 0`},
		{strings.Repeat("[", MaxDepth+1), `Exceeds depth limit for parsing at line 1, column 10001`},
	} {
		for _, size := range []int{1, 3, 1 << 20} {
			if got := decodeAll(row[0], size, false, false); got != row[1] {
				t.Errorf("%.40q in pieces of %d: got %s, want %s", row[0], size, got, row[1])
			}
		}
	}
}

func TestStreamEvents(t *testing.T) {
	want := `[[0],1] [[1],[]] [[2],{}] [[3,"a",0],2] [[3,"a",0]] [[3,"a"]] [[3]] [[],3] [[],[]]`
	if got := decodeAll(`[1,[],{},{"a":[2]}] 3 []`, 2, true, false); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFloatText(t *testing.T) {
	v := ArrayOf(Float(1e17), Float(1e15), Float(1e16), Float(12345678901234567890), Float(1e-5), Float(1e-4), Float(1.5e17), Float(-2.5))
	if got, want := v.String(), `[1e+17,1000000000000000,1e+16,12345678901234567000,1e-05,0.0001,1.5e+17,-2.5]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Every version must keep its content, whichever versions are updated or read.
func TestVersionsPersist(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		arrays, arrayModels := []*Array{ArrayOf().Array()}, [][]Value{nil}
		objects, objectModels := []*Object{NewObject(nil, 0)}, [][]Member{nil}
		verify := func(i int) {
			if a := arrays[i]; a.Len() != len(arrayModels[i]) || a.Value().String() != ArrayOf(arrayModels[i]...).String() {
				t.Fatalf("array version %d is %s, want %s", i, a.Value(), arrayModels[i])
			}
			if o := objects[i]; o.Len() != len(objectModels[i]) || o.Value().String() != ObjectOf(objectModels[i]...).String() {
				t.Fatalf("object version %d is %s, want %s", i, o.Value(), objectModels[i])
			}
		}
		for step := range 400 {
			from := step
			if random.IntN(40) == 0 {
				from = random.IntN(step + 1)
				verify(random.IntN(step + 1))
			}
			items := slices.Clone(arrayModels[from])
			at := random.IntN(len(items) + 1)
			if random.IntN(3) == 0 {
				at = len(items) + random.IntN(2)
			}
			items = append(items, make([]Value, max(at+1-len(items), 0))...)
			items[at] = Int(step)
			arrays, arrayModels = append(arrays, arrays[from].With(nil, at, Int(step))), append(arrayModels, items)

			key, members := fmt.Sprint(random.IntN(80)), slices.Clone(objectModels[from])
			at = slices.IndexFunc(members, func(m Member) bool { return m.Key == key })
			var next *Object
			switch {
			case at < 0:
				next, members = objects[from].With(nil, key, Int(step)), append(members, Member{key, Int(step)})
			case random.IntN(2) == 0:
				next, members[at].Value = objects[from].With(nil, key, Int(step)), Int(step)
			default:
				next, members = objects[from].Without(nil, key), slices.Delete(members, at, at+1)
			}
			objects, objectModels = append(objects, next), append(objectModels, members)
		}
		for _, i := range random.Perm(len(arrays)) {
			verify(i)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.50,"x\n\u00e9"],"b":null}`, "\x1e1 [", `-1e+5 "\ud83d\ude0e"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for mode := range 4 {
			whole, pieces := decodeAll(input, len(input), mode&1 != 0, mode&2 != 0), decodeAll(input, 2, mode&1 != 0, mode&2 != 0)
			if whole != pieces {
				t.Fatalf("mode %d: whole gives %s, pieces give %s", mode, whole, pieces)
			}
		}
		v, err := Parse([]byte(input))
		if err != nil {
			if json.Valid([]byte(input)) && !strings.Contains(err.Error(), "surrogate") {
				t.Fatalf("valid JSON refused: %v", err)
			}
			return
		}
		text := Marshal(v)
		again, err := Parse(MarshalIndent(v, " "))
		if err != nil || !json.Valid(text) || !bytes.EqualFold(text, Marshal(again)) {
			t.Fatalf("%s came back as %s (%v)", text, again, err)
		}
	})
}
