package conformance_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/conformance"
)

func ExampleCheck() {
	// Usually os.DirFS("testdata").
	cases := fstest.MapFS{"greet.txtar": {Data: []byte(`
-- case: hello --
echo "hello, $TEAM"
-- stdout --
hello, support
-- case: status --
[ "$TEAM" = sales ]
-- stdout --
`)}}
	fmt.Println(conformance.Check(context.Background(), cases, func() vbash.Config {
		return vbash.Config{Env: map[string]string{"TEAM": "support"}}
	}))
	// Output:
	// greet/status: status 1, want 0
	//   script:
	//     [ "$TEAM" = sales ]
}
