package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/vbash-dev/vbash/agent"
)

func serveCommand(flags *flag.FlagSet) runner {
	s := agentFlags(flags)
	address := flags.String("listen", "127.0.0.1:8080", "listen on `ADDR`; any but loopback needs VBASH_AGENT_TOKEN")
	flags.IntVar(&s.agent.Workers, "workers", 0, "run `N` steps at once, not 32")
	return func(ctx context.Context, _ []string) error {
		token := os.Getenv("VBASH_AGENT_TOKEN")
		listener, err := listen(*address, token, "VBASH_AGENT_TOKEN")
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }() // serving has closed it, if it got that far
		return s.withAgent(ctx, func(a *agent.Agent) error { return serve(ctx, listener, a.Handler(token)) })
	}
}

// listen opens an address that is not loopback only if there is a token to guard it.
func listen(address, token, variable string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if token == "" && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs a token: set %s", address, variable)
	}
	return net.ListenTCP("tcp", resolved)
}

// serve runs until a signal. Streams are cut then, and their clients resume.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	ctx, stop := untilSignal(ctx)
	defer stop()
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	fmt.Fprintf(os.Stderr, "listening on http://%s\n", listener.Addr())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

const mcpDescription = "Ask an agent that works on a Knock account. It can create and change workflows, templates, audiences and " +
	"translations, which it saves as drafts, and answer questions about messages, runs and their failures."

func mcpCommand(flags *flag.FlagSet) runner {
	s := agentFlags(flags)
	return func(ctx context.Context, _ []string) error {
		return s.withAgent(ctx, func(a *agent.Agent) error {
			ctx, stop := untilSignal(ctx)
			defer stop()
			if err := a.ServeMCP(ctx, mcpDescription, os.Stdin, os.Stdout); ctx.Err() == nil {
				return err
			}
			return nil
		})
	}
}
