package ordjson

import "github.com/vbash-dev/vbash/internal/budget"

// Most arrays and objects are well formed and lie within one piece of input. Those
// are read here by plain recursion, which gathers their parts on the Go stack, where
// a write needs no barrier. Anything else is left to the Decoder's tokens.

const (
	quickDepth    = 64
	quickFailures = 4 // in one piece, since each may have read all the rest of it
)

// quickly reads the container that starts at d.pos, if it can.
func (d *Decoder) quickly() bool {
	if d.Stream || d.Seq || d.hasNext || d.failures >= quickFailures || len(d.open) >= MaxDepth-quickDepth {
		return false
	}
	v, end := quickValue(d.Meter, d.window, d.pos, 0)
	if end < 0 {
		d.failures++
		return false
	}
	d.next, d.hasNext, d.pos = v, true, end
	return true
}

// nextByte skips white space. At the end it returns 0.
func nextByte(s string, i int) (byte, int) {
	for ; uint(i) < uint(len(s)); i++ {
		if c := s[i]; c > ' ' || !endsWord[c] {
			return c, i
		}
	}
	return 0, i
}

// quickValue reads the value at or after i. It returns where that ends, or -1.
func quickValue(m *budget.Meter, s string, i, depth int) (Value, int) {
	c, i := nextByte(s, i)
	switch {
	case c == '"':
		text, end := quickString(m, s, i+1)
		return String(text), end
	case c == '{' && depth < quickDepth:
		return quickObject(m, s, i+1, depth+1)
	case c == '[' && depth < quickDepth:
		return quickArray(m, s, i+1, depth+1)
	}
	for end := i; end < len(s); end++ {
		if !endsWord[s[end]] {
			continue
		} else if end == i {
			break
		}
		v, problem := wordValue(s[i:end])
		if problem != "" {
			break
		}
		return v, end
	}
	return Value{}, -1
}

func quickString(m *budget.Meter, s string, start int) (string, int) {
	end := start + plainPrefix(s[start:])
	if end < len(s) && s[end] == '"' {
		return s[start:end], end + 1
	}
	for ; end < len(s) && s[end] != '"'; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	if end < len(s) {
		if text, problem := unquote(m, s[start:end]); problem == "" {
			return text, end + 1
		}
	}
	return "", -1
}

func quickArray(m *budget.Meter, s string, i, depth int) (Value, int) {
	var room [16]Value
	items := room[:0]
	c, i := nextByte(s, i)
	for ; c != ']'; i++ {
		var v Value
		v, i = quickValue(m, s, i, depth)
		if i < 0 {
			return Value{}, -1
		}
		items = append(Grow(m, items, 1), v)
		c, i = nextByte(s, i)
		if c == ']' {
			break
		} else if c != ',' {
			return Value{}, -1
		}
		if len(items)&1023 == 0 {
			check(m)
		}
	}
	return CopyArray(m, items), i + 1
}

func quickObject(m *budget.Meter, s string, i, depth int) (Value, int) {
	var room [12]Member
	members := room[:0]
	c, i := nextByte(s, i)
	for ; c != '}'; i++ {
		var member Member
		c, i = nextByte(s, i)
		if c != '"' {
			return Value{}, -1
		}
		member.Key, i = quickString(m, s, i+1)
		if i < 0 {
			return Value{}, -1
		}
		c, i = nextByte(s, i)
		if c != ':' {
			return Value{}, -1
		}
		member.Value, i = quickValue(m, s, i+1, depth)
		if i < 0 {
			return Value{}, -1
		}
		members = append(Grow(m, members, 1), member)
		c, i = nextByte(s, i)
		if c == '}' {
			break
		} else if c != ',' {
			return Value{}, -1
		}
		if len(members)&1023 == 0 {
			check(m)
		}
	}
	return copyObject(m, members), i + 1
}

// copyObject is ObjectOf under a budget.
func copyObject(m *budget.Meter, members []Member) Value {
	o := NewObject(m, len(members))
	if len(members) < shareFrom && !repeatsKey(members) {
		o.members = append(o.members, members...)
		return o.Value()
	}
	for _, member := range members {
		check(m)
		o.Set(m, member.Key, member.Value)
	}
	return o.Value()
}

// repeatsKey reports whether two of a few members have one key.
func repeatsKey(members []Member) bool {
	var seen uint64 // a bit for each key, so that most keys need no search
	for i := range members {
		key := members[i].Key
		bit := keyBit(key)
		for j := 0; seen&bit != 0 && j < i; j++ {
			if members[j].Key == key {
				return true
			}
		}
		seen |= bit
	}
	return false
}

func keyBit(key string) uint64 {
	if key == "" {
		return 1
	}
	return 1 << ((uint(len(key))*7 + uint(key[0]) + uint(key[len(key)-1])*3) % 64)
}
