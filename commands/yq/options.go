package yq

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var options = []tool.Option{
	{Spec: "-p, --input-format=FORMAT", Help: "yaml, json, toml, xml, ini, csv or tsv; by default from the file's name, else yaml"},
	{Spec: "-o, --output-format=FORMAT", Help: "the same choices; by default yaml, or with -i the input's"},
	{Spec: "-y, -Y, --yaml-output", Help: "the same as -o yaml"},
	{Spec: "-i, --inplace, --in-place", Help: "replace each FILE by its outputs"},
	{Spec: "-r, --raw-output", Help: "print strings without quotes in JSON too"},
	{Spec: "-j, --join-output", Help: "print nothing between outputs"},
	{Spec: "-c, --compact, --compact-output", Help: "print JSON or XML on one line; JSON unless -o is given"},
	{Spec: "-P, --prettyPrint", Help: "lay YAML out anew, in block style"},
	{Spec: "-I, --indent=N", Help: "indent by N spaces, 2 by default; 0 is one line of JSON or XML"},
	{Spec: "-N, --no-doc", Help: "print no --- between documents"},
	{Spec: "-M, --no-colors", Help: "print no colours, as always"},
	{Spec: "-e, --exit-status", Help: "status 1 unless some output is neither null nor false"},
	{Spec: "-s, --slurp", Help: "run once, on an array of all the documents"},
	{Spec: "-n, --null-input", Help: "run once, on null; input and inputs still read"},
	{Spec: "-f+--front-matter[=MODE]", Help: "read what is between the first --- or +++ lines; process prints the rest too"},
	{Spec: "--arg=NAME TEXT", Help: "set $NAME to a string"},
	{Spec: "--argjson=NAME JSON", Help: "set $NAME to a JSON value"},
	{Spec: "--from-file=FILE", Help: "read the filter from FILE"},
	{Spec: "--xml-attribute-prefix=TEXT", Help: "what starts the key of an attribute; +@ by default"},
	{Spec: "--xml-content-name=TEXT", Help: "the key of an element's text; +content by default"},
	{Spec: "--csv-delimiter=CHAR", Help: "by default found in the input, and a comma in the output"},
	{Spec: "--csv-header", Help: "the first row names the columns, as by default"},
	{Spec: "--no-csv-header", Help: "read rows as arrays, and print no names"},
	{Spec: "-h, --help", Help: "show this help and exit"},
}

const notes = `FILTER is in jq's language, and runs on each document. In YAML output, a string
that is a whole output is printed as it is. An edit of YAML, TOML or INI keeps the
text and comments of what it does not change; an alias stays, and follows its anchor.

  yq '.spec.replicas' app.yaml
  yq -i --arg tag v2 '.image.tag = $tag' values.yaml
  yq -o json 'select(.kind == "Service")' all.yaml
  yq -s '.[0] * .[1]' base.yaml override.yaml

Not supported: eval-all, and the operators that mikefarah's yq adds to jq's.`

const dialectHint = "yq: filters are in jq's language here: use $ENV.NAME or --arg for a variable, and -s to merge files"

// format is a kind of file.
type format string

const (
	formatYAML format = "yaml"
	formatJSON format = "json"
	formatTOML format = "toml"
	formatXML  format = "xml"
	formatINI  format = "ini"
	formatCSV  format = "csv"
	formatTSV  format = "tsv"
)

// formatNamed returns the format with a name or an extension, or "".
func formatNamed(name string) format {
	switch f := format(strings.ToLower(name)); f {
	case formatYAML, formatJSON, formatTOML, formatXML, formatINI, formatCSV, formatTSV:
		return f
	case "yml":
		return formatYAML
	case "jsonl", "ndjson":
		return formatJSON
	}
	return ""
}

func formatByExtension(file string) format {
	return formatNamed(strings.TrimPrefix(path.Ext(file), "."))
}

// settings is the command line taken apart.
type settings struct {
	filter       string
	files        []string
	globals      []ordjson.Member
	from, to     format // "" unless given
	indent       int
	indentGiven  bool
	delimiter    rune // 0 unless given
	xmlAttribute string
	xmlContent   string

	inPlace, raw, join, compact, pretty, noMarkers bool
	exitStatus, slurp, nullInput, noHeader         bool
	frontMatter, keepBody                          bool
}

func (s *settings) formatOf(file string) format {
	return cmp.Or(s.from, formatByExtension(file), formatYAML)
}

// joinArguments makes one value of the two that --arg takes. No argument holds a NUL.
func joinArguments(args []string) []string {
	var joined []string
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		arg := args[0]
		if (arg == "--arg" || arg == "--argjson") && len(args) > 2 {
			arg, args = arg+"="+args[1]+"\x00"+args[2], args[2:]
		}
		joined = append(joined, arg)
	}
	return append(joined, args...)
}

