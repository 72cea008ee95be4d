package skills

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func folder(main string) fstest.MapFS { return fstest.MapFS{"tone/SKILL.md": {Data: []byte(main)}} }

func TestALaterSkillReplacesAnEarlier(t *testing.T) {
	const windows = "\uFEFF---\r\nname: tone\r\nlicense: MIT\r\ndescription: >\r\n  Two\r\n  lines.\r\n---\r\nBe kind.\r\n"
	customer := folder(windows)
	customer["tone/more/words.txt"], customer["README.md"], customer[".git/HEAD"] = &fstest.MapFile{}, &fstest.MapFile{}, &fstest.MapFile{}
	set, err := Load(folder("---\ndescription: Built in.\n---\n"), customer)
	if err != nil {
		t.Fatal(err)
	}
	text, err := set.Read("tone")
	if err != nil || text != windows+"\n\nThis skill has more files in /skills/tone/.\n" || !strings.HasSuffix(set.Prompt(), ".\n- tone: Two lines.\n") {
		t.Errorf("got %q, %v; the prompt is %q", text, err, set.Prompt())
	}
	if _, err := set.Read("../tone"); err == nil || !strings.Contains(err.Error(), "the skills are: tone") {
		t.Errorf("an unknown skill: %v", err)
	}
}

func TestBadSkills(t *testing.T) {
	for want, source := range map[string]fstest.MapFS{
		"must begin with":       folder("# Tone\n"),
		"needs a description":   folder("---\nname: tone\n---\n"),
		"not its folder's name": folder("---\nname: other\ndescription: x\n---\n"),
		"SKILL.md: yaml: line ": folder("---\ndescription: [x\n---\n"),
		"not UTF-8":             folder("---\ndescription: caf\xe9\n---\n"),
		"is over 100 KiB":       folder(strings.Repeat("x", 200<<10)),
		"has no SKILL.md":       {"tone/skill.txt": {}},
		"the folder above":      {"SKILL.md": {}},
		"not a regular file":    {"tone/link": {Mode: fs.ModeSymlink, Data: []byte("../other")}},
	} {
		if _, err := Load(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// A description goes into a prompt as one line of a list, whatever its file holds.
func FuzzFrontMatter(f *testing.F) {
	f.Add("\uFEFF---\r\nname: tone\r\ndescription: >\r\n  Two\r\n  lines.\r\n---\r\nBe kind.\r\n")
	f.Add("---\nx: &a \"b\\nc\"\ndescription: *a\n---")
	f.Fuzz(func(t *testing.T, main string) {
		description, err := describe("tone", []byte(main))
		if err == nil && (description == "" || strings.ContainsAny(description, "\r\n")) {
			t.Errorf("the description is %q", description)
		}
	})
}
