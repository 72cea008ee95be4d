package main

import (
	"context"
	"flag"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/vbash-dev/vbash/knock"
)

func accountCommand(flags *flag.FlagSet) runner {
	s := &settings{}
	s.dataFlag(flags)
	address := flags.String("listen", "127.0.0.1:4010", "listen on `ADDR`; any but loopback needs a token")
	token := flags.String("token", "", "accept only this service `TOKEN`; VBASH_ACCOUNT_TOKEN sets it too")
	return func(ctx context.Context, _ []string) error {
		s.knock.Token = *token
		if *token == "" {
			s.knock.Token = os.Getenv("VBASH_ACCOUNT_TOKEN")
		}
		if s.knock.DataDir == "" {
			return errNoData
		}
		listener, err := listen(*address, s.knock.Token, "VBASH_ACCOUNT_TOKEN")
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }() // serving has closed it, if it got that far
		handler, err := knock.LocalHandler(s.knock)
		if err != nil {
			return err
		}
		if s.knock.Token == "" {
			handler = onlyLoopbackNames(handler)
		}
		return serve(ctx, listener, handler)
	}
}

// onlyLoopbackNames refuses a web page that has made its own name resolve to loopback.
func onlyLoopbackNames(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "without a token, this server answers only on loopback", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
