package parse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// redirectOps lists longer spellings first.
var redirectOps = []string{"<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">"}

// redirectStart reads a redirection up to its target, or returns nil without moving.
func (p *Parser) redirectStart() *ast.Redirect {
	rest := p.rest()
	fd, name, size := -1, "", 0
	for size < len(rest) && rest[size] >= '0' && rest[size] <= '9' {
		size++
	}
	if size == 0 && p.at(0) == '{' {
		if n := ast.NameLen(rest[1:]); n > 0 {
			if p.at(n+1) == '[' {
				n += strings.IndexByte(rest[n+1:min(len(rest), n+64)], ']') + 1
			}
			if p.at(n+1) == '}' {
				name, size = rest[1:n+1], n+2
			}
		}
	}
	if c := p.at(size); c != '<' && c != '>' && (c != '&' || size > 0) || p.at(size+1) == '(' {
		return nil
	}
	if size > 0 && name == "" {
		n, err := strconv.ParseInt(rest[:size], 10, 32)
		if err != nil {
			return nil
		}
		fd = int(n)
	}
	for _, op := range redirectOps {
		if strings.HasPrefix(rest[size:], op) {
			p.pos += size + len(op)
			if fd < 0 {
				fd = ast.DefaultFD(op)
			}
			return &ast.Redirect{Op: op, FD: fd, Var: p.keep(name)}
		}
	}
	return nil
}

func (l *lexer) redirectTarget(r *ast.Redirect) {
	l.skipBlanks()
	start := l.pos
	r.Target = l.word(inToken)
	if r.Target.Raw == "" {
		text := l.operatorText()
		if next := l.redirectStart(); next != nil {
			text = next.Op
		} else if text == "" {
			text = "\n"
		}
		l.unexpected(text, start)
	}
	l.note(r.Target, start, l.pos)
	if r.Op == "<<" || r.Op == "<<-" {
		if len(l.heredocs) == maxPendingDocs {
			panic(&Error{Line: l.lineAt(start), Message: "maximum here-document count exceeded"})
		}
		r.Doc = &ast.Heredoc{Delimiter: delimiter(r.Target)}
		l.heredocs = append(l.heredocs, pendingDoc{r, l.lineAt(start)})
	}
}

func isQuoted(w *ast.Word) bool {
	return slices.ContainsFunc(w.Parts, func(part ast.Part) bool {
		lit, isLit := part.(*ast.Lit)
		_, isQuoted := part.(*ast.Quoted)
		return isQuoted || isLit && lit.Quoted
	})
}

// delimiter removes a word's quotes, and expands nothing.
func delimiter(w *ast.Word) string {
	if w.Constant {
		return w.Text
	} else if !isQuoted(w) {
		return w.Raw
	}
	return strings.NewReplacer(`"`, "", "'", "", `\\`, `\`, `\`, "").Replace(w.Raw)
}

// maxPendingDocs is how many here-documents bash lets one line ask for.
const maxPendingDocs = 16

type pendingDoc struct {
	*ast.Redirect
	line int
}

// readHeredocs reads the bodies that the line just ended asked for.
func (l *lexer) readHeredocs() {
	for _, r := range l.heredocs {
		literal := isQuoted(r.Target)
		line := l.lineAt(l.pos)
		text := l.heredocText(r, literal)
		if literal {
			r.Doc.Body = newWord(text, []ast.Part{&ast.Lit{Text: text, Quoted: true}})
			continue
		}
		inner := l.within(text, line)
		inner.inDocument = true
		r.Doc.Body = inner.lenient(0, len(text), inHeredoc)
		inner.note(r.Doc.Body, 0, len(text))
	}
	l.heredocs = nil
}

func (l *lexer) heredocText(r pendingDoc, literal bool) string {
	var text strings.Builder
	for !l.Done() {
		line := l.heredocLine(literal)
		if r.Op == "<<-" && strings.TrimSuffix(line, "\n") != r.Doc.Delimiter {
			line = strings.TrimLeft(line, "\t")
		}
		after, ok := strings.CutPrefix(line, r.Doc.Delimiter)
		if ok && (after == "" || after == "\n") {
			return text.String()
		}
		if ok && l.nested && strings.Contains(after, ")") {
			l.pos -= len(after)
			l.warnOfUnendedDocument(r, l.pos)
			return text.String()
		}
		l.m.Alloc(2 * len(line))
		text.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			text.WriteByte('\n')
		}
	}
	l.warnOfUnendedDocument(r, max(l.end-1, 0))
	return text.String()
}

func (l *lexer) warnOfUnendedDocument(r pendingDoc, pos int) {
	message := fmt.Sprintf("warning: here-document at line %d delimited by end-of-file (wanted `%s')", r.line, r.Doc.Delimiter)
	l.Warnings = append(l.Warnings, Warning{l.lineAt(pos), message})
}

// heredocLine reads a line, joining continued ones unless the body is literal.
func (l *lexer) heredocLine(literal bool) string {
	var joined strings.Builder
	for {
		line := l.readLine()
		body, ended := strings.CutSuffix(line, "\n")
		if literal || !ended || (len(body)-len(strings.TrimRight(body, `\`)))%2 == 0 {
			if joined.Len() == 0 {
				return line
			}
			return joined.String() + line
		}
		joined.WriteString(body[:len(body)-1])
	}
}
