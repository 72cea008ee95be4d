package yq

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var options = []tool.Option{
	{Spec: "-p, --input-format=FORMAT", Help: "yaml, json, toml, xml, ini, csv, tsv or props; by default from the file's name, else yaml"},
	{Spec: "-o, --output-format=FORMAT", Help: "the same choices, or shell; by default the first file's, or with -p yaml"},
	{Spec: "-j, --tojson", Help: "the same as -o json"},
	{Spec: "-i, --inplace", Help: "replace each FILE by its results; with eval-all, the first by all of them"},
	{Spec: "-n, --null-input", Help: "run once, on null"},
	{Spec: "-e, --exit-status", Help: "status 1 unless some result is neither null nor false"},
	{Spec: "-r+--unwrapScalar[=BOOL]", Help: "print a scalar without quotes or comments; the default, but for JSON"},
	{Spec: "-P, --prettyPrint", Help: "lay YAML out anew, in block style"},
	{Spec: "-I, --indent=N", Help: "indent by N spaces, 2 by default; 0 is one line of JSON or XML"},
	{Spec: "-c, --yaml-compact-seq-indent", Help: "count a dash as indentation; JSON or XML on one line; with a jq filter, --compact"},
	{Spec: "-N, --no-doc", Help: "print no --- between documents"},
	{Spec: "-0, --nul-output", Help: "end each result with NUL"},
	{Spec: "-M, --no-colors", Help: "print no colours, as always"},
	{Spec: "-s, --split-exp=EXPRESSION", Help: "write each result to the file that EXPRESSION names; $index counts them"},
	{Spec: "--split-exp-file=FILE", Help: "read that expression from FILE"},
	{Spec: "-f+--front-matter[=MODE]", Help: "read what is between the first --- or +++ lines; process prints the rest too"},
	{Spec: "--expression=EXPRESSION", Help: "the expression, even if a file has that name"},
	{Spec: "--from-file=FILE", Help: "read the expression from FILE"},
	{Spec: "--header-preprocess[=BOOL]", Help: "keep the comments that start a file at its top; true by default"},
	{Spec: "--yaml-fix-merge-anchor-to-spec[=BOOL]", Help: "let a mapping's own keys win over a << below them"},
	{Spec: "--csv-separator=CHAR", Help: "by default found in the input, and a comma in the output"},
	{Spec: "--csv-auto-parse[=BOOL]", Help: "read a cell such as [1, 2] as YAML; true by default"},
	{Spec: "--tsv-auto-parse[=BOOL]", Help: "the same for TSV"},
	{Spec: "--properties-separator=TEXT", Help: `what follows a key; " = " by default`},
	{Spec: "--properties-array-brackets[=BOOL]", Help: "write a[0] for a.0"},
	{Spec: "--shell-key-separator=TEXT", Help: "what joins the keys in a variable's name; _ by default"},
	{Spec: "--xml-attribute-prefix=TEXT", Help: "what starts the key of an attribute; +@ by default"},
	{Spec: "--xml-content-name=TEXT", Help: "the key of an element's text; +content by default"},
	{Spec: "--xml-skip-proc-inst[=BOOL]", Help: "leave out <?...?>, whose keys start with +p_"},
	{Spec: "--xml-skip-directives[=BOOL]", Help: "leave out <!...>, whose key is +directive"},
	{Spec: "--arg=NAME TEXT", Help: "set $NAME to a string. From here on, an option asks for jq's language first"},
	{Spec: "--argjson=NAME JSON", Help: "set $NAME to a JSON value"},
	{Spec: "--slurp", Help: "run once, on an array of all the documents"},
	{Spec: "--compact, --compact-output", Help: "print JSON or XML on one line; JSON unless -o is given"},
	{Spec: "--raw-output", Help: "the same as -r"},
	{Spec: "--join-output", Help: "print nothing between results"},
	{Spec: "-y, -Y, --yaml-output", Help: "the same as -o yaml"},
	{Spec: "--in-place", Help: "the same as -i"},
	{Spec: "--csv-delimiter=CHAR", Help: "the same as --csv-separator"},
	{Spec: "--csv-header", Help: "the first row names the columns, as by default"},
	{Spec: "--no-csv-header", Help: "read rows as arrays, and print no names"},
	{Spec: "-V, --version", Help: "show the version and exit"},
	{Spec: "-h, --help", Help: "show this help and exit"},
	{Spec: "-C, --colors", Help: tool.Unsupported},
	{Spec: "-v, --verbose", Help: tool.Unsupported},
	{Spec: "--string-interpolation[=BOOL]", Help: tool.Unsupported},
	{Spec: "--xml-strict-mode[=BOOL]", Help: tool.Unsupported},
}

