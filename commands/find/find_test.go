package find_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzFind checks that any expression ends in a result or a message, and never in a panic.
func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"( -name *.txt -o -iname [a-c]? ) ! -type d,l -print0", "-size +1k -perm -u+x -links 1 -mtime -1.5 -newermt yesterday , -prune",
		`-printf %-5.2p%TY%A@%#m%S\101\c -fprintf o %h%H%P%l -ls`, `-regextype sed -regex .*\(a\) -iregex [[:a]+ -lname *`,
		"-exec echo {} + -execdir true {} ; -ok true ; -delete -quit", "-mindepth 1 -maxdepth 2 -xtype f -user user -samefile d -files0-from d/a.txt",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/home/user/d/a.txt": "d"}, Limits: vbash.Limits{Timeout: time.Second, Memory: 16 << 20}})
		result, err := sandbox.Run(t.Context(), append([]string{"find"}, strings.Split(expression, " ")...))
		if err == nil && result.ExitCode > 1 || shelltest.Panicked(result) {
			t.Errorf("status %d: %s", result.ExitCode, result.Stderr)
		}
	})
}
