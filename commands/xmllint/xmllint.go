// Package xmllint checks, formats and queries XML. It parses with encoding/xml, which
// loads nothing from outside, and evaluates XPath with github.com/antchfx/xpath.
package xmllint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns xmllint.
func Commands() []commands.Command { return tool.Commands(spec) }

var spec = &tool.Spec{
	Name: "xmllint", Summary: "Check, format or query XML.", Usage: "[OPTION]... FILE...",
	Version: "xmllint: using libxml version 20914", Run: run, Rewrite: doubleDashes,
	Options: []tool.Option{
		{Spec: "--xpath=EXPRESSION", Help: "print what an XPath 1.0 expression selects"},
		{Spec: "--format", Help: "indent, by $XMLLINT_INDENT or two spaces"},
		{Spec: "--noblanks", Help: "drop the white space between elements"},
		{Spec: "--nocdata", Help: "turn CDATA sections into text"},
		{Spec: "--noout", Help: "only check that the input is well-formed"},
		{Spec: "-o, --output=FILE", Help: "write the document to FILE"},
		{Spec: "--encode=ENCODING", Help: "write in ENCODING, which must be UTF-8"},
		{Spec: "--html", Help: "read a web page, for --xpath or --noout"},
		{Spec: "--nowarning", Help: "print no warnings (always so)"},
		{Spec: "--noent", Help: "replace entities by their text (always so)"},
		{Spec: "--nonet", Help: "fetch nothing (always so)"},
		{Spec: "--c14n", Help: tool.Unsupported},
		{Spec: "--dtdvalid=FILE", Help: tool.Unsupported},
		{Spec: "--recover", Help: tool.Unsupported},
		{Spec: "--relaxng=FILE", Help: tool.Unsupported},
		{Spec: "--schema=FILE", Help: tool.Unsupported},
		{Spec: "--shell", Help: tool.Unsupported},
		{Spec: "--valid", Help: tool.Unsupported},
	},
	Notes: "Not supported: entities that a DTD declares, encodings but UTF-8 and ISO-8859-1, processing instructions in XPath",
}

// The statuses of xmllint.
const (
	parseError  = 1
	outputError = 6
	xpathError  = 10
)

// doubleDashes turns -format into --format, since xmllint takes both.
func doubleDashes(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		if len(args[i]) > 2 && args[i][0] == '-' && args[i][1] != '-' {
			args[i] = "-" + args[i]
		}
		if args[i] == "--xpath" {
			i++
		}
	}
	return args
}

func run(c *tool.Call) (status int) {
	if len(c.Operands) == 0 {
		return c.UsageError("missing operand; - is standard input")
	}
	if !strings.EqualFold(c.Value("encode", "UTF-8"), "UTF-8") {
		return c.Errorf("--encode is supported only for UTF-8")
	}
	if c.Has("html") && !c.Has("xpath") && !c.Has("noout") {
		return c.Errorf("--html is supported only with --xpath or --noout")
	}
	for _, name := range c.Operands {
		status = cmp.Or(lint(c, name), status)
	}
	return status
}

func lint(c *tool.Call, name string) int {
	data, err := c.ReadFile(name)
	if err != nil {
		c.Eprintf("warning: failed to load external entity \"%s\"\n", name)
		return parseError
	}
	read := parse
	if c.Has("html") {
		read = parseHTML
	}
	doc, line, err := read(c, data)
	if err != nil {
		c.Eprintf("%s:%d: parser error : %s\n", name, line, err)
		return parseError
	}
	if expression, ok := c.Lookup("xpath"); ok {
		return query(c, doc, expression)
	}
	if c.Has("noout") {
		return 0
	}
	doc.encoding = c.Value("encode", doc.encoding)
	file := c.Value("output", "-")
	if file == "-" {
		newPrinter(c, c.Out, doc).document(doc)
		return 0
	}
	// The output may be the input, so it is made whole before the file is touched.
	output := c.NewCapture()
	defer output.Release()
	out := c.NewWriter(output)
	newPrinter(c, out, doc).document(doc)
	out.Close()
	if err := c.Overwrite(file, output.Bytes()); err != nil {
		c.Eprintf("failed save to %s: %s\n", file, vfs.Reason(err))
		return outputError
	}
	return 0
}
