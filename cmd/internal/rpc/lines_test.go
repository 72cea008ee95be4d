package rpc

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// No message over the limit gets through, and each refusal is JSON.
func FuzzLines(f *testing.F) {
	const most = 40
	long := strings.Repeat("x", most)
	f.Add(`{"id":1,"method":"hello"}` + "\n\n" + `{"id":"a-b","params":"` + long + `"}`)
	f.Add(`{"id":2,"jsonrpc":"2.0","result":"` + long + "\"}\r\n")
	f.Add(`{"id":007,"params":"` + long + `"}`)
	f.Fuzz(func(t *testing.T, input string) {
		var refusals bytes.Buffer
		channel := newLines(strings.NewReader(input), &refusals, most, func() {})
		for {
			message, err := channel.Recv()
			if err != nil {
				break
			}
			if len(bytes.TrimSuffix(message, []byte("\n"))) > most {
				refusals.Write(append(message, '\n')) // It can only stand for an answer that was too long.
			}
		}
		for line := range strings.Lines(refusals.String()) {
			if !json.Valid([]byte(line)) || !strings.Contains(line, "is over the limit of 40") {
				t.Errorf("this is no refusal: %q", line)
			}
		}
	})
}

// Any bytes survive the wire, and no JSON upsets their decoder.
func FuzzData(f *testing.F) {
	for _, seed := range []string{"é", "\xff\x00", `{"base64":"/w=="}`, `{}`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		var got data
		_ = json.Unmarshal(sent, &got) // Most inputs are refused.
		wire, err := json.Marshal(data(sent))
		if err == nil {
			err = json.Unmarshal(wire, &got)
		}
		if err != nil || !bytes.Equal(got, sent) {
			t.Errorf("%q came back as %q: %v", sent, got, err)
		}
	})
}
