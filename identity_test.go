package vbash_test

import (
	"testing"

	"github.com/vbash-dev/vbash"
)

func TestUserAndHostNames(t *testing.T) {
	shell := newShell(t, vbash.Config{User: "ada", Hostname: "box.example"})
	prints(t, shell, `whoami; id; hostname; hostname -s; uname -n; p='\u@\h'; echo $USER $HOSTNAME ${p@P} ~ada; bash -c 'echo $HOSTNAME'
		touch f; chown ada f; stat -c %U:%G f; find . -user ada -name f; cat /etc/hostname; cut -d: -f1 /etc/passwd`,
		"ada\nuid=1000(ada) gid=1000(ada) groups=1000(ada)\nbox.example\nbox\nbox.example\nada box.example ada@box /home/user\nbox.example\n"+
			"ada:ada\n./f\nbox.example\nada\n")
	if _, err := vbash.New(vbash.Config{User: "a:b"}); err == nil {
		t.Error("a name that would break /etc/passwd was taken")
	}
}
