package git_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	firstSeed = flag.Int("seed", 0, "the first seed of the random tests")
	seeds     = flag.Int("seeds", 4, "how many seeds they try")
)

// moves are what a user might do. Each word in capitals is replaced by a random one of its kind.
var moves = strings.Split(`mkdir -p $(dirname FILE); seq NUMBER 20 > FILE
put FILE; echo NUMBER >> $f
put FILE; echo NUMBER >> $f
put FILE; sed -i 's/^NUMBER$/xNUMBER/' $f
put FILE; sed -i 's/^1NUMBER$/yNUMBER/' $f; git add -A; git commit -m mNUMBER
put FILE; sed -i NUMBERd $f; git add -A; git commit -m mNUMBER
rm -rf FILE
test -f FILE && chmod +x FILE
git add FILE
git add -A
git add -u
git rm FILE
git rm -r --cached FILE
git mv FILE FILE
git commit -m mNUMBER
git commit -am mNUMBER
git commit -m mNUMBER FILE
git commit --amend --no-edit
git checkout BRANCH
git checkout BRANCH
git switch BRANCH
git checkout -B BRANCH REVISION
git checkout REVISION -- FILE
git checkout -- FILE
git restore --staged FILE
git restore --source REVISION FILE
git reset
git reset --hard
git reset --hard REVISION
git reset --soft REVISION
git reset --keep REVISION
git clean -fd
git stash
git stash -u
git stash pop
git merge --no-edit BRANCH
git merge --no-edit BRANCH || git merge --abort
git merge --no-edit BRANCH || { git diff; git add -A; git commit --no-edit; }
git cherry-pick REVISION || git cherry-pick --abort
git revert --no-edit REVISION || git revert --abort
git rebase BRANCH || git rebase --abort
git rebase BRANCH || { git add -A; git rebase --continue || git rebase --abort; }
git tag -f -m tNUMBER tNUMBER REVISION
git diff REVISION --stat -p
git status
git blame -s REVISION -- FILE
git log --graph --oneline --stat
git log --all --oneline -- FILE`, "\n")

var words = map[string][]string{
	"FILE":     {"a", "a", "b", "b", "c.log", "d/e", "d/e", "d/f", "g/h/i", "g/j", "d"},
	"BRANCH":   {"main", "one", "two"},
	"REVISION": {"main", "one", "two", "HEAD", "HEAD~", "HEAD~"},
	"NUMBER":   {"1", "2", "3", "4", "5", "6", "7", "8", "9"},
}

const (
	setUp = `git init -q -b main; mkdir d; seq 20 > a; seq 100 120 > b; seq 5 40 > d/e; echo '*.log' > .gitignore
		git add -A; git commit -qm start; git branch one; git branch two`
	// put names a file that is there, so that the shells' own complaints play no part.
	helpers = `put() { f=$1; test -f $f || f=a; test -f $f || { rm -rf a; seq 20 > a; }; }` + "\n"
	// state prints the ids, the index, the status and the files.
	state = `git rev-parse HEAD; git show-ref; git ls-files -s; git status --porcelain=v2 -b -uall --ignored; git stash list --format='%H %gs'
		find . -name .git -prune -o -type f -printf '%p %m %s\n' -o -print | sort
		 find . -name .git -prune -o -type f -print | sort | xargs -r cat | cksum` + "\n"
)

func randomMove(random *rand.Rand) string {
	move := moves[random.IntN(len(moves))]
	for _, kind := range []string{"FILE", "BRANCH", "REVISION", "NUMBER"} {
		for strings.Contains(move, kind) {
			move = strings.Replace(move, kind, words[kind][random.IntN(len(words[kind]))], 1)
		}
	}
	return move
}

