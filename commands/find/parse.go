package find

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// parser compiles find's expression to closures.
type parser struct {
	*finder
	args        []string
	previous    string // the last operator or predicate
	depth       int
	hasAction   bool
	deletes     bool
	prunes      bool
	dayEnd      time.Time // what ages are counted from
	regexSyntax string
	listFile    string
}

const (
	maxNesting = 1000
	testCost   = 256 // about what one compiled predicate takes
)

func (p *parser) fatal(format string, args ...any) { p.c.Fatalf(1, format, args...) }

func (p *parser) parse() test {
	expression := always
	if len(p.args) > 0 {
		expression = p.list()
	}
	if len(p.args) > 0 {
		p.fatal("you have too many ')'")
	}
	if p.deletes && p.prunes && !p.depthFirst {
		p.fatal("The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  " +
			"If you want to carry on anyway, just explicitly use the -depth option.")
	}
	p.depthFirst = p.depthFirst || p.deletes
	if p.hasAction {
		return expression
	}
	show := printPath(p.c.Out, '\n')
	return func(e *file) bool { return expression(e) && !p.quit && show(e) }
}

func always(*file) bool { return true }

func (p *parser) sees(words ...string) bool {
	return len(p.args) > 0 && slices.Contains(words, p.args[0])
}

func (p *parser) accept(words ...string) bool {
	if !p.sees(words...) {
		return false
	}
	p.previous, p.args = p.args[0], p.args[1:]
	return true
}

func (p *parser) list() test {
	parts := []test{p.or()}
	for p.accept(",", "-,") {
		parts = append(parts, p.or())
	}
	return p.chain(parts, func(bool) bool { return false })
}

func (p *parser) or() test {
	parts := []test{p.and()}
	for p.accept("-o", "-or") {
		parts = append(parts, p.and())
	}
	return p.chain(parts, func(result bool) bool { return result })
}

func (p *parser) and() test {
	parts := []test{p.not()}
	for p.accept("-a", "-and") || len(p.args) > 0 && !p.sees("-o", "-or", ",", ")", "-,", "-)") {
		parts = append(parts, p.not())
	}
	return p.chain(parts, func(result bool) bool { return !result })
}

// chain runs parts in order until one's result settles the whole.
func (p *parser) chain(parts []test, settles func(bool) bool) test {
	if len(parts) == 1 {
		return parts[0]
	}
	f := p.finder
	return func(e *file) (result bool) {
		for _, part := range parts {
			result = part(e)
			if settles(result) || f.quit {
				break
			}
		}
		return result
	}
}

func (p *parser) not() test {
	negated := false
	for p.accept("!", "-not", "-!") {
		negated = !negated
	}
	operand := p.primary()
	if negated {
		return func(e *file) bool { return !operand(e) }
	}
	return operand
}

// needOnlyTypes are the predicates that look at no more of a file than its name and type.
var needOnlyTypes = strings.Fields(`-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype
	-type -true -false -maxdepth -mindepth -depth -d -prune -quit -print -print0 -delete -exec -execdir`)

func (p *parser) primary() test {
	p.c.Meter.Check()
	p.c.Meter.Alloc(testCost)
	switch {
	case len(p.args) == 0 && p.previous == "(":
		p.fatal("invalid expression; expected to find a ')' but didn't see one. Perhaps you need an extra predicate after '('")
	case len(p.args) == 0:
		p.fatal("expected an expression after '%s'", p.previous)
	case p.sees(")") && p.previous == "(":
		p.fatal("invalid expression; empty parentheses are not allowed.")
	case p.sees(")"):
		p.fatal("expected an expression between '%s' and ')'", p.previous)
	case p.sees("-o", "-or", "-a", "-and", ","):
		p.fatal("invalid expression; you have used a binary operator '%s' with nothing before it.", p.args[0])
	case p.accept("(", "-("):
		return p.group()
	case !startsExpression(p.args[0]):
		p.c.Errorf("paths must precede expression: `%s'", p.args[0])
		if _, err := p.c.Stat(p.args[0]); err == nil {
			p.c.Errorf("possible unquoted pattern after predicate `%s'?", p.previous)
		}
		p.c.Exit(1)
	}
	p.accept(p.args[0])
	p.needsDetails = p.needsDetails || !slices.Contains(needOnlyTypes, p.previous)
	for _, family := range []func(*parser, string) test{
		(*parser).nameTest, (*parser).fileTest, (*parser).action, (*parser).option, (*parser).ownerTest, (*parser).timeTest,
	} {
		if t := family(p, p.previous); t != nil {
			return t
		}
	}
	p.fatal("unknown predicate `%s'", p.previous)
	return nil
}

func (p *parser) group() test {
	p.depth++
	p.c.Meter.Nest(p.depth, maxNesting)
	inner := p.list()
	if !p.accept(")", "-)") {
		p.fatal("invalid expression; I was expecting to find a ')' somewhere but did not see one.")
	}
	p.depth--
	return inner
}

// argument takes the argument of the predicate just read.
func (p *parser) argument() string {
	if len(p.args) == 0 {
		p.fatal("missing argument to `%s'", p.previous)
	}
	arg := p.args[0]
	p.args = p.args[1:]
	return arg
}

func (p *parser) invalid(arg string) { p.fatal("invalid argument `%s' to `%s'", arg, p.previous) }

func (p *parser) option(name string) test {
	switch name {
	case "-maxdepth":
		p.maxDepth = p.levels()
	case "-mindepth":
		p.minDepth = p.levels()
	case "-depth", "-d":
		p.depthFirst = true
	case "-xdev", "-mount":
		p.oneDevice = true
	case "-follow":
		p.followOperands, p.followAll = true, true
	case "-daystart":
		year, month, day := p.now.Date()
		p.dayEnd = time.Date(year, month, day, 0, 0, 0, 0, p.now.Location()).Add(24 * time.Hour)
	case "-regextype":
		p.regexSyntax = p.argument()
		if !slices.Contains(regexTypes, p.regexSyntax) {
			p.fatal("Unknown regular expression type %s; valid types are ‘%s’.", tool.QuoteText(p.regexSyntax), strings.Join(regexTypes, "’, ‘"))
		}
	case "-files0-from":
		p.listFile = p.argument()
	case "-ignore_readdir_race", "-noignore_readdir_race":
		p.ignoreRaces = name[1] == 'i'
	case "-noleaf", "-warn", "-nowarn":
	case "-help", "--help", "-version", "--version":
		status, _ := p.c.Run(p.c.Ctx, p.c.Args[0], "--"+strings.TrimLeft(name, "-"))
		p.c.Exit(status)
	case "-context":
		p.fatal("invalid predicate -context: SELinux is not enabled.")
	default:
		return nil
	}
	return always
}

func (p *parser) levels() int {
	arg := p.argument()
	n, err := strconv.ParseUint(arg, 10, 31)
	if err != nil {
		p.fatal("Expected a positive decimal integer argument to %s, but got %s", p.previous, tool.QuoteText(arg))
	}
	return int(n)
}