// jqOptions are those that the real yq lacks.
var jqOptions = []string{
	"arg", "argjson", "slurp", "compact", "raw-output", "join-output", "y", "in-place", "csv-delimiter", "csv-header", "no-csv-header",
}

const notes = `EXPRESSION is in the language of mikefarah's yq 4, and runs on each document, or with
eval-all (ea) once on all of them. One that the real yq refuses is run as a filter of jq.
With -i, an edit of YAML, TOML or INI changes only the lines that it must.

  yq '.spec.replicas' app.yaml
  TAG=v2 yq -i '.image.tag = strenv(TAG)' values.yaml
  yq -o json 'select(.kind == "Service")' all.yaml
  yq ea '. as $doc ireduce ({}; . * $doc)' base.yaml override.yaml

Not supported: the formats lua, hcl, kyaml, base64 and uri; the operator system.`

// format is a kind of file.
type format string

const (
	formatYAML  format = "yaml"
	formatJSON  format = "json"
	formatTOML  format = "toml"
	formatXML   format = "xml"
	formatINI   format = "ini"
	formatCSV   format = "csv"
	formatTSV   format = "tsv"
	formatProps format = "props"
	formatShell format = "shell"
)

// formatsByName has the names that are also extensions, and formatsByOption the rest.
var (
	formatsByName = map[string]format{
		"yaml": formatYAML, "yml": formatYAML, "json": formatJSON, "jsonl": formatJSON, "ndjson": formatJSON, "toml": formatTOML,
		"xml": formatXML, "ini": formatINI, "csv": formatCSV, "tsv": formatTSV, "props": formatProps, "properties": formatProps,
	}
	formatsByOption = map[string]format{
		"y": formatYAML, "j": formatJSON, "x": formatXML, "i": formatINI, "c": formatCSV, "t": formatTSV, "p": formatProps,
		"s": formatShell, "sh": formatShell, "shell": formatShell,
	}
)

// settings is the command line taken apart.
type settings struct {
	expression, splitName string
	operands, files       []string // the former may start with the expression
	globals               []ordjson.Member
	from, to              format // "" unless given
	indent                int
	delimiter             rune // 0 unless given

	together, jqFirst, inPlace, exitStatus, slurp, nullInput bool
	pretty, noMarkers, noHeader, mergeBySpec                 bool
	frontMatter, keepBody                                    bool
}

func formatByName(file string) format {
	return formatsByName[strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))]
}

func (s *settings) formatOf(file string) format {
	return cmp.Or(s.from, formatByName(file), formatYAML)
}

// rewriteArguments turns the forms that getopt lacks into ones that it has.
func rewriteArguments(args []string) []string {
	var out []string
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		arg := args[0]
		name, value, _ := strings.Cut(arg, "=")
		isCluster := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "cenrsyNMPij") == ""
		switch {
		case (arg == "--arg" || arg == "--argjson") && len(args) > 2:
			arg, args = arg+"="+args[1]+"\x00"+args[2], args[2:] // no argument holds a NUL
		case name == "-r" && value != "":
			arg = "--unwrapScalar=" + value
		case value == "true" && (len(name) == 2 && strings.Contains("inePNM", name[1:]) || slices.Contains(plainSwitches, name)):
			arg = name
		case isCluster && strings.Contains(arg, "s") && (!strings.HasSuffix(arg, "s") || len(args) == 1 || strings.HasPrefix(args[1], "-")):
			// With no expression after it, -s is jq's.
			out, arg = append(out, "--slurp"), strings.ReplaceAll(arg, "s", "M")
		}
		out = append(out, arg)
	}
	return append(out, args...)
}

var plainSwitches = []string{"--inplace", "--null-input", "--exit-status", "--prettyPrint", "--no-doc", "--no-colors"}

func misuse(c *tool.Call, format string, args ...any) { c.Exit(c.UsageError(format, args...)) }

// switched reads an option that may be given as --name, --name=true or --name=false.
func switched(c *tool.Call, option string, fallback bool) bool {
	text, given := c.Lookup(option)
	if !given {
		return fallback
	}
	on, err := strconv.ParseBool(cmp.Or(text, "true"))
	if err != nil {
		misuse(c, "invalid argument %s: it must be true or false", tool.Quote(text))
	}
	return on
}

