package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Content is a JSON string, or {"base64": "..."} for bytes that are not UTF-8.
type Content string

// MarshalJSON writes a string where it can.
func (c Content) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(c)) {
		return json.Marshal(string(c))
	}
	return json.Marshal(map[string][]byte{"base64": []byte(c)})
}

// UnmarshalJSON reads either form.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(c))
	}
	var wrapped struct{ Base64 []byte }
	err := json.Unmarshal(data, &wrapped)
	*c = Content(wrapped.Base64)
	return err
}

type jsonCase struct {
	ID    string
	Cwd   string
	Env   map[string]string
	Files map[string]Content
	Steps []struct {
		Script    Content
		Stdout    *Content
		Stderr    Content
		Status    *int
		Unordered bool
	}
}

// DecodeLines reads one T from each line of data that is not blank.
func DecodeLines[T any](data []byte) ([]T, error) {
	var all []T
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		all = append(all, value)
	}
	return all, nil
}

// ParseJSONL reads cases written one JSON object to a line. They carry their own IDs.
func ParseJSONL(_ string, data []byte) ([]Case, error) {
	rows, err := DecodeLines[jsonCase](data)
	if err != nil {
		return nil, err
	}
	all := make([]Case, len(rows))
	for i, row := range rows {
		if row.ID == "" || len(row.Steps) == 0 {
			return nil, errors.New("every case needs an id and a step")
		}
		all[i] = row.convert()
	}
	return all, nil
}

func (row jsonCase) convert() Case {
	c := Case{ID: row.ID, Dir: row.Cwd, Env: row.Env, Files: map[string]string{}}
	for name, text := range row.Files {
		c.Files[name] = string(text)
	}
	for _, in := range row.Steps {
		step := Step{Script: string(in.Script), Stderr: string(in.Stderr), Match: Ignored, Unrecorded: in.Status == nil}
		if in.Status != nil {
			step.Statuses = []int{*in.Status}
		}
		if in.Stdout != nil {
			step.Stdout, step.Match = string(*in.Stdout), Exact
			if in.Unordered {
				step.Match = Unordered
			}
		}
		c.Steps = append(c.Steps, step)
	}
	return c
}
