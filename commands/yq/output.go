package yq

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/expr"
	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// printer writes the results: to standard output, to the files of -s, or to held.
type printer struct {
	*session
	in        *input
	jq        bool
	file      string // the first, which -i replaces
	keepsText bool   // even without -i, the result is made from its document's text
	held      []byte // what replaces the file or its front matter

	count     int
	truthy    bool   // some result was neither null nor false
	last      [2]int // the file and the document that the last result came from
	wasScalar bool
	edited    *yamldoc.Document // the last that -i wrote a result for
}

func (p *printer) format(n *yamldoc.Node) format {
	own := p.formatOf(p.file)
	if p.in.first != nil {
		own = p.in.first.format
	}
	switch {
	case p.to != "":
		return p.to
	case p.keepBody || p.inPlace && (p.from == "" || p.jq || p.from == formatByName(p.file)):
		return own
	case p.Has("compact") || p.jq && p.Has("c"):
		return formatJSON
	case p.from != "" || p.frontMatter || !own.holds(n):
		return formatYAML
	}
	return own
}

// result writes one result.
func (p *printer) result(n *yamldoc.Node) error {
	mark := p.work.Held()
	defer p.work.FreeTo(mark)
	p.truthy = p.truthy || n.Truthy()
	c, f := p.codec(p.jq), p.format(n)
	c.unwrap = p.Has("raw-output") || switched(p.Call, "r", f != formatJSON && (!p.jq || !p.inPlace))
	if p.pretty || p.inPlace {
		n = p.tidied(n)
	}
	var err error
	if f == formatYAML {
		err = p.writeYAML(c, n)
	} else {
		_, source := p.in.origin(n)
		err = c.encode(f, n, source)
	}
	if err != nil {
		return err
	}
	if p.Has("0") || p.Has("join-output") {
		c.buf = bytes.TrimSuffix(c.buf, []byte("\n"))
	}
	if p.Has("0") {
		c.text("\x00")
	}
	p.count++
	switch {
	case p.splitName != "":
		return p.split(n, f, c.buf)
	case p.inPlace || p.keepBody:
		p.held = budget.Append(p.Meter, p.held, c.buf)
	default:
		p.Out.Bytes(c.buf)
		p.acted = true
	}
	return nil
}

// tidied drops the styles of n for -P, and for -i makes sure that its aliases can be read back.
func (p *printer) tidied(n *yamldoc.Node) *yamldoc.Node {
	mark := p.work.Held()
	if p.inPlace {
		n.MendAliases(p.work)
	}
	p.texts.Alloc(int(p.work.Held() - mark)) // the nodes outlive this result
	if p.pretty {
		n.Walk(p.work, func(n *yamldoc.Node) {
			if !yamldoc.IsOldBool(n.Value) {
				n.Style = yamldoc.Plain
			}
		})
	}
	return n
}

func (p *printer) writeYAML(c *codec, n *yamldoc.Node) error {
	var from [2]int
	if doc := n.Document(); doc != nil {
		from = [2]int{doc.FileIndex, doc.Index}
	}
	isWord := n.IsScalar() && c.unwrap
	separate := from != p.last
	if p.jq {
		separate = p.inPlace || separate && (!isWord || !p.wasScalar)
	}
	if p.inPlace && p.in.current != nil { // or the documents of a file would run together
		separate, p.edited = separate || p.in.current != p.edited, p.in.current
	}
	separate = separate && p.count > 0 && !p.noMarkers
	p.last, p.wasScalar = from, isWord
	text, kept := p.rewritten(n, isWord)
	if !kept {
		text = c.preamble(n)
	}
	if separate && !yamldoc.Marked(p.work, text) {
		c.text("---\n")
	}
	if !kept {
		return c.encode(formatYAML, n, nil)
	}
	c.text(text)
	return nil
}

// rewritten returns the text of n's document with only the changed lines changed, if that is wanted and can be done.
func (p *printer) rewritten(n *yamldoc.Node, isWord bool) (string, bool) {
	doc, source := p.in.origin(n)
	newLayout := p.pretty || p.Has("I") || p.Has("c")
	if !p.inPlace && !p.keepsText || newLayout || isWord && n.Value != "" || source == nil || source.format != formatYAML {
		return "", false
	}
	text, ok := doc.Rewrite(p.work, n)
	if p.noMarkers || p.count == 0 && doc.Index > 0 {
		text = strings.TrimPrefix(text, "---\n")
	}
	return text, ok
}

// split writes a result to the file that the expression of -s names.
func (p *printer) split(n *yamldoc.Node, f format, text []byte) error {
	program, err := expr.Compile(p.work, p.splitName, "index")
	if err != nil {
		return refusal{err}
	}
	index := yamldoc.New(p.work, yamldoc.Int, strconv.Itoa(p.count-1))
	names, err := program.Run(p.host(), map[string]*yamldoc.Node{"index": index}, n)
	if err != nil {
		return refusal{err}
	}
	// A filter for jq's -s seldom gives a name: one that is the document, or counts it, is taken for such a filter.
	if len(names) == 0 || !names[0].IsScalar() || names[0].Kind == yamldoc.Null && !p.acted || strings.HasSuffix(p.splitName, "length") {
		return refusal{errors.New("the expression of -s gives no name for a file")}
	}
	name := names[0].Value
	if len(path.Ext(name)) < 2 {
		name += "." + cmp.Or(map[format]string{formatYAML: "yml", formatProps: "properties"}[f], string(f))
	}
	if err := vfs.MkdirAll(p.Ctx, p.FS, p.Path(path.Dir(name)), 0o750&^p.Umask); err != nil {
		return fmt.Errorf("%s: %s", name, vfs.Reason(err))
	}
	return p.save(name, text)
}

func (p *printer) save(name string, text []byte) error {
	p.acted = true
	if err := p.Overwrite(name, text); err != nil {
		return fmt.Errorf("%s: %s", name, vfs.Reason(err))
	}
	return nil
}

// finish writes what was held, once all the results are known.
func (p *printer) finish() error {
	if !p.inPlace && !p.keepBody || p.splitName != "" {
		return nil
	}
	defer p.Meter.Free(cap(p.held))
	text := p.held
	if p.in.first != nil {
		text = p.in.first.restore(p.work, text)
	}
	if p.inPlace {
		return p.save(p.file, text)
	}
	p.Out.Bytes(text)
	return nil
}
