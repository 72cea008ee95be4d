package git_test

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// inMemory runs a script in a new repository that has some more files.
func inMemory(t *testing.T, files map[string]string, script string) (vbash.Result, error) {
	t.Helper()
	limits := vbash.Limits{Timeout: time.Minute, Memory: 32 << 20}
	sandbox := shelltest.New(t, vbash.Config{Files: files, Dir: "/w", Env: identity, Limits: limits})
	return sandbox.Exec(t.Context(), "git init -q -b main\n"+script)
}

func deflated(data []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write(data) // A buffer does not fail.
	_ = w.Close()
	return out.Bytes()
}

// packEntry returns an object of a pack, which claims a size. A delta's base is part of what comes between.
func packEntry(kind byte, size uint64, between, data []byte) []byte {
	header := []byte{kind<<4 | byte(size&15)}
	if size > 15 {
		header = binary.AppendUvarint([]byte{header[0] | 0x80}, size>>4)
	}
	return slices.Concat(header, between, deflated(data))
}

// nth is the id that packOf gives an entry.
func nth(n int) []byte { return binary.BigEndian.AppendUint32(make([]byte, 16, 20), uint32(n+1)) }

func deltaOn(base int, delta []byte) []byte {
	return packEntry(7, uint64(len(delta)), nth(base), delta)
}

func packOf(entries ...[]byte) map[string]string {
	pack := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(entries)))
	idx := slices.Concat([]byte("\xfftOc\x00\x00\x00\x02"), bytes.Repeat(pack[8:12], 256))
	var offsets []byte
	for i, entry := range entries {
		idx, offsets = append(idx, nth(i)...), binary.BigEndian.AppendUint32(offsets, uint32(len(pack)))
		pack = append(pack, entry...)
	}
	idx = slices.Concat(idx, make([]byte, len(offsets)), offsets, make([]byte, 40))
	return map[string]string{"/w/.git/objects/pack/p.pack": string(pack) + strings.Repeat("\x00", 20), "/w/.git/objects/pack/p.idx": string(idx)}
}

// chainOf returns a pack whose first object lies on n deltas.
func chainOf(n int) map[string]string {
	var entries [][]byte
	for i := range n {
		entries = append(entries, deltaOn(i+1, []byte{1, 1, 1, 'y'}))
	}
	return packOf(append(entries, packEntry(3, 1, nil, []byte("x")))...)
}

const showFirst = "git cat-file -p 0000000000000000000000000000000000000001"

func TestPacks(t *testing.T) {
	blob := packEntry(3, 1, nil, []byte("x"))
	cutShort := packOf(blob)
	cutShort["/w/.git/objects/pack/p.idx"] = cutShort["/w/.git/objects/pack/p.idx"][:1040]
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"the longest chain":      {chainOf(4095), "y"},
		"a longer chain":         {chainOf(4096), "its chain of deltas is too long"},
		"a delta on itself":      {packOf(deltaOn(0, []byte{1, 1, 1, 'y'})), "its chain of deltas is too long"},
		"a missing base":         {packOf(deltaOn(5, []byte{1, 1, 1, 'y'})), "its base is missing"},
		"a copy out of bounds":   {packOf(deltaOn(1, []byte{1, 9, 0x91, 50, 9}), blob), "p.pack is corrupt"},
		"more data than claimed": {packOf(packEntry(3, 1, nil, make([]byte, 1<<20))), "p.pack is corrupt"},
		"less data than claimed": {packOf(packEntry(3, 9, nil, []byte("x"))), "p.pack is corrupt"},
		"an unknown type":        {packOf(packEntry(5, 1, nil, []byte("x"))), "p.pack is corrupt"},
		"an index cut short":     {cutShort, "p.idx is corrupt"},
		"a huge object":          {packOf(packEntry(3, 1<<40, nil, nil)), "Memory"},
		"a delta to a huge one":  {packOf(deltaOn(1, append(binary.AppendUvarint([]byte{1}, 1<<40), 1, 'y')), blob), "Memory"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := inMemory(t, test.files, showFirst)
			got := result.Stdout + result.Stderr
			if limit, ok := errors.AsType[*vbash.LimitError](err); ok {
				got = limit.Limit
			}
			if test.want == "y" && got != "y" || !strings.Contains(got, test.want) {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

// treeOf returns a tree whose entries, each "MODE NAME", name these objects.
func treeOf(entries ...string) (tree string) {
	for pair := range slices.Chunk(entries, 2) {
		tree += pair[0] + "\x00" + pair[1]
	}
	return tree
}

func rawID(kind, content string) string {
	sum := sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content))
	return string(sum[:])
}

func TestTreesStayInTheWorkingTree(t *testing.T) {
	inner := treeOf("100644 planted", rawID("blob", "/out"))
	for name, tree := range map[string]string{
		"dots":            treeOf("40000 ..", rawID("tree", inner)),
		"git":             treeOf("40000 .git", rawID("tree", inner)),
		"git in capitals": treeOf("40000 .GIT", rawID("tree", inner)),
		"a slash":         treeOf("100644 ../planted", rawID("blob", "/out")),
		"through a link":  treeOf("120000 a", rawID("blob", "/out"), "40000 a", rawID("tree", inner)),
	} {
		t.Run(name, func(t *testing.T) {
			result, err := inMemory(t, map[string]string{"/t/blob": "/out", "/t/inner": inner, "/t/tree": tree, "/out/keep": ""}, `
				git hash-object -w /t/blob >&2; git hash-object -w -t tree /t/inner >&2
				bad=$(git commit-tree -m x $(git hash-object -w -t tree /t/tree))
				git reset -q --hard $bad; echo $?; git checkout -q $bad -- .; echo $?; git clone -q . /copy
				find / -name planted`)
			if err != nil || result.Stdout != "128\n128\n" || !strings.Contains(result.Stderr, "fatal: invalid path") {
				t.Errorf("got %q and %q, %v", result.Stdout, result.Stderr, err)
			}
		})
	}
}

func TestWhatIsLeftOutFailsByName(t *testing.T) {
	for script, want := range map[string]string{
		"git clone https://example.invalid/x.git":                   "the network is not supported",
		"git remote add o git@example.invalid:x; git fetch o":       "the network is not supported",
		"git submodule update":                                      "'git submodule' is not supported",
		"git init -q inner; git add .":                              "submodules are not supported",
		"echo 'a filter=lfs' > .gitattributes; touch a; git add a":  "the filter 'lfs' is not supported",
		"git diff --dirstat":                                        "'--dirstat'",
		"echo a > a; git add a; chmod +x a; yes | git restore -p":   "not supported for a change of mode",
		"git commit -qm x --allow-empty; git rev-list --notes HEAD": "'--notes'",
		"git diff --color=always":                                   "coloured output is not supported",
		"git -c commit.gpgsign=true commit --allow-empty -m x":      "signing commits is not supported",
		"git config extensions.objectFormat sha256; git status":     "extensions.objectformat = sha256 is not supported",
		"touch a .git/index.lock; git add a":                        "index.lock': File exists",
		"echo junk > .git/index; git status":                        "index file corrupt",
	} {
		result, err := inMemory(t, nil, script)
		if err != nil || result.ExitCode < 128 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: got status %d and %q, %v; want %q", script, result.ExitCode, result.Stderr, err, want)
		}
	}
}

