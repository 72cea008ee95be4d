package js_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/js"
)

func ExampleCommand() {
	jsExec := js.Command(js.Config{
		Bootstrap: `globalThis.team = "support"`,
		Tool: func(_ context.Context, name string, input json.RawMessage) (json.RawMessage, error) {
			if name != "tickets.count" {
				return nil, fmt.Errorf("no tool %s", name)
			}
			return fmt.Appendf(nil, `{"open": 3, "asked": %s}`, input), nil
		},
	})
	sandbox, err := vbash.New(vbash.Config{Commands: []commands.Command{jsExec}})
	if err != nil {
		log.Fatal(err)
	}
	result, _ := sandbox.Exec(context.Background(), `
		js-exec -c 'fs.writeFileSync("count.json", JSON.stringify(await tools.tickets.count({team})))'
		cat count.json`)
	fmt.Println(result.Stdout)
	// Output: {"open":3,"asked":{"team":"support"}}
}