func readSettings(c *tool.Call) settings {
	s := settings{
		from: formatOption(c, "input-format"), to: formatOption(c, "output-format"), indent: 2,
		jqFirst: slices.ContainsFunc(jqOptions, c.Has), inPlace: c.Has("i") || c.Has("in-place"),
		pretty: c.Has("P"), noMarkers: c.Has("N"), mergeBySpec: switched(c, "yaml-fix-merge-anchor-to-spec", false),
		exitStatus: c.Has("e"), slurp: c.Has("slurp"), nullInput: c.Has("n"), frontMatter: c.Has("f"),
		noHeader: c.Last("csv-header", "no-csv-header") == "no-csv-header",
		globals:  append(variables(c, "arg"), variables(c, "argjson")...),
	}
	s.to = cmp.Or(map[string]format{"y": formatYAML, "j": formatJSON}[c.Last("y", "j", "o")], s.to)
	s.splitName = strings.TrimPrefix(c.Value("s", ""), "=")
	if file, given := c.Lookup("split-exp-file"); given {
		s.splitName = mustRead(c, file)
	}
	if s.from == formatShell {
		misuse(c, "shell is only a format of output")
	}
	if text, given := c.Lookup("indent"); given {
		n, err := strconv.Atoi(strings.TrimPrefix(text, "="))
		if err != nil || n < 0 || n > 16 {
			misuse(c, "invalid indent %s: it must be from 0 to 16", tool.Quote(text))
		}
		s.indent = n
	}
	if option := c.Last("csv-separator", "csv-delimiter"); option != "" {
		text := strings.Replace(c.Value(option, ""), `\t`, "\t", 1)
		s.delimiter, _ = utf8.DecodeRuneInString(text)
		if string(s.delimiter) != text || strings.ContainsAny(text, "\"\r\n\uFFFD") {
			misuse(c, "invalid delimiter %s: it must be one character", tool.Quote(text))
		}
	}
	s.readOperands(c)
	return s
}

func mustRead(c *tool.Call, file string) string {
	text, err := readText(c, c.Meter, file)
	if err != nil {
		c.Fatalf(1, "%s", err)
	}
	return strings.TrimPrefix(text, "\uFEFF")
}

func formatOption(c *tool.Call, option string) format {
	text := strings.ToLower(strings.TrimPrefix(c.Value(option, "auto"), "="))
	f := cmp.Or(formatsByName[text], formatsByOption[text])
	if f == "" && text != "auto" && text != "a" {
		misuse(c, "format %s is not supported by --%s; use yaml, json, toml, xml, ini, csv, tsv, props or shell", tool.Quote(text), option)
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
	s.operands = c.Operands
	take := func(words ...string) (word string) {
		if len(s.operands) > 0 && slices.Contains(words, s.operands[0]) {
			word, s.operands = s.operands[0], s.operands[1:]
		}
		return word
	}
	mode := take("extract", "process") // -f may come before or after the subcommand
	s.together = take("eval-all", "ea") != ""
	take("eval", "e")
	if s.frontMatter {
		mode = cmp.Or(c.Value("f", ""), mode, take("extract", "process"), "extract")
		s.keepBody = c.Choose("--front-matter", mode, "extract", "process") == "process" || s.inPlace
	}
	s.files = s.operands
	switch {
	case c.Has("from-file"):
		s.expression = mustRead(c, c.Value("from-file", ""))
	case c.Has("expression"):
		s.expression = c.Value("expression", "")
	case len(s.files) == 0 || namesInput(c, s.files[0]):
		s.expression = "."
	default:
		s.expression, s.files = s.files[0], s.files[1:]
	}
	if len(s.files) == 0 {
		s.files = []string{"-"}
	}
	if s.inPlace && slices.Contains(s.files, "-") {
		c.Fatalf(1, "-i/--inplace requires a file argument")
	}
	if s.keepBody && (s.slurp || s.nullInput) {
		misuse(c, "front matter cannot be put back with --slurp or -n")
	}
}

// takeSplitAsSlurp reads "-s EXPRESSION FILE..." as jq does, if the command line has no other expression.
func (s *settings) takeSplitAsSlurp() bool {
	if len(s.operands) > 0 && len(s.operands) != len(s.files) || s.expression != "." {
		return false
	}
	s.slurp, s.expression, s.splitName = true, s.splitName, ""
	return true
}

// namesInput reports whether the first operand is a file, and the expression was left out.
func namesInput(c *tool.Call, operand string) bool {
	if operand == "-" {
		return true
	}
	if path.Base(operand) == operand && strings.LastIndexByte(operand, '.') <= 0 && len(c.Operands) > 1 {
		return false // such as keys or .env, before a file
	}
	info, err := c.Stat(operand)
	return err == nil && !info.Mode.IsDir()
}
