package view

import (
	"strconv"
	"strings"
	"testing"
)

func TestIdentityIsNotEquality(t *testing.T) {
	whole := strings.Repeat("ab", 8)
	if !Same(whole[:2], whole[:2]) || Same(whole[:2], whole[2:4]) || Same(whole[:2], whole[:4]) {
		t.Error("Same does not go by place and length")
	}
	if offset, ok := Offset(whole, whole[6:8]); !ok || offset != 6 {
		t.Errorf("a part is at %d, %v; want 6", offset, ok)
	}
	if _, ok := Offset(whole[4:], whole[:2]); ok {
		t.Error("text before the start counts as a part")
	}
}

func TestReopenLeavesEarlierStringsAlone(t *testing.T) {
	first := String(append(make([]byte, 0, 8), "abc"...))
	second := String(append(Reopen(first, 5), "de"...))
	if first != "abc" || second != "abcde" || Address(first) != Address(second) {
		t.Errorf("got %q and %q, which should share their bytes", first, second)
	}
}

var (
	block    = make([]byte, 64<<10)
	keptText string
	keptData []byte
)

func compare(b *testing.B, withView, safely func()) {
	for name, f := range map[string]func(){"view": withView, "safe": safely} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f()
			}
		})
	}
}

func BenchmarkString(b *testing.B) {
	compare(b, func() { keptText = String(block) }, func() { keptText = string(block) })
}

func BenchmarkBytes(b *testing.B) {
	line := string(block[:80])
	compare(b, func() { keptData = Bytes(line) }, func() { keptData = []byte(line) })
}

func BenchmarkReopen(b *testing.B) {
	head := String(block[:len(block)-1])
	compare(b, func() { keptText = String(append(Reopen(head, 1), 'x')) }, func() { keptText = head + "x" })
}

func BenchmarkSame(b *testing.B) {
	x, y, same := string(block), string(block), false
	compare(b, func() { same = Same(x, y) }, func() { same = x == y })
	_ = same
}

func BenchmarkRef(b *testing.B) {
	text := strconv.Itoa(b.N + 1000)
	refs, boxes := make([]Ref, 1), make([]any, 1)
	compare(b, func() { refs[0] = TextRef(text) }, func() { boxes[0] = text })
}
