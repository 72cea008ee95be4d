package ast

import (
	"strconv"
	"strings"
)

// printer lays commands out as bash's declare -f does.
type printer struct {
	strings.Builder
	indent int
	docs   []*Heredoc // waiting for the end of the line
	inline bool       // join statements with "; ", as outside a function
}

// String returns the definition as declare -f prints it.
func (f *Function) String() string {
	var p printer
	p.function(f)
	return p.String()
}

// String returns the statement as jobs shows it.
func (s *Stmt) String() string {
	p := printer{inline: true}
	p.stmt(s)
	p.flushDocs()
	return p.String()
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func (p *printer) flushDocs() bool {
	if len(p.docs) == 0 {
		return false
	}
	p.write("\n")
	for _, doc := range p.docs {
		p.write(doc.Body.Raw, doc.Delimiter, "\n")
	}
	p.docs = nil
	return true
}

// maxIndent keeps the text of deeply nested commands from growing as the square.
const maxIndent = 128

func (p *printer) newline(text string) {
	p.flushDocs()
	p.write("\n", strings.Repeat(" ", min(p.indent, maxIndent)), text)
}

// semicolon ends a list, unless a here-document or an & has.
func (p *printer) semicolon() {
	if !p.flushDocs() && !strings.HasSuffix(p.String(), "&") {
		p.write(";")
	}
}

func (p *printer) list(list List) {
	for i, s := range list {
		p.stmt(s)
		if s.Background {
			p.write(" &")
		}
		if i == len(list)-1 {
			break
		}
		p.semicolon()
		if s.Background || p.inline {
			p.write(" ")
		} else {
			p.newline("")
		}
	}
}

func (p *printer) indented(list List) {
	p.indent += 4
	p.newline("")
	p.list(list)
	p.indent -= 4
}

func (p *printer) body(list List, closer string) {
	p.indented(list)
	p.semicolon()
	p.newline(closer)
}

func (p *printer) function(f *Function) {
	p.write(f.Name, " () ")
	p.newline("{ ")
	inline := p.inline
	p.inline = false
	block, ok := f.Body.Cmd.(*Block)
	if ok {
		p.indented(block.Body)
	} else {
		p.indented(List{f.Body})
	}
	p.inline = inline
	p.newline("}")
	if ok {
		p.redirects(f.Body.Redirs, " ")
	}
	p.flushDocs()
}

func (p *printer) words(words []*Word, separator string) {
	for i, w := range words {
		if i > 0 {
			p.write(separator)
		}
		p.write(asRead(w.Raw, w.Parts))
	}
}

func (p *printer) assign(a *Assign) {
	if a.Value == nil {
		p.write(a.Raw)
	} else {
		p.write(asRead(a.Raw, a.Value.Parts))
	}
}

// asRead returns the text of a word as bash keeps it, which has already turned $'...' into
// plain quotes, and has laid out the commands of $(...) anew.
func asRead(raw string, parts []Part) string {
	var out strings.Builder
	replace := func(written, read string) {
		if before, after, ok := strings.Cut(raw, written); ok {
			out.WriteString(before + read)
			raw = after
		}
	}
	var visit func(parts []Part)
	visit = func(parts []Part) {
		for _, part := range parts {
			switch p := part.(type) {
			case *Quoted:
				visit(p.Parts)
			case *Lit:
				if p.ANSIC != "" {
					replace(p.ANSIC, "'"+strings.ReplaceAll(p.Text, "'", `'\''`)+"'")
				}
			case *CmdSub:
				if p.Raw != "" && !strings.Contains(p.Raw, "\n") {
					replace(p.Raw, substitutionText(p.Body))
				}
			}
		}
	}
	visit(parts)
	return out.String() + raw
}

func substitutionText(body List) string {
	p := printer{inline: true}
	p.list(body)
	if strings.HasPrefix(p.String(), "(") {
		return "$( " + p.String() + ")" // Or it would read as arithmetic.
	}
	return "$(" + p.String() + ")"
}

func (p *printer) stmt(s *Stmt) {
	if s.Negated {
		p.write("! ")
	}
	start := p.Len()
	p.command(s.Cmd)
	if p.Len() > start {
		p.redirects(s.Redirs, " ")
	} else {
		p.redirects(s.Redirs, "")
	}
}

func (p *printer) command(cmd Command) {
	switch c := cmd.(type) {
	case *Simple:
		for i, a := range c.Assigns {
			p.assign(a)
			if i < len(c.Assigns)-1 || len(c.Words) > 0 {
				p.write(" ")
			}
		}
		p.words(c.Words, " ")
	case *Pipeline:
		p.chain(c.Stages, func(int) string { return " |" })
	case *AndOr:
		p.chain(c.Stmts, func(i int) string { return map[bool]string{false: " &&", true: " ||"}[c.Or[i]] })
	case *Subshell:
		p.write("( ")
		p.list(c.Body)
		p.flushDocs()
		p.write(" )")
	case *Function:
		p.write("function ")
		p.function(c)
	case *ArithCmd:
		p.write("((", c.Expr.Word.Raw, "))")
	case *Cond:
		p.write("[[ ")
		p.cond(c)
		p.write(" ]]")
	case *Time:
		p.write("time ")
		if c.Posix {
			p.write("-p ")
		}
		if c.Stmt != nil {
			p.stmt(c.Stmt)
		}
	case *Coproc:
		p.write("coproc ")
		if c.Name != "COPROC" {
			p.write(c.Name, " ")
		}
		p.stmt(c.Stmt)
	default:
		p.compound(cmd)
	}
}

func (p *printer) chain(stmts List, operator func(int) string) {
	for i, s := range stmts {
		p.stmt(s)
		if i < len(stmts)-1 {
			p.write(operator(i))
			p.flushDocs()
			p.write(" ")
		}
	}
}

func (p *printer) compound(cmd Command) {
	switch c := cmd.(type) {
	case *Block:
		p.write("{ ")
		if p.inline {
			p.list(c.Body)
			p.semicolon()
			p.write(" }")
		} else {
			p.indented(c.Body)
			p.newline("}")
		}
	case *If:
		p.branches(c.Branches, c.Else)
	case *While:
		p.write(map[bool]string{false: "while ", true: "until "}[c.Until])
		p.list(c.Cond)
		p.semicolon()
		p.write(" do")
		p.body(c.Body, "done")
	case *For:
		p.write(c.Header(), ";")
		p.newline("do")
		p.body(c.Body, "done")
	case *ArithFor:
		p.write("for ((", c.Init.Word.Raw, "; ", c.Cond.Word.Raw, "; ", c.Post.Word.Raw, "))")
		p.newline("do")
		p.body(c.Body, "done")
	case *Case:
		p.write("case ", c.Subject.Raw, " in ")
		p.indent += 4
		for _, item := range c.Items {
			p.newline("")
			p.words(item.Patterns, " | ")
			p.write(")")
			if len(item.Body) > 0 {
				p.indented(item.Body)
			} else {
				p.write("\n")
			}
			p.newline(item.End)
		}
		p.indent -= 4
		p.newline("esac")
	}
}

// Header returns the loop's first line, as a trace shows it.
func (f *For) Header() string {
	var p printer
	p.write(map[bool]string{false: "for ", true: "select "}[f.Select], f.Name, " in ")
	p.words(f.Words, " ")
	return p.String()
}

// branches prints each elif as an if inside an else, as bash does.
func (p *printer) branches(branches []Branch, otherwise List) {
	const deepest = 64 // Past this depth an elif stays one, or the indentation would grow as the square.
	opened := 1
	p.write("if ")
	for i, b := range branches {
		switch {
		case i >= deepest:
			p.newline("elif ")
		case i > 0:
			p.newline("else")
			p.indent += 4
			opened++
			p.newline("if ")
		}
		p.list(b.Cond)
		p.semicolon()
		p.write(" then")
		p.indented(b.Body)
		p.semicolon()
	}
	if len(otherwise) > 0 {
		p.newline("else")
		p.indented(otherwise)
		p.semicolon()
	}
	for ; opened > 1; opened-- {
		p.newline("fi;")
		p.indent -= 4
	}
	p.newline("fi")
}

func (p *printer) cond(c *Cond) {
	switch {
	case c.Op == "!":
		p.write("! ")
		p.cond(c.Terms[0])
	case c.Op == "(":
		p.write("( ")
		p.cond(c.Terms[0])
		p.write(" )")
	case c.Terms != nil:
		for i, term := range c.Terms {
			if i > 0 {
				p.write(" ", c.Op, " ")
			}
			p.cond(term)
		}
	case c.Right == nil:
		p.write(c.Op, " ", c.Left.Raw)
	default:
		p.write(c.Left.Raw, " ", c.Op, " ", c.Right.Raw)
	}
}

func (p *printer) redirects(redirs []*Redirect, separator string) {
	for _, r := range redirs {
		p.write(separator)
		separator = " "
		duplicates := r.Op == ">&" || r.Op == "<&"
		switch {
		case r.Var != "":
			p.write("{", r.Var, "}")
		case r.FD != DefaultFD(r.Op) || duplicates && r.Target.Constant && strings.Trim(r.Target.Raw, "0123456789-") == "":
			p.write(strconv.Itoa(r.FD))
		}
		if r.Op == "<&" && r.Target.Raw == "-" {
			p.write(">&") // Closing is the same in both directions.
		} else {
			p.write(r.Op)
		}
		if !duplicates && r.Doc == nil {
			p.write(" ")
		}
		if r.Doc == nil || r.Target.Raw == r.Doc.Delimiter {
			p.write(r.Target.Raw)
		} else {
			p.write("'", r.Doc.Delimiter, "'")
		}
		if r.Doc != nil {
			p.docs = append(p.docs, r.Doc)
		}
	}
}

// DefaultFD returns the descriptor that a redirection changes if it names none.
func DefaultFD(op string) int {
	if op[0] == '<' {
		return 0
	}
	return 1
}

// Head returns the statement as $BASH_COMMAND shows it: a loop or a case without its body.
func (s *Stmt) Head() string {
	switch c := s.Cmd.(type) {
	case *For:
		return c.Header()
	case *Case:
		return "case " + c.Subject.Raw + " in "
	case *ArithFor:
		return "((" + c.Cond.Word.Raw + "))"
	}
	plain := *s
	plain.Negated = false
	return plain.String()
}
