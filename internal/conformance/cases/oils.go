package cases

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// oilsDir is where an Oils case starts, and its $TMP.
const oilsDir = "/tmp/case"

// oilsCase gathers one "####" block. Each map goes from stdout, stderr or status
// to what is expected: of every shell, or of bash where it differs.
type oilsCase struct {
	line         int
	title        string
	code         strings.Builder
	common, bash map[string]string
}

type oilsParser struct {
	blocks  []*oilsCase
	makeTmp bool
	// Plain lines extend into[key] while an output block is open, and else the code.
	into map[string]string
	key  string
}

func parseOils(prefix string, data []byte) ([]Case, error) {
	var p oilsParser
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		if err := p.addLine(number, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	all := make([]Case, len(p.blocks))
	for i, block := range p.blocks {
		step, err := block.step()
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", block.line, err)
		}
		all[i] = Case{
			ID: lineID(prefix, block.line), Title: block.title, Dir: oilsDir, Oils: true,
			Env: map[string]string{"SH": "bash", "TMP": oilsDir}, Steps: []Step{step},
		}
		if p.makeTmp {
			all[i].Files = map[string]string{"_tmp/": ""}
		}
	}
	return all, nil
}

func (p *oilsParser) addLine(number int, line string) error {
	if title, ok := strings.CutPrefix(line, "####"); ok {
		p.into = nil
		p.blocks = append(p.blocks, &oilsCase{
			line: number, title: strings.TrimSpace(title), common: map[string]string{}, bash: map[string]string{},
		})
		return nil
	}
	if len(p.blocks) == 0 {
		p.makeTmp = p.makeTmp || strings.HasPrefix(line, "## legacy_tmp_dir:")
		return nil
	}
	c := p.blocks[len(p.blocks)-1]
	switch trimmed := strings.TrimSpace(line); {
	case strings.HasPrefix(line, "## "):
		p.into = nil
		return p.addDirective(c, strings.TrimSuffix(line[3:], "\n"))
	case strings.HasPrefix(trimmed, "#"):
		// The suite's own runner drops comments, and its line numbers count on that.
	case p.into != nil:
		p.into[p.key] += line
	case trimmed != "" || c.code.Len() > 0:
		c.code.WriteString(line)
	}
	return nil
}

func (p *oilsParser) addDirective(c *oilsCase, directive string) error {
	head, value, _ := strings.Cut(directive, ":")
	value = strings.TrimLeft(value, " \t")
	words := strings.Fields(head)
	into := c.common
	switch {
	case len(words) == 1:
	case len(words) == 3 && slices.Contains(strings.Split(words[1], "/"), "bash"):
		into = c.bash
	case len(words) == 3:
		into = map[string]string{} // about another shell
	default:
		return nil
	}
	switch key := words[len(words)-1]; key {
	case "code":
		c.code.WriteString(value)
	case "status":
		into[key] = strings.TrimSpace(value)
	case "stdout", "stderr":
		into[key] = value + "\n"
	case "stdout-json", "stderr-json":
		var text string
		if err := json.Unmarshal([]byte(value), &text); err != nil {
			return err
		}
		into[strings.TrimSuffix(key, "-json")] = text
	case "STDOUT", "STDERR":
		p.into, p.key = into, strings.ToLower(key)
		into[p.key] = ""
	}
	return nil
}

func (c *oilsCase) expected(key string) (string, bool) {
	if value, ok := c.bash[key]; ok {
		return value, true
	}
	value, ok := c.common[key]
	return value, ok
}

func (c *oilsCase) step() (Step, error) {
	step := Step{Script: c.code.String(), Piped: true, Statuses: []int{0}}
	var ok bool
	if step.Stdout, ok = c.expected("stdout"); !ok {
		step.Match = Ignored
	}
	step.Stderr, _ = c.expected("stderr")
	var err error
	if status, ok := c.expected("status"); ok {
		step.Statuses[0], err = strconv.Atoi(status)
	}
	return step, err
}
