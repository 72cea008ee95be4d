// Package htmlread parses HTML as a browser does, under a run's budget.
package htmlread

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/charmap"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Parse returns a page's tree, which is at most 512 deep and stays charged. A page that is
// not UTF-8 is read as Windows-1252.
func Parse(m *budget.Meter, source []byte) (*html.Node, error) {
	if !utf8.Valid(source) {
		m.Alloc(4 * len(source))
		source, _ = charmap.Windows1252.NewDecoder().Bytes(source) // it has a character for every byte
	}
	input := chargingReader{m, bytes.NewReader(source), chargeForTree(m, source)}
	document, err := html.ParseWithOptions(input, html.ParseOptionEnableScripting(false))
	m.Check() // the parser turns an abort into an error
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "html: "))
	}
	return document, nil
}

// chargingReader feeds the parser in small pieces, and pays for what each tag may make it allocate.
type chargingReader struct {
	m      *budget.Meter
	from   io.Reader
	perTag int
}

func (r chargingReader) Read(p []byte) (int, error) {
	r.m.Check()
	n, err := r.from.Read(p[:min(len(p), 256)])
	r.m.Alloc(budget.Mul(bytes.Count(p[:n], []byte{'<'}), r.perTag))
	return n, err
}

// chargeForTree pays for the nodes that source spells out. The parser also opens
// unclosed formatting again in each later block; the result is the most that this takes.
func chargeForTree(m *budget.Meter, source []byte) (reopened int) {
	const elementSize, attributeSize, mostAttributes = 128, 48, 1000
	m.Alloc(2 * len(source))
	unclosed, open := map[string][]int{}, 0 // the sizes of such elements by name, and their sum
	tokens := html.NewTokenizer(chargingReader{m, bytes.NewReader(source), 0})
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		size, attributes := elementSize, 0
		name, more := tokens.TagName()
		for ; more; attributes++ {
			_, _, more = tokens.TagAttr()
		}
		m.Nest(attributes, mostAttributes)
		size += attributes * attributeSize
		switch sizes := unclosed[string(name)]; {
		case !isFormatting(atom.Lookup(name)):
		case kind != html.EndTagToken && len(sizes) < 512:
			unclosed[string(name)], open = append(sizes, size), open+size
		case kind == html.EndTagToken && len(sizes) > 0:
			unclosed[string(name)], open = sizes[:len(sizes)-1], open-sizes[len(sizes)-1]
		}
		m.Alloc(size)
		reopened = max(reopened, open)
	}
	return reopened
}

func isFormatting(a atom.Atom) bool {
	switch a {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}