// Real git works alone in one folder. In the other, ours and real git take turns, and real git sometimes packs it.
func TestRandomWorkMatchesRealGit(t *testing.T) {
	path := realPath(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 18))
			alone, shared := t.TempDir(), t.TempDir()
			runReal(t, path, alone, setUp)
			before := ""
			runOurs(t, sandboxOn(t, shared, true), setUp)
			for turn := range 15 {
				script := helpers
				for range 5 {
					move := randomMove(random)
					script += fmt.Sprintf("echo %q\n{ %s; } && echo done || echo failed\ngit status -s\n", strings.ReplaceAll(move, "$", ""), move)
				}
				script += state
				want, got := runReal(t, path, alone, script), ""
				if turn%5 == 3 {
					// As in a copy of any repository, the inodes in the index are not the host's until it is refreshed.
					got = runReal(t, path, shared, "git update-index -q --refresh >/dev/null\n"+script+"git gc -q")
				} else {
					got = runOurs(t, sandboxOn(t, shared, true), script).Stdout
				}
				if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
					t.Fatalf("turn %d (-real +ours):\n%s\n%s\nThe turn before gave:\n%s", turn, diff, script, before)
				}
				before = want
			}
			if out := runReal(t, path, shared, "git fsck --strict --no-dangling 2>&1; echo $?"); out != "0\n" {
				t.Errorf("git fsck: %s", out)
			}
		})
	}
}

// randomText returns lines that look like code, with many that repeat, and an edit of them.
func randomText(random *rand.Rand, lines []string) []string {
	pool := []string{"", "", "}", "\t}", "\treturn x", "\tif x {", "\t\ty()", "func f() {", "// note", "\tz := 1"}
	lines = append([]string(nil), lines...)
	for range 1 + random.IntN(4) {
		at := random.IntN(len(lines) + 1)
		var added []string
		for range random.IntN(5 + 30*max(1-len(lines), 0)) {
			added = append(added, pool[random.IntN(len(pool))]+strings.Repeat(fmt.Sprint(random.IntN(50)), random.IntN(3)/2))
		}
		lines = append(lines[:at:at], append(added, lines[min(at+random.IntN(4), len(lines)):]...)...)
	}
	return lines
}

func TestRandomTextsMatchRealGit(t *testing.T) {
	path, dir := realPath(t), t.TempDir()
	random := rand.New(rand.NewPCG(uint64(*firstSeed), 18))
	script := ""
	for i := range 15 * *seeds {
		base := randomText(random, nil)
		for name, lines := range map[string][]string{"base": base, "ours": randomText(random, base), "theirs": randomText(random, base)} {
			if err := os.WriteFile(fmt.Sprintf("%s/%s%d", dir, name, i), []byte(strings.Join(append(lines, ""), "\n")), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		script += strings.ReplaceAll(`for how in myers patience histogram; do echo "# N $how"; git diff --no-index --diff-algorithm=$how baseN oursN; done
			for style in no-diff3 diff3 zdiff3; do echo "# N $style"; git merge-file -p --$style oursN baseN theirsN; echo $?; done`, "N", fmt.Sprint(i)) + "\n"
	}
	want := strings.Split(runReal(t, path, dir, script), "# ")
	got := strings.Split(runOurs(t, sandboxOn(t, dir, false), script).Stdout, "# ")
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Errorf("real git:\n%s\nours:\n%s", want[i], got[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %d results, want %d", len(got), len(want))
	}
}

func TestRandomGraphsMatchRealGit(t *testing.T) {
	path := realPath(t)
	random := rand.New(rand.NewPCG(uint64(*firstSeed), 18))
	for range *seeds {
		dir, script := t.TempDir(), "git init -q; tree=$(git write-tree); c0=$(git commit-tree -m 0 $tree)\n"
		for i := 1; i < 40; i++ {
			parents := ""
			for _, back := range random.Perm(min(i, 6))[:min(i, []int{1, 1, 1, 1, 2, 2, 3, 4}[random.IntN(8)])] {
				parents += fmt.Sprintf(" -p $c%d", i-1-back)
			}
			script += fmt.Sprintf("c%d=$(GIT_COMMITTER_DATE='%d +0000' git commit-tree -m %[1]d $tree %[3]s); git tag %[1]d $c%[1]d\n", i, 1700000000+i/2, parents)
		}
		runOurs(t, sandboxOn(t, dir, true), script)
		const show = `git log --graph --all --format=%s; git log --graph --date-order --format=%s%n%p 39 38; git log --graph --pretty=short 39
			git log --format=%s 39...35; git log --format=%s --ancestry-path 20..39; git merge-base --all 39 37 | sort; git describe --tags 39~0`
		if diff := cmp.Diff(runReal(t, path, dir, show), runOurs(t, sandboxOn(t, dir, false), show).Stdout); diff != "" {
			t.Errorf("-real +ours:\n%s", diff)
		}
	}
}