// A stopped clock gives every version of a file the same time, and here they have the same size too.
func TestEditsAreSeenUnderAStoppedClock(t *testing.T) {
	stopped := func() time.Time { return time.Unix(1700000000, 0) }
	sandbox := shelltest.New(t, vbash.Config{Env: identity, Now: stopped})
	got := runOurs(t, sandbox, "git init -q; echo 1 > a; git add a; git commit -qm x; echo 2 > a; touch b; git add b; git status -s").Stdout
	if want := " M a\nA  b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeTreeIsListedInParallel(t *testing.T) {
	files := map[string]string{}
	for i := range 2100 {
		files[fmt.Sprintf("/w/d%d/f%d", i/2, i%2)] = "x"
	}
	result, err := inMemory(t, files, "git add .; git commit -qm x; echo y > d7/f0; mv d8 /e; ln -s /e d8; git status -s")
	if want := " M d7/f0\n D d8/f0\n D d8/f1\n?? d8\n"; err != nil || result.Stdout != want {
		t.Errorf("got %q and %q, %v; want %q", result.Stdout, result.Stderr, err, want)
	}
}

// Whatever a script hands to one of git's parsers, the run ends in a status or a limit, and not in a panic.
func FuzzParsers(f *testing.F) {
	const script = `echo 1 > a; git add a; git commit -qm one; cp /in /tmp/in; text=$(tr -d '\0' < /in)
		git rev-parse "$text"; git log --format="$text" -- "$text"; git for-each-ref --format="$text"; git blame -L "$text" a
		git log --since="$text" --date="$text" --stat="$text"; git config -f /tmp/in -l; git config -f /tmp/in a.b "$text"
		git apply --stat /in; git apply -C0 --reject /in; git apply -R --recount /in; git am -3 /in
		cp /in .gitignore; cp /in .gitattributes; cp /in .mailmap; git status; git log -p
		for kind in tree commit tag; do git show $(git hash-object -w -t $kind /in); done
		cp /in .git/logs/HEAD; git reflog; cp /in .git/packed-refs; git branch -av; cp /in .git/index; git ls-files`
	seeds := []string{
		"HEAD~0^{tree}:a", "@{-1}", "HEAD@{0}..@^!", ":/o", ":(glob,icase)**/[a]", "%<(9,mtrunc)%s%+b%x41%(trailers:key=a)", "/1/,+1", "1,-3",
		"%(if)%(HEAD)%(then)%(align:9)%(refname:lstrip=-1)%(end)%(end)", "[a \"b\\\"\"]\n\tc = \"d\\\n\" ;e\n", "!/a/**/*.b \nb eol=crlf\n",
		"From: A <a@b>\nSubject: [PATCH] x\n\n---\ndiff --git a/a b/a\nindex d00491f..0cfbf08 100644\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n\\ No newline\n",
		"diff --git a/a b/b\nrename from a\nrename to b\n", "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\nauthor A <a> 1 +0100\n\nx",
		"DIRC\x00\x00\x00\x04\x00\x00\x00\x01" + strings.Repeat("\x00", 63) + "a" + strings.Repeat("\x00", 21), treeOf("100644 a", rawID("blob", "1\n")),
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{"/in": text}
		maps.Copy(files, packOf([]byte(text)))
		result, err := inMemory(t, files, showFirst+"\n"+script)
		if _, limited := errors.AsType[*vbash.LimitError](err); err != nil && !limited || strings.Contains(result.Stderr, "internal error") {
			t.Errorf("%v: %s", err, result.Stderr)
		}
	})
}
