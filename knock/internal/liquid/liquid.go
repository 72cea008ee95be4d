// Package liquid parses and renders Knock's Liquid templates, under limits.
// Validation and rendering both go through [Parse], so they agree on what is sound.
//
// The grammar, the control flow and the standard filters are those of
// github.com/osteele/liquid. That library takes an unclosed "{{" for text, tells
// nobody which names a template uses, reads the host's files and has no limits. So a
// template is first cut into its tags, which are listed and then handed over in a
// form where all output, all partials and each step go through this package.
package liquid

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/parser"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/tags"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// Template is a parsed template.
type Template struct {
	source string
	pieces []piece
	root   render.Node
}

// Position returns the line and the column of an offset in the template.
func (t *Template) Position(offset int) jsonx.Position {
	return jsonx.PositionOf([]byte(t.source), offset)
}

func (t *Template) errorf(offset int, format string, args ...any) *jsonx.SyntaxError {
	return &jsonx.SyntaxError{Position: t.Position(offset), Message: fmt.Sprintf(format, args...)}
}

// Parse returns a template, or its first fault. Any filter's name passes, as it does at Knock.
func Parse(source string) (*Template, *jsonx.SyntaxError) {
	t := &Template{source: source}
	if err := t.scan(); err != nil {
		return nil, err
	}
	if err := t.compile(); err != nil {
		return nil, err
	}
	return t, nil
}

// programName must be given, or the library moves an error to the outermost block.
const programName = "template"

// compile hands the pieces to the library, each on a line of its own, so that the
// line of one of its errors is the index of the piece at fault.
func (t *Template) compile() *jsonx.SyntaxError {
	var program strings.Builder
	var open blocks
	for i, p := range t.pieces {
		if err := p.check(); err != nil {
			return t.errorf(p.offset, "%v in %s", err, p.excerpt())
		}
		if ownTag(p.name) != nil {
			fmt.Fprintf(&program, "{%% own %d \n%%}", i)
		} else {
			fmt.Fprintf(&program, "{%% step %%}{%% %s %s \n%%}", open.spell(p.name), p.arguments())
		}
	}
	config := grammar()
	config.AddTag("step", func(string) (tagFunc, error) { return countStep, nil })
	config.AddTag("own", func(index string) (tagFunc, error) {
		i, _ := strconv.Atoi(strings.TrimSpace(index)) // it was written above
		return ownTag(t.pieces[i].name)(t.pieces[i])
	})
	root, err := config.Compile(program.String(), parser.SourceLoc{Pathname: programName, LineNo: 1})
	if err != nil {
		return t.blame(err)
	}
	t.root = root
	return nil
}

// grammar returns the library's tags. Its include and render, which read the host's
// files, are taken out, though no program that compile writes names them.
func grammar() render.Config {
	config := render.NewConfig()
	tags.AddStandardTags(&config)
	config.UnregisterTag("include")
	config.UnregisterTag("render")
	config.AddBlock("t").Renderer(translateBlock)
	return config
}

// blame finds the piece that an error of the library's is about.
func (t *Template) blame(err parser.Error) *jsonx.SyntaxError {
	p := t.pieces[min(max(err.LineNumber()-1, 0), len(t.pieces)-1)]
	_, message, _ := strings.Cut(strings.TrimSuffix(err.Error(), " in "+programName), ": ")
	if failed, ok := errors.AsType[expressions.FilterError](err); ok {
		message = failed.Err.Error()
	}
	if _, parent, found := strings.Cut(message, " not inside ; immediate parent is "); found {
		message = "{% end" + parent + " %} was due"
	} else if strings.HasSuffix(message, " not inside ") {
		message = "there is no block to end"
	}
	if strings.HasPrefix(message, "syntax error") {
		message = "syntax error" // the rest quotes the rewritten text
	}
	return t.errorf(p.offset, "%s in %s", message, p.excerpt())
}

type tagFunc = func(io.Writer, render.Context) error

// ownTag returns the compiler of a piece that this package carries out itself, or nil.
func ownTag(name string) func(piece) (tagFunc, error) {
	switch name {
	case "":
		return compileText
	case "echo":
		return compileEcho
	case "render":
		return compileRender
	case "cycle":
		return compileCycle
	case "increment", "decrement":
		return compileCounter
	}
	return nil
}

func countStep(_ io.Writer, ctx render.Context) error { return scopeOf(ctx).spend(0) }

func compileText(p piece) (tagFunc, error) {
	return func(w io.Writer, ctx render.Context) error { return scopeOf(ctx).write(w, p.body) }, nil
}

func compileEcho(p piece) (tagFunc, error) {
	if len(p.tokens) == 0 {
		return countStep, nil
	}
	expression, err := expressions.Parse(p.arguments())
	return func(w io.Writer, ctx render.Context) error {
		value, err := ctx.Evaluate(expression)
		if err != nil {
			return err
		}
		return scopeOf(ctx).write(w, text(value))
	}, err
}

func compileCounter(p piece) (tagFunc, error) {
	if len(p.tokens) != 1 {
		return nil, expressions.SyntaxError("syntax error")
	}
	return func(w io.Writer, ctx render.Context) error {
		s, name := scopeOf(ctx), p.tokens[0].text
		shown := s.counters[name]
		if p.name == "decrement" {
			shown--
			s.counters[name]--
		} else {
			s.counters[name]++
		}
		return s.write(w, strconv.Itoa(shown))
	}, nil
}

// compileCycle takes any values, where the library takes only strings.
func compileCycle(p piece) (tagFunc, error) {
	tokens, group := p.tokens, spell(p.tokens)
	if len(tokens) > 2 && tokens[1].text == ":" {
		tokens, group = tokens[2:], spell(tokens[:1])
	}
	list, err := expressions.ParseStatement(expressions.WhenStatementSelector, spell(tokens))
	return func(w io.Writer, ctx render.Context) error {
		s := scopeOf(ctx)
		value, err := ctx.Evaluate(list.Exprs[s.counters["cycle "+group]%len(list.Exprs)])
		if err != nil {
			return err
		}
		s.counters["cycle "+group]++
		return s.write(w, text(value))
	}, err
}

// translateBlock carries out {% t %}, whose text is its own key.
func translateBlock(w io.Writer, ctx render.Context) error {
	original, err := ctx.InnerString()
	if err != nil {
		return err
	}
	s := scopeOf(ctx)
	if translation := s.host.Translation(original); translation.Str() != "" {
		original = translation.Str()
	}
	return s.write(w, original)
}
