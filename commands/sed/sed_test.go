package sed_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestLimitLeavesTheOriginalWhole(t *testing.T) {
	limits := map[string]vbash.Limits{
		"FileBytes": {FileBytes: 1 << 20},
		"Steps":     {Steps: 1000},
		"Timeout":   {Timeout: 20 * time.Millisecond},
	}
	for name, limit := range limits {
		sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/home/user/f": "one\ntwo\n"}, Limits: limit})
		_, err := sandbox.Exec(t.Context(), `sed -i ':a;p;ba' f`)
		if stop, ok := errors.AsType[*vbash.LimitError](err); !ok || stop.Limit != name {
			t.Fatalf("%s: stopped by %v", name, err)
		}
		entries, err := sandbox.FS().ReadDir(t.Context(), "/home/user")
		if err != nil || len(entries) != 1 || entries[0].Name != "f" || entries[0].Size != 8 {
			t.Errorf("%s: left %+v, %v", name, entries, err)
		}
	}
}

func FuzzScript(f *testing.F) {
	for _, script := range []string{
		`s/\(a*\)\(.\)/\U\2\l\1&\n/2gpI`, "1,+2{a\\\n x\ny/aé/\\n\\t/;l 3\n}", `:a;$!N;/[[:alpha:]/]/M!ba;P;D`,
		`0~2{x;G;z};\,b,,~2c\x\cA\d065`, "0r f\n1R f\nw /dev/stdout\nT;=;F;q3", `s//\x26/;v 4.2`,
	} {
		f.Add(script, "ab\né\n\n\xffc", uint8(0))
	}
	f.Fuzz(func(t *testing.T, script, input string, options uint8) {
		sandbox, err := vbash.New(vbash.Config{
			Files:  map[string]string{"/home/user/s": script, "/home/user/f": input},
			Limits: vbash.Limits{Timeout: 200 * time.Millisecond, Steps: 200, Memory: 4 << 20, Output: 1 << 20, FileBytes: 1 << 20},
		})
		if err != nil {
			t.Skip(err)
		}
		command := "sed"
		for i, option := range []string{"-n", "-E", "-z", "-s", "-i", "--posix", "--debug", "-u"} {
			if options>>i&1 != 0 {
				command += " " + option
			}
		}
		result, _ := sandbox.Exec(t.Context(), command+" -f s f f") // a limit is a fair end
		if shelltest.Panicked(result) && !strings.Contains(script+input, "internal error") {
			t.Fatal(result.Stderr)
		}
	})
}
