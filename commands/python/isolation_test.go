package python_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestChanceFollowsTheSandbox(t *testing.T) {
	const line = ` -c 'import os, random; print(hash("a"), hash("__name__"), hash(b"b"), random.random(), os.urandom(8).hex())'` + "\n"
	seeded := func() vbash.Config {
		source := rand.NewChaCha8([32]byte{1})
		return vbash.Config{Random: func(p []byte) { _, _ = source.Read(p) }}
	}
	for _, command := range []string{"python3", "python3 -I"} { // the second boots
		output := run(t, seeded(), strings.Repeat(command+line, 2))
		fields := strings.Fields(output)
		if len(fields) != 10 {
			t.Fatalf("%s printed %q", command, output)
		}
		for i := range 5 {
			if fields[i] == fields[5+i] {
				t.Errorf("%s: two calls both gave %s", command, fields[i])
			}
		}
		expect(t, seeded(), strings.Repeat(command+line, 2), output)
	}
}

// Each key must be found by an equal object that has never been hashed, and interning must
// still lead to the strings that are compiled into CPython.
func TestTablesSurviveANewSeed(t *testing.T) {
	expect(t, vbash.Config{}, `for i in 1 2 3; do python3 - <<'EOF'
import gc, sys
gc.unfreeze()
def fresh(key):
    if type(key) is tuple:
        return tuple(map(fresh, key))
    return (key + "\0\0")[:-2] if type(key) is str else key
tables = [o for o in gc.get_objects() if isinstance(o, (dict, set, frozenset))]
keys = [(key, table) for table in tables for key in list(table)]
lost = [key for key, table in keys if fresh(key) not in table or hash(fresh(key)) != hash(key)]
names = [name for name in dir(type) if sys.intern(fresh(name)) is not name]
print(len(keys) > 10000, lost, names)
EOF
done`, strings.Repeat("True [] []\n", 3))
}

func TestNothingPassesBetweenCalls(t *testing.T) {
	expect(t, vbash.Config{}, `python3 - <<'EOF'
import builtins, json, os
builtins.mark = json.mark = os.environ["MARK"] = "set"
for name in json.__file__, json.__cached__, "/usr/lib/python3.14/site-packages/new.py", "/usr/lib/../lib/python3.14/os.py":
    try:
        open(name, "w")
    except OSError as error:
        print(error.strerror)
EOF
python3 -c 'import builtins, json, os; print(hasattr(builtins, "mark"), hasattr(json, "mark"), "MARK" in os.environ)'`,
		strings.Repeat("Read-only file system\n", 4)+"False False False\n")
}

// The shared bytecode must not depend on how the first script to import a module was run.
func TestBytecodeIgnoresItsFirstUser(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shared.py"), fmt.Appendf(nil, "print('real') # %d\n", rand.Int()), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg := vbash.Config{Commands: load(t, dir)}
	expect(t, cfg, `python3 -c 'import builtins, marshal; builtins.compile = marshal.dumps = None; import shared'`, "real\n")
	expect(t, cfg, `python3 -c 'import os, shared; print(os.path.getsize(shared.__cached__) > 0)'`, "real\nTrue\n")
}

func TestHostIsOutOfReach(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte(shelltest.Secret), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOST_SECRET", shelltest.Secret)
	cfg := vbash.Config{Env: map[string]string{"F": secret}, Now: func() time.Time { return time.Unix(86400, 0) }}
	expect(t, cfg, `python3 -c '
import datetime, os
print(os.path.exists(os.environ["F"]), os.path.exists("/usr/lib/python3.14/site-packages/../../../.." + os.environ["F"]))
print("HOST_SECRET" in os.environ, datetime.datetime.now())'`, "False False\nFalse 1970-01-02 00:00:00\n")
}

// Each script waits until all 50 are running.
func TestFiftySandboxesAtOnce(t *testing.T) {
	const count = 50
	var all, started sync.WaitGroup
	started.Add(count)
	cfg := withPython(t, vbash.Config{Commands: []commands.Command{{Name: "meet", Run: func(context.Context, *commands.Process) error {
		started.Done()
		started.Wait()
		return nil
	}}}})
	for i := range count {
		all.Go(func() {
			expect(t, cfg, fmt.Sprintf(`python3 -c '
import os, sys
sys.mine = sys.argv[1]
open("/tmp/" + sys.mine, "w").close()
os.system("meet")
print(sys.mine, os.listdir("/tmp"))' %d`, i), fmt.Sprintf("%d ['%[1]d']\n", i))
		})
	}
	all.Wait()
}
