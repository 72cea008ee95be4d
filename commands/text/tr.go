package text

import (
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var trSpec = &tool.Spec{
	Name: "tr", Summary: "Translate, delete or squeeze the bytes of standard input.", Usage: "[OPTION]... STRING1 [STRING2]",
	Options: []tool.Option{
		{Spec: "-c, -C, --complement", Help: "use the bytes that are not in STRING1"},
		{Spec: "-d, --delete", Help: "delete the bytes in STRING1"},
		{Spec: "-s, --squeeze-repeats", Help: "print one byte for each run of a byte in the last STRING"},
		{Spec: "-t, --truncate-set1", Help: "cut STRING1 to the length of STRING2"},
	},
	Notes:   `A STRING may hold \NNN, \n and the like, ranges (a-z), classes ([:upper:]), [=c=] and repeats ([c*], [c*N]).`,
	InOrder: true,
	Run:     runTr,
}

// translator is what tr does to each byte. The flags are 0 or 1, so that the
// loops over the input need no branches.
type translator struct {
	to                  [256]byte
	deleted, squeezed   [256]uint8
	deleting, squeezing bool
	last                int // the byte printed last, or -1
}

func runTr(c *tool.Call) int {
	t := newTranslator(c)
	r := c.NewReader(c.Stdin)
	for in := r.Peek(); in != nil; in = r.Peek() {
		c.Meter.Check()
		out := c.Out.Space()
		in = in[:min(len(in), len(out))]
		r.Skip(len(in))
		n := len(in)
		if t.deleting {
			n = t.remove(out, in)
		} else {
			t.translate(out, in)
		}
		if t.squeezing {
			n = t.squeeze(out[:n])
		}
		c.Out.Advance(n)
	}
	if r.Err() != nil {
		return c.Errorf("read error: %s", vfs.Reason(r.Err()))
	}
	return 0
}

func (t *translator) translate(out, in []byte) {
	to := &t.to
	for len(in) >= 8 && len(out) >= 8 {
		out[0], out[1], out[2], out[3] = to[in[0]], to[in[1]], to[in[2]], to[in[3]]
		out[4], out[5], out[6], out[7] = to[in[4]], to[in[5]], to[in[6]], to[in[7]]
		in, out = in[8:], out[8:]
	}
	for i, b := range in {
		out[i] = to[b]
	}
}

func (t *translator) remove(out, in []byte) int {
	n := 0
	for _, b := range in {
		out[n] = b
		n += int(t.deleted[b] ^ 1)
	}
	return n
}

func (t *translator) squeeze(data []byte) int {
	n, last := 0, t.last
	for _, b := range data {
		var same uint8
		if int(b) == last {
			same = 1
		}
		data[n] = b
		n += int(same&t.squeezed[b] ^ 1)
		last = int(b)
	}
	t.last = last
	return n
}

func newTranslator(c *tool.Call) *translator {
	t := &translator{deleting: c.Has("d"), squeezing: c.Has("s"), last: -1}
	checkTrOperands(c, t.deleting, t.squeezing)
	for b := range t.to {
		t.to[b] = byte(b)
	}
	first := parseByteSet(c, c.Operands[0])
	second := first
	if len(c.Operands) > 1 {
		second = parseByteSet(c, c.Operands[1])
	}
	if first.fills > 0 {
		c.Fatalf(1, "the [c*] repeat construct may not appear in string1")
	}
	if c.Has("c") {
		first.complement()
	}
	switch {
	case second.fills > 1:
		c.Fatalf(1, "only one [c*] repeat construct may appear in string2")
	case t.deleting && second.fills > 0:
		c.Fatalf(1, "the [c*] construct may appear in string2 only when translating")
	case t.deleting:
		t.deleted = first.members()
	case len(c.Operands) > 1:
		fitSets(c, first, second)
		t.pair(first.runs, second.runs)
	}
	t.squeezed = second.members()
	return t
}

func checkTrOperands(c *tool.Call, deleting, squeezing bool) {
	n := len(c.Operands)
	switch {
	case n == 1 && deleting && squeezing:
		c.Exit(c.UsageError("missing operand after %s\nTwo strings must be given when both deleting and squeezing repeats.", tool.QuoteText(c.Operands[0])))
	case n == 1 && !deleting && !squeezing:
		c.Exit(c.UsageError("missing operand after %s\nTwo strings must be given when translating.", tool.QuoteText(c.Operands[0])))
	case n == 2 && deleting && !squeezing:
		c.Exit(c.UsageError("extra operand %s\nOnly one string may be given when deleting without squeezing repeats.", tool.QuoteText(c.Operands[1])))
	case deleting && !squeezing:
		c.WantOperands(1, 1)
	}
	c.WantOperands(1, 2)
}

// fitSets checks that first can be translated to second, and makes second long enough.
func fitSets(c *tool.Call, first, second *byteSet) {
	second.fillTo(first.length)
	switch {
	case second.hasEquivalence:
		c.Fatalf(1, "[=c=] expressions may not appear in string2 when translating")
	case second.hasOtherClass:
		c.Fatalf(1, "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'")
	case !c.Has("c") && !caseClassesAlign(first, second):
		c.Fatalf(1, "misaligned [:upper:] and/or [:lower:] construct")
	case first.length <= second.length || c.Has("t"):
	case second.length == 0:
		c.Fatalf(1, "when not truncating set1, string2 must be non-empty")
	case second.endsInClass:
		c.Fatalf(1, "when translating with string1 longer than string2,\nthe latter string must not end with a character class")
	default:
		second.add(second.runs[len(second.runs)-1].b, first.length-second.length)
	}
	if !c.Has("c") || !first.hasClass {
		return
	}
	for _, run := range second.runs {
		if run.b != second.runs[0].b || second.length != first.length {
			c.Fatalf(1, "when translating with complemented character classes,\nstring2 must map all characters in the domain to one")
		}
	}
}

// caseClassesAlign reports whether each [:upper:] or [:lower:] of second faces one in first.
func caseClassesAlign(first, second *byteSet) bool {
	starts := first.caseStarts()
	for at := range second.caseStarts() {
		if !starts[at] && at <= first.length {
			return false
		}
	}
	return true
}

// pair maps the bytes of one set to those at the same places in the other.
func (t *translator) pair(from, to []byteRun) {
	for len(from) > 0 && len(to) > 0 {
		n := min(from[0].n, to[0].n)
		if n > 0 {
			t.to[from[0].b] = to[0].b
		}
		left, right := from[0].n-n, to[0].n-n
		if left == 0 {
			from = from[1:]
		} else {
			from[0].n = left
		}
		if right == 0 {
			to = to[1:]
		} else {
			to[0].n = right
		}
	}
}
