package parse

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// token is one word, keyword, operator or redirection.
type token struct {
	mask          string // what the grammar sees; empty at the end of the input
	offset        int    // of the mask, in the masked script
	pos, end      int    // in the source
	line, endLine int

	word     *ast.Word
	assigns  bool // the word is an assignment before a command's name
	redirect *ast.Redirect
	command  ast.Command // for (( )), [[ ]] and the head of for (( ))
}

// place is where in a command the lexer is. A word such as in or do is a keyword only in some places.
type place uint8

const (
	atCommand    place = iota
	atPrefix           // after assignments or redirections, before the command's name
	atArgument         // after the command's name
	atLoopName         // after for or select
	atLoopIn           // after the loop's variable
	atSubject          // after case
	atCaseIn           // after the subject
	atPattern          // where a pattern or esac can start
	inPatterns         // before the ")" that ends the patterns
	atFuncName         // after function
	atCoprocName       // after coproc
	atCoprocBody       // after the word that may be a coprocess's name
)

// lexer splits one command list into tokens, as the grammar asks for them.
type lexer struct {
	*Parser
	nested   bool // in a substitution, which an unmatched ")" ends
	place    place
	parens   int
	arrays   arrayUse // of the command whose arguments are being read
	heredocs []pendingDoc
	tokens   []token
	masked   int  // bytes of masked script so far
	aliasing bool // the last alias ended in a blank, so this word may be one too
}

// lexers saves the lists of tokens, which take more memory than the nodes made of them.
var lexers = sync.Pool{New: func() any { return new(lexer) }}

func newLexer(p *Parser, nested bool) *lexer {
	l := lexers.Get().(*lexer)
	l.Parser, l.nested = p, nested
	return l
}

func (l *lexer) recycle() {
	const mostTokens = 512
	if cap(l.tokens) <= mostTokens {
		clear(l.tokens)
		*l = lexer{tokens: l.tokens[:0]}
		lexers.Put(l)
	}
}

// Keywords lists the reserved words.
var Keywords = []string{
	"if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done", "in",
	"function", "time", "{", "}", "!", "[[", "]]", "coproc",
}

// controlOps lists longer spellings first.
var controlOps = []string{";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n"}

func (p *Parser) operatorText() string {
	if special[p.at(0)] {
		for _, op := range controlOps {
			if strings.HasPrefix(p.rest(), op) {
				return op
			}
		}
	}
	return ""
}

func (l *lexer) previous() string {
	if len(l.tokens) == 0 {
		return ""
	}
	return l.tokens[len(l.tokens)-1].mask
}

// next reads a token. With aliases it may take several tries.
func (l *lexer) next() token {
	for {
		l.m.Alloc(2 * nodeCost)
		l.m.Check()
		l.skipBlanks()
		t := token{pos: l.pos, line: l.lineAt(l.pos)}
		if l.scan(&t) {
			t.end, t.endLine = l.pos, t.line
			if t.mask != "\n" && t.mask != "" {
				t.endLine = l.lineAt(l.pos)
			}
			if l.spans != nil {
				l.noteToken(&t)
			}
			return t
		}
	}
}

func (l *lexer) scan(t *token) bool {
	if l.Done() {
		l.readHeredocs()
		if l.nested {
			l.unclosedSubstitution()
		}
		return true
	}
	t.redirect = l.redirectStart()
	if t.redirect != nil {
		l.redirectTarget(t.redirect)
		t.mask = ">w"
		if l.place == atCommand {
			l.place = atPrefix
		}
		return true
	}
	if strings.HasPrefix(l.rest(), "((") && l.arithmetic(t) {
		return true
	}
	if op := l.operatorText(); op != "" {
		l.pos += len(op)
		l.control(t, op)
		return true
	}
	return l.wordToken(t)
}

func (l *lexer) arithmetic(t *token) bool {
	if l.place != atCommand && l.place != atLoopName && l.place != atCoprocName {
		return false
	}
	expr := l.doubleParens()
	if expr == nil {
		return false
	}
	t.mask, t.command = "((1))", &ast.ArithCmd{Expr: expr}
	if l.place == atLoopName {
		t.mask, t.command = "((;;))", l.loopHead(t.pos+2, l.pos-2)
	}
	l.place = atCommand
	return true
}

// loopHead splits the inside of for (( )) at its semicolons.
func (l *lexer) loopHead(start, end int) *ast.ArithFor {
	pos, limit := l.pos, l.end
	var exprs []*ast.Arith
	for l.pos, l.end = start, end; l.pos <= end; {
		for l.at(0) == ' ' || l.at(0) == '\t' {
			l.pos++
		}
		stop := l.find(';')
		expr := l.arithIn(l.pos, stop)
		if strings.TrimSpace(expr.Word.Raw) == "" {
			expr.Word = newWord("1", []ast.Part{&ast.Lit{Text: "1"}})
		} else {
			l.note(expr.Word, l.pos, stop)
		}
		exprs, l.pos = append(exprs, expr), stop+1
	}
	l.pos, l.end = pos, limit
	if len(exprs) != 3 {
		problem := "arithmetic expression required"
		if len(exprs) > 3 {
			problem = "`;' unexpected"
		}
		panic(&Error{Line: l.lineAt(start), Message: "syntax error: " + problem, Detail: "syntax error: `((" + l.src[start:end] + "))'"})
	}
	return &ast.ArithFor{Init: exprs[0], Cond: exprs[1], Post: exprs[2]}
}

