package curl_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands/curl"
)

func ExampleCommands() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"authorised": %t}`, r.Header.Get("Authorization") == "Bearer secret")
	}))
	defer api.Close()

	network, err := curl.Commands(curl.Config{Allow: []curl.Rule{{
		Prefix: api.URL + "/v1",
		Header: http.Header{"Authorization": {"Bearer secret"}},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	sandbox, err := vbash.New(vbash.Config{Commands: network, Env: map[string]string{"API": api.URL}})
	if err != nil {
		log.Fatal(err)
	}
	result, _ := sandbox.Exec(context.Background(), `
		curl -s $API/v1/me | jq .authorised
		curl -s -X DELETE $API/v1/me || echo "refused with $?"`)
	fmt.Print(result.Stdout)
	// Output:
	// true
	// refused with 7
}
