package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// lineID names a case by where it stands, so that our lists quote nothing of upstream's.
func lineID(prefix string, line int) string { return prefix + ":" + strconv.Itoa(line) }

// parseComparison reads just-bash's recordings of real bash.
func parseComparison(prefix string, data []byte) ([]Case, error) {
	var rows map[string]struct {
		Command, Stdout, Stderr string
		Files                   map[string]string
		ExitCode                int
	}
	if err := json.Unmarshal(data, &rows); err != nil {
		return nil, err
	}
	var all []Case
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		row := rows[id]
		// Upstream ran its shell as /bin/bash, which is the $0 that messages start with.
		stderr := strings.ReplaceAll("\n"+row.Stderr, "\n/bin/bash: ", "\nbash: ")[1:]
		step := Step{Script: row.Command, Stdout: row.Stdout, Stderr: stderr, Statuses: []int{row.ExitCode}}
		all = append(all, Case{ID: prefix + "/" + id, Files: row.Files, Steps: []Step{step}})
	}
	return all, nil
}

// parseJQ reads jq's tests: blocks of a program, an input and its outputs.
func parseJQ(prefix string, data []byte) ([]Case, error) {
	var all []Case
	var block []string
	start := 0
	for i, line := range strings.Split(string(data)+"\n", "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "#"):
		case trimmed != "":
			start = cmp.Or(start, i+1)
			block = append(block, line)
		case len(block) == 1:
			return nil, fmt.Errorf("line %d: a program has no input", start)
		case len(block) > 1:
			env := map[string]string{"PAGER": "less"} // the manual's examples read it
			all = append(all, Case{ID: lineID(prefix, start), Env: env, Steps: []Step{jqStep(block)}})
			block, start = nil, 0
		}
	}
	return all, nil
}

func jqStep(block []string) Step {
	const compileError, runtimeError = 3, 5
	if strings.HasPrefix(block[0], "%%FAIL") {
		return Step{Script: jqScript(block[1]), Statuses: []int{compileError}}
	}
	// The format lists the outputs, and does not say whether an error follows them.
	step := Step{Script: jqScript(block[0]), Stdin: block[1] + "\n", Match: JSON, Statuses: []int{0, runtimeError}}
	for _, output := range block[2:] {
		step.Stdout += output + "\n"
	}
	return step
}

func jqScript(program string) string {
	if strings.HasPrefix(program, "-") {
		program = " " + program
	}
	return "jq -c " + Quote(program)
}

// parseGNUGrep reads rows of status@pattern@input.
func parseGNUGrep(prefix string, data []byte) ([]Case, error) {
	command := "grep -E -e "
	if strings.HasSuffix(prefix, "-bre") {
		command = "grep -e "
	}
	var all []Case
	for i, line := range strings.Split(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "@")
		status, err := strconv.Atoi(fields[0])
		if err != nil || len(fields) < 3 {
			return nil, fmt.Errorf("line %d: want status@pattern@input", i+1)
		}
		step := Step{Script: command + Quote(fields[1]), Stdin: fields[2] + "\n", Statuses: []int{status}}
		if status == 0 {
			step.Stdout = step.Stdin
		}
		all = append(all, Case{ID: lineID(prefix, i+1), Steps: []Step{step}})
	}
	return all, nil
}

// parsePythonSed reads a title, script, input and output between lines such as "---".
// The line that opens a test is also its separator.
func parsePythonSed(prefix string, data []byte) ([]Case, error) {
	var all []Case
	var previous [4]string
	lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		separator, start := lines[i], i+1
		if len(separator) != 3 || strings.Trim(separator, separator[:1]) != "" {
			continue
		}
		for part := range previous {
			length := slices.Index(lines[i+1:], separator)
			if length < 0 {
				return nil, fmt.Errorf("line %d: the test has fewer than four parts", start)
			}
			if length > 0 {
				previous[part] = strings.Join(lines[i+1:i+1+length], "\n") + "\n"
			}
			i += length + 1
		}
		all = append(all, pythonSedCase(lineID(prefix, start), previous))
	}
	return all, nil
}

func pythonSedCase(id string, parts [4]string) Case {
	title, script, input, output := parts[0], parts[1], parts[2], parts[3]
	command := "sed"
	switch first, _, _ := strings.Cut(script, "\n"); strings.TrimSpace(first) {
	case "#r":
		command = "sed -E"
	case "#nr":
		command = "sed -n -E"
	}
	step := Step{Script: command + " -f script.sed", Stdin: input, Stdout: output, Statuses: []int{0}}
	if strings.TrimSpace(output) == "???" {
		step.Stdout, step.Match, step.Statuses = "", Ignored, []int{1, 2, 4}
	}
	title, _, _ = strings.Cut(title, "\n")
	return Case{ID: id, Title: title, Files: map[string]string{"script.sed": script}, Steps: []Step{step}}
}
