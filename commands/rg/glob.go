package rg

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// matcher is a compiled glob. The commonest kinds, "name" and "*.ext", need no expression.
type matcher struct {
	re       *regex.Regexp
	literal  string
	isSuffix bool
}

func (g *matcher) match(m *budget.Meter, name string) bool {
	switch {
	case g.re != nil:
		return g.re.MatchString(m, name)
	case g.isSuffix:
		return strings.HasSuffix(name, g.literal) && !strings.Contains(name, "/")
	}
	return name == g.literal
}

func compileGlob(m *budget.Meter, glob string, fold bool) (matcher, error) {
	m.Check()
	m.Alloc(len(glob) + 128)
	if literal, isSuffix := strings.CutPrefix(glob, "*"); !fold && !strings.ContainsAny(literal, `*?[]{}\/`) {
		return matcher{literal: literal, isSuffix: isSuffix}, nil
	}
	m.Room(8 * len(glob))
	text, err := translateGlob(glob)
	if err != nil {
		return matcher{}, err
	}
	flags := regex.WholeLine | regex.DotAll | regex.Bytes
	if fold {
		flags |= regex.IgnoreCase
	}
	re, err := regex.Compile(text, regex.Rust, flags)
	if err != nil {
		return matcher{}, err
	}
	m.Alloc(re.Size())
	return matcher{re: re}, nil
}

// translateGlob turns a glob with ** and {a,b} into a regular expression.
func translateGlob(glob string) (string, error) {
	var out strings.Builder
	inBraces := false
	for i := 0; i < len(glob); i++ {
		rest := glob[i:]
		startsPart := i == 0 || glob[i-1] == '/' || inBraces && (glob[i-1] == '{' || glob[i-1] == ',')
		switch c := glob[i]; {
		case startsPart && strings.HasPrefix(rest, "**/"):
			out.WriteString("(?:.*/)?")
			i += 2
		case startsPart && (rest == "**" || inBraces && (strings.HasPrefix(rest, "**,") || strings.HasPrefix(rest, "**}"))):
			out.WriteString(".*")
			i++
		case c == '*':
			out.WriteString("[^/]*")
		case c == '?':
			out.WriteString("[^/]")
		case c == '[':
			size, err := translateClass(&out, rest)
			if err != nil {
				return "", err
			}
			i += size - 1
		case c == '{' && inBraces:
			return "", errors.New("nested alternate groups are not allowed")
		case c == '{':
			inBraces = true
			out.WriteString("(?:")
		case c == ',' && inBraces:
			out.WriteByte('|')
		case c == '}':
			if inBraces {
				out.WriteByte(')')
			}
			inBraces = false
		case rest == `\`:
			return "", errors.New(`dangling '\'`)
		default:
			if c == '\\' {
				i++
			}
			out.WriteString(quoteLiteral(glob[i : i+1]))
		}
	}
	if inBraces {
		return "", errors.New("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
	}
	return out.String(), nil
}

// translateClass converts the bracket expression that starts glob, and returns its size.
func translateClass(out *strings.Builder, glob string) (int, error) {
	rest := glob[1:]
	out.WriteByte('[')
	if strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^") {
		out.WriteByte('^')
		rest = rest[1:]
	}
	for first := true; first || !strings.HasPrefix(rest, "]"); first = false {
		if rest == "" {
			return 0, errors.New("unclosed character class; missing ']'")
		}
		lo, size := utf8.DecodeRuneInString(rest)
		out.WriteString(quoteLiteral(rest[:size]))
		rest = rest[size:]
		if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			hi, size := utf8.DecodeRuneInString(rest[1:])
			if hi < lo {
				return 0, fmt.Errorf("invalid range; '%c' > '%c'", lo, hi)
			}
			out.WriteString("-" + quoteLiteral(rest[1:1+size]))
			rest = rest[1+size:]
		}
	}
	out.WriteByte(']')
	return len(glob) - len(rest) + 1, nil
}

// verdict is what some rules say of a path.
type verdict uint8

const (
	undecided verdict = iota
	ignored
	wanted
)

// rule is a line of an ignore file, or a -g glob.
type rule struct {
	matcher
	negated, onlyDirs bool
	anyDepth          bool // it is matched against the last part of the path
}

// ruleSet is the rules of one file. The last that matches decides.
type ruleSet struct {
	rules     []rule
	positives int
}

func (s *ruleSet) add(m *budget.Meter, line string, fold bool) error {
	glob := line
	if !strings.HasSuffix(glob, `\ `) {
		glob = strings.TrimRight(glob, " \t\r\n")
	}
	if glob == "" || glob[0] == '#' {
		return nil
	}
	var r rule
	glob, r.negated = strings.CutPrefix(glob, "!")
	glob, anchored := strings.CutPrefix(glob, "/")
	glob, r.onlyDirs = strings.CutSuffix(glob, "/")
	r.anyDepth = !anchored && !strings.Contains(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	var err error
	if r.matcher, err = compileGlob(m, glob, fold); err != nil {
		return fmt.Errorf("error parsing glob '%s': %w", strings.TrimRight(line, "\r\n"), err)
	}
	s.rules = append(s.rules, r)
	if !r.negated {
		s.positives++
	}
	return nil
}

func (s *ruleSet) mustAdd(c *tool.Call, glob string, fold bool) {
	if err := s.add(c.Meter, glob, fold); err != nil {
		fatal(c, "%s", err)
	}
}

// ignores reads the rules as those of an ignore file, for a path below its directory.
func (s *ruleSet) ignores(m *budget.Meter, name string, isDir bool) verdict {
	if len(s.rules) == 0 {
		return undecided
	}
	base := path.Base(name)
	for i := range slices.Backward(s.rules) {
		m.Check()
		r, subject := &s.rules[i], name
		if r.anyDepth {
			subject = base
		}
		switch {
		case r.onlyDirs && !isDir || !r.match(m, subject):
		case r.negated:
			return wanted
		default:
			return ignored
		}
	}
	return undecided
}

// selects reads the rules as -g globs, which mean the opposite, and shut out the files that none wants.
func (s *ruleSet) selects(m *budget.Meter, name string, isDir bool) verdict {
	switch v := s.ignores(m, name, isDir); {
	case v == ignored:
		return wanted
	case v == wanted, s.positives > 0 && !isDir:
		return ignored
	}
	return undecided
}
