package jsonx

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":null}],"c":"é"}`, "\uFEFF[1.50]\r\n", `{"a":1,"a":2}`, `{"a":`, "\"\xff\"", `"\ud800"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Parse(data)
		if err != nil {
			if err.Line < 1 || err.Line > bytes.Count(data, []byte("\n"))+1 || err.Column < 1 {
				t.Fatalf("%v is not a place in the text", err)
			}
			return
		}
		if again, err := Parse(Pretty(v)); err != nil || !Equal(v, again) || !json.Valid(trimBOM(data)) {
			t.Fatalf("%q does not survive printing: %v", data, err)
		}
		Walk(v, nil, func(_ Value, p Path) { Locate(data, p) })
	})
}
