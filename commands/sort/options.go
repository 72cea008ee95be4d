package sort

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// orderingLetters are the options that a key may carry, in the order that messages list them.
const orderingLetters = "bdfghiMnRrV"

func parseOrder(c *tool.Call) *order {
	o := &order{eol: '\n', separator: -1, unique: c.Has("u"), parallel: true}
	if c.Has("z") {
		o.eol = 0
	}
	global := wholeLine()
	for _, f := range c.Flags {
		switch f.Name {
		case "k":
			c.Meter.Alloc(256)
			o.keys = append(o.keys, parseKey(c, f.Value))
		case "t":
			o.setSeparator(c, f.Value)
		case "sort":
			words := []string{"general-numeric", "human-numeric", "month", "numeric", "random", "version"}
			i := slices.Index(words, c.Choose("--sort", f.Value, words...))
			global.letters += "ghMnRV"[i : i+1]
		case "S":
			checkCount(c, "-S", strings.TrimSuffix(f.Value, "%"), "bkKmMgGtTPEZY")
		case "parallel":
			n := checkCount(c, "--parallel", f.Value, "")
			if n == 0 {
				c.Fatalf(trouble, "number in parallel must be nonzero")
			}
			o.parallel = n > 1
		case "b":
			global.from.skipBlanks, global.to.skipBlanks = true, true
			global.letters += f.Name
		case "d", "f", "g", "h", "i", "M", "n", "R", "r", "V":
			global.letters += f.Name
		}
	}
	o.resolveKeys(c, global)
	return o
}

func wholeLine() key { return key{to: position{field: math.MaxInt}} }

// resolveKeys hands the global options to the keys that have none, and adds the
// whole line as the last resort.
func (o *order) resolveKeys(c *tool.Call, global key) {
	for i := range o.keys {
		if k := &o.keys[i]; k.letters == "" {
			k.letters, k.from.skipBlanks, k.to.skipBlanks = global.letters, global.from.skipBlanks, global.to.skipBlanks
		}
	}
	if len(o.keys) == 0 && strings.Trim(global.letters, "r") != "" {
		o.keys = append(o.keys, global)
	}
	o.stable = len(o.keys) > 0 && (o.unique || c.Has("s"))
	if !o.stable {
		last := wholeLine()
		if strings.Contains(global.letters, "r") {
			last.letters = "r"
		}
		o.keys = append(o.keys, last)
	}
	for i := range o.keys {
		o.keys[i].resolve(c)
	}
	if slices.ContainsFunc(o.keys, func(k key) bool { return k.kind == 'R' }) {
		o.seed = randomSeed(c)
	}
}

// resolve turns the key's letters into its way of comparing.
func (k *key) resolve(c *tool.Call) {
	has := func(letter rune) bool { return strings.ContainsRune(k.letters, letter) }
	k.reverse, k.fold = has('r'), has('f')
	listed, kinds := "", 0
	for _, letter := range orderingLetters {
		if !has(letter) || letter == 'b' || letter == 'r' || letter == 'i' && has('d') {
			continue
		}
		listed += string(letter)
		switch letter {
		case 'd', 'i':
			k.keep = byte(letter)
		case 'g', 'h', 'M', 'n':
			k.kind = byte(letter)
			kinds++
		case 'R', 'V':
			if k.kind != 'R' {
				k.kind = byte(letter)
			}
		}
	}
	if strings.ContainsAny(listed, "diRV") {
		kinds++
	}
	if kinds > 1 {
		c.Fatalf(trouble, "options '-%s' are incompatible", listed)
	}
}

func randomSeed(c *tool.Call) uint64 {
	var seed [16]byte
	if name, ok := c.Lookup("random-source"); ok {
		r := open(c, name, "open failed")
		if _, err := io.ReadFull(r, seed[:]); err != nil {
			c.Fatalf(trouble, "%s: end of file", tool.QuoteText(name))
		}
		r.Close()
	} else {
		c.System.Random(seed[:])
	}
	return binary.LittleEndian.Uint64(seed[:]) ^ mix(binary.LittleEndian.Uint64(seed[8:]))
}

func (o *order) setSeparator(c *tool.Call, text string) {
	switch {
	case text == "":
		c.Fatalf(trouble, "empty tab")
	case text == `\0`:
		text = "\x00"
	case len(text) > 1:
		c.Fatalf(trouble, "multi-character tab %s", tool.QuoteText(text))
	}
	if o.separator >= 0 && o.separator != int(text[0]) {
		c.Fatalf(trouble, "incompatible tabs")
	}
	o.separator = int(text[0])
}

// keyParser reads one KEYDEF.
type keyParser struct {
	c          *tool.Call
	spec, rest string
	letters    string
}

func parseKey(c *tool.Call, spec string) key {
	p := keyParser{c: c, spec: spec, rest: spec}
	k := wholeLine()
	k.from = p.position("invalid number at field start", true)
	if p.take(",") {
		k.to = p.position("invalid number after ','", false)
	}
	if p.rest != "" {
		p.fail("stray character in field spec")
	}
	k.letters = p.letters
	return k
}

func (p *keyParser) fail(problem string) {
	p.c.Fatalf(trouble, "%s: invalid field specification %s", problem, tool.QuoteText(p.spec))
}

func (p *keyParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *keyParser) number(problem string) int {
	text := strings.TrimPrefix(strings.TrimLeft(p.rest, " "), "+")
	rest := strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		p.c.Fatalf(trouble, "%s: invalid count at start of %s", problem, tool.QuoteText(p.rest))
	}
	n, _ := strconv.Atoi(text[:len(text)-len(rest)]) // it saturates, which is what is wanted
	p.rest = rest
	return min(n, math.MaxInt/2)
}

func (p *keyParser) position(problem string, start bool) position {
	at := position{field: p.number(problem) - 1}
	if at.field < 0 {
		p.fail("field number is zero")
	}
	if p.take(".") {
		at.char = p.number("invalid number after '.'")
		if start {
			at.char--
			if at.char < 0 {
				p.fail("character offset is zero")
			}
		}
	}
	rest := strings.TrimLeft(p.rest, orderingLetters)
	letters := p.rest[:len(p.rest)-len(rest)]
	at.skipBlanks = strings.Contains(letters, "b")
	p.letters, p.rest = p.letters+letters, rest
	return at
}

// rewriteOldKeys turns +POS1 [-POS2], which count from 0, into -k.
func rewriteOldKeys(args []string) []string {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "+") }) {
		return args
	}
	var out []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(out, args[i:]...)
		}
		field, char, letters, ok := oldPosition(args[i], "+")
		if !ok || i > 0 && slices.Contains([]string{"-k", "-o", "-t"}, args[i-1]) {
			out = append(out, args[i])
			continue
		}
		spec := "-k" + strconv.Itoa(field+1) + "." + strconv.Itoa(char+1) + letters
		if i+1 < len(args) {
			if field, char, letters, ok = oldPosition(args[i+1], "-"); ok {
				if char > 0 {
					field++
				}
				spec += "," + strconv.Itoa(max(field, 1)) + "." + strconv.Itoa(char) + letters
				i++
			}
		}
		out = append(out, spec)
	}
	return out
}

func oldPosition(arg, sign string) (field, char int, letters string, ok bool) {
	text, signed := strings.CutPrefix(arg, sign)
	numbers := strings.TrimRight(text, orderingLetters)
	first, second, dotted := strings.Cut(numbers, ".")
	field, err := strconv.Atoi(first)
	if err == nil && dotted {
		char, err = strconv.Atoi(second)
	}
	return field, char, text[len(numbers):], signed && err == nil && field >= 0 && char >= 0
}
