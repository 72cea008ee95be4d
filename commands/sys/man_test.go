package sys_test

import (
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestManPrintsHelp(t *testing.T) {
	const script = `man 1 sort | cmp - <(sort --help) && man cd | cmp - <(help cd) && echo same
		echo 'echo ran' > mine; chmod +x mine; PATH=$PWD:$PATH man mine; echo $?`
	got, err := shelltest.New(t, vbash.Config{}).Exec(t.Context(), script)
	if err != nil || got.Stdout != "same\n16\n" || got.Stderr != "No manual entry for mine\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}
