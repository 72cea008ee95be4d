package main

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vbash-conformance": main, "parrot": parrot})
}

// parrot is another shell, which prints each script, or the file that the script names. Some scripts make it misbehave.
func parrot() {
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID    string
			Files map[string]json.RawMessage
			Steps []struct{ Script string }
		}
		if requests.Decode(&request) != nil {
			return
		}
		var steps []map[string]any
		for _, step := range request.Steps {
			switch step.Script {
			case "crash":
				os.Exit(1)
			case "hang":
				time.Sleep(time.Hour)
			case "refuse":
				continue
			}
			var stdout any = step.Script
			if file, ok := request.Files[step.Script]; ok {
				stdout = file
			}
			steps = append(steps, map[string]any{"stdout": stdout, "status": 0})
		}
		_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"id": request.ID, "steps": steps, "error": "I will not"})
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Condition: func(string) (bool, error) { // [jail], the only one; in CI it has to work
			_, err := openRealBash(t.Context())
			return err == nil || os.Getenv("CI") != "", nil
		},
	})
}
