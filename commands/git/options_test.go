package git_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// Any mix of the options that a subcommand lists, in any state of a repository, ends in a status and not in a panic.
func TestRandomOptions(t *testing.T) {
	const history = setUp + `
		git tag -m t t; git remote add origin .; git checkout -q one; echo 1 > a; git mv b c; git commit -qam one
		git checkout -q main; echo 2 > a; git commit -qam two; git format-patch --stdout -1 one > p; `
	states := []string{"", "git init -q", "git init -q --bare", history + "echo 3 >> b; git stash -q; echo 4 > d/n; cd d", history + "git merge one", history + "git rebase one"}
	operands := strings.Split("a,b,d,.,..,p,main,one,t,HEAD~,HEAD:a,main..one,main...one,@{1},origin,0,1,-1,99,,--,*,%s,x=y,1\\,2,pop,add,show,start", ",")
	random := rand.New(rand.NewPCG(uint64(*firstSeed), 18))
	plain := shelltest.New(t, vbash.Config{})
	for _, name := range regexp.MustCompile(`(?m)^   (\S+)`).FindAllStringSubmatch(runOurs(t, plain, "git help").Stdout, -1) {
		options := regexp.MustCompile(`(?m)^  +(-[-\w]+)(\[?[= ]?\w)?`).FindAllStringSubmatch(runOurs(t, plain, "git help "+name[1]).Stdout, -1)
		for _, state := range states {
			script := state
			for range 3 * *seeds {
				script += "\ngit " + name[1]
				for range random.IntN(min(len(options), 3) + 1) {
					option := options[random.IntN(len(options))]
					script += " " + option[1]
					if option[2] != "" && strings.HasPrefix(option[1], "--") {
						script += "='" + operands[random.IntN(len(operands))] + "'"
					}
				}
				for range random.IntN(4) {
					script += " '" + operands[random.IntN(len(operands))] + "'"
				}
			}
			result, err := shelltest.New(t, vbash.Config{Dir: "/w/x", Env: identity}).Exec(t.Context(), script)
			if err != nil || strings.Contains(result.Stderr, "internal error") {
				t.Errorf("%v\n%s", err, script)
			}
		}
	}
}