func (l *lexer) control(t *token, op string) {
	t.mask, l.arrays = op, noArrays
	patterns := l.place == atPattern || l.place == inPatterns
	switch {
	case op == "\n":
		l.readHeredocs()
		if patterns || l.place == atLoopIn || l.place == atCaseIn {
			return
		}
	case patterns && (op == "(" || op == "|"):
		l.place = inPatterns
		return
	case patterns:
	case op == "(":
		l.parens++
	case op == ")" && l.parens == 0 && l.nested:
		t.mask = ""
		for _, r := range l.heredocs {
			r.Doc.Body = newWord("", nil)
		}
	case op == ")":
		l.parens--
	case op == ";;" || op == ";&" || op == ";;&":
		l.place = atPattern
		return
	}
	l.place = atCommand
}

// wordToken reads a word. It reports false if that gave no token, as for an alias.
func (l *lexer) wordToken(t *token) bool {
	first := l.place == atCommand || l.place == atPrefix || l.place == atCoprocName
	if first {
		t.word = l.assignment(true, arraysAssigned)
	} else if l.place == atArgument {
		t.word = l.assignment(false, l.arrays)
	}
	t.mask = "w"
	if t.word != nil && first {
		t.assigns, l.place = true, atPrefix
		return true
	}
	if t.word != nil {
		return true
	}
	t.word = l.word(inToken)
	text := t.word.Raw
	if strings.Contains(text, "\\\n") {
		text = strings.ReplaceAll(text, "\\\n", "")
	}
	if l.Options.Aliases != nil && l.expandAlias(text, t.pos, first) {
		return false
	}
	if l.isKeyword(text) {
		return l.keyword(t, text)
	}
	if l.place == atFuncName && l.atSubshellBody() {
		t.mask = "w()" // Or the grammar would take the parenthesis for the one after the name.
	}
	l.afterWord(text)
	return true
}

func (l *lexer) isKeyword(text string) bool {
	switch l.place {
	case atCommand, atCoprocName, atCoprocBody:
		if previous := l.previous(); text == "time" && (previous == "|" || previous == "|&" || l.place != atCommand) {
			return false
		}
		return len(text) <= len("function") && slices.Contains(Keywords, text)
	case atLoopIn:
		return text == "in" || text == "do"
	case atCaseIn:
		return text == "in"
	case atPattern:
		return text == "esac"
	}
	return false
}

func (l *lexer) keyword(t *token, text string) bool {
	from := l.place
	t.mask, t.word, l.place = text, nil, atCommand
	switch text {
	case "for", "select":
		l.place = atLoopName
	case "case":
		l.place = atSubject
	case "function":
		l.place = atFuncName
	case "coproc":
		l.place = atCoprocName
	case "[[":
		t.mask, t.command = "((1))", l.condition()
	case "]]":
		l.unexpected(text, t.pos)
	case "time", "!":
		return l.pipelinePrefix(t, text)
	case "in":
		switch from {
		case atLoopIn:
			l.place = atArgument
		case atCaseIn:
			l.place = atPattern
		default:
			l.unexpected(text, t.pos)
		}
	}
	return true
}

// atSubshellBody reports whether the name after function is followed by ( commands ).
func (l *lexer) atSubshellBody() bool {
	inside, ok := strings.CutPrefix(strings.TrimLeft(l.rest(), " \t"), "(")
	return ok && !strings.HasPrefix(strings.TrimLeft(inside, " \t"), ")")
}

// takeWord moves past the next word if it is exactly text, and reports whether it was.
func (l *lexer) takeWord(text string) bool {
	l.skipBlanks()
	after, ok := strings.CutPrefix(l.rest(), text)
	if !ok || after != "" && !endsWord(after[0]) || text == "!" && strings.HasPrefix(after, "(") {
		return false
	}
	l.pos += len(text)
	return true
}

// pipelinePrefix reads a run of time and !, which bash takes in any order and number, and
// gives the grammar the one form that it accepts. It reports false if they cancel out.
func (l *lexer) pipelinePrefix(t *token, first string) bool {
	negated, timer := false, ""
	for word := first; word != ""; {
		if word == "!" {
			negated = !negated
		} else {
			timer = cmp.Or(timer, "time")
			if posix := l.takeWord("-p"); l.takeWord("--") || posix {
				timer = "time -p"
			}
		}
		word = ""
		if l.takeWord("!") {
			word = "!"
		} else if l.takeWord("time") {
			word = "time"
		}
	}
	t.mask = timer
	if negated {
		t.mask = strings.TrimSpace("! " + timer)
	}
	if timer == "" && (l.Done() || l.at(0) == '\n' || l.at(0) == ';') {
		t.mask, t.command = t.mask+" ((1))", &ast.Simple{}
	}
	return t.mask != ""
}

func (l *lexer) afterWord(text string) {
	switch l.place {
	case atCommand, atPrefix:
		l.place = atArgument
		l.arrays = arrayUseOf(text)
	case atLoopName:
		l.place = atLoopIn
	case atSubject:
		l.place = atCaseIn
	case atPattern:
		l.place = inPatterns
	case atFuncName:
		l.place = atCommand
	case atCoprocName:
		l.place = atCoprocBody
	case atCoprocBody:
		l.place = atArgument
	}
}
