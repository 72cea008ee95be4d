package calc

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/calc/internal/bignum"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

var exprSpec = &tool.Spec{
	Name:    "expr",
	Summary: "Print the value of an expression.",
	Usage:   "EXPRESSION",
	Notes: `Operators, from the loosest to the tightest:
  |    &    < <= = == != >= >    + -    * / %    STRING : REGEXP
  match STRING REGEXP, substr STRING POS LENGTH, index STRING CHARS,
  length STRING, + TOKEN, ( EXPRESSION )
The status is 1 if the value is empty or 0, and 2 if the expression is invalid.`,
	UsageStatus: 2,
	Raw:         true,
	Run:         runExpr,
}

const maxExprDepth = 10000

// exprLevels lists the binary operators by rising precedence.
var exprLevels = [][]string{
	{"|"}, {"&"}, {"<", "<=", "=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}, {":"},
}

// exprParser evaluates as it parses. Every value is a string.
type exprParser struct {
	*tool.Call
	calc  bignum.Calc
	args  []string
	next  int
	depth int
}

func runExpr(c *tool.Call) int {
	p := exprParser{Call: c, calc: bignum.Calc{Meter: c.Meter}, args: c.RawOperands()}
	value := p.binary(0, true)
	if p.next < len(p.args) {
		p.syntaxError("unexpected argument " + tool.QuoteText(p.args[p.next]))
	}
	c.Out.Line(value)
	if isNull(value) {
		return 1
	}
	return 0
}

func isNull(value string) bool {
	return value == "" || isInteger(value) && strings.Trim(value, "-0") == ""
}

func (p *exprParser) syntaxError(problem string) { p.Fatalf(2, "syntax error: %s", problem) }

// binary parses the operators of one level. Unless live, errors in values do not count.
func (p *exprParser) binary(level int, live bool) string {
	if level == len(exprLevels) {
		return p.primary(live)
	}
	left := p.binary(level+1, live)
	for p.next < len(p.args) && slices.Contains(exprLevels[level], p.args[p.next]) {
		op := p.take()
		decided := op == "|" && !isNull(left) || op == "&" && isNull(left)
		right := p.binary(level+1, live && !decided)
		if live {
			left = p.apply(op, left, right)
		}
	}
	return left
}

func (p *exprParser) take() string {
	p.Meter.Check()
	if p.next == len(p.args) {
		p.syntaxError("missing argument after " + tool.QuoteText(p.args[p.next-1]))
	}
	p.next++
	return p.args[p.next-1]
}

func (p *exprParser) primary(live bool) string {
	p.depth++
	defer func() { p.depth-- }()
	p.Meter.Nest(p.depth, maxExprDepth)
	token := p.take()
	switch token {
	case "+":
		return p.take()
	case "length":
		return strconv.Itoa(p.length(p.primary(live)))
	case "match":
		if text, pattern := p.primary(live), p.primary(live); live {
			return p.match(text, pattern)
		}
	case "index":
		return p.index(p.primary(live), p.primary(live))
	case "substr":
		return p.substr(p.primary(live), p.primary(live), p.primary(live))
	case ")":
		p.syntaxError("unexpected ')'")
	case "(":
		value := p.binary(0, live)
		if p.next == len(p.args) {
			p.syntaxError("expecting ')' after " + tool.QuoteText(p.args[p.next-1]))
		}
		if closer := p.take(); closer != ")" {
			p.syntaxError("expecting ')' instead of " + tool.QuoteText(closer))
		}
		return value
	}
	return token
}

func (p *exprParser) apply(op, left, right string) string {
	switch op {
	case "|":
		if isNull(left) {
			left = right
		}
		if isNull(left) {
			return "0"
		}
		return left
	case "&":
		if isNull(left) || isNull(right) {
			return "0"
		}
		return left
	case ":":
		return p.match(left, right)
	case "+", "-", "*", "/", "%":
		return p.arithmetic(op, p.integer(left), p.integer(right))
	}
	order := strings.Compare(left, right)
	if isInteger(left) && isInteger(right) {
		order = p.integer(left).Cmp(p.integer(right))
	}
	holds := [...][]string{{"<", "<=", "!="}, {"<=", "=", "==", ">="}, {">", ">=", "!="}}
	if slices.Contains(holds[order+1], op) {
		return "1"
	}
	return "0"
}

func (p *exprParser) integer(text string) *big.Int {
	if !isInteger(text) {
		p.Fatalf(2, "non-integer argument")
	}
	digits, negative := strings.CutPrefix(text, "-")
	n := p.calc.Parse(digits, 10)
	if negative {
		n.Neg(n)
	}
	return n
}

func (p *exprParser) arithmetic(op string, a, b *big.Int) string {
	var n *big.Int
	switch {
	case op == "+":
		n = p.calc.New(a, b).Add(a, b)
	case op == "-":
		n = p.calc.New(a, b).Sub(a, b)
	case op == "*":
		n = p.calc.Mul(a, b)
	case b.Sign() == 0:
		p.Fatalf(2, "division by zero")
	case op == "/":
		n = p.calc.Quo(a, b)
	default:
		_, n = p.calc.QuoRem(a, b)
	}
	if n.Sign() < 0 {
		return "-" + p.calc.Text(n)
	}
	return p.calc.Text(n)
}

func (p *exprParser) match(text, pattern string) string {
	var flags regex.Flags
	if !p.UTF8() {
		flags = regex.Bytes
	}
	re, err := regex.Compile(pattern, regex.Basic, flags)
	if err != nil {
		p.Fatalf(2, "%s", err)
	}
	groups := re.FindStringSubmatch(p.Meter, text, 0, nil)
	matched := groups != nil && groups[0] == 0
	switch {
	case re.NumGroups() > 0 && matched && groups[2] >= 0:
		return text[groups[2]:groups[3]]
	case re.NumGroups() > 0:
		return ""
	case matched:
		return strconv.Itoa(p.length(text[:groups[1]]))
	}
	return "0"
}

func (p *exprParser) length(text string) int {
	if p.UTF8() {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}

// skip returns the offset of the character that follows the first n.
func (p *exprParser) skip(text string, n int) int {
	if !p.UTF8() {
		return min(n, len(text))
	}
	for offset := range text {
		n--
		if n < 0 {
			return offset
		}
	}
	return len(text)
}

func (p *exprParser) index(text, chars string) string {
	wide := p.UTF8()
	for position := 1; text != ""; position++ {
		p.Meter.Check()
		size := 1
		if wide {
			_, size = utf8.DecodeRuneInString(text)
		}
		if strings.Contains(chars, text[:size]) {
			return strconv.Itoa(position)
		}
		text = text[size:]
	}
	return "0"
}

func (p *exprParser) substr(text, position, length string) string {
	if !allDigits(position) || !allDigits(length) {
		return ""
	}
	from, _ := strconv.Atoi(position) // too large a number is clamped
	n, _ := strconv.Atoi(length)
	if from == 0 {
		return ""
	}
	text = text[p.skip(text, from-1):]
	return text[:p.skip(text, n)]
}