func misuse(c *tool.Call, format string, args ...any) { c.Exit(c.UsageError(format, args...)) }

func readSettings(c *tool.Call) settings {
	s := settings{
		from: formatOption(c, "input-format"), to: formatOption(c, "output-format"), indent: 2,
		inPlace: c.Has("i"), raw: c.Has("r"), join: c.Has("j"), compact: c.Has("c"), pretty: c.Has("P"), noMarkers: c.Has("N"),
		exitStatus: c.Has("e"), slurp: c.Has("s"), nullInput: c.Has("n"), frontMatter: c.Has("f"),
		noHeader:     c.Last("csv-header", "no-csv-header") == "no-csv-header",
		xmlAttribute: c.Value("xml-attribute-prefix", "+@"), xmlContent: c.Value("xml-content-name", "+content"),
		globals: append(variables(c, "arg"), variables(c, "argjson")...),
	}
	if c.Last("y", "o") == "y" {
		s.to = formatYAML
	} else if s.compact && s.to == "" && !s.inPlace {
		s.to = formatJSON
	}
	if text, given := c.Lookup("indent"); given {
		n, err := strconv.Atoi(strings.TrimPrefix(text, "="))
		if err != nil || n < 0 || n > 16 {
			misuse(c, "invalid indent %s: it must be from 0 to 16", tool.Quote(text))
		}
		s.indent, s.indentGiven, s.compact = cmp.Or(n, 2), true, s.compact || n == 0
	}
	if text, given := c.Lookup("csv-delimiter"); given {
		text = strings.Replace(text, `\t`, "\t", 1)
		s.delimiter, _ = utf8.DecodeRuneInString(text)
		if string(s.delimiter) != text || strings.ContainsAny(text, "\"\r\n\uFFFD") {
			misuse(c, "invalid delimiter %s: it must be one character", tool.Quote(text))
		}
	}
	s.readOperands(c)
	return s
}

func formatOption(c *tool.Call, option string) format {
	text, given := c.Lookup(option)
	if text = strings.TrimPrefix(text, "="); !given || text == "auto" {
		return ""
	}
	f := formatNamed(text)
	if i := strings.Index("yjxict", text); len(text) == 1 && i >= 0 {
		f = [...]format{formatYAML, formatJSON, formatXML, formatINI, formatCSV, formatTSV}[i]
	}
	if f == "" {
		misuse(c, "format %s is not supported by --%s; use yaml, json, toml, xml, ini, csv or tsv", tool.Quote(text), option)
	}
	return f
}

func variables(c *tool.Call, option string) (list []ordjson.Member) {
	for _, pair := range c.Values(option) {
		name, text, ok := strings.Cut(pair, "\x00")
		if !ok {
			misuse(c, "--%s takes a name and a value", option)
		}
		v := ordjson.String(ordjson.Repair(c.Meter, text))
		if option == "argjson" {
			var err error
			if v, err = ordjson.ParseString(c.Meter, text); err != nil {
				misuse(c, "invalid JSON text passed to --argjson")
			}
		}
		list = append(list, ordjson.Member{Key: ordjson.Repair(c.Meter, name), Value: v})
	}
	return list
}

func (s *settings) readOperands(c *tool.Call) {
	operands := c.Operands
	take := func(words ...string) string {
		for _, word := range words {
			if len(operands) > 0 && operands[0] == word {
				operands = operands[1:]
				return word
			}
		}
		return ""
	}
	if take("eval-all", "ea") != "" {
		misuse(c, "eval-all is not supported; -s gives the filter an array of all the documents")
	}
	take("eval", "e")
	if s.frontMatter {
		mode := cmp.Or(c.Value("f", ""), take("extract", "process"), "extract")
		s.keepBody = c.Choose("--front-matter", mode, "extract", "process") == "process" || s.inPlace
	}
	switch file, fromFile := c.Lookup("from-file"); {
	case fromFile:
		s.filter = readFile(c, file)
	case len(operands) == 0 || namesInput(c, operands[0]):
		s.filter = "."
	default:
		s.filter, operands = operands[0], operands[1:]
	}
	if s.files = operands; len(operands) == 0 {
		s.files = []string{"-"}
	}
	for _, name := range s.files {
		if s.inPlace && name == "-" {
			c.Fatalf(1, "-i/--inplace requires a file argument")
		}
	}
	if s.keepBody && (s.slurp || s.nullInput) {
		misuse(c, "front matter cannot be put back with -s or -n")
	}
}

// namesInput reports whether the first operand is a file, and the filter was left out.
func namesInput(c *tool.Call, operand string) bool {
	if operand == "-" {
		return true
	}
	base := path.Base(operand)
	if base == operand && strings.LastIndexByte(base, '.') <= 0 {
		return false // such as keys or .env
	}
	info, err := c.Stat(operand)
	return err == nil && !info.Mode.IsDir()
}
