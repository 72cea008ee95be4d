package archive

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

var zipSpec = &tool.Spec{
	Name: "zip", Summary: "Add files to a zip archive, or remove them.", Usage: "[OPTION]... ARCHIVE [FILE]... [-i PATTERN...] [-x PATTERN...]",
	Version: "This is Zip 3.0 (July 5th 2008), by Info-ZIP.", Raw: true, Run: runZip,
	Notes: `  -r  descend into directories      -j  store names without directories
  -u  add only new and newer files  -f  replace only older members
  -d  delete members                -FS make the archive match the files
  -m  remove the files afterwards   -y  store symbolic links as links
  -D  store no directory entries    -X  store no Unix times
  -0  store; -1 to -9 compress      -n SUFFIX:...  store these files
  -@  read names from stdin         -q  print nothing
  -T  test the archive              -sf list the archive
  -i  add only matching files       -x  leave out matching files
An ARCHIVE of - is standard output, and a FILE of - is standard input.
Compressed sizes differ a little from those of the real zip.

Not supported: encryption, comments, split archives, repairs, and every other option`,
}

type zipOptions struct {
	on               map[string]bool
	level            int
	archive          string
	names            []string
	include, exclude []*glob.Pattern
	storedSuffixes   []string
}

const zipFlags = "rjufdmyDX@qTg"

var zipLongOptions = [][2]string{
	{"recurse-paths", "r"}, {"junk-paths", "j"}, {"update", "u"}, {"freshen", "f"}, {"delete", "d"}, {"filesync", "FS"}, {"move", "m"},
	{"symlinks", "y"}, {"no-dir-entries", "D"}, {"no-extra", "X"}, {"names-stdin", "@"}, {"quiet", "q"}, {"test", "T"}, {"grow", "g"},
	{"show-files", "sf"}, {"include", "i"}, {"exclude", "x"}, {"suffixes", "n"},
}

func (z *zipper) badOption(detail string) { z.fatal(16, "Invalid command arguments", detail) }

func (z *zipper) parse(args []string) {
	z.on, z.level, z.storedSuffixes = map[string]bool{}, 6, []string{".Z", ".zip", ".zoo", ".arc", ".lzh", ".arj"}
	var words []string
	for len(args) > 0 {
		z.c.Meter.Check()
		switch arg := args[0]; {
		case arg == "--":
			words, args = append(words, args[1:]...), nil
		case strings.HasPrefix(arg, "--"):
			name, value, _ := strings.Cut(arg[2:], "=")
			i := slices.IndexFunc(zipLongOptions, func(option [2]string) bool { return strings.HasPrefix(option[0], name) })
			if i < 0 {
				z.badOption("long option '" + name + "' not supported")
			}
			args = z.cluster(zipLongOptions[i][1]+value, args[1:])
		case len(arg) > 1 && arg[0] == '-':
			args = z.cluster(arg[1:], args[1:])
		default:
			words, args = append(words, arg), args[1:]
		}
	}
	if len(words) == 0 {
		words = []string{"-", "-"}
	}
	z.archive, z.names = words[0], words[1:]
	if z.archive != "-" && !strings.Contains(fileutil.Base(z.archive), ".") {
		z.archive += ".zip"
	}
	if z.on["@"] {
		z.names = append(z.names, z.lines("-")...)
	}
}

// cluster reads a word of short options, and returns the arguments that they leave.
func (z *zipper) cluster(letters string, args []string) []string {
	for ; letters != ""; letters = letters[1:] {
		switch letter := letters[:1]; {
		case strings.HasPrefix(letters, "FS") || strings.HasPrefix(letters, "sf"):
			z.on[letters[:2]], letters = true, letters[1:]
		case letter >= "0" && letter <= "9":
			z.level = int(letter[0] - '0')
		case strings.Contains(zipFlags, letter):
			z.on[letter] = true
		case letter == "i" || letter == "x" || letter == "n":
			return z.values(letter, strings.TrimPrefix(letters[1:], "="), args)
		default:
			z.badOption("short option '" + letter + "' not supported")
		}
	}
	return args
}

// values reads an option's attached value, or else those up to the next option.
func (z *zipper) values(option, attached string, args []string) []string {
	values := []string{attached}
	if attached == "" {
		n := 0
		for n < len(args) && !strings.HasPrefix(args[n], "-") && (option != "n" || n == 0) {
			n++
		}
		values, args = args[:n], args[n:]
		if n == 0 {
			z.badOption("option '" + option + "' requires a value")
		}
	}
	for _, value := range values {
		switch option {
		case "n":
			z.storedSuffixes = strings.FieldsFunc(value, func(r rune) bool { return r == ':' || r == ';' })
		case "i":
			z.include = append(z.include, z.patterns(value)...)
		case "x":
			z.exclude = append(z.exclude, z.patterns(value)...)
		}
	}
	return args
}

// patterns compiles a pattern, or for @FILE those in a file.
func (z *zipper) patterns(value string) (list []*glob.Pattern) {
	texts := []string{value}
	if file, ok := strings.CutPrefix(value, "@"); ok && file != "" {
		texts = z.lines(file)
	}
	for _, text := range texts {
		list = append(list, fileutil.CompileGlob(z.c, memberName(text), 0))
	}
	return list
}

func (z *zipper) lines(file string) (list []string) {
	r, err := z.c.Open(file)
	if err != nil {
		z.fatal(18, "File not found or no read permission", file)
	}
	defer r.Close()
	for line := r.Line('\n'); line != nil; line = r.Line('\n') {
		line = tool.Chomp(tool.Chomp(line, '\n'), '\r')
		if len(line) > 0 {
			z.c.Meter.Alloc(len(line) + 32)
			list = append(list, string(line))
		}
	}
	return list
}
