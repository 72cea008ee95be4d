package store

import (
	"slices"
	"testing"
)

// An index that can be read is the same after it has been written and read again.
func FuzzIndex(f *testing.F) {
	entries := []Entry{{File: File{Path: "a", Mode: Regular}, IntentToAdd: true}, {File: File{Path: "a.b/c", Mode: Symlink}, Stage: 2, AssumeUnchanged: true}}
	data := encodeIndex(entries)
	f.Add(data[:len(data)-idSize])
	f.Add(slices.Concat([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x01"), make([]byte, 63), []byte("a\x00TREE\x00\x00\x00\x00")))
	f.Fuzz(func(t *testing.T, body []byte) {
		first, err := decodeIndex(slices.Concat(body, make([]byte, idSize)), func(int) {}) // A sum of zero is not checked.
		if err != nil {
			return
		}
		if second, err := decodeIndex(encodeIndex(first), func(int) {}); err != nil || !slices.Equal(first, second) {
			t.Errorf("%v became %v, %v", first, second, err)
		}
	})
}

// Any text is taken apart to its end or refused, and any value is read back as it was written.
func FuzzConfig(f *testing.F) {
	f.Add("[a \"b\\\"\"] c\n\td = \" e\\\n\" f ;g\n# h")
	f.Fuzz(func(t *testing.T, text string) {
		for rest := text + "\n"; rest != ""; {
			part, ok := parseConfigPart(rest, "a")
			if !ok {
				break
			}
			if part.text == "" {
				t.Fatalf("stuck at %q", rest)
			}
			rest = rest[len(part.text):]
		}
		if part, ok := parseConfigPart(variablePart("a.b", text).text, "a"); !ok || part.setting.Value != text {
			t.Errorf("%q became %q", text, part.setting.Value)
		}
	})
}
